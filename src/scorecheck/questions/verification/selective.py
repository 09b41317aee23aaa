"""Whether unverified labels could overturn a comparison."""

import math
from dataclasses import replace

from scorecheck.core.estimate import Estimate, undefined
from scorecheck.core.wording import percent, plural
from scorecheck.design.proportions import exact_limits
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View, shared
from scorecheck.questions.budgets.catch import catch
from scorecheck.questions.budgets.contents import OwnAlerts, budget_rule, contents
from scorecheck.questions.budgets.gain import contrast
from scorecheck.questions.budgets.queue import DEPTH, QueueRule
from scorecheck.questions.budgets.shape import Budget
from scorecheck.questions.verification.audit import audited_sum_w
from scorecheck.questions.verification.randomness import is_random
from scorecheck.questions.verification.shape import LabelCheck, Stop, TippingPoint

# As shares of the alerts on which two queues disagree: a difference in verification that favors
# one model, and an amount unverified that leaves any comparison open.
_UNEVEN = 0.1
_WIDELY_UNVERIFIED = 0.25
# The longest queue, in rows, that is listed without being asked for.
_MOST_ROWS = 1_000_000
# Investigations followed a score if this share of its top rows is verified, and few others are.
_FOLLOWED = 0.6
_CLOSELY_FOLLOWED = 0.85


def tipping_point(
    leading: str,
    trailing: str,
    gap: Estimate,
    own: OwnAlerts,
    verified_hit_rate: Estimate,
    level: float,
) -> TippingPoint:
    """``own`` is the trailing queue's. An event in a shared alert would count for both."""
    events = abs(gap.value)
    least = 0.0 if math.isnan(gap.low) else max(events - (gap.high - gap.low) / 2, 0.0)
    # Chance is allowed for in the hit rate or in the gap, whichever leaves more room.
    plausible = own.unverified > 0 and not (
        events > own.unverified * verified_hit_rate.high
        and least > own.unverified * verified_hit_rate.value
    )
    audited = _audited_hit_rate(own, level)
    if audited and least > own.unverified * audited.high:
        plausible = False
    hit_rate = events / own.unverified if own.unverified else math.nan
    return TippingPoint(
        leading, trailing, events, own.unverified, hit_rate, verified_hit_rate, audited, plausible
    )


def _audited_hit_rate(own: OwnAlerts, level: float) -> Estimate | None:
    if not own.audited:
        return None
    share = min(own.audited_events / own.audited, 1.0)
    return exact_share(share, own.audited**2 / own.audited_square, level)


def exact_share(share: float, rows: float, level: float) -> Estimate:
    low, high = exact_limits(share, rows, level)
    se = math.sqrt(share * (1 - share) / rows)
    return Estimate(share, low, high, se, level, "Clopper-Pearson, effective sample size")


def unevenly_verified(first: OwnAlerts, second: OwnAlerts) -> bool:
    """Whether one queue's own alerts went unverified more often: materially, and beyond chance."""
    excess = abs(first.unverified - second.unverified)
    by_chance = 2 * math.sqrt(first.unverified_square + second.unverified_square)
    return excess > 0 and excess >= max(_UNEVEN * first.sum_w, by_chance)


def widely_unverified(first: OwnAlerts, second: OwnAlerts) -> bool:
    most = max(first.unverified, second.unverified)
    return most > 0 and most >= _WIDELY_UNVERIFIED * first.sum_w


async def has_unverified(view: View) -> bool:
    return view.options.unlabeled == "negative" and (await view.totals()).unverified > 0


async def label_doubt(view: View, score: str, baseline: str) -> str | None:
    """Why the labels cannot judge these two scores against each other, or None if they can."""
    check = await gravest_check(view, score, baseline)
    return doubt_of(check) if check and check.selective else None


def doubt_of(check: LabelCheck) -> str:
    queue = plural(check.top, "alert") + (f" a {check.per}" if check.per else "")
    return (
        f"unverified labels could hide events: of the top {queue}, "
        f"{percent(check.verified_share)} are verified for {check.score} and "
        f"{percent(check.baseline_verified_share)} for {check.baseline}"
    )


async def gravest_check(view: View, score: str, baseline: str) -> LabelCheck | None:
    """At the budget, unless the labels are selective only at the length of past investigations."""
    if not await has_unverified(view):
        return None
    rules = [await past_workload(view, score)]
    if view.options.top is not None:
        rules.insert(0, budget_rule(view, score))
    checks = await gather_all(check_labels(view, rule, baseline) for rule in rules)
    return next((each for each in checks if each.selective), checks[0])


async def past_workload(view: View, score: str) -> QueueRule:
    """A queue with as many alerts as were investigated, but at most half of the rows."""
    totals, investigated = await gather(view.totals(), _investigated(view))
    longest = min(investigated, totals.sum_w / 2, await longest_queue(view))
    return QueueRule(score, _whole(max(longest, totals.sum_w / totals.rows)))


async def _investigated(view: View) -> float:
    totals, audited = await gather(view.totals(), audited_sum_w(view))
    return totals.sum_w - totals.unverified - audited


async def longest_queue(view: View) -> float:
    totals = await view.totals()
    return min(_MOST_ROWS, view.options.max_items / (4 * DEPTH)) * totals.sum_w / totals.rows


def _whole(sum_w: float) -> float:
    """Weights may be so small that a whole number of alerts would be most of the rows."""
    return round(sum_w) if sum_w >= 1 else sum_w


@shared
async def check_labels(view: View, rule: QueueRule, baseline: str) -> LabelCheck:
    other = replace(rule, score=baseline)
    found, random, *budgets = await gather(
        contrast(view, rule, other), is_random(view), catch(view, rule), catch(view, other)
    )
    gap, own, names = found.events.difference, found.own, (rule.score, baseline)
    leads = 0 if (gap.value, own[1].unverified) > (0, own[0].unverified) else 1
    hit_rate = _verified_hit_rate(budgets[leads], found.held[leads].typical_event, view.level)
    # An audit that is not random can rule nothing out.
    trailing = own[1 - leads] if random else own[1 - leads]._replace(audited=0.0)
    point = tipping_point(names[leads], names[1 - leads], gap, trailing, hit_rate, view.level)
    selective = unevenly_verified(*own) or (point.plausible and widely_unverified(*own))
    ours, theirs = (each.verified_share for each in found.held)
    return LabelCheck(rule.score, baseline, rule.top, rule.per, ours, theirs, selective, point)


def _verified_hit_rate(budget: Budget, typical_event: float, level: float) -> Estimate:
    share, precision = budget.verified_share, budget.precision
    if not share:
        return undefined("no alert is verified")
    rows = budget.alerts / typical_event
    if precision.se > 0:
        rows = precision.value * (1 - precision.value) / precision.se**2
    return exact_share(min(precision.value / share, 1.0), rows * share, level)


async def stop(view: View, score: str) -> Stop | None:
    """Where investigations stopped, if they followed this score."""
    totals, investigated = await gather(view.totals(), _investigated(view))
    found = await _edge(view, score, investigated)
    if found and found.verified_above < _FOLLOWED and view.options.audit is None:
        # Spot checks that were not declared may be among the verified rows: try without them.
        rate = found.verified_below
        without = (investigated - rate * totals.sum_w) / (1 - rate) if rate < 1 else 0
        found = await _edge(view, score, without)
        found = found if found and found.verified_above >= _CLOSELY_FOLLOWED else None
    if found and found.verified_above >= max(_FOLLOWED, 2 * found.verified_below):
        return found
    return None


async def _edge(view: View, score: str, alerts: float) -> Stop | None:
    totals = await view.totals()
    if not totals.sum_w * 1e-12 < alerts <= await longest_queue(view):
        return None
    held = await contents(view, QueueRule(score, _whole(alerts)))
    if not held.queue.full[0]:
        return None
    above = held.verified_share
    verified_elsewhere = totals.sum_w - totals.unverified - above * held.alerts
    below = max(verified_elsewhere, 0) / (totals.sum_w - held.alerts)
    threshold = view.axis(score).shown(held.queue.cutoffs[0])
    alerts = held.tally.amount(held.alerts)
    return Stop(threshold=threshold, alerts=alerts, verified_above=above, verified_below=below)
