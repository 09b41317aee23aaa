"""Results as strict JSON values."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import Field, fields
from datetime import date
from functools import cache
from typing import Any

import numpy as np

from scorecheck.core.deferred import Deferred

INTERNAL = {"internal": True}  # metadata for a field that the JSON leaves out
_NUMPY_SCALARS = frozenset(e for e in np.sctypeDict.values() if issubclass(e, np.number | np.bool_))
_PLAIN = frozenset({type(None), str, int, bool})


@cache
def _fields(kind: type) -> list[Field[Any]]:
    return [each for each in fields(kind) if "internal" not in each.metadata]


@cache
def _bare_fields(kind: type) -> tuple[str, ...]:
    """Their names, unless any has metadata."""
    return () if any(e.metadata for e in fields(kind)) else tuple(e.name for e in fields(kind))


def optional(together: str | None = None) -> dict[str, object]:
    """Metadata for a field that the JSON holds only once it is set, or another of the same
    ``together`` is."""
    return {"optional": together or object()}


def entries(result: Any) -> dict[str, Any]:
    """A dataclass's keys in the JSON, with their values as they are.

    A field's metadata may give another ``key`` than its name, and a function to ``write`` it.
    """
    if names := _bare_fields(type(result)):  # type: ignore[arg-type]
        return {name: getattr(result, name) for name in names}
    values = [(each, getattr(result, each.name)) for each in _fields(type(result))]  # type: ignore[arg-type]
    held = {None, *(e.metadata.get("optional") for e, value in values if value is not e.default)}
    return {
        each.metadata.get("key", each.name): each.metadata["write"](value)
        if "write" in each.metadata
        else value
        for each, value in values
        if each.metadata.get("optional") in held
    }


class UnreadEntries(Mapping[str, Any]):
    """The entries of a deferred result. Only asking for a value that it lacks computes that, and
    until then an optional key is listed even if it will turn out to be absent."""

    def __init__(self, result: Deferred) -> None:
        self._result, known = result, result.known
        self._keys = {
            each.name: None
            for each in _fields(type(result))  # type: ignore[arg-type]
            if known.get(each.name, self) is not each.default or "optional" not in each.metadata
        }

    def __getitem__(self, key: str) -> Any:
        if key not in self._keys:
            raise KeyError(key)
        known = self._result.known
        return known[key] if key in known else entries(self._result)[key]

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def unbox(result: object) -> None:
    """Turn a dataclass's NumPy scalars into Python's, which print and multiply text as usual."""
    values = vars(result)
    if not _NUMPY_SCALARS.isdisjoint(map(type, values.values())):
        for name, value in values.items():
            if type(value) in _NUMPY_SCALARS:
                object.__setattr__(result, name, value.item())


def plain(value: Any) -> Any:
    """Dataclasses become objects, NaN becomes null, and infinities "inf" and "-inf"."""
    kind = type(value)  # the common kinds first: a report of many parts has millions of values
    if kind is float:
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if kind in _PLAIN:
        return value
    if isinstance(value, (list, tuple)):
        return [each if type(each) in _PLAIN else plain(each) for each in value]
    if (has_fields := hasattr(kind, "__dataclass_fields__")) or isinstance(value, Mapping):
        items = (entries(value) if has_fields else value).items()
        return {key: each if type(each) in _PLAIN else plain(each) for key, each in items}
    if isinstance(value, np.datetime64 | date):
        return str(value)
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return plain(float(value))
    if isinstance(value, list):
        return plain(value)
    return value if value is None or isinstance(value, str | int) else str(value)
