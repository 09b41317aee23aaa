"""Keep a forked process from waiting for threads that it has lost."""

import os
import sys
from contextlib import ContextDecorator, suppress
from pathlib import Path
from threading import RLock, Thread

from scorecheck.errors import InputError

_PATIENCE_SECONDS = 3.0  # for a trial that takes milliseconds
_FORKED_WITHOUT_EXEC = 0x40  # among a process's flags in Linux

_IMPORTED_BY = os.getpid()
_trusted: set[int] = set()
_trials: dict[int, Thread] = {}


class ProcessLock(ContextDecorator):
    """A lasting lock for which a fork waits, so that the child starts from no half-done work."""

    def __init__(self) -> None:
        self._lock = lock = RLock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
            )

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


def check_polars() -> None:
    """Call before Polars computes. Making a frame of arrays, or an array of numbers, is safe.

    Polars cannot say whether its threads had started before the fork, so they are given a trial.
    """
    if (process := os.getpid()) in _trusted:
        return
    if "polars" in sys.modules and _is_forked():
        if process not in _trials:
            trial = Thread(target=_try_polars, daemon=True)
            trial.start()
            trial.join(_PATIENCE_SECONDS)
            _trials[process] = trial
        if _trials[process].is_alive():
            raise InputError(
                "This process was forked from one that had used Polars, whose threads do not "
                "survive a fork. Files, text and queries need them. Start the workers with "
                'multiprocessing.get_context("spawn"), or pass arrays of numbers.'
            )
    trust_this_process()


def trust_this_process() -> None:
    _trusted.add(os.getpid())


def _is_forked() -> bool:
    with suppress(OSError):  # the fork may have come before this module was imported
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
        if int(flags) & _FORKED_WITHOUT_EXEC:
            return True
    return os.getpid() != _IMPORTED_BY


def _try_polars() -> None:
    """A query on each of its engines, which have separate threads."""
    import polars as pl

    query = pl.LazyFrame({"a": [2, 1, 2]}).group_by("a").len()
    query.collect(engine="in-memory")
    query.collect(engine="streaming")
