"""The shape of a score's ``grades``."""

from typing import Literal, TypeAlias, TypedDict

from scorecheck.core.shape import Estimate, Number

Light: TypeAlias = Literal["green", "amber", "red"]

# The unadjusted p-values below which a light changes.
AMBER, RED = 0.05, 0.01


class Grade(TypedDict):
    grade: str | None
    rows: float
    share_of_rows: float
    value: float | None
    events: float | None
    expected: float | None
    predicted: float | None
    observed: Estimate
    jeffreys_p_value: float | None
    binomial_p_value: float | None
    vasicek_p_value: float | None
    adjusted_p_value: float | None
    light: Light | None
    fails: bool
    reason: str | None


class ChiSquare(TypedDict):
    statistic: Number
    df: float | None
    p_value: float | None
    reason: str | None


class Grades(TypedDict):
    column: str
    table: list[Grade]
    total: Grade
    chi_square: ChiSquare
    inversions: list[list[str]]
    herfindahl: float
    herfindahl_by_value: float | None
    concentration_index: float | None
