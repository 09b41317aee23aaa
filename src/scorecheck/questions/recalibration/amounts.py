"""What each row adds to a measure, before and after recalibration."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.design.folds import Folds
from scorecheck.design.influence import Influence
from scorecheck.kernels.hashing import scramble
from scorecheck.measures.odds import expit, log_odds_of, logit, max_log_odds
from scorecheck.questions.recalibration.maps import Curve, Map
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Forecast:
    """A score through one map, or through the map that was fitted without each row's fold."""

    score: str
    axis: Axis
    maps: Sequence[Map]
    folds: Folds | None = None

    def amounts(self, rows: Rows, amount: Callable[[Floats, Bools], Array]) -> Floats:
        """Each row's ``amount(log-odds, event)``."""
        log_odds = rows.once(self, lambda: self._log_odds(rows))
        if self.folds is None:
            return amount(log_odds[0], rows.event).astype(np.float64, copy=False)
        found = np.zeros(len(rows))
        for (chosen, shares), held_out in zip(self.folds.members(rows), log_odds, strict=True):
            found[chosen] += shares * amount(held_out, rows.event[chosen])
        return found

    def _log_odds(self, rows: Rows) -> list[Floats]:
        scores = self.axis.user_scores(rows.scores[self.score])
        if self.folds is None:
            return [self.maps[0].log_odds(scores)]
        pairs = zip(self.maps, self.folds.members(rows), strict=True)
        return [each.log_odds(scores[members.rows]) for each, members in pairs]


@dataclass(frozen=True)
class OnForecast(Pass[T]):
    """A pass that sees the recalibrated probabilities in place of the score."""

    work: Pass[T]
    forecast: Forecast

    def run(self, rows: Rows) -> T:
        probability = Chance(self.forecast).of(rows)
        return self.work.run(replace(rows, scores={self.forecast.score: probability}, scale=None))

    def merge(self, parts: Sequence[T]) -> T:
        return self.work.merge(parts)

    @property
    def size(self) -> int:
        return self.work.size


class Amount(Influence):
    """An amount for each row, which is also the influence of its total."""

    def of(self, rows: Rows) -> Floats:
        return rows.once(self, lambda: self._of(rows))

    @abstractmethod
    def _of(self, rows: Rows) -> Floats: ...


@dataclass(frozen=True)
class Counted(Amount):
    def _of(self, rows: Rows) -> Floats:
        return np.ones(len(rows))


@dataclass(frozen=True)
class Chance(Amount):
    forecast: Forecast

    def _of(self, rows: Rows) -> Floats:
        return np.minimum(self.forecast.amounts(rows, lambda found, _: expit(found)), 1)


@dataclass(frozen=True)
class Loss(Amount):
    forecast: Forecast
    measure: str
    clip: float | None

    def _of(self, rows: Rows) -> Floats:
        return self.forecast.amounts(rows, self._loss)

    def _loss(self, log_odds: Floats, event: Bools) -> Floats:
        against = np.where(event, -log_odds, log_odds)
        if self.measure == "brier":
            return np.square(expit(against))
        losses: Floats = np.logaddexp(
            0, np.clip(against, -max_log_odds(self.clip), max_log_odds(self.clip))
        )
        return losses


@dataclass(frozen=True)
class FlaggedAfter(Amount):
    """1 for a row whose recalibrated probability reaches the threshold."""

    forecast: Forecast
    threshold: float

    def _of(self, rows: Rows) -> Floats:
        low, high = self._undecided()
        given = log_odds_of(rows, self.forecast.score, self.forecast.maps[0].reading.clip)
        flagged = (given > high).astype(np.float64)
        if len(close := np.flatnonzero((given >= low) & (given <= high))):
            shares = self.forecast.amounts(rows.take(close), self._reaches)
            flagged[close] = np.where(shares > 1 - 1e-12, 1.0, shares)  # they sum to 1 only nearly
        return flagged

    def _reaches(self, log_odds: Floats, _: Bools) -> Bools:
        return expit(log_odds) >= self.threshold

    def _undecided(self) -> tuple[float, float]:
        """The given log-odds beyond which all folds agree, which spares most rows the folds."""
        rising = [
            each for each in self.forecast.maps if isinstance(each, Curve) and each.a == each.b > 0
        ]
        if len(rising) < len(self.forecast.maps) or not 0 < self.threshold < 1:
            return -math.inf, math.inf
        cuts = [(float(logit(self.threshold)) - each.intercept) / each.a for each in rising]
        return min(cuts) - 1e-6, max(cuts) + 1e-6


@dataclass(frozen=True)
class FlaggedAsGiven(Amount):
    """1 for a row that an inner threshold flags, exactly as in the confusion matrix."""

    score: str
    cut: Any

    def _of(self, rows: Rows) -> Floats:
        flagged: Bools = rows.scores[self.score] >= (np.nan if self.cut is None else self.cut)
        return flagged.astype(np.float64)


@dataclass(frozen=True)
class Errors(Amount):
    """So much for each false alarm, for each miss, and for each event that is caught."""

    flagged: Amount
    false_alarm: float
    miss: float
    catch: float
    outcome: Influence

    @property
    def of_all(self) -> bool:
        return self.outcome.of_all

    def _of(self, rows: Rows) -> Floats:
        flagged, events = self.flagged.of(rows), np.flatnonzero(rows.event)
        amounts, caught = self.false_alarm * flagged, flagged[events]
        share, price = self.outcome.of(rows)[events], self.miss * (1 - caught) + self.catch * caught
        amounts[events] = share * price + (1 - share) * amounts[events]
        return amounts


@dataclass(frozen=True)
class Fingerprint(Pass[int]):
    """A checksum of one score with its labels, to recognize the rows that a fit has seen."""

    score: str

    def run(self, rows: Rows) -> int:
        bits = scramble(rows.scores[self.score].astype(np.float64) + 0.0) + rows.event
        counts = np.uint64(1) if rows.count is None else rows.count.astype(np.uint64)
        return int((scramble(bits) * counts).sum())

    def merge(self, parts: Sequence[int]) -> int:
        return sum(parts) % 2**64
