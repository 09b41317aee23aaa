"""The shape of ``data.horizon``."""

from typing import NotRequired, TypedDict

from scorecheck.core.shape import Estimate, Number


class Unreached(TypedDict):
    """A group or fold, or without a ``column`` a period, in which no row reaches the horizon."""

    column: str | None
    part: str
    rows: int
    events: int


class Evenness(TypedDict):
    """``ratio`` is what a row weighs on average from ``threshold`` on, over the same elsewhere."""

    score: str
    threshold: Number
    ratio: float
    p_value: float


class Horizon(TypedDict):
    horizon: float
    censored: int
    competing: int
    reached: int
    still_followed: float
    unmatched_share: float
    observed_risk: Estimate
    time_step: float | None
    unreached: NotRequired[list[Unreached]]
    evenness: NotRequired[list[Evenness]]
