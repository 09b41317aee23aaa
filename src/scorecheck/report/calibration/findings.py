"""Findings about calibration."""

from collections.abc import Iterator
from typing import Literal

from scorecheck.core.estimate import interval
from scorecheck.core.wording import count, number, plural
from scorecheck.errors import spell_option
from scorecheck.questions.calibration.shape import Calibration, MiscalibratedRange
from scorecheck.questions.shape import Summary
from scorecheck.report.finding import Finding

_BESIDE_ZERO = 1e-10  # the band that holds a mass at zero ends here at the latest
_OF_CASES = (
    " A case takes the highest of its scores, which understates its chance of any event, so they "
    "may still be right one by one."
)


def findings(summary: Summary) -> Iterator[Finding]:
    for score, result in summary.scores.items():
        calibration = result.calibration
        if calibration is None:
            message = (
                f"Calibration is left out, because {score} is not a probability: "
                f"{result.not_probability}. Ranking and thresholds are not affected."
            )
            yield Finding("not-probabilities", "note", score, message)
            continue
        weighted = summary.options.weight or summary.options.prevalence
        cases = summary.data.cases
        merged = cases and cases.rows > summary.data.rows
        odds = None if weighted or merged else calibration.as_if_one_kept_in
        if calibration.verdict == "miscalibrated":
            message = _miscalibrated(calibration, looks_sampled=odds is not None)
            if merged and any(each.direction == "too_low" for each in calibration.gaps):
                message += _OF_CASES
            if (policy := summary.policy) and policy.score == score and policy.recalibrated:
                message += " The policy in force already does."
            yield Finding("miscalibrated", "warning", score, message)
        if odds is not None:
            severity: Literal["note", "warning"] = (
                "note" if calibration.tolerate == "too-low" else "warning"
            )
            yield Finding("looks-sampled", severity, score, _looks_sampled(calibration, odds))


def _miscalibrated(calibration: Calibration, *, looks_sampled: bool) -> str:
    # Recalibrating on a sample of the non-events would spoil probabilities that are right.
    advice = "Unless the rows were sampled, recalibrate" if looks_sampled else "Recalibrate"
    gaps = "; and ".join(
        f"{described(gap)}: {_how_much(gap, calibration.tolerance)}" for gap in calibration.gaps
    )
    return (
        f"The probabilities are {gaps}. That is beyond chance and the tolerance, a factor of "
        f"{calibration.tolerance:g}. {advice} before using them as chances."
    )


def described(gap: MiscalibratedRange) -> str:
    return f"{gap.direction.replace('_', ' ')} {_where(gap)}"


def _where(gap: MiscalibratedRange) -> str:
    if (gap.low, gap.high) == (0, 1):
        return "overall"
    if gap.one_value:
        return f"at {edge(gap.expected / gap.rows, 4)}"
    if gap.low == 0:
        return f"up to {edge(gap.high)}"
    low = edge(0 if gap.low <= _BESIDE_ZERO < gap.high / 100 else gap.low)
    return f"above {low}" + (f" and up to {edge(gap.high)}" if gap.high < 1 else "")


def edge(probability: float, digits: int = 6) -> str:
    """A band's edge as a percentage, without the zeros that a round one does not need."""
    value = float(f"{probability * 100:.{digits}g}")
    return f"{value:.8f}".rstrip("0").rstrip(".") + "%" if value >= 1e-4 else f"{value:g}%"


def counts(gap: MiscalibratedRange, tolerance: float) -> str:
    """Of the events, or of the non-events where it is they that are off by the larger factor."""
    if _of_events(gap, tolerance):
        return f"{plural(gap.events, 'event')} against {count(gap.expected)} expected"
    others, expected = (max(gap.rows - each, 0) for each in (gap.events, gap.expected))
    return f"{plural(others, 'non-event')} against {count(expected)} expected"


def _of_events(gap: MiscalibratedRange, tolerance: float) -> bool:
    rate, predicted = gap.events / gap.rows, gap.expected / gap.rows
    if predicted > 0.75:  # the ratio of events is near 1 whatever happens
        return False
    beyond = gap.ratio.low > tolerance or gap.ratio.high < 1 / tolerance
    return beyond or rate + predicted <= 1


def _how_much(gap: MiscalibratedRange, tolerance: float) -> str:
    if not (gap.expected and _of_events(gap, tolerance)):
        return counts(gap, tolerance)
    ratio = f"{number(gap.ratio.value)} times as many ({interval(gap.ratio)})"
    return f"{counts(gap, tolerance)}, {ratio}"


def _looks_sampled(calibration: Calibration, odds: float) -> str:
    ratio = number(calibration.observed_over_expected.value)
    return (
        f"There are {ratio} times as many events as the probabilities expect, "
        f"as if only about 1 in {count(float(round(odds)))} non-events had been kept. If the "
        f"rows were sampled, add {spell_option('weight')} or {spell_option('prevalence')}: "
        "without it, precision and calibration describe the sample and not the population."
    )
