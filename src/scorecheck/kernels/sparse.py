"""Sparse tables of sums by unit and slot. Their entries come in order of their unit."""

from collections.abc import Sequence

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels.switch import frozen, if_at_hand, use_compiled

_NARROW = 50  # up to so many products for each value of a row, a full table is faster
_MOST_DENSE_PRODUCTS = 2_000_000  # which take less time than making a sparse matrix


def number_entries(unit: Ints, slot: Ints, slots: int) -> tuple[Ints, Ints]:
    """For rows in order of their unit: each row's entry, and one row of each entry."""
    if use_compiled(len(unit), 40):
        from scorecheck.kernels.compiled import sparse

        with if_at_hand():
            entry, first = np.empty((2, len(unit)), np.int64)
            count = sparse.number_entries(*_checked(unit, slot, slots), slots, entry, first)
            return entry, first[:count]
    _, first, entry = np.unique(unit * slots + slot, return_index=True, return_inverse=True)
    return entry, first


def products(unit: Ints, slot: Ints, slots: int, sums: Floats, skip: Bools) -> tuple[Array, Array]:
    """Of the units that are not skipped. By slot: the entries, and then each amount's total. And
    the Gram matrix, in which amount a in slot s has position a * slots + s."""
    size = len(sums) * slots
    if use_compiled(len(unit), 40 * len(sums)):
        from scorecheck.kernels.compiled import sparse

        with if_at_hand():
            totals, half = np.zeros((len(sums) + 1, slots)), np.zeros((size, size))
            entries = _checked(unit, slot, slots, len(skip), sums.shape[1])
            sparse.add_products(*entries, frozen(sums), frozen(skip), totals, half)
            return totals, half + half.T
    used = np.flatnonzero(~skip[unit])
    unit, slot, sums = unit[used], slot[used], sums[:, used]
    columns = slot + slots * np.arange(len(sums))[:, None]
    totals = np.array([np.bincount(slot, each, slots) for each in (None, *sums)], np.float64)
    return totals, _gram(np.tile(unit, len(sums)), len(skip), columns.ravel(), sums.ravel(), size)


def gram(unit: Ints, units: int, slot: Ints, amount: Floats, slots: int) -> Floats:
    """The Gram matrix of a table whose entries come in any order, and add up where they meet."""
    if use_compiled(len(unit), 60):
        from scorecheck.kernels.compiled import sparse

        with if_at_hand():
            half, entries = (
                np.zeros((slots, slots)),
                _checked(unit, slot, slots, units, len(amount)),
            )
            sparse.add_gram(*entries, frozen(amount, np.float64), units, half)
            return half + half.T
    return _gram(unit, units, slot, amount, slots)


def _gram(unit: Ints, units: int, slot: Ints, amount: Floats, slots: int) -> Floats:
    if units * slots**2 <= _MOST_DENSE_PRODUCTS:
        table = np.bincount(unit * slots + slot, amount, units * slots).reshape(units, slots)
        return np.asarray(table.T @ table, np.float64)
    from scipy.sparse import csr_array

    held = csr_array((amount, (unit, slot)), (units, slots))
    return np.asarray((held.T @ held).toarray())


def largest(unit: Ints, slot: Ints, slots: int, sizes: Floats, ties: Ints, most: int) -> Bools:
    """Mark the units that are among the ``most`` largest of any slot. Sizes are compared as
    float32, so that the order of a sum has no say; then ``ties``, 32 bits for each unit, decide."""
    with np.errstate(over="ignore"):
        bits = np.abs(sizes, dtype=np.float32).view(np.int32)
    marked = np.zeros(len(ties), bool)
    if use_compiled(len(unit), 150):
        from scorecheck.kernels.compiled import sparse

        with if_at_hand():
            entries = _checked(unit, slot, slots, len(ties), len(bits))
            sparse.mark_largest(*entries, slots, frozen(bits), frozen(ties), most, marked)
            return marked
    order = np.lexsort((bits.astype(np.int64) << 32 | ties[unit], slot))
    ends = np.cumsum(np.bincount(slot, minlength=slots))
    marked[unit[order[np.arange(len(order)) >= ends[slot[order]] - most]]] = True
    return marked


def sift(
    starts: Ints, ties: Ints, slot: Ints, slots: int, amounts: Sequence[Floats], most: int
) -> tuple[Ints, Floats, Floats] | None:
    """From rows in order of their unit, with no table between: the units that are among the
    ``most`` largest of a slot in the first amount, or of a class in any, and ``products`` of the
    others. The first amount is positive, and ``starts`` ends with the number of rows. None unless
    loops are compiled."""
    if not use_compiled(len(slot), 100 * len(amounts)):
        return None
    from scorecheck.kernels.compiled import sparse

    starts, slot = frozen(starts, np.int64), frozen(slot, np.int64)
    if len(starts) != len(ties) + 1 or any(len(each) != len(slot) for each in amounts):
        raise ValueError("There must be one start for each unit, and one value for each slot.")
    if starts.view(np.uint64).max() > len(slot) or slot.view(np.uint64).max() >= slots:
        raise ValueError("An index is outside the table.")
    if (starts[1:] <= starts[:-1]).any():
        raise ValueError("Each unit must have a row.")
    totals, half = np.zeros((len(amounts) + 1, slots)), np.zeros((len(amounts) * slots,) * 2)
    given = tuple(frozen(each, np.float64) for each in amounts)
    ranks, held = np.full((slots + 2 * len(given), most), -1), np.arange(len(ties))
    rows, contests = (starts, frozen(ties), slot), (ranks, np.full(len(ranks), -1))
    with if_at_hand():
        if is_narrow := len(half) ** 2 * len(ties) <= _NARROW * len(given) * len(slot):
            begins = np.zeros(len(slot) + 1, np.uint8)
            begins[starts] = 1
            table = np.array(given)
            held = held[
                : sparse.sweep_in_blocks(begins, *rows, table, *contests, held, totals, half)
            ]
        kept = sparse.sift(int(is_narrow), *rows, given, *contests, held, totals, half)
        return kept, totals, half + half.T
    return None


def power_sums(parts: Floats, floor: float) -> Floats:
    """From each unit's t₀ and t₁, shaped (2, units), with t = t₀ + t₁: the number of units, Σt₀²,
    Σt₁², Σt₀t₁, Σt, Σt³, Σt⁴, and the number of t that are not zero. What is no larger than
    ``floor`` counts as zero."""
    if use_compiled(parts.shape[1], 20):
        from scorecheck.kernels.compiled import sparse

        with if_at_hand():
            return np.array(sparse.power_sums(frozen(parts), floor))
    a, b = parts * (np.abs(parts) > floor)
    both = (a + b) * (np.abs(a + b) > floor)
    with np.errstate(over="ignore", invalid="ignore"):
        square = both * both
        powers = both.sum(), square @ both, square @ square
    return np.array([len(a), a @ a, b @ b, a @ b, *powers, np.count_nonzero(both)])


def _checked(
    unit: Ints, slot: Ints, slots: int, units: int | None = None, entries: int | None = None
) -> tuple[Array, Array]:
    unit, slot = frozen(unit, np.int64), frozen(slot, np.int64)
    if len(slot) != len(unit) or entries not in (None, len(unit)):
        raise ValueError("There must be one slot and one value for each unit.")
    for index, size in ((slot, slots), (unit, units)):
        if size is not None and len(index) and index.view(np.uint64).max() >= size:
            raise ValueError("An index is outside the table.")
    return unit, slot
