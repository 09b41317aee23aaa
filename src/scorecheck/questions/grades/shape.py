"""The shape of a score's ``grades``."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.gate import CheckedGate
from scorecheck.core.plain import INTERNAL
from scorecheck.core.result import Result

Light: TypeAlias = Literal["green", "amber", "red"]

# The unadjusted p-values below which a light changes.
AMBER, RED = 0.05, 0.01


@dataclass(frozen=True)
class Grade(Result):
    """``grade`` is None for all rows together. Only ``adjusted_p_value``, on which ``fails``
    rests, allows for the number of tests."""

    grade: str | None
    rows: float
    share_of_rows: float
    value: float
    events: float
    observed: Estimate
    expected: float = math.nan
    predicted: float = math.nan
    jeffreys_p_value: float = math.nan
    binomial_p_value: float = math.nan
    vasicek_p_value: float = math.nan
    adjusted_p_value: float = math.nan
    light: Light | None = None
    fails: bool = False
    reason: str | None = None  # why there are no tests
    # What the light follows: the user's gates on this grade, and AMBER and RED unless replaced.
    limits: Sequence[CheckedGate] = field(default=(), metadata=INTERNAL)
    usual_limits: bool = field(default=True, metadata=INTERNAL)

    @property
    def is_tested(self) -> bool:
        return not math.isnan(self.jeffreys_p_value)


@dataclass(frozen=True)
class ChiSquare(Result):
    statistic: float = math.nan
    df: float = math.nan
    p_value: float = math.nan
    reason: str | None = None


@dataclass(frozen=True)
class Grades(Result):
    """``concentration_index`` is the ECB's form of the Herfindahl index, from 0 to 1."""

    column: str
    table: Sequence[Grade]
    total: Grade
    chi_square: ChiSquare
    inversions: Sequence[list[str]]
    herfindahl: float
    herfindahl_by_value: float
    concentration_index: float
