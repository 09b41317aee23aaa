"""Count the ordered pairs within small cells of keys."""

from typing import Any

import numpy as np
from numpy import int64, uint64

from scorecheck.core.arrays import Array, Ints
from scorecheck.kernels.compiled import kernel

SLOTS_PER_KEY = 3  # at most, and at least half that
WINDOW = 4  # events that each non-event is compared with, whatever its slot holds
CROWDED = 64  # events in one slot, beyond which sorting is faster
LARGEST = 2**63 - 1


@kernel
def count_in_cells(keys: Ints, cells: Ints, counts: Ints) -> None:
    """For each cell, 2 * (pairs with the event above) + ties, or -1 if it needs sorting.

    A cell is three places in the keys: the start of its non-events, of its events, and the end.
    """
    size = 0
    for cell in range(len(cells)):
        size = max(size, cells[cell, 2] - cells[cell, 0])
    starts = np.empty(SLOTS_PER_KEY * size + 2, np.uint32)
    dealt, slots = np.empty(size + WINDOW, np.int64), np.empty(size, np.uint32)
    for cell in range(len(cells)):
        others, events = (
            keys[cells[cell, 0] : cells[cell, 1]],
            keys[cells[cell, 1] : cells[cell, 2]],
        )
        is_mixed = len(others) > 0 and len(events) > 0
        counts[cell] = _count(others, events, starts, dealt, slots) if is_mixed else 0


@kernel
def _count(others: Ints, events: Ints, starts: Array, dealt: Ints, slots: Array) -> Any:
    """Deal the events into even slots. Those in later slots are higher, in whatever order."""
    least = most = events[0]
    for row in range(len(events)):
        least, most = min(least, events[row]), max(most, events[row])
    if most >= LARGEST - 1:  # no key could stand between it and the padding
        return -1
    span, shift = uint64(most) - uint64(least), uint64(0)
    while span >> shift >= uint64(SLOTS_PER_KEY * len(events)):
        shift += uint64(1)
    used = int64(span >> shift) + 2
    for slot in range(used):
        starts[slot] = 0
    for row in range(len(events)):
        slots[row] = (uint64(events[row]) - uint64(least)) >> shift
    for row in range(len(events)):
        starts[uint64(slots[row])] += np.uint32(1)
    filled = fullest = 0
    for slot in range(used):
        fullest = max(fullest, starts[slot])
        filled += starts[slot]
        starts[slot] = filled
    if fullest > CROWDED:
        return -1
    for row in range(len(events)):
        own = uint64(slots[row])
        starts[own] -= np.uint32(1)
        dealt[uint64(starts[own])] = events[row]
    for row in range(WINDOW):
        dealt[len(events) + row] = LARGEST
    for row in range(len(others)):
        slots[row] = (uint64(min(max(others[row], least), most)) - uint64(least)) >> shift
    lost = int64(0)  # 2 * (pairs with the event below) + ties
    for row in range(len(others)):
        key, own = min(others[row], most + 1), uint64(slots[row])
        first, end = uint64(starts[own]), uint64(starts[own + uint64(1)])
        lost += 2 * int64(first)
        for step in range(WINDOW):
            near = dealt[first + uint64(step)]
            lost += int64(near < key) + int64(near <= key)
        for at in range(first + uint64(WINDOW), end):
            lost += int64(dealt[at] < key) + int64(dealt[at] <= key)
    return 2 * len(events) * len(others) - int(lost)
