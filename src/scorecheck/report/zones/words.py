"""What the report says of zones: its section."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import capital, count, listing, percent, plural, threshold
from scorecheck.questions.shape import Summary
from scorecheck.questions.verification.shape import ZoneAudit
from scorecheck.questions.zones.shape import Zone
from scorecheck.report.calibration.tables import observed_rate
from scorecheck.report.document import Block, Section, Table
from scorecheck.report.thresholds.rule import runs_downward

QUESTION = "What lies in each zone?"
# More zones than these are left to the table.
_MOST_IN_HEADLINE = 10


def section(summary: Summary) -> Section | None:
    blocks: list[Block] = []
    answers = []
    for score, result in summary.scores.items():
        if not (zones := result.zones):
            continue
        turned = runs_downward(summary, score)
        names = [_name(each, turned) for each in zones]
        blocks += _tables(summary, score, names, zones)
        by_risk = zones[::-1] if turned else zones
        found = _audit_answer(summary, names, zones) or _answer(summary, by_risk)
        answers.append(replace(found, score=score))
    return Section("Zones", blocks, QUESTION, answers) if blocks else None


def _name(zone: Zone, turned: bool) -> str:
    """It says which zone holds an edge."""
    low, high = (None if e is None else threshold(e) for e in (zone.low, zone.high))
    if low is None:
        return f"up to {high}" if turned else f"below {high}"
    if high is None:
        return f"above {low}" if turned else f"from {low}"
    return f"above {low} up to {high}" if turned else f"from {low} to below {high}"


def _answer(summary: Summary, zones: Sequence[Zone]) -> Answer:
    """``zones`` run from the safest up."""
    rows, top = summary.terms.rows, zones[-1]
    rates = [percent(each.rate.value) if each.rows else "empty" for each in zones]
    headline = f"From the safest zone to the riskiest, the event rate is {listing(rates)}."
    if len(zones) > _MOST_IN_HEADLINE:
        headline = (
            f"Of {len(zones):,} zones, the safest has an event rate of {rates[0]} and the riskiest "
            f"{rates[-1]}. The table has them all."
        )
    detail = f"The riskiest holds {percent(top.share_of_rows)} of the {rows}"
    if not math.isnan(top.share_of_events):
        detail += f" and {percent(top.share_of_events)} of the events"
    detail += (
        "." if math.isnan(top.predicted) else f". Its predicted rate is {percent(top.predicted)}."
    )
    return Answer("zones", QUESTION, "advice", headline, detail)


def _audit_answer(summary: Summary, names: Sequence[str], zones: Sequence[Zone]) -> Answer | None:
    audits = {name: e.audit for name, e in zip(names, zones, strict=True) if e.audit}
    limits = {name: e.upper_limit for name, e in audits.items() if e.status == "sampled"}
    left = [name for name, each in audits.items() if each.status == "not_sampled"]
    if not (limits or left):
        return None
    rows, said = summary.terms.rows, []
    state: State = "cannot_tell"
    step: NextStep | None = NextStep(f"Audit a random sample of each zone's unverified {rows}.")
    if not limits:
        headline = "Cannot tell what is missed, because the audit sampled no zone."
    elif not _is_random(summary):
        headline = "Cannot tell what is missed, because the audit is no random sample."
    else:
        state, step = "advice", step if left else None
        headline = (
            f"By the audit, at most {percent(max(limits.values()))} of the unverified {rows} are "
            "missed events, in any zone that it sampled."
        )
        if len(limits) > 1 and not left:
            said.append(f"That is the limit for scores {max(limits, key=limits.__getitem__)}.")
    if left:
        where = f"in {plural(len(left), 'zone')}" if left[1:] else left[0]
        said.append(f"Nothing was sampled {where}, so the events missed there are unknown.")
    return Answer("zones", QUESTION, state, headline, " ".join(said), step, qualified=True)


def _is_random(summary: Summary) -> bool:
    return not (summary.verification and summary.verification.audit_not_random)


def _tables(
    summary: Summary, score: str, names: Sequence[str], zones: Sequence[Zone]
) -> Iterator[Table]:
    many = summary.terms.rows
    header = ["Zone", capital(many), f"Of all {many}", "Events", "Of all events", "Event rate"]
    rows = [
        [
            name,
            count(each.rows),
            percent(each.share_of_rows),
            count(each.events),
            percent(each.share_of_events),
            observed_rate(each.rate),
        ]
        for name, each in zip(names, zones, strict=True)
    ]
    if not all(math.isnan(each.predicted) for each in zones):
        header.append("Predicted")
        for row, each in zip(rows, zones, strict=True):
            row.append(percent(each.predicted) if each.rows else "")
    audits = [each.audit for each in zones if each.audit]
    note = "The audit's strata are the zones of the first score, and not these."
    note = note if summary.options.audit and not audits else ""
    yield Table(f"Zones of {score}", header, rows, note, score=score)
    if summary.options.value:
        rows = [
            [name, count(e.value), percent(e.share_of_value), count(e.event_value)]
            for name, e in zip(names, zones, strict=True)
        ]
        header = ["Zone", "Value", "Of all value", "In events"]
        if summary.options.case:  # which keeps only the value of its events
            header, rows = header[::3], [each[::3] for each in rows]
        yield Table(f"Value by zone of {score}", header, rows, score=score)
    if audits:
        note = (
            f"Pool: the {many} that no investigation verified. At most: the one-sided exact "
            f"{summary.options.confidence_level * 100:g}% limit of the share of them that "
            "are events. Missed events include the hits, and their range is two-sided."
        )
        if waiting := sum(each.open for each in audits):
            unlabeled = plural(waiting, f"audited {summary.terms.row}")
            note += f" Left out: {unlabeled} without a label yet."
        yield Table(
            f"Audit by zone of {score}"
            + ("" if _is_random(summary) else ", if it had been random"),
            ["Zone", "Pool", "Audited", "Hits", "At most", "Missed events"],
            [[name, *_audit_row(each)] for name, each in zip(names, audits, strict=True)],
            note,
            score=score,
        )


def _audit_row(audit: ZoneAudit) -> list[str]:
    pool = "" if math.isnan(audit.pool) else count(audit.pool)
    if audit.status != "sampled":
        why = "not sampled" if audit.status == "not_sampled" else "none unverified"
        return [pool, "0", "", "", why]
    found = count(audit.rows), count(audit.hits), percent(audit.upper_limit)
    return [pool, *found, with_interval(audit.missed, count)]
