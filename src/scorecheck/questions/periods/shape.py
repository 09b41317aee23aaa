"""The shapes of ``drift``, ``maturity`` and ``split``, and of what only a period has."""

from typing import Literal, TypeAlias, TypedDict

from scorecheck.core.shape import Estimate, Number
from scorecheck.questions.data.shape import Rows
from scorecheck.questions.recalibration.shape import Judgment
from scorecheck.questions.thresholds.shape import Confusion, Rule

PSI_THAT_MATTERS = 0.1  # the usual rule of thumb
RATIO_THAT_MATTERS = 0.1  # a change in observed over expected, or in a slope

Held: TypeAlias = Literal["held", "failed", "cannot_tell"]


class Alerts(TypedDict):
    rule: Rule
    threshold: Number
    alerts: float
    caught: float
    precision: Estimate
    recall: Estimate
    verified_share: float | None


class Stability(TypedDict):
    value: float | None
    chance: float | None
    p_value: float | None
    reason: str | None


class _Search(TypedDict):
    difference: Estimate
    p_value: float | None
    inside: Number
    outside: Number
    detectable: Number


class Change(_Search):
    verdict: Literal["fell", "rose"]
    first: str
    last: str
    lasting: bool
    steady: bool


class NoChange(_Search):
    verdict: Literal["no_change_found", "cannot_tell"]
    first: str | None
    last: str | None
    lasting: bool | None
    steady: bool | None


class Move(TypedDict):
    verdict: Literal["moved", "no_change_found", "cannot_tell"]
    beyond_chance: list[str]
    largest: str | None
    reference: list[str]
    edges: list[Number]
    ties: list[Number]


class ScoreDrift(TypedDict):
    auc: Change | NoChange
    observed_over_expected: Change | NoChange | None
    psi: Move


class Drift(TypedDict):
    every: str
    unverified: bool
    event_rate: Change | NoChange
    scores: dict[str, ScoreDrift]


class Maturity(TypedDict):
    as_of: str
    method: Literal["delay", "counted", "estimated"]
    required: float
    history_too_short: bool
    immature: list[str]
    rows_left_out: int
    events_left_out: int


class Side(TypedDict):
    auc: Estimate
    observed_over_expected: Estimate
    confusion: Confusion | None
    verified_share: float | None
    cost: Estimate | None
    cost_per_row: Estimate | None


class Check(TypedDict):
    rule: Rule
    threshold: Number
    measure: str
    limit: float | None
    before: Estimate
    after: Estimate
    difference: Estimate
    worsened: bool
    verdict: Held
    p_value: float


class OutOfTime(TypedDict):
    rule: Rule
    threshold: Number
    threshold_reason: str | None
    before: Side
    after: Side
    auc_difference: Estimate
    auc_fell: bool
    auc_p_value: float
    psi: Stability
    calibrator: dict[str, object] | None
    calibrator_reason: str | None
    recalibration: Judgment | None
    threshold_verdict: Held
    checks: list[Check]


class Split(TypedDict):
    date: str
    before: Rows
    after: Rows
    unverified: bool
    scores: dict[str, OutOfTime]
