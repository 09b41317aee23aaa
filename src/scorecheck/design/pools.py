"""Influence totals by hashed cluster id, for the covariance of two samples that share clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.design.clusters import units_of
from scorecheck.design.influence import Influence
from scorecheck.engine.view import View
from scorecheck.kernels.hashing import hash_below
from scorecheck.kernels.sums import sum_by
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

# Few clusters each keep a hash of their own. Many are merged at random into pools, which leaves
# covariances unbiased and adds a standard error of about 0.01 to a correlation.
_APART, _SHARED = 1 << 62, 1 << 14


@dataclass(frozen=True, eq=False)
class PoolSums:
    """Σwz with a row for each influence, and a column for each pool in the sorted ``keys``."""

    pools: int
    keys: Ints
    sums: Floats

    @staticmethod
    def of(pools: int, keys: Ints, sums: Floats) -> "PoolSums":
        used, position = np.unique(keys % pools, return_inverse=True)
        return PoolSums(pools, used, np.array([sum_by(position, each, len(used)) for each in sums]))

    def products(self, other: "PoolSums") -> Floats:
        """The covariance of these estimates with the others, through the clusters in both."""
        pools = min(self.pools, other.pools)
        ours, theirs = (PoolSums.of(pools, each.keys, each.sums) for each in (self, other))
        _, here, there = np.intersect1d(ours.keys, theirs.keys, True, return_indices=True)
        return ours.sums[:, here] @ theirs.sums[:, there].T

    def correlation(self, other: "PoolSums") -> float:
        """Of the first influence of each."""
        scale = np.sqrt(self.products(self)[0, 0]) * np.sqrt(other.products(other)[0, 0])
        return float(np.clip(self.products(other)[0, 0] / scale, -1, 1)) if scale > 0 else 0.0


@dataclass(frozen=True, eq=False)
class _SumInPools(Pass[PoolSums]):
    influences: Sequence[Influence]
    pools: int

    def run(self, rows: Rows) -> PoolSums:
        def locate() -> tuple[Ints, Ints]:
            units = units_of(rows)
            keys, position = np.unique(
                hash_below(units.identities, self.pools), return_inverse=True
            )
            return keys, position.take(units.index)

        keys, position = rows.once((_SumInPools, self.pools), locate)
        sums = [sum_by(position, rows.weighed(e.of(rows)), len(keys)) for e in self.influences]
        return PoolSums(self.pools, keys, np.array(sums))

    def merge(self, parts: Sequence[PoolSums]) -> PoolSums:
        keys = np.concatenate([each.keys for each in parts])
        return PoolSums.of(self.pools, keys, np.hstack([each.sums for each in parts]))


async def pooled(view: View, influences: Sequence[Influence]) -> PoolSums | None:
    """None where there are no clusters."""
    if view.options.cluster is None:
        return None
    pools = _SHARED if view.dataset.shuffles else _APART
    return await influences[0].over(view).run_unshared(_SumInPools(influences, pools))
