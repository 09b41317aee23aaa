"""A pass: a function of one batch of rows, with a small result that merges."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.kernels.sums import least_by, moments_by, sum_by
from scorecheck.reduce.rows import Rows

T = TypeVar("T")


class Pass(ABC, Generic[T]):
    """Subclass as a frozen dataclass: equal passes run once, and workers get them by pickle."""

    before_cases: ClassVar[bool] = False  # whether it takes the rows that cases are made from

    @abstractmethod
    def run(self, rows: Rows) -> T: ...

    def merge(self, parts: Sequence[T]) -> T:
        """Combine results, which come in row order. By default they are added up."""
        merged: T = add_up(parts)
        return merged

    @property
    def size(self) -> int:
        """The most memory that the result takes while it is merged, in items of the memory limit,
        if that can be much. The planner knows that a row adds no more than one."""
        return 0

    @property
    def least_size(self) -> int:
        """What it takes besides, however few the rows."""
        return 0

    @property
    def in_order(self) -> bool:
        """Whether it needs the rows as they were read, and cannot take shuffled ones."""
        return False

    @property
    def fusion_key(self) -> Hashable:
        """Passes with the same key, unless None, can be ``joined`` into one that serves them
        all."""
        return None

    def joined(self, others: Sequence[Any]) -> "Pass[T]":
        raise NotImplementedError

    def share_of(self, joint: Any, result: T) -> T:
        """This pass's result, from that of a pass into which it was joined."""
        raise NotImplementedError


def add_up(parts: Sequence[Any]) -> Any:
    """Merge numbers, arrays, ``Bins``, None, or plain tuples of those."""
    first = parts[0]
    if len(parts) == 1 or first is None:
        return first
    if isinstance(first, tuple):
        return tuple(add_up(column) for column in zip(*parts, strict=True))
    if isinstance(first, Bins):
        return Bins.merge(parts)
    total = first + parts[1]
    for part in parts[2:]:
        total += part
    return total


@dataclass(frozen=True)
class Bins:
    """A sum, or a minimum, for each of ``size`` bins.

    Few rows among many bins are kept sparse, so a batch costs what its rows cost.
    """

    size: int
    values: Array
    index: Array | None  # None once there is a value for every bin
    least: bool = False

    @staticmethod
    def of(index: Array, values: Array | None, size: int, *, least: bool = False) -> "Bins":
        """Bin the values by index. Without values, count the rows."""
        if size > 4 * len(index) + 64:
            return Bins(
                size, np.ones(len(index), np.int64) if values is None else values, index, least
            )
        return Bins(size, _combine(index, values, size, least), None, least)

    @staticmethod
    def moments(index: Array, values: Array, weights: Array | None, size: int) -> list["Bins"]:
        """Bin the weights times the values to the powers 0, 1 and 2."""
        if size > 4 * len(index) + 64:
            first = values if weights is None else values * weights
            return [Bins.of(index, each, size) for each in (weights, first, first * values)]
        return [Bins(size, each, None) for each in moments_by(index, values, weights, size)]

    @staticmethod
    def merge(parts: Sequence["Bins"]) -> "Bins":
        size, least = parts[0].size, parts[0].least
        dense = [part.values for part in parts if part.index is None]
        if indexes := [part.index for part in parts if part.index is not None]:
            values = np.concatenate([part.values for part in parts if part.index is not None])
            joined = Bins.of(np.concatenate(indexes), values, size, least=least)
            if not dense and joined.index is not None:
                index, values = joined.sparse()
                return Bins(size, values, index, least)
            dense.append(joined.dense())
        return Bins(size, reduce(np.minimum, dense) if least else add_up(dense), None, least)

    def dense(self) -> Array:
        if self.index is None:
            return self.values
        return _combine(self.index, self.values, self.size, self.least)

    def sparse(self) -> tuple[Array, Array]:
        """The bins in use, in order, and their values."""
        if self.index is None:
            used = np.flatnonzero(self.values)
            return used, self.values[used]
        used, position = np.unique(self.index, return_inverse=True)
        return used, _combine(position, self.values, len(used), self.least)


def _combine(index: Array, values: Array | None, size: int, least: bool) -> Array:
    if values is None:
        return sum_by(index, None, size).astype(np.float64)
    if least:
        return least_by(index, values, size)
    return sum_by(index, values.astype(np.float64, copy=False), size)
