"""Runs many questions together, so that they share each reading of the data.

A question is a coroutine that awaits passes. The planner advances every question until all are
waiting, reads the data once for everything that they wait on, and repeats. No event loop is
involved: ``await`` only marks where a question needs the rows.
"""

import gc
import threading
from collections import deque
from collections.abc import (
    Callable,
    Collection,
    Coroutine,
    Generator,
    Hashable,
    Iterable,
    Mapping,
    Sequence,
)
from typing import Any, Generic, TypeAlias, TypeVar, overload

from scorecheck.reduce.scan import Job
from scorecheck.system.copies import is_own_process

T = TypeVar("T")
K = TypeVar("K")
A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")

Plan: TypeAlias = Coroutine[Any, Any, T]


class _Task(Generic[T]):
    """A plan that waits, or a pass to run. Awaiting it gives its result."""

    __slots__ = ("done", "plan", "result", "waiters", "waiting_on")

    def __init__(self, plan: Plan[T] | None = None) -> None:
        self.plan = plan
        self.done = False
        self.result: Any = None
        self.waiters: list[_Task[Any]] = []
        self.waiting_on = 0

    def __await__(self) -> Generator[Any, None, T]:
        if not self.done:
            yield (self,)
        result: T = self.result
        return result

    def advance(self) -> None:
        """Until the plan ends, or waits."""
        assert self.plan is not None
        try:
            self.wait_for(self.plan.send(None))
        except StopIteration as stop:
            self.done, self.result, self.plan = True, stop.value, None

    def wait_for(self, others: Collection["_Task[Any]"]) -> None:
        self.waiting_on = len(others)
        for each in others:
            each.waiters.append(self)


class _All:
    """Most plans find all that they need known already, and never become a task."""

    def __init__(self, plans: Iterable[Plan[Any]]) -> None:
        self.unstarted: list[Plan[Any]] = []
        self.unstarted.extend(plans)

    def __await__(self) -> Generator[Any, None, list[Any]]:
        results: list[Any] = []
        tasks: dict[int, _Task[Any]] = {}
        plans = self.unstarted
        plans.reverse()
        try:
            while plans:
                try:
                    awaited = (plan := plans.pop()).send(None)
                except StopIteration as stop:
                    results.append(stop.value)
                else:
                    task = tasks[len(results)] = _Task(plan)
                    task.wait_for(awaited)
                    results.append(None)
        except BaseException:
            self.__del__()
            raise
        if tasks:
            yield tasks.values()
        for position, task in tasks.items():
            results[position] = task.result
        return results

    def __del__(self) -> None:
        for plan in self.unstarted:  # after an error, Python would warn that it was never awaited
            plan.close()


def gather_all(plans: Iterable[Plan[T]]) -> Plan[list[T]]:
    """Run plans side by side. Awaited one after another, each would cost its own readings."""
    return _wait(_All(plans), list)  # made at once, while a generator's loop variables are current


async def _wait(plans: _All, shape: Callable[[list[Any]], T]) -> T:
    return shape(await plans)


def gather_by(plans: Mapping[K, Plan[T]]) -> Plan[dict[K, T]]:
    return gather_into(dict, plans)


def gather_into(make: Callable[[dict[K, T]], A], plans: Mapping[K, Plan[T]]) -> Plan[A]:
    keys = list(plans)
    return _wait(_All(plans.values()), lambda results: make(dict(zip(keys, results, strict=True))))


@overload
def gather(a: Plan[A], b: Plan[B], /) -> Plan[tuple[A, B]]: ...
@overload
def gather(a: Plan[A], b: Plan[B], c: Plan[C], /) -> Plan[tuple[A, B, C]]: ...
@overload
def gather(a: Plan[A], b: Plan[B], c: Plan[C], d: Plan[D], /) -> Plan[tuple[A, B, C, D]]: ...
@overload
def gather(
    a: Plan[A], b: Plan[B], c: Plan[C], d: Plan[D], e: Plan[E], /
) -> Plan[tuple[A, B, C, D, E]]: ...
def gather(*plans: Plan[Any]) -> Plan[tuple[Any, ...]]:
    return _wait(_All(plans), tuple)


async def given(value: T) -> T:
    """A plan whose answer is already known, to stand among others in a ``gather``."""
    return value


class Planner:
    """An error in any plan ends the whole run; do not catch one across an ``await``."""

    def __init__(self, read: Callable[[Sequence[Job]], Sequence[Any]]) -> None:
        self._read = read
        # Many parts keep a million objects waiting, which Python's collector searches in vain for
        # a third of the time. It may rest only where the readings are too short to need it.
        self.rests_collector = False
        self._memo: dict[Hashable, _Task[Any]] = {}
        self._reads: list[tuple[Job, _Task[Any]]] = []
        self._lock = threading.RLock()
        self._is_running = False

    async def run_pass(self, job: Job) -> Any:
        task: _Task[Any] = _Task()
        self._reads.append((job, task))
        return await task

    async def once(self, key: Hashable, start: Callable[[], Plan[T]]) -> T:
        """The result of a plan that is run only for the first to ask."""
        if (task := self._memo.get(key)) is None:
            (task := _Task(start())).advance()
            self._memo[key] = task
        result: T = task.result if task.done else await task
        return result

    def remember(self, key: Hashable, result: object) -> None:
        self._memo[key] = task = _Task[Any]()
        task.done, task.result = True, result

    def known(self, key: Hashable) -> Any:
        """A result that is there already, or None."""
        return self._memo[key].result if key in self._memo else None

    def answer(self, plan: Plan[T], *, forget: bool = False) -> T:
        """With ``forget``, nothing that it computes is kept for later plans."""
        root = _Task(plan)
        with self._lock:
            assert not self._is_running, "a plan must await what it needs"
            self._is_running, kept = True, len(self._memo)
            if rested := self.rests_collector and gc.isenabled():
                gc.disable()
            try:
                root.advance()
                while self._reads:
                    self._read_for_all()
            finally:
                self._is_running = False
                if rested:
                    if is_own_process():  # the command needs its results until it ends
                        gc.freeze()
                    gc.enable()
                while forget and len(self._memo) > kept:
                    self._memo.popitem()
                if not root.done:
                    self._reads = []
                    self._memo = {key: task for key, task in self._memo.items() if task.done}
        assert root.done, "plans wait on each other"
        result: T = root.result
        return result

    def _read_for_all(self) -> None:
        """Then advance each plan until it waits again."""
        jobs, finished = [job for job, _ in self._reads], deque(task for _, task in self._reads)
        self._reads = []
        for task, result in zip(finished, self._read(jobs), strict=True):
            task.done, task.result = True, result
        del jobs, task, result
        while finished:
            waiters = finished.popleft().waiters
            for waiter in waiters:
                waiter.waiting_on -= 1
                if not waiter.waiting_on:
                    waiter.advance()
                    if waiter.done:
                        finished.appendleft(waiter)
            waiters.clear()
