"""What the report says of slices."""

from collections.abc import Iterator, Sequence

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import count, listing, number, percent, plural
from scorecheck.questions.shape import Summary
from scorecheck.questions.slices.shape import Search, Slice
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.finding import Finding
from scorecheck.report.groups.standing import TITLES, rule_words
from scorecheck.report.thresholds.rule import runs_downward

_MOST_NAMED = 3
_CAUSES = {
    "poor_ranking": "ranks poorly",
    "scores_too_low": "scores too low",
    "scores_too_high": "scores too high",
}
# Where a low score means an event, "too low" would say the opposite.
_CAUSES_DOWNWARD = _CAUSES | {
    "scores_too_low": "understates the risk",
    "scores_too_high": "overstates the risk",
}
_MEASURES = {key: title.lower() for key, (title, _) in TITLES.items()}
_MEASURES["relative_rate"] = "relative rate"
_RELATIVE = "The relative rate is a slice's events over those of the same scores elsewhere."
_FAULTS = (
    "A model ranks poorly where it tells events from non-events less well than its scores imply. "
    "It gives too little or too much risk where events are more or less frequent than predicted, "
    "or than at the same scores elsewhere. These were picked as the worst, so expect milder values "
    "on new rows."
)
_EXPLAINED = (
    "Here the scores are lower or higher than elsewhere, and the events do not clearly depart from "
    "those scores. One threshold then gives other rates, even if the model is right. At most three "
    "are listed for a score."
)


def section(summary: Summary) -> Section | None:
    if not (search := summary.slice_search):
        return None
    blocks: list[Block] = []
    for score in summary.scores:
        for title, found, note in (
            (f"Weak slices of {score}", summary.slices, _FAULTS),
            (
                f"Where alerts of {score} differ, with no fault shown",
                _explained(summary, search),
                _EXPLAINED,
            ),
        ):
            if own := _of(found, score):
                blocks.append(_table(summary, title, own, note))
    answers = [f"{score}: {_answer(summary, search, score)}" for score in summary.scores]
    blocks += [] if search.reason else [Paragraph(" ".join(_searched(summary, search)))]
    return Section("Slices", blocks, "Are there rows on which it fails?", answers)


def findings(summary: Summary) -> Iterator[Finding]:
    for score in summary.scores:
        if own := _of(summary.slices, score):
            first, others = own[0], [_where(each) for each in own[1:]]
            if len(others) > _MOST_NAMED:
                others[_MOST_NAMED:] = [f"in {len(others) - _MOST_NAMED} more slices"]
            recorded = " on recorded labels" if summary.data.unverified_share else ""
            message = (
                f"{score} {_fault(summary, first)} {_where(first)} ({plural(first.rows, 'row')}"
                f", {plural(first.events, 'event')}): {_figures(summary, first)}. That is "
                f"beyond chance{recorded}, allowing for the search."
            )
            also = f" It also fails {'; '.join(others)}." if others else ""
            least = min(each.p_value for each in own)
            yield Finding("weak-slice", "warning", score, message + also, p_value=least)


def _of(slices: Sequence[Slice], score: str) -> list[Slice]:
    return [each for each in slices if each.score == score]


def _explained(summary: Summary, search: Search) -> list[Slice]:
    """Alerts can differ only where some policy raises them."""
    return [each for each in search.explained if is_shown(summary.options, each.rule)]


def _fault(summary: Summary, found: Slice) -> str:
    causes = _CAUSES_DOWNWARD if runs_downward(summary, found.score) else _CAUSES
    return causes.get(found.cause, "none shown")


def _where(found: Slice) -> str:
    return "where " + " and ".join(f"{name} is {e}" for name, e in found.conditions.items())


def _figures(summary: Summary, found: Slice) -> str:
    write = percent if found.rule else number
    value = with_interval(found.value, write)
    relative = "events are {} times as frequent as at the same scores elsewhere"
    if found.measure == "relative_rate":
        return relative.format(value)
    said = f"{_MEASURES[found.measure]} is {value} against {write(found.rest)} elsewhere"
    if found.rule:
        said += f", {rule_words(summary, found.score, found)}"
        if found.cause.startswith("scores"):
            said += f", and {relative.format(number(found.relative_rate))}"
    return said


def _answer(summary: Summary, search: Search, score: str) -> str:
    if search.reason:
        return f"cannot tell, as {search.reason}."
    if own := _of(summary.slices, score):
        which = f"in {len(own)} slices. Most clearly, it" if own[1:] else "it"
        fault = f"{_fault(summary, own[0])} {_where(own[0])}"
        return f"yes, {which} {fault}: {_figures(summary, own[0])}."
    # The first screen has one score's answer beside the findings of all.
    whose = f" of {score}" if summary.slices else ""
    said = (
        f"no weak slice{whose} was found beyond chance in "
        f"{plural(len(search.columns), 'column')}, "
        f"with {plural(summary.data.events, 'event')} to go on."
    )
    for each in _of(_explained(summary, search), score)[:1]:
        said += f" Alerts differ {_where(each)}, with no fault shown: {_figures(summary, each)}."
    return said


def _table(summary: Summary, title: str, slices: Sequence[Slice], note: str) -> Table:
    rules = [rule_words(summary, each.score, each) for each in slices if each.rule]
    rows = []
    for each in slices:
        write, measure = percent if each.rule else number, _MEASURES[each.measure]
        rows.append(
            [
                _where(each).removeprefix("where "),
                _fault(summary, each),
                count(each.rows),
                count(each.events),
                number(each.relative_rate),
                measure + (" *" if each.rule == "youden" and len(set(rules)) > 1 else ""),
                with_interval(each.value, write),
                write(each.rest),
            ]
        )
    starred = {rule_words(summary, e.score, e) for e in slices if e.rule == "youden"}
    marked = [
        e + (" (*)" if e in starred and len(set(rules)) > 1 else "") for e in sorted(set(rules))
    ]
    note = f"{_RELATIVE} {note}" + (f" Rates are {listing(marked)}." if rules else "")
    header = ["Slice", "Fault", "Rows", "Events", "Relative rate", "Measure", "There", "Elsewhere"]
    return Table(title, header, rows, note)


def _searched(summary: Summary, search: Search) -> Iterator[str]:
    columns, kinds = search.columns, {"numbers": "ranges of", "dates": "ranges of days in"}
    named = [
        f"{kinds.get(kind, 'categories of')} {listing(names)}"
        for kind in ("categories", *kinds)
        if (names := [each.column for each in columns if each.kind == kind])
    ]
    pairs = ", alone and in pairs" if len(columns) > 1 else ""
    yield f"The search tried {plural(search.slices, 'slice')}{pairs}: {'; '.join(named)}."
    for each in columns:
        left = {"alone": each.left_out, "in pairs": each.left_out_of_pairs * bool(pairs)}
        tried = [f"the {each.levels - n:,} most frequent {how}" for how, n in left.items() if n]
        if tried:
            whose = f"Of the {each.levels:,} values of {each.column}"
            yield f"{whose}, it tried only {listing(tried)}."
    if not search.complete:
        yield "It stopped at ten weak slices of a score, and there are more."
    yield "A fault that holds only a few dozen events can go unseen."
    if summary.options.cluster:
        yield "So can one that lies within a few clusters."
