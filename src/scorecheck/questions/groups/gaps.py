"""Each group's rates against those of a baseline group, under one rule for all."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product, starmap
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.error_rate import Share, holm
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design import design_of
from scorecheck.design.counts import Matrix
from scorecheck.design.influence import Influence
from scorecheck.design.intervals import (
    critical_value,
    two_sided_p,
    welch_df,
    widened,
)
from scorecheck.design.inversion import inverted_p
from scorecheck.design.two_by_two import LEAST_RATIO, fisher_z, ratio_limits
from scorecheck.engine.planner import gather, gather_all, given
from scorecheck.engine.view import View, shared
from scorecheck.measures.counts import Proportion
from scorecheck.measures.parts import Parts, design_effects
from scorecheck.questions.alerts import RATES
from scorecheck.questions.groups.parts import baseline_of, groups_of
from scorecheck.questions.groups.shape import GroupGap
from scorecheck.questions.policies.counting import matrix_of
from scorecheck.questions.policies.followed import Followed, followed_in_parts
from scorecheck.questions.thresholds.shape import Rate, Rule, is_shown

_MOST_CELLS = 400  # of all groups together, for one table by cluster to serve every rate


class Place(NamedTuple):
    """The fields that say which gap it is."""

    column: str
    group: str
    baseline: str
    score: str
    rule: Rule
    threshold: float | None
    measure: Rate


class _GroupRate(NamedTuple):
    """A rate in one group: its effective rows, and its variance by unit and by row."""

    view: View
    value: float
    rows: float
    variance: float
    variance_of_rows: float
    df: float


async def places(view: View) -> list[Place]:
    """Of all gaps, in the order of the summary."""

    async def of_column(column: str, score: str) -> list[Place]:
        groups, baseline = await gather(groups_of(view, column), baseline_of(view, column))
        rules = await followed_in_parts(view, score) if len(groups) > 1 else []
        return [
            Place(column, name, baseline, score, *rule.name, key)
            for rule in rules
            for name in groups
            for key in (RATES if name != baseline else ())
        ]

    found = await gather_all(starmap(of_column, product(view.options.groupings, view.scores)))
    return [each for several in found for each in several]


@shared
async def gaps(view: View, *, shown: bool) -> list[GroupGap]:
    """Those that a report speaks of, or the others. Each kind is adjusted apart."""
    asked = product(view.options.groupings, view.scores)
    found = await gather_all(_of_column(view, *each, shown) for each in asked)
    every = [each for several in found for each in several]
    # A pass rate is one minus the alert rate before it, so the two are one test.
    adjusted = holm([math.nan if e.measure == "pass_rate" else e.p_value for e in every])
    share, judged = Share(view.level), []
    for position, each in enumerate(every):
        p_value = adjusted[position - (each.measure == "pass_rate")]
        material = not LEAST_RATIO <= round(each.ratio.value, 9) <= 1 / LEAST_RATIO
        judged.append(replace(each, p_value=p_value, found=material and share.rejects(p_value)))
    return judged


async def _of_column(view: View, column: str, score: str, shown: bool) -> list[GroupGap]:
    groups, baseline = await gather(groups_of(view, column), baseline_of(view, column))
    names, base = list(groups), list(groups).index(baseline)

    async def under(rule: Followed) -> list[GroupGap]:
        views = list(groups.values())
        matrices = await gather_all(matrix_of(each, rule.policy, view) for each in views)
        parts = list(zip(views, matrices, strict=True))
        sides, shared_with_base = await gather(
            gather_all(gather_all(_side(*part, e) for e in RATES.values()) for part in parts),
            _covariances(parts, base) if design_of(view).why_dependent else given(None),
        )
        found = []
        for at, name in enumerate(names):
            for rate, (key, measure) in enumerate(RATES.items() if at != base else ()):
                own, other = sides[at][rate], sides[base][rate]
                covariance = 0.0 if shared_with_base is None else shared_with_base[at, rate]
                place = (column, name, baseline, score, *rule.name, key)
                compared = _compared(measure, own, other, float(covariance))
                found.append(GroupGap(*place, own.value, other.value, *compared))
        return found

    rules = await followed_in_parts(view, score) if len(groups) > 1 else []
    rules = [each for each in rules if is_shown(view.options, each.rule) == shown]
    return [each for several in await gather_all(map(under, rules)) for each in several]


def _influence(matrix: Matrix, measure: Proportion) -> Influence:
    return matrix.influence(np.nan_to_num(measure.slopes(matrix)[1]).tolist())


async def _side(view: View, matrix: Matrix, measure: Proportion) -> _GroupRate:
    design, value = design_of(view), measure.slopes(matrix)[0]
    if math.isnan(value):
        return _GroupRate(view, value, math.nan, 0.0, 0.0, math.inf)
    rows, variance = await gather(
        design.effective_rows(matrix, measure.hits, measure.misses),
        design.variance(_influence(matrix, measure)),
    )
    return _GroupRate(
        view, value, rows, variance.sum_of_squares, sum(variance.of_rows), variance.df
    )


async def _covariances(parts: Sequence[tuple[View, Matrix]], base: int) -> Floats:
    """Of each group's rates with the same in the baseline: (groups, rates)."""
    design, rates = design_of(parts[0][0]), list(RATES.values())

    async def of(some: Sequence[Proportion]) -> Floats:
        products = await design.covariance(
            [(view, [_influence(matrix, each) for each in some]) for view, matrix in parts]
        )
        blocks = products.reshape(len(parts), len(some), len(parts), len(some))
        return np.einsum("grr->gr", blocks[:, :, base]).copy()  # type: ignore[no-any-return]

    few = sum(len(matrix.tally) for _, matrix in parts) <= _MOST_CELLS
    return np.hstack(await gather_all(map(of, [rates] if few else [[each] for each in rates])))


def _compared(
    measure: Proportion, own: _GroupRate, base: _GroupRate, covariance: float
) -> tuple[Estimate, Estimate, float, float]:
    """The difference, the ratio, the p-value that agrees with their limits, and the one to adjust.
    That is never below Fisher's, which holds in the far tails that many tests reach."""
    if math.isnan(difference := own.value - base.value):
        where = "the group" if math.isnan(own.value) else "the baseline"
        lacking = undefined(f"in {where}, {measure.if_undefined}")
        return lacking, lacking, math.nan, math.nan
    ratio = own.value / base.value if base.value else math.inf if own.value else math.nan
    if math.isnan(own.rows + base.rows):
        reason = "an interval needs each group to lie in at least 2 clusters"
        return (
            Estimate(difference, reason=reason),
            Estimate(ratio, reason=reason),
            math.nan,
            math.nan,
        )

    def shares(slope: float, base_slope: float) -> tuple[Estimate, Estimate, float]:
        """As independent shares that give this contrast its variance; with their gain in rows."""
        gain = 1 / float(design_effects(np.array([[slope, -base_slope]]), products, of_rows)[0])
        first, second = (design_of(e.view).share_estimate(e.value, e.rows * gain) for e in both)
        return first, second, gain

    both, level, design = (own, base), own.view.level, design_of(own.view)
    products = np.array([[own.variance, covariance], [covariance, base.variance]])
    of_rows = np.array([each.variance_of_rows for each in both])
    *_, gain = shares(1, 1)
    counts = [share * e.rows * gain for e in both for share in (e.value, 1 - e.value)]
    df = welch_df((each.variance, each.df) for each in both)

    # Effective rows hold Student's allowance at the confidence level, and the tails need their own.
    def gap(at: float) -> Estimate:
        factor = gain * widened(1, df, level) / widened(1, df, at)
        rates = [design.share_estimate(e.value, e.rows * factor, level=at) for e in both]
        return Parts(measure, rates).difference(own.view)

    found, p_value = gap(level), inverted_p(gap, level, df)
    statistic = float(fisher_z(*counts)) * critical_value(level, df) / critical_value(level)
    quotient = undefined("it is 0 in both groups")
    if not math.isnan(ratio):
        first, second, _ = shares(base.value, own.value)
        se = math.hypot(first.se, ratio * second.se) / base.value if base.value else math.nan
        quotient = Estimate(ratio, *ratio_limits(first, second), se, level, found.method)
    return found, quotient, p_value, max(p_value, two_sided_p(statistic, df))
