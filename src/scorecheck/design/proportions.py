"""The effective sample size of a proportion, and Wilson's and exact limits on it."""

import math
from dataclasses import replace
from typing import NamedTuple

from scorecheck.core.arrays import Array
from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, widened
from scorecheck.design.unseen import Count, Part
from scorecheck.design.variance import Variance

ONE_CLUSTER = "an interval needs these to lie in at least 2 clusters"
_FAR_HEAVIER = 2.5 + 1e-9  # so that rounding does not decide for a ratio of just 2.5
_STRAY = 5  # rows of the rarer outcome; the study "measures" checks it with blind clusters


def wilson_limits(share: float, rows: float, level: float) -> tuple[float, float]:
    """Wilson's score limits, (p + s/2 ± √(s p (1 - p) + s²/4)) / (1 + s), where s is the squared
    normal quantile over the sample size."""
    shift = critical_value(level) ** 2 / max(rows, 1e-100)  # a budget can hold a sliver of one row
    half_width = math.sqrt(shift * share * (1 - share) + shift**2 / 4)
    # Each limit is written so that it is exactly 0 or 1 when the share is.
    low = share**2 / (share + shift / 2 + half_width)
    high = 1 - (1 - share) ** 2 / (1 - share + shift / 2 + half_width)
    return low, high


def exact_limits(share: float, rows: float, level: float) -> tuple[float, float]:
    """Clopper and Pearson's limits."""
    from scipy.special import betaincinv

    hits, misses, tail = share * rows, (1 - share) * rows, (1 - level) / 2
    low = float(betaincinv(hits, misses + 1, tail)) if share > 0 else 0.0
    high = float(betaincinv(hits + 1, misses, 1 - tail)) if share < 1 else 1.0
    return low, high


def with_few_heavy_misses(found: Estimate, hits: Part, misses: Part) -> Estimate:
    """Where misses weigh far more than hits, one or two of them can be most of the estimate.
    Wilson's upper limit is then too low, and the exact Poisson limit of the misses takes over."""
    from scipy.special import gammaincinv

    if found.level is None or not misses.typical > _FAR_HEAVIER * hits.typical > 0:
        return found
    fewest = float(gammaincinv(misses.sum_w / misses.typical, (1 - found.level) / 2))
    return replace(found, high=max(found.high, hits.sum_w / (hits.sum_w + fewest * misses.typical)))


def effective_size(weights: Array) -> float:
    """Kish's effective sample size, (Σw)² / Σw²."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def independent_rows(hits: Count, misses: Count) -> float:
    """The effective sample size of a weighted proportion of independent rows: p (1 - p) over its
    linearization variance.

    Half a row is added to each side first. Otherwise a sample that happened to hold none of the
    down-sampled false alarms would seem as precise as a complete one.
    """
    if hits.step == misses.step == 1 and (hits.square, misses.square) == (hits.sum_w, misses.sum_w):
        return hits.sum_w + misses.sum_w  # exactly, which the division below is not
    (hit, hit_square), (miss, miss_square) = (
        (each.sum_w + each.step / 2, each.square + each.step**2 / 2) for each in (hits, misses)
    )
    weight = (miss / hit * hit_square + hit / miss * miss_square) / (hit + miss)
    return (hits.sum_w + misses.sum_w) / weight


class ClusterCount(NamedTuple):
    """The number of clusters that hold some rows, and Kish's effective number of them."""

    clusters: int
    effective: float


class ObservedShare(NamedTuple):
    """A weighted proportion p, and what its effective sample size needs, in ``Rows.unit``."""

    value: float
    sum_w: float
    rows: float  # the effective sample size under independence
    binomial: float  # Σw²(y - p)²
    cluster_weight: float = math.inf  # where p is 0 or 1, the mean for the absent outcome
    unseen: float = 0.0  # what unsampled heavy rows could add to the variance


def effective_rows(
    share: ObservedShare, found: Variance, cluster_count: ClusterCount | None, level: float
) -> float:
    """Korn and Graubard's effective sample size: the size under independence, times the binomial
    variance over the variance ``found``. Clusters, a fixed prevalence, a prediction or an estimated
    cutoff make the two differ. Clusters never raise it, and with one cluster it is NaN."""
    variance = sum(found.of_rows)
    if cluster_count:
        if cluster_count.clusters < 2:
            return math.nan
        if share.value in (0, 1):
            # Nothing here shows how alike a cluster's rows are.
            return min(share.rows, max(cluster_count.effective, share.sum_w / share.cluster_weight))
        found = found.among(cluster_count.clusters)
        variance = max(variance, widened(found.sandwich, found.df, level))
    # One more row's worth on both sides: a handful of rows cannot show a small variance.
    one = (share.sum_w / share.rows) ** 2
    return share.rows * ((share.binomial + one) / (variance + share.unseen + one))


def most_rows_in_clusters(share: float, clusters: float, rows: float, level: float) -> float:
    """A cap on the effective sample size for p near 0 or 1: Wilson's limit stays as far out as that
    for k successes in k clusters. A few scattered misses do not show that no cluster is ever missed
    whole. Beyond ``_STRAY`` misses, k grows in proportion to them."""
    z_squared = critical_value(level) ** 2
    clusters *= max(min(share, 1 - share) * rows / _STRAY, 1.0)
    limit = clusters / (clusters + z_squared)
    beyond = max(share, 1 - share) - limit
    return z_squared * limit * (1 - limit) / beyond**2 if beyond > 0 else math.inf
