"""What the report says of slices."""

from collections.abc import Iterator, Sequence
from functools import partial

from scorecheck.core.answer import Answer, NextStep
from scorecheck.core.estimate import rounded, with_interval
from scorecheck.core.wording import capital, count, factor, listing, number, percent, plural
from scorecheck.questions.shape import Summary
from scorecheck.questions.slices.shape import Search, Slice
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.document import Block, Paragraph, Section, Table, Toned
from scorecheck.report.finding import Finding
from scorecheck.report.groups.standing import rule_words, short_percent
from scorecheck.report.periods.checks import measure_name
from scorecheck.report.thresholds.rule import runs_downward

_MOST_NAMED, _MOST_WORDS = 3, 16
_FEWEST_EVENTS = 100  # with fewer, hardly a slice holds the few dozen that show a fault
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
_RELATIVE = "The relative rate is a slice's events over those of the same scores elsewhere."
_FAULTS = (
    "A model ranks poorly where it tells events from non-events less well than its scores imply. "
    "It gives too little or too much risk where events are more or less frequent than predicted, "
    "or than at the same scores elsewhere. These were picked as the worst, so expect milder values "
    "on new data."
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
    answers = [_answer(summary, search, score) for score in summary.scores]
    blocks += [] if search.reason else [Paragraph(" ".join(_searched(summary, search)))]
    return Section("Slices", blocks, _question(summary), answers)


def findings(summary: Summary) -> Iterator[Finding]:
    for score in summary.scores:
        if own := _of(summary.slices, score):
            first, others = own[0], [_where(each) for each in own[1:]]
            if len(others) > _MOST_NAMED:
                others[_MOST_NAMED:] = [f"in {len(others) - _MOST_NAMED} more slices"]
            recorded = " on recorded labels" if summary.data.unverified_share else ""
            message = (
                f"It {_fault(summary, first)} {_where(first)} "
                f"({plural(first.rows, summary.terms.row)}"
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
    return f"where {_conditions(found)}"


def _conditions(found: Slice) -> str:
    return " and ".join(f"{name} is {e}" for name, e in found.conditions.items())


def _figures(summary: Summary, found: Slice) -> str:
    write = percent if found.rule else number
    value = with_interval(found.value, write)
    relative = "events are {} times as frequent as at the same scores elsewhere"
    if found.measure == "relative_rate":
        return relative.format(value)
    said = (
        f"{measure_name(summary, found.measure)} is {value} against {write(found.rest)} elsewhere"
    )
    if found.rule:
        said += f", {rule_words(summary, found.score, found)}"
        if found.cause in ("scores_too_low", "scores_too_high"):
            said += f", and {relative.format(number(found.relative_rate))}"
    return said


def _question(summary: Summary) -> str:
    return f"Does it work for every kind of {summary.terms.row}?"


def _answer(summary: Summary, search: Search, score: str) -> Answer:
    said, rows = partial(Answer, "slices", _question(summary), score=score), summary.terms.rows
    if search.reason:
        both = NextStep(f"Search {rows} that hold both events and non-events.")
        headline = "Cannot tell without both events and non-events."
        return said("cannot_tell", headline, f"{capital(search.reason)}.", both)
    if own := _of(summary.slices, score):
        first = own[0]
        detail, where = _plainly(summary, first), _where(first)
        if len(where.split()) > _MOST_WORDS:
            detail, where = f"That is {where}. {detail}", f"for some {rows}"
        detail += f" It fails in {plural(len(own) - 1, 'more slice')}." if own[1:] else ""
        fault = f"It {_fault(summary, first)} {where}."
        found = [(each.code, each.score, each.severity) for each in summary.findings]
        if ("weak-slice", score, "warning") in found:
            look = NextStep(f"Find out what sets those {rows} apart, and give the model that.")
            return said("no", f"No. {fault}", detail, look)
        detail += " Among all of this report's searches, that could be chance."
        check = NextStep(f"Check it on new {rows} before you act.")
        return said("doubtful", f"Possibly not. {fault}", detail, check)
    # The first screen has one score's answer beside the findings of all.
    none = f"No weak slice{' of this score' if summary.slices else ''} was found"
    detail = (
        f"The search of {plural(len(search.columns), 'column')} had "
        f"{plural(summary.data.events, 'event')} to go on."
    )
    for each in _of(_explained(summary, search), score)[:1]:
        detail += f" Alerts differ {_where(each)}, with no fault shown."
    if (lacking := _FEWEST_EVENTS - summary.data.events) > 0:
        more = NextStep(
            "A slice needs a few dozen events to show a fault. Search again with at least "
            f"{plural(lacking, 'more event')}."
        )
        return said("cannot_tell", f"Too few events to say. {none}.", detail, more)
    return said("yes", f"Yes. {none}.", detail)


def _plainly(summary: Summary, found: Slice) -> str:
    value = rounded(found.value, share=bool(found.rule))
    others = short_percent(found.rest) if found.rule else f"{factor(found.rest)} times"
    rest = f"against {others} elsewhere"
    if found.rule and not is_shown(summary.options, found.rule):
        of = "events" if found.measure == "recall" else "non-events"
        return f"There, {value} of {of} have a score that marks high risk, {rest}."
    return {
        "recall": f"There it catches {value} of events, {rest}.",
        "false_positive_rate": f"There it flags {value} of non-events, {rest}.",
        "observed_over_expected": f"There, events are {value} times those predicted, {rest}.",
        "relative_rate": f"There, events are {value} times those of the same scores elsewhere.",
    }[found.measure]


def _table(summary: Summary, title: str, slices: Sequence[Slice], note: str) -> Table:
    rules = [rule_words(summary, each.score, each) for each in slices if each.rule]
    rows = []
    for each in slices:
        write, measure = percent if each.rule else number, measure_name(summary, each.measure)
        fault = _fault(summary, each)
        rows.append(
            [
                _conditions(each),
                fault if each.cause == "base_rate" else Toned(fault, "bad"),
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
    header = [
        "Slice",
        "Fault",
        capital(summary.terms.rows),
        "Events",
        "Relative rate",
        "Measure",
        "There",
        "Elsewhere",
    ]
    return Table(title, header, rows, note, score=slices[0].score)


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
