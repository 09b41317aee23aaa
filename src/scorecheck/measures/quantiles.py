"""Quantiles of draws, and of weighted values."""

import math

import numpy as np

from scorecheck.core.arrays import Floats

_ROUNDING = 1e-10  # of a share that is summed from weights


def quantile_of_sorted(ordered: Floats, share: float) -> Floats:
    """``np.quantile`` along the last axis. Sorting first is several times as fast."""
    position = share * (ordered.shape[-1] - 1)
    below, above = ordered[..., math.floor(position)], ordered[..., math.ceil(position)]
    found: Floats = below + (above - below) * (position % 1)
    return found


def weighted_quantiles(values: Floats, weights: Floats, shares: tuple[float, ...]) -> Floats:
    """The least values with these shares of the weight at or below them."""
    order = np.argsort(values)
    reached = np.cumsum(weights[order]) / weights.sum()
    found: Floats = values[order[np.searchsorted(reached, np.array(shares) - _ROUNDING)]]
    return found


def weighted_median(values: Floats, weights: Floats) -> float:
    """Midway between two values that have exactly half of the weight on each side."""
    return float(weighted_quantiles(values, weights, (0.5, 0.5 + 2 * _ROUNDING)).mean())
