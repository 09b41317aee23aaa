"""Findings about periods."""

import math
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from scorecheck.core import wording
from scorecheck.core.answer import NextStep
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import apart, listing
from scorecheck.options.calibration import unwaived
from scorecheck.questions.periods.shape import (
    PSI_THAT_MATTERS,
    RATIO_THAT_MATTERS,
    Change,
    Drift,
    Maturity,
    NoChange,
    Split,
)
from scorecheck.questions.shape import Period, Summary
from scorecheck.report.finding import Finding
from scorecheck.report.periods import checks
from scorecheck.report.periods.timeline import dated
from scorecheck.report.steps import step

# Large data makes any change significant; smaller changes than these are only noted.
AUC_THAT_MATTERS = 0.01

_SHORT_HISTORY = (
    "Even the oldest cases were still being closed lately, so the data is too short to show how "
    "long labels take. Every period may be less complete than estimated."
)
_STATE_THE_DELAY = NextStep(
    "Add older data, or state the delay with --label-delay in place of --closed."
)
ON_RECORDED = " These are recorded labels: a change in what was investigated would look the same."


def findings(summary: Summary) -> Iterator[Finding]:
    maturity, drift = summary.maturity, summary.drift
    if maturity and maturity.immature:
        yield _immature(summary, maturity)
    if maturity and maturity.history_too_short:
        yield Finding("immature-period", "warning", None, _SHORT_HISTORY, step=_STATE_THE_DELAY)
    if drift:
        for score, changes in drift.scores.items():
            if changed(auc := changes.auc):
                yield _ranking(score, auc, _beside(summary, drift, score, auc))
            if changed(ratio := changes.observed_over_expected):
                beside = _beside(summary, drift, score, ratio)
                yield _calibration(score, ratio, beside, summary.options.tolerate)
    if summary.split:
        yield from _after_the_split(summary, summary.split, drift)
        yield from _failed_thresholds(summary, summary.split)


def _failed_thresholds(summary: Summary, split: Split) -> Iterator[Finding]:
    since, rates = f"from {split.date} on", (split.before, split.after)
    for score, result in split.scores.items():
        if failed := checks.failed(summary, result.checks):
            grave, message = checks.failure(summary, failed, since)
            message += checks.event_rates(failed, *(each.event_rate for each in rates))
            message += ON_RECORDED if split.unverified else ""
            least = min(each.p_value for each in failed)
            yield Finding(
                "threshold-failed", "warning" if grave else "note", score, message, p_value=least
            )


def _after_the_split(summary: Summary, split: Split, drift: Drift | None) -> Iterator[Finding]:
    remark = ON_RECORDED if split.unverified else ""
    for score, result in split.scores.items():
        # A search of the periods has looked near the split too, and has spent the error rate.
        if drift and drift.scores[score].auc.verdict != "cannot_tell":
            continue
        change = result.auc_difference
        if result.auc_fell:
            before, after = apart(result.before.auc.value, result.after.auc.value, wording.decimal)
            yield Finding(
                "drift",
                "warning" if change.value <= -AUC_THAT_MATTERS else "note",
                score,
                f"The ranking (AUC) fell to {after} from {split.date} on, against {before} before: "
                f"a change of {with_interval(change, wording.signed)}.{remark}",
                p_value=result.auc_p_value,
                step=None if drift else step(summary, "See when it fell.", every="month"),
            )


def changed(change: Change | NoChange | None) -> TypeGuard[Change]:
    return change is not None and change.verdict in ("fell", "rose")


def when(change: Change) -> str:
    """Such as "in 2025-09" or "from 2025-07 on"."""
    first, last = dated(change.first), dated(change.last)
    if change.steady:
        return f"gradually from {first} to {last}"
    if first == last:
        return f"in {first}"
    return f"from {first} " + ("on" if change.lasting else f"to {last}")


def listed(names: Sequence[str]) -> str:
    if len(names) > 3:
        return f"{len(names):,} periods between {dated(names[0])} and {dated(names[-1])}"
    return listing(list(map(dated, names)))


def _ranking(score: str, change: Change, beside: str) -> Finding:
    message = f"The ranking (AUC) {_movement(change, wording.decimal)}.{beside}"
    if change.difference.value > -AUC_THAT_MATTERS:
        return Finding("drift", "note", score, message)
    advice = " Find out what changed; recalibrating cannot restore a ranking."
    return Finding("drift", "warning", score, message + advice, p_value=change.p_value)


def _calibration(score: str, change: Change, beside: str, tolerate: str | None) -> Finding:
    message = f"The events seen for each one predicted {_movement(change, wording.number)}.{beside}"
    if not calibration_matters(change, tolerate):
        return Finding("drift", "note", score, message)
    advice = " One calibration does not fit all periods."
    return Finding("drift", "warning", score, message + advice, p_value=change.p_value)


def calibration_matters(change: Change, tolerate: str | None) -> bool:
    """Unless the change is slight, or a lasting one for the better."""
    inside, outside = (unwaived(e, tolerate) for e in (change.inside, change.outside))
    slight = abs(inside - outside) < RATIO_THAT_MATTERS * outside
    return not (slight or (change.lasting and agreement(inside) > agreement(outside)))


def agreement(ratio: float) -> float:
    """1 at best. Half the expected events is as far off as twice as many."""
    return 1 / ratio if ratio > 1 else ratio


def _movement(change: Change, write: wording.Writer) -> str:
    inside, outside = apart(change.inside, change.outside, write)
    others = "before" if change.lasting else "in the other periods"
    course = f"to {inside} {when(change)}, against {outside} {others}"
    if change.steady:
        course = f"from {outside} to {inside} {when(change)}"
    return (
        f"{change.verdict} {course}: a change of "
        f"{with_interval(change.difference, wording.signed)}, allowing for the search"
    )


def rate_moved(rate: Change) -> str:
    outside, inside = apart(rate.outside, rate.inside, wording.percent)
    return f"{rate.verdict} from {outside} to {inside} {when(rate)}"


def moves(summary: Summary, drift: Drift, score: str) -> dict[str, float]:
    """The PSI of each period in which it is beyond chance, and large enough to matter."""
    found = {
        name: summary.periods[name].scores[score].psi.value
        for name in drift.scores[score].psi.beyond_chance
    }
    return {name: psi for name, psi in found.items() if psi >= PSI_THAT_MATTERS}


def _beside(summary: Summary, drift: Drift, score: str, change: Change) -> str:
    """What else moved at the same time, which points to the cause."""
    rate, said = drift.event_rate, ""
    if changed(rate) and rate.first <= change.last and change.first <= rate.last:
        said += f" The event rate {rate_moved(rate)}."
    moved = moves(summary, drift, score).items()
    if then := [psi for name, psi in moved if change.first <= name <= change.last]:
        said += f" The scores moved too (PSI up to {wording.number(max(then))})."
    if drift.unverified:
        said += ON_RECORDED
    return said


def _immature(summary: Summary, maturity: Maturity) -> Finding:
    shares = [least_completeness(summary.periods[name]) for name in maturity.immature]
    reach = " to ".join(dict.fromkeys(map(wording.percent, (min(shares), max(shares)))))
    about = "an estimated " if maturity.method != "delay" else ""
    return Finding(
        "immature-period",
        "warning",
        None,
        f"As of {maturity.as_of}, the labels of {listed(maturity.immature)} are only "
        f"{about}{reach} complete, so events may be missing. Every overall figure and verdict "
        f"leaves out these {wording.plural(maturity.rows_left_out, summary.terms.row)}. Run again "
        "when their labels are in.",
    )


def least_completeness(period: Period) -> float:
    """The share of all labels, or of the events' if that is lower: it decides maturity."""
    shares = (period.completeness, period.event_completeness)
    return min(each for each in shares if not math.isnan(each))
