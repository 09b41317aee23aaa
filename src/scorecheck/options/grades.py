"""Options for rating grades and for zones of a score."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from scorecheck.core.values import name_of
from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import as_tuple, check_needs, check_range

_MOST_EDGES = 200


@dataclass(frozen=True, kw_only=True)
class GradeOptions:
    """What happened in each rating grade, or zone of the score?"""

    grade: str | None = None
    """Column of rating grades, each of which is back-tested."""
    grade_order: Sequence[str] = ()
    """The grades from the safest on, such as AAA,AA,A. With it, a column of grades can be a score.
    Default: by the mean score."""
    default_correlation: float | None = None
    """The asset correlation of Vasicek's test by grade, such as 0.12."""
    zones: Sequence[float] = ()
    """Scores at which to cut zones such as approve, review and decline: 520,560."""

    def check(self) -> None:
        object.__setattr__(self, "grade_order", _checked_order(self.grade_order))
        object.__setattr__(self, "zones", _checked_edges(self.zones))
        check_range("default_correlation", self.default_correlation, 0, 1, "[)")
        check_needs(self, "default_correlation", "grade")


def _listed(given: object) -> tuple[object, ...]:
    return tuple(map(str.strip, given.split(","))) if isinstance(given, str) else as_tuple(given)


def _checked_order(given: object) -> tuple[str, ...]:
    names = tuple(map(name_of, _listed(given)))
    if "" in names or len(names) == 1 or len(set(names)) < len(names):
        raise InputError(
            f"{spell_option('grade_order')} is {','.join(names)!r}; it must name at least two "
            "grades, each once, from the safest on, such as AAA,AA,A."
        )
    return names


def _checked_edges(given: object) -> tuple[float, ...]:
    edges = [_edge(each) for each in _listed(given)]
    if len(set(edges)) < len(edges) or len(edges) > _MOST_EDGES:
        raise InputError(f"{spell_option('zones')} must be up to {_MOST_EDGES} different scores.")
    return tuple(sorted(edges))


def _edge(given: Any) -> float:
    """A whole number stays one, since a float cannot hold every 64-bit score."""
    for parse in (int, float) if isinstance(given, str) else ():
        with suppress(ValueError):
            given = parse(given)
            break
    check_range("zones", math.nan if given is None else given, -math.inf, math.inf)
    return int(given) if isinstance(given, Integral) else float(given)
