"""A Dask data frame, reduced where its partitions are by whichever scheduler is in use."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any, TypeVar

from dask import bag, compute, config, delayed, local, persist, threaded
from dask.base import get_scheduler

from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.reduce.shuffle import Buckets, Piece, Pieces, Shuffle
from scorecheck.reduce.threads import FAN_IN
from scorecheck.sources.remote import LEADING_ROWS, Part, RemoteShuffle, Task, among_leading
from scorecheck.sources.tables import Locate, Tables

T = TypeVar("T")


class DaskTables(Tables):
    description = "a Dask data frame"

    def __init__(self, frame: Any, options: Options) -> None:
        if type(frame).__name__ != "DataFrame":
            raise InputError(f"data= is a Dask {type(frame).__name__}. Pass a Dask data frame.")
        self._frame, self._batch_rows = frame, options.batch_rows

    @property
    def names(self) -> Sequence[Any]:
        return list(self._frame.columns)

    def fold(
        self,
        names: Sequence[str],
        function: Callable[[Any, Locate], T | None],
        merge: Callable[[Sequence[T]], T],
    ) -> T:
        partitions = self._frame[self.stored(names)].to_delayed()
        return _fold(Task(function, merge, self._batch_rows), _read_partition, partitions)

    def exchange(
        self,
        names: Sequence[str],
        split: Callable[[Any, Locate], Pieces | None],
        shuffle: Shuffle,
    ) -> Buckets | None:
        if get_scheduler(collections=[self._frame]) in (threaded.get, local.get_sync):
            return None  # these would keep every row in this process's memory
        shared = delayed(
            RemoteShuffle(split, shuffle, self._batch_rows), pure=False, traverse=False
        )
        deal, settle = delayed(_pieces, pure=False), delayed(_settled, pure=False)
        partitions = enumerate(self._frame[self.stored(names)].to_delayed())
        pieces = bag.from_delayed([deal(shared, each, number) for number, each in partitions])
        grouped = pieces.groupby(itemgetter(0), shuffle="tasks").to_delayed()
        return _DaskBuckets(persist(*(settle(shared, each) for each in grouped)))

    def leading(self, names: Sequence[str]) -> Iterator[tuple[Any, Locate]]:
        for partition in self._frame[self.stored(names)].to_delayed():
            if len(table := partition.head(LEADING_ROWS).compute()):
                yield table, among_leading
                return


class _DaskBuckets:
    """The workers hold them, or spill them, for as long as this object lives."""

    def __init__(self, partitions: Sequence[Any]) -> None:
        self._partitions = partitions

    def fold(self, function: Callable[[int, Piece], T], merge: Callable[[Sequence[T]], T]) -> T:
        return _fold(Task(function, merge), _read_buckets, self._partitions)


def _fold(task: Task[T], reader: Callable[..., Part[T]], partitions: Sequence[Any]) -> T:
    # As one node of the graph it goes to each worker once, and survives the loss of any.
    shared = delayed(task, pure=False, traverse=False)
    read, join = delayed(reader, pure=False), delayed(_merge_parts, pure=False)
    parts = [read(shared, each, number) for number, each in enumerate(partitions)]
    while len(parts) > FAN_IN:
        parts = [join(shared, *parts[at : at + FAN_IN]) for at in range(0, len(parts), FAN_IN)]
    # The task is as large as it must be, so Dask's advice to load it otherwise is of no use.
    # Undoing a setting that was absent would remove its section, with defaults loaded meanwhile.
    key = "distributed.admin.large-graph-warning-threshold"
    with config.set({key: "1TB"} if config.get(key, None) else {}):
        return task.finish(compute(*parts))


def _pieces(remote: RemoteShuffle, table: Any, number: int) -> Pieces:
    return list(remote.pieces([table], number))


def _settled(remote: RemoteShuffle, groups: Iterable[tuple[int, Pieces]]) -> Pieces:
    in_order = sorted(groups, key=itemgetter(0))
    return list(remote.settled(each for _, pieces in in_order for each in pieces))


def _read_buckets(task: Task[T], buckets: Pieces, _: int) -> Part[T]:
    return task.reduce(buckets)


def _read_partition(task: Task[T], table: Any, number: int) -> Part[T]:
    return task.read([table], number)


def _merge_parts(task: Task[T], *parts: Part[T]) -> Part[T]:
    return task.merge(parts)
