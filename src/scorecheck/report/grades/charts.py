"""Predicted against observed rates by grade."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.calibration.charts import label_rates

_MOST_DECADES = 7
_MOST_NAMES = 40
_LETTERS_ACROSS = 45  # beyond which the names stand upright
_FAILS = "#B42318"


def rates(ax: Axes, summary: Summary, scores: Sequence[str]) -> None:
    """A rate of zero sits on the lower edge of the logarithmic axis."""
    grades = summary.scores[scores[0]].grades
    assert grades is not None
    table, color = grades.table, style.line(summary, scores[0])["color"]
    value, low, high = style.with_limits([each.observed for each in table])
    predicted, places = style.floats(each.predicted for each in table), np.arange(len(table))
    shown = np.concatenate([value, predicted, high])
    positive = shown[shown > 0] if (shown > 0).any() else np.ones(1)
    top = min(positive.max() * 1.5, 1.0)
    floor = max(positive.min() / 4, top / 10**_MOST_DECADES)
    ax.set(yscale="log", ylim=(floor, top), xlim=(-0.6, len(table) - 0.4))
    if not np.isnan(predicted).all():
        level = np.maximum(predicted, floor)
        ax.hlines(level, places - 0.35, places + 0.35, style.INK, label="Predicted", clip_on=False)
    ax.vlines(places, np.maximum(low, floor), np.maximum(high, floor), color, linewidth=1.2)
    fails, seen = np.array([each.fails for each in table]), value >= floor
    for chosen, marker, ink, face, label in (
        (seen & ~fails, "o", color, color, "Observed"),
        (value < floor, "o", color, "white", None),
        (seen & fails, "D", _FAILS, _FAILS, "Observed, fails"),
    ):
        if chosen.any():
            at = places[chosen], np.maximum(value[chosen], floor)
            ax.plot(*at, marker, color=ink, mfc=face, label=label, clip_on=False, zorder=3)
    _name_grades(ax, [str(each.grade) for each in table], grades.column)
    ax.set_ylabel("Event rate")
    label_rates(ax.yaxis, floor, top)
    style.legend(ax, below=True)  # among the points, its markers would read as data


def _name_grades(ax: Axes, names: list[str], column: str) -> None:
    step, short = -(-len(names) // _MOST_NAMES), style.abridged(names)
    labels = [style.text(short[each], 20) for each in names[::step]]
    upright = len(labels) * (max(map(len, labels)) + 1) > _LETTERS_ACROSS * (1 + (len(names) > 12))
    ax.set_xticks(range(0, len(names), step), labels, rotation=90 * upright)
    ax.set_xlabel(
        style.text(f"{column}, safest first" + (f" (1 in {step} named)" if step > 1 else ""))
    )
