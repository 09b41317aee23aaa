import numpy as np
import pytest
from scipy.special import expit

from scorecheck import evaluate


def drawn(seed, shift, rows=3000):
    rng = np.random.default_rng(seed)
    z = rng.normal(-3, 1, rows)
    return rng.random(rows) < expit(z + shift), expit(z)


def test_the_interval_mostly_reaches_zero_for_true_probabilities():
    found = [evaluate(*drawn(seed, 0)).measure("ici") for seed in range(20)]
    assert all(each.value > 0 for each in found)
    assert sum(each.low == 0 for each in found) >= 17


def test_a_large_gap_of_one_sign_has_about_the_interval_of_a_mean_residual():
    y, p = drawn(0, 1, 20_000)
    found, half_width = evaluate(y, p).measure("ici"), 1.96 * (y - p).std() / np.sqrt(len(y))
    assert found.value == pytest.approx((y - p).mean())
    assert found.value - found.low == pytest.approx(half_width, rel=0.1)
    assert found.high - found.value == pytest.approx(half_width, rel=0.1)


def test_copies_of_a_row_in_one_cluster_add_no_evidence():
    y, p = drawn(1, 0.7)
    once = evaluate(y, p).measure("ici")
    copied = evaluate(np.tile(y, 4), np.tile(p, 4), cluster=np.tile(np.arange(len(y)), 4))
    found = copied.measure("ici")
    assert found.high - found.low == pytest.approx(once.high - once.low, rel=0.1)
    assert copied.to_dict()["scores"]["score"]["calibration"]["ici"]["low"] == found.low
