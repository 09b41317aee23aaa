"""Checked rows: what every pass sees."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.reduce.axis import to_probability
from scorecheck.reduce.batch import Column, Field
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.keys import Coded

T = TypeVar("T")

PER_ROW = (
    *("count", "weight", "cluster", "time", "value", "unverified", "closed", "audited"),
    *("case", "began", "follow_up", "ending", "current"),
)
_MOST_DERIVED = 20  # columns that a batch keeps


@dataclass(frozen=True, eq=False)
class Rows:
    """One batch, with nothing missing and no row of zero weight. It is never empty in a pass.

    ``scores`` are inner scores (higher means event). A column that was not asked for is None.
    """

    event: Bools
    scores: Mapping[str, Array]
    groups: Mapping[str, Coded]
    count: Floats | None
    weight: Floats | None
    cluster: Ints | None
    time: Array | None
    value: Floats | None
    unverified: Bools | None  # rows without a label that count as non-events
    closed: Array | None  # NaT while a case is open
    audited: Bools | None
    scale: str | None
    unit: float
    # From a row of the batch as read, and a score's name. None for shuffled rows.
    place: Callable[[int, str], str] | None
    case: Ints | None = None
    began: Array | None = None  # the time of a case's first row; ``time`` is that of its last
    in_cluster_order: bool = False
    whole: bool = False  # whether no other batch holds rows of these keys
    origin: Ints | None = None  # each row's index in the batch as read, if any were left out
    follow_up: Floats | None = None  # infinite where it reaches the horizon
    ending: Array | None = None  # how things stood by the horizon: see censoring.py
    current: Ints | None = None  # bit i is set where the i-th of today's rules holds
    extras: Mapping[Field, Column] = field(default_factory=dict)  # of the batch as read
    # What each partition has divided them into.
    parts: dict[Hashable, dict[str, "Rows"]] = field(default_factory=dict, init=False)
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.event)

    def take(self, index: Ints) -> "Rows":
        return self._with(lambda column: column.take(index), index)

    def between(self, start: int, stop: int) -> "Rows":
        """Without a copy."""
        index = np.arange(start, stop) if self.origin is None else None
        return self._with(lambda column: column[start:stop], index)

    def _with(self, change: Callable[[Array], Array], index: Ints | None) -> "Rows":
        columns: dict[str, Any] = {
            name: change(column) for name in PER_ROW if (column := getattr(self, name)) is not None
        }
        return replace(
            self,
            event=change(self.event),
            scores={name: change(each) for name, each in self.scores.items()},
            groups={name: Coded(change(e.codes), e.names) for name, e in self.groups.items()},
            origin=index if self.origin is None else change(self.origin),
            **columns,
        )

    def extra(self, named: Field) -> Column:
        """One of ``Layout.extras``, which shuffled rows lack."""
        whole, kept = self.extras[named], self.origin
        if kept is None:
            return whole
        missing = None if whole.missing is None else whole.missing[kept]
        return Column(whole.values[kept], missing, whole.texts)

    def where_is(self, row: int, score: str) -> str | None:
        """Point the user to a row's score: "position 2", "line 7". Shuffled rows cannot."""
        if self.place is None:
            return None
        return self.place(row if self.origin is None else int(self.origin[row]), score)

    @cached_property
    def sum_w(self) -> Floats | None:
        """Each row's sum of weights, count * weight, or None if that is always one."""
        if self.count is None or self.weight is None:
            return self.count if self.weight is None else self.weight
        return self.count * self.weight

    @cached_property
    def square(self) -> Floats | None:
        """Each row's part in a variance: count * (weight / unit)^2, or None if always one."""
        if self.weight is None:
            return self.count
        squared = np.square(self.weight / self.unit)
        return squared if self.count is None else squared * self.count

    @cached_property
    def event_index(self) -> Ints:
        return np.flatnonzero(self.event)

    @cached_property
    def events(self) -> "Rows":
        """The events alone, of which there may be none."""
        return self.take(self.event_index)

    def weighed(self, values: Array) -> Array:
        return values if self.sum_w is None else values * self.sum_w

    def probability(self, score: str) -> Floats:
        return self.once(
            ("probability", score), lambda: to_probability(self.scores[score], self.scale)
        )

    def cells(self, score: str, cuts: Cuts) -> Array:
        """Each row's cell among the 2k + 1 that k cuts make."""
        return self.once((score, cuts), lambda: cuts.locator.cells(self.scores[score]))

    def steps(self, score: str, starts: Cuts) -> Array:
        """The index of the last start at or below each row's score; -1 below them all."""
        return self.once(("steps", score, starts), lambda: _steps(starts, self.scores[score]))

    def cluster_index(self, clusters: Cuts) -> Array:
        """Each row's position among the sorted identities of all clusters."""
        identities = self.cluster
        assert identities is not None
        return self.once(clusters, lambda: _steps(clusters, identities))

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share a derived column among the passes of one scan. Of very many, those that were used
        last are kept."""
        memo = self._memo
        result: T = memo.pop(key) if key in memo else compute()
        memo[key] = result
        if len(memo) > _MOST_DERIVED:
            del memo[next(iter(memo))]
        return result

    def forget(self) -> None:
        """Free the derived columns."""
        self._memo.clear()


def _steps(starts: Cuts, values: Array) -> Array:
    steps = starts.locator.cells(values)
    steps -= 1
    steps >>= 1
    return steps
