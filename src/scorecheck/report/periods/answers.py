"""Does it hold over time? One answer for the periods and one for a split, led by the gravest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, get_args

from scorecheck.core.answer import Answer, NextStep
from scorecheck.core.estimate import Estimate, rounded
from scorecheck.core.wording import apart, capital, factor
from scorecheck.options.calibration import unwaived
from scorecheck.questions.periods.shape import LARGE_FALL, Change, Drift, OutOfTime, Split
from scorecheck.questions.shape import Summary
from scorecheck.reduce.partitions import Period
from scorecheck.report.groups.standing import short_percent
from scorecheck.report.more_events import about_more
from scorecheck.report.periods import checks
from scorecheck.report.periods.findings import (
    AUC_THAT_MATTERS,
    agreement,
    calibration_matters,
    changed,
    when,
)
from scorecheck.report.steps import step

QUESTION = "Does it hold over time?"
_RETRAIN = "Find out what changed: recalibrating cannot restore a ranking."


class _Loss(NamedTuple):
    """``size`` is about the share of the model's worth that was lost."""

    size: float
    what: str
    figures: str
    remedy: str
    p_value: float = 0.0
    of_ranking: bool = False


def of_periods(summary: Summary, drift: Drift, score: str) -> Answer:
    said = partial(Answer, "periods", QUESTION, score=score)
    auc, ratio = drift.scores[score].auc, drift.scores[score].observed_over_expected
    losses, slight = list[_Loss](), list[_Loss]()
    if changed(auc):
        loss = _ranking(auc.inside, auc.outside, when(auc), _otherwise(auc))
        matters = auc.difference.value <= -AUC_THAT_MATTERS
        (losses if matters else slight).append(loss._replace(p_value=auc.p_value))
    if changed(ratio):
        loss = _calibration(summary, ratio.inside, ratio.outside, when(ratio), _otherwise(ratio))
        matters = calibration_matters(ratio, summary.options.tolerate)
        (losses if matters else slight).append(loss._replace(p_value=ratio.p_value))
    if losses:
        warnings = _warnings(summary, score)
        losses.sort(key=lambda each: each.p_value if 0 < warnings < len(losses) else -each.size)
        return _lost(summary, said("no", ""), losses, sure=bool(warnings))
    if auc.verdict == "cannot_tell":
        headline = f"Cannot tell: there is too little to compare one {drift.every} with another."
        reason = f"{capital(str(auc.difference.reason))}."
        return said("cannot_tell", headline, reason, _more_periods(summary, drift))
    if drift.unverified:
        return _unverified(summary, said("cannot_tell", ""))
    also = [f"{capital(each.what)}." for each in slight]
    if changed(auc):
        detail = " ".join([slight[0].figures, *also[1:]])
        if auc.verdict == "rose" and (auc.lasting or auc.steady):
            return said("yes", f"Yes. {capital(slight[0].what)}.", detail)
        small = "The change is real but small: " if auc.verdict == "fell" else ""
        return said("roughly", f"Roughly. {capital(small + slight[0].what)}.", detail)
    more = _more_events(summary.data.events, auc.detectable)
    if not auc.detectable <= auc.outside - 0.5:
        headline = (
            "Too few events to say. No fall in ranking was found, but a large one could hide."
        )
        return said("cannot_tell", headline, " ".join(also), more)
    unseen = f"A lasting fall in AUC of under about {auc.detectable:.1g} could go unseen."
    detail = " ".join([unseen, *also])
    if auc.detectable > LARGE_FALL:
        headline = "Roughly. No fall in ranking was found, but a moderate one could hide."
        return said("roughly", headline, detail, more)
    return said("yes", f"Yes. No fall in ranking was found in any {drift.every}.", detail)


def of_split(summary: Summary, split: Split, score: str) -> Answer:
    result, since = split.scores[score], f"from {split.date} on"
    question = f"Does it hold {since}?"
    said, held = partial(Answer, "split", question, score=score), None
    if shown := checks.shown(summary, result.checks):
        held = checks.held(
            summary,
            shown,
            topic="split",
            question=question,
            score=score,
            events=split.after.events,
            unverified=split.unverified,
        )
    if losses := sorted(_since_the_split(summary, split, result), reverse=True):
        sure = bool(_warnings(summary, score)) or not losses[0].of_ranking
        found = _lost(summary, said("no", ""), losses, sure=sure)
        if not (held and held.state == "no"):
            return found
        if sure:
            return replace(found, detail=f"{found.detail} The rule for alerts failed too.")
    if held:
        return held
    area, change = result.after.auc, result.auc_difference
    if math.isnan(change.low):
        why = f"{capital(str(change.reason or area.reason))}."
        other = NextStep("Choose a date that leaves events and non-events on both sides.")
        return said("cannot_tell", "Cannot tell: one side has too little to compare.", why, other)
    if split.unverified:
        return _unverified(summary, said("cannot_tell", ""))
    now, then = (rounded(each, share=True) for each in (area, result.before.auc))
    detail = f"Later it puts an event above a non-event in {now} of pairs, against {then} before."
    if result.threshold_reason and result.rule != "youden":
        detail += f" No threshold could be chosen on the earlier {summary.terms.rows}."
    if result.auc_fell:
        return said("roughly", "Roughly. It ranks worse than before, but only a little.", detail)
    if change.low > -LARGE_FALL:
        return said(
            "yes", "Yes. No fall in ranking was found, and a large one is ruled out.", detail
        )
    more = NextStep(checks.to_settle(summary, split.after.events, result.auc_growth))
    headline = "Too few events to say. No fall in ranking is shown, but a large one could hide."
    return said("cannot_tell", headline, detail, more)


def _since_the_split(summary: Summary, split: Split, result: OutOfTime) -> Iterator[_Loss]:
    since, options = f"from {split.date} on", summary.options
    if result.auc_fell and result.auc_difference.value <= -AUC_THAT_MATTERS:
        yield _ranking(result.after.auc.value, result.before.auc.value, since, "before")
    before, after = result.before.observed_over_expected, result.after.observed_over_expected
    moved = after.low > before.high or after.high < before.low
    least, now, then = (
        agreement(unwaived(each, options.tolerate))
        for each in (_nearest_to_one(after), after.value, before.value)
    )
    if moved and not split.unverified and least < 1 / options.tolerance and now < then:
        yield _calibration(summary, after.value, before.value, since, "before")


def _nearest_to_one(ratio: Estimate) -> float:
    return min(max(ratio.low, 1), ratio.high)


def _otherwise(change: Change) -> str:
    return "at first" if change.steady else "before" if change.lasting else "at other times"


def _ranking(inside: float, outside: float, time: str, otherwise: str) -> _Loss:
    now, then = apart(inside, outside, short_percent)
    return _Loss(
        (outside - inside) / max(outside - 0.5, 0.1),
        f"it ranks {'worse' if inside < outside else 'better'} {time}",
        f"It then puts an event above a non-event in {now} of pairs, against {then} {otherwise}.",
        _RETRAIN,
        of_ranking=True,
    )


def _calibration(
    summary: Summary, inside: float, outside: float, time: str, otherwise: str
) -> _Loss:
    now, then = apart(inside, outside, factor)
    what = f"its probabilities run too {'low' if inside > 1 else 'high'} {time}"
    if agreement(inside) > agreement(outside):
        what = f"its probabilities are more accurate {time}"
    return _Loss(
        (1 - agreement(inside / outside)) / 2 if outside else 0.5,
        what,
        f"Events are then {now} times those predicted, against {then} times {otherwise}.",
        f"Find out what changed, and recalibrate on {summary.terms.rows} that are like today's.",
    )


def _warnings(summary: Summary, score: str) -> int:
    return sum(
        (e.code, e.score, e.severity) == ("drift", score, "warning") for e in summary.findings
    )


def _lost(summary: Summary, blank: Answer, losses: Sequence[_Loss], *, sure: bool) -> Answer:
    gravest, *others = losses
    detail = " ".join([gravest.figures, *(f"Also, {each.what}." for each in others)])
    what = f"{capital(gravest.what)}."
    if sure:
        return replace(
            blank, headline=f"No. {what}", detail=detail, next_step=NextStep(gravest.remedy)
        )
    return replace(
        blank,
        state="doubtful",
        headline=f"Possibly not. {what}",
        detail=f"{detail} Among all of this report's searches, that could be chance.",
        next_step=NextStep(f"Check it on new {summary.terms.rows} before you act."),
    )


def _unverified(summary: Summary, blank: Answer) -> Answer:
    rows = summary.terms.rows
    return replace(
        blank,
        headline=f"Cannot tell. No loss is recorded, but unverified {rows} could hide one.",
        next_step=NextStep(f"Verify a random sample of the unverified {rows}, early and late."),
        qualified=True,
    )


def _more_events(events: float, reach: float) -> NextStep:
    """``reach`` is the least fall in AUC that these events would show."""
    growth = (reach / LARGE_FALL) ** 2
    if not 1 < growth < math.inf:
        return NextStep("Run it again when there are more events.")
    more = about_more(events, growth)
    return NextStep(f"{more}, spread as these are, would show a fall in AUC of {LARGE_FALL}.")


def _more_periods(summary: Summary, drift: Drift) -> NextStep:
    lengths: Sequence[str] = get_args(Period)
    if len(summary.periods) == 1 and (place := lengths.index(drift.every)):
        shorter = lengths[place - 1]
        return step(summary, f"Compare {shorter}s instead.", every=shorter)
    return NextStep(f"Run it again when more {drift.every}s have their events.")
