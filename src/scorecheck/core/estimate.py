"""A number with its uncertainty."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, SupportsFloat, TypeVar

from scorecheck.core.plain import unbox
from scorecheck.core.wording import UNDEFINED, count, decimal, number, percent

T = TypeVar("T")


def _on_values(
    operation: Callable[[float, float], T], *, swapped: bool = False
) -> Callable[["Estimate", SupportsFloat], T]:
    def method(self: "Estimate", other: SupportsFloat) -> Any:
        if not isinstance(other, Estimate | Real):
            return NotImplemented
        pair = (float(other), float(self)) if swapped else (float(self), float(other))
        return operation(*pair)

    return method


@dataclass(frozen=True, repr=False)
class Estimate:
    """A value with its confidence interval.

    It formats, rounds and orders as its value does. Arithmetic gives a bare float, since the
    interval of a sum or a difference needs the rows. Two are equal only if all their fields are.

    Attributes
    ----------
    value
        NaN if it is undefined.
    low, high, level
        The confidence limits, and their level.
    se
        The standard error.
    method
        How the limits were found.
    reason
        Why the value or its limits are undefined or in doubt.

    Examples
    --------
    >>> auc = Estimate(0.8, low=0.7, high=0.9, level=0.95)
    >>> auc, f"{auc:.0%}", auc > 0.75
    (Estimate(0.800, 95% interval 0.700 to 0.900), '80%', True)
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    se: float = math.nan
    level: float | None = None
    method: str | None = None
    reason: str | None = None

    def __post_init__(self) -> None:
        unbox(self)

    def __float__(self) -> float:
        return float(self.value)

    def item(self) -> float:
        """The value. This is how scikit-learn takes a number from what a scorer returns.

        Returns
        -------
        float
        """
        return float(self)

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __neg__(self) -> float:
        return -float(self)

    def __abs__(self) -> float:
        return abs(float(self))

    __lt__, __le__ = _on_values(operator.lt), _on_values(operator.le)
    __gt__, __ge__ = _on_values(operator.gt), _on_values(operator.ge)
    __add__ = __radd__ = _on_values(operator.add)
    __mul__ = __rmul__ = _on_values(operator.mul)
    __sub__, __rsub__ = _on_values(operator.sub), _on_values(operator.sub, swapped=True)
    __truediv__ = _on_values(operator.truediv)
    __rtruediv__ = _on_values(operator.truediv, swapped=True)

    def __repr__(self) -> str:
        if math.isnan(self.value):
            return f"Estimate(undefined: {self.reason})" if self.reason else "Estimate(undefined)"
        value, _, limits = with_interval(self).removesuffix(")").partition(" (")
        if math.isnan(self.low) or math.isnan(self.high):
            return f"Estimate({value}, no interval)"
        level = f"{self.level * 100:g}% " if self.level else ""
        return f"Estimate({value}, {level}interval {limits})"


def interval(estimate: Estimate, write: Callable[[float], str] = number) -> str:
    if math.isnan(estimate.low) or math.isnan(estimate.high):
        return "no interval"
    write = _fine_enough(estimate, write)
    return f"{write(estimate.low)} to {write(estimate.high)}"


class Ranged(str):
    """A value and then its interval, which starts at ``split_at``. A page sets the two apart."""

    split_at: int


def ranged(value: str, limits: str) -> Ranged:
    words = Ranged(f"{value} ({limits})")
    words.split_at = len(value) + 1
    return words


def marked(mark: str, cell: str) -> str:
    """A cell after a mark, such as a star. An interval stays one."""
    if not isinstance(cell, Ranged):
        return mark + cell
    words = Ranged(mark + cell)
    words.split_at = len(mark) + cell.split_at
    return words


def with_interval(estimate: Estimate, write: Callable[[float], str] = number) -> str:
    """Such as "0.812 (0.740 to 0.871)"."""
    if math.isnan(estimate.value):
        return UNDEFINED
    return ranged(_fine_enough(estimate, write)(estimate.value), interval(estimate, write))


def _fine_enough(estimate: Estimate, write: Callable[[float], str]) -> Callable[[float], str]:
    """A narrow interval gets more digits, or its two ends would read as certainty."""
    for writer in (number, decimal, percent):
        for more_digits in range(4) if write is writer else ():
            if writer(estimate.low, more_digits) != writer(estimate.high, more_digits):
                return partial(writer, more_digits=more_digits)
    return write


def rounded(found: Estimate, *, share: bool = False) -> str:
    """With no more digits than its interval bears out: "580,000 (460,000 to 730,000)", or for a
    ``share``, "61% (57% to 65%)"."""
    if not 0 < found.high - found.low < math.inf:
        return percent(found.value) if share else count(found.value)
    value, low, high = round_figures(found, share=share)
    return ranged(value, f"{low} to {high}")


def round_figures(found: Estimate, *, share: bool = False) -> list[str]:
    """The value and its limits. None reads as 0, or as a whole share or AUC, unless it is."""
    scale, unit = (100, "%") if share else (1, "")
    figures = [scale * each for each in (found.value, found.low, found.high)]
    width = figures[2] - figures[1]
    if not 0 < width < math.inf:
        return [(percent if share else count)(each / scale) for each in figures]
    places = -math.floor(math.log10(width / 6))
    places = max(places, 0) if share else places
    distances = [abs(each) for each in figures]
    distances += [scale - each for each in figures if figures[2] <= scale]
    if nearest := min(filter(None, distances), default=0):
        places = max(places, min(-math.floor(math.log10(nearest)), places + 2))
    return [f"{round(each, places) + 0.0:,.{max(places, 0)}f}{unit}" for each in figures]


def undefined(reason: str) -> Estimate:
    """An estimate that the data cannot give."""
    return Estimate(math.nan, reason=reason)


def rescaled(estimate: Estimate, factor: float, shift: float = 0.0) -> Estimate:
    """The estimate of factor * value + shift, for a positive factor."""
    value, low, high = (
        factor * each + shift for each in (estimate.value, estimate.low, estimate.high)
    )
    return replace(estimate, value=value, low=low, high=high, se=factor * estimate.se)
