"""The effective sample size of a proportion, and Wilson's and exact limits on it."""

import math
from dataclasses import replace
from typing import NamedTuple

from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, widened
from scorecheck.design.unseen import Count, Part
from scorecheck.design.variance import Variance

ONE_CLUSTER = "an interval needs these rows in at least 2 clusters"
_FAR_HEAVIER = 2.5 + 1e-9  # so that rounding does not decide for a ratio of just 2.5
_STRAY = 5  # rows of the rarer outcome; the study "measures" checks it with blind clusters


def wilson_limits(share: float, rows: float, level: float) -> tuple[float, float]:
    pull = critical_value(level) ** 2 / max(rows, 1e-100)  # a budget can hold a sliver of one row
    half_width = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    # Each limit is written so that it is exactly 0 or 1 when the share is.
    low = share**2 / (share + pull / 2 + half_width)
    high = 1 - (1 - share) ** 2 / (1 - share + pull / 2 + half_width)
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


def independent_rows(hits: Count, misses: Count) -> float:
    """The number of equally weighted rows that would pin a proportion as well as these.

    Half a row is added to each side first. Without it, a queue whose down-sampled false alarms
    all happened to be left out would seem as certain as if none had been sampled away.
    """
    if hits.step == misses.step == 1 and (hits.square, misses.square) == (hits.sum_w, misses.sum_w):
        return hits.sum_w + misses.sum_w  # exactly, which the division below is not
    (hit, hit_square), (miss, miss_square) = (
        (each.sum_w + each.step / 2, each.square + each.step**2 / 2) for each in (hits, misses)
    )
    weight = (miss / hit * hit_square + hit / miss * miss_square) / (hit + miss)
    return (hits.sum_w + misses.sum_w) / weight


class ClusterCount(NamedTuple):
    """The clusters that hold some rows: how many, and Kish's effective number."""

    clusters: int
    effective: float


class Share(NamedTuple):
    """What the effective size of a proportion starts from. Amounts are in ``Rows.unit``."""

    value: float
    sum_w: float
    rows: float  # if they were independent, and their residual were the binomial one
    binomial: float  # the sum of squares of that residual
    cluster_weight: float = (
        math.inf
    )  # where all rows agree, the mass in which the absent outcome would come
    unseen: float = 0.0  # what rows that the sample lacks could add to the actual residual's


def effective_rows(
    share: Share, found: Variance, cluster_count: ClusterCount | None, level: float
) -> float:
    """A proportion's sample size (Korn and Graubard), from the spread of its actual residual,
    which clusters, a fixed prevalence, a prediction or an estimated cutoff set apart from the
    binomial one. Clusters never raise it, and it is NaN if the rows lie in one."""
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
    """The size at which Wilson's limits leave as much room as if all rows agreed and each cluster
    were one. A few stray misses do not show that no cluster is ever missed whole; more of them
    show ever better how misses fall, and the room shrinks with their number."""
    z_squared = critical_value(level) ** 2
    clusters *= max(min(share, 1 - share) * rows / _STRAY, 1.0)
    limit = clusters / (clusters + z_squared)
    beyond = max(share, 1 - share) - limit
    return z_squared * limit * (1 - limit) / beyond**2 if beyond > 0 else math.inf
