"""The migration matrix, and the ECB's figures for it (Instructions for reporting the validation
results of internal models, February 2019, section 2.5.5)."""

import math
from collections.abc import Sequence

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.error_rate import holm
from scorecheck.design.intervals import two_sided_p
from scorecheck.engine.view import View
from scorecheck.measures.strata import Strata
from scorecheck.questions.grades.scale import rating_scale
from scorecheck.questions.migration.pairing import Pairs, pair
from scorecheck.questions.migration.shape import Migration, Move

_MOST_GRADES = 100


def migration(before: View, now: View) -> Migration | str | None:
    """None unless grades and ids were given. Text says why there is none all the same."""
    options, columns = now.options, now.dataset.layout.grade_columns
    if not (options.id and columns):
        return None
    if now.dataset.layout.classes:
        return "it is for one event, and not for several classes"
    if before.options.id is None:
        return f"the reference has no ids in a column {options.id!r}"
    if options.count:
        return f"with counts in {options.count!r}, an id stands for several borrowers"
    before, now = before.everyone, now.everyone
    earlier, later = (
        e.dataset.planner.answer(rating_scale(e, now.scores[0])) for e in (before, now)
    )
    grades = _merged(earlier.names, later.names)
    if len(grades) > _MOST_GRADES:
        return f"it takes at most {_MOST_GRADES} grades, and the samples have {len(grades):,}"
    pairs = pair(before, now, Strata(later.partition, tuple(grades)))
    counts = pairs.sum_w[:-1, :-1]
    return Migration(
        column=columns[0],
        id=options.id,
        grades=grades,
        counts=counts.tolist(),
        left=pairs.sum_w[:-1, -1].tolist(),
        joined=pairs.sum_w[-1, :-1].tolist(),
        without_id=pairs.without_id,
        upper_bandwidth=_bandwidth(np.triu(counts, 1)),
        lower_bandwidth=_bandwidth(np.tril(counts, -1)),
        stability=_stability(pairs, grades, now.level),
    )


def _merged(earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    """Today's order. A grade that only the reference has follows the one that it follows there."""
    grades, place = list(later), 0
    for each in earlier:
        if each not in grades:
            grades.insert(place, each)
        place = grades.index(each) + 1
    return grades


def _bandwidth(moves: Floats) -> float:
    """The grades moved, as a share of the most that these borrowers could move either way."""
    start, end = np.indices(moves.shape)
    farthest = (moves * np.maximum(start, len(moves) - 1 - start)).sum()
    return float((moves * np.abs(start - end)).sum() / farthest) if farthest else math.nan


def _stability(pairs: Pairs, grades: Sequence[str], level: float) -> list[Move]:
    places = range(len(grades))
    cells = [(i, j, j + (1 if j < i else -1)) for i in places for j in places if i != j]
    statistics = [_statistic(pairs.sum_w[i], pairs.squares[i], j, near) for i, j, near in cells]
    p_values = [two_sided_p(z) / 2 if z < 0 else 1 - two_sided_p(z) / 2 for z in statistics]
    return [
        Move(
            grades[i], grades[j], grades[near], pairs.sum_w[i, j], z, p, strict, strict < 1 - level
        )
        for (i, j, near), z, p, strict in zip(
            cells, statistics, p_values, holm(p_values), strict=True
        )
    ]


def _statistic(sum_w: Floats, squares: Floats, far: int, near: int) -> float:
    """Wald's z for a difference of two shares of one grade's borrowers, those who left included."""
    signs = np.zeros(len(sum_w))
    signs[[near, far]] = 1, -1
    if not sum_w.any():
        return math.nan
    difference = signs @ sum_w
    variance = squares @ (signs - difference / sum_w.sum()) ** 2
    return float(difference / math.sqrt(variance)) if variance else math.nan
