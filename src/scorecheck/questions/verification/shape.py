"""The shapes of ``verification``, overall and for a score."""

from typing import Literal, TypedDict

from scorecheck.core.shape import Estimate, Number
from scorecheck.questions.budgets.shape import Workload
from scorecheck.questions.thresholds.shape import Rule

PROBABLY = 0.8  # the chance of a verdict for which a worklist is sized


class Stop(TypedDict):
    """The score at which investigations stopped: the top ``alerts`` are mostly verified, and the
    other rows mostly are not."""

    threshold: Number
    alerts: float
    verified_above: float
    verified_below: float


class VerifiedAlerts(TypedDict):
    rule: Rule
    threshold: Number
    verified_share: float | None


class ScoreVerification(TypedDict):
    stopped_at: Stop | None
    true_recall: Estimate | None
    thresholds: list[VerifiedAlerts]


class TippingPoint(TypedDict):
    leading: str
    trailing: str
    events: float
    unverified: float
    hit_rate: Number
    verified_hit_rate: Estimate
    audited_hit_rate: Estimate | None
    plausible: bool


class LabelCheck(Workload):
    score: str
    baseline: str
    verified_share: float
    baseline_verified_share: float
    selective: bool
    tipping_point: TippingPoint


class Audit(TypedDict):
    rows: float
    open: float
    rate: float | None
    confirmed: float
    detected: float
    missed: Estimate
    true_recall: Estimate


class Departure(TypedDict):
    """A range of one score, with its shares of the audit and of the rows that it stands for."""

    score: str
    side: Literal["above", "below"]
    threshold: Number
    inclusive: bool
    audited_share: float
    pool_share: float
    within_zone: bool


class WorklistPlan(TypedDict):
    """A worklist of ``size`` of the ``disputed`` rows has this ``chance`` of giving a verdict."""

    disputed: int
    size: int
    chance: float


class Assumption(TypedDict):
    """What would follow if the records held this share of all events."""

    detection_rate: float
    events: float
    missed: float
    unverified_hit_rate: float


class Verification(TypedDict):
    unverified: float
    verified_share: float | None
    checks: list[LabelCheck]
    worklist: WorklistPlan | None
    audit: Audit | None
    audit_not_random: Departure | None
    assumptions: list[Assumption]
