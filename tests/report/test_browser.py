"""The page, driven in Chromium."""

import shlex

import numpy as np
import pytest

import scorecheck
from scorecheck.core import wording
from scorecheck.report.text import printable

BAGS = [1, 1, 1, 1, 0, 0, 0, 0], [0.95, 0.85, 0.60, 0.40, 0.70, 0.50, 0.30, 0.10]

_READ = """() => Object.fromEntries([...document.querySelectorAll("[data-shows]")]
    .map((each) => [each.dataset.shows, each.textContent]))"""
_SWEEP = f"""(slider) => Array.from({{length: Number(slider.max) + 1}}, (_, i) => {{
    slider.value = i;
    slider.dispatchEvent(new Event("input"));
    return ({_READ})();
}})"""


def shown(page):
    return page.evaluate(_READ)


def every_position(page):
    return page.locator("#explorer-slider").evaluate(_SWEEP)


def counted(label, flagged, weight=1):
    """What the explorer should show, by brute force."""
    tp, fp = np.sum(weight * (label & flagged)), np.sum(weight * (~label & flagged))
    fn, tn = np.sum(weight * (label & ~flagged)), np.sum(weight * (~label & ~flagged))
    counts = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "alerts": tp + fp}
    shares = {
        "recall": tp / (tp + fn),
        "precision": tp / (tp + fp) if tp + fp else None,
        "fpr": fp / (fp + tn),
    }
    return {name: wording.count(each) for name, each in counts.items()} | {
        name: wording.percent(each) for name, each in shares.items()
    }


def check_every_position(page, label, flag, weight=1):
    nobody, *others = every_position(page)
    assert nobody == {"threshold": "flag nobody", **counted(label, label & False, weight)}
    for each in others:
        threshold = each.pop("threshold")
        assert each == counted(label, flag(threshold), weight), threshold
    assert others[-1]["tn"] == others[-1]["fn"] == "0"


def written(evaluation, folder):
    evaluation.to_html(folder / "report.html")
    return folder / "report.html"


def test_every_position_of_each_score_is_exact(visit, report, rows):
    page = visit(report)
    for name in ("old", "new"):
        page.select_option("#explorer-score", label=name)
        check_every_position(page, rows["event"], lambda t, name=name: rows[name] >= float(t))


def test_keys_move_the_slider_and_the_points(visit, report, evaluation):
    page = visit(report)
    assert shown(page)["threshold"] == "0.1"
    page.focus("#explorer-slider")
    seen = set()
    for key in ("ArrowRight", "PageUp", "End"):
        page.keyboard.press(key)
        now = shown(page)
        seen.add(now["threshold"])
        result = evaluation.at_threshold(float(now["threshold"]), score="new")
        assert (now["tp"], now["fp"]) == (wording.count(result.tp), wording.count(result.fp))
        for plot, across, up in (
            ("roc", result.false_positive_rate, result.recall),
            ("precision", result.recall, result.precision),
        ):
            dot = page.locator(f"#explorer-{plot} circle")
            assert float(dot.get_attribute("cx")) == pytest.approx(200 * across.value)
            assert float(dot.get_attribute("cy")) == pytest.approx(200 * (1 - up.value))
    assert len(seen) == 3
    page.keyboard.press("Home")
    assert shown(page)["precision"] == "undefined"
    assert page.locator("#explorer-precision circle").is_hidden()


@pytest.mark.usefixtures("unrendered_charts")
def test_costs_choose_the_threshold(visit, tmp_path):
    page = visit(written(scorecheck.evaluate(*BAGS, threshold=0.55), tmp_path))
    assert [shown(page)[each] for each in ("tp", "fp", "tn", "fn")] == ["3", "1", "3", "1"]
    for alarm, miss, cheapest in (("1", "10", "0.4"), ("10", "1", "0.8")):
        page.fill("#explorer-cost-fp", alarm)
        page.fill("#explorer-cost-fn", miss)
        assert page.inner_text("#explorer-cheapest") == cheapest
        assert page.inner_text("#explorer-least") == "2"
        assert page.inner_text("#explorer-cost") == "11"
    page.click("#explorer-cheapest")
    assert (shown(page)["threshold"], page.inner_text("#explorer-cost")) == ("0.8", "2")
    for unusable in ("-1", ""):
        page.fill("#explorer-cost-fp", unusable)
        assert page.is_hidden("#explorer-costs")
        assert page.is_visible("#explorer-no-costs")


@pytest.mark.usefixtures("unrendered_charts")
def test_a_given_threshold_that_flags_nobody_is_still_a_rule(visit, tmp_path):
    page = visit(written(scorecheck.evaluate(*BAGS, threshold=0.99), tmp_path))
    assert page.inner_text(".rule") == "Flag when score ≥ 0.99"
    assert shown(page)["alerts"] == "0"


def test_weighted_reversed_integers_beyond_a_float(visit, tmp_path):
    label = np.array([1, 0, 1, 0, 1, 0, 0], bool)
    score, weight = 2**60 + np.arange(7), np.array([1, 2.5, 3, 4, 1, 20, 7])
    evaluation = scorecheck.evaluate(label, score, weight=weight, lower_is_positive=True)
    page = visit(written(evaluation, tmp_path))
    assert "≤" in page.inner_text(".rule")
    check_every_position(page, label, lambda t: score <= int(t), weight)


def test_names_stay_text(visit, awkward, awkward_names, tmp_path):
    page = visit(written(awkward, tmp_path))
    scores = [printable(each) for each in awkward_names["scores"]]
    assert page.locator("img, i, u").count() == 0
    assert page.locator("script").count() == 2
    assert page.locator("#explorer-score option").all_text_contents() == scores
    words = page.text_content("body")
    for name in (awkward_names["label"], awkward_names["by"], *awkward_names["groups"], *scores):
        assert name in words
    in_charts = "\n".join(page.locator("svg text").all_text_contents())
    for name in (*scores, *awkward_names["groups"]):
        assert name in in_charts
    assert not {"\x1b", "\u202e"} & set(page.content())


def test_reads_without_scripts(visit, report, rows):
    page = visit(report, java_script_enabled=False)
    assert "This data is simulated." in page.inner_text("header")
    assert "AUC" in page.inner_text("#answers")
    assert page.locator("figure svg").first.is_visible()
    assert page.locator("details table").first.is_visible()
    assert page.is_hidden("#explorer-slider")
    for field, value in counted(rows["event"], rows["new"] >= 0.1).items():
        assert page.inner_text(f"[data-shows={field}]") == value


def test_fits_a_phone(visit, report):
    page = visit(report, viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_nothing_is_cut_off_in_print(visit, report):
    page = visit(report, viewport={"width": 688, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 688
    assert page.is_hidden("nav")
    assert page.locator("details[open]").count() == 0
    page.evaluate("""addEventListener("beforeprint", () => {
        window.foldedInPrint = document.querySelectorAll("details:not([open])").length;
    })""")
    assert page.pdf().startswith(b"%PDF")
    assert page.locator("details").count() > page.evaluate("foldedInPrint") == 0


def type_cost(page, name, keys):
    field = page.locator(f"#explorer-cost-{name}")
    field.clear()
    field.press_sequentially(keys)
    assert field.input_value() == keys


@pytest.mark.usefixtures("unrendered_charts")
def test_a_cost_typed_key_by_key_is_read_as_meant_or_refused(visit, tmp_path):
    page = visit(written(scorecheck.evaluate(*BAGS, threshold=0.55), tmp_path))
    assert page.input_value("#explorer-cost-fp") == page.input_value("#explorer-cost-fn") == ""
    type_cost(page, "fn", "1")
    for keys, total in (("25k", "25,001"), ("1,500", "1,501"), ("1.5", "2.5"), ("2e3", "2,001")):
        type_cost(page, "fp", keys)
        assert page.inner_text("#explorer-cost") == total
    for keys in ("1,5", "1.500,5", "$5", "1 500", "5m"):
        type_cost(page, "fp", keys)
        assert page.is_hidden("#explorer-costs")
        assert f"“{keys}” cannot be read" in page.inner_text("#explorer-no-costs")


@pytest.mark.usefixtures("unrendered_charts")
def test_fields_and_total_agree_after_leaving_and_coming_back(visit, tmp_path):
    page = visit(written(scorecheck.evaluate(*BAGS, cost_fp=1, cost_fn=10), tmp_path))
    type_cost(page, "fp", "7")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("#explorer-prices:has-text('7 for a false alarm')")
    assert page.input_value("#explorer-cost-fp") == "7"
    assert page.inner_text("#explorer-cost") == str(7 * int(shown(page)["fp"]))


@pytest.mark.parametrize(
    "aim",
    [{"cost_per_alert": 150, "cost_fn": 3000}, {"alerts_at_most": 333}, {"recall_at_least": 0.9}],
)
@pytest.mark.usefixtures("unrendered_charts")
def test_the_explorer_opens_on_the_advised_score_and_threshold(visit, rows, tmp_path, aim):
    noise = np.random.default_rng(0).normal(size=len(rows["new"]))
    evaluation = scorecheck.evaluate(rows["event"], {"old": noise, "new": 9 * rows["new"]}, **aim)
    page = visit(written(evaluation, tmp_path))
    result, now = evaluation.to_dict()["scores"]["new"], shown(page)
    chosen, in_force = result["choice"], result["in_force"]
    assert f"Flag rows where new is at or above {now['threshold']}:" in page.inner_text(".advice")
    assert page.inner_text("#explorer-name") == "new"
    assert now["alerts"] == wording.count(np.sum(9 * rows["new"] >= in_force["threshold"]))
    if chosen["costs"]:
        assert page.inner_text("#explorer-cheapest") == str(chosen["short_threshold"])
        assert page.inner_text("#explorer-cost") == wording.count(in_force["cost"]["value"])


@pytest.mark.usefixtures("unrendered_charts")
def test_the_explorer_says_that_it_cannot_use_costs_that_vary_by_row(visit, tmp_path):
    evaluation = scorecheck.evaluate(*BAGS, value=range(8), cost_per_alert=1, loss_rate=0.5)
    page = visit(written(evaluation, tmp_path))
    assert "cannot use the report's costs" in page.inner_text("#explorer")
    assert page.is_hidden("#explorer-costs")


def test_each_answer_links_to_its_evidence_and_each_term_is_explained_once(visit, report):
    page = visit(report)
    links = page.locator("#answers h2 a").all()
    assert len(links) >= 3
    for link in links:
        assert page.inner_text(f"{link.get_attribute('href')} > h2") == link.inner_text()
    terms = page.locator("dfn").all_text_contents()
    assert len(terms) == len(set(terms))
    assert "AUC" in page.locator(".advice dfn").all_text_contents()


@pytest.mark.usefixtures("unrendered_charts")
def test_the_command_is_copied_as_it_was_made(visit, tmp_path):
    (source := tmp_path / "a.csv").write_text("y,s,desk\n1,0.9,a\n0,0.2,a\n")
    where = "desk <> 'a  b' -- not that one\n  AND s > 0"
    scorecheck.evaluate("y", "s", data=source, where=where).to_html(path := tmp_path / "a.html")
    select = "cell => { getSelection().selectAllChildren(cell); return getSelection().toString() }"
    copied = visit(path).locator(".command").evaluate(select)
    assert shlex.split(copied)[2:] == [
        str(source),
        "--label",
        "y",
        "--score",
        "s",
        "--where",
        where,
    ]
