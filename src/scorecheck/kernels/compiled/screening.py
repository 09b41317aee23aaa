"""Read labels and scores side by side, which memory serves faster than one after the other."""

from scorecheck.core.arrays import Array
from scorecheck.kernels.compiled import kernel


@kernel
def mark(labels: Array, scores: Array, event: Array) -> int:
    """The number of events, or -1 for a NaN score or a label that is not 0 or 1."""
    events = faults = 0
    for row in range(len(labels)):
        is_event = labels[row] == 1
        event[row] = is_event
        events += is_event
        faults += ((labels[row] != 0) ^ is_event) | (scores[row] != scores[row])
    return -1 if faults else events
