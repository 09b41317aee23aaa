"""The difference in any measure between two scores, and its test."""

import math
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design import design_of, intervals
from scorecheck.design.intervals import difference_limits, wald
from scorecheck.design.inversion import Intervals, at_any_level, inverted_p
from scorecheck.design.pseudo_event import crowding
from scorecheck.design.unseen import unseen_share
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.measures.folds import by_folds, corrected_variance, over_folds
from scorecheck.measures.measure import Linearization, Measure, Subject, within
from scorecheck.measures.shape import Comparison
from scorecheck.measures.verdict import judge
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

C = TypeVar("C", bound=Comparison)
_CORRECTED = "mean over folds, corrected for overlapping training sets"
TOO_FEW_FOLDS = "a test needs at least 2 folds to compare in"
NO_GAP = Estimate(0.0, 0.0, 0.0, 0.0)


class _Difference(NamedTuple):
    """A difference with its degrees of freedom, and the two estimates themselves."""

    intervals: Intervals
    df: float = math.inf
    sides: tuple[Estimate, Estimate] | None = None


async def paired(view: View, measure: Measure, ours: Subject, theirs: Subject) -> Comparison:
    """Ours minus theirs, on the same rows."""
    names, compare = (ours.score, theirs.score), _of_learners if view.options.fold else _of_models
    gap = await compare(view, measure, ours, theirs)
    found = tested(view, measure, names, *gap)
    alike = found.difference.value == 0 and ours.threshold == theirs.threshold
    if alike and await identical(view, *names):
        return as_identical(tested(view, measure, names, NO_GAP, sides=gap.sides), view.level)
    if found.verdict != "equivalent" or measure.pairing != "placements" or not by_folds(view):
        return found
    # Two learners that treat these events alike may still differ on some that the sample lacks.
    unseen = (await _of_models(view, measure, ours, theirs)).intervals

    def with_unseen(level: float) -> Estimate:
        own, wide = gap.intervals(level), unseen(level)
        return replace(own, low=min(own.low, wide.low), high=max(own.high, wide.high))

    return tested(view, measure, names, with_unseen, gap.df, gap.sides)


def _lacking(reason: object) -> _Difference:
    return _Difference(at_any_level(undefined(str(reason))))


async def _of_models(view: View, measure: Measure, ours: Subject, theirs: Subject) -> _Difference:
    design = design_of(view)
    first, second = await gather(measure.linearize(view, ours), measure.linearize(view, theirs))
    if isinstance(first, str) or isinstance(second, str):
        return _lacking(first if isinstance(first, str) else second)
    own, baseline, joint, *slack = await gather(
        measure.interval(view, ours),
        measure.interval(view, theirs),
        design.variance(first.influence - second.influence),
        measure.slack(view, ours),
        measure.slack(view, theirs),
    )
    joint = joint.without_rounding(math.hypot(first.value, second.value))
    sizes = await design.sizes_for(joint)
    # The rarer class carries most of the variance. DeLong's and Obuchowski's tests are normal.
    df = math.inf if measure.key in ("auc", "gini") else min(joint.df, max(min(sizes) - 1, 1))
    if measure.pairing in ("placements", "counts"):
        variance = joint.two_sample if measure.pairing == "placements" else joint.sandwich
        if variance < 1e-14 * (own.se**2 + baseline.se**2):
            variance = 0.0  # only rounding error is left of it
        terms = await gather(*(_term(view, measure, each, joint, df) for each in (ours, theirs)))

        def joined_at(level: float) -> Estimate:
            least = _unseen_gap(first, second, sizes, level)
            ends = terms[0](level), terms[1](level)
            return difference(view, measure, *ends, variance, least, level=level)

        gap: Intervals = joined_at
    elif min(joint.class_units) < 2:
        # Without events the lower probabilities always win, and seem to do so beyond doubt.
        reason = f"an interval needs at least 2 {design.unit_name}s of each class"
        return _Difference(
            at_any_level(Estimate(first.value - second.value, reason=reason)), df, (own, baseline)
        )
    else:
        gap = partial(wald, first.value - second.value, joint.sandwich, df=df)
        if measure.pairing == "fits" and view.options.weight and joint.sandwich > 0:
            # Each fit's own limits allow for heavy rows that the sample missed.
            one, other = await gather(*(measure.intervals(view, each) for each in (ours, theirs)))

            def of_fits(level: float) -> Estimate:
                ends = one(level), other(level)
                return difference(view, measure, *ends, joint.sandwich, level=level)

            gap = wider(gap, of_fits)

    return _Difference(
        lambda level: within(gap(level), _span(measure), sum(slack)), df, (own, baseline)
    )


def _unseen_gap(
    first: Linearization, second: Linearization, sizes: tuple[float, float], level: float
) -> float:
    """The least half-width of a difference. Two scores that agree on these rows may differ on an
    unsampled share of each class, which the rule of three bounds."""
    classes = zip(first.at_stake, second.at_stake, sizes, strict=True)
    return math.hypot(*(max(a, b) * unseen_share(size, level) for a, b, size in classes))


async def _of_learners(view: View, measure: Measure, ours: Subject, theirs: Subject) -> _Difference:
    """The mean difference over the folds, with Nadeau and Bengio's corrected t-test.

    Folds can agree by chance, or because they share clusters. So the interval is never narrower
    than the rows themselves allow.
    """
    design = design_of(view)
    first, second = await gather(*(over_folds(view, measure, each) for each in (ours, theirs)))
    if isinstance(first.mean, str) or isinstance(second.mean, str):
        return _lacking(first.mean if isinstance(first.mean, str) else second.mean)
    if not (folds := [each for each in first.values if each in second.values]):
        return _lacking("in no fold is it defined for both")
    repeats, df = len({each.repeat for each in folds}), len(folds) - 1.0

    def mean_of(values: list[float]) -> Intervals:
        if math.isnan(variance := corrected_variance(values, repeats)):
            return at_any_level(Estimate(fmean(values), reason=TOO_FEW_FOLDS))
        return partial(wald, fmean(values), variance, df=df, method=_CORRECTED)

    own, baseline = (
        mean_of([side.values[e] for e in folds])(view.level) for side in (first, second)
    )
    of_folds = mean_of([first.values[e] - second.values[e] for e in folds])
    joint, *slack = await gather(
        design.variance(first.mean.influence - second.mean.influence),
        measure.slack(view, ours),
        measure.slack(view, theirs),
    )
    rows_df = min(joint.df, max(min(await design.sizes_for(joint)) - 1, 1))
    value = of_folds(view.level).value
    gap = wider(of_folds, partial(wald, value, joint.sandwich, df=rows_df, method=_CORRECTED))
    if gap(view.level).se == 0 and not value:  # alike in every fold: only unseen rows are in doubt
        return await _of_models(view, measure, ours, theirs)
    return _Difference(
        lambda level: within(gap(level), _span(measure), sum(slack)), df, (own, baseline)
    )


def wider(first: Intervals, second: Intervals) -> Intervals:
    """The wider of two symmetric intervals. There is none where the first has no variance."""

    def at(level: float) -> Estimate:
        one, other = first(level), second(level)
        return other if one.se >= 0 and other.level and not other.high <= one.high else one

    return at


async def _term(
    view: View, measure: Measure, subject: Subject, joint: Variance, df: float
) -> Intervals:
    """One score's interval, adjusted to be a term of MOVER."""
    found, totals = await gather(measure.intervals(view, subject, joint), view.totals())
    crowded = crowding(totals.events, joint)

    def of_placements(level: float) -> Estimate:
        """The skew guards against events that a small sample lacks. Where many events share
        clusters, most of it comes from what both scores share, and it is evened out."""
        own = found(level)
        shift = crowded * (own.value - (own.low + own.high) / 2)
        return replace(own, low=own.low + shift, high=own.high + shift) if shift else own

    def of_counts(level: float) -> Estimate:
        """A count's limits hold allowances that its standard error does not, so their half-width
        stands in for it, and the difference comes out as wide as Student's."""
        own = found(level)
        return replace(own, se=(own.high - own.low) / (2 * intervals.critical_value(level, df)))

    return of_placements if measure.pairing == "placements" else of_counts


@dataclass(frozen=True)
class _CountUnequal(Pass[int]):
    scores: tuple[str, str]

    def run(self, rows: Rows) -> int:
        return int(np.count_nonzero(rows.scores[self.scores[0]] != rows.scores[self.scores[1]]))


async def identical(view: View, score: str, baseline: str) -> bool:
    """Whether two scores are equal in every row. It takes a reading, so ask only on a tie."""
    return not await view.run(_CountUnequal((score, baseline)))


def as_identical(found: C, level: float) -> C:
    """Scores that are equal in every row are one model, so nothing is left to chance."""
    gap = replace(NO_GAP, level=level, method="identical scores")
    reason = "the two scores are identical in this data"
    return replace(found, difference=gap, verdict="equivalent", reason=reason)


def _span(measure: Measure) -> tuple[float, float]:
    return measure.bounds[0] - measure.bounds[1], measure.bounds[1] - measure.bounds[0]


def difference(
    view: View,
    measure: Measure,
    first: Estimate,
    second: Estimate,
    variance: float,
    least: float = 0.0,
    *,
    level: float | None = None,
    df: float = math.inf,
) -> Estimate:
    """MOVER limits for first minus second, with the correlation that the ``variance`` of the
    difference implies. Each half-width is at least ``least``. ``df`` is for a Wald interval."""
    gap, level = first.value - second.value, level or view.level
    if (name := measure.classical(view)) and not math.isnan(variance):
        return wald(gap, variance, level, df=df, bounds=_span(measure), method=name)
    if first.level is None or second.level is None or math.isnan(variance):
        reason = first.reason or second.reason or intervals.TOO_FEW_UNITS
        return Estimate(gap, se=math.sqrt(variance), reason=reason)
    product = 2 * first.se * second.se
    correlation = (first.se**2 + second.se**2 - variance) / product if product else 0.0
    low, high = difference_limits(first, second, min(max(correlation, -1), 1))
    low, high = min(low, gap - least), max(high, gap + least)
    if high - low < 1e-12:
        return Estimate(gap, se=0.0, reason=intervals.NO_VARIATION)
    method = f"MOVER of {first.method} intervals".replace("MOVER, score limits", "score")
    return within(Estimate(gap, low, high, math.sqrt(variance), level, method), _span(measure))


def tested(
    view: View,
    measure: Measure,
    names: tuple[str, str],
    found: Estimate | Intervals,
    df: float = math.inf,
    sides: tuple[Estimate, Estimate] | None = None,
) -> Comparison:
    """A difference with its test and verdict. ``sides`` are the two estimates themselves."""
    margin = view.options.margin * (abs(sides[1].value) if sides and measure.relative else 1)
    at = at_any_level(found, df) if isinstance(found, Estimate) else found
    gap, p_value = at(view.level), inverted_p(at, view.level, df)
    statistic, reason = gap.value / gap.se if gap.se > 0 else math.nan, gap.reason
    if gap.se == 0 and abs(gap.value) < 1e-12:
        statistic, p_value = 0.0, 1.0
        alike = "rankings are identical" if measure.key == "auc" else "two do not differ"
        reason = f"the {alike} in this data"
    elif gap.se == 0 and gap.level is None:
        reason = "the test is undefined, because the difference shows no variation"
    lower_is_better, unclear = measure.best == "lowest", False
    if sides and not isinstance(measure.best, str):
        # The lower of two values is the nearer to the best if their midpoint lies above it.
        lower_is_better = sides[0].low + sides[1].low > 2 * measure.best
        unclear = not (lower_is_better or sides[0].high + sides[1].high < 2 * measure.best)
    verdict = judge(gap, margin, lower_is_better=lower_is_better)
    if unclear and verdict in ("better", "worse"):
        verdict, reason = (
            "cannot_tell",
            f"they differ, but either may be nearer to {measure.best:g}",
        )
    return Comparison(
        *names, measure.key, gap, p_value, verdict, margin, statistic, p_value, reason
    )
