"""The ROC and precision-recall curves."""

from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.kernels.order import sort_with
from scorecheck.metrics._inputs import read
from scorecheck.metrics._quick import Sample
from scorecheck.metrics._warning import warn_undefined


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> tuple[Floats, Floats, Array]:
    """False positive rates, recalls and falling thresholds, flagging when score >= threshold.

    The rate of an absent class is NaN, with a warning.

    Parameters
    ----------
    y_true
        Each row's label.
    y_score
        Each row's score, higher for an event.
    pos_label
        The event's label, unless the labels are 0/1, -1/1 or booleans. All other classes are
        non-events.
    sample_weight
        Each row's weight.
    drop_intermediate
        Leave out a point between two equal steps.

    Returns
    -------
    fpr, tpr, thresholds
        Arrays. The first point flags nobody, and its threshold is infinity. Thresholds are float64,
        or objects if that would round an integer score.

    Examples
    --------
    >>> fpr, tpr, thresholds = roc_curve([1, 0, 1], [0.9, 0.7, 0.6])
    >>> fpr.tolist(), tpr.tolist(), thresholds.tolist()
    ([0.0, 0.0, 1.0, 1.0], [0.0, 0.5, 0.5, 1.0], [inf, 0.9, 0.7, 0.6])
    """
    sample, lacking = read(y_true, y_score, sample_weight, pos_label, "none")
    if lacking:
        warn_undefined(f"The ROC curve is undefined: {lacking}.")
    fp, tp, thresholds = _sweep(sample)
    if drop_intermediate and len(fp) > 2:
        kept = _with_ends((np.diff(fp, 2) != 0) | (np.diff(tp, 2) != 0))
        fp, tp, thresholds = fp[kept], tp[kept], thresholds[kept]
    if thresholds.dtype.kind in "iu" and max(int(thresholds[0]), -int(thresholds[-1])) > 2**53:
        thresholds = thresholds.astype(object)
    return _rates(fp), _rates(tp), np.concatenate([[np.inf], thresholds])


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> tuple[Floats, Floats, Array]:
    """Precisions, recalls and rising thresholds, flagging when score >= threshold.

    Without events recall is NaN, with a warning.

    Parameters
    ----------
    y_true
        Each row's label.
    y_score
        Each row's score, higher for an event.
    pos_label
        The event's label, unless the labels are 0/1, -1/1 or booleans. All other classes are
        non-events.
    sample_weight
        Each row's weight.
    drop_intermediate
        Leave out a point whose neighbors both share its recall.

    Returns
    -------
    precision, recall, thresholds
        Arrays. A last point without a threshold, of precision 1 and recall 0, is scikit-learn's
        convention for drawing.

    Examples
    --------
    >>> precision, recall, thresholds = precision_recall_curve([1, 0], [0.9, 0.7])
    >>> precision.tolist(), recall.tolist(), thresholds.tolist()
    ([0.5, 1.0, 1.0], [1.0, 1.0, 0.0], [0.7, 0.9])
    """
    sample, lacking = read(y_true, y_score, sample_weight, pos_label, "none")
    if not sample.events:
        warn_undefined(f"Recall is undefined: {lacking}.")
    fp, tp, thresholds = _sweep(sample)
    if drop_intermediate and len(fp) > 2:
        kept = _with_ends(tp[:-2] != tp[2:])
        fp, tp, thresholds = fp[kept], tp[kept], thresholds[kept]
    return np.append((tp / (tp + fp))[::-1], 1.0), _rates(tp)[::-1], thresholds[::-1]


def _sweep(sample: Sample) -> tuple[Floats, Floats, Array]:
    """False and true positives at each distinct score, from the highest down."""
    signed = sample.event * 2.0 - 1  # one number carries both class and weight through the sort
    if sample.weights is not None:
        signed *= sample.weights
    scores, signed = (each[::-1] for each in sort_with(sample.scores, signed))
    is_last = np.append(scores[1:] != scores[:-1], True)
    tp = np.maximum(signed, 0)
    fp = tp - signed
    return fp.cumsum(out=fp)[is_last], tp.cumsum(out=tp)[is_last], scores[is_last]


def _with_ends(inner: Bools) -> Bools:
    return np.concatenate([[True], inner, [True]])


def _rates(flagged: Floats) -> Floats:
    """The share of a class that is flagged, starting with nobody."""
    rates = np.concatenate([[0.0], flagged])
    rates /= flagged[-1] or np.nan
    return rates
