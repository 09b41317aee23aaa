"""The rule that flags a row when flagging it is expected to cost less than letting it pass."""

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.measures.odds import expit
from scorecheck.questions.calibration.regression import fit_logistic
from scorecheck.questions.policies.grid import STEPS, even_mix, quantiles
from scorecheck.questions.policies.spline import RiskSpline, normal_scores
from scorecheck.questions.recalibration.cross_fit import reading_of
from scorecheck.questions.recalibration.maps import BrokenLine, Curve, Map, Reading, bounded
from scorecheck.questions.thresholds.goal import ROUNDING, Costs
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally

_DEVIANCE_PER_TERM = 3.0  # what each further coefficient must gain
_LINE_STEPS = 16
_SUREST = 30.0  # log-odds that stand in for a probability of 0 or 1
_DIGITS = 4


def expected_gain(costs: Costs, risk: Floats | float, value: Floats) -> Floats:
    """What flagging a row is expected to save. The rule flags it where that is 0 or more."""
    gain: Floats = costs.value_lost * value
    gain += costs.miss + costs.false_alarm
    gain *= risk
    gain -= costs.alert + costs.false_alarm
    return gain


def risks(risk: Map, scores: Array) -> Floats:
    """``risk.predict``, without logarithms where it only multiplies the odds of a probability."""
    if not (isinstance(risk, Curve) and risk.a == risk.b == 1 and risk.reading == Reading()):
        return risk.predict(scores)
    given = scores.astype(np.float64, copy=False)
    if not risk.intercept:
        return given
    moved: Floats = given * np.exp(risk.intercept)
    return moved / (1 - given + moved)


def least_gain(costs: Costs) -> float:
    """Zero, less rounding. So a row that just breaks even is flagged, whatever computes it."""
    return -_rounded(ROUNDING * (costs.alert + costs.false_alarm), 1)


def risk_of(tally: Tally, axis: Axis) -> Map:
    """The simplest map from a score to its risk that the rows bear out: the score as it stands,
    an odds shift, a logistic line, or a broken line along a smooth curve. It takes the tally that
    ranks, with both classes, and its numbers are rounded to be written out."""
    assert tally.highest is not None
    reading = reading_of(axis)
    row_weights = tally.square.sum(axis=1) / tally.sum_w.sum(axis=1) * tally.unit**2
    shift = float(np.log(row_weights[EVENT] / row_weights[NONEVENT]))
    mix = np.cumsum(even_mix(tally))
    starts = _starts(mix, STEPS)
    weights = (tally.sum_w / row_weights[:, None]).sum(axis=0)

    def means(values: Floats) -> Floats:
        return np.add.reduceat(values * weights, starts) / np.add.reduceat(weights, starts)

    sum_w = np.add.reduceat(tally.sum_w, starts, axis=1)
    counts = sum_w / row_weights[:, None]
    ends = axis.user_scores(np.stack([tally.lowest, tally.highest]))
    spline = RiskSpline.over(normal_scores(sum_w.sum(axis=0)), counts)
    smooth = spline.log_odds(counts[None])[0]

    def badness(log_odds: Floats, terms: int) -> float:
        losses = counts * np.logaddexp(0, np.stack([log_odds, -log_odds]))
        return 2 * float(losses.sum()) + _DEVIANCE_PER_TERM * terms

    fits: list[tuple[float, Map]] = []
    given = reading.log_odds(ends)
    # A curve leaves probabilities of 0 and 1 as they are, so it cannot mend one that is wrong.
    is_mendable = not (
        tally.events[given[0] == -np.inf].any() or tally.nonevents[given[1] == np.inf].any()
    )
    if reading.scale != "raw":
        given = given.clip(-_SUREST, _SUREST)
    if is_mendable and np.abs(given).max() < 1e100:
        at = means(given.mean(axis=0))
        for curve, terms in _curves(at, counts, shift, axis):
            fits.append((badness(curve.intercept - shift + curve.a * at, terms), curve))

    points = np.unique(
        np.append(_starts(mix[np.append(starts[1:], len(mix)) - 1], _LINE_STEPS), len(starts) - 1)
    )
    middles = means((bounded(ends) / 2).sum(axis=0) / weights.sum()) * weights.sum()
    scores, first = np.unique(middles[points], return_index=True)
    risks = expit(smooth[points][first] + shift)
    line = BrokenLine(reading, _shortened(scores), tuple(map(_rounded, risks)))
    # The curve is fitted to ranks, which is worth a coefficient more than it has.
    fits.append((badness(smooth, len(spline.start) + 1), line))
    return min(fits, key=lambda each: each[0])[1]


def _curves(at: Floats, counts: Floats, shift: float, axis: Axis) -> list[tuple[Curve, int]]:
    """Each with its number of fitted coefficients."""
    reading, rows = reading_of(axis), counts.sum(axis=0)
    design, events = np.column_stack([np.ones(len(at)), at]), counts[EVENT] / rows
    curves = []
    if reading.scale != "raw":
        curves.append((Curve("odds-shift", reading, 0.0), 0))
        if fit := fit_logistic(design[:, :1], events, rows, at):
            curves.append((Curve("odds-shift", reading, _rounded(fit.coefficients[0] + shift)), 1))
    if fit := fit_logistic(design, events, rows):
        # The intercept makes up for the rounding of the slope, as scores may lie far from 0.
        slope, center = _rounded(fit.coefficients[1]), np.average(at, weights=counts[EVENT])
        intercept = fit.coefficients[0] + shift + (fit.coefficients[1] - slope) * center
        curves.append((Curve("logistic", reading, round(float(intercept), 3), slope, slope), 2))
    return curves


def _starts(cumulative: Floats, steps: int) -> Array:
    """The first cell of each step, with a cell that fills a step on its own."""
    hit = cumulative.searchsorted(quantiles(steps) * (1 - 1e-9))
    large = np.flatnonzero(np.diff(cumulative, prepend=0) > 2 / steps)
    starts = np.unique(np.concatenate([[0], hit, large + 1]))
    return starts[starts < len(cumulative)]


def _rounded(number: float, digits: int = _DIGITS) -> float:
    return float(f"{number:.{digits}g}")


def _shortened(scores: Floats) -> tuple[float, ...]:
    """With as few digits as move none by a tenth of the way to its neighbor."""
    room = np.minimum(np.diff(scores, prepend=-np.inf), np.diff(scores, append=np.inf)) / 10
    return tuple(
        next(short for n in range(_DIGITS, 18) if abs((short := _rounded(each, n)) - each) <= most)
        for each, most in zip(scores, room, strict=True)
    )
