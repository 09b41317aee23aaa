"""Which groups differ from the others by more than chance, among so many groups."""

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.core.error_rate import LEVEL_OF_BLAME, Share
from scorecheck.design import design_of
from scorecheck.engine.planner import gather, gather_all, gather_by, given
from scorecheck.engine.view import View
from scorecheck.measures.across import Across, across
from scorecheck.measures.catalogue import AUC, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Measure, Subject
from scorecheck.options.calibration import unwaived
from scorecheck.questions.groups.outliers import outliers
from scorecheck.questions.groups.parts import groups_of
from scorecheck.questions.groups.shape import GroupDifference

# From this many clusters groups are taken as independent, which spares a large review its cost.
_FEW_CLUSTERS = 5000


async def differing_groups(view: View) -> list[GroupDifference]:
    """The error rate is shared among all columns, scores, measures and groups (Bonferroni)."""
    columns = await gather_by({name: groups_of(view, name) for name in view.options.groupings})
    asked = [
        (column, score, measure)
        for column, groups in columns.items()
        for score in view.scores
        for measure in (AUC, OBSERVED_OVER_EXPECTED)
        if len(groups) > 1 and (measure is AUC or not view.axis(score).not_probability)
    ]
    if not asked:
        return []
    # Two groups make one comparison between them.
    tests = sum(len(columns[column]) - (len(columns[column]) == 2) for column, _, _ in asked)
    share, view = Share(view.level).among(tests), view.with_interval("pseudo-event", None)
    found = await gather_all(_differing(view, share, *each) for each in asked)
    return [each for several in found for each in several]


async def _differing(
    view: View, share: Share, column: str, score: str, measure: Measure
) -> list[GroupDifference]:
    async def at(rate: Share) -> Across:
        strict = view.with_options(confidence_level=1 - rate.alpha)
        return await across(await groups_of(strict, column), measure, Subject(score))

    of_blame = Share(LEVEL_OF_BLAME).among(len(await groups_of(view, column)))
    groups, ordered = await gather(at(share), at(of_blame))
    tied = len(groups.parts) > 1 and await design_of(view).df() < _FEW_CLUSTERS
    found, blamed, covariance = await gather(
        groups.estimates(), ordered.estimates(), groups.covariance() if tied else given(None)
    )
    usable = [position for position, each in enumerate(found.values()) if each.level is not None]
    names = [name for name, each in found.items() if each.level is not None]
    all_totals = [await groups.parts[name].totals() for name in names]
    # Rows weigh the ratios: a group that holds more events than expected must not count for more.
    sizes = [each.events.sum_w if measure is AUC else each.sum_w for each in all_totals]

    def counted(ratios: Floats) -> Floats:
        return np.array([unwaived(each, view.options.tolerate) for each in ratios])

    def material(own: Floats, others: Floats) -> Bools:
        if measure is AUC:
            return np.abs(own - others) > view.options.margin
        own, others = counted(own), counted(others)
        return np.maximum(own, others) > view.options.tolerance * np.minimum(own, others)

    def badness(values: Floats) -> Floats:
        return -values if measure is AUC else np.abs(np.log(np.maximum(counted(values), 1e-300)))

    among = None if covariance is None else covariance[np.ix_(usable, usable)]
    differences = []
    for_blame, for_tests = ([each[name] for name in names] for each in (blamed, found))
    for place, mean, p_value in outliers(for_blame, for_tests, sizes, among, material, badness):
        if not share.rejects(p_value):
            break
        value = found[names[place]].value
        worse = bool(np.diff(badness(np.array([mean, value])))[0] > 0)
        differences.append(
            GroupDifference(
                column=column,
                group=names[place],
                score=score,
                measure=measure.key,
                value=value,
                others=mean,
                groups_tested=len(names),
                worse=worse,
                p_value=share.adjusted(p_value),
            )
        )
    return differences
