"""A score of 0 and 1 is a rule: its queue holds its own alerts and no others."""

import numpy as np
import polars as pl
import pytest

from scorecheck import Policy, evaluate


def payments():
    """The rule raises 0, 5 and 40 alerts on the three days, and a fifth of them are events."""
    row = np.tile(np.arange(100), 3)
    rule = row < np.repeat([0, 5, 40], 100)
    y = np.where(rule, row % 5 == 0, row == 99).astype(int)
    day = np.repeat(["2025-01-01", "2025-01-02", "2025-01-03"], 100)
    columns = {"y": y, "rule": rule.astype(int), "passed": 1 - rule, "day": day, "card": range(300)}
    return pl.DataFrame(columns | {"p": 0.9 - row / 200, "amount": 1.0 * row})


DAILY = {"time": "day", "top": 10, "per": "day"}


@pytest.mark.parametrize(
    ("score", "more"),
    [
        ("rule", {}),
        ("rule", {"batch_rows": 7}),
        ("passed", {"lower_is_positive": True}),
        ("rule", {"case": "card", "remove_caught": True}),
    ],
)
def test_spare_places_stay_empty_and_a_surplus_counts_in_proportion(score, more):
    found = evaluate("y", score, data=payments(), **DAILY, **more).to_dict()
    budget = found["scores"][score]["budget"]
    (at,) = (each for each in found["scores"][score]["thresholds"] if each["rule"] == "top")
    assert budget["alerts"] == at["tp"] + at["fp"] == found["policy"]["alerts"] == 0 + 5 + 10
    assert budget["caught"]["value"] == at["tp"] == found["policy"]["caught"] == 1 + 8 / 4


def test_a_rule_ranked_by_amount_takes_only_its_own_alerts():
    found = evaluate("y", "rule", data=payments(), value="amount", top=200).to_dict()
    assert found["scores"]["rule"]["budget"]["by_expected_loss"]["caught"]["value"] == 9


def test_without_an_aim_a_rule_is_judged_on_all_its_alerts_and_draws_no_warning():
    found = evaluate("y", "rule", data=payments()).to_dict()
    assert (found["policy"]["alerts"], found["policy"]["caught"]) == (45, 9)
    assert {each["severity"] for each in found["findings"] if each["score"]} == {"note"}
    assert not any("argument" in each["message"] for each in found["findings"])


def test_a_rule_is_not_compared_as_a_probability():
    found = evaluate("y", ["rule", "p"], data=payments()).to_dict()["comparisons"]
    assert {each["measure"] for each in found} == {"auc", "average_precision", "recall_at_fpr"}


def test_only_alerts_are_in_dispute_between_a_rule_and_a_model():
    rows = payments().with_columns(y=pl.when(pl.col("rule") == 1).then("y"))
    found = evaluate("y", ["rule", "p"], data=rows, unlabeled="negative", **DAILY)
    assert found.worklist(1000)["worklist_row"].to_list() == [*range(10), *range(105, 110)]


def test_a_saved_budget_flags_nothing_on_a_day_without_alerts(tmp_path):
    rows = payments()
    evaluate("y", "rule", data=rows, **DAILY).policy().save(path := tmp_path / "policy.json")
    flagged = [Policy.load(path).flag(rows.slice(start, 100)).sum() for start in (0, 100)]
    assert flagged == [0, 5]
    found = evaluate("y", "rule", data=rows, policy=path).to_dict()["policy"]
    assert (found["alerts"], found["caught"]) == (15, 3)
