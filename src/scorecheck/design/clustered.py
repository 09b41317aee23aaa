"""The design in which whole clusters of rows are the independent units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.design.cluster_sums import (
    Digest,
    SumByCluster,
    SumByPool,
    SumPowers,
    SumProducts,
    Term,
)
from scorecheck.design.counts import Matrix
from scorecheck.design.folds import ClusterResampler, Folds, HashedFolds, Resampler, deal_clusters
from scorecheck.design.independent import Design, Residuals
from scorecheck.design.influence import CellInfluence, Influence, IsEvent, SumByClass
from scorecheck.design.proportions import ClusterCount
from scorecheck.design.shape import Concentration
from scorecheck.design.variance import ByCluster, Variance, variance_by_row
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally

# Up to this many cells, one table by cluster and cell serves every measure of a tally.
_FEW_CELLS = 256
# Up to this many clusters, folds and bootstrap draws list them. Beyond it they go by a hash.
_MOST_DEALT = 40_000
# Clusters are merged at random into pools where a table could otherwise pass this many entries.
# A bootstrap needs many pools, and folds few.
_MOST_ENTRIES_TO_DRAW = 4_000_000
_MOST_ENTRIES_TO_FOLD = 500_000
_LEAST_POOLS = 100
_LARGEST_SHOWN = 3


def _count_clusters(sum_w: ByCluster) -> ClusterCount:
    """From each cluster's sum of weights W among some rows: Kish's number is (ΣW)² / ΣW²."""
    held = sum_w.listed.sum(axis=0)
    held, rest = held[held > 0], sum_w.unlisted
    if not (total := float(held.sum()) + rest.total):
        return ClusterCount(0, 0.0)
    effective = 1 / float(np.square(held / total).sum() + rest.square / total / total)
    return ClusterCount(max(len(held) + rest.active, math.ceil(effective - 1e-3)), effective)


@dataclass(frozen=True)
class _ClusterResiduals(Residuals):
    classes: Sequence[ClusterCount]
    digest: Digest
    # Several residuals are tried in each range of cells.
    _counts: dict[bytes, ClusterCount] = field(default_factory=dict, init=False, compare=False)

    def variance(
        self, sums: Floats, factors: Floats, members: Floats
    ) -> tuple[Variance, ClusterCount]:
        parts = self.digest.parts(factors, centered=self.weights.fixed)
        if (key := members.tobytes()) not in self._counts:
            self._counts[key] = _count_clusters(self.digest.parts(members))
        return self.of_parts(sums, parts), self._counts[key]

    def of_parts(self, sums: Floats, parts: ByCluster) -> Variance:
        rows, class_units = (
            variance_by_row(sums, self.weights),
            [each.clusters for each in self.classes],
        )
        return parts.variance(rows, math.sqrt(sums[2].clip(0).sum()), class_units)

    def cluster_weight(self, side: int) -> float:
        effective = self.classes[side].effective
        return self.weights.classes[side].sum_w / effective if effective else math.inf


@dataclass(frozen=True)
class Clustered(Design):
    unit_name: ClassVar[str] = "cluster"
    auc_test: ClassVar[str] = "Obuchowski"
    why_dependent: ClassVar[str | None] = "the test assumes independence, and the data is clustered"

    def related(self, clusters: Ints) -> Ints:
        return clusters

    async def units(self) -> tuple[int, int]:
        found = await self._classes()
        return found.digest.units, found.classes[EVENT].clusters

    async def df(self) -> float:
        return (await self.units())[0] - 1.0

    async def sizes(self) -> tuple[float, float]:
        classes = (await self._classes()).classes
        return classes[NONEVENT].effective, classes[EVENT].effective

    async def events_among(self, views: Sequence[View]) -> float:
        segments = tuple(await gather_all(each.selection() for each in views))

        async def find() -> float:
            events = IsEvent() * (1 / self.view.unit)
            square = (await self._products([Term(each, 0, events) for each in segments], 1))[0, 0]
            total = sum([(await each.totals()).events.sum_w for each in views]) / self.view.unit
            return float(total / square * total) if square else 0.0

        return await self.view.once((IsEvent, segments), find)

    async def concentration(self) -> Concentration:
        found = await self._classes()
        events = found.digest.parts(np.eye(2)[EVENT] / self.view.unit)
        shares = events.listed[EVENT] / (events.listed.sum() + events.unlisted.total or 1)
        return Concentration(
            count=found.digest.units,
            with_events=found.classes[EVENT].clusters,
            effective_with_events=found.classes[EVENT].effective,
            largest_event_shares=np.sort(shares[shares > 0])[::-1][:_LARGEST_SHOWN].tolist(),
        )

    async def design_effect(self, influence: Influence) -> float:
        sums, parts = await self._parts(influence)
        square = np.square(parts.listed.sum(axis=0)).sum() + parts.unlisted.square
        return max(float(square / (sums[2].sum() or 1)), 1.0)

    async def variance(self, influence: Influence) -> Variance:
        found, classes = await gather(self._parts(influence, self.fixed), self._classes())
        return classes.of_parts(*found)

    async def covariance(self, parts: Sequence[tuple[View, Sequence[Influence]]]) -> Floats:
        from scipy.linalg import block_diag

        terms, blocks, columns = [], [], 0
        segments = await gather_all(view.selection() for view, _ in parts)
        for segment, (view, several) in zip(segments, parts, strict=True):
            term, block = Term.of(segment, columns, several, view.unit)
            terms.append(term)
            blocks.append(block)
            columns += block.shape[1]
        products = await self._products(terms, columns)
        if columns == len(parts):
            return products
        combined = block_diag(*blocks)
        return np.asarray(combined @ products @ combined.T)

    async def residuals(
        self, amounts: tuple[Influence | None, ...], division: Cells | None, cells: int
    ) -> Residuals:
        classes, digest = await gather(self._classes(), self._digest(amounts, division, cells))
        return replace(classes, digest=digest)

    async def resampler(self, tally: Tally, *, draws: bool = True) -> Resampler:
        (units, _), totals = await gather(self.units(), self.view.totals())
        entries = _MOST_ENTRIES_TO_DRAW if draws else _MOST_ENTRIES_TO_FOLD
        pools = min(max(entries // len(tally), _LEAST_POOLS), _MOST_DEALT)
        if units > (pools if totals.rows > entries else _MOST_DEALT):
            pooling = SumByPool(pools, tally.division, len(tally))
            table = pooling.table(await self.view.run_unshared(pooling))
        else:
            summing = SumByCluster((None,), units, tally.division, len(tally))
            table = summing.digest(await self.view.run_unshared(summing), self.view.unit).listed
        return ClusterResampler(replace(table, sums=table.sums * self.view.unit), self.fixed)

    async def folds(self, score: str) -> Folds:
        view, digest = self.view, (await self._classes()).digest
        if digest.units > _MOST_DEALT:
            return HashedFolds(view.options.seed)
        if digest.rest:
            listing = SumByCluster((None,), digest.units)
            digest = listing.digest(await view.run_unshared(listing), view.unit)
        has_events = digest.parts(np.eye(2)[EVENT] / view.unit).listed[EVENT] > 0
        return deal_clusters(digest.listed.identities, has_events, view.options.seed)

    async def _count_clusters(
        self, matrix: Matrix, members: set[int], absent: set[int]
    ) -> tuple[ClusterCount, float]:
        membership = replace(matrix, displaced=None).influence([i in members for i in range(4)])
        (_, parts), classes = await gather(self._parts(membership), self._classes())
        return _count_clusters(parts), max(map(classes.cluster_weight, absent))

    async def _parts(
        self, influence: Influence, centered: bool = False
    ) -> tuple[Floats, ByCluster]:
        """An influence's ``class_sums``, and Σwz by class and cluster. ``centered`` subtracts each
        class's mean from z."""
        view, means = self.view, None
        if type(influence) is CellInfluence and self._shares_table(tally := influence.tally):
            digest = await self._digest((None,), tally.division, len(tally))
            return influence.class_sums(), digest.parts(influence.table, centered=centered)
        if centered:
            if (sums := influence.class_sums()) is None:
                sums = await view.run_unshared(SumByClass(influence))
            totals = await view.totals()
            means = sums[0] / (totals.nonevents.sum_w, totals.events.sum_w)
        summing = SumPowers(influence, view.dataset.most_listed, means)
        return summing.parts(await view.run_unshared(summing))

    def _shares_table(self, tally: Tally) -> bool:
        """A ranking tally serves few influences, which shuffled rows sum faster one by one."""
        return len(tally) <= _FEW_CELLS and not (
            self.view.dataset.shuffles and tally.apart != "none"
        )

    async def _digest(
        self, amounts: tuple[Influence | None, ...], division: Cells | None, cells: int
    ) -> Digest:
        view = self.view
        summing = SumByCluster(
            amounts, view.dataset.most_listed, division if cells > 1 else None, cells
        )

        async def read() -> Digest:
            return summing.digest(await view.run_unshared(summing), view.unit)

        return await view.once(summing, read)

    async def _products(self, terms: Sequence[Term], columns: int) -> Floats:
        summing = SumProducts(terms, columns, self.view.dataset.most_listed)
        return summing.products(await replace(self.view.everyone, segment=()).run_unshared(summing))

    async def _classes(self) -> _ClusterResiduals:
        async def make() -> _ClusterResiduals:
            digest, weights = await gather(self._digest((None,), None, 1), self.weights())
            classes = [_count_clusters(digest.parts(each / self.view.unit)) for each in np.eye(2)]
            return _ClusterResiduals(weights, classes, digest)

        return await self.view.once(_ClusterResiduals, make)
