"""Share out work that holds the GIL among forked copies of the command's own process."""

import os
import pickle
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")

_owned: set[int] = set()


def own_this_process() -> None:
    """No other program's threads run in it, so none can hold a lock that a copy would need."""
    _owned.add(os.getpid())


def is_own_process() -> bool:
    return os.getpid() in _owned


def map_in_copies(function: Callable[[T], U], items: Sequence[T], processes: int) -> list[U]:
    """Like ``map``, for a function without effects. What a copy fails to do is done here."""
    may_fork = is_own_process() and hasattr(os, "memfd_create")  # not on macOS
    count = min(processes, len(items)) if may_fork else 1
    done: dict[int, U] = {}

    def share(first: int) -> dict[int, U]:
        return {at: function(items[at]) for at in range(first, len(items), count)}

    with ExitStack() as stack:
        copies = []
        with suppress(OSError):
            for first in range(1, count):
                # No pipe, at which a copy could wait for ever.
                answer = stack.enter_context(os.fdopen(os.memfd_create("answer"), "w+b"))
                if not (copy := os.fork()):
                    try:
                        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
                        pickle.dump(share(first), answer)
                        answer.flush()
                        os._exit(0)
                    finally:
                        os._exit(1)
                copies.append((copy, answer))
        if copies:
            done = share(0)
        for copy, answer in copies:
            if os.waitpid(copy, 0)[1] == 0:
                answer.seek(0)
                done |= pickle.load(answer)
    return [done[at] if at in done else function(each) for at, each in enumerate(items)]
