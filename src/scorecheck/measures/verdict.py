"""The difference between two scores, and the verdict on it."""

from collections.abc import Sequence
from dataclasses import replace

from scorecheck.core.error_rate import holm
from scorecheck.core.estimate import Estimate
from scorecheck.measures.shape import Comparison, Verdict


def judge(difference: Estimate, margin: float = 0.0, *, lower_is_better: bool = False) -> Verdict:
    if difference.level is None:
        return "cannot_tell"
    if -margin < difference.low and difference.high < margin:
        return "equivalent"
    if difference.low <= 0 <= difference.high:
        return "cannot_tell"
    return "better" if (difference.value > 0) != lower_is_better else "worse"


def adjusted_verdict(verdict: Verdict, difference: Estimate, p_value: float) -> Verdict:
    """A winner is named only if the p-value still passes once it allows for the other tests."""
    lost = verdict in ("better", "worse") and p_value >= 1 - (difference.level or 1)
    return "cannot_tell" if lost else verdict


def adjust(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Allow for having tested every challenger on one measure."""
    adjusted = []
    for each, p_value in zip(comparisons, holm([one.p_value for one in comparisons]), strict=True):
        verdict = adjusted_verdict(each.verdict, each.difference, p_value)
        adjusted.append(
            replace(each, p_value=p_value, p_value_unadjusted=each.p_value, verdict=verdict)
        )
    return adjusted
