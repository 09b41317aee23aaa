"""Options that say which rows are judged, and where their columns come from."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scorecheck.core.address import shown, shown_sql
from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import as_tuple, check_needs


class Recorded(str):
    """An option as a report may show it. What was ``given``, such as a whole table, is in no copy
    of it, so it reaches neither the summary nor a worker."""

    given: Any

    def __reduce_ex__(self, protocol: Any) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


@dataclass(frozen=True, kw_only=True)
class SelectionOptions:
    """Which rows, and from which tables?"""

    where: str | None = None
    """A SQL condition that a row must meet, such as "desk = 'rates' AND amount > 100"."""
    join: str | None = None
    """A second table, whose columns are added to the rows that have the same key."""
    on: Sequence[str] = ()
    """Column that is the key of a join, or id=case_id where its names differ. Repeatable."""
    query: str | None = None
    """A SQL query. The input is then a SQLite or DuckDB file, or a postgresql:// address."""

    def check(self) -> None:
        for name in ("where", "query"):
            text = getattr(self, name)
            if text is not None and not (isinstance(text, str) and text.strip()):
                raise InputError(f"{spell_option(name)} must be SQL, given as text.")
        on: Any = self.on
        on = [f"{a}={b}" for a, b in on.items()] if isinstance(on, Mapping) else as_tuple(on)
        object.__setattr__(self, "on", tuple(dict.fromkeys(on)))
        if not all(isinstance(each, str) for each in self.on):
            raise InputError(f"{spell_option('on')} is a column's name, or several names.")
        for name in ("join", "query"):
            record(self, name, "a table")
        check_needs(self, "join", "on")
        check_needs(self, "on", "join")


def record(options: object, name: str, kind: str) -> None:
    """Make an option ``Recorded``. ``kind`` stands for it unless it is text or paths."""
    if not isinstance(given := getattr(options, name), Recorded | None):
        recorded = Recorded(shown_sql(given) if name == "query" else _in_words(given) or kind)
        recorded.given = given
        object.__setattr__(options, name, recorded)


def as_given(option: str | None) -> Any:
    return option.given if isinstance(option, Recorded) else option


def _in_words(given: Any) -> str | None:
    several = given if isinstance(given, list | tuple) else [given]
    if several and all(isinstance(each, str | os.PathLike) for each in several):
        return ", ".join(map(shown, several))
    return None
