"""Search a measure's periods for a change, and allow for the search.

Three families of contrasts are tried: every tail against the periods before it (a lasting step),
short runs against all other periods (a passing change), and a straight line (a steady trend). Each
family's largest standardized difference is judged against the same search in noise, and so is the
best of the three, which spends no error rate twice on what they have in common.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.error_rate import Share
from scorecheck.questions.periods.contrasts import (
    Contrasts,
    PeriodRanges,
    Series,
    Trend,
    runs,
    tails,
)

_ROUNDS = 8
_MOST_CONTRASTS = 2000  # for all draws of a round at once
_POWER = 0.9
# How tails, runs and the trend share the error rate. Set by benchmarks/evidence/over_time.py.
_PORTIONS = (0.15, 0.1, 0.75)
# What a range's squared statistic pays for having chosen its dates, as in Akaike's criterion.
_PRICE_OF_DATES = 2.0
_TINY = 1e-9


@dataclass(frozen=True)
class PeriodChange:
    """Periods ``start`` up to but not including ``stop``, against the others. Of a ``steady``
    change, ``outside`` and ``inside`` are where its line begins and ends.

    ``p_value`` and the limits of ``inside - outside`` allow for the whole search. ``detectable``
    is about the lasting fall, halfway through, that would be found 9 times in 10.
    """

    start: int
    stop: int
    lasting: bool
    steady: bool
    inside: float
    outside: float
    se: float
    low: float
    high: float
    p_value: float
    detectable: float

    def within(self, bounds: tuple[float, float]) -> "PeriodChange":
        """A line that leaves the measure's range is flattened until its ends lie in it."""
        inside, outside = (min(max(e, bounds[0]), bounds[1]) for e in (self.inside, self.outside))
        if not self.steady or (inside, outside) == (self.inside, self.outside):
            return self
        factor = (inside - outside) / (self.inside - self.outside)
        se, low, high = (factor * each for each in (self.se, self.low, self.high))
        return replace(self, inside=inside, outside=outside, se=se, low=low, high=high)


class _Candidate(NamedTuple):
    p_value: float
    fit: float
    family: int
    position: int


def strongest_change(
    series: Series, level: float, seed: int, *, fall: float, rise: float, scores: int = 1
) -> PeriodChange | None:
    """The change that fits best, or None if nothing varies.

    ``fall`` and ``rise`` are the parts of the error rate, 1 - level, to spend on each direction.
    So many ``scores`` share them, which has no say in how and when the change is said to have come.
    """
    count, steps = len(series.values), tails(series)
    if not steps.errors.min() > 1e-12 * np.abs(series.values).max():
        return None
    families = [steps, runs(series), Trend(series)] if count > 2 else [steps]
    noise, candidates = _Noise(families, seed), []
    for index, family in enumerate(families):
        for sign, part in ((-1, fall), (1, rise)):
            best = _first_largest(sign * family.statistics)
            statistic = float(sign * family.statistics[best])
            fit = statistic * abs(statistic) - _PRICE_OF_DATES * isinstance(family, PeriodRanges)
            p_value = Share(level, part).adjusted(noise.p_value(index, statistic))
            candidates.append(_Candidate(p_value, round(fit, 8), index, best))
    # Of the changes beyond chance, the one that fits best says how and when it came.
    beyond = [each for each in candidates if each.p_value < 1 - level]
    ranges = [each for each in candidates if isinstance(families[each.family], PeriodRanges)]
    chosen = min(beyond or ranges, key=lambda each: (-each.fit, each.p_value))
    family, best = families[chosen.family], chosen.position
    share, least = Share(level).among(scores), min(each.p_value for each in candidates)
    # Where only another shape passes among all scores, the limits are those of this score alone.
    alpha = 1 - level if least < share.alpha <= chosen.p_value else share.alpha
    down, up = (noise.critical(chosen.family, alpha * each) for each in (fall, rise))
    difference, se = float(family.differences[best]), float(family.errors[best])
    start, stop, inside, outside = _describe(family, best)
    return PeriodChange(
        start,
        stop,
        stop == count,
        isinstance(family, Trend),
        inside,
        outside,
        se,
        difference - up * se,
        difference + down * se,
        share.adjusted(least),
        _detectable(steps, noise, share.alpha * fall),
    )


def _describe(family: Contrasts, position: int) -> tuple[int, int, float, float]:
    """Its start and stop, and the measure inside and outside."""
    values, shares = family.series.values, family.series.shares
    if isinstance(family, Trend):
        first, last = shares @ values + family.differences[0] * family.places[[0, -1]]
        return 0, len(values), float(last), float(first)
    assert isinstance(family, PeriodRanges)
    start, stop = map(int, family.ends[position])
    within = (np.arange(len(values)) >= start) & (np.arange(len(values)) < stop)
    inside, outside = (float(np.average(values[e], weights=shares[e])) for e in (within, ~within))
    return start, stop, inside, outside


def _detectable(steps: PeriodRanges, noise: "_Noise", chance: float) -> float:
    """The smallest step halfway through that its own tail, or else the line, would show."""
    series, halfway = steps.series, _first_largest(-np.abs(steps.sizes - 0.5))
    size = _errors_needed(noise.critical(0, chance), series.units) * steps.errors[halfway]
    if isinstance(line := noise.families[-1], Trend):
        seen = line.of((np.arange(len(series.values)) >= steps.ends[halfway, 0]) * 1.0)[0]
        reach = _errors_needed(noise.critical(len(noise.families) - 1, chance), series.units)
        size = min(size, reach * line.errors[0] / seen)
    return float(size)


def _errors_needed(critical: float, units: float) -> float:
    """The size x, in standard errors, of a change that is found with the wanted power.

    A change inflates the variance, so that the statistic never passes sqrt(units). This solves
    x - z = critical * sqrt(1 + x^2 / units). One unit goes to the mean.
    """
    z, slack = NormalDist().inv_cdf(_POWER), 1 - critical**2 / units
    if critical**2 >= units - 1:
        return math.inf
    return (z + math.sqrt(z**2 + slack * (critical**2 - z**2))) / slack


def _first_largest(values: Floats) -> int:
    """Rounding, which differs between sources, must not choose among equals."""
    return int(np.argmax(values >= values.max() - _TINY))


class _Noise:
    """The search in one direction, in draws without any change (Westfall and Young's min-p).

    Bonferroni's bound takes over in the far tail, which the draws do not reach.
    """

    def __init__(self, families: Sequence[Contrasts], seed: int) -> None:
        self.families = families
        self.portions = _PORTIONS if len(families) > 1 else (1.0,)
        shares, rng = families[0].series.shares, np.random.default_rng(seed)
        found: list[list[Floats]] = [[] for _ in families]
        at_once = 750 if len(shares) <= 24 else 250  # more, where they cost next to nothing
        for _ in range(_ROUNDS):
            draws = rng.standard_normal((len(shares), at_once)) * np.sqrt(shares)[:, None]
            draws -= shares[:, None] * draws.sum(axis=0)
            for family, largest in zip(families, found, strict=True):
                errors = np.sqrt(family.balance)[:, None]
                # A few draws at a time, or the runs of many periods would take much memory.
                several = np.array_split(draws, 1 + len(errors) // _MOST_CONTRASTS, axis=1)
                statistics = (family.sums(some) / errors for some in several)
                largest.append(np.hstack([(e.max(axis=0), -e.min(axis=0)) for e in statistics]))
        drawn = [np.ravel(each) for each in found]
        self.largest = [np.sort(each) for each in drawn]
        chances = np.empty((len(drawn), len(drawn[0])))
        for index, each in enumerate(drawn):  # looked up in order, which is several times faster
            chances[index, each.argsort()] = self._alone(index, self.largest[index])
        self.best = np.sort(chances.min(axis=0))

    def _alone(self, family: int, statistics: Floats) -> Floats:
        """The chance that one family reaches each statistic, over its portion of the error rate."""
        from scipy.special import ndtr

        largest = self.largest[family]
        drawn = (len(largest) - largest.searchsorted(statistics) + 1) / (len(largest) + 1)
        bound = len(self.families[family].balance) * ndtr(-statistics)
        chances: Floats = np.minimum(drawn, bound) / self.portions[family]
        return chances

    def p_value(self, family: int, statistic: float) -> float:
        alone = float(self._alone(family, np.array([statistic]))[0])
        drawn = (self.best.searchsorted(alone * (1 + _TINY)) + 1) / (len(self.best) + 1)
        return min(float(drawn), alone)

    def critical(self, family: int, chance: float) -> float:
        """The statistic above which ``p_value`` is below this."""
        if rank := self._rank(chance):
            chance = max(chance, float(self.best[rank - 1]) * (1 - _TINY))
        chance *= self.portions[family]
        bound = -NormalDist().inv_cdf(chance / len(self.families[family].balance))
        rank = self._rank(chance)
        return min(bound, float(self.largest[family][-rank])) if rank else bound

    def _rank(self, chance: float) -> int:
        return math.ceil(chance * (len(self.best) + 1)) - 1
