"""Right censoring before the horizon, by inverse-probability-of-censoring weights (IPCW).

They are no sampling weights. They follow from time and the scores, never the outcome, so a heavy
non-event is no sign of heavy events that the sample missed.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.core.estimate import Estimate
from scorecheck.design.clustered import Clustered
from scorecheck.design.completed import Completed, Outcome, SumOutcomes
from scorecheck.design.counts import FN, FP, TN, TP, Matrix
from scorecheck.design.folds import Folds, Resampler
from scorecheck.design.independent import Design
from scorecheck.design.influence import Influence
from scorecheck.design.intervals import critical_value, mover, widened
from scorecheck.design.unseen import Weights
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.reduce.censoring import CENSORED, Censoring
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.partitions import select
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally

_UNSEEN_SURVIVOR = 0.5  # one row, of the two that ``with_unseen_rows`` allows


@dataclass(frozen=True)
class Censored(Design):
    @property
    def unweighted(self) -> bool:
        return False

    @property
    def counts_events(self) -> bool:
        return False

    @property
    def recorded(self) -> Design:
        """The design of all rows without IPCW, in which a censored row counts as a non-event."""
        return Design(self.view.everyone)

    async def weights(self) -> Weights:
        known, recorded, curve = await gather(
            super().weights(), self.recorded.weights(), self.view.censoring()
        )
        first, second = (a * b for a, b in zip(recorded.lightest, curve.typical, strict=True))
        return replace(known, lightest=(first, second), unweighted=recorded.unweighted)

    async def unseen_event(self, score: str) -> float:
        unseen, curve = await gather(self.recorded.unseen_event(score), self.view.censoring())
        return unseen * curve.typical[EVENT]

    async def outcome(self, *, through_curve: bool = False) -> Influence:
        return Outcome(await self.view.censoring(), through_curve)

    async def counted(self, score: str, cuts: Cuts | None = None) -> Tally:
        async def count() -> Tally:
            return await self.completed(await self.recorded.counted(score, cuts))

        return await self.view.once((Completed, score, cuts), count)

    async def completed(self, tally: Tally, order: Ints | None = None) -> Tally:
        curve = await self.view.censoring()
        found = await self.view.everyone.run_unshared(
            SumOutcomes(tally.division, len(tally), curve)
        )
        sums = np.array([each.dense().reshape(2, -1) for each in found])
        return Completed.of(tally, curve, sums, np.arange(len(tally)) if order is None else order)

    async def variance(self, influence: Influence) -> Variance:
        if influence.of_all:
            return await self.recorded.variance(influence)
        fixed, of_all = await gather(super().variance(influence), _of_all(self.view, influence))
        return replace(await self.recorded.variance(of_all), class_units=fixed.class_units)

    async def against_model(
        self, found: Variance | None, assumed: float, raised: Callable[[float, float, float], float]
    ) -> float:
        """Where the event is common, a fit depends on the few survivors with high scores, and the
        sandwich understates that. So the variance allows for one more such survivor."""
        variance, recorded, curve = await gather(
            super().against_model(found, assumed, raised),
            self.recorded.weights(),
            self.view.censoring(),
        )
        survivor = (curve.among_events - 1) * recorded.lightest[NONEVENT]
        return variance and variance + _UNSEEN_SURVIVOR * raised(0, survivor, 0)

    async def covariance(self, parts: Sequence[tuple[View, Sequence[Influence]]]) -> Floats:
        from scipy.linalg import block_diag

        async def products(view: View, several: Sequence[Influence]) -> Floats:
            several = await gather_all(_of_all(view, each) for each in several)
            pairs = list(combinations_with_replacement(range(len(several)), 2))
            sums = (several[i] if i == j else several[i] + several[j] for i, j in pairs)
            found = np.zeros((len(several), len(several)))
            variances = await gather_all(map(Design(view.everyone).variance, sums))
            for (i, j), each in zip(pairs, variances, strict=True):
                found[i, j] = found[j, i] = each.sum_of_squares
            own = found.diagonal().copy()
            found = (found - own - own[:, None]) / 2
            np.fill_diagonal(found, own)
            return found

        return np.asarray(block_diag(*await gather_all(products(*each) for each in parts)))

    async def resampler(self, tally: Tally, *, draws: bool = True) -> Resampler:
        if not isinstance(tally, Completed):
            return await super().resampler(tally, draws=draws)
        return _Completing(await self.recorded.resampler(tally.recorded, draws=draws), tally)

    async def folds(self, score: str) -> Folds:
        """A censored row has a fold too, since it is given a recalibrated probability."""
        return await self.recorded.folds(score)

    async def matrix(self, tally: Tally, flagged: Floats) -> Matrix:
        if not isinstance(tally, Completed):
            return await super().matrix(tally, flagged)
        halves = tally.halves(flagged)
        known, recorded, unseen = await gather(
            self.weights(), self.recorded.weights(), self.unseen_event(tally.score)
        )
        # Its non-events are what is left of the rows, and weigh what those do.
        nonevents = recorded.classes[0]._replace(
            sum_w=float(halves.nonevents.sum() / tally.unit), square=float(halves.square[0].sum())
        )
        lightest = recorded.lightest[0], known.lightest[EVENT]
        weights = replace(known, classes=(nonevents, known.classes[EVENT]), lightest=lightest)
        found = Matrix.of(halves, np.arange(2.0), weights, unseen)
        return replace(found, tally=tally, flagged=flagged)

    async def effective_rows(
        self, matrix: Matrix, hits: Sequence[int], misses: Sequence[int]
    ) -> float:
        if isinstance(matrix.tally, Completed) and {*hits} in ({TP, FP}, {FN, TN}):
            return await self.recorded.effective_rows(await self._as_recorded(matrix), hits, misses)
        return await super().effective_rows(matrix, hits, misses)

    async def share(self, matrix: Matrix, hits: Sequence[int], misses: Sequence[int]) -> Estimate:
        """Non-events are estimated as rows minus events, so even a count near 0 has a variance.
        Where they are the rarer side, MOVER adds the variance from censoring to the limits that
        complete outcomes would have."""
        hit, miss = (sum(matrix.parts[each].sum_w for each in side) for side in (hits, misses))
        rarer = {*(hits if hit < miss else misses)}
        if not isinstance(matrix.tally, Completed) or rarer <= {TP, FN}:
            return await super().share(matrix, hits, misses)
        value, recorded = hit / (hit + miss), await self._as_recorded(matrix)
        if rarer in ({TP, FP}, {FN, TN}):
            return await self.recorded.share(recorded, hits, misses)
        slopes = [((i in hits) - value * (i in (*hits, *misses))) / (hit + miss) for i in range(4)]
        rows, found = await gather(
            self.recorded.effective_rows(recorded, hits, misses),
            self.variance(matrix.influence(slopes)),
        )
        rows *= (hit + miss) / sum(recorded.parts[each].sum_w for each in (*hits, *misses))
        complete, level = self.share_estimate(value, rows), self.view.level
        if complete.level is None:
            return complete
        added = max(widened(found.sandwich, found.df, level) - complete.se**2, 0.0)
        half_width = critical_value(level) * math.sqrt(added)
        low, high = mover(
            value, [value - complete.low, half_width], [complete.high - value, half_width]
        )
        se, method = math.sqrt(complete.se**2 + added), f"{complete.method}, with censoring's doubt"
        return Estimate(value, max(low, 0.0), min(high, 1.0), se, level, method)

    async def _as_recorded(self, matrix: Matrix) -> Matrix:
        assert isinstance(matrix.tally, Completed)
        found = await self.recorded.matrix(matrix.tally.recorded, matrix.flagged)
        return replace(found, displaced=matrix.displaced)


@dataclass(frozen=True)
class CensoredClusters(Censored, Clustered):
    @property
    def recorded(self) -> Design:
        return Clustered(self.view.everyone)

    async def covariance(self, parts: Sequence[tuple[View, Sequence[Influence]]]) -> Floats:
        async def alone(view: View, influence: Influence) -> tuple[View, Sequence[Influence]]:
            return view.everyone, [await _of_all(view, influence)]

        apart = await gather_all(alone(view, each) for view, several in parts for each in several)
        return await Clustered.covariance(self, apart)


async def _of_all(view: View, influence: Influence) -> Influence:
    """Extend an influence from the uncensored rows to all: z times the censoring weight, plus the
    martingale term for having estimated the censoring curve."""
    if influence.of_all or not view.censored:
        return influence
    weighted = _Weighted(await view.censoring(), influence)
    sums = await view.everyone.run_unshared(_SumByPlace(weighted))
    moves = weighted.curve.moves(sums.dense().reshape(weighted.curve.inverse.shape))
    return weighted + _Moved(weighted.curve, moves)


@dataclass(frozen=True, eq=False)
class _Weighted(Influence):
    curve: Censoring
    known: Influence

    @property
    def of_all(self) -> bool:
        return True

    def of(self, rows: Rows) -> Floats:
        values = self.curve.weight(rows)
        if (known := select(rows, ((self.curve, "known"),))) is not None:
            values[rows.ending != CENSORED] *= self.known.of(known)
        return values


@dataclass(frozen=True, eq=False)
class _Moved(Influence):
    curve: Censoring
    moves: Floats

    def of(self, rows: Rows) -> Floats:
        return self.curve.moved(rows, self.moves)


@dataclass(frozen=True)
class _SumByPlace(Pass[Bins]):
    amount: _Weighted

    @property
    def size(self) -> int:
        return self.amount.curve.inverse.size

    def run(self, rows: Rows) -> Bins:
        return Bins.of(self.amount.curve.place(rows), rows.weighed(self.amount.of(rows)), self.size)


@dataclass(frozen=True)
class _Completing:
    """Resamples the rows as recorded, and gives each draw its share of each cell's estimated
    events."""

    recorded: Resampler
    tally: Completed

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        return self._completed(self.recorded.draw(draws, rng))

    def folds(self, folds: int, rng: np.random.Generator) -> Floats:
        return self._completed(self.recorded.folds(folds, rng))

    def _completed(self, sums_w: Floats) -> Floats:
        whole, rows = self.tally.recorded.sum_w, sums_w.sum(axis=1)
        holder, cells = (whole[EVENT] > 0).astype(np.intp), np.arange(len(self.tally))
        events = sums_w[:, holder, cells] / whole[holder, cells] * self.tally.events
        return np.stack([rows - events, events], axis=1)
