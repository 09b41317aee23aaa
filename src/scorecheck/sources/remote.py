"""What a worker of a distributed engine does with a partition, and with other workers' parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Any, Generic, TypeAlias, TypeVar

from scorecheck.errors import InputError
from scorecheck.reduce.shuffle import Piece, Pieces, Shuffle
from scorecheck.reduce.threads import merge_in_tiers
from scorecheck.sources.memory import NO_ROWS
from scorecheck.sources.tables import Locate

T = TypeVar("T")

LEADING_ROWS = 10_000  # come to the driver, to show how a filter's columns of text are written

# None stands for no rows. A refusal travels as a value: raised, an engine would log it as a crash,
# run the task again, and report whichever fault came first in time and not in row order.
Part: TypeAlias = T | InputError | None


class Task(Generic[T]):
    """One reading. Not a dataclass, which Dask would take apart in search of lazy values."""

    def __init__(
        self,
        function: Callable[[Any, Any], T | None],
        merge: Callable[[Sequence[T]], T],
        batch_rows: int = 0,
    ) -> None:
        self._function, self._merge, self._batch_rows = function, merge, batch_rows

    def read(self, tables: Iterable[Any], partition: int) -> Part[T]:
        """Reduce a partition, which comes as pandas or Arrow tables in row order."""
        return self.reduce(_slices(tables, partition, self._batch_rows))

    def reduce(self, items: Iterable[tuple[Any, Any]]) -> Part[T]:
        """Over the function's arguments: tables and their places, or buckets and their rows."""
        parts = (self._function(*each) for each in items)
        try:
            return merge_in_tiers((part for part in parts if part is not None), self._merge)
        except InputError as error:
            return InputError(str(error))  # a new one, whose traceback holds no rows

    def merge(self, parts: Sequence[Part[T]]) -> Part[T]:
        results: list[T] = []
        for part in parts:
            if isinstance(part, InputError):
                return part
            if part is not None:
                results.append(part)
        try:
            return self._merge(results) if results else None
        except InputError as error:
            return InputError(str(error))

    def finish(self, parts: Sequence[Part[T]]) -> T:
        """The last merge, on the driver."""
        merged = self.merge(parts)
        if isinstance(merged, InputError):
            raise merged
        if merged is None:
            raise InputError(NO_ROWS)
        return merged


class RemoteShuffle:
    """The two ends of bringing each key's rows together. Not a dataclass either."""

    def __init__(
        self, split: Callable[[Any, Locate], Pieces | None], shuffle: Shuffle, batch_rows: int
    ) -> None:
        self._split, self._shuffle, self._batch_rows = split, shuffle, batch_rows

    def pieces(self, tables: Iterable[Any], partition: int) -> Iterator[tuple[int, Piece]]:
        for each in _slices(tables, partition, self._batch_rows):
            with suppress(InputError):  # the rows have changed, as their checksum will show
                yield from self._split(*each) or ()

    def settled(self, pieces: Iterable[tuple[int, Piece]]) -> Iterator[tuple[int, Piece]]:
        """From pieces that stand together by bucket, in any order within it."""
        for bucket, own in groupby(pieces, lambda each: each[0]):
            yield bucket, self._shuffle.settle(sorted(piece for _, piece in own))


def _slices(tables: Iterable[Any], partition: int, size: int) -> Iterator[tuple[Any, Locate]]:
    start = 0
    for table in tables:
        by_position = table.iloc if hasattr(type(table), "iloc") else table
        for at in range(0, len(table), size):
            yield by_position[at : at + size], partial(_place, partition, start + at)
        start += len(table)


def _place(partition: int, start: int, row: int, name: str) -> str:
    return f"position {start + row} of partition {partition}"


def among_leading(row: int, name: str) -> str:
    return f"position {row}"
