"""Runs many questions together, so that they share each reading of the data.

A question is a coroutine that awaits passes. The planner advances every question until all are
waiting, reads the data once for everything that they wait on, and repeats. No event loop is
involved: ``await`` only marks where a question needs the rows.
"""

import gc
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Generator, Hashable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeAlias, TypeVar, overload

from scorecheck.reduce.scan import Job

T = TypeVar("T")
K = TypeVar("K")
A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")

Plan: TypeAlias = Coroutine[Any, Any, T]


class _Task(Generic[T]):
    """A plan to advance, or a pass to run. Awaiting it gives its result."""

    __slots__ = ("done", "job", "plan", "result", "started", "waiters", "waiting_on")

    def __init__(self, plan: Plan[T] | None = None, job: Job | None = None) -> None:
        self.plan, self.job = plan, job
        self.started = self.done = False
        self.result: Any = None
        self.waiters: list[_Task[Any]] = []
        self.waiting_on = 0

    def __await__(self) -> Generator[Any, None, T]:
        if not self.done:
            yield [self]
        result: T = self.result
        return result

    def __del__(self) -> None:
        if self.plan:  # after an error elsewhere, Python would warn that it was never awaited
            self.plan.close()


class _All:
    def __init__(self, plans: Iterable[Plan[Any]]) -> None:
        self.tasks = [_Task(plan) for plan in plans]

    def __await__(self) -> Generator[Any, None, list[Any]]:
        if self.tasks:
            yield self.tasks
        return [task.result for task in self.tasks]


def gather_all(plans: Iterable[Plan[T]]) -> Plan[list[T]]:
    """Run plans side by side. Awaited one after another, each would cost its own readings."""
    return _wait(_All(plans), list)  # made at once, while a generator's loop variables are current


async def _wait(plans: _All, shape: Callable[[list[Any]], T]) -> T:
    return shape(await plans)


def gather_by(plans: Mapping[K, Plan[T]]) -> Plan[dict[K, T]]:
    keys = list(plans)
    return _wait(_All(plans.values()), lambda results: dict(zip(keys, results, strict=True)))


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
    """An error in any plan ends the whole run; it cannot be caught across an ``await``."""

    def __init__(self, read: Callable[[Sequence[Job]], Sequence[Any]]) -> None:
        self._read = read
        # Many parts keep a million objects waiting, which Python's collector searches in vain for
        # a third of the time. It may rest only where the readings are too short to need it.
        self.rests_collector = False
        self._memo: dict[Hashable, _Task[Any]] = {}
        self._lock = threading.RLock()
        self._is_running = False

    async def run_pass(self, job: Job) -> Any:
        return await _Task[Any](job=job)

    async def once(self, key: Hashable, start: Callable[[], Plan[T]]) -> T:
        """The result of a plan that is run only for the first to ask."""
        if (task := self._memo.get(key)) is None:
            task = self._memo[key] = _Task(start())
        result: T = task.result if task.done else await task
        return result

    def remember(self, key: Hashable, result: object) -> None:
        self._memo[key] = task = _Task[Any]()
        task.done, task.result = True, result

    def known(self, key: Hashable) -> Any:
        """A result that is there already, or None."""
        return self._memo[key].result if key in self._memo else None

    def answer(self, plan: Plan[T]) -> T:
        root = _Task(plan)
        unfinished: set[_Task[Any]] = {root}
        with self._lock:
            assert not self._is_running, "a plan must await what it needs"
            self._is_running = True
            if rested := self.rests_collector and gc.isenabled():
                gc.disable()
            try:
                self._advance(root, unfinished)
            finally:
                self._is_running = False
                if rested:
                    gc.enable()
                for task in unfinished:
                    if task.plan:
                        task.plan.close()
                if unfinished:
                    self._memo = {key: task for key, task in self._memo.items() if task.done}
        result: T = root.result
        return result

    def _advance(self, root: _Task[Any], unfinished: set[_Task[Any]]) -> None:
        ready: deque[_Task[Any]] = deque([root])
        reads: list[_Task[Any]] = []

        def finish(task: _Task[Any], result: object) -> None:
            task.done, task.result, task.plan, task.job = True, result, None, None
            unfinished.remove(task)
            for waiter in task.waiters:
                waiter.waiting_on -= 1
                if not waiter.waiting_on:
                    ready.append(waiter)
            task.waiters.clear()

        while ready or reads:
            if not ready:
                results = self._read([task.job for task in reads if task.job])
                for task, result in zip(reads, results, strict=True):
                    finish(task, result)
                reads.clear()
                continue
            task = ready.popleft()
            assert task.plan is not None
            try:
                awaited = task.plan.send(None)
            except StopIteration as stop:
                finish(task, stop.value)
                continue
            task.waiting_on = len(awaited)
            for each in awaited:
                each.waiters.append(task)
                if not each.started:
                    each.started = True
                    unfinished.add(each)
                    (reads if each.job else ready).append(each)
