"""How many more events would settle a difference whose range holds zero."""

import math
from statistics import NormalDist

from scorecheck.core.estimate import Estimate

_MOST_GROWTH = 100
_LEAST_GROWTH = 1.2
_POWER = 0.8  # as in a plan


def more_events(difference: Estimate, events: float) -> str:
    """A range shrinks with the square root of the events."""
    value = difference.value
    doubt = value - difference.low if value > 0 else difference.high - value
    if not doubt > 0:
        return "Run it again on more events."
    if doubt**2 > _MOST_GROWTH * value**2:
        return "The difference is too small for more data to settle, so decide on other grounds."
    growth = max((doubt / value) ** 2, _LEAST_GROWTH)
    more = float(f"{max(events * (growth - 1), 10):.1g}")
    return f"About {more:,.0f} more events would settle it, if the figures stay as they are."


def growth_to_show(lead: Estimate, least: float, level: float) -> float:
    """How many times the data it takes to tell a lead of this size, or of ``least``, from zero.
    The standard error is read from the interval, so that it allows for the design."""
    z, size = NormalDist().inv_cdf((1 + level) / 2), max(abs(lead.value), least)
    se = (lead.high - lead.low) / (2 * z)
    if not (0 < se < math.inf and size > 0):
        return math.nan
    return ((z + NormalDist().inv_cdf(_POWER)) * se / size) ** 2
