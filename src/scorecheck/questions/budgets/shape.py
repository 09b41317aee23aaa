"""The shape of a score's ``budget``."""

from typing import NotRequired, TypedDict

from scorecheck.core.shape import Estimate, Number, Verdict


class Workload(TypedDict):
    top: float
    per: str | None


class Tie(TypedDict):
    rows: float
    places: float
    periods: int
    worst: float
    expected: float
    best: float


class ByExpectedLoss(TypedDict):
    caught: Estimate
    value_caught: Estimate
    verified_share: float | None
    extra_events: Estimate
    extra_value: Estimate
    overlap: float
    verdict: Verdict
    reason: str | None


class CatchCurve(TypedDict):
    top: list[float]
    caught: list[float]


class Budget(Workload):
    periods: int
    threshold: Number
    alerts: float
    events: float
    caught: Estimate
    precision: Estimate
    recall: Estimate
    value_at_stake: float | None
    value_caught: Estimate | None
    tie: Tie | None
    verified_share: float | None
    removed: dict[str, float] | None
    by_expected_loss: ByExpectedLoss | None
    curve: NotRequired[CatchCurve]
