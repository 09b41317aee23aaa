"""Findings about the policy in force and the thresholds that were given."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from scorecheck.core import wording
from scorecheck.core.answer import NextStep
from scorecheck.core.wording import apart, count, listing, percent, plural, read_as_more
from scorecheck.options import Options
from scorecheck.questions.policies.shape import PricedPolicy
from scorecheck.questions.shape import Score, Summary
from scorecheck.questions.thresholds.shape import AtPolicy, AtThreshold, Choice
from scorecheck.report.finding import Finding
from scorecheck.report.periods.checks import plain_name
from scorecheck.report.policies.withheld import is_withheld
from scorecheck.report.steps import step
from scorecheck.report.thresholds.rule import (
    POLICY,
    at_policy,
    event_noun,
    flagged_from,
    is_more_than_a_threshold,
    shown_thresholds,
)

# Accuracy misleads where flagging nobody is at least this accurate and is barely beaten.
_FLATTERING_ACCURACY = 0.8
_BARELY_BEATEN = 0.01
_LOW_PRECISION = 0.25
_HARDLY_ANY = 0.1  # of the events
_FAR_SHORT = 0.75  # of a floor on recall or precision


def findings(summary: Summary) -> Iterator[Finding]:
    reasons = {each.choice.reason for each in summary.scores.values()} - {None}
    withheld = is_withheld(summary)
    for score, result in summary.scores.items():
        choice = result.choice
        asked = [at for at in shown_thresholds(summary, score) if at.rule != "youden"]
        asked = [at for at in asked if not (withheld and at.rule == "in_force")]
        if not summary.data.undefined:
            yield from _accuracy(summary, score, asked)
            yield from _precision(summary, score, asked)
            if reason := choice.reason:
                gist, figure = ("No threshold meets the aim for ", "."), reason
                if len(reasons) == 1:
                    gist, figure = ("For ", f", {reason}."), ""
                message = f"For {score}, {reason}."
                yield Finding("unreachable-target", "warning", score, message, gist, figure)
        yield from _tie(score, choice, summary)
    if (policy := summary.policy) and policy.score and not (policy.given or withheld):
        yield from _optimism(summary, policy, policy.score)


def _where(summary: Summary, score: str, at: AtThreshold) -> str:
    if at.rule == "given":
        return flagged_from(summary, score, at.threshold, "At")
    return "Within the alert budget" if at.rule == "top" else f"Under {POLICY}"


def _accuracy(summary: Summary, score: str, thresholds: Sequence[AtThreshold]) -> Iterator[Finding]:
    """Any threshold for a rare event is about as accurate as flagging nobody. That is a worry
    only where it hides that hardly any event is caught."""
    terms = summary.terms
    # Whoever chooses by costs, limits or a budget is not judging by accuracy.
    for at in sorted((at for at in thresholds if at.rule == "given"), key=lambda at: at.tp):
        accuracy, nobody = at.accuracy.value, at.accuracy_flagging_nobody
        beaten = accuracy >= nobody + min(_BARELY_BEATEN, (1 - nobody) / 2)
        if round(nobody, 12) < _FLATTERING_ACCURACY or beaten:
            continue
        how = "barely better" if read_as_more(accuracy, nobody, percent) else "no better"
        rest = f"is {how} than flagging nobody ({percent(nobody)})"
        where, recall = _where(summary, score, at), at.recall.value
        average = percent(summary.scores[score].ranking.average_precision.value)
        # A threshold that flags nobody has no precision of its own.
        others = f" At other thresholds its {terms.precision} averages {average}."
        others = "" if at.tp + at.fp else others
        yield Finding(
            "accuracy-misleads",
            "warning" if recall < _HARDLY_ANY else "note",
            score,
            f"{where}, the accuracy of {score} ({percent(accuracy)}) {rest}. Judge it by its "
            f"false alarms, and by the {percent(recall)} of events that it catches.{others}",
            (
                f"{where}, the accuracy of ",
                f" {rest}. Judge them by their false alarms, and by the events that they catch.",
            ),
            f"{percent(accuracy)}, catching {percent(recall)}",
        )
        return


def _precision(
    summary: Summary, score: str, thresholds: Sequence[AtThreshold]
) -> Iterator[Finding]:
    """Most alerts for a rare event are false, even from a good model, and costs, limits or a
    budget can make that right. It is a worry where a given threshold does no better than chance."""
    result, event_rate = summary.scores[score], summary.data.event_rate
    low = [
        at
        for at in thresholds
        if at.fp
        and not is_more_than_a_threshold(at)
        and at.precision.value + _unverified(result, at) < _LOW_PRECISION
    ]
    if not low:
        return
    at = next((each for each in low if each.tp), low[0])
    recorded, false = ("", "false")
    if _unverified(result, at):
        recorded, false = ("recorded ", "false or unverified")
    where, precision = _where(summary, score, at), percent(at.precision.value)
    useless = at.rule == "given" and not at.precision.low > event_rate
    rate = f"The {event_noun(summary)} rate is {percent(event_rate)}"
    random = f", so they are not shown to beat {summary.terms.rows} picked at random."
    rate += random if useless else "."
    name = recorded + summary.terms.precision
    yield Finding(
        "low-precision",
        "warning" if useless else "note",
        score,
        f"{where}, the {name} of {score} is {precision}: {count(at.fp)} of "
        f"{plural(at.tp + at.fp, 'alert')} would be {false}. {rate}",
        (f"{where}, most alerts of ", f" would be {false}. {rate}"),
        f"{name} {precision}",
    )


def _unverified(result: Score, at: AtThreshold) -> float:
    """The share of a threshold's alerts that could be events for all that the labels say."""
    if not result.verification:
        return 0.0
    shares = {
        (each.rule, each.threshold): each.verified_share for each in result.verification.thresholds
    }
    share = shares.get((at.rule, at.threshold))
    if isinstance(at, AtPolicy):
        share = at.verified_share
    elif at.rule == "top" and result.budget:
        share = result.budget.verified_share
    return 0.0 if share is None or math.isnan(share) else 1 - share


def _optimism(summary: Summary, policy: PricedPolicy, score: str) -> Iterator[Finding]:
    """Any policy that was tuned on few events does worse on new rows, so that is a note."""
    if not (found := at_policy(summary)):
        return
    at, rows = found[1], summary.terms.rows
    doubts = _limits_in_doubt(summary, at)
    then = guarantee_step(summary, doubts)
    if change := _material_change(at, policy, summary):
        fault = _tuned_to_luck(summary.scores[score], policy, summary.options)
        message = (
            f"The policy was tuned on these {rows}. On as many new {rows}, expect {change}.{fault}"
        )
        severity: Literal["warning", "note"] = "warning" if fault else "note"
        yield Finding("optimistic-threshold", severity, score, message, step=then)
    elif doubts:
        message = (
            f"The limits hold on these {rows}, but need not on new {rows}: "
            f"{listing(list(doubts.values()))}."
        )
        yield Finding("optimistic-threshold", "note", score, message, step=then)


def guarantee_step(summary: Summary, doubted: Iterable[str]) -> NextStep | None:
    """For the floors among these limits that a guarantee could replace."""
    options, changes = summary.options, {}
    for name in sorted({"recall", "precision"}.intersection(doubted)):
        floor, promised = (
            getattr(options, f"{name}_at_least"),
            getattr(options, f"guarantee_{name}"),
        )
        is_hidden = name == "recall" and summary.data.unverified_share
        if floor and (promised or 0) < floor < 1 and not is_hidden:
            changes[f"guarantee_{name}"] = floor
    text = "To be sure of the limit, ask for a guarantee."
    return step(summary, text, "report", **changes) if changes else None


def _tuned_to_luck(result: Score, policy: PricedPolicy, options: Options) -> str:
    """Why the policy will not do what it was chosen for, if it will not."""
    if not result.ranking.auc.low > 0.5:
        return " The ranking is not shown to beat chance, so the whole gain may be luck."
    floors = (
        (policy.recall.value, options.recall_at_least),
        (policy.precision.value, options.precision_at_least),
    )
    if any(floor and expected < _FAR_SHORT * floor for expected, floor in floors):
        return " That is far short of the limit."
    return ""


def _material_change(at: AtPolicy, policy: PricedPolicy, summary: Summary) -> str:
    """A fall in recall of 0.05, or in precision of a tenth. The advice itself prices the cost."""
    if policy.since:  # then the outlook differs for another reason
        return ""
    return ", and ".join(
        f"{plain_name(summary, name)} to be {percent(later)}, not {percent(here)}"
        for name, here, later, matters in (
            ("recall", at.recall.value, policy.recall.value, 0.05),
            ("precision", at.precision.value, policy.precision.value, at.precision.value / 10),
        )
        if here - later >= matters and read_as_more(here, later, percent)
    )


def _limits_in_doubt(summary: Summary, at: AtThreshold) -> dict[str, str]:
    """The limits that the intervals do not clear, with how far each could be missed."""
    options, terms, doubts = summary.options, summary.terms, {}
    for name, found, floor, promised in (
        ("recall", at.recall, options.recall_at_least, options.guarantee_recall),
        ("precision", at.precision, options.precision_at_least, options.guarantee_precision),
    ):
        if floor and floor > (promised or 0) and found.low < floor:
            low = apart(found.low, floor, percent)[0]
            doubts[name] = f"{plain_name(summary, name)} could be as low as {low}"
    cap, high = options.fpr_at_most, at.false_positive_rate.high
    if cap is not None and at.tp + at.fp and high > cap:
        doubts["fpr"] = (
            f"specificity could be as low as {apart(1 - high, 1 - cap, percent)[0]}"
            if terms.clinical
            else f"the false positive rate could be as high as {apart(high, cap, percent)[0]}"
        )
    return doubts


def _tie(score: str, choice: Choice, summary: Summary) -> Iterator[Finding]:
    if tie := choice.tie_at_limit:
        limit = count(summary.options.alerts_at_most)
        rows = summary.terms.rows + (" of the population" if summary.data.population else "")
        tied = f"{count(tie.rows)} {rows} tie at {wording.threshold(tie.score)}"
        yield Finding(
            "tie-at-cutoff",
            "note",
            score,
            f"No threshold of {score} flags exactly {limit}: {tied}, and none of them is flagged.",
            (f"No threshold flags exactly {limit} for ", ". Those that tie are not flagged."),
            tied,
        )
