"""Rows of like scores, among which censoring is estimated together."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, ScoreCells


@dataclass(frozen=True, eq=False)
class ScoreStrata(Cells):
    """A row's index is the sum of the ``points`` of its band of each score, and a new stratum
    begins at each of the ``edges``. Without scores, all rows are one stratum."""

    bands: tuple[ScoreCells, ...]
    points: tuple[Ints, ...]
    edges: Ints

    def __len__(self) -> int:
        return len(self.edges) + 1

    def index(self, rows: Rows) -> Ints:
        found = np.zeros(len(rows), np.int64)
        for bands, points in zip(self.bands, self.points, strict=True):
            found += points.take(bands.cells(rows))
        return found

    def cells(self, rows: Rows) -> Array:
        return rows.once(self, lambda: self.edges.searchsorted(self.index(rows), "right"))


POOLED = ScoreStrata((), (), np.zeros(0, np.int64))


def even_edges(sum_w: Floats, parts: int) -> Ints:
    """The cells at which a new part begins, from each class's Σw by cell. The parts share out
    the rows and the events alike, so they are narrow where a rare event's risk climbs."""
    used = np.flatnonzero(sum_w.sum(axis=0))
    if len(used) <= parts:
        return used[1:]
    rows, events = sum_w.sum(axis=0)[used], sum_w[EVENT, used]
    shares = rows / rows.sum() + events / (events.sum() or 1)
    middles = (np.cumsum(shares) - shares / 2) / shares.sum()
    # Rounded, so that the order in which weights were added moves no edge.
    return np.asarray(used[1:][np.diff(np.floor(np.round(middles * parts, 9))) > 0])
