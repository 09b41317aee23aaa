"""Count the pairs that a score orders correctly, with no sort. For classes of like size.

The rows are dealt into cells between quantiles of a sample. Pairs from two cells follow from the
cells' sizes, and a cell is small enough for its own pairs to be counted in the processor's cache.
"""

import numpy as np

from scorecheck.core.arrays import Array, Bools, Ints
from scorecheck.kernels.keys import as_bits, has_keys
from scorecheck.kernels.switch import frozen, is_compiled
from scorecheck.kernels.threads import map_parts, map_slices, slices_for

# Set by `benchmarks/speed.py measures`.
ROWS_PER_CUT = 16_384
MOST_CUTS = 4096  # the number of a bin must fit 16 bits
SAMPLED_PER_CUT = 16
FEWEST_ROWS = 50_000
LEAST_EVENT_RATE = 0.025  # below it, the sieve of ``placement_values`` is faster


def suits_pairs(scores: Array, events: int) -> bool:
    """Whether ``count_half_pairs`` may be called, and is faster than ``placement_values``."""
    rows = len(scores)
    is_suited = FEWEST_ROWS <= rows < 2**31 and events >= LEAST_EVENT_RATE * rows
    return is_suited and has_keys(scores) and is_compiled(rows, 100)


def count_half_pairs(event: Bools, scores: Array) -> int:
    """2 * (pairs in which the event scores higher) + tied pairs. There must be a row and no NaN."""
    from scorecheck.kernels.compiled import pairing

    if len(event) != len(scores):
        raise ValueError("There must be one label for each score.")
    keys, edges = _dealt(frozen(event), scores)
    others, events = np.diff(edges).reshape(-1, 2).T
    between = 2 * int(events.dot(others.cumsum() - others))
    on_cuts = int(events[1::2].dot(others[1::2]))
    # Of each cell between cuts: where its non-events start, where its events do, and their end.
    cells = np.column_stack([edges[0:-2:4], edges[1:-1:4], edges[2::4]])

    def count(part: slice) -> int:
        start, stop, _ = part.indices(len(keys))
        own = cells[(start <= cells[:, 0]) & (cells[:, 0] < stop)]
        counts = np.empty(len(own), np.int64)
        pairing.count_in_cells(keys, own, counts)
        crowded = (_by_sorting(keys[a:b], keys[b:c]) for a, b, c in own[counts < 0])
        return int(counts[counts > 0].sum()) + sum(crowded)

    return between + on_cuts + sum(map_slices(count, len(keys)))


def _dealt(event: Bools, scores: Array) -> tuple[Ints, Ints]:
    """The keys in order of cell and then of class, and the edges of those bins."""
    from scorecheck.kernels.compiled import lookup

    wanted = min(len(scores) // ROWS_PER_CUT + 1, MOST_CUTS)
    sample = np.sort(scores[:: max(len(scores) // (wanted * SAMPLED_PER_CUT), 1)])
    cuts = np.unique(sample[:: -(-len(sample) // wanted)])
    table, (bits, magnitude) = lookup.build_table(*as_bits(cuts)), as_bits(scores)
    bins, keys = np.empty(len(bits), np.uint16), np.empty(len(bits), np.int64)

    def size_up(part: slice) -> Ints:
        sizes = np.zeros(4 * len(cuts) + 2, np.int64)
        lookup.bin_rows(bits[part], magnitude, table, event[part], bins[part], sizes)
        return sizes

    parts = slices_for(len(bits))
    sizes = np.column_stack(map_parts(size_up, parts))
    starts = sizes.cumsum().reshape(sizes.shape) - sizes  # each thread has a slice of each bin

    def deal(thread: int) -> None:
        part = parts[thread]
        lookup.deal_keys(bits[part], magnitude, bins[part], starts[:, thread].copy(), keys)

    map_parts(deal, range(len(parts)))
    return keys, np.append(starts[:, 0], len(keys))


def _by_sorting(others: Ints, events: Ints) -> int:
    others.sort()
    events.sort()
    return int(others.searchsorted(events).sum() + others.searchsorted(events, "right").sum())
