"""The periods that PSI is measured against, and when the scores are said to have moved."""

import numpy as np
import pytest

from scorecheck import evaluate
from scorecheck.questions.periods.score_drift import score_drift
from scorecheck.report.periods.words import section


def score_moves(scores, days, every):
    time = np.datetime64("2025-01-01") + days
    evaluation = evaluate(np.arange(len(days)) % 30 == 0, scores, time=time, every=every)
    view = evaluation._view
    return evaluation._answer(score_drift(view, every, view.scores[0]))


def test_an_odd_first_day_does_not_lift_the_unchanged_days_above_chance():
    days = np.repeat(np.arange(244), 250)
    scores = np.random.default_rng(0).normal(size=len(days)) + 0.25 * (days == 0)
    found = score_moves(scores, days, "day")
    above = [each.value > each.chance for each in found.periods.values() if not each.reason]
    assert (len(found.reference), len(above)) == (28, 216)
    assert 0.01 < np.mean(above) < 0.1


def test_a_first_month_that_is_mostly_missing_is_no_reference_alone():
    days = np.repeat(np.arange(29, 181), 120)
    found = score_moves(np.random.default_rng(0).normal(size=len(days)), days, "month")
    assert found.reference == ["2025-01", "2025-02"]


@pytest.mark.parametrize(("shift", "matters"), [(0.06, False), (0.5, True)])
def test_only_a_move_that_matters_is_called_one(shift, matters):
    rng, later = np.random.default_rng(0), np.arange(100_000) >= 50_000
    rows = {
        "y": rng.random(len(later)) < 0.01,
        "s": rng.normal(size=len(later)) + shift * later,
        "t": np.datetime64("2025-01-01") + 40 * later,
    }
    months = evaluate("y", "s", data=rows, time="t", every="month")
    psi = months.to_dict()["drift"]["scores"]["s"]["psi"]
    assert (psi["beyond_chance"], psi["verdict"] == "moved") == (["2025-02"], matters)
    said = [getattr(each, "text", "") for each in section(months._summary).blocks]
    assert ("they moved" if matters else "no move that matters") in " ".join(said)
    before, now = ({key: each[side] for key, each in rows.items()} for side in (~later, later))
    said = " ".join(str(evaluate("y", "s", data=now, reference=before)).split())
    assert ("The scores moved" in said) == matters
