"""The Brier score and the log loss: of each row, in total, and split into their parts.

A ``measure`` is "brier" or "log_loss".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.design.influence import Influence, Summed
from scorecheck.design.unseen import Weights
from scorecheck.measures.odds import log_odds_of, without_rounding
from scorecheck.measures.shape import Decomposition
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_BEYOND_FINITE = 1e100  # log-odds this far out are certainty, and their squares would overflow


def row_losses(rows: Rows, score: str, measure: str, clip: float | None) -> Floats:
    """A log loss is infinite where a row is certain and wrong."""
    if measure == "brier":
        probability, events = rows.probability(score), rows.event_index
        losses: Floats = np.square(probability)
        losses[events] = np.square(1 - probability[events])
        return losses
    if rows.scale == "logit" or clip is not None:
        log_odds = log_odds_of(rows, score, clip)
        return np.logaddexp(0, np.where(rows.event, -log_odds, log_odds))
    probability, events = rows.probability(score), rows.event_index
    losses = np.negative(probability)
    with np.errstate(divide="ignore"):
        np.log1p(losses, out=losses)
        losses[events] = np.log(probability[events])
    return np.negative(losses, out=losses)


@dataclass(frozen=True)
class LossInfluence(Influence):
    """(loss - the center of the row's class) * scale."""

    losses: "SumLosses"
    centers: tuple[float, float]
    scale: float

    def of(self, rows: Rows) -> Floats:
        kind = self.losses.score, self.losses.measure, self.losses.clip
        losses = rows.once((row_losses, kind), lambda: row_losses(rows, *kind))
        values, events = losses - self.centers[0], rows.event_index
        values[events] = losses[events] - self.centers[1]
        values *= self.scale
        return values

    def summed(self, sums: "LossSums", weights: Weights, unit: float) -> Influence:
        sum_w, square, _ = np.array(weights.classes).T
        (first, linear, quadratic), center = sums.sums, np.array(self.centers)
        centered = quadratic - 2 * center * linear + center**2 * square
        centered[centered < 1e-12 * quadratic] = 0  # equal losses, but for rounding
        scale = self.scale * unit
        by_class = (first / unit - center * sum_w, linear - center * square, centered * scale)
        return Summed(self, (np.stack(by_class) * scale).copy)


@dataclass(frozen=True, eq=False)
class LossSums:
    """By class, Σw·loss, Σw²·loss and Σw²·loss², over the finite losses."""

    sums: Floats
    infinite_rows: int
    first_infinite: str | None

    def mean(self, sum_w: float) -> float:
        return math.inf if self.infinite_rows else float(self.sums[0].sum() / sum_w) + 0.0


@dataclass(frozen=True)
class SumLosses(Pass[LossSums]):
    score: str
    measure: str
    clip: float | None
    placed: bool = (
        False  # whether to read the source itself, which can place the first infinite loss
    )

    @property
    def in_order(self) -> bool:
        return self.placed

    def run(self, rows: Rows) -> LossSums:
        losses = row_losses(rows, self.score, self.measure, self.clip)
        infinite, first = 0, None
        if self.measure != "brier" and losses.max() > _BEYOND_FINITE:
            wrong = np.flatnonzero(losses > _BEYOND_FINITE)
            infinite = len(wrong) if rows.count is None else int(rows.count[wrong].sum())
            first = rows.where_is(int(wrong[0]), self.score)
            losses[wrong] = 0
        events = rows.event_index
        sum_w, square = (None if e is None else e[events] for e in (rows.sum_w, rows.square))
        of_events = _sums(losses[events], sum_w, square)
        losses[events] = 0
        by_class = np.array([_sums(losses, rows.sum_w, rows.square), of_events]).T
        return LossSums(by_class, infinite, first)

    def merge(self, parts: Sequence[LossSums]) -> LossSums:
        return LossSums(
            np.sum([part.sums for part in parts], axis=0),
            sum(part.infinite_rows for part in parts),
            next((part.first_infinite for part in parts if part.infinite_rows), None),
        )


def _sums(values: Floats, sum_w: Floats | None, square: Floats | None) -> tuple[float, ...]:
    if sum_w is None or square is None:
        total = values.sum()
        return total, total, np.einsum("i,i", values, values)
    linear = values * square
    return (values * sum_w).sum(), linear.sum(), np.einsum("i,i", linear, values)


def loss_of_own_rates(sum_w: Floats, measure: str) -> float:
    """The mean loss when each cell of a (2, cells) table is given its own event rate."""
    shares = sum_w / sum_w.sum(axis=0)
    weights = sum_w / sum_w.sum()
    if measure == "brier":
        return float((weights[1] * shares[0]).sum())
    return float(-(weights * np.log(np.where(shares > 0, shares, 1))).sum()) + 0.0


def decompose(loss: float, isotonic_sum_w: Floats, measure: str) -> Decomposition:
    recalibrated = loss_of_own_rates(isotonic_sum_w, measure)
    base = loss_of_own_rates(isotonic_sum_w.sum(axis=1, keepdims=True), measure)
    saved, gained = (max(without_rounding(e - recalibrated, e), 0.0) for e in (loss, base))
    return Decomposition(saved, gained, base)
