"""A score's ``grades``."""

import math
from functools import partial

from scorecheck.core.error_rate import Share
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View, shared
from scorecheck.measures.strata import shares_of
from scorecheck.questions.calibration.shape import A_RULE
from scorecheck.questions.grades.jointly import chi_square, inversions
from scorecheck.questions.grades.scale import rating_scale
from scorecheck.questions.grades.shape import ChiSquare, Grades
from scorecheck.questions.grades.table import adjusted, counted, tested


@shared
async def back_test(view: View, score: str) -> Grades:
    scale, axis = await rating_scale(view, score), view.axis(score)
    why = axis.not_probability or (A_RULE if axis.is_rule else None)
    reason = why and f"the score predicts no rate: {why}"
    (whole, ranges), exposure = await gather(
        scale.ranges(view, None if reason else score), scale.exposure(view)
    )
    values, count = exposure.tolist(), partial(counted, rows=whole.sum_w, reason=reason)
    table = list(map(count, scale.names, ranges, values))
    total, together = count(None, whole, sum(values)), ChiSquare(reason=reason)
    if not reason:
        rho = view.options.default_correlation
        chances = sum(not view.axis(each).not_probability for each in view.scores)
        table = [tested(g, each, [each], rho) for g, each in zip(table, ranges, strict=True)]
        table = adjusted(table, ranges, rho, chances)
        total = tested(total, whole, ranges, rho)
        together = await chi_square(view, score, scale, ranges)
    # Scores that share the grades and their order all make the same tests.
    layout = view.dataset.layout
    inverted = inversions(scale, ranges, Share(view.level).among(len(layout.grade_columns)))
    herfindahl = sum(each.share_of_rows**2 for each in table)
    return Grades(
        str(layout.grade_of(score)),
        table,
        total,
        together,
        list(inverted),
        herfindahl,
        sum(each**2 for each in shares_of(values)),
        max(1 + math.log(herfindahl, len(table)), 0.0) if len(table) > 1 else math.nan,
    )
