"""A report on classes as a page, in a notebook and on a terminal. Each opens with their table."""

from collections.abc import Sequence
from dataclasses import replace

from rich.console import Console

from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.report.classes import overview
from scorecheck.report.classes.words import sections
from scorecheck.report.document import Table
from scorecheck.report.terminal import SCREEN_LINES, SCREEN_WIDTH, Writer, as_text

_ON_A_SCREEN = (15, 10, 6, 4)  # classes; the next is tried where the screen is too long


def page(summary: ClassSummary, *, command: str | None, note: str | None) -> str:
    from scorecheck.report.page import assembled
    from scorecheck.report.page_flags import Flags
    from scorecheck.report.page_methods import methods

    frame, columns = overview.as_one(summary), [e.columns for e in summary.models.values()]
    flags = Flags([*summary.classes, *(name for each in columns for name in each.values())])
    worries = [(severity, flags.removed(words)) for severity, words in overview.worries(summary)]
    worded = list(map(flags.removed_from, sections(summary)))
    scores = {
        own[name]: result
        for name, each in summary.classes.items()
        for own, result in zip(columns, each.scores.values(), strict=True)
    }
    data = replace(frame.data, label=summary.data.label or "Each column")
    if summary.data.label:
        data = replace(data, positive="each class in turn")
    compared = [*summary.comparisons, {f"macro_{k}": e for k, e in vars(summary.macro).items()}]
    worded.append(
        methods(replace(frame, scores=scores, data=data), command, list(flags.advice), compared)
    )
    return assembled(frame, worded, **_heading(summary), note=note, worries=worries)


def notebook(summary: ClassSummary) -> str:
    from scorecheck.report.page import as_fragment

    frame, worries = overview.as_one(summary), overview.worries(summary)
    return as_fragment(frame, sections(summary), **_heading(summary), lines=[], worries=worries)


def _heading(summary: ClassSummary) -> dict[str, str]:
    return {"title": overview.title(summary), "scope": overview.scope(summary)}


def print_report(
    summary: ClassSummary, *, brief: bool, note: str | None = None, closing: Sequence[str] = ()
) -> None:
    console = Console()
    if not brief:
        writer = Writer(console)
        _open(writer, summary, note)
        writer.details(sections(summary, folded=False)[1:])
        writer.close(closing)
        return
    grave = sum(severity != "note" for severity, _ in overview.worries(summary))
    tries = [(most, grave) for most in _ON_A_SCREEN]
    for most, shown in [*tries, *((_ON_A_SCREEN[-1], n) for n in range(grave - 1, 1, -1))]:
        writer = Writer(console, SCREEN_WIDTH, held=True)
        _open(writer, summary, note, most, shown)
        writer.close(closing)
        if len(writer.held) <= SCREEN_LINES:
            break
    for text in writer.held:
        console.print(text, soft_wrap=True)


def overview_text(summary: ClassSummary) -> str:
    return as_text(lambda writer: _open(writer, summary, None, _ON_A_SCREEN[0]))


def _open(
    writer: Writer,
    summary: ClassSummary,
    note: str | None,
    most: int | None = None,
    shown: int | None = None,
) -> None:
    worded, worries = sections(summary, detail=False), overview.worries(summary)
    table = next(each for each in worded[0].blocks if isinstance(each, Table))
    writer.prose(note or "", "dim")
    writer.prose(overview.title(summary), "bold")
    writer.prose(overview.scope(summary))
    writer.gap(when=True)
    writer.table(replace(table, note="").cut(most) if most else table)
    writer.answers(worded)
    writer.worries(worries, len(worries) if shown is None else shown)
