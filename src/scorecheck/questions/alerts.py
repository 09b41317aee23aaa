"""The rules in force, and what one flags in a part: a group, a period, or one side of a date.

A threshold is the same everywhere. A budget applies to a part in full, as it does to a period,
unless the part shares the queue of a ``whole``, as a group does.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import get_args

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.design import design_of
from scorecheck.design.counts import FN, FP, TN, TP, Matrix
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.kernels.sums import sum_by
from scorecheck.measures.catalogue import OF_COUNTS, PRECISION, RECALL
from scorecheck.measures.counts import Proportion
from scorecheck.questions.budgets.catch import budget
from scorecheck.questions.budgets.contents import Contents, budget_rule, contents, share_of_queue
from scorecheck.questions.budgets.queue import Queue
from scorecheck.questions.budgets.rules import AlertRule, rules_of
from scorecheck.questions.thresholds.choice import choose
from scorecheck.questions.thresholds.shape import Alerts, Rate
from scorecheck.questions.verification.selective import verified_share_at
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.rows import Rows

PASS_RATE = Proportion("pass_rate", "Pass rate", (FN, TN), (TP, FP), relative=True)
_SHARES = {each.key: each for each in (*OF_COUNTS, PASS_RATE) if isinstance(each, Proportion)}
RATES: dict[Rate, Proportion] = {key: _SHARES[key] for key in get_args(Rate)}


async def rules_in_force(judged: View, score: str) -> list[AlertRule]:
    """The budget, each given threshold, and the one chosen on all judged rows.

    A threshold chosen afresh in each period or group would hide how they differ, so none is.
    """
    rules = rules_of(judged.options, await choose(judged, score))
    return sorted(rules, key=lambda each: each.name not in ("top", "given"))


async def leading_rule(judged: View, score: str) -> AlertRule | None:
    """The one to use where only one can be: the chosen threshold, or the first that was given."""
    return next(iter(rules_of(judged.options, await choose(judged, score))), None)


async def alerts_in(part: View, score: str, rule: AlertRule, whole: View | None = None) -> Alerts:
    if rule.name == "top" and whole is None:
        found = await budget(part, score)
        shares = (found.precision, found.recall, found.verified_share)
        return Alerts("top", None, found.alerts, found.caught.value, *shares)
    matrix, verified = await gather(
        matrix_in(part, score, rule, whole), verified_in(part, score, rule, whole)
    )
    tp, fp = (each.sum_w * part.unit for each in matrix.parts[:2])
    if rule.name != "top":  # whose ties count in proportion
        tp, fp = map(matrix.tally.amount, (tp, fp))
    precision, recall = await gather(PRECISION.of(part, matrix), RECALL.of(part, matrix))
    return Alerts(*rule, tp + fp, tp, precision, recall, verified)


async def verified_in(
    part: View, score: str, rule: AlertRule, whole: View | None = None
) -> float | None:
    """The share of the alerts whose outcome was checked, where some may not have been."""
    if rule.name != "top":
        return await verified_share_at(part, score, rule.threshold)
    if whole is None:
        return (await budget(part, score)).verified_share
    held = await _held(whole, part, score)
    may_lack = whole.options.unlabeled == "negative" and held.inside(held.sum_w)
    return held.verified_share if may_lack else None


async def matrix_in(part: View, score: str, rule: AlertRule, whole: View | None = None) -> Matrix:
    """Intervals take the cutoffs of a queue as fixed, as they do a threshold."""
    if rule.name != "top" or whole is None:
        return await rule.matrix(part, score)
    held, design = await _held(whole, part.everyone, score), design_of(part)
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
    if part.censored:
        tally = await design.completed(tally, cells)
    return replace(await design.matrix(tally, chances.clip(0)), counted=chances >= 0)


async def _held(whole: View, part: View, score: str) -> Contents:
    of_all = await contents(whole, budget_rule(whole, score))
    start = partial(share_of_queue, part, of_all.queue, of_all.heads)
    return await part.once((share_of_queue, of_all.queue), start)


@dataclass(frozen=True)
class _ByChance(Cells):
    """A queue's cells, of which each day can have three, merged by the chance of being in it.
    Rows that were removed have a chance of -1."""

    queue: Queue

    @cached_property
    def merging(self) -> tuple[Floats, Ints]:
        return np.unique(np.where(self.queue.counted, self.queue.chances, -1), return_inverse=True)

    def cells(self, rows: Rows) -> Ints:
        return self.merging[1].take(self.queue.cells(rows))
