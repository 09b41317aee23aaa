"""The figures of groups and periods that nothing has asked for yet."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from scorecheck.core.deferred import deferred
from scorecheck.engine.planner import Plan, Planner, gather_all, gather_into

T = TypeVar("T")
Rest: TypeAlias = Callable[[], Plan[Mapping[str, Any]]]


class _Lot(NamedTuple):
    """Results that are completed together: those of one type under one key of the summary."""

    key: str
    kind: type
    known: tuple[str, ...]


class Backlog:
    """What is wanted before a summary is made shares its readings. Anything else is computed when
    it is first read, for all parts at once. It must not be read within a plan."""

    def __init__(self, planner: Planner, *wanted: Collection[str]) -> None:
        self._planner = planner
        self._wants_all = False
        self._wanted = wanted
        self._waiting: dict[_Lot, list[tuple[dict[str, Any], Rest]]] = defaultdict(list)
        self._lock = threading.RLock()

    def want_all(self) -> None:
        self._wants_all = True
        self._complete(*self._waiting)

    def want(self, *paths: Collection[str]) -> None:
        """Each holds a key of the summary and fields under it, among any other words."""
        self._wanted += paths
        self._complete(*filter(self._is_wanted, self._waiting))

    def result(
        self, key: str, kind: type[T], rest: Rest, known: Mapping[str, Any], **plans: Plan[Any]
    ) -> Plan[T]:
        """A result under a ``key`` of the summary. Its fields are those ``known``, those that the
        ``plans`` give, and for all others those that the ``rest`` gives."""
        lot = _Lot(key, kind, (*known, *plans))

        def whole(found: dict[str, Any]) -> T:
            return kind(**{**found.pop(""), **known, **found})

        def partly(found: dict[str, Any]) -> T:
            self._waiting[lot].append((held := {**known, **found}, rest))
            return deferred(kind, held, partial(self._complete, lot))

        if self._is_wanted(lot):
            return gather_into(whole, plans | {"": rest()})
        return gather_into(partly, plans)

    def _is_wanted(self, lot: _Lot) -> bool:
        return self._wants_all or any(
            lot.key in words and not _lacking(lot).isdisjoint(words) for words in self._wanted
        )

    def _complete(self, *lots: _Lot) -> None:
        with self._lock:
            waiting = [(lot, *each) for lot in lots for each in self._waiting.get(lot, ())]
            found = self._planner.answer(gather_all(rest() for *_, rest in waiting))
            for (lot, held, _), others in zip(waiting, found, strict=True):
                held |= vars(lot.kind(**{**others, **held}))
            for lot in lots:
                self._waiting.pop(lot, None)


@cache
def _lacking(lot: _Lot) -> frozenset[str]:
    return frozenset(each.name for each in fields(lot.kind)).difference(lot.known)
