"""What each of today's rules adds to the others and to the model."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.design.influence import Influence
from scorecheck.design.intervals import difference_limits, gamma_interval
from scorecheck.engine.planner import gather, gather_all, given
from scorecheck.engine.view import View, shared
from scorecheck.measures.shape import Verdict
from scorecheck.measures.verdict import judge
from scorecheck.questions.comparison.shape import RuleWorth
from scorecheck.questions.policies.counting import merged_flags
from scorecheck.questions.policies.given import at_threshold
from scorecheck.questions.policies.in_force import in_force
from scorecheck.questions.policies.lead import IN_EVENTS, Chances, Lead, Saved, foreseen, stakes
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.thresholds.goal import Costs, costs_of
from scorecheck.questions.verification.hidden import unverified_in, whole_range
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_IN_VALUE = Costs(value_lost=1.0)
_IN_ALERTS = Costs(alert=1.0)
_ALL = -1


@dataclass(frozen=True, eq=False)
class _AnyOf:
    rules: int  # their bits
    model: Chances | None = None

    def __call__(self, rows: Rows) -> Array:
        assert rows.current is not None
        flagged: Array = (rows.current & self.rules) != 0
        if (model := self.model) is None:
            return flagged
        return np.maximum(flagged, rows.once(("model", id(model)), lambda: model(rows)))


@shared
async def worth_of_rules(view: View) -> list[RuleWorth]:
    """Each rule, and last the part of the policy in force that is not a rule, if it has one."""
    if not view.options.current:
        return []
    policy = _model_in(view, await in_force(view))
    model = await merged_flags(view, policy) if policy else None
    every = _AnyOf(_ALL, model)
    plans = [
        _worth(view, rule, None, _AnyOf(1 << bit), Lead(every, _AnyOf(~(1 << bit), model)))
        for bit, rule in enumerate(view.options.current)
    ]
    if policy and model:
        plans.append(_worth(view, None, policy.score, model, Lead(every, _AnyOf(_ALL))))
    return await gather_all(plans)


def _model_in(view: View, policy: Policy | None) -> Policy | None:
    if policy is None or policy.score is None:
        return None
    if policy.kind == "current_or_threshold":
        return at_threshold(view, policy.score, policy.threshold)
    return policy


async def _worth(
    view: View, rule: str | None, score: str | None, flags: Chances, added: Lead
) -> RuleWorth:
    alone, costs, design = Lead(flags, _AnyOf(0)), costs_of(view.options), design_of(view)
    (alerts, caught, only), events, value, saving = await gather(
        gather(
            _total(view.everyone, alone, _IN_ALERTS),
            _total(view, alone, IN_EVENTS),
            _total(view.everyone, added, _IN_ALERTS),
        ),
        _estimate(view, added, IN_EVENTS),
        _estimate(view, added, _IN_VALUE) if view.options.value else given(None),
        _saving(view, added, costs) if costs else given(None),
    )
    verdict: Verdict | None = judge(saving) if saving else None
    unverified = await unverified_in(view, added, costs or IN_EVENTS, saving or events)
    if unverified and saving:
        saving, verdict = whole_range(unverified)
    alerts, caught, only = map(design.amount, (alerts, caught, only))
    return RuleWorth(rule, score, alerts, caught, only, events, value, saving, verdict, unverified)


async def _saving(view: View, added: Lead, costs: Costs) -> Estimate:
    """The losses averted less the work, each with limits of its own skew."""
    averted, work = await gather(
        _estimate(view, added, Costs(miss=costs.miss, value_lost=costs.value_lost)),
        _estimate(view, added, Costs(costs.false_alarm, alert=costs.alert)),
    )
    value = averted.value - work.value
    if reason := averted.reason or work.reason:
        return Estimate(value, reason=reason)
    low, high = difference_limits(averted, work, 0.0)
    return Estimate(value, low, high, level=view.level, method="MOVER of gamma limits")


@dataclass(frozen=True, eq=False)
class _Amount(Influence):
    """Of costs that are all of work, or all of misses."""

    lead: Lead
    costs: Costs

    def of(self, rows: Rows) -> Floats:
        amounts, (chosen, added) = np.zeros(len(rows)), self.among(rows)
        amounts[chosen] = self.of_added(added)
        return amounts

    def among(self, rows: Rows) -> tuple[Ints, Rows]:
        """The added alerts, which are few."""

        def find() -> tuple[Ints, Rows]:
            chosen = np.flatnonzero(self.lead(rows) != 0)
            return chosen, rows.take(chosen)

        return rows.once((_Amount, self.lead), find)

    def of_added(self, added: Rows) -> Floats:
        return np.abs(Saved(self.lead, self.costs).of(added))


@dataclass(frozen=True, eq=False)
class _SumAmounts(Pass[Floats]):
    """The total; then sums and sums of squares of the amounts, and of what the same alerts would
    give if all were events."""

    amount: _Amount
    foreseen: Costs

    def run(self, rows: Rows) -> Floats:
        chosen, added = self.amount.among(rows)
        lead, amounts = self.amount.lead(rows)[chosen], self.amount.of_added(added)
        possible = lead * stakes(self.foreseen, added)
        weight = 1.0 if added.weight is None else added.weight
        terms = (lead, amounts, amounts**2 * weight, possible, possible**2)
        return np.array([added.weighed(each).sum() for each in terms])


async def _total(view: View, lead: Lead, costs: Costs) -> float:
    return float((await view.run_unshared(_SumAmounts(_Amount(lead, costs), costs)))[1])


async def _estimate(view: View, added: Lead, costs: Costs) -> Estimate:
    amount = _Amount(added, costs)
    sums, variance, totals = await gather(
        view.run_unshared(_SumAmounts(amount, await foreseen(view, costs))),
        design_of(view).variance(amount),
        view.totals(),
    )
    alerts, total, square, possible, possible_square = sums.tolist()
    if not alerts:
        return Estimate(0.0, reason="it raises no alert that the others do not")
    weight = totals.events.sum_w / totals.events.rows if totals.events.rows else 1.0
    unseen = max(square / (total or 1), weight * possible_square / (possible or 1))
    return gamma_interval(total, variance.sandwich, variance.df, view.level, unseen)
