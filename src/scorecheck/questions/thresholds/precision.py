"""The thresholds whose precision on new rows is shown to reach a floor.

Precision need not rise with the threshold, so each threshold has an exact binomial test of its
own. They are tested from strict to loose by the fallback procedure (Wiens 2003): the risk is shared
among a few starting points, a test that passes hands its risk on, and one that fails loses it. The
chance that any threshold passes wrongly is then at most that risk.
"""

import math

import numpy as np

from scorecheck.core.arrays import Bools, Floats, Ints
from scorecheck.design import design_of
from scorecheck.design.counts import FP, TP
from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View
from scorecheck.questions.thresholds.shape import PrecisionGuarantee
from scorecheck.reduce.tally import EVENT, Tally

_MOST_STARTS = 40
# A start needs room for a precision this many times the floor, or it could hardly pass.
_ROOM = 1.25


async def proven_precision(view: View, tally: Tally) -> tuple[PrecisionGuarantee, Bools]:
    """Also whether each position of the tally passed; the last, flagging nobody, never does."""
    from scipy.special import betainc

    floor, risk = view.options.guarantee_precision, 1 - (view.promised or view.level)
    assert floor is not None
    # From here on, index 0 is the strictest threshold.
    caught, alerts = tally.flagged[EVENT, -2::-1], tally.flagged.sum(axis=0)[-2::-1]
    precision = np.minimum(caught / alerts, 1.0)
    sizes = _starting_sizes(caught[-1], alerts[-1], floor, view.unit)
    starts = np.minimum(np.searchsorted(alerts, sizes * (1 - 1e-9)), len(alerts) - 1)
    worth = await _worth_of_an_alert(view, tally, alerts, np.unique(starts))
    rows = alerts * worth
    hits, p_values = precision * rows, np.ones(len(rows))
    above = (precision > floor) & (rows > 0)
    p_values[above] = betainc(hits[above], (rows - hits)[above] + 1, floor)
    # Drop the smallest starts, where even a precision of 100% would not pass at its share.
    usable = np.minimum(sizes, alerts[-1]) * worth[starts] >= [
        _alerts_needed(floor, risk / share) for share in range(1, len(starts) + 1)
    ]
    starts = starts[: np.flatnonzero(usable).max(initial=0) + 1]
    passed = _fall_back(p_values, starts[::-1], risk * (1 + 1e-9))
    # A threshold that only adds false alarms vouches for the one above it.
    passed[:-1] |= passed[1:] & (caught[1:] == caught[:-1])
    best = np.lexsort((-precision, p_values))[0]
    found = PrecisionGuarantee(
        floor,
        view.promised or view.level,
        _alerts_needed(floor, risk),
        float(precision[passed].min()) if passed.any() else math.nan,
        float(precision[best]),
        tally.amount(alerts[best]),
        design_of(view).simple,
    )
    return found, np.append(passed[::-1], False)


def _alerts_needed(floor: float, risk: float) -> int:
    return math.ceil(math.log(risk) / math.log(floor) * (1 - 1e-12))


def _starting_sizes(events: float, rows: float, floor: float, unit: float) -> Floats:
    """Numbers of alerts from the most down: the events times the powers of two."""
    most = max(min(events / (floor * _ROOM), rows), events)
    sizes: Floats = events * 2.0 ** (math.floor(math.log2(most / events)) - np.arange(_MOST_STARTS))
    # With fewer than one event expected at the floor, a test has next to no power.
    return sizes[: max(np.count_nonzero(sizes * floor >= unit), 1)]


async def _worth_of_an_alert(view: View, tally: Tally, alerts: Floats, known: Ints) -> Floats:
    """The independent rows that a unit of weight is worth at each threshold. It is measured at
    some, and interpolated between them."""
    design = design_of(view)
    if design.simple:
        return np.ones(len(alerts))
    cells = len(tally) - 1 - known
    coarse = tally.merged(cells)

    async def effective_rows(cell: int) -> float:
        matrix = await design.matrix(coarse, (coarse.lowest >= tally.lowest[cell]).astype(float))
        return await design.effective_rows(matrix, [TP], [FP])

    rows = np.nan_to_num(await gather_all(map(effective_rows, cells)))
    # Rounded, so that equal weights are worth exactly as many alerts as there are rows.
    worth: Floats = np.interp(np.log(alerts), np.log(alerts[known]), rows.round(6) / alerts[known])
    return worth


def _fall_back(p_values: Floats, starts: Ints, risk: float) -> Bools:
    """Which tests pass. ``starts`` are in order, and each brings an equal share of the risk."""
    passed, held = np.zeros(len(p_values), bool), 0.0
    for start, end in zip(starts, [*starts[1:], len(p_values)], strict=True):
        held += risk / len(starts)
        passed[start:end] = np.logical_and.accumulate(p_values[start:end] <= held)
        held *= bool(passed[start:end].all())
    return passed
