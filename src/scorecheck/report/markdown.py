"""The report as Markdown that is short enough for a pull request."""

import re
from collections.abc import Iterator, Sequence

from scorecheck.core.answer import NextStep
from scorecheck.core.wording import capital, plural
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import overview
from scorecheck.report.contents import Contents, contents
from scorecheck.report.document import Table, Toned
from scorecheck.report.text import printable, shortened

_MOST_BYTES = 60_000  # GitHub refuses a comment of over 65,536 letters
_ROOM_FOR_TABLES = 8_000  # evidence is added only while the whole stays below so many bytes
_LONGEST_TEXT, _LONGEST_CELL = 1_000, 200
_MOST_LIMITS, _MOST_WORRIES, _MOST_ROWS = 50, 10, 15
_LIGHTS = {"good": "🟢", "doubtful": "🟡", "bad": "🔴"}

# A forge finds addresses, @mentions, #issues, :emoji: and $mathematics$ after it has read the
# backslashes, and leaves them alone only in code.
_WORD = re.compile(r"([^\s`|\\<>\[\]()]+)")
_ACTIVE = re.compile(r"[@$]|[#!]\w|://|www\.|\bgh-\d|:[\w+-]+:", re.IGNORECASE)
_MARKUP = re.compile(r"[\\*\[\]~#]|(?<![^\W_])_|_(?![^\W_])")
_ENTITY = re.compile(r"[`|]|&(?=\w)|<(?! )")
_STARTS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=>]))")


def markdown(summary: Summary | ClassSummary, *, note: str | None = None) -> str:
    report = contents(summary)
    blocks: list[str] = []
    opening = list(_opening(report, note))
    while opening and _size([*blocks, opening[0]]) < _MOST_BYTES:
        blocks.append(opening.pop(0))
    for table in _evidence(report):
        shown = [f"### {_text(table.title)}", *_table(table.cut(_MOST_ROWS))]
        blocks += shown if not opening and _size([*blocks, *shown]) < _ROOM_FOR_TABLES else []
    cut = "This summary is cut short here. " if opening else ""
    closing = f"{cut}Every table and chart is in the full report."
    return "\n\n".join([*blocks, closing]) + "\n"


def _opening(report: Contents, note: str | None) -> Iterator[str]:
    yield f"# {_text(report.title)}"
    if report.gates:
        verdict = report.gates.verdict
        yield f"{_LIGHTS[verdict.tone]} **{_text(verdict)}**"
        yield from _table(report.gates.table.cut(_MOST_LIMITS), has_code=True)
    yield from map(_paragraph, filter(None, (note, report.scope)))
    about = report.cover.cut(_MOST_LIMITS)
    yield "\n".join(
        f"- {_paragraph(f'{name}: {each}', _LONGEST_CELL)}" for name, each in about.rows
    )
    yield from filter(None, [_paragraph(about.note)])
    yield "## Answers"
    for answer in report.answers:
        said = _with_step(f"{report.headline(answer)} {answer.detail}", answer.next_step)
        yield f"**{_text(answer.question)}** {said}"
        if menu := report.menu_after(answer):
            yield from _table(menu)
    yield f"## {overview.WORRIES}"
    lines = [
        f"- **{capital(each.severity)}.** {_with_step(each.text, each.step)}"
        for each in report.worries[:_MOST_WORRIES]
    ]
    if more := len(report.worries[_MOST_WORRIES:]):
        lines.append(f"- And {plural(more, 'more finding')}.")
    yield "\n".join(lines) or overview.NO_WORRIES


def _evidence(report: Contents) -> Iterator[Table]:
    """The first table of each section that was asked for."""
    scores = (None, report.advice and report.advice.score)
    for section in (each for each in report.sections if each.asked and each.answers):
        tables = (each for each in section.blocks if isinstance(each, Table))
        yield from [each for each in tables if not each.detail and each.score in scores][:1]


def _table(table: Table, *, has_code: bool = False) -> Iterator[str]:
    """With ``has_code``, the first column is set as it was typed."""

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    sides = ["---" if at < table.text_columns else "---:" for at in range(len(table.header))]
    rows = [[(_code if has_code else _cell)(first), *map(_cell, e)] for first, *e in table.rows]
    yield "\n".join(map(line, [list(map(_cell, table.header)), sides, *rows]))
    if table.note:
        yield _paragraph(table.note)


def _cell(cell: str) -> str:
    light = f"{_LIGHTS[cell.tone]} " if isinstance(cell, Toned) else ""
    return light + _text(cell, _LONGEST_CELL)


def _code(text: str) -> str:
    fits = len(text) <= _LONGEST_CELL and text.isprintable() and not re.search(r"[`|\\]", text)
    return f"`{text}`" if fits else _cell(text)


def _with_step(text: str, step: NextStep | None) -> str:
    return _text(f"{text.strip()} {step.text}" if step else text)


def _paragraph(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Text that starts a line, where a dash or a number could start a list."""
    return _STARTS_A_BLOCK.sub(r"\1\\", _text(text, longest))


def _text(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Plain text, as Markdown that shows just that."""

    def inert(part: str, is_word: bool) -> str:
        if is_word and _ACTIVE.search(part):
            return f"`{part}`"
        escaped = _MARKUP.sub(r"\\\g<0>", part)
        return _ENTITY.sub(lambda found: f"&#{ord(found[0])};", escaped)

    parts = _WORD.split(shortened(printable(text), longest).strip())
    return "".join(inert(part, at % 2 == 1) for at, part in enumerate(parts))


def _size(blocks: Sequence[str]) -> int:
    return sum(len(each.encode()) + 2 for each in blocks)
