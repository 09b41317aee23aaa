"""Whether a gap in the alerts is more than the groups' event rates explain.

One threshold flags more of a riskier group, of its events and its non-events alike, even where the
probabilities are true. Such a gap is a fault only if rows with the same score differ in risk.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.core.error_rate import Share
from scorecheck.design import design_of
from scorecheck.design.influence import CellInfluence
from scorecheck.design.intervals import two_sided_p
from scorecheck.design.two_by_two import ratio_limits
from scorecheck.engine.planner import gather, gather_all, gather_by, given
from scorecheck.engine.view import View, shared
from scorecheck.measures.catalogue import EVENT_RATE
from scorecheck.measures.measure import Subject
from scorecheck.questions.groups.gaps import Place, gaps
from scorecheck.questions.groups.parts import groups_of
from scorecheck.questions.groups.shape import GroupGap
from scorecheck.reduce.cuts import Cuts, distinct
from scorecheck.reduce.tally import Tally

_BANDS = 40  # of the score, with equally many events
# In a weak model's far tail, a rate grows with about this power of the group's event rate.
_STEEPEST = 5
_PLACE = attrgetter(*Place._fields)
_OF_ONE_CLASS = ("recall", "false_positive_rate")


@shared
async def judged_gaps(view: View, *, shown: bool) -> dict[Place, GroupGap]:
    """Those that a report speaks of, or the others."""
    every = await gaps(view, shown=shown)
    pairs = dict.fromkeys(_pair(each) for each in every if each.found)
    at_equal_scores, others = await gather(
        gather_by({each: _at_equal_scores(view, *each) for each in pairs}),
        gaps(view, shown=not shown) if pairs else given(every),
    )
    share = Share(view.level).among(len({*pairs, *(_pair(e) for e in others if e.found)}))

    async def judged(rates: Mapping[str, GroupGap]) -> list[GroupGap]:
        if not any(each.found for each in rates.values()):
            return list(rates.values())
        p_value = share.adjusted(at_equal_scores[_pair(rates["recall"])])
        own = await gather_by(
            {key: _unexplained(view, rates, key, p_value) for key in _OF_ONE_CLASS}
        )
        # The other rates follow from these two and the event rate.
        left = {key: max(e.p_value, own.get(key, min(own.values()))) for key, e in rates.items()}
        return [
            replace(e, explained=left[key] >= 1 - view.level, unexplained_p_value=left[key])
            if e.found
            else e
            for key, e in rates.items()
        ]

    under_a_rule = groupby(every, lambda each: (_pair(each), each.rule, each.threshold))
    found = await gather_all([judged({e.measure: e for e in own}) for _, own in under_a_rule])
    return {Place(*_PLACE(each)): each for several in found for each in several}


def _pair(gap: GroupGap) -> tuple[str, str, str, str]:
    return gap.column, gap.group, gap.baseline, gap.score


async def _unexplained(
    view: View, rates: Mapping[str, GroupGap], key: str, at_equal_scores: float
) -> float:
    """The p-value of a gap that is not one of risk."""
    gap, of_nonevents = rates[key], rates["false_positive_rate"]
    if math.isnan(gap.p_value):
        return 1.0
    higher = gap.difference.value > 0
    if not (of_nonevents.difference.low > 0 if higher else of_nonevents.difference.high < 0):
        return gap.p_value
    groups = await groups_of(view, gap.column)
    both = (EVENT_RATE.interval(groups[e], Subject(gap.score)) for e in (gap.group, gap.baseline))
    low, high = ratio_limits(*await gather_all(both))
    # The least gap that the rows show, and the most that the event rates could differ that way.
    least, most = (gap.ratio.low, high) if higher else (_inverse(gap.ratio.high), _inverse(low))
    if most < min(least ** (1 / _STEEPEST), view.options.tolerance):
        return gap.p_value
    return max(gap.p_value, at_equal_scores)


def _inverse(ratio: float) -> float:
    return 1 / ratio if ratio else math.inf


@shared
async def _at_equal_scores(view: View, column: str, group: str, baseline: str, score: str) -> float:
    """Mantel and Haenszel's test that two groups have the same event rate within bands of the
    score: in the lower bands, the higher, and all. It is 1 unless the odds pass the tolerance."""
    if await view.absent_class():
        return 1.0
    groups, whole = await gather(groups_of(view, column), view.tally(score))
    views = groups[group], groups[baseline]
    starts = _band_starts(whole)
    tallies, df = await gather(
        gather_all(each.tally_at(score, Cuts(starts)) for each in views), design_of(view).df()
    )
    bands = [starts.searchsorted(each.lowest, "right") for each in tallies]
    sum_w = np.array(  # by group, class and band
        [
            [np.bincount(band, side, len(starts) + 1) for side in each.sum_w]
            for each, band in zip(tallies, bands, strict=True)
        ]
    )
    total = np.maximum(sum_w.sum(axis=(0, 1)), 1e-300)
    risk, own = sum_w[:, 1].sum(axis=0) / total, sum_w[0].sum(axis=0) / total
    information = total * risk * (1 - risk) * own * (1 - own)
    if not information.any() or df < 1:
        return 1.0
    lower = (np.cumsum(information) / information.sum()).round(9) <= 0.5
    ranges = [each for each in (lower, ~lower, lower | ~lower) if information @ each > 0]
    residuals = (np.array([1, 0])[:, None, None] - own) * (np.array([0, 1])[:, None] - risk)
    parts = [
        (part, [CellInfluence(tally, (of_group * each)[:, band]) for each in ranges])
        for part, tally, band, of_group in zip(views, tallies, bands, residuals, strict=True)
    ]
    products = await design_of(view).covariance(parts)
    variances = products.reshape(2, len(ranges), 2, len(ranges)).sum(axis=(0, 2)).diagonal()
    # What a small group's events would vary by, had it held as many as the bands lead to expect.
    weight = sum(each.square[1].sum() for each in tallies) / sum_w[:, 1].sum() * view.unit**2
    p_values = [1.0]
    for each, variance in zip(ranges, variances, strict=True):
        more, fewer = (float(each @ (sum_w[a, 1] * sum_w[1 - a, 0] / total)) for a in (0, 1))
        if max(more, fewer) > view.options.tolerance * min(more, fewer):
            error = math.sqrt(max(variance, weight * (information @ each)))
            p_values.append(two_sided_p((more - fewer) / error, df))
    return Share(view.level).among(len(ranges)).adjusted(min(p_values))


def _band_starts(tally: Tally) -> Array:
    """At events' scores. One on which more than a band of events tie is followed by a new band."""
    held = np.flatnonzero(tally.events)
    shares = (np.cumsum(tally.events[held]) / tally.events.sum()).round(9)
    ends = shares.searchsorted(np.arange(1, _BANDS) / _BANDS)
    after_ties = ends[1:][np.diff(ends) == 0] + 1
    return distinct(tally.lowest[held[np.r_[ends, after_ties].clip(max=len(held) - 1)]])
