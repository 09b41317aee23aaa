"""Dicts, and dataclasses of like fields, as the types that the summary declares."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from scorecheck.core.plain import entries, plain


def typed(kind: Any, value: Any) -> Any:
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        kinds = [each for each in inner if each is not NoneType]
        if value is None:
            return None
        return _result(kinds, value) if is_dataclass(kinds[0]) else typed(kinds[0], value)
    if is_dataclass(kind):
        return _result([kind], value)
    if origin in (Sequence, list):
        return [typed(inner[0], each) for each in value]
    if origin is dict:
        return {key: typed(inner[1], each) for key, each in value.items()}
    if kind is float:
        return math.nan if value is None else float(value) if isinstance(value, str) else value
    return value if isinstance(value, np.ndarray) else plain(value)


def _result(kinds: list[Any], value: Any) -> Any:
    if isinstance(value, tuple(kinds)):
        return value
    given = value if isinstance(value, Mapping) else entries(value)
    for kind in kinds:
        declared = _declared(kind)
        verdict = declared.get("verdict", ("", None))[1]
        fits = get_origin(verdict) is not Literal or given["verdict"] in get_args(verdict)
        if fits and given.keys() <= declared.keys():
            return kind(**{declared[k][0]: typed(declared[k][1], e) for k, e in given.items()})
    if narrower := [each for kind in kinds for each in kind.__subclasses__()]:
        return _result(narrower, given)
    raise TypeError(f"None of {kinds} has the keys {list(given)}.")


@cache
def _declared(kind: Any) -> dict[str, tuple[str, Any]]:
    hints = get_type_hints(kind)
    return {e.metadata.get("key", e.name): (e.name, hints[e.name]) for e in fields(kind)}
