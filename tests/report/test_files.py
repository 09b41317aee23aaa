"""The page, figures and tables as files, and charts on a user's axes."""

import csv
import re
from xml.etree import ElementTree

import matplotlib
import matplotlib.pyplot as plt
import polars as pl
import pytest
from matplotlib.figure import Figure

import scorecheck
from scorecheck.report.document import Chart
from scorecheck.report.figures import draw, picture
from scorecheck.report.folders import file_names
from scorecheck.report.tables import spreadsheet_safe
from scorecheck.simulation import surveillance

ROC = Chart("ranking.roc", "ROC", "", ["old"])


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_page_records_how_it_was_made(report, evaluation):
    summary, html = evaluation._summary, report.read_text(encoding="utf-8")
    assert summary["data"]["fingerprint"] in html
    assert f"scorecheck {summary['version']}" in html
    assert "scorecheck report rows.csv" in html
    assert "threshold=[0.1]" in html
    assert "http" not in html.replace("http-equiv", "")


def test_a_page_with_every_section_and_a_year_of_days_is_under_a_megabyte():
    design = {"by": "desk", "time": "date", "every": "day", "value": "amount"}
    labels = {"unlabeled": "negative", "audit": "audited"}
    rules = {"threshold": 0.05, "cost_fp": 1, "cost_fn": 50, "top": 5}
    trades = surveillance(20_000, event_rate=0.03)
    evaluation = scorecheck.evaluate(
        "recorded", ["champion", "challenger"], data=trades, **design, **labels, **rules
    )
    html = evaluation.to_html()
    assert len(html.encode()) < 1_000_000
    assert ">2025-12-31</td>" in html
    for_readers = html[html.index("<main>") : html.index("<h2>Methods</h2>")]
    assert not re.findall(r"[ (]--[a-z-]+", for_readers)
    titles = re.findall(r"<figure[^>]*>\s*<h3>(.*?)</h3>", for_readers)
    assert len(titles) > 20
    assert [each for each in titles if "recorded" not in each.lower()] == []


def test_figures_are_saved_as_pdf_with_fonts_that_journals_take(tmp_path):
    paths = scorecheck.evaluate([1, 0, 1, 0], [4, 3, 2, 1]).save_figures(tmp_path, "pdf")
    for pdf in (each.read_bytes() for each in paths):
        assert (pdf[:4], b"/Type3" in pdf, b"/FontFile2" in pdf) == (b"%PDF", False, True)


@pytest.mark.usefixtures("unrendered_charts")
def test_one_class_gives_a_page_without_an_explorer():
    html = scorecheck.evaluate([0, 0, 0], [0.1, 0.2, 0.6]).to_html()
    assert "Methods" in html
    assert 'id="explorer"' not in html


def test_no_output_replaces_the_input(tmp_path):
    source = tmp_path / "thresholds.csv"
    source.write_text(content := "y,s\n1,0.9\n0,0.2\n")
    evaluation = scorecheck.evaluate("y", "s", data=source)
    with pytest.raises(scorecheck.InputError, match="is an input"):
        evaluation.to_html(source)
    with pytest.raises(scorecheck.InputError, match="is an input"):
        evaluation.save_tables(tmp_path)
    with pytest.raises(scorecheck.InputError, match="Cannot make the folder"):
        evaluation.save_figures(source)
    assert list(tmp_path.iterdir()) == [source]
    assert source.read_text() == content


def test_a_notebook_gets_escaped_answers(awkward):
    html = awkward._repr_html_()
    assert "&lt;/script&gt;&lt;i&gt;" in html
    assert "<table>" in html
    assert html.count("<img") == html.count('<img src="data:image/png;base64,') > 0
    assert not any(each in html for each in ("<i>", "<script", "\x1b"))
    assert "\x1b" not in repr(awkward)


def test_figures_are_saved_with_names_as_text(awkward, awkward_names, tmp_path):
    paths = awkward.save_figures(tmp_path / "new" / "figures", "svg")
    assert sorted(paths) == sorted((tmp_path / "new" / "figures").iterdir())
    words = {path.name: "".join(ElementTree.parse(path).getroot().itertext()) for path in paths}
    assert awkward_names["scores"][0] in words["ranking-roc.svg"]
    assert "_得分 оценка" in words["ranking-roc.svg"]
    with pytest.raises(scorecheck.InputError, match="'png', 'svg' or 'pdf'"):
        awkward.save_figures(tmp_path, "gif")


def test_pictures_neither_use_nor_change_the_users_settings(evaluation):
    summary = evaluation._summary
    usual = picture(ROC, summary, "png")
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        before = matplotlib.rcParams.copy()
        assert picture(ROC, summary, "png") == usual
        assert matplotlib.rcParams.copy() == before
    assert usual.startswith(b"\x89PNG")


def test_a_chart_goes_on_the_given_axes_or_a_new_figure(evaluation):
    summary, ax, before = evaluation._summary, Figure().add_subplot(), plt.get_fignums()
    assert draw(ROC.drawing, summary, ["old"], ax) is ax
    assert ax.lines
    assert plt.get_fignums() == before
    figure = draw(ROC.drawing, summary, ["old"], None).figure
    assert plt.get_fignums() == [*before, figure.number]
    plt.close(figure)


def test_tables_hold_the_numbers_in_full(evaluation, tmp_path):
    evaluation.save_tables(tmp_path)
    measures = {(row["score"], row["measure"]): row for row in read(tmp_path / "measures.csv")}
    auc, row = evaluation.auc(score="new"), measures["new", "ranking.auc"]
    assert (float(row["value"]), float(row["low"])) == (auc.value, auc.low)
    thresholds = {(row["score"], row["rule"]): row for row in read(tmp_path / "thresholds.csv")}
    result, row = evaluation.at_threshold(0.1, score="old"), thresholds["old", "given"]
    assert (float(row["fp"]), float(row["recall.high"])) == (result.fp, result.recall.high)


def test_tables_hold_no_formula(awkward, awkward_names, tmp_path):
    cells = {c for path in awkward.save_tables(tmp_path) for r in read(path) for c in r.values()}
    assert {f"'{each}" for each in (awkward_names["positive"], *awkward_names["groups"])} <= cells
    for cell in cells:
        if cell.startswith(("=", "+", "-", "@")):
            assert float(cell) <= 0


def test_a_frame_is_made_safe_for_a_spreadsheet():
    text = ["=A1", " +1", "\tx", "a-b", None]
    frame = pl.DataFrame({"=x": text, "'=x": pl.Series(text, dtype=pl.Categorical), "n": [-1] * 5})
    safe = ["'=A1", "' +1", "'\tx", "a-b", None]
    assert spreadsheet_safe(frame).to_dict(as_series=False) == {
        "''=x": safe,
        "'=x": safe,
        "n": [-1] * 5,
    }


def test_file_names_stay_in_their_folder_and_apart():
    stems = [["a.b", "../X"], ["a.b", "x"], ["a.b", "得分"], ["long" * 99]]
    assert file_names(stems) == ["a-b-x", "a-b-x-2", "a-b-得分", "long" * 15]
