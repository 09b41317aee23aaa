"""Every figure of a result as one long table. Gates, trackers and CSV files are filters on it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import is_dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scorecheck.core.deferred import Deferred
from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import UnreadEntries, entries, plain

# The objects that are keyed by the user's names, by the end of their path, and what those name.
_KEYED_BY = {
    ("classes",): "class",
    ("groups",): "column",
    ("groups", "*"): "group",
    ("periods",): "period",
    ("scores",): "score",
    ("models",): "score",
    ("good_level", "thresholds"): "score",
} | {
    (sample, key): "score"
    for sample in ("reference", "previous")
    for key in ("psi", "fixed_auc_test", "thresholds")
}
# A row of a list is named by those of these fields that it has, or else by its number.
_NAMES = ("column", "group", "repeat", "fold", "grade", "score", "rule", "threshold", "measure")
_ROWS_NAMED_BY = {
    "comparisons": ("class", *_NAMES),
    "checks": (*_NAMES, "baseline", "top"),
    "policies": ("number",),
    "gain": ("share",),
    "by_ratio": ("factor",),
    "stability": ("grade", "to"),
    "mistakes": ("class", "taken_for"),
    "slices": ("score", "number"),
    "explained": ("score", "number"),
    "findings": ("number",),
    "within_chance": ("number",),
}
_OBJECTS = (dict, UnreadEntries)
_ABSENT = object()
# At the top of a report on classes, these repeat those of the first of its ``models``.
_REPEATED = ("macro", "micro", "weighted", "confusion")


class Step(NamedTuple):
    """A step on the way to a figure: a "key" of the JSON, the position from 1 of a "row" of a
    table or an "item" of a list, or a name, whose ``kind`` is such as "score", "group" or "rule".
    """

    name: str
    kind: str = "key"


Path: TypeAlias = tuple[Step, ...]


class Figure(NamedTuple):
    """``fields`` holds strict JSON values: ``value``, and for an estimate ``low``, ``high``,
    ``reason`` and the rest. An empty list or object is a figure with no fields."""

    path: Path
    fields: Mapping[str, Any]

    @property
    def is_estimate(self) -> bool:
        return len(self.fields) > 1


def names_in(path: Path) -> dict[str, str]:
    """Whose figure it is, such as ``{"column": "desk", "group": "rates", "score": "new"}``."""
    return {kind: name for name, kind in path if kind not in ("key", "row", "item")}


def keys_in(path: Path) -> tuple[str, ...]:
    """What figure it is, such as ``("groups", "scores", "ranking", "auc")``."""
    return tuple(name for name, kind in path if kind == "key")


def figures(
    result: object,
    keep: Callable[[Path], object] = bool,
    complete: Callable[[Path, Mapping[str, Any]], Mapping[str, Any]] = lambda _, held: held,
) -> Iterator[Figure]:
    """The figures of a typed result, or of its JSON, in the JSON's order.

    ``keep`` is asked at each step, and nothing beyond a step that it refuses is looked at.
    ``complete`` may add to each object, or take from it, before it is read.
    """

    def visit(node: Any, path: Path) -> Iterator[Any]:
        """Figures, and visits to what lies deeper."""
        node = _opened(node)
        if not isinstance(node, (*_OBJECTS, list)):
            yield Figure(path, {"value": plain(node)})
        elif not node:
            yield Figure(path, {})
        elif isinstance(node, list):
            for number, each in enumerate(map(_opened, node), 1):
                steps = _steps_to(each, number, path[-1].name)
                if all(keep(path + steps[:end]) for end in range(1, len(steps) + 1)):
                    yield visit(each, path + steps)
        elif (kind := kind_of_keys(path)) == "key" and _is_estimate(node):
            yield Figure(path, plain(node))
        else:
            for key in (held := complete(path, node)):
                onward = (*path, _step(key, kind))
                if not keep(onward) or (each := held.get(key, _ABSENT)) is _ABSENT:
                    continue
                if each is None or isinstance(each, (float, int, str)):  # most are, so spare a call
                    yield Figure(onward, {"value": plain(each)})
                elif type(each) is Estimate:
                    yield Figure(onward, {name: plain(e) for name, e in vars(each).items()})
                else:
                    yield visit(each, onward)

    # A stack, since nested generators would hand each figure up through every level.
    stack = [visit({key: e for key, e in _opened(result).items() if key not in _REPEATED}, ())]
    while stack:
        for found in stack[-1]:
            if type(found) is not Figure:
                stack.append(found)
                break
            yield found
        else:
            stack.pop()


def _opened(node: Any) -> Any:
    if isinstance(node, (dict, list, UnreadEntries)):
        return node
    if isinstance(node, Deferred) and not node.is_complete:
        return UnreadEntries(node)
    if isinstance(node, (tuple, np.ndarray)):
        return list(node)
    return (
        entries(node) if is_dataclass(node) else dict(node) if isinstance(node, Mapping) else node
    )


def _is_estimate(node: Mapping[str, Any]) -> bool:
    return "se" in node and "value" in node and "low" in node and "high" in node


_step = lru_cache(1024)(Step)


def kind_of_keys(path: Path) -> str:
    """Of the steps from an object at this path: "key", or what the user's names stand for."""
    return _kind_after(path[-2:])


@lru_cache(1024)
def _kind_after(path: Path) -> str:
    end = tuple(name if kind == "key" else "*" for name, kind in path)
    return _KEYED_BY.get(end) or _KEYED_BY.get(end[-1:], "key")


def _steps_to(entry: Any, number: int, table: str) -> Path:
    if not isinstance(entry, _OBJECTS):
        return (Step(str(number), "item"),)
    kinds = _ROWS_NAMED_BY.get(table, _NAMES)
    named = {kind: entry[kind] for kind in kinds if kind in entry} | {"number": number}
    if named.get("class", "") is None:  # the mean over the classes, or the rows of none
        named["class"] = "macro" if table == "comparisons" else "none"
    stated = ((plain(named[kind]), kind) for kind in kinds if kind in named)
    steps = [Step(str(name), kind) for name, kind in stated if name is not None]
    return (Step(str(number), "row"), *(steps or [Step(str(number), "number")]))
