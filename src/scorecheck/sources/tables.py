"""Rows as they are stored, before any column is typed: what a filter or a join works on."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, TypeAlias, TypeVar

from scorecheck.core.arrays import Ints
from scorecheck.errors import InputError, suggest
from scorecheck.options import Options
from scorecheck.options.reading import UNAMBIGUOUS
from scorecheck.reduce.batch import CURRENT, Batch, Column, Field, Source
from scorecheck.reduce.shuffle import Buckets, Pieces, Shuffle
from scorecheck.sources.arrays import column_from_array, is_pandas, take
from scorecheck.sources.nested import Path, column_in

T = TypeVar("T")

# From a row and a column's name to where it is in the user's terms: "position 2", "cell B3".
Locate: TypeAlias = Callable[[int, str], str]

# Each row's position in the joined table, or -1. No column of a user has this name.
PARTNER = Field("\0partner", "number")
DERIVED = (PARTNER, CURRENT)  # by a chooser


class MissingColumn(InputError):
    def __init__(self, message: str, header: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.header = header


class Chooser(Protocol):
    """A filter, a join, today's rules, or several of them."""

    @property
    def names(self) -> Sequence[str]:
        """The columns that it looks at."""

    def __call__(self, table: Any, locate: Locate) -> tuple[Ints, dict[str, Ints]]:
        """The positions of the rows that stay, and their ``DERIVED`` columns by name."""


class Tables(ABC):
    """An input as a run of tables, each of which gives an array for a column's name."""

    description: str
    expect_comma = False  # whether numbers in text are likely to have decimal commas
    is_text = False  # whether every cell is text, so that a word such as NA may stand for a gap

    @property
    @abstractmethod
    def names(self) -> Sequence[Any]: ...

    @abstractmethod
    def fold(
        self,
        names: Sequence[str],
        function: Callable[[Any, Locate], T | None],
        merge: Callable[[Sequence[T]], T],
    ) -> T:
        """As ``Source.fold``, over tables that hold these columns. A part of None is no part."""

    @abstractmethod
    def leading(self, names: Sequence[str]) -> Iterator[tuple[Any, Locate]]:
        """The tables from the first on, as far as they can be brought here cheaply."""

    def exchange(
        self,
        names: Sequence[str],
        split: Callable[[Any, Locate], Pieces | None],
        shuffle: Shuffle,
    ) -> Buckets | None:
        """As ``Exchanges.exchange``."""
        return None

    def holds(self, name: str) -> bool:
        return name in self.names

    def stored(self, names: Sequence[str]) -> list[str]:
        """The columns that these names are, or reach into."""
        return list(dict.fromkeys(Path.of(name, self.holds).column for name in names))

    def check(self, names: Sequence[str]) -> None:
        """Refuse a wanted column that the table lacks, or holds twice with different values."""
        for name in self.stored(names):
            found = [position for position, each in enumerate(self.names) if each == name]
            if not found:
                advice = suggest(name, map(str, self.names))
                raise MissingColumn(f"There is no column {name!r}. {advice}")
            if not all(self._are_equal(found[0], other) for other in found[1:]):
                raise repeated_name(name, found, "The table")

    def _are_equal(self, first: int, second: int) -> bool:
        """Whether the columns at two positions are known to hold the same values."""
        return False

    def source(
        self, fields: Sequence[Field], options: Options, chooser: Chooser | None = None
    ) -> Source:
        """The chosen rows as typed batches."""
        self.check(stored_names(fields, chooser))
        return _TypedSource(self.description, self, fields, with_fixed_dates(options), chooser)


@dataclass(frozen=True)
class _TypedSource:
    description: str
    tables: Tables
    fields: Sequence[Field]
    options: Options
    chooser: Chooser | None

    def fold(self, function: Callable[[Batch], T], merge: Callable[[Sequence[T]], T]) -> T:
        typed = partial(_on_batch, function, self.fields, self.options, self.chooser)
        return self.tables.fold(stored_names(self.fields, self.chooser), typed, merge)

    def exchange(self, split: Callable[[Batch], Pieces], shuffle: Shuffle) -> Buckets | None:
        typed = partial(_on_batch, split, self.fields, self.options, self.chooser)
        return self.tables.exchange(stored_names(self.fields, self.chooser), typed, shuffle)


def _on_batch(
    function: Callable[[Batch], T],
    fields: Sequence[Field],
    options: Options,
    chooser: Chooser | None,
    table: Any,
    locate: Locate,
) -> T | None:
    batch = batch_of(table, locate, fields, options, chooser)
    return function(batch) if len(batch.columns[fields[0]].values) else None


def is_path(data: Any) -> bool:
    """Whether the data is one path or glob, or a list of them."""
    several = data if isinstance(data, list | tuple) else [data]
    return bool(several) and all(isinstance(each, str | os.PathLike) for each in several)


def repeated_name(name: str, positions: Sequence[int], where: str) -> InputError:
    listed = " and ".join(str(each + 1) for each in positions[:5])
    return InputError(
        f"{where} has the name {name!r} more than once, in columns {listed}. "
        "Rename or remove all but one."
    )


def stored_names(fields: Sequence[Field], chooser: Chooser | None) -> list[str]:
    names = [field.name for field in fields if field not in DERIVED]
    return list(dict.fromkeys([*names, *(chooser.names if chooser else ())]))


def with_fixed_dates(options: Options) -> Options:
    """For data that is only ever seen in parts, each of which would otherwise decide alone which
    number of a date is the day."""
    is_open = options.time and not options.date_format
    return replace(options, date_format=UNAMBIGUOUS) if is_open else options


def batch_of(
    table: Any, locate: Locate, fields: Sequence[Field], options: Options, chooser: Chooser | None
) -> Batch:
    """The typed columns of the chosen rows. What the other rows hold does not matter."""
    arrays = {name: column_in(table, name) for name in stored_names(fields, chooser)}
    if chooser:
        check_aligned(arrays)
        kept, derived = chooser(arrays, locate)
        arrays = {name: take(each, kept) for name, each in arrays.items()} | derived
        locate = among(kept, locate)

    def column(field: Field) -> Column:
        return column_from_array(
            arrays[field.name], field, lambda row: locate(row, field.name), options
        )

    columns = {field: column(field) for field in fields}
    check_aligned(arrays)
    return Batch(columns, lambda row, field: locate(row, field.name))


def among(kept: Ints, locate: Locate) -> Locate:
    return lambda row, name: locate(int(kept[row]), name)


def check_aligned(arrays: dict[str, Any]) -> None:
    lengths = {name: len(each) for name, each in arrays.items() if hasattr(each, "__len__")}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The lengths differ: {listed}. Each needs one value for each row.")
    indexed = [(name, each.index) for name, each in arrays.items() if is_pandas(each, "Series")]
    for name, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise InputError(
                f"The pandas indexes of {indexed[0][0]} and {name} differ, so their rows may not "
                "match. Align them, or pass .to_numpy() to match rows by position."
            )
