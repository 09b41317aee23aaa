"""A policy and its price in words."""

import math
from dataclasses import replace

from scorecheck.core import wording
from scorecheck.core.estimate import Estimate
from scorecheck.core.wording import brief, count, number, plural
from scorecheck.questions.policies.shape import Kind, PricedPolicy
from scorecheck.questions.shape import Summary
from scorecheck.report.thresholds.rule import flagged_from, price, runs_downward

AGAINST: dict[Kind, str] = {
    "nobody": "flagging nobody",
    "everybody": "flagging everybody",
    "current": "today's rules",
}


def negated(found: Estimate) -> Estimate:
    return replace(found, value=-found.value, low=-found.high, high=-found.low)


def instruction(summary: Summary, policy: PricedPolicy) -> str:
    """What to do, as the start of a sentence."""
    if policy.kind not in ("current", "current_or_threshold"):
        return f"Flag {whom(summary, policy)}"
    if policy.threshold is None:
        return "Keep today's rules"
    return f"Keep today's rules, and add {_beyond(summary, policy)}"


def whom(summary: Summary, policy: PricedPolicy) -> str:
    """What a policy flags, in at most 18 words."""
    rows, score = summary.terms.rows, brief(str(policy.score))
    if policy.kind in ("nobody", "everybody"):
        return policy.kind
    if policy.kind == "expected_loss":
        return f"{rows} where {_repays(policy)}"
    if policy.kind == "budget":
        end = "lowest" if runs_downward(summary, str(policy.score)) else "highest"
        order = "the expected loss is highest" if policy.value else f"{score} is {end}"
        each = f" each {policy.per}" if policy.per else ""
        return f"the {plural(policy.top, summary.terms.row)} where {order}{each}"
    if policy.kind == "by_group":
        return f"{rows} where {score} reaches the threshold of their {brief(str(policy.by))}"
    if policy.kind == "threshold":
        return "nobody" if policy.threshold is None else _beyond(summary, policy)
    return "by its rules" + (
        "" if policy.threshold is None else f", and {_beyond(summary, policy)}"
    )


def _beyond(summary: Summary, policy: PricedPolicy) -> str:
    score = str(policy.score)
    side = flagged_from(summary, score, policy.threshold)
    return f"{summary.terms.rows} where {brief(score)} is {side}"


def _repays(policy: PricedPolicy) -> str:
    stakes, value, score = policy.stakes, brief(str(policy.value)), brief(str(policy.score))
    assert stakes is not None
    if stakes.risk is not None:
        needed = stakes.alert / stakes.risk if stakes.risk else math.inf
        return f"{value} is at least about {number((needed - stakes.fixed) / stakes.share)}"
    at_stake = value if stakes.share == 1 else f"{price(stakes.share)} x {value}"
    if stakes.fixed:
        at_stake = f"({price(stakes.fixed)} + {at_stake})"
    chance = f"recalibrated {score}" if policy.recalibrated else score
    return f"{chance} x {at_stake} is at least {price(stakes.alert)}"


def work(alerts: float, days: int | None, *, bare: bool = False) -> str:
    """Such as "about 5 alerts a day", or if ``bare``, "5"."""
    if not (days and alerts):
        return count(alerts) if bare else plural(alerts, "alert")
    each = daily(alerts, days)
    return each if bare else f"about {each} alert{'s' if each != '1' else ''} a day"


def daily(alerts: float, days: int) -> str:
    return price(round(alerts / days) if alerts >= 10 * days else float(f"{alerts / days:.2g}"))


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
