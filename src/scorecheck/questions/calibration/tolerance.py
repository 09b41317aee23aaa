"""How far an event rate may lie from its prediction, and how far it is shown to lie at most."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

from scorecheck.design.proportions import exact_limits
from scorecheck.measures.band_range import BandRange
from scorecheck.questions.calibration.binomial import at_least, at_most


@dataclass(frozen=True)
class Tolerance:
    """Events and non-events must both be within ``factor`` of their prediction, unless the
    probabilities err in the direction that is ``waived``."""

    factor: float = 1.0
    waived: str | None = None

    @property
    def strict(self) -> "Tolerance":
        return replace(self, factor=1.0)

    def rates(self, predicted: float) -> tuple[float, float]:
        rarer = min(predicted, 1 - predicted)
        low = max(rarer / self.factor, 1 - (1 - rarer) * self.factor)
        high = min(rarer * self.factor, 1 - (1 - rarer) / self.factor)
        if self.factor == 1:  # exactly, which the lines above are not
            low = high = predicted
        elif predicted > 0.5:
            low, high = 1 - high, 1 - low
        return 0.0 if self.waived == "too-high" else low, 1.0 if self.waived == "too-low" else high

    def p_value(self, band_range: BandRange) -> float:
        """For the hypothesis that the true rate is tolerated (Hodges and Lehmann 1954): the
        binomial tail at the nearer edge, Phi(-z), plus Phi(-z - d) for passing the other edge,
        d standard errors away. Without a tolerance that doubles the tail."""
        low, high = self.rates(band_range.predicted)
        if band_range.rate > high:
            tail = at_least(band_range.count, band_range.rows, high)
        elif band_range.rate < low and not band_range.mostly_unverified:
            tail = at_most(band_range.credited_count, band_range.rows, low)
        else:
            return 1.0
        if self.waived or not 0 < tail < 1:
            return tail
        width = 2 * math.sqrt(band_range.rows) * (math.asin(high**0.5) - math.asin(low**0.5))
        return min(tail + math.erfc((width - NormalDist().inv_cdf(tail)) / math.sqrt(2)) / 2, 1.0)

    def clarity(self, band_range: BandRange) -> float:
        """The log likelihood ratio against it. This still ranks where p-values reach 0."""
        low, high = self.rates(band_range.predicted)
        rate, nearest = band_range.rate, min(max(band_range.rate, low), high)
        pairs = ((rate, nearest), (1 - rate, 1 - nearest))
        divergence = sum(seen * math.log(seen / max(held, 1e-300)) for seen, held in pairs if seen)
        return float(
            f"{band_range.rows * divergence:.8g}"
        )  # so that equals tie in any order of rows

    def shown_in(self, band_range: BandRange) -> float:
        """The least factor at which two one-sided exact tests put the rate within it."""
        return self._covering(band_range, *self.limits(band_range))

    def limits(self, band_range: BandRange) -> tuple[float, float]:
        """Of the rate, each one-sided."""
        level = 2 * band_range.banded.level - 1
        low, high = (
            exact_limits(min(count / band_range.rows, 1.0), band_range.rows, level)[side]
            for side, count in enumerate((band_range.count, band_range.credited_count))
        )
        return low, high

    def shown_in_total(self, whole: BandRange) -> float:
        """From the interval of observed over expected, so that the two agree."""
        ratio, credit = whole.ratio(), (whole.credited_count - whole.count) / whole.rows
        low, high = ratio.low * whole.predicted, ratio.high * whole.predicted + credit
        return self._covering(whole, low, 1.0 if whole.rate == 1 else min(high, 1.0))

    def _covering(self, band_range: BandRange, low: float, high: float) -> float:
        """The least factor that tolerates all rates from ``low`` to ``high``."""
        predicted = band_range.predicted
        if predicted in (0, 1):  # no sample can bound a ratio to zero, but one row can refute it
            low = high = band_range.rate
        pairs = []
        if self.waived != "too-low":
            pairs += [(high, predicted), (1 - predicted, 1 - high)]
        if self.waived != "too-high":
            pairs += [(predicted, low), (1 - low, 1 - predicted)]
        if math.isnan(low + high):
            return math.inf
        return max(1.0 if a <= b else a / b if b else math.inf for a, b in pairs)
