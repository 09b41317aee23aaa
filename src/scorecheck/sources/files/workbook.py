"""One sheet of an Excel workbook, held in memory as text that loses no digit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

import fastexcel
import polars as pl

from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources.files.names import (
    HEADER_ROWS,
    agreed_columns,
    find_copies,
    folded,
    frame_names,
    likeness,
    numbered_names,
    refuse_data_as_header,
    totals_error,
    totals_word,
)
from scorecheck.sources.files.packing import DAMAGE, whole_bytes
from scorecheck.sources.files.paths import File
from scorecheck.sources.files.sheets import Inspection, check_size, column_letters, sheet_parts
from scorecheck.sources.files.table import Load, Piece

_FAULTS = (*DAMAGE, KeyError, ExpatError, ParseError, fastexcel.FastExcelError)
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


@dataclass(frozen=True)
class _Sheet:
    name: str
    texts: pl.DataFrame  # from the first row, and from the first column that is in use
    first_column: int
    faults: dict[int, dict[int, str]]
    header_row: int  # -1 if there is none
    likeness: tuple[int, int]


class Workbook:
    piece_count = 1

    def __init__(self, file: File, fields: Sequence[Field], options: Options, kind: str) -> None:
        names = list(dict.fromkeys(field.name for field in fields))
        self.dtypes = dict.fromkeys(names, pl.String())
        with _refusing_damage(file, kind):
            self.sheet = sheet = _choose_sheet(file, names, options, kind)
        self.where = where = f"sheet {sheet.name!r} of {file.name}"
        self.details = [f"sheet {sheet.name}"]
        if options.no_header:
            self.details.append("no header")
            numbers = numbered_names(sheet.first_column + sheet.texts.width)
            self.header = numbers[sheet.first_column :]
        else:
            self.header = [cell or "" for cell in sheet.texts.row(sheet.header_row)]
            refuse_data_as_header(self.header, names, sheet.header_row, where)
            where = f"header in row {sheet.header_row + 1} of {where}"
        header = [""] * sheet.first_column + self.header
        self.copies = find_copies(header, names, f"The {where}")
        self.positions = {name: each[0] for name, each in self.copies.items()}
        self._refuse_faults(fields)
        filled = sheet.texts.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()
        rows = filled.arg_true().cast(pl.Int64)
        self.rows = rows.filter(rows > sheet.header_row)
        self._refuse_totals()

    def pieces(self, *, whole: bool) -> Iterator[Load]:
        yield lambda: self._load(whole)

    def _load(self, whole: bool) -> Piece:
        def cells(position: int) -> pl.Series:
            return self._column(position)[self.rows].str.strip_chars()

        columns = zip(frame_names(self.header), self.sheet.texts.get_columns(), strict=True)
        return Piece(
            agreed_columns(self.copies, cells, f"The {self.where}"),
            lambda row, name: f"cell {column_letters(self.positions[name])}{self.rows[row] + 1}",
            pl.DataFrame(dict(columns))[self.rows] if whole else None,
        )

    def _column(self, position: int) -> pl.Series:
        return self.sheet.texts.to_series(position - self.sheet.first_column)

    def _refuse_faults(self, fields: Sequence[Field]) -> None:
        faults = {
            (row, column): fault
            for column in self.positions.values()
            for row, fault in self.sheet.faults.get(column, {}).items()
            if row > self.sheet.header_row
        }
        if not faults:
            return
        # Text among the numbers is named too, so that one visit to the sheet mends it all.
        start = self.sheet.header_row + 1
        for name in (field.name for field in fields if field.kind == "number"):
            texts = self._column(self.positions[name])[start:].str.strip_chars()
            is_text = (texts != "") & texts.cast(pl.Float64, strict=False).is_null()
            for row in is_text.arg_true()[:3]:
                faults[start + row, self.positions[name]] = f"text ({texts[row][:40]!r})"
        listed = [
            f"{column_letters(column)}{row + 1} is {fault}"
            for (row, column), fault in sorted(faults.items())
        ]
        raise InputError(
            f"In {self.where}, {', '.join(listed[:8])}{', and more' if len(listed) > 8 else ''}. "
            "Correct or empty those cells. Saving from a spreadsheet program stores each "
            "formula's value."
        )

    def _refuse_totals(self) -> None:
        if not len(self.rows):
            return
        last, texts = self.rows[-1], self.sheet.texts
        word = totals_word(texts.row(last))
        if word and not any((column[:last] == word).any() for column in texts):
            raise totals_error(word, f"row {last + 1:,} of {self.where}")


def _choose_sheet(file: File, names: Sequence[str], options: Options, kind: str) -> _Sheet:
    """The sheet that was asked for, or else the only visible one that holds the columns."""
    content, wanted = whole_bytes(file, advice="Save the sheet as CSV."), options.sheet
    archive = ZipFile(BytesIO(content)) if kind == "xlsx" else None
    if archive:
        check_size(archive, file.name)
        parts = sheet_parts(archive)
    else:  # the old format cannot be large, and has no XML to inspect
        reader = fastexcel.read_excel(content)
        sheets = (reader.load_sheet(title, n_rows=0) for title in reader.sheet_names)
        parts = {each.name: ("", each.visible == "visible") for each in sheets}
    if wanted is None:
        titles = [title for title, (_, visible) in parts.items() if visible]
    elif not (titles := [title for title in parts if folded(title) == folded(str(wanted))]):
        raise InputError(f"{file.name} has no sheet {wanted!r}. {suggest(str(wanted), parts)}")
    best: _Sheet | None = None
    for title in titles:
        where = f"Sheet {title!r} of {file.name}"
        faults = Inspection(archive, parts[title][0], where).faults if archive else {}
        if (sheet := _load_sheet(content, title, names, faults, options.no_header)) is None:
            continue
        if best and best.likeness[0] == sheet.likeness[0] == len(names):
            raise InputError(
                f"Sheets {best.name!r} and {title!r} of {file.name} both hold those columns. "
                f"Choose one, such as {spell_option('sheet', best.name)}."
            )
        best = sheet if best is None or sheet.likeness > best.likeness else best
    if best is None:
        which = "" if wanted is None else f"Sheet {wanted!r} of "
        raise InputError(f"{which}{file.name} is empty. It needs a header and at least one row.")
    return best


def _load_sheet(
    content: bytes,
    title: str,
    names: Sequence[str],
    faults: dict[int, dict[int, str]],
    no_header: bool,
) -> _Sheet | None:
    reader = fastexcel.read_excel(content)
    sheet = reader.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.width or not sheet.height:
        return None
    numbers = reader.load_sheet(title, header_row=None, skip_rows=0, dtypes="float").to_polars()
    texts = pl.DataFrame(list(map(_in_full, sheet.to_polars(), numbers)))
    first_column = sheet.selected_columns[0].absolute_index
    if no_header:
        header = numbered_names(first_column + sheet.width)[first_column:]
        return _Sheet(title, texts, first_column, faults, -1, likeness(header, names))
    scores = [likeness([cell or "" for cell in row], names) for row in texts[:HEADER_ROWS].rows()]
    complete = (row for row, score in enumerate(scores) if score[0] == len(names))
    row = next(complete, scores.index(max(scores)))
    return _Sheet(title, texts, first_column, faults, row, scores[row])


def _in_full(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """Restore the digits that fastexcel drops when it writes a number as text."""
    is_rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(is_rounded, texts).str.replace(_MIDNIGHT, "${1}")


@contextmanager
def _refusing_damage(file: File, kind: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A Rust panic has a class of its own in each library, which cannot be imported.
        if not isinstance(error, _FAULTS) and type(error).__name__ != "PanicException":
            raise
        protected = ", or one with a password" if kind == "xls" else ""
        raise InputError(
            f"{file.name} is a damaged or truncated {kind} workbook{protected}. "
            "Copy or save it again."
        ) from error
