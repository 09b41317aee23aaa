"""Files as a filter or a join sees them, and a file's table with only the chosen rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import polars as pl

from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.reduce.threads import map_in_order
from scorecheck.sources.files.columnar import Columnar
from scorecheck.sources.files.formats import CELLS_OF_TEXT, check_one_format, format_of, open_table
from scorecheck.sources.files.names import folded, header_name
from scorecheck.sources.files.paths import Data, File, find_files
from scorecheck.sources.files.source import FileSource, _in_file, _refusing_unreadable
from scorecheck.sources.files.table import Load, Piece, Table
from scorecheck.sources.memory import merged
from scorecheck.sources.progress import track
from scorecheck.sources.tables import DERIVED, Chooser, Locate, Tables, among

T = TypeVar("T")


class FileTables(Tables):
    """``fields`` say how those columns are to be read, if these files hold them."""

    def __init__(self, data: Data, fields: Sequence[Field], options: Options) -> None:
        with _refusing_unreadable():
            self.files = find_files(data)
            check_one_format(self.files)
            self.is_text = format_of(self.files[0]) in CELLS_OF_TEXT
        self.description, self._options = self.files[0].name, options
        self._fields = [field for field in fields if field not in DERIVED]
        self._found: Sequence[str] = ()

    @cached_property
    def names(self) -> Sequence[str]:
        """Those of the first file, whose header is found by the names that were checked first."""
        with _refusing_unreadable():
            table = self._open(self.files[0], self._found or [e.name for e in self._fields[:1]])
            if isinstance(table, Columnar):
                return list(dict.fromkeys([*table.schema, *self.files[0].partitions]))
            wholes = (load().whole for load in table.pieces(whole=True))
            first = next((each.columns for each in wholes if each is not None), [])
        return [name for name in first if header_name(name) and not name.startswith("\0")]

    def holds(self, name: str) -> bool:
        return folded(name) in map(folded, self.names)

    def check(self, names: Sequence[str]) -> None:
        if names:
            with _refusing_unreadable():
                self.expect_comma = "semicolons" in self._open(self.files[0], names).details
            self._found = self._found or names

    def fold(
        self,
        names: Sequence[str],
        function: Callable[[Any, Locate], T | None],
        merge: Callable[[Sequence[T]], T],
    ) -> T:
        def run(load: Load) -> T | None:
            piece = load()
            return function(piece.cells, piece.place)

        with _refusing_unreadable():
            parts = map_in_order(run, self._loads(names), self._options.thread_count)
            return merged(track(parts, None), merge)

    def leading(self, names: Sequence[str]) -> Iterator[tuple[Any, Locate]]:
        with _refusing_unreadable():
            for load in self._loads(names):
                piece = load()
                yield piece.cells, piece.place

    def source(
        self, fields: Sequence[Field], options: Options, chooser: Chooser | None = None
    ) -> FileSource:
        if chooser:
            return FileSource(self.files, fields, options, partial(_ChosenRows, chooser))
        source = FileSource(self.files, fields, options)
        source.check_date_format()
        return source

    def _open(self, file: File, names: Sequence[str]) -> Table:
        known = [field for field in self._fields if field.name in names]
        return open_table(file, _with_keys(known, names), self._options)

    def _loads(self, names: Sequence[str]) -> Iterator[Load]:
        for file in self.files:
            for load in self._open(file, names).pieces(whole=False):
                yield partial(_in_file, load, file.name) if len(self.files) > 1 else load


class _ChosenRows:
    def __init__(
        self, chooser: Chooser, file: File, fields: Sequence[Field], options: Options
    ) -> None:
        stored = [field for field in fields if field not in DERIVED]
        self._table = open_table(file, _with_keys(stored, chooser.names), options)
        self._chooser = chooser
        self.details, self.piece_count = self._table.details, self._table.piece_count
        self.dtypes = {**self._table.dtypes, **{each.name: pl.Int64() for each in DERIVED}}

    def pieces(self, *, whole: bool) -> Iterator[Load]:
        return (partial(self._chosen, load) for load in self._table.pieces(whole=whole))

    def _chosen(self, load: Load) -> Piece:
        piece = load()
        kept, derived = self._chooser(piece.cells, piece.place)
        cells = piece.cells[kept].hstack(pl.DataFrame(derived))
        return Piece(
            cells, among(kept, piece.place), None if piece.whole is None else piece.whole[kept]
        )


def _with_keys(fields: Sequence[Field], names: Sequence[str]) -> list[Field]:
    typed = {field.name for field in fields}
    return [*fields, *(Field(name, "key") for name in names if name not in typed)]
