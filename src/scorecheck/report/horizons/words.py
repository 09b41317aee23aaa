"""The sentences on follow-up, and the findings on censoring."""

from collections.abc import Iterator

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import by_time, capital, count, percent, plural, some
from scorecheck.questions.data.shape import Rows
from scorecheck.questions.shape import Summary
from scorecheck.report.finding import Finding
from scorecheck.report.steps import step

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
    return f" {by_time(options.horizon, options.follow_up)}" if options.horizon else ""


def _assumed(summary: Summary) -> str:
    return _ASSUMED[summary.options.censoring]


def censored(summary: Summary) -> bool:
    found = summary.data.horizon
    return bool(found and found.censored)


def in_brief(summary: Summary) -> str:
    """For the report's first lines, to follow the count of events."""
    data, row = summary.data, summary.terms.row
    found = data.horizon
    assert found is not None
    risk = with_interval(found.observed_risk, percent)
    if not found.censored:
        return f"{by_horizon(summary)}. No {row} is censored, and the risk is {risk}."
    events = found.observed_risk.value * (data.population or data).rows
    return (
        f" seen. Allowing for {plural(found.censored, f'censored {row}')}, that is an estimated "
        f"{count(events)}{by_horizon(summary)}, a risk of {risk}, if {_assumed(summary)}."
    )


def sentences(summary: Summary) -> list[str]:
    if not (found := summary.data.horizon):
        return []
    terms = summary.terms
    said = [f"The horizon was reached by {plural(found.reached, terms.row)}."]
    if labels := summary.options.competing:
        said.append(
            f"A competing event ({', '.join(labels)}) ended the risk of "
            f"{plural(found.competing, terms.row)}; it counts as a non-event."
        )
    if found.censored:
        alike = "" if summary.options.censoring == "pooled" else " with like scores"
        said.append(
            f"The follow-up of {plural(found.censored, terms.row)} ended earlier without an event. "
            f"{capital(terms.rows)}{alike} that were followed longer stand for them, with "
            "Kaplan-Meier weights that "
            f"average {1 / found.still_followed:.3g} at the horizon. This assumes that "
            f"{_assumed(summary)}: a {terms.row} that left early was as likely to have the event "
            f"as one{alike} that stayed. Alerts and expected events are counted over all "
            f"{terms.rows}; from "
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
    terms = summary.terms
    if _is_heavy(summary.data):
        yield Finding(
            "heavy-censoring",
            "critical" if found.reached < _VERY_FEW else "warning",
            None,
            f"Only {count(found.reached)} of {plural(summary.data.rows, terms.row)} reached "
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
            f"At some scores no {terms.row} reached the horizon. Those with other scores stand for "
            f"the ones censored there, {percent(share)} of all, so the figures may be off. Try a "
            "shorter horizon.",
        )
    elif heavy := [name for name, rows in _parts(summary) if _is_heavy(rows)]:
        message = f"Few {terms.rows} reached the horizon in {some(heavy)}, so read those with care."
        yield Finding("heavy-censoring", "note", None, message)
    rate = Share(summary.options.confidence_level).among(len(summary.scores))
    for each in found.evenness:
        if rate.rejects(each.p_value) and not 1 / _UNEVEN < each.ratio < _UNEVEN:
            way = "sooner" if each.ratio < 1 else "later"
            yield Finding(
                "uneven-censoring",
                "warning",
                each.score,
                f"The {terms.rows} that {each.score} takes for the riskiest are censored {way} "
                "than the others, beyond chance. One curve for all assumes that they are not, so "
                "the figures may be off.",
                step=step(summary, "Allow for it with a curve by score.", censoring=None),
            )
    if unreached := found.unreached:
        names = [_name(each.column, each.part) for each in unreached]
        folds = [e for e in unreached if e.column and e.column == summary.options.fold]
        in_folds = " other than the means over folds" if folds else ""
        yield Finding(
            "heavy-censoring",
            "note",
            None,
            f"No {terms.row} reached the horizon in {some(names)} "
            f"({plural(sum(each.rows for each in unreached), terms.row)}). Those count in the "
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
        yield f"the {summary.terms.rows} before {split.date}", split.before
        yield f"the {summary.terms.rows} from {split.date} on", split.after


def _name(column: str | None, part: str) -> str:
    return part if column is None else f"{column} = {part}"
