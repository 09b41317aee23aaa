"""Deal the rows into random pools, in a way that their order and batches cannot change.

A hash of a row's cluster, or else of the row itself, puts it in a bucket, and a first pass counts
the buckets. Buckets are then dealt to pools. Identical rows share a bucket although they are
independent, so the fullest buckets are summed apart, and their rows are dealt one by one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.design.folds import deal_rows
from scorecheck.kernels.hashing import scramble
from scorecheck.questions.policies.sample import VALUE
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT

POOLS = 64
_BUCKET_BITS = 15
_BUCKETS = 1 << _BUCKET_BITS
_MOST_APART = 128  # buckets of each class
_OVERDISPERSED = 1.7  # 3.5 standard errors of a variance from so many pools

Flags = Callable[[Rows], Bools]


@dataclass(frozen=True)
class CountBuckets(Pass[Bins]):
    """The observations at 2 * bucket + event. ``current`` tells rows apart as the scores do."""

    scores: tuple[str, ...]
    current: Flags | None
    seed: int

    def run(self, rows: Rows) -> Bins:
        return Bins.of(self.slots(rows), rows.count, 2 * _BUCKETS)

    def slots(self, rows: Rows) -> Ints:
        slots = self._hashes(rows).view(np.int64)
        slots &= 2 * _BUCKETS - 2
        slots += rows.event
        return slots

    def _hashes(self, rows: Rows) -> Array:
        if rows.cluster is not None:
            return scramble(rows.cluster, self.seed)
        columns = [rows.scores[each] for each in sorted(self.scores)]
        columns += [] if rows.value is None else [rows.value]
        columns += [] if self.current is None else [self.current(rows)]
        hashes = (
            scramble(np.add(each, 0.0, dtype=np.float64), self.seed + number)  # -0.0 becomes 0.0
            for number, each in enumerate(columns)
        )
        summed: Array = reduce(np.add, hashes)
        return summed


@dataclass(frozen=True, eq=False)
class Pools:
    """``units`` gives each slot of the counting its unit: a pool, or one of the buckets that are
    summed apart, whose ``shares`` (pools, apart, 2) of each class then go to each pool."""

    counting: CountBuckets
    units: Ints
    shares: Floats
    clustered: bool

    @staticmethod
    def of(counting: CountBuckets, counted: Bins, *, clustered: bool) -> "Pools":
        counts = counted.dense().reshape(_BUCKETS, 2)
        if clustered:
            # Blind to the outcome: events spread evenly would hide how their number varies.
            used = np.flatnonzero(counts.any(axis=1))
            units = np.zeros((_BUCKETS, 2), np.int64)
            units[used] = np.arange(len(used))[:, None] % POOLS
            return Pools(counting, units.ravel(), np.zeros((min(len(used), POOLS), 0, 2)), True)
        units = np.repeat(np.arange(_BUCKETS) % POOLS, 2).reshape(_BUCKETS, 2)
        fullest = []
        for of_class in counts.T:
            shared = np.flatnonzero(of_class > 1)
            fullest.append(shared[np.argsort(-of_class[shared], kind="stable")[:_MOST_APART]])
        apart = np.zeros((max(map(len, fullest)), 2))
        for side, buckets in enumerate(fullest):
            units[buckets, side] = POOLS + np.arange(len(buckets))
            apart[: len(buckets), side] = counts[buckets, side]
        shares = deal_rows(apart, POOLS, np.random.default_rng(counting.seed))
        return Pools(counting, units.ravel(), shares, False)

    @property
    def count(self) -> int:
        """The number of units."""
        return sum(self.shares.shape[:2])

    def slots(self, rows: Rows) -> Ints:
        """2 * unit + event for each row."""
        return rows.once(self, lambda: self._slots.take(self.counting.slots(rows)))

    @cached_property
    def _slots(self) -> Ints:
        return 2 * self.units + np.arange(len(self.units)) % 2


@dataclass(frozen=True, eq=False)
class SumInPools(Pass[tuple[Bins | None, ...]]):
    """Weight, squared weight and event value, by cell, unit and class."""

    pools: Pools
    cells: Callable[[Rows], Array]
    cell_count: int

    def run(self, rows: Rows) -> tuple[Bins | None, ...]:
        index = np.multiply(self.cells(rows), 2 * self.pools.count, dtype=np.int64)
        index += self.pools.slots(rows)
        events, size = rows.event_index, self.cell_count * 2 * self.pools.count
        value = None if rows.value is None else rows.events.weighed(rows.value[events])
        return (
            Bins.of(index, rows.sum_w, size),
            None if rows.weight is None else Bins.of(index, rows.square, size),
            None if value is None else Bins.of(index[events], value, size),
        )

    @property
    def least_size(self) -> int:
        return self.cell_count * self.pools.count // 8

    def by_pool(self, summed: tuple[Bins | None, ...], unit: float) -> Floats:
        """Sums shaped (pools, 3, cells)."""
        sum_w, square, value = (
            None
            if each is None
            else each.dense().reshape(self.cell_count, -1, 2).transpose(1, 2, 0)
            for each in summed
        )
        assert sum_w is not None
        by_unit = np.concatenate(
            [sum_w, 0 * sum_w[:, :1] if value is None else value[:, EVENT:]], 1
        )
        pools, sides = len(self.pools.shares), [0, EVENT, EVENT]
        sums = by_unit[:pools]
        if self.pools.clustered:
            return sums
        # Identical rows that were not set apart make the pools differ more than chance would.
        mean = sums.mean(axis=0)
        by_chance = (sum_w if square is None else square * unit**2)[:pools].sum(axis=0)
        found = np.square(sums - mean)[:, :VALUE].sum(axis=0)
        too_much = found > _OVERDISPERSED * by_chance
        shrink = np.sqrt(np.divide(by_chance, found, out=np.ones_like(found), where=too_much))
        sums = np.where(too_much[sides], mean + shrink[sides] * (sums - mean), sums)
        dealt = self.pools.shares[..., sides].transpose(2, 0, 1) @ by_unit[pools:].swapaxes(0, 1)
        total: Floats = sums + dealt.swapaxes(0, 1)
        return total
