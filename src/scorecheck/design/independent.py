"""How the rows were sampled: the one place that knows of weights, prevalence and clusters."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.core.estimate import Estimate
from scorecheck.design import proportions
from scorecheck.design.counts import FN, FP, TN, TP, Matrix
from scorecheck.design.folds import CellResampler, Folds, Resampler, deal_cells
from scorecheck.design.influence import CellInfluence, Influence, IsEvent, SumByClass
from scorecheck.design.inversion import Intervals, at_any_level
from scorecheck.design.proportions import (
    ClusterCount,
    ObservedShare,
    effective_rows,
    independent_rows,
    most_rows_in_clusters,
)
from scorecheck.design.shape import Concentration
from scorecheck.design.unseen import Count, Weights, unseen_event
from scorecheck.design.variance import Variance, variance_by_row
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally

# Up to this many rows, folds tell all distinct scores apart. Beyond it they use the cells of the
# ranking tally, so that memory grows only with the events.
_MOST_ROWS_APART = 200_000


@dataclass(frozen=True)
class Residuals:
    """Gives the variance of any residual that is linear in some sums by cell, with no further
    reading of the rows."""

    weights: Weights

    def variance(
        self, sums: Floats, factors: Floats, members: Floats
    ) -> tuple[Variance, ClusterCount | None]:
        """From the residual's ``class_sums`` and its coefficients by quantity, class and cell. Also
        counts the clusters that hold the rows which the coefficients ``members`` select."""
        return variance_by_row(sums, self.weights), None

    def cluster_weight(self, side: int) -> float:
        """A class's size-weighted mean cluster weight, ΣW² / ΣW, where W is its Σw in a cluster."""
        return math.inf


@dataclass(frozen=True)
class Design:
    """Independent rows. ``design_of(view)`` gives this or its clustered kind."""

    view: View
    unit_name: ClassVar[str] = "row"
    auc_test: ClassVar[str] = "DeLong"
    why_dependent: ClassVar[str | None] = None

    @property
    def unweighted(self) -> bool:
        """Whether there are no sampling weights."""
        return not (self.view.options.weight or self.view.options.prevalence)

    @property
    def simple(self) -> bool:
        """Whether the textbook's formulas for independent, equal rows hold."""
        return self.unweighted and not self.why_dependent

    @property
    def counts_events(self) -> bool:
        """Whether the events are independent and equally weighted."""
        return not (self.view.options.weight or self.why_dependent)

    @property
    def fixed(self) -> bool:
        """Whether a stated prevalence fixes the totals of the classes."""
        return self.view.options.prevalence is not None and not self.view.segment

    def amount(self, sum_w: float) -> float:
        """A sum of weights as the user sees it: a whole number unless there are sampling
        weights."""
        return round(sum_w) if self.unweighted else float(sum_w)

    def related(self, clusters: Ints) -> Ints | None:
        """These rows' clusters, or None if rows are independent."""
        return None

    async def weights(self) -> Weights:
        view, key = self.view, (Weights, self.unweighted)
        if (found := view.kept.get(key)) is None:
            totals = await view.totals()
            classes = totals.nonevents, totals.events
            found = view.kept[key] = Weights.of(classes, view.unit, self.unweighted, self.fixed)
        return found

    async def units(self) -> tuple[int, int]:
        """The independent units, and those of them that hold events."""
        totals = await self.view.totals()
        return totals.rows, totals.events.rows

    async def df(self) -> float:
        """The degrees of freedom of a variance to which all units contribute equally."""
        return math.inf

    async def sizes(self) -> tuple[float, float]:
        """Kish's effective sample size, (Σw)² / Σw², of the non-events and of the events."""
        totals = await self.view.totals()
        return totals.nonevents.effective_rows, totals.events.effective_rows

    async def sizes_for(self, found: Variance) -> tuple[float, float]:
        """Each class's effective sample size for one statistic: Kish's, over the statistic's design
        effect, and at least the class's effective number of clusters."""
        totals, sizes = await gather(self.view.totals(), self.sizes())
        classes = zip((totals.nonevents, totals.events), sizes, found.design_effects, strict=True)
        nonevents, events = (max(size, e.effective_rows / effect) for e, size, effect in classes)
        return nonevents, events

    async def events_among(self, views: Sequence[View]) -> float:
        """The effective number of events in several disjoint parts together."""
        return sum(c.events.effective_rows for c in await gather_all(v.totals() for v in views))

    async def concentration(self) -> Concentration | None:
        """How the events are shared among the clusters, for the summary."""
        return None

    async def design_effect(self, influence: Influence) -> float:
        """The cluster-robust variance of Σwz over its variance under independence; at least 1."""
        return 1.0

    async def unseen_event(self, score: str) -> float:
        """As ``unseen.unseen_event``, for this score's tally."""
        if not self.view.options.weight:
            return 0.0

        async def find() -> float:
            return unseen_event(await self.view.tally(score))

        return await self.view.once((unseen_event, score), find)

    async def outcome(self, *, through_curve: bool = False) -> Influence:
        """Each row's outcome: 0 or 1, and inverse-probability weighted under censoring.
        ``through_curve`` adds the term for having estimated the censoring curve."""
        return IsEvent()

    async def counted(self, score: str, cuts: Cuts | None = None) -> Tally:
        """The tally for decisions, which counts censored rows too: at cuts, or at event scores."""
        return await (self.view.tally(score) if cuts is None else self.view.tally_at(score, cuts))

    async def completed(self, tally: Tally, order: Ints | None = None) -> Tally:
        """A tally of ``view.everyone``, with the events estimated where rows are censored. Its
        cells are flagged from the last in ``order`` to the first."""
        return tally

    async def variance(self, influence: Influence) -> Variance:
        """The linearization variance of the statistic that has this influence."""
        if (sums := influence.class_sums()) is None:
            sums, _ = await gather(self.view.run_unshared(SumByClass(influence)), self.weights())
        return variance_by_row(sums, await self.weights())

    async def sandwich(self, influence: Influence) -> Variance | None:
        """The sandwich variance, or None where a model-based one holds: for plain rows."""
        return None if self.simple else await self.variance(influence)

    async def against_model(
        self, found: Variance | None, assumed: float, raised: Callable[[float, float, float], float]
    ) -> float:
        """The larger of the sandwich variance and a floor: the model-based one (``assumed``) for
        unweighted rows, else the sandwich under independence. ``raised(variance, nonevent, event)``
        then allows for unsampled rows of these weights."""
        if found is None:
            return assumed
        # Clusters never narrow it: where one holds all the evidence, a fit leaves it no residual.
        variance = max(found.sandwich, assumed if self.unweighted else sum(found.of_rows))
        if variance < 1e-16:  # an exact fit leaves rounding
            return 0.0
        return raised(variance, *(await self.weights()).beyond_a_model())

    async def covariance(self, parts: Sequence[tuple[View, Sequence[Influence]]]) -> Floats:
        """T'T, where T has Σwz for each unit and influence. The parts share no row, and several
        influences on one part must be on one tally's cells."""
        from scipy.linalg import block_diag

        async def products(view: View, influences: Sequence[Influence]) -> Floats:
            if len(influences) == 1:
                return np.array([[(await Design(view).variance(influences[0])).sum_of_squares]])
            cells = [each for each in influences if isinstance(each, CellInfluence)]
            tables = np.array([each.table.ravel() * view.unit for each in cells])
            found: Floats = tables * cells[0].tally.square.ravel() @ tables.T
            return found

        blocks = await gather_all(products(*each) for each in parts)
        return np.asarray(block_diag(*blocks)) if blocks[1:] else blocks[0]

    async def residuals(
        self, amounts: tuple[Influence | None, ...], division: Cells | None, cells: int
    ) -> Residuals:
        """For residuals that are linear in these amounts by cell. The first, None, is 1."""
        return Residuals(await self.weights())

    async def resampler(self, tally: Tally, *, draws: bool = True) -> Resampler:
        """Folds of one of this view's tallies, and bootstrap ``draws``, which can cost more."""
        return CellResampler(tally, self.fixed)

    async def folds(self, score: str) -> Folds:
        """For cross-fitting."""
        view = self.view
        few = (await view.totals()).rows <= min(_MOST_ROWS_APART, view.options.max_items)
        return deal_cells(
            await (view.full_tally(score) if few else view.tally(score)), view.options.seed
        )

    async def matrix(self, tally: Tally, flagged: Floats) -> Matrix:
        unseen = await self.unseen_event(tally.score)
        return Matrix.of(tally, flagged, await self.weights(), unseen)

    async def effective_rows(
        self, matrix: Matrix, hits: Sequence[int], misses: Sequence[int]
    ) -> float:
        """The effective sample size of hits / (hits + misses). Each lists some of TP, FP, FN,
        TN."""
        return (await self._rows_by_level(matrix, hits, misses))(self.view.level)

    async def _rows_by_level(
        self, matrix: Matrix, hits: Sequence[int], misses: Sequence[int]
    ) -> Callable[[float], float]:
        """The effective sample size by confidence level. With few clusters it falls as the level
        rises, which gives normal limits the width of Student's."""
        parts, members, weights = matrix.parts, {*hits, *misses}, matrix.weights
        hit, miss = (sum(parts[each].sum_w for each in side) for side in (hits, misses))
        if self.simple and not matrix.displaced:
            return lambda level: hit + miss
        if members in ({TP, FP}, {FN, TN}):
            sides = weights.across_classes([parts[max(members)], parts[min(members)]])
        else:
            sides = [_joined([matrix.counts[each] for each in side]) for side in (hits, misses)]
        rows, value, of_events = independent_rows(*sides), hit / (hit + miss), members == {TP, FN}
        most = math.inf
        if matrix.displaced:
            # A heavy false alarm only moves the cutoff, so it costs less than at a fixed one.
            most = max(rows, (hit + miss) / (weights.classes[EVENT].typical or math.inf))
        if of_events and matrix.unseen_event:
            most = min(most, (hit + miss) / matrix.unseen_event)
        if not (self.why_dependent or weights.fixed or matrix.displaced or self.view.censored):
            return lambda level: min(rows, most)
        slopes = [(each in hits) - value * (each in members) for each in range(4)]
        binomial = sum(slope**2 * part.square for slope, part in zip(slopes, parts, strict=True))
        absent = {EVENT if each in (TP, FN) else NONEVENT for each in (misses if hit else hits)}
        found, (cluster_count, cluster_weight) = await gather(
            self.variance(matrix.influence(slopes)), self._count_clusters(matrix, members, absent)
        )
        share = ObservedShare(value, hit + miss, rows, binomial, cluster_weight)

        def at(level: float) -> float:
            size = min(effective_rows(share, found, cluster_count, level), most)  # NaN stays NaN
            if cluster_count and of_events and 0 < value < 1:
                return min(size, most_rows_in_clusters(value, cluster_count.effective, rows, level))
            return size

        return at

    async def _count_clusters(
        self, matrix: Matrix, members: set[int], absent: set[int]
    ) -> tuple[ClusterCount | None, float]:
        """The clusters that hold the counts ``members``, and the largest mean cluster weight among
        the classes ``absent``."""
        return None, math.inf

    async def share(self, matrix: Matrix, hits: Sequence[int], misses: Sequence[int]) -> Estimate:
        """hits / (hits + misses), which must not be empty."""
        hit, miss = (sum(matrix.parts[each].sum_w for each in side) for side in (hits, misses))
        rows = await self.effective_rows(matrix, hits, misses)
        return self.share_estimate(hit / (hit + miss), rows, counted=not matrix.displaced)

    async def shares(self, matrix: Matrix, hits: Sequence[int], misses: Sequence[int]) -> Intervals:
        """As ``share``, at any confidence level."""
        if self.view.censored:
            return at_any_level(await self.share(matrix, hits, misses))
        hit, miss = (sum(matrix.parts[each].sum_w for each in side) for side in (hits, misses))
        rows, counted = await self._rows_by_level(matrix, hits, misses), not matrix.displaced

        def at(level: float) -> Estimate:
            found = self.share_estimate(
                hit / (hit + miss), rows(level), counted=counted, level=level
            )
            if (*hits, *misses) != (TP, FN):
                return found
            return proportions.with_few_heavy_misses(found, matrix.parts[TP], matrix.parts[FN])

        return at

    def share_estimate(
        self, share: float, rows: float, *, counted: bool = True, level: float | None = None
    ) -> Estimate:
        """Wilson's or Clopper and Pearson's interval on this effective sample size. ``counted``
        says that the size is a plain count of rows."""
        if math.isnan(rows):
            return Estimate(share, reason=proportions.ONE_CLUSTER)
        exact, level = self.view.options.proportion_method == "exact", level or self.view.level
        low, high = (proportions.exact_limits if exact else proportions.wilson_limits)(
            share, rows, level
        )
        method = "Clopper-Pearson" if exact else "Wilson"
        if not (counted and self.simple):
            method += ", effective sample size"
        se = math.sqrt(share * (1 - share) / rows)
        return Estimate(share, min(low, share), max(high, share), se, level, method)


def _joined(counts: Sequence[Count]) -> Count:
    sum_w, square = (sum(each[column] for each in counts) for column in (0, 1))
    return Count(sum_w, square, square / sum_w if sum_w else max(each.step for each in counts))
