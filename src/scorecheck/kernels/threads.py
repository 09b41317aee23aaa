"""Share one array's rows among threads."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from scorecheck.options.reading import default_threads

T = TypeVar("T")
U = TypeVar("U")

ROWS_PER_THREAD = 200_000  # fewer would not repay starting a thread


def threads_for(rows: int) -> int:
    most = rows // ROWS_PER_THREAD
    return min(default_threads(), most) if most > 1 else 1


def map_slices(function: Callable[[slice], T], rows: int) -> list[T]:
    """Run a function on one slice of the rows for each thread. Results come in row order."""
    return map_parts(function, slices_for(rows))


def slices_for(rows: int) -> list[slice]:
    if (threads := threads_for(rows)) == 1:
        return [slice(None)]
    step = -(-rows // threads)
    return [slice(at, at + step) for at in range(0, rows, step)]


def map_parts(function: Callable[[U], T], parts: Sequence[U]) -> list[T]:
    """Run a function on one or more parts, each on a thread of its own."""
    if len(parts) == 1:
        return [function(parts[0])]
    return run_all([partial(function, each) for each in parts])


def run_all(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Run two or more jobs at once, the first on this thread."""
    from concurrent.futures import ThreadPoolExecutor

    # A pool for each call leaves no thread behind for a fork to lose.
    with ThreadPoolExecutor(len(jobs) - 1) as pool:
        others = [pool.submit(copy_context().run, job) for job in jobs[1:]]
        return [jobs[0](), *(each.result() for each in others)]
