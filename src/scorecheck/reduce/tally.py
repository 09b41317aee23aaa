"""The tally: cells in score order, each with its lowest score and the weight of each class."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.errors import InputError, spell_option
from scorecheck.kernels.sums import count_and_bound
from scorecheck.reduce.axis import reverse
from scorecheck.reduce.cuts import Cuts, distinct
from scorecheck.reduce.partitions import Cells
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows

NONEVENT, EVENT = 0, 1


@dataclass(frozen=True)
class ScoreCells(Cells):
    score: str
    starts: Cuts

    def cells(self, rows: Rows) -> Array:
        return rows.steps(self.score, self.starts)


@dataclass(frozen=True, eq=False)
class Tally:
    """Sums by class and cell, a range of scores, from the lowest inner score up. An inner score is
    one turned so that higher means an event. No cell is empty.

    ``sum_w`` is Σw, ``square`` is Σ(w / ``unit``)² and ``rows`` counts observations. Each has shape
    (2, cells), non-events first, and unless ``weighted`` they are one array of whole numbers.
    ``apart`` says whose distinct scores have a cell each: with "events" or "all", every ranking
    measure and best threshold is exact.
    """

    score: str
    lowest: Array
    sum_w: Floats
    square: Floats
    rows: Floats
    unit: float = 1.0
    weighted: bool = False
    apart: Literal["all", "events", "nonevents", "none"] = "none"
    divided_by: Cells | None = None  # where the cells are not those of a score
    highest: Array | None = None  # each cell's highest score, in the tally that ranks

    def __len__(self) -> int:
        return len(self.lowest)

    @property
    def events(self) -> Floats:
        return self.sum_w[EVENT, :]

    @property
    def nonevents(self) -> Floats:
        return self.sum_w[NONEVENT, :]

    @cached_property
    def starts(self) -> Cuts:
        """``rows.steps(score, starts)`` is each row's cell."""
        return Cuts(self.lowest)

    @property
    def division(self) -> Cells:
        return self.divided_by or ScoreCells(self.score, self.starts)

    @property
    def whole(self) -> bool:
        """Whether the sums of weights are whole numbers, and so free of rounding error."""
        return not self.weighted

    @cached_property
    def flagged(self) -> Floats:
        """Σw in cell i and above, shape (2, cells + 1): false and true positives at each
        threshold, ending with zeros for flagging nobody."""
        return from_the_top(self.sum_w)

    def first_flagged(self, cut: Any) -> int:
        """The first cell flagged by an inner threshold: a cut of this tally, a cell's lowest
        score, or None for nobody."""
        return len(self) if cut is None else int(self.lowest.searchsorted(cut))

    def below(self, cell: int) -> Any:
        """The next score under a cell's lowest, or None if there is none."""
        assert self.highest is not None
        return self.highest[cell - 1] if cell else None

    def merged(self, first_cells: Sequence[int] | Array) -> "Tally":
        """A coarser tally, with a new cell starting at each of these."""
        starts = distinct(np.array([0, *first_cells], dtype=np.int64))
        starts = starts[starts < len(self)]
        sum_w, square, rows = (
            np.add.reduceat(each, starts, axis=1) for each in (self.sum_w, self.square, self.rows)
        )
        coarser = replace(self, lowest=self.lowest[starts], apart="none", highest=None)
        return replace(coarser, sum_w=sum_w, square=square, rows=rows)

    def amount(self, sum_w: float) -> float:
        """A sum of weights as the user sees it: a whole number without sampling weights."""
        return float(sum_w) if self.weighted else round(sum_w)

    def amounts(self, sums: Floats) -> list[float]:
        found: list[float] = (sums if self.weighted else sums.round().astype(np.int64)).tolist()
        return found


def from_the_top(values: Array) -> Floats:
    """Sums from each position of the last axis to its end, followed by zero."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values[..., ::-1], axis=-1, out=sums[..., -2::-1])
    return sums


@dataclass(frozen=True)
class CountCells(Pass[tuple[Bins, ...]]):
    """Count every row against the cuts."""

    score: str
    cuts: Cuts
    with_highest: bool = False

    def run(self, rows: Rows) -> tuple[Bins, ...]:
        scores, size = rows.scores[self.score], self.cuts.cell_count
        cells = self.cuts.locator.cells(scores)
        if rows.sum_w is None and (found := count_and_bound(cells, rows.event, scores, size)):
            bounds = found[1] if self.with_highest else [found[1][0].copy()]
            return *(Bins(size, each, None, True) for each in bounds), Bins(
                2 * size, found[0], None
            )
        index = cells * 2 + rows.event
        amounts = [rows.sum_w] if rows.weight is None else [rows.sum_w, rows.square, rows.count]
        ends = [scores, reverse(scores)] if self.with_highest else [scores]
        return (
            *(Bins.of(cells, each, size, least=True) for each in ends),
            *(Bins.of(index, each, 2 * size) for each in amounts),
        )

    @property
    def size(self) -> int:
        return len(self.cuts.values)

    @property
    def fusion_key(self) -> Hashable:
        return CountCells, self.score

    def joined(self, others: Sequence["CountCells"]) -> "CountCells":
        cuts = distinct(np.concatenate([each.cuts.values for each in (self, *others)]))
        return CountCells(self.score, Cuts(cuts), any(e.with_highest for e in (self, *others)))

    def share_of(self, joint: "CountCells", counted: tuple[Bins, ...]) -> tuple[Bins, ...]:
        at_cuts = 2 * joint.cuts.values.searchsorted(self.cuts.values) + 1
        starts = np.append(0, np.column_stack([at_cuts, at_cuts + 1]))
        ends = [np.minimum.reduceat(e.dense(), starts) for e in counted[: 1 + self.with_highest]]
        amounts = [
            np.add.reduceat(each.dense().reshape(-1, 2), starts).ravel()
            for each in counted[1 + joint.with_highest :]
        ]
        return (
            *(Bins(len(each), each, None, True) for each in ends),
            *(Bins(len(each), each, None) for each in amounts),
        )

    def tally(self, counted: tuple[Bins, ...], unit: float) -> Tally:
        lowest, *amounts = (each.dense() for each in counted)
        reversed_highest = amounts.pop(0) if self.with_highest else None
        used = np.flatnonzero(amounts[0][0::2] + amounts[0][1::2])
        by_class = [np.stack([each[0::2][used], each[1::2][used]]) for each in amounts]
        weighted = len(by_class) > 1
        sum_w, square, rows = by_class if weighted else by_class * 3
        highest = None if reversed_highest is None else reverse(reversed_highest[used])
        lowest = lowest[used] + lowest.dtype.type(0)
        return Tally(self.score, lowest, sum_w, square, rows, unit, weighted, highest=highest)


@dataclass(frozen=True)
class TallyEveryScore(Pass[Tally]):
    """A cell for each distinct score, in one reading."""

    score: str
    limit: int

    def run(self, rows: Rows) -> Tally:
        counting = CountCells(self.score, Cuts(self._distinct(rows.scores[self.score])))
        return replace(counting.tally(counting.run(rows), rows.unit), apart="all")

    def merge(self, parts: Sequence[Tally]) -> Tally:
        lowest = self._distinct(np.concatenate([part.lowest for part in parts]))
        tables = np.zeros((3 if parts[0].weighted else 1, 2, len(lowest)))
        for part in parts:
            cells = lowest.searchsorted(part.lowest)
            for table, own in zip(tables, (part.sum_w, part.square, part.rows), strict=False):
                table[:, cells] += own
        sum_w, square, rows = tables if parts[0].weighted else [tables[0]] * 3
        return replace(parts[0], lowest=lowest, sum_w=sum_w, square=square, rows=rows)

    def _distinct(self, scores: Array) -> Array:
        return distinct_within(scores, self.limit, self.score)


def distinct_within(scores: Array, limit: int, name: str) -> Array:
    if len(found := distinct(scores)) > limit:
        raise InputError(
            f"{name!r} has more than {limit:,} distinct scores, too many to list within the "
            f"memory limit. Raise {spell_option('memory_limit')}; the measures and the report do "
            "not need this table."
        )
    return found


@dataclass(frozen=True)
class SumInCells(Pass[Bins]):
    """Add up weight times a quantity, for each class in each cell of a tally."""

    score: str
    starts: Cuts
    quantity: Literal["value", "unverified", "audited", "probability"]

    def run(self, rows: Rows) -> Bins:
        is_column = self.quantity != "probability"
        amounts = getattr(rows, self.quantity) if is_column else rows.probability(self.score)
        index = rows.steps(self.score, self.starts) + rows.event * self.size
        return Bins.of(index, rows.weighed(amounts), 2 * self.size)

    @property
    def size(self) -> int:
        return len(self.starts.values)
