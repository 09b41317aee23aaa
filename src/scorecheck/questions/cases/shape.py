"""The shape of a score's ``first_catch``."""

from typing import NotRequired, TypedDict

from scorecheck.core.shape import Estimate, Number


class CaughtByDay(TypedDict):
    days: list[float]
    caught: list[float]
    low: list[float]
    high: list[float]
    followed: list[int]


class FirstCatch(TypedDict):
    rule: str
    threshold: Number
    offenders: int
    caught: Estimate
    median_days: float | None
    events: float
    events_before: float
    events_uncaught: float
    value: float | None
    value_before: float | None
    value_uncaught: float | None
    curve: CaughtByDay
    others: NotRequired[list["FirstCatch"]]
