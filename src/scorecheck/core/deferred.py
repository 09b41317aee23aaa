"""Results of which some fields are computed only when they are first read."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache, partial
from typing import Any, TypeVar, cast

T = TypeVar("T")


class Deferred:
    """Mixed into a frozen dataclass. Reading a field that is not ``known``, in whatever way, calls
    ``fill``, which must add the others to it. So no reader can take a gap for a figure."""

    known: dict[str, Any]
    _fill: Callable[[], None]
    _kind: type

    @property
    def is_complete(self) -> bool:
        return len(self.known) == len(self.__dataclass_fields__)  # type: ignore[attr-defined]

    def __new__(cls, **values: Any) -> Any:
        return cls._kind(**values)  # what ``dataclasses.replace`` makes is whole

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return {each.name: getattr(self, each.name) for each in fields(self._kind)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, self._kind) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self._kind(**vars(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(self._kind, **vars(self)), ()


def deferred(kind: type[T], known: dict[str, Any], fill: Callable[[], None]) -> T:
    """A ``kind`` that holds only the ``known`` fields so far."""
    result: T = object.__new__(_deferring(cast(type, kind)))
    object.__setattr__(result, "known", known)
    object.__setattr__(result, "_fill", fill)
    return result


@cache
def _deferring(kind: type) -> Any:
    def reader(name: str) -> property:
        def read(self: Deferred) -> Any:
            if name not in self.known:
                self._fill()
            return self.known[name]

        return property(read)

    readers = {each.name: reader(each.name) for each in fields(kind)}
    return type(kind.__name__, (Deferred, kind), {"_kind": kind, **readers})
