"""What the thresholds and the queue of all rows together flag in one group."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.design import design_of
from scorecheck.design.counts import FN, FP, TN, TP, Matrix
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.kernels.sums import sum_by
from scorecheck.measures.catalogue import OF_COUNTS
from scorecheck.measures.counts import Proportion
from scorecheck.questions.budgets.contents import Contents, budget_rule, contents, share_of_queue
from scorecheck.questions.budgets.queue import Queue
from scorecheck.questions.budgets.rules import AlertRule
from scorecheck.questions.periods.alerts import Alerts, alerts_in, alerts_under, rules_in_force
from scorecheck.reduce.rows import Rows

PASS_RATE = Proportion("pass_rate", "Pass rate", (FN, TN), (TP, FP), relative=True)
_SHARES = {each.key: each for each in (*OF_COUNTS, PASS_RATE) if isinstance(each, Proportion)}
RATES = {
    key: _SHARES[key]
    for key in ("alert_rate", "pass_rate", "recall", "false_positive_rate", "precision")
}


@dataclass(frozen=True)
class _ByChance:
    """A queue's cells, of which each day can have three, merged by the chance of being in it.
    Rows that were removed have a chance of -1."""

    queue: Queue

    @cached_property
    def merging(self) -> tuple[Floats, Ints]:
        return np.unique(np.where(self.queue.counted, self.queue.chances, -1), return_inverse=True)

    def cells(self, rows: Rows) -> Ints:
        return self.merging[1].take(self.queue.cells(rows))


async def matrix_under(whole: View, group: View, score: str, rule: AlertRule) -> Matrix:
    """Intervals take the cutoffs of a queue as fixed, as they do a threshold."""
    if rule.name != "top":
        return await rule.matrix(group, score)
    held, design = await _held(whole, group.everyone, score), design_of(group)
    division = _ByChance(held.queue)
    chances, merged = division.merging
    sum_w, square, rows = (
        np.array([sum_by(merged, side, len(chances)) for side in table])
        for table in (held.tally.sum_w, held.tally.square, held.tally.rows)
    )
    cells = np.arange(len(chances))
    tally = replace(
        held.tally, lowest=cells, sum_w=sum_w, square=square, rows=rows, divided_by=division
    )
    if group.censored:
        tally = await design.completed(tally, cells)
    return replace(await design.matrix(tally, chances.clip(0)), counted=chances >= 0)


async def _held(whole: View, group: View, score: str) -> Contents:
    of_all = await contents(whole, budget_rule(whole, score))
    start = partial(share_of_queue, group, of_all.queue, of_all.heads)
    return await group.once((share_of_queue, of_all.queue), start)


async def describe_alerts(whole: View, group: View, score: str) -> list[dict[str, Any]]:
    """A period's ``alerts``, with the other rates that have gaps."""

    async def under(rule: AlertRule) -> dict[str, Any]:
        matrix = await matrix_under(whole, group, score, rule)
        others = ("alert_rate", "pass_rate", "false_positive_rate")
        found, rates = await gather(
            counted(rule, matrix), gather_by({key: RATES[key].of(group, matrix) for key in others})
        )
        return vars(found) | rates

    async def counted(rule: AlertRule, matrix: Matrix) -> Alerts:
        if rule.name != "top":
            return await alerts_under(group, score, rule)
        held = await _held(whole, group, score)
        may_lack = whole.options.unlabeled == "negative" and held.inside(held.sum_w)
        return await alerts_in(group, matrix, rule, held.verified_share if may_lack else None)

    return await gather_all(map(under, await rules_in_force(whole, score)))
