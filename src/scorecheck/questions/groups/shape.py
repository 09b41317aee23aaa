"""The shapes of what only a group has, and of how groups differ."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.questions.periods.shape import Alerts
from scorecheck.questions.thresholds.shape import Rule

Rate: TypeAlias = Literal["alert_rate", "pass_rate", "recall", "false_positive_rate", "precision"]


@dataclass(frozen=True)
class GroupDifference(Result):
    """A group's measure beside the weighted mean of the other groups. ``worse`` says that its
    AUC is the lower, or its observed over expected the farther from 1."""

    column: str
    group: str
    score: str
    measure: str
    value: float
    others: float
    groups_tested: int
    worse: bool
    p_value: float


@dataclass(frozen=True)
class GroupAlerts(Alerts):
    alert_rate: Estimate
    pass_rate: Estimate
    false_positive_rate: Estimate


@dataclass(frozen=True)
class Gap(Result):
    column: str
    group: str
    baseline: str
    score: str
    rule: Rule
    threshold: float | None
    measure: Rate
    group_rate: float
    baseline_rate: float
    difference: Estimate
    ratio: Estimate
    p_value_unadjusted: float
    p_value: float
    found: bool
    explained: bool
    unexplained_p_value: float


@dataclass(frozen=True)
class Reach(Result):
    low: float
    high: float


@dataclass(frozen=True)
class Pooled(Result):
    column: str
    score: str
    measure: str
    groups: int
    mean: Estimate
    spread: float
    new_group: Reach
