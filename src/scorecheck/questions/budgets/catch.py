"""What a fixed number of alerts catches, and what one queue gains over another."""

from dataclasses import replace

import numpy as np

from scorecheck.core.estimate import Estimate, rescaled
from scorecheck.design import design_of
from scorecheck.design.intervals import gamma_interval
from scorecheck.design.unseen import unseen_value
from scorecheck.engine.planner import gather, given
from scorecheck.engine.view import View, shared
from scorecheck.errors import InputError, spell_option
from scorecheck.measures.catalogue import PRECISION, RECALL
from scorecheck.questions.budgets.contents import Contents, budget_rule, contents
from scorecheck.questions.budgets.queue import DEPTH, QueueRule, expected_sums
from scorecheck.questions.budgets.removal import removal
from scorecheck.questions.budgets.shape import Budget, CatchCurve
from scorecheck.questions.thresholds.confusion import confusion, total_cost
from scorecheck.questions.thresholds.shape import Confusion
from scorecheck.reduce.tally import EVENT

_CURVE_POINTS = 100


async def budget(view: View, score: str) -> Budget:
    """What ``options.top`` alerts catch among this view's rows."""
    return await catch(view, budget_rule(view, score))


def why_no_loss(view: View, score: str) -> str | None:
    """Why rows cannot be ranked by expected loss, or None if they can."""
    if view.options.value is None:
        return f"it needs the amounts at stake, {spell_option('value')}"
    if view.options.case:
        return "a case's value is that of its events, which nobody knows beforehand"
    return view.axis(score).not_probability


def loss_rule(view: View, score: str) -> QueueRule:
    if reason := why_no_loss(view, score):
        raise InputError(f"{score!r} cannot rank by expected loss: {reason}.")
    return replace(budget_rule(view, score), by_loss=True)


@shared
async def catch(view: View, rule: QueueRule) -> Budget:
    held = await contents(view, rule)
    matrix = await held.matrix(view, held.queue.chances)
    has_value = view.options.value is not None
    precision, recall, value = await gather(
        PRECISION.of(view, matrix),
        RECALL.of(view, matrix),
        _value_caught(view, held) if has_value else given(None),
    )
    removed = {
        "cases": held.tally.amount(held.removed.sum()),
        "events": held.tally.amount(held.removed[EVENT]),
    }
    return Budget(
        rule.top,
        rule.per,
        len(held.queue.periods),
        _threshold(view, held),
        held.tally.amount(held.alerts),
        held.tally.amount(held.events),
        _around(rescaled(precision, held.alerts), held.caught),
        precision,
        recall,
        float(held.value[EVENT].sum()) if has_value else None,
        value,
        held.tie(),
        held.verified_share if view.options.unlabeled == "negative" else None,
        removed if held.queue.rule.gone else None,
    )


def _around(estimate: Estimate, value: float) -> Estimate:
    """Restore a count that a division and a product have left a last digit off."""
    return replace(
        estimate, value=value, low=min(estimate.low, value), high=max(estimate.high, value)
    )


def _threshold(view: View, held: Contents) -> float | None:
    """The lowest that keeps a queue of one period within its budget, if any does."""
    rule = held.queue.rule
    if rule.per or rule.by_loss:
        return None
    if (axis := view.axis(rule.score)).is_rule:
        return axis.alert
    priorities, cutoff = held.heads[0].priorities, held.queue.cutoffs[0]
    fitting = priorities[priorities >= cutoff if held.queue.shares[0] == 1 else priorities > cutoff]
    return axis.shown(fitting[-1]) if len(fitting) else None


async def _value_caught(view: View, held: Contents) -> Estimate:
    found = await design_of(view).variance(held.influences[1])
    total = held.inside(held.value[EVENT])
    if held.typical_value == 0:
        return Estimate(total, reason="no event has a value")
    mean = float(held.value[EVENT].sum()) / held.events
    unseen = unseen_value(held.typical_value, held.typical_value / held.typical_event / mean)
    return gamma_interval(total, found.sandwich, found.df, view.level, unseen)


async def confusion_within(view: View, score: str) -> tuple[Confusion, Estimate | None]:
    """At the lowest threshold that keeps to the budget, or at each period's own; and its cost. A
    rule has no lower threshold to fall back on, so its alerts count in proportion."""
    held = await contents(view, budget_rule(view, score))
    chances = held.queue.chances
    matrix = await held.matrix(view, chances if view.axis(score).is_rule else np.floor(chances))
    return await gather(
        confusion(view, matrix, _threshold(view, held), "top"),
        total_cost(view, matrix) if view.options.has_costs else given(None),
    )


async def catch_curve(view: View, score: str) -> CatchCurve:
    """The events expected under smaller and larger budgets."""
    rule = budget_rule(view, score)
    if view.options.remove_caught:
        found = await removal(view, rule)
        return CatchCurve(found.budgets, found.caught)
    budgets = np.unique(np.round(np.linspace(0, DEPTH * rule.top, _CURVE_POINTS + 1)))
    return CatchCurve(budgets, expected_sums((await contents(view, rule)).heads, budgets)[1])
