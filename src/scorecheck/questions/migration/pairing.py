"""Pair the rows of two samples by their ids, as many at a time as the memory limit allows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.engine.cases import spellings
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.kernels.hashing import scramble
from scorecheck.measures.strata import Strata
from scorecheck.reduce.batch import Field
from scorecheck.reduce.checking import absent_in
from scorecheck.reduce.keys import identities
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_BYTES_PER_BORROWER = 120  # at the peak, while both samples are sorted and searched
_MOST_RESPELLED = 10_000  # of each sample's unpaired ids, those whose text is looked at


class _Borrowers(NamedTuple):
    ids: Ints
    grades: Array
    weights: Floats
    without_id: int


class Pairs(NamedTuple):
    """Sums of weights, and of their squares, by the earlier grade and the later. The last row is
    for those who joined, and the last column for those who left."""

    sum_w: Floats
    squares: Floats
    without_id: int


@dataclass(frozen=True)
class _ListBorrowers(Pass[_Borrowers]):
    """Those whose id falls in one of several ``turns``."""

    id: str
    scale: Strata
    turn: int
    turns: int

    in_order = True

    def run(self, rows: Rows) -> _Borrowers:
        ids, absent = rows.case, None
        if ids is None:
            column = rows.extra(Field(self.id, "key"))
            ids, absent = identities(column), absent_in(column)
        named = np.ones(len(rows), bool) if absent is None else ~absent
        kept = named & (scramble(ids) % np.uint64(self.turns) == self.turn)
        weights = np.ones(len(rows)) if rows.weight is None else rows.weight
        unnamed = 0 if self.turn else int((~named).sum())
        return _Borrowers(ids[kept], self.scale.cells(rows)[kept], weights[kept], unnamed)

    def merge(self, parts: Sequence[_Borrowers]) -> _Borrowers:
        ids, grades, weights, unnamed = zip(*parts, strict=True)
        return _Borrowers(
            np.concatenate(ids), np.concatenate(grades), np.concatenate(weights), sum(unnamed)
        )


def pair(before: View, now: View, scale: Strata) -> Pairs:
    """A borrower who was in the reference has the weight that was given there."""
    rows = sum(each.dataset.planner.answer(each.totals()).rows for each in (before, now))
    turns = math.ceil(rows * _BYTES_PER_BORROWER / (now.options.memory_limit * 1e9))
    size = len(scale.names) + 1
    sums, without_id = np.zeros((2, size * size)), 0
    left_ids = joined_ids = np.zeros(0, np.int64)
    for turn in range(turns):
        listing = _ListBorrowers(str(now.options.id), scale, turn, turns)
        earlier, later = (
            _listed(before, listing, "the reference"),
            _listed(now, listing, "the data"),
        )
        _, here, there = np.intersect1d(earlier.ids, later.ids, True, return_indices=True)
        went_to = np.full(len(earlier.ids), size - 1)
        went_to[here] = later.grades[there]
        joined = np.delete(np.arange(len(later.ids)), there)
        left_ids = _some(left_ids, np.delete(earlier.ids, here))
        joined_ids = _some(joined_ids, later.ids[joined])
        cells = np.append(earlier.grades * size + went_to, (size - 1) * size + later.grades[joined])
        weights = np.append(earlier.weights, later.weights[joined])
        sums += [np.bincount(cells, each, size * size) for each in (weights, weights**2)]
        without_id += earlier.without_id + later.without_id
    _check_spelling(before, now, left_ids, joined_ids)
    sum_w, squares = sums.reshape(2, size, size)
    return Pairs(sum_w, squares, without_id)


def _some(*ids: Ints) -> Ints:
    """A sample that does not depend on the order of the rows."""
    every = np.concatenate(ids)
    if len(every) <= _MOST_RESPELLED:
        return every
    return every[scramble(every).argpartition(_MOST_RESPELLED)[:_MOST_RESPELLED]]


def _check_spelling(before: View, now: View, left: Ints, joined: Ints) -> None:
    """A borrower whose id lost its leading zeros would seem to leave, and another to join."""
    if not (len(left) and len(joined)):
        return
    column = str(now.options.id)
    earlier, later = (
        {e.strip().lstrip("0"): e for e in spellings(view.dataset.source, column, ids).values()}
        for view, ids in ((before, left.tolist()), (now, joined.tolist()))
    )
    if alike := min(filter(str.isdecimal, earlier.keys() & later.keys()), default=None):
        raise InputError(
            f"The reference has {column} {earlier[alike]!r} where the data has {later[alike]!r}. "
            "One was stored as a number, which loses leading zeros. Write the ids alike in both."
        )


def _listed(view: View, listing: _ListBorrowers, sample: str) -> _Borrowers:
    found = view.dataset.planner.answer(view.run_unshared(listing))
    ids = np.sort(found.ids)
    if len(repeated := ids[1:][ids[1:] == ids[:-1]]):
        first = int(repeated[0])
        name = spellings(view.dataset.source, listing.id, [first])[first]
        raise InputError(
            f"In {sample}, {listing.id} {name!r} is there {(ids == first).sum():,} times, but "
            f"migration between grades needs each id once. Name a finer column in "
            f"{spell_option('id')}, or keep one date with {spell_option('where')}."
        )
    return found
