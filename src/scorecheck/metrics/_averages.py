"""scikit-learn's averages of a ranking measure over several classes or labels."""

import math
from itertools import combinations

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.metrics._columns import Columns
from scorecheck.metrics._labels import spell
from scorecheck.metrics._quick import Sample
from scorecheck.metrics._ranking import Area, Precision, within_rows
from scorecheck.metrics._warning import warn_undefined

_SCORES_AT_ONCE = 1 << 18  # for the average over rows, which makes several copies of them


def against_the_rest(
    measure: Area | Precision, columns: Columns, average: str | None
) -> float | Floats:
    """What is undefined is NaN, and makes the average NaN unless its weight in it is 0."""
    if average == "samples":
        return _over_rows(measure, columns)
    if average == "micro":
        if math.isnan(pooled := measure.of(columns.pooled())):
            warn_undefined(f"{measure.title} is undefined: y_true holds {measure.lack}.")
        return pooled
    values, sizes = _of_each_column(measure, columns)
    if lacking := [columns.names[each] for each in np.flatnonzero(np.isnan(values))]:
        what = "class" if columns.truth.ndim == 1 else "column"
        warn_undefined(f"{measure.title} is undefined for {what} {spell(lacking)}: {measure.lack}.")
    if average is None:
        return values
    if average == "weighted" and sizes.any():
        return float(np.average(values[sizes > 0], weights=sizes[sizes > 0]))
    return float(values.mean())


def _of_each_column(measure: Area | Precision, columns: Columns) -> tuple[Floats, Floats]:
    """Each column's measure, and the weight of its events."""
    values, sizes = np.empty((2, len(columns.names)))
    for column in range(len(values)):
        sample = columns.sample(column)
        values[column] = measure.of(sample)
        sizes[column] = sample.events if sample.weights is None else sample.weights @ sample.event
    return values, sizes


def _over_rows(measure: Area | Precision, columns: Columns) -> float:
    flags, step = columns.flags(), _SCORES_AT_ONCE // len(columns.names) + 1
    parts = (slice(at, at + step) for at in range(0, len(flags), step))
    values = np.concatenate([within_rows(measure, flags[at], columns.scores[at]) for at in parts])
    if lacking := np.count_nonzero(np.isnan(values)):
        warn_undefined(
            f"{measure.title} is undefined in {lacking:,} of the rows: {measure.lack}. Leave them "
            "out, or choose another average."
        )
    return float(np.average(values, weights=columns.weights))


def one_against_one(columns: Columns, average: str | None) -> float:
    """The mean over pairs of classes of (AUC(a | b) + AUC(b | a)) / 2 (Hand and Till 2001).

    AUC(a | b) ranks the rows of those two classes by the column of a. "weighted" weighs a pair by
    its rows. A class without rows is in no pair.
    """
    sizes = np.bincount(columns.truth)
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        warn_undefined("The AUC is undefined: y_true holds only one class.")
        return math.nan
    order, ends = columns.truth.argsort(kind="stable"), sizes.cumsum()
    areas = {}
    for own in present:
        by_class = np.split(columns.scores[order, own], ends[:-1])
        for other in present[present != own]:
            scores = np.concatenate([by_class[own], by_class[other]])
            event = np.arange(len(scores)) < sizes[own]
            areas[own, other] = Area().of(Sample(event, scores, None, int(sizes[own])))
    pairs = list(combinations(present, 2))
    weights = [sizes[a] + sizes[b] for a, b in pairs] if average == "weighted" else None
    return float(np.average([(areas[a, b] + areas[b, a]) / 2 for a, b in pairs], weights=weights))
