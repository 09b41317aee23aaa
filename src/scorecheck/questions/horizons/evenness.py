"""Whether censoring follows the score, which one curve for all rows assumes that it does not.

If it does not, the weights of the known rows add up to all rows among the high scores, and among
the low ones too.
"""

import math
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design import design_of
from scorecheck.design.influence import Influence
from scorecheck.design.intervals import two_sided_p
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.measures.strata import Strata
from scorecheck.questions.horizons.shape import Evenness
from scorecheck.reduce.censoring import Censoring
from scorecheck.reduce.partitions import ByZone
from scorecheck.reduce.rows import Rows


@dataclass(frozen=True, eq=False)
class _OnGap(Influence):
    """On the mean weight of the second side less that of the first."""

    curve: Censoring
    sides: Strata
    means: Floats
    sum_w: Floats

    def of(self, rows: Rows) -> Floats:
        side = self.sides.cells(rows)
        return (self.curve.weight(rows) - self.means[side]) * ([-1, 1] / self.sum_w)[side]


async def evenness(view: View, score: str) -> Evenness | None:
    """The high scores are those that hold about half of the events."""
    tally, curve, axis = *await gather(view.tally(score), view.censoring()), view.axis(score)
    if not len(cells := np.flatnonzero(tally.events[1:]) + 1):
        return None
    below = np.round(np.cumsum(tally.events)[cells - 1] / tally.events.sum(), 9)
    threshold = axis.shown(tally.lowest[cells[np.abs(below - 0.5).argmin()]])
    zones = ByZone(score, (threshold,), axis)
    sides = Strata(zones, zones.names[::-1] if axis.reversed else zones.names)
    known, sum_w = (
        e.sum_w.sum(axis=0) for e in await gather(*map(sides.tally, (view, view.everyone)))
    )
    if not known.all():
        return None
    means = known / sum_w
    variance = await design_of(view.everyone).variance(_OnGap(curve, sides, means, sum_w))
    if not variance.sandwich > 0:
        return None
    p_value = two_sided_p((means[1] - means[0]) / math.sqrt(variance.sandwich), variance.df)
    return Evenness(score=score, threshold=threshold, ratio=means[1] / means[0], p_value=p_value)
