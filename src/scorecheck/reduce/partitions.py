"""Ways to divide rows into parts: groups, periods, zones, or the cells of a tally."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array, Ints
from scorecheck.errors import InputError, spell_option
from scorecheck.kernels.sums import order_by, sum_by
from scorecheck.options.groups import CROSSED
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.keys import Coded
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

Period: TypeAlias = Literal["day", "week", "month", "quarter", "year"]


class Partition(ABC):
    """Subclass as a frozen dataclass, like a pass: it is hashed, and sent to the workers.

    A column's parts are not known until all rows are read, so batches agree only on their names.
    """

    of_time: ClassVar[bool] = False

    @abstractmethod
    def assign(self, rows: Rows) -> Coded:
        """The name of each row's part."""

    def members(self, rows: Rows) -> dict[str, Ints]:
        """The rows of each part that has any."""
        order, spans = rows.once((_sorted, self), lambda: _sorted(self.assign(rows)))
        return {name: order[start:stop] for name, (start, stop) in spans.items()}

    def divided(self, rows: Rows) -> dict[str, Rows]:
        """The same as rows, which share one copy."""
        order, spans = _sorted(self.assign(rows))
        in_order = rows.take(order)
        return {name: in_order.between(*span) for name, span in spans.items()}


class Cells(Partition):
    """A partition whose parts have the same numbers in every batch, so that one pass can sum them
    all in an array. Their names are those numbers."""

    @abstractmethod
    def cells(self, rows: Rows) -> Array:
        """The number of each row's part."""

    def assign(self, rows: Rows) -> Coded:
        cells = self.cells(rows)
        return Coded(cells, list(map(str, range(cells.max(initial=0) + 1))))


def _sorted(coded: Coded) -> tuple[Ints, dict[str, tuple[int, int]]]:
    """The rows part by part, and where each part that has any starts and stops among them."""
    order, ends = order_by(coded.codes, len(coded.names))
    spans = zip(coded.names, pairwise([0, *ends.tolist()]), strict=True)
    return order, {name: (start, stop) for name, (start, stop) in spans if start < stop}


# The rows that are in the named part of each partition. Empty for all rows.
Segment: TypeAlias = tuple[tuple[Partition, str], ...]


def select(rows: Rows, segment: Segment) -> Rows | None:
    """A segment's rows, or None if the batch has none. They are copied once for a batch."""
    part = rows
    for partition, name in segment:
        if (parts := part.parts.get(partition)) is None:
            parts = part.parts[partition] = partition.divided(part)
        if (found := parts.get(name)) is None:
            return None
        part = found
    return part


@dataclass(frozen=True)
class ByColumn(Partition):
    column: str

    def assign(self, rows: Rows) -> Coded:
        return rows.groups[self.column]

    def __str__(self) -> str:
        return f"groups in {self.column!r}"


@dataclass(frozen=True)
class _ByCombination(Partition):
    columns: tuple[str, ...]

    def assign(self, rows: Rows) -> Coded:
        codes = np.zeros(len(rows), np.int64)
        values: list[tuple[str, ...]] = [()]
        for coded in (rows.groups[each] for each in self.columns):
            size = len(coded.names)
            used, codes = np.unique(codes * size + coded.codes, return_inverse=True)
            values = [(*values[each // size], coded.names[each % size]) for each in used.tolist()]
        return Coded(codes, list(map(crossed_name, values)))

    def __str__(self) -> str:
        return f"groups in {CROSSED.join(self.columns)!r}"


def by_columns(columns: tuple[str, ...]) -> Partition:
    return ByColumn(columns[0]) if len(columns) == 1 else _ByCombination(columns)


def crossed_name(values: Sequence[str]) -> str:
    """A value that could be taken for two is quoted, so that no two combinations share a name."""
    return CROSSED.join(
        '"' + each.replace('"', '""') + '"' if CROSSED in f" {each} " or '"' in each else each
        for each in values
    )


def uncrossed(name: str) -> list[str]:
    """The values that ``crossed_name`` was given."""
    found = re.findall(rf'(?s)(?:"((?:[^"]|"")*)"|(.*?)){CROSSED}', name + CROSSED)
    return [inside.replace('""', '"') or plain for inside, plain in found]


@dataclass(frozen=True)
class ByPeriod(Partition):
    """Calendar periods. Names sort in time order: 2025-09-30, 2025-W40, 2025-09, 2025-Q3, 2025."""

    period: Period

    of_time = True

    def assign(self, rows: Rows) -> Coded:
        assert rows.time is not None
        # By way of the days that occur, since the calendar is slow.
        days = rows.time.astype("datetime64[D]").view(np.int64)
        days -= (first := days.min())
        present = np.flatnonzero(by_day := sum_by(days, None, days.max() + 1))
        numbers = period_numbers((present + first).astype("datetime64[D]"), self.period)
        found, by_day[present] = np.unique(numbers, return_inverse=True)
        return Coded(by_day.take(days), [period_name(each, self.period) for each in found.tolist()])

    def __str__(self) -> str:
        return f"periods of one {self.period}"


@dataclass(frozen=True)
class ByZone(Cells):
    """The parts "0", "1" and so on, from the lowest score as given. Each edge is a threshold, so
    a score on it lies on the side that it flags."""

    score: str
    edges: tuple[float, ...]
    axis: Axis

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, range(len(self.edges) + 1)))

    def cells(self, rows: Rows) -> Array:
        cuts = [each for each in map(self.axis.cut, self.edges) if each is not None]
        flagging = np.sort(np.array(cuts, self.axis.dtype)).searchsorted(
            rows.scores[self.score], "right"
        )
        return len(self.edges) - flagging if self.axis.reversed else flagging

    def __str__(self) -> str:
        return f"zones of {self.score!r}"


@dataclass(frozen=True)
class ByMoment(Partition):
    """The parts "before" and "after"; the moment itself belongs to "after"."""

    moment: np.datetime64

    of_time = True

    def assign(self, rows: Rows) -> Coded:
        assert rows.time is not None
        return Coded(rows.time >= self.moment, ("before", "after"))


# For each period: its calendar unit, its length in that unit, and the units from the start of
# period 0 to 1970-01-01, which was a Thursday.
_CALENDAR = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
}


def period_numbers(times: Array, period: Period) -> Ints:
    """Consecutive numbers for consecutive periods. Weeks start on Monday."""
    unit, length, offset = _CALENDAR[period]
    numbers: Ints = (times.astype(f"datetime64[{unit}]").view(np.int64) + offset) // length
    return numbers


def period_start(number: int, period: Period) -> np.datetime64:
    unit, length, offset = _CALENDAR[period]
    starts = np.array([number * length - offset], f"datetime64[{unit}]")
    start: np.datetime64 = starts.astype("datetime64[D]")[0]
    return start


@lru_cache(1 << 14)
def period_name(number: int, period: Period) -> str:
    start = period_start(number, period)
    day = str(start)
    if period == "week":
        year, week, _ = start.astype(object).isocalendar()
        return f"{year:04}-W{week:02}"
    if period == "quarter":
        return f"{day[:-6]}-Q{number % 4 + 1}"
    return {"day": day, "month": day[:-3], "year": day[:-6]}[period]


@dataclass(frozen=True)
class ListParts(Pass[frozenset[str]]):
    partition: Partition
    limit: float = math.inf

    def run(self, rows: Rows) -> frozenset[str]:
        coded = self.partition.assign(rows)
        used = np.flatnonzero(sum_by(coded.codes, None, len(coded.names)))
        return self.merge([frozenset(coded.names[code] for code in used.tolist())])

    def merge(self, parts: Sequence[frozenset[str]]) -> frozenset[str]:
        names = frozenset[str]().union(*parts)
        if len(names) > self.limit:
            raise InputError(
                f"There are more than {self.limit:,} {self.partition}. Use fewer, or raise "
                f"{spell_option('max_groups')}."
            )
        return names
