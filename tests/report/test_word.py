"""The Word file holds the whole report, in named styles."""

import docx
import filed
import numpy as np
import pytest

import scorecheck
from scorecheck.report.contents import contents
from scorecheck.report.document import Chart, Table
from scorecheck.report.panels import PAPER, least_widths, panels
from scorecheck.report.text import printable


@pytest.fixture
def written(tmp_path, unrendered_charts):
    return lambda review: docx.Document(review.to_docx(tmp_path / "r.docx"))


def cells(table):
    return [[cell.text.replace("\n", "") for cell in row.cells] for row in table.rows]


@pytest.mark.parametrize("review", [filed.failed, filed.of_classes])
def test_it_holds_all_that_the_report_says_in_styles(written, review):
    document, report = written(review()), contents(review()._summary)
    blocks = [each for section in report.sections for each in section.blocks]
    styled = [(each.style.name, each.text) for each in document.paragraphs]
    assert styled[0] == ("Title", report.title)
    assert styled.count(("Verdict", report.gates.verdict)) == 2  # on the cover, and to sign
    assert {("Heading 1", e.title) for e in report.sections if e.blocks} <= set(styled)
    cover, limits, *evidence, signing = map(cells, document.tables)
    assert cover == [list(map(printable, row)) for row in report.cover.rows]
    assert limits[1:] == [list(map(printable, row)) for row in report.gates.table.rows]
    assert signing[:2] == [["Role", "Name", "Signature", "Date"], ["Prepared by", "", "", ""]]
    shown = {cell for table in evidence for row in table for cell in row}
    tabled = (cell for e in blocks if isinstance(e, Table) for row in e.rows for cell in row)
    assert set(map(printable, tabled)) <= shown

    body, page = document.element.body, document.sections[0]
    described = body.xpath(".//wp:docPr/@descr")
    assert len(described) == sum(isinstance(each, Chart) for each in blocks) > 0
    headed = sum(isinstance(each, Table) and any(each.header) for each in blocks)
    assert len(body.xpath(".//w:tblHeader")) >= headed + 2  # with the limits and the signing
    room = page.page_width - page.left_margin - page.right_margin
    assert all(sum(e.width for e in table.columns) <= room * 1.001 for table in document.tables)
    assert page.footer._element.xpath(".//w:instrText/text()") == ["PAGE", "NUMPAGES"]
    direct = {each.tag.rpartition("}")[2] for each in body.xpath(".//w:rPr/* | .//w:pPr/*")}
    assert direct == {"pStyle", "rStyle", "pageBreakBefore", "keepNext"}
    used = set(body.xpath(".//w:pStyle/@w:val | .//w:rStyle/@w:val | .//w:tblStyle/@w:val"))
    assert used <= {each.style_id for each in document.styles}
    assert not body.xpath(".//w:hyperlink[not(@w:anchor)] | .//w:hyperlink[@r:id]")

    headings = body.xpath(".//w:p[w:pPr/w:pStyle/@w:val='Heading1']")
    places = [(each.xpath("w:bookmarkStart/@w:name")[0], f"{each.text}\t") for each in headings]
    assert [(each.anchor, each.text) for each in body.xpath(".//w:hyperlink")] == places
    assert styled.index(("TOC Heading", "Contents")) < styled.index(("Heading 1", "Summary"))


def test_charts_of_one_score_are_for_the_advised_one_and_the_baseline(written):
    rng = np.random.default_rng(0)
    events = np.arange(400) % 4 == 0
    gaps = {"old": 0.5, "other": 0.6, "new": 3}
    review = scorecheck.evaluate(
        events, {k: e * events + rng.normal(size=400) for k, e in gaps.items()}
    )
    said = [each.text for each in written(review).paragraphs]
    drawn = [each.rpartition(": ")[2] for each in said if "Scores by outcome" in each]
    assert drawn == ["old", "new"]
    assert any("drawn for new and old, and not for other" in each for each in said)


def test_a_starred_interval_is_kept_whole():
    blocks = [e for s in contents(filed.review(by="grade")._summary).sections for e in s.blocks]
    rows = (row for each in blocks if isinstance(each, Table) for row in each.rows)
    starred = [cell for row in rows for cell in row if cell.startswith("* ")]
    assert {cell[cell.split_at] for cell in starred} == {"("}


def test_a_wide_table_goes_on_in_others_that_repeat_its_names():
    header = ["Measure", *(f"model {n}" for n in range(12))]
    table = Table("Wide", header, [["AUC", *["0.812 (0.790 to 0.833)"] * 12]], "A note.")
    found = list(panels(table))
    assert all(sum(least_widths(e)) <= PAPER and e.header[0] == "Measure" for e in found)
    assert [name for each in found for name in each.header[1:]] == header[1:]
    assert [each.note for each in found[-2:]] == ["", "A note."]
