"""The report for a terminal. All goes to Rich as ``Text``, which it never reads as markup."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import StringIO

from rich.console import Console
from rich.text import Text

from scorecheck.core.wording import plural
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import overview
from scorecheck.report.contents import Contents, contents
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.finding import Worry
from scorecheck.report.policies import words as policies
from scorecheck.report.steps import with_flags
from scorecheck.report.terminal_tables import lay_out
from scorecheck.report.text import printable

WIDTH = 80
SCREEN_WIDTH, SCREEN_LINES = 100, 40
_LEADING_ROWS = (15, 10, 6, 4)  # the next is tried where the screen is too long
_SEVERITY_STYLES = {"critical": "bold red", "warning": "bold yellow", "note": "cyan"}


def print_report(
    summary: Summary | ClassSummary,
    console: Console | None = None,
    *,
    note: str | None = None,
    closing: Sequence[str] = (),
) -> None:
    """The advice, findings and plain answers first, and then each section's numbers."""
    writer, report = Writer(console), contents(summary)
    writer.overview(report, note)
    writer.details(report.sections, report.leading)
    writer.close(closing)


def print_screen(
    summary: Summary | ClassSummary,
    console: Console | None = None,
    *,
    note: str | None = None,
    closing: Sequence[str] = (),
) -> None:
    """One screen: the advice, the findings, and a line for each other question that was asked."""
    console = console or Console()
    for report, shown in _shortenings(contents(summary)):
        writer = Writer(console, SCREEN_WIDTH, held=True)
        writer.screen(report, note, shown)
        writer.close(closing)
        if len(writer.held) <= SCREEN_LINES:
            break
    for text in writer.held:
        console.print(text, soft_wrap=True)


def _shortenings(report: Contents) -> Iterator[tuple[Contents, int]]:
    """Ever shorter screens, each with the number of findings that it shows. Notes go first, then
    the leading table's later rows or all but first sentences, then later warnings."""
    grave = sum(each.severity != "note" for each in report.worries)
    if advice := report.advice:
        yield from ((report, shown) for shown in range(len(report.worries), grave - 1, -1))
        further = [replace(each, detail="") for each in advice.further]
        shorter = [replace(report, advice=replace(advice, further=further))]
    else:
        shorter = [_with_rows(report, most) for most in _LEADING_ROWS]
    yield from ((each, grave) for each in shorter)
    yield from ((shorter[-1], shown) for shown in range(grave - 1, 1, -1))


def _with_rows(report: Contents, most: int) -> Contents:
    return replace(report, leading=report.leading and replace(report.leading, note="").cut(most))


def print_sections(sections: Sequence[Section], console: Console | None = None) -> None:
    """Sections on their own, for a command that has no whole report."""
    writer = Writer(console)
    writer.answers(sections)
    writer.details(sections)


def overview_text(summary: Summary | ClassSummary) -> str:
    """The findings and answers as plain text."""
    page = StringIO()
    console = Console(file=page, width=WIDTH, color_system=None, force_jupyter=False)
    Writer(console).overview(_with_rows(contents(summary), _LEADING_ROWS[0]))
    return page.getvalue().rstrip()


def _for_terminal(block: Block) -> Block:
    if isinstance(block, Table) and block.as_prose:
        return Paragraph(" ".join([block.as_prose, *map(" ".join, block.rows)]))
    return block


class Writer:
    """Prints each line or, if ``held``, keeps it so that the lines can be counted first."""

    def __init__(self, console: Console | None, width: int = WIDTH, *, held: bool = False) -> None:
        self._console = console or Console()
        self._width = max(20, min(self._console.width, width))
        self._started, self._holds = False, held
        self.held: list[Text] = []

    def overview(self, report: Contents, note: str | None = None) -> None:
        self.opening(report, note)
        sections = report.sections if report.advice else ()
        if report.advice and report.advice.at:
            self.heading("What is advised?")
            self.prose(str(report.advice.policy), lead=Text("  "))
            sections = [each for each in sections if each.title != policies.TITLE]
        self.worries(report.worries, len(report.worries))
        self.answers(sections)

    def screen(self, report: Contents, note: str | None, shown: int) -> None:
        self.opening(report, note)
        advice = report.advice
        for line in (advice.model, advice.calibration, advice.policy) if advice else ():
            self.heading(line.question)
            self.prose(str(line), lead=Text("  "))
        self.worries(report.worries, shown)
        further = advice.further if advice else ()
        self.gap(when=bool(further))
        for line in further:
            self.prose(str(line), title=line.question)

    def opening(self, report: Contents, note: str | None) -> None:
        self.prose(note or "", "dim")
        self.prose(report.title, "bold")
        self.prose(report.scope)
        if report.leading:
            self.gap(when=True)
            self.table(report.leading)
            self.answers(report.sections)

    def worries(self, worries: Sequence[Worry], shown: int) -> None:
        self.heading(overview.WORRIES)
        for each in worries[:shown]:
            said = f"{each.text} {with_flags(each.step)}" if each.step else each.text
            self.prose(said, lead=Text(f"  {each.severity:<9}", _SEVERITY_STYLES[each.severity]))
        if left := Counter(each.severity for each in worries[shown:]):
            kinds = {"critical": "critical finding", "warning": "warning", "note": "note"}
            counted = " and ".join(plural(n, kinds[each]) for each, n in left.items())
            opening = "Also" if shown else "No warnings;"
            self.prose(f"{opening} {counted}, which --full shows.", lead=Text("  "))
        if not worries:
            self.prose(overview.NO_WORRIES, lead=Text("  "))

    def close(self, lines: Sequence[str]) -> None:
        """Unwrapped, so that a path can be copied."""
        self.gap(when=bool(lines))
        for line in lines:
            self._print(Text(printable(line)))

    def answers(self, sections: Iterable[Section]) -> None:
        for section in sections:
            if section.answers:
                self.heading(section.question or section.title)
            for answer in section.answers:
                self.prose(str(answer), lead=Text("  - " if len(section.answers) > 1 else "  "))

    def details(self, sections: Iterable[Section], printed: Table | None = None) -> None:
        for section in sections:
            shown = (_for_terminal(each) for each in section.blocks if each is not printed)
            blocks = [e for e in shown if isinstance(e, Paragraph | Table) and not e.detail]
            if blocks:
                self.heading(section.title)
                rule = "-" if self._console.options.ascii_only else "─"
                self._print(Text(rule * self._width, "dim"))
            for position, block in enumerate(blocks):
                self.gap(when=bool(position))
                if isinstance(block, Table):
                    self.table(block)
                else:
                    self.prose(block.text)

    def table(self, table: Table) -> None:
        self.prose(table.title, "bold")
        for line in lay_out(table, self._console, self._width):
            self._print(line)
        self.prose(table.note, "dim")

    def heading(self, words: str) -> None:
        self.gap(when=self._started)
        self.prose(words, "bold")

    def gap(self, *, when: bool) -> None:
        if when:
            self._print(Text())

    def prose(self, words: str, style: str = "", lead: Text | None = None, title: str = "") -> None:
        """Wrap the words, hanging from ``lead``, or run in after a bold ``title``."""
        if not words:
            return
        lead, text = lead or Text(), Text(printable(words), style)
        hanging = 2 if title else len(lead)
        if title:
            text = Text.assemble((printable(title), "bold"), " ", text)
        for line in text.wrap(self._console, self._width - hanging):
            self._print(Text.assemble(lead, line))
            lead = Text(" " * hanging)

    def _print(self, line: Text) -> None:
        line.rstrip()
        encoding = self._console.encoding
        encodable = line.plain.encode(encoding, "backslashreplace").decode(encoding)
        line = line if encodable == line.plain else Text(encodable)
        if self._holds:
            self.held.append(line)
        else:
            self._console.print(line, soft_wrap=True)
        self._started = True
