"""One or more files as a source of batches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from scorecheck.core.wording import plural
from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.reduce.batch import Batch, Column, Field
from scorecheck.reduce.threads import map_in_order, merge_in_tiers
from scorecheck.sources.files.columnar import Columnar
from scorecheck.sources.files.delimited import Delimited
from scorecheck.sources.files.formats import CELLS_OF_TEXT, check_one_format, format_of, open_table
from scorecheck.sources.files.gaps import Gaps
from scorecheck.sources.files.paths import Data, File, find_files
from scorecheck.sources.files.spelling import Spelling, holds_text
from scorecheck.sources.files.table import Load, Piece, Table
from scorecheck.sources.progress import track
from scorecheck.system.forks import check_polars

T = TypeVar("T")

# Parsing text is slow, so files whose columns fit in this many bytes are parsed only once.
KEPT_BYTES = 1 << 27
_BYTES_PER_TEXT = 80


class FileSource:
    def __init__(
        self,
        data: Data,
        fields: Sequence[Field],
        options: Options,
        opener: Callable[[File, Sequence[Field], Options], Table] = open_table,
    ) -> None:
        self.fields, self.options = fields, options
        with _refusing_unreadable():
            self.files = find_files(data)
            check_one_format(self.files)
            self.tables = [opener(file, fields, options) for file in self.files]
            details = dict.fromkeys(each for table in self.tables for each in table.details)
            text_fields = [
                field
                for field in fields
                if any(holds_text(table.dtypes[field.name], field) for table in self.tables)
            ]
            is_text = format_of(self.files[0]) in CELLS_OF_TEXT
            self.spelling = Spelling(
                text_fields, self._pieces(), options, expect_comma="semicolons" in details
            )
        self._gaps = Gaps(self._pieces, options.positive) if is_text else None
        texts = {field.name for field in fields if not self.spelling.is_plain_float(field)}
        for table in self.tables:
            if isinstance(table, Delimited):
                table.floats = table.dtypes.keys() - texts
        self.name = self.files[0].name
        if others := len(self.files) - 1:
            self.name += f" and {plural(others, 'more file')}"
        dialect = ", ".join([*details, *self.spelling.details][:6])
        self.description = f"{self.name} ({dialect})" if dialect else self.name
        self._kept: list[Batch] | None = None
        self._may_keep = not any(isinstance(table, Columnar) for table in self.tables)
        self._more_room = 0.0
        if options.slices:  # many columns and several readings, which are slow in any format
            self._may_keep, self._more_room = True, options.memory_limit * 1e9 / 8

    def check_date_format(self) -> None:
        if self.options.date_format is not None and not self.spelling.date_formats:
            raise InputError(
                f"{spell_option('date_format')} is for dates written as text, and no such column "
                f"of {self.name} is used. Leave it out."
            )

    def fold(self, function: Callable[[Batch], T], merge: Callable[[Sequence[T]], T]) -> T:
        def run(load: Callable[[], Batch]) -> tuple[Batch, T | None]:
            batch = load()
            parts = (function(part) for _, part in _split(batch, self.options.batch_rows))
            return batch, merge_in_tiers(parts, merge)

        def results() -> Iterator[T]:
            kept: list[Batch] | None = [] if self._may_keep else None
            size = 0
            for batch, result in self._tracked(map_in_order(run, self._batches(), threads)):
                if kept is not None:
                    kept.append(batch)
                    if (size := size + _size(batch)) > room + self._more_room:
                        kept, self._may_keep = None, False
                if result is not None:
                    yield result
            self._kept = kept

        threads = self.options.thread_count
        room = min(KEPT_BYTES, self.options.memory_limit * 1e9 / 16)
        with _refusing_unreadable():
            merged = merge_in_tiers(results(), merge)
        if merged is None:
            raise self._no_rows()
        return merged

    def frames(self) -> Iterator[tuple[Batch, pl.DataFrame]]:
        """Each batch beside the same rows with all their columns."""

        def read(load: Load) -> tuple[Batch, pl.DataFrame]:
            piece = load()
            assert piece.whole is not None
            return self._typed(piece), piece.whole

        size, rows = self.options.batch_rows, 0
        with _refusing_unreadable():
            loaded = map_in_order(read, self._loads(whole=True), self.options.thread_count)
            for batch, frame in self._tracked(loaded):
                rows += len(frame)
                for start, part in _split(batch, size):
                    yield part, frame.slice(start, size)
        if rows == 0:
            raise self._no_rows()

    def _batches(self) -> Iterator[Callable[[], Batch]]:
        if self._kept is not None:
            return (partial(replace, batch) for batch in self._kept)
        return (partial(self._load_typed, load) for load in self._loads(whole=False))

    def _load_typed(self, load: Load) -> Batch:
        return self._typed(load())

    def _typed(self, piece: Piece) -> Batch:
        place = piece.place  # alone, so that a kept batch does not keep the piece's text
        columns = {field: self.spelling.column(piece, field) for field in self.fields}
        if self._gaps:
            columns = {field: self._gaps.marked(each, field) for field, each in columns.items()}
        columns = {field: replace(each, file=piece.file) for field, each in columns.items()}
        return Batch(columns, lambda row, field: place(row, field.name))

    def _pieces(self) -> Iterator[Piece]:
        return (load() for load in self._loads(whole=False))

    def _loads(self, *, whole: bool) -> Iterator[Load]:
        for file, table in zip(self.files, self.tables, strict=True):
            for load in table.pieces(whole=whole):
                yield partial(_in_file, load, file.name) if len(self.files) > 1 else load

    def _tracked(self, items: Iterator[T]) -> Iterator[T]:
        counts = [table.piece_count for table in self.tables]
        return track(items, None if None in counts else sum(filter(None, counts)))

    def _no_rows(self) -> InputError:
        return InputError(f"There are no rows in {self.name}, only a header. Export it with data.")


def _in_file(load: Load, name: str) -> Piece:
    piece = load()
    place = piece.place
    return replace(piece, file=name, place=lambda row, column: f"{place(row, column)} of {name}")


def _split(batch: Batch, size: int) -> Iterator[tuple[int, Batch]]:
    rows = len(next(iter(batch.columns.values())).values)
    if 0 < rows <= size:
        yield 0, batch
        return
    for start in range(0, rows, size):
        part = slice(start, start + size)
        columns = {field: _slice(column, part) for field, column in batch.columns.items()}
        yield start, Batch(columns, partial(_shifted, batch, start))


def _shifted(batch: Batch, start: int, row: int, field: Field) -> str:
    return batch.place(start + row, field)


def _slice(column: Column, part: slice) -> Column:
    values, texts = column.values[part], column.texts
    if texts is not None and len(texts) > len(values):
        # Passes work through every text, which for many small batches would be quadratic.
        used, values = np.unique(values.clip(0, len(texts) - 1), return_inverse=True)
        texts = [texts[code] for code in used]
    missing = None if column.missing is None else column.missing[part]
    return replace(column, values=values, missing=missing, texts=texts)


def _size(batch: Batch) -> int:
    return sum(
        column.values.nbytes + 4 * len(column.values) + _BYTES_PER_TEXT * len(column.texts or ())
        for column in batch.columns.values()
    )


@contextmanager
def _refusing_unreadable() -> Iterator[None]:
    check_polars()
    try:
        yield
    except OSError as error:
        name = repr(str(error.filename)) if error.filename else "the input"
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error
