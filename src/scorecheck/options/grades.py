"""Options for rating grades and for zones of a score."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

from scorecheck.core.values import name_of
from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import (
    as_tuple,
    between,
    check_range,
    parsed_score,
)
from scorecheck.options.declared import Accepts, Column, Several, option, options_class

_MOST_EDGES = 200


def _checked_order(_: str, given: object) -> tuple[str, ...]:
    grades = tuple(map(name_of, _listed(given)))
    if "" in grades or len(grades) == 1 or len(set(grades)) < len(grades):
        raise InputError(
            f"{spell_option('grade_order')} is {','.join(grades)!r}; it must name at least two "
            "grades, each once, from the safest on, such as AAA,AA,A."
        )
    return grades


def _checked_edges(_: str, given: object) -> tuple[float, ...]:
    edges = [_edge(each) for each in _listed(given)]
    if len(set(edges)) < len(edges) or len(edges) > _MOST_EDGES:
        raise InputError(f"{spell_option('zones')} must be up to {_MOST_EDGES} different scores.")
    return tuple(sorted(edges))


@options_class
class GradeOptions:
    """What happened in each rating grade, or zone of the score?"""

    grade: Column = option(
        "Column of rating grades, each of which is back-tested.", column="key", role="divider"
    )
    grade_order: Several = option(
        "The grades from the safest on, such as AAA,AA,A. With it, a column of grades can be a "
        "score. Default: by the mean score.",
        (),
        check=_checked_order,
        changes=("counts", "choice"),
        flag=list[str],
        from_flag=lambda words: words[0] if len(words) == 1 else words,
        commas=True,
    )
    default_correlation: float | None = option(
        "The asset correlation of Vasicek's test by grade, such as 0.12.",
        check=between(0, 1, "[)"),
        needs=("grade",),
        in_reference=False,
    )
    zones: Accepts[float | str | Sequence[float], tuple[float, ...]] = option(
        "Scores at which to cut zones such as approve, review and decline: 520,560.",
        (),
        check=_checked_edges,
        commas=True,
        in_reference=False,
    )


def _listed(given: object) -> tuple[object, ...]:
    return tuple(map(str.strip, given.split(","))) if isinstance(given, str) else as_tuple(given)


def _edge(given: Any) -> float:
    given = parsed_score(given)
    check_range("zones", math.nan if given is None else given, -math.inf, math.inf)
    return int(given) if isinstance(given, Integral) else float(given)
