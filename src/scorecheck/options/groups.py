"""Options for groups, slices and the worst rows."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from scorecheck.core.values import name_of
from scorecheck.errors import InputError, spell_option, suggest
from scorecheck.options.checks import (
    as_tuple,
    names,
)
from scorecheck.options.declared import Column, Idle, Several, option, options_class

CROSSED = " & "  # between the names of crossed columns, and between their values
_MOST_SEARCHED = 100
_NAME_THEM = f"Name the groups yourself, with {spell_option('by')} or {spell_option('cut')}"


def _searched(option: str, given: Any) -> tuple[str, ...]:
    columns: tuple[str, ...] = names("a column's name")(option, given)
    if len(columns) > _MOST_SEARCHED:
        raise InputError(
            f"{spell_option(option)} takes at most {_MOST_SEARCHED} columns, since every pair is "
            f"searched, and {len(columns):,} columns make {math.comb(len(columns), 2):,} pairs. "
            "Keep those that you could act on, or search them in several runs."
        )
    return columns


def _assignments(option: str, given: Any) -> tuple[str, ...]:
    """As texts of the form COLUMN=VALUE, which Python and a config may also give as a mapping."""
    if isinstance(given, Mapping):
        given = [f"{name}={','.join(map(name_of, as_tuple(e)))}" for name, e in given.items()]
    if not all(isinstance(each, str) for each in as_tuple(given)):
        raise InputError(f"{spell_option(option)} takes COLUMN=..., or a mapping by column.")
    return tuple(dict.fromkeys(as_tuple(given)))


@options_class
class GroupOptions:
    """For whom does it fail?"""

    by: Several = option(
        "Column whose values each get a full result. Repeatable.",
        (),
        check=names("a column's name"),
        in_reference=False,
    )
    cut: Several = option(
        "Group by ranges of a number, such as age=30,50,70. Repeatable.",
        (),
        check=_assignments,
        in_reference=False,
    )
    cross: bool = option(
        "Also judge the combinations of the group columns.", False, in_reference=False
    )
    baseline_group: Several = option(
        "The group that the others are set against, such as sex=male. Repeatable. Default: each "
        "column's largest.",
        (),
        check=_assignments,
        in_reference=False,
    )
    slices: Several = option(
        "Column to search, alone and in pairs, for rows where the model fails. Repeatable.",
        (),
        check=_searched,
        excludes={
            "case": f"the rows of one case can lie in different slices. {_NAME_THEM}",
            "horizon": f"each slice would need its own curve of censoring. {_NAME_THEM}",
        },
        in_reference=False,
    )
    id: Column = option(
        "Column that names each row: in the list of errors and, with grades and a reference, to "
        "see who moved between grades.",
        column="key",
        role="extra",
        idle=Idle("errors migration", "--errors FILE, or --grade and --reference"),
        in_reference=False,
    )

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

    def check(self: Any) -> None:
        object.__setattr__(self, "by", tuple(dict.fromkeys((*self.by, *self.edges))))
        for name in ("grade", "fold", "repeat"):
            if taken := set(self.edges) & set(as_tuple(getattr(self, name))):
                raise InputError(
                    f"{spell_option('cut')} joins the values of {taken.pop()!r}, which "
                    f"{spell_option(name)} needs one by one. Cut a copy of the column."
                )
        if self.cross and len(self.by) < 2:
            raise InputError(
                f"{spell_option('cross', True)} needs two or more columns in "
                f"{spell_option('by')} or {spell_option('cut')}."
            )
        for name, columns in (("cut", self.edges), ("baseline_group", self.baselines)):
            if len(columns) < len(getattr(self, name)):
                raise InputError(f"{spell_option(name)} is given twice for one column.")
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
