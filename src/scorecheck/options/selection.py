"""Options that say which rows are judged, and where their columns come from."""

import os
from collections.abc import Mapping
from typing import Any

from scorecheck.core.address import shown, shown_sql
from scorecheck.options.checks import (
    names,
    sql,
)
from scorecheck.options.declared import Several, Table, option, options_class


class Recorded(str):
    """An option as a report may show it. What was ``given``, such as a whole table, is in no copy
    of it, so it reaches neither the summary nor a worker."""

    given: Any

    def __reduce_ex__(self, protocol: Any) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def _checked_keys(name: str, given: Any) -> Any:
    keys = [f"{a}={b}" for a, b in given.items()] if isinstance(given, Mapping) else given
    return names("a column's name")(name, keys)


def _checked_query(name: str, given: Any) -> Recorded:
    return given if isinstance(given, Recorded) else _recorded(shown_sql(sql(name, given)), given)


def recorded_table(_: str, given: Any, kind: str = "a table") -> Recorded:
    """``kind`` stands for it, unless it is text or paths."""
    return given if isinstance(given, Recorded) else _recorded(_in_words(given) or kind, given)


@options_class
class SelectionOptions:
    """Which rows, and from which tables?"""

    where: str | None = option(
        "A SQL condition that a row must meet, such as \"desk = 'rates' AND amount > 100\".",
        check=sql,
        changes=("all",),
    )
    join: Table = option(
        "A second table, whose columns are added to the rows that have the same key.",
        check=recorded_table,
        needs=("on",),
        is_input=True,
        changes=("all",),
    )
    on: Several = option(
        "Column that is the key of a join, or id=case_id where its names differ. Repeatable.",
        (),
        check=_checked_keys,
        needs=("join",),
        changes=("all",),
    )
    query: str | None = option(
        "A SQL query. The input is then a SQLite or DuckDB file, or a postgresql:// address.",
        check=_checked_query,
        changes=("all",),
    )


def _recorded(shown: str, given: Any) -> Recorded:
    recorded = Recorded(shown)
    recorded.given = given
    return recorded


def as_given(option: str | None) -> Any:
    return option.given if isinstance(option, Recorded) else option


def _in_words(given: Any) -> str | None:
    several = given if isinstance(given, list | tuple) else [given]
    if several and all(isinstance(each, str | os.PathLike) for each in several):
        return ", ".join(map(shown, several))
    return None
