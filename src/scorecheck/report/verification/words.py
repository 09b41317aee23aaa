"""What the report says of labels that nobody verified: its section."""

import math
from collections.abc import Iterator, Sequence

from scorecheck.core.estimate import rounded, with_interval
from scorecheck.core.wording import count, p_value, percent, plural
from scorecheck.measures.shape import Comparison
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.questions.verification import shape
from scorecheck.questions.verification.shape import LabelCheck, Verification
from scorecheck.report.budgets.words import (
    comparison_sentence,
    extra_events,
    verdict_words,
    workload,
)
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.thresholds.rule import POLICY, is_more_than_a_threshold, shortened


def section(summary: Summary) -> Section | None:
    found = summary.verification
    if not found:
        return None
    blocks = [
        *_queues(summary),
        *_tipping_points(found.checks),
        *_worklist(found.worklist),
        *_audit(summary, found),
        *_assumptions(found.assumptions),
    ]
    return Section("Unverified labels", blocks, "What could the labels miss?", _answers(found))


def worklist_section(
    comparisons: Sequence[Comparison], savings: Sequence[Comparison] = (), *, complete: bool
) -> Section:
    """The comparisons that a worklist's outcomes give. A ``complete`` one left no row out."""
    note = (
        "Each outcome counts for all the unverified alerts that it was drawn from, and is added to "
        "the difference on recorded labels. A larger worklist narrows the interval."
    )
    if complete:
        note = (
            "Every unverified alert in dispute was investigated, so this is the "
            "difference that complete labels would give. Only more data narrows the interval."
        )
    rows = [
        [each.score, extra_events(each.difference), p_value(each.p_value)] for each in comparisons
    ]
    of_scores = comparisons[0].measure == "top"
    title = f"Against {comparisons[0].baseline}" + (" at equal workload" if of_scores else "")
    table = Table(title, ["Score", "Extra events", "p"], rows, note)
    answers = [*map(comparison_sentence, comparisons), *map(_settled_saving, savings)]
    question = "Which score catches more?" if of_scores else "Does the score beat today's rules?"
    return Section("Worklist", [table], question, answers)


def _settled_saving(found: Comparison) -> str:
    return (
        f"The saving of {found.score} against {found.baseline} is {rounded(found.difference)} on "
        f"as many rows: {verdict_words(found.verdict)}."
    )


def _answers(found: Verification) -> list[str]:
    answers, audit = [], found.audit
    if found.unverified:
        answers.append(
            f"{percent(found.verified_share)} of the rows are verified; the other "
            f"{count(found.unverified)} count as non-events, but may hide events."
        )
    if audit and found.audit_not_random:
        answers.append(
            f"The audit confirmed {plural(audit.confirmed, 'missed event')}, but it is no "
            "random sample, so it cannot tell how many were missed in all."
        )
    elif audit and audit.rows and math.isnan(audit.missed.value):
        answers.append(
            f"The audit confirmed {plural(audit.confirmed, 'missed event')}, but cannot tell "
            f"how many were missed in all: {audit.missed.reason}."
        )
    elif audit and audit.rows:
        answers.append(
            f"By the audit, investigations missed {with_interval(audit.missed, count)} events: "
            f"a true recall of {with_interval(audit.true_recall, percent)}."
        )
    else:
        answers.append("Without a labeled random audit, the missed events cannot be estimated.")
    return answers


def _queues(summary: Summary) -> Iterator[Block]:
    rows = []
    for name, found in summary.scores.items():
        if (budget := found.budget) and budget.verified_share is not None and budget.alerts:
            rows.append([name, f"top {workload(budget)}", percent(budget.verified_share)])
        rows += [
            [
                name,
                f"{rule_name(each.rule)}: {shortened(summary, name, each.threshold)}",
                percent(each.verified_share),
            ]
            for each in (found.verification.thresholds if found.verification else ())
            if each.verified_share is not None and is_shown(summary.options, each.rule)
        ]
        if (at := found.in_force) and at.rule == "in_force" and at.verified_share is not None:
            whose = "" if is_more_than_a_threshold(at) else name
            rows.append([whose, POLICY, percent(at.verified_share)])
    if rows:
        note = "The precision of a queue that is not fully verified is a lower bound."
        yield Table("Verified alerts", ["Score", "Queue", "Verified"], rows, note, text_columns=2)


def _tipping_points(checks: Sequence[LabelCheck]) -> Iterator[Block]:
    open_checks = [each for each in checks if each.tipping_point.unverified]
    if not open_checks:
        return
    rows = [
        [
            point.leading,
            point.trailing,
            count(point.events),
            count(point.unverified),
            percent(point.hit_rate) if point.hit_rate <= 1 else "over 100%",
            percent(point.verified_hit_rate.value),
            "yes" if point.plausible else "no",
        ]
        for point in (each.tipping_point for each in open_checks)
    ]
    header = ["Ahead", "Behind", "Needed", "Among", "Hit rate", "Leader's", "Plausible"]
    queues = " or ".join(dict.fromkeys(map(workload, open_checks)))
    note = (
        f"With {queues}: the events among the trailing model's own unverified alerts that would "
        "erase the gap, beside the hit rate of the leader's verified alerts. Plausible allows for "
        "chance in that rate or in the gap."
    )
    yield Table("Tipping point", header, rows, note, text_columns=2)


def _worklist(plan: shape.WorklistPlan | None) -> Iterator[Block]:
    if plan:
        chance = min(max(plan.chance, 0.01), 0.99)
        yield Paragraph(
            f"{worklist_advice(plan)} If any plausible hit rate among them is as likely as "
            f"another, the chance of a verdict is about {chance:.0%}. The "
            f"worklist command draws them, given this report's options and "
            f"--budget {plan.size}."
        )


def _audit(summary: Summary, verification: Verification) -> Iterator[Block]:
    if (audit := verification.audit) is None:
        return
    if not audit.rows:
        yield Paragraph("No audited row has a label, so the audit shows nothing yet.")
        return
    rows = [
        ["Events found by investigations", count(audit.detected)],
        ["Events confirmed by the audit", count(audit.confirmed)],
        ["Events missed, with those confirmed", with_interval(audit.missed, count)],
        ["True recall of the investigations", with_interval(audit.true_recall, percent)],
    ]
    rows += [
        [f"True recall of {name} within the budget", with_interval(recall, percent)]
        for name, found in summary.scores.items()
        if found.verification and (recall := found.verification.true_recall)
    ]
    note = (
        f"The audit labeled {plural(audit.rows, 'unflagged row')}, a sampling rate of "
        f"{percent(audit.rate)}."
    )
    if audit.missed.method:
        note += f" Limits: {audit.missed.method}."
    recalls = [e.verification.true_recall for e in summary.scores.values() if e.verification]
    reasons = dict.fromkeys(e.reason for e in (audit.missed, *recalls) if e and e.reason)
    note += "".join(f" Undefined because {each}." for each in reasons)
    if audit.open:
        note += f" {count(audit.open)} more are open, and are taken to be like the others."
    title = "If the audit had been random" if verification.audit_not_random else "Random audit"
    yield Table(title, ["Measure", "Estimate"], rows, note)


def _assumptions(assumptions: Sequence[shape.Assumption]) -> Iterator[Block]:
    rows = [
        [
            f"{each.detection_rate:.0%}",
            count(each.events),
            count(each.missed),
            percent(each.unverified_hit_rate),
        ]
        for each in assumptions
    ]
    if rows:
        header = ["Assumed detection rate", "All events", "Missed", "Rate among unverified"]
        note = (
            "These are assumptions, not estimates: the labels fit every line equally well. A "
            "random audit of unflagged rows (--audit) would tell them apart."
        )
        yield Table("If the records hold only some of the events", header, rows, note)


def rule_name(rule: str) -> str:
    return "Youden's J" if rule == "youden" else rule


def worklist_advice(plan: shape.WorklistPlan, where: str = "the scores disagree") -> str:
    alerts = f"{plural(plan.disputed, 'unverified alert')} on which {where}"
    if plan.size < plan.disputed:
        return f"Investigating a random {plan.size:,} of the {alerts} would probably settle it."
    advice = f"Investigate the {alerts}: that tells as much as complete labels would"
    if plan.chance < shape.PROBABLY:
        return f"{advice}, though even they may leave it open."
    return f"{advice}, and would probably settle it."
