"""The area under the ROC curve, and average precision."""

import math
from numbers import Real
from typing import Any

from scorecheck.core.arrays import Array
from scorecheck.errors import InputError
from scorecheck.metrics._averages import against_the_rest, one_against_one
from scorecheck.metrics._columns import Columns, read_columns, width
from scorecheck.metrics._inputs import check_among, read
from scorecheck.metrics._ranking import Area, Precision
from scorecheck.metrics._warning import warn, warn_undefined


class _Default(int):
    """The number 1 where nobody passed it."""


class _NotOffered(InputError, NotImplementedError):
    """A refusal that scikit-learn makes with the second of these."""


# A scorer reads this default to pick its column of predict_proba, so it must be the event taken.
_ONE = _Default(1)
_SUM_TOLERANCE = 1.001e-5  # scikit-learn's
_AVERAGES = ("macro", "micro", "weighted", "samples", None)
_HARD_PREDICTIONS = (
    "y_score holds only two distinct values, so this AUC is the balanced accuracy of one "
    "threshold. Pass scores, not predicted labels, and check the argument order: labels come first."
)


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
    pos_label: Any = None,
) -> Any:
    """The chance that an event scores above a non-event, with a tie counting one half.

    That is (correct pairs + tied pairs / 2) / all pairs (Hanley and McNeil 1982). With one class it
    is NaN, with a warning.

    Parameters
    ----------
    y_true
        Each row's label. With several labels for each row, a 0/1 column for each.
    y_score
        Each row's score, higher for an event. With three or more classes, a column of probabilities
        for each, in sorted order.
    average
        How several columns are averaged: "macro", "weighted", "micro" or "samples". None gives each
        one's value.
    sample_weight
        Each row's weight.
    max_fpr
        Take the area up to this false positive rate, on McClish's (1989) scale from 1/2 for chance
        to 1.
    multi_class
        For three or more classes: "ovr" (each against the rest) or "ovo" (each against each).
    labels
        The classes of the columns of ``y_score``.
    pos_label
        The event among two labels. By default the last in sort order, with a warning unless they
        are 0/1, -1/1 or booleans.

    Returns
    -------
    float or numpy.ndarray
        An array for several columns with ``average=None``.

    Examples
    --------
    >>> roc_auc_score([1, 0, 1, 0], [0.9, 0.7, 0.6, 0.2])
    0.75
    """
    check_among("average", average, _AVERAGES)
    check_among("multi_class", multi_class, ("raise", "ovr", "ovo"))
    if max_fpr is not None and not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise InputError(f"max_fpr is {max_fpr!r}, but must be above 0 and at most 1.")
    area = Area(None if max_fpr is None or max_fpr == 1 else float(max_fpr))
    if width(y_true) > 1 or width(y_score) > 2:
        _check_no_event(pos_label)
        columns = read_columns(y_true, y_score, sample_weight, labels)
        if columns.truth.ndim == 1:
            _check_for_classes(columns, area, average, multi_class)
            if multi_class == "ovo":
                return one_against_one(columns, average)
        return against_the_rest(area, columns, average)
    sample, lacking = read(y_true, y_score, sample_weight, pos_label, "last", labels=labels)
    if lacking:
        warn_undefined(f"The AUC is undefined: {lacking}.")
        return math.nan
    if _has_two_values(sample.scores):
        warn(_HARD_PREDICTIONS)
    return area.of(sample)


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Any = _ONE,
    sample_weight: Any = None,
) -> Any:
    """The mean, over events, of the precision when an event's score is the threshold.

    That is the sum over thresholds of the rise in recall times the precision, never interpolated
    (Davis and Goadrich 2006 show why). Without events it is NaN, with a warning.

    Parameters
    ----------
    y_true, y_score
        As in ``roc_auc_score``. Each of several classes or labels is judged against the rest.
    average
        How several columns are averaged: "macro", "weighted", "micro" or "samples". None gives each
        one's value.
    pos_label
        The event's label.
    sample_weight
        Each row's weight.

    Returns
    -------
    float or numpy.ndarray
        An array for several columns with ``average=None``.

    Examples
    --------
    >>> average_precision_score([1, 0, 0, 1], [0.9, 0.7, 0.6, 0.2])
    0.75
    """
    check_among("average", average, _AVERAGES)
    pos_label = None if isinstance(pos_label, _Default) else pos_label
    if width(y_true) > 1 or width(y_score) > 2:
        _check_no_event(pos_label)
        return against_the_rest(Precision(), read_columns(y_true, y_score, sample_weight), average)
    sample, lacking = read(y_true, y_score, sample_weight, pos_label, "one")
    if not sample.events:
        warn_undefined(f"Average precision is undefined: {lacking}.")
    return Precision().of(sample)


def _check_no_event(pos_label: Any) -> None:
    if pos_label not in (None, 1):
        raise InputError(
            f"pos_label is {pos_label!r}, but with several classes or labels each is the event in "
            "turn. Leave it out, or pass only that class's column."
        )


def _check_for_classes(columns: Columns, area: Area, average: str | None, multi_class: str) -> None:
    where = "for several classes "
    if area.max_fpr is not None:
        raise InputError("max_fpr is not for several classes. Give y_true a 0/1 column for each.")
    check_among("multi_class", multi_class, ("ovr", "ovo"), where)
    if multi_class == "ovr":
        check_among("average", average, ("macro", "micro", "weighted", None), where)
    elif average is None:
        raise _NotOffered("average is None; with 'ovo' choose from 'macro', 'weighted'.")
    else:
        check_among("average", average, ("macro", "weighted"), "with 'ovo' ")
        if columns.weights is not None:
            raise InputError("sample_weight is not for multi_class='ovo'. Use 'ovr'.")
    if not abs((total := columns.worst_sum()) - 1) <= _SUM_TOLERANCE:
        raise InputError(
            f"A row of y_score sums to {total:.6g}, but the probabilities of the classes must sum "
            "to 1. To rank other scores, give y_true a 0/1 column for each class."
        )


def _has_two_values(scores: Array) -> bool:
    if len(set(scores[:8].tolist())) > 2:
        return False
    for looked_at in (scores[:4096], scores):
        least, most = looked_at.min(), looked_at.max()
        if ((looked_at > least) & (looked_at < most)).any():
            return False
    return bool(least != most)
