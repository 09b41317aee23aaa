"""The calibration intercept and slope: logistic regressions of the outcome on the log-odds."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.design.influence import Influence
from scorecheck.design.unseen import with_unseen_rows
from scorecheck.measures.odds import expit, log_odds_of, without_rounding
from scorecheck.questions.calibration.grid import Grid, Points
from scorecheck.questions.calibration.regression import fit_logistic
from scorecheck.reduce.rows import Rows


@dataclass(frozen=True)
class OnFit(Influence):
    """A row's influence on a number from a logistic fit: its residual times a lever."""

    score: str
    clip: float | None

    @abstractmethod
    def chance(self, log_odds: Floats) -> Floats:
        """The fitted rate."""

    @abstractmethod
    def leverage(self, log_odds: Floats) -> Floats:
        """How far a residual of 1 moves the number."""

    def _finite(self, rows: Rows) -> tuple[Floats, Bools | None]:
        """The rows' log-odds with 0 for infinite ones; and which were finite, unless all were."""
        log_odds = log_odds_of(rows, self.score, self.clip)
        if log_odds.min() >= -1e30 and log_odds.max() <= 1e30:
            return log_odds, None
        finite = np.isfinite(log_odds)
        return np.where(finite, log_odds.clip(-1e30, 1e30), 0), finite

    def _at(self, log_odds: Floats, event: Array | bool) -> Floats:
        residual: Floats = event - self.chance(log_odds)
        return residual * self.leverage(log_odds)

    def sums_on(self, grid: Grid, unit: float) -> Floats:
        """What ``SumByClass`` would return."""
        points, squares = grid.points, grid.square_points
        scaled = self._at(squares.log_odds, squares.event) * unit
        return np.stack(
            [
                np.bincount(
                    points.event, points.sum_w * self._at(points.log_odds, points.event), 2
                ),
                np.bincount(squares.event, squares.sum_w * scaled, 2),
                np.bincount(squares.event, squares.sum_w * scaled**2, 2),
            ]
        )

    def with_unseen_rows(
        self, grid: Grid, unit: float, sandwich: float, nonevent: float, event: float
    ) -> float:
        raised = self._with_unseen_events(sandwich, grid, unit, event)
        return self._with_unseen_nonevents(raised, grid, nonevent, unit)

    def _with_unseen_events(self, sandwich: float, grid: Grid, unit: float, weight: float) -> float:
        """The variance, allowing for unseen events of this weight. The non-events show where heavy
        rows lie, and the fit what they would add on average. Most of that comes from the rare
        event with a low score, which a sample that overstates the slope has missed."""
        squares, others = grid.square_points, ~grid.square_points.event
        log_odds, square = squares.log_odds[others], squares.sum_w[others]
        chance, lever = self.chance(log_odds), self.leverage(log_odds) * unit
        implied, of_event = square * chance * lever**2, ((1 - chance) * lever) ** 2
        if not (likely := square * chance * of_event).any():
            return sandwich
        typical = square.sum() / (grid.points.sum_w[~grid.points.event].sum() / unit)
        one = weight * math.sqrt(likely @ of_event / likely.sum())
        return with_unseen_rows(sandwich, float(implied.sum() * weight / typical), one)

    def _with_unseen_nonevents(
        self, sandwich: float, grid: Grid, weight: float, unit: float
    ) -> float:
        """The variance, allowing for unseen non-events of this weight. The events show where
        they lie: (1 - p) / p of them beside each."""
        points = grid.points
        log_odds, sum_w = points.log_odds[points.event], points.sum_w[points.event] / unit
        chance, lever = self.chance(log_odds), self.leverage(log_odds) * unit
        implied = sum_w * chance * (1 - chance) * lever**2
        if not implied.any():
            return sandwich
        one = weight * math.sqrt(implied @ (chance * lever) ** 2 / implied.sum())
        return with_unseen_rows(sandwich, float(implied.sum()) * weight, one)


@dataclass(frozen=True)
class Coefficient(OnFit):
    """``line`` is the fitted intercept and slope, and ``lever`` the coefficient's row of their
    inverse information. ``variance`` is the model's own, for independent unweighted rows."""

    value: float
    variance: float
    line: tuple[float, float]
    lever: tuple[float, float]

    def of(self, rows: Rows) -> Floats:
        def fit() -> tuple[Floats, Floats]:
            log_odds, finite = self._finite(rows)
            residuals = rows.event - self.chance(log_odds)
            return log_odds, residuals if finite is None else residuals * finite

        log_odds, residuals = rows.once((Coefficient, self.score, self.clip, self.line), fit)
        return residuals * self.leverage(log_odds)

    def chance(self, log_odds: Floats) -> Floats:
        return expit(self.line[0] + self.line[1] * log_odds)

    def leverage(self, log_odds: Floats) -> Floats:
        return self.lever[0] + self.lever[1] * log_odds


def fit_intercept(points: Points, score: str, clip: float | None) -> Coefficient | str:
    """With the slope held at 1. Text is the reason why there is no fit."""
    if reason := _lacking(points):
        return reason
    fit = fit_logistic(np.ones((len(points), 1)), points.event, points.sum_w, points.log_odds)
    if fit is None:
        return "the probabilities are too close to 0 and 1 to fit an intercept"
    value, variance = without_rounding(float(fit.coefficients[0]), 1), float(fit.covariance[0, 0])
    return Coefficient(score, clip, value, variance, (value, 1.0), (variance, 0.0))


def fit_line(points: Points, score: str, clip: float | None) -> list[Coefficient] | str:
    """The joint intercept and the slope. Text is the reason why there is no fit."""
    if reason := no_slope(points):
        return reason
    design = np.column_stack([np.ones(len(points)), points.log_odds])
    fit = fit_logistic(design, points.event, points.sum_w)
    if fit is None:
        return "the score all but separates the classes, so no finite slope fits best"
    intercept, slope = (without_rounding(each, 1) for each in fit.coefficients.tolist())
    line = (intercept, slope)
    return [
        Coefficient(score, clip, line[i], row[i], line, (row[0], row[1]))
        for i, row in enumerate(fit.covariance.tolist())
    ]


def no_slope(points: Points) -> str | None:
    """Classes that meet in one cell of the grid, or in none, count as separated."""
    if reason := _lacking(points):
        return reason
    if points.cell.min() == points.cell.max():
        return "a slope needs at least 2 different probabilities between 0 and 1"
    events, others = points.cell[points.event], points.cell[~points.event]
    if others.max() <= events.min() or events.max() <= others.min():
        return "the score separates the classes perfectly, so no finite slope fits best"
    return None


def _lacking(points: Points) -> str | None:
    if not len(points):
        return "every probability is exactly 0 or 1, where the log-odds are infinite"
    if points.event.all() or not points.event.any():
        absent = "non-event" if points.event.all() else "event"
        return f"no {absent} has a probability strictly between 0 and 1"
    return None
