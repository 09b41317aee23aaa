"""The bands of a reference's scores in which PSI counts."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.engine.view import View
from scorecheck.reduce.cuts import Cuts, distinct
from scorecheck.reduce.landmarks import SampleScores
from scorecheck.reduce.tally import Tally

BANDS = 10
# A value is a tie if it holds this share of the weight, or is one of so few. With fewer rows than
# the least it may have come twice by chance, and would then seem to fade in any other sample.
_HEAVY_TIE, _FEW_VALUES, _LEAST_TIED_ROWS = 0.05, 50, 5
_LEAST_ROWS_BESIDE_TIES = 20  # for each band of the other values


@dataclass(frozen=True, eq=False)
class ScoreBands:
    """A band begins at each inner score of ``starts``, and another just above each of ``ties``,
    which are among them. So a tie has a band to itself, and no row can leave it unseen."""

    starts: Array
    ties: Array

    def __len__(self) -> int:
        return len(self.starts) + len(self.ties) + 1

    def members(self, lowest: Array) -> Bools:
        """By band and cell, from the lowest scores of cells that are divided at the starts."""
        band = self.starts.searchsorted(lowest, "right") + self.ties.searchsorted(lowest)
        members: Bools = band == np.arange(len(self))[:, None]
        return members


async def banded_tally(view: View, score: str) -> tuple[ScoreBands, Tally]:
    """The bands of these rows, and a tally that is divided at least at their starts."""
    landmarks = await view.run(SampleScores(score))
    while True:
        tally = await view.tally_at(score, Cuts(landmarks))
        sum_w, rows = tally.sum_w.sum(axis=0), tally.rows.sum(axis=0)
        tied = ties_among(sum_w, rows)
        # A heavy cell between two landmarks hides a tie that the sample passed over.
        hidden = np.flatnonzero(tied & ~np.isin(tally.lowest, landmarks))
        if not len(hidden):
            return bands_from(tally.lowest, sum_w, rows, tied), tally
        ends = [*tally.lowest, None]
        more = await view.run(SampleScores(score, tuple((ends[e], ends[e + 1]) for e in hidden)))
        landmarks = distinct(np.concatenate([landmarks, more]))


def ties_among(sum_w: Floats, rows: Floats) -> Bools:
    """Which of some distinct values get a band to themselves."""
    heavy = (sum_w / sum_w.sum()).round(12) >= _HEAVY_TIE
    tied: Bools = (rows >= _LEAST_TIED_ROWS) & (heavy | (len(sum_w) <= _FEW_VALUES))
    return tied


def bands_from(lowest: Array, sum_w: Floats, rows: Floats, tied: Bools) -> ScoreBands:
    """The tied cells, and the tenths of the others, or each of them if they are no more."""
    count = min(int(rows[~tied].sum()) // _LEAST_ROWS_BESIDE_TIES, BANDS) if tied.any() else BANDS
    others = np.flatnonzero(~tied)
    firsts = others[1:] if len(others) <= BANDS else _equal_weight(sum_w * ~tied, count)
    firsts = np.union1d(firsts[~tied[firsts - 1]], np.flatnonzero(tied))
    return ScoreBands(lowest[firsts], lowest[tied])


def _equal_weight(sum_w: Floats, count: int) -> Ints:
    """The cells at which to start bands, after the first. A cell is never divided."""
    used = np.flatnonzero(sum_w)
    if len(used) < 2 or count < 2:
        return used[:0]
    below = np.cumsum(sum_w[used])[:-1] / sum_w.sum()
    distances = np.abs(below - np.arange(1, count)[:, None] / count).round(12)
    starts: Ints = used[1:][np.unique(distances.argmin(axis=1))]
    return starts
