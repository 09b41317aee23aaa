"""How probabilities fare before and after recalibration, on rows that the fit did not see."""

import math
from dataclasses import replace

import numpy as np

from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design import design_of
from scorecheck.design.folds import FOLDS
from scorecheck.design.influence import Influence, Total
from scorecheck.design.intervals import wald
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather, gather_all, given
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.measures.band_range import under_design
from scorecheck.measures.band_sums import Banding, SumBands
from scorecheck.measures.catalogue import BRIER, LOG_LOSS, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Subject
from scorecheck.measures.probabilities import MeanLoss
from scorecheck.measures.shape import Verdict
from scorecheck.questions.recalibration.amounts import Chance, Counted, Forecast, Loss, OnForecast
from scorecheck.questions.recalibration.cross_fit import CrossFit, reading_of
from scorecheck.questions.recalibration.maps import Curve, Map
from scorecheck.questions.recalibration.shape import Fit, Judgment, Losses
from scorecheck.reduce.axis import Axis

_PROBABILITIES = Axis(np.dtype(np.float64), False, None, 0.0, 1.0)
_LOSSES = (BRIER, LOG_LOSS)
_INFINITE = "a probability of exactly 0 or 1 was wrong, which makes log loss infinite"


def judgment(before: Fit, after: Fit, gain: Losses) -> Judgment:
    """Judge by log loss, which sees more of rare events, unless a certainty made it infinite."""
    by_log_loss = math.isfinite(gain.log_loss.value)
    found = gain.log_loss if by_log_loss else gain.brier
    return Judgment(before, after, gain, verdict_on(found), "log_loss" if by_log_loss else "brier")


def verdict_on(gain: Estimate) -> Verdict:
    return "better" if gain.low > 0 else "worse" if gain.high < 0 else "cannot_tell"


async def judge(view: View, score: str, calibrator: Map) -> Judgment:
    """Before and after on this view's rows, which the calibrator should not have been fitted to."""
    _check_scale(view, score, calibrator)
    return await _judge(view, Forecast(score, view.axis(score), [calibrator]))


async def judge_cross_fit(view: View, score: str, fitted: CrossFit) -> Judgment:
    """Before and after, with each row recalibrated by the fit that left its fold out."""
    if isinstance(fitted.held_out, Forecast):
        return await _judge(
            view, fitted.held_out, Forecast(score, view.axis(score), [fitted.whole])
        )
    as_given, reason = _as_given(view, score, fitted.whole), fitted.held_out
    before = await _before(view, as_given)
    return judgment(
        before, Fit(*[undefined(reason)] * 3), Losses(undefined(reason), undefined(reason))
    )


def _check_scale(view: View, score: str, calibrator: Map) -> None:
    wanted, axis = calibrator.reading, view.axis(score)
    if wanted.scale == reading_of(axis).scale and wanted.lower_is_positive == axis.reversed:
        return
    if wanted.lower_is_positive != axis.reversed:
        raise InputError(
            f"The calibrator was fitted with{'' if wanted.lower_is_positive else 'out'} "
            f"{spell_option('lower_is_positive', True)} or {spell_option('reverse')}. "
            f"Read {score!r} in the same way."
        )
    if wanted.scale != "raw":
        raise InputError(
            f"The calibrator takes scores of {spell_option('scale', wanted.scale)}, but {score!r} "
            f"was not read as such: it runs from {axis.least:g} to {axis.most:g}, with "
            f"{f'the scale {axis.scale}' if axis.scale else 'no scale declared'}."
        )


def _as_given(view: View, score: str, calibrator: Map) -> Forecast | str:
    """The score as it is, or why that has no probabilities."""
    axis = view.axis(score)
    if calibrator.reading.scale == "raw":
        why = axis.not_probability or "it was not one where the calibrator was fitted"
        return f"the score is not a probability: {why}"
    return Forecast(score, axis, [Curve("odds-shift", reading_of(axis), 0.0)])


async def _judge(view: View, after: Forecast, whole: Forecast | None = None) -> Judgment:
    """Where ``after`` is cross-fitted, ``whole`` is the fit to all rows."""
    before = _as_given(view, after.score, after.maps[0])
    return judgment(
        *await gather(_before(view, before), _after(view, after), _gain(view, before, after, whole))
    )


async def _before(view: View, as_given: Forecast | str) -> Fit:
    if isinstance(as_given, str):
        return Fit(*[undefined(as_given)] * 3)
    measures = (OBSERVED_OVER_EXPECTED, *_LOSSES)
    return Fit(*await gather_all(e.interval(view, Subject(as_given.score)) for e in measures))


async def _after(view: View, forecast: Forecast) -> Fit:
    losses = (_mean_loss(view, forecast, each) for each in _LOSSES)
    return Fit(*await gather_all([_observed_over_expected(view, forecast), *losses]))


async def _gain(
    view: View, before: Forecast | str, after: Forecast, whole: Forecast | None
) -> Losses:
    if isinstance(before, str):
        return Losses(undefined(before), undefined(before))
    return Losses(*await gather_all(_fall(view, before, after, whole, each) for each in _LOSSES))


async def _observed_over_expected(view: View, forecast: Forecast) -> Estimate:
    """By the same method as for the score as given."""
    summing = SumBands(Banding(forecast.score, (0.0, 1.0), _PROBABILITIES))
    sums, finish = await gather(
        view.run_unshared(OnForecast(summing, forecast)),
        under_design(view, summing.banding, Chance(forecast)),
    )
    return finish(summing.sums(sums, view.unit)).whole.ratio()


async def _mean_loss(view: View, forecast: Forecast, measure: MeanLoss) -> Estimate:
    loss = Loss(forecast, measure.key, view.options.clip)
    value = await mean(view, loss)
    if math.isinf(value):
        return Estimate(value, reason=_INFINITE)
    return await measure.around(view, value, await variance_of_mean(view, loss, value))


async def _fall(
    view: View, before: Forecast, after: Forecast, whole: Forecast | None, measure: MeanLoss
) -> Estimate:
    old, new = (Loss(each, measure.key, view.options.clip) for each in (before, after))
    apparent = None if whole is None else replace(new, forecast=whole)
    first, second, fitted = await gather(
        mean(view, old), mean(view, new), mean(view, apparent) if apparent else given(0.0)
    )
    if not math.isfinite(value := first - second):
        return Estimate(value, reason=_INFINITE)
    found, between_folds = await gather(
        variance_of_mean(view, old - new, value),
        _between_folds(view, apparent and new - apparent, second - fitted),
    )
    most = measure.bounds[1]
    method = "paired influence" if whole is None else "paired influence, cross-fitted"
    return wald(
        value,
        found.sandwich + between_folds,
        view.level,
        df=found.df,
        bounds=(-most, most),
        method=method,
    )


async def _between_folds(view: View, refitted: Influence | None, shift: float) -> float:
    """The covariance of the folds, each of which helps to fit the others.

    It is the variance that the noise of the fit gives the loss, and it matters where there is
    little to repair. A fit without one fold differs from the whole by 1 / (folds - 1) of that.
    ``refitted`` is the loss under the first less that under the second, and ``shift`` its mean.
    """
    if refitted is None:
        return 0.0
    found = await variance_of_mean(view, refitted, shift)
    return (FOLDS - 1) * found.sandwich


async def mean(view: View, amount: Influence) -> float:
    totals, total = await gather(view.totals(), amount.over(view).run_unshared(Total(amount)))
    return total / totals.sum_w


async def variance_of_mean(view: View, amount: Influence, value: float) -> Variance:
    sum_w = (await view.totals()).sum_w
    return await design_of(view).variance((amount - Counted() * value) * (1 / sum_w))
