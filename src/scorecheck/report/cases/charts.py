"""The chart of the first catch."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from scorecheck.errors import InputError
from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.cases.words import followed, rule_words


def first_catch(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    """A color for each score, and a dash for each of its rules."""
    if not (found := followed(summary, scores)):
        raise InputError("There is no offender, or no policy in force, to follow.")
    for score, several in found.items():
        for each, dash in zip(several, cycle(style.DASHES)):
            line, curve = style.line(summary, score), each.curve
            line["label"] += f", {rule_words(summary, score, each)}"
            if len(several) > 1:
                line["linestyle"] = dash
            ax.step(curve["days"], curve["caught"], where="post", **line)
            ax.plot(0, curve["caught"][0], "o", color=line["color"], markersize=4)
            limits = curve["low"], curve["high"]
            ax.fill_between(curve["days"], *limits, step="post", color=line["color"], **style.BAND)
    ax.set(xlabel="Days since the first event", ylabel="Offenders caught", ylim=(0, 1.02))
    style.in_percent(ax.yaxis)
    style.legend(ax, loc="lower right")
