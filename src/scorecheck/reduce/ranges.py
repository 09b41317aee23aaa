"""Numbers grouped by the edges between them. An edge belongs to the range above it."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.core.values import name_of
from scorecheck.reduce.keys import Coded

_CHUNK = 1 << 15  # small enough to stay in the processor's cache


def range_name(low: float, high: float) -> str:
    """Without < or >, so that a gate can name it."""
    if low == -math.inf:
        return f"under {name_of(high)}"
    return name_of(low) + (" and over" if high == math.inf else f" to under {name_of(high)}")


def range_names(edges: Sequence[float]) -> list[str]:
    return [range_name(*each) for each in pairwise((-math.inf, *edges, math.inf))]


def range_codes(values: Array, edges: Sequence[float]) -> Array:
    """The number of edges at or below each value. A float32 that prints as an edge is on it."""
    with np.errstate(over="ignore"):
        typed = np.array(edges, values.dtype if values.dtype.kind == "f" else np.float64)
    codes = np.zeros(len(values), np.min_scalar_type(len(edges) + 1))
    for start in range(0, len(values), _CHUNK):  # a few comparisons beat a binary search
        chunk, counted = values[start : start + _CHUNK], codes[start : start + _CHUNK]
        chunk = np.ascontiguousarray(chunk, typed.dtype)
        for edge in typed:
            counted += (chunk >= edge).view(np.uint8)
    return codes


def in_ranges(values: Array, edges: Sequence[float]) -> Coded:
    return Coded(range_codes(values, edges), range_names(edges))
