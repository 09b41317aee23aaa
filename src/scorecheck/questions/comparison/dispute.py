"""A score against today's rules, where the labels come from investigating the rules' alerts."""

import math
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View, shared
from scorecheck.questions.budgets.gain import gain
from scorecheck.questions.policies.counting import alerts_and_caught
from scorecheck.questions.policies.given import todays_rules
from scorecheck.questions.policies.in_force import in_force
from scorecheck.questions.policies.lead import Lead, Saved, stakes
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.policies.summary import priced
from scorecheck.questions.thresholds.goal import Costs
from scorecheck.questions.verification.hidden import unit_of_savings
from scorecheck.questions.verification.selective import longest_queue
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows


@shared
async def rivals(view: View) -> tuple[Policy, Policy]:
    """A challenger, and today's rules. Recorded labels favor the rules so much that the policy in
    force often uses no score. The challenger is then the best score at the rules' workload."""
    today, policy = todays_rules(view), await in_force(view)
    assert today is not None
    if policy and policy.score:
        return policy, today
    (alerts, _), most = await gather(alerts_and_caught(view, today), longest_queue(view))
    top = max(round(min(alerts, most)), 1)
    queues = [Policy("budget", each, top=top) for each in view.scores]
    caught = [each for _, each in await gather_all(alerts_and_caught(view, e) for e in queues)]
    return queues[caught.index(max(caught))], today


@dataclass(frozen=True, eq=False)
class _SumSaved(Pass[Floats]):
    """The saving; and the sum and the sum of squares of the stakes in the events that differ."""

    saved: Saved

    def run(self, rows: Rows) -> Floats:
        stake = np.abs(self.saved.lead(rows)) * rows.event * stakes(self.saved.costs, rows)
        terms = self.saved.of(rows), stake, stake**2 * (1 if rows.weight is None else rows.weight)
        return np.array([rows.weighed(each).sum() for each in terms])


async def as_recorded(view: View, lead: Lead, costs: Costs) -> tuple[float, Variance, float]:
    """The saving on these rows, its variance, and the stake of a typical event in it."""
    saved = Saved(lead, costs)
    sums, variance = await gather(
        view.run_unshared(_SumSaved(saved)), design_of(view).variance(saved)
    )
    total, stake, square = sums.tolist()
    return total, variance, square / stake if stake else costs.miss + costs.false_alarm


async def quoted_saving(view: View, policy: Policy, costs: Costs) -> Estimate | None:
    """On recorded labels, if the policy was priced in this unit. It allows for the choice."""
    if unit_of_savings(view) != costs:
        return None
    found = (each.price for each in await priced(view) if each.policy == policy)
    return next((e.saving for e in found if e.against == "current"), None)


async def recorded_saving(view: View, policy: Policy, lead: Lead, costs: Costs) -> Estimate:
    if quoted := await quoted_saving(view, policy, costs):
        return quoted
    total, variance, typical = await as_recorded(view, lead, costs)
    return gain(
        total, variance.sandwich, typical or math.ulp(1), view.level, variance.df
    ).difference
