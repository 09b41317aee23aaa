"""Too many scores, groups or periods: what is kept, and whether it can still be read."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from matplotlib.figure import Figure
from reference import need
from scipy.special import expit

from scorecheck import evaluate
from scorecheck.report import style
from scorecheck.report.contents import contents
from scorecheck.report.document import Chart, Table
from scorecheck.report.figures import draw
from scorecheck.report.page_layout import Fold, arranged
from scorecheck.report.sections import all_sections

SCORES = [f"gradient_boosted_trees_with_all_the_features_2025_variant_{i:02}" for i in range(5)]
UNITS = [f"Regional surveillance office of the far northern district {i:02}" for i in range(44)]

# For each chart that is shown: its smallest letters in pixels, and the texts that leave its box.
_CHARTS = """() => [...document.querySelectorAll("figure > svg")]
  .filter((svg) => svg.checkVisibility())
  .map((svg) => {
    const box = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")];
    const size = (text) => parseFloat(getComputedStyle(text).fontSize) * svg.getScreenCTM().a;
    const outside = (r) => r.left < box.left - 2 || r.right > box.right + 2
      || r.bottom > box.bottom + 2 || r.top < box.top - 2;
    return {
      title: svg.ariaLabel,
      least: Math.min(...texts.map(size)),
      cut: texts.filter((t) => outside(t.getBoundingClientRect())).map((t) => t.textContent),
    };
  })"""


def drawn(evaluation, drawing):
    return draw(drawing, evaluation._summary, evaluation._view.scores, Figure().add_subplot())


@pytest.fixture(scope="module")
def five():
    rng = np.random.default_rng(0)
    z = rng.normal(size=2000)
    scores = {n: expit(z - 2 + i / 4 * rng.normal(size=2000)) for i, n in enumerate(SCORES)}
    unit = np.array(UNITS[:3])[np.arange(2000) % 3]
    limits = {"require": [f"auc >= 0.{i}" for i in range(1, 10)], "warn": "brier < 0.01"}
    about = {"title": "Yearly review " * 12, "owner": UNITS[0], "model": SCORES[0]}
    event = rng.random(2000) < expit(z - 2)
    return evaluate(event, scores, by=unit, cost_fp=1, cost_fn=9, about=about, **limits)


@pytest.fixture(scope="module")
def crowded(five, tmp_path_factory):
    path = tmp_path_factory.mktemp("crowded") / "report.html"
    five.to_html(path)
    return path


def test_five_scores_differ_in_dash_and_their_legend_leaves_the_curves_free(five):
    ax = five.plot_roc()
    ax.figure.canvas.draw()
    lines = [each for each in ax.lines if "variant" in each.get_label()]
    assert len({str(each._unscaled_dash_pattern) for each in lines}) == 5
    assert not ax.get_legend().get_window_extent().overlaps(ax.get_window_extent())


@pytest.mark.parametrize("width", [1366, 360])
def test_five_long_names_can_be_read_on_a_laptop_and_a_phone(visit, crowded, width):
    page = visit(crowded, width=width, height=768)
    if width > 360:
        answers = page.locator("#answers").bounding_box()
        assert answers["y"] + answers["height"] <= 768
    page.click("#unfold")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    charts = page.evaluate(_CHARTS)
    assert len(charts) > 10
    assert [each for each in charts if each["least"] < 7 or each["cut"]] == []
    page.wait_for_function("""() => [...document.querySelectorAll(".scroll")].every((each) =>
        each.scrollWidth <= each.clientWidth + 1 || "clipped" in each.parentElement.dataset)""")


def test_the_first_screen_fits_and_says_what_it_leaves_out(visit, crowded, five):
    page = visit(crowded, width=1280, height=800)
    answers = page.locator("#answers").bounding_box()
    assert answers["y"] + answers["height"] <= 800
    assert "The review failed" in page.inner_text("#limits")
    assert page.locator("#limits li:visible").first.inner_text().startswith("red")
    assert page.locator(".headline").all_inner_texts() == [e.headline for e in five.answers[:3]]
    hidden = page.locator("#limits li").count() - page.locator("#limits li:visible").count()
    assert f"{hidden} limit" in page.inner_text("#left")
    page.click("#left button")
    assert page.locator("#limits li:visible").count() == 10
    assert all(each.detail in page.inner_text("#answers") for each in five.answers)


def test_long_names_are_cut_and_wrapped_between_words():
    assert style.abridged(SCORES, 32)[SCORES[1]] == "gradient_…features_2025_variant_01"
    assert style.text("alpha_beta_gamma_delta", 14) == "alpha_beta_\ngamma_delta"
    assert len(set(style.abridged(["x" * 200 + "a", "x" * 200 + "b", "x" * 201]).values())) == 3


def test_axe_finds_nothing_serious(visit, crowded):
    page = visit(crowded, width=390, height=800)
    page.click("#glossary summary")
    page.wait_for_selector(".scroll[tabindex]")
    # The rest repeats these, and a chart is one image to a screen reader.
    parts = ["header", "nav", "#answers", "#answers + *", "#explorer", "#more", "#methods"]
    parts += [".charts", "[data-clipped]"]
    context = {"include": parts, "exclude": ["details:not([open]) > div", "svg > *"]}
    found = Axe().run(page, context, {"resultTypes": ["violations"], "preload": False}).response
    assert len(found["passes"]) > 20
    grave = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in grave] == []


def test_of_many_scores_a_few_are_drawn_in_colors_of_their_own_and_the_advised_is_first():
    rng = np.random.default_rng(0)
    z = rng.normal(size=400)
    scores = {f"s{i}": expit(z - 1 + (i != 7) * 2 * rng.normal(size=400)) for i in range(9)}
    summary = evaluate(rng.random(400) < expit(2 * z - 1), scores)._summary
    sections = {each.section.title: each for each in arranged(contents(summary), 50)}
    *shown, others = sections["Ranking"].blocks
    blocks = [e for each in shown for e in (each.blocks if isinstance(each, Fold) else [each])]
    roc, *_, own = (each for each in blocks if isinstance(each, Chart))
    assert (roc.scores[:2], own.scores) == (["s7", "s0"], ["s7"])
    assert len({style.color(summary, each) for each in roc.scores}) == 6
    assert "Of 9 scores, the 6" in roc.caption
    assert isinstance(others, Fold)
    assert not any(isinstance(each, Chart) for each in others.blocks)
    assert any("drawn for s7, and not" in getattr(e, "text", "") for e in others.blocks)


def test_the_printed_page_loses_no_figure_of_any_table(visit, crowded, tmp_path):
    need(shutil.which("pdftotext"), "pdftotext is not on the PATH")
    page = visit(crowded)
    page.click("#unfold")
    cells = " ".join(page.locator("td").all_text_contents())
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    command = ["pdftotext", "-raw", tmp_path / "report.pdf", "-"]
    printed = re.sub(r"\s", "", subprocess.run(command, capture_output=True, text=True).stdout)
    numbers = set(re.findall(r"\d[\d,]*\.\d+", cells))
    assert len(numbers) > 500
    assert [each for each in (*numbers, *SCORES) if each not in printed] == []


def test_of_44_groups_the_worst_is_drawn_first_under_a_label_of_its_own():
    rng = np.random.default_rng(0)
    unit, event = np.arange(8800) % 44, rng.random(8800) < 0.2
    score = rng.normal(size=8800) + 2 * event * (unit < 43)
    ax = drawn(evaluate(event, score, by=np.array(UNITS)[unit]), "groups.forest")
    labels = [" ".join(each.get_text().split()) for each in ax.get_yticklabels()]
    assert "district 43" in labels[0]
    assert len({re.search(r"district \d+", each)[0] for each in labels}) == len(labels)
    assert f"The worst {len(labels)} of 44 groups" in ax.get_xlabel()


def over_time(days, strength, every):
    rng = np.random.default_rng(0)
    event = rng.random(len(days)) < 0.3
    score = rng.normal(size=len(days)) + strength * event
    return evaluate(event, score, time=np.datetime64("2025-01-01") + days, every=every)


def test_a_cut_table_of_days_keeps_the_change_and_the_newest():
    days = np.arange(3000) // 25
    evaluation = over_time(days, np.where(days < 45, 2.5, 0), "day")
    change = evaluation._summary["drift"]["scores"]["score"]["auc"]
    section = next(e for e in all_sections(evaluation._summary) if e.title == "Over time")
    table = next(e for e in section.blocks if isinstance(e, Table) and e.title == "score by day")
    cut = table.cut(20)
    kept = [row[0] for row in cut.rows]
    assert {"2025-02-14", "2025-02-15", "2025-04-30"} <= set(kept)
    assert kept[0] == "..."
    assert cut.note.startswith("Of 120 rows, 20 are shown: the newest, and those where a change")
    assert replace(table, urgency=()).cut(20).rows[0][0] == "2025-01-01"
    ax = drawn(evaluation, "periods.auc")
    levels = next(each for each in ax.collections if each.get_label() == "levels compared")
    assert {each[0, 1] for each in levels.get_segments()} == {change["outside"], change["inside"]}


def test_a_trend_is_drawn_as_a_line_between_its_ends():
    days = np.arange(6000) * 365 // 6000
    evaluation = over_time(days, 2 - days / 240, "month")
    change = evaluation._summary["drift"]["scores"]["score"]["auc"]
    line = next(e for e in drawn(evaluation, "periods.auc").lines if e.get_label() == "trend found")
    assert list(line.get_ydata()) == [change["outside"], change["inside"]]


def test_months_without_rows_leave_a_gap():
    days = np.repeat([5, 35, 250, 280], 100)
    ax = drawn(over_time(days, 1, "month"), "periods.auc")
    x = next(each for each in ax.lines if each.get_label() == "score").get_xdata()
    assert np.isnan(x[2])
    assert (x[3] - x[1]) / (x[1] - x[0]) == pytest.approx(7, abs=0.3)
    assert "no rows" in ax.get_legend_handles_labels()[1]
