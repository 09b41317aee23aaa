"""The band table, and the expected calibration error over it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorecheck.design.intervals import crossing, holm
from scorecheck.design.proportions import ONE_CLUSTER
from scorecheck.estimate import Estimate
from scorecheck.measures.odds import without_rounding
from scorecheck.measures.stretch import Stretch
from scorecheck.questions.calibration import binomial


@dataclass(frozen=True)
class Band:
    """``rows``, ``events`` and the chance range are weighted; ``sampled_rows`` is not."""

    low: float
    high: float
    one_value: bool
    rows: float
    events: float
    expected: float
    predicted: float
    observed: Estimate
    ratio: Estimate
    sampled_rows: int
    verified_share: float
    lower_bound: bool
    chance_low: float = math.nan
    chance_high: float = math.nan
    p_value: float = math.nan
    adjusted_p_value: float = math.nan
    jeffreys_p_value: float = math.nan
    reason: str | None = None  # why a p-value is missing


def band_table(stretches: Sequence[Stretch]) -> list[Band]:
    bands = [_band(each) for each in stretches]
    adjusted = holm([band.p_value for band in bands])
    return [replace(band, adjusted_p_value=p) for band, p in zip(bands, adjusted, strict=True)]


def _band(stretch: Stretch) -> Band:
    amount = stretch.sums.tally().amount
    band = Band(
        stretch.low,
        stretch.high,
        stretch.one_value,
        amount(stretch.mass),
        amount(stretch.events),
        stretch.expected,
        stretch.predicted,
        stretch.observed(),
        stretch.ratio(),
        round(stretch.sums.rows.sum()),
        stretch.verified_share,
        stretch.mostly_unverified,
    )
    if math.isnan(stretch.rows):
        return replace(band, reason=ONE_CLUSTER if stretch.known else band.observed.reason)
    rows, chance = stretch.rows, stretch.predicted
    low, high = binomial.central_range(rows, chance, stretch.banded.level)
    band = replace(
        band,
        chance_low=amount(low * (stretch.mass / rows)),
        chance_high=amount(high * (stretch.mass / rows)),
        jeffreys_p_value=jeffreys(stretch),
    )
    count = stretch.count
    if stretch.rate < chance:
        if stretch.mostly_unverified:
            reason = "the events that are missing may be among the unverified rows"
            return replace(band, reason=reason)
        count = min(stretch.credited_count, rows * chance)
    test = _ExactTest(count, rows, chance, binomial.two_sided_p(count, rows, chance))
    # Under a design the rate alone has other effective rows than its gap to the prediction.
    observed = (
        test.held_to(band.observed, chance) if stretch.banded.design.simple else band.observed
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


def jeffreys(stretch: Stretch) -> float:
    return binomial.jeffreys_p(stretch.count, stretch.rows, stretch.predicted)


@dataclass(frozen=True)
class CalibrationError:
    """The row-weighted mean gap over the bands, and its mean for a calibrated model."""

    value: float
    by_chance: float
    bands: int
    binning: str


def calibration_error(stretches: Sequence[Stretch], binning: str) -> CalibrationError:
    held = [each for each in stretches if each.known]
    total = sum(each.mass for each in held)
    value = (
        sum(abs(without_rounding(each.events - each.expected, each.events)) for each in held)
        / total
    )
    by_chance = sum(
        # A band inside one cluster is one observation.
        each.mass / total * binomial.mean_absolute_gap(max(1.0, each.rows), each.predicted)
        for each in held
    )
    return CalibrationError(value, by_chance, len(stretches), binning)
