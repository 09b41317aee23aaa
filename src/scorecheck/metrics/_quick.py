"""Accept plainly faultless input in a few quick looks. Anything else gets the full checks."""

import math
from typing import Any, NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.kernels.screen import mark_events
from scorecheck.kernels.threads import map_slices

# Products of weights in this range can neither overflow nor vanish.
LEAST_WEIGHT, MOST_WEIGHT = 2.0**-200, 2.0**200


class Sample(NamedTuple):
    """At least one row, with no missing value and no weight of zero."""

    event: Bools
    scores: Array
    weights: Floats | None  # in ``unit``
    events: int
    unit: float = 1.0


def accept(y_true: Any, y_score: Any, sample_weight: Any, pos_label: Any) -> Sample | None:
    """The sample, if it is plain numbers with labels 0 and 1, both present, and nothing amiss."""
    if pos_label is not None and not (isinstance(pos_label, int | np.integer) and pos_label == 1):
        return None
    arrays = _plain_arrays(y_true, y_score, *(() if sample_weight is None else (sample_weight,)))
    if arrays is None:
        return None
    labels, scores = arrays[0], arrays[1]
    weights = None if sample_weight is None else arrays[2].astype(np.float64, copy=False)
    event = np.empty(len(labels), np.bool_)

    def screen(part: slice) -> float:
        if weights is not None and not _moderate(weights[part]):
            return math.nan
        return mark_events(labels[part], scores[part], event[part])

    events = sum(map_slices(screen, len(labels)))
    if not 0 < events < len(labels):
        return None
    return Sample(event, scores, weights, int(events))


def are_aligned(*given: Any) -> bool:
    """Whether those that have a pandas index have the same one."""
    indexes = [each.index for each in given if hasattr(each, "iloc") and hasattr(each, "index")]
    return all(each.equals(indexes[0]) for each in indexes[1:])


def weight_unit(weights: Floats) -> float:
    """What to divide the weights by, to bring them into range. A power of two divides exactly."""
    largest = weights.max()
    return (
        1.0 if LEAST_WEIGHT <= largest <= MOST_WEIGHT else math.ldexp(0.5, math.frexp(largest)[1])
    )


def _plain_arrays(*given: Any) -> list[Array] | None:
    arrays: list[Array] = []
    for each in given:
        array = each if type(each) is np.ndarray else _unwrap(each)
        if array is None or array.ndim != 1 or array.dtype.kind not in "biuf" or not len(array):
            return None
        if not array.dtype.isnative or (arrays and len(array) != len(arrays[0])):
            return None
        arrays.append(array)
    return arrays if are_aligned(*given) else None


def _unwrap(given: Any) -> Any:
    """The array in a container, where NumPy reads it without changing or inventing a value."""
    if type(given) in (list, tuple):
        if not set(map(type, given)) <= {bool, int, float, np.int64, np.float64}:
            return None
        array = np.array(given)
        is_rounded = array.dtype.kind == "f" and np.abs(array).max(initial=0) >= 2**53
        return None if is_rounded else array
    if type(given).__name__ != "Series":
        return None
    if type(given).__module__.startswith("polars"):
        is_plain = str(given.dtype) in ("Boolean", "Int8", "Int32", "Int64", "Float32", "Float64")
        return given.to_numpy() if is_plain and not given.null_count() else None
    is_pandas = type(given).__module__.startswith("pandas")
    return given.to_numpy() if is_pandas and isinstance(given.dtype, np.dtype) else None


def _moderate(weights: Floats) -> bool:
    return bool(weights.min() >= LEAST_WEIGHT and weights.max() <= MOST_WEIGHT)
