"""The report for a terminal. All goes to Rich as ``Text``, which it never reads as markup."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from io import StringIO

from rich.console import Console
from rich.text import Text

from scorecheck.core.answer import Answer, NextStep
from scorecheck.core.wording import listing, plural
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import overview
from scorecheck.report.contents import Contents, contents
from scorecheck.report.document import Block, Paragraph, Section, Table
from scorecheck.report.finding import Worry
from scorecheck.report.steps import as_arguments, as_flags
from scorecheck.report.terminal_tables import TONE_STYLES, lay_out
from scorecheck.report.text import printable

WIDTH = 80
SCREEN_WIDTH, SCREEN_LINES = 100, 40
_MAIN_ANSWERS = 3
_LEADING_ROWS = (15, 10, 6, 4)  # the next is tried where the screen is too long
_SEVERITY_STYLES = {"critical": "bold red", "warning": "bold yellow", "note": "cyan"}
_STATE_STYLES = {"yes": "green", "roughly": "green", "doubtful": "yellow", "no": "red"}
_INDENT = "  "


@dataclass(frozen=True)
class _Room:
    """How much of the first screen is shown. None is all."""

    findings: int | None = None
    details: int | None = None  # the answers that have more than their headline
    leading_rows: int | None = None
    gaps: bool = True


def print_report(
    summary: Summary | ClassSummary,
    console: Console | None = None,
    *,
    note: str | None = None,
    closing: Sequence[str] = (),
) -> None:
    """The whole first screen, and then each section's other answers and its numbers."""
    writer, report = Writer(console), contents(summary)
    writer.screen(report, _Room(), note)
    menu = report.advice and report.advice.menu
    writer.sections(report.sections, [*report.answers, report.leading, menu])
    writer.close(closing)


def print_screen(
    summary: Summary | ClassSummary,
    console: Console | None = None,
    *,
    note: str | None = None,
    closing: Sequence[str] = (),
) -> None:
    """One screen: an answer to each question that was asked, and the findings."""
    console, report = console or Console(), contents(summary)
    for room in _ever_less_room(report):
        writer = Writer(console, SCREEN_WIDTH, held=True)
        writer.screen(report, room, note)
        writer.close(closing)
        if len(writer.held) <= SCREEN_LINES:
            break
    for text in writer.held:
        console.print(text, soft_wrap=True)


def _ever_less_room(report: Contents) -> Iterator[_Room]:
    """Notes go first, then the leading table's later rows, then blank lines, then the later
    answers' details, and at last later warnings."""
    grave = sum(each.severity != "note" for each in report.worries)
    room = _Room(leading_rows=_LEADING_ROWS[0])
    for shown in range(len(report.worries), grave - 1, -1):
        yield (room := replace(room, findings=shown))
    for most in _LEADING_ROWS[1:] if report.leading else ():
        yield (room := replace(room, leading_rows=most))
    yield (room := replace(room, gaps=False))
    for shown in range(len(report.answers) - 1, _MAIN_ANSWERS - 1, -1):
        yield (room := replace(room, details=shown))
    yield from (replace(room, findings=shown) for shown in range(grave - 1, 1, -1))


def print_sections(sections: Sequence[Section], console: Console | None = None) -> None:
    """Sections on their own, for a command that has no whole report."""
    writer, answers = Writer(console), [each for section in sections for each in section.answers]
    for each in answers:
        writer.heading(each.question)
        writer.answer(each)
    writer.sections(sections, answers)


def overview_text(summary: Summary | ClassSummary) -> str:
    """The first screen as plain text, for a reader in Python."""
    page = StringIO()
    console = Console(file=page, width=WIDTH, color_system=None, force_jupyter=False)
    room = _Room(leading_rows=_LEADING_ROWS[0])
    Writer(console, spell=as_arguments).screen(contents(summary), room)
    return page.getvalue().rstrip()


def _for_terminal(block: Block) -> Block:
    if isinstance(block, Table) and block.as_prose:
        return Paragraph(" ".join([block.as_prose, *map(" ".join, block.rows)]))
    return block


class Writer:
    """Prints each line or, if ``held``, keeps it so that the lines can be counted first."""

    def __init__(
        self,
        console: Console | None,
        width: int = WIDTH,
        *,
        held: bool = False,
        spell: Callable[[NextStep], list[str]] = as_flags,
    ) -> None:
        self._console = console or Console()
        self._width = max(20, min(self._console.width, width))
        self._started, self._holds, self._spell = False, held, spell
        self.held: list[Text] = []

    def screen(self, report: Contents, room: _Room, note: str | None = None) -> None:
        self.prose(note or "", "dim")
        self.prose(report.title, "bold")
        self.prose(report.scope)
        if gates := report.gates:
            self.gap(when=room.gaps)
            self.prose(gates.verdict, f"bold {TONE_STYLES[gates.verdict.tone]}")
            self.table(replace(gates.table, title=""), _INDENT)
        if leading := report.leading:
            self.gap(when=room.gaps)
            most = room.leading_rows
            self.table(replace(leading, note="").cut(most) if most else leading)
        for position, each in enumerate(report.answers):
            self.heading(each.question, gap=room.gaps)
            in_full = room.details is None or position < room.details
            menu = report.advice.menu if report.advice and each.topic == "policy" else None
            # Nobody could guess a worklist's command, so it stays on the shortest screen.
            kept = e if (e := each.next_step) and e.subcommand == "worklist" else None
            self.answer(each if in_full else replace(each, detail="", next_step=kept), menu)
        self.heading(overview.WORRIES, gap=room.gaps)
        self.worries(report.worries, room)

    def answer(self, answer: Answer, menu: Table | None = None, *, named: bool = False) -> None:
        title = f"{answer.score}:" if named and answer.score is not None else ""
        self.prose(answer.headline, _STATE_STYLES.get(answer.state, ""), Text(_INDENT), title)
        self.prose(answer.detail, lead=Text(_INDENT))
        if menu:
            self.table(replace(menu, title="", note=""), 2 * _INDENT)
        self.step(answer.next_step, _INDENT)

    def step(self, step: NextStep | None, indent: str) -> None:
        """What is to be typed stands unwrapped on a line of its own, so that it can be copied."""
        if step:
            self.prose(step.text, lead=Text(f"{indent}Next: ", "bold"))
            for line in self._spell(step):
                self._print(Text(f"{indent}      {printable(line)}", "cyan"))

    def worries(self, worries: Sequence[Worry], room: _Room) -> None:
        shown = worries[: room.findings]
        for each in shown:
            lead = Text(f"{_INDENT}{each.severity:<9}", _SEVERITY_STYLES[each.severity])
            self.prose(each.text, lead=lead)
            self.step(each.step, " " * len(lead))
        if not worries:
            self.prose(overview.NO_WORRIES, lead=Text(_INDENT))
        kinds = {"critical": "critical finding", "warning": "warning", "note": "note"}
        left = Counter(each.severity for each in worries[len(shown) :])
        left_out = [plural(n, kinds[each]) for each, n in left.items()]
        left_out += [] if room.details is None else ["the later answers' details"]
        if left_out:
            opening = "No warnings; also" if worries and not shown else "Also"
            self.prose(f"{opening} {listing(left_out)}, which --full shows.", lead=Text(_INDENT))

    def close(self, lines: Sequence[str]) -> None:
        """Unwrapped, so that a path can be copied."""
        self.gap(when=bool(lines))
        for line in lines:
            self._print(Text(printable(line)))

    def sections(self, sections: Sequence[Section], printed: Sequence[object]) -> None:
        named = len({each.score for e in sections for each in e.answers} - {None}) > 1
        for section in sections:
            answers = [each for each in section.answers if each not in printed]
            shown = (_for_terminal(each) for each in section.blocks if each not in printed)
            blocks = [e for e in shown if isinstance(e, Paragraph | Table) and not e.detail]
            if answers or blocks:
                self.heading(section.title)
                rule = "-" if self._console.options.ascii_only else "─"
                self._print(Text(rule * self._width, "dim"))
            for position, each in enumerate(answers):
                if not position or each.question != answers[position - 1].question:
                    self.heading(each.question, gap=bool(position))
                self.answer(each, named=named)
            for position, block in enumerate(blocks):
                self.gap(when=bool(position or answers))
                if isinstance(block, Table):
                    self.table(block)
                else:
                    self.prose(block.text)
                    self.step(block.step, "")

    def table(self, table: Table, indent: str = "") -> None:
        self.prose(table.title, "bold")
        for line in lay_out(table, self._console, self._width - len(indent)):
            self._print(Text(indent) + line)
        self.prose(table.note, "dim", Text(indent))

    def heading(self, words: str, *, gap: bool = True) -> None:
        self.gap(when=gap and self._started)
        self.prose(words, "bold")

    def gap(self, *, when: bool) -> None:
        if when:
            self._print(Text())

    def prose(self, words: str, style: str = "", lead: Text | None = None, title: str = "") -> None:
        """Wrap the words, hanging from ``lead``, after a bold ``title``."""
        if not words:
            return
        lead, text = lead or Text(), Text(printable(words), style)
        hanging = len(lead)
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
