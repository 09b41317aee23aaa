"""One reading of the data, which serves many passes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.kernels.hashing import checksum
from scorecheck.reduce.batch import Batch
from scorecheck.reduce.checking import CheckedBatch, Intake
from scorecheck.reduce.keys import text_identities
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.partitions import Segment, select
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

Job: TypeAlias = tuple[Segment, Pass[Any]]


@dataclass(frozen=True)
class Scanned:
    results: dict[int, Any]  # by position among the jobs; absent where no row was in the segment
    fingerprint: int
    intake: Intake | None

    @cached_property
    def nbytes(self) -> int:
        return _bytes_in(list(self.results.values()))


def _bytes_in(result: Any) -> int:
    """Of the arrays in it."""
    if isinstance(result, np.ndarray):
        return result.nbytes
    held = result if isinstance(result, tuple | list) else getattr(result, "__dict__", {}).values()
    return sum(map(_bytes_in, held))


@dataclass(frozen=True)
class Scan:
    """The function that a source runs over its batches, and the merge of what it returns."""

    layout: Layout
    jobs: Sequence[Job]  # those of one segment stand together
    first: bool = False

    def __call__(self, batch: Batch) -> Scanned:
        checked = CheckedBatch(batch, self.layout)
        intake = checked.intake() if self.first else None
        rows = checked.rows()
        if rows is None:
            return Scanned({}, 0, intake)
        return Scanned(dict(self._run(rows)), fingerprint(rows, checked), intake)

    def of_shuffled(self, rows: Rows, checksum: int) -> Scanned:
        return Scanned(dict(self._run(rows)), checksum, None)

    def _run(self, rows: Rows) -> Iterator[tuple[int, Any]]:
        # Passes over all rows go first, since they may derive what a part's passes need.
        in_order = sorted(enumerate(self.jobs), key=lambda job: bool(job[1][0]))
        for segment, jobs in groupby(in_order, key=lambda job: job[1][0]):
            if (part := select(rows, segment)) is not None:
                yield from ((position, each.run(part)) for position, (_, each) in jobs)
                part.forget()

    def merge(self, parts: Sequence[Scanned]) -> Scanned:
        if len(parts) == 1:
            return parts[0]
        results = {}
        for position, (_, each) in enumerate(self.jobs):
            if found := [part.results[position] for part in parts if position in part.results]:
                results[position] = each.merge(found) if len(found) > 1 else found[0]
        intakes = [part.intake for part in parts if part.intake]
        checksum = sum(part.fingerprint for part in parts) % 2**64
        return Scanned(results, checksum, Intake.merge(intakes) if intakes else None)


def fingerprint(rows: Rows, checked: CheckedBatch) -> int:
    """A checksum of the rows in use that does not depend on their order or their source."""
    weight = checked.amounts["weight"]  # as given: a stated prevalence applies only after scan one
    if weight is not None and rows.origin is not None:
        weight = weight[rows.origin]
    numbers = [*rows.scores.values(), weight, rows.count, rows.value, rows.unverified, rows.audited]
    numbers += [rows.follow_up, rows.ending]
    keys = [rows.cluster, rows.time, rows.closed, rows.case, rows.current]
    keys += [text_identities(each.names)[each.codes] for each in rows.groups.values()]
    columns: list[Array] = [
        *(_bits(each) for each in numbers if each is not None),
        *(each for each in keys if each is not None),
    ]
    return checksum(rows.event, columns)


def _bits(numbers: Array) -> Array:
    """Equal for equal numbers of any dtype, and different for integers that a float would merge."""
    wide = numbers.astype(np.float64, copy=False)
    if numbers.dtype.kind not in "iu" or numbers.dtype.itemsize < 8:
        return wide
    bits: Array = wide.view(np.int64) + (numbers & 2047).view(np.int64) * (np.abs(wide) >= 2**53)
    return bits
