"""A range of probability bands, and its effective sample size under the design.

Every interval and test of a rate here is binomial, on an effective number of rows. That keeps the
skew of small counts, which a normal interval on the same variance would lose.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design import Design, design_of
from scorecheck.design.independent import Residuals
from scorecheck.design.influence import Influence, Probability
from scorecheck.design.proportions import ObservedShare, effective_rows, independent_rows
from scorecheck.design.unseen import Part, with_unseen_rows
from scorecheck.engine.planner import gather, given
from scorecheck.engine.view import View
from scorecheck.measures.band_sums import Banding, BandSums
from scorecheck.measures.expected import AllRows, all_rows
from scorecheck.measures.odds import whole_if_near
from scorecheck.reduce.tally import EVENT, NONEVENT

UNREACHED = "no follow-up in it reaches the horizon"
LOWER_BOUND = "a lower bound: most of these were never verified, and count as non-events"


@dataclass(frozen=True, eq=False)
class BandsUnderDesign:
    """Sums by band, with what the design adds. Under censoring they are of the known rows."""

    design: Design
    residuals: Residuals
    everyone: AllRows | None
    sums: BandSums

    @property
    def level(self) -> float:
        return self.design.view.level

    def between(self, low: float, high: float) -> "BandRange":
        first, stop = self.sums.edges.searchsorted((low, high)).tolist()
        return BandRange(self, first, stop)

    @cached_property
    def whole(self) -> "BandRange":
        return BandRange(self, 0, len(self.sums))


async def under_design(
    view: View, banding: Banding, probability: Influence | None = None
) -> Callable[[BandSums], BandsUnderDesign]:
    """A function from these bands' sums to ``BandsUnderDesign``. Any reading is shared with
    theirs."""
    design, bands = design_of(view), len(banding.edges) - 1
    probability = probability or Probability(banding.score)
    division = banding if bands > 1 else None
    residuals, everyone = await gather(
        design.residuals((None, probability), division, bands),
        all_rows(view, probability, division, bands) if view.censored else given(None),
    )
    return partial(BandsUnderDesign, design, residuals, everyone)


def single_valued(sums: BandSums) -> Bools:
    """The bands whose rows all have one probability, as far as their moments can show: just
    below 1, and where squares underflow, they cannot."""
    total, linear, quadratic = sums.squares.sum(axis=1)
    mean, square = (each / np.where(total > 0, total, np.nan) for each in (linear, quadratic))
    level = (square <= mean**2 * (1 + 1e-9)) & (mean > 1e-100) & (mean < 0.99)
    found: Bools = level | (mean == 0) | (mean == 1)
    return found


class BandRange:
    """A run of neighboring bands. Counts are sums of weights.

    Under censoring the rate is that of the rows with a known outcome, whose weight is ``known``,
    and the amounts are for all rows.
    """

    def __init__(
        self, banded: BandsUnderDesign, first: int, stop: int, level: float | None = None
    ) -> None:
        self.banded, self._bands = banded, slice(first, stop)
        self._level = level or banded.level
        self.sums = sums = banded.sums.between(first, stop)
        self.low, self.high = sums.edges.tolist()
        # As plain numbers by class, since a report of many parts has very many ranges.
        self._sums: list[list[float]] = sums.table[:5, :, 0].T.tolist()
        self.events: float = self._sums[EVENT][0]
        self.sum_w: float = self._sums[NONEVENT][0] + self.events
        self.expected: float = self._sums[NONEVENT][1] + self._sums[EVENT][1]
        self.known, self.rate = self.sum_w, self.events / (self.sum_w or math.nan)
        # A ratio whose square would overflow is none.
        self._has_ratio = self.events < 1e100 * self.expected
        self._factor = self.events / self.expected if self._has_ratio else math.nan
        self._is_whole = (first, stop) == (0, len(banded.sums))
        if banded.everyone:
            self.sum_w, self.expected = banded.everyone.sums[:, first:stop].sum(axis=1).tolist()
            self.events = self.rate * self.sum_w if self.sum_w else 0.0
        sum_w = self.sum_w or math.nan
        self.predicted = min(self.expected / sum_w, 1.0)
        self._weights = banded.residuals.weights
        self._classes = [Part(each[0] / sums.unit, each[2]) for each in self._sums]
        self.verified_share = max(1 - float(sums.unverified[0, 0]) / sum_w, 0.0)

    def at_level(self, level: float) -> "BandRange":
        """With the effective rows for a test at another level than the report's."""
        return BandRange(self.banded, self._bands.start, self._bands.stop, level)

    @property
    def one_value(self) -> bool:
        return bool(single_valued(self.sums)[0])

    @property
    def mostly_unverified(self) -> bool:
        return self.verified_share < 0.5 - 1e-12

    @cached_property
    def rows(self) -> float:
        """The effective rows for a test of the prediction; NaN if they lie in one cluster.

        The design acts on the gap between the rate and its prediction: sampled non-events make the
        prediction uncertain too, and clusters that differ as predicted cost nothing.
        """
        if not self.known:
            return math.nan
        left = self._weights.left_at(self._classes, self.predicted)
        if self.banded.design.simple or not self._has_ratio:
            return whole_if_near(self._effective_rows(self.rate, 0.0) * left)
        if self._apart:
            return whole_if_near(self._rows_of_ratio * left)
        return whole_if_near(self._rows_of_ratio / self._gain_of_plain_rows() * left)

    @property
    def _apart(self) -> bool:
        """Whether censoring makes the prediction a mean over other rows than the rate, so that it
        explains none of the rate's variance. All bands together have a variance of their own."""
        return bool(self.banded.everyone) and not self._is_whole

    @cached_property
    def _rows_of_ratio(self) -> float:
        if not self._has_ratio:
            return self._effective_rows(self.rate, 0.0)
        rows = self._effective_rows(0.0, self._factor)
        if self._apart:
            return min(rows / self._gain_of_plain_rows(), self._independent_rows)
        return rows

    @property
    def count(self) -> float:
        """The events among the effective rows."""
        return whole_if_near(self.rate * self.rows)

    @property
    def credited_count(self) -> float:
        """As ``count``, if the unverified rows held the events that the model expects of them."""
        credit = float(self.sums.unverified[1, 0]) * (self.rows / self.sum_w)
        return whole_if_near(self.count + credit)

    def observed(self) -> Estimate:
        if not self.known:
            return self._empty()
        return self._rate_on(self.rows_of_rate)

    @cached_property
    def rows_of_rate(self) -> float:
        """The effective rows of the event rate itself, whatever was predicted."""
        return self._effective_rows(self.rate, 0.0, predicted=False) if self.known else math.nan

    def ratio(self) -> Estimate:
        """Observed over expected. The variance leaves out the part that differences among the
        probabilities explain, which matters in a wide range."""
        if not self.known:
            return self._empty()
        if not self.predicted:
            reason = "every probability is 0, so no event is expected"
            return Estimate(math.inf if self.events else math.nan, reason=reason)
        ratio, rate = self.events / self.expected, self._rate_on(self._rows_of_ratio)
        low, high, se = (each / self.predicted for each in (rate.low, rate.high, rate.se))
        low, high = min(low, ratio), max(high, ratio)  # NaN stays NaN
        return Estimate(ratio, low, high, se, rate.level, rate.method, rate.reason)

    def _empty(self) -> Estimate:
        return undefined(UNREACHED if self.sum_w else "this band is empty")

    def _rate_on(self, rows: float) -> Estimate:
        counted = abs(rows - self.sum_w) < 1e-9 * self.sum_w
        found = self.banded.design.share_estimate(self.rate, rows, counted=counted)
        return (
            replace(found, reason=LOWER_BOUND) if self.mostly_unverified and found.level else found
        )

    def _effective_rows(self, constant: float, factor: float, *, predicted: bool = True) -> float:
        """For the summed residual: event - constant - factor * probability. Where all rows agree,
        a test may take clusters' rates to vary by as much as their ``predicted`` mean."""
        banded, sum_w, rows = self.banded, self.known / self.sums.unit, self._independent_rows
        if banded.design.simple and not factor:
            return rows
        factors = np.zeros((2, 2, 2, len(banded.sums)))
        factors[0, :, :, self._bands] = [[[-constant], [1 - constant]], [[-factor], [-factor]]]
        factors[1, 0, :, self._bands] = 1
        sums = self._residual_sums(constant, factor)
        found, cluster_count = banded.residuals.variance(sums, *factors / self.sums.unit)
        if factor and banded.everyone and self._is_whole:
            found = banded.everyone.variance
        cluster_weight = banded.residuals.cluster_weight(EVENT if self.rate == 0 else NONEVENT)
        if predicted and cluster_count:
            rarer = min(self.predicted, 1 - self.predicted)
            cluster_weight = sum_w / rows + sum_w / cluster_count.effective * rarer / (1 - rarer)
        binomial = float(self._residual_sums(self.rate, 0.0)[2].sum())
        share = ObservedShare(
            self.rate, sum_w, rows, binomial, cluster_weight, self._unseen_nonevents(factor)
        )
        return effective_rows(share, found, cluster_count, self._level)

    @cached_property
    def _independent_rows(self) -> float:
        return independent_rows(*self._weights.across_classes(self._classes))

    def _gain_of_plain_rows(self) -> float:
        """Σ(y - mean y)² / Σ(y - p O/E)² as for unweighted rows: the variance that p explains."""
        per_weight = [1 / each.typical if each.sum_w else 0.0 for each in self._classes]
        event = self.known / self.sums.unit / self._independent_rows
        binomial, net = (
            float(self._residual_sums(*terms)[2].clip(0) @ per_weight) + event
            for terms in ((self.rate, 0.0), (0.0, self._factor))
        )
        return float(binomial / net)

    def _unseen_nonevents(self, factor: float) -> float:
        """What heavy non-events with high probabilities would add to the variance, if the sample
        missed them. The events show where they lie: (1 - p) / p of them beside each."""
        if self._weights.unweighted or not (factor and self._sums[EVENT][3]):
            return 0.0
        sums, (_, linear, quadratic) = self.sums, self.sums.squares[:, :, 0]
        # Where non-events are no heavier than events, they are no more easily missed.
        possible = self._weights.possible(NONEVENT, self._classes)
        weight = max(possible - self._classes[EVENT].typical, 0.0)
        typical, seen = quadratic[1] / linear[1], factor**2 * quadratic[0]
        implied = weight * factor * (sums.expected[1, 0] / sums.unit) * (1 - typical)
        return float(with_unseen_rows(seen, implied, weight * min(factor * typical, 1)) - seen)

    def _residual_sums(self, constant: float, factor: float) -> Floats:
        """What ``SumByClass`` would give, in ``unit``."""
        by_class = [
            (
                (level * sum_w - factor * expected) / self.sums.unit,
                level * square - factor * linear,
                level * level * square - 2 * level * factor * linear + factor * factor * quadratic,
            )
            for level, (sum_w, expected, square, linear, quadratic) in zip(
                (-constant, 1 - constant), self._sums, strict=True
            )
        ]
        return np.array(by_class).T
