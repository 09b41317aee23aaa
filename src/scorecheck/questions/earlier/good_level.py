"""Each score against its last good level, so that a fall that lasts is not forgotten."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.core.estimate import undefined
from scorecheck.engine.view import View
from scorecheck.measures.measure import Measure
from scorecheck.questions.earlier import shape
from scorecheck.questions.earlier.changes import Described, Pair
from scorecheck.questions.earlier.history import FOLLOWED_RULES, name_of_asked, sizes
from scorecheck.questions.earlier.levels import Badness, Level, Series
from scorecheck.questions.earlier.sample import (
    Asked,
    Earlier,
    Figure,
    Point,
    Scored,
    everything_asked,
    sum_of_weights,
)
from scorecheck.questions.earlier.shape import (
    GoodLevel,
    LevelChange,
    Run,
    SampleChange,
)
from scorecheck.questions.periods.checks import Compared, check_rules, demands
from scorecheck.questions.periods.shape import Check, Thresholds

_BELOW = "it is worse than its last good level"
_BACK = "the last run was no good one, and this is not shown to be worse than those that were"
# How much a run says of these goes by its events, and of the others by its rows.
_BY_EVENTS = ("auc", "recall_at_fpr", "slope", "recall")


class _Judged(NamedTuple):
    change: LevelChange
    compared: Compared


def against_good_level(view: View, earlier: Earlier, today: Run) -> GoodLevel | None:
    """None where the last run is all that there is to compare with."""
    changes, thresholds = [], {}
    for score in view.scores:
        newest = Point(len(earlier.history) + 1, today.data, today.scores[score])
        points = [*earlier.points[score], newest]
        rules = [each for each in earlier.scores[score].rules if each.rule in FOLLOWED_RULES]
        probability = not view.axis(score).not_probability
        every = everything_asked(view.options, rules, probability=probability)
        followed = {asked: each for asked in every if (each := _followed(asked, points))}
        unfit = {own[at].number for own, series in followed.values() for at in series.past_falls}
        found = {}
        for asked, (own, series) in followed.items():
            level = series.level(view.level, {at for at, e in enumerate(own) if e.number in unfit})
            if own[-1] is newest or level.fell:  # a run that lacks the figure mends nothing
                change = _change(view, score, asked, own, level, series, earlier.data, today.data)
                found[asked] = _Judged(change, (level.before, level.now, level.difference))
        changes += [each.change for each in found.values()]
        thresholds[score] = _thresholds(view, found, earlier, today)
    return GoodLevel(changes, thresholds) if changes else None


def _followed(asked: Asked, points: Sequence[Point]) -> tuple[list[Point], Series] | None:
    name, by_events = name_of_asked(asked), asked.key in _BY_EVENTS
    own = _counted(points, name, by_events=by_events)
    if len(own) < 2 or own[0].number >= points[-1].number - 1:
        return None
    readings = np.array([list(vars(each.figures[name]).values()) for each in own])
    weights = np.array([sizes(each.data)[not by_events] for each in own], float)
    readings = _as_if_clustered(readings, weights, np.array([each.unclustered for each in own]))
    return own, Series(readings, weights, _badness(asked.measure))


def _as_if_clustered(readings: Floats, weights: Floats, unclustered: Bools) -> Floats:
    """Limits that ignored the clusters get at least the others' width, size for size."""
    if unclustered.all() or not unclustered.any():
        return readings
    widths = (readings[:, 2] - readings[:, 1]) * np.sqrt(weights)
    factors = np.where(unclustered, np.maximum(np.median(widths[~unclustered]) / widths, 1), 1)
    widened: Floats = readings[:, :1] + factors[:, None] * (readings - readings[:, :1])
    return widened


def _change(
    view: View,
    score: str,
    asked: Asked,
    points: Sequence[Point],
    level: Level,
    series: Series,
    old: Described,
    new: Described,
) -> LevelChange:
    def pooled(data: Described, runs: list[int]) -> Described:
        rates = [points[each].data["event_rate"] for each in runs]
        return {**data, "event_rate": np.average(rates, weights=series.weights[runs])}

    before, now = Scored((), None, {asked: Figure(level.before)}, ""), {asked: Figure(level.now)}
    samples = pooled(old, level.good), pooled(new, level.latest)
    pair = Pair(view, score, before, now, *samples, same_rows=False)
    change = pair.change(asked, level.difference)
    first, last, since = (points[e].number for e in (level.good[0], level.good[-1], level.since))
    return LevelChange(
        **vars(change), first_good=first, last_good=last, since=since, figure=name_of_asked(asked)
    )


def _counted(points: Sequence[Point], name: str, *, by_events: bool) -> list[Point]:
    """Those that have the figure. Of runs on the same rows and scores, only the latest counts."""
    latest = {
        (
            each.data["rows"],
            each.data["events"],
            each.figures.get("auc", found).value,
            found.value,
        ): each
        for each in points
        if (found := each.figures.get(name)) and found.low < found.high
        if sizes(each.data)[not by_events]
    }
    return sorted(latest.values(), key=lambda each: each.number)


def _badness(measure: Measure) -> Badness:
    if isinstance(best := measure.best, int | float):
        return lambda values: np.abs(values - best)
    return np.negative if best == "highest" else np.positive


def _thresholds(
    view: View, found: Mapping[Asked, _Judged], earlier: Earlier, today: Run
) -> Thresholds:
    rules, lacking = (
        list(dict.fromkeys(e.rule for e in found if e.rule)),
        undefined("no run has it"),
    )
    compared = dict.fromkeys(demands(view.options, rules, 1.0), (lacking, lacking, lacking))
    compared |= {(asked.rule, asked.key): e.compared for asked, e in found.items() if asked.rule}
    unverified = bool(earlier.data["unverified_share"] or today.data["unverified_share"])
    rows = sum_of_weights(earlier.data)
    return check_rules(view, rules, None, rows, compared, unverified=unverified)


def with_good_level(previous: shape.Earlier, level: GoodLevel, last_run: int) -> shape.Earlier:
    """The good level has the last word: a gate on a verdict fails for as long as a fall lasts, and
    passes when a measure only comes back from a run that was not good."""
    fallen = {_subject(e.score, e) for e in level.changes if e.verdict == "worse"}
    back = {_subject(e.score, e) for e in level.changes if e.last_good < last_run} - fallen

    def change(own: SampleChange) -> SampleChange:
        subject = _subject(own.score, own)
        if subject in fallen and own.verdict != "worse":
            return replace(own, verdict="worse", reason=_BELOW, stays_worse=True)
        if subject in back and own.verdict == "worse":
            return replace(
                own, verdict="cannot_tell", reason=_BACK, worsened=False, worsened_p_value=1.0
            )
        return own

    def thresholds(score: str, own: Thresholds) -> Thresholds:
        judged = level.thresholds[score]
        instead = {key: e for e in judged.checks if (key := _subject(score, e)) in back}
        checks = [instead.get(_subject(score, e), e) if e.worsened else e for e in own.checks]
        verdict = own.verdict
        if any(each.verdict == "failed" and each.worsened for each in judged.checks):
            verdict = "failed"
        elif (
            verdict == "failed"
            and checks != own.checks
            and not any(
                e.verdict == "failed" and e.rule in (*FOLLOWED_RULES, "advised") for e in checks
            )
        ):
            verdict = judged.verdict
        return replace(own, verdict=verdict, checks=checks)

    return replace(
        previous,
        changes=list(map(change, previous.changes)),
        thresholds={score: thresholds(score, each) for score, each in previous.thresholds.items()},
        good_level=level,
    )


def _subject(score: str, found: SampleChange | Check) -> tuple[object, ...]:
    measure = "auc" if found.measure == "gini" else found.measure
    return score, measure, found.rule, found.threshold
