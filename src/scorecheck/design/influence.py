"""Influence functions: the one mechanism behind every variance.

A row's influence z is the derivative of a statistic by that row's weight w. Summing wz by cluster
and squaring gives DeLong's, Obuchowski's and the survey variances alike. The influence of a
difference is the difference of the influences.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.engine.view import View
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally


class Influence(ABC):
    """Subclass as a frozen dataclass that holds numbers only: it is sent to the workers."""

    @abstractmethod
    def of(self, rows: Rows) -> Floats: ...

    def class_sums(self) -> Floats | None:
        """What ``SumByClass`` would return, where that is known without a reading."""
        return None

    @property
    def of_all(self) -> bool:
        """Whether it is defined on censored rows too. If not, it is on the rows with a known
        outcome, under inverse-probability-of-censoring weights."""
        return False

    def over(self, view: View) -> View:
        return view.everyone if self.of_all else view

    def __add__(self, other: "Influence") -> "Influence":
        return Combination(((1.0, self), (1.0, other)))

    def __sub__(self, other: "Influence") -> "Influence":
        return Combination(((1.0, self), (-1.0, other)))

    def __mul__(self, factor: float) -> "Influence":
        return Combination(((factor, self),))


@dataclass(frozen=True, eq=False)
class Combination(Influence):
    terms: tuple[tuple[float, Influence], ...]

    @property
    def of_all(self) -> bool:
        return any(term.of_all for _, term in self.terms)

    def of(self, rows: Rows) -> Floats:
        (factor, term), *others = self.terms
        total: Floats = np.multiply(factor, term.of(rows), dtype=np.float64)
        for factor, term in others:
            total += factor * term.of(rows)
        return total


@dataclass(frozen=True, eq=False)
class CellInfluence(Influence):
    """An influence that depends only on a row's class and cell. ``table`` is (2, cells)."""

    tally: Tally
    table: Floats

    def of(self, rows: Rows) -> Floats:
        cells, events = self.tally.division.cells(rows), rows.event_index
        values: Floats = self.table[NONEVENT].take(cells)
        values[events] = self.table[EVENT].take(cells[events])
        return values

    def class_sums(self) -> Floats:
        tally, scaled = self.tally, self.table * self.tally.unit
        terms = (tally.sum_w * self.table, tally.square * scaled, tally.square * scaled**2)
        return np.array([term.sum(axis=1) for term in terms])


@dataclass(frozen=True, eq=False)
class TimesValue(Influence):
    influence: Influence

    @property
    def of_all(self) -> bool:
        return self.influence.of_all

    def of(self, rows: Rows) -> Floats:
        return self.influence.of(rows) * (0.0 if rows.value is None else rows.value)


@dataclass(frozen=True, eq=False)
class Summed(Influence):
    """An influence whose ``class_sums`` are known from another pass."""

    influence: Influence
    sums: Callable[[], Floats]

    def of(self, rows: Rows) -> Floats:
        return self.influence.of(rows)

    def class_sums(self) -> Floats:
        return self.sums()


@dataclass(frozen=True)
class Probability(Influence):
    score: str

    def of(self, rows: Rows) -> Floats:
        return rows.probability(self.score)


@dataclass(frozen=True)
class IsEvent(Influence):
    def of(self, rows: Rows) -> Floats:
        return rows.event.astype(np.float64)


@dataclass(frozen=True)
class Total(Pass[float]):
    amount: Influence

    def run(self, rows: Rows) -> float:
        return float(rows.weighed(self.amount.of(rows)).sum())


@dataclass(frozen=True, eq=False)
class SumByClass(Pass[Floats]):
    influence: Influence

    def run(self, rows: Rows) -> Floats:
        return class_sums(rows, self.influence.of(rows))


def class_sums(rows: Rows, values: Floats) -> Floats:
    """Σwz, Σw²z / unit and Σw²z² in each class, shaped (3, 2)."""
    events = rows.event_index
    if rows.sum_w is None:
        of_events = values[events]
        total, square = values.sum(), np.einsum("i,i", values, values)
        own, own_square = of_events.sum(), np.einsum("i,i", of_events, of_events)
        sums = np.array([(total - own, own)] * 2 + [(square - own_square, own_square)])
    else:
        scaled = values if rows.weight is None else values * rows.unit
        linear = scaled if rows.square is None else scaled * rows.square
        terms = rows.weighed(values), linear, linear * scaled
        of_events = np.array([term[events].sum() for term in terms])
        sums = np.stack([np.array([term.sum() for term in terms]) - of_events, of_events], axis=1)
    # The subtraction leaves rounding where non-events have no influence, which must stay none.
    if sums[2, NONEVENT] < 1e-13 * sums[2, EVENT]:
        sums[2, NONEVENT] = 0
    return sums
