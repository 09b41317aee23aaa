"""Queues from which an offender is dropped once caught.

Only an offender's cases from the first event on can ever be dropped. So the other cases are
reduced as for any queue, these are listed where they could be reached, and the periods are then
worked through in order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.design import design_of
from scorecheck.engine.view import View, shared
from scorecheck.errors import InputError, spell_option
from scorecheck.kernels.hashing import scramble
from scorecheck.questions.budgets.queue import DEPTH, Gone, Head, ListHeads, Queue, QueueRule
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.offenders import ListEvents, Offenders
from scorecheck.reduce.partitions import period_numbers
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_BUDGETS = 21  # from 0 to DEPTH times the budget, which is the middle one


class _Candidates(NamedTuple):
    period: Ints
    priority: Array
    case: Ints
    sum_w: Floats
    event: Bools


@dataclass(frozen=True)
class _ListCandidates(Pass[_Candidates]):
    """The cases that are gone from a queue, but would be in it."""

    queue: Queue
    limit: int

    def run(self, rows: Rows) -> _Candidates:
        rule = self.queue.rule
        assert rule.gone is not None
        rows = rows.take(np.flatnonzero(rule.gone.marks(rows)))
        assert rows.case is not None
        assert rows.time is not None
        period, priority = period_numbers(rows.time, rule.gone.per), rule.priority(rows)
        reached = priority >= self.queue.cutoffs[self.queue.periods.searchsorted(period)]
        sum_w = rows.weighed(np.ones(len(rows)))
        columns: list[Array] = [period, priority, rows.case, sum_w, rows.event]
        return _Candidates(*(each[reached] for each in columns))

    def merge(self, parts: Sequence[_Candidates]) -> _Candidates:
        if sum(len(each.case) for each in parts) > self.limit:
            raise InputError(
                f"More than {self.limit:,} cases of offenders are within reach of the budget, "
                f"which is all that the memory limit allows. Raise {spell_option('memory_limit')}."
            )
        return _Candidates(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Removal:
    """Who is gone when under the budget; and what other ``budgets``, with their own removals,
    would catch."""

    gone: Gone
    budgets: Floats
    caught: Floats


async def offenders_in(view: View) -> Offenders:
    async def find() -> Offenders:
        return Offenders.of(await view.run_unshared(ListEvents(view.options.max_items)))

    return await view.once(Offenders, find)


async def removal(view: View, rule: QueueRule) -> Removal:
    """A period's queues know of those before it, but a group's know nothing of other groups'."""
    segment = tuple(each for each in view.segment if not each[0].of_time)
    rule = rule.on(view.axis(rule.score))
    return await _removal(replace(view, segment=segment), replace(rule, gone=None))


@shared
async def _removal(view: View, rule: QueueRule) -> Removal:
    assert rule.per is not None
    offenders, limit = await offenders_in(view), view.options.max_items
    ids = offenders.ids.values
    at_risk = Gone(offenders.ids, period_numbers(offenders.first.time, rule.per) - 1, rule.per)
    others = replace(rule, gone=at_risk)
    heads = await view.run_unshared(ListHeads(others, limit, await design_of(view).outcome()))
    deepest = Queue.of(replace(others, top=DEPTH * rule.top), heads)
    listed = await view.run_unshared(_ListCandidates(deepest, limit))
    order = np.lexsort((listed.case, listed.priority, listed.period))
    periods, starts = np.unique(listed.period[order], return_index=True)

    budgets = np.unique(np.round(np.linspace(0, DEPTH * rule.top, _BUDGETS)))
    own, caught = int(np.abs(budgets - rule.top).argmin()), np.zeros(len(budgets))
    left, found_in = np.ones((len(budgets), len(ids)), bool), np.zeros(len(ids), np.int64)
    for period, members in zip(periods.tolist(), np.split(order, starts[1:]), strict=False):
        cases = _Candidates._make(each[members] for each in listed)
        who = ids.searchsorted(cases.case)
        sum_w = left[:, who] * cases.sum_w
        chance = _chances(heads[period], cases.priority, sum_w, budgets) * cases.event
        caught += (chance * sum_w).sum(axis=1)
        # Within a tie at the cutoff the catch counts in proportion, but one is gone or is not.
        luck = scramble(scramble(cases.case, period), view.options.seed) >> np.uint64(11)
        found = left[:, who] & (luck / 2**53 < chance)
        left[:, who] &= ~found
        found_in[who[found[own]]] = period
    return Removal(Gone(Cuts(ids[~left[own]]), found_in[~left[own]], rule.per), budgets, caught)


def _chances(others: Head, priority: Array, sum_w: Floats, budgets: Floats) -> Floats:
    """Of each case, in rising order of priority, to be in the queue of each budget."""
    rising = others.priorities[::-1]
    running = np.pad(np.cumsum(sum_w[:, ::-1], axis=1), ((0, 0), (1, 0)))
    above, with_ties = (
        others.running[0][len(rising) - rising.searchsorted(priority, side)]
        + running[:, len(priority) - priority.searchsorted(priority, side)]
        for side in ("right", "left")
    )
    tied = with_ties - above
    chances: Floats = ((budgets[:, None] - above) / np.where(tied > 0, tied, 1)).clip(0, 1)
    return chances
