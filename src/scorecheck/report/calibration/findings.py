"""Findings about calibration."""

from collections.abc import Iterator

from scorecheck.core.answer import NextStep
from scorecheck.core.wording import count, number
from scorecheck.questions.calibration.shape import Calibration, MiscalibratedRange
from scorecheck.questions.shape import Summary
from scorecheck.report.calibration import causes, gaps
from scorecheck.report.finding import Finding
from scorecheck.report.policies.withheld import recalibrates

_OF_CASES = (
    " A case takes the highest of its scores, which understates its chance of any event, so they "
    "may still be right one by one."
)


def findings(summary: Summary) -> Iterator[Finding]:
    for score, result in summary.scores.items():
        calibration = result.calibration
        if calibration is None:
            rest = "Ranking and thresholds are not affected."
            message = (
                f"Calibration is left out, because {score} is not a probability: "
                f"{result.not_probability}. {rest}"
            )
            gist = "Calibration is left out for ", f", which are not probabilities. {rest}"
            yield Finding("not-probabilities", "note", score, message, gist)
            continue
        if calibration.verdict == "miscalibrated":
            yield Finding(
                "miscalibrated", "warning", score, _miscalibrated(summary, score, calibration)
            )
        if causes.looks_sampled(summary, calibration):
            yield Finding(
                "looks-sampled",
                "note" if calibration.tolerate == "too-low" else "warning",
                score,
                _looks_sampled(summary, calibration),
                step=NextStep(causes.if_sampled()),
            )


def described(summary: Summary, score: str, gap: MiscalibratedRange) -> str:
    place = gaps.among(summary, score, gap)
    return f"{gap.direction.replace('_', ' ')} {place}: {gaps.evidence(summary, gap)}"


def _miscalibrated(summary: Summary, score: str, calibration: Calibration) -> str:
    advice = "Recalibrate"
    # Recalibrating on a sample of the non-events would spoil probabilities that are right.
    if causes.looks_sampled(summary, calibration):
        advice = f"Unless the {summary.terms.rows} were sampled, recalibrate"
    found = "; and ".join(described(summary, score, each) for each in calibration.gaps)
    message = (
        f"The probabilities are {found}. That is beyond chance and the tolerance, a factor of "
        f"{calibration.tolerance:g}. {advice} before using them as chances."
    )
    if causes.takes_highest(summary) and any(e.direction == "too_low" for e in calibration.gaps):
        message += _OF_CASES
    if recalibrates(summary, score):
        message += " The policy in force already does."
    return message


def _looks_sampled(summary: Summary, calibration: Calibration) -> str:
    ratio, odds = calibration.observed_over_expected.value, calibration.as_if_one_kept_in or 1
    return (
        f"There are {number(ratio)} times as many events as the probabilities expect, as if only "
        f"about 1 in {count(float(round(odds)))} non-events had been kept. Then "
        f"{summary.terms.precision} and calibration describe the sample and not the population."
    )
