"""Measures of the confusion matrix: a share of its counts, or any formula of them."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from numbers import Real

import numpy as np

from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design import design_of
from scorecheck.design.counts import FN, FP, TN, TP, Matrix, interval_of_counts
from scorecheck.design.inversion import Intervals, at_any_level
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.errors import InputError
from scorecheck.measures.measure import Linearization, Measure, Subject, within
from scorecheck.measures.odds import without_rounding
from scorecheck.reduce.tally import Tally

_STEP = 1e-4  # of a count, for a central difference
_NOT_FINITE_NEARBY = "it is not finite near these counts, so it has no interval"
_OUT_OF_DOMAIN = ("math domain", "expected a")  # how math.log and math.sqrt refuse a number


async def matrix_from(view: View, tally: Tally, first: int) -> Matrix:
    """When a cell and all above it are flagged; ``len(tally)`` flags nobody."""
    return await design_of(view).matrix(tally, (np.arange(len(tally)) >= first).astype(np.float64))


async def matrix_at(view: View, score: str, threshold: float | None) -> Matrix:
    axis, design = view.axis(score), design_of(view)
    tally, _ = await gather(
        design.counted(score, axis.cuts([threshold])), design.unseen_event(score)
    )
    return await matrix_from(view, tally, tally.first_flagged(axis.cut(threshold)))


@dataclass(frozen=True)
class OfCounts(Measure):
    """``if_undefined`` is the reason to give where the counts leave it undefined."""

    _: KW_ONLY
    if_undefined: str = "it is not finite at these counts"

    needs_threshold = True
    pairing = "counts"

    @abstractmethod
    def slopes(self, matrix: Matrix) -> tuple[float, list[float]]:
        """The value and its derivatives by the four counts, NaN where they are undefined."""

    @abstractmethod
    async def at_any_level(self, view: View, matrix: Matrix) -> Intervals: ...

    async def of(self, view: View, matrix: Matrix) -> Estimate:
        return (await self.at_any_level(view, matrix))(view.level)

    async def matrix(self, view: View, subject: Subject) -> Matrix:
        return await matrix_at(view, *subject)

    async def interval(self, view: View, subject: Subject) -> Estimate:
        return await self.of(view, await self.matrix(view, subject))

    async def intervals(
        self, view: View, subject: Subject, joint: Variance | None = None
    ) -> Intervals:
        return await self.at_any_level(view, await self.matrix(view, subject))

    async def linearize(self, view: View, subject: Subject) -> Linearization | str:
        matrix = await self.matrix(view, subject)
        value, slopes = self.slopes(matrix)
        if not math.isfinite(value + sum(slopes)):
            return self.if_undefined
        nonevents, events = (each.sum_w for each in matrix.weights.classes)
        at_stake = abs(slopes[FP] - slopes[TN]) * nonevents, abs(slopes[TP] - slopes[FN]) * events
        return replace(await self._linearize(view, matrix, value, slopes), at_stake=at_stake)

    async def _linearize(
        self, view: View, matrix: Matrix, value: float, slopes: list[float]
    ) -> Linearization:
        return Linearization.of_both_classes(value, matrix.influence(slopes), await view.totals())


@dataclass(frozen=True)
class Proportion(OfCounts):
    """hits / (hits + misses), with Wilson's or exact limits on the effective sample size."""

    hits: tuple[int, ...]
    misses: tuple[int, ...]

    def _sides(self, matrix: Matrix) -> tuple[float, float]:
        """The hits, and the hits and misses together."""
        hit, miss = (sum(matrix.parts[i].sum_w for i in side) for side in (self.hits, self.misses))
        return hit, hit + miss

    def slopes(self, matrix: Matrix, mean: float | None = None) -> tuple[float, list[float]]:
        hit, total = self._sides(matrix)
        total = total or math.nan
        mean = hit / total if mean is None else mean
        members = self.hits + self.misses
        return hit / total, [((i in self.hits) - mean * (i in members)) / total for i in range(4)]

    async def at_any_level(self, view: View, matrix: Matrix) -> Intervals:
        if not self._sides(matrix)[1]:
            return at_any_level(undefined(self.if_undefined))
        return await design_of(view).shares(matrix, self.hits, self.misses)

    async def _linearize(
        self, view: View, matrix: Matrix, value: float, slopes: list[float]
    ) -> Linearization:
        size = self._sides(matrix)[1]
        return Linearization(
            value, lambda mean: matrix.influence(self.slopes(matrix, mean)[1]), size
        )


class EventRate(Proportion):
    needs_threshold = False

    async def matrix(self, view: View, subject: Subject) -> Matrix:
        return await matrix_from(view, (await design_of(view).counted(subject.score)).merged([]), 0)


@dataclass(frozen=True)
class Formula(OfCounts):
    """Any function of (tp, fp, fn, tn). A ``ratio`` has its limits joined on the log scale, and a
    ``total`` is given the counts of the population, where the others need only their shares."""

    formula: Callable[[float, float, float, float], float]
    _: KW_ONLY
    ratio: bool = False
    total: bool = False

    def _at(self, matrix: Matrix, moved: int = 0, step: float = 0.0) -> float:
        counts = [each.sum_w for each in matrix.parts]
        counts[moved] += step
        if self.total:
            counts = [each * matrix.tally.unit for each in counts]
        try:
            found = self.formula(*counts)
        except ArithmeticError:
            return math.nan
        return float(found) if math.isfinite(found) else math.nan

    def slopes(self, matrix: Matrix) -> tuple[float, list[float]]:
        value, slopes = self._at(matrix), []
        for position, count in enumerate(matrix.counts):
            down, up = _STEP * count.sum_w, _STEP * (count.sum_w or count.step)
            rise = self._at(matrix, position, up) - self._at(matrix, position, -down)
            slopes.append(without_rounding(rise, abs(value)) / (up + down))
        return value, slopes

    async def at_any_level(self, view: View, matrix: Matrix) -> Intervals:
        value, slopes = self.slopes(matrix)
        if math.isnan(value):
            return at_any_level(undefined(self.if_undefined))
        if math.isnan(sum(slopes)):
            return at_any_level(Estimate(value, reason=_NOT_FINITE_NEARBY))
        variance = await design_of(view).variance(matrix.influence(slopes))
        return partial(self._limits, matrix, value, slopes, variance)

    def _limits(
        self, matrix: Matrix, value: float, slopes: list[float], variance: Variance, level: float
    ) -> Estimate:
        logarithmic, changes = self.ratio and value > 0, []

        def change(position: int, step: float) -> float:
            moved = self._at(matrix, position, step)
            changes.append(math.log(moved / value) if logarithmic else moved - value)
            return changes[-1]

        found = interval_of_counts(value, change, slopes, matrix, variance, level)
        if math.isnan(sum(changes)):
            return Estimate(value, reason=_NOT_FINITE_NEARBY)
        if logarithmic:
            low, high = (value * math.exp(min(e - value, 700)) for e in (found.low, found.high))
            found = replace(found, low=low, high=high)
        return within(found, self.bounds)


def of_user(function: Callable[[float, float, float, float], float]) -> Formula:
    """The user's own measure, of which more is taken to be better."""
    name = getattr(function, "__name__", type(function).__name__).strip("<>")

    def checked(*counts: float) -> float:
        call = f"{name}({', '.join(f'{each:g}' for each in counts)})"
        try:
            with np.errstate(all="ignore"):
                found = function(*counts)
        except Exception as error:
            if isinstance(error, ArithmeticError) or str(error).startswith(_OUT_OF_DOMAIN):
                return math.nan
            raise InputError(
                f"The measure failed: {call} raised {type(error).__name__}: {error}. It is called "
                "with four numbers, tp, fp, fn and tn, at and near the counts."
            ) from error
        if isinstance(found, complex):  # Python's root of a negative number
            return math.nan
        if not isinstance(found, Real | np.bool_):
            raise InputError(f"A measure must return one number, and {call} gave {found!r}.")
        return float(found)

    return Formula(name, name, checked, bounds=(-math.inf, math.inf), relative=True, total=True)
