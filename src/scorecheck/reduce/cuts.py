"""Scores at which rows are divided into cells."""

from functools import cached_property
from hashlib import blake2b

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.kernels.locate import Locator


class Cuts:
    """Sorted, distinct values. Equal cuts compare equal, so passes that share them share work.

    With k cuts there are 2k + 1 cells: cell 2i + 1 holds what equals cut i, and the even cells
    hold what lies below, between and above them.
    """

    def __init__(self, values: Array) -> None:
        self.values = values
        self.locator = Locator(values)

    @property
    def cell_count(self) -> int:
        return 2 * len(self.values) + 1

    @cached_property
    def _digest(self) -> tuple[str, bytes]:
        content = np.ascontiguousarray(self.values).data
        return self.values.dtype.str, blake2b(content, digest_size=16).digest()

    def __hash__(self) -> int:
        return hash(self._digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cuts) and self._digest == other._digest


def distinct(values: Array) -> Array:
    """The distinct values in order, with -0.0 as 0.0."""
    ordered = np.sort(values)
    first = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    kept: Array = ordered[first] + ordered.dtype.type(0)
    return kept
