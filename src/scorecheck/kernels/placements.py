"""Placement values: where the events rank among the non-events, for AUC and average precision."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels.keys import as_bits, has_keys
from scorecheck.kernels.locate import CellCounter
from scorecheck.kernels.order import sort_keys
from scorecheck.kernels.switch import frozen, if_at_hand, use_compiled
from scorecheck.kernels.threads import map_slices, run_all, threads_for

MOST_CUTS = 1_000_000  # beyond this a lookup misses the cache so often that sorting is faster


class Placements(NamedTuple):
    """An entry for each distinct event score, rising. Rows as int64, or weights as float64."""

    events: Array  # at the score
    above: Array  # non-events above the score
    reached: Array  # non-events at or above it
    nonevents: float  # all of them


def placement_values(event: Bools, scores: Array, weights: Floats | None) -> Placements:
    """There must be an event, no NaN, and as many labels and weights as scores."""
    if use_compiled(len(scores), 100) and has_keys(scores):
        with if_at_hand():
            return _place_compiled(event, scores, weights)
    if weights is None:
        return _count_in_numpy(event, scores)
    return _weigh_in_numpy(event, scores, weights)


def _place_compiled(event: Bools, scores: Array, weights: Floats | None) -> Placements:
    if len(event) != len(scores) or (weights is not None and len(weights) != len(scores)):
        raise ValueError("There must be one label and one weight for each score.")
    rows = _Keyed(frozen(event), *as_bits(scores), None if weights is None else frozen(weights))
    events = int(np.count_nonzero(event))
    if events <= min(MOST_CUTS, len(scores) // 6):
        return _look_up(rows, events)
    return _sort_and_merge(rows, events)


def _count_in_numpy(event: Bools, scores: Array) -> Placements:
    # Methods, not functions: on a thousand rows NumPy's wrappers take as long as the work.
    own, others = scores.compress(event), scores[~event]
    own.sort()
    others.sort()
    edges = _edges(own)
    cuts, total = own[edges[:-1]], len(others)
    left, right = _sides(others, cuts)
    return Placements(edges[1:] - edges[:-1], total - right, total - left, total)


def _weigh_in_numpy(event: Bools, scores: Array, weights: Floats) -> Placements:
    order = scores.argsort()
    event, scores, weights = event[order], scores[order], weights[order]
    own, others = scores[event], scores[~event]
    starts = _edges(own)[:-1]
    cuts, top = own[starts], _from_the_top(weights[~event])[::-1]
    left, right = _sides(others, cuts)
    return Placements(np.add.reduceat(weights[event], starts), top[right], top[left], top[0].item())


def _sides(ordered: Array, cuts: Array) -> tuple[Array, Array]:
    """How many values are below each cut, and how many at or below it."""
    left = ordered.searchsorted(cuts)
    is_tied = len(ordered) and np.count_nonzero(ordered.take(left, mode="clip") == cuts)
    return left, ordered.searchsorted(cuts, "right") if is_tied else left


def _edges(ordered: Array) -> Array:
    """Where each run of equal values starts, and where the last one ends."""
    is_edge = np.empty(len(ordered) + 1, np.bool_)
    is_edge[0] = is_edge[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], is_edge[1:-1])
    return is_edge.nonzero()[0]


def _from_the_top(values: Array) -> Array:
    """Entry i is the sum of the last i values."""
    sums = np.zeros(len(values) + 1, values.dtype)
    np.cumsum(values[::-1], out=sums[1:])
    return sums


class _Keyed(NamedTuple):
    """Rows as the compiled loops take them."""

    event: Bools
    bits: Array
    magnitude: int
    weights: Floats | None

    def part(self, chosen: slice | Array) -> "_Keyed":
        weights = None if self.weights is None else frozen(self.weights[chosen])
        return _Keyed(
            frozen(self.event[chosen]), frozen(self.bits[chosen]), self.magnitude, weights
        )

    def sorted_class(self, is_event: bool, size: int) -> tuple[Ints, Floats | None]:
        from scorecheck.kernels.compiled import lookup

        keys = np.empty(size + 1, np.int64)
        lookup.pick_keys(self.bits, self.magnitude, self.event, is_event, keys)
        load = None if self.weights is None else self.weights.compress(self.event == is_event)
        return sort_keys(keys[:size], load), load

    def distinct_events(self, size: int) -> tuple[Ints, Array]:
        from scorecheck.kernels.compiled import ordering

        keys, load = self.sorted_class(True, size)
        sums = self.zeros(size)
        cuts = ordering.collapse(keys, load, sums)
        return keys[:cuts], sums[:cuts]

    def zeros(self, size: int) -> Array:
        return np.zeros(size, np.int64 if self.weights is None else np.float64)


def _look_up(rows: _Keyed, events: int) -> Placements:
    """Sort only the events, and count the other rows into the cells between them."""
    cuts, sum_w = rows.part(rows.event.nonzero()[0]).distinct_events(events)
    counter = CellCounter(cuts, len(rows.bits))

    def count(chosen: slice) -> Array:
        part = rows.part(chosen)
        return counter.count(part.bits, part.magnitude, part.event, part.weights)

    cells, *others = map_slices(count, len(rows.bits))
    for other in others:
        cells += other
    top = np.cumsum(cells[::-1])[::-1]
    return Placements(sum_w, top[2::2], top[1::2], top[0].item())


def _sort_and_merge(rows: _Keyed, events: int) -> Placements:
    from scorecheck.kernels.compiled import ordering

    total = len(rows.bits) - events
    jobs: list[Callable[[], tuple[Ints, Array | None]]] = [
        lambda: rows.distinct_events(events),
        lambda: rows.sorted_class(False, total),
    ]
    in_parallel = threads_for(len(rows.bits)) > 1
    (cuts, sum_w), (others, load) = run_all(jobs) if in_parallel else [job() for job in jobs]
    assert sum_w is not None
    above, reached = np.empty_like(cuts), np.empty_like(cuts)
    ordering.count_above(others, cuts, above, reached)
    if load is None:
        return Placements(sum_w, above, reached, total)
    top = _from_the_top(load)
    return Placements(sum_w, top[above], top[reached], top[-1].item())
