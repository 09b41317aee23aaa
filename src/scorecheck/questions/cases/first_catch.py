"""Each offender's first alert at or after the first event, found among the rows themselves."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.engine.derived import view_of_table
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import RECALL
from scorecheck.measures.measure import Subject
from scorecheck.measures.quantiles import weighted_median
from scorecheck.options import Options
from scorecheck.questions.budgets.catch import catch
from scorecheck.questions.budgets.queue import Queue
from scorecheck.questions.budgets.removal import offenders_in
from scorecheck.questions.cases.shape import FirstCatch
from scorecheck.questions.cases.waiting import caught_by_day
from scorecheck.questions.policies.flagging import flags_of, queue_rule
from scorecheck.questions.policies.followed import Followed
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.offenders import Offenders, rows_among
from scorecheck.reduce.partitions import Period, period_numbers
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows

_NEVER = np.iinfo(np.int64).max
_DAY = 86_400e6  # microseconds


def _case_numbers(who: Ints, time: Array, period: Period) -> Ints:
    return (who.astype(np.int64) << 32) + period_numbers(time, period)


@dataclass(frozen=True, eq=False)
class _Follow(Pass[tuple[Bins, Bins]]):
    """Each offender's first alert from the time ``since`` on, and the negative of the time of the
    last row. Where a case is one ``period`` of an id, only alerts on the ``guilty`` cases count."""

    ids: Cuts
    since: Array
    flags: Flags
    period: Period | None
    guilty: Ints | None

    before_cases = True

    @property
    def size(self) -> int:
        return len(self.since)

    def run(self, rows: Rows) -> tuple[Bins, Bins]:
        chosen, who = rows_among(rows, self.ids)
        rows = rows.take(chosen)
        assert rows.time is not None
        alert, when = self.flags(rows) == 1, rows.time
        if self.period and self.guilty is not None:
            alert &= np.isin(_case_numbers(who, rows.time, self.period), self.guilty)
            if isinstance(self.flags, Queue) and self.flags.rule.per:
                # A period's queue is worked when it is over, and so finds a later event of it too.
                when = np.maximum(when, self.since[who])
        alert &= when >= self.since[who]
        return (
            Bins.of(who[alert], when.view(np.int64)[alert], self.size, least=True),
            Bins.of(who, -rows.time.view(np.int64), self.size, least=True),
        )


async def first_catch(view: View, under: Followed) -> FirstCatch:
    offenders, threshold = await offenders_in(view), under.threshold
    flags, period = await flags_of(view, under.policy), view.options.case_period
    if isinstance(flags, Queue):  # nobody is removed before the first catch
        flags = replace(flags, rule=replace(flags.rule, gone=None))
        threshold = (await catch(view, queue_rule(view, under.policy))).threshold
    first, events = offenders.first, offenders.events
    guilty = _case_numbers(offenders.owner, events.time, period) if period else None
    following = _Follow(offenders.ids, first.time, flags, period, guilty)
    alerted, last = (each.dense() for each in await view.run_unshared(following))
    caught = alerted != _NEVER
    days = (np.where(caught, alerted, -last) - first.time.view(np.int64)) / _DAY
    before = events.time.view(np.int64) < alerted[offenders.owner]

    def totals(amounts: Floats, kind: Callable[[float], float]) -> tuple[float, float, float]:
        uncaught = amounts[~caught[offenders.owner]]
        return kind(amounts.sum()), kind(amounts[before].sum()), kind(uncaught.sum())

    counted = totals(events.weight, float if view.options.weight else round)
    valued: tuple[float | None, float | None, float | None] = None, None, None
    if view.options.value:
        valued = totals(events.weight * events.value, float)
    return FirstCatch(
        under.rule,
        threshold,
        len(caught),
        _share(view.options, offenders, caught),
        weighted_median(days[caught], first.weight[caught]) if caught.any() else math.nan,
        *counted,
        *valued,
        caught_by_day(days, caught, first.weight, first.cluster, view.level),
    )


def _share(options: Options, offenders: Offenders, caught: Bools) -> Estimate:
    """It is a recall, of a table with a row for each offender, and gets that interval."""
    if not len(caught):
        return undefined("no id has an event")
    own = Options(
        weight=options.weight and "weight",
        cluster=None if options.cluster in (None, options.case) else "cluster",
        confidence_level=options.confidence_level,
        proportion_method=options.proportion_method,
        threads=1,
    )
    table = {"event": np.ones_like(caught), "caught": caught, **offenders.first._asdict()}
    view = view_of_table(table, Layout("event", ["caught"], own))
    return view.dataset.planner.answer(RECALL.interval(view, Subject("caught", 1)))
