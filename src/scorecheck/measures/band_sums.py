"""Exact sums for bands of probability. A band is (low, high], and the first holds 0 too."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.measures.odds import logit
from scorecheck.reduce.axis import Axis, to_probability
from scorecheck.reduce.cuts import Cuts, distinct
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import Tally


@dataclass(frozen=True, eq=False)
class BandSums:
    """``table`` is (quantities, 2, bands), non-events first; the properties name its rows.

    ``edges`` are probabilities from 0 to 1.
    """

    edges: Floats
    table: Floats
    unit: float
    weighted: bool

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def sum_w(self) -> Floats:
        return self.table[0, :, :]

    @property
    def expected(self) -> Floats:
        """The sum of weight * probability."""
        return self.table[1, :, :]

    @property
    def squares(self) -> Floats:
        """The sums of ``Rows.square`` times the probability to the powers 0, 1 and 2."""
        return self.table[2:5, :, :]

    @property
    def rows(self) -> Floats:
        return self.table[5, :, :]

    @property
    def unverified(self) -> Floats:
        """Σw and the expected events of the rows that nobody verified, shape (2, bands)."""
        return self.table[6:8, 0, :]

    @property
    def information(self) -> Floats:
        """The expected count of each band's rarer outcome, which limits what the band can show."""
        expected = self.expected.sum(axis=0)
        rarer: Floats = np.minimum(expected, self.sum_w.sum(axis=0) - expected)
        return rarer.clip(0)

    def merged(self, edges: Sequence[float] | Floats) -> "BandSums":
        """Coarser bands, whose edges are among these."""
        starts = np.searchsorted(self.edges, edges[:-1])
        table = np.add.reduceat(self.table, starts, axis=2)
        return BandSums(np.asarray(edges, dtype=np.float64), table, self.unit, self.weighted)

    def between(self, first: int, stop: int) -> "BandSums":
        """A run of bands as one."""
        table = self.table[:, :, first:stop].sum(axis=2, keepdims=True)
        return BandSums(self.edges.take((first, stop)), table, self.unit, self.weighted)

    def tally(self) -> Tally:
        """With a cell for each band, empty or not."""
        return Tally(
            "", self.edges[:-1], self.sum_w, self.squares[0], self.rows, self.unit, self.weighted
        )


def _as_scores(edges: Sequence[float], axis: Axis) -> Array:
    if axis.scale == "logit":
        scores = logit(np.array(edges))
    else:
        scores = np.array([axis.from_probability(edge) for edge in edges])
    return scores.astype(axis.dtype if axis.dtype.kind == "f" else np.float64)


def edges_from_scores(scores: Array, axis: Axis) -> list[float]:
    """The distinct inner edges of bands that end at these scores, and include them."""
    edges = set()
    for score in scores:
        edge = float(to_probability(np.array([axis.shown(score)]), axis.scale)[0])
        # A change of scale can round an edge to just below its score.
        while edge < 1 and _as_scores([edge], axis)[0] < score:
            edge = math.nextafter(edge, 1)
        edges.add(max(edge, sys.float_info.min))  # a band of zeros alone still needs a width
    return sorted(edges - {1.0})


@dataclass(frozen=True)
class Banding(Cells):
    """Edges as probabilities, and as cuts that meet the scores in their own dtype and scale."""

    score: str
    edges: tuple[float, ...]
    axis: Axis

    @cached_property
    def _inner(self) -> Array:
        return _as_scores(self.edges[1:-1], self.axis)

    @cached_property
    def cuts(self) -> Cuts:
        return Cuts(distinct(self._inner))

    @property
    def slots(self) -> int:
        """The bands that can hold rows. Edges that a narrow dtype cannot tell apart lose one."""
        return len(self.cuts.values) + 1

    def slot_and_class(self, rows: Rows) -> Ints:
        """2 * slot + event, as an array of the caller's own."""
        scores = rows.scores[self.score].astype(self.cuts.values.dtype, copy=False)
        index = self.cuts.locator.cells(scores)
        index &= ~1
        index += rows.event
        return index

    @cached_property
    def _bands(self) -> Ints:
        """The band of each slot."""
        return np.append(np.searchsorted(self._inner, self.cuts.values), len(self._inner))

    def cells(self, rows: Rows) -> Ints:
        return self._bands.take(self.slot_and_class(rows) >> 1)

    def by_band(self, by_slot: Floats) -> Floats:
        """From (..., 2 * slots) to (..., 2, bands)."""
        lead = by_slot.shape[:-1]
        table = np.zeros((*lead, 2, len(self.edges) - 1))
        table[..., self._bands] = by_slot.reshape(*lead, -1, 2).swapaxes(-1, -2)
        return table


@dataclass(frozen=True)
class SumBands(Pass[tuple[Bins | None, ...]]):
    banding: Banding

    def run(self, rows: Rows) -> tuple[Bins | None, ...]:
        index, size = self.banding.slot_and_class(rows), 2 * self.banding.slots
        return sum_bands(rows, index, size, rows.probability(self.banding.score))

    def sums(self, found: tuple[Bins | None, ...], unit: float) -> BandSums:
        table, weighted = table_of(found)
        return BandSums(np.array(self.banding.edges), self.banding.by_band(table), unit, weighted)


def sum_bands(rows: Rows, index: Ints, size: int, probability: Floats) -> tuple[Bins | None, ...]:
    """The quantities of ``BandSums``, with None for those that follow from the others."""
    sums: list[Bins | None] = [*Bins.moments(index, probability, rows.sum_w, size)]
    if rows.weight is None:
        sums = [*sums[:2], None, None, sums[2], None]
    else:
        squares = Bins.moments(index, probability, rows.square, size)
        sums = [*sums[:2], *squares, Bins.of(index, rows.count, size)]
    if rows.unverified is None:
        return *sums, None, None
    unverified = rows.weighed(rows.unverified.astype(np.float64))
    return *sums, *Bins.moments(index, probability, unverified, size)[:2]


def table_of(found: tuple[Bins | None, ...]) -> tuple[Floats, bool]:
    """Those quantities in full, and whether the rows have sampling weights."""
    parts: list[Any] = [each and each.dense() for each in found]
    weighted = parts[2] is not None
    if not weighted:
        parts[2], parts[3], parts[5] = parts[0], parts[1], parts[0]
    table: Floats = np.stack([np.zeros(len(parts[0])) if each is None else each for each in parts])
    return table, weighted
