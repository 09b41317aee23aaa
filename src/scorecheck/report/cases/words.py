"""What the report says of the first catch."""

import math

from scorecheck.core import wording
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import count, number, percent, plural
from scorecheck.questions.cases.shape import FirstCatch
from scorecheck.questions.shape import Summary
from scorecheck.report.budgets.words import workload
from scorecheck.report.document import Chart, Section, Table

TITLE = "First catch"


def section(summary: Summary) -> Section | None:
    found = {name: e for name, each in summary.scores.items() if (e := each.first_catch)}
    if not found:
        return None
    first, column = next(iter(found.values())), summary.options.value
    rows = [
        [
            name,
            rule_words(summary, name, each),
            with_interval(each.caught, percent),
            "" if math.isnan(each.median_days) else _days(each.median_days),
            count(each.events_before),
            *([number(each.value_before)] if column else []),
        ]
        for name, main in found.items()
        for each in (main, *main.others)
    ]
    header = ["Score", "Rule", "Caught", "Median days", "Events before"]
    note = (
        f"An offender is a {summary.options.case} with an event, and is caught by the first "
        "alert at or after the first event, even one on something innocent. The days are of those "
        "caught. Events are counted "
        f"singly here: there are {count(first.events)}"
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
    answers = [_answer(summary, name, each) for name, each in found.items()]
    return Section(TITLE, [table, chart], "How soon are offenders caught?", answers)


def rule_words(summary: Summary, score: str, found: FirstCatch) -> str:
    scored = summary.scores[score]
    if found.rule == "top" and (budget := scored.budget):
        return workload(budget)
    chosen = found.rule != "given" and scored.choice.threshold == found.threshold
    return wording.threshold(scored.choice.short_threshold if chosen else found.threshold)


def _days(days: float) -> str:
    return count(round(days, 1)) if days >= 10 or days == round(days) else f"{days:.2g}"


def _answer(summary: Summary, score: str, found: FirstCatch) -> str:
    rule = rule_words(summary, score, found)
    rule = "Flagging nobody" if found.threshold is None and found.rule != "top" else f"At {rule}"
    wait = ""
    if not math.isnan(days := found.median_days):
        unit = "day" if days == 1 else "days"
        wait = f", half of those within {_days(days)} {unit} of their first event"
        wait = wait if days else ", at least half of those at their first event"
    lost = f"{count(found.events_before)} of their {plural(found.events, 'single event')}"
    if found.value is not None:
        lost += f", worth {number(found.value_before)} of {number(found.value)},"
    return (
        f"{rule}, {score} catches {with_interval(found.caught, percent)} of the "
        f"{plural(found.offenders, 'offender')}{wait}. Before any alert, {lost} had happened."
    )
