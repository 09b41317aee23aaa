"""Classical tests of perfect calibration. In a large sample they reject trivial errors."""

import math
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.core.wording import number
from scorecheck.design.influence import Influence
from scorecheck.design.proportions import independent_rows
from scorecheck.design.unseen import Part, Weights
from scorecheck.kernels.sums import spiegelhalter_sums
from scorecheck.measures.odds import without_rounding
from scorecheck.questions.calibration.edges import (
    cells_at_shares,
    quantile_cells,
    shares_around_ties,
)
from scorecheck.questions.calibration.shape import HosmerLemeshow
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import Tally

GROUPS = 10
_ENOUGH_GROUPS = 4  # down to this many, tied deciles are merged as other software merges them
LEAST_EXPECTED = 1.0  # in any group, for the chi-square distribution to hold (Cochran 1954)


@dataclass(frozen=True)
class SpiegelhalterTerm(Influence):
    """(y - p)(1 - 2p) in ``Rows.unit``: the part of a row's Brier score that calibration makes
    zero on average."""

    score: str

    def of(self, rows: Rows) -> Floats:
        probability = rows.probability(self.score)
        return (rows.event - probability) * (1 - 2 * probability) / rows.unit


@dataclass(frozen=True)
class SumSpiegelhalter(Pass[Floats]):
    """The sum of the terms, and of p(1 - p)(1 - 2p)^2, their variance under calibration."""

    score: str

    def run(self, rows: Rows) -> Floats:
        return spiegelhalter_sums(rows.probability(self.score), rows.event, rows.sum_w) / rows.unit


def decile_starts(tally: Tally) -> Ints:
    """The first cell of each group. Groups end at the distinct deciles, or around large ties."""
    sum_w, rows = tally.sum_w.sum(axis=0), tally.rows.sum(axis=0)
    if (shares := shares_around_ties(sum_w, rows, GROUPS, _ENOUGH_GROUPS)) is not None:
        ends = cells_at_shares(sum_w, shares)
    else:
        below, above = quantile_cells(sum_w, rows.sum(), GROUPS)
        # A decile that equals the lowest score is the first group's start, and ends none.
        ends = below[above > 0]
    return np.unique([0, *(ends[ends < len(tally) - 1] + 1)])


def hosmer_lemeshow(
    tally: Tally, expected: Floats, starts: Ints, weights: Weights, *, exact_deciles: bool
) -> HosmerLemeshow:
    """Over the groups that start at these cells. ``expected`` is each cell's events."""
    from scipy.special import chdtrc

    groups, expected = tally.merged(starts), np.add.reduceat(expected, starts)
    terms = [_term(groups, group, each, weights) for group, each in enumerate(expected)]
    statistic, fewest = sum(gap for gap, _ in terms), min(rarer for _, rarer in terms)
    fresh, fitted, reasons = float(chdtrc(len(groups), statistic)), math.nan, []
    if fewest < LEAST_EXPECTED:
        reasons.append(
            f"unreliable, because a group expects only {number(fewest)} of its rarer outcome"
        )
    unreliable = reasons[0] if reasons else None
    if len(groups) > 2:
        fitted = float(chdtrc(len(groups) - 2, statistic))
    else:
        reasons.append("p_value_fitted needs at least 3 groups")
    reason = "; ".join(reasons) or None
    return HosmerLemeshow(statistic, len(groups), fresh, fitted, exact_deciles, reason, unreliable)


def _term(groups: Tally, group: int, expected: float, weights: Weights) -> tuple[float, float]:
    """A group's part in the statistic, and the effective count that it expects of its rarer
    outcome. A group of certainties needs no approximation, so that count is infinite."""
    sum_w = float(groups.sum_w[:, group].sum())
    rate, predicted = float(groups.events[group] / sum_w), float(expected / sum_w)
    if not 0 < predicted < 1:
        return 0.0 if rate == round(predicted) else math.inf, math.inf
    sums = zip(groups.sum_w[:, group] / groups.unit, groups.square[:, group], strict=True)
    classes = [Part(float(total), float(square)) for total, square in sums]
    rows = independent_rows(*weights.across_classes(classes)) * weights.left_at(classes, predicted)
    gap = rows * without_rounding(rate - predicted, rate) ** 2 / (predicted * (1 - predicted))
    return gap, rows * min(predicted, 1 - predicted)
