"""A smooth curve of the risk over a score's ranks, fitted to many samples at once."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.kernels.splines import KNOTS, knot_count
from scorecheck.measures.odds import expit
from scorecheck.reduce.tally import EVENT, NONEVENT

# Ridge penalties, which keep the fit finite where the score separates the classes.
_ON_LEVEL, _ON_SLOPE, _ON_BENDS = 1e-6, 0.02, 1.0
_LONGEST_STEP, _SETTLED, _MOST_STEPS = 2.0, 0.03, 30


def normal_scores(weights: Floats) -> Floats:
    """The normal quantile of each cell's middle rank."""
    ranks = ((np.cumsum(weights) - weights / 2) / weights.sum()).clip(1e-12, 1 - 1e-12)
    return np.array(list(map(NormalDist().inv_cdf, ranks.tolist())))


@dataclass(frozen=True, eq=False)
class RiskSpline:
    """A logistic restricted cubic spline. ``basis`` has a row for each cell, and its columns are
    orthonormal over an even mix of the classes.

    All ``counts`` are effective rows, shaped (samples, 2, cells) with non-events first.
    """

    basis: Floats
    start: Floats

    @staticmethod
    def over(scores: Floats, counts: Floats) -> "RiskSpline":
        """For cells at these normal scores, from one sample that has both classes."""
        totals = counts.sum(axis=1)
        mix = (counts / totals[:, None]).mean(axis=0)
        quantiles = KNOTS[knot_count(totals.min() + 1e-6)]
        knots = np.interp(quantiles, np.cumsum(mix) - mix / 2, scores)
        cubes = np.maximum(scores[:, None] - knots, 0) ** 3
        bends = (cubes[:, :-1] - cubes[:, -1:]) / np.maximum(knots[-1] - knots[:-1], 1e-9)
        columns: list[Floats] = []
        for raw in (np.ones(len(scores)), scores, *(bends[:, :-1] - bends[:, -1:]).T):
            rest = raw - sum(each * (mix @ (each * raw)) for each in columns)
            if (norm := np.sqrt(mix @ rest**2)) > 1e-6:
                columns.append(rest / norm)
        level = np.zeros(len(columns))
        level[0] = np.log(totals[EVENT] / totals[NONEVENT])
        basis = np.column_stack(columns)
        return RiskSpline(basis, RiskSpline(basis, level)._coefficients(counts[None])[0])

    def log_odds(self, counts: Floats) -> Floats:
        return self._coefficients(counts) @ self.basis.T

    def step_statistic(self, counts: Floats, risk: Floats, cells: Ints) -> Floats:
        """Rao's score statistic for a rise in the risk at a cell, signed like a normal deviate."""
        above = np.arange(len(self.basis)) >= cells[:, None]
        rows = counts.sum(axis=1)
        weights = rows * risk * (1 - risk)
        shared = (weights * above) @ self.basis
        explained = np.linalg.solve(self._information(weights), shared[..., None])[..., 0]
        variance = (weights * above).sum(axis=1) - (shared * explained).sum(axis=1)
        excess = ((counts[:, EVENT] - rows * risk) * above).sum(axis=1)
        statistic: Floats = excess / np.sqrt(np.maximum(variance, 1e-9))
        return statistic

    @property
    def _penalty(self) -> Floats:
        return np.array([_ON_LEVEL, _ON_SLOPE, *[_ON_BENDS] * 3])[: len(self.start)]

    def _information(self, weights: Floats) -> Floats:
        size = len(self.start)
        products = (self.basis[:, :, None] * self.basis[:, None]).reshape(-1, size * size)
        return (weights @ products).reshape(-1, size, size) + np.diag(self._penalty)

    def _coefficients(self, counts: Floats) -> Floats:
        """By Newton's method."""
        rows, at = counts.sum(axis=1), np.tile(self.start, (len(counts), 1))
        for _ in range(_MOST_STEPS):
            risk = expit(at @ self.basis.T)
            gradient = (counts[:, EVENT] - rows * risk) @ self.basis - self._penalty * at
            information = self._information(rows * risk * (1 - risk))
            step = np.linalg.solve(information, gradient[..., None])[..., 0]
            length = np.sqrt(np.square(step).sum(axis=1, keepdims=True))
            at += step / np.maximum(length / _LONGEST_STEP, 1)
            if length.max() < _SETTLED:
                break
        return at
