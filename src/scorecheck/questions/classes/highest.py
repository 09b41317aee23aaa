"""The confusion matrix of classes that exclude each other, by each row's highest score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design import design_of
from scorecheck.kernels.sums import sum_by
from scorecheck.measures.macro import Classes
from scorecheck.questions.classes.shape import ClassConfusion
from scorecheck.reduce.classes import OneClass
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows


@dataclass(frozen=True, eq=False)
class _CountHighest(Pass[tuple[Floats, float, int]]):
    """The weight of each class, and last of none, by highest score; the weight of the rows in which
    scores tie for that, and so share it; and the number of rows that are in several classes."""

    classes: Sequence[OneClass]
    columns: Sequence[str]

    def run(self, rows: Rows) -> tuple[Floats, float, int]:
        size, sum_w = len(self.classes), rows.weighed(np.ones(len(rows)))
        true, held = np.full(len(rows), size), np.zeros(len(rows), int)
        highest = np.full(len(rows), -np.inf)
        for place, (own, column) in enumerate(zip(self.classes, self.columns, strict=True)):
            members = own.holds(rows)
            true[members] = place
            held += members
            np.maximum(highest, rows.scores[column], out=highest)
        tops = [np.flatnonzero(rows.scores[each] == highest) for each in self.columns]
        ties = np.bincount(np.concatenate(tops), minlength=len(rows))
        counts = [sum_by(true[each], sum_w[each] / ties[each], size + 1) for each in tops]
        return np.column_stack(counts), float(sum_w[ties > 1].sum()), int((held > 1).sum())


async def confusion(classes: Classes, model: str) -> tuple[ClassConfusion | None, str | None]:
    """Or else why there is none."""
    if reason := classes.why_incomparable(model):
        return None, reason
    every, place = list(classes.views), classes.models.index(model)
    judged = dict.fromkeys(each for view in classes.views.values() for each in view.segment)
    if (view := await classes.whole.within(tuple(judged))) is None:
        return None, "no period has complete labels for every class"
    counting = _CountHighest(every, [each.scores[place][1] for each in every])
    counts, tied, overlapping = await view.run_unshared(counting)
    if overlapping:
        return None, "the classes overlap"
    amount = float if tied else design_of(view).amount
    *named, others = ([amount(each) for each in row] for row in counts.tolist())
    names, tied = [each.name for each in every], design_of(view).amount(tied)
    return ClassConfusion(names, named, others if any(others) else None, tied), None
