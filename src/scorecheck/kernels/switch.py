"""The one rule for choosing between NumPy and compiled loops."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from scorecheck.core.arrays import Array

IMPORT_NANOSECONDS = 1e9  # about what it costs to import Numba and load the cached loops
FEWEST_ROWS = 4096  # below this a call is mostly overhead, which compiling does not remove

_forgone = 0.0
_forced: bool | None = None


def use_compiled(rows: int, nanoseconds_saved_per_row: float) -> bool:
    """True once compiled loops would have saved this process as much time as loading them takes.

    That never costs more than about twice the best choice made with hindsight.
    """
    global _forgone
    if _forced is not None:
        return _forced
    if rows < FEWEST_ROWS:
        return False
    _forgone += rows * nanoseconds_saved_per_row  # an update lost to a race only delays the switch
    return _forgone >= IMPORT_NANOSECONDS


def foresee(rows: int) -> None:
    """So many rows are about to be read, so the first need not show that loops would pay."""
    use_compiled(rows, 30)


def is_compiled(rows: int, nanoseconds_saved_per_row: float) -> bool:
    """What ``use_compiled`` would say, for a caller whose other path goes on to ask it."""
    if _forced is not None:
        return _forced
    return _forgone + rows * nanoseconds_saved_per_row >= IMPORT_NANOSECONDS


@contextmanager
def forced(*, compiled: bool) -> Iterator[None]:
    """Take one path in every thread of this process, whatever the size of the work."""
    global _forced
    before, _forced = _forced, compiled
    try:
        yield
    finally:
        _forced = before


def frozen(values: Array, dtype: type | np.dtype | None = None) -> Array:
    """A contiguous, read-only view, so that one compiled version of a loop serves every caller."""
    view: Array = np.require(np.asarray(values, dtype), requirements=("C", "A")).view()
    view.flags.writeable = False
    return view
