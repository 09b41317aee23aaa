"""The tables of groups: their ranking and calibration, their alerts, their gaps and their mean."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorecheck.core.estimate import Estimate, marked, with_interval
from scorecheck.core.wording import capital, count, decimal, number, percent
from scorecheck.questions.groups.shape import FEWEST, Apart, GroupAlerts, GroupGap, too_small
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Table, Toned
from scorecheck.report.groups import standing
from scorecheck.report.groups.answer import how
from scorecheck.report.thresholds.rule import is_more_than_a_threshold, spoken_of

_MOST_SHOWN, _MOST_APART, _MOST_UNFOLDED = 50, 15, 12
_SHOWN_RATES = ("alert_rate", "pass_rate", "recall", "false_positive_rate", "precision")
_FOUND = "* Beyond chance, allowing for the number of tests, with a ratio outside 0.8 to 1.25."


def apart(summary: Summary, score: str) -> Iterator[Table]:
    if not (found := [each for each in summary.apart if each.score == score]):
        return
    rows = []
    for each in found:
        write = percent if each.rule else decimal if each.measure == "auc" else number
        others = write(each.others) + ("" if each.against is None else f" for {each.against}")
        rows.append(
            [
                f"{each.column}: {each.group}",
                _verdict(summary, each),
                standing.title(summary, each.measure),
                with_interval(each.own, write),
                others,
            ]
        )
    note = "Each is set against the other groups of its column, whichever is the baseline."
    if rules := dict.fromkeys(standing.rule_words(summary, score, e) for e in found if e.rule):
        note += f" Alerts are {'; or '.join(rules)}."
    header = ["Group", "How it differs", "Measure", "There", "Elsewhere"]
    title = f"Groups that stand apart: {score}"
    yield Table(title, header, rows, note, 3, urgent="the gravest", score=score).cut(_MOST_APART)


def _verdict(summary: Summary, found: Apart) -> str:
    said = capital(how(summary, found))
    if found.kind == "fault":
        return Toned(said, "bad" if found.worse else "good")
    return f"{said}, {'as risk can explain' if found.kind == 'risk' else 'by a little'}"


def of_column(summary: Summary, column: str, score: str) -> Iterator[Table]:
    """Only those of the column that the answer rests on stay open, and only if they are short."""
    leading = next(
        (e.column for e in summary.apart if e.score == score), next(iter(summary.groups))
    )
    folded = column != leading or len(summary.groups[column]) > _MOST_UNFOLDED
    for each in _of_column(summary, column, score):
        yield replace(each, score=score, folded=folded or each.folded)


def _of_column(summary: Summary, column: str, score: str) -> Iterator[Table]:
    yield _quality(summary, column, score)
    groups = summary.groups[column]
    for at in spoken_of(summary, score, next(iter(groups.values())).scores[score].alerts):
        alerts = {
            name: own
            for name, each in groups.items()
            if (own := standing.alerts_under(each.scores[score], at))
        }
        gaps = {
            (each.group, str(each.measure)): each
            for each in summary.gaps
            if (each.column, each.score) == (column, score)
            and (each.rule, each.threshold) == (at.rule, at.threshold)
        }
        whose = "Alerts" if is_more_than_a_threshold(at) else score
        title = f"{whose} by {column}, {standing.rule_words(summary, score, at)}"
        yield from _under_a_rule(summary, title, (column, score), alerts, gaps)


def _quality(summary: Summary, column: str, score: str) -> Table:
    groups = summary.groups[column]
    is_probability = summary.scores[score].calibration is not None
    keys = ("auc", "observed_over_expected")
    aucs, ratios = (
        {each for each in standing.marked(summary, score, key) if each[0] == column} for key in keys
    )
    rows = []
    for name, group in groups.items():
        data, result = group.data, group.scores[score]
        auc = with_interval(result.ranking.auc, decimal)
        if data.undefined:
            auc = "no non-events" if data.events else "no events"
        row = [name + (" (too small)" if too_small(data) else "")]
        row += [
            count(data.rows),
            count(data.events),
            _starred(auc, (column, name) in aucs),
        ]
        if result.calibration:
            ratio = with_interval(result.calibration.observed_over_expected)
            row.append(_starred(ratio, (column, name) in ratios))
        rows.append(row)
    notes = ["* Differs from the other groups by more than chance."] if aucs | ratios else []
    if any(too_small(each.data) for each in groups.values()):
        notes.append(f"Too small to judge: fewer than {FEWEST} events or non-events.")
    found = {(column, n): each.scores[score].ranking.auc for n, each in groups.items()}
    return Table(
        f"{score} by {column}",
        [
            column,
            capital(summary.terms.rows),
            "Events",
            "AUC",
            *(["Observed / expected"] if is_probability else []),
        ],
        rows,
        " ".join(notes),
        urgency=list(standing.urgency(found, "highest", aucs | ratios).values()),
        urgent="those that stand apart, and then those of lowest AUC",
    ).cut(_MOST_SHOWN)


def _under_a_rule(
    summary: Summary,
    title: str,
    whose: tuple[str, str],
    alerts: Mapping[str, GroupAlerts],
    gaps: Mapping[tuple[str, str], GroupGap],
) -> Iterator[Table]:
    column, score = whose
    found = any(each.found for each in gaps.values())
    marked = {key: standing.marked(summary, score, key) for key in _SHOWN_RATES}
    recalls = {(column, name): each.recall for name, each in alerts.items()}
    place = standing.urgency(recalls, "highest", set().union(*marked.values()))

    def table(title: str, header: Sequence[str], rows: list[list[str]], **more: Any) -> Table:
        urgency = [place[column, row[0]] for row in rows]
        urgent = f"those that stand apart, and then those of lowest {summary.terms.recall}"
        whole = Table(title, [column, *header], rows, urgency=urgency, urgent=urgent, **more)
        return whole.cut(_MOST_SHOWN)

    def cells(
        part: Callable[[GroupGap], Estimate], write: Callable[[float], str]
    ) -> list[list[str]]:
        rows = {name: [gaps[name, key] for key in _SHOWN_RATES] for name, _ in gaps}
        return [
            [
                name,
                *(_starred(with_interval(part(each), write), each.found) for each in row),
            ]
            for name, row in rows.items()
        ]

    def rate(at: GroupAlerts, key: str) -> str:
        own = standing.rate(at, key)
        if key == "false_positive_rate" and summary.terms.clinical:
            own = replace(own, value=1 - own.value, low=1 - own.high, high=1 - own.low)
        return with_interval(own, percent)

    titles = {key: standing.title(summary, key) for key in _SHOWN_RATES}
    rates = {key: each for key, each in titles.items() if key != "pass_rate"}
    rates |= {"false_positive_rate": "Specificity"} if summary.terms.clinical else {}
    rows = [
        [name, count(at.alerts), *(rate(at, key) for key in rates)] for name, at in alerts.items()
    ]
    yield table(title, ["Alerts", *rates.values()], rows)
    if not gaps:
        return
    baseline, header = next(iter(gaps.values())).baseline, list(titles.values())
    note = "The pass rate is the share not flagged, and its ratio is the adverse impact ratio."
    if any((column, baseline) in each for each in marked.values()) and len(alerts) > 2:
        note += f" '{baseline}' itself stands apart, so any group may differ from it."
    yield table(
        f"{title}: ratios to '{baseline}'",
        header,
        cells(lambda each: each.ratio, number),
        note=f"{note} {_FOUND}" if found else note,
        folded=True,
    )
    yield table(
        f"{title}: percentage points above '{baseline}'",
        header,
        cells(lambda each: each.difference, _points),
        note=_FOUND if found else "",
        detail=True,
        folded=True,
    )


def _points(share: float) -> str:
    points = 100 * share
    return f"{points:+.1f}" if abs(points) >= 1 else f"{points:+.2g}" if points else "0"


def pooled(summary: Summary) -> Table:
    rows = []
    for each in summary.pooled:
        write = decimal if each.measure == "auc" else number
        counted = f"{each.groups:,}"
        if each.groups < (every := len(summary.groups[each.column])):
            counted += f" of {every:,}"
        rows.append(
            [
                f"{each.score} by {each.column}",
                standing.title(summary, each.measure),
                counted,
                with_interval(each.mean, write),
                f"{each.spread:.2f}",
                f"{write(each.new_group.low)} to {write(each.new_group.high)}",
            ]
        )
    note = (
        "A random-effects mean over the groups that have the measure. The spread is the standard "
        "deviation of their true values, on the logit of the AUC and the log of the ratio. The "
        "prediction interval has a meaning only where the groups are a sample of many, such as "
        "hospitals."
    )
    header = ["", "Measure", "Groups", "Mean", "Spread", "Prediction interval"]
    return Table("The groups pooled", header, rows, note, text_columns=2, folded=True)


def _starred(cell: str, is_found: bool) -> str:
    return marked("* " if is_found else "", cell)
