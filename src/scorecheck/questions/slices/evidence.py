"""The sums of a few slices under the sampling design, and what they show.

The tests must hold at p-values near one in a billion, where a sandwich does not. So each is
Fisher's on effective counts, divided by the clusters' design effect and read as Student's t.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scorecheck.core.arrays import Array, Floats
from scorecheck.design.intervals import two_sided_p, widened
from scorecheck.design.proportions import effective_size, independent_rows
from scorecheck.design.two_by_two import fisher_z
from scorecheck.design.unseen import Count
from scorecheck.kernels.hashing import scramble
from scorecheck.kernels.sums import sum_by
from scorecheck.options.reading import BYTES_PER_ITEM
from scorecheck.questions.slices.amounts import EVENTS, EXPECTED, NONEVENTS, Scoring, table
from scorecheck.questions.slices.screen import Candidate
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_POOLS = 4096  # of whole clusters, by a hash: as independent as they are, and in flat memory


class Sums(NamedTuple):
    """Of some rows, in ``Rows.unit``: each amount's weight by pool and its squares; each class's
    weight by band of the score; and each class's observations."""

    pools: Floats
    squares: Floats
    bands: Floats
    rows: Floats

    @property
    def sum_w(self) -> Floats:
        return np.asarray(self.pools.sum(axis=1))

    def without(self, part: "Sums") -> "Sums":
        left = [whole - each for whole, each in zip(self, part, strict=True)]
        return Sums(*(e * (e > 1e-11 * whole) for e, whole in zip(left, self, strict=True)))


@dataclass(frozen=True, eq=False)
class SumSlices(Pass[tuple[Floats, ...]]):
    """The fields of ``Sums``, for all rows and then each slice, without the rows of ``gone``."""

    slices: Sequence[Candidate]
    gone: Sequence[Candidate]
    scoring: Scoring

    in_order = True

    @property
    def least_size(self) -> int:
        return 3 * 64 * _POOLS * len(self.slices) // BYTES_PER_ITEM

    def run(self, rows: Rows) -> tuple[Floats, ...]:
        scoring, left = self.scoring, np.ones(len(rows), bool)
        for each in self.gone:
            left &= ~each.holds(rows)
        amounts, bands = scoring.amounts(rows), len(scoring.rates)
        slot = scoring.bands(rows) + rows.event * bands
        pool = None if rows.cluster is None else (scramble(rows.cluster) % _POOLS).view(np.int64)

        def of(index: Array) -> tuple[ArrayLike, ...]:
            sum_w = None if rows.sum_w is None else rows.sum_w.take(index) / rows.unit
            square = None if rows.square is None else rows.square.take(index)
            place, pools, squares = None if pool is None else pool.take(index), [], []
            for at, amount in enumerate(amounts):
                own = amount.take(index)
                weighed = own if sum_w is None else own * sum_w
                pools.append(
                    [weighed.sum()] if place is None else sum_by(place, 1.0 * weighed, _POOLS)
                )
                own = own if at < EXPECTED else own * own  # a chance of an alert is a share of rows
                squares.append(own.sum() if square is None else own @ square)
            counts = None if rows.count is None else rows.count.take(index)
            by_band = sum_by(slot.take(index), sum_w, 2 * bands).reshape(2, -1)
            return pools, squares, by_band, sum_by(rows.event.take(index), counts, 2)

        marks = (left, *(left & each.holds(rows) for each in self.slices))
        found = [of(np.flatnonzero(each)) for each in marks]
        return tuple(np.array(each, np.float64) for each in zip(*found, strict=True))


class Outcome(NamedTuple):
    """``z`` is as if there were no clusters."""

    z: float
    p_value: float


def outcome(test: str, inside: Sums, rest: Sums, scoring: Scoring) -> Outcome:
    """One-sided, and not yet adjusted for the search."""
    by_pool = np.array(table(test, inside.pools, rest.pools))
    sum_w, squares = by_pool.sum(axis=1), np.array(table(test, inside.squares, rest.squares))
    if not (sum_w[:2].any() and sum_w[2:].any()):
        return Outcome(0.0, 1.0)
    steps = scoring.steps_in(test)
    if scoring.unweighted:
        squares = sum_w * np.repeat(steps, 2)
    counts = [
        sum_w[side] / _row_weight(sum_w[side], squares[side], step)
        for side, step in zip((slice(2), slice(2, 4)), steps, strict=True)
    ]
    z, effect, df = float(fisher_z(*np.concatenate(counts))), 1.0, math.inf
    if by_pool.shape[1] > 1:
        held = {"false_positive_rate": NONEVENTS, "recall": EVENTS, "poor_ranking": EVENTS}
        sides = [inside] if test == "poor_ranking" else [inside, rest]
        units = min(effective_size(each.pools[held.get(test, EXPECTED)]) for each in sides)
        if (df := units - 1) < 0.5:
            return Outcome(z, 1.0)
        # The influence on the log of the odds ratio.
        slopes = np.array([1, -1, -1, 1]) / np.where(sum_w > 0, sum_w, np.inf)
        of_pools = np.square(slopes @ by_pool).sum() * units / df
        effect = max(of_pools / (np.square(slopes) @ squares), 1.0)
    return Outcome(z, two_sided_p(z / math.sqrt(effect), df) / 2 if z > 0 else 1.0)


def _row_weight(sum_w: Floats, squares: Floats, step: float) -> float:
    """At least Kish's, since a few heavy rows can all fall on one side by chance."""
    hits, misses = (Count(*each, step) for each in zip(sum_w, squares, strict=True))
    return float(max(sum_w.sum() / independent_rows(hits, misses), squares.sum() / sum_w.sum()))


def design_effect(residuals: Floats, of_rows: float, by_cluster: Floats, level: float) -> float:
    """What clusters make of an interval's variance, with Student's allowance."""
    if len(residuals) == 1:
        return 1.0
    units = max(effective_size(by_cluster), 2.0)
    found = np.square(residuals).sum() * units / (units - 1) / of_rows if of_rows else 1.0
    return float(max(widened(found, units - 1, level), 1.0))


def rough_auc(sums: Sums) -> float:
    """From the bands, of which there are up to 200."""
    nonevents, events = sums.bands
    pairs = events.sum() * nonevents.sum()
    return float(events @ (np.cumsum(nonevents) - nonevents / 2) / pairs) if pairs else math.nan
