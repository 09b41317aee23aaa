"""What the report says of today's rules: its section and its finding."""

from collections.abc import Iterator

from scorecheck.core.estimate import Estimate, rounded
from scorecheck.core.wording import count, listing, plural
from scorecheck.questions.comparison.shape import Dispute, RuleWorth
from scorecheck.questions.shape import Summary
from scorecheck.report.data.selection import one_line
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.finding import Finding
from scorecheck.report.policies.unverified import assumed, span
from scorecheck.report.verification.words import worklist_advice

_DISAGREE = "they disagree"
_MOST_NAMED = 3


def section(summary: Summary) -> Section | None:
    if not summary.rules or summary.data.undefined:
        return None
    blocks: list[Block] = [_counts(summary), *_money(summary)]
    if dispute := summary.dispute:
        said = [
            _standing(summary, dispute),
            *assumed(dispute.unverified, dispute.score, "the rules"),
        ]
        if plan := dispute.worklist:
            said.append(
                f"The worklist command draws those to investigate, given this report's options "
                f"and --budget {plan.size}."
            )
        blocks.append(Paragraph(" ".join(said)))
    return Section("Today's rules", blocks, "What does each rule add?", [_answer(summary)])


def findings(summary: Summary) -> Iterator[Finding]:
    if (dispute := summary.dispute) and dispute.verdict == "cannot_tell":
        message = _standing(summary, dispute)
        if dispute.worklist:
            message += f" {worklist_advice(dispute.worklist, _DISAGREE)}"
        yield Finding("selective-labels", "critical", dispute.score, message)
    elif dispute and dispute.verdict == "better" and dispute.top is not None:
        yield Finding("selective-labels", "warning", dispute.score, _standing(summary, dispute))


def _challenger(score: str, top: int | None) -> str:
    if top is None:
        return f"the policy on {score}"
    return f"{score}, with as many alerts as the rules ({count(top)}),"


def _standing(summary: Summary, dispute: Dispute) -> str:
    gain, saving = f"gain {span(dispute.saving)} events on", dispute.saving
    if summary.options.has_costs:
        gain = f"save {span(saving)} against"
    found = dispute.unverified
    alerts = plural(found.ours.alerts + found.theirs.alerts, "unverified alert")
    verdict = {"better": "it is the better", "worse": "it is the worse"}.get(dispute.verdict)
    opening = f"Whatever is plausible of {alerts}, {verdict}" if verdict else ""
    opening = opening or "The labels cannot judge the score against today's rules"
    return f"{opening}: {_challenger(dispute.score, dispute.top)} would {gain} them" + (
        "." if verdict else f", depending on {alerts}."
    )


def _name(each: RuleWorth) -> str:
    return one_line(each.rule) if each.rule else f"{each.score} (in force)"


def _beyond(summary: Summary) -> str:
    others = ["the other rules"] if len(summary.options.current) > 1 else []
    others += [f"the policy on {each.score}" for each in summary.rules if each.score]
    return f"Beyond {listing(others)}" if others else "Against flagging nobody"


def _answer(summary: Summary) -> str:
    """Rules that fare alike are named together, or counted if they are many."""
    alike: dict[tuple[str, str], list[str]] = {}
    for each in summary.rules:
        if each.rule:
            alike.setdefault(_fares(each), []).append(f"'{_name(each)}'")
    said = [
        f"{listing(names) if len(names) <= _MOST_NAMED else plural(len(names), 'rule')} "
        + (many if names[1:] else one)
        for (one, many), names in alike.items()
    ]
    return f"{_beyond(summary)}: {'; '.join(said)}."


def _fares(each: RuleWorth) -> tuple[str, str]:
    """Said of one rule, and of several."""
    if not each.added_alerts:
        return "adds no alert", "add no alert"
    if each.verdict == "better":
        return "saves money", "save money"
    if each.verdict == "worse":
        return "loses money", "lose money"
    if each.verdict:
        return "is not shown to save", "are not shown to save"
    if each.added_events.value:
        return "catches more events", "catch more events"
    return "adds alerts but no event", "add alerts but no event"


def _counts(summary: Summary) -> Table:
    rows = [
        [
            _name(each),
            *map(count, (each.alerts, each.caught, each.added_alerts)),
            _with_limits(each.added_events),
        ]
        for each in summary.rules
    ]
    note = (
        "Alerts and Caught are each one's own. What is added is flagged by it and by no other "
        "line. Where two lines flag the same rows, neither adds them, so drop one rule at a time."
    )
    header = ["Rule", "Alerts", "Caught", "Added alerts", "Added events"]
    return Table("What each adds to the others", header, rows, note)


def _money(summary: Summary) -> Iterator[Table]:
    options, header, columns = summary.options, ["Rule"], [list(map(_name, summary.rules))]
    if options.value:
        header.append(f"Added {options.value} in events")
        columns.append([rounded(e.added_value) for e in summary.rules if e.added_value])
    note = ""
    if options.has_costs:
        header.append("Saving")
        columns.append(list(map(_saving, summary.rules)))
        note = (
            "The saving is the losses that the added alerts avert, less the cost of working them."
        )
        if any(each.unverified for each in summary.rules):
            note += " It is a range where some are unverified."
    if columns[1:]:
        yield Table("The same in money", header, list(zip(*columns, strict=True)), note)


def _saving(each: RuleWorth) -> str:
    assert each.saving is not None
    if each.score:  # its one saving is among the candidates, which allow for its being chosen
        return "see the candidates"
    return span(each.saving) if each.unverified else rounded(each.saving)


def _with_limits(events: Estimate) -> str:
    limits = f" ({count(round(events.low))} to {count(round(events.high))})" if events.level else ""
    return count(events.value) + limits
