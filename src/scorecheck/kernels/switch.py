"""The one rule for choosing between NumPy and compiled loops.

Loading the loops has a price, and compiling them a larger one. Each is paid only once NumPy has
lost as much, which never costs more than about twice the best choice made with hindsight.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.version import __version__

IMPORT_NANOSECONDS = 1e9  # about what it costs to import Numba and load the cached loops
COMPILE_NANOSECONDS = 6e9  # and to compile those of one task
REPORTS_WITHOUT = 2  # so many processes' reports do without a loop, and the next compiles it
FEWEST_ROWS = 4096  # below this a call is mostly overhead, which compiling does not remove

# There is no lock, which a fork could inherit held. An update lost to a race only delays a switch.
_forgone = 0.0
_forced: bool | None = None
_may_compile = False
_is_lacking = False  # whether a loop was wanted and not found
_cache: Path | None = None  # where it would be saved
_forgone_when_lacking = 0.0
_reports = 0  # under way
_is_marked = False
_has_twin = ContextVar("has_twin", default=False)


class _NotCompiled(Exception):
    """A loop is not in the cache, and its twin in NumPy should do the work."""


def use_compiled(rows: int, nanoseconds_saved_per_row: float) -> bool:
    """Whether to try a compiled loop, under ``if_at_hand``."""
    global _forgone, _may_compile
    if _forced is not None:
        return _forced
    if rows < FEWEST_ROWS:
        return False
    # Only earlier calls count toward compiling, so that no single one sets it off.
    if _is_lacking and _forgone - _forgone_when_lacking >= COMPILE_NANOSECONDS:
        _may_compile = True
    _forgone += rows * nanoseconds_saved_per_row
    return is_compiled(0, 0)


def foresee(rows: int) -> None:
    """So many rows are about to be read, so the first need not show that loops would pay."""
    global _forgone
    if not _is_lacking:
        _forgone += 30 * rows


def is_compiled(rows: int, nanoseconds_saved_per_row: float) -> bool:
    """What ``use_compiled`` would say, for a caller whose other path goes on to ask it."""
    if _forced is not None:
        return _forced
    if _is_lacking and not _may_compile:
        return False
    return _forgone + rows * nanoseconds_saved_per_row >= IMPORT_NANOSECONDS


class if_at_hand:
    """Leave the block at a loop that is not cached, nor yet worth compiling. NumPy's twin follows
    the block, and must not depend on anything that it changed."""

    def __enter__(self) -> None:
        self._token = _has_twin.set(True)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        _has_twin.reset(self._token)
        return kind is _NotCompiled


def before_compiling(cache: str | None) -> None:
    """Numba found no such loop in its cache, or has no cache. Stop it, unless compiling is due."""
    global _is_lacking, _cache, _forgone_when_lacking
    if _forced or not _has_twin.get() or os.environ.get("SCORECHECK_COMPILE") == "1":
        return
    if not _is_lacking:
        _cache = Path(cache) if cache else None
        _forgone_when_lacking, _is_lacking = _forgone, True
    _settle_for_reports()
    if not _may_compile:
        raise _NotCompiled


@contextmanager
def reporting() -> Iterator[None]:
    """Around a whole report. One may lose too little to pay for compiling, but they add up."""
    global _reports
    _reports += 1
    try:
        _settle_for_reports()
        yield
    finally:
        _reports -= 1


def _settle_for_reports() -> None:
    """Leave a mark beside the cache for this process, and compile if enough others have."""
    global _may_compile, _is_marked
    if not (_reports and _cache) or _is_marked:
        return
    _is_marked = True
    with suppress(OSError), (_cache / f"lacked-{__version__}").open("ab") as marks:
        if marks.tell() >= REPORTS_WITHOUT:
            _may_compile = True
        else:
            marks.write(b".")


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
    view: Array = np.asarray(values, dtype, order="C")
    view = view.view() if view.flags.aligned else view.copy()
    view.setflags(write=False)
    return view
