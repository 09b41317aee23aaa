"""Fisher's test of two shares, exact or approximate, and limits for their ratio."""

import math

import numpy as np
from numpy.typing import ArrayLike

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate

LEAST_RATIO = 0.8  # a ratio between this and its inverse is too near 1 to be a finding
_FARTHEST = 38  # standard deviations, beyond which the normal density is 0 in a float
_NEARLY_NORMAL = 1e6


def fisher_p(count: float, rows: float, other_count: float, other_rows: float) -> float:
    """Fisher's exact test that the first rate is the higher. Counts may be fractions."""
    from scipy.special import gammaln, ndtr

    events, total = count + other_count, rows + other_rows
    mean = events * rows / total
    variance = mean * (other_rows / total) * (1 - events / total)
    if variance > _NEARLY_NORMAL:
        return float(ndtr((mean - count + 0.5) / math.sqrt(variance)))
    half_width = math.ceil(_FARTHEST * (math.sqrt(max(variance, 0)) + 5))
    moves = np.arange(-half_width, half_width + 1) + round(mean - count)
    table = np.array([count, rows - count, other_count, other_rows - other_count])
    cells = table[:, None] + np.array([[1], [-1], [-1], [1]]) * moves
    possible = (cells > -1).all(axis=0)
    logs = -gammaln(cells[:, possible] + 1).sum(axis=0)
    chances = np.exp(logs - logs.max())
    return float(chances[moves[possible] >= 0].sum() / chances.sum())


def fisher_z(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> Floats:
    """The normal score of Fisher's one-sided p-value for a / (a + b) against c / (c + d), positive
    where the first is the larger. Counts may be fractions, as effective ones are.

    It is Skovgaard's (1987) saddlepoint approximation: r + ln(u / r) / r, where r is the root of
    the deviance after half a count has been moved toward equality.
    """
    table = np.array(np.broadcast_arrays(a, b, c, d), np.float64)
    with np.errstate(all="ignore"):
        rows, columns = table[::2] + table[1::2], table[:2] + table[2:]
        expected = np.repeat(rows, 2, axis=0) * np.concatenate([columns, columns]) / rows.sum(0)
        side = np.sign(excess := table[0] - expected[0])
        step = side * (np.abs(excess) - 0.5)
        steps = np.array([step, -step, -step, step])
        moved, logs = expected + steps, np.log1p(steps / expected)
        root = np.sqrt(2 * (moved * logs).sum(axis=0))
        odds = np.abs(logs[0] - logs[1] - logs[2] + logs[3])
        curvature = logs.sum(axis=0) - np.log((1 / expected).sum(axis=0))
        log_u = odds / 2 + np.log(-np.expm1(-odds)) + curvature / 2
        score = (root + (log_u - np.log(root)) / root).clip(0)
    return np.where((np.abs(excess) > 0.5) & (root > 1e-3), side * score, 0.0)


def ratio_limits(first: Estimate, second: Estimate) -> tuple[float, float]:
    """For the ratio of two independent shares, from their own limits (Donner and Zou 2012)."""

    def lower(top: Estimate, bottom: Estimate) -> float:
        product, own = top.value * bottom.value, top.low * (2 * top.value - top.low)
        square = product**2 - own * bottom.high * (2 * bottom.value - bottom.high)
        return own / (product + math.sqrt(max(square, 0.0))) if own > 0 else 0.0

    inverse = lower(second, first)
    return lower(first, second), 1 / inverse if inverse else math.inf
