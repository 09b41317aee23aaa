"""A score's ``budget``."""

from scorecheck.engine.planner import gather, given
from scorecheck.engine.view import View
from scorecheck.questions.budgets import catch as budgets
from scorecheck.questions.budgets.gain import gain_from_loss
from scorecheck.questions.budgets.shape import BudgetWithAlternatives, ByExpectedLoss
from scorecheck.questions.thresholds.shape import AtBudget


async def describe(view: View, score: str, *, drawn: bool) -> BudgetWithAlternatives:
    budget, by_loss, curve = await gather(
        budgets.budget(view, score),
        _by_expected_loss(view, score),
        budgets.catch_curve(view, score) if drawn else given(None),
    )
    return BudgetWithAlternatives(**vars(budget), by_expected_loss=by_loss, curve=curve)


async def at_budget(view: View, score: str) -> AtBudget:
    confusion, cost = await budgets.confusion_within(view, score)
    return AtBudget(**vars(confusion), cost=cost, per=view.options.per)


async def _by_expected_loss(view: View, score: str) -> ByExpectedLoss | None:
    if budgets.why_no_loss(view, score):
        return None
    rule = budgets.loss_rule(view, score)
    budget, gain = await gather(budgets.catch(view, rule), gain_from_loss(view, rule))
    assert budget.value_caught and gain.value_difference and gain.value_verdict
    return ByExpectedLoss(
        caught=budget.caught,
        value_caught=budget.value_caught,
        verified_share=budget.verified_share,
        extra_events=gain.difference,
        extra_value=gain.value_difference,
        overlap=gain.overlap,
        verdict=gain.value_verdict,
        reason=gain.reason,
    )
