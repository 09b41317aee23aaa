"""Locate scores among cuts through a table, in nearly constant time.

The range of the cuts' keys is divided evenly into zones, about one to each power of two. Each
zone divides the range of its own cuts evenly into two to four slots for each cut, so skewed and
clumped scores spread out. A slot knows its first cut, and two comparisons nearly always finish the
job. A binary search takes over in a crowded slot, so the worst case is logarithmic.

Loops that fetch from the table are kept apart from loops that compare. Together they compile to
branches that the processor cannot predict; apart, the comparisons become vector instructions.
Indexes are unsigned because Numba tests every signed index for being negative.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy import int64, uint64

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels.compiled import kernel, prefetch

# The cuts' keys with padding, the shift to a zone, the zones, and each slot's first cut.
Table: TypeAlias = tuple[Ints, Any, Ints, Array]
# The key at which the slots start, the shift to a slot, and the words.
Sieve: TypeAlias = tuple[Any, int, Ints]

ZONES = 4096
LEAST, MOST, SHIFT, FIRST_SLOT = range(4)  # the columns of a zone
SLOTS_PER_CUT = 4
PADDING = 3
FEW_CUTS = 16  # up to these, comparing with each is faster than the table
BLOCK = 400  # rows that go through each step together, so that their cache misses overlap
LARGEST = 2**63 - 1
# Set by `benchmarks/speed.py measures`.
SIEVE_BLOCK = 256  # a multiple of 64
SIEVE_SLOTS_PER_CUT = 128
MOST_SIEVE_SLOTS = 1 << 21  # of two bits each, so that they stay in the second-level cache
MOST_SIEVED_CUTS = MOST_SIEVE_SLOTS // 8


@kernel
def _key(bits: Any, magnitude: int) -> Any:
    sign = int64(bits) >> 63
    return ((int64(bits) & magnitude) ^ sign) - sign if magnitude else int64(bits)


@kernel
def _steps(key: Any, least: Any, most: Any, shift: Any) -> Any:
    """How many steps of 2^shift a key, held within a range, lies above the start of the range."""
    return (uint64(min(max(key, least), most)) - uint64(least)) >> uint64(shift)


@kernel
def _shift_to_fit(least: Any, most: Any, slots: int) -> int:
    shift = 0
    while _steps(most, least, most, shift) >= uint64(slots):
        shift += 1
    return shift


@kernel
def build_table(bits: Array, magnitude: int) -> Table:
    cuts = len(bits)
    keys = np.empty(cuts + PADDING, np.int64)
    for cut in range(cuts + PADDING):
        keys[cut] = _key(bits[cut], magnitude) if cut < cuts else LARGEST
    least, most = keys[0], keys[cuts - 1]
    zone_shift = _shift_to_fit(least, most, ZONES)
    zones = np.empty((ZONES, 4), np.int64)
    starts = np.empty(SLOTS_PER_CUT * cuts + ZONES + 1, np.uint32)
    slot = end = 0
    for zone in range(ZONES):
        first = end
        while end < cuts and int64(_steps(keys[end], least, most, zone_shift)) == zone:
            end += 1
        low, high = keys[first], keys[max(first, end - 1)]
        shift = _shift_to_fit(low, high, max(SLOTS_PER_CUT * (end - first), 1))
        zones[zone, LEAST], zones[zone, MOST] = low, high
        zones[zone, SHIFT], zones[zone, FIRST_SLOT] = shift, slot
        starts[slot] = first
        for cut in range(first, end):
            own = zones[zone, FIRST_SLOT] + int64(_steps(keys[cut], low, high, shift))
            while slot < own:
                slot += 1
                starts[slot] = cut
        slot += 1
    starts[slot] = cuts
    return keys, zone_shift, zones, starts


@kernel
def _search(keys: Ints, key: Any, low: Any, high: Any) -> Any:
    """The first of the keys from ``low`` to ``high`` that is not below a key."""
    while low < high:
        middle = (low + high) >> uint64(1)
        if keys[middle] < key:
            low = middle + uint64(1)
        else:
            high = middle
    return low


@kernel
def _find_slots(wanted: Ints, table: Table, slots: Ints, work: Ints) -> None:
    keys, zone_shift, zones, _ = table
    least, most = keys[0], keys[len(keys) - PADDING - 1]
    low, high, shift = work[0], work[1], work[2]
    for row in range(len(wanted)):
        slots[row] = _steps(wanted[row], least, most, zone_shift) * uint64(4)
    flat = zones.ravel()
    for row in range(len(wanted)):
        zone = uint64(slots[row])
        low[row], high[row] = flat[zone + uint64(LEAST)], flat[zone + uint64(MOST)]
        shift[row], slots[row] = flat[zone + uint64(SHIFT)], flat[zone + uint64(FIRST_SLOT)]
    for row in range(len(wanted)):
        slots[row] += int64(_steps(wanted[row], low[row], high[row], shift[row]))


@kernel
def _settle(wanted: Ints, table: Table, slots: Ints, work: Ints, found: Ints) -> None:
    """Find each key's cell from its slot."""
    keys, _, _, starts = table
    last_cell = 2 * (len(keys) - PADDING)  # the largest integer equals the padding, not a cut
    first, second, third = work[0], work[1], work[2]
    for row in range(len(wanted)):
        found[row] = starts[uint64(slots[row])]
    for row in range(len(wanted)):
        at = uint64(found[row])
        first[row], second[row], third[row] = keys[at], keys[at + uint64(1)], keys[at + uint64(2)]
    unsettled = 0
    for row in range(len(wanted)):
        key = wanted[row]
        passed = int64(first[row] < key) + int64(second[row] < key)
        met = (first[row] == key) | (second[row] == key) | (third[row] == key)
        found[row] = min(2 * (found[row] + passed) + met, last_cell)
        unsettled += third[row] < key
    for row in range(len(wanted) if unsettled else 0):
        key = wanted[row]
        if third[row] < key:
            at = _search(keys, key, uint64(found[row] >> 1), uint64(starts[slots[row] + 1]))
            found[row] = min(2 * int64(at) + (keys[at] == key), last_cell)


@kernel
def find_cells(bits: Array, magnitude: int, table: Table, cells: Ints) -> None:
    keys, slots = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64)
    work = np.empty((3, BLOCK), np.int64)
    for start in range(0, len(bits), BLOCK):
        block = bits[start : start + BLOCK]
        wanted = keys[: len(block)]
        write_keys(block, magnitude, wanted)
        _find_slots(wanted, table, slots, work)
        _settle(wanted, table, slots, work, cells[start : start + BLOCK])


@kernel
def compare_with_each(bits: Array, magnitude: int, cuts: Array, cells: Ints) -> None:
    """As ``find_cells``, for so few cuts that vector instructions beat a table."""
    keys = np.empty(BLOCK, np.int64)
    for start in range(0, len(bits), BLOCK):
        found = cells[start : start + BLOCK]
        write_keys(bits[start : start + BLOCK], magnitude, keys)
        for row in range(len(found)):
            found[row] = 0
        for each in cuts:
            cut = _key(each, magnitude)
            for row in range(len(found)):
                found[row] += int64(keys[row] > cut) + int64(keys[row] >= cut)


@kernel
def count_cells(
    bits: Array, magnitude: int, table: Table, skip: Bools, weights: Floats | None, sums: Array
) -> None:
    """Add to each cell the weight, or the number, of its rows that are not skipped."""
    cells = np.empty(10 * BLOCK, np.int64)
    for start in range(0, len(bits), len(cells)):
        stop = start + len(cells)
        block, skipped = bits[start:stop], skip[start:stop]
        find_cells(block, magnitude, table, cells)
        for row in range(len(block)):
            if weights is None:
                sums[uint64(cells[row])] += not skipped[row]
            else:
                sums[uint64(cells[row])] += weights[uint64(start + row)] * (not skipped[row])


@kernel
def build_sieve(table: Table) -> Sieve:
    """An even grid over the cuts. A word holds a mark for each of 32 slots, and the cuts before it.

    Each cut marks its slot, or if that is taken the next free one in the word. So the cuts below an
    unmarked slot are those before its word, and one for each mark below it.
    """
    keys = table[0][:-PADDING]
    least, most = keys[0], keys[-1]
    for cut in range(min(FEW_CUTS, len(keys) - 1)):
        if keys[cut] <= 0:  # half of all floats lie between 0 and 1e-150, and would take the slots
            least = keys[cut + 1]
    shift = _shift_to_fit(least, most, min(SIEVE_SLOTS_PER_CUT * len(keys), MOST_SIEVE_SLOTS))
    words = np.empty((int64(_steps(most, least, most, shift)) + 2) // 32 + 1, np.int64)
    filled = free = 0
    for cut in range(len(keys)):
        slot = int(int64(_steps(keys[cut], least, most, shift))) + int(keys[cut] >= least)
        while filled <= slot >> 5:
            words[filled], filled, free = cut << 32, filled + 1, 0
        mark = max(slot & 31, free)
        if mark < 32:
            words[filled - 1] |= 1 << mark
        free = mark + 1
    words[filled:] = len(keys) << 32
    return least, shift, words


@kernel
def _count_ones(word: Any) -> Any:
    """The compiler knows this idiom, and uses the processor's own instruction."""
    word -= (word >> uint64(1)) & uint64(0x5555555555555555)
    word = (word & uint64(0x3333333333333333)) + ((word >> uint64(2)) & uint64(0x3333333333333333))
    word = (word + (word >> uint64(4))) & uint64(0x0F0F0F0F0F0F0F0F)
    return (word * uint64(0x0101010101010101)) >> uint64(56)


@kernel
def _find_sieve_slots(
    block: Array, magnitude: int, least: int, most: int, shift: int, slots: Array
) -> None:
    for row in range(len(block)):
        key = _key(block[row], magnitude)
        slots[row] = int64(_steps(key, least, most, shift)) + (key >= least) + (key > most)


@kernel
def _count_marks(words: Array, skip: Bools, elsewhere: int, slots: Array, is_left: Array) -> None:
    """Turn each unmarked slot into the number of cuts below it, and flag the marked ones."""
    for row in range(len(skip)):
        marks = words[row] << (uint64(63) - (uint64(slots[row]) & uint64(31)))
        is_marked, is_skipped = int64(marks) < 0, skip[row]
        below = int64((words[row] >> uint64(32)) + _count_ones(marks))
        slots[row] = elsewhere if is_marked | is_skipped else below
        is_left[row] = is_marked & (not is_skipped)


@kernel
def _keep(block: Array, eights: Array, left: Array, kept: int) -> int:
    """Append the few flagged rows. The flags are bytes, read eight at a time and packed to bits."""
    for group in range(len(eights) // 8):
        flags = uint64(0)
        for byte in range(8):
            packed = eights[uint64(8 * group + byte)] * uint64(0x0102040810204080) >> uint64(56)
            flags |= packed << uint64(8 * byte)
        while flags:
            rest = flags - uint64(1)
            left[uint64(kept)] = block[uint64(64 * group) + _count_ones(~flags & rest)]
            flags, kept = flags & rest, kept + 1
    return kept


@kernel
def sieve_cells(
    bits: Array, magnitude: int, table: Table, sieve: Sieve, skip: Bools, sums: Ints
) -> int:
    """Count as ``count_cells`` does, but faster where the cuts leave most of the sieve unmarked.

    A row in an unmarked slot needs one fetch and no comparison. Stops once that is the smaller part
    of a block, and returns the number of rows done.
    """
    keys, (least, shift, words) = table[0][:-PADDING], sieve
    most, elsewhere = keys[-1], len(keys) + 1
    counts = np.zeros(elsewhere + 1, np.uint32)
    slots, fetched = np.empty(SIEVE_BLOCK, np.uint32), np.empty(SIEVE_BLOCK, np.uint64)
    is_left = np.empty(SIEVE_BLOCK, np.uint8)
    eights = is_left.view(np.uint64)
    left, cells = np.empty(16 * SIEVE_BLOCK, bits.dtype), np.empty(16 * SIEVE_BLOCK, np.int64)
    done = kept = 0
    goes_on = len(bits) > 0
    while goes_on:
        block, skipped = bits[done : done + SIEVE_BLOCK], skip[done : done + SIEVE_BLOCK]
        _find_sieve_slots(block, magnitude, least, most, shift, slots)
        for row in range(len(block)):
            fetched[row] = words[uint64(slots[row]) >> uint64(5)]
        _count_marks(fetched, skipped, elsewhere, slots, is_left)
        for row in range(0, len(block) - 7, 8):
            prefetch(bits, done + 2 * SIEVE_BLOCK + row)  # memory would idle during these loops
            for step in range(8):
                counts[uint64(slots[uint64(row + step)])] += np.uint32(1)
        for row in range(len(block) // 8 * 8, len(block)):
            counts[uint64(slots[row])] += np.uint32(1)
        is_left[len(block) :] = 0
        before, kept = kept, _keep(block, eights, left, kept)
        done += len(block)
        goes_on = done < min(len(bits), 2**31) and 2 * (kept - before) <= SIEVE_BLOCK
        if kept > len(left) - SIEVE_BLOCK or not goes_on:
            find_cells(left[:kept], magnitude, table, cells)
            for row in range(kept):
                sums[uint64(cells[row])] += 1
            kept = 0
    for cut in range(elsewhere):
        sums[2 * cut] += counts[cut]
    return done


@kernel
def find_sieved_cells(bits: Array, magnitude: int, table: Table, sieve: Sieve, cells: Ints) -> None:
    """As ``find_cells``, which takes over once a block has many rows in marked slots."""
    (least, shift, words), most = sieve, table[0][-PADDING - 1]
    slots, places = np.empty(5 * BLOCK, np.uint32), np.empty(5 * BLOCK, np.uint32)
    left, found = np.empty(len(slots), bits.dtype), np.empty(len(slots), np.int64)
    done, kept = 0, uint64(0)
    while done < len(bits) and 3 * kept < len(slots):
        block, own, kept = bits[done : done + len(slots)], cells[done:], uint64(0)
        _find_sieve_slots(block, magnitude, least, most, shift, slots)
        for row in range(len(block)):
            word = uint64(words[uint64(slots[row]) >> uint64(5)])
            marks = word << (uint64(63) - (uint64(slots[row]) & uint64(31)))
            own[row] = 2 * int64((word >> uint64(32)) + _count_ones(marks))
            places[kept] = row
            kept += marks >> uint64(63)
        for at in range(kept):
            left[at] = block[places[at]]
        find_cells(left[:kept], magnitude, table, found)
        for at in range(kept):
            own[places[at]] = found[at]
        done += len(block)
    find_cells(bits[done:], magnitude, table, cells[done:])


@kernel
def bin_rows(
    bits: Array, magnitude: int, table: Table, event: Bools, bins: Array, sizes: Ints
) -> None:
    """Give each row the bin 2 * cell + (1 if an event), and count the rows of each bin."""
    cells, keys = np.empty(10 * BLOCK, np.int64), np.empty(10 * BLOCK, np.int64)
    cuts = table[0][:-PADDING]
    for start in range(0, len(bits), len(cells)):
        stop = start + len(cells)
        is_event, own = event[start:stop], bins[start:stop]
        if len(cuts) <= FEW_CUTS:
            write_keys(bits[start:stop], magnitude, keys)
            compare_with_each(keys[: len(own)], 0, cuts, cells[: len(own)])
        else:
            find_cells(bits[start:stop], magnitude, table, cells)
        for row in range(len(own)):
            own[row] = 2 * cells[row] + is_event[row]
        for row in range(len(own)):
            sizes[uint64(own[row])] += 1


@kernel
def deal_keys(bits: Array, magnitude: int, bins: Array, places: Ints, keys: Ints) -> None:
    """Write each row's key at its bin's next place."""
    for row in range(len(bits)):
        own = uint64(bins[row])
        keys[uint64(places[own])] = _key(bits[row], magnitude)
        prefetch(keys, places[own] + 8)  # the processor cannot follow so many streams itself
        places[own] += 1


@kernel
def write_keys(bits: Array, magnitude: int, keys: Ints) -> None:
    for row in range(len(bits)):
        keys[row] = _key(bits[row], magnitude)


@kernel
def pick_keys(bits: Array, magnitude: int, event: Bools, wanted: bool, keys: Ints) -> None:
    """The keys of one class. There must be room for one key more than it has."""
    at = uint64(0)
    for row in range(len(bits)):
        keys[min(at, uint64(len(keys) - 1))] = _key(bits[row], magnitude)
        at += uint64(event[row] == wanted)
