"""A source's rows held in memory, so that an evaluation can go where its source cannot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np

from scorecheck.core.arrays import Ints
from scorecheck.reduce.batch import Batch, Column, Field, JoinCounts, Selected, Source
from scorecheck.reduce.threads import map_in_order, merge_in_tiers
from scorecheck.reduce.zones import Zones

T = TypeVar("T")

Columns: TypeAlias = Mapping[Field, Column]


@dataclass(frozen=True)
class HeldRows:
    description: str
    batches: Sequence[Columns]
    threads: int

    def fold(self, function: Callable[[Batch], T], merge: Callable[[Sequence[T]], T]) -> T:
        batches = (Batch(columns, _place) for columns in self.batches)
        whole = merge_in_tiers(map_in_order(function, batches, self.threads), merge)
        assert whole is not None
        return whole


@dataclass(frozen=True)
class HeldSelection(HeldRows):
    filtered: int
    join: JoinCounts | None
    zones: Zones
    kept: Ints

    def positions(self, chosen: Ints) -> Ints:
        return self.kept[chosen]


def hold(source: Source, rows: int, threads: int) -> HeldRows:
    """The typed columns that are in use, and no others."""
    batches = source.fold(_listed, _joined)
    if not isinstance(source, Selected):
        return HeldRows(source.description, batches, threads)
    kept = source.positions(np.arange(rows))
    return HeldSelection(
        source.description, batches, threads, source.filtered, source.join, source.zones, kept
    )


def _listed(batch: Batch) -> list[Columns]:
    return [batch.columns]


def _joined(parts: Sequence[list[Columns]]) -> list[Columns]:
    return [columns for part in parts for columns in part]


def _place(row: int, field: Field) -> str:
    return f"row {row + 1} of a batch"
