"""What the page's threshold explorer holds: exact counts at many thresholds of each score, and
the command and the SQL that flag the same rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from scorecheck.core import wording
from scorecheck.core.sql import as_score, quoted, reaching
from scorecheck.options import AIMS, COSTS, Options
from scorecheck.options.command import typed_flags
from scorecheck.questions.shape import Score, Summary
from scorecheck.questions.thresholds.shape import AtChoice, AtThreshold
from scorecheck.report import style
from scorecheck.report.horizons.words import censored
from scorecheck.report.policies.menu import workloads
from scorecheck.report.policies.withheld import is_withheld
from scorecheck.report.steps import step
from scorecheck.report.text import printable
from scorecheck.report.thresholds.rule import (
    at_policy,
    event_noun,
    is_more_than_a_threshold,
    limits,
    prices,
    ratings,
    runs_downward,
    shown_thresholds,
)

_COSTS = {"fp": "a false alarm", "fn": "a miss", "per-alert": "an investigation"}
_ASKED_FOR = {
    "given": "the first given threshold",
    "top": "the threshold of the budget",
    "youden": "Youden's threshold",
}
# What a threshold that the reader picks takes the place of, and limits, which may name another.
_REPLACED = ["threshold", "policy", "top", "per", "remove_caught", "youden", "require", "warn"]
_REPLACED += [each for each in AIMS if each not in COSTS]


@dataclass
class _Point:
    """Every threshold from the ``strictest`` to the ``loosest`` flags the same rows."""

    tp: float
    fp: float
    threshold: float | None
    strictest: float | None
    loosest: float | None


def explorer(summary: Summary, advised: str, *, typed: bool = False) -> dict[str, Any] | None:
    """None where no score has a curve. ``typed`` says that a command made the report."""
    names = [name for name, each in summary.scores.items() if each.ranking.curve]
    if not names:
        return None
    costs, note = _costs(summary.options)
    featured = style.by_interest(summary)[: style.MOST_FEATURED]
    scores = [
        _of_score(summary, name, fine=name in featured) | _commands(summary, name, typed)
        for name in names
    ]
    return {
        "scores": scores,
        "advised": names.index(advised),
        "opening": _shown(scores[names.index(advised)]),
        "nobody": wording.threshold(None),
        "weighted": summary.data.population is not None,
        "censored": censored(summary),
        "events": f"{event_noun(summary)}s",
        "recall": summary.terms.recall,
        "precision": summary.terms.precision,
        "costs": [{"name": name, "of": _COSTS[name], "typed": e} for name, e in costs.items()],
        "costs_note": note,
        "repeats": "Command" if summary.flags else "Flags" if typed else "Python",
    }


def menu_links(summary: Summary, score: str) -> list[str]:
    """The address that opens the explorer on each row of the menu."""
    thresholds = (wording.threshold(each.threshold) for each in workloads(summary, score))
    return [
        f"#explorer&{urlencode({'score': printable(score), 'threshold': e})}" for e in thresholds
    ]


def _costs(options: Options) -> tuple[dict[str, str], str]:
    """What each field starts with, and where that comes from."""
    given = {"fp": options.cost_fp, "fn": options.cost_fn}
    empty = dict.fromkeys(given, "")
    if options.cost_fp is None and options.cost_per_alert is None:
        return empty, "The report was given no costs."
    if options.loss_rate or (options.loss_rate is None and options.cost_fn is None):
        return empty, (
            f"The explorer cannot use the report's costs, where {prices(options)}: the page does "
            "not hold each amount. Costs typed here are the same for every event, so their "
            "cheapest threshold need not be the advised one."
        )
    if options.cost_per_alert is not None:
        given["per-alert"] = options.cost_per_alert
    note = "The fields start with the report's costs."
    if stated := ", ".join(limits(options)):
        note += f" The cheapest threshold here ignores the report's limits: {stated}."
    return {name: str(cost or 0).removesuffix(".0") for name, cost in given.items()}, note


def _of_score(summary: Summary, name: str, *, fine: bool) -> dict[str, Any]:
    """Thresholds are text, since a script's numbers cannot hold every 64-bit score."""
    at, why = _opening(summary, name)
    points, ladder = _points(summary, name, fine), summary.scores[name].ranking.ladder
    assert ladder is not None
    alerts = at.tp + at.fp if at else points[-1].tp
    downward, grades = runs_downward(summary, name), ratings(summary, name)
    sign, write = "<=" if downward else ">=", wording.threshold
    tests = {
        write(each): reaching(each, downward=downward, float32=ladder.float32)
        for each in (points[0].loosest, *(point.threshold for point in points))
        if each is not None
    }
    condition = _sql_before_the_test(summary.options, as_score(name, grades), downward)
    return {
        "name": printable(name),
        "color": style.color(summary, name),
        "sign": "≤" if downward else "≥",
        "float32": ladder.float32,
        "whole": ladder.whole,
        "grades": list(map(printable, grades)),
        "start": min(range(len(points)), key=lambda i: abs(points[i].tp + points[i].fp - alerts)),
        "why": why,
        "tp": [each.tp for each in points],
        "fp": [each.fp for each in points],
        "thresholds": [write(each.threshold) for each in points],
        # Empty where it is the threshold itself.
        "strictest": ["" if e.strictest == e.threshold else write(e.strictest) for e in points],
        "loosest": ["" if e.loosest == e.threshold else write(e.loosest) for e in points],
        "sql": condition if condition == printable(condition) else None,
        "tests": {text: test for text, test in tests.items() if test != f"{sign} {text}"},
    }


def _points(summary: Summary, name: str, fine: bool) -> list[_Point]:
    """From flagging nobody to flagging everybody, each under its shortest threshold or under the
    one that the report speaks of. Only a ``fine`` score has more than its curve's."""
    result = summary.scores[name]
    curve, ladder = result.ranking.curve, result.ranking.ladder
    assert curve is not None and ladder is not None
    known = list(zip(curve.short_threshold, curve.tp, curve.fp, strict=True))
    for each in (curve, ladder) if fine else ():
        known += zip(each.threshold, each.tp, each.fp, strict=True)
    stated = list(_stated(summary, name))
    precedence = {threshold: -place for place, (threshold, _, _) in enumerate(stated, 1)}

    def length(threshold: float | None) -> int:
        return precedence.get(threshold) or (0 if threshold is None else len(str(threshold)))

    points = [_Point(0, 0, None, None, None)]
    counts = {each: (tp, fp) for each, tp, fp in (*known, *stated) if each is not None}
    for threshold in sorted(counts, reverse=not runs_downward(summary, name)):
        last, (tp, fp) = points[-1], counts[threshold]
        if _close(last.tp + last.fp, tp + fp):
            last.threshold, last.loosest = min(last.threshold, threshold, key=length), threshold
        else:
            points.append(_Point(tp, fp, threshold, threshold, threshold))
    return points


def _stated(summary: Summary, name: str) -> Iterator[tuple[float | None, float, float]]:
    """The report's own thresholds as it writes them, with that in force last."""
    result = summary.scores[name]
    for at in (*result.thresholds, *reversed(shown_thresholds(summary, name))):
        if _is_one_threshold(result, at):
            chosen = at.short_threshold if isinstance(at, AtChoice) else at.threshold
            budget = result.budget if at.rule == "top" else None
            yield budget.threshold if budget else chosen, at.tp, at.fp


def _opening(summary: Summary, name: str) -> tuple[AtThreshold | None, str]:
    """What the slider opens on or near, and what the page says of it."""
    result, in_force = summary.scores[name], at_policy(summary)
    at = next(iter(shown_thresholds(summary, name)), None)
    if in_force and is_withheld(summary):
        return in_force[1], "near what did best here, on too little evidence to advise it"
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


def _close(one: float, other: float) -> bool:
    """Weights summed in another order differ in their last digits."""
    whole = float(one).is_integer() and float(other).is_integer()
    return one == other if whole else abs(one - other) <= 1e-12 * max(one, other)


def _sql_before_the_test(options: Options, score: str, downward: bool) -> str:
    """A condition on rows. A case is flagged by its riskiest row, which takes a whole query."""
    kept = ""
    if options.where:
        from scorecheck.sources.selection.condition import Condition

        kept = Condition(options.where, options.time_zone).portable
    if not options.case:
        return f"({kept}) AND {score}" if kept else score
    keys = quoted(options.case)
    if period := options.case_period:
        time = f"CAST({quoted(str(options.time))} AS TIMESTAMP)"
        keys += f", DATE_TRUNC('{period}', {time})"
    where = f" WHERE {kept}" if kept else ""
    riskiest = "MIN" if downward else "MAX"
    return f"SELECT {keys} FROM your_table{where} GROUP BY {keys} HAVING {riskiest}({score})"


def _commands(summary: Summary, name: str, typed: bool) -> dict[str, str | None]:
    """What comes before the threshold: with the report's costs, and with none."""
    options = summary.options
    if not summary.flags:
        start = (
            typed_flags({"score": name}) if typed else f"evaluation.at_threshold(score={name!r},"
        )
        return {"command": start, "unpriced": start if typed else None}
    changes: dict[str, Any] = dict.fromkeys(_REPLACED) | {"score": name}
    changes["reverse"] = name if name in options.reverse else None
    if options.case and options.per:  # which says what one case is
        changes["every"] = options.per
    unpriced: dict[str, Any] = changes | dict.fromkeys(COSTS)
    return {
        "command": step(summary, "", **changes).command,
        "unpriced": step(summary, "", **unpriced).command,
    }


def _shown(score: dict[str, Any]) -> dict[str, str]:
    """What the explorer opens with, for a page whose script does not run."""
    start, events, nonevents = score["start"], score["tp"][-1], score["fp"][-1]
    tp, fp = score["tp"][start], score["fp"][start]
    counts = {"tp": tp, "fp": fp, "fn": events - tp, "tn": nonevents - fp, "alerts": tp + fp}
    shares = {"recall": tp / events, "precision": tp / (tp + fp) if tp + fp else None}
    shares |= {"fpr": fp / nonevents, "specificity": 1 - fp / nonevents}
    return {
        "threshold": score["thresholds"][start],
        **{name: wording.count(max(each, 0)) for name, each in counts.items()},
        **{name: wording.percent(each) for name, each in shares.items()},
    }
