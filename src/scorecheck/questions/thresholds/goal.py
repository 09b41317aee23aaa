"""What each threshold of a tally would catch, miss and cost, and the best for a goal.

Only thresholds at an event's score, and flagging nobody, are candidates. Any other catches what
the next candidate up catches with more false alarms, so it is no better by any goal here, and
meets no limit that the candidate fails. That is why a tally's merged non-events lose nothing.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.measures.curves import Rates
from scorecheck.options import Options
from scorecheck.reduce.tally import EVENT, NONEVENT, from_the_top

# Sums of weights or values this close count as equal, so the order of adding never decides.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Costs:
    """What each outcome costs. A miss costs ``miss`` plus ``value_lost`` times its value."""

    false_alarm: float = 0.0
    miss: float = 0.0
    alert: float = 0.0
    value_lost: float = 0.0

    def total(self, tp: Floats, fp: Floats, fn: Floats, missed_value: Floats) -> Floats:
        working = self.false_alarm * fp + self.alert * (tp + fp)
        return working + self.miss * fn + self.value_lost * missed_value


def costs_of(options: Options) -> Costs | None:
    if not options.has_costs:
        return None
    given = (options.cost_fp, options.cost_fn, options.cost_per_alert, options.value_lost)
    return Costs(*(float(each or 0) for each in given))


class Outcomes(Rates):
    """Position i of the last axis flags cell i and all above it; the last flags nobody.

    ``sum_w`` is shaped like ``Tally.sum_w``, or is a stack of such. ``event_value`` is the value of
    the events in each cell, where costs depend on it.
    """

    def __init__(self, sum_w: Floats, event_value: Floats | None = None) -> None:
        self.sum_w, self.event_value = sum_w, event_value
        self.events = sum_w[..., EVENT, :]
        self.tp = from_the_top(self.events)
        self.fp = from_the_top(sum_w[..., NONEVENT, :])

    @cached_property
    def fn(self) -> Floats:
        return _below(self.events)

    @cached_property
    def missed_value(self) -> Floats:
        return np.zeros(self.tp.shape) if self.event_value is None else _below(self.event_value)

    def limited(self, limit: str) -> Floats:
        """The measure that a goal's limit bounds."""
        reached: Floats = getattr(self, "false_positive_rate" if limit == "fpr" else limit)
        return reached

    def cost(self, costs: Costs) -> Floats:
        return costs.total(self.tp, self.fp, self.fn, self.missed_value)


def _below(values: Floats) -> Floats:
    """Summed afresh, since a total less the part above would lose a small remainder."""
    return from_the_top(values[..., ::-1])[..., ::-1]


@dataclass(frozen=True)
class Goal:
    """Least cost within the limits. Without costs: the fewest alerts if recall has a floor, the
    most events under any other limit, and Youden's J under none."""

    costs: Costs | None = None
    recall: float | None = None
    precision: float | None = None
    fpr: float | None = None
    alerts: float | None = None
    proven: Bools | None = field(default=None, compare=False)  # the only positions allowed

    @staticmethod
    def of(options: Options) -> "Goal":
        floors = options.recall_at_least, options.precision_at_least
        return Goal(costs_of(options), *floors, options.fpr_at_most, options.alerts_at_most)

    @property
    def limits(self) -> dict[str, float]:
        named = {name: getattr(self, name) for name in ("recall", "precision", "fpr", "alerts")}
        return {name: limit for name, limit in named.items() if limit is not None}

    @property
    def fills_capacity(self) -> bool:
        """Whether the only demand is a number of alerts."""
        return not self.costs and list(self.limits) == ["alerts"]

    def loss(self, outcomes: Outcomes) -> Floats:
        """What the goal minimizes."""
        if self.costs:
            return outcomes.cost(self.costs)
        if self.recall is not None:
            return outcomes.alerts
        if self.limits:
            return outcomes.fn
        return _nan_as_0(outcomes.false_positive_rate) + _nan_as_0(1 - outcomes.recall)

    def shortfall(self, outcomes: Outcomes, *, whole: bool) -> Floats:
        """How far each threshold is from the limits: 0 within them. ``whole`` says that the
        sums of weights are whole numbers, which need no allowance for rounding."""
        slack = 0.0 if whole else ROUNDING
        total = np.zeros_like(outcomes.tp) + (0 if self.proven is None else ~self.proven)
        for name, limit in self.limits.items():
            reached = _nan_as_0(outcomes.limited(name))
            gap = limit - reached if name in ("recall", "precision") else reached - limit
            total += np.where(gap > slack * limit, gap / (limit or 1), 0)
        return total


def _nan_as_0(values: Floats) -> Floats:
    """``np.nan_to_num`` also looks for infinities, which rates do not have."""
    return np.where(np.isnan(values), 0.0, values)


def candidates(outcomes: Outcomes) -> Bools:
    marked = np.ones(outcomes.tp.shape, dtype=bool)
    marked[..., :-1] = outcomes.events > 0
    return marked


def optima(outcomes: Outcomes, goal: Goal, *, whole: bool) -> Ints:
    """Every best position, fewest alerts first. Empty if none is within the limits."""
    allowed = candidates(outcomes) & (goal.shortfall(outcomes, whole=whole) == 0)
    if not allowed.any():
        return np.empty(0, np.int64)
    best = np.flatnonzero(_least(goal.loss(outcomes), allowed))[::-1]
    if len(best) > 1 and whole and not (goal.costs and goal.costs.value_lost):
        exact = _exact_loss(outcomes, goal, best)
        best = best[exact == exact.min()]
    return best


def nearest_best(outcomes: Outcomes, goal: Goal) -> Ints:
    """The best position for each of a stack, or the one nearest to the limits if none is within."""
    allowed = candidates(outcomes)
    if goal.limits or goal.proven is not None:
        allowed = _least(goal.shortfall(outcomes, whole=False), allowed)
    best = _least(goal.loss(outcomes), allowed)
    positions: Ints = best.shape[-1] - 1 - best[..., ::-1].argmax(axis=-1)
    return positions


def _least(values: Floats, allowed: Bools) -> Bools:
    least = np.where(allowed, values, np.inf).min(axis=-1, keepdims=True)
    near: Bools = allowed & (values <= least + np.abs(least) * ROUNDING)
    return near


def _exact_loss(outcomes: Outcomes, goal: Goal, positions: Ints) -> Array:
    """The loss in integers and fractions, up to a factor. Costs are read as decimals, so three
    false alarms at 0.1 tie with one miss at 0.3."""
    tp, fp, fn = (
        each[positions].astype(np.int64).astype(object)
        for each in (outcomes.tp, outcomes.fp, outcomes.fn)
    )
    loss: Array
    if goal.costs:
        false_alarm, miss, alert = (
            Fraction(str(each))
            for each in (goal.costs.false_alarm, goal.costs.miss, goal.costs.alert)
        )
        loss = fp * false_alarm + fn * miss + (tp + fp) * alert
    elif goal.limits:
        loss = goal.loss(outcomes)[positions]
    else:
        loss = fp * int(outcomes.tp[0]) + fn * int(outcomes.fp[0])
    return loss


def best_reachable(outcomes: Outcomes, goal: Goal, *, whole: bool) -> tuple[str, int]:
    """For a goal that nothing meets: the floor at fault, and the position that comes closest to
    it within the caps. Flagging nobody meets every cap, so a floor is always at fault."""
    caps = Goal(fpr=goal.fpr, alerts=goal.alerts)
    allowed = candidates(outcomes) & (caps.shortfall(outcomes, whole=whole) == 0)
    if goal.recall is not None:
        enough = allowed & (Goal(recall=goal.recall).shortfall(outcomes, whole=whole) == 0)
        if not enough.any():
            return "recall", int(np.flatnonzero(allowed)[0])
        allowed = enough
    precision = np.where(allowed, _nan_as_0(outcomes.precision), -1)
    return "precision", int(np.flatnonzero(precision >= precision.max() * (1 - ROUNDING))[0])
