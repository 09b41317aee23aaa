"""The range of a saving, where the policies differ on rows that nobody verified.

Such a row counts as a non-event. If it is an event, its stake goes to the policy that flags it. A
random audit estimates the share of those stakes that is in events. Without one the share lies
between 0 and that of verified alerts, which were chosen as the likelier.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import mover
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View, shared
from scorecheck.measures.shape import Verdict
from scorecheck.measures.verdict import judge
from scorecheck.questions.budgets.contents import completed_audits
from scorecheck.questions.policies.counting import merged_flags
from scorecheck.questions.policies.in_force import decide
from scorecheck.questions.policies.lead import IN_EVENTS, Lead, foreseen, stakes
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.policies.running import stated_goal
from scorecheck.questions.policies.shape import Hidden, PricedPolicy, Unverified
from scorecheck.questions.policies.summary import Priced, priced
from scorecheck.questions.thresholds.goal import Costs
from scorecheck.questions.verification.randomness import is_random
from scorecheck.questions.verification.selective import exact_share, has_unverified, label_doubt
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows


@dataclass(frozen=True, eq=False)
class _SumStakes(Pass[Floats]):
    """For the alerts that are only ours, only theirs, ours, and theirs; for those of them that are
    unverified, investigated, and audited: the weight, stake, events' stake and squared stake."""

    lead: Lead
    costs: Costs
    audited: bool

    def run(self, rows: Rows) -> Floats:
        assert rows.unverified is not None
        lead, stake = self.lead(rows), stakes(self.costs, rows)
        alerts = [lead.clip(0), (-lead).clip(0), self.lead.ours(rows), self.lead.theirs(rows)]
        audited = completed_audits(rows) if self.audited else None
        audited = np.zeros(len(rows), bool) if audited is None else audited
        weight = 1.0 if rows.weight is None else rows.weight
        amounts = [np.ones(len(rows)), stake, stake * rows.event, stake * stake * weight]
        left, right = rows.weighed(np.stack(alerts)), np.stack(amounts, axis=1)
        kinds = (rows.unverified, ~rows.unverified & ~audited, audited)
        return np.stack([left[:, each] @ right[each] for each in kinds], axis=1)


def _share(sums: Floats, level: float) -> Estimate | None:
    _, stake, in_events, square = sums.tolist()
    return exact_share(min(in_events / stake, 1.0), stake**2 / square, level) if stake else None


def _hidden(own: Floats, most: float, level: float) -> Hidden:
    unverified, investigated, audited = own
    alerts, stake = unverified[:2].tolist()
    if alike := _share(investigated, level):
        most = min(most, alike.high)
    if audit := _share(audited, level):
        most = max(min(audit.high, most), audit.value)
        return Hidden(alerts, stake, audit.low, most, audit.value, float(audited[1]))
    return Hidden(alerts, stake, 0.0, most, None)


async def unverified_in(
    view: View, lead: Lead, costs: Costs, saving: Estimate
) -> Unverified | None:
    """None if no stake is in doubt."""
    if not await has_unverified(view):
        return None
    costs, random = await gather(foreseen(view, costs), is_random(view))
    sums = await view.everyone.run_unshared(_SumStakes(lead, costs, random))
    if not sums[:2, 0, 1].any():
        return None
    shares = [_share(each[1], view.level) for each in sums[2:]]
    most = max((each.high for each in shares if each), default=1.0)
    return Unverified(saving, *(_hidden(each, most, view.level) for each in sums[:2]))


def whole_range(found: Unverified) -> tuple[Estimate, Verdict]:
    """An audit's error is chance, and adds to the rest in quadrature. Ignorance adds in full."""
    recorded = found.recorded
    value, low, high = recorded.value, 0.0, 0.0
    below, above = [value - recorded.low, 0.0], [recorded.high - value, 0.0]
    for each, sign in ((found.ours, 1), (found.theirs, -1)):
        least, most = sorted(sign * each.stake * share for share in (each.least, each.most))
        if each.audited is None:
            low, high = low + least, high + most
        else:
            value += (hidden := sign * each.stake * each.audited)
            # The audit's events are in the recorded saving too, so the two err together.
            widening = math.sqrt(1 + 2 * each.audited_stake / (each.stake or 1))
            below.append(widening * (hidden - least))
            above.append(widening * (most - hidden))
    if math.isnan(recorded.low):
        return replace(recorded, value=value), "cannot_tell"
    ends = mover(value, below, above)
    method = "range over unverified alerts"
    saving = Estimate(value, ends[0] + low, ends[1] + high, level=recorded.level, method=method)
    return saving, judge(saving)


def unit_of_savings(view: View) -> Costs | None:
    """None if a saving is undefined, or is in alerts, which no label changes."""
    goal = stated_goal(view.options)
    return goal.costs or (IN_EVENTS if goal.limits and goal.recall is None else None)


async def lead_of(view: View, ours: Policy, theirs: Policy) -> Lead:
    return Lead(*await gather(merged_flags(view, ours), merged_flags(view, theirs)))


async def describe_policies(
    view: View,
) -> tuple[PricedPolicy | None, list[PricedPolicy], str | None]:
    """The one in force, all of them, and why none is advised."""
    decision, prices = await gather(decide(view), with_ranges(view))
    return next((each for each in prices if each.in_force), None), prices, decision.reason


@shared
async def with_ranges(view: View) -> list[PricedPolicy]:
    """Every priced policy, with what unverified rows could do to its saving."""
    found = await priced(view)
    if not await has_unverified(view):
        return [each.price for each in found]
    return await gather_all(_with_range(view, each, found) for each in found)


async def _with_range(view: View, own: Priced, every: list[Priced]) -> PricedPolicy:
    price, costs = own.price, unit_of_savings(view)
    if (test := price.against_best) and (
        doubt := await label_doubt(view, test.score, test.baseline)
    ):
        price = replace(price, against_best=replace(test, verdict="cannot_tell", reason=doubt))
    held = next((each.policy for each in every if each.price.in_force), None)
    if (test := price.against_given) and costs and held:
        loss = test.difference
        saved = replace(loss, value=-loss.value, low=-loss.high, high=-loss.low)
        found = await unverified_in(view, await lead_of(view, own.policy, held), costs, saved)
        if found and whole_range(found)[1] != test.verdict:
            test = replace(test, verdict="cannot_tell", reason="unverified alerts could change it")
            price = replace(price, against_given=test)
    against = next((each.policy for each in every if each.policy.kind == price.against), None)
    if costs is None or against is None:
        return price
    found = await unverified_in(view, await lead_of(view, own.policy, against), costs, price.saving)
    if found is None:
        return price
    saving, verdict = whole_range(found)
    return replace(price, saving=saving, verdict=verdict, unverified=found)
