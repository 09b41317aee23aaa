"""Tables in this process: mappings of arrays, and pandas, Polars and Arrow tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.reduce.batch import Batch, Column, Field, Source
from scorecheck.reduce.threads import map_in_order, merge_in_tiers
from scorecheck.sources.arrays import is_pandas, series_from_array
from scorecheck.sources.progress import track
from scorecheck.sources.tables import (
    Chooser,
    Locate,
    Tables,
    batch_of,
    check_aligned,
    stored_names,
)
from scorecheck.system.forks import check_polars

T = TypeVar("T")

NO_ROWS = "There are no rows."


def tables_in_memory(data: Any, options: Options) -> Tables | None:
    if type(data).__name__ == "LazyFrame" and hasattr(data, "collect_schema"):
        return LazyTables(data, options)
    if isinstance(data, Mapping):
        return WholeTable("arrays", data, list(data))
    if hasattr(data, "column_names") and hasattr(data, "__getitem__"):
        return WholeTable("an Arrow table", data, list(data.column_names))
    if hasattr(data, "columns") and hasattr(data, "__len__"):
        return WholeTable("a data frame", data, list(data.columns))
    return None


def columns_of(
    table: Any, fields: Sequence[Field], place: Callable[[int], str], options: Options
) -> Mapping[Field, Column]:
    """The typed columns of anything that gives an array for a name."""
    return batch_of(table, lambda row, _: place(row), fields, options, None).columns


def _position(start: int, row: int, name: str) -> str:
    return f"position {start + row}"


def merged(parts: Iterable[T | None], merge: Callable[[Sequence[T]], T]) -> T:
    whole = merge_in_tiers((part for part in parts if part is not None), merge)
    if whole is None:
        raise InputError(NO_ROWS)
    return whole


class WholeTable(Tables):
    def __init__(self, description: str, table: Any, names: Sequence[Any]) -> None:
        self.description, self._table, self._names = description, table, names

    @property
    def names(self) -> Sequence[Any]:
        return self._names

    def fold(
        self,
        names: Sequence[str],
        function: Callable[[Any, Locate], T | None],
        merge: Callable[[Sequence[T]], T],
    ) -> T:
        return merged((function(*each) for each in self.leading(names)), merge)

    def leading(self, names: Sequence[str]) -> Iterator[tuple[Any, Locate]]:
        arrays = self._arrays(names)
        check_aligned(arrays)
        yield arrays, partial(_position, 0)

    def source(
        self, fields: Sequence[Field], options: Options, chooser: Chooser | None = None
    ) -> Source:
        self.check(names := stored_names(fields, chooser))
        whole = batch_of(self._arrays(names), partial(_position, 0), fields, options, chooser)
        return MemorySource(self.description, whole, options)

    def _arrays(self, names: Sequence[str]) -> dict[str, Any]:
        held = self._names
        return {
            name: self._at(held.index(name)) if held.count(name) > 1 else self._table[name]
            for name in self.stored(names)
        }

    def _at(self, position: int) -> Any:
        table = self._table
        return table.iloc[:, position] if is_pandas(table, "DataFrame") else table[position]

    def _are_equal(self, first: int, second: int) -> bool:
        one, other = (series_from_array(self._at(at), self._names[at]) for at in (first, second))
        return one.equals(other)


@dataclass(frozen=True)
class MemorySource:
    """Columns that were typed once, for all readings."""

    description: str
    whole: Batch
    options: Options

    def fold(self, function: Callable[[Batch], T], merge: Callable[[Sequence[T]], T]) -> T:
        rows = len(next(iter(self.whole.columns.values())).values)
        starts = range(0, rows, self.options.batch_rows)
        batches = track(map(self._slice, starts), len(starts))
        return merged(map_in_order(function, batches, self.options.thread_count), merge)

    def _slice(self, start: int) -> Batch:
        part, place = slice(start, start + self.options.batch_rows), self.whole.place
        columns = {
            field: replace(
                each,
                values=each.values[part],
                missing=None if each.missing is None else each.missing[part],
            )
            for field, each in self.whole.columns.items()
        }
        return Batch(columns, lambda row, field: place(start + row, field))


class LazyTables(Tables):
    """A Polars query, which is run again for each reading."""

    description = "a Polars lazy frame"

    def __init__(self, query: Any, options: Options) -> None:
        check_polars()
        self._query, self._options = query, options
        self._names: list[str] = query.collect_schema().names()

    @property
    def names(self) -> Sequence[Any]:
        return self._names

    def fold(
        self,
        names: Sequence[str],
        function: Callable[[Any, Locate], T | None],
        merge: Callable[[Sequence[T]], T],
    ) -> T:
        tables, threads = track(self.leading(names), None), self._options.thread_count
        return merged(map_in_order(lambda each: function(*each), tables, threads), merge)

    def leading(self, names: Sequence[str]) -> Iterator[tuple[Any, Locate]]:
        import polars as pl

        from scorecheck.sources.series import batches_of

        check_polars()
        # By position, since Polars takes a name such as ^s$ for a pattern.
        start, query = 0, self._query.select(pl.nth([*map(self._names.index, self.stored(names))]))
        for frame in batches_of(query, self._options.batch_rows):
            if len(frame):
                yield frame, partial(_position, start)
                start += len(frame)
