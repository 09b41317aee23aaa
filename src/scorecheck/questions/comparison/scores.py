"""Two scores on the same rows, by a measure or at equal workload, and one on two samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scorecheck.core.error_rate import holm
from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.design.intervals import welch_df
from scorecheck.design.inversion import Intervals
from scorecheck.engine.planner import gather, given
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import AUC
from scorecheck.measures.measure import Measure, Subject, within
from scorecheck.measures.paired import as_identical, difference, identical, paired, tested
from scorecheck.measures.shape import Comparison
from scorecheck.measures.verdict import adjust, adjusted_verdict
from scorecheck.questions.budgets.contents import budget_rule
from scorecheck.questions.budgets.gain import Contrast, as_recorded, contrast
from scorecheck.questions.budgets.shape import QueueComparison
from scorecheck.questions.verification import selective
from scorecheck.questions.verification.shape import LabelCheck


async def compare(view: View, measure: Measure, ours: Subject, theirs: Subject) -> Comparison:
    found, doubt = await gather(
        paired(view, measure, ours, theirs), selective.label_doubt(view, ours.score, theirs.score)
    )
    return replace(found, verdict="cannot_tell", reason=doubt) if doubt else found


@dataclass(frozen=True)
class Sample:
    """One side of an unpaired comparison. ``units`` are its rows, or else its clusters."""

    score: str
    auc: Intervals
    units: int
    rounding_bound: float


async def sample(view: View, score: str) -> Sample:
    auc, (units, _) = await gather(AUC.intervals(view, Subject(score)), design_of(view).units())
    return Sample(score, auc, units, await AUC.slack(view, Subject(score)))


def compare_samples(view: View, first: Sample, second: Sample) -> Comparison:
    """The AUCs of independent samples. The classical interval has Welch's degrees of freedom."""
    parts = [(each.auc(view.level).se ** 2, each.units - 1) for each in (first, second)]
    variance = parts[0][0] + parts[1][0]
    df = welch_df(parts) if variance > 0 else math.inf

    def at(level: float) -> Estimate:
        gap = difference(
            view, AUC, first.auc(level), second.auc(level), variance, level=level, df=df
        )
        return within(gap, (-1, 1), first.rounding_bound + second.rounding_bound)

    return tested(view, AUC, (first.score, second.score), at, df)


def adjust_queues(comparisons: Sequence[QueueComparison]) -> list[Comparison]:
    """Allow for having tested every challenger, on events and on value."""
    tested = [
        math.nan if each.value_p_value is None else each.value_p_value for each in comparisons
    ]
    adjusted = []
    for each, p_value in zip(comparisons, holm(tested), strict=True):
        if each.value_verdict and each.value_difference and each.value_difference.level:
            verdict = adjusted_verdict(each.value_verdict, each.value_difference, p_value)
            adjusted.append(replace(each, value_p_value=p_value, value_verdict=verdict))
        else:
            adjusted.append(each)
    return adjust(adjusted)


async def compare_queues(view: View, score: str, baseline: str) -> QueueComparison:
    rule = budget_rule(view, score)
    found, check = await gather(
        contrast(view, rule, budget_rule(view, baseline)),
        selective.check_labels(view, rule, baseline)
        if await selective.has_unverified(view)
        else given(None),
    )
    compared = as_recorded(view, found, score, baseline)
    if not found.events.difference.value and await identical(view, score, baseline):
        same = as_identical(compared, view.level)
        if found.value:
            return replace(same, value_difference=same.difference, value_verdict=same.verdict)
        return same
    if check is None:
        return compared
    if _could_be_overturned(compared, found, check):
        compared = replace(compared, verdict="cannot_tell", reason=selective.doubt_of(check))
    # One unverified alert of large value can outweigh any number of events.
    if found.value and (check.selective or check.tipping_point.plausible):
        compared = replace(compared, value_verdict="cannot_tell")
    return compared


def _could_be_overturned(compared: Comparison, found: Contrast, check: LabelCheck) -> bool:
    point = check.tipping_point
    if compared.verdict != "equivalent":
        return point.plausible
    rate = point.verified_hit_rate.high if point.verified_hit_rate.level else 1.0
    ours, theirs = (rate * each.unverified for each in found.own)
    reach = max(compared.difference.high + ours, theirs - compared.difference.low)
    return reach >= compared.margin
