"""The difference between two scores, and the verdict on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.design.intervals import holm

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
    standard error. ``reason`` says why there is no test, or why the verdict was withheld.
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


def judge(difference: Estimate, margin: float = 0.0, *, lower_is_better: bool = False) -> Verdict:
    if difference.level is None:
        return "cannot_tell"
    if -margin < difference.low and difference.high < margin:
        return "equivalent"
    if difference.low <= 0 <= difference.high:
        return "cannot_tell"
    return "better" if (difference.value > 0) != lower_is_better else "worse"


def adjust(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Allow for having tested every challenger on one measure."""
    adjusted = []
    for each, p_value in zip(comparisons, holm([one.p_value for one in comparisons]), strict=True):
        lost = each.verdict in ("better", "worse") and p_value >= 1 - (each.difference.level or 1)
        verdict = "cannot_tell" if lost else each.verdict
        adjusted.append(
            replace(each, p_value=p_value, p_value_unadjusted=each.p_value, verdict=verdict)
        )
    return adjusted
