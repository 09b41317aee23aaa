"""An interval for a mean of placements that holds when one class is small.

A small sample often holds none of the events that a model misses, and no variance estimate can
see them. So each limit is computed as if each class held a fraction of one more member, placed
as badly for that limit as it can be. Members get Dirichlet weights, and the limit is read from
the Beta distribution with the resulting mean and variance. docs/evidence has its coverage.
"""

import math
from dataclasses import replace
from typing import TypeAlias

from scorecheck.design.intervals import critical_value, widened
from scorecheck.design.spread import Spread
from scorecheck.estimate import Estimate
from scorecheck.reduce.census import ClassTotal

PSEUDO_WEIGHT = 0.3
_FEW_EVENTS, _MANY_EVENTS = 100, 170  # set by the study "clusters"
_LEAST_SKEW = 0.1  # the pseudo-event covers this much

# The effective numbers of independent non-events and events.
Sizes: TypeAlias = tuple[float, float]


def pseudo_event_limits(
    value: float, spread: Spread, low_sizes: Sizes, high_sizes: Sizes, df: float, level: float
) -> tuple[float, float]:
    low = _lower(value, spread, low_sizes, df, level)
    return low, 1 - _lower(1 - value, spread, high_sizes, df, level)


def _lower(value: float, spread: Spread, sizes: Sizes, df: float, level: float) -> float:
    from scipy.special import betaincinv

    kept = [size / (size + PSEUDO_WEIGHT) / (1 + (PSEUDO_WEIGHT + 1) / size) for size in sizes]
    # A negative covariance shrinks with the squares, or it could cancel more than is left of them.
    mean, variance = value, 2 * max(spread.cross, spread.cross * math.sqrt(kept[0] * kept[1]))
    for size, squares, share in zip(sizes, spread.squares, kept, strict=True):
        pseudo = PSEUDO_WEIGHT / (size + PSEUDO_WEIGHT)
        mean *= 1 - pseudo
        variance += squares * share
        variance += value**2 * pseudo * (1 - pseudo) / (size + PSEUDO_WEIGHT + 1)
    # Where a few clusters carry the variance, it is itself uncertain.
    variance = widened(max(variance, 0.0), df, level)
    if not 0 < variance < mean * (1 - mean):
        return 0.0
    strength = mean * (1 - mean) / variance - 1
    return min(float(betaincinv(mean * strength, (1 - mean) * strength, (1 - level) / 2)), value)


def crowding(events: ClassTotal, spread: Spread) -> float:
    """From 0 where events are few or stand alone, to 1 where many share each cluster."""
    few = (_MANY_EVENTS - events.effective_rows) / (_MANY_EVENTS - _FEW_EVENTS)
    return 1 - min(max(few, (spread.holding[1] / (events.rows or 1)) ** 2), 1.0)


def with_odd_clusters(found: Estimate, spread: Spread, crowded: float) -> Estimate:
    """A few clusters far to one side, such as those in which a model is blind, may be fewer than
    their share. The limit on their side moves out by Cornish and Fisher's term for the skew that
    is beyond chance."""
    beyond = abs(spread.skew) - max(2 * math.sqrt(6) / spread.units, _LEAST_SKEW)
    if found.level is None or beyond * crowded <= 0:
        return found
    move = crowded * beyond * found.se * (2 * critical_value(found.level, spread.df) ** 2 + 1) / 6
    if spread.skew > 0:
        return replace(found, high=found.high + move)
    return replace(found, low=found.low - move)
