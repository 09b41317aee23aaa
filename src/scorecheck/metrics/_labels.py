"""The classes in ``y_true``, and which is the event. NumPy alone, so that forked workers can."""

from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.core.wording import with_commas
from scorecheck.errors import InputError

# Which of two labels scikit-learn takes as the event, if they are not 0/1 or -1/1. The curves take
# "none", but can set a named event against several other classes.
Convention: TypeAlias = Literal["last", "last number", "one", "none"]

_WIDEST_COUNTED = 1 << 16  # integer labels within this range are counted instead of sorted


class Classes(NamedTuple):
    names: list[Any]  # sorted
    codes: Array  # each row's place among the names


def classes_of(y_true: Any) -> Classes | None:
    """None unless there is one label for each row, all numbers or all text, and none missing."""
    if np.ma.is_masked(y_true):
        return None
    try:
        values = np.asarray(y_true)
    except ValueError:
        return None
    if isinstance(y_true, list | tuple) and values.dtype.kind in "USf":
        values = np.array(y_true, dtype=object)  # or NaN becomes text, and large integers round
    if values.shape[1:] == (1,):
        values = values[:, 0]
    if values.ndim != 1 or not len(values):
        return None
    if values.dtype.kind in "OUST":
        return _of_objects(values.tolist())
    if values.dtype.kind not in "biuf" or not np.isfinite([values.min(), values.max()]).all():
        return None
    least = values.min()
    if values.dtype.kind == "i" and int(values.max()) - int(least) < _WIDEST_COUNTED:
        steps = values.astype(np.intp, copy=False) - least
        is_used = np.bincount(steps) > 0
        return Classes((is_used.nonzero()[0] + least).tolist(), (is_used.cumsum() - 1)[steps])
    names = np.unique(values)
    return Classes(names.tolist(), names.searchsorted(values))


def _of_objects(values: list[Any]) -> Classes | None:
    try:
        distinct = set(values)
    except TypeError:
        return None
    is_text = all(isinstance(each, str) and each.strip() for each in distinct)
    is_number = all(isinstance(each, Real | np.bool_) and each == each for each in distinct)
    if not (is_text or is_number or all(isinstance(each, bytes) for each in distinct)):
        return None
    names = [each.item() if isinstance(each, np.generic) else each for each in sorted(distinct)]
    code = {name: place for place, name in enumerate(names)}
    return Classes(names, np.fromiter(map(code.__getitem__, values), np.intp, len(values)))


def listed_labels(labels: Any) -> Classes:
    if (listed := classes_of(labels if hasattr(labels, "dtype") else list(labels))) is None:
        raise InputError(f"labels is {labels!r}, but must be a list of numbers or of texts.")
    return listed


def are_discrete(names: list[Any]) -> bool:
    """Fractions are more likely scores than labels."""
    return not any(isinstance(each, float) and not each.is_integer() for each in names)


def conventional_event(names: list[Any], convention: Convention) -> Any:
    """The event among at most two sorted labels, or None where scikit-learn refuses."""
    is_text = isinstance(names[0], str | bytes)
    if convention == "none" or not are_discrete(names):
        return None
    if convention == "one":
        return 1 if len(names) == 1 or 1 in names else None
    if convention == "last number":
        return None if is_text else names[-1]
    return names[-1] if len(names) == 2 else None


def spell(names: list[Any]) -> str:
    return with_commas([repr(each) for each in names])
