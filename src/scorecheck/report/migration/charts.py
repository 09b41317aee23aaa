"""The migration matrix as a heat map."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.heat_map import draw_shares

_LETTERS = 22


def heat_map(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    found = summary.reference.migration if summary.reference else None
    assert found is not None
    counts = np.column_stack([found.counts, found.left])
    totals = counts.sum(axis=1, keepdims=True)
    short = style.abridged(found.grades)
    grades = [style.text(short[each], _LETTERS) for each in found.grades]
    draw_shares(ax, counts / np.where(totals, totals, 1), grades, [*grades, "(left)"])
    ax.set(xlabel="Grade today (% of the earlier grade)", ylabel="Grade in the reference")
