"""Every allowance for heavy rows that a weighted sample happened to miss.

Where some rows stand for 1 and others for 100, a small count often holds no heavy row at all. It
then seems both too small and precisely known. The rows beside it show how heavy rows can be.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scorecheck.reduce.tally import EVENT, NONEVENT, Tally
from scorecheck.reduce.totals import ClassTotal

_UNSEEN_ROWS = 2  # more heavy rows than this are seldom all missed
# Standard errors by which some rows must be lighter than their class for chance to be ruled out.
_LIGHTER_BY_DESIGN = 3.0
_MOST_BEYOND_TYPICAL = 4.0  # set by simulation with lognormal values


class Part(NamedTuple):
    """Σw and Σw² of some rows, in ``Rows.unit``, and their number."""

    sum_w: float
    square: float
    rows: float = 0.0

    @property
    def typical(self) -> float:
        """The size-biased mean weight, Σw² / Σw."""
        return self.square / self.sum_w if self.sum_w else 0.0


class Count(NamedTuple):
    """A weighted count with its allowance: ``square`` is Σw² as raised, ``step`` the likely weight
    of one more row, and ``heaviest`` its largest plausible weight."""

    sum_w: float
    square: float
    step: float
    heaviest: float = 0.0


def with_unseen_rows(square: float, if_all_heavy: float, weight: float) -> float:
    """A sum of squares, raised toward ``if_all_heavy`` by at most two rows of this weight."""
    return max(square, min(if_all_heavy, square + _UNSEEN_ROWS * weight**2))


@dataclass(frozen=True)
class Weights:
    """How the non-events and the events of some rows were sampled, in ``Rows.unit``.

    ``unweighted`` says that there are no sampling weights, and ``fixed`` that a stated prevalence
    fixes each class's total.
    """

    classes: tuple[Part, Part]
    lightest: tuple[float, float]
    unweighted: bool
    fixed: bool

    @staticmethod
    def of(totals: Sequence[ClassTotal], unit: float, unweighted: bool, fixed: bool) -> "Weights":
        nonevents, events = (
            Part(
                each.sum_w / unit, each.sum_w if unweighted else (each.norm / unit) ** 2, each.rows
            )
            for each in totals
        )
        least = min((each.lightest for each in totals if each.rows), default=unit)
        first, second = ((each.lightest if each.rows else least) / unit for each in totals)
        return Weights((nonevents, events), (first, second), unweighted, fixed)

    @property
    def thinned(self) -> bool:
        """Whether weights are unequal for another reason than a stated prevalence."""
        heaviest = max(each.typical for each in self.classes)
        return not self.fixed and heaviest > min(self.lightest) * (1 + 1e-9)

    def possible(self, side: int, classes: Sequence[Part] | None = None) -> float:
        """The plausible weight of an unsampled row of a class: the other class's Σw² / Σw, scaled
        down by the ratio of the classes' least weights, and no less than its own least weight."""
        own, other = self.lightest[side], self.lightest[1 - side]
        return max(own, (classes or self.classes)[1 - side].typical * min(own / other, 1))

    def across_classes(self, classes: Sequence[Part]) -> list[Count]:
        """The non-events and the events among some rows, each with Σw² raised for unsampled rows of
        the ``possible`` weight."""
        counts = []
        for side, part in enumerate(classes):
            weight = self.possible(side, classes)
            square = with_unseen_rows(part.square, part.sum_w * weight, weight)
            counts.append(Count(part.sum_w, square, square / part.sum_w if part.sum_w else weight))
        return counts

    def within_class(self, side: int, parts: Sequence[Part]) -> list[Count]:
        """A class split in two, as by a threshold. The smaller part often lacks the heavy rows, so
        its Σw² / Σw is raised to the class's, unless it is lighter by design, as when every alert
        was kept."""
        whole = self.classes[side]
        if self.unweighted or not whole.rows:
            step = whole.typical or self.possible(side)
            return [Count(each.sum_w, each.square, step) for each in parts]
        mean, counts = whole.sum_w / whole.rows, []
        scatter = max(whole.square / whole.rows - mean**2, 0)
        for sum_w, square, rows in parts:
            by_chance = math.sqrt(scatter * rows * max(1 - rows / whole.rows, 0))
            by_design = rows * mean - sum_w * (1 + 1e-9) > _LIGHTER_BY_DESIGN * by_chance
            if sum_w <= whole.sum_w * (0.5 + 1e-9) and not by_design:
                square = max(square, sum_w * whole.typical)
            counts.append(Count(sum_w, square, square / sum_w if sum_w else whole.typical))
        return counts

    def left_at(self, classes: Sequence[Part], predicted: float) -> float:
        """The effective sample size at the ``predicted`` event rate over that at the observed one,
        at most 1: a score test takes its variance under the null hypothesis.

        The higher the rate, the more the non-events' weights count. A sample that drew too many
        heavy non-events has a low rate, at which it would seem precise.
        """
        nonevent, event = (classes[side].typical or self.possible(side, classes) for side in (0, 1))
        rate = classes[EVENT].sum_w / (classes[EVENT].sum_w + classes[NONEVENT].sum_w)
        seen, held = (each * nonevent + (1 - each) * event for each in (rate, predicted))
        return min(seen / held, 1.0)

    def beyond_a_model(self) -> tuple[float, float]:
        """The weights of the non-events and the events that a sandwich variance may lack.

        Non-events that are no heavier than the events are no more easily missed, and under a fixed
        prevalence an unseen event would only take the place of another.
        """
        if self.unweighted:
            return 0.0, 0.0
        event = self.possible(EVENT)
        nonevent = max(self.possible(NONEVENT) - event, 0.0)
        return nonevent, 0.0 if self.fixed else event

    def one_rare_row(self) -> tuple[float, float]:
        """The share of the population that one more row of the rarer class could stand for, and
        the share of its own class that it would push out."""
        side = int(self.classes[EVENT].sum_w <= self.classes[NONEVENT].sum_w * (1 + 1e-9))
        own, total = self.classes[side], sum(each.sum_w for each in self.classes)
        weight = max(self.possible(side), own.typical)
        return weight / total, weight / own.sum_w if self.fixed else 0.0


def unseen_event(tally: Tally) -> float:
    """The plausible weight of an unsampled event that scores below all sampled ones, in
    ``Rows.unit``; 0 if it is no more than theirs.

    It is the events' Σw² / Σw, times the ratio of that mean for the non-events below every event to
    that for the other non-events.
    """
    lowest = int(np.argmax(tally.events > 0))
    parts = (NONEVENT, slice(lowest)), (NONEVENT, slice(lowest, None)), (EVENT, slice(None))
    if not all(tally.square[part].any() for part in parts):
        return 0.0
    below, among, event = (
        tally.square[part].sum() / (tally.sum_w[part].sum() / tally.unit) for part in parts
    )
    return float(event * below / among) if below > among * (1 + 1e-9) else 0.0


def unseen_value(typical: float, unevenness: float) -> float:
    """The plausible value v of one more event: ``typical``, the size-biased mean Σv² / Σv, times
    the squared coefficient of variation, kept from 1 to 4. ``unevenness`` is
    mean(v²) / mean(v)²."""
    return typical * min(max(unevenness - 1, 1.0), _MOST_BEYOND_TYPICAL)


def unseen_share(units: float, level: float) -> float:
    """The upper limit for a proportion with 0 of n units, 1 - (1 - level)^(1/n)."""
    return float(1 - (1 - level) ** (1 / units)) if units else 0.0
