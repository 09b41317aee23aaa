"""How many labels are in, day by day."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.errors import InputError
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows


def day_numbers(times: Array) -> Ints:
    return times.astype("datetime64[D]").view(np.int64)


@dataclass(frozen=True)
class CountDays(Pass[Bins]):
    """The weight on each of ``days`` days, from day number ``first``."""

    first: int
    days: int

    def run(self, rows: Rows) -> Bins:
        assert rows.time is not None
        return Bins.of(day_numbers(rows.time) - self.first, rows.sum_w, self.days)


@dataclass(frozen=True)
class CountClosings(Pass[tuple[Bins, Bins]]):
    """The cases closed by day ``as_of``: by class and day, and by class and delay in days."""

    column: str
    first: int
    days: int
    as_of: int

    @property
    def delays(self) -> int:
        return max(self.as_of - self.first, 0) + 1

    def run(self, rows: Rows) -> tuple[Bins, Bins]:
        assert rows.time is not None and rows.closed is not None
        dated = np.flatnonzero(~np.isnat(rows.closed))
        opened, closed = day_numbers(rows.time[dated]), day_numbers(rows.closed[dated])
        if (early := dated[closed < opened]).size:
            closing, opening = (
                each[early[0]].astype("datetime64[D]") for each in (rows.closed, rows.time)
            )
            raise InputError(
                f"{self.column!r} closes a case of {opening} on {closing}, before it arose. "
                "Correct the date, and leave it empty for an open case."
            )
        known = closed <= self.as_of
        event, opened, closed = rows.event[dated[known]], opened[known], closed[known]
        sum_w = None if rows.sum_w is None else rows.sum_w[dated[known]]
        return (
            Bins.of(opened - self.first + event * self.days, sum_w, 2 * self.days),
            Bins.of(closed - opened + event * self.delays, sum_w, 2 * self.delays),
        )


def share_closed(by_day: Floats, by_delay: Floats, ages: Ints) -> Floats:
    """For each day, the share of its cases that ever close which have closed at its age.

    A slow case is seen only if it is old, so the delays seen are too short. Lynden-Bell's
    estimator corrects that: going down from the longest delay d, the share closed before d is the
    share closed by d, times the part that took less than d among the cases at least d days old
    that took at most d.
    """
    arrived = ages >= 0
    by_age = np.bincount(ages[arrived], by_day[arrived], len(by_delay))
    comparable = np.cumsum(by_delay) - (np.cumsum(by_age) - by_age)
    at_the_delay = np.divide(
        by_delay, np.maximum(comparable, by_delay), out=np.zeros(len(by_delay)), where=by_delay > 0
    )
    by_then = np.append(np.cumprod(1 - at_the_delay[:0:-1])[::-1], 1.0)
    return np.where(arrived & by_delay.any(), by_then[np.maximum(ages, 0)], 0.0)
