"""Net benefit (Vickers and Elkin, 2006): events caught, less false alarms weighed by odds."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.core.estimate import undefined
from scorecheck.core.wording import capital
from scorecheck.design import design_of
from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View
from scorecheck.errors import InputError
from scorecheck.measures.counts import Formula, matrix_from
from scorecheck.questions.thresholds.shape import NetBenefit
from scorecheck.reduce.axis import to_probability
from scorecheck.reduce.tally import Tally

_ROUND_PROBABILITIES = (
    *(float(f"{lead}e{power}") for power in range(-18, -1) for lead in (1, 1.5, 2, 3, 5, 7)),
    *(0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99),
)
_MOST_STEPS = 50


def odds(probability: float) -> float:
    return probability / (1 - probability)


async def suitable_thresholds(view: View, score: str) -> list[float]:
    """Round thresholds, in the score's terms, from a tenth of the event rate's odds to 50 times;
    or else across the range that was asked for."""
    if asked := view.options.decision_range:
        return [view.axis(score).from_probability(each) for each in _across(*asked)]
    totals = await view.totals()
    center = odds(min(max(totals.event_rate or 1 / (totals.rows + 1), 1e-16), 0.9))
    slack = 1 + 1e-9  # so that rounding in a weighted rate cannot add or drop a point
    suitable = [p for p in _ROUND_PROBABILITIES if 0.1 / slack <= odds(p) / center <= 50 * slack]
    return [view.axis(score).from_probability(each) for each in suitable]


def _across(low: float, high: float) -> list[float]:
    """Both ends, and round steps between them."""
    least = (high - low) / _MOST_STEPS
    power = 10.0 ** math.floor(math.log10(max(least, 1e-300)))
    step = next(lead * power for lead in (1, 2, 5, 10) if lead * power >= least * (1 - 1e-9))
    steps = range(math.ceil(low / step), math.floor(high / step) + 1)
    inner = (float(f"{each * step:.12g}") for each in steps)
    return sorted({low, high, *(each for each in inner if low < each < high)})


def out_of_range(view: View, threshold: float) -> str | None:
    """Why a threshold has no net benefit, or None if it has."""
    if 0 <= _probability(view, threshold) < 1:
        return None
    scale = view.options.scale
    allowed = {"percent": "[0, 100)", "logit": "[0, 1) once it is turned into a probability"}
    return (
        f"net benefit needs a threshold in {allowed.get(scale or '', '[0, 1)')}, not "
        f"{threshold:g}, because a false alarm is weighed by the odds t / (1 - t)"
    )


def check(view: View, score: str, thresholds: Sequence[float] = ()) -> None:
    if reason := view.axis(score).not_probability:
        raise InputError(f"Net benefit needs probabilities, and {score!r} is not one: {reason}.")
    for each in thresholds:
        if reason := out_of_range(view, each):
            raise InputError(f"{capital(reason)}.")


async def decision_curve(view: View, score: str, thresholds: Sequence[float]) -> list[NetBenefit]:
    """For a score that is a probability, at thresholds in its own terms."""
    if not thresholds:
        return []
    tally = await design_of(view).counted(score, view.axis(score).cuts(thresholds))
    return await gather_all(_net_benefit(view, tally, each) for each in thresholds)


async def with_finer_steps(
    view: View, score: str, thresholds: Sequence[float], span: Sequence[float]
) -> list[NetBenefit]:
    """The decision curve, judged too at each probability of two digits within the ``span``.

    The counts there are exact. A limit would take a pass of its own, so it is a plain standard
    error times a factor, which is interpolated between those of the curve's own limits."""
    axis = view.axis(score)
    low, high = (_probability(view, each) for each in (span[0], span[-1]))
    steps = _two_digit_steps(low or high / 1000, high)
    fine = [axis.cut(axis.from_probability(each)) for each in steps]
    cuts = [axis.cut(each) for each in thresholds]
    tally = await design_of(view).counted(
        score, axis.cuts([*thresholds, *map(axis.from_probability, steps)])
    )
    firsts = [tally.first_flagged(each) for each in cuts]
    coarse = tally.merged(firsts)
    curve = await gather_all(_net_benefit(view, coarse, each) for each in thresholds)
    inside = [i for i, e in enumerate(curve) if low <= e.probability <= high and e.probability]
    points = [curve[i] for i in inside]
    own = np.array([float(f"{each.probability:.12g}") for each in points])
    at, place = np.unique([*own, *steps], return_index=True)
    cells = np.array([*(firsts[i] for i in inside), *map(tally.first_flagged, fine)])[place]
    is_clear = _is_clear(tally, cells, at, points, at.searchsorted(own))
    for i, start, end in zip(inside, own, [*own[1:], math.inf], strict=True):
        here = (at < end) & ((at >= start) | (i == inside[0]))
        finer = zip(at[here].tolist(), is_clear[here].tolist(), strict=True)
        curve[i] = replace(curve[i], finer=dict(finer))
    return curve


def _two_digit_steps(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)) - 1, -1)
    steps = (float(f"{lead}e{power}") for power in powers for lead in range(10, 100))
    return [each for each in steps if low < each < high]


def _is_clear(
    tally: Tally, cells: Ints, at: Floats, points: Sequence[NetBenefit], known: Ints
) -> Array:
    """Whether the lower limits of the leads over nobody and everybody are both above 0."""
    harm, (fp, tp), whole = at / (1 - at), tally.flagged[:, cells], tally.flagged[:, :1]
    (tn, fn), is_clear = whole - [fp, tp], np.ones(len(at), bool)
    for gain, loss, rate, leads in (
        (tp, fp, harm, [each.model for each in points]),
        (tn, fn, 1 / harm, [each.investigations_avoided for each in points]),
    ):
        error = np.sqrt(np.abs(gain) + 1 + rate**2 * (np.abs(loss) + 1))
        factors = np.array([e.value - e.low for e in leads]) * whole.sum() / error[known]
        doubt = error * np.interp(np.log(harm), np.log(harm[known]), factors)
        is_clear &= gain - rate * loss > doubt
    return is_clear


def _probability(view: View, threshold: float) -> float:
    return float(to_probability(np.array([threshold], np.float64), view.options.scale)[0])


def _net(gain: float, harm: float) -> float:
    """Zero where the two cancel, not a trace of rounding."""
    return 0.0 if abs(gain - harm) <= 1e-14 * (gain + harm) else gain - harm


def benefit_at(view: View, threshold: float) -> Formula:
    """TP / n - FP / n * t / (1 - t), for a threshold that is in range."""
    harm = odds(_probability(view, threshold))
    return Formula(
        "net_benefit",
        "Net benefit",
        lambda tp, fp, fn, tn: _net(tp, harm * fp) / (tp + fp + fn + tn),
        bounds=(-harm, 1),
        relative=True,
    )


async def _net_benefit(view: View, tally: Tally, threshold: float) -> NetBenefit:
    if reason := out_of_range(view, threshold):
        absent = undefined(reason)
        return NetBenefit(threshold, math.nan, absent, math.nan, absent, absent)
    harm, model = odds(probability := _probability(view, threshold)), benefit_at(view, threshold)
    standardized = replace(
        model,
        formula=lambda tp, fp, fn, tn: _net(tp, harm * fp) / (tp + fn),
        bounds=(-math.inf, 1),
        if_undefined="there are no events",
    )
    worth = 1 / harm if harm > 1e-100 else math.nan
    avoided = replace(
        model,
        formula=lambda tp, fp, fn, tn: _net(tn, worth * fn) / (tp + fp + fn + tn),
        bounds=(-worth, 1),
        if_undefined="at a threshold of 0 an investigation costs nothing",
    )
    first = tally.first_flagged(view.axis(tally.score).cut(threshold))
    matrix = await matrix_from(view, tally, first)
    found = await gather_all(each.of(view, matrix) for each in (model, standardized, avoided))
    nonevents, events = (each.sum_w for each in matrix.weights.classes)
    flag_all = model.formula(events, nonevents, 0, 0)
    return NetBenefit(threshold, probability, found[0], flag_all, found[1], found[2])
