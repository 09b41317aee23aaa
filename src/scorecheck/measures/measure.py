"""A measure: its range and direction, its influence, and the rule for its interval."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar, Literal, NamedTuple

from scorecheck.core.estimate import Estimate
from scorecheck.design.influence import CellInfluence, Influence
from scorecheck.design.inversion import Intervals, at_any_level
from scorecheck.design.variance import Variance
from scorecheck.engine.view import View
from scorecheck.reduce.totals import ClassTotals


class Subject(NamedTuple):
    """What is measured. The threshold is in the user's terms, and None flags nobody."""

    score: str
    threshold: float | None = None


@dataclass(frozen=True)
class Linearization:
    """A statistic's value and its influence function.

    ``about(mean)`` is the influence centered on the mean of several parts, so that a part with one
    event still has a variance, and ``size`` is this part's weight in that mean. ``at_stake`` is how
    far the value could move if all non-events, or all events, were scored otherwise.
    """

    value: float
    about: Callable[[float], Influence]
    size: float
    at_stake: tuple[float, float] = (0.0, 0.0)

    @property
    def influence(self) -> Influence:
        return self.about(self.value)

    @staticmethod
    def of_both_classes(
        value: float, influence: CellInfluence, totals: ClassTotals
    ) -> "Linearization":
        """The distance to a mean is assigned to the rarer class, which carries most of the
        variance. The size is W₁W₀ / (W₁ + W₀), from each class's sum of weights. Effective sizes
        would favor the parts that drew no heavy, low-scoring event, and those have the highest
        AUCs."""
        rarer = int(totals.events.effective_rows <= totals.nonevents.effective_rows * (1 + 1e-9))

        def about(mean: float) -> CellInfluence:
            if mean == value:
                return influence
            table = influence.table.copy()
            table[rarer] += (value - mean) / influence.tally.sum_w[rarer].sum()
            return replace(influence, table=table)

        return Linearization(
            value, about, totals.events.sum_w * (totals.nonevents.sum_w / totals.sum_w)
        )


@dataclass(frozen=True)
class Measure(ABC):
    """``key`` is its name in the JSON. ``best`` is where a perfect model stands, and the margin of
    a comparison is a share of the baseline's value where ``relative``."""

    key: str
    title: str
    _: KW_ONLY
    bounds: tuple[float, float] = (0.0, 1.0)
    best: Literal["highest", "lowest"] | float = "highest"
    relative: bool = False

    needs_threshold: ClassVar[bool] = False
    # A difference joins the two intervals, to keep their skew, or else is Student's. That of
    # "fits" is Student's, and under weights no narrower than the joined one.
    pairing: ClassVar[Literal["placements", "counts", "fits", "student"]] = "student"

    @abstractmethod
    async def linearize(self, view: View, subject: Subject) -> Linearization | str:
        """Text is the reason why the measure is undefined."""

    @abstractmethod
    async def interval(self, view: View, subject: Subject) -> Estimate:
        """For the scores as they were counted, after any rounding."""

    async def intervals(
        self, view: View, subject: Subject, joint: Variance | None = None
    ) -> Intervals:
        """The interval at any level. ``joint`` is the variance of a difference that it is part
        of."""
        return at_any_level(await self.interval(view, subject))

    async def slack(self, view: View, subject: Subject) -> float:
        """A bound on the error from rounding the scores."""
        return 0.0

    def classical(self, view: View) -> str | None:
        """The name of the normal interval that the options ask for in place of ours."""
        return None


async def estimate(view: View, measure: Measure, subject: Subject) -> Estimate:
    found = await measure.interval(view, subject)
    return within(found, measure.bounds, await measure.slack(view, subject))


def within(found: Estimate, bounds: tuple[float, float], slack: float = 0.0) -> Estimate:
    """With its limits moved out by ``slack``, and cut at the bounds. NaN stays NaN."""
    low, high = max(found.low - slack, bounds[0]), min(found.high + slack, bounds[1])
    if found.level is None or (low, high) == (found.low, found.high):
        return found
    return replace(found, low=min(low, found.value), high=max(high, found.value))
