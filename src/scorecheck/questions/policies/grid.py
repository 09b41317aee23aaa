"""The round thresholds among which a cut is chosen. Rounding comes first, so counts are exact."""

from collections.abc import Sequence

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.questions.recalibration.maps import bounded
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.tally import Tally

STEPS = 100
# A cheap policy can flag very few rows or nearly all, so the steps are finer at both ends.
_TAIL = np.geomspace(0.02, 0.7, 6)


def quantiles(steps: int) -> Array:
    return np.concatenate([_TAIL, np.arange(1, steps), steps - _TAIL[::-1]]) / steps


def even_mix(tally: Tally) -> Array:
    """Each cell's share of the rows, if both classes were as common."""
    return np.asarray((tally.sum_w / tally.sum_w.sum(axis=1, keepdims=True)).mean(axis=0))


def round_cuts(tally: Tally, axis: Axis, exact: Sequence[int] = (), steps: int = STEPS) -> Cuts:
    """Inner scores near the quantiles of an even mix of the classes, on both sides of each large
    tie, and at the start of the ``exact`` cells of the tally that ranks. ``axis.shown`` gives each
    as the user's threshold."""
    assert tally.highest is not None
    mix, lowest, highest = even_mix(tally), tally.lowest, tally.highest
    tied = np.flatnonzero((lowest == highest) & (tally.rows.sum(axis=0) > 1) & (mix > 0.5 / steps))
    starts = {each for each in (*exact, *tied, *(tied + 1)) if 0 < each < len(tally)}
    found = {axis.shortest(lowest[each], highest[each - 1]) for each in starts}

    middles = bounded(lowest) / 2 + bounded(highest) / 2
    wanted = np.interp(quantiles(steps), np.cumsum(mix) - mix / 2, middles)
    with np.errstate(over="ignore", invalid="ignore"):
        inner = np.unique(wanted.astype(axis.dtype))
    inner = inner[(inner > lowest[0]) & (inner <= highest[-1])]
    # The first cell that each flags some of. If it flags all, an exact cut there does the same.
    cells = highest.searchsorted(inner)
    inner = inner[(inner > lowest[cells]) | ~np.isin(cells, list(starts))]
    found.update(map(axis.shortest, inner, [lowest[0], *inner[:-1]]))
    return axis.cuts(found)
