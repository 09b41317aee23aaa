"""How long offenders wait to be caught, where some records end first."""

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.design.proportions import effective_size, wilson_limits

_MOST_STEPS = 100


def caught_by_day(
    days: Floats, caught: Bools, weight: Floats, cluster: Ints, level: float
) -> dict[str, Array]:
    """One minus Kaplan and Meier's curve, from the days to each alert or to the end of the record.

    Its limits are Wilson's, on the size that gives the variance of its influence. That is
    Greenwood's for equal, independent offenders.
    """
    moments, at = np.unique(np.append(days, 0.0), return_inverse=True)
    at, unit = at[:-1], np.unique(cluster, return_inverse=True)[1]
    weight = weight / weight.max(initial=0)
    found = np.bincount(at, weight * caught, len(moments))
    ended = np.bincount(at, weight * ~caught, len(moments))
    waiting = np.cumsum((found + ended)[::-1])[::-1]
    spared = np.append(waiting[1:], 0) + ended
    # Where nobody is spared the curve has reached 1, and has no variance left.
    inverse = np.divide(1, spared, out=np.zeros(len(moments)), where=spared > 0)
    hazard = np.divide(found, waiting, out=np.zeros(len(moments)), where=found > 0)
    share, pull = 1 - np.cumprod(1 - hazard.clip(0, 1)), np.cumsum(hazard * inverse)
    steps = np.unique([0, *np.flatnonzero(found), len(moments) - 1])
    steps = steps[np.unique(np.linspace(0, len(steps) - 1, _MOST_STEPS).round().astype(int))]
    limits, followed = [], []
    for step in steps if len(days) else ():
        size = effective_size(np.bincount(unit, weight * ((at >= step) | caught)))
        influence = (caught & (at <= step)) * inverse[at] - pull[np.minimum(at, step)]
        square = np.square(np.bincount(unit, weight * influence)).sum()
        if square > 0 and 0 < share[step] < 1:
            size = min(share[step] / (1 - share[step]) / square, effective_size(weight))
        limits.append(wilson_limits(share[step], size, level))
        followed.append(np.count_nonzero(at >= step))
    (low, high), steps = np.reshape(limits, (-1, 2)).T, steps[: len(limits)]
    return {
        "days": moments[steps],
        "caught": share[steps],
        "low": low,
        "high": high,
        "followed": np.array(followed),
    }
