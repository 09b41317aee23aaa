"""The events that a score expects of all rows, the censored ones too."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design import design_of
from scorecheck.design.influence import Influence
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.kernels.sums import moments_by
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows


@dataclass(frozen=True, eq=False)
class AllRows:
    """``sums`` has each band's Σw and expected events. ``variance`` is that of all events minus
    their prediction, scaled to the same total, in ``Rows.unit``."""

    sums: Floats
    variance: Variance


@dataclass(frozen=True)
class _SumExpected(Pass[Floats]):
    probability: Influence
    division: Cells | None
    bands: int

    def run(self, rows: Rows) -> Floats:
        band = self.division.cells(rows) if self.division else np.zeros(len(rows), np.int64)
        return moments_by(band, self.probability.of(rows), rows.sum_w, self.bands)[:2]


async def all_rows(
    view: View, probability: Influence, division: Cells | None, bands: int
) -> AllRows:
    design = design_of(view)
    sums, totals, outcome = await gather(
        view.everyone.run_unshared(_SumExpected(probability, division, bands)),
        view.totals(),
        design.outcome(through_curve=True),
    )
    events, expected = totals.events.sum_w, float(sums[1].sum())
    residual = outcome - probability * (events / expected if events < 1e100 * expected else 0.0)
    variance = await view.once(
        (AllRows, probability), lambda: design.variance(residual * (1 / view.unit))
    )
    return AllRows(sums, variance)
