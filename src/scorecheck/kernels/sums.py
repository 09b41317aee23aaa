"""Combine values bin by bin."""

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels.switch import frozen, if_at_hand, use_compiled


def sum_by(index: Array, weights: Floats | None, size: int) -> Array:
    """Each bin's sum of weights as float64, or without weights its rows as int64."""
    sums = np.zeros(size, np.int64 if weights is None else np.float64)
    if use_compiled(len(index), 2):
        from scorecheck.kernels.compiled import bins

        with if_at_hand():
            bins.add(frozen(index, np.int64), None if weights is None else frozen(weights), sums)
            return sums
    sums += np.bincount(index.astype(np.intp, copy=False), weights, size)
    return sums


def order_by(index: Array, size: int) -> tuple[Ints, Ints]:
    """The rows bin by bin, in their own order within each; and where each bin ends."""
    index = frozen(index, np.int64)
    ends = np.cumsum(sum_by(index, None, size))
    if use_compiled(len(index), 15):
        from scorecheck.kernels.compiled import bins

        with if_at_hand():
            bins.deal(index, np.append(0, ends), order := np.empty(len(index), np.int64))
            return order, ends
    # Small integers are sorted by radix, in linear time.
    return index.astype(np.min_scalar_type(size)).argsort(kind="stable"), ends


def least_by(index: Array, values: Array, size: int) -> Array:
    """Each bin's minimum in the values' dtype. An empty bin holds that dtype's largest value."""
    dtype = values.dtype
    top = np.inf if dtype.kind == "f" else True if dtype.kind == "b" else np.iinfo(dtype).max
    least = np.full(size, top, dtype)
    # Numba has no float16, extended floats or foreign byte order.
    if dtype.char not in "eg" and dtype.isnative and use_compiled(len(index), 2):
        from scorecheck.kernels.compiled import bins

        with if_at_hand():
            bins.lower(frozen(index, np.int64), frozen(values), least)
            return least
    np.minimum.at(least, index, values)
    return least


def moments_by(index: Array, values: Floats, weights: Floats | None, size: int) -> Floats:
    """Each bin's sums of weight times value to the powers 0, 1 and 2, in shape (3, size)."""
    if use_compiled(len(index), 8):
        from scorecheck.kernels.compiled import bins

        with if_at_hand():
            sums, given = (
                np.zeros((size, 3)),
                None if weights is None else frozen(weights, np.float64),
            )
            bins.add_moments(frozen(index, np.int64), frozen(values, np.float64), given, sums)
            return np.ascontiguousarray(sums.T)
    first = values if weights is None else values * weights
    amounts = (weights, first, first * values)
    return np.array([np.bincount(index, each, size) for each in amounts], np.float64)


def moments_on_grid(
    values: Floats, low: float, width: float, cells: int, event: Bools, weights: Floats | None
) -> Floats | None:
    """``moments_by`` 2 * cell + event, of each value's position in its cell of an even grid. None
    if a value lies outside it, or where the separate steps would be no slower."""
    if not use_compiled(len(values), 8):
        return None
    from scorecheck.kernels.compiled import bins

    sums, given = np.zeros((2 * cells, 3)), None if weights is None else frozen(weights, np.float64)
    with if_at_hand():
        if bins.add_on_grid(frozen(values), low, 1 / width, frozen(event), given, sums):
            return sums.T
    return None


def spiegelhalter_sums(probability: Floats, event: Bools, weights: Floats | None) -> Floats:
    """Σw(y - p)(1 - 2p) and Σwp(1 - p)(1 - 2p)²."""
    if use_compiled(len(event), 3):
        from scorecheck.kernels.compiled import bins

        with if_at_hand():
            given = None if weights is None else frozen(weights, np.float64)
            return np.array(bins.spiegelhalter(frozen(probability), frozen(event), given))
    rest = 1 - probability
    lean = rest - probability
    rest *= lean
    if weights is not None:
        lean *= weights
    of_events = lean[np.flatnonzero(event)].sum()
    lean *= probability
    return np.array([of_events - lean.sum(), np.einsum("i,i", lean, rest)])


def count_and_bound(
    index: Array, event: Bools, values: Array, size: int
) -> tuple[Floats, Array] | None:
    """The rows at 2 * bin + event; and ``least_by`` of the values and of their negatives, in shape
    (2, size). None where the separate sums would be no slower."""
    if values.dtype not in (np.float32, np.float64) or size > 4 * len(index):
        return None
    if not use_compiled(len(index), 8):
        return None
    from scorecheck.kernels.compiled import bins

    counts, ends = np.empty(2 * size), np.empty((2, size), values.dtype)
    rows = frozen(index, np.int64), frozen(event), frozen(values)
    with if_at_hand():
        bins.count_and_bound(*rows, np.empty((size, 4)), counts, ends)
        return counts, ends
    return None
