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
    """``difference`` is the score's measure minus the baseline's.

    The verdict is "equivalent" when the whole interval lies within ``margin`` of zero, else
    "better" or "worse" when it excludes zero, else "cannot_tell". ``p_value_unadjusted`` is below
    1 - level exactly when it does. Where several challengers were compared, ``p_value`` is
    Holm-adjusted, and a winner needs that to be as small. ``statistic`` is the difference over its
    standard error. ``reason`` says why there is no test, or why the verdict was withheld. In a
    report where another challenger has the highest AUC, ``against_best`` compares with that one.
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
    """Pairs of one event and one non-event: whole numbers, unless there are sampling weights."""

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
