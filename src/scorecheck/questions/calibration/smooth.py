"""A smooth reliability curve: logistic regression on a restricted cubic spline of the log-odds."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.kernels.splines import KNOTS, basis, knot_count
from scorecheck.measures.odds import expit
from scorecheck.measures.quantiles import weighted_quantiles
from scorecheck.questions.calibration.grid import Points
from scorecheck.questions.calibration.regression import fit_logistic
from scorecheck.questions.calibration.shape import SmoothGap

_SAME = 1e-7  # in log-odds


@dataclass(frozen=True, eq=False)
class Spline:
    knots: Floats  # log-odds; none for a straight line
    coefficients: Floats
    covariance: Floats  # the model's own

    @property
    def name(self) -> str:
        if not len(self.knots):
            return "logistic regression on the log-odds (too few events or values for a spline)"
        return f"restricted cubic spline of the log-odds with {len(self.knots)} knots"

    def rate(self, log_odds: Floats) -> Floats:
        return expit(basis(log_odds, self.knots) @ self.coefficients)


def fit_spline(points: Points, rarer_rows: float) -> Spline | None:
    """With fewer knots where the rarer class is small, or where more would give no finite fit."""
    most = knot_count(rarer_rows) if rarer_rows >= 15 else 0
    weights = _rows_and_information(points)
    for count in (*range(most, 2, -1), 0):
        knots = weighted_quantiles(points.log_odds, weights, KNOTS.get(count, ()))
        if (np.diff(knots) <= _SAME).any():
            knots = _knots_among_ties(points.log_odds, weights, count)
        if len(knots) == count and (
            fit := fit_logistic(basis(points.log_odds, knots), points.event, points.sum_w)
        ):
            return Spline(knots, fit.coefficients, fit.covariance)
    return None


def _knots_among_ties(log_odds: Floats, weights: Floats, count: int) -> Floats:
    """Distinct knots where a tie holds several quantiles, or none if the values are too few."""
    order = np.argsort(log_odds)
    firsts = np.flatnonzero(np.diff(log_odds[order], prepend=-np.inf) > _SAME)
    if len(firsts) < count:
        return np.empty(0)
    values, held = log_odds[order][firsts], np.add.reduceat(weights[order], firsts)
    # A large tie counts for one knot's share of the other rows.
    large = held > held.sum() / count * (1 + 1e-9)
    held[large] = held[~large].sum() / count
    steps = np.arange(count)
    places = values.searchsorted(weighted_quantiles(values, held, KNOTS[count]))
    return values[np.minimum(np.maximum.accumulate(places - steps), len(values) - count) + steps]


def _rows_and_information(points: Points) -> Floats:
    """In equal parts. Quantiles of the rows alone would leave most rare events in a tail."""
    information = points.sum_w * expit(-np.abs(points.log_odds))
    weights: Floats = points.sum_w / points.sum_w.sum() + information / (information.sum() or 1)
    return weights


def smooth_gap(points: Points, spline: Spline) -> SmoothGap:
    predicted = expit(points.log_odds)
    gaps = np.abs(spline.rate(points.log_odds) - predicted)
    gaps[gaps < 1e-12 * predicted] = 0
    median, ninetieth = weighted_quantiles(gaps, points.sum_w, (0.5, 0.9))
    mean = float(gaps @ (points.sum_w / points.sum_w.sum()))
    return SmoothGap(spline.name, mean, float(median), float(ninetieth))


def curve_log_odds(points: Points) -> Floats:
    """Where to trace the curve: not in the far tails, where it is only extrapolated."""
    ends = weighted_quantiles(points.log_odds, _rows_and_information(points), (0.02, 0.995))
    low, high = np.clip(ends, -25, 25)
    return np.linspace(low, high, 100)
