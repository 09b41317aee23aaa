import pickle
from bisect import bisect_left

import numpy as np
import pytest

from scorecheck.kernels.locate import Locator
from scorecheck.kernels.placements import placement_values
from scorecheck.kernels.sums import least_by, sum_by
from scorecheck.kernels.switch import forced

DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g", ">f8", ">u8"]


@pytest.fixture(autouse=True, params=[False, True], ids=["numpy", "compiled"])
def path(request):
    with forced(compiled=request.param):
        yield


def any_values(dtype, rng, size=600):
    """Values from the whole range of a dtype, with its extremes."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(size) < 0.5
    if dtype.kind == "f":
        info = np.finfo(dtype)
        edges = [-np.inf, info.min, -info.smallest_subnormal, -0.0, 0.0, info.max, np.inf]
        drawn = np.ldexp(rng.normal(size=size), rng.integers(-20, 12, size))
    else:
        info = np.iinfo(dtype)
        edges = [info.min, info.min + 1, 0, 1, info.max - 1, info.max]
        drawn = rng.integers(info.min, info.max, size, dtype.newbyteorder("="))
    return np.concatenate([np.array(edges, dtype), drawn.astype(dtype)]).astype(dtype)


def assert_located(cuts, scores):
    listed = cuts.tolist()
    members = set(listed)
    expected = [2 * bisect_left(listed, score) + (score in members) for score in scores.tolist()]
    assert Locator(cuts).cells(scores).tolist() == expected


@pytest.mark.parametrize("dtype", DTYPES)
def test_cells_match_a_binary_search(dtype):
    rng = np.random.default_rng(0)
    scores = any_values(dtype, rng)
    for size in (0, 1, 2, 3, 50, 2000):
        assert_located(np.unique(rng.choice(scores, size)), scores)
    assert_located(np.unique(scores[:6]), scores[::-2])


@pytest.mark.parametrize(
    "shape",
    [
        lambda u: u**40,
        lambda u: np.where(u < 0.5, 0.1, 0.9) + u * 1e-12,
        lambda u: 0.5 + u**30 * 1e-6,
        lambda u: np.where(u < 0.01, np.inf, np.round(u, 3) + u * 1e-13),
        lambda u: (u * 3000).astype(np.int64) + 2**62 * (u > 0.99),
    ],
    ids=["near zero", "two clumps", "crowded slot", "many clumps", "integer outliers"],
)
def test_awkward_shapes(shape):
    scores = shape(np.random.default_rng(1).random(9000))
    assert_located(np.unique(scores[:3000]), scores)


def test_zeros_of_either_sign_are_equal():
    for zero in (0.0, -0.0):
        assert Locator(np.array([zero])).cells(np.array([-0.0, 0.0])).tolist() == [1, 1]


def test_a_pickle_leaves_the_table_behind():
    locator = Locator(np.arange(10.0))
    locator.cells(np.array([2.5]))
    assert len(pickle.dumps(locator)) < 400
    assert pickle.loads(pickle.dumps(locator)).cells(np.array([2.5])).tolist() == [6]


def test_another_dtype_is_refused():
    with pytest.raises(TypeError, match="float32"):
        Locator(np.arange(3.0)).cells(np.zeros(2, np.float32))


def test_sums():
    index = np.array([2, 0, 2], np.int32)
    assert sum_by(index, None, 4).tolist() == [1, 0, 2, 0]
    assert sum_by(index, np.array([0.5, 1, 2]), 4).tolist() == [1, 0, 2.5, 0]
    assert sum_by(index[:0], np.zeros(0), 2).dtype == np.float64
    with pytest.raises(ValueError):
        sum_by(index, None, 2)
    with pytest.raises(ValueError):
        sum_by(-index, None, 4)


@pytest.mark.parametrize("dtype", ["?", "u8", "f2", "f8", ">f8"])
def test_minima(dtype):
    rng = np.random.default_rng(2)
    values = any_values(dtype, rng)
    index = rng.integers(0, 5, len(values))
    least = least_by(index, values, 6)
    assert least.dtype == values.dtype
    assert least.tolist() == [*(values[index == at].min() for at in range(5)), values.max()]


@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", "u8", "f4", "f8"])
@pytest.mark.parametrize("events", [1, 2, 150])
@pytest.mark.parametrize("layout", ["spread", "extreme events", "ties later"])
def test_a_few_events_stand_where_comparing_every_pair_puts_them(dtype, events, layout):
    rng = np.random.default_rng(events)
    scores = any_values(dtype, rng, 30_000)
    event = np.zeros(len(scores), bool)
    event[rng.choice(10_000, events, replace=False)] = True
    if layout == "extreme events":
        event[:7] = True
    elif layout == "ties later":
        scores[15_000:] = rng.choice(scores[event], len(scores) - 15_000)
    found, cuts = placement_values(event, scores, None), np.unique(scores[event])[:, None]
    assert found.above.tolist() == (scores[~event] > cuts).sum(axis=1).tolist()
    assert found.reached.tolist() == (scores[~event] >= cuts).sum(axis=1).tolist()
    assert found.nonevents == np.count_nonzero(~event)
