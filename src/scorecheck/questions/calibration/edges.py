"""Where bands start and end. No edge depends on the outcomes, so tests on the bands stay valid."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.measures.band_range import single_valued
from scorecheck.measures.band_sums import BandSums

_SMALLEST_POWER = -10
_FEWEST_RUNGS = 30
_MOST_BANDS = 10
_FEWEST_BANDS = 4
_LEAST_EXPECTED = 3.0
_CROWD_SHARE, _CROWD_ROWS = 0.05, 10


def _mirrored(below_half: list[float], least_gap: float) -> list[float]:
    above = [round(1 - each, 12) for each in reversed(below_half) if each >= least_gap]
    return [*below_half, 0.5, *above]


def _series(leading: range | tuple[int, ...]) -> list[float]:
    """The probabilities below one half that start with these two digits."""
    values = [float(f"{d}e{power - 1}") for power in range(_SMALLEST_POWER, 0) for d in leading]
    return [each for each in values if each < 0.5]


@cache
def _two_digits() -> list[float]:
    return _mirrored(_series(range(10, 100)), 1e-6)


@cache
def _round_edges() -> list[float]:
    return _mirrored([*_series((10, 20, 50)), 0.3], 1e-6)


@cache
def ladder(least: float, most: float) -> tuple[float, ...]:
    """Fine, round edges over a score's range, from which coarser bands are merged without
    another reading: two significant digits, or more where the range is narrow."""
    rungs = [each for each in _two_digits() if least * 0.999 <= each <= most * 1.001]
    if len(rungs) < _FEWEST_RUNGS and most - least > max(1e-6 * most, 1e-300):
        power = math.floor(math.log10((most - least) / _FEWEST_RUNGS))
        steps = range(math.floor(least / 10.0**power), math.ceil(most / 10.0**power) + 1)
        rungs += [float(f"{step}e{power}") for step in steps]
    return (0.0, *sorted({each for each in rungs if 0 < each < 1}), 1.0)


def equal_width(bands: int) -> tuple[float, ...]:
    return tuple(step / bands for step in range(bands + 1))


def edges_of_cells(fine: BandSums) -> tuple[float, ...]:
    """A band for each of these that holds rows."""
    return (0.0, *fine.edges[np.flatnonzero(fine.sum_w.sum(axis=0))[:-1] + 1].tolist(), 1.0)


def crowded(fine: BandSums) -> Ints:
    """The fine bands that hold a good share of the rows or of the information, as a tie does."""
    sum_w = fine.sum_w.sum(axis=0)
    share = np.maximum(sum_w / sum_w.sum(), _shares(fine)).round(10)
    return np.flatnonzero((share >= _CROWD_SHARE) & (fine.rows.sum(axis=0) >= _CROWD_ROWS))


def with_ties_apart(fine: BandSums, edges: Sequence[float]) -> tuple[float, ...]:
    """With a band of its own for each value that many rows share, such as a mass at zero."""
    ties, held = crowded(fine), np.flatnonzero(fine.sum_w.sum(axis=0))
    if not len(ties := ties[single_valued(fine)[ties]]):
        return tuple(edges)
    below = held[np.maximum(held.searchsorted(ties[ties > held[0]]) - 1, 0)]
    added = fine.edges[np.concatenate([below, ties[ties < held[-1]]]) + 1]
    return edges_of_cells(fine.merged(np.union1d(edges, added)))


def default_edges(fine: BandSums, event_weight: float) -> tuple[float, ...]:
    """Edges in the series 1, 2, 5, merged until each band expects a few of its rarer outcome."""
    total = fine.information.sum() / event_weight
    least_share = _LEAST_EXPECTED / max(total, 12 * _LEAST_EXPECTED) if total else 0.0
    candidates = np.intersect1d(fine.edges, [0.0, *_round_edges(), 1.0])
    edges = _merge_small(fine.merged(candidates), least_share)
    if len(edges) > _FEWEST_BANDS:
        return edges
    evenly = [0.0, *edges_at_shares(fine, np.arange(1, 5) / 5), 1.0]
    return max(edges, _merge_small(fine.merged(np.unique(evenly)), least_share), key=len)


def edges_expecting(fine: BandSums, least: float) -> tuple[float, ...]:
    """A band for each cell, except that one which expects less of its rarer outcome is joined."""
    cells = fine.merged(edges_of_cells(fine))
    return _merge_small(cells, least / (cells.information.sum() or math.inf))


def _merge_small(bands: BandSums, least_share: float) -> tuple[float, ...]:
    """Join the least informative band to its lesser neighbor, again and again."""
    edges, shares = bands.edges.tolist(), _shares(bands).tolist()
    while len(shares) > 1:
        small = min(range(len(shares)), key=lambda i: round(shares[i], 10))
        if len(shares) <= _MOST_BANDS and round(shares[small] - least_share, 10) > 0:
            break
        neighbors = [i for i in (small - 1, small + 1) if 0 <= i < len(shares)]
        upper = max(small, min(neighbors, key=lambda i: round(shares[i], 10)))
        shares[upper - 1] += shares.pop(upper)
        del edges[upper]
    return tuple(edges)


def _shares(bands: BandSums) -> Floats:
    """Of the information, or of the rows where every probability is 0 or 1."""
    amounts = bands.information if bands.information.any() else bands.sum_w.sum(axis=0)
    shares: Floats = amounts / amounts.sum()
    return shares


def edges_at_shares(fine: BandSums, shares: Floats) -> list[float]:
    """The edges that come nearest to having these shares of the information below them, with
    rows on both sides."""
    held = np.flatnonzero(fine.sum_w.sum(axis=0))[:-1]
    if not len(held):
        return []
    below = np.cumsum(_shares(fine))[held]
    nearest = np.round(np.abs(below - shares[:, None]), 10).argmin(axis=1)
    return [float(edge) for edge in fine.edges[held[nearest] + 1]]


def quantile_cells(sum_w: Floats, rows: float, groups: int) -> tuple[Ints, Ints]:
    """For each inner quantile (type 7), the cells that hold the order statistics below and above
    it. Weights are scaled to add up to the rows. A tie, being one cell, is never split."""
    reached = np.cumsum(sum_w) * (rows / sum_w.sum()) * (1 + 1e-11)
    ranks = (rows - 1) * np.arange(1, groups) / groups + 1
    below, above = (
        np.minimum(np.searchsorted(reached, each), len(sum_w) - 1)
        for each in (np.floor(ranks), np.ceil(ranks))
    )
    return below, above


def shares_around_ties(sum_w: Floats, rows: Floats, groups: int, enough: int) -> Floats | None:
    """Where ties leave fewer than ``enough`` of the groups, the shares of weight at which they end
    instead: each large tie is one group, and the rows between share the other groups evenly."""
    below, shares = quantile_cells(sum_w, rows.sum(), groups)[0], sum_w / sum_w.sum()
    ties = np.flatnonzero((shares.round(10) > 1 / groups) & (rows >= _CROWD_ROWS))
    if not len(ties) or len({*below, len(sum_w) - 1}) >= enough:
        return None
    reached = np.concatenate([[0], np.cumsum(shares)])
    bounds = sorted({0, *ties, *(ties + 1), len(sum_w)})
    if (spare := groups - (len(bounds) - 1)) < 0:
        return None
    rest, ends = max(1 - shares[ties].sum(), 1e-300), []
    for first, stop in pairwise(bounds):
        low, high = reached[first], reached[stop]
        parts = 1 if first in ties else 1 + int(min(spare * (high - low) / rest, spare) + 1e-6)
        ends += np.linspace(low, high, parts + 1)[1:].tolist()
    return np.array(ends[:-1])


def cells_at_shares(sum_w: Floats, shares: Floats) -> Ints:
    """The first cells with which these shares of the weight are reached."""
    reached = np.cumsum(sum_w) / sum_w.sum() * (1 + 1e-11)
    return np.minimum(np.searchsorted(reached, shares), len(sum_w) - 1)
