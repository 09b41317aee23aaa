"""The rows as a few thousand weighted points on the log-odds scale.

One pass keeps the weight, mean and variance of each class in each cell of a fine grid. Two points
with those moments stand for the cell in any smooth sum, with an error of the third order in the
cell's width. So a logistic fit needs no further reading of the rows.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.engine.view import View, shared
from scorecheck.kernels.sums import moments_by, moments_on_grid
from scorecheck.measures.odds import log_odds_of, logit, max_log_odds
from scorecheck.reduce.axis import Axis, to_probability
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows

_CELLS = 4096  # of equal width, over the log-odds that occur within _EVEN_REACH of zero
_EVEN_LIMIT = 32.0
_TAIL_CELLS = 512  # on each side, ever wider; the outermost holds probabilities of exactly 0 or 1
_TAIL_CELLS_PER_E_FOLD = 64
_SIZE = _CELLS + 2 * _TAIL_CELLS
_FARTHEST = 1e30  # in cell widths; keeps a spline's powers finite
_ROUNDING = 1e-9  # a variance below this, in squared cell widths, is that of a tie


@dataclass(frozen=True, eq=False)
class Points:
    """Weighted pseudo-observations with finite log-odds, in no particular order."""

    log_odds: Floats
    event: Bools
    sum_w: Floats
    cell: Ints  # rises with the log-odds

    def __len__(self) -> int:
        return len(self.sum_w)


@dataclass(frozen=True, eq=False)
class Grid:
    """``moments`` has shape (3, slots), for the slots (2 * cell + event) that hold rows.

    ``certain`` is the weight with a probability of exactly 0 or 1, indexed [event, probability].
    """

    low: float
    width: float
    slots: Ints
    moments: Floats
    square_moments: Floats
    certain: Floats

    @cached_property
    def points(self) -> Points:
        """What stands for the rows in a sum weighted by ``Rows.sum_w``."""
        return self._points(self.moments)

    @cached_property
    def square_points(self) -> Points:
        """What stands for the rows in a sum weighted by ``Rows.square``."""
        return self._points(self.square_moments)

    @property
    def cell_sum_w(self) -> Floats:
        """Of every cell, the two that hold probabilities of 0 and 1 included."""
        sum_w = np.bincount(self.slots >> 1, self.moments[0], _SIZE).astype(np.float64)
        sum_w[[0, -1]] = self.certain.sum(axis=0)
        return sum_w

    def sum_w_between(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """These rising edges, moved to the nearest between cells, and the non-events and events in
        each bin. Rows beyond the outer edges count in the outer bins."""
        steps = np.unique(np.round((log_odds - self.low) / self.width).clip(0, _CELLS))
        steps = steps if len(steps) > 1 else steps + np.array([0, 1])
        bins = steps[1:-1].searchsorted((self.slots >> 1) - _TAIL_CELLS, "right")
        sum_w = np.zeros((2, len(steps) - 1))
        np.add.at(sum_w, (self.slots & 1, bins), self.moments[0])
        sum_w[:, 0] += self.certain[:, 0]
        sum_w[:, -1] += self.certain[:, 1]
        return self.low + steps * self.width, sum_w

    def _points(self, moments: Floats) -> Points:
        used = moments[0] > 0
        (sum_w, first, second), slots = moments[:, used], self.slots[used]
        mean = first / sum_w
        variance = second / sum_w - mean**2
        varied = variance > _ROUNDING * np.maximum(mean**2, 1)
        deviation = np.sqrt(variance * varied)
        center = (slots >> 1) - _TAIL_CELLS + mean
        positions = np.concatenate([center - deviation, (center + deviation)[varied]])
        sum_w = sum_w / (1 + varied)
        slots = np.concatenate([slots, slots[varied]])
        return Points(
            self.low + positions * self.width,
            (slots & 1).astype(bool),
            np.concatenate([sum_w, sum_w[varied]]),
            slots >> 1,
        )


@dataclass(frozen=True)
class SumOnGrid(Pass[tuple[Bins, ...]]):
    """Use ``SumOnGrid.over(score, axis, clip)``, and give its result to ``grid``."""

    score: str
    low: float
    width: float
    clip: float | None

    @staticmethod
    def over(score: str, axis: Axis, clip: float | None = None) -> "SumOnGrid":
        ends = np.array([axis.least, axis.most], dtype=np.float64)
        if axis.scale != "logit":
            ends = logit(to_probability(ends, axis.scale))
        farthest = min(_EVEN_LIMIT, max_log_odds(clip))
        low, high = np.clip(ends, -farthest, farthest)
        width = 2.0 ** math.ceil(math.log2(max(high - low, 1e-6) / (_CELLS - 4)))
        return SumOnGrid(score, (math.floor(low / width) - 1) * width, width, clip)

    def locate(self, rows: Rows) -> tuple[Ints, Floats]:
        """Each row's cell, and its position from that cell's start, in widths."""
        position = log_odds_of(rows, self.score, self.clip) - self.low
        with np.errstate(over="ignore"):
            position *= 1 / self.width
        if position.min() < 0 or position.max() >= _CELLS:
            cell = self._cells_with_tails(position, log_odds_of(rows, self.score, self.clip))
        else:
            cell = position.astype(np.int64)
        position -= cell
        cell += _TAIL_CELLS
        return cell, position

    def run(self, rows: Rows) -> tuple[Bins, ...]:
        return self.summed(rows, [rows.sum_w] if rows.weight is None else [rows.sum_w, rows.square])

    def summed(self, rows: Rows, weights: Iterable[Array | None]) -> tuple[Bins, ...]:
        """Three moments for each of these weightings of the rows."""
        log_odds, located = log_odds_of(rows, self.score, self.clip), None
        sums: list[Bins] = []
        for weight in weights:
            even = None
            if located is None:  # what the even grid could not take once, it cannot take again
                even = moments_on_grid(log_odds, self.low, self.width, _CELLS, rows.event, weight)
            if even is None:
                cell, position = located = located or self.locate(rows)
                sums += Bins.moments(2 * cell + rows.event, position, weight, 2 * _SIZE)
            else:
                sums += [Bins(2 * _SIZE, np.pad(each, 2 * _TAIL_CELLS), None) for each in even]
        return tuple(sums)

    def in_parts(self, rows: Rows, part: Ints, parts: int) -> list[tuple[Bins, ...]]:
        """Three moments of the weight in each of several parts, given each row's part."""
        cell, position = self.locate(rows)
        index = (part.astype(np.int64) * _SIZE + cell) * 2 + rows.event
        sums = moments_by(index, position, rows.sum_w, parts * 2 * _SIZE).reshape(3, parts, -1)
        return [tuple(Bins(2 * _SIZE, e, None) for e in sums[:, each]) for each in range(parts)]

    def _cells_with_tails(self, position: Floats, log_odds: Floats) -> Ints:
        """Also makes ``position`` finite, in place."""
        outside = np.flatnonzero((position < 0) | (position >= _CELLS))
        above, certain = position[outside] > 0, np.isinf(log_odds[outside])
        far = np.where(certain, 0, np.clip(position[outside], -_FARTHEST, _FARTHEST))
        beyond = np.abs(far - _CELLS * above) * self.width / _EVEN_LIMIT
        steps = np.minimum(np.log1p(beyond) * _TAIL_CELLS_PER_E_FOLD, _TAIL_CELLS - 2)
        steps = np.where(certain, _TAIL_CELLS - 1, steps).astype(np.int64)
        position[outside] = 0
        cell = position.astype(np.int64)
        cell[outside] = np.where(above, _CELLS + steps, -1 - steps)
        position[outside] = far
        return cell

    def grid(self, sums: tuple[Bins, ...]) -> Grid:
        table: Array = np.stack([each.dense() for each in sums])
        certain = np.stack([table[0, :2], table[0, -2:]], axis=1)
        slots = np.flatnonzero(table[0, 2:-2]) + 2
        return Grid(self.low, self.width, slots, table[:3, slots], table[-3:, slots], certain)


@shared
async def log_odds_grid(view: View, score: str, clip: float | None = None) -> Grid:
    summing = SumOnGrid.over(score, view.axis(score), clip)
    return summing.grid(await view.run_unshared(summing))
