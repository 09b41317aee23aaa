"""Each group's estimate of a measure, and which groups are the worst in it."""

import math
from collections.abc import Mapping
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.wording import capital, listing, percent, plural
from scorecheck.options.groups import CROSSED
from scorecheck.questions.groups.shape import Apart, GroupAlerts
from scorecheck.questions.shape import Group, GroupScore, Summary
from scorecheck.questions.thresholds.shape import is_shown
from scorecheck.reduce.partitions import uncrossed
from scorecheck.report.periods.checks import measure_name
from scorecheck.report.thresholds.rule import (
    POLICY,
    Under,
    flagged_from,
    is_more_than_a_threshold,
    shortened,
)

Key: TypeAlias = tuple[str, str]  # a column and a group
Best: TypeAlias = Literal["highest", "lowest"] | float

_ANSWERS = ("yes", "no", "true", "false", "0", "1")  # names that say nothing alone

BEST: dict[str, Best] = {
    "recall": "highest",
    "false_positive_rate": "lowest",
    "pass_rate": "highest",
    "precision": "highest",
    "alert_rate": "lowest",
    "auc": "highest",
    "observed_over_expected": 1.0,
}


def title(summary: Summary, measure: str) -> str:
    return capital(measure_name(summary, measure))


def named(summary: Summary, column: str, *names: str) -> str:
    """Such as "branch B00", "student = Yes", or for crossed columns "desk 0 with site b"."""
    options = summary.options
    if options.cross and column == CROSSED.join(options.by):
        parts = (zip(options.by, uncrossed(each), strict=False) for each in names)
        return listing([" with ".join(named(summary, *e) for e in each) for each in parts])
    is_flag = column in summary.groups and all(
        each.casefold() in _ANSWERS for each in summary.groups[column]
    )
    return f"{column}{' =' if is_flag else ''} {listing(names)}"


def elsewhere(summary: Summary, found: Apart) -> str:
    if found.against is None:
        return "elsewhere"
    return f"for {named(summary, found.column, found.against)}"


def short_percent(value: float, more_digits: int = 0) -> str:
    return f"{value:.{more_digits}%}" if 0.1 <= value <= 0.99 else percent(value, more_digits)


def every_group(summary: Summary) -> dict[Key, Group]:
    columns = summary.groups.items()
    return {(column, name): each for column, groups in columns for name, each in groups.items()}


def alerts_under(result: GroupScore, other: Under) -> GroupAlerts | None:
    """A group's alerts under the same policy as some other result."""
    name = other.rule, other.threshold
    return next((each for each in result.alerts if (each.rule, each.threshold) == name), None)


def rate(alerts: GroupAlerts, key: str) -> Estimate:
    found: Estimate = getattr(alerts, key)
    return found


def rule_words(summary: Summary, score: str, at: Under) -> str:
    """Such as "at the threshold 0.4"."""
    rows = summary.terms.rows
    if at.rule == "top":
        top, per = summary.options.top, summary.options.per
        return f"within {plural(top, 'alert')}" + (f" a {per}" if per else "") + f" for all {rows}"
    if is_more_than_a_threshold(at):
        return f"under {POLICY}"
    if at.threshold is None:
        return "flagging nobody"
    if not is_shown(summary.options, at.rule):  # a slice's events among the high scores
        return f"as if {rows} were flagged {flagged_from(summary, score, at.threshold)}"
    whose = "Youden's" if at.rule == "youden" else "the"
    return f"at {whose} threshold {shortened(summary, score, at.threshold)}"


def marked(summary: Summary, score: str, measure: str) -> set[Key]:
    """The groups that stand apart in a measure, by enough to matter."""
    return {
        (each.column, each.group)
        for each in summary.apart
        if (each.score, each.measure) == (score, measure) and each.kind != "slight"
    }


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
