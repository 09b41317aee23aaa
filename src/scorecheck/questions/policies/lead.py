"""What one way of flagging gains over another, row by row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.design.influence import Influence, IsEvent, TimesValue, Total
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View, shared
from scorecheck.questions.policies.candidates import amounts_are_known
from scorecheck.questions.thresholds.goal import Costs, costs_of
from scorecheck.reduce.rows import Rows

Chances: TypeAlias = Callable[[Rows], Array]  # of an alert

IN_EVENTS = Costs(miss=1.0)


@dataclass(frozen=True, eq=False)
class Lead:
    """Our chance of an alert less theirs."""

    ours: Chances
    theirs: Chances

    def __call__(self, rows: Rows) -> Floats:
        return rows.once(self, lambda: np.subtract(self.ours(rows), self.theirs(rows), dtype=float))


class Valued(Protocol):
    @property
    def value(self) -> Floats | None: ...

    def __len__(self) -> int: ...


def stakes(costs: Costs, rows: Valued) -> Floats:
    """How much more an alert on each row saves if the row is an event than if it is not."""
    fixed = np.full(len(rows), costs.miss + costs.false_alarm)
    return fixed if rows.value is None else fixed + costs.value_lost * rows.value


@dataclass(frozen=True, eq=False)
class Saved(Influence):
    lead: Lead
    costs: Costs

    def of(self, rows: Rows) -> Floats:
        work = self.costs.alert + self.costs.false_alarm
        return self.lead(rows) * (rows.event * stakes(self.costs, rows) - work)


@shared
async def foreseen(view: View, costs: Costs) -> Costs:
    """For rows that are not known to be events. Where only events have amounts, theirs is taken to
    be the mean."""
    if not costs.value_lost or await view.absent_class():
        return costs
    if await amounts_are_known(view, costs):
        return costs
    value, totals = await gather(view.run_unshared(Total(TimesValue(IsEvent()))), view.totals())
    miss = costs.miss + costs.value_lost * value / totals.events.sum_w
    return Costs(costs.false_alarm, miss, costs.alert)


def money_or_events(view: View) -> Costs:
    return costs_of(view.options) or IN_EVENTS
