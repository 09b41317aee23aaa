"""Scores that take few values: rating grades, rules and small trees."""

from scorecheck.core.arrays import Array
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.reduce.totals import ListFewValues


async def few_values(view: View, score: str) -> Array | None:
    """The score's values, if they are few and repeat. A handful of rows is no rating scale."""
    values, totals = await gather(view.run(ListFewValues(score)), view.totals())
    return values if values is not None and totals.rows >= 2 * len(values) else None
