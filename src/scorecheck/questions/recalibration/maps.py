"""The two forms that a fitted calibrator takes: a curve in the log-odds, or a broken line."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.measures.odds import expit, logit, max_log_odds

Method: TypeAlias = Literal["odds-shift", "logistic", "beta", "isotonic"]
METHODS: tuple[Method, ...] = ("odds-shift", "logistic", "beta", "isotonic")
SCALES = ("probability", "percent", "logit", "raw")
PARAMETERS = {
    "odds-shift": ("intercept",),
    "logistic": ("intercept", "slope"),
    "beta": ("intercept", "a", "b"),
    "isotonic": ("scores", "probabilities"),
}
# Stands in for an infinite score on a broken line, and leaves room to subtract two of them.
_FARTHEST = 1e300


@dataclass(frozen=True)
class Reading:
    """What the scores are. A "raw" score only ranks; it alone can have ``lower_is_positive``."""

    scale: str = "probability"
    lower_is_positive: bool = False
    clip: float | None = None

    @property
    def top(self) -> int | None:
        """The score that means certainty, where scores run from 0 up to it."""
        return {"probability": 1, "percent": 100}.get(self.scale)

    def out_of_range(self, scores: Array) -> Bools:
        if self.top is None:
            return np.zeros(scores.shape, dtype=bool)
        return (scores < 0) | (scores > self.top)

    def log_odds(self, scores: Array) -> Floats:
        """A raw score stands in for the log-odds as it is, turned so that higher means event."""
        wide = scores.astype(np.float64, copy=False)
        if self.lower_is_positive:
            return -wide
        found = wide if self.top is None else logit(wide / self.top)
        return (
            found
            if self.clip is None
            else np.clip(found, -max_log_odds(self.clip), max_log_odds(self.clip))
        )


def beta_terms(log_odds: Floats) -> tuple[Floats, Floats]:
    """ln p and -ln(1 - p), which add up to the log-odds."""
    return -np.logaddexp(0, -log_odds), np.logaddexp(0, log_odds)


@dataclass(frozen=True)
class Curve:
    """New log-odds = intercept + a ln p - b ln(1 - p). Probabilities of 0 and 1 stay as they are.

    Logistic recalibration has a = b, its slope, and an odds shift has a = b = 1.
    """

    method: Method
    reading: Reading
    intercept: float
    a: float = 1.0
    b: float = 1.0

    def predict(self, scores: Array) -> Floats:
        return expit(self.log_odds(scores))

    def log_odds(self, scores: Array) -> Floats:
        given = self.reading.log_odds(scores)
        with np.errstate(invalid="ignore", over="ignore"):
            if self.a == self.b:
                moved = self.a * given
            else:
                low, high = beta_terms(given)
                moved = self.a * low + self.b * high
        return np.where(np.isfinite(given), moved + self.intercept, given)

    @property
    def parameters(self) -> dict[str, float]:
        values = (self.intercept, self.a, self.b)
        return dict(zip(PARAMETERS[self.method], values, strict=False))


@dataclass(frozen=True)
class BrokenLine:
    """Straight between its points, and level beyond them. ``scores`` ascend."""

    reading: Reading
    scores: tuple[float, ...]
    probabilities: tuple[float, ...]
    method: Method = "isotonic"

    def predict(self, scores: Array) -> Floats:
        wide = bounded(scores)
        found = np.clip(np.interp(wide, self.scores, self.probabilities), 0, 1)
        return np.where(np.isnan(wide), np.nan, found)

    def log_odds(self, scores: Array) -> Floats:
        return logit(self.predict(scores))

    @property
    def parameters(self) -> dict[str, list[float]]:
        return {"scores": list(self.scores), "probabilities": list(self.probabilities)}


def bounded(scores: Array) -> Floats:
    return np.clip(scores.astype(np.float64, copy=False), -_FARTHEST, _FARTHEST)


Map: TypeAlias = Curve | BrokenLine
