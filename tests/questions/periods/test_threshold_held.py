from datetime import date

import numpy as np
import polars as pl
import pytest

import scorecheck
from scorecheck.report.periods.words import section
from scorecheck.simulation import surveillance
from scorecheck.summary.gates import parse_gate

JULY, OCTOBER = date(2025, 7, 1), date(2025, 10, 1)
STABLE = surveillance(20_000, event_rate=0.1, traders=100)
LATER = pl.col("date") >= JULY
COSTS = {"cost_fp": 1, "cost_fn": 8}


def rescaled(factor):
    score = pl.col("champion")
    return STABLE.with_columns(pl.when(LATER).then(score * factor).otherwise(score))


def evaluate(data, split=JULY, **options):
    return scorecheck.evaluate("abuse", "champion", data=data, time="date", split=split, **options)


def failures(summary):
    return [each for each in summary["findings"] if each["code"] == "threshold-failed"]


@pytest.mark.parametrize(
    ("factor", "options", "measure"),
    [
        (0.1, COSTS, "cost per row"),
        (0.1, {"threshold": 0.2}, "recall"),
        (0.1, {"recall_at_least": 0.7, "cluster": "trader"}, "where the limit is 70.0%"),
        (0.1, {"guarantee_recall": 0.7}, "where the limit is 70.0%"),
        (3, {"threshold": 0.2}, "false positive rate"),
        (3, {"precision_at_least": 0.5}, "precision"),
        (3, {"fpr_at_most": 0.05}, "false positive rate"),
        (3, {"alerts_at_most": 500}, "alert rate"),
    ],
)
def test_rescaled_scores_fail_the_threshold_though_the_ranking_holds(factor, options, measure):
    summary = evaluate(rescaled(factor), **options).to_dict()
    result, (finding,) = summary["split"]["scores"]["champion"], failures(summary)
    assert (result["threshold_verdict"], result["auc_fell"]) == ("failed", False)
    assert finding["severity"] == "warning"
    assert measure in finding["message"]
    assert parse_gate("split.scores.champion.threshold_verdict != failed").failures(summary)


@pytest.mark.parametrize("options", [COSTS, {"threshold": 0.2}, {"top": 100, "per": "month"}])
def test_a_stable_model_holds(options):
    assert evaluate(STABLE, **options).out_of_time().threshold_verdict == "held"


def test_few_events_cannot_tell():
    assert evaluate(STABLE[::50], threshold=0.2).out_of_time().threshold_verdict == "cannot_tell"


def test_youdens_threshold_has_a_verdict_but_no_finding():
    summary = evaluate(rescaled(0.1)).to_dict()
    assert summary["split"]["scores"]["champion"]["threshold_verdict"] == "failed"
    assert not failures(summary)


def test_a_given_threshold_is_used_on_both_sides_and_is_the_headline():
    summary = evaluate(STABLE, threshold=0.05)._summary
    result = summary["split"]["scores"]["champion"]
    assert (result["rule"], result["threshold"]) == ("given", 0.05)
    for side, rows in (("before", STABLE.filter(~LATER)), ("after", STABLE.filter(LATER))):
        recall = (rows.filter(abuse=1)["champion"] >= 0.05).mean()
        assert result[side]["confusion"]["recall"]["value"] == pytest.approx(recall)
    said = f"Yes. The threshold 0.05 held. It catches {recall:.1%} ("
    assert str(section(summary).answers[0]).startswith(said)


def test_a_budget_is_used_on_both_sides_and_compared_at_one_share_of_the_rows():
    test = evaluate(STABLE, OCTOBER, top=500).out_of_time()
    earlier, later = (STABLE.filter((pl.col("date") >= OCTOBER) == e) for e in (False, True))
    for side, rows in ((test.before, earlier), (test.after, later)):
        caught = rows.top_k(500, by="champion")["abuse"].sum()
        assert (side.confusion.tp, side.confusion.fp) == (caught, 500 - caught)
    queue = earlier.top_k(round(500 * len(earlier) / len(later)), by="champion")
    (check,) = test.checks
    assert check.before.value == pytest.approx(queue["abuse"].sum() / earlier["abuse"].sum())
    assert test.threshold_verdict == "held"


def test_a_budget_survives_rescaling_and_every_rule_is_checked():
    test = evaluate(rescaled(0.1), top=1000, threshold=[0.2, 0.3]).out_of_time()
    recalls = [(e.rule, e.threshold, e.verdict) for e in test.checks if e.measure == "recall"]
    assert recalls == [("top", None, "held"), ("given", 0.2, "failed"), ("given", 0.3, "failed")]
    assert test.threshold_verdict == "failed"


@pytest.mark.parametrize("design", [{}, {"cluster": "trader", "weight": "w"}])
def test_costs_are_compared_per_row(design):
    data = STABLE.with_columns(w=1.0 + pl.int_range(pl.len()) % 3 * bool(design))
    test = evaluate(data, OCTOBER, cost_per_alert=2000, value="amount", **design).out_of_time()
    flagged = data["champion"].to_numpy() >= test.threshold
    cost = np.where(flagged, 2000, data["abuse"] * data["amount"])
    later, w = (data["date"] >= OCTOBER).to_numpy(), data["w"].to_numpy()
    means = np.bincount(later, w * cost) / np.bincount(later, w)
    assert [e.cost_per_row.value for e in (test.before, test.after)] == pytest.approx(means)
    parts = w * (cost - means[later * 1]) * np.array([-1, 1] / np.bincount(later, w))[later * 1]
    units = np.bincount(data["trader"].rank("dense"), parts) if design else parts
    (change,) = (
        e.difference for e in test.checks if (e.rule, e.measure) == ("cost", "cost_per_row")
    )
    assert change.value == pytest.approx(means[1] - means[0])
    assert change.se == pytest.approx(np.sqrt(np.square(units).sum()), rel=0.02)


def test_a_limit_missed_without_a_change_is_only_noted():
    counts = {"y": [1, 1, 0] * 2, "s": [0.9, 0.1, 0.2] * 2, "n": [8, 2, 90, 700, 300, 9000]}
    days = np.repeat(np.array(["2025-01-01", "2025-08-01"], "datetime64[D]"), 3)
    summary = scorecheck.evaluate(
        "y", "s", data=counts | {"t": days}, count="n", time="t", split=JULY, recall_at_least=0.8
    ).to_dict()
    (finding,) = failures(summary)
    assert finding["severity"] == "note"
    assert "(recall) is 70.0%" in finding["message"]


def test_no_other_rule_stands_in_for_limits_that_cannot_be_met():
    test = evaluate(STABLE, recall_at_least=1, precision_at_least=0.9, threshold=0.2).out_of_time()
    assert (test.rule, test.after.confusion) == ("constraint", None)
    # The given threshold is in force, and is held to the limits.
    assert (test.policy.rule, test.threshold_verdict) == ("given", "failed")
    test = evaluate(STABLE, recall_at_least=1, precision_at_least=0.9).out_of_time()
    assert (test.policy, test.threshold_verdict) == (None, "cannot_tell")


def test_unverified_rows_could_hide_a_failure():
    data = STABLE.with_columns(pl.when(pl.col("champion") > 0.01).then(pl.col("abuse")))
    test = evaluate(data, unlabeled="negative", threshold=0.2).out_of_time()
    assert test.threshold_verdict == "cannot_tell"
