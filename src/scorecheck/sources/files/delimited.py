"""CSV and its kin. Polars parses the fields; the shape of every row is checked here first."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise

import numpy as np
import polars as pl

from scorecheck.core.arrays import Array, Bools
from scorecheck.core.wording import plural
from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.sources.files import lines
from scorecheck.sources.files.header import SEPARATORS, Header, find_header, split_rows
from scorecheck.sources.files.names import (
    agreed_columns,
    find_copies,
    frame_names,
    refuse_data_as_header,
    totals_error,
    totals_word,
)
from scorecheck.sources.files.paths import File
from scorecheck.sources.files.quoting import FEED, RETURN, in_quotes, whole_rows
from scorecheck.sources.files.table import Load, Piece


class Delimited:
    def __init__(self, file: File, names: Sequence[str], options: Options) -> None:
        self.file, self.encoding = file, options.encoding
        self.header = header = find_header(file, options, names)
        where = f"The header at line {header.line} of {file.name}" if header.line else file.name
        if header.line:
            refuse_data_as_header(header.cells, names, header.line - 1, file.name)
        self.copies = find_copies(header.cells, names, where)
        self.dtypes = dict.fromkeys(names, pl.String())
        self.piece_count = lines.piece_count(file)
        # Columns that are known to hold plain floats, which Polars parses faster than text.
        self.floats: Collection[str] = ()
        self.details = [] if header.line else ["no header"]
        if header.separator != ",":
            known = SEPARATORS | {" ": "spaces"}
            self.details.append(known.get(header.separator, repr(header.separator)))
        if header.line > 1:
            self.details.append(f"header at line {header.line}")
        self._is_content = np.ones(256, dtype=bool)
        self._is_content[list(b' \t\r\n"\x1a' + header.separator.encode())] = False

    def pieces(self, *, whole: bool) -> Iterator[Load]:
        rows = whole_rows(self._body(), self.header.separator.encode(), self.file.name)
        for current, following in pairwise(chain(lines.grouped(rows), [None])):
            assert current is not None
            yield partial(self._load, current, whole=whole, is_last=following is None)

    def _body(self) -> Iterator[tuple[int, bytes]]:
        for line, block in lines.blocks(self.file, self.encoding):
            start = 0
            while line <= self.header.last_line and (found := lines.LINE.match(block, start)):
                line, start = line + 1, found.end()
            if start < len(block):
                yield line, block[start:]

    def _load(self, group: list[tuple[int, bytes]], *, whole: bool, is_last: bool) -> Piece:
        blocks, numbers, lengths = zip(*(self._checked(*each) for each in group), strict=True)
        # With a header of our own, Polars has no first row to take for a mark or an archive.
        names = self.header.separator.join(map(str, range(self.header.row_width)))
        text, line_of = b"".join([f"{names}\n".encode(), *blocks]), np.concatenate(numbers)
        if is_last and len(line_of):
            self._refuse_totals(text, next(filter(None, reversed(lengths))), line_of[-1])
        frame = self._parse(text, whole)
        if len(frame) != len(line_of):
            raise InputError(
                f"The rows after line {group[0][0]:,} of {self.file.name} are garbled."
            )
        for surplus in range(len(self.header.cells), self.header.row_width):
            if len(used := (frame[str(surplus)].str.strip_chars() != "").arg_true()):
                raise self._wrong_width(line_of[used[0]], self.header.row_width)
        return Piece(
            agreed_columns(self.copies, lambda at: self._cells(frame, at, text), self.file.name),
            lambda row, _: f"line {line_of[row]:,}",
            self._named(frame) if whole else None,
        )

    def _checked(self, first_line: int, block: bytes) -> tuple[bytes, Array, int]:
        """The rows that are not blank, the line of each, and the length of the last."""
        if self.header.separator == " ":
            block = _with_single_spaces(block)
        block, ends, widths, line_of = _measure(block, self.header, first_line)
        data, starts = np.frombuffer(block, np.uint8), np.append(0, ends[:-1] + 1)
        filled = self._filled(data, starts, ends)
        if self.header.row_width == 1:  # a blank line is how a lone column writes a missing value
            filled |= widths == 1
        if not filled.all():
            block = data[np.repeat(filled, ends + 1 - starts)].tobytes()
            starts, ends, widths, line_of = (e[filled] for e in (starts, ends, widths, line_of))
        if (wrong := widths != self.header.row_width).any():
            row = int(wrong.argmax())
            raise self._wrong_width(line_of[row], int(widths[row]))
        return block, line_of, int(ends[-1] + 1 - starts[-1]) if block else 0

    def _filled(self, data: Array, starts: Array, ends: Array) -> Bools:
        """Which rows hold more than separators, spaces and empty quotes."""
        is_content = self._is_content
        filled: Bools = is_content.take(data.take(starts))
        if not filled.all():
            filled |= is_content.take(data.take(np.minimum(starts + 1, ends)))
        if not filled.all():
            filled = np.logical_or.reduceat(is_content[data], starts)
        return filled

    def _cells(self, frame: pl.DataFrame, position: int, text: bytes) -> pl.Series:
        cells = frame[str(position)]
        if cells.dtype != pl.String:
            return cells
        if position in self.header.quoted and (is_bare := cells == "NA").any():
            # Where all text is quoted, as R does it, a bare NA is missing and "NA" is text.
            if b'"NA"' in text:
                marked = text.replace(b'"NA"', b'"NA "')
                is_bare = self._parse(marked, whole=False)[str(position)] == "NA"
            cells = cells.set(is_bare, None)
        return cells.str.strip_chars()

    def _parse(self, text: bytes, whole: bool) -> pl.DataFrame:
        width = self.header.row_width
        surplus = range(len(self.header.cells), width)
        used = set(chain(*self.copies.values()))
        wanted = range(width) if whole else sorted({*used, *surplus})
        read = partial(
            pl.read_csv, separator=self.header.separator, columns=list(wanted), infer_schema=False
        )
        texts = (each for name, each in self.copies.items() if name not in self.floats)
        if not whole and (floats := used.difference(*texts)):
            with suppress(pl.exceptions.ComputeError):  # as text, the fault can be named
                return read(text, schema_overrides={str(at): pl.Float64 for at in floats})
        return read(text)

    def _named(self, frame: pl.DataFrame) -> pl.DataFrame:
        names = frame_names(self.header.cells)
        return pl.DataFrame(dict(zip(names, frame.get_columns(), strict=False)))

    def _refuse_totals(self, block: bytes, length: int, line: int) -> None:
        cells, _ = next(split_rows([block[-length:].decode()], self.header.separator), ([], 0))
        if not (word := totals_word(cells)):
            return
        border = re.escape(self.header.separator) + r'\r\n"'
        as_a_value = rf"(?<![^{border}]) *{re.escape(word)} *[{border}]"
        if not re.search(as_a_value.encode(), block[:-length]):
            raise totals_error(word, f"line {line:,} of {self.file.name}")

    def _wrong_width(self, line: int, width: int) -> InputError:
        header = self.header
        expected = f"the {'header' if header.line else 'first row'} has {len(header.cells)}"
        if width != header.row_width != len(header.cells):
            expected = f"the first rows have {header.row_width}"
        advice = "Complete the row, or remove it if it is a note, a total or cut short."
        if width >= header.row_width:
            advice = f"Put quotes around a value that holds {header.separator!r}"
            advice += ", and write decimals with a point." if header.separator == "," else "."
        if header.line and line == header.last_line + 1 and width == len(header.cells) + 1:
            advice += " If each row begins with its name, give that column a heading."
        return InputError(
            f"The row at line {line:,} of {self.file.name} has {plural(width, 'field')}, "
            f"but {expected}. {advice}"
        )


def _with_single_spaces(block: bytes) -> bytes:
    """Columns may be aligned: a run of spaces is one separator, and none at a line's ends."""
    quoted, at_an_end, run = rb'("[^"]*+")', rb"(?<![^\r\n]) ++| ++(?=[\r\n])", rb"( ) ++"
    if not any(each in b"\n" + block for each in (b"  ", b"\n ", b"\r ", b" \n", b" \r")):
        return block
    return re.sub(b"|".join([quoted, at_an_end, run]), rb"\1\2", block)


def _measure(block: bytes, header: Header, first_line: int) -> tuple[bytes, Array, Array, Array]:
    """The block with a line feed after each row, and each row's end, field count and line."""
    data = np.frombuffer(block, np.uint8)
    inside = in_quotes(data) if b'"' in block else None
    breaks = data == FEED
    if b"\r" in block:
        lone = data == RETURN
        lone[:-1] &= ~breaks[1:]
        if lone.any():
            breaks |= lone
            data = np.where(lone if inside is None else lone & ~inside, np.uint8(FEED), data)
            block = data.tobytes()
    borders = data == ord(header.separator)
    borders |= breaks
    marks = np.flatnonzero(borders if inside is None else borders > inside)
    width, count = header.row_width, np.count_nonzero(breaks)
    line_of = np.arange(first_line, first_line + count)
    if len(marks) == width * count and breaks.take(ends := marks[width - 1 :: width]).all():
        return block, ends, np.full(count, width), line_of  # each line is a row of that width
    last_marks = np.flatnonzero(breaks.take(marks))
    ends = marks.take(last_marks)
    line_of = first_line + np.append(0, np.searchsorted(np.flatnonzero(breaks), ends[:-1]) + 1)
    return block, ends, np.diff(last_marks, prepend=-1), line_of
