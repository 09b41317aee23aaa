"""Exact quantiles of a score without holding every row: the grid says where to look."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.measures.band_sums import edges_from_scores
from scorecheck.questions.calibration.edges import (
    cells_at_shares,
    quantile_cells,
    shares_around_ties,
)
from scorecheck.questions.calibration.grid import SumOnGrid, log_odds_grid
from scorecheck.questions.calibration.values import few_values
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import Tally, distinct_within


@dataclass(frozen=True)
class ListScoresInCells(Pass[Array]):
    """The distinct scores in some cells of a grid."""

    score: str
    limit: int
    grid: SumOnGrid
    cells: tuple[int, ...]

    def run(self, rows: Rows) -> Array:
        wanted = np.isin(self.grid.locate(rows)[0], self.cells, kind="table")
        return self.merge([rows.scores[self.score][wanted]])

    def merge(self, parts: Sequence[Array]) -> Array:
        return distinct_within(np.concatenate(parts), self.limit, self.score)


async def equal_count(view: View, score: str, groups: int) -> tuple[float, ...]:
    """Edges at quantiles. Ties are never split, and do not use up the other rows' bands."""
    axis = view.axis(score)
    grid, totals, values = await gather(
        log_odds_grid(view, score), view.totals(), few_values(view, score)
    )
    if values is not None and len(values) <= groups:
        return (0.0, *edges_from_scores(values[:-1], axis), 1.0)

    async def divided(choose: Callable[[Floats], Ints]) -> tuple[Tally, Ints]:
        held = np.flatnonzero(grid.cell_sum_w)
        cells = tuple(held[choose(grid.cell_sum_w[held])].tolist())
        limit, summing = view.options.max_items, SumOnGrid.over(score, axis)
        listed = await view.run_unshared(ListScoresInCells(score, limit, summing, cells))
        tally = await view.tally_at(score, Cuts(listed))
        return tally, choose(tally.sum_w.sum(axis=0))

    tally, ends = await divided(lambda sum_w: quantile_cells(sum_w, totals.rows, groups)[0])
    sum_w, rows = tally.sum_w.sum(axis=0), tally.rows.sum(axis=0)
    shares = shares_around_ties(sum_w, rows, groups, enough=groups // 2 + 1)
    if shares is not None and len(shares):
        tally, ends = await divided(lambda sum_w: cells_at_shares(sum_w, shares))
    return (0.0, *edges_from_scores(tally.lowest[ends[ends < len(tally) - 1]], axis), 1.0)
