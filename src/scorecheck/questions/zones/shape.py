"""The shape of a score's ``zones``."""

from typing import Literal, TypedDict

from scorecheck.core.shape import Estimate


class ZoneAudit(TypedDict):
    status: Literal["sampled", "not_sampled", "verified"]
    pool: float | None
    rows: float
    open: float
    hits: float
    miss_rate: float | None
    upper_limit: float | None
    missed: Estimate


class Zone(TypedDict):
    low: float | None
    high: float | None
    rows: float
    events: float | None
    rate: Estimate
    share_of_rows: float
    share_of_events: float | None
    value: float | None
    event_value: float | None
    share_of_value: float | None
    audit: ZoneAudit | None
