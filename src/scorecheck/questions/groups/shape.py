"""The shapes of what only a group has, and of how groups differ."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.questions.data.shape import Rows
from scorecheck.questions.thresholds.shape import Alerts, Rate, Rule

FEWEST = 10  # of each class, for a group to be judged
_LARGE_FALL = 0.1  # in AUC

# What sets a group apart, the gravest first: a fault, a gap in alerts that a difference in risk can
# explain, or a gap that is real but too small to matter.
Kind: TypeAlias = Literal["fault", "risk", "slight"]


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
class GroupGap(Result):
    """``p_value`` is Holm-adjusted over all gaps of the report. ``found`` says that it is beyond
    chance, and that the ratio is large enough to matter. Such a gap is ``explained`` unless it is
    shown to be more than one of risk."""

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
    found: bool = False
    explained: bool = False
    unexplained_p_value: float = math.nan


@dataclass(frozen=True)
class Apart:
    """A group that stands apart in one measure, ``among`` so many of its column. ``others`` is the
    value in the rest of them, or in the one group that it is set ``against``."""

    column: str
    group: str
    score: str
    rule: Rule | None
    threshold: float | None
    measure: str
    own: Estimate
    others: float
    against: str | None
    among: int
    worse: bool
    kind: Kind


@dataclass(frozen=True)
class PredictionInterval(Result):
    low: float
    high: float


@dataclass(frozen=True)
class PooledEstimate(Result):
    """``spread`` is the groups' standard deviation on the logit or the log. ``groups`` counts
    those that have the measure."""

    column: str
    score: str
    measure: str
    groups: int
    mean: Estimate
    spread: float
    new_group: PredictionInterval


def too_small(data: Rows) -> bool:
    return min(data.events, data.rows - data.events) < FEWEST


def events_to_judge(auc: Estimate, data: Rows) -> int:
    """About how many a group needs for its AUC's interval to rule out a large fall, if it is like
    all rows, whose AUC this is."""
    reach = (auc.value - auc.low) / _LARGE_FALL
    needed = min(data.events, data.rows - data.events) * reach**2
    return FEWEST * math.ceil(needed / FEWEST) if needed > FEWEST else FEWEST
