"""The shape of ``data.horizon``."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import optional
from scorecheck.core.result import Result


@dataclass(frozen=True)
class Unreached(Result):
    """A group or fold, or without a ``column`` a period, in which no row reaches the horizon."""

    column: str | None
    part: str
    rows: int
    events: int


@dataclass(frozen=True)
class Evenness(Result):
    """``ratio`` is what a row weighs on average from ``threshold`` on, over the same elsewhere."""

    score: str
    threshold: float
    ratio: float
    p_value: float


@dataclass(frozen=True)
class Horizon(Result):
    horizon: float
    censored: int
    competing: int
    reached: int
    still_followed: float
    unmatched_share: float
    observed_risk: Estimate
    time_step: float | None
    unreached: Sequence[Unreached] = field(default=(), kw_only=True, metadata=optional())
    evenness: Sequence[Evenness] = field(default=(), kw_only=True, metadata=optional())
