"""Each group's estimate of a measure, and which groups are the worst in it."""

import math
from collections.abc import Mapping
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.wording import plural
from scorecheck.questions.groups.shape import GroupAlerts, GroupGap
from scorecheck.questions.shape import Group, GroupScore, Summary
from scorecheck.questions.slices.shape import Slice
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.report.thresholds.rule import (
    POLICY,
    Under,
    flagged_from,
    is_more_than_a_threshold,
    shortened,
)

FEWEST = 10  # of each class, for a group to be judged
Key: TypeAlias = tuple[str, str]  # a column and a group
Best: TypeAlias = Literal["highest", "lowest"] | float

# In the order in which a reviewer asks about them.
RATES: dict[str, tuple[str, Best]] = {
    "recall": ("Recall", "highest"),
    "false_positive_rate": ("False positive rate", "lowest"),
    "pass_rate": ("Pass rate", "highest"),
    "precision": ("Precision", "highest"),
    "alert_rate": ("Alert rate", "lowest"),
}
TITLES: dict[str, tuple[str, Best]] = RATES | {
    "auc": ("AUC", "highest"),
    "observed_over_expected": ("Observed over expected", 1.0),
}


def every_group(summary: Summary) -> dict[Key, Group]:
    columns = summary.groups.items()
    return {(column, name): each for column, groups in columns for name, each in groups.items()}


def alerts_under(result: GroupScore, other: Under) -> GroupAlerts | None:
    """A group's alerts under the same policy as some other result."""
    name = other.rule, other.threshold
    return next((each for each in result.alerts if (each.rule, each.threshold) == name), None)


def rate(alerts: GroupAlerts, key: str) -> Estimate:
    """One of ``RATES``."""
    found: Estimate = getattr(alerts, key)
    return found


def too_small(group: Group) -> bool:
    data = group.data
    return min(data.events, data.rows - data.events) < FEWEST


def rule_words(summary: Summary, score: str, at: GroupGap | GroupAlerts | Slice) -> str:
    """Such as "at the threshold 0.4"."""
    if at.rule == "top":
        top, per = summary.options.top, summary.options.per
        return f"within {plural(top, 'alert')}" + (f" a {per}" if per else "") + " for all rows"
    if is_more_than_a_threshold(at):
        return f"under {POLICY}"
    if at.threshold is None:
        return "flagging nobody"
    if not is_shown(summary.options, at.rule):  # a slice's events among the high scores
        return f"as if rows were flagged {flagged_from(summary, score, at.threshold)}"
    whose = "Youden's" if at.rule == "youden" else "the"
    return f"at {whose} threshold {shortened(summary, score, at.threshold)}"


def found_gaps(summary: Summary, score: str) -> list[GroupGap]:
    shown = (each for each in summary.gaps if is_shown(summary.options, each.rule))
    return sorted((e for e in shown if e.found and e.score == score), key=standing_of)


def standing_of(gap: GroupGap) -> tuple[bool, int, float]:
    """Sorts the unexplained first, then by measure, and in each first the widest that the interval
    vouches for."""
    least = max(gap.difference.low, -gap.difference.high)
    return gap.explained, list(RATES).index(gap.measure), -least


def marked(summary: Summary, score: str, measure: str) -> set[Key]:
    """The groups that differ in a measure by more than chance."""
    found = [(e.column, e.group, str(e.measure)) for e in found_gaps(summary, score)]
    found += [
        (each.column, each.group, each.measure)
        for each in summary.group_differences
        if each.score == score
    ]
    return {(column, group) for column, group, key in found if key == measure}


def badness(value: float, best: Best) -> float:
    if isinstance(best, str):
        return -value if best == "highest" else value
    return abs(value - best) if best == 0 else abs(math.log(max(value, 1e-300) / best))


def urgency(found: Mapping[Key, Estimate], best: Best, first: set[Key]) -> dict[Key, float]:
    """The least is shown first where not all can be. Small groups are the worst by chance, so
    those whose whole interval is bad take turns with the worst values."""

    def at_best(each: Estimate) -> float:
        low, high = each.low, each.high
        inside = not isinstance(best, str) and low <= best <= high
        return 0.0 if inside else min(badness(low, best), badness(high, best))

    place = dict.fromkeys(found, float(len(found)))
    for sizes in (
        {key: badness(each.value, best) for key, each in found.items()},
        {key: at_best(each) for key, each in found.items()},
    ):
        known = sorted((-size, key) for key, size in sizes.items() if not math.isnan(size))
        for position, (_, key) in enumerate(known):
            place[key] = min(place[key], position)
    return {key: each - (len(found) + 1) * (key in first) for key, each in place.items()}
