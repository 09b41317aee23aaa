"""Tables that fit on paper."""

from collections.abc import Iterator
from dataclasses import replace

from scorecheck.core.estimate import Ranged
from scorecheck.report.document import Table, Toned

PAPER = 90.0  # digits across a page, in a broad typeface
_NARROWEST_WORDS = 14.0  # to which a long name wraps
_MARGINS, _BOLD = 1.6, 1.14
_BREADTHS = dict.fromkeys(" .,:;'()-*/fijlrtI", 0.56) | dict.fromkeys("%+<=>mwMW", 1.5)


def breadth(text: str, *, bold: bool = False) -> float:
    """About how many digits wide a cell of this text is, with its margins."""
    letters = sum(_BREADTHS.get(each, 1.0 if each.isascii() else 1.6) for each in text)
    return letters * (_BOLD if bold else 1) + _MARGINS


def least_widths(table: Table) -> list[float]:
    """What each column needs when all that can wrap does. An interval stays on one line."""

    def width(name: str, *cells: str) -> float:
        intervals = [breadth(e[e.split_at :].strip()) for e in cells if isinstance(e, Ranged)]
        words = [breadth(each, bold=True) for each in name.split()]
        words += [breadth(e, bold=isinstance(cell, Toned)) for cell in cells for e in cell.split()]
        return max([min(max(words, default=_MARGINS), _NARROWEST_WORDS), *intervals])

    return list(map(width, table.header, *table.rows))


def panels(table: Table) -> Iterator[Table]:
    """Runs of columns that fit on paper, each led by the columns that name the rows."""
    widths, keys = least_widths(table), range(min(table.text_columns, len(table.header)))
    runs = [list(keys)]
    for column in range(len(keys), len(widths)):
        is_full = sum(widths[i] for i in [*runs[-1], column]) > PAPER
        if is_full and len(runs[-1]) > len(keys):
            runs.append(list(keys))
        runs[-1].append(column)
    for run in runs:
        header, *rows = ([row[i] for i in run] for row in (table.header, *table.rows))
        title = table.title if run is runs[0] else f"{table.title}, continued"
        note = table.note if run is runs[-1] else ""
        yield replace(table, title=title, header=header, rows=rows, note=note)
