"""One measure over parts of the rows that share none: groups, periods, two sides of a date."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.engine.planner import gather, gather_by
from scorecheck.engine.view import View
from scorecheck.measures.measure import Linearization, Measure, Subject, estimate
from scorecheck.measures.paired import difference


@dataclass(frozen=True)
class Across:
    """The parts in which the measure is defined."""

    measure: Measure
    subject: Subject
    parts: dict[str, View]
    linearized: list[Linearization]

    @property
    def values(self) -> Floats:
        return np.array([each.value for each in self.linearized])

    @property
    def shares(self) -> Floats:
        """What each part counts in their mean."""
        sizes = np.array([each.size for each in self.linearized])
        return np.asarray(sizes / sizes.sum())

    async def estimates(self) -> dict[str, Estimate]:
        asked = {name: estimate(e, self.measure, self.subject) for name, e in self.parts.items()}
        return await gather_by(asked)

    async def covariance(self, mean: float | None = None) -> Floats:
        """Of the values, which clusters that span parts tie together. With ``mean``, as it would
        be if that were the truth in every part."""
        views = list(self.parts.values())
        influences = [[e.about(e.value if mean is None else mean)] for e in self.linearized]
        return await design_of(views[0]).covariance(list(zip(views, influences, strict=True)))

    async def differences(self, baseline: str) -> dict[str, Estimate]:
        """Each other part minus the baseline."""
        found, products = await gather(self.estimates(), self.covariance())
        base, gaps = list(found).index(baseline), {}
        for position, (name, own) in enumerate(found.items()):
            scale = math.sqrt(products[position, position] * products[base, base])
            shared = products[position, base] / scale * own.se * found[baseline].se if scale else 0
            variance = max(own.se**2 + found[baseline].se ** 2 - 2 * shared, 0.0)
            gaps[name] = difference(self.parts[name], self.measure, own, found[baseline], variance)
        return {name: each for name, each in gaps.items() if name != baseline}


async def across(parts: Mapping[str, View], measure: Measure, subject: Subject) -> Across:
    found = await gather_by(
        {name: measure.linearize(each, subject) for name, each in parts.items()}
    )
    defined = {name: each for name, each in found.items() if not isinstance(each, str)}
    total = sum(each.size for each in defined.values())
    # A part with next to nothing in its denominator would overflow the others' squares.
    kept = {name: each for name, each in defined.items() if each.size > 1e-12 * total}
    return Across(measure, subject, {name: parts[name] for name in kept}, list(kept.values()))
