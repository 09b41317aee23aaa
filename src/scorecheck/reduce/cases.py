"""Rows become cases while they are shuffled: first within a batch, and then within a bucket."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Bools, Ints
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.partitions import Period, period_numbers
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import PER_ROW, Rows
from scorecheck.reduce.shuffle import Columns, Held, KeyCounts, Shuffle, slots_of

# How the rows of a case combine, besides their scores. They must agree in every other column.
_COMBINED: dict[str, np.ufunc] = {
    "event": np.logical_or,
    "unverified": np.logical_or,
    "current": np.bitwise_or,
    "value": np.add,
    "began": np.minimum,
    "time": np.maximum,
    "closed": np.maximum,  # which stays NaT while any row is open
}


def _rule(column: str) -> np.ufunc | None:
    return np.maximum if column.startswith("score ") else _COMBINED.get(column)


class CaseShuffle(Shuffle):
    """By ``"case"`` or by ``"cluster"``. ``of_clusters`` says whether passes may take the buckets
    for those of shuffled clusters. Rows that disagree stay apart, for ``FindDisagreement``."""

    def __init__(
        self,
        layout: Layout,
        key: str,
        counts: KeyCounts,
        groups: Mapping[str, Sequence[str]],
        *,
        of_clusters: bool,
    ) -> None:
        if "time" in counts.dtypes:
            counts = replace(counts, dtypes={**counts.dtypes, "began": counts.dtypes["time"]})
        layout = replace(layout, nonevent_factor=None)  # it applies to cases, in ``as_weighed``
        # An id with many rows has few cases, so it needs no bucket of its own.
        super().__init__(layout, key, counts, groups, divisible=key != "case")
        self._of_clusters = of_clusters

    def rows(self, bucket: int, settled: Held) -> tuple[Rows, int]:
        rows, checksum = super().rows(bucket, settled)
        if not self._of_clusters:
            rows = replace(rows, whole=False, in_cluster_order=False)
        if rows.unverified is not None:
            rows = replace(rows, unverified=rows.unverified & ~rows.event)
        return rows, checksum

    def _columns(self, rows: Rows) -> Columns:
        value = None if rows.value is None else rows.value * rows.event
        return self._collapsed(super()._columns(replace(rows, value=value, began=rows.time)))

    def _scattered(self, columns: Columns, crowded: Ints, checksum: int) -> Ints:
        return slots_of(columns["case"][crowded])

    def _in_order(self, columns: Columns) -> Columns:
        cases = self._collapsed(columns)
        if self._key == "case":
            return cases
        order = cases[self._key].argsort(kind="stable")
        return {name: each.take(order) for name, each in cases.items()}

    def _collapsed(self, columns: Columns) -> Columns:
        """In order of the id and the period."""
        order = np.ascontiguousarray(columns["case"]).argsort()
        starts = _changes(columns["case"][order])
        if period := self._layout.options.case_period:
            numbers = period_numbers(columns["time"], period).take(order)
            numbers -= numbers.min()
            keys = np.cumsum(starts) * (numbers.max() + 1) + numbers
            within = keys.argsort()
            order, starts = order.take(within), _changes(keys.take(within))
        columns = {name: each[order] for name, each in columns.items()}
        for name, each in columns.items():
            if _rule(name) is None:
                starts |= _changes(each)
        first = np.flatnonzero(starts)
        return {
            name: rule.reduceat(each, first, dtype=_kept(each))
            if (rule := _rule(name))
            else each[first]
            for name, each in columns.items()
        }


def _kept(column: Array) -> np.dtype[Any] | None:
    return None if column.dtype.kind == "M" else column.dtype.newbyteorder("=")


def _changes(values: Array) -> Bools:
    return np.concatenate([[True], values[1:] != values[:-1]])


def as_weighed(cases: Rows, layout: Layout) -> Rows:
    """What a stated prevalence makes of the weights is known only once the cases are counted."""
    weight = cases.weight
    if layout.nonevent_factor is not None:
        weight = np.where(cases.event, 1.0, layout.nonevent_factor)
        weight *= 1.0 if cases.weight is None else cases.weight
    return replace(cases, weight=weight, unit=layout.unit)


class Disagreement(NamedTuple):
    """The first of ``cases`` whose rows differ, in a group's column or in one of ``PER_ROW``."""

    case: int
    period: int
    column: str
    is_group: bool
    values: list[Any]
    cases: int


@dataclass(frozen=True)
class FindDisagreement(Pass[Disagreement | None]):
    period: Period | None

    def run(self, rows: Rows) -> Disagreement | None:
        assert rows.case is not None
        periods = np.zeros(len(rows), np.int64)
        if self.period and rows.time is not None:
            periods = period_numbers(rows.time, self.period)
        number = np.cumsum(_changes(rows.case) | _changes(periods))
        if not len(split := np.unique(number[~_changes(number)])):
            return None
        own = rows.take(np.flatnonzero(number == split[0]))
        found = [(n, True, {e.names[c] for c in e.codes.tolist()}) for n, e in own.groups.items()]
        found += [
            (name, False, set(each.tolist()))
            for name in PER_ROW
            if not _rule(name) and (each := getattr(own, name)) is not None
        ]
        column, is_group, values = next(each for each in found if len(each[2]) > 1)
        at = number.searchsorted(split[0])
        case, period = int(rows.case[at]), int(periods[at])
        return Disagreement(case, period, column, is_group, sorted(values)[:2], len(split))

    def merge(self, parts: Sequence[Disagreement | None]) -> Disagreement | None:
        found = [each for each in parts if each]
        return min(found)._replace(cases=sum(each.cases for each in found)) if found else None
