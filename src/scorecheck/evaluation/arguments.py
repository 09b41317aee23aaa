"""The arguments of ``evaluate``: its signature and help, and loose arrays as a table."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, fields
from datetime import date
from typing import Any, ParamSpec, TypeVar

from scorecheck.errors import InputError
from scorecheck.options import COLUMN_OPTIONS, GROUPS, Options
from scorecheck.options.texts import describe

P = ParamSpec("P")
R = TypeVar("R")

UNNAMED = "score"


@dataclass(frozen=True, repr=False, eq=False)
class Arguments(Options):
    """Never made: it lends its constructor's signature. An option is named here only if Python
    may give it in more forms than its field keeps, such as an array for a column's name."""

    label: Any
    score: Any
    _: KW_ONLY
    data: Any = None
    weight: Any = None
    count: Any = None
    cluster: Any = None
    by: Any = ()
    fold: Any = None
    repeat: Any = None
    cut: Any = ()
    baseline_group: Any = ()
    slices: Any = ()
    id: Any = None
    time: Any = None
    value: Any = None
    closed: Any = None
    audit: Any = None
    grade: Any = None
    grade_order: str | Sequence[Any] = ()
    zones: float | str | Sequence[float] = ()  # type: ignore[assignment]
    case: Any = None
    follow_up: Any = None
    horizon: Any = None
    competing: Any = ()
    join: Any = None
    reference: Any = None
    previous: Any = None
    threshold: float | Sequence[float] = ()  # type: ignore[assignment]
    split: str | date | None = None  # type: ignore[assignment]
    as_of: str | date | None = None  # type: ignore[assignment]
    label_delay: Any = None


def with_every_option(
    template: Callable[P, object],
) -> Callable[[Callable[..., R]], Callable[P, R]]:
    """Show a function's ``**options`` one by one to type checkers, editors and ``help``."""

    def decorate(function: Callable[..., R]) -> Callable[P, R]:
        own, lent = inspect.signature(function), inspect.signature(template).parameters
        kept = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
        options = [lent[field.name] for topic in GROUPS for field in fields(topic)]
        function.__signature__ = own.replace(parameters=kept + options)  # type: ignore[attr-defined]
        with suppress(OSError):  # a frozen program has no source to read the texts from
            function.__doc__ = "\n\n".join([inspect.getdoc(function) or "", *map(_help, GROUPS)])
        return function

    return decorate


def _help(topic: type) -> str:
    lines = [f"  {field.name}: {describe(topic, field)}" for field in fields(topic)]
    wrapped = (textwrap.fill(each, 88, subsequent_indent=" " * 6) for each in lines)
    return "\n".join([inspect.getdoc(topic) or "", *wrapped])


def name_arrays(
    label: Any, score: Any, options: dict[str, Any]
) -> tuple[str, list[str], dict[str, Any]]:
    """Gather loose arrays into a table, and put their column names in ``options``."""
    table: dict[str, Any] = {}

    def add(arrays: Any, default_name: str) -> list[str]:
        named = arrays if isinstance(arrays, Mapping) else {default_name: arrays}
        for name, array in named.items():
            if isinstance(array, str | os.PathLike):
                raise InputError(f"{name} is the text {array!r}. To name columns, pass data= too.")
            if table.get(name, array) is not array:
                raise InputError(f"Two arrays are named {name!r}; give one another name.")
            table[name] = array
        return list(named)

    def name_of(array: Any, default_name: str) -> str:
        name = getattr(array, "name", None)
        is_free = isinstance(name, str) and name not in (*table, "", "label", UNNAMED)
        return str(name) if is_free else default_name

    if options.get("grade") is score and options.get("grade_order") is not None:
        del options["grade"]  # a score in letters is its own grades
    for option in COLUMN_OPTIONS:
        if options.get(option) is not None:
            (options[option],) = add({option: options[option]}, option)
    if options.get("by") is not None:
        options["by"] = add(options["by"], "group")
    if (searched := options.get("slices")) is not None:
        options["slices"] = add(columns_of(searched), name_of(searched, "slice"))
    if options.get("case") and table.get("id") is table["case"]:
        options["id"] = "case"
    scores = add(columns_of(score), name_of(score, UNNAMED))
    (label_name,) = add({name_of(label, "label"): label}, "label")
    return label_name, scores, table


def columns_of(score: Any) -> Any:
    """A pandas, Polars or Arrow table as a mapping of its columns."""
    if not hasattr(type(score), "columns") or getattr(score, "ndim", 2) != 2:
        return score
    names = list(getattr(score, "column_names", None) or score.columns)
    if repeated := [each for each in names if names.count(each) > 1]:
        raise InputError(f"Two scores are named {repeated[0]!r}; give one another name.")
    return {str(name): score[name] for name in names}


class OnlyScore(dict[str, Any]):
    """The results of a lone named array, which answers to ``"score"`` as an unnamed one does."""

    def __missing__(self, key: str) -> Any:
        if key != UNNAMED:
            raise KeyError(key)
        return next(iter(self.values()))

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in (*self, UNNAMED) else default
