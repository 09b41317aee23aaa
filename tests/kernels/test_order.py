import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scorecheck.kernels import switch
from scorecheck.kernels.order import order_of, sort_keys, sort_with
from scorecheck.kernels.sums import order_by


@pytest.fixture(autouse=True)
def compiled():
    with switch.forced(compiled=True):
        yield


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i1", "i4", "i8", "u1", "u4", "u8"])
@pytest.mark.parametrize("rows", [0, 1, 24, 25, 1000, 70_000])
def test_any_bit_pattern_sorts_as_in_numpy(dtype, rows):
    scores = np.frombuffer(np.random.default_rng(rows).bytes(rows * int(dtype[1])), dtype)
    if dtype[0] == "f":
        scores = np.append(scores[~np.isnan(scores)], np.array([np.inf, -0.0, 0, -np.inf], dtype))
    order = scores.argsort(kind="stable")
    ordered, load = sort_with(scores, np.arange(len(scores), dtype=float))
    assert_array_equal(ordered, scores[order], strict=True)
    assert_array_equal(load, order)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("rows", "bins"), [(0, 1), (50, 300), (3000, 7)])
def test_rows_keep_their_order_within_a_bin(rows, bins, compiled):
    index = np.random.default_rng(rows).integers(bins, size=rows)
    with switch.forced(compiled=compiled):
        order, ends = order_by(index, bins)
    assert order.tolist() == sorted(range(rows), key=index.__getitem__)
    assert ends.tolist() == [(index <= each).sum() for each in range(bins)]


def test_keys_that_leave_one_crowded_bucket_in_every_round():
    powers = 2 ** np.arange(63)
    scores = np.concatenate([np.repeat(powers, 30), -powers, [-(2**63), 2**63 - 1]])
    np.random.default_rng(0).shuffle(scores)
    assert_array_equal(sort_keys(scores.copy(), None), np.sort(scores))


@pytest.mark.parametrize("reach", [3, 2**63 - 1])
@pytest.mark.parametrize("rows", [1, 2, 1024])
def test_keys_that_differ_only_in_their_last_bits_come_in_order(rows, reach):
    rng = np.random.default_rng(rows)
    keys = rng.choice([-reach, 0, reach - 3], rows) + rng.integers(4, size=rows)
    assert order_of(keys).tolist() == sorted(range(rows), key=keys.tolist().__getitem__)
