"""Whether two evaluations hold the same rows, and so are no independent samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.engine.view import View
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_ROWS_COMPARED = 50_000
_IRREGULAR = 4  # distinct distances between events; sorted or alternating labels have fewer
_BEYOND_CHANCE = 4  # standard errors of a correlation


@dataclass(frozen=True)
class _FirstRows(Pass[Floats]):
    """A row of labels and a row of scores."""

    score: str

    @property
    def in_order(self) -> bool:
        return True

    def run(self, rows: Rows) -> Floats:
        columns = rows.event, rows.scores[self.score]
        return np.array([each[:_ROWS_COMPARED] for each in columns], float)

    def merge(self, parts: Sequence[Floats]) -> Floats:
        return np.hstack(parts)[:, :_ROWS_COMPARED].copy()


async def first_rows(view: View, score: str) -> Floats:
    return await replace(view, segment=()).everyone.run(_FirstRows(score))


def line_up(ours: Floats, theirs: Floats) -> bool:
    """Whether two results of ``first_rows`` are of the same rows: their labels agree, and either
    follow no pattern that two samples could share, or have scores that go together."""
    from scipy.stats import rankdata

    if not np.array_equal(labels := ours[0], theirs[0]):
        return False
    if len(np.unique(np.diff(np.flatnonzero(labels)))) >= _IRREGULAR:
        return True
    ranks = np.zeros((2, len(labels)))
    for of_class in (labels == 0, labels == 1):
        within = rankdata([ours[1, of_class], theirs[1, of_class]], axis=1)
        ranks[:, of_class] = within / (of_class.sum() + 1) - 0.5
    spread = math.sqrt(np.square(ranks).sum(axis=1).prod() / len(labels))
    return bool(abs(ranks[0] @ ranks[1]) > _BEYOND_CHANCE * spread)


async def share_rows(view: View, other: View) -> bool:
    """Whether two views of the same rows overlap."""
    if view.options.by != other.options.by:
        return not (view.segment and other.segment)
    return await view.within(other.segment) is not None
