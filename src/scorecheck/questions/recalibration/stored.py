"""A calibrator as JSON."""

from collections.abc import Mapping
from dataclasses import astuple
from itertools import pairwise
from typing import Any

from scorecheck.questions.recalibration import maps
from scorecheck.questions.recalibration.maps import BrokenLine, Curve, Map, Reading
from scorecheck.system.stored import (
    Format,
    checksum,
    numbers,
    require,
    require_keys,
    require_unchanged,
)

CALIBRATOR = Format("calibrator", 1, "scorecheck recalibrate")

# The keys that decide what a calibrator predicts, and that its checksum covers.
_DECIDING = ("method", "scale", "lower_is_positive", "clip", "parameters")


def written(found: Map, score: str | None, origin: Mapping[str, Any]) -> dict[str, Any]:
    deciding = written_map(found)
    return {"score": score, **deciding, "origin": dict(origin), "checksum": checksum(deciding)}


def read(stored: dict[str, Any]) -> tuple[Map, str | None, dict[str, Any]]:
    """What ``written`` was given."""
    require_keys(stored, "score", "origin", "checksum")
    require(isinstance(stored["score"], str | None), "'score' is not a name")
    require(isinstance(stored["origin"], dict), "'origin' is not an object")
    found = read_map(stored)
    require_unchanged(stored, written_map(found))
    return found, stored["score"], stored["origin"]


def written_map(found: Map) -> dict[str, Any]:
    values = (found.method, *astuple(found.reading), found.parameters)
    return dict(zip(_DECIDING, values, strict=True))


def read_map(stored: Mapping[str, Any]) -> Map:
    require_keys(stored, *_DECIDING)
    method, scale, lower_is_positive, clip, parameters = (stored[key] for key in _DECIDING)
    require(method in maps.METHODS, f"its method is not one of {', '.join(maps.METHODS)}")
    require(scale in maps.SCALES, f"its scale is not one of {', '.join(maps.SCALES)}")
    require(isinstance(lower_is_positive, bool), "'lower_is_positive' is not true or false")
    require(clip is None or 0 < numbers([clip])[0] < 0.5, "'clip' is out of range")
    names = maps.PARAMETERS[method]
    require(
        isinstance(parameters, dict) and set(parameters) == set(names),
        f"its parameters are not {', '.join(names)}",
    )
    reading, values = Reading(scale, lower_is_positive, clip), [parameters[name] for name in names]
    if method == "isotonic":
        return _broken_line(reading, *values)
    intercept, *slopes = numbers(values)
    return Curve(method, reading, intercept, *(slopes * 2)[:2])


def _broken_line(reading: Reading, scores: Any, probabilities: Any) -> BrokenLine:
    line = BrokenLine(reading, numbers(scores), numbers(probabilities))
    require(
        len(line.scores) == len(line.probabilities) > 0,
        "it does not have one probability for each score",
    )
    require(all(low <= high for low, high in pairwise(line.scores)), "its scores are out of order")
    require(all(0 <= each <= 1 for each in line.probabilities), "a probability is outside 0 to 1")
    return line
