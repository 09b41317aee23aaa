"""Weighted logistic regression, by Newton's method."""

import math
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Array, Floats

_MOST_STEPS = 100
_LONGEST_STEP = 10.0  # in log-odds, as a root mean square over the rows


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """``covariance`` is the inverse of the information, with each unit of weight as one row."""

    coefficients: Floats
    covariance: Floats


def fit_logistic(
    design: Floats, event: Array, sum_w: Floats, offset: Floats | float = 0.0
) -> LogisticFit | None:
    """Maximize the likelihood of log-odds = offset + design @ coefficients.

    ``design`` has a row for each point, and ``event`` is 0, 1 or a share of events. The result
    is None where no single finite maximum exists: a class is absent, the columns are collinear,
    or they separate the classes. Nothing is penalized or clipped to force an answer.
    """
    event = np.asarray(event, dtype=np.float64)
    if not (sum_w @ event > 0 and sum_w @ (1 - event) > 0):
        return None
    share = sum_w / sum_w.sum()
    # In an orthonormal basis the steps are well conditioned, whatever the columns' scale.
    columns = np.ascontiguousarray(design.T)  # NumPy is slow along a short axis
    norms = np.sqrt(np.square(columns) @ share)
    if not norms.all() or len(design) < len(norms):
        return None
    triangle = np.linalg.qr((columns / norms[:, None] * np.sqrt(share)).T, mode="r")
    if np.abs(np.diag(triangle)).min() < 1e-10:
        return None
    to_columns = np.linalg.inv(triangle) / norms[:, None]
    found = _maximize(to_columns.T @ columns, event, share, offset)
    if found is None:
        return None
    covariance = to_columns @ found.covariance @ to_columns.T / sum_w.sum()
    return LogisticFit(to_columns @ found.coefficients, covariance)


def _maximize(
    basis: Floats, event: Floats, share: Floats, offset: Floats | float
) -> LogisticFit | None:
    def fitted_at(at: Floats) -> tuple[float, Floats, Floats]:
        """The loss, the log-odds, and the odds of the less likely outcome."""
        log_odds = offset + at @ basis
        odds = np.exp(-np.abs(log_odds))
        losses = np.log1p(odds) + log_odds * ((log_odds > 0) - event)
        return float(share @ losses), log_odds, odds

    rate = share @ event
    at = basis @ (share * (np.log(rate) - np.log(share @ (1 - event)) - offset))
    current, log_odds, odds = fitted_at(at)
    for _ in range(_MOST_STEPS):
        likelier = 1 / (1 + odds)
        rarer, above = odds * likelier, log_odds > 0
        information = (basis * (share * likelier * rarer)) @ basis.T
        gradient = basis @ (share * ((event - above) + np.where(above, rarer, -rarer)))
        values, vectors = np.linalg.eigh(information)
        # Along a separating direction the information vanishes, and the steps never shrink.
        floor = max(1e-13 * values[-1], 1e-14 * min(rate, 1 - rate), 1e-100)
        step = vectors @ (vectors.T @ gradient / np.maximum(values, floor))
        length, size = math.hypot(*step), math.hypot(*at)
        if length < 1e-9 * (1 + size):
            if values[0] <= floor:
                return None
            return LogisticFit(at + step, vectors / values @ vectors.T)
        step *= min(1.0, (_LONGEST_STEP + size) / length)
        for _ in range(40):
            trial, log_odds, odds = fitted_at(moved := at + step)
            if trial <= current * (1 + 1e-12):
                break
            step /= 2
        at, current = moved, trial
    return None
