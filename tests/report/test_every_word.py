"""What holds for all the words of simulated reports with many options, in every layout."""

import html
import re
from functools import cache

import docx
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from promises import figures as features

from scorecheck.core.estimate import Ranged
from scorecheck.report import figures
from scorecheck.report.contents import contents
from scorecheck.report.document import Chart, Table

GENERAL_WORDS = re.compile(
    r".{0,40}(?:\brecall|(?<!average )\bprecision|\brows?\b|false positive rate|\bFPR).{0,40}", re.I
)
FEATURES = ["unverified rules", "history"]


@cache
def clinical(feature):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(
            features.FEATURES, feature, features.FEATURES[feature] | {"terms": "clinical"}
        )
        return features.evaluation(feature)


def blocks(review, kind):
    sections = contents(review._summary).sections
    return [each for section in sections for each in section.blocks if isinstance(each, kind)]


def on_charts(review):
    for chart in blocks(review, Chart):
        figure = Figure()
        figures.draw(
            chart.drawing, contents(review._summary).summary, chart.scores, figure.add_subplot()
        )
        yield from (each.get_text() for each in figure.findobj(Text))


def on_page(review):
    page = re.sub(r"<(script|style|code|pre)\b.*?</\1>", "", review.to_html(), flags=re.S)
    described = re.findall(r'(?:aria-label|title|alt)="([^"]*)"', page)
    return map(html.unescape, [*re.split(r"<[^>]*>", page), *described])


def in_word(review, path):
    body = docx.Document(review.to_docx(path)).element.body
    return (each.text for each in body.xpath(".//w:p[not(w:pPr/w:pStyle/@w:val='Command')]"))


@pytest.mark.usefixtures("unrendered_charts")
@pytest.mark.parametrize("feature", FEATURES)
def test_clinical_terms_leave_no_general_word(feature, tmp_path):
    review = clinical(feature)
    texts = [str(review), review.to_markdown(), *on_charts(review), *on_page(review)]
    texts += in_word(review, tmp_path / "r.docx")
    assert any("patient" in each for each in texts)
    assert {found for each in texts for found in GENERAL_WORDS.findall(each)} == set()


@pytest.mark.parametrize("feature", FEATURES)
def test_each_interval_in_a_table_can_be_kept_on_one_line(feature):
    cells = (cell for each in blocks(clinical(feature), Table) for row in each.rows for cell in row)
    intervals = [each for each in cells if re.fullmatch(r"\W*\S+ \(\S+ to \S+\)", each)]
    assert intervals
    assert [each for each in intervals if not isinstance(each, Ranged)] == []
    assert {each[each.split_at] for each in intervals} == {"("}
