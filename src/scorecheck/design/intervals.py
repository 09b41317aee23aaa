"""Intervals and p-values from an estimate and its variance."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from statistics import NormalDist

from scorecheck.core.estimate import Estimate

TOO_FEW_UNITS = "an interval needs at least 2 independent observations or clusters"
NO_VARIATION = "the data shows no variation to build an interval on"


@lru_cache(maxsize=256)
def critical_value(level: float, df: float = math.inf) -> float:
    """The two-sided normal quantile, or Student's where the degrees of freedom are finite."""
    if math.isinf(df):
        return NormalDist().inv_cdf((1 + level) / 2)
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + level) / 2))


def widened(variance: float, df: float, level: float) -> float:
    """The variance times (Student's quantile / the normal one)², to give Student's limits."""
    if math.isinf(df):
        return variance
    return variance * (critical_value(level, df) / critical_value(level)) ** 2


def welch_df(parts: Iterable[tuple[float, float]]) -> float:
    """Welch and Satterthwaite's degrees of freedom, (Σv)² / Σ(v² / df), from pairs (v, df)."""
    parts = list(parts)
    total = sum(variance for variance, _ in parts)
    unevenness = sum((variance / total) ** 2 / df for variance, df in parts) if total else 0.0
    return float(1 / unevenness) if unevenness else math.inf


def two_sided_p(statistic: float, df: float = math.inf) -> float:
    if math.isinf(df):
        return math.erfc(abs(statistic) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(df, -abs(statistic)))


def wald(
    value: float,
    variance: float,
    level: float,
    *,
    df: float = math.inf,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    method: str = "influence",
) -> Estimate:
    """A normal or Student interval, cut at the bounds.

    A variance of zero gives no interval: a sample that shows no variation proves none.
    """
    if math.isnan(variance):
        return Estimate(value, reason=TOO_FEW_UNITS)
    se = math.sqrt(variance)
    if se <= 1e-13 * abs(value):
        return Estimate(value, se=se, reason=NO_VARIATION)
    half_width = critical_value(level, df) * se
    low, high = max(value - half_width, bounds[0]), min(value + half_width, bounds[1])
    return Estimate(value, low, high, se, level, method)


def gamma_interval(
    value: float, variance: float, df: float, level: float, unseen: float, share: float = 1.0
) -> Estimate:
    """Gamma limits for a sum of a few skewed amounts (Fay and Feuer 1997). The upper limit adds a
    ``share`` of one more amount, of size ``unseen``, to the mean and the variance."""
    from scipy.special import gammaincinv

    if math.isnan(variance):
        return Estimate(value, reason=TOO_FEW_UNITS)

    def quantile(mean: float, square: float, chance: float) -> float:
        if mean == 0 or square == 0:
            return mean
        return float(gammaincinv(mean / (square / mean), chance)) * (square / mean)

    tail, square = (1 - level) / 2, widened(variance, df, level)
    low = quantile(value, square, tail)
    high = quantile(value + share * unseen, square + share * unseen**2, 1 - tail)
    return Estimate(value, min(low, value), max(high, value), math.sqrt(variance), level, "gamma")


def mover(
    value: float, below: Sequence[float], above: Sequence[float], correlation: float = 0.0
) -> tuple[float, float]:
    """The method of variance estimates recovery (Zou and Donner 2008): limits for a sum, from each
    term's distances to its own limits, added in quadrature. ``correlation`` is that of the first
    two terms."""

    def margin(terms: Sequence[float]) -> float:
        first, second, *others = terms
        shared = second * correlation
        return math.hypot(first + shared, second * math.sqrt(1 - correlation**2), *others)

    return value - margin(below), value + margin(above)


def difference_limits(first: Estimate, second: Estimate, correlation: float) -> tuple[float, float]:
    """MOVER limits for first minus second."""
    below = (first.value - first.low, second.high - second.value)
    above = (first.high - first.value, second.value - second.low)
    return mover(first.value - second.value, below, above, -correlation)


def crossing(holds: Callable[[float], bool], low: float, high: float, steps: int = 60) -> float:
    """By bisection, the least number at which a condition holds. It must hold at ``high``."""
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
