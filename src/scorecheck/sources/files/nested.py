"""A file's table with columns that lie inside those that it stores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from scorecheck.reduce.batch import Field
from scorecheck.sources.files.names import folded
from scorecheck.sources.files.table import Load, Piece, Table
from scorecheck.sources.nested import Path
from scorecheck.sources.tables import MissingColumn


def reaching(opener: Callable[[Sequence[Field]], Table], fields: Sequence[Field]) -> Table:
    try:
        return opener(fields)
    except MissingColumn as error:
        held = set(map(folded, error.header))
        paths = {each: Path.of(each.name, lambda name: folded(name) in held) for each in fields}
        if not any(each.steps for each in paths.values()):
            raise
    stored = [Field(path.column, "key") if path.steps else each for each, path in paths.items()]
    return _Reached(opener(stored), list(paths.values()))


class _Reached:
    def __init__(self, table: Table, paths: Sequence[Path]) -> None:
        self._table, self._paths = table, paths
        self.details, self.piece_count = table.details, table.piece_count
        self.dtypes = self._cells(pl.DataFrame(schema=table.dtypes)).schema

    def pieces(self, *, whole: bool) -> Iterator[Load]:
        return (partial(self._piece, load) for load in self._table.pieces(whole=whole))

    def _piece(self, load: Load) -> Piece:
        piece, columns = load(), {each.name: each.column for each in self._paths}
        place = piece.place
        cells = self._cells(piece.cells)
        return replace(piece, cells=cells, place=lambda row, name: place(row, columns[name]))

    def _cells(self, stored: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({each.name: each.within(stored[each.column]) for each in self._paths})
