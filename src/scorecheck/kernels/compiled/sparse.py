"""Loops over a sparse table whose entries come in order of their unit.

``sums`` has a row for each amount and a column for each entry. Numba checks no index: the callers
in ``kernels/sparse.py`` check the lengths and ranges.
"""

from typing import Any

import numpy as np
from numpy import uint64

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels.compiled import kernel, summing_kernel

_BLOCK = 256  # units; a power of two


@kernel
def number_runs(identities: Ints, unit: Ints, starts: Ints) -> int:
    """Number each row's run of equal identities, and note where each starts, and then the end.
    Returns their number."""
    own, starts[0], unit[0] = 0, 0, 0
    for row in range(1, len(identities)):
        starts[uint64(own + 1)] = row
        own += identities[uint64(row)] != identities[uint64(row - 1)]
        unit[uint64(row)] = own
    starts[own + 1] = len(identities)
    return own + 1


@kernel
def number_entries(unit: Ints, slot: Ints, slots: int, entry: Ints, first: Ints) -> int:
    """Give rows of one unit and slot one entry, and note a row of each. Returns their number."""
    latest = np.full(slots, -1, np.int64)
    count = start = 0
    for row in range(len(unit)):
        start = count if unit[row] != unit[uint64(max(row - 1, 0))] else start
        known = latest[uint64(slot[row])]
        is_new = known < start
        own = count if is_new else known
        entry[row] = latest[uint64(slot[row])] = own
        first[uint64(own)] = row
        count += is_new
    return count


@kernel
def add_products(
    unit: Ints, slot: Ints, sums: Floats, skip: Bools, totals: Floats, products: Floats
) -> None:
    """Of the units that are not skipped: by slot, the entries and then each amount's total; and
    products that give the Gram matrix once their transpose is added."""
    amounts, slots = len(sums), totals.shape[1]
    start = 0
    for entry in range(len(unit)):
        start = entry if unit[entry] != unit[uint64(start)] else start
        if skip[uint64(unit[entry])]:
            continue
        own = uint64(slot[entry])
        totals[0, own] += 1
        for a in range(amounts):
            value, line = sums[a, entry], products[uint64(a * slots) + own]
            totals[a + 1, own] += value
            for b in range(amounts):
                offset = uint64(b * slots)
                line[offset + own] += value * sums[b, entry] / 2
                for other in range(start, entry):
                    line[offset + uint64(slot[uint64(other)])] += value * sums[b, uint64(other)]


@kernel
def add_gram(unit: Ints, slot: Ints, amount: Floats, units: int, products: Floats) -> None:
    """Here the entries come in any order, so each is linked to the one before it in its unit.
    ``products`` lacks its transpose."""
    last, before = np.full(units, -1), np.empty(len(unit), np.int64)
    for entry in range(len(unit)):
        before[entry], last[uint64(unit[entry])] = last[uint64(unit[entry])], entry
    slots = len(products)
    sums, seen, used = np.zeros(slots), np.zeros(slots, np.bool_), np.empty(slots + 1, uint64)
    for entry in last:
        filled = 0
        while entry >= 0:
            own = used[uint64(filled)] = uint64(slot[uint64(entry)])
            filled += not seen[own]
            seen[own] = True
            sums[own] += amount[uint64(entry)]
            entry = before[uint64(entry)]
        for at in range(filled):
            own = used[at]
            value, sums[own], seen[own] = sums[own], 0.0, False
            products[own, own] += value * value / 2
            for later in range(at + 1, filled):
                products[own, used[uint64(later)]] += value * sums[used[uint64(later)]]


@kernel
def mark_largest(
    unit: Ints, slot: Ints, slots: int, sizes: Array, ties: Ints, most: int, marked: Bools
) -> None:
    """``sizes`` are the bits of positive float32 numbers, and ``ties`` 32 bits for each unit."""
    keys, units = np.full((slots, most), -1, np.int64), np.empty((slots, most), np.int64)
    least, place = np.full(slots, -1, np.int64), np.zeros(slots, np.int64)
    for entry in range(len(unit)):
        own = uint64(slot[entry])
        key = (np.int64(sizes[entry]) << 32) | ties[uint64(unit[entry])]
        if key > least[own]:
            keys[own, place[own]], units[own, place[own]] = key, unit[entry]
            for at in range(most):
                if keys[own, at] <= key:
                    key, place[own] = keys[own, at], at
            least[own] = key
    for each in range(slots):
        for at in range(most):
            if keys[each, at] >= 0:
                marked[units[each, at]] = True


@summing_kernel
def power_sums(starts: Ints, unit: Ints, event: Bools, values: Floats, floor: float) -> Floats:
    first = second = cross = total = third = fourth = active = 0.0
    parts, units = np.zeros(2 * _BLOCK), len(starts) - 1
    for least in range(0, units, _BLOCK):
        for row in range(uint64(starts[least]), uint64(starts[min(least + _BLOCK, units)])):
            parts[uint64(((unit[row] - least) & (_BLOCK - 1)) + event[row] * _BLOCK)] += values[row]
        for at in range(_BLOCK):
            a, b = parts[at], parts[at + _BLOCK]
            parts[at] = parts[at + _BLOCK] = 0.0
            a, b = a * (abs(a) > floor), b * (abs(b) > floor)
            both = (a + b) * (abs(a + b) > floor)
            square = both * both
            first += a * a
            second += b * b
            cross += a * b
            total += both
            third += square * both
            fourth += square * square
            active += both != 0
    return np.array([float(units), first, second, cross, total, third, fourth, active])


@kernel
def _rank(size: float, tie: Any) -> Any:
    return (np.int64(np.float32(abs(size)).view(np.int32)) << 32) | tie


@kernel
def _admit(ranks: Ints, least: Ints, contest: Any, rank: Any) -> None:
    """Put a rank in the place of a contest's least one. Each line of ``ranks`` is a heap."""
    at, most = 0, ranks.shape[1]
    while 2 * at + 1 < most:
        child = 2 * at + 1
        if child + 1 < most and ranks[contest, child + 1] < ranks[contest, child]:
            child += 1
        if ranks[contest, child] >= rank:
            break
        ranks[contest, at] = ranks[contest, child]
        at = child
    ranks[contest, at] = rank
    least[contest] = ranks[contest, 0]


@summing_kernel
def _add_block(lines: Floats, totals: Floats, products: Floats) -> None:
    """As ``add_products``, for a full table with a line for each amount and slot."""
    slots = totals.shape[1]
    for at in range(len(lines)):
        line, total, filled = lines[at], 0.0, 0
        for unit in range(len(line)):
            total += line[unit]
            filled += line[unit] != 0
        totals[1 + at // slots, at % slots] += total
        if at < slots:
            totals[0, at] += filled
        for other in range(at + 1 if filled else 0):
            product, earlier = 0.0, lines[other]
            for unit in range(len(line)):
                product += line[unit] * earlier[unit]
            products[at, other] += product / 2 if at == other else product


@kernel
def sweep_in_blocks(
    unit_of: Ints,
    starts: Ints,
    ties: Ints,
    slot: Ints,
    amounts: tuple[Floats, ...],
    ranks: Ints,
    least: Ints,
    held: Ints,
    totals: Floats,
    products: Floats,
) -> int:
    """The first sweep of ``sift``, through a full table of a few units at a time. No branch depends
    on a unit's length, which the processor cannot foresee. Returns the number of units ``held``."""
    slots, width = totals.shape[1], len(totals) - 1
    cells, count, columns = slots // 2, 0, width * slots
    lines = np.empty((columns + 2 * width, _BLOCK))  # the table, then its sums by amount and class
    flat, flags = lines.ravel(), np.zeros(_BLOCK, np.int64)
    for first in range(0, len(ties), _BLOCK):
        own = ties[first : first + _BLOCK]
        for at in range(len(flat)):
            flat[at] = 0.0
        for a in range(width):
            amount, place = amounts[a], a * slots * _BLOCK - first
            for row in range(uint64(starts[first]), uint64(starts[first + len(own)])):
                flat[uint64(place + unit_of[row] + slot[row] * _BLOCK)] += amount[row]
        for at in range(0 if cells > 1 else slots, columns):
            line, of_class = lines[at], lines[columns + at // cells]
            for unit in range(len(own)):
                of_class[unit] += line[unit]
        for contest in range(len(ranks)):
            line, floor = lines[contest + (columns - slots) * (contest >= slots)], least[contest]
            for unit in range(len(own)):
                flags[unit] |= (_rank(line[unit], own[unit]) >= floor) & (line[unit] != 0)
        for unit in range(len(own)):
            if flags[unit]:
                held[count], count, flags[unit] = first + unit, count + 1, 0
                for contest in range(len(ranks)):
                    size = lines[contest + (columns - slots) * (contest >= slots), unit]
                    if size != 0 and _rank(size, own[unit]) >= least[contest]:
                        _admit(ranks, least, contest, _rank(size, own[unit]))
                for at in range(columns):
                    lines[at, unit] = 0.0
        _add_block(lines[:columns], totals, products)
    return count


@kernel
def sift(
    first_sweep: int,
    starts: Ints,
    ties: Ints,
    slot: Ints,
    amounts: tuple[Floats, ...],
    ranks: Ints,
    least: Ints,
    held: Ints,
    totals: Floats,
    products: Floats,
    listed: tuple[Ints, Ints, Floats],
) -> tuple[int, int]:
    """See ``kernels.sparse.sift``. Sweep 0 holds back each unit that is among the largest so far,
    and sweep 1 lists those that still are. ``products`` lacks its transpose. Returns the number of
    units ``held``, and of the entries ``listed``."""
    slots, width = totals.shape[1], len(amounts)
    cells = slots // 2
    sums, seen, used = (
        np.zeros((slots, width)),
        np.zeros(slots, np.bool_),
        np.empty(slots + 1, uint64),
    )
    count, entries = len(held), 0
    for sweep in range(first_sweep, 2):
        kept = 0
        for position in range(count):
            unit, filled = uint64(held[position]), 0
            for row in range(uint64(starts[unit]), uint64(starts[unit + uint64(1)])):
                own = uint64(slot[row])
                used[uint64(filled)] = own
                filled += not seen[own]
                seen[own] = True
                for a in range(width):
                    sums[own, a] += amounts[a][row]
            is_large = False
            for at in range(filled):
                rank = _rank(sums[used[at], 0], ties[unit])
                if rank >= least[used[at]]:
                    is_large = True
                    if sweep == 0:
                        _admit(ranks, least, np.int64(used[at]), rank)
            for a in range(0 if cells > 1 else 1, width):
                of_nonevents = of_events = 0.0
                for at in range(filled):
                    of_nonevents += sums[used[at], a] * (used[at] < uint64(cells))
                    of_events += sums[used[at], a] * (used[at] >= uint64(cells))
                for side in range(2):
                    size, contest = of_events if side else of_nonevents, slots + 2 * a + side
                    rank = _rank(size, ties[unit])
                    if (rank >= least[uint64(contest)]) & (size != 0):
                        is_large = True
                        if sweep == 0:
                            _admit(ranks, least, contest, rank)
            for at in range(filled):
                own = used[at]
                if not is_large:
                    totals[0, own] += 1
                    for a in range(width):
                        value, line = sums[own, a], uint64(a * slots) + own
                        totals[a + 1, own] += value
                        for b in range(width):
                            offset = uint64(b * slots)
                            products[line, offset + own] += value * sums[own, b] / 2
                            for later in range(at + 1, filled):
                                products[line, offset + used[later]] += value * sums[used[later], b]
                elif sweep == 1:
                    listed[0][entries], listed[1][entries] = kept, own
                    for a in range(width):
                        listed[2][a, entries] = sums[own, a]
                    entries += 1
                seen[own] = False
                for a in range(width):
                    sums[own, a] = 0.0
            held[uint64(kept)] = unit
            kept += is_large
        count = kept
    return count, entries
