"""The shape of the summary, joined from each question's. Charts' keys are only in the whole."""

from typing import Literal, NotRequired, TypedDict

from scorecheck.core.shape import Estimate, Number
from scorecheck.questions.budgets.shape import Budget
from scorecheck.questions.calibration.shape import Calibration
from scorecheck.questions.cases.shape import FirstCatch
from scorecheck.questions.comparison.shape import Comparison
from scorecheck.questions.data.shape import Data, Rows
from scorecheck.questions.earlier.shape import Earlier, ScoreBands
from scorecheck.questions.folds.shape import Folds
from scorecheck.questions.grades.shape import Grades
from scorecheck.questions.groups.shape import Gap, GroupAlerts, GroupDifference, Pooled
from scorecheck.questions.periods.shape import Alerts, Drift, Maturity, Split, Stability
from scorecheck.questions.ranking.shape import Ranking
from scorecheck.questions.recalibration.shape import MiscalibrationCost
from scorecheck.questions.slices.shape import Search, Slice
from scorecheck.questions.thresholds.shape import AtThreshold, Choice, NetBenefit
from scorecheck.questions.verification.shape import ScoreVerification, Verification
from scorecheck.questions.zones.shape import Zone


class Score(TypedDict):
    ranking: Ranking
    calibration: Calibration | None
    not_probability: str | None
    miscalibration_cost: NotRequired[MiscalibrationCost | None]
    miscalibration_cost_reason: NotRequired[str | None]
    thresholds: list[AtThreshold]
    choice: Choice
    net_benefit: list[NetBenefit]
    net_benefit_reason: str | None
    budget: Budget | None
    first_catch: NotRequired[FirstCatch | None]
    verification: ScoreVerification | None
    grades: Grades | None
    zones: list[Zone] | None
    score_bands: NotRequired[ScoreBands]


class GroupScore(Score):
    alerts: list[GroupAlerts]


class Group(TypedDict):
    data: Rows
    scores: dict[str, GroupScore]
    comparisons: list[Comparison]


class PeriodScore(Score):
    alerts: list[Alerts]
    psi: Stability


class Period(TypedDict):
    data: Rows
    scores: dict[str, PeriodScore]
    event_rate: Estimate
    completeness: float | None
    event_completeness: float | None
    mature: bool


class Settings(TypedDict):
    """It holds the fields of ``Options``. Only those that are read by name are declared."""

    lower_is_positive: bool
    reverse: list[str]
    where: str | None
    join: str | None
    on: list[str]
    query: str | None
    others: Literal["error", "negative", "drop"]
    unlabeled: Literal["error", "drop", "negative"]
    weight: str | None
    count: str | None
    cluster: str | None
    case: str | None
    remove_caught: bool
    value: str | None
    prevalence: float | None
    follow_up: str | None
    horizon: float | str | None
    censoring: Literal["by-score", "pooled"]
    fold: str | None
    competing: list[str]
    confidence_level: float
    max_fpr: float
    tolerance: float
    tolerate: str | None
    grade_order: list[str]
    default_correlation: float | None
    audit: str | None
    seed: int
    round_digits: int | None
    threshold: list[Number]
    cost_fp: float | None
    cost_fn: float | None
    cost_per_alert: float | None
    loss_rate: float | None
    recall_at_least: float | None
    precision_at_least: float | None
    fpr_at_most: float | None
    guarantee_recall: float | None
    guarantee_precision: float | None
    alerts_at_most: int | None
    decision_range: list[float] | None
    top: int | None
    ignore: list[str]
    per: str | None


class StatedFinding(TypedDict):
    code: str
    severity: Literal["note", "warning", "critical"]
    score: str | None
    message: str
    waived: bool


class Summary(TypedDict):
    schema: int
    version: str
    data: Data
    scores: dict[str, Score]
    comparisons: list[Comparison]
    folds: Folds | None
    verification: Verification | None
    groups: dict[str, dict[str, Group]]
    group_differences: list[GroupDifference]
    gaps: list[Gap]
    pooled: list[Pooled]
    slices: list[Slice]
    slice_search: Search | None
    periods: dict[str, Period]
    drift: Drift | None
    split: Split | None
    maturity: Maturity | None
    reference: Earlier | None
    previous: Earlier | None
    options: Settings
    findings: list[StatedFinding]
