"""The figures of groups and periods that nothing has asked for yet."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import fields
from functools import cache, partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias, TypeVar

from scorecheck.core.deferred import deferred
from scorecheck.core.wording import listing, plural
from scorecheck.engine.planner import Plan, Planner, gather_all, gather_into
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option

T = TypeVar("T")
Rest: TypeAlias = Callable[[], Plan[Mapping[str, Any]]]

# What one score in one part takes: with the figures that a report shows, and with all.
_BYTES_SHOWN, _BYTES_WHOLE = 70e3, 120e3
_BYTES_OF_A_CLASS = 3e6  # it has a whole report, with its curves
_BYTES_ALWAYS_ALLOWED = 1e8  # the program itself takes as much
_BYTES_IN_THE_MAKING = 70e3  # of a ranking, a calibration or the rest of a score
_FEWEST_AT_ONCE = 1000


class _Lot(NamedTuple):
    """Results that are completed together: those of one type under one key of the summary."""

    key: str
    kind: type
    known: tuple[str, ...]


class _Waiting(NamedTuple):
    turn: int  # a part's results stand together, since they share their work
    is_large: bool
    kind: type
    held: dict[str, Any]
    rest: Rest


class Backlog:
    """What is wanted before a summary is made shares its readings, as far as memory allows.
    Anything else is computed when it is first read, for all parts. No plan may read it."""

    def __init__(self, planner: Planner, *wanted: Collection[str]) -> None:
        self._planner, self._wanted, self._wants_all = planner, wanted, False
        self._waiting: dict[_Lot, list[_Waiting]] = defaultdict(list)
        self._expected: dict[tuple[int, str], tuple[View, int, float]] = {}
        self._at_once, self._begun = _FEWEST_AT_ONCE, 0
        self._turns, self._lock = count(), threading.RLock()

    def want_all(self) -> None:
        self._check_memory(_BYTES_WHOLE)
        self._wants_all = True
        self._complete()

    def want(self, *paths: Collection[str]) -> None:
        """Each holds a key of the summary and fields under it, among any other words."""
        self._wanted += paths
        self._complete()

    def expect(self, view: View, parts: int, name: str, *, are_classes: bool = False) -> None:
        """So many parts of these rows are to come, such as "groups in 'desk'"."""
        self._expected[id(view.dataset), name] = view, parts, _BYTES_OF_A_CLASS * are_classes
        self._check_memory(_BYTES_WHOLE if self._wants_all else _BYTES_SHOWN)
        if not view.dataset.has_few_rows:  # more readings would cost more than the memory does
            room = view.options.memory_limit * 1e9 / 4 / _BYTES_IN_THE_MAKING
            self._at_once = max(int(room), _FEWEST_AT_ONCE)

    def result(
        self, key: str, kind: type[T], rest: Rest, known: Mapping[str, Any], **plans: Plan[Any]
    ) -> Plan[T]:
        """A result under a ``key`` of the summary. Its fields are those ``known``, those that the
        ``plans`` give, and for all others those that the ``rest`` gives. One without plans is a
        row of a table, and takes little memory."""
        lot, turn, is_large = _Lot(key, kind, (*known, *plans)), next(self._turns), bool(plans)

        def whole(found: dict[str, Any]) -> T:
            return kind(**{**found.pop(""), **known, **found})

        def partly(found: dict[str, Any]) -> T:
            held = {**known, **found}
            self._waiting[lot].append(_Waiting(turn, is_large, kind, held, rest))
            return deferred(kind, held, partial(self._complete, lot))

        if self._is_wanted(lot) and (self._begun < self._at_once or not is_large):
            self._begun += is_large
            return gather_into(whole, plans | {"": rest()})
        return gather_into(partly, plans)

    def _is_wanted(self, lot: _Lot) -> bool:
        return self._wants_all or any(
            lot.key in words and not _lacking(lot).isdisjoint(words) for words in self._wanted
        )

    def _complete(self, *read: _Lot) -> None:
        """Those that were read, and all that are wanted."""
        with self._lock:
            lots = [each for each in self._waiting if each in read or self._is_wanted(each)]
            waves = list(self._waves(sorted(e for lot in lots for e in self._waiting[lot])))
            for wave in waves:
                rests = gather_all(each.rest() for each in wave)
                found = self._planner.answer(rests, forget=len(waves) > 1)
                for each, others in zip(wave, found, strict=True):
                    each.held.update(vars(each.kind(**{**others, **each.held})))
            for lot in lots:
                del self._waiting[lot]

    def _waves(self, waiting: list[_Waiting]) -> Iterator[list[_Waiting]]:
        start = large = 0
        for position, each in enumerate(waiting):
            if (large := large + each.is_large) > self._at_once:
                yield waiting[start:position]
                start, large = position, 1
        if waiting:
            yield waiting[start:]

    def _check_memory(self, each_takes: float) -> None:
        expected = self._expected.values()
        size = sum(n * len(view.scores) * (own or each_takes) for view, n, own in expected)
        if size <= _BYTES_ALWAYS_ALLOWED:
            return
        if size > (view := next(iter(expected))[0]).options.memory_limit * 1e9:
            named = dict.fromkeys(
                f"{n:,} {name}" for (_, name), (_, n, _) in self._expected.items()
            )
            scores = plural(len(view.scores), "score")
            raise InputError(
                f"The results of {listing(list(named))} for {scores} would take about "
                f"{size / 1e9:.2g} GB. Use fewer, or raise {spell_option('memory_limit')} to "
                f"{1.1 * size / 1e9:.2g}."
            )


@cache
def _lacking(lot: _Lot) -> frozenset[str]:
    return frozenset(each.name for each in fields(lot.kind)).difference(lot.known)
