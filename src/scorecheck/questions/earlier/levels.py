"""One measure over many runs: its last good level, and whether it has stayed below that.

The verdict is a function of the runs alone, and remembers no earlier verdict. So it has the same
error rate at every run, and a chance alarm fades as further runs come in.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, difference_limits, two_sided_p
from scorecheck.questions.earlier.shape import RECORDED_LEVEL

# How bad each value of the measure is.
Badness: TypeAlias = Callable[[Floats], Floats]

# In standard errors: the gap at which runs are tried as two levels, and that at which they are two.
_TRIED, _APART = 2.0, 3.2
# How far a squared gap must also be above 2 log(runs), which chance alone reaches. A rise to a new
# good level needs more, since every later run would miss a level that luck had raised.
_PRICE_OF_A_CUT, _PRICE_OF_A_RISE = 3.0, 13.0
# Runs share rows if they differ by less than half of what chance gives, and clearly so.
_LEAST_OVERLAP, _P_OF_OVERLAP, _TAKEN_BACK = 2.0, 0.01, 0.35


class Level(NamedTuple):
    """The runs at the ``good`` level, and those judged against it, by their places. These are the
    newest alone unless it ``fell``. ``difference`` allows for the search."""

    good: list[int]
    latest: list[int]
    since: int
    before: Estimate
    now: Estimate
    difference: Estimate
    fell: bool
    p_value: float


@dataclass(frozen=True)
class Series:
    """``readings`` has each run's value and limits. Runs are pooled by ``weights``, which must not
    depend on the values, as their variances do."""

    readings: Floats
    weights: Floats
    badness: Badness

    @property
    def past_falls(self) -> list[int]:
        """The runs of the levels before the latest that were worse than a good one."""
        return self._sorted(())[1]

    def level(self, confidence: float, unfit: Collection[int] = ()) -> Level:
        """``unfit`` runs were worse in some other measure, so a rise in them is no good level: a
        model that breaks may well raise fewer false alarms."""
        good, latest = self._sorted(unfit)[0], self._stretches[-1]
        runs = [*good, *latest]
        share = Share(confidence)
        newest, dated = share.of("fell in the newest run"), share.of("fell at any date")
        at, p_value = self._search(runs, newest, dated)
        fell = bool(share.rejects(p_value))
        at = at if fell else len(runs) - 1
        before, now = (self._estimate(each, confidence) for each in (runs[:at], runs[at:]))
        gap, (low, high) = now.value - before.value, difference_limits(now, before, 0.0)
        wider = critical_value(newest.strict_level) / critical_value(confidence)
        if fell:  # so that the interval gives the search's p-value
            statistic = abs(self._gap(runs[:at], runs[at:]))
            wider = statistic / critical_value(1 - p_value) if p_value > 1e-12 else 1.0
        low, high = (gap + wider * (each - gap) for each in (low, high))
        method = "MOVER of pooled runs, allowing for the search"
        difference = Estimate(gap, low, high, math.hypot(before.se, now.se), confidence, method)
        since = runs[at - 1] + 1 if fell else runs[at]
        return Level(runs[:at], runs[at:], since, before, now, difference, fell, p_value)

    def _sorted(self, unfit: Collection[int]) -> tuple[list[int], list[int]]:
        """The runs before the latest level that were good and not outdone, and those that fell."""
        good: list[int] = []
        fallen: list[int] = []
        clear_rise = math.sqrt(2 * math.log(len(self.weights)) + _PRICE_OF_A_RISE)
        for stretch in self._stretches[:-1]:
            loss = self._gap(good, stretch) if good else 0.0
            if loss >= _TRIED:
                fallen += stretch
            elif loss > -_TRIED or 2 * sum(each in unfit for each in stretch) < len(stretch):
                good = stretch if -loss > clear_rise else good + stretch
        return good, fallen

    @cached_property
    def _stretches(self) -> list[list[int]]:
        """Binary segmentation. It cuts too readily at first, so as to find a passing fall."""
        stretches, pending = [], [list(range(len(self.weights)))]
        while pending:
            runs = pending.pop()
            gaps = np.abs(self._gaps(runs))
            if gaps.max(initial=0) > _TRIED:
                at = int(gaps.argmax()) + 1
                pending += [runs[at:], runs[:at]]
            else:
                stretches.append(runs)
        apart = max(_APART, math.sqrt(2 * math.log(len(self.weights)) + _PRICE_OF_A_CUT))
        while len(stretches) > 1:
            sums = np.array([self._terms[each].sum(axis=0) for each in stretches])
            gaps = np.abs(self._losses(sums[:-1], sums[1:]))
            if gaps[at := int(gaps.argmin())] > apart:
                break
            stretches[at : at + 2] = [stretches[at] + stretches[at + 1]]
        return stretches

    def _search(self, runs: list[int], newest: Share, dated: Share) -> tuple[int, float]:
        """How many of the runs come before the clearest fall, and its two-sided p-value."""
        losses, at = (gaps := self._gaps(runs)).clip(0), int(gaps.argmax())
        if len(self.weights) == 2:
            return 1, two_sided_p(losses[0])
        searched = two_sided_p(losses[at]) + 2 * _crossings(losses[at], self.weights)
        return at + 1, min(newest.adjusted(two_sided_p(losses[-1])), dated.adjusted(searched))

    @cached_property
    def _terms(self) -> Floats:
        """What each run adds to a pool. An interval's skew pools as a third moment does."""
        value, low, high = self.readings.T
        square, skew = (self.weights * (high - low) / 2) ** 2, (low + high) / 2 - value
        terms = self.weights, self.weights * value, square, square * self.weights * skew
        return np.column_stack([*terms, self.weights**2])

    @cached_property
    def _overlap(self) -> float:
        """About how many runs share each row, as those of a moving window do."""
        from scipy.special import chdtr

        value, low, high = self.readings.T
        errors = (high - low) / 2 / critical_value(RECORDED_LEVEL)
        steps = np.diff(value) / np.hypot(errors[1:], errors[:-1])
        ratio, df = float(np.mean(steps**2)), 2 / 3 * len(steps)  # successive steps share a run
        if ratio > 1 / _LEAST_OVERLAP or chdtr(df, df * ratio) > _P_OF_OVERLAP:
            return 1.0
        # Runs that only vary less than their intervals say take back half of each step.
        steps -= steps.mean()
        takes_back = steps[1:] @ steps[:-1] < -_TAKEN_BACK * (steps @ steps)
        return 1.0 if takes_back else 1 / max(ratio, 1 / len(value))

    def _pooled(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean, and the standard errors below it and above."""
        weight, total, square, skewed, spread = sums.T
        half = np.sqrt(square * np.minimum(weight**2 / spread, self._overlap)) / weight
        shift = np.clip(skewed / (square * weight), -half, half)
        critical = critical_value(RECORDED_LEVEL)
        return total / weight, (half - shift) / critical, (half + shift) / critical

    def _losses(self, earlier: Floats, later: Floats) -> Floats:
        """How much worse the later pools are, in standard errors."""
        (before, down, up), (now, below, above) = self._pooled(earlier), self._pooled(later)
        error = np.where(now < before, np.hypot(above, down), np.hypot(below, up))
        size = np.abs(now - before) / np.maximum(error, 1e-12)
        return np.where(self.badness(now) > self.badness(before), size, -size)

    def _gaps(self, runs: list[int]) -> Floats:
        """At each place between the runs, of all those after against all those before."""
        terms = self._terms[runs]
        return self._losses(terms.cumsum(axis=0)[:-1], terms[::-1].cumsum(axis=0)[-2::-1])

    def _gap(self, earlier: list[int], later: list[int]) -> float:
        return float(self._losses(*(self._terms[each].sum(axis=0) for each in (earlier, later))))

    def _estimate(self, runs: Sequence[int], level: float) -> Estimate:
        value, below, above = map(float, self._pooled(self._terms[runs].sum(axis=0)))
        low, high = value - critical_value(level) * below, value + critical_value(level) * above
        return Estimate(value, low, high, (below + above) / 2, level, "pooled runs")


def _crossings(statistic: float, weights: Floats) -> float:
    """The chance that noise first passes the statistic at some date after the first, by Siegmund's
    approximation."""
    from scipy.special import ndtr

    if statistic < 1:
        return 1.0
    odds = weights.cumsum()[:-1] / weights[::-1].cumsum()[-2::-1]
    apart = 1 - np.sqrt(odds[:-1] / odds[1:])  # one less the correlation of successive statistics
    half = np.maximum(statistic * np.sqrt(apart / 2), 1e-6)
    # Siegmund and Yakir's correction for a walk that moves in steps.
    overshoot = (ndtr(half) - 0.5) / half / (half * ndtr(half) + _density(half))
    return float(apart @ overshoot * statistic * _density(statistic))


def _density(at: Floats | float) -> Floats:
    return np.asarray(np.exp(-np.square(at) / 2) / math.sqrt(2 * math.pi))
