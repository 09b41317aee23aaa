"""Find each score's cell among sorted cuts."""

from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels.keys import as_bits, has_keys
from scorecheck.kernels.switch import frozen, if_at_hand, use_compiled

_MOST_CUTS_UNSORTED = 256  # among more, NumPy's search is faster if the scores are sorted first


class Locator:
    """Sorted, distinct cuts. Scores must have their dtype and hold no NaN.

    Cell 2i holds the scores strictly between cut i - 1 and cut i, cell 2i + 1 those equal to cut
    i, and cell 2k those above the last of k cuts.
    """

    def __init__(self, cuts: Array) -> None:
        self.cuts = cuts
        self._table: Any = None
        self._sieve: Any = None

    def __reduce__(self) -> tuple[type["Locator"], tuple[Array]]:
        return Locator, (self.cuts,)

    def cells(self, scores: Array) -> Ints:
        if len(self.cuts) == 0:
            return np.zeros(len(scores), np.int64)
        if self._use_table(scores):
            from scorecheck.kernels.compiled import lookup

            with if_at_hand():
                cells = np.empty(len(scores), np.int64)
                if len(self.cuts) <= lookup.FEW_CUTS:
                    lookup.compare_with_each(*as_bits(scores), as_bits(self.cuts)[0], cells)
                elif len(self.cuts) <= min(lookup.MOST_SIEVED_CUTS, len(scores) / 2):
                    if self._sieve is None:
                        self._sieve = lookup.build_sieve(self.table())
                    lookup.find_sieved_cells(*as_bits(scores), self.table(), self._sieve, cells)
                else:
                    lookup.find_cells(*as_bits(scores), self.table(), cells)
                return cells
        if len(self.cuts) <= _MOST_CUTS_UNSORTED:
            return self._search(scores)
        cells, order = np.empty(len(scores), np.int64), scores.argsort()
        cells[order] = self._search(scores[order])
        return cells

    def _search(self, scores: Array) -> Ints:
        below = self.cuts.searchsorted(scores).astype(np.int64, copy=False)
        equal: Array = self.cuts.take(below, mode="clip") == scores
        return 2 * below + equal

    def table(self) -> Any:
        """The compiled loops' lookup table, for at least one cut."""
        # No lock, which a fork could inherit held: threads that race build equal tables.
        if self._table is None:
            from scorecheck.kernels.compiled import lookup

            self._table = lookup.build_table(*as_bits(self.cuts))
        return self._table

    def _use_table(self, scores: Array) -> bool:
        if scores.dtype.newbyteorder("=") != self.cuts.dtype.newbyteorder("="):
            raise TypeError(f"Scores of {scores.dtype} cannot meet cuts of {self.cuts.dtype}.")
        return has_keys(scores) and use_compiled(len(scores), 10 * len(self.cuts).bit_length())


class CellCounter:
    """Counts rows into a ``Locator``'s cells without listing each row's cell. Always compiled.

    ``keys`` are those of at least one cut, and ``rows`` is about how many will be counted in all.
    Threads may share one counter.
    """

    def __init__(self, keys: Ints, rows: int) -> None:
        from scorecheck.kernels.compiled import lookup

        self._cells = 2 * len(keys) + 1
        self._table = lookup.build_table(frozen(keys), 0)
        is_sparse = len(keys) <= min(lookup.MOST_SIEVED_CUTS, rows / 20)
        self._sieve = lookup.build_sieve(self._table) if is_sparse else None

    def count(self, bits: Array, magnitude: int, skip: Bools, weights: Floats | None) -> Array:
        """Each cell's rows or weight, leaving out skipped rows. ``as_bits`` gives the scores."""
        from scorecheck.kernels.compiled import lookup

        if len(skip) != len(bits) or (weights is not None and len(weights) != len(bits)):
            raise ValueError("There must be one flag and one weight for each score.")
        sums: Array = np.zeros(self._cells, np.int64 if weights is None else np.float64)
        skip, done = frozen(skip), 0
        if weights is not None:
            weights = frozen(weights)
        elif self._sieve is not None:
            done = lookup.sieve_cells(bits, magnitude, self._table, self._sieve, skip, sums)
        if done < len(bits):
            lookup.count_cells(bits[done:], magnitude, self._table, skip[done:], weights, sums)
        return sums
