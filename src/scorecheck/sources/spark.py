"""A Spark data frame, reduced on its executors. Rows are shuffled only to gather clusters."""

import pickle
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

import pyarrow as pa
from pyspark import StorageLevel, TaskContext
from pyspark.sql import types

from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.reduce.batch import Field, Source
from scorecheck.reduce.shuffle import Buckets, Piece, Pieces, Shuffle
from scorecheck.reduce.threads import FAN_IN
from scorecheck.sources.arrow import coalesce_batches
from scorecheck.sources.column_types import wrong_type
from scorecheck.sources.remote import LEADING_ROWS, RemoteShuffle, Task, among_leading
from scorecheck.sources.tables import DERIVED, Chooser, Locate, Tables

T = TypeVar("T")

PARTS = "position long, part binary"
ASSUMED_PARTITIONS = 512  # where Spark does not tell; it only sets the depth of the merge


class SparkTables(Tables):
    description = "a Spark data frame"

    def __init__(self, frame: Any, options: Options) -> None:
        # In PySpark 3.5 the frames of Spark Connect share no class with the others.
        if not hasattr(type(frame), "mapInArrow"):
            raise InputError(
                f"data= is a {type(frame).__module__}.{type(frame).__name__}. Pass a "
                "pyspark.sql.DataFrame; a pandas-on-Spark frame gives one with .to_spark()."
            )
        if frame.isStreaming:
            raise InputError(
                "A streaming frame has no last row. Save it, and pass the saved table."
            )
        self._frame, self._batch_rows = frame, options.batch_rows
        self._names: list[str] = frame.columns
        self._partitions: int | None = None

    @property
    def names(self) -> Sequence[Any]:
        return self._names

    def source(
        self, fields: Sequence[Field], options: Options, chooser: Chooser | None = None
    ) -> Source:
        source, schema = super().source(fields, options, chooser), self._frame.schema
        for field in fields:
            if field not in DERIVED:
                [name] = self.stored([field.name])
                _check_type(field, name, schema[name].dataType)
        return source

    def fold(
        self,
        names: Sequence[str],
        function: Callable[[Any, Locate], T | None],
        merge: Callable[[Sequence[T]], T],
    ) -> T:
        task, frame = Task(function, merge, self._batch_rows), self._select(names)
        if self._partitions is None:
            is_connect = ".connect." in type(frame).__module__  # which has no RDD
            self._partitions = ASSUMED_PARTITIONS if is_connect else frame.rdd.getNumPartitions()
        read = partial(_read_partition, task, self.stored(names), self._batch_rows)
        return _merged(task, frame.mapInArrow(read, PARTS), self._partitions)

    def exchange(
        self,
        names: Sequence[str],
        split: Callable[[Any, Locate], Pieces | None],
        shuffle: Shuffle,
    ) -> Buckets:
        remote = RemoteShuffle(split, shuffle, self._batch_rows)
        deal = partial(_pieces, remote, self.stored(names), self._batch_rows)
        pieces = self._select(names).mapInArrow(deal, PARTS)
        grouped = pieces.repartition(shuffle.count, "position").sortWithinPartitions("position")
        return _SparkBuckets(grouped.mapInArrow(partial(_settled, remote), PARTS), shuffle.count)

    def leading(self, names: Sequence[str]) -> Iterator[tuple[Any, Locate]]:
        # By way of the executors' Arrow, since collect() would give times in the local zone.
        first = self._select(names).limit(LEADING_ROWS).mapInArrow(_pickled, PARTS)
        if batches := _in_order(first.collect()):
            yield pa.Table.from_batches(batches).rename_columns(self.stored(names)), among_leading

    def _are_equal(self, first: int, second: int) -> bool:
        types = self._frame.dtypes
        differing = f"NOT (c{first} <=> c{second})"
        return types[first] == types[second] and bool(self._numbered().where(differing).isEmpty())

    def _select(self, names: Sequence[str]) -> Any:
        positions = map(self._names.index, self.stored(names))
        return self._numbered().select(*(f"c{each}" for each in positions))

    def _numbered(self) -> Any:
        """Columns go by position, since Spark reads dots in a name and ignores its case."""
        return self._frame.toDF(*(f"c{position}" for position in range(len(self._names))))


class _SparkBuckets:
    """The executors keep them on disk for as long as this object lives."""

    def __init__(self, buckets: Any, partitions: int) -> None:
        self._buckets, self._partitions = buckets.persist(StorageLevel.DISK_ONLY), partitions
        weakref.finalize(self, _release, self._buckets).atexit = False

    def fold(self, function: Callable[[int, Piece], T], merge: Callable[[Sequence[T]], T]) -> T:
        task = Task(function, merge)
        parts = self._buckets.mapInArrow(partial(_read_buckets, task), PARTS)
        return _merged(task, parts, self._partitions)


def _release(frame: Any) -> None:
    with suppress(Exception):  # the session may have ended, and its files with it
        frame.unpersist()


def _merged(task: Task[T], parts: Any, count: int) -> T:
    while count > FAN_IN:
        neighbors = parts.selectExpr("*", f"position div {FAN_IN} AS neighbors")
        in_order = neighbors.repartition("neighbors").sortWithinPartitions("position")
        parts = in_order.mapInArrow(partial(_merge_neighbors, task), PARTS)
        count = -(-count // FAN_IN)
    return task.finish(_in_order(parts.collect()))


def _check_type(field: Field, name: str, dtype: Any) -> None:
    if dtype.simpleString() == "vector":
        raise InputError(
            f"{name!r} holds vectors. Put the event's score in a column of its own, usually "
            f"with pyspark.ml.functions.vector_to_array({name!r})[1]."
        )
    if name == field.name and not isinstance(dtype, types.AtomicType | types.NullType):
        raise wrong_type(field, dtype.simpleString())


def _read_partition(
    task: Task[Any], names: list[str], rows: int, batches: Iterable[Any]
) -> Iterator[Any]:
    partition = TaskContext.get().partitionId()
    tables = (table.rename_columns(names) for table in coalesce_batches(batches, rows))
    yield _as_batch(partition, task.read(tables, partition))


def _pieces(
    remote: RemoteShuffle, names: list[str], rows: int, batches: Iterable[Any]
) -> Iterator[Any]:
    tables = (table.rename_columns(names) for table in coalesce_batches(batches, rows))
    return (_as_batch(*each) for each in remote.pieces(tables, TaskContext.get().partitionId()))


def _settled(remote: RemoteShuffle, batches: Iterable[Any]) -> Iterator[Any]:
    return (_as_batch(*each) for each in remote.settled(_unpacked(batches)))


def _read_buckets(task: Task[Any], batches: Iterable[Any]) -> Iterator[Any]:
    yield _as_batch(TaskContext.get().partitionId(), task.reduce(_unpacked(batches)))


def _unpacked(batches: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    for batch in batches:
        for position, part in zip(*batch.columns, strict=True):
            yield position.as_py(), pickle.loads(part.as_buffer())


def _merge_neighbors(task: Task[Any], batches: Iterable[Any]) -> Iterator[Any]:
    rows = (row for batch in batches for row in batch.to_pylist())
    for position, neighbors in groupby(rows, lambda row: row["position"] // FAN_IN):
        yield _as_batch(position, task.merge(_in_order(neighbors)))


def _pickled(batches: Iterable[Any]) -> Iterator[Any]:
    return (_as_batch(position, batch) for position, batch in enumerate(batches))


def _as_batch(position: int, part: Any) -> Any:
    return pa.RecordBatch.from_pydict({"position": [position], "part": [pickle.dumps(part)]})


def _in_order(rows: Iterable[Any]) -> list[Any]:
    return [pickle.loads(row["part"]) for row in sorted(rows, key=lambda row: row["position"])]
