"""What the report says of zones: its section."""

import math
from collections.abc import Iterator, Sequence

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import count, listing, percent, plural, threshold
from scorecheck.questions.shape import Summary
from scorecheck.questions.verification.shape import ZoneAudit
from scorecheck.questions.zones.shape import Zone
from scorecheck.report.calibration.tables import observed_rate
from scorecheck.report.document import Block, Section, Table
from scorecheck.report.thresholds.rule import runs_downward

_MOST_TOLD = 4  # zones; more are left to the table


def section(summary: Summary) -> Section | None:
    blocks: list[Block] = []
    answers = []
    for score, result in summary.scores.items():
        if not (zones := result.zones):
            continue
        turned = runs_downward(summary, score)
        names = [_name(each, turned) for each in zones]
        blocks += _tables(summary, score, names, zones)
        said = " ".join(_audit_answer(summary, names, zones)) or _answer(names, zones, turned)
        answers.append(f"{score}: {said[0].lower()}{said[1:]}")
    return Section("Zones", blocks, "What lies in each zone?", answers) if blocks else None


def _name(zone: Zone, turned: bool) -> str:
    """It says which zone holds an edge."""
    low, high = (None if e is None else threshold(e) for e in (zone.low, zone.high))
    if low is None:
        return f"up to {high}" if turned else f"below {high}"
    if high is None:
        return f"above {low}" if turned else f"from {low}"
    return f"above {low} up to {high}" if turned else f"from {low} to below {high}"


def _answer(names: Sequence[str], zones: Sequence[Zone], turned: bool) -> str:
    safest, riskiest = (-1, 0) if turned else (0, -1)

    def holds(place: int) -> str:
        zone = zones[place]
        if not zone.rows:
            return f"{names[place]}, holds no rows"
        events = f" and {percent(zone.share_of_events)} of the events"
        return (
            f"{names[place]}, holds {percent(zone.share_of_rows)} of the rows"
            f"{events * (not math.isnan(zone.share_of_events))}, at a rate of "
            f"{observed_rate(zone.rate)}"
        )

    return f"the safest zone, {holds(safest)}. The riskiest, {holds(riskiest)}."


def _audit_answer(summary: Summary, names: Sequence[str], zones: Sequence[Zone]) -> Iterator[str]:
    audits = {name: e.audit for name, e in zip(names, zones, strict=True) if e.audit}
    sampled = {name: each for name, each in audits.items() if each.status == "sampled"}
    if sampled and not _is_random(summary):
        yield "The audit is no random sample, so it bounds no miss rate."
    elif sampled:
        limits = [f"{percent(each.upper_limit)} ({name})" for name, each in sampled.items()]
        if len(limits) > _MOST_TOLD:
            most = max(each.upper_limit for each in sampled.values())
            limits = [f"{percent(most)} in each of {len(limits)} zones"]
        yield f"By the audit, the miss rate among unverified rows is at most {listing(limits)}."
    if left := [name for name, each in audits.items() if each.status == "not_sampled"]:
        where = listing(left) if len(left) <= _MOST_TOLD else f"in {plural(len(left), 'zone')}"
        yield f"Nothing was sampled {where}, so the events missed there are unknown."


def _is_random(summary: Summary) -> bool:
    return not (summary.verification and summary.verification.audit_not_random)


def _tables(
    summary: Summary, score: str, names: Sequence[str], zones: Sequence[Zone]
) -> Iterator[Table]:
    header = ["Zone", "Rows", "Of all rows", "Events", "Of all events", "Event rate"]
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
    audits = [each.audit for each in zones if each.audit]
    note = "The audit's strata are the zones of the first score, and not these."
    yield Table(
        f"Zones of {score}", header, rows, note if summary.options.audit and not audits else ""
    )
    if summary.options.value:
        rows = [
            [name, count(e.value), percent(e.share_of_value), count(e.event_value)]
            for name, e in zip(names, zones, strict=True)
        ]
        header = ["Zone", "Value", "Of all value", "In events"]
        if summary.options.case:  # which keeps only the value of its events
            header, rows = header[::3], [each[::3] for each in rows]
        yield Table(f"Value by zone of {score}", header, rows)
    if audits:
        note = (
            "Pool: the rows that no investigation verified. At most: the one-sided exact "
            f"{summary.options.confidence_level * 100:g}% limit of the share of them that "
            "are events. Missed events include the hits, and their range is two-sided."
        )
        if waiting := sum(each.open for each in audits):
            note += f" Left out: {plural(waiting, 'audited row')} without a label yet."
        yield Table(
            f"Audit by zone of {score}"
            + ("" if _is_random(summary) else ", if it had been random"),
            ["Zone", "Pool", "Audited", "Hits", "At most", "Missed events"],
            [[name, *_audit_row(each)] for name, each in zip(names, audits, strict=True)],
            note,
        )


def _audit_row(audit: ZoneAudit) -> list[str]:
    pool = "" if math.isnan(audit.pool) else count(audit.pool)
    if audit.status != "sampled":
        why = "not sampled" if audit.status == "not_sampled" else "none unverified"
        return [pool, "0", "", "", why]
    found = count(audit.rows), count(audit.hits), percent(audit.upper_limit)
    return [pool, *found, with_interval(audit.missed, count)]
