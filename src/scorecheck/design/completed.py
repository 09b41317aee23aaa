"""Counts by cell where some rows are censored.

A cell's rows are counted exactly, since a censored row raises its alert like any other. Its events
are estimated by inverse-probability-of-censoring weights (IPCW), and its non-events are the rest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.design.influence import CellInfluence, Influence
from scorecheck.reduce.censoring import CENSORED, Censoring
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally, from_the_top

# A row has three terms: 1, its IPCW outcome, and its influence through the censoring curve.
# ``Completed.sums`` has Σw times each, Σw² times each product of two, and the censored rows' Σw.
_SUM_W, _PRODUCTS, _UNKNOWN = slice(3), np.array([[3, 4, 5], [4, 6, 7], [5, 7, 8]]), 9


@dataclass(frozen=True)
class Outcome(Influence):
    """A row's IPCW outcome. ``through_curve`` adds its influence through the estimated censoring
    curve, which makes this the influence of the estimated total of events."""

    curve: Censoring
    through_curve: bool

    @property
    def of_all(self) -> bool:
        return True

    def of(self, rows: Rows) -> Floats:
        found = self.curve.outcome(rows)
        return found + self.curve.through_curve(rows) if self.through_curve else found


@dataclass(frozen=True, eq=False, kw_only=True)
class Completed(Tally):
    """A tally with IPCW events. One cell's non-events can be below 0, but not their sum on either
    side of a threshold. ``rows`` is as recorded."""

    curve: Censoring
    sums: Floats

    @staticmethod
    def of(recorded: Tally, curve: Censoring, sums: Floats, order: Ints) -> "Completed":
        """``order`` is that of the cells from the last to be flagged to the first."""
        amounts = (
            recorded.sum_w.sum(axis=0),
            sums[1, EVENT],
            recorded.events + sums[_UNKNOWN, NONEVENT],
        )
        # On this grid no sum is rounded, so alerts stay whole and what should cancel does.
        grain = math.ldexp(1.0, math.frexp(recorded.sum_w.sum())[1] - 51)
        rows, events, room = (np.round(each / grain) * grain for each in amounts)
        # Neither side of a threshold holds more events than it has rows that could be one.
        excess = (events - room)[order]
        moved = np.append(0, np.cumsum(excess)).clip(0) - from_the_top(excess).clip(0)
        moved[[0, -1]] = 0
        events[order] -= np.diff(moved)
        events[events < 1e-9 * room] = 0
        sum_w = np.stack([rows - events, events])
        square = np.stack([recorded.square[NONEVENT], sums[_PRODUCTS[1, 1], EVENT]])
        cells = recorded.score, recorded.lowest, sum_w, square, recorded.rows, recorded.unit, True
        rest = recorded.apart, recorded.divided_by, recorded.highest
        return Completed(*cells, *rest, curve=curve, sums=sums)

    @property
    def recorded(self) -> Tally:
        """The tally without IPCW, in which a censored row is a non-event."""
        tables = self.sums[0], self.sums[_PRODUCTS[0, 0]], self.rows
        return Tally(self.score, self.lowest, *tables, self.unit, True, divided_by=self.divided_by)

    def merged(self, first_cells: Sequence[int] | Array) -> "Completed":
        coarser = super().merged(first_cells)
        assert isinstance(coarser, Completed)
        starts = self.lowest.searchsorted(coarser.lowest)
        return replace(coarser, sums=np.add.reduceat(self.sums, starts, axis=2))

    def halves(self, flagged: Floats) -> Tally:
        """A cell for the rows that are not flagged, and one for those that are."""
        sides, recorded = np.array([1 - flagged, flagged]).T, self.recorded
        sum_w, square, seen = self.sum_w @ sides, self.square @ sides, recorded.sum_w @ sides
        sum_w[sum_w < 1e-12 * seen.sum(axis=0)] = 0
        typical = np.divide(recorded.square @ sides, seen, out=np.zeros((2, 2)), where=seen > 0)
        least = sum_w * np.where(seen > 0, typical, typical[::-1])
        square = np.stack([least[NONEVENT], np.maximum(least, square)[EVENT]]) * (sum_w > 0)
        return Tally(self.score, np.arange(2), sum_w, square, self.rows @ sides, self.unit, True)


@dataclass(frozen=True)
class SumOutcomes(Pass[tuple[Bins, ...]]):
    """The ``sums`` of ``Completed``, on all rows."""

    division: Cells
    cells: int
    curve: Censoring

    @property
    def size(self) -> int:
        return 2 * self.cells

    def run(self, rows: Rows) -> tuple[Bins, ...]:
        index = self.division.cells(rows) + rows.event * self.cells
        terms = np.ones(len(rows)), self.curve.outcome(rows), self.curve.through_curve(rows)
        square = 1.0 if rows.square is None else rows.square
        amounts = [
            *map(rows.weighed, terms),
            *(terms[i] * terms[j] * square for i, j in zip(*np.triu_indices(3), strict=True)),
            rows.weighed(np.asarray(rows.ending == CENSORED)),
        ]
        return tuple(Bins.of(index, each, 2 * self.cells) for each in amounts)


@dataclass(frozen=True, eq=False)
class CompletedInfluence(CellInfluence):
    """z = z₀ + (z₁ - z₀) · IPCW outcome + mean(z₁ - z₀) · influence through the curve, where z₀ and
    z₁ are a non-event's and an event's influence in the row's cell.

    The mean is over all events. That is exact for their total, and can only overstate the variance
    of anything else.
    """

    tally: Completed

    @property
    def of_all(self) -> bool:
        return True

    def _factors(self) -> Floats:
        """The coefficients of a row's three terms, by cell."""
        turned, events = self.table[EVENT] - self.table[NONEVENT], self.tally.events
        mean = turned @ events / (events.sum() or 1)
        mean *= abs(mean) > 1e-12 * np.abs(turned).max()
        return np.stack([self.table[NONEVENT], turned, np.full(len(events), mean)])

    def of(self, rows: Rows) -> Floats:
        if rows.ending is None:  # the known rows, whose weights do this already
            return super().of(rows)
        factors, curve = self._factors(), self.tally.curve
        base, turned = factors[:2].take(self.tally.division.cells(rows), axis=1)
        values: Floats = (
            base + turned * curve.outcome(rows) + factors[2, 0] * curve.through_curve(rows)
        )
        return values

    def class_sums(self) -> Floats:
        factors, sums, unit = self._factors(), self.tally.sums, self.tally.unit
        return np.stack(
            [
                np.einsum("ic,isc->s", factors, sums[_SUM_W]),
                np.einsum("ic,isc->s", factors * unit, sums[_PRODUCTS[0]]),
                np.einsum("ic,jc,ijsc->s", factors * unit, factors * unit, sums[_PRODUCTS]),
            ]
        )


def on_cells(tally: Tally, table: Floats) -> CellInfluence:
    """The influence of a row of each class and cell, in either kind of tally."""
    if isinstance(tally, Completed):
        return CompletedInfluence(tally, table)
    return CellInfluence(tally, table)
