"""A policy as JSON: the fields that it sets, and a checksum of them all."""

import math
from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any, get_args

from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.policies.shape import Kind
from scorecheck.questions.recalibration.maps import Map
from scorecheck.questions.recalibration.stored import read_map, written_map
from scorecheck.questions.thresholds.goal import Costs
from scorecheck.system.stored import (
    Format,
    checksum,
    numbers,
    require,
    require_keys,
    require_unchanged,
)
from scorecheck.version import __version__

POLICY = Format("policy", 1, "scorecheck report --save-policy")

_INFINITE = {"inf": math.inf, "-inf": -math.inf}  # JSON has no such numbers
_AROUND = ("format", "version", "origin", "checksum")
_ADDED_IN_SAVING = ("scale", "grade_order", "float32", "groups", "prices", "priced_value")


def digest(policy: Policy) -> str:
    """The same for a policy as it was advised and as it was saved, and in every release."""
    return checksum({k: e for k, e in _deciding(policy).items() if k not in _ADDED_IN_SAVING})


def written(policy: Policy) -> dict[str, Any]:
    deciding = _deciding(policy)
    return {**deciding, "origin": {"scorecheck": __version__}, "checksum": checksum(deciding)}


def read(stored: dict[str, Any]) -> dict[str, Any]:
    """The fields of the policy that ``written`` was given."""
    require_keys(stored, "kind", "checksum")
    require(stored["kind"] in get_args(Kind), "its kind is unknown")
    found = {}
    for key in (each for each in stored if each not in _AROUND):
        require(key in _FIELDS, f"it has the unknown key {key!r}")
        json_type, _, from_json = _FIELDS[key]
        require(isinstance(stored[key], json_type), f"{key!r} holds the wrong kind of value")
        found[key] = from_json(stored[key])
    require_unchanged(stored, _deciding(Policy(**found)))
    return found


def _deciding(policy: Policy) -> dict[str, Any]:
    values = ((each, getattr(policy, each.name)) for each in fields(Policy))
    return {each.name: _FIELDS[each.name][1](e) for each, e in values if e != each.default}


def _written_threshold(threshold: float | None) -> float | str | None:
    """5.0 is written as 5, since a tool that reformats JSON may do so."""
    if threshold is None or isinstance(threshold, int):
        return threshold
    if math.isinf(threshold):
        return str(threshold)
    return int(threshold) if threshold % 1 == 0 and abs(threshold) < 2**53 else float(threshold)


def _read_threshold(stored: Any) -> float | None:
    if isinstance(stored, str) and stored in _INFINITE:
        return _INFINITE[stored]
    return stored if stored is None or type(stored) is int else numbers([stored])[0]


def _read_costs(stored: dict[str, Any]) -> Costs:
    require_keys(stored, *(names := [each.name for each in fields(Costs)]))
    return Costs(*numbers([stored[name] for name in names]))


def _read_risk(stored: Any) -> Map | float:
    return read_map(stored) if isinstance(stored, dict) else numbers([stored])[0]


def _texts(stored: list[Any]) -> tuple[str, ...]:
    require(all(isinstance(each, str) for each in stored), "a rule or a grade is not text")
    return tuple(stored)


def _pairs(
    stored: list[Any], name: str, value: str, from_json: Callable[[Any], Any]
) -> tuple[tuple[str, Any], ...]:
    for each in stored:
        require(isinstance(each, dict), f"a {name} is not an object")
        require_keys(each, name, value)
    return tuple((each[name], from_json(each[value])) for each in stored)


def _floats(named: Any) -> dict[str, float]:
    return {name: float(each) for name, each in dict(named).items()}


# For each field: its type in JSON, how it is written, and how it is read.
_FIELDS: dict[str, tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]] = {
    **dict.fromkeys(
        ("kind", "score", "scale", "value", "per", "time", "by", "priced_value"), (str, str, str)
    ),
    **dict.fromkeys(("lower_is_positive", "float32"), (bool, bool, bool)),
    **dict.fromkeys(("current", "grade_order"), (list, list, _texts)),
    "top": (int, int, int),
    "threshold": (int | float | str, _written_threshold, _read_threshold),
    "thresholds": (
        list,
        lambda pairs: [{"group": name, "threshold": _written_threshold(e)} for name, e in pairs],
        lambda stored: _pairs(stored, "group", "threshold", _read_threshold),
    ),
    "groups": (
        list,
        lambda groups: [{"column": name, "edges": list(edges)} for name, edges in groups],
        lambda stored: _pairs(stored, "column", "edges", numbers),
    ),
    "costs": (dict, lambda costs: _floats(asdict(costs)), _read_costs),
    "risk": (
        dict | int | float,
        lambda risk: risk if isinstance(risk, float) else written_map(risk),
        _read_risk,
    ),
    "prices": (dict, _floats, lambda e: tuple(sorted(zip(e, numbers([*e.values()]), strict=True)))),
}
