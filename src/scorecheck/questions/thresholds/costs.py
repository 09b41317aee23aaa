"""The least cost, how much the choice of its threshold matters, and how it moves with prices."""

from dataclasses import replace

import numpy as np

from scorecheck.core.arrays import Ints
from scorecheck.engine.view import View
from scorecheck.questions.thresholds.choice import Search
from scorecheck.questions.thresholds.confusion import short_threshold_at, threshold_at
from scorecheck.questions.thresholds.goal import ROUNDING, Goal, Outcomes, optima
from scorecheck.questions.thresholds.shape import (
    CostAtRatio,
    CostPoint,
    Costs,
    CountedCost,
    NearBest,
)

_CURVE_POINTS = 200
_MISS_FACTORS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)
NEARLY_AS_GOOD = 0.05


def describe_costs(view: View, found: Search) -> Costs:
    """The least cost beside the alternatives. Needs costs and a threshold."""
    goal, outcomes, best, whole = found.goal, found.outcomes, found.position, found.tally.whole
    assert goal.costs is not None and best is not None
    cost = outcomes.cost(goal.costs)
    loosest, strictest = _near_best(outcomes, goal, best, whole=whole)
    free = int(optima(outcomes, Goal(goal.costs), whole=whole)[0])
    return Costs(
        least=cost[best],
        flag_nobody=cost[-1],
        flag_everybody=cost[0],
        near_best=NearBest(
            NEARLY_AS_GOOD, _point(view, found, loosest), _point(view, found, strictest)
        ),
        without_limits=_point(view, found, free) if goal.limits else None,
    )


def cost_curve(view: View, found: Search) -> list[CostPoint]:
    assert found.position is not None
    cost = found.goal.loss(found.outcomes)
    return [
        CostPoint(
            threshold_at(view, found.tally, each),
            found.tally.amount(found.outcomes.tp[each] + found.outcomes.fp[each]),
            cost[each],
        )
        for each in _thinned(found.outcomes, found.position)[::-1]
    ]


def by_cost_ratio(view: View, found: Search) -> list[CostAtRatio]:
    """The choice if misses were cheaper or dearer, with its cost at the stated prices."""
    costs = found.goal.costs
    assert costs is not None
    mean_value = float(found.outcomes.missed_value[-1] / (found.outcomes.fn[-1] or 1))
    miss, false_alarm = costs.miss + costs.value_lost * mean_value, costs.false_alarm + costs.alert
    if not (miss and false_alarm):
        return []
    rows = []
    for factor in _MISS_FACTORS:
        dearer = replace(costs, miss=costs.miss * factor, value_lost=costs.value_lost * factor)
        goal = replace(found.goal, costs=dearer)
        best = int(optima(found.outcomes, goal, whole=found.tally.whole)[0])
        ratio = factor * miss / false_alarm
        rows.append(CostAtRatio(factor, ratio, **vars(_point(view, found, best))))
    return rows


def _point(view: View, found: Search, position: int) -> CountedCost:
    outcomes, amount = found.outcomes, found.tally.amount
    assert found.goal.costs is not None
    columns = (outcomes.tp, outcomes.fp, outcomes.fn, outcomes.missed_value)
    counts = np.array([each[position] for each in columns])
    return CountedCost(
        threshold=threshold_at(view, found.tally, position),
        short_threshold=short_threshold_at(view, found.tally, position),
        alerts=amount(counts[0] + counts[1]),
        tp=amount(counts[0]),
        fn=amount(counts[2]),
        cost=float(found.goal.costs.total(*counts)),
    )


def _near_best(outcomes: Outcomes, goal: Goal, best: int, *, whole: bool) -> tuple[int, int]:
    """The ends of the unbroken run around the best position that costs little more than it and
    keeps within the limits."""
    cost = goal.loss(outcomes)
    too_dear = cost > cost[best] * (1 + NEARLY_AS_GOOD + ROUNDING)
    breaks = np.flatnonzero(too_dear | (goal.shortfall(outcomes, whole=whole) > 0))
    return (
        int(breaks[breaks < best].max(initial=-1)) + 1,
        int(breaks[breaks > best].min(initial=len(cost))) - 1,
    )


def _thinned(outcomes: Outcomes, keep: int) -> Ints:
    """Positions to draw, evenly spaced in the logarithm of the alerts."""
    alerts = outcomes.alerts[::-1]
    if len(alerts) <= _CURVE_POINTS:
        return np.arange(len(alerts))
    wanted = np.geomspace(alerts[1], alerts[-1], _CURVE_POINTS - 2) * (1 - 1e-9)
    spaced = len(alerts) - 1 - np.searchsorted(alerts, wanted)
    positions: Ints = np.unique([*spaced, keep, len(alerts) - 1])
    return positions
