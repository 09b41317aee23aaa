"""The share of the rows in each band of an earlier sample, and a measure in every run."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from scorecheck.core.wording import capital, percent
from scorecheck.questions.earlier.shape import Earlier
from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.earlier import history, naming
from scorecheck.report.earlier.words import band_name

_MOST_BARS = 40  # more runs than this are a line in a band


def reference(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    _shares(ax, summary, summary.reference, scores[0])


def previous(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    _shares(ax, summary, summary.previous, scores[0])


def _shares(ax: Any, summary: Summary, earlier: Earlier | None, score: str) -> None:
    assert earlier is not None
    bands, color = earlier.psi[score].bands, style.line(summary, score)["color"]
    places = np.arange(len(bands))
    ax.barh(places - 0.2, [e.before for e in bands], 0.4, color="#B8C0C9", label="Before")
    ax.barh(places + 0.2, [e.now for e in bands], 0.4, color=color, label="Now")
    ax.set_yticks(places, [style.text(band_name(each)) for each in bands])
    ax.set(ylim=(len(bands) - 0.5, -0.5), xlabel=f"Share of the {summary.terms.rows}")
    style.in_percent(ax.xaxis)
    style.legend(ax, below=True)


def in_each_run(ax: Any, summary: Summary, scores: Sequence[str], measure: str) -> None:
    runs, marks = np.arange(1, len(summary.history) + 1), {}
    for position, score in enumerate(scores):
        found, look = history.readings(summary, score, measure), style.line(summary, score)
        value, low, high = (
            style.floats(getattr(each, key, None) for each in found)
            for key in ("value", "low", "high")
        )
        if len(runs) > _MOST_BARS:
            ax.fill_between(runs, low, high, color=look["color"], **style.BAND)
            ax.plot(runs, value, linewidth=0.9, marker=".", ms=2, **look)
        else:
            places = runs + 0.3 * ((position + 0.5) / len(scores) - 0.5)
            ax.vlines(places, low, high, color=look["color"], alpha=0.45, linewidth=1.2)
            ax.plot(places, value, marker=style.marker(summary, score), ms=4, linewidth=1, **look)
        if fall := history.fall(summary, score, measure):
            marks["Last good level"] = wide = {"linewidth": 4, "alpha": 0.3}
            ax.plot([fall.first_good, runs[-1]], [fall.before] * 2, color=look["color"], **wide)
    for label, wide in marks.items():
        ax.plot([], color=style.INK, label=label, **wide)
    if breaks := [n - 0.5 for n, e in enumerate(summary.history, 1) if history.break_before(n, e)]:
        upright = {"transform": ax.get_xaxis_transform(), "label": "Fresh start or other options"}
        ax.vlines(breaks, 0, 1, **style.GUIDE, **upright)
    if naming.writer(measure) is percent:
        style.in_percent(ax.yaxis)
    ax.set(xlabel="Run", ylabel=capital(naming.title(summary, measure)))
    ax.xaxis.get_major_locator().set_params(integer=True)
    style.legend(ax, below=True)


auc = partial(in_each_run, measure="auc")
observed_over_expected = partial(in_each_run, measure="observed_over_expected")
recall = partial(in_each_run, measure="recall")
precision = partial(in_each_run, measure="precision")
