"""The measures that scikit-learn defines over all classes at once, and not class by class."""

import math
from collections.abc import Callable

import numpy as np

from scorecheck.core.arrays import Bools, Floats


def _accuracy(truth: Bools, predicted: Floats, weight: Floats) -> float:
    return float(np.average((truth * predicted).sum(axis=1), weights=weight))


def _balanced_accuracy(truth: Bools, predicted: Floats, weight: Floats) -> float:
    right, sizes = weight @ (truth * predicted), weight @ truth
    return float(np.mean(right[sizes > 0] / sizes[sizes > 0]))


def _mcc(truth: Bools, predicted: Floats, weight: Floats) -> float:
    """Gorodkin (2004)."""
    true, called = (weight @ each for each in (truth, predicted))
    true, called = true / true.sum(), called / called.sum()
    spread = math.sqrt((1 - true @ true) * (1 - called @ called))
    return (_accuracy(truth, predicted, weight) - true @ called) / spread if spread else math.nan


def _brier(truth: Bools, chances: Floats, weight: Floats) -> float:
    return float(np.average(((truth - chances) ** 2).sum(axis=1), weights=weight))


def _scaled_brier(truth: Bools, chances: Floats, weight: Floats) -> float:
    sizes = weight @ truth
    of_a_constant = _brier(truth, sizes / sizes.sum(), weight)
    return 1 - _brier(truth, chances, weight) / of_a_constant if of_a_constant else math.nan


def _log_loss(truth: Bools, chances: Floats, weight: Floats) -> float:
    return float(np.average(-np.log(chances[truth]), weights=weight))


# Each takes the truth and the answers with a column for each class, and the rows' weights.
OVER_ALL_CLASSES: dict[str, Callable[[Bools, Floats, Floats], float]] = {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "mcc": _mcc,
    "brier": _brier,
    "scaled_brier": _scaled_brier,
    "log_loss": _log_loss,
}
