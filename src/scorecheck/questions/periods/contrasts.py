"""The shapes that a change over periods can have, each as a family of contrasts."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints


@dataclass(frozen=True)
class Series:
    """A measure in two or more periods, in time order.

    ``shares`` are positive, add up to 1 and weigh the periods. ``products`` holds the sums, over
    independent units, of the product of a unit's parts in ``share * (value - mean)`` of two
    periods. Unless clusters span periods it is diagonal, and may be given as a vector. ``units``
    is their effective number. ``times`` are the periods' places in the calendar, where some are
    left out.
    """

    values: Floats
    shares: Floats
    products: Floats
    units: float = math.inf
    times: Array | None = None

    @cached_property
    def _running(self) -> Floats:
        running = np.zeros(np.add(self.products.shape, 1))
        np.cumsum(self.products, axis=1, out=running[1:, 1:])
        return np.cumsum(running, axis=0, out=running)

    def variances(self, ranges: Ints) -> Floats:
        """a' P a, where a is 1 - f inside a range that holds the share f, and -f outside."""
        size = _sums(self.shares, ranges)
        if self.products.ndim == 1:
            within = across = _sums(self.products, ranges)
            total = self.products.sum()
        else:
            running, (start, stop) = self._running, ranges.T
            within = running[stop, stop] - 2 * running[start, stop] + running[start, start]
            across, total = running[stop, -1] - running[start, -1], running[-1, -1]
        variances: Floats = np.maximum(within - 2 * size * across + size**2 * total, 0)
        return variances

    @cached_property
    def common_variance(self) -> float:
        """Of the mean of all periods, as each period's gap to the others suggests it."""
        singles = np.arange(len(self.shares))[:, None] + np.arange(2)
        return float(self.variances(singles).sum() / (self.shares * (1 - self.shares)).sum())


@dataclass(frozen=True)
class Contrasts(ABC):
    """Each is sum(a * share * value) / balance, where a is centered and balance is the sum of
    share * a^2: the slope of a weighted regression of the values on a."""

    series: Series

    @abstractmethod
    def sums(self, centered: Floats) -> Floats:
        """Each contrast's sum of a times these amounts, which add up to 0 along the first axis."""

    @property
    @abstractmethod
    def balance(self) -> Floats: ...

    @property
    @abstractmethod
    def own_variances(self) -> Floats:
        """a' P a."""

    def of(self, values: Floats) -> Floats:
        shares = self.series.shares
        return self.sums(shares * (values - shares @ values)) / self.balance

    @cached_property
    def differences(self) -> Floats:
        return self.of(self.series.values)

    @cached_property
    def errors(self) -> Floats:
        """From the larger of a contrast's own variance and the one that all periods suggest.

        Events are few and their influence is skewed, so either variance alone is too small in one
        of the two directions: the own when no odd event fell in, the common when one did.
        """
        common = self.series.common_variance * self.balance
        errors: Floats = np.sqrt(np.maximum(self.own_variances, common)) / self.balance
        return errors

    @cached_property
    def statistics(self) -> Floats:
        return self.differences / self.errors


@dataclass(frozen=True)
class PeriodRanges(Contrasts):
    """Some consecutive periods minus all the others."""

    ends: Ints  # (start, stop) in each row

    def sums(self, centered: Floats) -> Floats:
        return _sums(centered, self.ends)

    @cached_property
    def sizes(self) -> Floats:
        return _sums(self.series.shares, self.ends)

    @cached_property
    def balance(self) -> Floats:
        balance: Floats = np.maximum(self.sizes * (1 - self.sizes), 1e-15)
        return balance

    @property
    def own_variances(self) -> Floats:
        return self.series.variances(self.ends)


class Trend(Contrasts):
    """The last period minus the first, on a straight line through all."""

    @cached_property
    def places(self) -> Floats:
        """Centered, with the first and the last 1 apart."""
        series = self.series
        times = np.arange(len(series.shares)) if series.times is None else series.times
        places: Floats = (times - times[0]) / (times[-1] - times[0])
        return places - float(series.shares @ places)

    def sums(self, centered: Floats) -> Floats:
        return self.places[None] @ centered

    @cached_property
    def balance(self) -> Floats:
        return self.sums(self.series.shares * self.places)

    @property
    def own_variances(self) -> Floats:
        products = self.series.products
        return self.sums(products * self.places if products.ndim == 1 else products @ self.places)


def tails(series: Series) -> PeriodRanges:
    count = len(series.values)
    return PeriodRanges(series, np.array([(start, count) for start in range(1, count)]))


def runs(series: Series) -> PeriodRanges:
    """Every single period, and a grid of longer runs that comes close to any other."""
    count = len(series.values)
    lengths = sorted({base << power for base in (1, 3) for power in range(count.bit_length())})
    ends = [
        (start, start + length)
        for length in lengths
        if length <= count / 2
        for start in range(1, count - length, max(1, length // 4))
    ]
    return PeriodRanges(series, np.array([(0, 1), *ends]))


def _sums(values: Array, ranges: Ints) -> Floats:
    """Each range's sum along the first axis."""
    running = np.zeros((len(values) + 1, *values.shape[1:]), values.dtype)
    np.cumsum(values, axis=0, out=running[1:])
    sums: Floats = running[ranges[:, 1]]
    sums -= running[ranges[:, 0]]
    return sums
