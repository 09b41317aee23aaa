"""Tests of several grades at once: the chi-square, and pairs in the wrong order."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.error_rate import Share
from scorecheck.core.wording import number
from scorecheck.design import design_of
from scorecheck.design.influence import IsEvent, Probability
from scorecheck.design.proportions import ONE_CLUSTER
from scorecheck.design.two_by_two import fisher_p, fisher_z
from scorecheck.engine.view import View
from scorecheck.measures.band_range import BandRange
from scorecheck.measures.odds import without_rounding
from scorecheck.measures.strata import Strata
from scorecheck.questions.calibration.significance import LEAST_EXPECTED
from scorecheck.questions.grades.shape import ChiSquare

_FOR_NEIGHBORS = 0.8  # of the allowed error; pairs further apart share the rest
_SURE = 0.25  # standard deviations from the critical value, well beyond the error of fisher_z
_MOST_TABLES = 10_000


async def chi_square(
    view: View, score: str, scale: Strata, ranges: Sequence[BandRange]
) -> ChiSquare:
    """With a degree of freedom for each grade, since the predictions were not fitted to these rows.
    Clusters that tie the grades together leave fewer (Rao and Scott's second-order correction), and
    since they also estimate its variance, the statistic is then referred to an F distribution."""
    from scipy.special import chdtrc, fdtrc

    held = {name: each for name, each in zip(scale.names, ranges, strict=True) if each.known}
    if any(math.isnan(each.rows) for each in held.values()):
        return ChiSquare(reason=f"for each grade, {ONE_CLUSTER}")
    if any(e.rate != e.predicted for e in held.values() if e.predicted in (0, 1)):
        return ChiSquare(math.inf, len(held), 0.0, "a grade was certain, and wrong")
    if not (held := {name: each for name, each in held.items() if 0 < each.predicted < 1}):
        return ChiSquare(reason="every probability is 0 or 1")
    statistic = sum(
        e.rows * without_rounding(e.rate - e.predicted, e.rate) ** 2 / _variance(e.predicted)
        for e in held.values()
    )
    scatter = await _scatter(view.everyone, score, scale, held)
    df, reason = len(held) / scatter, None
    fewest = min(each.rows * min(each.predicted, 1 - each.predicted) for each in held.values())
    if fewest < LEAST_EXPECTED:
        reason = f"unreliable, because a grade expects only {number(fewest)} of its rarer outcome"
    p_value = chdtrc(df, statistic / scatter)
    if (design := design_of(view)).why_dependent:
        _, effective_clusters = await design.sizes()
        p_value = fdtrc(df, max(effective_clusters - 1, 1), statistic / len(held))
    return ChiSquare(statistic, df, float(p_value), reason)


def _variance(chance: float) -> float:
    return chance * (1 - chance)


async def _scatter(view: View, score: str, scale: Strata, held: dict[str, BandRange]) -> float:
    """How many times the variance that the statistic would have if the grades were independent."""
    design = design_of(view)
    if not design.why_dependent:
        return 1.0

    residuals = {
        name: (IsEvent() - Probability(score) * (each.events / each.expected)) * (1 / view.unit)
        for name, each in held.items()
    }
    products: Floats = await design.covariance(
        [(view.part(scale.partition, name), [each]) for name, each in residuals.items()]
    )
    spread = np.sqrt(products.diagonal().clip(1e-12))
    correlations = products / np.outer(spread, spread)
    np.fill_diagonal(correlations, 1)
    return float(np.square(correlations).sum() / len(held))


def inversions(scale: Strata, ranges: Sequence[BandRange], rate: Share) -> Iterator[list[str]]:
    """Pairs whose safer grade has the higher rate, by Fisher's test on effective rows."""
    from scipy.special import ndtri

    named = zip(scale.names, ranges, strict=True)
    held = {name: each for name, each in named if not math.isnan(each.rows_of_rate)}
    names, count = list(held), len(held)
    rates = np.array([each.rate for each in held.values()])
    verified = np.array([each.verified_share for each in held.values()])
    neighbors = rate.portion(_FOR_NEIGHBORS).among(count - 1) if count > 2 else rate
    apart = rate.portion(1 - _FOR_NEIGHBORS).among(math.comb(max(count - 1, 0), 2))

    @cache
    def effective_rows(share: Share) -> Floats:
        return np.array([each.at_level(share.strict_level).rows_of_rate for each in held.values()])

    exact_p = lru_cache(_MOST_TABLES)(fisher_p)
    for i, safer in enumerate(names):
        # The riskier grade's unverified rows may hold events as its verified ones do.
        lower = i + 1 + np.flatnonzero(rates[i] * verified[i + 1 :] > rates[i + 1 :])
        for share, riskier in ((neighbors, lower[lower == i + 1]), (apart, lower[lower > i + 1])):
            if not len(riskier):
                continue
            rows = effective_rows(share)
            events, others = rates * rows, verified * rows
            tables = events[i], rows[i] - events[i], events[riskier], (others - events)[riskier]
            # The exact test is slow, so an approximation settles the pairs that are not close.
            excess = fisher_z(*tables) + ndtri(share.alpha)
            is_sure = (np.abs(excess) > _SURE) & (np.minimum(tables[0], tables[3]) >= 1)
            fails = is_sure & (excess > 0)
            fails[~is_sure] = [
                share.rejects(exact_p(events[i], rows[i], events[j], others[j]))
                for j in riskier[~is_sure]
            ]
            yield from ([safer, names[j]] for j in riskier[fails])
