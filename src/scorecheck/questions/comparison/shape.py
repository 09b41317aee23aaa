"""The shape of each of the ``comparisons``."""

from typing import NotRequired, TypedDict

from scorecheck.core.shape import Estimate, Number, Verdict


class Comparison(TypedDict):
    """``overlap`` and the keys about value are only at equal workload, where the measure is top."""

    score: str
    baseline: str
    measure: str
    difference: Estimate
    p_value: float | None
    verdict: Verdict
    margin: float | None
    statistic: Number
    p_value_unadjusted: float | None
    reason: str | None
    against_best: NotRequired["Comparison"]
    overlap: NotRequired[float]
    value_difference: NotRequired[Estimate | None]
    value_p_value: NotRequired[float | None]
    value_verdict: NotRequired[Verdict | None]
