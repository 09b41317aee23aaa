"""The four counts of a confusion matrix, and an interval for any function of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.core.estimate import Estimate
from scorecheck.design.completed import Completed, on_cells
from scorecheck.design.influence import CellInfluence
from scorecheck.design.intervals import NO_VARIATION, TOO_FEW_UNITS, critical_value, mover
from scorecheck.design.unseen import Count, Part, Weights
from scorecheck.design.variance import Variance
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally

TP, FP, FN, TN = range(4)


@dataclass(frozen=True, eq=False)
class Matrix:
    """A confusion matrix, from a tally and the share of each cell that is ``flagged``. ``parts``
    are TP, FP, FN and TN, and ``counts`` the same with their allowance for unsampled heavy rows.

    Under a fixed alert budget a new alert pushes another out. ``displaced`` has the true and the
    false alerts that a row of each cell pushes out. Cells that are not ``counted`` are left out.
    """

    tally: Tally
    flagged: Floats
    weights: Weights
    parts: list[Part]
    counts: list[Count]
    unseen_event: float
    displaced: tuple[Floats, Floats] | None = None
    counted: Bools | None = None

    @staticmethod
    def of(tally: Tally, flagged: Floats, weights: Weights, unseen_event: float) -> "Matrix":
        sides = np.array([flagged, 1 - flagged]).T
        tables = np.array([tally.sum_w / tally.unit, tally.square, tally.rows]) @ sides
        nonevents, events = (
            [Part(*e) for e in side] for side in tables.transpose(1, 2, 0).tolist()
        )
        tp, fn = weights.within_class(EVENT, events)
        fp, tn = weights.within_class(NONEVENT, nonevents)
        parts = [events[0], nonevents[0], events[1], nonevents[1]]
        counts = [tp, fp, fn, tn]
        for position in () if weights.unweighted else (TP, FP, FN, TN):
            # The other class on the same side of the threshold shows how heavy a row can be.
            beside = nonevents[position // 2], events[position // 2]
            possible = weights.possible(EVENT if position in (TP, FN) else NONEVENT, beside)
            heaviest = max(possible, unseen_event * (position == FN))
            counts[position] = counts[position]._replace(heaviest=heaviest)
        return Matrix(tally, flagged, weights, parts, counts, unseen_event)

    def influence(self, slopes: Sequence[float]) -> CellInfluence:
        """The delta method, from a statistic's derivatives by the four counts in ``tally.unit``."""
        tp, fp, fn, tn = (each / self.tally.unit for each in slopes)
        table = np.array([[fp, tn], [tp, fn]]) @ np.array([self.flagged, 1 - self.flagged])
        if self.displaced:
            table += self.displaced[0] * (fn - tp) + self.displaced[1] * (tn - fp)
        return on_cells(self.tally, table if self.counted is None else table * self.counted)


def interval_of_counts(
    value: float,
    change: Callable[[int, float], float],
    slopes: Sequence[float],
    matrix: Matrix,
    variance: Variance,
    level: float,
) -> Estimate:
    """An interval for a function of the four counts that holds when one of them is 0. Each count
    gets Poisson score limits, scaled by the design effect, and MOVER combines their effects.

    ``change(i, step)`` is the change in the value when count i moves, and ``slopes`` are its
    derivatives.
    """
    if math.isnan(variance.sandwich):
        return Estimate(value, reason=TOO_FEW_UNITS)
    independent = sum(e.square * slope**2 for e, slope in zip(matrix.parts, slopes, strict=True))
    inflation = variance.sandwich / independent if independent > 1e-20 * variance.sandwich else 1.0
    below: list[float] = []
    above: list[float] = []
    if isinstance(matrix.tally, Completed) and inflation > 1:
        # The variance from censoring is not in proportion to a count, so it is added, not scaled.
        added = critical_value(level, variance.df) * math.sqrt(variance.sandwich - independent)
        inflation, below, above = 1.0, [added], [added]
    shift = critical_value(level) ** 2 * max(inflation, 1.0) / 2
    student = critical_value(level, variance.df) * math.sqrt(inflation)
    for position, count in enumerate(matrix.counts):
        half_width, down = student * math.sqrt(count.square), shift * count.step
        up = max(down, shift * count.heaviest)
        moves = [change(position, up + math.hypot(up, half_width)), 0.0]
        fall = math.hypot(down, half_width) - down
        # A count cannot pass 0, so a limit beyond it is carried on in a straight line.
        if within := min(fall, 0.9 * count.sum_w):
            moves.append(change(position, -within) * fall / within)
        below.append(-min(moves))
        above.append(max(moves))
    (low, high), se = mover(value, below, above), math.sqrt(variance.sandwich)
    if not low < high:
        return Estimate(value, se=se, reason=NO_VARIATION)
    return Estimate(value, low, high, se, level, "MOVER, score limits")
