"""Charts of each period's results."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.questions.periods.shape import Change, NoChange
from scorecheck.questions.shape import Period, PeriodScore, Summary
from scorecheck.questions.thresholds.shape import Alerts
from scorecheck.report import style
from scorecheck.report.periods.findings import changed
from scorecheck.report.periods.timeline import Timeline
from scorecheck.report.thresholds.rule import spoken_of

_MOST_BARS = 40  # more periods than this are dots, under a line of their averages
_AVERAGES = 24
_LINEAR_RATIO = 2  # a chart of ratios that go far beyond this is logarithmic from here

# A period's estimate for a score, and its weight in an average.
_Pick = Callable[[Period, PeriodScore], tuple[Estimate | None, float]]


def auc(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    def pick(period: Period, result: PeriodScore) -> tuple[Estimate, float]:
        return result.ranking.auc, _events(period)

    _each_score(ax, summary, scores, pick, "auc")
    _finish(ax, summary, "AUC")


def observed_over_expected(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    def pick(_: Period, result: PeriodScore) -> tuple[Estimate | None, float]:
        found = result.calibration
        return (found.observed_over_expected, found.expected) if found else (None, 0)

    _each_score(ax, summary, scores, pick, "observed_over_expected")
    ax.axhline(1, **style.GUIDE)
    if ax.get_ylim()[1] > 3 * _LINEAR_RATIO:
        ax.set_yscale("symlog", linthresh=_LINEAR_RATIO, base=2, linscale=2)
        ax.yaxis.set_major_formatter("{x:g}")
        ax.set_ylim(bottom=-0.05)
    _finish(ax, summary, "Observed over expected events")


def precision(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    def pick(period: Period, result: PeriodScore) -> tuple[Estimate | None, float]:
        found = _alerts(summary, period, result)
        return (found[0].precision, found[0].alerts) if found else (None, 0)

    _each_score(ax, summary, scores, pick)
    _finish_rate(ax, summary, "Alerts that are events")


def recall(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    def pick(period: Period, result: PeriodScore) -> tuple[Estimate | None, float]:
        found = _alerts(summary, period, result)
        return found[0].recall if found else None, _events(period)

    _each_score(ax, summary, scores, pick)
    _finish_rate(ax, summary, "Events caught")


def _alerts(summary: Summary, period: Period, result: PeriodScore) -> list[Alerts]:
    score = next(name for name, each in period.scores.items() if each is result)
    return spoken_of(summary, score, result.alerts)


def event_rate(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    rates = [(each.event_rate, _rows(each)) for each in summary.periods.values()]
    _estimates(ax, _timeline(summary), rates, 0, {"color": style.INK})
    if summary.drift:
        _mark_change(ax, summary, summary.drift.event_rate, style.INK)
    _finish_rate(ax, summary, "Event rate")


def psi(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    time = _timeline(summary)
    for score in scores:
        found = [each.scores[score].psi for each in summary.periods.values()]
        look = style.line(summary, score)
        value, chance = style.floats(e.value for e in found), style.floats(e.chance for e in found)
        guide = style.GUIDE | {"color": look["color"]}
        if len(found) <= _MOST_BARS:
            ax.plot(time.broken(time.middles), time.broken(value), marker="o", ms=4, **look)
            ax.plot(time.broken(time.middles), time.broken(chance), **guide, marker="_")
        else:
            _crowd(ax, time, value, np.ones(len(found)), look)
            ax.plot(*_averages(time, chance, np.ones(len(found))), **guide)
    ax.plot([], **style.GUIDE, label="limit of chance")
    ax.set_ylim(bottom=0)
    _finish(ax, summary, "PSI")


def _timeline(summary: Summary) -> Timeline:
    return Timeline.of(list(summary.periods))


def _rows(period: Period) -> float:
    return (period.data.population or period.data).rows


def _events(period: Period) -> float:
    return (period.data.population or period.data).events


def _each_score(
    ax: Any,
    summary: Summary,
    scores: Sequence[str],
    pick: _Pick,
    measure: Literal["auc", "observed_over_expected"] | None = None,
) -> None:
    time = _timeline(summary)
    for position, score in enumerate(scores):
        found = [pick(each, each.scores[score]) for each in summary.periods.values()]
        look = style.line(summary, score)
        _estimates(ax, time, found, 0.5 * ((position + 0.5) / len(scores) - 0.5), look)
        if measure and summary.drift:
            change = getattr(summary.drift.scores[score], measure)
            _mark_change(ax, summary, change, look["color"])


def _estimates(
    ax: Any,
    time: Timeline,
    found: Sequence[tuple[Estimate | None, float]],
    shift: float,
    look: dict[str, Any],
) -> None:
    value, low, high = style.with_limits([estimate for estimate, _ in found])
    if len(found) > _MOST_BARS:
        _crowd(ax, time, value, style.floats(weight for _, weight in found), look)
        return
    x = time.middles + shift * (time.ends - time.starts)
    ax.vlines(x, low, high, color=look["color"], alpha=0.45, linewidth=1.2)
    ax.plot(time.broken(x), time.broken(value), marker="o", ms=4, linewidth=1, **look)


def _crowd(ax: Any, time: Timeline, value: Floats, weight: Floats, look: dict[str, Any]) -> None:
    ax.plot(time.middles, value, "o", ms=2, mew=0, alpha=0.3, color=look["color"])
    ax.plot(*_averages(time, value, weight), marker="o", ms=2.5, linewidth=1.5, zorder=3, **look)


def _averages(time: Timeline, value: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The mean time and value in equal stretches of time. NaN breaks the line at an empty one."""
    known = np.isfinite(value)
    stretch = ((time.middles - time.starts[0]) / time.length * _AVERAGES).astype(int)[known]
    total, moments, values = (
        np.bincount(stretch, (weight * each)[known], _AVERAGES) for each in (1, time.middles, value)
    )
    divisor = np.where(total > 0, total, np.nan)
    return moments / divisor, values / divisor


def _mark_change(ax: Any, summary: Summary, change: Change | NoChange | None, color: str) -> None:
    """Shade the change, and draw the level within it and outside it; or draw a trend's line."""
    if not changed(change):
        return
    time = _timeline(summary)
    start, end = (
        time.starts[time.names.index(change.first)],
        time.ends[time.names.index(change.last)],
    )

    def once(label: str) -> str | None:
        return None if label in ax.get_legend_handles_labels()[1] else label

    outside, inside = change.outside, change.inside
    look = {"color": color, "linewidth": 3.5, "alpha": 0.45, "zorder": 2.5}
    if change.steady:
        ends = [time.middles[time.names.index(each)] for each in (change.first, change.last)]
        ax.plot(ends, [outside, inside], label=once("trend found"), **look)
        return
    ax.axvspan(start, end, color="#FBF0CF", lw=0, zorder=0, label=once("change found"))
    edges = [time.starts[0], start, end, time.ends[-1]]
    ax.hlines(
        [outside, inside, outside], edges[:-1], edges[1:], label=once("levels compared"), **look
    )


def _finish_rate(ax: Any, summary: Summary, measure: str) -> None:
    style.in_percent(ax.yaxis, digits=4)
    ax.set_ylim(bottom=0)
    _finish(ax, summary, measure)


def _finish(ax: Any, summary: Summary, measure: str) -> None:
    time = _timeline(summary)
    immature = [i for i, each in enumerate(summary.periods.values()) if not each.mature]
    hatched = {"facecolor": "none", "edgecolor": "#BBBBBB", "hatch": "///"}
    _shade(ax, [(time.starts[i], time.ends[i]) for i in immature], "labels incomplete", hatched)
    gaps = [(time.ends[i - 1], time.starts[i]) for i in time.gaps]
    visible = [(start, end) for start, end in gaps if end - start > time.length / 60]
    _shade(ax, visible, f"no {summary.terms.rows}", {"facecolor": "#EEEEEE"})
    time.label(ax)
    ax.set_ylabel(measure)
    if len(time.names) > _MOST_BARS and summary.drift:
        style.note(ax, f"A dot for each {summary.drift.every}; lines join their averages")
    style.legend(ax, below=True)


def _shade(ax: Any, spans: Sequence[tuple[float, float]], label: str, look: dict[str, Any]) -> None:
    if spans:
        bars = [(start, end - start) for start, end in spans]
        across = ax.get_xaxis_transform()
        ax.broken_barh(bars, (0, 1), transform=across, label=label, zorder=0, linewidth=0, **look)
