"""One measure in parts that share no rows, and the contrasts between them.

Groups, periods, the two sides of a date and an earlier sample are all such parts. A contrast joins
their own intervals, which keeps their skew (MOVER), and allows for clusters that span them.

Some questions need another test. Each that makes several takes its share of the error rate from
``core.error_rate``.

- Slices and the order of grades are tested far out in the tail, where only Fisher's test on
  effective counts holds. A gap in a rate is a contrast of parts, with that test as a floor.
- Whether risk explains a gap, and the PSI, compare whole tables over bands of the score.
- Periods are too many, and too small, for intervals of their own. ``periods.changes`` scans the
  values and the covariance of ``Across`` for a date of change, as ``earlier.levels`` scans the
  saved estimates of many runs.
- Folds share their training rows, which no covariance of the tested rows shows, so
  ``measures.folds`` applies Nadeau and Bengio's correction.
- A grade is back-tested against its predicted rate, and a zone is only described.
  ``measures.strata`` gives the rates of both.
- Classes share their rows, so ``measures.macro`` adds up each row's influences.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.engine.planner import gather, gather_all, gather_by, given
from scorecheck.engine.view import View
from scorecheck.measures.measure import Linearization, Measure, Subject, estimate
from scorecheck.measures.paired import difference

# Of a contrast with the rest, since a few clusters can make any parts seem to move as one.
_LEAST_DESIGN_EFFECT = 0.1


@dataclass(frozen=True)
class Parts:
    """A measure's estimate in each part. Without a ``covariance`` they are independent. It may
    have any scale, since each estimate's own interval gives the width."""

    measure: Measure
    estimates: Sequence[Estimate]
    covariance: Floats | None = None

    def take(self, places: Sequence[int]) -> "Parts":
        covariance = None if self.covariance is None else self.covariance[np.ix_(places, places)]
        return replace(self, estimates=[self.estimates[e] for e in places], covariance=covariance)

    def difference(self, view: View, own: int = 0, baseline: int = 1) -> Estimate:
        """One part minus another, at the level of their intervals."""
        first, second, shared = self.estimates[own], self.estimates[baseline], 0.0
        if (products := self.covariance) is not None:
            scale = math.sqrt(products[own, own] * products[baseline, baseline])
            shared = products[own, baseline] / scale * first.se * second.se if scale else 0.0
        variance = max(first.se**2 + second.se**2 - 2 * shared, 0.0)
        return difference(view, self.measure, first, second, variance, level=first.level)

    def against_rest(self, shares: Floats) -> tuple[Floats, Floats]:
        """For each part, the mean of the others by ``shares``, and the gap to it in half-widths
        of its interval, which excludes zero where that is above 1."""
        value, low, high = np.array([(e.value, e.low, e.high) for e in self.estimates]).T
        below, above, rest = value - low, high - value, np.maximum(1 - shares, 1e-300)
        others = _without_each(shares * value) / rest
        their_below, their_above = (_norm_without_each(shares * e) / rest for e in (below, above))
        half_width = np.where(
            value > others, np.hypot(below, their_above), np.hypot(above, their_below)
        )
        if self.covariance is not None:
            contrasts = (np.eye(len(shares)) - shares) / rest[:, None]
            least = _LEAST_DESIGN_EFFECT * self.covariance.diagonal()
            half_width *= np.sqrt(design_effects(contrasts, self.covariance, least))
        return others, np.round(np.abs(value - others) / half_width, 9)


def _norm_without_each(terms: Floats) -> Floats:
    unit = float(terms.max(initial=1.0, where=np.isfinite(terms)))  # squares could overflow
    return np.sqrt(_without_each(np.square(terms / unit))) * unit


def _without_each(terms: Floats) -> Floats:
    sums: Floats = np.maximum(terms.sum() - terms, 0)
    return sums


def design_effects(contrasts: Floats, covariance: Floats, least: Floats) -> Floats:
    """The variance of each row's weighted sum of the parts, over what it would be if they were
    independent. Their covariance never takes it below that of independent parts whose variances
    are ``least``."""
    squares = np.square(contrasts)
    independent = squares @ covariance.diagonal()
    actual = ((contrasts @ covariance) * contrasts).sum(axis=1)
    actual = np.maximum(actual, np.minimum(squares @ least, independent))
    varies = (actual > 0) & (independent > 0)
    return np.asarray(np.divide(actual, independent, out=np.ones(len(actual)), where=varies))


@dataclass(frozen=True)
class Across:
    """A measure linearized in the parts in which it is defined. Intervals and the covariance can
    each cost a reading, and are computed only when asked for."""

    measure: Measure
    subject: Subject
    views: dict[str, View]
    linearized: list[Linearization]

    @property
    def values(self) -> Floats:
        return np.array([each.value for each in self.linearized])

    @property
    def shares(self) -> Floats:
        """What each part counts in their mean."""
        sizes = np.array([each.size for each in self.linearized])
        return np.asarray(sizes / sizes.sum())

    async def covariance(self, mean: float | None = None) -> Floats:
        """Of the values, which clusters that span parts tie together. With ``mean``, as it would
        be if that were the truth in every part."""
        views = list(self.views.values())
        influences = [[e.about(e.value if mean is None else mean)] for e in self.linearized]
        return await design_of(views[0]).covariance(list(zip(views, influences, strict=True)))

    async def variances(self, mean: float) -> Floats:
        """The diagonal of that, which is all of it where rows are independent."""
        parts = zip(self.views.values(), self.linearized, strict=True)
        found = await gather_all(design_of(v).covariance([(v, [e.about(mean)])]) for v, e in parts)
        return np.array([each.item() for each in found])

    async def estimated(self, *, independent: bool = False) -> Parts:
        estimates, covariance = await gather(
            gather_all(estimate(e, self.measure, self.subject) for e in self.views.values()),
            given(None) if independent else self.covariance(),
        )
        return Parts(self.measure, estimates, covariance)


async def across(views: Mapping[str, View], measure: Measure, subject: Subject) -> Across:
    found = await gather_by({name: measure.linearize(e, subject) for name, e in views.items()})
    defined = {name: each for name, each in found.items() if not isinstance(each, str)}
    total = sum(each.size for each in defined.values())
    # A part with next to nothing in its denominator would overflow the others' squares.
    kept = {name: each for name, each in defined.items() if each.size > 1e-12 * total}
    return Across(measure, subject, {name: views[name] for name in kept}, list(kept.values()))
