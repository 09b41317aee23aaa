"""The rows that speak for the future, where a score has changed over time."""

from typing import NamedTuple

from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.questions.periods.drift import calibration_drift, ranking_drift
from scorecheck.questions.periods.maturity import all_periods, among_periods, period_length
from scorecheck.questions.periods.shape import Change
from scorecheck.questions.policies.sample import FEWEST_TO_SMOOTH


class Since(NamedTuple):
    period: str
    rows: View


async def since_a_change(view: View, score: str) -> Since | None:
    """From the latest lasting change in the score's ranking or calibration, or for a steady one
    from the middle period. Earlier periods are added until there are enough events for a range."""
    length, parts = period_length(view.options), await all_periods(view)
    if length is None or len(parts) < 2:
        return None
    names = list(parts)
    starts = [
        len(names) // 2 if each.steady else names.index(each.first)
        for each in await gather(ranking_drift(parts, score), calibration_drift(parts, score))
        if isinstance(each, Change) and each.lasting
    ]
    for start in range(max(starts, default=0), 0, -1):
        rows = among_periods(view, length, names[start:])
        totals = await rows.totals()
        if min(totals.events.effective_rows, totals.nonevents.effective_rows) >= FEWEST_TO_SMOOTH:
            return Since(names[start], rows)
    return None
