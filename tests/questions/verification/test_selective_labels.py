import numpy as np
import polars as pl
import pytest

from scorecheck import InputError, evaluate
from scorecheck.report.budgets import words as budgets
from scorecheck.report.policies import words as policies
from scorecheck.report.thresholds import words as thresholds
from scorecheck.report.verification import words as verification
from scorecheck.simulation import surveillance

SCORES = ["champion", "challenger"]
MONTHLY = {"time": "date", "top": 100, "per": "month"}


@pytest.fixture(scope="module")
def trades():
    return surveillance(30_000, months=6, event_rate=0.02, investigations=100, challenger_auc=0.92)


def recorded(trades, **options):
    return evaluate("recorded", SCORES, data=trades, unlabeled="negative", **options)


def messages(report, code):
    return [each["message"] for each in report["findings"] if each["code"] == code]


def two_queues(leader_events, unverified, audited=0):
    """Queues of 100 with no alert in common. All of old's are verified."""
    labels = np.array([1.0] * leader_events + [0] * (200 - leader_events))
    # An audit of the lowest scores alone would not be random, and could rule nothing out.
    shuffled = 100 + np.random.default_rng(0).permutation(100)
    labels[shuffled[:unverified]] = np.nan
    audit = np.isin(np.arange(200), shuffled[-audited:]) if audited else None
    scores = {"old": range(200, 0, -1), "new": range(200)}
    return evaluate(labels, scores, unlabeled="negative", top=100, audit=audit)


@pytest.mark.parametrize("design", [{}, {"cluster": "trader"}, {"weight": "w"}, {"by": "desk"}])
def test_a_better_challenger_that_looks_worse_is_not_called_worse(trades, design):
    trades = trades.with_columns(w=1 + (pl.col("desk") == "rates") / 10)
    truth = evaluate("abuse", SCORES, data=trades, **MONTHLY, **design)
    assert truth.compare_at_budget("challenger", "champion").verdict == "better"
    report = recorded(trades, value="amount", **MONTHLY, **design)._summary
    (compared,) = (each for each in report["comparisons"] if each["measure"] == "top")
    assert compared["difference"]["high"] < 0
    assert compared["value_verdict"] == "cannot_tell"
    assert {each["verdict"] for each in report["comparisons"]} == {"cannot_tell"}
    disputed = f"{report['verification']['worklist']['disputed']:,} unverified alerts on which"
    assert disputed in messages(report, "selective-labels")[0]
    assert budgets.section(report).answers[-1].state == "cannot_tell"


def test_the_doubt_needs_no_budget(trades):
    evaluation = recorded(trades)
    assert "unverified" in evaluation.compare("challenger", "champion").reason
    assert messages(evaluation.to_dict(), "selective-labels")


def test_a_few_labels_lost_at_random_leave_the_verdicts_standing(trades):
    lost = pl.Series(np.random.default_rng(0).random(len(trades)) < 0.01)
    evaluation = recorded(trades.with_columns(recorded=pl.when(~lost).then("abuse")), **MONTHLY)
    assert evaluation.compare("challenger", "champion").verdict == "better"
    assert evaluation.compare_at_budget("challenger", "champion").verdict == "better"
    assert not messages(evaluation.to_dict(), "selective-labels")


def test_the_tipping_point_is_the_gap_over_the_unverified_alerts():
    report = two_queues(leader_events=20, unverified=80).to_dict()
    (check,) = report["verification"]["checks"]
    point = check["tipping_point"]
    assert (check["verified_share"], check["baseline_verified_share"]) == (0.2, 1)
    assert (point["events"], point["unverified"], point["hit_rate"]) == (20, 80, 0.25)
    assert point["verified_hit_rate"]["value"] == 0.2
    assert point["plausible"]
    assert "20 among the 80" in messages(report, "selective-labels")[0]


def test_a_short_queue_that_leads_while_less_verified_is_still_named():
    scores = {"old": [6, 5, 4, 3, 2, 1], "new": [1, 2, 3, 4, 5, 6]}
    report = evaluate([0, 0, 0, 1, 1, None], scores, unlabeled="negative", top=3).to_dict()
    assert "66.7% are verified for new" in messages(report, "selective-labels")[0]


def test_a_gap_that_the_unverified_alerts_cannot_close_stands():
    evaluation = two_queues(leader_events=40, unverified=20)
    assert evaluation.compare_at_budget("new", "old").verdict == "worse"
    assert evaluation.compare_at_budget("old", "new").verdict == "better"
    assert "could hold" in messages(evaluation.to_dict(), "selective-labels")[0]


def test_an_audit_of_the_disputed_alerts_can_rule_the_tipping_point_out():
    assert two_queues(25, 70).compare_at_budget("new", "old").verdict == "cannot_tell"
    assert two_queues(25, 70, audited=30).compare_at_budget("new", "old").verdict == "worse"


def test_a_tie_on_recorded_labels_is_not_equivalence():
    labels = [1] * 500 + [0] * 300 + [None] * 300
    scores = {"old": range(1100, 0, -1), "new": [*range(1100, 600, -1), *range(600)]}
    known = evaluate([each or 0 for each in labels], scores, top=800)
    assert known.compare_at_budget("new", "old").verdict == "equivalent"
    unknown = evaluate(labels, scores, top=800, unlabeled="negative")
    assert unknown.compare_at_budget("new", "old").verdict == "cannot_tell"


def test_every_queue_shows_its_verified_share(trades):
    report = recorded(trades, threshold=0.05, top=300).to_dict()
    found = report["scores"]["challenger"]
    verified = pl.col("recorded").is_not_null().mean()
    assert found["budget"]["verified_share"] == pytest.approx(
        trades.top_k(300, by="challenger").select(verified).item()
    )
    shares = found["verification"]["thresholds"]
    assert [each["rule"] for each in shares] == ["given", "youden"]
    for each in shares:
        flagged = trades.filter(pl.col("challenger") >= each["threshold"])
        assert each["verified_share"] == pytest.approx(flagged.select(verified).item())


@pytest.mark.parametrize("audit", ["audited", None])
def test_a_threshold_that_rediscovers_the_old_cutoff_is_flagged(trades, audit):
    costs = {"cost_fp": 1, "cost_fn": 100}
    report = recorded(trades, audit=audit, **costs).to_dict()
    (found,) = (e for e in report["findings"] if e["code"] == "threshold-follows-labels")
    assert found["score"] == "champion"
    assert "tuned by your aim" in found["message"]
    stop = report["scores"]["champion"]["verification"]["stopped_at"]
    assert stop["alerts"] == pytest.approx(600, rel=0 if audit else 0.1)
    complete = evaluate("abuse", SCORES, data=trades, unlabeled="negative", **costs).to_dict()
    assert complete["verification"] is None


def test_without_an_audit_detection_rates_are_labeled_as_assumptions():
    labels = [1] * 10 + [0] * 10 + [None] * 50
    report = evaluate(labels, range(70, 0, -1), unlabeled="negative")._summary
    assumed = report["verification"]["assumptions"]
    assert [each["detection_rate"] for each in assumed] == [1, 0.75, 0.5, 0.25]
    assert (assumed[-1]["missed"], assumed[-1]["unverified_hit_rate"]) == (30, 0.6)
    assert "assumptions, not estimates" in verification.section(report).blocks[-1].note


def test_recall_is_not_guaranteed_on_recorded_events(trades):
    evaluation = recorded(trades, guarantee_recall=0.8)
    with pytest.raises(InputError, match="unverified rows could hide events"):
        evaluation.choose_threshold("champion")
    assert "cannot be guaranteed" in messages(evaluation.to_dict(), "unreachable-target")[0]


def test_unverified_alerts_are_not_called_false(trades):
    report = recorded(trades, threshold=0.05, cost_fp=1, cost_fn=50)._summary
    assert not any("challenger" in each for each in messages(report, "low-precision"))
    for answer in (*thresholds.section(report).answers, *policies.section(report).answers):
        assert "recorded events" in str(answer)
        assert "false alarm" not in str(answer)


def test_a_fully_verified_queue_still_catches_only_recorded_events():
    labels = [1] * 20 + [0] * 30 + [None] * 50
    report = evaluate(labels, range(100, 0, -1), top=30, unlabeled="negative")
    assert "100% of the recorded events" in report.answers[2].headline


def test_a_hit_rate_is_not_called_plausible_when_only_the_gap_is_in_doubt():
    labels = [1] * 3 + [0] * 13 + [None] * 4
    scores = {"old": range(20, 0, -1), "new": range(20)}
    report = evaluate(labels, scores, top=10, unlabeled="negative").to_dict()
    (message,) = messages(report, "selective-labels")
    assert "75.0% is not plausible beside 30.0%" in message
    assert "chance may have widened the gap" in message
