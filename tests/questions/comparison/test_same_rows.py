import numpy as np
import pytest

import scorecheck
from scorecheck.simulation import surveillance

TRADES = surveillance(2000, event_rate=0.2, traders=8)


def evaluate(data=TRADES):
    return scorecheck.evaluate("abuse", "champion", data=data, by=["desk", "trader"])


def test_samples_that_share_rows_are_refused():
    whole = evaluate()
    desk, trader = (whole.groups(each)[str(TRADES[each][0])] for each in ("desk", "trader"))
    for pair in (
        (whole, whole),
        (whole, evaluate(TRADES.reverse())),
        (whole, desk),
        (desk, trader),
    ):
        for first, second in (pair, pair[::-1]):
            with pytest.raises(scorecheck.InputError, match="same rows"):
                first.compare_samples(second)


def test_groups_of_one_column_are_separate_samples():
    first, second = list(evaluate().groups("desk").values())[:2]
    gap = first.auc().value - second.auc().value
    assert first.compare_samples(second).difference.value == pytest.approx(gap)


@pytest.mark.parametrize("rows", [TRADES, TRADES.sort("abuse")], ids=["as drawn", "sorted"])
def test_two_scores_of_the_same_rows_are_refused(rows):
    old, new = (scorecheck.evaluate(rows["abuse"], rows[e]) for e in ("champion", "challenger"))
    with pytest.raises(scorecheck.InputError, match="same rows"):
        new.compare_samples(old)


def test_a_group_is_refused_against_another_score_of_all_rows():
    other = scorecheck.evaluate("abuse", "challenger", data=TRADES, cluster="trader")
    with pytest.raises(scorecheck.InputError, match="same rows"):
        next(iter(evaluate().groups("desk").values())).compare_samples(other)


@pytest.mark.parametrize("labels", [[1] * 200 + [0] * 200, [0, 1] * 200], ids=["blocks", "turns"])
def test_separate_samples_of_one_design_are_compared(labels):
    rng = np.random.default_rng(0)
    first, second = (scorecheck.evaluate(labels, rng.normal(labels)) for _ in range(2))
    gap = first.auc().value - second.auc().value
    assert first.compare_samples(second).difference.value == pytest.approx(gap)
