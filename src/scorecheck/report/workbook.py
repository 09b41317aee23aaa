"""The summary's tables as one Excel workbook, after a cover and a list of the sheets."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any, NamedTuple

from xlsxwriter import Workbook

from scorecheck.core.wording import capital
from scorecheck.errors import InputError
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.questions.shape import Summary
from scorecheck.report import overview
from scorecheck.report.contents import Contents, contents
from scorecheck.report.document import Toned
from scorecheck.report.folders import file_names
from scorecheck.report.tables import Row, columns_of, summary_tables
from scorecheck.report.text import printable, shortened

# Excel's limits. One row of a sheet is its header.
MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL, _LONGEST_NAME = 1_048_575, 16_384, 32_767, 31
_TAKEN = ("cover", "contents", "history")  # Excel keeps the last for itself
_WIDEST_COLUMN = 45
_COLUMNS_ON_A_PAGE = 14
_COVER_WIDTHS = (44, 12, 56, 9)
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16, "font_color": "#17365D"},
    "header": {"bold": True, "bg_color": "#E9EEF4", "bottom": 1},
    "words": {},
    "good": {"bold": True, "font_color": "#14602F", "bg_color": "#DFF2E4"},
    "doubtful": {"bold": True, "font_color": "#7A4B00", "bg_color": "#FDEFC8"},
    "bad": {"bold": True, "font_color": "#A3160F", "bg_color": "#FBE0DD"},
}
_LEGEND = (
    "Columns are named for the keys of the JSON, and low and high are the ends of an interval. "
    "An empty cell is undefined or does not apply, and inf is infinite."
)


class _Sheet(NamedTuple):
    table: str
    columns: Sequence[str]
    rows: Sequence[Row]
    first: int  # the place of its first row in the table, from 1


def workbook(summary: Summary | ClassSummary) -> bytes:
    sheets = list(_sheets(summary_tables(summary)))
    names = file_names(([each.table] for each in sheets), _LONGEST_NAME - 4, _TAKEN)
    with Workbook(saved := BytesIO(), {"in_memory": True}) as book:
        looks = {
            name: book.add_format({"text_wrap": name != "header", "valign": "top"} | each)
            for name, each in _LOOKS.items()
        }
        _write_cover(book.add_worksheet("Cover"), contents(summary), looks)
        _write_contents(
            book.add_worksheet("Contents"), dict(zip(names, sheets, strict=True)), looks
        )
        for name, each in zip(names, sheets, strict=True):
            _write_table(book.add_worksheet(name), each, looks)
    return saved.getvalue()


def _sheets(tables: dict[str, list[Row]]) -> Iterator[_Sheet]:
    """A table that is too long for one goes on in the next."""
    for name, rows in tables.items():
        if len(columns := columns_of(rows)) > _MOST_COLUMNS:
            raise _too_large(name, f"{len(columns):,} columns", _MOST_COLUMNS)
        for start in range(0, len(rows), MOST_ROWS):
            yield _Sheet(name, columns, rows[start : start + MOST_ROWS], start + 1)


def _too_large(table: str, found: str, most: int) -> InputError:
    return InputError(
        f"The table {table!r} has {found}, and Excel holds at most {most:,}. Name a folder in "
        "place of the workbook, to get CSV files."
    )


def _cover_lines(report: Contents) -> Iterator[tuple[Sequence[str], str]]:
    """The cells of each, and their look. The last cell takes the rest of the line."""
    yield [report.title], "title"
    yield [report.scope], "words"
    yield from ((row, "words") for row in report.cover.rows)
    if report.gates:
        table = report.gates.table
        yield from (([], ""), ([report.gates.verdict], "words"), (table.header, "header"))
        yield from (
            (row, "words") for row in (*table.rows, *([[table.note]] if table.note else ()))
        )
    yield from (([], ""), (["Answers"], "header"))
    yield from (
        ([each.question, f"{report.headline(each)} {each.detail}"], "words")
        for each in report.answers
    )
    yield from (([], ""), ([overview.WORRIES], "header"))
    yield from (([capital(each.severity), each.text], "words") for each in report.worries)
    if not report.worries:
        yield [overview.NO_WORRIES], "words"


def _write_cover(sheet: Any, report: Contents, looks: dict[str, Any]) -> None:
    last = len(_COVER_WIDTHS) - 1
    for column, width in enumerate(_COVER_WIDTHS):
        sheet.set_column(column, column, width)
    for row, (cells, look) in enumerate(_cover_lines(report)):
        lines = 1
        for column, cell in enumerate(cells):
            own, width = (
                looks[cell.tone if isinstance(cell, Toned) else look],
                _COVER_WIDTHS[column],
            )
            if column == len(cells) - 1 and column < last:
                sheet.merge_range(row, column, row, last, "", own)
                width = sum(_COVER_WIDTHS[column:])
            _write_text(sheet, row, column, shortened(printable(cell), _LONGEST_CELL), own)
            lines = max(lines, 1 + len(cell) * (2 if look == "title" else 1) // width)
        # Excel does not fit the height of merged cells by itself.
        sheet.set_row(row, min(lines * (24 if look == "title" else 15), 409))
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)


def _write_contents(sheet: Any, sheets: dict[str, _Sheet], looks: dict[str, Any]) -> None:
    sheet.write_row(0, 0, ("Sheet", "Table", "From row", "To row"), looks["header"])
    for row, (name, each) in enumerate(sheets.items(), 1):
        sheet.write_url(row, 0, f"internal:'{name}'!A1", string=name)
        _write_text(sheet, row, 1, shortened(printable(each.table), _LONGEST_CELL))
        sheet.write_row(row, 2, (each.first, each.first + len(each.rows) - 1))
    sheet.merge_range(len(sheets) + 2, 0, len(sheets) + 3, 3, _LEGEND, looks["words"])
    sheet.set_column(0, 1, 36)
    sheet.set_column(2, 3, 10)
    sheet.fit_to_pages(1, 0)


def _write_table(sheet: Any, table: _Sheet, looks: dict[str, Any]) -> None:
    for column, key in enumerate(table.columns):
        widest = max(len(key) + 3, 12)
        for row, value in enumerate([key, *(each.get(key) for each in table.rows)]):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
                sheet.write_number(row, column, value)
            elif value is not None:  # text, or a whole number of more digits than Excel keeps
                if len(text := printable(str(value))) > _LONGEST_CELL:
                    found = f"{len(text):,} letters in a cell of {shortened(key, 60)!r}"
                    raise _too_large(table.table, found, _LONGEST_CELL)
                _write_text(sheet, row, column, text, None if row else looks["header"])
                widest = max(widest, len(text) + 1)
        sheet.set_column(column, column, min(widest, _WIDEST_COLUMN))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table.rows), len(table.columns) - 1)
    sheet.set_landscape()
    sheet.repeat_rows(0)
    sheet.fit_to_pages(1 + len(table.columns) // _COLUMNS_ON_A_PAGE, 0)


def _write_text(sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    if text.startswith("<r>"):  # which XlsxWriter would take for its own XML, so it goes in pieces
        sheet.write_rich_string(row, column, *text[:2], text[2:], *filter(None, [look]))
    else:
        sheet.write_string(row, column, text, look)
