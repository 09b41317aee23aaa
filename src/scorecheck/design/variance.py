"""The linearization variance of a statistic, from its weighted influence summed by unit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design.unseen import Weights

ROUNDING = 1e-10  # a cluster's total below this share of √Σ(wz)² is rounding error


@dataclass(frozen=True)
class Variance:
    """The sums behind a variance, over m units. A unit's total t = Σwz is t₀ + t₁, the sums over
    its non-events and its events."""

    squares: tuple[float, float]  # Σt₀² and Σt₁²
    of_rows: tuple[float, float]  # the same, with each row as its own unit
    total: float  # Σt
    class_units: tuple[int, int]  # m₀ and m₁, the units that hold each class
    units: int  # m
    cross: float = 0.0  # Σt₀t₁, which is 0 unless the units are clusters
    active: float = math.inf  # clusters whose t is not 0
    concentration: float = 0.0  # Σs², where s is a cluster's share of the variance
    skew: float = 0.0  # the skewness of Σt

    @property
    def sum_of_squares(self) -> float:
        return max(self.squares[0] + self.squares[1] + 2 * self.cross, 0.0) if self.active else 0.0

    @property
    def sandwich(self) -> float:
        """The sandwich variance, m / (m - 1) Σ(t - mean t)². NaN with one unit."""
        centered = self.sum_of_squares - self.total**2 / self.units
        return centered * (centered > 1e-13 * self.sum_of_squares) * _correction(self.units) + 0.0

    @property
    def two_sample(self) -> float:
        """DeLong's or Obuchowski's variance, for a statistic that ignores the event rate:
        c(m₀) Σt₀² + c(m₁) Σt₁² + 2 c(m) Σt₀t₁, with c(m) = m / (m - 1). NaN unless two units hold
        each class."""
        within = sum(
            s * _correction(n) for s, n in zip(self.squares, self.class_units, strict=True)
        )
        variance = within + 2 * self.cross * _correction(self.units)
        return 0.0 if variance < 1e-13 * within else variance

    @property
    def df(self) -> float:
        """Satterthwaite's degrees of freedom, 2 / (Σs² - 1 / m), and fewer than ``active``."""
        unevenness = self.concentration - 1 / self.units
        return min(2 / unevenness if unevenness > 0 else math.inf, max(self.active - 1, 1.0))

    @property
    def design_effects(self) -> list[float]:
        """For each class, the cluster-robust variance over the variance under independence. At
        least 1, and infinite where it cannot be estimated."""
        classes = zip(self.squares, self.of_rows, self.class_units, strict=True)
        return [
            max(units * _correction(count) / rows, 1.0) if rows and count > 1 else math.inf
            for units, rows, count in classes
        ]

    def without_rounding(self, size: float) -> "Variance":
        """For a difference between values of this size: drop a class whose influence is only
        rounding error, which would otherwise give a spurious design effect."""
        kept = [each > (1e-13 * size) ** 2 for each in self.of_rows]
        if all(kept):
            return self
        if not any(kept):
            active = math.inf if math.isinf(self.active) else 0
            return Variance(
                (0.0, 0.0), (0.0, 0.0), 0.0, self.class_units, self.units, active=active
            )
        squares, of_rows = (
            (nonevents * kept[0], events * kept[1])
            for nonevents, events in (self.squares, self.of_rows)
        )
        return replace(self, squares=squares, of_rows=of_rows, cross=0.0)

    def among(self, clusters: int) -> "Variance":
        """With m set to the clusters that hold the rows of interest, and no centering."""
        units = int(max(clusters, self.active))
        return replace(self, total=0.0, units=units, active=units)


def _correction(units: int) -> float:
    return units / (units - 1) if units > 1 else math.nan


def variance_by_row(sums: Floats, weights: Weights) -> Variance:
    """The variance for independent rows, from ``class_sums``. Where a stated prevalence fixes the
    class totals, z is centered within each class."""
    totals, linear, squares = sums.tolist()
    for side, part in enumerate(weights.classes if weights.fixed else ()):
        mean = totals[side] / part.sum_w
        left = squares[side] - 2 * mean * linear[side] + mean**2 * part.square
        totals[side], squares[side] = 0.0, left * (left > 1e-13 * squares[side])
    both = max(squares[0], 0.0), max(squares[1], 0.0)
    class_units = int(weights.classes[0].rows), int(weights.classes[1].rows)
    # Subsampling makes the number of rows random too, so Σt is centered on the rows before it.
    kept = sum(class_units) * min(weights.lightest) / sum(each.sum_w for each in weights.classes)
    return Variance(
        both, both, sum(totals) * math.sqrt(min(kept, 1.0)), class_units, sum(class_units)
    )


class Unlisted(NamedTuple):
    """Sums over the clusters that are not stored one by one: Σt₀², Σt₁², Σt₀t₁, Σt, Σt³ and Σt⁴.
    Where the last two are unknown, ``alike`` equal clusters are taken to share Σt²."""

    units: int = 0
    first: float = 0.0
    second: float = 0.0
    cross: float = 0.0
    total: float = 0.0
    third: float = 0.0
    fourth: float = 0.0
    active: int = 0
    alike: float = 0.0

    @property
    def square(self) -> float:
        return max(self.first + self.second + 2 * self.cross, 0.0)

    def about(self, mean: float) -> tuple[float, float]:
        """Σ(t - mean)², and the concentration Σ(t - mean)⁴ / (Σ(t - mean)²)²."""
        square = self.square - 2 * mean * self.total + self.units * mean * mean
        if square <= 1e-13 * self.square:
            return 0.0, 0.0
        fourth = _polynomial(
            -mean, self.units, 4 * self.total, 6 * self.square, 4 * self.third, self.fourth
        )
        found = 1 / self.alike if self.alike else fourth / square / square
        return square, min(max(found, 1 / self.units), 1.0) if math.isfinite(found) else 0.0

    def third_about(self, mean: float) -> float:
        """Σ(t - mean)³, or 0 where it is unknown."""
        if self.alike or not self.units:
            return 0.0
        return _polynomial(-mean, self.units, 3 * self.total, 3 * self.square, self.third)


def _polynomial(x: float, *from_highest: float) -> float:
    """In Python's floats, which overflow without a warning."""
    return reduce(lambda value, term: value * float(x) + float(term), from_highest, 0.0)


class ByCluster(NamedTuple):
    """Each cluster's t₀ and t₁ in ``listed``, shaped (2, clusters), and the sums of the rest."""

    listed: Floats
    unlisted: Unlisted

    def variance(self, rows: Variance, norm: float, class_units: Sequence[int]) -> Variance:
        """``rows`` is the same influence's variance under independence, and ``norm`` is √Σ(wz)²
        before any centering."""
        floor, rest = ROUNDING * norm, self.unlisted
        parts = self.listed * (np.abs(self.listed) > floor)
        totals = parts.sum(axis=0)
        totals *= np.abs(totals) > floor
        if rest.first + rest.second <= floor * floor:
            rest = Unlisted(rest.units)
        units, total = len(totals) + rest.units, float(totals.sum()) + rest.total
        squares, gaps = np.square(parts).sum(axis=1), totals - total / units
        unlisted_square, among_them = rest.about(total / units) if rest.units else (0.0, 0.0)
        largest, concentration = max(np.abs(gaps).max(initial=0), math.sqrt(unlisted_square)), 0.0
        skew = 0.0
        if floor < largest < math.inf:
            shares, others = np.square(gaps / largest), unlisted_square / largest / largest
            fourth = np.square(shares).sum() + others**2 * among_them
            concentration = float(fourth / (shares.sum() + others) ** 2)
            others_third = rest.third_about(total / units) / largest / largest / largest
            third = shares @ (gaps / largest) + others_third
            skew = float(third / (shares.sum() + others) ** 1.5)
        return Variance(
            (float(squares[0] + rest.first), float(squares[1] + rest.second)),
            rows.squares,
            total,
            (int(class_units[0]), int(class_units[1])),
            units,
            float((parts[0] * parts[1]).sum() + rest.cross),
            int(np.count_nonzero(totals)) + rest.active,
            concentration,
            skew if math.isfinite(skew) else 0.0,
        )
