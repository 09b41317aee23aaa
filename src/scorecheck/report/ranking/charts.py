"""Charts of ranking."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.wording import capital
from scorecheck.questions.shape import Summary
from scorecheck.report import style


def _curves(summary: Summary, scores: Sequence[str]) -> Iterator[tuple[str, Floats, Floats]]:
    """Each score's true and false positives, if it has a curve."""
    for score in scores:
        if curve := summary.scores[score].ranking.curve:
            yield score, style.floats(curve.tp), style.floats(curve.fp)


def _plain(score: float, _position: object) -> str:
    return np.format_float_positional(score, 8, trim="-") if 1e-8 <= score < 1e7 else f"{score:g}"


def _finish(ax: Any, x_label: str, y_label: str, corner: str) -> None:
    ax.set(xlabel=x_label, ylabel=y_label, ylim=(-0.02, 1.02))
    style.in_percent(ax.xaxis, ax.yaxis, digits=3)
    style.legend(ax, loc=corner)


def roc(ax: Any, summary: Summary, scores: Sequence[str], *, log: bool = False) -> None:
    least = min((fp[fp > 0].min() / fp[-1] for _, _, fp in _curves(summary, scores)), default=0.01)
    least = min(max(least, 1e-6), 0.01)
    chance = np.geomspace(least, 1, 60) if log else np.array([0.0, 1.0])
    ax.plot(chance, chance, **style.GUIDE, label="chance")
    for score, tp, fp in _curves(summary, scores):
        line, band = style.line(summary, score), summary.scores[score].ranking.roc_band
        if band:
            along, limits = band.false_positive_rate, (band.low, band.high)
            ax.fill_between(along, *map(style.floats, limits), color=line["color"], **style.BAND)
        # Under censoring the rate can step back, so each recall is drawn at its least rate.
        rates, recalls = np.minimum.accumulate(fp[::-1])[::-1] / fp[-1], tp / tp[-1]
        if log:
            # A tie is a straight line on the plain scale, so a curved one here.
            between = chance[~np.isin(chance, rates)]
            order = np.argsort(np.concatenate([rates, between]), kind="stable")
            recalls = np.concatenate([recalls, np.interp(between, rates, recalls)])[order]
            rates = np.maximum(np.concatenate([rates, between])[order], least / 10)
        ax.plot(rates, recalls, **line)
    ax.set(xscale="log" if log else "linear", xlim=(least, 1) if log else (-0.02, 1.02))
    labels = capital(summary.terms.false_positive_rate), capital(summary.terms.recall)
    _finish(ax, *labels, "upper left" if log else "lower right")


def roc_log(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    roc(ax, summary, scores, log=True)


def precision_recall(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    ax.axhline(summary.data.event_rate, **style.GUIDE, label="chance")
    for score, tp, fp in _curves(summary, scores):
        precision = tp[1:] / (tp[1:] + fp[1:])
        steps = style.line(summary, score) | {"drawstyle": "steps-pre"}
        ax.plot(tp / tp[-1], np.concatenate([precision[:1], precision]), **steps)
    ax.set_xlim(-0.02, 1.02)
    _finish(ax, capital(summary.terms.recall), capital(summary.terms.precision), "best")


def gain(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    ax.plot([0, 1], [0, 1], **style.GUIDE, label="chance")
    for score, tp, fp in _curves(summary, scores):
        ax.plot((tp + fp) / (tp[-1] + fp[-1]), tp / tp[-1], **style.line(summary, score))
    _finish(ax, f"{capital(summary.terms.rows)} flagged", "Events caught", "lower right")


def distribution(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    found = summary.scores[scores[0]].ranking.distribution
    assert found is not None
    looks: dict[str, dict[str, object]] = {
        "nonevents": {"label": "non-events", "color": "#999999", "fill": True, "alpha": 0.5},
        "events": {"label": "events", "color": style.line(summary, scores[0])["color"], "lw": 1.8},
    }
    for key, look in looks.items():
        sum_w = style.floats(found.events if key == "events" else found.nonevents)
        if sum_w.any():
            ax.stairs(sum_w / sum_w.sum(), found.edges, **look)
    ax.set(
        xscale="log" if found.logarithmic else "linear",
        xlabel=style.line(summary, scores[0])["label"],
        ylabel=f"Share of the outcome's {summary.terms.rows}",
    )
    if found.logarithmic:
        ax.xaxis.set_major_formatter(_plain)
    ax.set_ylim(0, ax.get_ylim()[1] * 1.2)  # room for the legend
    style.in_percent(ax.yaxis, digits=3)
    style.legend(ax, loc="upper center", ncols=2)
