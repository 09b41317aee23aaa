"""A view's censoring, and the strata within which it is estimated.

Rows that are alike in their chance of being censored can stand for one another, whatever else
they differ in. One score gives such strata by itself. Several are first joined into the index that
best predicts censoring, so that one set of weights is right for them all.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.engine.planner import gather_all
from scorecheck.kernels.sums import sum_by
from scorecheck.reduce.censoring import CENSORED, Censoring, Endings, ListEndings
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.score_strata import POOLED, ScoreStrata, even_edges
from scorecheck.reduce.tally import ScoreCells, Tally

if TYPE_CHECKING:
    from scorecheck.engine.view import View

_LEAST_ROWS, _MOST_STRATA = 30, 100
_BANDS_IN_A_STRATUM, _STRATA_TO_A_KNOT, _MOST_KNOTS = 8, 4, 9
_INDEX_POINTS = 2048
_LEAST_STEPS = 16  # of time, for each stratum: more rows need finer steps too


async def estimate_censoring(view: "View", listing: ListEndings, pooled: Endings) -> Censoring:
    """``view`` has the censored rows too, and ``pooled`` is what ``listing`` found in it."""
    if (count := len(strata := await _strata(view, pooled))) == 1:
        return Censoring.of(pooled)
    most = min(max(2 * listing.most // count, _LEAST_STEPS * count), listing.most)
    most = most if pooled.step else min(most, len(pooled.times))
    return Censoring.of(await view.run_unshared(replace(listing, most=most, strata=strata)), strata)


async def _strata(view: "View", endings: Endings) -> ScoreStrata:
    """About n^(1/3) strata. They narrow as the rows grow, since the bias from dependent censoring
    within one must stay small beside the standard error."""
    rows = int(endings.rows[:-1].sum())
    count = min(round(rows ** (1 / 3)), rows // _LEAST_ROWS, _MOST_STRATA)
    if view.options.censoring == "pooled" or count < 2 or not endings.rows[CENSORED]:
        return POOLED
    tallies = await gather_all(map(view.tally, sorted(view.scores)))
    if len(tallies) == 1:
        bands = _in_bands(tallies[0], count)
        places = np.arange(len(bands))
        return ScoreStrata((ScoreCells(bands.score, bands.starts),), (places,), places[1:])
    banded = [_in_bands(each, count * _BANDS_IN_A_STRATUM) for each in tallies]
    knots = min(2 + count // _STRATA_TO_A_KNOT, _MOST_KNOTS)
    fitting = _FitHazard(
        tuple(ScoreCells(each.score, each.starts) for each in banded),
        tuple(_hinges(each, knots) for each in banded),
        Censoring.of(endings),
    )
    index = ScoreStrata(
        fitting.bands, fitting.points(await view.run_unshared(fitting)), POOLED.edges
    )
    return replace(index, edges=even_edges(await view.run_unshared(_SumByIndex(index)), count))


def _in_bands(tally: Tally, count: int) -> Tally:
    return tally.merged(even_edges(tally.sum_w, count))


def _hinges(bands: Tally, knots: int) -> Floats:
    """For each band, the basis of a linear spline in the normal score of its rank."""
    shares = bands.sum_w.sum(axis=0) / bands.sum_w.sum()
    ranks = (np.cumsum(shares) - shares / 2).clip(1e-6, 1 - 1e-6)
    normal = np.array(list(map(NormalDist().inv_cdf, ranks)))
    starts = np.linspace(normal[0], normal[-1], knots)[:-1]
    return np.asarray(np.maximum(normal[:, None] - starts, 0))


@dataclass(frozen=True, eq=False)
class _FitHazard(Pass[Floats]):
    """The normal equations of a row's hazard of censoring, as a multiple of the ``pooled`` one."""

    bands: tuple[ScoreCells, ...]
    terms: tuple[Floats, ...]
    pooled: Censoring

    def run(self, rows: Rows) -> Floats:
        own = (each[bands.cells(rows)] for bands, each in zip(self.bands, self.terms, strict=True))
        design = np.column_stack([np.ones(len(rows)), *own])
        amounts = np.column_stack(
            [design * self.pooled.exposure(rows)[:, None], rows.ending == CENSORED]
        )
        return np.asarray(rows.weighed(design.T) / rows.unit @ amounts)

    def points(self, sums: Floats) -> tuple[Ints, ...]:
        """Whole numbers, so that a row's index does not depend on the order of any sum."""
        fitted = np.linalg.lstsq(sums[:, :-1], sums[:, -1], rcond=1e-9)[0][1:]
        slopes = np.split(fitted, len(self.terms))
        hazards = [terms @ each for terms, each in zip(self.terms, slopes, strict=True)]
        step = max(sum(map(np.ptp, hazards)), 1e-6) / _INDEX_POINTS
        return tuple(np.round((each - each.min()) / step).astype(np.int64) for each in hazards)


@dataclass(frozen=True, eq=False)
class _SumByIndex(Pass[Floats]):
    strata: ScoreStrata

    def run(self, rows: Rows) -> Floats:
        size = sum(int(each.max()) for each in self.strata.points) + 1
        index = self.strata.index(rows) + rows.event * size
        return sum_by(index, rows.sum_w, 2 * size).reshape(2, -1)
