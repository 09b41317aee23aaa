"""Scores and thresholds, between the user's terms and ours.

Inside, a higher score always means "more likely an event", in the score's own dtype.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.errors import spell_option
from scorecheck.reduce.cuts import Cuts, distinct


def reverse(scores: Array) -> Array:
    """Reverse the order exactly. Negation would overflow for integers; the complement cannot."""
    return scores.dtype.type(0) - scores if scores.dtype.kind == "f" else ~scores


def to_probability(scores: Array, scale: str | None) -> Floats:
    wide = scores.astype(np.float64, copy=False)
    if scale == "logit":
        return np.exp(-np.logaddexp(0, -wide))
    return wide / 100 if scale == "percent" else wide


@dataclass(frozen=True)
class Axis:
    """One score's dtype, direction, scale and range (``least`` to ``most``, as given)."""

    dtype: np.dtype[Any]
    reversed: bool
    scale: str | None
    least: float
    most: float
    rating: bool = False  # the numbers stand for grades
    is_rule: bool = False  # it is 0 in some rows and 1 in all others

    @property
    def alert(self) -> float:
        """The score with which a rule flags."""
        return self.least if self.reversed else self.most

    def cut(self, threshold: float | None) -> Any:
        """The inner score from which a user's threshold flags, or None if it can flag nothing."""
        if threshold is None:
            return None
        if self.dtype.type is np.float64:  # as below, where guarding takes most of the time
            return np.float64(-threshold if self.reversed else threshold)
        if self.dtype.kind == "f":
            with np.errstate(over="ignore"):
                return self.dtype.type(-threshold if self.reversed else threshold)
        limits = np.iinfo(self.dtype)
        exact = threshold.item() if isinstance(threshold, np.generic) else threshold
        bounded = min(max(exact, limits.min - 1), limits.max + 1)
        if self.reversed:
            inner = limits.min + limits.max - math.floor(bounded)
        else:
            inner = math.ceil(bounded)
        return None if inner > limits.max else self.dtype.type(max(inner, limits.min))

    def cuts(self, thresholds: Iterable[float | None]) -> Cuts:
        return Cuts(distinct(self.each_cut(thresholds)))

    def each_cut(self, thresholds: Iterable[float | None]) -> Array:
        """In the order given, without those that can flag nothing."""
        if self.dtype.kind != "f":
            return np.array([e for e in map(self.cut, thresholds) if e is not None], self.dtype)
        given = [-each if self.reversed else each for each in thresholds if each is not None]
        with np.errstate(over="ignore"):
            return np.array(given, self.dtype)

    def shown(self, inner: Any) -> float:
        """An inner score as the shortest number that, given as a threshold, flags the same rows."""
        if self.dtype.type is np.float64:
            return 0.0 - float(inner) if self.reversed else float(inner)
        score = self.user_scores(np.array([inner], dtype=self.dtype))[0]
        return float(str(score)) if self.dtype.kind == "f" else int(score)

    def shortest(self, inner: Any, below: Any) -> float:
        """The threshold of fewest digits that flags an inner score, but not the next ``below``.

        It lies between the two however it is read: in the score's dtype, or more exactly.
        """
        exact = self.shown(inner)
        if not math.isfinite(exact):
            return exact
        written = Decimal(str(exact))
        for digits in range(1, len(written.as_tuple().digits)):
            rounded = Context(digits, ROUND_CEILING if self.reversed else ROUND_FLOOR).plus(written)
            short = type(exact)(rounded)
            if math.isfinite(short) and (below is None or self.cut(short) > below):
                return short
        return exact

    def user_scores(self, inner: Array) -> Array:
        return reverse(inner) if self.reversed else inner

    def from_probability(self, probability: float) -> float:
        """The score that stands for a probability."""
        if self.scale == "logit":
            with np.errstate(divide="ignore"):
                return float(np.log(probability) - np.log1p(-probability))
        if self.scale == "percent":
            return float(Decimal(str(probability)) * 100)  # 0.07 * 100 is not 7 in binary
        return probability

    @property
    def not_probability(self) -> str | None:
        """Why the score cannot be read as the chance of an event, or None if it can."""
        if self.rating:
            return "it is a rating, whose grades are numbered from 1 for the safest"
        if self.reversed:
            return "a lower score means an event, so the score is not the chance of one"
        top = 100 if self.scale == "percent" else 1
        if self.scale == "logit" or (self.least >= 0 and self.most <= top):
            return None
        reason = f"it runs from {self.least:g} to {self.most:g}, outside 0 to {top}"
        if self.scale or not math.isfinite(self.most - self.least):
            return reason
        if self.least >= 0 and self.most <= 100:
            return f"{reason}; if it is in percent, add {spell_option('scale', 'percent')}"
        if self.least < 0:
            return f"{reason}; if it is log-odds (logits), add {spell_option('scale', 'logit')}"
        return reason
