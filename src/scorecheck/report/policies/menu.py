"""Where no policy is in force: a few workloads to choose from, each exact on these rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core import wording
from scorecheck.core.wording import count
from scorecheck.questions.shape import Summary
from scorecheck.report.comparison.standing import standing
from scorecheck.report.document import Table
from scorecheck.report.policies.naming import daily
from scorecheck.report.thresholds.rule import event_noun, has_aim, ratings, runs_downward, share

_CATCHES = (0.5, 0.9, 0.25, 0.75)  # where thresholds are few, the first have their pick
_AS_NEAR = 0.02  # of the events: within this, a threshold of fewer digits is taken


@dataclass(frozen=True)
class Workload:
    threshold: float
    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def alerts(self) -> float:
        return self.tp + self.fp

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn)


def workloads(summary: Summary, score: str) -> list[Workload]:
    """The thresholds that were given, or else those that catch about a quarter, a half, three
    quarters and nine tenths of the events. The fewest alerts come first."""
    result = summary.scores[score]
    found = [
        Workload(at.threshold, at.tp, at.fp, at.fn, at.tn)
        for at in result.thresholds
        if at.rule == "given" and at.threshold is not None
    ]
    if not found and not result.ranking.auc.high < 0.5:
        useful = _useful(summary, score)
        for catch in _CATCHES[: len(useful)]:
            found.append(_nearest([each for each in useful if each not in found], catch))
    return sorted(found, key=lambda each: each.alerts)


def _useful(summary: Summary, score: str) -> list[Workload]:
    """Each catches more than the one before. Flagging everybody takes no score."""
    if not (curve := summary.scores[score].ranking.curve):
        return []
    events, nonevents = curve.tp[-1], curve.fp[-1]
    points = zip(curve.short_threshold[1:-1], curve.tp, curve.tp[1:], curve.fp[1:], strict=False)
    return [
        Workload(threshold, tp, fp, max(events - tp, 0), max(nonevents - fp, 0))
        for threshold, before, tp, fp in points
        if threshold is not None and tp > before * (1 + 1e-9)
    ]


def _nearest(among: Sequence[Workload], catch: float) -> Workload:
    def distance(each: Workload) -> tuple[float, ...]:
        gap = round(abs(each.recall - catch), 9)
        return max(gap, _AS_NEAR), len(wording.threshold(each.threshold)), gap

    return min(among, key=distance)


def menu(summary: Summary) -> Table | None:
    if summary.policy or summary.data.undefined or has_aim(summary.options):
        return None
    score = standing(summary).advised
    if not (found := workloads(summary, score)):
        return None
    days, terms, events = summary.scores[score].choice.days, summary.terms, event_noun(summary)
    sign, grades = "≤" if runs_downward(summary, score) else "≥", ratings(summary, score)
    header = ["Threshold", "Alerts a day" if days else "Alerts"]
    note = f"Counted on these {terms.rows}."
    if summary.data.population:
        note = f"Estimated for the population that these {terms.rows} stand for."
    if summary.data.unverified_share:
        note += " That is on recorded labels."
    if terms.clinical:
        header += ["Sensitivity", "Specificity", "PPV", "NPV"]
        note += " PPV and NPV are the positive and negative predictive values."
    else:
        header += [f"{events.capitalize()}s caught", f"Alerts that are {events}s"]

    def row(each: Workload) -> list[str]:
        graded = [name for place, name in enumerate(grades, 1) if place >= each.threshold]
        shares = [each.recall, _of(each.tp, each.fp)]
        if terms.clinical:
            shares = [each.recall, _of(each.tn, each.fp), shares[1], _of(each.tn, each.fn)]
        return [
            f"{sign} {wording.threshold(each.threshold)}" + (f" ({graded[0]})" if graded else ""),
            daily(each.alerts, days) if days else count(each.alerts),
            *map(share, shares),
        ]

    return Table(
        f"Workloads for {score}",
        header,
        list(map(row, found)),
        note,
        urgent="those with the fewest alerts",
        score=score,
    )


def _of(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else math.nan
