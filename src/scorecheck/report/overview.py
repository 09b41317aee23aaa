"""What every layout of the report opens with."""

from collections.abc import Iterator

from scorecheck.core.wording import listing, percent, plural
from scorecheck.questions.data.shape import Data
from scorecheck.questions.shape import Summary
from scorecheck.report.data.selection import losses, one_line
from scorecheck.report.horizons import words as horizons

WORRIES = "What should worry me?"
NO_WORRIES = "None of the checks raised a finding."
_LONGEST_TITLE = 66


def title(summary: Summary) -> str:
    scores = list(summary.scores)
    crowded = len(scores) > 1 and len(listing(scores)) > _LONGEST_TITLE
    return f"Evaluation of {plural(len(scores), 'score') if crowded else listing(scores)}"


def scope(summary: Summary) -> str:
    """Which rows were judged, and how to read the ranges that follow the numbers."""
    data = summary.data
    share = percent(data.events / data.rows) if data.rows else "none"
    where = f" where {one_line(sql)}" if (sql := summary.options.where) else ""
    noun = summary.terms.row
    judged = plural(data.rows, noun)
    if cases := data.cases:
        period = f" and {cases.period}" if cases.period else ""
        judged = f"{plural(data.rows, noun)}, one for each {cases.column}{period}, in "
        judged += plural(cases.rows, "row")
    rate = f" ({share} of the {noun}s)."
    if data.horizon:
        rate = horizons.in_brief(summary)
    return " ".join(
        [
            f"{judged} from {data.source}{where}, with {plural(data.events, 'event')}{rate}",
            *losses(data.filtered, data.join, _dropped(data), summary.options),
            *lost_from_reference(summary),
            f"Ranges are {summary.options.confidence_level * 100:g}% confidence intervals.",
        ]
    )


def _dropped(data: Data) -> dict[str, int]:
    others = data.others
    return {
        "with a missing value": data.dropped,
        "with a third label": others.rows if others and others.nonevent is not None else 0,
        "with a weight of 0": data.zero_weight,
    }


def lost_from_reference(summary: Summary) -> Iterator[str]:
    if not (reference := summary.reference):
        return
    data, others = reference.data, reference.data["others"]
    third = others["rows"] if others and others["nonevent"] is not None else 0
    if left_out := data["filtered"] + data["dropped"] + data["zero_weight"] + third:
        yield f"Left out of the reference: {plural(left_out, 'row')}."
    if data["join"] and (alone := data["join"]["unmatched"]):
        yield f"{plural(alone, 'row')} of the reference found no partner."


def on_recorded_labels(summary: Summary) -> bool:
    """Whether any figure counts unverified rows as non-events."""
    parts = (summary.data, *(each.data for each in summary.periods.values()))
    return any(each.unverified_share for each in parts)
