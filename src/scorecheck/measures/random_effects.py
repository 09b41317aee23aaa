"""The mean of estimates whose true values differ, and where one more true value would fall."""

import math
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design.intervals import critical_value, crossing

# With few estimates the between-group variance τ² often comes out as 0, so a prediction takes it
# as at least this many of its standard errors at 0. Set by the study "groups".
_LEAST_ERRORS = 1.5


class RandomEffects(NamedTuple):
    mean: float
    se: float
    spread: float  # τ, the standard deviation of the true values
    half_width: float  # of the interval for the mean
    new_half_width: float  # of the interval for a new true value


def random_effects(
    values: Floats, variances: Floats, level: float, shared: float = 0.0, df: float = math.inf
) -> RandomEffects:
    """Restricted maximum likelihood; Hartung and Knapp's variance, but no less than the model's;
    and Higgins, Thompson and Spiegelhalter's prediction, on k - 2 degrees of freedom.

    ``shared`` is the variance of an error that all the values have besides, known with ``df``.
    """

    def fitted(between: float) -> tuple[Floats, Floats]:
        weights = 1 / (variances + between)
        return weights, values - weights @ values / weights.sum()

    def likelihood_falls(between: float) -> bool:
        weights, gaps = fitted(between)
        expected = weights.sum() - weights @ weights / weights.sum()
        return bool(np.square(weights * gaps).sum() <= expected)

    between, count = 0.0, len(values)
    if not likelihood_falls(between):
        between = crossing(likelihood_falls, 0.0, float(np.ptp(values) ** 2 + variances.max()))
    weights, gaps = fitted(between)
    variance = max(weights @ np.square(gaps) / (count - 1), 1.0) / weights.sum() + shared
    least = _LEAST_ERRORS * math.sqrt(2 / np.square(1 / variances).sum())
    return RandomEffects(
        float(weights @ values / weights.sum()),
        math.sqrt(variance),
        math.sqrt(between),
        critical_value(level, min(count - 1, df)) * math.sqrt(variance),
        critical_value(level, min(count - 2, df)) * math.sqrt(variance + max(between, least)),
    )
