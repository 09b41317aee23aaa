"""The page, driven in Chromium."""

import json
import shlex
from itertools import pairwise

import duckdb
import numpy as np
import polars as pl
import pytest

import scorecheck
from scorecheck.core import wording
from scorecheck.report.text import printable

BAGS = [1, 1, 1, 1, 0, 0, 0, 0], [0.95, 0.85, 0.60, 0.40, 0.70, 0.50, 0.30, 0.10]

_READ = """() => Object.fromEntries([...document.querySelectorAll("[data-shows]")]
    .map((each) => [each.dataset.shows, each.textContent]))"""
# As text, since Playwright hands over many small objects slowly.
_SWEEP = f"""(slider) => JSON.stringify(Array.from({{length: Number(slider.max) + 1}}, (_, i) => {{
    slider.value = i;
    slider.dispatchEvent(new Event("input"));
    return ({_READ})();
}}))"""


def shown(page):
    return page.evaluate(_READ)


def every_position(page):
    return json.loads(page.locator("#explorer-slider").evaluate(_SWEEP))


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


@pytest.mark.usefixtures("unrendered_charts")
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
    page = visit(report, scripts=False)
    assert "This data is simulated." in page.inner_text("header")
    assert "AUC" in page.inner_text("#answers")
    assert page.locator(".charts svg").first.is_visible()
    assert page.locator("details table").first.is_visible()
    assert page.is_hidden("#explorer-slider")
    for field, value in counted(rows["event"], rows["new"] >= 0.1).items():
        assert page.inner_text(f"[data-shows={field}]") == value


def test_fits_a_phone(visit, report):
    page = visit(report, width=360, height=740)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_nothing_is_cut_off_in_print(visit, report):
    page = visit(report, width=688, height=1000)  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 688
    assert page.is_hidden("nav")
    assert page.locator("details[open]").count() == 0
    page.evaluate("location.hash = 'glossary'")
    page.wait_for_selector("#glossary[open]")
    page.evaluate("""addEventListener("beforeprint", () => {
        window.foldedInPrint = [...document.querySelectorAll("details:not([open]) > summary")]
            .map((each) => [each.textContent, each.parentElement.className]);
    })""")
    assert page.pdf().startswith(b"%PDF")
    titles, kinds = zip(*page.evaluate("foldedInPrint"), strict=True)
    assert set(kinds) == {"optional"}
    assert "The same for old" in titles
    assert "Glossary" not in titles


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
    page.wait_for_url("**cost-fp=7*")  # the address changes at most ten times a second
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
    assert f"new is at or above {now['threshold']}" in page.inner_text(".cards")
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
        assert page.inner_text(f"{link.get_attribute('href')} h2") == link.inner_text()
    terms = page.locator("#glossary dt").all_text_contents()
    assert len(terms) == len(set(terms))
    assert "AUC" in terms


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


def test_a_typed_value_gives_its_own_counts_or_says_whose_they_are(visit, report, rows):
    page, score = visit(report), rows["new"]
    event_score = repr(float(score[rows["event"]].max()))
    told = 0
    for typed in ("0.123", "0.0042", event_score, "7", "-1", ".2", "0.0123456", "0.0031234"):
        page.fill("#explorer-threshold", typed)
        now, said = shown(page), page.inner_text("#explorer-said")
        threshold = now.pop("threshold")
        assert now == counted(rows["event"], score >= float(threshold))
        assert (threshold == typed) == (not said)
        if said:
            told += 1
            fewest, most = said.partition(" from ")[2].replace(",", "").split()[:3:2]
            assert int(fewest) <= np.sum(score >= float(typed)) <= int(most)
    assert told == 2
    page.fill("#explorer-threshold", "0,5")
    assert "“0,5” cannot be read" in page.inner_text("#explorer-said")
    page.fill("#explorer-alerts", "1,500")
    alerts = np.sum(score >= float(page.input_value("#explorer-threshold")))
    assert 1400 < alerts <= 1500
    assert shown(page)["alerts"] == f"{alerts:,}"
    assert ("exactly 1,500" in page.inner_text("#explorer-said")) == (alerts < 1500)


def test_the_slider_takes_small_steps_where_no_event_lies(visit, report):
    alerts = [int(each["alerts"].replace(",", "")) for each in every_position(visit(report))]
    assert max(b / a for a, b in pairwise(alerts) if a > 200) < 1.1


def test_a_choice_survives_a_change_of_score_a_link_and_a_reload(visit, report, rows):
    page = visit(report)
    assert page.inner_text("#explorer-why") == "This is the threshold in force."
    page.fill("#explorer-threshold", "0.2")
    page.fill("#explorer-cost-fp", "2")
    page.fill("#explorer-cost-fn", "30")
    workload = np.sum(rows["new"] >= 0.2)
    for line in page.locator("#explorer-rivals tr").all():
        name, threshold, alerts, caught, *_, cost = line.locator("td").all_text_contents()
        flagged, events = rows[name] >= float(threshold), rows["event"]
        assert workload - 5 <= int(alerts) == flagged.sum() <= workload
        assert int(caught) == np.sum(flagged & events)
        assert cost == f"{2 * np.sum(flagged & ~events) + 30 * np.sum(~flagged & events):,}"
    page.select_option("#explorer-score", label="old")
    chosen = shown(page)
    assert workload - 5 <= int(chosen["alerts"]) <= workload
    page.click("nav a[href='#methods']")
    page.wait_for_url("**#methods&score=old&alerts=*&cost-fp=2&cost-fn=30")
    page.reload()
    assert (shown(page), page.inner_text("#explorer-name")) == (chosen, "old")
    assert page.input_value("#explorer-cost-fn") == "30"
    page.emulate_media(media="print")
    assert "not the report's advice" in page.inner_text("#explorer-why")


ODD = 'it\'s "p", -x'
_COPIES = """(slider) => [1, 2, slider.max >> 2, slider.max >> 1, slider.max].map((i) => {
    slider.value = i;
    slider.dispatchEvent(new Event("input"));
    const parts = ["[data-shows=alerts]", "#explorer-sql"];
    return parts.map((each) => document.querySelector(each).textContent);
})"""


@pytest.fixture(scope="module")
def stored(rows, tmp_path_factory):
    """Scores in single precision with ties, reversed whole points, and grades."""
    rng, risk = np.random.default_rng(1), rows["new"][:600]
    table = pl.DataFrame(
        {
            "y": rows["event"][:600],
            ODD: risk.round(2).astype(np.float32),
            "points": (600 - 20 * np.log(risk)).astype(int),
            "grade": np.array(["A", "B'", "C", "D"])[np.digitize(risk, [0.01, 0.03, 0.1])],
            "w": rng.integers(1, 5, 600) / 2,
            "card": rng.integers(90, size=600),
            "day": np.datetime64("2025-01-01") + rng.integers(30, size=600),
        }
    )
    table.write_parquet(path := tmp_path_factory.mktemp("stored") / "rows.parquet")
    return path


@pytest.mark.parametrize(
    ("scores", "options"),
    [
        ([ODD, "points"], {"reverse": "points", "weight": "w", "where": "card > 9", "top": 50}),
        (["points"], {"reverse": "points", "case": "card", "time": "day", "top": 5, "per": "week"}),
        (["grade"], {"grade_order": ["A", "B'", "C", "D"], "recall_at_least": 0.5}),
    ],
)
@pytest.mark.usefixtures("unrendered_charts")
def test_the_sql_and_the_command_flag_what_is_counted(
    visit, run, stored, tmp_path, scores, options
):
    page = visit(written(scorecheck.evaluate("y", scores, data=stored, **options), tmp_path))
    database = duckdb.connect()
    database.read_parquet(str(stored)).create_view("your_table")

    def flagged_by(sql):
        source = f"({sql})" if "case" in options else f"your_table WHERE {sql}"
        total = f"SELECT SUM({options.get('weight', 1)}) FROM {source}"
        return wording.count(database.sql(total).fetchall()[0][0])

    for name in scores:
        if len(scores) > 1:
            page.select_option("#explorer-score", label=name)
        for alerts, sql in page.locator("#explorer-slider").evaluate(_COPIES):
            assert flagged_by(sql) == alerts, sql
        page.fill("#explorer-threshold", {ODD: "0.07", "points": "650.5", "grade": "2.5"}[name])
        page.fill("#explorer-cost-fp", "1")
        page.fill("#explorer-cost-fn", "9")
        assert not page.inner_text("#explorer-said")
        assert flagged_by(page.text_content("#explorer-sql")) == shown(page)["alerts"]
        status, out, _ = run(*shlex.split(page.text_content("#explorer-command"))[1:], "--json=-")
        at = json.loads(out)["scores"][name]["in_force"]
        assert (status, wording.count(at["tp"] + at["fp"])) == (0, shown(page)["alerts"])
        assert float(page.inner_text("#explorer-cost").replace(",", "")) == at["cost"]["value"]


@pytest.mark.usefixtures("unrendered_charts")
def test_without_an_aim_the_menu_leads_to_the_explorer_in_the_readers_terms(
    visit, stored, tmp_path
):
    evaluation = scorecheck.evaluate("y", ODD, data=stored, terms="clinical")
    page = visit(written(evaluation, tmp_path))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    threshold, alerts = page.locator(".menu tbody tr").last.locator("td").all_inner_texts()[:2]
    page.locator(".menu a").last.click()
    page.wait_for_selector(f".rule:has-text('{threshold}')")
    assert shown(page)["alerts"] == alerts
    assert 0 <= page.locator("#explorer").bounding_box()["y"] < 100
    words = (page.text_content("#explorer .panel") + page.text_content("#glossary")).lower()
    assert "sensitivity" in words
    assert not any(each in words for each in ("recall", "false positive rate"))
    page.click("button[aria-label='Copy: SQL']")
    page.wait_for_selector("button:text-is('Copied')")
    assert page.evaluate("navigator.clipboard.readText()") == page.text_content("#explorer-sql")
