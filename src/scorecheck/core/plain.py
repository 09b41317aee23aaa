"""Results as strict JSON values."""

import math
from collections.abc import Mapping
from dataclasses import Field, fields, is_dataclass
from datetime import date
from functools import cache
from typing import Any

import numpy as np

INTERNAL = {"internal": True}  # metadata for a field that the JSON leaves out


@cache
def _fields(kind: type) -> list[Field[Any]]:
    return [each for each in fields(kind) if "internal" not in each.metadata]


def optional(together: str | None = None) -> dict[str, object]:
    """Metadata for a field that the JSON holds only once it is set, or another of the same
    ``together`` is."""
    return {"optional": together or object()}


def entries(result: Any) -> dict[str, Any]:
    """A dataclass's keys in the JSON, with their values as they are.

    A field's metadata may give another ``key`` than its name, and a function to ``write`` it.
    """
    values = [(each, getattr(result, each.name)) for each in _fields(type(result))]  # type: ignore[arg-type]
    held = {None, *(e.metadata.get("optional") for e, value in values if value is not e.default)}
    return {
        each.metadata.get("key", each.name): each.metadata["write"](value)
        if "write" in each.metadata
        else value
        for each, value in values
        if each.metadata.get("optional") in held
    }


def unbox(result: object) -> None:
    """Turn a dataclass's NumPy scalars into Python's, which print and multiply text as usual."""
    for name, value in vars(result).items():
        if isinstance(value, np.number | np.bool_):
            object.__setattr__(result, name, value.item())


def plain(value: Any) -> Any:
    """Dataclasses become objects, NaN becomes null, and infinities "inf" and "-inf"."""
    kind = type(value)  # the common kinds first: a report of many parts has millions of values
    if value is None or kind is str or kind is int or (kind is float and math.isfinite(value)):
        return value
    if kind is dict:
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, np.datetime64 | date):
        return str(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if is_dataclass(value):
        return {key: plain(each) for key, each in entries(value).items()}
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return [plain(each) for each in value] if isinstance(value, list | tuple) else str(value)
