"""A budget at the same share of other rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View
from scorecheck.reduce.partitions import ByPeriod

SAME_SHARE = 0.05  # how far the rows may differ for one budget to be the same share of both
_RECALL_GROWS = 1 / 3  # with about this power of the share of the rows that is flagged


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
    if (top := earlier.options.top) is None:
        return earlier
    factor = (await rows_per_budget(earlier)).typical / later.typical
    if earlier.options.per:  # rounding a few alerts a day would change their share
        return earlier if abs(factor - 1) <= SAME_SHARE else replace(earlier, budget_factor=factor)
    return replace(earlier, budget_factor=max(round(top * factor), 1) / top)
