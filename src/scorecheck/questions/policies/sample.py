"""What the choice of a policy reads: sums over random pools of the rows or clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.design.proportions import effective_size
from scorecheck.questions.policies.shape import Kind
from scorecheck.questions.thresholds.goal import Goal, Outcomes
from scorecheck.reduce.tally import EVENT, NONEVENT, from_the_top

# The three sums are the weight of non-events, the weight of events, and the value of events.
VALUE = 2
FEWEST_TO_SMOOTH = 10 - 1e-6  # effective rows of each class, less their rounding


@dataclass(frozen=True, eq=False)
class Candidate:
    """A policy, or a family of them that differ in where each part of the rows is cut.

    ``fixed`` (pools, 3) sums the rows that it flags whatever the cuts, and ``cells``
    (pools, parts, 3, cells) the rows that the cuts divide. A cut at position i flags cell i and all
    above it. One that was ``given`` is priced, and takes no part in the choice. ``foreseen`` is
    what a rule of expected loss should save on the best threshold, if its probabilities are right.
    """

    kind: Kind
    score: str | None
    fixed: Floats
    cells: Floats | None = None
    given: bool = False
    foreseen: float = 0.0

    def flagged(self, positions: Ints) -> Floats:
        """The sums (cuts, pools, 3) of what is flagged, for positions shaped (cuts, parts)."""
        if self.cells is None:
            return np.broadcast_to(self.fixed, (len(positions), *self.fixed.shape))
        parts = np.arange(self.cells.shape[1])
        found: Floats = self._from_the_top[:, parts, :, positions].sum(axis=1) + self.fixed
        return found

    @cached_property
    def _from_the_top(self) -> Floats:
        assert self.cells is not None
        return from_the_top(self.cells)


@dataclass(frozen=True, eq=False)
class Sample:
    """``totals`` (pools, 3) sums all rows. ``row_weights`` is the weight of one effective row of
    each class, which is the sum of squared weights over the sum of weights."""

    totals: Floats
    row_weights: Floats
    clustered: bool = False
    fixed_prevalence: bool = False

    @cached_property
    def whole(self) -> Floats:
        summed: Floats = self.totals.sum(axis=0)
        return summed

    @property
    def effective_rows(self) -> Floats:
        """Of each class, by Kish's formula."""
        return self.whole[:VALUE] / self.row_weights

    @property
    def is_small(self) -> bool:
        return bool(self.effective_rows.min() < FEWEST_TO_SMOOTH)

    @cached_property
    def df(self) -> float:
        """Degrees of freedom. Events that lie in a few clusters leave few."""
        events = self.totals[:, EVENT]
        clusters = effective_size(events) if self.clustered else len(events)
        return min(max(float(clusters), 2), len(events)) - 1

    def residuals(self, sums: Floats) -> Floats:
        """Each pool's deviation from its share of the sums (pools, ..., 3), scaled so that the
        squares add up to the variance in a sample of this size."""
        sizes = self.totals[:, [NONEVENT, EVENT, EVENT]]
        if not self.fixed_prevalence:
            sizes = self.totals[:, :VALUE].sum(axis=1, keepdims=True)
        shares = (sizes / sizes.sum(axis=0)).reshape(len(sums), *[1] * (sums.ndim - 2), -1)
        # A large cluster pulls the mean towards itself (Bell and McCaffrey 2002).
        found: Floats = (sums - shares * sums.sum(axis=0)) / np.sqrt(np.maximum(1 - shares, 1e-9))
        return found

    def halves(self, count: int, seed: int) -> Floats:
        """Weights (count + 1, pools): all pools, then random halves that stand for all. Each half
        comes with the other, so that their mean is the whole."""
        if (pools := len(self.totals)) == 1:
            return np.ones((2, 1))
        order = np.tile(np.arange(pools), (count // 2, 1))
        first = np.random.default_rng(seed).permuted(order, axis=1) < pools / 2
        halves: Floats = np.vstack([np.ones(pools), first, ~first])
        halves /= halves.mean(axis=1, keepdims=True)
        return halves


def outcomes_of(flagged: Floats, totals: Floats) -> Outcomes:
    """From sums (..., 3). The policy is at position 1, between everybody and nobody."""
    cells = np.stack([totals - flagged, flagged], axis=-1)
    return Outcomes(cells[..., :VALUE, :], cells[..., VALUE, :])


def loss_of(goal: Goal, flagged: Floats, totals: Floats) -> Floats:
    """What the goal minimizes: cost, alerts or misses. It is linear in the sums."""
    return goal.loss(outcomes_of(flagged, totals))[..., 1]
