"""Which rows are old enough to be judged."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.wording import percent
from scorecheck.engine.planner import gather, given
from scorecheck.engine.view import View, shared
from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.questions.periods.completeness import (
    NEARLY_ALL,
    Calendar,
    Method,
    by_closing_dates,
    by_fixed_delay,
)
from scorecheck.questions.periods.delays import CountClosings, CountDays, day_numbers
from scorecheck.reduce.keys import Coded
from scorecheck.reduce.partitions import ByPeriod, Partition, Period
from scorecheck.reduce.rows import Rows


@dataclass(frozen=True)
class Completeness:
    """The share of a period's labels that are in, and of its events where that can be told."""

    completeness: float
    event_completeness: float
    mature: bool


@dataclass(frozen=True)
class PeriodLabels:
    method: Method
    required: float
    history_too_short: bool
    periods: dict[str, Completeness]

    @property
    def immature(self) -> list[str]:
        return [name for name, each in self.periods.items() if not each.mature]


@dataclass(frozen=True)
class AmongPeriods(Partition):
    """The parts "in" and "out" of a set of named periods."""

    period: Period
    names: frozenset[str]

    of_time = True

    def assign(self, rows: Rows) -> Coded:
        periods = ByPeriod(self.period).assign(rows)
        chosen = np.array([each in self.names for each in periods.names])
        return Coded(chosen.take(periods.codes), ("out", "in"))


def among_periods(view: View, period: Period, names: list[str]) -> View:
    """The rows of some periods, of which at least one holds any."""
    return view.part(AmongPeriods(period, frozenset(names)), "in")


def period_length(options: Options) -> Period | None:
    """Late labels are judged by period, so ``as_of`` implies one."""
    return options.every or ((options.per or "month") if options.as_of else None)


async def all_periods(whole: View) -> dict[str, View]:
    """Each period that holds rows, in time order; none unless periods were asked for."""
    period = period_length(whole.options)
    return await whole.parts(ByPeriod(period)) if period else {}


async def mature_periods(whole: View) -> dict[str, View]:
    parts, found = await gather(all_periods(whole), maturity(whole))
    return {name: each for name, each in parts.items() if not found or found.periods[name].mature}


async def judged_rows(whole: View) -> View:
    """The rows outside the periods whose labels are not yet complete."""
    found, period = await maturity(whole), period_length(whole.options)
    if found is None or period is None or not found.immature:
        return whole
    mature = [name for name, each in found.periods.items() if each.mature]
    if not mature:
        best = max(
            np.fmin(each.completeness, each.event_completeness) for each in found.periods.values()
        )
        raise InputError(
            f"No {period} can be judged as of {whole.options.as_of}: the most complete has "
            f"{percent(best)} of its labels, and {percent(found.required)} are needed. Check "
            f"{spell_option('as_of')}, use shorter periods with {spell_option('every')}, or lower "
            f"{spell_option('min_completeness')}."
        )
    if whole.options.prevalence:
        raise InputError(
            f"{spell_option('prevalence')} would reweight all rows, but the labels of "
            f"{found.immature[0]} are incomplete. Remove the immature periods from the data, or "
            f"give sampling weights with {spell_option('weight')}."
        )
    return among_periods(whole, period, mature)


@shared
async def maturity(whole: View) -> PeriodLabels | None:
    """How complete each period's labels are, or None without ``as_of``."""
    options, period = whole.options, period_length(whole.options)
    if options.as_of is None or period is None:
        return None
    totals = await whole.totals()
    ends = [totals.first_time, totals.last_time, np.datetime64(options.as_of, "us")]
    first, last, as_of = map(int, day_numbers(np.array(ends)))
    # The rest of the last period counts too: all of its rows may have been dropped as open.
    days = max(last, min(as_of, last + 366)) - first + 1
    closing = CountClosings(options.closed, first, days, as_of) if options.closed else None
    sum_w, closings = await gather(
        whole.run(CountDays(first, days)), whole.run(closing) if closing else given(None)
    )
    calendar = Calendar(first, sum_w.dense(), period)
    dropped = whole.dataset.intake.counts["dropped_unlabeled"] > 0
    if closings is None:
        found = by_fixed_delay(calendar, as_of - int(options.label_delay or 0), dropped=dropped)
    else:
        by_day, by_delay = (each.dense().reshape(2, -1) for each in closings)
        found = by_closing_dates(calendar, by_day, by_delay, as_of, totals.events, dropped=dropped)
    required = options.min_completeness or (NEARLY_ALL if options.closed else 1.0)
    mature = np.fmin(found.cases, found.events) >= required - 1e-12
    judged = map(Completeness, found.cases.tolist(), found.events.tolist(), mature.tolist())
    periods = dict(zip(calendar.names, judged, strict=True))
    return PeriodLabels(found.method, required, found.history_too_short, periods)
