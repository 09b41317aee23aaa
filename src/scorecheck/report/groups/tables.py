"""The tables of groups: their ranking and calibration, their alerts, their gaps and their mean."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from scorecheck.core.estimate import Estimate, with_interval
from scorecheck.core.wording import count, decimal, number, percent
from scorecheck.questions.groups.shape import GroupAlerts, GroupGap
from scorecheck.questions.shape import Summary
from scorecheck.report.document import Table
from scorecheck.report.groups import standing
from scorecheck.report.groups.standing import FEWEST, RATES
from scorecheck.report.thresholds.rule import is_more_than_a_threshold, spoken_of

_MOST_SHOWN = 50
_SHOWN_RATES = ("alert_rate", "pass_rate", "recall", "false_positive_rate", "precision")
_FOUND = "* Beyond chance, allowing for the number of tests, with a ratio outside 0.8 to 1.25."


def of_column(summary: Summary, column: str, score: str) -> Iterator[Table]:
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
        yield from _under_a_rule(title, column, alerts, gaps)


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
        row = [name + (" (too small)" if standing.too_small(group) else "")]
        row += [
            count(data.rows),
            count(data.events),
            ("* " if (column, name) in aucs else "") + auc,
        ]
        if result.calibration:
            ratio = with_interval(result.calibration.observed_over_expected)
            row.append(("* " if (column, name) in ratios else "") + ratio)
        rows.append(row)
    notes = ["* Differs from the other groups by more than chance."] if aucs | ratios else []
    if any(map(standing.too_small, groups.values())):
        notes.append(f"Too small to judge: fewer than {FEWEST} events or non-events.")
    found = {(column, n): each.scores[score].ranking.auc for n, each in groups.items()}
    return Table(
        f"{score} by {column}",
        [column, "Rows", "Events", "AUC", *(["Observed / expected"] if is_probability else [])],
        rows,
        " ".join(notes),
        urgency=list(standing.urgency(found, "highest", aucs | ratios).values()),
        urgent="those that differ beyond chance, and then those of lowest AUC",
    ).cut(_MOST_SHOWN)


def _under_a_rule(
    title: str,
    column: str,
    alerts: Mapping[str, GroupAlerts],
    gaps: Mapping[tuple[str, str], GroupGap],
) -> Iterator[Table]:
    found = {(column, each.group) for each in gaps.values() if each.found}
    recalls = {(column, name): each.recall for name, each in alerts.items()}
    place = standing.urgency(recalls, "highest", found)

    def table(title: str, header: Sequence[str], rows: list[list[str]], **more: Any) -> Table:
        urgency = [place[column, row[0]] for row in rows]
        urgent = "those with a gap beyond chance, and then those of lowest recall"
        whole = Table(title, [column, *header], rows, urgency=urgency, urgent=urgent, **more)
        return whole.cut(_MOST_SHOWN)

    def cells(
        part: Callable[[GroupGap], Estimate], write: Callable[[float], str]
    ) -> list[list[str]]:
        rows = {name: [gaps[name, key] for key in _SHOWN_RATES] for name, _ in gaps}
        return [
            [
                name,
                *(("* " if each.found else "") + with_interval(part(each), write) for each in row),
            ]
            for name, row in rows.items()
        ]

    rates = [key for key in _SHOWN_RATES if key != "pass_rate"]
    rows = [
        [name, count(at.alerts), *(with_interval(standing.rate(at, key), percent) for key in rates)]
        for name, at in alerts.items()
    ]
    yield table(title, ["Alerts", *(RATES[key][0] for key in rates)], rows)
    if not gaps:
        return
    baseline, header = next(iter(gaps.values())).baseline, [RATES[k][0] for k in _SHOWN_RATES]
    note = "The pass rate is the share not flagged, and its ratio is the adverse impact ratio."
    yield table(
        f"{title}: ratios to '{baseline}'",
        header,
        cells(lambda each: each.ratio, number),
        note=f"{note} {_FOUND}" if found else note,
    )
    yield table(
        f"{title}: percentage points above '{baseline}'",
        header,
        cells(lambda each: each.difference, _points),
        note=_FOUND if found else "",
        detail=True,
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
                standing.TITLES[each.measure][0],
                counted,
                with_interval(each.mean, write),
                f"{each.spread:.2f}",
                f"{write(each.new_group.low)} to {write(each.new_group.high)}",
            ]
        )
    note = (
        "A random-effects mean over the groups that have the measure. The spread is the standard "
        "deviation of their true values, on the logit of the AUC and the log of the ratio. The "
        "last column holds only for a new group that is like these."
    )
    header = ["", "Measure", "Groups", "Mean", "Spread", "A new group"]
    return Table("The groups pooled", header, rows, note, text_columns=2)
