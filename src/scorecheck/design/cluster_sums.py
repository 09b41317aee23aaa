"""The passes that sum by cluster, in memory that does not grow with the clusters.

A cluster whose rows may lie in several batches is listed in a table until all are merged. One that
a shuffle has made whole in its batch goes straight into sums of squares and products.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.design.clusters import ClusterTable, Units, runs_of, units_of
from scorecheck.design.influence import CellInfluence, Influence, class_sums
from scorecheck.design.variance import ROUNDING, ByCluster, Unlisted
from scorecheck.kernels import sparse
from scorecheck.kernels.hashing import hash_below, scramble
from scorecheck.kernels.sums import sum_by
from scorecheck.options.reading import BYTES_PER_ITEM
from scorecheck.reduce.partitions import Cells, Segment, select
from scorecheck.reduce.passes import Bins, Pass, add_up
from scorecheck.reduce.rows import Rows

# The clusters that stay listed in each class and cell. The others' fourth powers are estimated,
# and with n of them listed, ignoring those would move Student's quantile by at most 0.15 / n.
_LARGEST = 40
_ENTRIES_PER_ITEM = BYTES_PER_ITEM // 100  # an entry is held about three times while it is merged
_DENSE_CELLS_PER_ROW = 6  # up to these, a full table is faster than a sparse one
_EACH_CLASS = np.eye(2)[:, None, :, None]


def _merged(tables: Sequence[ClusterTable | None]) -> ClusterTable | None:
    present = [each for each in tables if each is not None]
    return ClusterTable.merge(present) if present else None


def _added(parts: Sequence[Any]) -> Any:
    present = [each for each in parts if each is not None]
    return add_up(present) if present else None


# Of the clusters that are not listed: their number, and ``kernels.sparse.products``.
Rest: TypeAlias = tuple[int, Floats, Floats]


@dataclass(frozen=True, eq=False)
class Digest:
    """Sums by cluster, class and cell, in multiples of ``unit``. With many clusters only the
    largest are ``listed``, and ``rest`` has the others' totals and cross-products."""

    listed: ClusterTable
    rest: Rest | None
    unit: float

    @property
    def units(self) -> int:
        return self.listed.units + (self.rest[0] if self.rest else 0)

    def parts(self, factors: Floats, *, centered: bool = False) -> ByCluster:
        """Cluster totals of an influence that is linear in the summed quantities, with these
        coefficients (quantities, 2, cells). ``centered`` subtracts each class's mean, for which the
        first quantity must be the weight."""
        factors = factors.reshape(len(self.listed.sums), 2, -1) * self.unit
        if centered:
            means = (self._totals * factors).sum(axis=(0, 2)) / self._totals[0].sum(axis=1)
            factors[0] -= means[:, None]
        return ByCluster(self.listed.parts(factors), self._unlisted(factors))

    @cached_property
    def _totals(self) -> Floats:
        table = self.listed
        totals = np.array([sum_by(table.slot, each, table.slots) for each in table.sums])
        return np.reshape(totals + (self.rest[1][1:] if self.rest else 0), (len(totals), 2, -1))

    def _unlisted(self, factors: Floats) -> Unlisted:
        """The squares are exact. The count of clusters with influence is that of the fullest class
        and cell with a coefficient, and fourth powers assume equal clusters within each."""
        if self.rest is None:
            return Unlisted()
        units, totals, products = self.rest
        sides = (factors * _EACH_CLASS).reshape(2, -1)
        (first, cross), (_, second) = (sides @ products @ sides.T).tolist()
        square, first, second = first + second + 2 * cross, max(first, 0.0), max(second, 0.0)
        by_slot = factors.reshape(len(factors), -1)
        sizes = np.abs(by_slot)
        if square <= 1e-14 * (sizes.ravel() @ products @ sizes.ravel()):  # only rounding
            return Unlisted(units, first, second, -(first + second) / 2)
        blocks = products.reshape(*by_slot.shape, *by_slot.shape)
        shares = np.maximum(np.einsum("as,asbs,bs->s", by_slot, blocks, by_slot), 0)
        shares /= shares.sum() or 1
        alike = 1 / float(shares @ (shares / np.maximum(totals[0], 1)) or 1)
        sizes = sizes.max(axis=0)
        active = int(totals[0][sizes > ROUNDING * sizes.max()].max())
        total = float(totals[1:].ravel() @ factors.ravel())
        return Unlisted(units, first, second, cross, total, active=active, alike=alike)


class _Summed(NamedTuple):
    open: ClusterTable | None
    whole: tuple[ClusterTable, ...] = ()  # which share no cluster, so they can wait to be merged
    rest: Rest | None = None


@dataclass(frozen=True)
class SumByCluster(Pass[_Summed]):
    """Σw·amount by cluster, class and cell, where an amount of None is 1. Up to ``most`` clusters
    are all listed."""

    amounts: tuple[Influence | None, ...]
    most: int
    division: Cells | None = None
    cells: int = 1

    @property
    def size(self) -> int:
        width = 2 * self.cells * len(self.amounts)
        return self.most * width // _ENTRIES_PER_ITEM

    def run(self, rows: Rows) -> _Summed:
        slot = _slots(rows, self.division, self.cells)
        amounts = [_in_units(rows, None if e is None else e.of(rows)) for e in self.amounts]
        if rows.whole and (sifted := self._sifted(rows, slot, amounts)):
            return sifted
        table = ClusterTable.of(units_of(rows), slot, 2 * self.cells, amounts)
        return self._pruned([table], None) if rows.whole else _Summed(table)

    def merge(self, parts: Sequence[_Summed]) -> _Summed:
        opened, whole, rest = zip(*parts, strict=True)
        merged = _Summed(None, tuple(chain(*whole)), _added(rest))
        if sum(each.units for each in merged.whole) > self.most:
            merged = self._pruned(merged.whole, merged.rest)
        return merged._replace(open=_merged(opened))

    def digest(self, summed: _Summed, unit: float) -> Digest:
        """The same whichever clusters were whole, and in whatever order they came."""
        _, (listed,), rest = self._pruned([summed.open, *summed.whole], summed.rest)
        return Digest(listed, rest, unit)

    def _sifted(self, rows: Rows, slot: Ints, amounts: Sequence[Array | None]) -> _Summed | None:
        """What ``_pruned`` would leave of the table of these rows, without making that table."""
        if len(runs := runs_of(rows)) <= self.most:
            return None
        identities, slots = units_of(rows).identities, 2 * self.cells
        ties = rows.once(_ties, partial(_ties, identities))
        given = [rows.once("ones", lambda: np.ones(len(rows))) if e is None else e for e in amounts]
        if (found := sparse.sift(runs, ties, slot, slots, given, _LARGEST)) is None:
            return None
        table = ClusterTable(identities[found.kept], *found.entries, slots)
        return _Summed(None, (table,), (len(runs) - table.units, *found.products))

    def _pruned(self, tables: Sequence[ClusterTable | None], rest: Rest | None) -> _Summed:
        table = _merged(tables)
        assert table is not None
        if rest is None and table.units <= self.most:
            return _Summed(None, (table,))
        kept = _largest(table)
        left = (table.units - int(np.count_nonzero(kept)), *table.products(kept))
        return _Summed(None, (table.take(kept),), _added([rest, left]))


@dataclass(frozen=True)
class SumByPool(Pass[Bins]):
    """Σw by pool, class and cell, where whole clusters are dealt into the pools at random."""

    pools: int
    division: Cells
    cells: int

    @property
    def size(self) -> int:
        return 2 * self.cells * self.pools // _ENTRIES_PER_ITEM

    def run(self, rows: Rows) -> Bins:
        assert rows.cluster is not None
        index = hash_below(rows.cluster, self.pools)
        index *= 2 * self.cells
        index += _slots(rows, self.division, self.cells)
        return Bins.of(index, _in_units(rows, None), 2 * self.cells * self.pools)

    def table(self, summed: Bins) -> ClusterTable:
        used, sums = summed.sparse()
        pool, slot = np.divmod(used, 2 * self.cells)
        sums = sums[None].astype(np.float64)
        return ClusterTable(np.arange(self.pools), pool, slot, sums, 2 * self.cells)


def _slots(rows: Rows, division: Cells | None, cells: int) -> Ints:
    if division is None:
        return rows.event.astype(np.int64)
    slot = division.cells(rows).astype(np.int64)
    slot[rows.event_index] += cells
    return slot


def _in_units(rows: Rows, values: Array | None) -> Array | None:
    """Weighted, in ``Rows.unit``, so that squares stay in range. None is one for each row."""
    sum_w = rows.sum_w if rows.weight is None or rows.sum_w is None else rows.sum_w / rows.unit
    return sum_w if values is None else values if sum_w is None else values * sum_w


def _ties(identities: Ints) -> Ints:
    return (scramble(identities) & np.uint64(2**32 - 1)).view(np.int64)


def _largest(table: ClusterTable) -> Bools:
    """The heaviest clusters of each class and cell, and of each class the largest in any amount."""
    ties = _ties(table.identities)
    kept = sparse.largest(table.unit, table.slot, table.slots, table.sums[0], ties, _LARGEST)
    for amount in table.sums if table.cells > 1 else table.sums[1:]:
        for sizes in table.by_class(amount):
            units = _near_the_top(sizes)
            kept |= sparse.largest(units, np.zeros_like(units), 1, sizes[units], ties, _LARGEST)
    return kept


def _near_the_top(sizes: Floats) -> Ints:
    """Positions that include those of the largest sizes, found without a sort."""
    sizes, floor = np.abs(sizes), 0.0
    if len(sizes) >= 8 * _LARGEST:
        blocks = sizes[: len(sizes) - len(sizes) % _LARGEST].reshape(_LARGEST, -1)
        floor = blocks.max(axis=1).min() * (1 - 1e-6)
    return np.flatnonzero(sizes > floor)


# An influence's ``class_sums``; the table of clusters that were not whole; and for the others
# ``kernels.sparse.power_sums``.
Powers: TypeAlias = tuple[Floats, ClusterTable | None, Floats | None]


@dataclass(frozen=True, eq=False)
class SumPowers(Pass[Powers]):
    """An influence by cluster and class, less each class's mean if ``means`` are given."""

    influence: Influence
    most: int
    means: Floats | None = None

    @property
    def size(self) -> int:
        return 2 * self.most // _ENTRIES_PER_ITEM

    def run(self, rows: Rows) -> Powers:
        values = self.influence.of(rows)
        sums = class_sums(rows, values)
        if self.means is not None:
            values = values - np.where(rows.event, self.means[1], self.means[0])
        values = rows.weighed(values).astype(np.float64, copy=False)
        if not rows.whole:
            table = ClusterTable.of(units_of(rows), rows.event.astype(np.int64), 2, [values])
            return sums, table, None
        floor = ROUNDING * float(np.sqrt(sums[2].clip(0).sum()))
        return sums, None, sparse.power_sums(runs_of(rows), rows.event, values, floor)

    def merge(self, parts: Sequence[Powers]) -> Powers:
        sums, tables, powers = zip(*parts, strict=True)
        return add_up(sums), _merged(tables), _added(powers)

    def parts(self, summed: Powers) -> tuple[Floats, ByCluster]:
        sums, table, powers = summed
        listed = np.zeros((2, 0)) if table is None else table.by_class(table.sums[0])
        if powers is None:
            return sums, ByCluster(listed, Unlisted())
        units, *rest, active = powers.tolist()
        return sums, ByCluster(listed, Unlisted(int(units), *rest, active=int(active)))  # type: ignore[misc]


@dataclass(frozen=True, eq=False)
class Term:
    """What a segment's rows add to the columns from ``first`` on: wz to that one column, or else w
    to the column of their class and cell."""

    segment: Segment
    first: int
    influence: Influence | None = None
    division: Cells | None = None
    cells: int = 0

    @staticmethod
    def of(
        segment: Segment, first: int, influences: Sequence[Influence], unit: float
    ) -> tuple["Term", Floats]:
        """With the matrix that turns its columns into the influences."""
        if len(influences) == 1:
            return Term(segment, first, influences[0]), np.ones((1, 1))
        cells = [each for each in influences if isinstance(each, CellInfluence)]
        term = Term(segment, first, None, cells[0].tally.division, len(cells[0].tally))
        return term, np.array([each.table.ravel() * unit for each in cells])

    def entries(self, rows: Rows) -> tuple[Array, Array]:
        """Each row's column and amount."""
        if self.influence is not None:
            column, amount = np.full(len(rows), self.first), self.influence.of(rows)
        else:
            assert self.division is not None
            column, amount = (
                _slots(rows, self.division, self.cells),
                np.full(len(rows), 1 / rows.unit),
            )
            column += self.first
        return column, rows.weighed(amount)


def _entries(present: Sequence[tuple[Term, Rows]]) -> tuple[Array, Array]:
    columns, amounts = zip(*(term.entries(rows) for term, rows in present), strict=True)
    return np.concatenate(columns), np.concatenate(amounts)


def _units_within(whole: Units, part: Rows) -> Ints:
    """Shuffled rows are numbered from 0, so a part's origins lead back to them."""
    if (origin := part.origin) is None:
        return whole.index
    return part.once(_units_within, lambda: whole.index.take(origin))


@dataclass(frozen=True, eq=False)
class SumProducts(Pass[tuple[ClusterTable | None, Floats | None]]):
    """T'T, where T has a row for each cluster and the columns that the terms fill."""

    terms: Sequence[Term]
    columns: int
    most: int

    @property
    def size(self) -> int:
        return self.most * self.columns // _ENTRIES_PER_ITEM

    @property
    def least_size(self) -> int:
        return 32 * self.columns**2 // BYTES_PER_ITEM

    def run(self, rows: Rows) -> tuple[ClusterTable | None, Floats | None]:
        present = [(e, part) for e in self.terms if (part := select(rows, e.segment)) is not None]
        if not present:
            return None, None
        if not rows.whole:
            units = Units.of(np.concatenate([at.cluster for _, at in present]))
            column, amount = _entries(present)
            return ClusterTable.of(units, column, self.columns, [amount]), None
        units = units_of(rows)
        count, own = len(units.identities), [_units_within(units, at) for _, at in present]
        is_full = count * self.columns <= _DENSE_CELLS_PER_ROW * sum(map(len, own))
        if not is_full or any(term.influence is None for term, _ in present):
            return None, sparse.gram(np.concatenate(own), count, *_entries(present), self.columns)
        dense = np.zeros((self.columns, count))
        for (term, at), unit in zip(present, own, strict=True):
            assert term.influence is not None
            amount = at.weighed(term.influence.of(at)).astype(np.float64, copy=False)
            dense[term.first] += sum_by(unit, amount, count)
        return None, dense @ dense.T

    def merge(
        self, parts: Sequence[tuple[ClusterTable | None, Floats | None]]
    ) -> tuple[ClusterTable | None, Floats | None]:
        tables, products = zip(*parts, strict=True)
        return _merged(tables), _added(products)

    def products(self, summed: tuple[ClusterTable | None, Floats | None]) -> Floats:
        found: Floats = _added([summed[0] and summed[0].products()[1], summed[1]])
        return found
