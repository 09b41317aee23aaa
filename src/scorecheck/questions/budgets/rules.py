"""The thresholds and the budget that the options ask for, applied to any rows."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.core.estimate import Estimate
from scorecheck.design.counts import Matrix
from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import CATALOGUE
from scorecheck.measures.counts import Proportion, matrix_at
from scorecheck.measures.measure import Linearization, Measure, Subject
from scorecheck.options import Options
from scorecheck.questions.budgets.contents import budget_rule, contents
from scorecheck.questions.budgets.queue import Queue
from scorecheck.questions.thresholds.confusion import cost_per_row
from scorecheck.questions.thresholds.shape import Choice, Rule
from scorecheck.reduce.partitions import ByPeriod
from scorecheck.reduce.rows import Rows

SAME_SHARE = 0.05  # how far the rows may differ for one budget to be the same share of both
_RECALL_GROWS = 1 / 3  # with about this power of the share of the rows that is flagged


@dataclass(frozen=True, eq=False)
class Flags:
    """Each row's chance of an alert: in a queue, or from an inner score up."""

    score: str
    cut: Any = None
    queue: Queue | None = None

    def __call__(self, rows: Rows) -> Array:
        if self.queue:
            return self.queue.membership(rows)
        return (
            np.zeros(len(rows), bool) if self.cut is None else rows.scores[self.score] >= self.cut
        )


class AlertRule(NamedTuple):
    """A budget, "top", has no single threshold. For the others, None flags nobody."""

    name: Rule
    threshold: float | None

    async def matrix(self, view: View, score: str) -> Matrix:
        if self.name == "top":
            return await _queue(view, score)
        return await matrix_at(view, score, self.threshold)

    async def flags(self, view: View, score: str) -> Flags:
        if self.name == "top":
            held = await contents(view, budget_rule(view, score))
            return Flags(score, queue=held.queue)
        return Flags(score, view.axis(score).cut(self.threshold))

    def measure(self, key: str) -> Measure:
        """To be asked with a subject at this rule's threshold."""
        if key == "cost_per_row":
            return replace(_COST_PER_ROW, queued=self.name == "top")
        return _OfQueue(**vars(CATALOGUE[key])) if self.name == "top" else CATALOGUE[key]


def rules_of(options: Options, choice: Choice) -> list[AlertRule]:
    """What the user asked for, the chosen threshold first. Youden's if that is nothing."""
    asked = [AlertRule("top", None)] if options.top else []
    asked += [AlertRule("given", each) for each in dict.fromkeys(options.threshold)]
    if choice.reason or (choice.rule == "youden" and asked):
        return asked
    return [AlertRule(choice.rule, choice.threshold), *asked]


class BudgetRows(NamedTuple):
    """The weight of the rows that compete for one ``top`` alerts. ``mean`` is over periods, and
    ``typical`` is the size of equal periods in which the budget would catch about as much."""

    mean: float
    typical: float


async def rows_per_budget(view: View) -> BudgetRows:
    if not (per := view.options.per):
        total = (await view.totals()).sum_w
        return BudgetRows(total, total)
    periods = await view.everyone.parts(ByPeriod(per))
    sizes = np.array([e.sum_w for e in await gather_all(p.totals() for p in periods.values())])
    caught = np.average(sizes**-_RECALL_GROWS, weights=sizes)
    return BudgetRows(float(sizes.mean()), float(caught ** (-1 / _RECALL_GROWS)))


async def at_the_share(earlier: View, later: BudgetRows) -> View:
    """A budget goes further where the rows are fewer, so the earlier rows are compared at the
    share that it is of the later."""
    if earlier.options.top is None:
        return earlier
    factor = (await rows_per_budget(earlier)).typical / later.typical
    if earlier.options.per:  # rounding a few alerts a day would change their share
        return earlier if abs(factor - 1) <= SAME_SHARE else replace(earlier, budget_factor=factor)
    return earlier.with_options(top=max(round(earlier.options.top * factor), 1))


async def _queue(view: View, score: str) -> Matrix:
    held = await contents(view, budget_rule(view, score))
    return await held.matrix(view, held.queue.chances)


class _OfQueue(Proportion):
    async def matrix(self, view: View, subject: Subject) -> Matrix:
        return await _queue(view, subject.score)


@dataclass(frozen=True)
class _CostPerRow(Measure):
    queued: bool = False

    needs_threshold = True

    async def _matrix(self, view: View, subject: Subject) -> Matrix:
        return await (_queue(view, subject.score) if self.queued else matrix_at(view, *subject))

    async def linearize(self, view: View, subject: Subject) -> Linearization:
        found, influence = await cost_per_row(view, await self._matrix(view, subject))
        return Linearization(found.value, lambda _: influence, (await view.totals()).sum_w)

    async def interval(self, view: View, subject: Subject) -> Estimate:
        return (await cost_per_row(view, await self._matrix(view, subject)))[0]


_COST_PER_ROW = _CostPerRow(
    "cost_per_row", "Cost per row", bounds=(0, float("inf")), best="lowest", relative=True
)
