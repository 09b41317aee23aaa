"""Sums by cluster, class and cell: the table behind every clustered variance and resample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels import sparse
from scorecheck.kernels.locate import Locator
from scorecheck.kernels.sums import order_by, sum_by
from scorecheck.reduce.cuts import distinct
from scorecheck.reduce.rows import Rows


@dataclass(frozen=True, eq=False)
class Units:
    """Some rows' clusters: their sorted ``identities``, and each row's place among them."""

    identities: Ints
    index: Ints
    in_order: bool

    @staticmethod
    def of(identities: Ints) -> "Units":
        found = distinct(identities)
        return Units(found, Locator(found).cells(identities) >> 1, False)

    @cached_property
    def order(self) -> Ints:
        return order_by(self.index, len(self.identities))[0]


def runs_of(rows: Rows) -> sparse.Runs:
    identities = rows.cluster
    assert identities is not None and rows.in_cluster_order
    return rows.once(sparse.Runs, lambda: sparse.Runs(identities))


def units_of(rows: Rows) -> Units:
    def find() -> Units:
        assert rows.cluster is not None
        if not rows.in_cluster_order:
            return Units.of(rows.cluster)
        runs = runs_of(rows)
        return Units(rows.cluster.take(runs.starts[:-1]), runs.unit, True)

    return rows.once(Units, find)


@dataclass(frozen=True, eq=False)
class ClusterTable:
    """A sparse table of sums by cluster (``unit``) and column (``slot``), sorted by cluster.
    ``sums`` has a row for each quantity. In a table by class, slot = class * cells + cell."""

    identities: Ints
    unit: Ints
    slot: Ints
    sums: Floats
    slots: int

    @staticmethod
    def of(units: Units, slot: Ints, slots: int, amounts: Sequence[Array | None]) -> "ClusterTable":
        """Add up rows. An amount of None counts them."""
        unit, size = units.index, len(units.identities) * slots
        if size <= (1 if units.in_order else 4) * len(unit):
            index = unit * slots + slot
            sums = np.array([sum_by(index, each, size) for each in amounts], np.float64)
            used = np.flatnonzero(sums.any(axis=0))
            unit = used // slots
            return ClusterTable(units.identities, unit, used - unit * slots, sums[:, used], slots)
        if not units.in_order:
            unit, slot = unit[units.order], slot[units.order]
            amounts = [each if each is None else each[units.order] for each in amounts]
        entry, first = sparse.number_entries(unit, slot, slots)
        sums = np.array([sum_by(entry, each, len(first)) for each in amounts], np.float64)
        return ClusterTable(units.identities, unit[first], slot[first], sums, slots)

    @staticmethod
    def merge(parts: Sequence["ClusterTable"]) -> "ClusterTable":
        if len(parts) == 1:
            return parts[0]
        identities = distinct(np.concatenate([each.identities for each in parts]))
        unit = np.concatenate([identities.searchsorted(e.identities)[e.unit] for e in parts])
        slot = np.concatenate([each.slot for each in parts])
        sums = np.concatenate([each.sums for each in parts], axis=1)
        return ClusterTable.of(Units(identities, unit, False), slot, parts[0].slots, list(sums))

    @property
    def units(self) -> int:
        return len(self.identities)

    @property
    def cells(self) -> int:
        return self.slots // 2

    def take(self, chosen: Bools) -> "ClusterTable":
        """Some of the units."""
        units, used = np.flatnonzero(chosen), np.flatnonzero(chosen[self.unit])
        unit = units.searchsorted(self.unit[used])
        sums = self.sums.take(used, axis=1)
        return ClusterTable(self.identities[units], unit, self.slot[used], sums, self.slots)

    def products(self, skip: Bools | None = None) -> tuple[Floats, Floats]:
        """As ``kernels.sparse.products``."""
        skip = np.zeros(self.units, bool) if skip is None else skip
        return sparse.products(self.unit, self.slot, self.slots, self.sums, skip)

    def by_class(self, terms: Floats) -> Floats:
        """A number for each entry, added up by class and unit: (2, units)."""
        return sum_by(self._class_and_unit, terms, 2 * self.units).reshape(2, -1)

    @cached_property
    def _class_and_unit(self) -> Ints:
        index: Ints = self.unit + (self.slot >= self.cells) * self.units
        return index

    def parts(self, factors: Floats) -> Floats:
        """Each cluster's t₀ and t₁, shaped (2, units), for an influence that is linear in the
        summed quantities, with these coefficients (quantities, 2, cells)."""
        by_entry = factors.reshape(len(self.sums), -1).take(self.slot, axis=1)
        return self.by_class(np.einsum("ij,ij->j", self.sums, by_entry))

    def combine(self, multiples: Array) -> Floats:
        """Σw by class and cell, with each cluster taken so many times, as in a bootstrap.
        ``multiples`` is (draws, units)."""
        sums_w: Floats = (self._by_slot @ multiples.T.astype(np.float64)).T
        return sums_w.reshape(len(multiples), 2, self.cells)

    @cached_property
    def _by_slot(self) -> Array:
        from scipy.sparse import csr_array

        table: Array = csr_array((self.sums[0], (self.slot, self.unit)), (self.slots, self.units))
        return table
