"""Which groups differ from the others by more than chance, among so many groups."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.core.error_rate import LEVEL_OF_BLAME, Share
from scorecheck.design import design_of
from scorecheck.design.intervals import critical_value, two_sided_p
from scorecheck.design.two_by_two import LEAST_RATIO
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import AUC, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Measure
from scorecheck.measures.parts import Across, Parts
from scorecheck.options import Options
from scorecheck.options.calibration import unwaived
from scorecheck.questions.groups.parts import across_groups, groups_of
from scorecheck.questions.groups.shape import GroupDifference

# From this many clusters groups are taken as independent, which spares a large review its cost.
_FEW_CLUSTERS = 5000
# In the order of their gravity. Of each rate, whether a high one is bad.
RATES_BY_GRAVITY = {
    "recall": False,
    "false_positive_rate": True,
    "pass_rate": False,
    "precision": False,
    "alert_rate": True,
}
_WIDE_IN_RECALL = 0.1  # 96% against 80% is within four fifths, yet five times the misses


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
    share = Share(view.level).among(tests)
    found = await gather_all(_differing(view, share, *each) for each in asked)
    return [each for several in found for each in several]


async def _differing(
    view: View, share: Share, column: str, score: str, measure: Measure
) -> list[GroupDifference]:
    async def at(rate: Share) -> Across:
        usual = view.with_interval("pseudo-event", None)
        strict = await groups_of(usual.with_options(confidence_level=rate.strict_level), column)
        found = await across_groups(view, column, measure, score)
        return replace(found, views={name: strict[name] for name in found.views})

    of_blame = Share(LEVEL_OF_BLAME).among(len(await groups_of(view, column)))
    groups, ordered = await gather(at(share), at(of_blame))
    independent = len(groups.views) < 2 or await design_of(view).df() >= _FEW_CLUSTERS
    tested, blamed = await gather(
        groups.estimated(independent=independent), ordered.estimated(independent=True)
    )
    usable = [place for place, each in enumerate(tested.estimates) if each.level is not None]
    blamed, tested = replace(tested, estimates=blamed.estimates).take(usable), tested.take(usable)
    names = np.array(list(groups.views), object)[usable]
    all_totals = [await groups.views[name].totals() for name in names]
    # Rows weigh the ratios: a group that holds more events than expected must not count for more.
    sizes = np.array([e.events.sum_w if measure is AUC else e.sum_w for e in all_totals])

    options, key = view.options, measure.key

    def material(own: Floats, others: Floats) -> Bools:
        return far_apart(options, key, _counted(options, key, own), _counted(options, key, others))

    how_bad = partial(badness, options, key)
    differences = []
    for place, mean, p_value in outliers(blamed, tested, sizes, material, how_bad):
        if not share.rejects(p_value):
            break
        value = tested.estimates[place].value
        worse = bool(np.diff(how_bad(np.array([mean, value])))[0] > 0)
        differences.append(
            GroupDifference(
                column=column,
                group=names[place],
                score=score,
                measure=key,
                value=value,
                others=mean,
                groups_tested=len(names),
                worse=worse,
                p_value=share.adjusted(p_value),
            )
        )
    return differences


def far_apart(options: Options, key: str, own: Floats, others: Floats) -> Bools:
    """Whether a gap in a measure is large enough to matter."""
    if key == "auc":
        return np.abs(own - others) > options.margin
    factor = 1 / LEAST_RATIO if key in RATES_BY_GRAVITY else options.tolerance
    wide = np.maximum(own, others) > factor * np.minimum(own, others) * (1 + 1e-9)
    return wide | (np.abs(own - others) > _WIDE_IN_RECALL) if key == "recall" else wide


def badness(options: Options, key: str, values: Floats) -> Floats:
    if key == "observed_over_expected":
        return np.abs(np.log(np.maximum(_counted(options, key, values), 1e-300)))
    return values if RATES_BY_GRAVITY.get(key) else -values


def _counted(options: Options, key: str, values: Floats) -> Floats:
    return values if key == "auc" else np.array([unwaived(e, options.tolerate) for e in values])


def outliers(
    blamed: Parts,
    tested: Parts,
    sizes: Floats,
    material: Callable[[Floats, Floats], Bools],
    how_bad: Callable[[Floats], Floats],
) -> Iterator[tuple[int, float, float]]:
    """Positions in the order of their blame, each with the weighted mean of the others and the
    p-value of the clearest gap that is left. Each is set aside in its turn, or one bad group would
    make every good one differ.

    The two sets of estimates differ only in their level. Limits are lopsided, so the level of the
    tests would change the order, and that is why the blame has its own.

    A gap has two sides. Where the clearest is the better side, and is half of what is left or one
    of two, the worse side is named instead.
    """
    values = np.array([each.value for each in tested.estimates])
    left, p_value = list(range(len(values))), 0.0
    while len(left) > 1:
        shares = sizes[left] / sizes[left].sum()
        (others, clarity), (_, strict) = (
            e.take(left).against_rest(shares) for e in (blamed, tested)
        )
        clarity, strict = np.array([clarity, strict]) * material(values[left], others)
        if not clarity.max() > 0:
            return
        clearest = int(clarity.argmax())
        of_worse = clarity * (how_bad(values[left]) > how_bad(others))
        one_of_two = len(left) == 2 and of_worse.any()
        if one_of_two or (of_worse.max() > 1 and shares[clearest] > 0.5 - 1e-9):
            clearest = int(of_worse.argmax())
        level = tested.estimates[0].level
        assert level is not None
        p_value = max(p_value, two_sided_p(strict.max() * critical_value(level)))
        yield left.pop(clearest), float(others[clearest]), p_value
