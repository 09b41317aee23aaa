"""Scores that take few values: rating grades, rules and small trees."""

from dataclasses import replace

from scorecheck.core.arrays import Array
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.reduce.axis import to_probability
from scorecheck.reduce.totals import ListFewValues


async def few_values(view: View, score: str) -> Array | None:
    """The score's values, if they are few and repeat. A handful of rows is no rating scale."""
    values, totals = await gather(view.run(ListFewValues(score)), view.totals())
    return values if values is not None and totals.rows >= 2 * len(values) else None


async def is_rule(view: View, score: str) -> bool:
    """Judged on all rows, since a group may hold nothing but a model's certainties."""
    extremes = (await replace(view, segment=()).totals()).extremes[score]
    return bool(to_probability(extremes, view.axis(score).scale).tolist() == [0, 1])
