"""The rows that speak for the future, where a score has changed over time."""

from typing import NamedTuple

import numpy as np

from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import AUC
from scorecheck.measures.measure import Subject
from scorecheck.measures.parts import across
from scorecheck.questions.periods.drift import calibration_drift, ranking_drift
from scorecheck.questions.periods.maturity import all_periods, among_periods, period_length
from scorecheck.questions.periods.shape import Change
from scorecheck.questions.policies.sample import FEWEST_TO_SMOOTH
from scorecheck.reduce.partitions import ByMoment


class Since(NamedTuple):
    """``factor`` is how many times as many rows there are in all."""

    period: str
    rows: View
    factor: float


async def since_a_change(view: View, score: str) -> Since | None:
    """The latest rows that hold enough of both classes for a range."""
    by_period, by_split = await gather(_after_a_drift(view, score), _after_a_fall(view, score))
    for period, rows in by_period or by_split:
        known, part, whole = await gather(
            rows.totals(), rows.everyone.totals(), view.everyone.totals()
        )
        if min(known.events.effective_rows, known.nonevents.effective_rows) >= FEWEST_TO_SMOOTH:
            return Since(period, rows, whole.sum_w / part.sum_w)
    return None


async def _after_a_drift(view: View, score: str) -> list[tuple[str, View]]:
    """From the latest lasting change in the score's ranking or calibration, or for a steady one
    from the middle period; and then from each period before that."""
    length, parts = period_length(view.options), await all_periods(view)
    if length is None or len(parts) < 2:
        return []
    names = list(parts)
    starts = [
        len(names) // 2 if each.steady else names.index(each.first)
        for each in await gather(ranking_drift(parts, score), calibration_drift(parts, score))
        if isinstance(each, Change) and each.lasting
    ]
    latest = max(starts, default=0)
    return [(names[e], among_periods(view, length, names[e:])) for e in range(latest, 0, -1)]


async def _after_a_fall(view: View, score: str) -> list[tuple[str, View]]:
    """The rows after the split, if the AUC is shown to be lower there."""
    if view.options.split is None:
        return []
    moment = ByMoment(np.datetime64(view.options.split_time, "us"))
    sides = await view.parts(moment)
    if len(sides) < 2:
        return []
    strict = {name: sides[name].among(len(view.scores)) for name in ("before", "after")}
    aucs = await across(strict, AUC, Subject(score))
    if len(aucs.views) < 2:
        return []
    change = (await aucs.estimated()).difference(strict["after"], 1, 0)
    return [(view.options.split, sides["after"])] if change.high < 0 else []
