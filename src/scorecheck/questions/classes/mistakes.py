"""Which class's rows raise which class's alerts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design import design_of
from scorecheck.engine.planner import gather_by
from scorecheck.engine.view import View
from scorecheck.kernels.sums import sum_by
from scorecheck.measures.macro import Classes
from scorecheck.questions.classes.shape import Mistake
from scorecheck.questions.policies.followed import leading_policy
from scorecheck.questions.thresholds.choice import choose, choose_rule
from scorecheck.reduce.classes import OneClass
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows


@dataclass(frozen=True, eq=False)
class _CountAlerts(Pass[Floats]):
    """Shaped (2, alerts, classes + 1): the weight of each class, and last of none, among the rows
    outside an alert's class; and the part of it that the alert flags."""

    classes: Sequence[OneClass]
    alerts: Sequence[tuple[int, str, Any]]  # a class's position, its column, and the inner cut

    def run(self, rows: Rows) -> Floats:
        held = [each.holds(rows) for each in self.classes]
        members = [np.flatnonzero(each) for each in (*held, ~rows.event)]
        row, of = np.concatenate(members), np.arange(len(members)).repeat(list(map(len, members)))
        sum_w, found = rows.weighed(np.ones(len(rows)))[row], []
        for position, column, cut in self.alerts:
            outside = sum_w * ~held[position][row]
            flagged = outside * (False if cut is None else (rows.scores[column] >= cut)[row])
            found.append([sum_by(of, each, len(members)) for each in (outside, flagged)])
        return np.array(found, np.float64).swapaxes(0, 1)


async def _threshold(view: View, score: str) -> tuple[str, float | None]:
    """The one in force, or else the one that the options choose, the first given, or Youden's."""
    if (
        (under := await leading_policy(view, score))
        and under.in_force
        and under.threshold is not None
    ):
        return under.name
    if view.options.threshold and choose_rule(view.options) == "youden":
        return "given", view.options.threshold[0]
    choice = await choose(view, score)
    return choice.rule, math.nan if choice.reason else choice.threshold


async def describe(classes: Classes, model: str) -> tuple[dict[str, str], list[Mistake]]:
    """With the rule of each class's threshold."""
    every, place = list(classes.views), classes.models.index(model)
    at = await gather_by(
        {own: _threshold(view, own.scores[place][0]) for own, view in classes.views.items()}
    )
    set_for = [own for own in every if at[own][1] == at[own][1]]
    # The classes' views differ only where their labels are complete in different periods.
    by_rows: dict[Any, list[OneClass]] = {}
    for own in set_for:
        by_rows.setdefault(classes.views[own].segment, []).append(own)

    async def count(segment: Any, several: list[OneClass]) -> dict[OneClass, Floats]:
        whole = View(classes.whole.dataset, classes.whole.options, segment)
        columns = [(own, own.scores[place][1]) for own in several]
        alerts = [(every.index(e), name, whole.axis(name).cut(at[e][1])) for e, name in columns]
        found = await whole.run_unshared(_CountAlerts(every, alerts))
        return dict(zip(several, found.swapaxes(0, 1), strict=True))

    parts = await gather_by({each: count(each, several) for each, several in by_rows.items()})
    counts, amount = (
        {k: v for e in parts.values() for k, v in e.items()},
        design_of(classes.whole).amount,
    )
    names = [*(each.name for each in every), None]
    return {own.name: at[own][0] for own in set_for}, [
        Mistake(name, own.name, amount(rows), amount(flagged), flagged / rows)
        for own in set_for
        for name, rows, flagged in zip(names, *counts[own].tolist(), strict=True)
        if flagged
    ]
