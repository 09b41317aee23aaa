"""How much more data would settle a question that its interval leaves open."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from scorecheck.core.estimate import Estimate

POWER = 0.8
_LEAST_FACTOR = 1.1
_MOST_FIXED = 0.8  # of the variance allowed, the part that the earlier rows may keep


@dataclass(frozen=True)
class Growth:
    """How many times as many rows would give a verdict, with the chance ``POWER``, if the estimates
    are the truth. Of two samples it is the later that grows, or ``both`` where the earlier alone
    leaves too much doubt."""

    factor: float = math.nan
    both: bool = False


def growth_until(
    doubt: float, room: float, level: float, before: float = 0.0, after: float = 1.0
) -> Growth:
    """Until one side of an interval, now ``doubt`` long, stays within ``room``. It shrinks with the
    square root of the rows, and so allows for the design. For a difference between two samples,
    ``before`` and ``after`` are the standard errors of the earlier and the later estimate."""
    if not (0 < doubt < math.inf and room > 0):
        return Growth()
    z = NormalDist().inv_cdf
    ratio = min(doubt / room * (1 + z(POWER) / z((1 + level) / 2)), 1e100) ** 2
    fixed = ratio * before**2 / (before**2 + after**2) if before else 0.0
    if not fixed <= _MOST_FIXED:
        return Growth(max(ratio, _LEAST_FACTOR), both=True)
    return Growth(max((ratio - fixed) / (1 - fixed), _LEAST_FACTOR))


def growth_to_show(lead: Estimate, least: float = 0.0) -> float:
    """The factor that tells a lead of this size, or of ``least``, from zero."""
    if lead.level is None:
        return math.nan
    return growth_until((lead.high - lead.low) / 2, max(abs(lead.value), least), lead.level).factor
