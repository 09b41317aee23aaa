"""A score's decisions: ``thresholds``, ``choice`` and ``net_benefit``."""

from dataclasses import replace

import numpy as np

from scorecheck.engine.planner import gather, gather_all, given
from scorecheck.engine.view import View
from scorecheck.questions.thresholds import costs, net_benefit
from scorecheck.questions.thresholds.choice import Search, confusion_of, search, youden
from scorecheck.questions.thresholds.confusion import at_threshold, cost_at
from scorecheck.questions.thresholds.optimism import optimism_of
from scorecheck.questions.thresholds.shape import AtChoice, AtThreshold, Choice, NetBenefit


async def at_thresholds(view: View, score: str) -> list[AtThreshold]:
    """Those that were given, then the chosen one and Youden's."""

    async def of_given(threshold: float) -> AtThreshold:
        at, cost = await gather(
            at_threshold(view, score, threshold), cost_at(view, score, threshold)
        )
        return AtThreshold(**vars(at), cost=cost)

    thresholds = dict.fromkeys(view.options.threshold)
    asked, chosen = await gather(gather_all(map(of_given, thresholds)), _chosen(view, score))
    return [*asked, *chosen]


async def _chosen(view: View, score: str) -> list[AtChoice]:
    async def entry(found: Search) -> AtChoice:
        choice = found.choice
        at, cost = await gather(confusion_of(view, found), cost_at(view, score, choice.threshold))
        return AtChoice(
            **vars(at), cost=cost, tied=choice.tied, short_threshold=choice.short_threshold
        )

    searches = dict.fromkeys(await gather(search(view, score), youden(view, score)))
    return await gather_all(entry(each) for each in searches if each.position is not None)


async def describe_choice(view: View, score: str, *, drawn: bool) -> Choice:
    found = await search(view, score)
    exists = found.position is not None
    optimism = await (optimism_of(view, found) if exists and drawn else given(None))
    priced = costs.describe_costs(view, found) if exists and found.goal.costs else None
    if priced and drawn:
        by_ratio, curve = costs.by_cost_ratio(view, found), costs.cost_curve(view, found)
        priced = replace(priced, by_ratio=by_ratio, curve=curve)
    return replace(found.choice, days=await _days(view), costs=priced, optimism=optimism)


async def _days(view: View) -> int | None:
    """Calendar days from the first row to the last, both included."""
    totals = await view.everyone.totals()
    if totals.first_time is None:
        return None
    first, last = np.array([totals.first_time, totals.last_time]).astype("datetime64[D]")
    return int((last - first).astype(np.int64)) + 1


async def net_benefits(view: View, score: str, *, drawn: bool) -> list[NetBenefit]:
    """Empty for a score that is no probability."""
    if view.axis(score).not_probability:
        return []
    given = view.options.threshold
    if not drawn:
        return await net_benefit.decision_curve(view, score, sorted(set(given)))
    suitable = await net_benefit.suitable_thresholds(view, score)
    return await net_benefit.with_finer_steps(view, score, sorted({*given, *suitable}), suitable)
