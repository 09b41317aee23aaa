"""The columns of a worklist, and the reading of one that has come back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.questions.comparison.outcomes import Returned
from scorecheck.reduce import labels
from scorecheck.reduce.batch import Batch, Field, Source
from scorecheck.sources import is_path, open_source

ROW, PROBABILITY, QUEUES, OUTCOME = (
    f"worklist_{each}" for each in ("row", "probability", "queues", "outcome")
)
_FIELDS = (Field(ROW, "number"), Field(PROBABILITY, "number"), Field(OUTCOME, "label"))


def read_returned(table: Any, encoding: str | None) -> Returned:
    """From a table or a file. A CSV was written in the encoding of the data."""
    return Returned(*_open(table, _FIELDS, encoding).fold(_read, _side_by_side))


def has_outcomes(table: Any, encoding: str | None) -> bool:
    """Whether it is a worklist with any outcome filled in."""

    def is_filled(batch: Batch) -> bool:
        outcome = batch.columns[_FIELDS[2]]
        return outcome.missing is None or not outcome.missing.all()

    try:
        return _open(table, _FIELDS[2:], encoding).fold(is_filled, any)
    except InputError:
        return False


def _open(table: Any, fields: Sequence[Field], encoding: str | None) -> Source:
    is_csv = is_path(table) and str(table).lower().endswith((".csv", ".tsv"))
    return open_source(table, fields, Options(encoding=encoding if is_csv else None))


def _side_by_side(parts: Sequence[Floats]) -> Floats:
    return np.concatenate(parts, axis=1)


def _read(batch: Batch) -> Floats:
    position, probability, outcome = (batch.columns[each] for each in _FIELDS)
    event, nonevent = (labels.mark(outcome, 1), labels.mark(outcome, 0))
    unknown = ~(event | nonevent)
    if outcome.missing is not None:
        unknown |= outcome.missing
    if unknown.any():
        raise InputError(
            f"{OUTCOME!r} is not 1 or 0 at {batch.place(int(unknown.argmax()), _FIELDS[2])}. Every "
            "row needs its outcome: leaving out the hard cases would bias the comparison."
        )
    numbers = [
        each.values if each.missing is None else np.where(each.missing, np.nan, each.values)
        for each in (position, probability)
    ]
    return np.stack([*numbers, event]).astype(np.float64)
