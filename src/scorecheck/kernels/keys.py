"""Scores as the signed integers that the compiled loops compare."""

from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Ints
from scorecheck.kernels.switch import frozen


def has_keys(scores: Array) -> bool:
    """Extended floats do not fit a key, and stay with NumPy."""
    return scores.dtype.itemsize <= 8


def as_bits(scores: Array) -> tuple[Array, int]:
    """The scores as int32 or int64, and the mask of a float's magnitude (0 for integers).

    Integers are then in order as they stand. A float is in order once its sign is applied to its
    magnitude, which also makes -0.0 equal to 0.0. Every widening here is exact.
    """
    kind, size = scores.dtype.kind, scores.dtype.itemsize
    if kind == "f" and size == 8:
        return frozen(scores, np.float64).view(np.int64), 2**63 - 1
    if kind == "f":
        return frozen(scores, np.float32).view(np.int32), 2**31 - 1
    if kind == "u" and size == 8:
        return frozen((scores ^ np.uint64(2**63)).view(np.int64)), 0
    return frozen(scores, np.int32 if np.can_cast(scores.dtype, np.int32) else np.int64), 0


def from_keys(keys: Ints, dtype: np.dtype[Any]) -> Array:
    """The scores of a dtype that have these keys."""
    if dtype.kind == "f":
        bits, floats = (np.int64, np.float64) if dtype.itemsize == 8 else (np.int32, np.float32)
        scores: Array = np.abs(keys).astype(bits, copy=False).view(floats)
        return np.copysign(scores, keys, out=scores).astype(dtype, copy=False)
    if dtype.kind == "u" and dtype.itemsize == 8:
        return (keys.view(np.uint64) ^ np.uint64(2**63)).astype(dtype, copy=False)
    return keys.astype(dtype, copy=False)
