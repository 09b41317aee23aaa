"""The shape of a score's ``zones``."""

from dataclasses import dataclass

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.questions.verification.shape import ZoneAudit


@dataclass(frozen=True)
class Zone(Result):
    """``low`` or ``high`` is None at an open end."""

    low: float | None
    high: float | None
    rows: float
    events: float
    rate: Estimate
    predicted: float
    share_of_rows: float
    share_of_events: float
    value: float
    event_value: float
    share_of_value: float
    audit: ZoneAudit | None
