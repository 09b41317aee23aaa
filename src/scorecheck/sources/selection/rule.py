"""One of today's rules: a column of 0 and 1, or a condition."""

import re

import polars as pl

from scorecheck.core.sql import quoted
from scorecheck.options.checks import names_a_column
from scorecheck.sources.selection.condition import Condition


class Rule(Condition):
    option = "current"

    def __init__(self, given: str, time_zone: str | None = None) -> None:
        super().__init__(quoted(given.strip()) if names_a_column(given) else given, time_zone)
        self._is_column = bool(re.fullmatch(r'\s*("([^"]|"")*"|`[^`]*`)\s*', self.sql))

    @property
    def portable(self) -> str:
        """Databases differ on whether 1 is true, but all cast true to 1."""
        return f"CAST({super().portable} AS INTEGER) = 1" if self._is_column else super().portable

    def _as_verdicts(self, found: pl.Series) -> pl.Series:
        if not self._is_column or found.dtype == pl.Boolean:
            return found
        other = found.drop_nulls()
        if found.dtype.is_numeric():
            other = other.filter((other != 0) & (other != 1))
        if len(other):
            example = f"> {other[0]}" if found.dtype.is_numeric() else f"= '{other[0]}'"
            raise self._refusal(
                f"the column holds {other[0]!r}, where a rule has 0 and 1, or true and false. "
                f"Write a condition, such as {self.sql} {example}."
            )
        return found == 1 if found.dtype.is_numeric() else found.is_not_null()
