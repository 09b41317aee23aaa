"""Points of the ranking curves with their intervals, and the distribution of the scores."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.core.estimate import Estimate, rescaled, undefined
from scorecheck.design import design_of
from scorecheck.design.counts import FN, FP, TN, TP
from scorecheck.design.intervals import critical_value, difference_limits, mover
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View, shared
from scorecheck.measures.counts import matrix_from
from scorecheck.measures.curves import sweep
from scorecheck.measures.partial import height_at, row_at
from scorecheck.measures.shape import Distribution
from scorecheck.questions.ranking.shape import Gain, Ladder, RocBand
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.tally import Tally

GAIN_SHARES = (0.001, 0.01, 0.05, 0.1, 0.2, 0.5)
HISTOGRAM_BINS = 40
_RUNGS = 1000  # so that a probability has one at every thousandth


async def _sizes_at(view: View, tally: Tally, rows: Sequence[int] | Array) -> Floats:
    """The effective non-events and events behind the rates at rows of the sweep: (rows, 2)."""
    if design_of(view).simple:
        return np.tile(tally.flagged[:, 0], (len(rows), 1))
    firsts = len(tally) - np.asarray(rows, dtype=np.int64)
    coarse, rows_of = tally.merged(firsts), design_of(view).effective_rows

    async def sizes(first: int) -> tuple[float, float]:
        cut = tally.lowest[first] if first < len(tally) else None
        matrix = await matrix_from(view, coarse, coarse.first_flagged(cut))
        return await gather(rows_of(matrix, [FP], [TN]), rows_of(matrix, [TP], [FN]))

    return np.reshape(await gather_all(map(sizes, firsts)), (-1, 2))


@shared
async def ks(view: View, score: str) -> Estimate:
    """A maximum can only be overstated, so the lower limit holds at all thresholds at once
    (Kolmogorov's bound), and the upper one is Newcombe's at the best threshold."""
    if reason := await view.absent_class():
        return undefined(reason)
    tally = await design_of(view).counted(score)
    curve = sweep(tally)
    row = int(np.abs(curve.recall - curve.false_positive_rate).argmax())
    (sizes,) = await _sizes_at(view, tally, [row])
    rates = (curve.false_positive_rate[row], curve.recall[row])
    lesser, greater = sorted(
        (
            design_of(view).share_estimate(float(rate), n)
            for rate, n in zip(rates, sizes, strict=True)
        ),
        key=float,
    )
    value = greater.value - lesser.value
    if lesser.level is None or greater.level is None:
        return Estimate(value, reason=lesser.reason or greater.reason)
    half_width = math.sqrt(math.log(2 / (1 - view.level)) / 2 * (1 / sizes).sum())
    high = min(difference_limits(greater, lesser, 0)[1], 1.0)
    se = math.hypot(greater.se, lesser.se)
    return Estimate(
        value, max(value - half_width, 0.0), high, se, view.level, "Kolmogorov and Newcombe"
    )


def _recalls_at(
    view: View, along: Floats, recalls: Floats, positions: Floats, ends: Floats, events: Floats
) -> list[Estimate]:
    """The recalls at positions on a curve. Each joins the doubt about the events above its
    threshold with the doubt about where that lies, which is between a pair of ``ends``."""
    design, heights = design_of(view), height_at(along, recalls, positions)
    # The true threshold may lie above every non-event seen, and then nothing bounds it.
    moved = np.where(ends < 0, 0, height_at(along, recalls, ends.clip(0, 1)))
    return [
        _with_moved_threshold(design.share_estimate(height, rows), pair, view.level)
        for height, rows, pair in zip(*(e.tolist() for e in (heights, events, moved)), strict=True)
    ]


def _with_moved_threshold(fixed: Estimate, moved: Sequence[float], level: float) -> Estimate:
    if fixed.level is None:
        return fixed
    if math.isnan(sum(moved)):
        return Estimate(fixed.value, reason="an interval needs non-events in at least 2 clusters")
    below = abs(moved[0] - fixed.value), fixed.value - fixed.low
    above = abs(moved[1] - fixed.value), fixed.high - fixed.value
    low, high = mover(fixed.value, below, above)
    return replace(
        fixed,
        low=max(low, 0.0),
        high=min(high, 1.0),
        se=math.hypot(fixed.se, (moved[1] - moved[0]) / (2 * critical_value(level))),
        method=f"{fixed.method}, with the threshold's doubt",
    )


@shared
async def roc_band(view: View, score: str) -> RocBand:
    """Pointwise limits of the recall at a range of false positive rates."""
    tally, totals = await gather(design_of(view).counted(score), view.totals())
    curve = sweep(tally)
    least = min(1 / totals.nonevents.rows, 0.05)
    rates = np.unique([*np.geomspace(least, 0.05, 12), *(np.arange(2, 20) / 20)])
    along, recalls = curve.least_false_positive_rate, curve.recall
    sizes = await _sizes_at(view, tally, row_at(along, rates))
    ends = []
    for rate, nonevents in zip(rates.tolist(), sizes[:, 0].tolist(), strict=True):
        moved = design_of(view).share_estimate(rate, nonevents)
        half_width = critical_value(view.level) * moved.se
        ends.append((min(moved.low, rate - half_width), max(moved.high, rate + half_width)))
    found = _recalls_at(view, along, recalls, rates, np.array(ends), sizes[:, 1])
    points = [(rate, e.value, e.low, e.high) for rate, e in zip(rates, found, strict=True)]
    return RocBand(*np.clip([*points, (1, 1, 1, 1)], 0, 1).T)


async def gains(view: View, score: str) -> list[Gain]:
    tally = await design_of(view).counted(score)
    curve = sweep(tally)
    shares = [each for each in GAIN_SHARES if each * tally.rows.sum() >= 1]
    along, recalls = curve.flagged_share, curve.recall
    rates = height_at(along, curve.false_positive_rate, np.array(shares)).clip(0, 1)
    sizes = await _sizes_at(view, tally, row_at(along, np.array(shares)))
    nonevent_share = curve.fp[-1] / (curve.fp[-1] + curve.tp[-1])
    ends = np.empty((len(shares), 2))
    for row, (share, rate, nonevents) in enumerate(zip(shares, rates, sizes[:, 0], strict=True)):
        # Few non-events may stand for the many that fill the top, as in a case-control sample.
        moved = design_of(view).share_estimate(float(rate), nonevents)
        half_width = max(moved.high - rate, rate - moved.low) * nonevent_share
        ends[row] = share - half_width, share + half_width
    found = _recalls_at(view, along, recalls, np.array(shares), ends, sizes[:, 1])
    return [Gain(share, e, rescaled(e, 1 / share)) for share, e in zip(shares, found, strict=True)]


@shared
async def _grid(view: View, score: str) -> tuple[Floats, bool, list[float], Cuts]:
    """The histogram's edges, whether they are logarithmic, and the ladder's thresholds. One count
    at the cuts of them all serves both."""
    axis = view.axis(score)
    least, most = float(axis.least), float(axis.most)
    if not math.isfinite(most - least):
        seen = axis.user_scores((await view.tally(score)).lowest).astype(np.float64)
        seen = seen[np.abs(seen) < 1e300]
        least, most = (seen.min(), seen.max()) if len(seen) else (0.0, 0.0)
    rare = axis.not_probability is None and (await view.totals()).event_rate < 0.02
    logarithmic = bool(least >= 0 and most > 1000 * least and (least > 0 or rare))
    if logarithmic and most > 1e-300:
        edges = np.geomspace(max(least, most * 1e-6), most, HISTOGRAM_BINS + 1)
    else:
        logarithmic, pad = False, (abs(most) or 1) / 2 * (least == most)
        edges = np.linspace(least - pad, most + pad, HISTOGRAM_BINS + 1)
    rungs = _round_numbers(least, most)
    if axis.dtype.kind != "f":
        rungs = [int(e) for e in rungs if e.is_integer() and axis.cut(int(e)) is not None]
    return edges, logarithmic, rungs, axis.cuts([*edges[1:-1].tolist(), *rungs])


def _round_numbers(least: float, most: float) -> list[float]:
    """Even steps from just under one to just over the other, and near zero all of two digits."""
    if not 1e-290 < most - least < 1e290:
        return []
    power = math.floor(math.log10((most - least) / _RUNGS))
    size = next((e for e in (1, 2, 5) if (most - least) / (e * 10.0**power) <= _RUNGS), 10)
    first, last = (math.floor(each / (size * 10.0**power)) for each in (least, most))
    even = {float(f"{each * size}e{power}") for each in range(first - 1, last + 2)}
    small = (float(f"{each}e{power - finer}") for finer in range(4) for each in range(10, 100))
    return sorted(even | {e for each in small for e in (each, -each) if least < e < most})


async def ladder(view: View, score: str) -> Ladder:
    axis, (_, _, rungs, cuts) = view.axis(score), await _grid(view, score)
    tally = await design_of(view).counted(score, cuts)
    firsts = np.searchsorted(tally.lowest, axis.each_cut(rungs))
    fp, tp = map(tally.amounts, tally.flagged[:, firsts])
    return Ladder(rungs, tp, fp, bool(axis.dtype == np.float32), axis.dtype.kind != "f")


@shared
async def distribution(view: View, score: str) -> Distribution:
    axis, (edges, logarithmic, _, cuts) = view.axis(score), await _grid(view, score)
    tally = await view.tally_at(score, cuts)
    firsts = [tally.first_flagged(axis.cut(edge)) for edge in edges[1:-1].tolist()]
    bounds = [len(tally), *firsts, 0] if axis.reversed else [0, *firsts, len(tally)]
    nonevents, events = np.abs(np.diff(tally.flagged[:, bounds]))
    return Distribution(edges, events, nonevents, logarithmic)
