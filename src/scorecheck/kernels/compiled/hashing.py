"""The loops of ``kernels/hashing.py``, which give the very same bits."""

from numpy import uint64

from scorecheck.core.arrays import Array, Bools
from scorecheck.kernels.compiled import kernel


@kernel
def scramble(bits: Array, start: uint64, mixed: Array) -> None:
    for row in range(len(bits)):
        own = bits[row] + start
        own = (own ^ (own >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
        own = (own ^ (own >> uint64(27))) * uint64(0x94D049BB133111EB)
        mixed[row] = own ^ (own >> uint64(31))


@kernel
def checksum(event: Bools, columns: tuple[Array, ...]) -> uint64:
    total = uint64(0)
    for row in range(len(event)):
        own = uint64(event[row]) * uint64(0x2545F4914F6CDD1C) + uint64(1)
        for at in range(len(columns)):
            own += columns[at][row]
            own = (own ^ (own >> uint64(31))) * uint64(0x9E3779B97F4A7C15)
        total += own ^ (own >> uint64(32))
    return total
