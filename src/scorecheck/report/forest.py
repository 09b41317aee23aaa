"""A forest plot: a row for each part, with each score's estimate and its interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scorecheck.core.estimate import Estimate
from scorecheck.questions.shape import Summary
from scorecheck.report import style


def draw_forest(
    ax: Any,
    summary: Summary,
    found: Mapping[str, Sequence[Estimate | None]],
    overall: Mapping[str, Estimate | None],
    labels: Sequence[str],
) -> None:
    """By score, ``found`` has the rows from the top down, and ``overall`` is drawn as a line."""
    for position, (score, estimates) in enumerate(found.items()):
        line = style.line(summary, score)
        value, low, high = style.with_limits(estimates)
        heights = np.arange(len(labels)) + 0.75 * (position - (len(found) - 1) / 2) / len(found)
        ax.hlines(heights, low, high, color=line["color"])
        ax.plot(value, heights, style.marker(summary, score), ms=5, **line | {"linestyle": ""})
        if (whole := overall[score]) is not None and np.isfinite(whole.value):
            ax.axvline(whole.value, **style.GUIDE | {"color": line["color"]})
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)
