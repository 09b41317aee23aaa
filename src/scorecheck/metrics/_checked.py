"""The full input checks, which are those of ``evaluate``, in the words of these functions."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from scorecheck.core.values import label_of
from scorecheck.errors import InputError
from scorecheck.metrics._quick import Sample, weight_unit
from scorecheck.options import Options
from scorecheck.reduce.batch import Batch
from scorecheck.reduce.checking import CheckedBatch, Intake, check_intake
from scorecheck.reduce.layout import Layout
from scorecheck.sources.memory import NO_ROWS, columns_of

_SPELLED_OPTION = re.compile(r"--[a-z-]+ (?:.*? )??\((\w+)=(.*?)\)")
_SEVERAL_CLASSES = (
    " If they are classes, give a column of scores for each; for a curve, name one as pos_label."
)


def check(
    y_true: Any, y_score: Any, sample_weight: Any, pos_label: Any, score_name: str
) -> tuple[Sample, str | None]:
    """The sample, and if it lacks a class a sentence that says so."""
    options = Options(positive=pos_label, weight=None if sample_weight is None else "sample_weight")
    layout = Layout("y_true", [score_name], options)
    table = {"y_true": y_true, score_name: y_score, "sample_weight": sample_weight}
    advice = ""
    try:
        columns = columns_of(table, layout.fields, _position, options)
        if not len(columns[layout.label_field].values):
            raise InputError(NO_ROWS)
        checked = CheckedBatch(Batch(columns, lambda row, _: _position(row)), layout)
        intake, rows = checked.intake(), checked.rows()
        many_labels = rows is not None and len(intake.labels) > 2
        given = columns[layout.score_field(score_name)].values
        is_swapped = many_labels and bool(np.isin(given, (0, 1)).all())
        advice = _SEVERAL_CLASSES * (many_labels and not is_swapped)
        if "y_true" in intake.missing and not many_labels:  # the gap is the fault, not the event
            check_intake(replace(intake, labels={}), layout, False)
        check_intake(intake, layout, is_swapped)
    except InputError as error:
        raise InputError(_SPELLED_OPTION.sub(_as_argument, str(error)) + advice) from None
    if rows is None:
        raise InputError("There are no rows to judge: every sample_weight is 0.")
    sample = Sample(rows.event, rows.scores[score_name], rows.weight, int(rows.event.sum()))
    is_mixed = 0 < sample.events < len(rows)
    return _rescaled(sample), None if is_mixed else _lacking(sample, intake, pos_label)


def check_listed_labels(y_true: Any, labels: Any) -> None:
    """Refuse a list of labels that is not two, or that leaves out one of ``y_true``."""
    listed = {label_of(each) for each in labels}
    found = {label_of(each) for each in set(np.ravel(y_true).tolist())}
    if len(listed) != 2 or not found <= listed:
        raise InputError(
            f"labels is {list(labels)!r}, but must be two labels that include all those in y_true."
        )


def _position(row: int) -> str:
    return f"position {row}"


def _as_argument(spelled: re.Match[str]) -> str:
    name, value = spelled.groups()
    if name == "positive":
        return f"pos_label={value}" if value else "pos_label"
    return f"scorecheck.evaluate(..., {name}={value or '...'})"


def _rescaled(sample: Sample) -> Sample:
    if sample.weights is None or (unit := weight_unit(sample.weights)) == 1:
        return sample
    return sample._replace(weights=sample.weights / unit, unit=unit)


def _lacking(sample: Sample, intake: Intake, pos_label: Any) -> str:
    absent = "non-event" if sample.events else "event"
    if len(intake.labels) == 1:
        (seen,) = intake.labels.values()
        positive = 1 if pos_label is None else pos_label
        return (
            f"y_true holds only the label {seen.spelling!r} ({seen.rows:,} of them) and the event "
            f"is {positive!r}, so there is no {absent}"
        )
    weightless = intake.counts["weightless_events"]
    if sample.events:
        weightless = intake.counts["weightless"] - weightless
    return f"the {absent} rows ({weightless:,} of them) have total weight 0"
