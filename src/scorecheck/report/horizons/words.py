"""The sentences on follow-up, and the findings on censoring."""

from collections.abc import Iterator

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import count, percent, plural, some, span
from scorecheck.errors import spell_option
from scorecheck.questions.data.shape import Rows
from scorecheck.questions.shape import Summary
from scorecheck.report.finding import Finding

_ASSUMED = {
    "by-score": "censoring is unrelated to risk at a given score",
    "pooled": "censoring is unrelated to risk",
}
# Censoring is heavy if it leaves under this share, or if it takes half and leaves so few rows.
_LEAST_FOLLOWED, _FEW, _VERY_FEW = 0.2, 30, 10
_UNEVEN = 1.15  # from about here, the rate in a band is off by a tenth
_UNMATCHED_SHARE, _UNMATCHED_ROWS = 0.02, 40  # chance leaves fewer rows without their like


def by_horizon(summary: Summary) -> str:
    """To follow "events". Empty without a horizon."""
    options = summary.options
    return f" by {options.follow_up} = {span(options.horizon)}" if options.horizon else ""


def _assumed(summary: Summary) -> str:
    return _ASSUMED[summary.options.censoring]


def censored(summary: Summary) -> bool:
    found = summary.data.horizon
    return bool(found and found.censored)


def in_brief(summary: Summary) -> str:
    """For the report's first lines."""
    found = summary.data.horizon
    assert found is not None
    risk = f"risk is {with_interval(found.observed_risk, percent)}"
    if not found.censored:
        return f"No row is censored, and the {risk}."
    rows = plural(found.censored, "censored row")
    return f"Allowing for {rows}, the {risk}, if {_assumed(summary)}."


def sentences(summary: Summary) -> list[str]:
    if not (found := summary.data.horizon):
        return []
    said = [f"The horizon was reached by {plural(found.reached, 'row')}."]
    if labels := summary.options.competing:
        said.append(
            f"A competing event ({', '.join(labels)}) ended the risk of "
            f"{plural(found.competing, 'row')}; it counts as a non-event."
        )
    if found.censored:
        alike = "" if summary.options.censoring == "pooled" else " with like scores"
        said.append(
            f"The follow-up of {plural(found.censored, 'row')} ended earlier without an event. "
            f"Rows{alike} that were followed longer stand for them, with Kaplan-Meier weights that "
            f"average {1 / found.still_followed:.3g} at the horizon. This assumes that "
            f"{_assumed(summary)}: a row that left early was as likely to have the event as "
            f"one{alike} that stayed. Alerts and expected events are counted over all rows; from "
            "here on, events caught, missed or observed are estimates of those by the horizon."
        )
    cut = any(each.grades or each.zones for each in summary.scores.values())
    if found.censored and (summary.groups or summary.periods or cut):
        said.append("Each group, period, grade and zone has weights of its own.")
    if found.time_step:
        said.append(f"Follow-up times were taken in steps of {found.time_step:.2g}.")
    return said


def findings(summary: Summary) -> Iterator[Finding]:
    if not (found := summary.data.horizon):
        return
    if _is_heavy(summary.data):
        yield Finding(
            "heavy-censoring",
            "critical" if found.reached < _VERY_FEW else "warning",
            None,
            f"Only {count(found.reached)} of {plural(summary.data.rows, 'row')} reached "
            f"the horizon, and each stands for {1 / found.still_followed:,.1f}. The results "
            f"lean on these few, and on the assumption that {_assumed(summary)}. Try a shorter "
            "horizon.",
        )
    elif (share := found.unmatched_share) >= max(
        _UNMATCHED_SHARE, _UNMATCHED_ROWS / summary.data.rows
    ):
        yield Finding(
            "heavy-censoring",
            "warning",
            None,
            f"At some scores no row reached the horizon. Rows with other scores stand for those "
            f"that were censored there, {percent(share)} of all, so the figures may be off. Try a "
            "shorter horizon.",
        )
    elif heavy := [name for name, rows in _parts(summary) if _is_heavy(rows)]:
        message = f"Few rows reached the horizon in {some(heavy)}, so read those with care."
        yield Finding("heavy-censoring", "note", None, message)
    rate = Share(summary.options.confidence_level).among(len(summary.scores))
    for each in found.evenness:
        if rate.rejects(each.p_value) and not 1 / _UNEVEN < each.ratio < _UNEVEN:
            way = "sooner" if each.ratio < 1 else "later"
            yield Finding(
                "uneven-censoring",
                "warning",
                each.score,
                f"The rows that {each.score} takes for the riskiest are censored {way} than the "
                f"others, beyond chance. One curve for all rows assumes that they are not, so the "
                f"figures may be off. Leave out {spell_option('censoring', 'pooled')} to allow "
                "for it.",
            )
    if unreached := found.unreached:
        names = [_name(each.column, each.part) for each in unreached]
        folds = [e for e in unreached if e.column and e.column == summary.options.fold]
        in_folds = " other than the means over folds" if folds else ""
        yield Finding(
            "heavy-censoring",
            "note",
            None,
            f"No row reached the horizon in {some(names)} "
            f"({plural(sum(each.rows for each in unreached), 'row')}). Those rows count in the "
            f"overall figures{in_folds}, but have no results of their own.",
        )


def _is_heavy(rows: Rows) -> bool:
    found = rows.horizon
    assert found is not None
    return found.still_followed < (0.5 if found.reached < _FEW else _LEAST_FOLLOWED)


def _parts(summary: Summary) -> Iterator[tuple[str, Rows]]:
    for column, groups in summary.groups.items():
        yield from ((_name(column, name), each.data) for name, each in groups.items())
    yield from ((name, each.data) for name, each in summary.periods.items())
    if split := summary.split:
        yield f"the rows before {split.date}", split.before
        yield f"the rows from {split.date} on", split.after


def _name(column: str | None, part: str) -> str:
    return part if column is None else f"{column} = {part}"
