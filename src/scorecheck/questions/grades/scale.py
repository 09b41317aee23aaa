"""The rating scale: which grades there are, from the safest on."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design.influence import Influence, Probability
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View, shared
from scorecheck.measures.strata import Strata
from scorecheck.reduce.partitions import ByColumn
from scorecheck.reduce.rows import Rows

_LARGEST = 1e150  # stands for an infinite score in a mean


@dataclass(frozen=True)
class _Score(Influence):
    score: str

    def of(self, rows: Rows) -> Floats:
        return rows.scores[self.score].astype(np.float64).clip(-_LARGEST, _LARGEST)


@shared
async def rating_scale(view: View, score: str) -> Strata:
    """A given order keeps its empty grades. Equal mean scores leave grades in order of name."""
    view, column = view.everyone, view.dataset.layout.grade_of(score)
    assert column is not None
    if order := view.options.grade_order:
        return Strata(ByColumn(column), tuple(order))
    named = Strata(ByColumn(column), tuple(await view.parts(ByColumn(column))))
    amount = _Score(score) if view.axis(score).not_probability else Probability(score)
    totals, tally = await gather(named.totals(view, amount), named.tally(view))
    means = [float(f"{each:.12g}") for each in totals.sum(axis=0) / tally.sum_w.sum(axis=0)]
    return Strata(named.partition, tuple(named.names[i] for i in np.argsort(means, kind="stable")))
