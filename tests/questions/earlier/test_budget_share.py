"""A budget is compared at the same share of the rows, however many each sample has."""

import numpy as np
import polars as pl
import pytest

import scorecheck

BUDGET = {"time": "day", "top": 40, "per": "month"}


@pytest.fixture
def dated(sample):
    def dated(seed, rows, days=90, **model):
        day = np.datetime64("2025-01-01") + np.arange(rows) % days
        return pl.DataFrame({**sample(seed, rows=rows, **model), "day": day})

    return dated


def recall_check(summary, kind):
    (found,) = (each for each in summary[kind]["changes"] if each["measure"] == "recall")
    return found, summary[kind]["thresholds"]["s"]["verdict"]


@pytest.mark.parametrize(("rows", "days", "top"), [(1800, 90, 10), (4720, 59, 40)])
def test_a_reference_gets_the_same_share(dated, rows, days, top):
    before = dated(1, rows, days)
    now = scorecheck.evaluate("y", "s", data=dated(2, 7200), reference=before, **BUDGET)
    found, verdict = recall_check(now.to_dict(), "reference")
    caught = pl.col("y").top_k_by("s", top).sum()
    by_month = before.group_by(pl.col("day").dt.month()).agg(caught)
    assert found["before"] == pytest.approx(by_month["y"].sum() / before["y"].sum())
    assert verdict != "failed"


def test_a_worse_model_still_fails_its_budget(dated):
    now = dated(2, 6000, auc=0.55)
    found = scorecheck.evaluate("y", "s", data=now, reference=dated(1, 3000), **BUDGET)
    assert recall_check(found.to_dict(), "reference")[1] == "failed"


def test_a_saved_budget_of_another_share_is_not_compared(dated):
    saved = scorecheck.evaluate("y", "s", data=dated(1, 1000), **BUDGET).to_dict()
    now = scorecheck.evaluate("y", "s", data=dated(2, 6000), previous=saved, **BUDGET)
    found, verdict = recall_check(now.to_dict(), "previous")
    assert verdict == "cannot_tell"
    assert "another share" in found["reason"]


def test_a_split_inside_a_month_does_not_give_its_first_days_the_whole_budget(dated):
    options = BUDGET | {"top": 150, "split": "2025-01-08"}
    found = scorecheck.evaluate("y", "s", data=dated(3, 9000), **options)
    assert "threshold-failed" not in [each.code for each in found.findings]


def test_a_month_that_has_only_begun_does_not_fail_an_unchanged_budget(dated):
    options = BUDGET | {"top": 400, "reference": dated(1, 27_000)}
    found = scorecheck.evaluate("y", "s", data=dated(2, 9600, days=32), **options).to_dict()
    recall, verdict = recall_check(found, "reference")
    assert verdict != "failed"
    assert recall["difference"]["low"] < 0 < recall["difference"]["high"]
