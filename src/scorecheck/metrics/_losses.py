"""The Brier score and log loss."""

import math
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.errors import InputError
from scorecheck.metrics._columns import Columns, read_columns, width
from scorecheck.metrics._inputs import check_among, read
from scorecheck.metrics._labels import spell
from scorecheck.metrics._quick import Sample
from scorecheck.metrics._warning import warn


def brier_score_loss(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean of (outcome - probability)^2, from 0 for perfect to 1 (Brier 1950).

    Parameters
    ----------
    y_true
        Each row's label.
    y_proba
        The event's probability, or a column for each class in sorted order.
    sample_weight
        Each row's weight.
    pos_label
        The label whose probability ``y_proba`` is.
    labels
        All the classes, where ``y_true`` lacks some.
    scale_by_half
        Brier's own score sums over the classes. This halves it, and "auto" does so for two.

    Returns
    -------
    float

    Examples
    --------
    >>> brier_score_loss([1, 0], [0.5, 0.25])
    0.15625
    """
    check_among("scale_by_half", scale_by_half, ("auto", True, False))
    if width(y_true) > 1 or width(y_proba) > 1:
        columns, probabilities = _read_columns(y_true, y_proba, sample_weight, labels, pos_label)
        errors = probabilities - columns.flags()
        is_halved = len(columns.names) == 2 if scale_by_half == "auto" else scale_by_half
        return _mean(np.einsum("ij,ij->i", errors, errors), columns) / (2 if is_halved else 1)
    sample, _ = read(
        y_true,
        y_proba,
        sample_weight,
        pos_label,
        "last number",
        labels=labels,
        score_name="y_proba",
    )
    errors = _probabilities(sample.scores) - sample.event
    errors *= errors
    return _mean(errors, sample) * (1 if scale_by_half else 2)


def log_loss(
    y_true: Any,
    y_proba: Any = None,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    pos_label: Any = None,
    y_pred: Any = None,
) -> float:
    """The mean of -ln(the probability given to what happened).

    Nothing is clipped: a row that is certain and wrong makes it infinite, with a warning.

    Parameters
    ----------
    y_true
        Each row's label.
    y_proba
        The event's probability, or a column for each class in sorted order.
    normalize
        False gives the sum.
    sample_weight
        Each row's weight.
    labels
        All the classes, where ``y_true`` lacks some.
    pos_label
        The label whose probability ``y_proba`` is.
    y_pred
        scikit-learn's older name for ``y_proba``.

    Returns
    -------
    float

    Examples
    --------
    >>> round(log_loss([1, 0], [0.5, 0.5]), 4)
    0.6931
    """
    if (y_proba is None) == (y_pred is None):
        raise InputError("Give the probabilities once, as y_proba.")
    given = y_pred if y_proba is None else y_proba
    sample: Sample | Columns
    if width(y_true) > 1 or width(given) > 1:
        sample, probabilities = _read_columns(y_true, given, sample_weight, labels, pos_label)
        logs = _logs_of_columns(probabilities, sample.truth)
    else:
        sample, _ = read(
            y_true, given, sample_weight, pos_label, "last", labels=labels, score_name="y_proba"
        )
        probabilities = _probabilities(sample.scores)
        with np.errstate(divide="ignore"):
            logs = np.log1p(-probabilities)
            logs[sample.event] = np.log(probabilities[sample.event])
    if logs.min() == -math.inf:
        warn(_certain_and_wrong(logs, sample_weight))
        return math.inf
    loss = abs(_mean(logs, sample))
    if normalize:
        return loss
    total = len(logs) if sample.weights is None else float(sample.weights.sum())
    return loss * total * sample.unit


def _read_columns(
    y_true: Any, y_proba: Any, sample_weight: Any, labels: Any, pos_label: Any
) -> tuple[Columns, Floats]:
    columns = read_columns(
        y_true, y_proba, sample_weight, labels, score_name="y_proba", sorts_labels=True
    )
    if pos_label is not None and pos_label not in columns.names:
        raise InputError(f"pos_label is {pos_label!r}, but the classes are {spell(columns.names)}.")
    probabilities, dtype = _probabilities(columns.scores), columns.scores.dtype
    tolerance = math.sqrt(np.finfo(dtype if dtype.kind == "f" else np.float64).eps) + 1e-8
    if abs((total := columns.worst_sum()) - 1) > tolerance:
        warn(f"The probabilities do not sum to one: a row of y_proba sums to {total:.9g}.")
    return columns, probabilities


def _logs_of_columns(probabilities: Floats, truth: Array) -> Floats:
    """For each row, the log of the probability of its class, or the sum over its labels."""
    with np.errstate(divide="ignore"):
        if truth.ndim == 1:
            logs: Floats = np.log(probabilities[np.arange(len(truth)), truth])
        else:
            logs = np.log(probabilities, out=np.zeros(truth.shape), where=truth).sum(axis=1)
    return logs


def _probabilities(scores: Array) -> Floats:
    least, most = scores.min(), scores.max()
    if least < 0 or most > 1:
        advice = "logits, apply scipy.special.expit" if least < 0 else "percentages, divide by 100"
        raise InputError(
            f"y_proba runs from {least} to {most}, but a probability lies in 0 to 1. If these are "
            f"{advice}, or declare their scale to scorecheck.evaluate."
        )
    return scores.astype(np.float64, copy=False)


def _mean(values: Floats, sample: Sample | Columns) -> float:
    if sample.weights is None:
        return float(values.mean())
    return float((values * sample.weights).sum() / sample.weights.sum())


def _certain_and_wrong(logs: Floats, sample_weight: Any) -> str:
    rows = np.flatnonzero(np.isinf(logs))
    if sample_weight is not None:  # rows of weight 0 were left out
        rows = np.flatnonzero(np.asarray(sample_weight, dtype=np.float64))[rows]
    return (
        f"Log loss is infinite: {len(rows):,} of the probabilities gave no chance to what "
        f"happened, the first at position {rows[0]}. To bound it, clip them with numpy.clip."
    )
