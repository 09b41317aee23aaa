"""Each row's chance of an alert."""

from abc import abstractmethod

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.rows import Rows


class Flags(Cells):
    """Cells whose rows share a chance of an alert. Called on rows, it gives each row's."""

    @property
    @abstractmethod
    def chances(self) -> Floats: ...

    @property
    def counted(self) -> Bools:
        """The cells whose rows can be flagged at all, which those of caught offenders cannot."""
        return np.ones(len(self.chances), bool)

    def __call__(self, rows: Rows) -> Array:
        return self.chances.take(self.cells(rows))


class Sure(Flags):
    """Flags a row or lets it pass, whatever the other rows are."""

    @abstractmethod
    def __call__(self, rows: Rows) -> Bools: ...

    @property
    def chances(self) -> Floats:
        return np.arange(2.0)

    def cells(self, rows: Rows) -> Array:
        return self(rows).astype(np.int64)
