"""A policy and its price in words."""

import math

from scorecheck.core import wording
from scorecheck.core.estimate import Estimate
from scorecheck.core.wording import count, number, plural
from scorecheck.questions.policies.shape import Kind, PricedPolicy
from scorecheck.questions.shape import Summary
from scorecheck.report.thresholds.rule import flagged_from, price, runs_downward

AGAINST: dict[Kind, str] = {
    "nobody": "flagging nobody",
    "everybody": "flagging everybody",
    "current": "today's rules",
}


def negated(found: Estimate) -> Estimate:
    return Estimate(-found.value, -found.high, -found.low)


def instruction(summary: Summary, policy: PricedPolicy) -> str:
    """What to do, as the start of a sentence."""
    if policy.kind in ("nobody", "everybody"):
        return f"Flag {policy.kind}"
    if policy.kind == "current":
        return "Keep today's rules" if policy.advised else "Flag by today's rules"
    if policy.kind == "expected_loss":
        return f"Flag rows where {_repays(policy)}"
    score = str(policy.score)
    if policy.kind == "budget":
        end = "lowest" if runs_downward(summary, score) else "highest"
        order = "the expected loss is highest" if policy.value else f"{score} is {end}"
        each = f" each {policy.per}" if policy.per else ""
        return f"Flag the {plural(policy.top, 'row')} where {order}{each}"
    if policy.kind == "by_group":
        return f"Flag rows where {score} reaches the threshold of their {policy.by}"
    if policy.threshold is None:
        return "Keep today's rules" if policy.kind == "current_or_threshold" else "Flag nobody"
    rows = f"rows where {score} is {flagged_from(summary, score, policy.threshold)}"
    if policy.kind == "current_or_threshold":
        return f"Keep today's rules, and also flag {rows}"
    return f"Flag {rows}"


def _repays(policy: PricedPolicy) -> str:
    stakes = policy.stakes
    assert stakes is not None
    if stakes.risk is not None:
        needed = stakes.alert / stakes.risk if stakes.risk else math.inf
        return f"{policy.value} is at least about {number((needed - stakes.fixed) / stakes.share)}"
    at_stake = policy.value if stakes.share == 1 else f"{price(stakes.share)} x {policy.value}"
    if stakes.fixed:
        at_stake = f"({price(stakes.fixed)} + {at_stake})"
    chance = f"the recalibrated {policy.score}" if policy.recalibrated else policy.score
    return f"{chance} x {at_stake} is at least {price(stakes.alert)}"


def label(summary: Summary, policy: PricedPolicy) -> str:
    """For a row of a table."""
    score = policy.score
    if policy.kind == "current":
        return "Today's rules"
    if policy.kind in ("nobody", "everybody"):
        return policy.kind.capitalize()
    if policy.kind == "expected_loss":
        return f"Expected loss on {score}" if score else f"{policy.value} alone"
    if policy.kind == "budget":
        each = f" a {policy.per}" if policy.per else ""
        order = f"expected loss on {score}" if policy.value else score
        return f"Top {count(policy.top)}{each} by {order}"
    if policy.kind == "by_group":
        return f"{score}, cut by {policy.by}"
    sign = "<=" if runs_downward(summary, str(score)) else ">="
    cut = f"{score} {sign} {wording.threshold(policy.threshold)}"
    if policy.threshold is None:
        cut = f"{score}, best unused"
    elif math.isinf(policy.threshold) and (policy.threshold > 0) == (sign == "<="):
        cut = f"{score}, at any value"
    return f"Rules or {cut}" if policy.kind == "current_or_threshold" else cut
