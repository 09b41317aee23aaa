"""The one place that shares out a report's error rate.

Within a search, such as that of the periods for drift, each test has a ``Share``. Its p-value is
adjusted for that, and the search's verdict needs no more. A warning needs more, since the searches
of a report have one error rate between them: see ``within_chance``. Tests of one family, whose
p-values are all at hand, share by ``holm``.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

# Which group or slice to blame is settled at this level, whatever is left of the error rate.
LEVEL_OF_BLAME = 0.95


class _Search(NamedTuple):
    """``claim`` is its weight beside the others. ``spent`` is the part of its allowance that sound
    models use up, which is less than all where a fault must also be large enough to matter."""

    claim: float
    spent: float


# By the code of their finding. The claims make each lose about as much power as the others. The
# verdict on calibration is not here: its tolerance leaves sound models next to no false alarms.
SEARCHES = {
    "drift": _Search(1.0, 0.9),
    "group-differs": _Search(0.8, 0.95),
    "group-gap": _Search(0.15, 1.0),
    "weak-slice": _Search(1.0, 0.05),
    "grade-fails": _Search(0.5, 0.5),
    "worse-than-before": _Search(0.8, 0.6),
    "threshold-failed": _Search(0.25, 1.0),
}
# Together they may spend this many times the error rate: 5.5% for 5%. With less, each would lose
# over ten points of power.
TOGETHER = 1.1
# Tests that do not count equally in their search. A move is tested in each direction.
_PARTS = {"AUC fell": 0.85, "AUC rose": 0.03, "calibration moved": 0.06, "event rate moved": 0.5}
_PARTS |= {"last run": 0.2, "good level": 0.8}
_PARTS |= {"fell in the newest run": 0.4, "fell at any date": 0.6}  # of the good level's


@dataclass(frozen=True)
class Share:
    """The ``part`` of the error rate, 1 - ``level``, that one test may spend (Bonferroni)."""

    level: float
    part: float = 1.0

    def among(self, *counts: float) -> "Share":
        """Divided equally: among so many scores, each with so many groups, and so on."""
        part = self.part
        for each in counts:
            part /= max(each, 1)
        return replace(self, part=part)

    def portion(self, part: float) -> "Share":
        return replace(self, part=self.part * part)

    def of(self, test: str) -> "Share":
        return self.portion(_PARTS[test])

    @property
    def alpha(self) -> float:
        return (1 - self.level) * self.part

    @property
    def strict_level(self) -> float:
        """The confidence level of an interval that spends this share."""
        return 1 - self.alpha

    def adjusted(self, p_value: float) -> float:
        """The least error rate of the whole search at which this p-value would pass."""
        return min(p_value / self.part, 1.0)

    def rejects(self, p_value: float) -> bool:
        return p_value < self.alpha


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for making all these tests. NaN stays NaN and is not counted."""
    order = sorted((p, i) for i, p in enumerate(p_values) if not math.isnan(p))
    adjusted, running = list(p_values), 0.0
    for rank, (p, position) in enumerate(order):
        running = max(running, min(1.0, p * (len(order) - rank)))
        adjusted[position] = running
    return adjusted


def within_chance(
    level: float, made: Sequence[str], least: Mapping[str, float]
) -> dict[str, float]:
    """For each search that was ``made``, the adjusted p-value from which chance could explain its
    findings. A search is listed once for each time that it was made.

    ``least`` has the least p-value of each search that found something. As in Holm's rule, one
    that shows a fault hands its share on to the others.
    """
    limits: dict[str, float] = {}
    left = list(made)
    while left:
        load = sum(SEARCHES[each].claim * SEARCHES[each].spent for each in left) / TOGETHER
        limits |= {each: (1 - level) * min(SEARCHES[each].claim / load, 1) for each in left}
        if all(least.get(each, 1.0) >= limits[each] for each in left):
            break
        left = [each for each in left if least.get(each, 1.0) >= limits[each]]
    return limits
