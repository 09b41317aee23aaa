"""Each offender's first alert at or after the first event, found among the rows themselves."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.engine.derived import view_of_table
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import RECALL
from scorecheck.measures.measure import Subject
from scorecheck.measures.quantiles import weighted_median
from scorecheck.options import Options
from scorecheck.questions.budgets.catch import budget
from scorecheck.questions.budgets.contents import budget_rule, contents
from scorecheck.questions.budgets.queue import Queue
from scorecheck.questions.budgets.removal import offenders_in
from scorecheck.questions.budgets.rules import AlertRule, rules_of
from scorecheck.questions.cases.shape import FirstCatch
from scorecheck.questions.cases.waiting import caught_by_day
from scorecheck.questions.thresholds.choice import choose
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.offenders import Offenders, rows_among
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows

_NEVER = np.iinfo(np.int64).max
_DAY = 86_400e6  # microseconds


@dataclass(frozen=True, eq=False)
class _Follow(Pass[tuple[Bins, Bins]]):
    """Each offender's first alert from the time ``since`` on, and the negative of the time of the
    last row. A row is an alert if it is in the queue, or else if it reaches the cut."""

    ids: Cuts
    since: Array
    score: str
    cut: Any
    queue: Queue | None

    before_cases = True

    @property
    def size(self) -> int:
        return len(self.since)

    def run(self, rows: Rows) -> tuple[Bins, Bins]:
        chosen, who = rows_among(rows, self.ids)
        rows = rows.take(chosen)
        assert rows.time is not None
        alert, time = self._flags(rows) & (rows.time >= self.since[who]), rows.time.view(np.int64)
        return (
            Bins.of(who[alert], time[alert], self.size, least=True),
            Bins.of(who, -time, self.size, least=True),
        )

    def _flags(self, rows: Rows) -> Bools:
        flags: Bools = np.zeros(len(rows), bool)
        if self.queue is not None:
            flags = self.queue.membership(rows) == 1
        elif self.cut is not None:
            flags = rows.scores[self.score] >= self.cut
        return flags


async def rules_to_follow(view: View, score: str) -> list[AlertRule]:
    """Every threshold and budget that was asked for, the user's own thresholds first."""
    rules = rules_of(view.options, await choose(view, score))
    return sorted(rules, key=lambda each: each.name != "given")


async def first_catch(view: View, score: str, rule: AlertRule) -> FirstCatch:
    offenders, threshold, queue = await offenders_in(view), rule.threshold, None
    if rule.name == "top":
        held, spent = await gather(contents(view, budget_rule(view, score)), budget(view, score))
        threshold, queue = spent.threshold, replace(held.queue, rule=budget_rule(view, score))
    first, events = offenders.first, offenders.events
    following = _Follow(offenders.ids, first.time, score, view.axis(score).cut(threshold), queue)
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
        rule.name,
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
