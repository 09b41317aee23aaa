"""What a filter, a join and a third label did to the rows."""

from collections.abc import Mapping

from scorecheck.core.wording import count, listing, plural
from scorecheck.options import Options
from scorecheck.questions.data.shape import Join, Selection

_MOST_LABELS = 6


def selection_sentences(data: Selection, options: Options) -> list[str]:
    sentences = []
    if options.query:
        sentences.append(f"The rows are the result of: {one_line(options.query).rstrip(';')}.")
    if options.where:
        sentences.append(
            f"Only rows where {one_line(options.where)} are used, which leaves out "
            f"{plural(data.filtered, 'row')}."
        )
    if join := data.join:
        sentences.append(
            f"Joined with {options.join} on {' and '.join(options.on)}: "
            f"{plural(join.matched, 'row')} matched, {count(join.unmatched)} without a "
            f"partner, and {plural(join.unused, 'joined row')} unused."
        )
        if join.unpaired_events:
            sentences.append(_unpaired(join, options))
    if others := data.others:
        listed = ", ".join(map(repr, others.labels[:_MOST_LABELS]))
        if len(others.labels) > _MOST_LABELS:
            listed += " and more"
        sentences.append(
            f"Every label but the event's counts as a non-event: {listed}."
            if others.nonevent is None
            else f"A non-event is {others.nonevent!r}, which leaves out "
            f"{plural(others.rows, 'row')} labeled {listed}."
        )
    return sentences


def losses(
    filtered: int, join: Join | None, dropped: Mapping[str, int], options: Options
) -> list[str]:
    """For the first screen: each row that was left out or found no partner.

    ``dropped`` counts those that the checks left out, by the words that say why.
    """
    sentences = []
    if join and join.unmatched:
        rows = plural(join.unmatched, "row")
        sentences.append(f"{rows} found no partner in {_joined_table(options)}.")
    left_out = {"outside the condition": filtered, **dropped}
    if parts := [f"{plural(rows, 'row')} {why}" for why, rows in left_out.items() if rows]:
        sentences.append(f"Left out: {listing(parts)}.")
    if join and join.unpaired:
        sentences.append(_unpaired(join, options))
    return sentences


def _unpaired(join: Join, options: Options) -> str:
    events = join.unpaired_events
    among = "" if events is None else f", with {plural(events, 'event')},"
    return (
        f"{plural(join.unpaired, 'row')} of {_joined_table(options)}{among} matched no row of "
        "the input."
    )


def _joined_table(options: Options) -> str:
    return "the joined table" if options.join == "a table" else str(options.join)


def one_line(sql: str) -> str:
    return " ".join(map(str.strip, sql.strip().splitlines()))
