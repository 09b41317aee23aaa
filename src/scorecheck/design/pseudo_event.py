"""An interval for a mean of placement values, such as the AUC, that holds when a class is small.

A small sample often holds none of the events that a model misses, and no variance estimate can see
them. So each limit adds 0.3 of a pseudo-observation to each class, with the worst placement for
that limit. Under the Bayesian bootstrap's Dirichlet weights this gives a mean and a variance, and
the limit is a quantile of the Beta distribution that has them. docs/evidence has its coverage.
"""

import math
from dataclasses import replace
from typing import TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, widened
from scorecheck.design.variance import Variance
from scorecheck.reduce.totals import ClassTotal

PSEUDO_WEIGHT = 0.3
_FEW_EVENTS, _MANY_EVENTS = 100, 170  # set by the study "clusters"
_LEAST_SKEW = 0.1  # the pseudo-event covers this much

# The effective numbers of independent non-events and events.
Sizes: TypeAlias = tuple[float, float]


def pseudo_event_limits(
    value: float, variance: Variance, low_sizes: Sizes, high_sizes: Sizes, df: float, level: float
) -> tuple[float, float]:
    low = _lower(value, variance, low_sizes, df, level)
    return low, 1 - _lower(1 - value, variance, high_sizes, df, level)


def _lower(value: float, variance: Variance, sizes: Sizes, df: float, level: float) -> float:
    from scipy.special import betaincinv

    kept = [size / (size + PSEUDO_WEIGHT) / (1 + (PSEUDO_WEIGHT + 1) / size) for size in sizes]
    # A negative covariance shrinks with the squares, or it could cancel more than is left of them.
    mean, raised = value, 2 * max(variance.cross, variance.cross * math.sqrt(kept[0] * kept[1]))
    for size, squares, share in zip(sizes, variance.squares, kept, strict=True):
        pseudo = PSEUDO_WEIGHT / (size + PSEUDO_WEIGHT)
        mean *= 1 - pseudo
        raised += squares * share
        raised += value**2 * pseudo * (1 - pseudo) / (size + PSEUDO_WEIGHT + 1)
    # Where a few clusters carry the variance, it is itself uncertain.
    raised = widened(max(raised, 0.0), df, level)
    if not 0 < raised < mean * (1 - mean):
        return 0.0
    strength = mean * (1 - mean) / raised - 1
    return min(float(betaincinv(mean * strength, (1 - mean) * strength, (1 - level) / 2)), value)


def crowding(events: ClassTotal, variance: Variance) -> float:
    """The weight of the skewness correction: 0 where events are few or each has its own cluster,
    rising to 1 where many share each cluster."""
    few = (_MANY_EVENTS - events.effective_rows) / (_MANY_EVENTS - _FEW_EVENTS)
    return 1 - min(max(few, (variance.class_units[1] / (events.rows or 1)) ** 2), 1.0)


def with_odd_clusters(found: Estimate, variance: Variance, crowded: float) -> Estimate:
    """Move the limit on the skewed side out by Cornish and Fisher's term,
    skew · se · (2t² + 1) / 6, for the skewness beyond chance. Outlying clusters, such as those in
    which a model is blind, are often under-represented in a sample."""
    beyond = abs(variance.skew) - max(2 * math.sqrt(6) / variance.units, _LEAST_SKEW)
    if found.level is None or beyond * crowded <= 0:
        return found
    move = crowded * beyond * found.se * (2 * critical_value(found.level, variance.df) ** 2 + 1) / 6
    if variance.skew > 0:
        return replace(found, high=found.high + move)
    return replace(found, low=found.low - move)
