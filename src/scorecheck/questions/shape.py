"""The shape of the summary, joined from each question's. Charts' keys are only in the whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from scorecheck.core.answer import Answer
from scorecheck.core.estimate import Estimate
from scorecheck.core.gate import CheckedGate
from scorecheck.core.plain import INTERNAL, optional
from scorecheck.core.result import Result
from scorecheck.core.terms import Terms, terms_of
from scorecheck.measures.shape import Comparison
from scorecheck.options import Options
from scorecheck.options.reading import ReadingOptions
from scorecheck.questions.budgets.shape import BudgetWithAlternatives
from scorecheck.questions.calibration.shape import Calibration
from scorecheck.questions.cases.shape import FirstCatches
from scorecheck.questions.comparison.shape import Dispute, RuleWorth
from scorecheck.questions.data.shape import Data, Rows
from scorecheck.questions.earlier.shape import Earlier, Run, ScoreBands
from scorecheck.questions.folds.shape import Folds
from scorecheck.questions.grades.shape import Grades
from scorecheck.questions.groups.shape import (
    Apart,
    GroupAlerts,
    GroupDifference,
    GroupGap,
    PooledEstimate,
)
from scorecheck.questions.periods.shape import Drift, Maturity, Split, Stability
from scorecheck.questions.policies.shape import PricedPolicy
from scorecheck.questions.ranking.shape import Ranking
from scorecheck.questions.recalibration.shape import MiscalibrationCost
from scorecheck.questions.slices.shape import Search, Slice
from scorecheck.questions.thresholds.shape import Alerts, AtPolicy, AtThreshold, Choice, NetBenefit
from scorecheck.questions.verification.shape import ScoreVerification, Verification
from scorecheck.questions.zones.shape import Zone


@dataclass(frozen=True)
class Score(Result):
    ranking: Ranking
    calibration: Calibration | None
    not_probability: str | None
    miscalibration_cost: MiscalibrationCost | None = field(
        default=None, kw_only=True, metadata=optional("costs")
    )
    miscalibration_cost_reason: str | None = field(
        default=None, kw_only=True, metadata=optional("costs")
    )
    thresholds: Sequence[AtThreshold]
    choice: Choice
    in_force: AtPolicy | None = field(default=None, kw_only=True, metadata=optional("whole"))
    net_benefit: Sequence[NetBenefit]
    net_benefit_reason: str | None
    budget: BudgetWithAlternatives | None
    first_catch: FirstCatches | None = field(default=None, kw_only=True, metadata=optional("whole"))
    verification: ScoreVerification | None
    grades: Grades | None
    zones: Sequence[Zone] | None
    score_bands: ScoreBands | None = field(default=None, kw_only=True, metadata=optional("whole"))


@dataclass(frozen=True)
class GroupScore(Score):
    alerts: Sequence[GroupAlerts]


@dataclass(frozen=True)
class Group(Result):
    data: Rows
    scores: dict[str, GroupScore]
    comparisons: Sequence[Comparison]


@dataclass(frozen=True)
class PeriodScore(Score):
    alerts: Sequence[Alerts]
    psi: Stability


@dataclass(frozen=True)
class Period(Result):
    data: Rows
    scores: dict[str, PeriodScore]
    event_rate: Estimate
    completeness: float
    event_completeness: float
    mature: bool


def settings(options: Options) -> dict[str, object]:
    """The options that a report states: how the rows were read changes no figure."""
    how_read = {each.name for each in fields(ReadingOptions)}
    return {e.name: getattr(options, e.name) for e in fields(options) if e.name not in how_read}


@dataclass(frozen=True)
class StatedFinding(Result):
    code: str
    severity: Literal["note", "warning", "critical"]
    score: str | None
    message: str
    waived: bool


@dataclass(frozen=True)
class Summary(Result):
    schema: int
    version: str
    data: Data
    scores: dict[str, Score]
    comparisons: Sequence[Comparison]
    policy: PricedPolicy | None
    policies: Sequence[PricedPolicy]
    policy_reason: str | None
    rules: Sequence[RuleWorth]
    dispute: Dispute | None
    verification: Verification | None
    groups: dict[str, dict[str, Group]]
    group_differences: Sequence[GroupDifference]
    gaps: Sequence[GroupGap]
    apart: Sequence[Apart] = field(default=(), kw_only=True, metadata=INTERNAL)
    pooled: Sequence[PooledEstimate]
    folds: Folds | None
    slices: Sequence[Slice]
    slice_search: Search | None
    periods: dict[str, Period]
    drift: Drift | None
    split: Split | None
    maturity: Maturity | None
    reference: Earlier | None
    previous: Earlier | None
    history: Sequence[Run] = field(default=(), kw_only=True)
    options: Options = field(metadata={"write": settings})
    findings: Sequence[StatedFinding]
    answers: Sequence[Answer] = field(default=(), kw_only=True)
    gates: Sequence[CheckedGate] = field(default=(), kw_only=True)
    passed: bool | None = field(default=None, kw_only=True)  # None where there is no gate
    # Those of the command that repeats the report, if one can.
    flags: Mapping[str, Any] | None = field(default=None, kw_only=True, metadata=INTERNAL)

    @property
    def terms(self) -> Terms:
        return terms_of(self.options.terms, cases=bool(self.data.cases))
