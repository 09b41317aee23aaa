"""A score's keys about decisions: ``thresholds``, ``choice`` and ``net_benefit``."""

from typing import Any

import numpy as np

from scorecheck.engine.planner import Plan, gather, gather_all, given
from scorecheck.engine.view import View
from scorecheck.questions.thresholds import costs, net_benefit
from scorecheck.questions.thresholds.choice import Search, confusion_of, search, youden
from scorecheck.questions.thresholds.confusion import Confusion, at_threshold, cost_at
from scorecheck.questions.thresholds.optimism import optimism_of


async def describe(view: View, score: str, *, drawn: bool) -> dict[str, Any]:
    thresholds = dict.fromkeys(view.options.threshold)
    asked, chosen, choice, benefit = await gather(
        gather_all(_entry(view, score, at_threshold(view, score, t), t) for t in thresholds),
        _chosen(view, score),
        _choice(view, score, drawn),
        _net_benefit(view, score, drawn),
    )
    return {"thresholds": asked + chosen, "choice": choice, **benefit}


async def _chosen(view: View, score: str) -> list[dict[str, Any]]:
    async def entry(found: Search) -> dict[str, Any]:
        at = await _entry(view, score, confusion_of(view, found), found.choice.threshold)
        return at | {"tied": found.choice.tied, "short_threshold": found.choice.short_threshold}

    searches = dict.fromkeys(await gather(search(view, score), youden(view, score)))
    return await gather_all(entry(each) for each in searches if each.position is not None)


async def _entry(
    view: View, score: str, counting: Plan[Confusion], threshold: float | None
) -> dict[str, Any]:
    at, cost = await gather(counting, cost_at(view, score, threshold))
    return vars(at) | {"cost": cost}


async def _choice(view: View, score: str, drawn: bool) -> dict[str, Any]:
    found = await search(view, score)
    exists = found.position is not None
    optimism = await (optimism_of(view, found) if exists and drawn else given(None))
    priced = costs.describe_costs(view, found) if exists and found.goal.costs else None
    if priced and drawn:
        priced |= {
            "by_ratio": costs.by_cost_ratio(view, found),
            "curve": costs.cost_curve(view, found),
        }
    more = {"days": await _days(view), "costs": priced, "optimism": optimism}
    return vars(found.choice) | more


async def _days(view: View) -> int | None:
    """Calendar days from the first row to the last, both included."""
    totals = await view.everyone.totals()
    if totals.first_time is None:
        return None
    first, last = np.array([totals.first_time, totals.last_time]).astype("datetime64[D]")
    return int((last - first).astype(np.int64)) + 1


async def _net_benefit(view: View, score: str, drawn: bool) -> dict[str, Any]:
    if reason := view.axis(score).not_probability:
        return {"net_benefit": [], "net_benefit_reason": reason}
    suitable = await net_benefit.suitable_thresholds(view, score) if drawn else []
    curve = await net_benefit.decision_curve(
        view, score, sorted({*view.options.threshold, *suitable})
    )
    return {"net_benefit": curve, "net_benefit_reason": None}
