"""Colors and conventions that all charts share."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from os.path import commonprefix
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.questions.shape import Summary
from scorecheck.report.comparison.standing import standing
from scorecheck.report.text import printable

# Okabe and Ito's colors, which stay apart under color blindness.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = (
    "-",
    "--",
    "-.",
    (0, (1, 1)),
    (0, (9, 2)),
    (0, (4, 1, 1, 1, 1, 1)),
    (0, (2, 3)),
    (0, (8, 1.5, 3, 1.5)),
)
MARKERS = "osD^v<>P"
GUIDE: dict[str, Any] = {"color": "#777777", "linewidth": 1, "linestyle": ":"}
BAND = {"alpha": 0.13, "linewidth": 0}
INK = "#333B45"
MOST_FEATURED = 6  # scores that a page draws together
_LONGEST_NAME = 100  # letters, beyond which a name loses its middle
_BREAK = re.compile(r"(\s+)|(?<=[_/-])")  # between the words of a name
_LINE = 46  # letters across a chart
_INSIDE = 4, 26  # the most entries, and letters, of a legend that leaves the curves in sight
BELOW = "below"  # marks a legend that stands under its chart

# In force only while the report's own pictures are drawn.
SETTINGS: dict[str, Any] = {
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.titley": 1.0,  # which spares measuring every axis for a title that it has not
    "axes.labelcolor": INK,
    "legend.fontsize": 9,
    "lines.linewidth": 1.7,
    "text.color": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "scorecheck",
}


def text(words: str, width: int = _LINE) -> str:
    """A user's words for a label, wrapped, so that Matplotlib shows them as they are."""
    shown = printable(words)
    if len(shown) > width:
        lines = -(-len(shown) // width)
        longest_word = max(map(len, filter(None, _BREAK.split(shown))))
        wrapper = textwrap.TextWrapper(min(width, max(len(shown) // lines + 6, longest_word)))
        wrapper.wordsep_re = _BREAK
        shown = wrapper.fill(shown)
    shown = shown.replace("$", r"\$")
    # A legend skips labels that start with an underscore, so a zero-width space goes first.
    return "\u200b" + shown if shown.startswith("_") else shown


def abridged(names: Sequence[str], longest: int = _LONGEST_NAME) -> dict[str, str]:
    """Very long names cut short, around the place where each departs from its nearest."""

    def cut(name: str) -> str:
        if len(name) <= longest:
            return name
        part = longest // 4
        shared = max(len(commonprefix([name, each])) for each in {*names, ""} - {name})  # noqa: RUF071
        start = max(min(shared - part, len(name) - 3 * part), part)
        breaks = [0, *(each.end() for each in _BREAK.finditer(name)), len(name)]

        def between_words(place: int) -> int:
            nearest = min(breaks, key=lambda each: abs(each - place))
            return nearest if abs(nearest - place) < part else place

        head, first, last = map(between_words, (part, start, start + 3 * part))
        kept = name[:last] if first <= head else f"{name[:head]}…{name[first:last]}"
        return kept if last >= len(name) else f"{kept}…"

    short = {name: cut(name) for name in names}
    uses = Counter(short.values())
    return {
        name: each if uses[each] == 1 else f"{each} ({position})"
        for position, (name, each) in enumerate(short.items(), 1)
    }


def by_interest(summary: Summary) -> list[str]:
    """The advised score, the first given, which is the baseline, and then the rest by AUC."""
    aucs = {name: each.ranking.auc.value for name, each in summary.scores.items()}
    ranked = sorted(aucs, key=lambda name: -aucs[name])
    return list(dict.fromkeys([standing(summary).advised, next(iter(aucs)), *ranked]))


def _position(summary: Summary, score: str) -> int:
    """Where colors must repeat, those of the scores that a page draws do not."""
    crowded = len(summary.scores) > len(COLORS)
    return (by_interest(summary) if crowded else list(summary.scores)).index(score)


def color(summary: Summary, score: str) -> str:
    """A score's color, in every chart and on the page."""
    return COLORS[_position(summary, score) % len(COLORS)]


def line(summary: Summary, score: str) -> dict[str, Any]:
    """The color, dash and legend label of a score: the same in every chart."""
    return {
        "color": color(summary, score),
        "linestyle": DASHES[_position(summary, score) % len(DASHES)],
        "label": text(abridged(list(summary.scores))[score]),
    }


def marker(summary: Summary, score: str) -> str:
    return MARKERS[_position(summary, score) % len(MARKERS)]


def note(ax: Any, words: str) -> None:
    """A line under the chart, which stays with it in a file that has no caption."""
    ax.set_xlabel(f"{ax.get_xlabel()}\n{words}".strip())


def floats(values: Iterable[float | None]) -> Floats:
    """What is undefined or infinite leaves a gap in a chart."""
    found = np.array(list(values), dtype=float)
    return np.where(np.isfinite(found), found, np.nan)


def with_limits(found: Sequence[Estimate | None]) -> list[Floats]:
    """The values, the lower limits and the upper limits."""
    return [floats(getattr(each, k, None) for each in found) for k in ("value", "low", "high")]


def in_percent(*axes: Any, digits: int = 6) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda share, _: f"{share * 100:.{digits}g}%")


def legend(ax: Any, *, below: bool = False, **placement: Any) -> None:
    """It goes under the chart where it would cover the curves."""
    labels = ax.get_legend_handles_labels()[1]
    longest = max(map(len, labels), default=0)
    if below := below or len(labels) > _INSIDE[0] or longest > _INSIDE[1]:
        placement = {"loc": "upper left", "bbox_to_anchor": (0, -0.2), "borderaxespad": 0}
        placement["ncols"] = 2 if longest < _LINE // 2 - 2 else 1
    if labels:
        ax.legend(frameon=False, handlelength=3, **placement).set_gid(BELOW if below else None)


def frame(ax: Any) -> None:
    """Quiet the axes of a figure that is ours; a user's own axes keep their look."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_color("#9AA3AD")
    ax.tick_params(which="both", color="#9AA3AD", labelcolor=INK)
    ax.grid(color="#E8EBEE", linewidth=0.7)
    ax.set_axisbelow(True)
