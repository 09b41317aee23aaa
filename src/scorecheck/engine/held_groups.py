"""Groups that are asked about one after another, whose rows are held so that each costs only its
own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeAlias

from scorecheck.reduce.partitions import Partition, Segment
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.scan import Job, Scan, Scanned

_Batches: TypeAlias = list[dict[str, Rows]]


@dataclass(frozen=True)
class _Divide(Pass[_Batches]):
    partition: Partition

    def run(self, rows: Rows) -> _Batches:
        return [self.partition.divided(replace(rows, place=None))]

    def merge(self, parts: Sequence[_Batches]) -> _Batches:
        return list(chain.from_iterable(parts))


class HeldGroups:
    """The parts of the rows ``within`` a segment. Nothing is held until a second one is read."""

    def __init__(self, within: Segment, partition: Partition) -> None:
        self._within, self._partition = within, partition
        self._read: set[str] = set()
        self._batches: _Batches | None = None

    def serve(self, scan: Scan, fold: Callable[[Sequence[Job]], Scanned]) -> Scanned | None:
        """The scan, if it is all of one part. Held rows do not know their place in the source."""
        depth = len(self._within)
        start = scan.jobs[0][0][: depth + 1]
        if not start or (start[:-1], start[-1][0]) != (self._within, self._partition):
            return None
        if any(own[: depth + 1] != start or e.in_order or e.before_cases for own, e in scan.jobs):
            return None
        self._read.add(name := start[-1][1])
        if len(self._read) < 2:
            return None
        if self._batches is None:
            self._batches = fold([(self._within, _Divide(self._partition))]).results[0]
        inner = replace(scan, jobs=[(own[depth + 1 :], each) for own, each in scan.jobs])
        held = (replace(each[name]) for each in self._batches if name in each)
        return inner.merge([inner.of_shuffled(rows, 0) for rows in held])
