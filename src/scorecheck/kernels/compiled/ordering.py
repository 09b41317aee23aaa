"""Sort integer keys, and walk along sorted ones.

The sort deals a range of keys evenly into buckets between its own least and greatest key, and
repeats that in each bucket that is still large. Each round settles at least five of the 64 bits,
so no input is quadratic. NumPy's sort is not used: its AVX-512 version is several times slower on
some processors than on others.
"""

from typing import Any

import numpy as np
from numpy import int64, uint64

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.kernels.compiled import kernel

SMALL = 24  # a bucket of this size is left to the closing insertion sort
CACHED = 1 << 15  # keys that fit the processor's cache with a bucket or two for each
WIDE_BUCKETS = 1 << 11  # for more keys than that


@kernel
def _deal(
    keys: Ints, load: Floats | None, spare: Ints, spare_load: Floats | None, ends: Ints
) -> Any:
    """Put keys in order of their buckets. Returns how many buckets may need more work."""
    least = most = keys[0]
    for row in range(len(keys)):
        least, most = min(least, keys[row]), max(most, keys[row])
    if least == most:
        return 0
    span, shift = uint64(most) - uint64(least), uint64(0)
    while span >> shift >= uint64(2 * len(keys) if len(keys) <= CACHED else WIDE_BUCKETS):
        shift += uint64(1)
    buckets = int64(span >> shift) + 1
    for bucket in range(buckets):
        ends[bucket] = 0
    for row in range(len(keys)):
        ends[(uint64(keys[row]) - uint64(least)) >> shift] += 1
    filled = largest = 0
    for bucket in range(buckets):
        size = ends[bucket]
        ends[bucket] = filled
        filled, largest = filled + size, max(largest, size)
    for row in range(len(keys)):
        own = (uint64(keys[row]) - uint64(least)) >> shift
        at = uint64(ends[own])
        ends[own] += 1
        spare[at] = keys[row]
        if load is not None and spare_load is not None:
            spare_load[at] = load[row]
    for row in range(len(keys)):
        keys[row] = spare[row]
    if load is not None and spare_load is not None:
        for row in range(len(keys)):
            load[row] = spare_load[row]
    return buckets if largest > SMALL else 0


@kernel
def _insertion_sort(keys: Ints, load: Floats | None) -> None:
    for row in range(1, len(keys)):
        key, at = keys[row], uint64(row)
        while at > 0 and keys[at - uint64(1)] > key:
            before = at - uint64(1)
            keys[at], keys[before] = keys[before], key
            if load is not None:
                load[at], load[before] = load[before], load[at]
            at = before


@kernel
def sort(keys: Ints, load: Floats | None, spare: Ints, spare_load: Floats | None) -> None:
    """Sort in place, stably, and move the load with its keys. The spares are as long as those."""
    ends = np.empty(2 * CACHED, np.int64)
    waiting = np.empty((len(keys) // SMALL + 1, 2), np.int64)
    waiting[0, 0], waiting[0, 1] = 0, len(keys)
    count = int64(len(keys) > SMALL)
    while count:
        count -= 1
        start, stop = waiting[count, 0], waiting[count, 1]
        if load is None:
            buckets = _deal(keys[start:stop], None, spare, None, ends)
        else:
            buckets = _deal(keys[start:stop], load[start:stop], spare, spare_load, ends)
        first = start
        for bucket in range(buckets):
            last = start + ends[bucket]
            if last - first > SMALL:
                waiting[count, 0], waiting[count, 1] = first, last
                count += 1
            first = last
    _insertion_sort(keys, load)


@kernel
def collapse(keys: Ints, load: Floats | None, sums: Array) -> int:
    """Move distinct sorted keys to the front, add up the load or rows of each, and count them."""
    at, previous = uint64(0), keys[0]
    for row in range(len(keys)):
        key = keys[row]
        at += uint64(key != previous)
        keys[at] = previous = key
        if load is None:
            sums[at] += 1
        else:
            sums[at] += load[row]
    return int64(at) + 1  # type: ignore[return-value]


@kernel
def count_above(keys: Ints, cuts: Ints, above: Ints, reached: Ints) -> None:
    """How many sorted keys are above each sorted, distinct cut, and how many at or above it."""
    rows, row, cut = uint64(len(keys)), uint64(0), uint64(0)
    while cut < uint64(len(cuts)) and row < rows:
        reached[cut] = rows - row
        passed = uint64(keys[row] < cuts[cut])
        row += passed
        cut += uint64(1) - passed
    for rest in range(int64(cut), len(cuts)):
        reached[rest] = 0
    for each in range(len(cuts)):
        row = rows - uint64(reached[each])
        while row < rows and keys[row] == cuts[each]:
            row += uint64(1)
        above[each] = rows - row
