"""Results as strict JSON values."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date
from typing import Any

import numpy as np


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
        return {each.name: plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return [plain(each) for each in value] if isinstance(value, list | tuple) else str(value)


def joined(parts: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The keys of all parts. Where several give a list, such as ``thresholds``, they run on."""
    whole: dict[str, Any] = {}
    for part in parts:
        for key, value in part.items():
            whole[key] = whole[key] + value if key in whole else value
    return whole
