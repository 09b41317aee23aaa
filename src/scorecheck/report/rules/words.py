"""What the report says of today's rules: its section and its finding."""

from collections.abc import Iterator, Sequence

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import Estimate, ranged, round_figures, rounded
from scorecheck.core.wording import brief, count, listing, plural, some
from scorecheck.questions.comparison.shape import Dispute, RuleWorth
from scorecheck.questions.shape import Summary
from scorecheck.report.data.selection import one_line
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.finding import Finding
from scorecheck.report.more_events import more_events, too_few
from scorecheck.report.policies.unverified import assumed, span
from scorecheck.report.policies.withheld import is_scant
from scorecheck.report.steps import step
from scorecheck.report.thresholds.rule import price_step, toned
from scorecheck.report.verification.worklist import worklist_advice

QUESTION = "Does each of today's rules earn its place?"
_DISAGREE = "they disagree"
# The worst come first. Each has its state and verdict, and is said of one rule and of several.
_FATES: dict[str, tuple[State, str, str, str]] = {
    "worse": ("no", "No.", "loses money", "lose money"),
    "idle": ("no", "No.", "adds no alert", "add no alert"),
    "empty": ("doubtful", "Possibly not.", "adds alerts but no event", "add alerts but no event"),
    "open": ("cannot_tell", "Cannot tell.", "may save or lose money", "may save or lose money"),
    "catches": ("yes", "Yes.", "catches more events", "catch more events"),
    "better": ("yes", "Yes.", "saves money", "save money"),
}


def section(summary: Summary) -> Section | None:
    if not summary.rules or summary.data.undefined:
        return None
    blocks: list[Block] = [_counts(summary), *_money(summary)]
    if dispute := summary.dispute:
        said = [
            _standing(summary, dispute),
            *assumed(dispute.unverified, dispute.score, "the rules"),
        ]
        blocks.append(Paragraph(" ".join(said)))
    return Section("Today's rules", blocks, QUESTION, [_answer(summary)])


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


def _answer(summary: Summary) -> Answer:
    """Of the rules that fare worst."""
    rules = [each for each in summary.rules if each.rule]
    fate = min(map(_fate, rules), key=list(_FATES).index)
    worst = [each for each in rules if _fate(each) == fate]
    if fate == "open" and len(worst) == len(rules) and (replaced := _replaced(summary, rules)):
        return replaced
    state, opening, one, many = _FATES[fate]
    leads = len(summary.rules) > 1 or summary.options.has_costs
    if state == "yes" and is_scant(summary):
        return Answer("rules", QUESTION, *too_few(summary), first_screen=leads)
    who = f"{len(worst)} of the {len(rules)} rules"
    if len(worst) == len(rules):
        who = "Each rule" if rules[1:] else "The rule"
    does = many if 1 < len(worst) < len(rules) else one
    if any(each.score for each in summary.rules):
        does += " beside the policy in force"
    others = ["the other rules"] if rules[1:] else []
    others += [f"the policy on {brief(each.score)}" for each in summary.rules if each.score]
    detail = "It is set against flagging nobody."
    if len(worst) < len(rules):
        named = some([f"'{_name(each)}'" for each in worst], 1)
        detail = f"That is {named}, judged by what only {'they flag' if worst[1:] else 'it flags'}."
    elif others:
        detail = f"It is judged by what it adds to {listing(others)}."
    return Answer(
        "rules",
        QUESTION,
        state,
        f"{opening} {who} {does}.",
        detail,
        _next(summary, worst, state),
        first_screen=leads,
    )


def _replaced(summary: Summary, rules: Sequence[RuleWorth]) -> Answer | None:
    """Where the advice does without the rules, what matters is how much that could cost."""
    policy, savings = summary.policy, [each.saving for each in rules if each.saving]
    if not (policy and policy.advised and policy.kind in ("threshold", "expected_loss")):
        return None
    if any(each.unverified for each in rules) or not all(each.level for each in savings):
        return None
    which, it = ("no rule is", "them") if rules[1:] else ("the rule is not", "it")
    headline = f"The advice does without {it}: beside its policy, {which} shown to save money."
    most = round_figures(max(savings, key=lambda each: each.high))[2]
    detail = (
        f"Keeping {'one' if rules[1:] else 'it'} as well could save up to {most}, or could lose."
    )
    return Answer("rules", QUESTION, "advice", headline, detail)


def _fate(each: RuleWorth) -> str:
    if not each.added_alerts:
        return "idle"
    if each.verdict:
        return each.verdict if each.verdict in ("better", "worse") else "open"
    return "catches" if each.added_events.value else "empty"


def _next(summary: Summary, worst: Sequence[RuleWorth], state: State) -> NextStep | None:
    if state == "cannot_tell":
        if any(each.unverified for each in worst):
            return NextStep("Investigate the unverified alerts that only such a rule raises.")
        savings = (each.saving for each in worst if each.saving)
        hardest = min(savings, key=lambda e: abs(e.value) / (e.high - e.low or 1))
        return NextStep(more_events(hardest, summary.data.events))
    if state == "doubtful":
        return price_step(summary, "to see whether it pays")
    kept = [each for each in summary.options.current if each != worst[0].rule]
    if state == "no" and kept and not summary.options.policy:
        text = "Drop one rule at a time, since two that flag the same can hide each other."
        return step(summary, text, current=kept)
    return None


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
        f"line. Where two lines flag the same {summary.terms.rows}, neither adds them, so drop one "
        "rule at a time."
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
    return toned(span(each.saving) if each.unverified else rounded(each.saving), each.verdict)


def _with_limits(events: Estimate) -> str:
    if not events.level:
        return count(events.value)
    return ranged(count(events.value), f"{count(round(events.low))} to {count(round(events.high))}")
