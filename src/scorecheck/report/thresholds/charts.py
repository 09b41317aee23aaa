"""The cost curve, the choice against the cost ratio, and the decision curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import Costs
from scorecheck.report import style
from scorecheck.report.thresholds.rule import at_policy

_EVERYBODY = style.GUIDE | {"linestyle": "--"}


def cost(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    priced = _costs(summary, scores)
    ax.set(xlabel="Alerts", ylabel="Total cost")
    if not priced:
        _say(ax, "No threshold could be chosen.")
        return
    for score, costs in priced.items():
        look, near = style.line(summary, score), costs.near_best
        alerts = style.floats(each.alerts for each in costs.curve)
        ax.plot(alerts, style.floats(each.cost for each in costs.curve), **look)
        ends = near.fewest_alerts.alerts, near.most_alerts.alerts
        ax.axvspan(*ends, color=look["color"], alpha=0.12, linewidth=0)
    shade = style.INK if len(priced) > 1 else look["color"]
    ax.fill([], [], color=shade, alpha=0.12, linewidth=0, label="Within 5% of the cheapest")
    if (found := at_policy(summary)) and (at := found[1]).cost:
        ax.plot(at.tp + at.fp, at.cost.value, "o", color=style.INK, clip_on=False)
    nobody, everybody = costs.flag_nobody, costs.flag_everybody
    # The dearer plain policy can cost so much that the minimum would be lost from sight.
    worst_choice = max(each.least for each in priced.values())
    top = max(min(max(nobody, everybody) * 1.08, min(nobody, everybody) * 2), worst_choice * 1.2)
    for name, level, look in (
        ("nobody", nobody, style.GUIDE),
        ("everybody", everybody, _EVERYBODY),
    ):
        beyond = f" ({_short(level)}, off the chart)" if level > top else ""
        ax.axhline(level, label=f"Flag {name}{beyond}", **look)
    _count_axis(ax, "x", alerts)
    ax.set_xlim(0, alerts.max())
    ax.set_ylim(0, top or max(nobody, everybody) or 1)
    ax.yaxis.set_major_formatter(_short)
    style.legend(ax, loc="best")


def cost_ratio(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    priced = {k: v.by_ratio for k, v in _costs(summary, scores).items() if v.by_ratio}
    ax.set(xlabel="Cost of a miss, in false alarms", ylabel="Alerts at the best threshold")
    if not priced:
        _say(ax, "This needs a threshold, and two costs above 0.")
        return
    for score, rows in priced.items():
        look = style.line(summary, score)
        ax.plot([row.ratio for row in rows], [row.alerts for row in rows], marker=".", **look)
        stated = next(row for row in rows if row.factor == 1)
        ax.plot(stated.ratio, stated.alerts, "o", markersize=8, color=look["color"])
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter(_short)
    _count_axis(ax, "y", style.floats(row.alerts for rows in priced.values() for row in rows))
    ax.set_ylim(bottom=0)
    style.legend(ax, loc="best")


def net_benefit(ax: Any, summary: Summary, scores: Sequence[str]) -> None:
    rate = summary.data.event_rate
    per = 1000 if rate >= 0.001 else 100_000
    ax.set(xlabel="Threshold probability", ylabel=f"Net benefit per {per:,} {summary.terms.rows}")
    asked = summary.options.decision_range
    logarithmic = rate < 0.1 and not asked
    shown: list[Floats] = []
    for score in scores:
        points = [
            each
            for each in summary.scores[score].net_benefit
            if each.probability > 0 or (each.probability == 0 and not logarithmic)
        ]
        if points:
            look = style.line(summary, score)
            value, low, high = style.with_limits([each.model for each in points])
            shown.append(style.floats(each.probability for each in points))
            ax.plot(shown[-1], value * per, **look)
            ax.fill_between(shown[-1], low * per, high * per, color=look["color"], **style.BAND)
    if not shown:
        _say(ax, "Net benefit needs probabilities.")
        return
    start, end = asked or (shown[0].min(), shown[0].max())
    along = np.geomspace(start, end, 200) if logarithmic else np.linspace(start, end, 200)
    everybody = rate - (1 - rate) * along / (1 - along)
    ax.plot(along, everybody * per, label="Flag everybody", **_EVERYBODY)
    ax.axhline(0, label="Flag nobody", **style.GUIDE)
    if logarithmic:
        ax.set_xscale("log")
        ax.xaxis.set_minor_formatter("")
    style.in_percent(ax.xaxis)
    ax.set_xlim(along[0], along[-1])
    if rate:
        ax.set_ylim(-0.25 * rate * per, 1.2 * rate * per)
    style.legend(ax, loc="upper right")


def _costs(summary: Summary, scores: Sequence[str]) -> dict[str, Costs]:
    return {s: costs for s in scores if (costs := summary.scores[s].choice.costs)}


def _count_axis(ax: Any, which: str, counts: Floats) -> None:
    """Logarithmic where the counts span much, but with a place for zero."""
    if counts.max() > 100:
        getattr(ax, f"set_{which}scale")("symlog", linthresh=1, linscale=0.4)
    getattr(ax, f"{which}axis").set_major_formatter(_short)


def _short(value: float, _position: object = None) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e12:
            return f"{value / size:.4g}{suffix}"
    return f"{value:.4g}"


def _say(ax: Any, words: str) -> None:
    ax.text(0.5, 0.5, words, ha="center", va="center", transform=ax.transAxes)
