"""The shapes of a score's ``thresholds``, ``choice`` and ``net_benefit``."""

from typing import Literal, NotRequired, TypeAlias, TypedDict

from scorecheck.core.shape import Estimate, Number

Rule: TypeAlias = Literal["given", "youden", "cost", "constraint", "guarantee", "top"]
Count: TypeAlias = Literal["tp", "fp", "tn", "fn"]
Rate: TypeAlias = Literal[
    "recall",
    "precision",
    "false_positive_rate",
    "specificity",
    "negative_predictive_value",
    "accuracy",
]


class Confusion(TypedDict):
    """It holds each measure of the catalogue. Only those that are read by name are declared."""

    rule: Rule
    threshold: Number
    tp: float
    fp: float
    tn: float
    fn: float
    accuracy: Estimate
    accuracy_flagging_nobody: float
    recall: Estimate
    specificity: Estimate
    false_positive_rate: Estimate
    precision: Estimate
    negative_predictive_value: Estimate


class AtThreshold(Confusion):
    cost: Estimate | None
    short_threshold: NotRequired[Number]
    tied: NotRequired[list[Number]]
    per: NotRequired[str | None]


class CostPoint(TypedDict):
    threshold: Number
    alerts: float
    cost: float


class CountedCost(CostPoint):
    short_threshold: Number
    tp: float
    fn: float


class CostAtRatio(CountedCost):
    factor: float
    ratio: float


class NearBest(TypedDict):
    within: float
    most_alerts: CountedCost
    fewest_alerts: CountedCost


class Costs(TypedDict):
    least: float
    flag_nobody: float
    flag_everybody: float
    near_best: NearBest
    without_limits: CountedCost | None
    by_ratio: NotRequired[list[CostAtRatio]]
    curve: NotRequired[list[CostPoint]]


class Performance(TypedDict):
    tp: float
    fp: float
    fn: float
    recall: float | None
    false_positive_rate: float | None
    precision: float | None
    youden: float | None
    cost: float | None


class Optimism(TypedDict):
    apparent: Performance
    corrected: Performance | None
    material: bool
    method: str | None
    reason: str | None


class Guarantee(TypedDict):
    recall: float
    level: float
    effective_events: float
    events_needed: int
    required_recall: Number
    exact: bool


class PrecisionGuarantee(TypedDict):
    precision: float
    level: float
    alerts_needed: int
    required_precision: Number
    best_precision: float
    best_alerts: float
    exact: bool


class Reachable(TypedDict):
    measure: str
    value: float | None
    threshold: Number


class TieAtLimit(TypedDict):
    score: Number
    rows: float


class Choice(TypedDict):
    rule: Rule
    threshold: Number
    short_threshold: Number
    reason: str | None
    tied: list[Number]
    tied_count: int
    tie_break: str
    best_reachable: Reachable | None
    tie_at_limit: TieAtLimit | None
    guarantee: Guarantee | None
    precision_guarantee: PrecisionGuarantee | None
    approximate: str | None
    days: int | None
    costs: Costs | None
    optimism: Optimism | None


class NetBenefit(TypedDict):
    threshold: Number
    probability: float | None
    model: Estimate
    flag_all: Number
    standardized: Estimate
    investigations_avoided: Estimate
