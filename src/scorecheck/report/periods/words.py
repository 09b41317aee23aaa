"""What the report says of periods."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecheck.core import wording
from scorecheck.core.answer import Answer
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import apart, capital, decimal, number, percent
from scorecheck.questions.periods.shape import PSI_THAT_MATTERS, Change, Drift, NoChange
from scorecheck.questions.shape import PeriodScore, Summary
from scorecheck.questions.thresholds.shape import Alerts
from scorecheck.report.document import Block, Chart, Paragraph, Section, Table
from scorecheck.report.periods import split as out_of_time
from scorecheck.report.periods.answers import QUESTION, of_periods, of_split
from scorecheck.report.periods.findings import (
    changed,
    least_completeness,
    listed,
    moves,
    rate_moved,
)
from scorecheck.report.periods.timeline import dated, with_date
from scorecheck.report.thresholds.rule import (
    NO_POLICY,
    POLICY,
    is_more_than_a_threshold,
    shortened,
    spoken_of,
)

_MOST_ROWS_IN_A_TERMINAL = 36

_LOWER_BOUND = " What is unverified counts as a non-event, so observed / expected is a lower bound."
_RECORDED_ONLY = " These shares count only recorded events."
_STARRED = " A starred period is immature, and left out of every overall figure and verdict."
_DROPPED = " What had no label was dropped, and that alone can move the scores."
_FEW_CLOSED_EVENTS = (
    " Too few events have closed to show how long they take. If they are slower than other cases, "
    "the newest periods lack more of them than this suggests."
)
_COMPLETENESS = {
    "delay": "the share that is at least the label delay old",
    "counted": "the share closed, or the share of events estimated closed if that is lower",
    "estimated": "estimated from how long cases, and events, have taken to close",
}


def section(summary: Summary) -> Section | None:
    answers: list[Answer] = []
    blocks: list[Block] = []
    if drift := summary.drift:
        answers += [of_periods(summary, drift, score) for score in summary.scores]
        blocks += _blocks(summary, drift)
    if split := summary.split:
        answers += [of_split(summary, split, score) for score in split.scores]
        blocks += out_of_time.blocks(summary, split)
    return Section("Over time", blocks, QUESTION, answers) if blocks else None


def _blocks(summary: Summary, drift: Drift) -> Iterator[Block]:
    yield Paragraph(_event_rate(summary, drift))
    yield from (
        Paragraph(_score_drift(summary, drift, score), score=score) for score in summary.scores
    )
    yield from _charts(summary, drift)
    long = len(summary.periods) > _MOST_ROWS_IN_A_TERMINAL
    yield _keeping(summary, _periods_table(summary, drift, detail=long), [drift.event_rate])
    for score in summary.scores:
        found = drift.scores[score]
        changes = [found.auc, found.observed_over_expected]
        for table in (
            _score_table(summary, drift, score, detail=long),
            *_alert_tables(summary, drift, score, detail=long),
        ):
            yield replace(_keeping(summary, table, changes), score=score)
    if not any(_alerts(summary, score)[0] for score in summary.scores):
        yield Paragraph(f"Alerts are not counted by {drift.every}, as {NO_POLICY}.")
    if long:
        yield Paragraph(
            f"The JSON and the CSV tables hold the figures for each of the "
            f"{len(summary.periods):,} periods."
        )


def _keeping(summary: Summary, table: Table, changes: Sequence[Change | NoChange | None]) -> Table:
    """If it must be cut, the newest periods stay, and those around the ends of a change."""
    names = list(summary.periods)
    turns = [
        turn
        for each in changes
        if changed(each)
        for turn in (names.index(each.first) - 0.5, names.index(each.last) + 0.5)
    ]
    urgency = [min(abs(i - turn) for turn in (len(names), *turns)) for i in range(len(names))]
    urgent = "the newest" + (", and those where a change starts or ends" if turns else "")
    return replace(table, urgency=urgency, urgent=urgent)


def _event_rate(summary: Summary, drift: Drift) -> str:
    change = drift.event_rate
    if change.verdict == "cannot_tell":
        return f"Event rate: cannot tell, as {change.difference.reason}."
    if not changed(change):
        return "Event rate: no change beyond chance."
    moved = summary.terms.precision
    return f"Event rate: it {rate_moved(change)}. That moves {moved}, but not AUC."


def _score_drift(summary: Summary, drift: Drift, score: str) -> str:
    found = drift.scores[score].psi
    start = f"Scores of {score}:"
    if found.largest is None:
        last = list(summary.periods.values())[-1].scores[score].psi
        reason = last.reason if len(summary.periods) > 1 else "there is only one period"
        return f"{start} cannot tell whether they moved, as {reason}."
    psi = summary.periods[found.largest].scores[score].psi
    if not found.beyond_chance:
        allowing = (
            ", allowing for the number of comparisons"
            if any(each.psi.value > each.psi.chance for each in _results(summary, score))
            else ""
        )
        return f"{start} no move from {listed(found.reference)} beyond chance{allowing}."
    value, chance = apart(psi.value, psi.chance, number)
    if found.verdict != "moved":
        return (
            f"{start} no move that matters. PSI reached {value} in {dated(found.largest)}, which "
            f"is beyond chance, but a move counts from {PSI_THAT_MATTERS:g}."
        )
    return (
        f"{start} they moved in {listed(list(moves(summary, drift, score)))}. PSI reached "
        f"{value}, where chance gives up to {chance}. That alone is no loss of ranking."
        + (_DROPPED if summary.data.dropped_unlabeled else "")
    )


def _charts(summary: Summary, drift: Drift) -> Iterator[Chart]:
    scores, every = list(summary.scores), drift.every
    calibrated = [each for each in scores if summary.scores[each].calibration]
    alerting = [each for each in scores if _alerts(summary, each)[0]]
    rules = [
        _alert_rule(summary, drift, _alerts(summary, each)[0][0], each)[0] for each in alerting
    ]
    rule = capital("; ".join(dict.fromkeys(rules)))
    for drawing, title, caption, drawn in (
        ("auc", "AUC", "A fall is a loss of ranking. Only a marked one is beyond chance.", scores),
        ("observed_over_expected", "Calibration", "Above 1, too few were expected.", calibrated),
        ("event_rate", "Event rate", "The event rate can change while ranking holds.", scores),
        ("psi", "Score drift", "How far the scores are from those at the start.", scores),
        ("precision", capital(summary.terms.precision), f"{rule}.", alerting),
        ("recall", capital(summary.terms.recall), f"{rule}.", alerting),
    ):
        if drawn:
            yield Chart(f"periods.{drawing}", f"{title} by {every}", caption, drawn)


def _results(summary: Summary, score: str) -> list[PeriodScore]:
    return [each.scores[score] for each in summary.periods.values()]


def _alerts(summary: Summary, score: str) -> list[list[Alerts]]:
    """By period, and then by policy."""
    return [spoken_of(summary, score, each.alerts) for each in _results(summary, score)]


def _names(summary: Summary) -> list[str]:
    return [
        with_date(name) + ("" if each.mature else "*") for name, each in summary.periods.items()
    ]


def _any_unverified(summary: Summary) -> bool:
    return any(each.data.unverified_share for each in summary.periods.values())


def _periods_table(summary: Summary, drift: Drift, *, detail: bool) -> Table:
    maturity, counted = summary.maturity, capital(summary.terms.rows)
    header = ["Period", counted, "Events", "Event rate"]
    rows = [
        [
            name,
            wording.count(each.data.rows),
            wording.count(each.data.events),
            with_interval(each.event_rate, percent),
            *([percent(least_completeness(each))] if maturity else []),
        ]
        for name, each in zip(_names(summary), summary.periods.values(), strict=True)
    ]
    zone = summary.options.time_zone or "UTC"
    note = f"Times with a zone count in {zone}, and others as written."
    if summary.data.population:
        note = f"{counted} and events count the sample; the rate is weighted. {note}"
    if maturity:
        header.append("Labels in")
        note += f" Labels in, as of {maturity.as_of}: {_COMPLETENESS[maturity.method]}."
        unknown = math.isnan(next(iter(summary.periods.values())).event_completeness)
        note += _FEW_CLOSED_EVENTS if unknown and maturity.method != "delay" else ""
        note += _STARRED if maturity.immature else ""
    title = f"Events by {drift.every}"
    return Table(title, header, rows, note, detail=detail)


def _score_table(summary: Summary, drift: Drift, score: str, *, detail: bool) -> Table:
    calibrated = bool(summary.scores[score].calibration)
    reference = drift.scores[score].psi.reference
    level = summary.options.confidence_level
    rows = []
    for name, shown, result in zip(
        summary.periods, _names(summary), _results(summary, score), strict=True
    ):
        psi, row = result.psi, [shown, with_interval(result.ranking.auc, decimal)]
        if result.calibration:
            row.append(with_interval(result.calibration.observed_over_expected))
        if name in reference:
            rows.append([*row, "reference", ""])
        else:
            rows.append([*row, _psi(psi.value), _psi(psi.chance)])
    return Table(
        f"{score} by {drift.every}",
        ["Period", "AUC", *(["Observed / expected"] if calibrated else []), "PSI", "Chance"],
        rows,
        f"PSI is how far the scores lie from those of {listed(reference)}. If nothing moved, it "
        f"stays below Chance in about {level * 100:g}% of periods."
        + (_LOWER_BOUND if calibrated and _any_unverified(summary) else ""),
        detail=detail,
    )


def _psi(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.4f}"


def _alert_tables(summary: Summary, drift: Drift, score: str, *, detail: bool) -> Iterator[Table]:
    results = _alerts(summary, score)
    for position, first in enumerate(results[0]):
        verified = _any_unverified(summary)
        rows = [
            [
                name,
                wording.count(each.alerts),
                with_interval(each.precision, percent),
                with_interval(each.recall, percent),
                *([percent(each.verified_share)] if verified else []),
            ]
            for name, result in zip(_names(summary), results, strict=True)
            for each in [result[position]]
        ]
        shares = map(capital, (summary.terms.precision, summary.terms.recall))
        header = ["Period", "Alerts", *shares, *(["Verified"] if verified else [])]
        title, note = _alert_rule(summary, drift, first, score)
        note = (note + _RECORDED_ONLY).strip() if verified else note
        title = capital(title) if is_more_than_a_threshold(first) else f"{score}: {title}"
        yield Table(title, header, rows, note, detail=detail or position > 0)


def _alert_rule(summary: Summary, drift: Drift, alerts: Alerts, score: str) -> tuple[str, str]:
    """A title, and a note."""
    options, policy, rows = summary.options, summary.policy, summary.terms.rows
    if alerts.rule == "top":
        return f"the top {options.top:,} of each {options.per}", ""
    if alerts.rule == "queue":
        span = f"of each {options.per}" if options.per else f"of all {rows}"
        note = f"Each {drift.every} has its part in that queue."
        return f"the top {options.top:,} {span}", note
    advised = policy if alerts.rule == "in_force" and policy and not policy.given else None
    since = advised and advised.since
    on = f"the {rows} from {dated(since)} on" if since else f"all judged {rows}"
    note = f"Chosen on {on}, then held fixed." if advised or alerts.rule == "youden" else ""
    if is_more_than_a_threshold(alerts):
        return f"alerts under {POLICY}", note
    written = shortened(summary, score, alerts.threshold)
    if not all(each.mature for each in summary.periods.values()):
        written = wording.threshold(alerts.threshold)  # fewer digits suit only the judged rows
    return f"alerts at threshold {written}", note
