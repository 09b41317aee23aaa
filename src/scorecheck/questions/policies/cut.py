"""Where to cut a score. The cheapest threshold on the rows at hand chases their noise, so costs
are minimized under a smooth curve of the risk. Limits are held on the rows themselves."""

from dataclasses import replace

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.measures.odds import expit
from scorecheck.questions.policies.sample import (
    FEWEST_TO_SMOOTH,
    VALUE,
    Candidate,
    Sample,
    outcomes_of,
)
from scorecheck.questions.policies.spline import RiskSpline, normal_scores
from scorecheck.questions.thresholds.goal import ROUNDING, Costs, Goal
from scorecheck.reduce.tally import EVENT, NONEVENT, from_the_top

_MISFIT = 3.0  # standard errors, beyond which the rows overrule the curve
_BLOCKS = 8
# The worth of an event, times the odds against one, that groups are cut at to meet a limit.
_WORTHS = np.geomspace(1e-3, 1e3, 200)


def cuts_of(candidate: Candidate, sample: Sample, goal: Goal, weights: Floats) -> Ints:
    """The position in each part, for each row of weights on the pools. The first row is all ones.
    Where no cut is within the limits, it is the nearest."""
    if candidate.cells is None:
        return np.zeros((len(weights), 0), np.int64)
    cells = np.tensordot(weights, candidate.cells, 1)
    fitted = cells
    if goal.costs or cells.shape[1] > 1:
        kept = (weights > 0).mean(axis=1)
        row_weights = _row_weights(candidate.cells, sample) / kept[:, None]
        parts = [smoothed(each, row_weights, goal.costs) for each in cells.swapaxes(0, 1)]
        fitted = np.stack(parts, axis=1)
    if goal.costs and not goal.limits:
        return _last_least(-from_the_top(_gains(fitted, goal.costs)))

    choices = _choices(fitted, sample)
    seen, hoped = (
        np.take_along_axis(from_the_top(each), choices[:, :, None], axis=-1)
        .sum(axis=1)
        .swapaxes(1, 2)
        + (weights @ candidate.fixed)[:, None]
        for each in (cells, fitted)
    )
    totals = (weights @ sample.totals)[:, None]
    shortfall = shortfall_of(goal, seen, totals)
    loss = goal.loss(outcomes_of(hoped if goal.costs else seen, totals))[..., 1]
    nearest = shortfall <= shortfall.min(axis=1, keepdims=True)
    best = _last_least(np.where(nearest, loss, np.inf))
    return np.take_along_axis(choices, best[:, None, None], axis=-1)[..., 0]


def shortfall_of(goal: Goal, flagged: Floats, totals: Floats) -> Floats:
    """How far sums (..., 3) are from the limits: 0 within them."""
    return replace(goal, proven=None).shortfall(outcomes_of(flagged, totals), whole=False)[..., 1]


def smoothed(cells: Floats, row_weights: Floats, costs: Costs | None) -> Floats:
    """The sums (samples, 3, cells) as a smooth risk would have them. The first sample places the
    knots. A sample stays as it is where it has too few events, or contradicts the curve."""
    counts = cells[:, :VALUE] / row_weights[..., None]
    if counts[0].sum(axis=1).min() < FEWEST_TO_SMOOTH:
        return cells
    rows = cells[:, :VALUE].sum(axis=1)
    scores = normal_scores(rows[0])
    spline = RiskSpline.over(scores, counts[0])
    log_odds = spline.log_odds(counts)
    # Where the classes were sampled at different rates, the fit is to the rows as sampled.
    events = expit(log_odds) * counts.sum(axis=1)
    fitted = np.empty_like(cells)
    fitted[:, NONEVENT] = (counts.sum(axis=1) - events) * row_weights[:, NONEVENT, None]
    fitted[:, EVENT] = events * row_weights[:, EVENT, None]
    values = _value_trend(cells, scores)
    fitted[:, VALUE] = fitted[:, EVENT] * values
    if costs is None:
        return fitted

    gained, each = from_the_top(_gains(cells, costs)), np.arange(len(cells))
    exact, smooth = _last_least(-gained), _last_least(-from_the_top(_gains(fitted, costs)))
    jumps = spline.step_statistic(counts, expit(log_odds), exact) > _MISFIT
    # With very many rows, the curve's small errors outweigh the noise that it removes.
    caught = costs.miss - costs.alert + costs.value_lost * values
    squares = from_the_top(
        caught**2 * np.maximum(cells, fitted)[:, EVENT] * row_weights[:, EVENT, None]
        + (costs.false_alarm + costs.alert) ** 2 * cells[:, NONEVENT] * row_weights[:, :1]
    )
    variance = np.abs(squares[each, exact] - squares[each, smooth]) * _value_effect(cells[0], costs)
    dearer = gained[each, exact] - gained[each, smooth] > _MISFIT * np.sqrt(variance)
    return np.where((jumps | dearer)[:, None, None], cells, fitted)


def _gains(sums: Floats, costs: Costs) -> Floats:
    """What flagging each cell saves."""
    nonevents, events, value = np.moveaxis(sums, -2, 0)
    return -costs.total(events, nonevents, -events, -value)


def _value_trend(cells: Floats, scores: Floats) -> Floats:
    """The mean value of an event in each cell: a line in the normal scores, kept positive."""
    if not cells[0, VALUE].any():
        return np.zeros_like(cells[:, VALUE])
    events, value = cells[:, EVENT], cells[:, VALUE]
    count = np.maximum(events.sum(axis=1, keepdims=True), 1e-300)
    mean, centered = (
        value.sum(axis=1, keepdims=True) / count,
        scores - events @ scores[:, None] / count,
    )
    squares = (events * centered**2).sum(axis=1, keepdims=True) + 1e-9 * count
    slope = (value * centered).sum(axis=1, keepdims=True) / squares
    line: Floats = np.maximum(mean + slope * centered, mean / 5)
    return line


def _value_effect(cells: Floats, costs: Costs) -> float:
    """How many times uneven values raise the variance of what is caught."""
    used = cells[EVENT] > 0
    events = cells[EVENT, used]
    losses = costs.miss * events + costs.value_lost * cells[VALUE, used]
    return (
        float((losses**2 / events).sum() * events.sum() / losses.sum() ** 2) if losses.any() else 1
    )


def _row_weights(cells: Floats, sample: Sample) -> Floats:
    """The weight of an effective row of each class, times its design effect within a few blocks."""
    if not sample.clustered or len(cells) < 2:
        return sample.row_weights
    starts = np.unique(np.linspace(0, cells.shape[-1], _BLOCKS, endpoint=False).astype(int))
    blocks = np.add.reduceat(cells, starts, axis=-1).swapaxes(-1, -2)
    variance = np.square(sample.residuals(blocks)).sum(axis=(0, 1, 2))[:VALUE]
    events = variance[EVENT] / sample.whole[EVENT] / sample.row_weights[EVENT]
    # One effect for both classes, and never so large that ample events go unsmoothed.
    most = sample.effective_rows.min() / (2 * FEWEST_TO_SMOOTH)
    found: Floats = sample.row_weights * max(min(events, most), 1)
    return found


def _choices(fitted: Floats, sample: Sample) -> Ints:
    """Positions (samples, parts, choices) to try against limits, from most alerts to fewest.
    Several parts are cut at equal risk, which gives the most events for the alerts."""
    samples, parts, _, cells = fitted.shape
    if parts == 1:
        return np.broadcast_to(np.arange(cells + 1), (samples, 1, cells + 1))
    above = from_the_top(fitted)
    caught, alarms = above[:, :, EVENT], above[:, :, NONEVENT]
    worths = _WORTHS[::-1] * sample.whole[NONEVENT] / sample.whole[EVENT]
    return np.stack([_last_least(alarms - each * caught) for each in worths], axis=-1)


def _last_least(values: Floats) -> Ints:
    """Of the least along the last axis, the one with the fewest alerts."""
    least = values.min(axis=-1, keepdims=True)
    near = values <= least + ROUNDING * np.abs(least)
    positions: Ints = values.shape[-1] - 1 - near[..., ::-1].argmax(axis=-1)
    return positions
