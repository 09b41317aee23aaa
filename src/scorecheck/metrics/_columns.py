"""Read the arguments of a call about several classes or labels, with scores for each."""

from typing import Any, NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.errors import InputError
from scorecheck.metrics._labels import Classes, are_discrete, classes_of, listed_labels, spell
from scorecheck.metrics._quick import Sample, are_aligned, weight_unit
from scorecheck.metrics._warning import warn


class Columns(NamedTuple):
    """At least one row, with no missing value and no weight of zero."""

    names: list[Any]  # of the columns
    truth: Array  # each row's class as the number of its column, or a flag for each column
    scores: Array
    weights: Floats | None  # in ``unit``
    unit: float

    def flags(self) -> Bools:
        """Whether each row has each column's class or label."""
        if self.truth.ndim == 2:
            return self.truth
        flags: Bools = self.truth[:, None] == np.arange(len(self.names))
        return flags

    def sample(self, column: int) -> Sample:
        """One column against the rest."""
        event = self.truth == column if self.truth.ndim == 1 else self.truth[:, column].copy()
        scores = np.ascontiguousarray(self.scores[:, column])
        return Sample(event, scores, self.weights, int(np.count_nonzero(event)))

    def pooled(self) -> Sample:
        """Each pair of a row and a column, as a row of its own."""
        event = self.flags().ravel()
        weights = None if self.weights is None else self.weights.repeat(len(self.names))
        return Sample(event, self.scores.ravel(), weights, int(np.count_nonzero(event)))

    def worst_sum(self) -> float:
        """The sum of a row's scores that lies furthest from 1."""
        with np.errstate(invalid="ignore", over="ignore"):
            sums = np.einsum("ij->i", self.scores, dtype=np.float64, casting="same_kind")
        return float(sums[np.abs(sums - 1).argmax()])


def width(given: Any) -> int:
    """The columns of a table, matrix or list of lists, or 1 for anything else."""
    if isinstance(given, list | tuple):
        is_nested = len(given) and isinstance(given[0], list | tuple | np.ndarray)
        return int(np.size(given[0])) if is_nested else 1
    shape: tuple[int, ...] = getattr(given, "shape", ())
    return int(shape[1]) if len(shape) == 2 else 1


def read_columns(
    y_true: Any,
    y_score: Any,
    sample_weight: Any,
    labels: Any = None,
    *,
    score_name: str = "y_score",
    sorts_labels: bool = False,
) -> Columns:
    """The columns belong to the classes in sorted order, or to the columns of ``y_true``."""
    scores = _numbers(y_score, score_name)
    if scores.ndim != 2:
        raise InputError(
            f"{score_name} has shape {scores.shape}, but needs a column for each label."
        )
    if width(y_true) > 1:
        names, truth = list(range(scores.shape[1])), _flags(y_true, scores.shape, score_name)
        if labels is not None and len(labels) != len(names):
            raise InputError(f"labels lists {len(labels)}, but y_true has {len(names)} columns.")
    else:
        names, truth = _classes(y_true, labels, sorts_labels)
    if len(truth) != len(scores):
        raise InputError(
            f"The lengths differ: y_true has {len(truth):,}, {score_name} has {len(scores):,}."
        )
    if len(names) != scores.shape[1]:
        where = "y_true" if labels is None else "labels"
        advice = " List the class of every column as labels=." if labels is None else ""
        raise InputError(
            f"{score_name} has {scores.shape[1]} columns, but the classes in {where} number "
            f"{len(names)}: {spell(names)}.{advice * (len(names) < scores.shape[1])}"
        )
    if not are_aligned(y_true, y_score, sample_weight):
        raise InputError(
            "The pandas indexes of the arguments differ, so their rows may not match. Align them, "
            "or pass .to_numpy() to match rows by position."
        )
    if sample_weight is None:
        return Columns(names, truth, scores, None, 1.0)
    weights = _weights(sample_weight, len(scores))
    unit = weight_unit(weights)
    kept = slice(None) if weights.all() else weights > 0
    return Columns(names, truth[kept], scores[kept], weights[kept] / unit, unit)


def _numbers(given: Any, name: str) -> Array:
    if np.ma.is_masked(given):
        raise InputError(f"{name} has masked values. Remove those rows first.")
    try:
        values = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
        if values.dtype.kind in "OUS":
            values = values.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers, none missing, as many in each row.") from None
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {values.dtype}, but must hold numbers.")
    if not values.size:
        raise InputError("There are no rows.")
    if values.dtype.kind == "f" and np.isnan(values.min()):
        row = np.argwhere(np.isnan(np.atleast_1d(values)))[0, 0]
        raise InputError(f"{name} has a missing value at position {row}. Remove such rows first.")
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def _flags(y_true: Any, shape: tuple[int, ...], score_name: str) -> Bools:
    values = _numbers(y_true, "y_true")
    if values.shape != shape:
        raise InputError(f"The shapes differ: y_true has {values.shape}, {score_name} has {shape}.")
    flags: Bools = values == 1
    if not (flags | (values == 0)).all() and not (flags | (values == -1)).all():
        row, column = np.argwhere(~flags & (values != 0))[0]
        raise InputError(
            f"y_true holds {values[row, column]} at position {row}, column {column}. With several "
            "labels for each row, each column must hold 0 or 1."
        )
    return flags


def _classes(y_true: Any, labels: Any, sorts_labels: bool) -> Classes:
    if (found := classes_of(y_true)) is None:
        raise InputError(
            "y_true must hold one label for each row: all numbers or all text, and none missing."
        )
    if not are_discrete(found.names):
        raise InputError(f"y_true holds {spell(found.names)}, which look like scores, not classes.")
    if labels is None:
        return found
    names, order = listed_labels(labels)
    if len(names) < len(order):
        raise InputError(f"labels is {list(labels)!r}, but must name each class once.")
    if (np.diff(order) < 0).any():
        words = f"labels is not in order, but the columns must be in sorted order: {spell(names)}."
        if not sorts_labels:
            raise InputError(words)
        warn(f"{words} They are read so, as in scikit-learn.")
    column = {name: place for place, name in enumerate(names)}
    if unlisted := [each for each in found.names if each not in column]:
        raise InputError(f"y_true holds {spell(unlisted)}, which labels does not list.")
    return Classes(names, np.array([column[each] for each in found.names])[found.codes])


def _weights(sample_weight: Any, rows: int) -> Floats:
    weights = _numbers(sample_weight, "sample_weight").astype(np.float64, copy=False)
    if weights.shape not in ((rows,), (rows, 1)):
        raise InputError(f"sample_weight has shape {weights.shape}, but there are {rows:,} rows.")
    weights = weights.ravel()
    if (bad := (weights < 0) | np.isinf(weights)).any():
        row = bad.argmax()
        raise InputError(
            f"sample_weight holds {weights[row]:g} at position {row}, but a weight must be finite "
            "and not negative."
        )
    if not weights.any():
        raise InputError("There are no rows to judge: every sample_weight is 0.")
    return weights
