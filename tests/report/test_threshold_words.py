"""The words and charts about decisions."""

import json

import numpy as np
import pytest
from matplotlib.figure import Figure

from scorecheck import InputError, evaluate
from scorecheck.report.document import Chart, Paragraph, Table
from scorecheck.report.figures import draw
from scorecheck.report.policies import words as policies
from scorecheck.report.steps import with_flags
from scorecheck.report.thresholds import choice as decisions
from scorecheck.report.thresholds import net_benefit
from scorecheck.report.thresholds import words as thresholds

CODES = ("accuracy-misleads", "low-precision")
BAGS = [1] * 4 + [0] * 4, [0.95, 0.85, 0.6, 0.4, 0.7, 0.5, 0.3, 0.1]


def words(summary):
    found = []
    for section in filter(
        None, (each.section(summary) for each in (policies, thresholds, decisions))
    ):
        found += map(str, section.answers)
        for block in section.blocks:
            if isinstance(block, Paragraph):
                found.append(block.text + (with_flags(block.step) if block.step else ""))
            elif isinstance(block, Table):
                assert {len(row) for row in block.rows} == {len(block.header)}
                found += [" ".join(row) for row in block.rows]
    return "\n".join(found)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "Cannot tell whether any threshold beats"),
        ({"youden": True}, "Youden's threshold"),
        ({"threshold": [0.55, 2, -np.inf]}, "catches 3 of 4 events with 1 false alarm"),
        ({"cost_fp": 1, "cost_fn": 10}, "It costs 2 on these rows, against 4 for flagging every"),
        ({"cost_fp": 1, "cost_fn": 10}, "Nobody 0 0 -36"),
        ({"cost_fp": 1, "cost_fn": 10, "alerts_at_most": 4}, "The limits add 9 to the cost"),
        ({"cost_fp": 1, "cost_fn": 0}, "Expect a cost of 0"),
        ({"cost_fp": 0, "cost_fn": 1}, "Flag rows where score is at or above 0.4: 6 alerts"),
        ({"cost_per_alert": 3, "value": np.arange(8) * 10}, "a miss costs 100% of its value"),
        ({"cost_fp": 1, "cost_fn": 1}, "the threshold ties with 0.6, 0.4"),
        ({"cost_fp": 1, "cost_fn": 1, "guarantee_recall": 0.9}, "takes at least 29 events"),
        ({"guarantee_recall": 0.4}, "takes a recall here"),
        ({"recall_at_least": 1, "fpr_at_most": 0}, "within the other limits; the best is 50.0%"),
        ({"alerts_at_most": 0}, "Flag nobody"),
        ({"alerts_at_most": 99}, "8 alerts"),
        (
            {"cluster": [0] * 8, "cost_fp": 1, "cost_fn": 2},
            "What it would save on new rows is not known",
        ),
        ({"prevalence": 0.1, "by": [0, 1] * 4, "fpr_at_most": 0.3}, "weighted population"),
    ],
)
def test_every_kind_of_choice_is_told_and_drawn(options, said):
    summary = evaluate(*BAGS, ignore="few-events", **options)._summary
    json.dumps(summary.to_dict(), allow_nan=False)
    assert said in words(summary)
    sections = filter(None, (each.section(summary) for each in (decisions, net_benefit)))
    for chart in (block for each in sections for block in each.blocks):
        if isinstance(chart, Chart):
            assert draw(chart.drawing, summary, chart.scores, Figure().add_subplot()).lines


def test_cost_chart_marks_the_minimum():
    ax = evaluate(*BAGS, cost_fp=1, cost_fn=10).plot_cost(ax=Figure().add_subplot())
    curve, dot = ax.lines[:2]
    assert dot.get_xydata().tolist() == [[6, 2]]
    assert curve.get_ydata().min() == 2


def test_charts_refuse_without_what_they_need():
    with pytest.raises(InputError, match="needs costs"):
        evaluate(*BAGS).plot_cost_ratio()
    with pytest.raises(InputError, match="needs probabilities"):
        evaluate([0, 1], [3, 7]).plot_net_benefit()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, []),
        ({"threshold": 161}, [(code, "note", "At or above 161") for code in CODES]),
        ({"youden": True}, []),
        ({"threshold": 300}, [(CODES[0], "warning", "At or above 300")]),
        (
            {"threshold": 2},
            [("low-precision", "warning", "At or above 2"), (CODES[0], "note", "At or above 2")],
        ),
        ({"top": 20}, [("low-precision", "note", "Within the alert budget")]),
        ({"top": 2}, []),
        ({"cost_fp": 1, "cost_fn": 100}, [("low-precision", "note", "Under the policy in force")]),
        ({"threshold": 200}, []),
    ],
)
def test_findings_are_about_the_rule_that_was_asked_for(options, expected):
    labels = np.isin(np.arange(200), [0, 1, 40])
    summary = evaluate(labels, np.arange(201, 1, -1), ignore="few-events", **options)._summary
    found = [f for f in summary["findings"] if f["code"] in CODES]
    assert [(f["code"], f["severity"]) for f in found] == [each[:2] for each in expected]
    assert all(f["message"].startswith(each[2]) for f, each in zip(found, expected, strict=True))
    answers = section.answers if (section := thresholds.section(summary)) else []
    assert any("Youden" in each.question for each in answers) == ("youden" in options)


def test_a_recall_floor_that_will_not_hold_is_flagged_beside_costs():
    labels = np.arange(500) % 100 == 0
    options = {"cost_fp": 1, "cost_fn": 2, "recall_at_least": 1, "ignore": "few-events"}
    summary = evaluate(labels, -np.arange(500), **options)._summary
    (found,) = (each for each in summary["findings"] if each["code"] == "optimistic-threshold")
    assert "not 100%" in found["message"]


def test_a_value_that_the_costs_leave_out_is_named():
    options = {"cost_fp": 1, "cost_fn": 2, "value": np.arange(8)}
    assert "--loss-rate 1" in words(evaluate(*BAGS, **options)._summary)
    assert "--loss-rate 1" not in words(evaluate(*BAGS, **options, loss_rate=1)._summary)


def test_the_decision_curve_spans_the_range_that_was_asked_for(rows):
    evaluation = evaluate(
        rows["event"], 100 * rows["new"], scale="percent", decision_range=(0, 0.3)
    )
    curve = evaluation.net_benefit()
    assert curve["threshold"].to_list() == pytest.approx(range(31))
    ax = evaluation.plot_net_benefit()
    assert (ax.get_xlim(), ax.get_xscale()) == ((0, 0.3), "linear")
    assert list(ax.lines[0].get_ydata()) == pytest.approx(1000 * curve["model"].to_numpy())
    for bad in ("0.3,0.1", "5,30", 0.3, (0.1, 0.2, 0.3), "a,b"):
        with pytest.raises(InputError, match="two rising probabilities"):
            evaluate([0, 1], [0.2, 0.7], decision_range=bad)
