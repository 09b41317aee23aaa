"""Sparse tables of sums by unit and slot. Their entries come in order of their unit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels.switch import frozen, if_at_hand, use_compiled

_NARROW = 50  # up to so many products for each value of a row, a full table is faster
_MOST_AMOUNTS = 6  # fewer are padded, so that one compiled loop serves them all
_MOST_DENSE_PRODUCTS = 2_000_000  # which take less time than making a sparse matrix


class Runs:
    """Rows that come in order of their unit: each row's ``unit``, and where each unit ``starts``,
    followed by the number of rows. The loops trust these, so only this class makes them."""

    def __init__(self, identities: Ints) -> None:
        self.unit, self.starts = map(frozen, _number_runs(identities))

    def __len__(self) -> int:
        return len(self.starts) - 1


def _number_runs(identities: Ints) -> tuple[Ints, Ints]:
    if len(identities) and use_compiled(len(identities), 4):
        from scorecheck.kernels.compiled import sparse

        with if_at_hand():
            unit, starts = (np.empty(len(identities) + more, np.int64) for more in (0, 1))
            return unit, starts[: sparse.number_runs(frozen(identities), unit, starts) + 1]
    begins = np.ones(len(identities) + 1, bool)
    np.not_equal(identities[1:], identities[:-1], out=begins[1:-1])
    return np.cumsum(begins[:-1], dtype=np.int64) - 1, np.flatnonzero(begins)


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


class Sifted(NamedTuple):
    kept: Ints  # units
    entries: tuple[Ints, Ints, Floats]  # of those: the place among them, the slot and the sums
    products: tuple[Floats, Floats]  # of the others


def sift(
    runs: Runs, ties: Ints, slot: Ints, slots: int, amounts: Sequence[Floats], most: int
) -> Sifted | None:
    """With no table between: the units that are among the ``most`` largest of a slot in the first
    amount, or of a class in any, and ``products`` of the others. The first amount is positive.
    None unless loops are compiled."""
    if not use_compiled(len(slot), 100 * len(amounts)):
        return None
    from scorecheck.kernels.compiled import sparse

    slot, given = frozen(slot, np.int64), tuple(frozen(each, np.float64) for each in amounts)
    if len(runs) != len(ties) or any(len(each) != len(runs.unit) for each in (slot, *given)):
        raise ValueError(
            "There must be one tie for each unit, and one slot and value for each row."
        )
    if slot.view(np.uint64).max() >= slots:
        raise ValueError("An index is outside the table.")
    totals, half = np.zeros((len(given) + 1, slots)), np.zeros((len(given) * slots,) * 2)
    ranks, held = np.full((slots + 2 * len(given), most), -1), np.arange(len(ties))
    rows, contests = (runs.starts, frozen(ties), slot), (ranks, np.full(len(ranks), -1))
    with if_at_hand():
        if is_narrow := len(half) ** 2 * len(ties) <= _NARROW * len(given) * len(slot):
            padded = given + given[:1] * (_MOST_AMOUNTS - len(given))
            count = sparse.sweep_in_blocks(runs.unit, *rows, padded, *contests, held, totals, half)
            held = held[:count]
        room = min(len(slot), len(held) * slots)
        listed = np.empty(room, np.int64), np.empty(room, np.int64), np.empty((len(given), room))
        kept, room = sparse.sift(
            int(is_narrow), *rows, given, *contests, held, totals, half, listed
        )
        entries = listed[0][:room].copy(), listed[1][:room].copy(), listed[2][:, :room].copy()
        return Sifted(held[:kept], entries, (totals, half + half.T))
    return None


def power_sums(runs: Runs, event: Bools, values: Floats, floor: float) -> Floats:
    """With t₀ and t₁ a unit's sums over its non-events and events, and t = t₀ + t₁: the number of
    units, Σt₀², Σt₁², Σt₀t₁, Σt, Σt³, Σt⁴, and the number of t that are not zero. What is no larger
    than ``floor`` counts as zero."""
    if not len(runs.unit) == len(event) == len(values):
        raise ValueError("There must be one class and one value for each row.")
    if use_compiled(len(values), 6):
        from scorecheck.kernels.compiled import sparse

        with if_at_hand():
            rows = runs.unit, frozen(event, bool), frozen(values, np.float64)
            return sparse.power_sums(runs.starts, *rows, floor)
    parts = np.bincount(runs.unit + len(runs) * event, values, 2 * len(runs)).reshape(2, -1)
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
