"""Sort scores, with a number that travels with each."""

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.kernels.keys import as_bits, from_keys, has_keys
from scorecheck.kernels.switch import if_at_hand, use_compiled


def sort_with(scores: Array, load: Floats) -> tuple[Array, Floats]:
    """Scores without NaN in rising order, and the load of each. A zero may lose its sign."""
    if has_keys(scores) and use_compiled(len(scores), 60):
        with if_at_hand():
            moved = np.array(load, np.float64)
            return from_keys(sort_keys(_keys(scores), moved), scores.dtype), moved
    order = scores.argsort()
    return scores[order], load[order]


def order_of(keys: Ints) -> Ints:
    """A stable argsort of at least one key. NumPy sorts three times as fast as it argsorts, so each
    row's number travels in the low bits of its key."""
    row_bits = len(keys).bit_length()
    packed = (keys - keys.min()).view(np.uint64)
    dropped = max(int(packed.max()).bit_length() + row_bits - 64, 0)
    packed >>= np.uint64(dropped)
    packed <<= np.uint64(row_bits)
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    order: Ints = packed.view(np.int64) & (2**row_bits - 1)
    if dropped and ((ordered := keys.take(order))[1:] < ordered[:-1]).any():
        return order.take(ordered.argsort(kind="stable"))
    return order


def sort_keys(keys: Ints, load: Floats | None) -> Ints:
    """Sort both in place, compiled."""
    from scorecheck.kernels.compiled import ordering

    if load is not None and len(load) != len(keys):
        raise ValueError("There must be one load for each key.")
    # NumPy asks for large pages, which makes fresh memory cheaper than Numba's.
    ordering.sort(keys, load, np.empty_like(keys), None if load is None else np.empty_like(load))
    return keys


def _keys(scores: Array) -> Ints:
    from scorecheck.kernels.compiled import lookup

    keys = np.empty(len(scores), np.int64)
    lookup.write_keys(*as_bits(scores), keys)
    return keys
