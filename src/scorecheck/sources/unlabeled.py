"""Rows that may lack their labels, such as a reference that is only there for its scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from scorecheck.reduce.batch import Batch, Column, Field, Source
from scorecheck.reduce.checking import absent_in, any_present

T = TypeVar("T")


@dataclass(frozen=True)
class WithoutEvents:
    """A source in which every row has the label 0."""

    source: Source
    label: Field

    @property
    def description(self) -> str:
        return self.source.description

    def fold(self, function: Callable[[Batch], T], merge: Callable[[Sequence[T]], T]) -> T:
        return self.source.fold(partial(_with_zeros, function, self.label), merge)


def _with_zeros(function: Callable[[Batch], T], label: Field, batch: Batch) -> T:
    return function(with_zeros(batch, label))


def with_zeros(batch: Batch, label: Field) -> Batch:
    zeros = Column(np.zeros(len(next(iter(batch.columns.values())).values), bool))
    return Batch({**batch.columns, label: zeros}, partial(_place, batch, label))


def _place(batch: Batch, label: Field, row: int, field: Field) -> str:
    return "" if field == label else batch.place(row, field)


def holds_any(source: Source, field: Field) -> bool:
    return source.fold(partial(_holds_any, field), any)


def _holds_any(field: Field, batch: Batch) -> bool:
    column = batch.columns[field]
    return any_present(absent_in(column), len(column.values))
