"""The integrated calibration index (ICI), with limits that can reach zero.

Noise adds to a mean of absolute gaps, so Wald's or the bootstrap's limits would always leave out
the ICI of true probabilities.
"""

import math
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design import design_of
from scorecheck.design.influence import Summed
from scorecheck.design.intervals import TOO_FEW_UNITS, critical_value, crossing
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.kernels.splines import basis
from scorecheck.measures.odds import expit
from scorecheck.measures.probabilities import not_probability
from scorecheck.measures.quantiles import quantile_of_sorted
from scorecheck.questions.calibration import fits
from scorecheck.questions.calibration.grid import Grid
from scorecheck.questions.calibration.smooth import smooth_gap
from scorecheck.questions.calibration.smooth_band import OnSpline
from scorecheck.reduce.rows import Rows

_METHOD = "test inversion on the smooth curve"
_DRAWS = 500
_CELLS_IN_A_BIN = 64


@dataclass(frozen=True, eq=False)
class _OnMeanGap(OnSpline):
    """A row moves the ICI through the fit, and by its own gap."""

    ici: float
    sum_w: float

    def of(self, rows: Rows) -> Floats:
        def own_gaps() -> Floats:
            log_odds, finite, rate, _ = self.fitted(rows)
            gaps = self._gap(
                rows.probability(self.score) if self.clip is None else expit(log_odds), rate
            )
            return gaps if finite is None else gaps * finite

        return super().of(rows) + rows.once((_OnMeanGap, self.spline), own_gaps)

    def own_gap(self, log_odds: Floats) -> Floats:
        return self._gap(expit(log_odds), self.chance(log_odds))

    def _gap(self, predicted: Floats, rate: Floats) -> Floats:
        return (np.abs(rate - predicted) - self.ici) / self.sum_w

    def _at(self, log_odds: Floats, event: Array | bool) -> Floats:
        return super()._at(log_odds, event) + self.own_gap(log_odds)


async def ici(view: View, score: str) -> Estimate:
    """The upper limit is one-sided Wald's, which convexity makes safe. The lower is the least
    multiple of the fitted gaps that, with noise, could give so large an ICI."""
    if reason := not_probability(view, score):
        return undefined(reason)
    spline, grid = await gather(fits.spline(view, score), fits.clipped_grid(view, score))
    if isinstance(spline, str):
        return undefined(spline)
    points, value = grid.points, smooth_gap(grid.points, spline).ici
    sum_w, fitted = float(points.sum_w.sum()), spline.rate(points.log_odds)
    gaps = (fitted - expit(points.log_odds)) * points.sum_w / sum_w
    weights = fitted * (1 - fitted) * points.sum_w / sum_w
    gradients = basis(points.log_odds, spline.knots) * weights[:, None]
    # Orthonormal directions, which stay sound where the coefficients are ill-determined.
    directions, triangle = np.linalg.qr(gradients / np.sqrt(weights.clip(1e-300))[:, None])
    directions *= np.sqrt(weights / sum_w)[:, None] * np.where(np.diag(triangle) < 0, -1, 1)

    async def half_width(signs: Floats) -> float:
        lever = spline.covariance @ (signs @ gradients)
        influence = _OnMeanGap(score, view.options.clip, spline, lever, {}, value, sum_w)
        return await _half_width(view, grid, influence, float(np.sum((signs @ directions) ** 2)))

    # The true gaps' signs are unknown. A gap of one sign throughout is the least certain.
    widths = await gather_all(map(half_width, (np.sign(gaps), np.ones(len(gaps)))))
    if not (widths[1] > 0 and math.isfinite(sum(widths))):
        return Estimate(value, reason=TOO_FEW_UNITS)
    margin, z = max(widths), critical_value(view.level)

    bins = np.unique(points.cell // _CELLS_IN_A_BIN, return_inverse=True)[1]
    binned = np.array([np.bincount(bins, each) for each in directions.T])
    noise = _normal_draws(len(binned)) @ binned * (margin / z / math.sqrt(weights.sum() / sum_w))
    rate = float(fitted @ points.sum_w / sum_w)
    binned_gaps = np.asarray(np.bincount(bins, gaps), float)
    low = value * _least_multiple(binned_gaps, noise, rate, view.level)
    # As in Wilson's interval, more events would also vary more.
    skew = margin**2 / (2 * min(rate, 1 - rate))
    high = min(value + skew + math.hypot(skew, margin), 1.0)
    return Estimate(value, low, high, level=view.level, method=_METHOD)


async def _half_width(view: View, grid: Grid, influence: _OnMeanGap, of_fit: float) -> float:
    design, points = design_of(view), grid.points
    own = influence.own_gap(points.log_odds)
    assumed = of_fit + float((points.sum_w * own) @ own)
    robust = await design.sandwich(Summed(influence, partial(influence.sums_on, grid, view.unit)))
    raised = partial(influence.with_unseen_rows, grid, view.unit)
    variance = await design.against_model(robust, assumed, raised)
    return critical_value(view.level, robust.df if robust else math.inf) * math.sqrt(variance)


def _least_multiple(gaps: Floats, noise: Floats, rate: float, level: float) -> float:
    total, observed, ones = gaps.sum(), np.abs(gaps).sum(), np.ones(len(gaps))

    def is_enough(multiple: float) -> bool:
        true_rate = rate - (1 - multiple) * total
        spread = math.sqrt(max(1.0, true_rate * (1 - true_rate) / (rate * (1 - rate))))
        drawn = noise + multiple / spread * gaps
        sizes = np.sort(np.abs(drawn, out=drawn) @ ones)
        return bool(spread * quantile_of_sorted(sizes, (1 + level) / 2) >= observed)

    return 0.0 if is_enough(0) else crossing(is_enough, 0, 1, 36)


@cache
def _normal_draws(dimensions: int) -> Floats:
    """Fixed, in opposite pairs, and with exactly the identity for their covariance."""
    drawn = np.random.default_rng(0).standard_normal((_DRAWS, dimensions))
    half = np.linalg.qr(drawn)[0] * math.sqrt(_DRAWS)
    return np.concatenate([half, -half])
