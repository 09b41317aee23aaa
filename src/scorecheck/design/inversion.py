"""The p-value of a difference, as one minus the level at which its interval reaches zero."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, two_sided_p

# One estimate, with its limits at any confidence level.
Intervals: TypeAlias = Callable[[float], Estimate]

# Levels nearer than this to 0 or 1 have too few digits.
_LEAST_LEVEL, _MOST_LEVEL = 1e-3, 1 - 1e-10
_PRECISION = 1e-9
_MOST_STEPS = 60


def at_any_level(found: Estimate, df: float = math.inf) -> Intervals:
    """Limits at any level from those at one: each half-width scales with Student's quantile."""

    def at(level: float) -> Estimate:
        if found.level is None or level == found.level:
            return found
        factor = critical_value(level, df) / critical_value(found.level, df)
        low, high = (found.value + factor * (e - found.value) for e in (found.low, found.high))
        return replace(found, low=low, high=high, level=level)

    return at


def inverted_p(intervals: Intervals, level: float, df: float = math.inf) -> float:
    """The p-value that is below 1 - level exactly when that level's interval excludes zero. NaN
    without an interval.

    The search is over Student's critical value, in which a half-width is nearly linear. So it takes
    few steps, and for Student's interval it gives the classical p-value.
    """
    found = intervals(level)
    if found.level is None:
        return math.nan
    if not (size := abs(found.value)):
        return 1.0

    def room(each: Estimate) -> float:
        """Between zero and the nearer limit. Limits that vanish at a low level leave all of it."""
        return size if each.level is None else each.low if each.value > 0 else -each.high

    def room_at(critical: float) -> float:
        return room(intervals(1 - two_sided_p(critical, df))) / size

    ends = critical_value(_LEAST_LEVEL, df), critical_value(_MOST_LEVEL, df)
    p_value = two_sided_p(_root(room_at, critical_value(level, df), room(found) / size, ends), df)
    if room(found) > 0:
        return min(p_value, math.nextafter(1 - level, 0))
    return max(p_value, 1 - level)


def p_beyond(found: Estimate, mark: float, sign: int) -> float:
    """The two-sided p-value at which the interval, widened or narrowed, would reach the mark.
    It is 1 unless the value lies past the mark on the side of ``sign``."""
    gap = replace(found, value=found.value - mark, low=found.low - mark, high=found.high - mark)
    is_past = sign * gap.value > 1e-12 * abs(mark)
    if gap.level is None or not is_past or not math.isfinite(gap.low if sign > 0 else gap.high):
        return 1.0
    return inverted_p(at_any_level(gap), gap.level)


def _root(
    room: Callable[[float], float], at: float, left: float, ends: tuple[float, float]
) -> float:
    """Where a function that falls from about 1 at zero reaches 0, given its value at one place."""
    clear, reached = (0.0, 1.0), (math.inf, 0.0)
    side, stalled, straight = 0, 0, at / max(1 - left, _PRECISION)
    for _ in range(_MOST_STEPS):
        stalled = stalled + 1 if side == (side := 1 if left > 0 else -1) else 0
        last = clear if side > 0 else reached
        clear, reached = ((at, left), reached) if side > 0 else (clear, (at, left))
        # The secant through the last two points, or else through the two that bracket the root.
        other = last if stalled or math.isinf(reached[0]) else reached if side > 0 else clear
        slope = (left - other[1]) / (at - other[0])
        guess = at - left / slope if slope < 0 else math.inf
        if abs(guess - at) < _PRECISION * at or reached[0] - clear[0] < _PRECISION * at:
            return min(max(guess, clear[0]), reached[0])
        if side > 0 and at >= ends[1]:
            return at / max(1 - left, _PRECISION)
        if side < 0 and at <= ends[0]:  # only an interval that shrinks to nothing can still clear
            return straight if math.isclose(at / (1 - left), straight, rel_tol=1e-4) else 0.0
        if not clear[0] < guess < reached[0]:
            guess = min((clear[0] + reached[0]) / 2, 2 * at) if clear[0] else 0.0
        at = min(max(guess, ends[0]), ends[1])
        left = room(at)
    return at
