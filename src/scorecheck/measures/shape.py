"""The results of measures that the summary holds."""

import math
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import optional
from scorecheck.core.result import Result

Verdict: TypeAlias = Literal["better", "worse", "equivalent", "cannot_tell"]


@dataclass(frozen=True)
class Comparison(
    Result, shown=("score", "baseline", "measure", "difference", "p_value", "verdict")
):
    """One score's measure against a baseline's.

    Attributes
    ----------
    score, baseline, measure
        Their names.
    difference
        The score's measure minus the baseline's.
    verdict, margin
        "equivalent" when the whole interval lies within ``margin`` of zero, else "better" or
        "worse" when it excludes zero, else "cannot_tell".
    p_value
        Holm-adjusted where several challengers were compared. A winner needs it below 1 - level.
    p_value_unadjusted
        Below 1 - level exactly when the interval excludes zero.
    statistic
        The difference over its standard error.
    reason
        Why there is no test, or why the verdict was withheld.
    against_best
        In a report where another challenger has the highest AUC, the comparison with that one.
    """

    score: str
    baseline: str
    measure: str
    difference: Estimate
    p_value: float
    verdict: Verdict
    margin: float = 0.0
    statistic: float = math.nan
    p_value_unadjusted: float = math.nan
    reason: str | None = None
    against_best: "Comparison | None" = field(default=None, kw_only=True, metadata=optional())


@dataclass(frozen=True)
class Pairs(Result):
    """Pairs of one event and one non-event: whole numbers, unless there are sampling weights.

    Attributes
    ----------
    correct, tied, wrong
        Those in which the event scores higher, the same, and lower.
    """

    correct: float
    tied: float
    wrong: float


@dataclass(frozen=True)
class Decomposition(Result):
    """loss = miscalibration - discrimination + uncertainty (the CORP decomposition)."""

    miscalibration: float
    discrimination: float
    uncertainty: float


@dataclass(frozen=True)
class Distribution(Result):
    """The weight of each class between edges. The outer bins hold all that lies beyond them."""

    edges: Floats
    events: Floats
    nonevents: Floats
    logarithmic: bool
