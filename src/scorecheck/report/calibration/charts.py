"""Reliability diagrams. Both axes are logarithmic where most probabilities are small."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from scorecheck.core.wording import count
from scorecheck.questions.calibration.shape import Band, Calibration
from scorecheck.questions.shape import Summary
from scorecheck.report import style
from scorecheck.report.calibration.gaps import edge

_RARE = 0.1
_MOST_DECADES = 7
_MOST_LABELS = 14
_STRIP = 0.2  # of the height, for the histogram


def bands(ax: Axes, summary: Summary, scores: Sequence[str]) -> None:
    """Each band's observed rate with its interval. A rate of zero sits on a log axis's edge."""
    judged = _judged(summary, scores)
    floor = _frame(ax, judged)
    for score, calibration in judged.items():
        held = [band for band in calibration.bands if band.rows]
        look = style.line(summary, score)
        for position, band in enumerate(held):
            _draw_band(ax, band, floor, look["color"], None if position else look["label"])
        if len(judged) == 1 and len(held) <= _MOST_LABELS:
            _label_counts(ax, held, floor)
    if len(judged) > 1:
        style.legend(ax, loc="upper left")
    if any(band.lower_bound for each in judged.values() for band in each.bands):
        ax.set_ylabel("Observed event rate (▲ at least)")


def _draw_band(ax: Axes, band: Band, floor: float, color: str, label: str | None) -> None:
    value, low, high = band.observed.value, band.observed.low, band.observed.high
    x, y = max(band.predicted, floor), max(value, floor)
    if not math.isnan(band.observed.low):
        top = y if band.lower_bound else max(high, floor)
        ax.vlines(x, max(low, floor), top, color=color, linewidth=1.2)
    marker = "^" if band.lower_bound else "o"
    face = "white" if value < floor else color
    ax.plot(x, y, marker, color=color, markerfacecolor=face, label=label, clip_on=False, zorder=3)


def _label_counts(ax: Axes, held: Sequence[Band], floor: float) -> None:
    """Upright along each interval, where neighbors do not run into each other."""
    to_axes = ax.transScale + ax.transLimits
    last = -1.0
    for band in held:
        x, y = (max(rate, floor) for rate in _rates(band))
        across, up = to_axes.transform((x, y))
        if across - last < 0.025:
            continue
        last, above = across, up < 0.5
        ax.annotate(
            f"{count(band.events)} / {count(band.rows)}",
            (x, y),
            xytext=(3.5, 7 if above else -7),
            textcoords="offset points",
            rotation=90,
            ha="left",
            va="bottom" if above else "top",
            fontsize="small",
        )


def curves(ax: Axes, summary: Summary, scores: Sequence[str]) -> None:
    """The isotonic curve in its consistency band, and the spline."""
    judged = _judged(summary, scores)
    floor = _frame(ax, judged)
    for score, calibration in judged.items():
        look, alone = style.line(summary, score), len(judged) == 1
        assert calibration.curves is not None
        isotonic, color = calibration.curves.isotonic, look["color"]
        x, observed, low, high = (
            np.maximum(style.floats(each), floor)
            for each in (
                isotonic.predicted,
                isotonic.observed,
                isotonic.chance_low,
                isotonic.chance_high,
            )
        )
        shade: dict[str, Any] = {"color": color, "alpha": 0.15}
        shade["label"] = "If calibrated" if alone else None
        if len(x) > 1:
            ax.fill_between(x, low, high, lw=0, **shade)
        else:
            ax.vlines(x, low, high, lw=12, **shade)
        label = "Isotonic" if alone else look["label"]
        marker = "." if len(x) < 25 else None
        ax.plot(x, observed, color=color, marker=marker, label=label)
        if smooth := calibration.curves.smooth:
            ink, label = ("#333333", "Spline") if alone else (color, None)
            ax.plot(smooth.predicted, smooth.observed, "--", color=ink, lw=1, label=label)
    if judged:
        style.legend(ax, loc="upper left")
    if any(each.verified_share < 1 for each in judged.values()):
        ax.set_ylabel("Recorded event rate (a lower bound)")


def smooth(ax: Axes, summary: Summary, scores: Sequence[str]) -> None:
    """One score's spline in its confidence band, under a histogram of its risks."""
    (score, calibration), *_ = _judged(summary, scores).items()
    assert calibration.curves is not None
    risks, curve = calibration.curves.risks, calibration.curves.smooth
    color, edges = style.line(summary, score)["color"], risks.edges
    rates = style.floats([*edges, *(curve.observed if curve else ())])
    high = min(1.0, float(rates.max()) * 1.1)
    low = max(float(rates.min()), edges[0] / 10) if risks.logarithmic else 0.0
    _axes(ax, low, high, logarithmic=risks.logarithmic)
    if curve:
        limits = style.floats(curve.low), np.minimum(style.floats(curve.high), high)
        ax.fill_between(curve.predicted, *limits, color=color, alpha=0.2, linewidth=0)
        ax.plot(curve.predicted, curve.observed, color=color)
    else:
        style.note(ax, style.text(f"No curve: {calibration.smooth.reason}"))
    if calibration.verified_share < 1:
        ax.set_ylabel("Recorded event rate (a lower bound)")
    _leave_room_above(ax, low, high)
    box = (0, 1.02 - _STRIP, 1, _STRIP - 0.02)
    strip = ax.inset_axes(box, xscale=ax.get_xscale(), xlim=(low, high))
    strip.set_axis_off()
    for sum_w, name, side, shade in (
        (risks.events, "Events", 1, color),
        (risks.nonevents, "Non-events", -1, "#999999"),
    ):
        strip.stairs(side * style.floats(sum_w) / (max(sum_w) or 1), edges, fill=True, color=shade)
        place: dict[str, Any] = {"transform": strip.transAxes, "ha": "right", "va": "center"}
        strip.text(-0.01, 0.5 + side / 4, name, fontsize="small", **place)
    strip.set_ylim(-1.05, 1.05)


def _leave_room_above(ax: Axes, low: float, high: float) -> None:
    """Inside the axes, since a figure may end where they do."""
    for minor in (False, True):
        ax.set_yticks([e for e in ax.get_yticks(minor=minor) if low <= e <= high], minor=minor)
    stretch = 1 / (1 - _STRIP)
    ax.set_ylim(low, low * (high / low) ** stretch if low else high * stretch)
    ax.spines["left"].set_bounds(low, high)


def _rates(band: Band) -> tuple[float, float]:
    return band.predicted, band.observed.value


def _judged(summary: Summary, scores: Sequence[str]) -> dict[str, Calibration]:
    found = {score: summary.scores[score].calibration for score in scores}
    return {score: each for score, each in found.items() if each}


def _frame(ax: Axes, judged: dict[str, Calibration]) -> float:
    """Set the axes and the diagonal, and return the least rate that can be shown."""
    held = [band for each in judged.values() for band in each.bands if band.rows]
    rates = [rate for band in held for rate in _rates(band)]
    highs = [band.observed.high for band in held if band.observed.high > 0]
    highest = max(rates + highs, default=1) or 1
    positive = [rate for rate in rates if rate > 0]
    rare = any(
        each.expected < _RARE * sum(band.rows for band in each.bands) for each in judged.values()
    )
    low, high = 0.0, min(1.0, highest * 1.1)
    if rare and positive:
        high = min(1.0, highest * 2)
        low = max(min(positive) / 4, high / 10**_MOST_DECADES)
    _axes(ax, low, high, logarithmic=bool(rare and positive))
    return low


def _axes(ax: Axes, low: float, high: float, *, logarithmic: bool) -> None:
    if logarithmic:
        ax.set(xscale="log", yscale="log")
    ax.set(xlim=(low, high), ylim=(low, high))
    ax.set(xlabel="Predicted probability", ylabel="Observed event rate")
    for axis in (ax.xaxis, ax.yaxis):
        label_rates(axis, low, high)
    ax.plot([low, high], [low, high], **style.GUIDE)


def label_rates(axis: Axis, low: float, high: float) -> None:
    axis.set_major_formatter(lambda value, _: edge(value, 3))
    axis.set_minor_formatter(lambda value, _: _minor_label(value, low, high))


def _minor_label(value: float, low: float, high: float) -> str:
    """A short log axis has too few powers of ten to read it by."""
    return edge(value, 3) if high < 100 * low and f"{value:.0e}"[0] in "25" else ""
