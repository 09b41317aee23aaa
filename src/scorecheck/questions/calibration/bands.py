"""The band table, and the expected calibration error over it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorecheck.core.error_rate import holm
from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import crossing
from scorecheck.design.proportions import ONE_CLUSTER
from scorecheck.measures.band_range import BandRange
from scorecheck.measures.odds import without_rounding
from scorecheck.questions.calibration import binomial
from scorecheck.questions.calibration.shape import Band, CalibrationError


def band_table(ranges: Sequence[BandRange]) -> list[Band]:
    bands = [_band(each) for each in ranges]
    adjusted = holm([band.p_value for band in bands])
    return [replace(band, adjusted_p_value=p) for band, p in zip(bands, adjusted, strict=True)]


def _band(band_range: BandRange) -> Band:
    amount = band_range.sums.tally().amount
    band = Band(
        band_range.low,
        band_range.high,
        band_range.one_value,
        amount(band_range.sum_w),
        amount(band_range.events),
        band_range.expected,
        band_range.predicted,
        band_range.observed(),
        band_range.ratio(),
        round(band_range.sums.rows.sum()),
        band_range.verified_share,
        band_range.mostly_unverified,
    )
    if math.isnan(band_range.rows):
        return replace(band, reason=ONE_CLUSTER if band_range.known else band.observed.reason)
    rows, chance = band_range.rows, band_range.predicted
    low, high = binomial.central_range(rows, chance, band_range.banded.level)
    band = replace(
        band,
        chance_low=amount(low * (band_range.sum_w / rows)),
        chance_high=amount(high * (band_range.sum_w / rows)),
        jeffreys_p_value=jeffreys(band_range),
    )
    count = band_range.count
    if band_range.rate < chance:
        if band_range.mostly_unverified:
            reason = "the events that are missing may be among the unverified"
            return replace(band, reason=reason)
        count = min(band_range.credited_count, rows * chance)
    test = _ExactTest(count, rows, chance, binomial.two_sided_p(count, rows, chance))
    # Under a design the rate alone has other effective rows than its gap to the prediction.
    observed = (
        test.held_to(band.observed, chance) if band_range.banded.design.simple else band.observed
    )
    return replace(band, observed=observed, ratio=test.held_to(band.ratio, 1), p_value=test.p_value)


@dataclass(frozen=True)
class _ExactTest:
    count: float
    rows: float
    chance: float
    p_value: float

    def held_to(self, found: Estimate, null: float) -> Estimate:
        """With the test's own limit on the side of the prediction, ``null``, where the two would
        disagree. Wilson's limits are approximate, and least sure with few events."""
        if found.level is None or not 0 < self.chance < 1:
            return found
        alpha, rate = 1 - found.level, self.count / self.rows
        if (accepted := self.p_value >= alpha) == (found.low <= null <= found.high):
            return found
        above = found.value > null
        ends = (float(not above), self.chance) if accepted else (self.chance, rate)
        limit = crossing(lambda e: binomial.two_sided_p(self.count, self.rows, e) >= alpha, *ends)
        limit, method = limit / self.chance * null, f"{found.method}, and the exact test's limit"
        low, high = (limit, found.high) if above else (found.low, limit)
        return replace(found, low=low, high=high, method=method)


def jeffreys(band_range: BandRange) -> float:
    return binomial.jeffreys_p(band_range.count, band_range.rows, band_range.predicted)


def calibration_error(ranges: Sequence[BandRange], binning: str) -> CalibrationError:
    held = [each for each in ranges if each.known]
    total = sum(each.sum_w for each in held)
    value = (
        sum(abs(without_rounding(each.events - each.expected, each.events)) for each in held)
        / total
    )
    by_chance = sum(
        # A band inside one cluster is one observation.
        each.sum_w / total * binomial.mean_absolute_gap(max(1.0, each.rows), each.predicted)
        for each in held
    )
    return CalibrationError(value, by_chance, len(ranges), binning)
