"""Worked examples and inputs on which threshold tools have gone wrong."""

import json
import math

import numpy as np
import pytest

from scorecheck import InputError, evaluate

INF = math.inf
ONE_OFFENDER = [1] + [0] * 99, [0.4] + [0.45] * 9 + [0.1] * 90
BAGS = [1] * 4 + [0] * 4, [0.95, 0.85, 0.6, 0.4, 0.7, 0.5, 0.3, 0.1]


def counts(at):
    return at.tp, at.fp, at.tn, at.fn


def messages(evaluation):
    return {each["code"]: each["message"] for each in evaluation.to_dict()["findings"]}


@pytest.mark.parametrize(
    ("threshold", "row"),
    [
        (0.5, (0, 0, 0, 0, 0.99, math.nan)),
        (0.45, (0, 9, 0, 9 / 99, 0.9, 0)),
        (0.4, (1, 9, 1, 9 / 99, 0.91, 0.1)),
        (0.1, (1, 99, 1, 1, 0.01, 0.01)),
    ],
)
def test_one_offender(threshold, row):
    at = evaluate(*ONE_OFFENDER).at_threshold(threshold)
    rates = map(float, (at.recall, at.false_positive_rate, at.accuracy, at.precision))
    assert (at.tp, at.fp, *rates) == pytest.approx(row, abs=1e-12, nan_ok=True)
    assert at.accuracy_flagging_nobody == 0.99


@pytest.mark.parametrize("threshold", [0.5, 0.4, [0.5, 0.45, 0.4, 0.1]])
def test_one_offender_teaches_the_reader(threshold):
    found = messages(evaluate(*ONE_OFFENDER, threshold=threshold))
    assert "no better than flagging nobody (99.0%)" in found["accuracy-misleads"]
    assert "10.0%" in found["accuracy-misleads" if threshold == 0.5 else "low-precision"]


def test_without_a_threshold_the_same_lesson_is_no_finding():
    evaluation = evaluate(*ONE_OFFENDER, youden=True)
    assert not {"accuracy-misleads", "low-precision"} & set(messages(evaluation))
    assert "Of the alerts, 10% (2% to 40%) are events" in " ".join(str(evaluation).split())


def test_a_useful_threshold_raises_neither_finding():
    found = messages(evaluate([1] * 10 + [0] * 90, [0.9] * 11 + [0.1] * 89, threshold=0.5))
    assert not {"accuracy-misleads", "low-precision", "optimistic-threshold"} & set(found)


def test_eight_bags():
    bags = evaluate(*BAGS)
    assert counts(bags.at_threshold(0.55)) == (3, 1, 3, 1)
    for costs, threshold in (((1, 10), 0.4), ((10, 1), 0.85)):
        chosen = bags.choose_threshold(cost_fp=costs[0], cost_fn=costs[1])
        assert (chosen.threshold, chosen.cost.value) == (threshold, 2)


def test_ten_scores():
    scores = [0.9, 0.8, 0.7, 0.3, 0.2, 0.6, 0.5, 0.4, 0.1, 0.05]
    at = evaluate([1] * 5 + [0] * 5, scores).at_threshold(0.45)
    assert counts(at) == (3, 2, 3, 2)
    assert (at.recall.value, at.false_positive_rate.value) == (0.6, 0.4)


@pytest.mark.parametrize(
    ("y", "s", "count", "table"),
    [
        (
            [1, 0, 0, 1, 0, 1, 0],
            [0.4, 0.7, 0.4, 0.7, 0.1, 0.2, 0.4],
            None,
            [(0.7, 1, 1), (0.4, 2, 3), (0.2, 3, 3), (0.1, 3, 4)],
        ),
        (
            [1, 0, 1, 0],
            np.float16([0.75, 0.75, 0.25, 0.25]),
            [3001, 1000, 1001, 70001],
            [(0.75, 3001, 1000), (0.25, 4002, 71001)],
        ),
        (
            [1, 0, 1, 0],
            np.float32([0.75, 0.5, 0.25, 0.125]),
            [3, 2**24 + 1, 2, 2**23],
            [(0.75, 3, 0), (0.5, 3, 16777217), (0.25, 5, 16777217), (0.125, 5, 25165825)],
        ),
        (
            [1, 0, 1, 0, 1, 0],
            [INF, INF, 2.0, 1.0, -INF, -INF],
            None,
            [(INF, 1, 1), (2.0, 2, 1), (1.0, 2, 2), (-INF, 3, 3)],
        ),
        ([0, 1, 0, 1], [1.0, 1.0, 0.5, 0.25], None, [(1.0, 1, 1), (0.5, 1, 2), (0.25, 2, 2)]),
        ([0, 1], [2**60 + 1, 2**60 + 2], None, [(2**60 + 2, 1, 0), (2**60 + 1, 1, 1)]),
        ([0, 1], [0.0, 5e-324], None, [(5e-324, 1, 0), (0.0, 1, 1)]),
    ],
    ids=["ties", "float16", "beyond-2^24", "infinite", "top-tie", "big-integers", "tiny"],
)
def test_table_of_every_threshold(y, s, count, table):
    evaluation = evaluate(y, s, count=count)
    found = evaluation.threshold_table()
    assert found.select("threshold", "tp", "fp").rows() == [(None, 0, 0), *table]
    assert found["precision"][0] is None
    for row in found.iter_rows(named=True):
        at = evaluation.at_threshold(row.pop("threshold"))
        row = {key: math.nan if each is None else each for key, each in row.items()}
        assert row == pytest.approx({key: float(getattr(at, key)) for key in row}, nan_ok=True)
    json.dumps(evaluation.to_dict(), allow_nan=False)


def test_recall_floor_looks_at_every_threshold():
    scores = np.repeat([0.9, 0.7, 0.5, 0.3, 0.1], 2)
    chosen = evaluate([1, 0] * 5, scores).choose_threshold(recall_at_least=3 / 5)
    assert (chosen.threshold, chosen.tp, chosen.fp) == (0.5, 3, 3)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_score_equal_to_the_threshold_is_flagged(dtype):
    evaluation = evaluate([1, 0, 1, 0], np.array([0.7, 0.7, 0.9, 0.2], dtype))
    assert counts(evaluation.at_threshold(0.7))[:2] == (2, 1)
    assert evaluation.choose_threshold(recall_at_least=1).threshold == 0.7
    assert evaluation.net_benefit(0.7)["model"][0] == pytest.approx((2 - 7 / 3) / 4)


def test_chosen_threshold_replays():
    chosen = evaluate([0, 0, 1, 1], [0.2, 0.5, 0.5000000000000001, 0.9]).choose_threshold()
    assert (chosen.threshold, chosen.tp, chosen.fp) == (0.5000000000000001, 2, 0)


def test_tied_optima_are_listed_and_the_fewest_alerts_win():
    chosen = evaluate([1, 1, 0, 1, 0, 0], [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]).choose_threshold()
    assert (chosen.threshold, chosen.tied) == (0.8, (0.8, 0.6))


def test_costs_tie_as_decimals():
    chosen = evaluate([0, 0, 0, 1], [4, 3, 2, 1]).choose_threshold(cost_fp=0.1, cost_fn=0.3)
    assert chosen.tied == (None, 1)


def test_a_near_tie_among_huge_counts_is_no_tie():
    n = 10**14
    evaluation = evaluate([1, 0, 1, 0], [4, 3, 2, 1], count=[n, n, n + 1, n + 2])
    chosen = evaluation.choose_threshold()
    assert (chosen.threshold, chosen.tied) == (2, ())


def test_no_grid():
    found = evaluate([0, 0, 1, 1, 1], [0.001, 0.002, 0.003, 0.004, 0.9]).choose_threshold()
    assert found.threshold == 0.003


def test_net_benefit_at_the_ends():
    rows = [1, 0, 1, 0, 0], [1.0, 1.0, 0.5, 0.25, 0.0]
    found = evaluate(*rows).net_benefit([0, 0.25, 0.5])
    assert found["model"].to_list() == pytest.approx([2 / 5, 4 / 15, 1 / 5], abs=1e-12)
    for threshold in (1, -0.1, INF):
        with pytest.raises(InputError, match=r"\[0, 1\)"):
            evaluate(*rows).net_benefit(threshold)
    last = evaluate(*rows, threshold=1).to_dict()["scores"]["score"]["net_benefit"][-1]
    assert (last["threshold"], last["model"]["value"]) == (1, None)
    assert "[0, 1)" in last["model"]["reason"]


def test_net_benefit_needs_probabilities_but_the_report_does_not():
    evaluation = evaluate([1, 0, 1, 0], [85.0, 40, 30, 5], threshold=35)
    with pytest.raises(InputError, match="percent"):
        evaluation.net_benefit()
    result = evaluation.to_dict()["scores"]["score"]
    assert result["net_benefit"] == []
    assert "outside 0 to 1" in result["net_benefit_reason"]
    assert result["thresholds"][0]["tp"] == 1


def test_limit_inside_a_tie_and_an_unreachable_target():
    rows = [0, 1, 0, 1, 0], [0.9, 0.6, 0.6, 0.6, 0.1]
    chosen = evaluate(*rows).choose_threshold(alerts_at_most=2)
    assert (chosen.threshold, chosen.tie_at_limit) == (0.9, {"score": 0.6, "rows": 3})
    assert "3 rows tie at 0.6" in messages(evaluate(*rows, alerts_at_most=2))["tie-at-cutoff"]
    with pytest.raises(InputError, match=r"the best is 50\.0%, at 0\.6"):
        evaluate(*rows).choose_threshold(precision_at_least=0.8)
    unreachable = evaluate(*rows, precision_at_least=0.8)
    result = unreachable.to_dict()["scores"]["score"]
    assert result["choice"]["best_reachable"]["value"] == 0.5
    assert [each["rule"] for each in result["thresholds"]] == ["youden"]
    assert "unreachable-target" in messages(unreachable)


def test_one_class_has_counts_but_no_choice():
    evaluation = evaluate([0, 0, 0], [0.1, 0.2, 0.6], threshold=0.2, cost_fp=1, cost_fn=5)
    result = evaluation.to_dict()["scores"]["score"]
    assert [(each["fp"], each["cost"]["value"]) for each in result["thresholds"]] == [(2, 2)]
    assert "no events" in result["choice"]["reason"]
    with pytest.raises(InputError, match="no events"):
        evaluation.choose_threshold()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cost_fp": 1}, "--cost-fn"),
        ({"cost_fn": 1}, "--cost-fp"),
        ({"cost_per_alert": 1}, "--value"),
        ({"cost_fp": 1, "loss_rate": 0.5}, "--value"),
        ({"cost_fp": -1, "cost_fn": 1}, "--cost-fp"),
        ({"cost_fp": 0, "cost_fn": 0}, "Every cost is 0"),
        ({"recall_at_least": 80}, "--recall-at-least"),
        ({"guarantee_recall": 1}, "--guarantee-recall"),
        ({"alerts_at_most": 2.5}, "whole number"),
    ],
)
def test_bad_options_are_refused_by_name(options, words):
    with pytest.raises(InputError, match=words):
        evaluate(*BAGS, **options)
    with pytest.raises(InputError, match=words):
        evaluate(*BAGS).choose_threshold(**options)


@pytest.mark.parametrize("threshold", [math.nan, "0.5", [0.5]])
def test_a_threshold_is_a_number(threshold):
    with pytest.raises(InputError, match="--threshold"):
        evaluate(*BAGS).at_threshold(threshold)
