"""Probabilities as log-odds, and other small arithmetic that calibration shares."""

import math

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.reduce.rows import Rows


def logit(probability: Array | float) -> Floats:
    """Infinite at 0 and 1."""
    odds: Floats = np.asarray(np.subtract(1, probability, dtype=np.float64))
    with np.errstate(divide="ignore"):
        np.log(np.divide(probability, odds, out=odds), out=odds)
    return odds


def expit(log_odds: Array | float) -> Floats:
    found: Floats = np.asarray(np.negative(log_odds, dtype=np.float64))
    with np.errstate(over="ignore"):
        np.exp(found, out=found)
    found += 1
    return np.reciprocal(found, out=found)


def max_log_odds(clip: float | None) -> float:
    """The largest log-odds that a clip lets through."""
    return math.inf if clip is None else -float(logit(clip))


def log_odds_of(rows: Rows, score: str, clip: float | None = None) -> Floats:
    """Each row's log-odds. A score that is declared as log-odds is taken as it stands."""

    def compute() -> Floats:
        if rows.scale == "logit":
            values = rows.scores[score].astype(np.float64, copy=False)
        else:
            values = logit(rows.probability(score))
        return values if clip is None else np.clip(values, -max_log_odds(clip), max_log_odds(clip))

    return rows.once(("log-odds", score, clip), compute)


def without_rounding(value: float, terms: float) -> float:
    """Zero for a difference that is only the rounding of terms of this size."""
    return 0.0 if abs(value) < 1e-12 * terms < math.inf else value


def whole_if_near(count: float) -> float:
    """9 for a count that sums of weights have left at 9.000000000000004. NaN stays NaN."""
    nearest = round(count, 0)
    return nearest if abs(count - nearest) < 1e-9 * nearest else count
