"""The share of the rows in each band of an earlier sample, then and now."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scorecheck.questions.earlier.shape import Earlier
from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.earlier.words import band_name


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
    ax.set(ylim=(len(bands) - 0.5, -0.5), xlabel="Share of the rows")
    style.in_percent(ax.xaxis)
    style.legend(ax, below=True)
