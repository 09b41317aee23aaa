"""Fit a table to a terminal without cutting a number short."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from scorecheck.report.document import Table, Toned
from scorecheck.report.text import printable

TONE_STYLES = {"good": "green", "doubtful": "yellow", "bad": "bold red"}
_GAP = 2
_WORDS_WIDTH = 16  # a column of words wraps no narrower than this
_LONGEST_NUMBER = 24  # a float in full, as a threshold is written


@dataclass(frozen=True)
class _Column:
    header: str
    cells: Sequence[str]
    is_text: bool

    @property
    def body_width(self) -> int:
        return max(map(cell_len, self.cells), default=0)

    @property
    def least_width(self) -> int:
        """Headers and words may wrap; numbers may not."""
        words = " ".join([self.header, *self.cells]).split()
        unbroken = min(max(map(cell_len, words), default=1), _LONGEST_NUMBER)
        body = min(self.body_width, _WORDS_WIDTH) if self.is_text else self.body_width
        return max(unbroken, body)


def lay_out(table: Table, console: Console, width: int) -> Iterator[Text]:
    """The table's lines. One that is too wide becomes several, or at worst a list."""
    columns = [
        _Column(printable(header), [_shown(row[i]) for row in table.rows], i < table.text_columns)
        for i, header in enumerate(table.header)
    ]
    panels = _panels(columns, max(1, table.text_columns), width)
    if any(_least_width(panel) > width for panel in panels):
        yield from _stacked(columns, console, width)
        return
    for position, panel in enumerate(panels):
        if position:
            yield Text()
        yield from _grid(panel, console, width)


def _shown(cell: str) -> str:
    return Toned(printable(cell), cell.tone) if isinstance(cell, Toned) else printable(cell)


def _least_width(columns: Sequence[_Column]) -> int:
    return sum(each.least_width + _GAP for each in columns) - _GAP


def _panels(columns: list[_Column], keys: int, width: int) -> list[list[_Column]]:
    """Runs of columns that fit, each led by the columns that name the rows."""
    panels = [columns[: keys + 1]]
    for column in columns[keys + 1 :]:
        if _least_width([*panels[-1], column]) > width:
            panels.append(columns[:keys])
        panels[-1].append(column)
    return panels


def _widths(columns: Sequence[_Column], width: int) -> list[int]:
    """Spare room goes first to cells that would wrap, and then to headers."""
    widths = [each.least_width for each in columns]
    spare = width - _least_width(columns)
    for wanted in ([c.body_width for c in columns], [cell_len(c.header) for c in columns]):
        for lack, i in sorted((want - widths[i], i) for i, want in enumerate(wanted)):
            given = max(0, min(lack, spare))
            widths[i] += given
            spare -= given
    return widths


def _grid(columns: Sequence[_Column], console: Console, width: int) -> Iterator[Text]:
    widths = _widths(columns, width)

    def wrap(cells: Sequence[str]) -> list[list[Text]]:
        return [list(Text(c).wrap(console, w)) for c, w in zip(cells, widths, strict=True)]

    def join(parts: Sequence[Text | None], styles: Sequence[str]) -> Text:
        padded = []
        for part, column, room, style in zip(parts, columns, widths, styles, strict=True):
            words = part.plain.rstrip() if part else ""
            padding = " " * (room - cell_len(words))
            padded.append(Text(words + padding if column.is_text else padding + words, style))
        return Text(" " * _GAP).join(padded)

    headers = [lines[::-1] for lines in wrap([each.header for each in columns])]
    if any(each.header for each in columns):
        italic = ["italic"] * len(columns)
        yield from (join(parts, italic) for parts in reversed(list(zip_longest(*headers))))
    for row in zip(*(each.cells for each in columns), strict=True):
        styles = [TONE_STYLES[each.tone] if isinstance(each, Toned) else "" for each in row]
        yield from (join(parts, styles) for parts in zip_longest(*wrap(row)))


def _stacked(columns: Sequence[_Column], console: Console, width: int) -> Iterator[Text]:
    for row in zip(*(each.cells for each in columns), strict=True):
        for position, (column, cell) in enumerate(zip(columns, row, strict=True)):
            indent = Text("  " if position else "")
            entry = Text(f"{column.header}: {cell}" if column.header else cell)
            yield from (indent + line for line in entry.wrap(console, width - len(indent)))
