"""One look at labels and scores, to see that nothing is amiss."""

import math

import numpy as np

from scorecheck.core.arrays import Array, Bools
from scorecheck.kernels.switch import frozen, if_at_hand, is_compiled

FEWEST_ROWS = 100_000  # fewer lie in the cache, where NumPy's several looks cost little


def mark_events(labels: Array, scores: Array, event: Bools) -> float:
    """Fill in which rows are events and count them. NaN for a NaN score, or a label not 0 or 1."""
    if not len(labels) == len(scores) == len(event):
        raise ValueError("There must be one label for each score.")
    if len(labels) >= FEWEST_ROWS and _is_usual(labels, scores) and is_compiled(0, 0):
        from scorecheck.kernels.compiled import screening

        with if_at_hand():
            events = screening.mark(frozen(labels), frozen(scores), event.view(np.uint8))
            return math.nan if events < 0 else events
    if holds_nan(scores):
        return math.nan
    np.equal(labels, True, event)
    events = int(np.count_nonzero(event))
    if labels.dtype.kind == "b":
        return events
    others = np.count_nonzero(labels != 0 if labels.dtype.kind == "f" else labels)
    return events if events == others else math.nan


def holds_nan(values: Array) -> bool:
    return values.dtype.kind == "f" and math.isnan(values[values.argmin()])


def _is_usual(labels: Array, scores: Array) -> bool:
    """Each further pair of dtypes would be compiled anew, and narrow labels are quick already."""
    is_wide = labels.dtype in (np.int64, np.float64) and scores.dtype in (np.float32, np.float64)
    return is_wide and labels.flags.c_contiguous and scores.flags.c_contiguous
