"""Is the gap between predicted and observed beyond both chance and the tolerance?

Both answers need evidence. "Miscalibrated" rejects that a range of probabilities is within the
tolerance. "Calibrated" rejects that the whole, any third, or any range that is clearly off, is
outside it.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate
from scorecheck.measures.band_range import BandRange, BandsUnderDesign
from scorecheck.questions.calibration.shape import MiscalibratedRange, Shown
from scorecheck.questions.calibration.spans import WHOLE, Spans
from scorecheck.questions.calibration.tolerance import Tolerance

Verdict: TypeAlias = Literal["calibrated", "miscalibrated", "cannot_tell"]
# Ranges, each with its part of the allowed error, or with its adjusted p-value.
Tests: TypeAlias = Mapping[BandRange, float]

# A sample is suspected from this factor in the odds.
_SAMPLED_ODDS = 3.0
# A sliver of an effective event gives such a factor, which bounds nothing.
_NO_BOUND = 1e6


@dataclass(frozen=True)
class Judgment:
    """``gaps`` and ``departures`` hold the clearest in each direction, from the lowest up."""

    verdict: Verdict
    reason: str | None = None  # why one cannot tell
    shown_within: Shown = field(default_factory=Shown)
    gaps: Sequence[
        MiscalibratedRange
    ] = ()  # beyond chance and the tolerance, allowing for the search
    departures: Sequence[MiscalibratedRange] = ()  # beyond chance, allowing for the search
    top_of_queue: MiscalibratedRange | None = None  # beyond chance on its own
    total: MiscalibratedRange | None = None  # if it departs too, whether or not it is the clearest


def judge(banded: BandsUnderDesign, spans: Spans, tolerance: Tolerance) -> Judgment:
    ranges = {span: banded.between(*span) for span in spans.searched} | {WHOLE: banded.whole}
    searched, tops = (
        {ranges[span]: part for span, part in parts.items()}
        for parts in (spans.searched, spans.tops)
    )
    gaps, departures = _failing(searched, tolerance), _failing(searched, Tolerance())
    top = _failing(tops, tolerance.strict)
    main = [ranges[span] for span in dict.fromkeys((WHOLE, *spans.thirds))]
    shown = _shown(main, [*gaps, *departures, *top], tolerance)
    found = Judgment(
        "miscalibrated" if gaps else "calibrated",
        None,
        shown,
        _clearest(gaps, tolerance),
        _clearest(departures, tolerance),
        _gap(*min(top.items(), key=lambda pair: pair[0].low)) if top else None,
        _gap(banded.whole, departures[banded.whole]) if banded.whole in departures else None,
    )
    if gaps or shown.everywhere <= tolerance.factor:
        return found
    if any(_hidden_by_unverified(each, tolerance) for each in main):
        reason = "unverified"
    elif any(math.isnan(each.rows) for each in main):
        reason = "one_cluster"
    elif top or any(tolerance.strict.clarity(each) for each in departures):
        reason = "near_tolerance"
    else:
        reason = "too_little_data"
    return replace(found, verdict="cannot_tell", reason=reason)


def _failing(tests: Tests, tolerance: Tolerance) -> Tests:
    """Those that lie outside the tolerance, by a weighted Bonferroni rule."""
    failing: dict[BandRange, float] = {}
    for band_range, part in tests.items():
        share = Share(band_range.banded.level, part)
        if not math.isnan(band_range.rows) and share.rejects(tolerance.p_value(band_range)):
            # Few clusters have heavier tails at this test's own level than at the report's.
            p_value = tolerance.p_value(band_range.at_level(share.strict_level))
            if share.rejects(p_value):
                failing[band_range] = share.adjusted(p_value)
    return failing


def _shown(main: Sequence[BandRange], off: Sequence[BandRange], tolerance: Tolerance) -> Shown:
    """Each of the whole, its thirds and the ranges that are off must be within the factor, so
    their tests need no adjustment (intersection-union)."""

    def unknown(band_range: BandRange) -> bool:
        return band_range.mostly_unverified or math.isnan(band_range.rows)

    whole, *thirds = main
    total = everywhere = math.inf if unknown(whole) else tolerance.shown_in_total(whole)
    if any(map(unknown, thirds)):
        everywhere = math.inf
    else:
        wrong = [each for each in off if each is not whole and tolerance.strict.clarity(each)]
        everywhere = max([total, *map(tolerance.shown_in, [*thirds, *wrong])])
    return Shown(*(each if each < _NO_BOUND else math.nan for each in (total, everywhere)))


def _hidden_by_unverified(band_range: BandRange, tolerance: Tolerance) -> bool:
    """Most rows are unverified, or the events expected of them use up half of the tolerance."""
    hidden = float(band_range.sums.unverified[1, 0])
    return (
        band_range.mostly_unverified
        or hidden > band_range.expected * (1 - 1 / tolerance.factor) / 2
    )


def _clearest(failing: Tests, tolerance: Tolerance) -> list[MiscalibratedRange]:
    """In each direction, the one most clearly outside the tolerance, or else most clearly off."""

    def clarity(band_range: BandRange) -> tuple[float, float]:
        return tolerance.clarity(band_range), Tolerance().clarity(band_range)

    too_low = [each for each in failing if each.rate > each.predicted]
    too_high = [each for each in failing if each.rate < each.predicted]
    sides = [side for side in (too_low, too_high) if side]
    clearest = [max(side, key=clarity) for side in sides]
    if len(sides) == 1 and (whole := sides[0][0]) is whole.banded.whole:
        # An error is general unless it is clearer at one value, or in under half the information.
        half, general = whole.sums.information.sum() / 2, clarity(whole)
        clearer = (each for each in sides[0][1:] if not clarity(each) < general)
        if not any(each.one_value or each.sums.information.sum() < half for each in clearer):
            clearest = [whole]
    return [_gap(each, failing[each]) for each in sorted(clearest, key=lambda e: (e.low, e.high))]


def _gap(band_range: BandRange, p_value: float) -> MiscalibratedRange:
    amount = band_range.sums.tally().amount
    return MiscalibratedRange(
        "too_low" if band_range.rate > band_range.predicted else "too_high",
        band_range.low,
        band_range.high,
        band_range.one_value,
        amount(band_range.sum_w),
        amount(band_range.events),
        band_range.expected,
        band_range.ratio(),
        p_value,
    )


def one_kept_in(
    ratio: Estimate, intercept: Estimate, slope: Estimate, gaps: Sequence[MiscalibratedRange]
) -> float | None:
    """The thinning of the non-events that would explain an excess of events, if one is likely.

    Thinning multiplies all odds alike. Where a model ranks very well, that hardly shows in the
    total, so a slope near 1 with a large intercept counts too. It never explains a shortfall.
    """
    if math.isnan(ratio.low) or any(gap.direction == "too_high" for gap in gaps):
        return None
    in_total = ratio.low >= 1.5 and ratio.value >= 2
    in_odds = intercept.low >= math.log(2) and 0.8 <= slope.value <= 1.25
    odds = math.exp(min(intercept.value, 700))
    return odds if (in_total or in_odds) and odds >= _SAMPLED_ODDS else None
