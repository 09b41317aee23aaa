"""How many events a study needs. Each variance here is for one event, and falls as 1 / events."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, crossing, difference_limits
from scorecheck.design.pseudo_event import Sizes, pseudo_event_limits
from scorecheck.design.variance import Variance

# The default interval's room for unseen events varies between samples, which costs more
# power than its mean does. Set by simulation.
_ROOM_COUNTS = 1.4


def binormal_variance(auc: float, nonevents_per_event: float) -> float:
    """Obuchowski's variance of an AUC for normal scores of equal spread, with its published
    rounded constants, so that results equal pROC's."""
    a = 1.414 * NormalDist().inv_cdf(auc)
    return 0.0099 * math.exp(-(a**2) / 2) * (5 * a**2 + 8 + (a**2 + 8) / nonevents_per_event)


def events_for_precision(variance: float, half_width: float, level: float) -> float:
    return variance * (critical_value(level) / half_width) ** 2


@dataclass(frozen=True)
class TwoAreas:
    """Two AUCs on the same rows, the lower first, with their variances. ``sizes`` are the effective
    non-events and events that one event brings."""

    areas: tuple[float, float]
    variances: tuple[float, float]
    sizes: Sizes

    def hurdle(self, variance: float, events: float, level: float) -> float:
        """The gain, of this variance, whose default interval just clears zero. Its room for unseen
        events falls as 1 / events, so it counts most where the scores are alike."""
        sizes = self.sizes[0] * events, self.sizes[1] * events

        def interval(area: float, own: float) -> Estimate:
            squares = 0.0, own / events
            sums = Variance(squares, squares, 0.0, (0, 0), 0)
            return Estimate(area, *pseudo_event_limits(area, sums, sizes, sizes, math.inf, level))

        lower, higher = map(interval, self.areas, self.variances)
        product = 2 * math.sqrt(math.prod(self.variances))
        correlation = min(max((sum(self.variances) - variance) / product, -1), 1)
        below = higher.value - lower.value - difference_limits(higher, lower, correlation)[0]
        normal = critical_value(level) * math.sqrt(variance / events)
        return normal + _ROOM_COUNTS * (below - normal)


@dataclass(frozen=True)
class Effect:
    """A difference to detect in a two-sided test, and its variance if absent and if present.
    With ``between``, it must also clear the default interval of a comparison."""

    size: float
    null_variance: float
    variance: float
    between: TwoAreas | None = None

    def events(self, power: float, level: float) -> float:
        reach = self._hurdle(level) + NormalDist().inv_cdf(power) * math.sqrt(self.variance)
        enough = least = (reach / self.size) ** 2
        while self.power(enough, level) < power - 1e-9:
            enough *= 2
        return crossing(lambda events: self.power(events, level) >= power, least, enough)

    def power(self, events: float, level: float) -> float:
        hurdle = self._hurdle(level) / math.sqrt(events)
        if self.between:
            hurdle = max(hurdle, self.between.hurdle(self.variance, events, level))
        return NormalDist().cdf((self.size - hurdle) / math.sqrt(self.variance / events))

    def _hurdle(self, level: float) -> float:
        return critical_value(level) * math.sqrt(self.null_variance)
