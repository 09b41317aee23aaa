"""Options for groups, slices and the worst rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from scorecheck.core.values import name_of
from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.options.checks import as_tuple

CROSSED = " & "  # between the names of crossed columns, and between their values
_MOST_SEARCHED = 100
_NO_SLICES = {
    "case": "the rows of one case can lie in different slices",
    "horizon": "each slice would need its own curve of censoring",
}


@dataclass(frozen=True, kw_only=True)
class GroupOptions:
    """For whom does it fail?"""

    by: Sequence[str] = ()
    """Column whose values each get a full result. Repeatable."""
    cut: Sequence[str] = ()
    """Group by ranges of a number, such as age=30,50,70. Repeatable."""
    cross: bool = False
    """Also judge the combinations of the group columns."""
    baseline_group: Sequence[str] = ()
    """The group that the others are set against, such as sex=male. Repeatable. Default: each
    column's largest."""
    slices: Sequence[str] = ()
    """Column to search, alone and in pairs, for rows where the model fails. Repeatable."""
    id: str | None = None
    """Column that names each row in the list of errors."""

    @property
    def edges(self) -> dict[str, tuple[float, ...]]:
        """Of each column that is cut."""
        return dict(map(_parsed_cut, self.cut))

    @property
    def groupings(self) -> dict[str, tuple[str, ...]]:
        """Each way of grouping by its name, with the columns that it combines."""
        crossed = {CROSSED.join(self.by): tuple(self.by)} if self.cross else {}
        return {name: (name,) for name in self.by} | crossed

    @property
    def baselines(self) -> dict[str, str]:
        return dict(map(self._parsed_baseline, self.baseline_group))

    def check(self) -> None:
        self._check_slices()
        for name in ("cut", "baseline_group"):
            object.__setattr__(self, name, _assignments(name, getattr(self, name)))
        by = (*as_tuple(self.by), *self.edges)
        if not all(isinstance(each, str) for each in by):
            raise InputError("With data=, by is a column's name, or several names.")
        object.__setattr__(self, "by", tuple(dict.fromkeys(by)))
        for name in ("grade", "fold", "repeat"):
            if taken := set(self.edges) & set(as_tuple(getattr(self, name))):
                raise InputError(
                    f"{spell_option('cut')} joins the values of {taken.pop()!r}, which "
                    f"{spell_option(name)} needs one by one. Cut a copy of the column."
                )
        if self.cross not in (True, False):
            raise InputError(f"{spell_option('cross')} must be true or false.")
        if self.cross and len(self.by) < 2:
            raise InputError(
                f"{spell_option('cross', True)} needs two or more columns in "
                f"{spell_option('by')} or {spell_option('cut')}."
            )
        for name, columns in (("cut", self.edges), ("baseline_group", self.baselines)):
            if len(columns) < len(getattr(self, name)):
                raise InputError(f"{spell_option(name)} is given twice for one column.")

    def _check_slices(self: Any) -> None:
        slices = spell_option("slices")
        if not all(isinstance(each, str) for each in as_tuple(self.slices)):
            raise InputError("With data=, slices is a column's name, or several names.")
        object.__setattr__(self, "slices", tuple(dict.fromkeys(as_tuple(self.slices))))
        if len(self.slices) > _MOST_SEARCHED:
            raise InputError(f"{slices} takes at most {_MOST_SEARCHED} columns.")
        for name, why in _NO_SLICES.items():
            if self.slices and getattr(self, name) is not None:
                raise InputError(
                    f"{slices} cannot be combined with {spell_option(name)}: {why}. Name the "
                    f"groups yourself, with {spell_option('by')} or {spell_option('cut')}."
                )
        if self.case and self.id not in (None, self.case):
            raise InputError(
                f"With {spell_option('case')}, the errors are cases, which only {self.case!r} can "
                f"name. Give {spell_option('id', self.case)}."
            )

    def _parsed_baseline(self, text: str) -> tuple[str, str]:
        """A name or a value may hold an equals sign itself."""
        if not self.by:
            raise InputError(f"{spell_option('baseline_group')} needs {spell_option('by')}.")
        named = [each for each in self.groupings if text.startswith(f"{each}=")]
        if not named:
            raise InputError(
                f"{spell_option('baseline_group')} is {text!r}; give COLUMN=VALUE, with a column "
                f"of the groups. {suggest(text.partition('=')[0], self.groupings)}"
            )
        column = max(named, key=len)
        return column, text[len(column) + 1 :]


def _assignments(option: str, given: Any) -> tuple[str, ...]:
    """As texts of the form COLUMN=VALUE, which Python and a config may also give as a mapping."""
    if isinstance(given, Mapping):
        given = [f"{name}={','.join(map(name_of, as_tuple(e)))}" for name, e in given.items()]
    if not all(isinstance(each, str) for each in as_tuple(given)):
        raise InputError(f"{spell_option(option)} takes COLUMN=..., or a mapping by column.")
    return tuple(dict.fromkeys(as_tuple(given)))


def _parsed_cut(text: str) -> tuple[str, tuple[float, ...]]:
    column, _, listed = text.rpartition("=")
    try:
        edges = tuple(map(float, listed.split(",")))
    except ValueError:
        edges = (math.nan,)
    if not (column and all(map(math.isfinite, edges)) and all(a < b for a, b in pairwise(edges))):
        raise InputError(
            f"{spell_option('cut')} is {text!r}; give a column and edges in rising order, such as "
            "age=30,50,70."
        )
    return column, edges
