"""A score's ``miscalibration_cost``: acting on its probabilities, against recalibrated ones."""

import math
from dataclasses import dataclass

import numpy as np

from scorecheck.core.estimate import Estimate, rescaled
from scorecheck.design import design_of
from scorecheck.design.counts import Matrix
from scorecheck.design.folds import FOLDS
from scorecheck.design.influence import Influence, SumByClass
from scorecheck.design.intervals import critical_value, wald
from scorecheck.engine.planner import Plan, gather
from scorecheck.engine.view import View
from scorecheck.measures.counts import matrix_at
from scorecheck.measures.odds import expit
from scorecheck.questions.calibration.shape import A_RULE
from scorecheck.questions.recalibration.amounts import Amount, Errors, FlaggedAfter, FlaggedAsGiven
from scorecheck.questions.recalibration.cross_fit import cross_fit
from scorecheck.questions.recalibration.judging import mean, variance_of_mean, verdict_on
from scorecheck.questions.recalibration.maps import Curve
from scorecheck.questions.recalibration.shape import LogisticLine, MiscalibrationCost, Outcome
from scorecheck.questions.thresholds.confusion import total_cost
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally


@dataclass(frozen=True)
class _Prices:
    """What an error costs beyond the right decision, and what even a caught event costs."""

    false_alarm: float
    miss: float
    every_event: float

    @property
    def threshold(self) -> float:
        return self.false_alarm / (self.false_alarm + self.miss)

    def errors(self, flagged: Amount, outcome: Influence) -> Amount:
        miss = self.miss + self.every_event
        return Errors(flagged, self.false_alarm, miss, self.every_event, outcome)


async def miscalibration_cost(view: View, score: str) -> MiscalibrationCost | str:
    """The cost rule before and after cross-fitted logistic recalibration, or why there is none."""
    axis, prices = view.axis(score), _prices(view)
    if isinstance(prices, str):
        return prices
    if axis.not_probability:
        return f"the score is not a probability: {axis.not_probability}"
    totals = await view.totals()
    if view.axis(score).is_rule:
        return f"the score is not a probability: {A_RULE}"
    if totals.unverified:
        return (
            "some were never verified and count as non-events, so recalibration would seem "
            "to save by not looking at them"
        )
    fitted = await cross_fit(view, score, "logistic")
    if isinstance(fitted, str):
        return fitted
    if isinstance(fitted.held_out, str):
        return fitted.held_out
    threshold = axis.from_probability(prices.threshold)
    before = FlaggedAsGiven(score, axis.cut(threshold))
    after = FlaggedAfter(fitted.held_out, prices.threshold)
    outcome = await design_of(view).outcome()
    old, new = (prices.errors(each, outcome) for each in (before, after))
    as_given, recalibrated, saving = await gather(
        _outcome(view, matrix_at(view, score, threshold)),
        _outcome(view, _matrix_of(view, score, after), new * (1 / view.unit)),
        _saving(view, old - new, prices),
    )
    curve, cut = fitted.whole, prices.threshold
    assert isinstance(curve, Curve)
    calibrator = LogisticLine("logistic", curve.intercept, curve.a)
    equivalent, verdict = _equivalent_threshold(curve, cut), verdict_on(saving)
    return MiscalibrationCost(
        cut, equivalent, as_given, recalibrated, saving, verdict, calibrator, FOLDS
    )


def _prices(view: View) -> _Prices | str:
    options = view.options
    if options.value_lost:
        return "the cost of a miss depends on its value, so the costs give no single threshold"
    per_alert = options.cost_per_alert or 0.0
    prices = _Prices(
        (options.cost_fp or 0.0) + per_alert, (options.cost_fn or 0.0) - per_alert, per_alert
    )
    if prices.false_alarm <= 0 or prices.miss <= 0:
        best = "everybody" if prices.miss > 0 else "nobody"
        return f"at these costs it is best to flag {best}, whatever the probabilities"
    return prices


async def _matrix_of(view: View, score: str, flagged: Amount) -> Matrix:
    """For its counts alone: no cell can be looked up."""
    design = design_of(view)
    summing = SumByClass(flagged * (1 / view.unit))
    sums, weights = await gather(view.run_unshared(summing), design.weights())
    sum_w, square, rows = np.array(weights.classes).T
    shares = sums[0] / sum_w, sums[1] / square
    if view.censored:  # every alert counts, and those that catch no event are false
        recorded = await view.everyone.run_unshared(summing)
        shares[0][NONEVENT] = (recorded[0].sum() - sums[0, EVENT]) / sum_w[NONEVENT]
    sides = [np.stack([1 - each, each], axis=1).clip(0) for each in shares]
    tables = (
        sum_w[:, None] * sides[0] * view.unit,
        square[:, None] * sides[1],
        rows[:, None] * sides[0],
    )
    return await design.matrix(Tally(score, np.arange(2), *tables, view.unit), np.arange(2.0))


async def _outcome(view: View, counting: Plan[Matrix], priced: Influence | None = None) -> Outcome:
    matrix = await counting
    tp, fp, fn, _ = (each.sum_w * view.unit for each in matrix.parts)
    return Outcome(tp + fp, fp, fn, await total_cost(view, matrix, priced))


async def _saving(view: View, saved: Influence, prices: _Prices) -> Estimate:
    """With about two more errors of each kind in its variance. Without them, a saving would look
    certain whenever no event happened to lie between the rules."""
    totals, value = await gather(view.totals(), mean(view, saved))
    found, weights = await gather(variance_of_mean(view, saved, value), design_of(view).weights())
    errors = zip((prices.false_alarm, prices.miss), weights.classes, strict=True)
    unseen = sum((price * each.typical * view.unit / totals.sum_w) ** 2 for price, each in errors)
    variance = found.sandwich + critical_value(view.level) ** 2 / 2 * unseen
    # For one row first, since the square of a total weight can overflow.
    each = wald(value, variance, view.level, df=found.df, method="influence, with pseudo-errors")
    return rescaled(each, totals.sum_w)


def _equivalent_threshold(calibrator: Curve, threshold: float) -> float:
    """The probability that a rising calibrator maps to the threshold."""
    if calibrator.a <= 0 or not 0 < threshold < 1:
        return math.nan
    log_odds = (math.log(threshold / (1 - threshold)) - calibrator.intercept) / calibrator.a
    return float(expit(log_odds))
