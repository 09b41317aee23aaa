"""Cases, against the same rows grouped, queued and followed by pandas."""

import pickle
import re
from contextlib import nullcontext
from itertools import groupby
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from trees import ORIGIN, differences

from scorecheck import InputError, evaluate
from scorecheck.engine import dataset
from scorecheck.kernels.switch import forced
from scorecheck.reduce import shuffle

START = pd.Timestamp("2025-01-27")


def payments(seed=0, rows=2500, cards=120, days=10, digits=9):
    """Some cards are stolen on a day of their own, and most of their later payments are frauds."""
    rng = np.random.default_rng(seed)
    card, when = rng.integers(cards, size=rows), rng.integers(days * 24, size=rows)
    stolen = np.where(rng.random(cards) < 0.3, rng.integers(days * 24, size=cards), np.inf)
    y = (when >= stolen[card]) & (rng.random(rows) < 0.5)
    a, b = (np.round(1 / (1 + np.exp(2 - 1.5 * y - rng.normal(size=rows))), digits) for _ in "ab")
    columns = {"y": y, "a": a, "b": b, "card": [f"card {each}" for each in card]}
    columns |= {"time": START + pd.to_timedelta(when, "h"), "v": rng.integers(1, 99, rows) * 1.0}
    return pd.DataFrame(columns | {"bank": card % 2, "home": card // 3, "w": 1.0 + card % 3})


def grouped(frame, period=None, lowest=False):
    keys = ["card", frame["time"].dt.to_period(period).rename("period")] if period else ["card"]
    most = "min" if lowest else "max"
    rules = {"y": "any", "a": most, "b": most, "v": "sum", "time": "max"}
    rules |= dict.fromkeys(["bank", "home", "w"], "first")
    return frame.assign(v=frame["v"] * frame["y"]).groupby(keys).agg(rules).reset_index()


@pytest.mark.usefixtures("charts_as_words")
def test_the_value_of_events_is_not_passed_off_as_exposure():
    frame = payments()
    found = evaluate("y", "a", data=frame, case="card", value="v", zones=0.6, grade="bank")
    zones = found.zones()
    assert zones["event_value"].sum() == frame["v"][frame["y"]].sum()
    assert {*zones["value"], *found.grades()["value"]} == {None}
    assert "Exposure" not in found.to_html()


def test_scores_that_are_right_for_rows_do_not_look_sampled_for_cases():
    rng = np.random.default_rng(0)
    p = rng.beta(2, 100, 20_000)
    found = evaluate(rng.random(20_000) < p, p, case=np.arange(20_000) // 10)
    (finding,) = (each for each in found.findings if each.severity != "note")
    assert finding.code == "miscalibrated"
    assert "A case takes the highest of its scores" in finding.message


@pytest.fixture
def small_buckets(monkeypatch):
    monkeypatch.setattr(shuffle, "LEAST_BUCKET_ROWS", 1)


@pytest.mark.parametrize(
    ("period", "options", "listed"),
    [
        (None, {"by": "bank", "top": 20}, 5000),
        (None, {"weight": "w", "prevalence": 0.05, "value": "v", "cost_per_alert": 9}, 5000),
        (None, {"cluster": "home", "lower_is_positive": True}, 5000),
        ("D", {"time": "time", "top": 9, "per": "day", "every": "month", "weight": "w"}, 5000),
        ("W", {"time": "time", "every": "week", "split": "2025-02-03"}, 50),
        ("D", {"time": "time", "top": 9, "per": "day", "cluster": "home"}, 20),
    ],
)
def test_the_report_is_that_of_the_grouped_rows(
    period, options, listed, small_buckets, monkeypatch
):
    monkeypatch.setattr(dataset, "MOST_LISTED", listed)
    frame = payments()
    found = evaluate("y", ["a", "b"], data=frame, case="card", batch_rows=700, **options).to_dict()
    cases = grouped(frame, period, "lower_is_positive" in options)
    design = {"cluster": "card"} if period else {}
    wanted = evaluate("y", ["a", "b"], data=cases, **design | options).to_dict()
    assert (found["data"]["cases"]["rows"], found["data"]["rows"]) == (len(frame), len(cases))
    assert [each["code"] for each in found["findings"]] == [e["code"] for e in wanted["findings"]]
    recorded = found["history"][0]["options"]  # which has what makes a case
    assert (recorded.pop("case"), recorded.pop("every", None)) == ("card", options.get("every"))
    # A week's case began before its last row, which is all that the grouped table knows.
    ignored = (*ORIGIN, "cases", "case", "first_catch", "findings", "answers", "days")
    assert differences(found, wanted, ignore=ignored) == []


def test_a_case_spans_the_days_of_all_its_rows():
    found = evaluate("y", "a", data=payments(), case="card", time="time").to_dict()
    assert found["scores"]["a"]["choice"]["days"] == 10


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.float32, bool])
def test_scores_keep_their_type(dtype):
    cases = evaluate([1, 0, 0, 0, 1], np.array([0, 1, 0, 0, 1], dtype), case=[1, 1, 2, 2, 3])
    assert cases.auc().value == 1


def test_an_id_with_most_of_the_rows_is_one_case(small_buckets, monkeypatch):
    monkeypatch.setattr(dataset, "MOST_LISTED", 10)
    frame = payments()
    frame.loc[::2, ["card", "home"]] = "card 0", 0
    for design in ({}, {"cluster": "home"}):
        found = evaluate("y", "a", data=frame, case="card", batch_rows=100, **design).auc()
        wanted = evaluate("y", "a", data=grouped(frame), **design).auc()
        assert (found.value, found.low) == pytest.approx((wanted.value, wanted.low))


def test_a_case_is_a_verified_non_event_only_if_every_row_is():
    labels = [1, np.nan, 0, np.nan, 0, 0, np.nan, np.nan]
    found = evaluate(labels, np.arange(8), case=np.arange(8) // 2, unlabeled="negative").to_dict()
    assert (found["data"]["events"], found["data"]["unverified_share"]) == (1, 0.5)


@pytest.mark.parametrize("batch_rows", [1, 100])
@pytest.mark.parametrize(
    ("options", "example"),
    [
        ({"by": "g"}, "'g', but card 'x' has both 'east' and 'west'"),
        ({"weight": "w"}, "'w', but card 'x' has both 1.0 and 3.0"),
        ({"cluster": "g"}, "'g', but card 'x' has both 'east' and 'west'"),
        ({"by": "g", "time": "t", "every": "month"}, "card 'x' in 2025-01 has both"),
    ],
)
def test_rows_that_disagree_are_refused_with_an_example(options, example, batch_rows):
    table = {"y": [1, 0, 0, 0], "a": [4, 3, 2, 1], "card": list("xyxx"), "w": [3, 1, 1, 3]}
    table |= {"g": ["west", "east", "east", "west"], "t": [f"2025-01-0{d}" for d in (1, 2, 3, 4)]}
    with pytest.raises(InputError, match=f"{example}.* 1 case in all"):
        evaluate("y", "a", data=table, case="card", batch_rows=batch_rows, **options)
    if "time" in options:  # a card may move between one case and the next
        evaluate("y", "a", data=table, case="card", **options | {"every": "day"})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"case": None, "remove_caught": True, "top": 5, "per": "day"},
            "remove_caught.* needs --case",
        ),
        ({"remove_caught": True, "top": 5}, "remove_caught.* needs --per"),
        ({"count": "v"}, "cannot be combined with --count"),
        ({"top": 5, "per": "week", "every": "month"}, "would cut in parts"),
        ({"top": 5, "per": "month", "every": "day"}, "would cut in parts"),
        ({"split": "2025-02-01"}, "a case spans all of it"),
        ({"as_of": "2025-03-01", "label_delay": 5}, "a case spans all of it"),
        ({"split": "2025-02-01", "every": "week"}, "start of a week, a Monday"),
        ({"split": "2025-02-01", "every": "quarter"}, "start of a quarter"),
    ],
)
def test_combinations_without_a_meaning_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        evaluate("y", "a", data=payments(), time="time", **{"case": "card", **options})


def test_questions_that_cases_cannot_answer_are_refused():
    cases = evaluate("y", "a", data=payments(), case="card", time="time", value="v")
    with pytest.raises(InputError, match="one id over all its time"):
        cases.at_budget(5, per="day")
    with pytest.raises(InputError, match="nobody knows beforehand"):
        cases.at_budget(5, by_expected_loss=True)
    with pytest.raises(InputError, match="their ids and the times"):
        evaluate("y", "a", data=payments(), case="card").first_catch(0.5)


def worked_through(cases, top, score="a"):
    """Card precision at k as the Fraud Detection Handbook defines it: each day's catch, and the
    compromised cards that were left to find."""
    known, days = set(), []
    ranked = cases.sort_values(["period", score], ascending=[True, False])
    for _, today in groupby(ranked.itertuples(), attrgetter("period")):
        left = [each for each in today if each.card not in known]
        caught = [each for each in left[:top] if each.y]
        known |= {each.card for each in caught}
        days.append((len(caught), sum(e.y for e in left), sum(e.v for e in left[:top])))
    return np.array(days)


REMOVING = {"case": "card", "time": "time", "per": "day", "remove_caught": True}


@pytest.mark.parametrize("top", [1, 10, 500])
def test_removing_the_caught_gives_card_precision_at_k(top, small_buckets):
    frame = payments(top)
    cases, options = grouped(frame, "D"), {"top": top, "value": "v", "batch_rows": 600}
    with forced(compiled=True) if top == 1 else nullcontext():
        evaluation = evaluate("y", ["a", "b"], data=frame, **REMOVING, **options)
        found = evaluation.at_budget(score="a")
    caught, left, value = worked_through(cases, top).sum(axis=0)
    assert (found.caught.value, found.events, found.value_caught.value) == (caught, left, value)
    assert found.recall.value == pytest.approx(caught / left)
    assert found.removed["events"] == cases["y"].sum() - left > 0
    if top < 500:
        assert found.precision.value == pytest.approx(caught / top / 10)
    gain = evaluation.compare_at_budget("b", "a").difference.value
    assert gain == worked_through(cases, top, "b")[:, 0].sum() - caught


def test_periods_share_what_was_caught_and_groups_and_other_budgets_do_not():
    frame = payments()
    found = evaluate("y", "a", data=frame, top=5, every="month", by="bank", **REMOVING).to_dict()
    cases = grouped(frame, "D")

    def caught(part):
        return part["scores"]["a"]["budget"]["caught"]["value"]

    days = worked_through(cases, 5)[:, 0]
    assert list(map(caught, found["periods"].values())) == [days[:5].sum(), days[5:].sum()]
    for bank, own in cases.groupby("bank"):
        assert caught(found["groups"]["bank"][str(bank)]) == worked_through(own, 5)[:, 0].sum()
    curve = found["scores"]["a"]["budget"]["curve"]
    assert curve["caught"] == [worked_through(cases, int(k))[:, 0].sum() for k in curve["top"]]


def test_ties_are_worked_as_in_a_random_order():
    frame, rng = payments(digits=0, rows=1000), np.random.default_rng(0)
    cases = grouped(frame, "D")
    shuffled = (cases.assign(a=cases["a"] + rng.random(len(cases)) / 2) for _ in range(60))
    wanted = [worked_through(each, 3)[:, 0].sum() for each in shuffled]

    def caught(rows, seed):
        return evaluate("y", "a", data=rows, top=3, seed=seed, **REMOVING).at_budget().caught.value

    found = [caught(frame, seed) for seed in range(15)]
    assert np.mean(found) == pytest.approx(np.mean(wanted), abs=3 * stats.sem(wanted + found))
    assert caught(frame[::-1], 0) == pytest.approx(found[0])


@pytest.mark.usefixtures("unrendered_charts")
def test_a_period_may_have_nobody_left():
    table = {"y": [1, 0, 1], "a": [0.9, 0.1, 0.8], "b": [0.7, 0.2, 0.6], "card": [1, 2, 1]}
    table["time"] = ["2025-01-01", "2025-01-01", "2025-01-02"]
    found = evaluate("y", ["a", "b"], data=table, top=1, every="day", **REMOVING)
    found.to_html()
    days = found.to_dict()["periods"].values()
    assert [each["scores"]["a"]["budget"]["alerts"] for each in days] == [1, 0]


def followed(frame, alert):
    for _, own in frame.assign(alert=alert).groupby("card"):
        if own["y"].any():
            first = own.loc[own["y"], "time"].min()
            found = own.loc[own["alert"] & (own["time"] >= first), "time"].min()
            before = own[own["y"] & ~(own["time"] >= found)]
            end = own["time"].max() if pd.isna(found) else found
            days = (end - first) / pd.Timedelta(days=1)
            yield pd.notna(found), days, len(before), before["v"].sum(), own["w"].iloc[0]


@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
@pytest.mark.parametrize("options", [{}, {"every": "week"}, {"lower_is_positive": True}])
def test_the_first_catch_is_that_of_following_each_card(options):
    frame, lowest = payments(), "lower_is_positive" in options
    threshold = 0.05 if lowest else 0.55
    asked = {"case": "card", "time": "time", "value": "v", "batch_rows": 300, **options}
    found = evaluate("y", "a", data=frame, **asked).first_catch(threshold)
    alert = frame["a"] <= threshold if lowest else frame["a"] >= threshold
    caught, days, events, value, _ = map(np.array, zip(*followed(frame, alert), strict=True))
    assert 0 < caught.mean() < 1
    assert (found.offenders, found.caught.value) == (len(caught), pytest.approx(caught.mean()))
    wilson = stats.binomtest(caught.sum(), len(caught)).proportion_ci(method="wilson")
    assert (found.caught.low, found.caught.high) == pytest.approx(tuple(wilson))
    assert found.median_days == pytest.approx(np.median(days[caught]))
    assert (found.events_before, found.value_before) == (events.sum(), value.sum())
    assert found.events_uncaught == events[~caught].sum()
    curve, peer = found.curve, stats.ecdf(stats.CensoredData.right_censored(days, ~caught)).cdf
    share = peer.evaluate(curve["days"] + 1e-9)
    assert curve["caught"] == pytest.approx(share)
    # Wilson's limits solve (limit - share)^2 = z^2 limit (1 - limit) / n, where Greenwood sets n.
    step = len(share) // 2
    half_width = peer.confidence_interval().high.evaluate(curve["days"][step] + 1e-9) - share[step]
    low, pull = curve["low"][step], half_width**2 / share[step] / (1 - share[step])
    assert (low - share[step]) ** 2 == pytest.approx(pull * low * (1 - low))


def test_the_first_catch_under_weights_a_budget_and_each_threshold():
    frame = payments()
    asked = {"case": "card", "time": "time", "top": 6, "per": "day", "threshold": [0.6, 0.4]}
    found = evaluate("y", "a", data=frame, **asked).to_dict()["scores"]["a"]["first_catch"]
    assert [each["threshold"] for each in (found, *found["others"])] == [0.6, 0.4, None]
    cutoffs = grouped(frame, "D").groupby("period")["a"].apply(lambda e: e.nlargest(6).min())
    alert = frame["a"] >= frame["time"].dt.to_period("D").map(cutoffs)
    assert found["others"][1]["events_before"] == sum(each[2] for each in followed(frame, alert))
    weighted = evaluate("y", "a", data=frame, case="card", time="time", weight="w").first_catch(0.6)
    caught, _, events, _, weight = np.array(list(followed(frame, frame["a"] >= 0.6))).T
    assert weighted.caught.value == pytest.approx(np.average(caught, weights=weight))
    assert weighted.events_before == events @ weight


@pytest.mark.parametrize(("events", "threshold"), [(False, 0.5), (True, 2), (True, -1)])
def test_no_offender_nobody_caught_and_all_caught(events, threshold):
    frame = payments(rows=300)
    frame["y"] &= events
    evaluation = evaluate("y", "a", data=frame, case="card", time="time", threshold=threshold)
    assert ("How soon" in str(evaluation)) == events
    found = evaluation.first_catch()
    assert found.caught.value == pytest.approx(
        1.0 * (threshold < 0) if events else np.nan, nan_ok=True
    )


@pytest.mark.usefixtures("charts_as_words")
def test_the_report_says_cases_and_leaves_the_users_names_alone():
    frame = payments().assign(bank=lambda rows: rows["bank"].map({0: "front row", 1: "other"}))
    evaluation = evaluate("y", "a", data=frame, top=5, by="bank", **REMOVING)
    page = evaluation.to_html()
    assert "not yet caught, if you flag cases where a is highest each day" in page
    assert "front row" in page
    assert "front case" not in page
    assert len(re.findall(r"(?<!front )\brows?\b", str(evaluation))) == 1
    assert pickle.loads(pickle.dumps(evaluation)).at_budget() == evaluation.at_budget()


def test_an_earlier_sample_is_grouped_alike():
    asked = {"case": "card", "time": "time", "every": "week"}
    before = evaluate("y", "a", data=payments(1), **asked)
    found = evaluate("y", "a", data=payments(), reference=payments(1), **asked).to_dict()
    assert found["reference"]["data"]["rows"] == before.to_dict()["data"]["rows"]
