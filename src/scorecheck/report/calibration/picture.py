"""What the first screen draws beside the answer: the ratios that the answer rests on."""

import math

from scorecheck.core.estimate import Estimate, rescaled
from scorecheck.core.wording import capital
from scorecheck.questions.calibration.shape import MiscalibratedRange
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration import gaps
from scorecheck.report.calibration.answer import LEVELS
from scorecheck.report.calibration.parts import disagreements

TITLE = "Events seen for each one predicted"


def ratios(summary: Summary, score: str) -> dict[str, Estimate]:
    """The total, and then what is off, or else the low, middle and high scores."""
    calibration = summary.scores[score].calibration
    if calibration is None or calibration.verdict_reason == "rule":
        return {}
    plain, found = calibration.plain_verdict, {"In total": calibration.observed_over_expected}
    off = calibration.gaps or ([plain.doubt] if plain.doubt else [])
    shown = dict(_mark(summary, score, each) for each in off)
    if not off and (apart := next(disagreements(summary, score), None)):
        sides = ((apart.place, apart.ratio), (apart.elsewhere, apart.other_ratio))
        shown = {capital(place): Estimate(ratio) for place, ratio in sides}
    if shown.keys() - found.keys():
        return found | shown
    return found | {
        f"{capital(name)} scores": rescaled(Estimate(at.rate, at.low, at.high), 1 / at.predicted)
        for name, at in zip(LEVELS[len(plain.levels)], plain.levels, strict=False)
        if at.predicted
    }


def _mark(summary: Summary, score: str, gap: MiscalibratedRange) -> tuple[str, Estimate]:
    label = "In total" if gaps.is_whole(gap) else capital(gaps.where(summary, score, gap))
    tolerance, ratio = summary.options.tolerance, gap.ratio
    if not 1 / tolerance <= ratio.value <= tolerance:
        return label, ratio
    # Turned over, so that too many events still lie to the right.
    predicted = gap.expected / gap.rows
    others = (1 - predicted * each for each in (ratio.value, ratio.low, ratio.high))
    value, low, high = (math.inf if each <= 0 else (1 - predicted) / each for each in others)
    return f"{label}: non-events predicted for each one seen", Estimate(value, low, high)


def tolerated(summary: Summary) -> tuple[float, float, str]:
    """The ratios to shade, and their legend."""
    factor, waived = summary.options.tolerance, summary.options.tolerate
    low = 0.0 if waived == "too-high" else 1 / factor
    high = math.inf if waived == "too-low" else factor
    beyond = {"too-high": ", or fewer events", "too-low": ", or more events", None: ""}[waived]
    return low, high, f"within a factor of {factor:g}{beyond}"
