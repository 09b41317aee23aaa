"""What a paper's calibration figure needs: the smooth curve's limits, and the risks' histogram."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.design import design_of
from scorecheck.design.influence import Influence
from scorecheck.design.intervals import critical_value
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.kernels.splines import basis
from scorecheck.measures.odds import expit, logit
from scorecheck.measures.quantiles import weighted_quantiles
from scorecheck.measures.shape import Distribution
from scorecheck.questions.calibration import fits
from scorecheck.questions.calibration.grid import Grid
from scorecheck.questions.calibration.line import OnFit
from scorecheck.questions.calibration.shape import Smooth
from scorecheck.questions.calibration.smooth import Spline, curve_log_odds
from scorecheck.reduce.rows import Rows

_ANCHORS = 34  # points at which the design's widening is found; between them it is good to 1%
_BINS = 40
_RARE = 0.1  # below this mean risk, bins are even on a logarithmic axis


class _Fitted(NamedTuple):
    """The curve at a batch's rows. ``gradients`` are their residuals times each basis column."""

    log_odds: Floats
    finite: Bools | None
    rate: Floats
    gradients: Floats


def _combined(factors: Floats, columns: Floats) -> Floats:
    """Not by BLAS, whose threads would compete with those of the reading."""
    return np.asarray(np.einsum("i,ij->j", factors, columns))


@dataclass(frozen=True, eq=False)
class OnSpline(OnFit):
    """``lever`` is the inverse information times the basis at one point of the curve."""

    spline: Spline
    lever: Floats
    known: dict[bytes, tuple[Floats, Floats]]  # shared, since every point asks about the same grid

    def of(self, rows: Rows) -> Floats:
        return _combined(self.lever, self.fitted(rows).gradients)

    def fitted(self, rows: Rows) -> _Fitted:
        def fit() -> _Fitted:
            log_odds, finite = self._finite(rows)
            columns = basis(log_odds, self.spline.knots).T
            rate = expit(_combined(self.spline.coefficients, columns))
            columns *= rows.event - rate if finite is None else (rows.event - rate) * finite
            return _Fitted(log_odds, finite, rate, columns)

        return rows.once(self.spline, fit)

    def chance(self, log_odds: Floats) -> Floats:
        return self._basis_and_rate(log_odds)[1]

    def leverage(self, log_odds: Floats) -> Floats:
        return self._basis_and_rate(log_odds)[0] @ self.lever

    def _basis_and_rate(self, log_odds: Floats) -> tuple[Floats, Floats]:
        if (key := log_odds.tobytes()) not in self.known:
            self.known[key] = basis(log_odds, self.spline.knots), self.spline.rate(log_odds)
        return self.known[key]


@dataclass(frozen=True)
class _Gradient(Influence):
    """A row's residual times one column of the basis. Every point's influence is made of these."""

    fit: OnSpline
    column: int

    def of(self, rows: Rows) -> Floats:
        return self.fit.fitted(rows).gradients[self.column, :]


async def smooth_curve(view: View, score: str) -> Smooth | None:
    """Pointwise Wald limits on the log-odds scale, with the sandwich variance under a design."""
    spline, grid = await gather(fits.spline(view, score), fits.clipped_grid(view, score))
    if isinstance(spline, str):
        return None
    along = curve_log_odds(grid.points)
    columns = basis(along, spline.knots)
    levers = columns @ spline.covariance
    variance = (levers * columns).sum(axis=1).clip(1e-300)
    if design_of(view).simple:
        half_width = critical_value(view.level) * np.sqrt(variance)
    else:
        at = np.linspace(0, len(along) - 1, _ANCHORS).round().astype(int)
        factors = await _factors(view, score, spline, levers[at], variance[at])
        half_width = np.interp(np.arange(len(along)), at, factors) * np.sqrt(variance)
    fitted = columns @ spline.coefficients
    return Smooth(*map(expit, (along, fitted, fitted - half_width, fitted + half_width)))


async def _factors(
    view: View, score: str, spline: Spline, levers: Floats, assumed: Floats
) -> list[float]:
    """How many of the model's own standard errors the limits lie away, at each of some points."""
    design, clip, grid = design_of(view), view.options.clip, await fits.clipped_grid(view, score)
    fit = OnSpline(score, clip, spline, levers[0], {})
    gradients = [_Gradient(fit, each) for each in range(levers.shape[1])]
    residuals = await design.residuals((None, *gradients), None, 1)
    everybody = np.zeros((len(gradients) + 1, 2, 1))
    everybody[0] = 1 / view.unit
    factors = []
    known: dict[bytes, tuple[Floats, Floats]] = {}
    for lever, own in zip(levers, assumed, strict=True):
        influence = OnSpline(score, clip, spline, lever, known)
        amounts = np.append(0.0, lever)[:, None, None] * np.ones((2, 1))
        estimated, _ = residuals.variance(influence.sums_on(grid, view.unit), amounts, everybody)
        raised = partial(influence.with_unseen_rows, grid, view.unit)
        variance = await design.against_model(estimated, own, raised)
        factors.append(critical_value(view.level, estimated.df) * np.sqrt(variance / own or np.nan))
    return factors


def risk_histogram(grid: Grid) -> Distribution:
    """Exact amounts. The outer bins also hold the few rows that lie far out."""
    points, total = grid.points, grid.points.sum_w.sum() + grid.certain.sum()
    logarithmic, edges = False, np.linspace(0, 1, _BINS + 1)
    if len(points):
        expected = points.sum_w @ expit(points.log_odds) + grid.certain[:, 1].sum()
        least = weighted_quantiles(points.log_odds, points.sum_w, (0.002,))[0]
        low, high = expit(np.array([least, points.log_odds.max() + grid.width]).clip(-25, 25))
        logarithmic = bool(expected < _RARE * total)
        low = max(low, high * 1e-7)
        edges = (np.geomspace if logarithmic else np.linspace)(low, high, _BINS + 1)
    log_odds, (nonevents, events) = grid.sum_w_between(logit(edges))
    edges = expit(log_odds)
    if not logarithmic:
        edges[0] *= not grid.certain[:, 0].any()
        edges[-1] = 1.0 if grid.certain[:, 1].any() else edges[-1]
    return Distribution(edges, events, nonevents, logarithmic)
