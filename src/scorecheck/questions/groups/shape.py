"""The shapes of what only a group has, and of how groups differ."""

from typing import Literal, TypeAlias, TypedDict

from scorecheck.core.shape import Estimate, Number
from scorecheck.questions.periods.shape import Alerts
from scorecheck.questions.thresholds.shape import Rule

Rate: TypeAlias = Literal["alert_rate", "pass_rate", "recall", "false_positive_rate", "precision"]


class GroupDifference(TypedDict):
    """A group's measure beside the weighted mean of the other groups. ``worse`` says that its
    AUC is the lower, or its observed over expected the farther from 1."""

    column: str
    group: str
    score: str
    measure: str
    value: Number
    others: Number
    groups_tested: int
    worse: bool
    p_value: float


class GroupAlerts(Alerts):
    alert_rate: Estimate
    pass_rate: Estimate
    false_positive_rate: Estimate


class Gap(TypedDict):
    column: str
    group: str
    baseline: str
    score: str
    rule: Rule
    threshold: Number
    measure: Rate
    group_rate: float | None
    baseline_rate: float | None
    difference: Estimate
    ratio: Estimate
    p_value: float | None
    p_value_unadjusted: float | None
    found: bool
    explained: bool
    unexplained_p_value: float | None


class Reach(TypedDict):
    low: float
    high: float


class Pooled(TypedDict):
    column: str
    score: str
    measure: str
    groups: int
    mean: Estimate
    spread: float
    new_group: Reach
