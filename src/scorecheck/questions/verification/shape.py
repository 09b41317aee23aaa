"""The shapes of ``verification``, overall and for a score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.questions.thresholds.shape import Rule

PROBABLY = 0.8  # the chance of a verdict for which a worklist is sized


@dataclass(frozen=True)
class Stop(Result):
    """The score at which investigations stopped: the top ``alerts`` are mostly verified, and the
    other rows mostly are not."""

    threshold: float
    alerts: float
    verified_above: float
    verified_below: float


@dataclass(frozen=True)
class VerifiedAlerts(Result):
    rule: Rule
    threshold: float | None
    verified_share: float | None


@dataclass(frozen=True)
class ScoreVerification(Result):
    stopped_at: Stop | None
    true_recall: Estimate | None
    thresholds: Sequence[VerifiedAlerts]


@dataclass(frozen=True)
class TippingPoint(Result):
    """``events`` more among the ``unverified`` alerts that only the ``trailing`` queue holds would
    erase the gap. That is a hit rate of ``hit_rate``, which is above 1 if they are too few."""

    leading: str
    trailing: str
    events: float
    unverified: float
    hit_rate: float
    verified_hit_rate: Estimate  # in the leading queue
    audited_hit_rate: Estimate | None  # among the trailing queue's own alerts
    plausible: bool


@dataclass(frozen=True)
class LabelCheck(Result):
    """Two scores' queues of ``top`` alerts, and what their unverified rows could hide.

    ``selective`` says that the labels are in no state to judge the two by any measure.
    """

    score: str
    baseline: str
    top: float
    per: str | None
    verified_share: float
    baseline_verified_share: float
    selective: bool
    tipping_point: TippingPoint


@dataclass(frozen=True)
class Audit(Result, shown=("rows", "confirmed", "missed", "true_recall")):
    """What a random audit of unflagged rows says of the events that investigations missed.

    Attributes
    ----------
    rows, open, rate
        The audited rows that have a label, those that have none yet, and the sampling rate.
    confirmed, detected
        The events that the audit found, and those that investigations found.
    missed
        An estimate of all events among the unflagged rows, the confirmed ones included.
    true_recall
        detected / (detected + missed).
    """

    rows: float
    open: float
    rate: float
    confirmed: float
    detected: float
    missed: Estimate
    true_recall: Estimate


@dataclass(frozen=True)
class Departure(Result):
    """A range of one score, with its shares of the audit and of the rows that it stands for."""

    score: str
    side: Literal["above", "below"]
    threshold: float
    inclusive: bool
    audited_share: float
    pool_share: float
    within_zone: bool


@dataclass(frozen=True)
class WorklistPlan(Result):
    """A worklist of ``size`` of the ``disputed`` rows has this ``chance`` of giving a verdict."""

    disputed: int
    size: int
    chance: float


@dataclass(frozen=True)
class Assumption(Result):
    """What would follow if the records held this share of all events."""

    detection_rate: float
    events: float
    missed: float
    unverified_hit_rate: float


@dataclass(frozen=True)
class Verification(Result):
    unverified: float
    verified_share: float | None
    checks: Sequence[LabelCheck]
    worklist: WorklistPlan | None
    audit: Audit | None
    audit_not_random: Departure | None
    assumptions: Sequence[Assumption]


@dataclass(frozen=True)
class ZoneAudit(Result):
    """One zone's audit: ``hits`` among ``rows`` that were drawn from a ``pool``. ``upper_limit``
    is the one-sided exact limit of the ``miss_rate``."""

    status: Literal["sampled", "not_sampled", "verified"]
    pool: float
    rows: float
    open: float
    hits: float
    missed: Estimate
    miss_rate: float = math.nan
    upper_limit: float = math.nan
