"""The share of each period's labels that are in."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.questions.periods.delays import share_closed
from scorecheck.reduce.partitions import Period, period_name, period_numbers
from scorecheck.reduce.totals import ClassTotal

NEARLY_ALL = 0.95
# With fewer events, one slow case would decide which periods count.
_LEAST_EVENTS_FOR_DELAYS = 20
# The history is long enough if nearly all delays end within this part of it.
_SETTLED_WITHIN = 0.75

Method: TypeAlias = Literal["delay", "counted", "estimated"]


class Calendar:
    """The weight on consecutive days from day number ``first``, and the periods that hold any."""

    def __init__(self, first: int, sum_w: Floats, period: Period) -> None:
        self.days, self.sum_w, self.period = first + np.arange(len(sum_w)), sum_w, period
        self.numbers = self.periods_of(self.days)
        self.used = np.unique(self.numbers[sum_w > 0])
        self.names = [period_name(int(each), period) for each in self.used]

    def periods_of(self, days: Ints) -> Ints:
        return period_numbers(days.view("datetime64[D]"), self.period)

    def totals(self, by_day: Array) -> Floats:
        sums: Array = np.bincount(self.numbers - self.numbers[0], by_day)
        totals: Floats = sums[self.used - self.numbers[0]]
        return totals

    def shares(self, part: Array, whole: Array) -> Floats:
        return np.minimum(self.totals(part) / self.totals(whole), 1.0)


@dataclass(frozen=True)
class LabelsIn:
    """For each period, the share of all labels, and of the events' (NaN if that is unknown)."""

    method: Method
    cases: Floats
    events: Floats
    history_too_short: bool = False


def by_fixed_delay(calendar: Calendar, last_final: int, *, dropped: bool) -> LabelsIn:
    """``dropped`` says that rows without a label were left out."""
    cases = calendar.shares(calendar.sum_w * (calendar.days <= last_final), calendar.sum_w)
    if dropped:
        # The rows that are left may be just the old ones, so the period's days count too.
        around = np.arange(last_final - 366, last_final + 367)
        straddling = calendar.periods_of(np.array([last_final]))[0]
        by_days = np.mean(around[calendar.periods_of(around) == straddling] <= last_final)
        cases = np.where(calendar.used == straddling, np.minimum(cases, by_days), cases)
    return LabelsIn("delay", cases, np.full(len(cases), math.nan))


def by_closing_dates(
    calendar: Calendar,
    by_day: Floats,
    by_delay: Floats,
    as_of: int,
    all_events: ClassTotal,
    *,
    dropped: bool,
) -> LabelsIn:
    """From the closed weight of each class by day and by delay.

    Counting is right only if the open cases are all here, and a row without a date is one rather
    than a row that nobody will investigate. Otherwise the delays of closed cases must tell.
    """
    ages, closed = as_of - calendar.days, by_day.sum(axis=0)
    counted = calendar.shares(closed, calendar.sum_w)
    open_are_here = not dropped and counted.min() < 1 - 1e-9
    # Without its open cases a recent day looks quiet, so days then count equally.
    volume = calendar.sum_w if open_are_here else _days_with_cases(calendar, as_of, dropped=dropped)
    events, too_short = np.full(len(counted), math.nan), False
    if (
        all_events.rows * (by_day[1].sum() / (all_events.sum_w or 1))
        > _LEAST_EVENTS_FOR_DELAYS - 0.5
    ):
        shares = share_closed(by_day[1], by_delay[1], ages)
        events, too_short = calendar.shares(volume * shares, volume), _unsettled(shares, ages)
    in_closed_periods = calendar.totals(calendar.sum_w)[counted >= NEARLY_ALL].sum()
    if open_are_here and in_closed_periods >= (1 - NEARLY_ALL) * calendar.sum_w.sum():
        return LabelsIn("counted", counted, events, too_short)
    shares = share_closed(closed, by_delay.sum(axis=0), ages)
    too_short = too_short or _unsettled(shares, ages)
    return LabelsIn("estimated", calendar.shares(volume * shares, volume), events, too_short)


def _days_with_cases(calendar: Calendar, as_of: int, *, dropped: bool) -> Bools:
    """Dropping may have emptied whole days, unless the dates only name weeks or months."""
    used = calendar.sum_w > 0
    gaps = np.diff(calendar.days[used])
    daily = gaps.size > 0 and np.median(gaps) < 7
    return used | (calendar.days <= as_of) if dropped and daily else used


def _unsettled(shares: Floats, ages: Ints) -> bool:
    return bool(shares[np.abs(ages - _SETTLED_WITHIN * ages[0]).argmin()] < NEARLY_ALL)
