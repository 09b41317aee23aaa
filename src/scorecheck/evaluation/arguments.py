"""The arguments of ``evaluate``: its signature and help, and loose arrays as a table."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, ParamSpec, TypeVar

from scorecheck.core.sql import quoted
from scorecheck.errors import InputError
from scorecheck.options import OPTIONS, TOPICS, Options
from scorecheck.options.checks import names_a_column
from scorecheck.options.declared import options_class

P = ParamSpec("P")
R = TypeVar("R")

UNNAMED = "score"


@options_class
class Arguments(Options):
    """Never made: it lends its constructor's signature to type checkers."""

    label: Any = field(kw_only=False)
    score: Any = field(default=None, kw_only=False)
    data: Any = None


def with_every_option(
    template: Callable[P, object],
) -> Callable[[Callable[..., R]], Callable[P, R]]:
    """Show a function's ``**options`` one by one to type checkers, editors and ``help``."""

    def decorate(function: Callable[..., R]) -> Callable[P, R]:
        own, lent = inspect.signature(function), inspect.signature(template).parameters
        kept = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
        options = [lent[name].replace(annotation=each.accepted) for name, each in OPTIONS.items()]
        function.__signature__ = own.replace(parameters=kept + options)  # type: ignore[attr-defined]
        function.__doc__ = "\n\n".join([inspect.getdoc(function) or "", *map(_help, TOPICS)])
        return function

    return decorate


def _help(topic: type) -> str:
    lines = [f"  {each.name}: {each.described}" for each in TOPICS[topic]]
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
    for option, declared in OPTIONS.items():
        if declared.column and options.get(option) is not None:
            (options[option],) = add({option: options[option]}, option)
    if options.get("by") is not None:
        options["by"] = add(options["by"], "group")
    if (searched := options.get("slices")) is not None:
        options["slices"] = add(columns_of(searched), name_of(searched, "slice"))
    if (rules := options.get("current")) is not None:
        named = add(columns_of(rules), name_of(rules, "current"))
        options["current"] = [each if names_a_column(each) else quoted(each) for each in named]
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
