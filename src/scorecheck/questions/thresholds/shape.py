"""The shapes of a score's ``thresholds``, ``choice`` and ``net_benefit``."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import INTERNAL, optional
from scorecheck.core.result import Result
from scorecheck.options import Options

# Where a policy came from. "in_force" is the one in force where it is neither "given" nor "top",
# "advised" stands in for it where it is advised on earlier rows, and "queue" is a period's part in
# a budget that spans periods.
Rule: TypeAlias = Literal[
    "given", "youden", "cost", "constraint", "guarantee", "top", "in_force", "advised", "queue"
]

FEWEST_ALERTS = "the fewest alerts"
Rate: TypeAlias = Literal["alert_rate", "pass_rate", "recall", "false_positive_rate", "precision"]


def is_shown(options: Options, rule: str | None) -> bool:
    """A report speaks of the policy in force and of what the user gave. The best threshold on these
    rows is only in the JSON, and so is Youden's unless it is asked for."""
    return options.youden if rule == "youden" else rule not in ("cost", "constraint", "guarantee")


@dataclass(frozen=True)
class Confusion(Result, shown=("threshold", "tp", "fp", "fn", "tn", "recall", "precision")):
    """The confusion matrix when rows with ``score >= threshold`` are flagged.

    Attributes
    ----------
    threshold, rule
        None flags nobody. ``rule`` says where the threshold came from.
    tp, fp, tn, fn
        Events flagged, non-events flagged, non-events passed and events missed. Under sampling
        weights they are of the population.
    recall, specificity, false_positive_rate, precision, negative_predictive_value, alert_rate
        Estimates of these shares.
    accuracy, balanced_accuracy, f1, mcc, positive_likelihood_ratio, negative_likelihood_ratio
        Estimates of these functions of the counts.
    accuracy_flagging_nobody
        The share of non-events.
    """

    rule: Rule
    threshold: float | None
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
    alert_rate: Estimate
    f1: Estimate
    mcc: Estimate
    balanced_accuracy: Estimate
    positive_likelihood_ratio: Estimate
    negative_likelihood_ratio: Estimate


@dataclass(frozen=True)
class AtThreshold(Confusion):
    cost: Estimate | None


@dataclass(frozen=True)
class AtChoice(AtThreshold):
    tied: Sequence[float | None]
    short_threshold: float | None


@dataclass(frozen=True)
class AtBudget(AtThreshold):
    per: str | None


@dataclass(frozen=True)
class AtPolicy(AtThreshold):
    """What the policy in force flags in these rows. ``threshold`` is set only where that is all of
    the policy. Ties in a budget count in proportion. Equal policies have the same ``digest``."""

    verified_share: float | None
    digest: str


@dataclass(frozen=True)
class CostPoint(Result):
    threshold: float | None
    alerts: float
    cost: float


@dataclass(frozen=True)
class CountedCost(Result):
    threshold: float | None
    short_threshold: float | None
    alerts: float
    tp: float
    fn: float
    cost: float


@dataclass(frozen=True)
class _Ratio(Result):
    factor: float  # of the stated cost of a miss
    ratio: float  # a miss, in false alarms


@dataclass(frozen=True)
class CostAtRatio(CountedCost, _Ratio):
    """The choice if a miss were priced otherwise, with its cost at the stated prices."""


@dataclass(frozen=True)
class NearBest(Result):
    within: float
    most_alerts: CountedCost
    fewest_alerts: CountedCost


@dataclass(frozen=True)
class Costs(Result):
    least: float
    flag_nobody: float
    flag_everybody: float
    near_best: NearBest
    without_limits: CountedCost | None
    by_ratio: Sequence[CostAtRatio] = field(default=(), kw_only=True, metadata=optional())
    curve: Sequence[CostPoint] = field(default=(), kw_only=True, metadata=optional())


@dataclass(frozen=True)
class Performance(Result):
    """Counts over all rows, and what follows from them. ``cost`` is NaN without costs."""

    tp: float
    fp: float
    fn: float
    recall: float
    false_positive_rate: float
    precision: float
    youden: float
    cost: float


@dataclass(frozen=True)
class Optimism(Result):
    """A threshold's performance on the rows that chose it, and as expected on new rows.

    ``corrected`` is None where there is a ``reason``.
    """

    apparent: Performance
    corrected: Performance | None = None
    material: bool = False
    method: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Guarantee(Result):
    """``required_recall`` is what these rows must show; NaN if even all events would not do.
    ``exact`` is False where weights or clusters make ``effective_events`` an estimate."""

    recall: float
    level: float
    effective_events: float
    events_needed: int
    required_recall: float
    exact: bool


@dataclass(frozen=True)
class PrecisionGuarantee(Result):
    """``required_precision`` is the lowest on these rows of any threshold that passed; NaN if none
    did. ``best_precision`` and ``best_alerts`` are those of the threshold with the best evidence.
    ``exact`` is False where weights or clusters make the number of alerts an effective one."""

    precision: float
    level: float
    alerts_needed: int
    required_precision: float
    best_precision: float
    best_alerts: float
    exact: bool


@dataclass(frozen=True)
class Reachable(Result):
    measure: str
    value: float
    threshold: float | None


@dataclass(frozen=True)
class TieAtLimit(Result):
    score: float
    rows: float


@dataclass(frozen=True)
class Choice(Result):
    """``threshold`` is in the user's terms, and None flags nobody. Where no threshold could be
    chosen it is NaN, and ``reason`` says why. The last three fields are set for the summary."""

    rule: Rule
    threshold: float | None = math.nan
    reason: str | None = None
    tied: tuple[float | None, ...] = ()  # all that do equally well, if there are several
    tied_count: int = 0
    tie_break: str = FEWEST_ALERTS
    best_reachable: Reachable | None = None
    tie_at_limit: TieAtLimit | None = None
    guarantee: Guarantee | None = None
    precision_guarantee: PrecisionGuarantee | None = None
    approximate: str | None = None  # why a better threshold may have been passed over
    short_threshold: float | None = math.nan  # flags the same rows, with the fewest digits
    days: int | None = None
    costs: Costs | None = None
    optimism: Optimism | None = None


@dataclass(frozen=True)
class NetBenefit(Result):
    """``threshold`` is in the score's terms, and ``probability`` is the chance that it stands for.

    ``model`` and ``flag_all`` are in events per row; flagging nobody has 0. ``standardized`` is per
    event. ``investigations_avoided`` is per row, against flagging everybody, net of events missed.
    """

    threshold: float
    probability: float
    model: Estimate
    flag_all: float
    standardized: Estimate
    investigations_avoided: Estimate
    # From here up to the next point: a probability, and whether there the score clearly beats both.
    finer: Mapping[float, bool] = field(default_factory=dict, kw_only=True, metadata=INTERNAL)


@dataclass(frozen=True)
class Alerts(Result):
    """What one rule flags in a part of the rows. A budget has no single ``threshold``."""

    rule: Rule
    threshold: float | None
    alerts: float
    caught: float
    precision: Estimate
    recall: Estimate
    verified_share: float | None
