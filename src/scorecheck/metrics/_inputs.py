"""Read the arguments of a call about two classes, with one score for each row."""

from typing import Any

import numpy as np

from scorecheck.core.values import label_of
from scorecheck.errors import InputError
from scorecheck.metrics._labels import (
    Classes,
    Convention,
    are_discrete,
    classes_of,
    conventional_event,
    listed_labels,
    spell,
)
from scorecheck.metrics._quick import Sample, accept, are_aligned
from scorecheck.metrics._warning import warn


def read(
    y_true: Any,
    y_score: Any,
    sample_weight: Any,
    pos_label: Any,
    convention: Convention,
    *,
    labels: Any = None,
    score_name: str = "y_score",
) -> tuple[Sample, str | None]:
    """The checked sample, and if it lacks a class the reason."""
    if labels is None and (sample := accept(y_true, y_score, sample_weight, pos_label)):
        return sample, None
    from scorecheck.metrics._checked import check, check_listed_labels

    sample = lacking = remark = None
    if (classes := classes_of(y_true)) and are_aligned(y_true, y_score, sample_weight):
        if len(classes.names) <= 2 and pos_label is None:
            pos_label, remark = _choose_event(classes, labels, convention)
        if len(classes.names) > 2 and convention == "none" and are_discrete(classes.names):
            y_true, pos_label, remark = _against_the_rest(classes, y_true, pos_label)
        elif len(classes.names) == 2 and pos_label is not None:
            is_event = np.array([label_of(each) == label_of(pos_label) for each in classes.names])
            sample = accept(is_event[classes.codes], y_score, sample_weight, None)
    if sample is None:
        sample, lacking = check(y_true, y_score, sample_weight, pos_label, score_name)
    if labels is not None:
        check_listed_labels(y_true if classes is None else classes.names, labels)
    if remark:
        warn(remark)
    return sample, lacking


def _choose_event(classes: Classes, labels: Any, convention: Convention) -> tuple[Any, str | None]:
    """The event, if one can be chosen, and a warning if the labels left room for doubt."""
    names = classes.names
    if labels is not None and len(names) == 1 and len(listed := listed_labels(labels).names) == 2:
        names = listed if names[0] in listed else names
    meanings = set(map(label_of, names))
    if meanings <= {0, 1} or meanings <= {-1, 1}:
        return 1, None
    if len(meanings) < len(names) or (event := conventional_event(names, convention)) is None:
        return None, None
    return event, (
        f"{event!r} is taken as the event among the labels {spell(names)}, as in scikit-learn. "
        f"Pass pos_label={event!r} to confirm that, or name the other."
    )


def _against_the_rest(classes: Classes, y_true: Any, pos_label: Any) -> tuple[Any, Any, str | None]:
    """The labels and event to go on with, and a warning. Without a named event nothing changes."""
    meanings = list(map(label_of, classes.names))
    if pos_label is None or len(set(meanings)) <= 2 or label_of(pos_label) not in meanings:
        return y_true, pos_label, None
    is_event = np.array([each == label_of(pos_label) for each in meanings])
    rest = [name for name, chosen in zip(classes.names, is_event, strict=True) if not chosen]
    remark = f"y_true holds several classes, so {spell(rest)} all count as non-events."
    return is_event[classes.codes], None, remark


def check_among(name: str, value: Any, choices: tuple[Any, ...], where: str = "") -> None:
    if value not in choices:
        raise InputError(
            f"{name} is {value!r}; {where}choose from {', '.join(map(repr, choices))}."
        )
