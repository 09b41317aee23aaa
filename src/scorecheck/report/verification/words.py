"""What the report says of labels that nobody verified: its section."""

import math
from collections.abc import Iterator, Sequence

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import rounded, with_interval
from scorecheck.core.wording import count, percent, plural
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.questions.verification import shape
from scorecheck.questions.verification.shape import LabelCheck, Verification
from scorecheck.report.budgets.words import workload
from scorecheck.report.document import Block, Paragraph, Section, Table, Toned
from scorecheck.report.thresholds.rule import POLICY, is_more_than_a_threshold, share, shortened
from scorecheck.report.verification import worklist

QUESTION = "Do the labels hold every event?"
_NEARLY_ALL = 0.9  # of the events, found by investigations


def section(summary: Summary) -> Section | None:
    found = summary.verification
    if not found:
        return None
    blocks = [
        *_queues(summary),
        *_tipping_points(found.checks),
        *worklist.paragraphs(summary),
        *_audit(summary, found),
        *_assumptions(found.assumptions, summary.terms.rows),
    ]
    state, headline, detail, then = _said(summary, found)
    then = worklist.worklist_step(summary) or then
    answer = Answer("verification", QUESTION, state, headline, detail, then, qualified=True)
    return Section("Unverified labels", blocks, QUESTION, [answer])


def _said(summary: Summary, found: Verification) -> tuple[State, str, str, NextStep | None]:
    audit, rows = found.audit, summary.terms.rows
    unverified = ""
    if found.unverified:
        unverified = (
            f"{share(found.verified_share or 0)} of the {rows} are verified, and the rest "
            "count as non-events."
        )
    draw = f"Label a random sample of the unflagged {rows}, and name its column in --audit."
    if not (audit and audit.rows):
        if not found.unverified:
            return "yes", f"Yes, as far as is known: all {rows} are verified.", "", None
        said = "Cannot tell without a random audit of what was never investigated."
        return "cannot_tell", said, unverified, NextStep("Label the audit." if audit else draw)
    if found.audit_not_random or math.isnan(audit.missed.value):
        why = "it is no random sample" if found.audit_not_random else audit.missed.reason
        detail = f"It cannot tell how many were missed in all: {why}. {unverified}".strip()
        if not audit.confirmed:
            return (
                "cannot_tell",
                "Cannot tell, though the audit found none.",
                detail,
                NextStep(draw),
            )
        said = f"No. The audit found {plural(audit.confirmed, 'missed event')}."
        return "no", said, detail, NextStep(draw)
    if not audit.confirmed:
        most = count(math.ceil(audit.missed.high)) if audit.missed.high < math.inf else "any number"
        detail = f"As many as {most} could still have been missed. {unverified}".strip()
        if audit.true_recall.low >= _NEARLY_ALL:
            return "roughly", "Roughly. The audit found no missed event.", detail, None
        said = "Cannot tell. The audit found no missed event, but it is small."
        then = NextStep(
            f"Audit more {rows}: twice as many without an event would halve that number."
        )
        return "cannot_tell", said, detail, then
    detail = (
        f"They missed {rounded(audit.missed)} events, and found "
        f"{rounded(audit.true_recall, share=True)} of all. {unverified}"
    )
    return "no", "No. A random audit shows that investigations missed events.", detail.strip(), None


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
        note = (
            f"The {summary.terms.precision} of a queue that is not fully verified is a lower bound."
        )
        yield Table(
            "Verified alerts",
            ["Score", "Queue", "Verified"],
            rows,
            note,
            text_columns=2,
            qualified=True,
        )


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
            Toned("yes") if point.plausible else "no",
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
    yield Table("Tipping point", header, rows, note, text_columns=2, qualified=True)


def _audit(summary: Summary, verification: Verification) -> Iterator[Block]:
    if (audit := verification.audit) is None:
        return
    terms = summary.terms
    if not audit.rows:
        yield Paragraph(f"No audited {terms.row} has a label, so the audit shows nothing yet.")
        return
    rows = [
        ["Events found by investigations", count(audit.detected)],
        ["Events confirmed by the audit", count(audit.confirmed)],
        ["Events missed, with those confirmed", with_interval(audit.missed, count)],
        [f"True {terms.recall} of the investigations", with_interval(audit.true_recall, percent)],
    ]
    rows += [
        [f"True {terms.recall} of {name} within the budget", with_interval(recall, percent)]
        for name, found in summary.scores.items()
        if found.verification and (recall := found.verification.true_recall)
    ]
    note = (
        f"The audit labeled {plural(audit.rows, f'unflagged {terms.row}')}, a sampling rate of "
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
    yield Table(title, ["Measure", "Estimate"], rows, note, qualified=True)


def _assumptions(assumptions: Sequence[shape.Assumption], noun: str) -> Iterator[Block]:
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
            f"random audit of unflagged {noun} would tell them apart."
        )
        yield Table(
            "If the records hold only some of the events", header, rows, note, qualified=True
        )


def rule_name(rule: str) -> str:
    return "Youden's J" if rule == "youden" else rule
