"""What the report says of the first catch."""

import math
from collections.abc import Iterable

from scorecheck.core.answer import Answer
from scorecheck.core.estimate import interval, with_interval
from scorecheck.core.wording import count, number, percent, plural
from scorecheck.questions.cases.shape import FirstCatch
from scorecheck.questions.shape import Summary
from scorecheck.report.budgets.words import workload
from scorecheck.report.document import Chart, Section, Table
from scorecheck.report.thresholds.rule import (
    POLICY,
    at_policy,
    is_more_than_a_threshold,
    price_step,
    share,
    shortened,
    spoken_of,
)

TITLE = "First catch"
QUESTION = "How soon are offenders caught?"


def section(summary: Summary) -> Section | None:
    if not any(each.first_catch for each in summary.scores.values()):
        return None
    if not (found := followed(summary, summary.scores)):
        said = "Cannot tell until you say what is flagged."
        why = "An offender is followed to the first alert, and no policy is in force."
        then = price_step(summary, "to have a policy advised")
        return Section(
            TITLE, [], QUESTION, [Answer("first_catch", QUESTION, "cannot_tell", said, why, then)]
        )
    first, column = next(iter(found.values()))[0], summary.options.value
    rows = [
        [
            "" if is_more_than_a_threshold(each) else name,
            rule_words(summary, name, each),
            with_interval(each.caught, percent),
            "" if math.isnan(each.median_days) else _days(each.median_days),
            count(each.events_before),
            *([number(each.value_before)] if column else []),
        ]
        for name, several in found.items()
        for each in several
    ]
    header = ["Score", "Rule", "Caught", "Median days", "Events before"]
    period = summary.options.case_period
    counted = (
        f"in a {period} in which it has an event" if period else "even one on something innocent"
    )
    note = (
        f"An offender is a {summary.options.case} with an event, and is caught by the first "
        f"alert at or after the first event, {counted}. The days are of those caught. Events are "
        f"counted singly here: there are {count(first.events)}"
        f"{' worth ' + number(first.value) if column else ''}, and all those of an offender who "
        "is never caught count as before."
    )
    table = Table(
        f"The first alert for {plural(first.offenders, 'offender')}",
        header + (["Value before"] if column else []),
        rows,
        note,
        text_columns=2,
    )
    chart = Chart(
        "cases.first_catch",
        "Offenders caught, by the days since their first event",
        "An offender counts until the alert or the end of the record (Kaplan-Meier). That assumes "
        "that those whose record ends would have been caught like those who stay, so the curve can "
        "pass the share that was in fact caught.",
        list(found),
    )
    answers = [_answer(summary, name, each[0]) for name, each in found.items()]
    return Section(TITLE, [table, chart], QUESTION, answers)


def followed(summary: Summary, scores: Iterable[str]) -> dict[str, list[FirstCatch]]:
    """For each score that has any, the policy in force first."""
    every = {name: each for name in scores if (each := summary.scores[name].first_catch)}
    shown = {name: spoken_of(summary, name, [e, *e.others]) for name, e in every.items()}
    return {name: each for name, each in shown.items() if each}


def rule_words(summary: Summary, score: str, found: FirstCatch) -> str:
    scored = summary.scores[score]
    if found.rule == "top" and (budget := scored.budget):
        return workload(budget)
    return POLICY if is_more_than_a_threshold(found) else shortened(summary, score, found.threshold)


def _days(days: float) -> str:
    return count(round(days, 1)) if days >= 10 or days == round(days) else f"{days:.2g}"


def _answer(summary: Summary, score: str, found: FirstCatch) -> Answer:
    wait = ""
    if not math.isnan(days := found.median_days):
        unit = "day" if _days(days) == "1" else "days"
        wait = f", half of those within {_days(days)} {unit} of their first event"
        wait = wait if days else ", at least half of those at their first event"
    under = f"At {rule_words(summary, score, found)}"
    if is_more_than_a_threshold(found):
        under = f"Under {POLICY}"
    elif found.rule == "youden" and found.threshold is None:
        under = "Flagging nobody"
    lost = f"{share(found.events_before / found.events)} of their events" if found.events else ""
    if found.value and found.value_before is not None:
        lost += f" and {share(found.value_before / found.value)} of the {summary.options.value}"
    detail = f"The share caught could be {interval(found.caught, share)}."
    if math.isnan(found.caught.low):
        detail = "The share caught has no range."
    filed = at_policy(summary)
    return Answer(
        "first_catch",
        QUESTION,
        "advice",
        f"{under}, {share(found.caught.value)} of the {plural(found.offenders, 'offender')} are "
        f"caught{wait}.",
        f"{detail} In all, {lost} came before any alert." if lost else detail,
        score=None if is_more_than_a_threshold(found) else score,
        first_screen=filed is None or filed[0] == score,
    )
