"""The ``comparisons`` key: each challenger against the first score."""

import math
from dataclasses import replace

from scorecheck.engine.planner import gather, gather_all, given
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import AUC, BRIER, CATALOGUE, LOG_LOSS
from scorecheck.measures.measure import Measure, Subject, estimate
from scorecheck.measures.probabilities import MeanLoss
from scorecheck.measures.shape import Comparison
from scorecheck.measures.verdict import adjust
from scorecheck.questions.comparison.scores import adjust_queues, compare, compare_queues

_COMPARED = (AUC, CATALOGUE["average_precision"], CATALOGUE["recall_at_fpr"], BRIER, LOG_LOSS)


async def describe_overall(view: View, *, with_best: bool = True) -> list[Comparison]:
    by_measure, by_queue, rivals = await gather(
        _by_measure(view), _at_equal_workload(view), _against_best(view) if with_best else given({})
    )
    entries = [
        replace(each, against_best=rivals.get(each.score)) if each.measure == AUC.key else each
        for each in by_measure
    ]
    return entries + by_queue


async def _against_best(view: View) -> dict[str, Comparison]:
    """Where a challenger has the highest AUC, each other challenger against it."""
    if len(view.scores) < 3:
        return {}
    aucs = await gather_all(estimate(view, AUC, Subject(each)) for each in view.scores)
    best, highest = max(zip(view.scores, aucs, strict=True), key=lambda each: each[1].value)
    if best == view.scores[0] or math.isnan(highest.value):
        return {}
    others = [each for each in view.scores[1:] if each != best]
    found = await gather_all(compare(view, AUC, Subject(each), Subject(best)) for each in others)
    return {each.score: each for each in adjust(found)}


async def _at_equal_workload(view: View) -> list[Comparison]:
    baseline, *challengers = view.scores
    if view.options.top is None:
        return []
    return adjust_queues(await gather_all(compare_queues(view, s, baseline) for s in challengers))


async def _by_measure(view: View) -> list[Comparison]:
    baseline, *challengers = view.scores

    def applies(score: str, measure: Measure) -> bool:
        axes = map(view.axis, (score, baseline))
        both_probabilities = not any(each.not_probability or each.is_rule for each in axes)
        return both_probabilities or not isinstance(measure, MeanLoss)

    by_measure = await gather_all(
        gather_all(
            compare(view, measure, Subject(score), Subject(baseline))
            for score in challengers
            if applies(score, measure)
        )
        for measure in _COMPARED
    )
    found = [each for several in by_measure for each in adjust(several)]
    return sorted(found, key=lambda each: challengers.index(each.score))
