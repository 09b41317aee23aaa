"""What the page's threshold explorer shows. It is worded here, so the script only picks."""

from collections.abc import Iterable

from scorecheck.core import wording
from scorecheck.options import Options
from scorecheck.questions.ranking.shape import Curve
from scorecheck.questions.shape import Score, Summary
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.report import style
from scorecheck.report.horizons.words import censored
from scorecheck.report.text import printable
from scorecheck.report.thresholds.rule import (
    at_policy,
    event_noun,
    is_more_than_a_threshold,
    limits,
    prices,
    runs_downward,
    short,
    shown_thresholds,
)

SHOWN = ("threshold", "tp", "fp", "fn", "tn", "alerts", "recall", "precision", "fpr")
_COSTS = {"fp": "a false alarm", "fn": "a miss", "per-alert": "an investigation"}
_ASKED_FOR = {
    "given": "the first given threshold",
    "top": "the threshold of the budget",
    "youden": "Youden's threshold",
}
_Point = tuple[float, float]


def explorer(summary: Summary, advised: str) -> dict[str, object] | None:
    """Each score's exact points, or None where no score has a curve."""
    curves = {s: c for s, each in summary.scores.items() if (c := each.ranking.curve)}
    if not curves:
        return None
    costs, note = _costs(summary.options)
    return {
        "fields": SHOWN,
        "scores": [_of_score(summary, name, curve) for name, curve in curves.items()],
        "advised": list(curves).index(advised),
        "nobody": wording.threshold(None),
        "weighted": summary.data.population is not None,
        "censored": censored(summary),
        "events": f"{event_noun(summary)}s",
        "costs": [
            {"name": name, "of": _COSTS[name], "typed": typed} for name, typed in costs.items()
        ],
        "costs_note": note,
    }


def _costs(options: Options) -> tuple[dict[str, str], str]:
    """What each field starts with, and where that comes from."""
    given = {"fp": options.cost_fp, "fn": options.cost_fn}
    empty = dict.fromkeys(given, "")
    if options.cost_fp is None and options.cost_per_alert is None:
        return empty, "The report was given no costs."
    if options.loss_rate or (options.loss_rate is None and options.cost_fn is None):
        return empty, (
            f"The explorer cannot use the report's costs, where {prices(options)}: the page does "
            "not hold each row's amount. Costs typed here are the same for every row, so their "
            "cheapest threshold need not be the advised one."
        )
    if options.cost_per_alert is not None:
        given["per-alert"] = options.cost_per_alert
    note = "The fields start with the report's costs."
    if stated := ", ".join(limits(options)):
        note += f" The cheapest threshold here ignores the report's limits: {stated}."
    return {name: str(cost or 0).removesuffix(".0") for name, cost in given.items()}, note


def _of_score(summary: Summary, name: str, curve: Curve) -> dict[str, object]:
    result = summary.scores[name]
    counts = zip(curve.tp, curve.fp, strict=True)
    thresholds = dict(zip(counts, map(wording.threshold, curve.short_threshold), strict=True))
    at, why = _opening(summary, name)
    for each in (*result.thresholds, *shown_thresholds(summary, name)):
        if _is_one_threshold(result, each):
            thresholds[_same_point((each.tp, each.fp), thresholds)] = _written(result, each)
    points, events, nonevents = sorted(thresholds), curve.tp[-1], curve.fp[-1]
    alerts = at.tp + at.fp if at else events
    return {
        "name": printable(name),
        "color": style.line(summary, name)["color"],
        "sign": "≤" if runs_downward(summary, name) else "≥",
        "start": min(range(len(points)), key=lambda i: abs(sum(points[i]) - alerts)),
        "why": why,
        "tp": [tp for tp, _ in points],
        "fp": [fp for _, fp in points],
        "shown": [[thresholds[point], *_shown(*point, events, nonevents)] for point in points],
    }


def _opening(summary: Summary, name: str) -> tuple[AtThreshold | None, str]:
    """What the slider opens on or near, and what the page says of it."""
    result, in_force = summary.scores[name], at_policy(summary)
    at = next(iter(shown_thresholds(summary, name)), None)
    if at and _is_one_threshold(result, at):
        if at is result.in_force:
            return at, "the threshold in force"
        return at, _ASKED_FOR[at.rule]
    if at and at.rule == "top":
        return at, "the threshold nearest in alerts to the budget, which no threshold matches"
    if in_force:
        return in_force[1], "the threshold nearest in alerts to the policy in force"
    return None, "about as many alerts as there are events, since no policy is in force"


def _is_one_threshold(result: Score, at: AtThreshold) -> bool:
    """A budget is not, if each period has its own or it ends inside a tie, or inside a row."""
    if at.rule == "top" and (budget := result.budget):
        whole_rows = next(each for each in result.thresholds if each.rule == "top")
        return not budget.per and _close(whole_rows.tp + whole_rows.fp, budget.alerts)
    return not is_more_than_a_threshold(at)


def _written(result: Score, at: AtThreshold) -> str:
    budget = result.budget
    return wording.threshold(budget.threshold) if at.rule == "top" and budget else short(at)


def _same_point(point: _Point, known: Iterable[_Point]) -> _Point:
    """Weights summed in another order differ in their last digits, and are still one point."""
    return next((each for each in known if all(map(_close, each, point))), point)


def _close(one: float, other: float) -> bool:
    whole = float(one).is_integer() and float(other).is_integer()
    return one == other if whole else abs(one - other) <= 1e-12 * max(one, other)


def _shown(tp: float, fp: float, events: float, nonevents: float) -> list[str]:
    counts = (tp, fp, max(0, events - tp), max(0, nonevents - fp), tp + fp)
    shares = (tp / events, tp / (tp + fp) if tp + fp else None, fp / nonevents)
    return [*map(wording.count, counts), *map(wording.percent, shares)]
