"""The verdict in five states, which splits "cannot tell" by what the rows do show.

"Roughly" is an equivalence test like "calibrated", at twice the tolerated error: the total, and
the low, middle and high probabilities, are each shown to be within that factor.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

from scorecheck.core.answer import State
from scorecheck.core.error_rate import Share
from scorecheck.measures.band_range import BandRange, BandsUnderDesign
from scorecheck.questions.calibration.shape import Level, MiscalibratedRange, PlainVerdict
from scorecheck.questions.calibration.spans import Spans
from scorecheck.questions.calibration.tolerance import Tolerance
from scorecheck.questions.calibration.verdict import Judgment

# Set by the table `plain_states` of the study `calibration` in benchmarks/evidence.
# Ties, or a very sharp score, can leave a "third" with less than this share of the rarer outcome.
# It then joins a neighbor, and only low and high probabilities are told apart.
_THINNEST = 0.29
# The top of the queue is tested outside the search, so it raises a doubt at this part of the error.
_FOR_THE_TOP = 0.1
# A study is sized so that each level passes this often, and so all three about nine times in ten.
_POWER = 0.97


def plain_verdict(
    found: Judgment, banded: BandsUnderDesign, spans: Spans, tolerance: Tolerance
) -> PlainVerdict:
    if found.reason == "rule":
        return PlainVerdict()
    rough, level, whole = 2 * tolerance.factor - 1, banded.level, banded.whole
    parts = _merged(whole, [banded.between(*span) for span in spans.thirds])
    bounded = all(not (e.mostly_unverified or math.isnan(e.rows)) for e in (whole, *parts))
    within = math.nan
    if bounded:
        within = max(tolerance.shown_in_total(whole), *map(tolerance.shown_in, parts))
    top = found.top_of_queue
    suspects = [*found.departures]
    if top and Share(level, _FOR_THE_TOP).rejects(top.p_value):
        suspects.append(top)
    if found.reason == "unverified":  # the events that are missing may be among those rows
        suspects = [each for each in suspects if each.direction == "too_low"]
    doubts = [each for each in suspects if _looks_beyond(each, tolerance)]
    state: State = "cannot_tell"
    if found.verdict != "cannot_tell":
        state = "yes" if found.verdict == "calibrated" else "no"
    elif doubts:
        state = "doubtful"
    elif within <= rough and found.reason != "unverified":
        state = "roughly"
    return PlainVerdict(
        state,
        [_level(each, tolerance) for each in parts],
        within,
        rough,
        _leading(doubts, found.total, tolerance) if state == "doubtful" else None,
        _growth(parts, rough, level),
    )


def _merged(whole: BandRange, thirds: Sequence[BandRange]) -> list[BandRange]:
    def size(part: BandRange) -> float:
        rarer = part.expected if whole.predicted <= 0.5 else part.sum_w - part.expected
        return float(f"{rarer:.8g}")  # so that equals tie in any order of rows

    parts = list(thirds)
    while len(parts) > 1 and size(thin := min(parts, key=size)) < _THINNEST * size(whole):
        at = parts.index(thin)
        beside = [each for each in (at - 1, at + 1) if 0 <= each < len(parts)]
        first = min(at, min(beside, key=lambda each: size(parts[each])))
        parts[first : first + 2] = [whole.banded.between(parts[first].low, parts[first + 1].high)]
    return parts


def _leading(
    doubts: Sequence[MiscalibratedRange], total: MiscalibratedRange | None, tolerance: Tolerance
) -> MiscalibratedRange:
    """Where the total looks as wrong, some stretch looks worse by chance, and is not the story."""
    clearest = min(doubts, key=lambda each: each.p_value)
    is_general = total and total.direction == clearest.direction and _looks_beyond(total, tolerance)
    return total if total and is_general else clearest


def _looks_beyond(gap: MiscalibratedRange, tolerance: Tolerance) -> bool:
    low, high = tolerance.rates(min(gap.expected / gap.rows, 1.0))
    return not low <= gap.events / gap.rows <= high


def _level(part: BandRange, tolerance: Tolerance) -> Level:
    limits = (math.nan, math.nan) if math.isnan(part.rows) else tolerance.limits(part)
    return Level(part.predicted, part.rate, *limits)


def _growth(parts: Sequence[BandRange], factor: float, level: float) -> float:
    """How many times the data it takes to show right probabilities to be within the factor. The
    square root of a count has a standard deviation of a half."""
    held = min(each.rows * min(each.predicted, 1 - each.predicted) for each in parts)
    if not (held > 0 and factor > 1):
        return math.nan
    z = NormalDist().inv_cdf(level) + NormalDist().inv_cdf(_POWER)
    return (z / (2 * (1 - 1 / math.sqrt(factor)))) ** 2 / held
