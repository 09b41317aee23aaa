"""The rising step function that best fits the event rate (pool adjacent violators)."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats, Ints

_MOST_ROUNDS = 64
_TIE = 1 - 1e-12  # rates this close are equal, in whatever order their weights were added


@dataclass(frozen=True, eq=False)
class Isotonic:
    """Blocks of cells with strictly rising rates. ``sum_w`` is (2, blocks), non-events first."""

    first_cells: Ints
    sum_w: Floats
    cells: int

    @property
    def rates(self) -> Floats:
        rates: Floats = self.sum_w[1] / self.sum_w.sum(axis=0)
        return rates

    @property
    def fitted(self) -> Floats:
        """The rate of each cell. An empty cell takes that of the block below, or the lowest."""
        return np.repeat(self.rates, np.diff(self.first_cells[1:], prepend=0, append=self.cells))


def fit_isotonic(sum_w: Floats) -> Isotonic:
    """Fit to sums of weights shaped like ``tally.sum_w``. Cells may be empty, though not all of
    them."""
    total = sum_w[0] + sum_w[1]
    first = np.flatnonzero(total)
    first = first[block_starts(sum_w[1, first], total[first])]
    return Isotonic(first, np.add.reduceat(sum_w, first, axis=1), sum_w.shape[1])


def block_starts(events: Floats, total: Floats) -> Ints:
    """Where each block starts, among cells with a positive total.

    Each round pools every falling run at once. Few rounds are needed unless one heavy cell eats
    a long rising run, which is left to SciPy: its optimizers are slow to import.
    """
    first = np.arange(len(total))
    for _ in range(_MOST_ROUNDS):
        rates = events / total
        rising = np.concatenate([[True], rates[1:] * _TIE > rates[:-1]])
        if rising.all():
            return first
        first, block = first[np.flatnonzero(rising)], rising.cumsum()
        events, total = (np.asarray(np.bincount(block, e)[1:], float) for e in (events, total))
    from scipy.optimize import isotonic_regression

    blocks = isotonic_regression(events / total, weights=total / total.max()).blocks
    starts: Ints = first[blocks[:-1]]
    return starts
