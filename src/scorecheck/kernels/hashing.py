"""Hashes of 64-bit values."""

from collections.abc import Sequence

import numpy as np

from scorecheck.core.arrays import Array, Bools, Ints
from scorecheck.kernels.switch import frozen, if_at_hand, use_compiled

_CHUNK = 1 << 15  # small enough to stay in the processor's cache
_MOST_COMPILED = 16  # columns; each number of them is compiled anew, and many take seconds


def scramble(bits: Array, seed: int = 0) -> Array:
    """Well-mixed unsigned 64-bit numbers from any 64-bit values (the SplitMix64 finalizer)."""
    bits, start = bits.view(np.uint64), np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    if bits.ndim == 1 and use_compiled(len(bits), 3):
        from scorecheck.kernels.compiled import hashing

        with if_at_hand():
            hashing.scramble(frozen(bits), start, mixed := np.empty(len(bits), np.uint64))
            return mixed
    mixed = bits + start
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def hash_below(bits: Array, count: int) -> Ints:
    """The remainder of ``scramble``, by way of the quotient, which NumPy finds faster."""
    mixed = scramble(bits)
    multiple = mixed // np.uint64(count)
    multiple *= np.uint64(count)
    mixed -= multiple
    return mixed.view(np.int64)


def checksum(event: Bools, columns: Sequence[Array]) -> int:
    """The sum of a hash of each row, from its class and at least one column of 64-bit values."""
    if any(len(each) != len(event) for each in columns):
        raise ValueError("Each column must have one value for each row.")
    bits = tuple(frozen(each.view(np.uint64)) for each in columns)
    if len(bits) <= _MOST_COMPILED and use_compiled(len(event), 3 + 3 * len(bits)):
        from scorecheck.kernels.compiled import hashing

        with if_at_hand():
            return int(hashing.checksum(frozen(event), bits))
    total = 0
    for start in range(0, len(event), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        mixed = event[chunk].astype(np.uint64)
        mixed *= np.uint64(0x2545F4914F6CDD1C)
        mixed += np.uint64(1)
        for column in bits:
            mixed += column[chunk]
            mixed ^= mixed >> np.uint64(31)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
        total += int(mixed.sum())
    return total % 2**64
