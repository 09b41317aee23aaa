"""Every policy with its price, on the labels as they are recorded."""

from dataclasses import replace
from typing import NamedTuple

from scorecheck.core.estimate import Estimate, rescaled, undefined
from scorecheck.design import design_of
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View, shared
from scorecheck.measures.catalogue import PRECISION, RECALL
from scorecheck.questions.policies.counting import (
    alerts_and_caught,
    cost_of,
    matrix_of,
    merged_flags,
)
from scorecheck.questions.policies.given import given_policies, todays_rules
from scorecheck.questions.policies.in_force import Decision, decide
from scorecheck.questions.policies.lead import Lead, Saved
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.policies.pricing import outlook
from scorecheck.questions.policies.rivals import against_best, against_given
from scorecheck.questions.policies.running import Running, stated_goal
from scorecheck.questions.policies.shape import Kind, PricedPolicy, Stakes
from scorecheck.questions.recalibration.maps import Curve
from scorecheck.reduce.tally import EVENT, NONEVENT

_NO_AIM = undefined("no costs or limits were given")
_FEW_EVENTS = 1000


class Priced(NamedTuple):
    policy: Policy
    price: PricedPolicy


async def best_of(view: View, kind: Kind) -> Policy | None:
    """The best candidate of one kind, within the limits if any is. None if there is none."""
    decision = await decide(view)
    if running := decision.running:
        best = running.best([e for e in running.listed if running.policies[e].kind == kind])
        return None if best is None else running.policies[best]
    found = [decision.policy, *(each.policy for each in await priced(view))]
    return next((each for each in found if each and each.kind == kind), None)


@shared
async def priced(view: View) -> list[Priced]:
    decision = await decide(view)
    if (running := decision.running) is None:
        stated, others = given_policies(view)
        policies = [each for each in (todays_rules(view), *stated, *others) if each]
        prices = await gather_all(_counted(view, each) for each in policies)
    else:
        policies = [running.policies[each] for each in running.listed]
        tests, swaps = await gather(against_best(view, decision), against_given(view, decision))
        prices = await gather_all(_expected(view, decision, each) for each in running.listed)
        prices = [
            replace(
                each,
                against_best=tests.get(index),
                against_given=swaps.get(index),
                advised=index == running.advised and decision.policy is not None,
            )
            for index, each in zip(running.listed, prices, strict=True)
        ]
    # An advised threshold can equal a given one, which comes later.
    held = max((i for i, each in enumerate(policies) if each == decision.policy), default=None)
    return [
        Priced(policy, replace(price, in_force=index == held))
        for index, (policy, price) in enumerate(zip(policies, prices, strict=True))
    ]


async def _counted(view: View, policy: Policy) -> PricedPolicy:
    """A policy that these rows did not choose, as every other section counts it."""
    matrix = await matrix_of(view, policy)
    counts, recall, precision, cost = await gather(
        alerts_and_caught(view, policy),
        RECALL.of(view, matrix),
        PRECISION.of(view, matrix),
        cost_of(view, policy),
    )
    return _unjudged(view, policy, counts, recall, precision, cost or _NO_AIM)


def _unjudged(
    view: View,
    policy: Policy,
    counts: tuple[float, float],
    recall: Estimate,
    precision: Estimate,
    cost: Estimate,
) -> PricedPolicy:
    as_it_stands = isinstance(risk := policy.risk, Curve) and (risk.intercept, risk.a) == (0, 1)
    return PricedPolicy(
        policy.kind,
        policy.score,
        policy.threshold,
        *counts,
        recall,
        precision,
        cost,
        against="current" if todays_rules(view) else "nobody",
        saving=_NO_AIM,
        verdict="cannot_tell",
        given=True,
        within_limits=True,
        chances={},
        value=policy.value,
        stakes=_stakes(policy),
        recalibrated=bool(policy.score and policy.risk is not None and not as_it_stands),
        top=policy.top,
        per=policy.per,
        by=policy.by,
        thresholds=dict(policy.thresholds),
    )


def _stakes(policy: Policy) -> Stakes | None:
    if (costs := policy.costs) is None:
        return None
    risk = policy.risk if isinstance(policy.risk, float) else None
    spared = costs.false_alarm
    return Stakes(costs.miss + spared, costs.value_lost, costs.alert + spared, risk)


async def _expected(view: View, decision: Decision, index: int) -> PricedPolicy:
    running, since = decision.running, decision.since
    assert running is not None
    choice, policy = running.choice, running.policies[index]
    limits = choice.contest.goal.limits | _floors(view)
    variance = None if since else await _variance_of_saving(view, running, index)
    found = outlook(choice, index, view.level, limits, variance)
    factor = since.factor if since else 1.0
    is_given = policy.kind == "current" or index in running.given
    if not since and (is_given or policy.kind == "budget"):
        price = await _counted(view, policy)
    else:
        counts = await _counts(view, decision, index)
        cost = rescaled(found.cost, factor)
        price = _unjudged(view, policy, counts, found.recall, found.precision, cost)
    return replace(
        price,
        against=running.policies[choice.baseline].kind,
        saving=rescaled(found.saving, factor),
        verdict=found.verdict,
        given=is_given,
        within_limits=found.within_limits,
        chances=found.chances,
        since=since.period if since else None,
        ranks=None if policy.score is None else policy.score in choice.ranking,
    )


async def _variance_of_saving(view: View, running: Running, index: int) -> float | None:
    """Row by row, for a given policy on few events. There, two large amounts that fall into one
    pool could decide the verdict. A budget's cutoffs move with the rows, so it keeps the pools'."""
    sample, costs = running.choice.contest.sample, running.choice.contest.goal.costs
    pair = [running.policies[each] for each in (index, running.choice.baseline)]
    if index not in running.stated or pair[0].kind == "budget" or not costs:
        return None
    if sample.is_small or sample.effective_rows[EVENT] > _FEW_EVENTS:
        return None
    if view.censored or sample.fixed_prevalence:
        return None
    lead = Lead(*await gather_all(merged_flags(view, each) for each in pair))
    return (await design_of(view).variance(Saved(lead, costs))).sandwich


def _floors(view: View) -> dict[str, float]:
    """The user's own floor on recall, and not what a guarantee takes on these rows."""
    recall = stated_goal(view.options).recall
    return {} if recall is None else {"recall": recall}


async def _counts(view: View, decision: Decision, index: int) -> tuple[float, float]:
    """On all rows. The pools have them already, unless they hold only some of the rows."""
    assert decision.running is not None
    if decision.since or view.censored:
        return await alerts_and_caught(view, decision.running.policies[index])
    seen = decision.running.choice.trials[index].seen[0]
    tally = await view.tally(view.scores[0])
    alarms, caught = (tally.amount(round(e) if tally.whole else e) for e in seen[[NONEVENT, EVENT]])
    return alarms + caught, caught
