"""Folds and bootstrap draws that do not depend on row order, batch size or source."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.design.clusters import ClusterTable
from scorecheck.kernels.hashing import scramble
from scorecheck.options import Options
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import Tally
from scorecheck.reduce.threads import map_in_order

FOLDS = 5
_CELLS_AT_ONCE = 1 << 19


class Members(NamedTuple):
    """The rows of a batch that are in a fold, and how much of each one is."""

    rows: Ints
    shares: Floats


class Folds(ABC):
    def members(self, rows: Rows) -> list[Members]:
        return rows.once(self, lambda: self._members(rows))

    @abstractmethod
    def shares_of(self, rows: Rows) -> Iterator[Floats]:
        """For each fold, how much of every row is in it."""

    def parts(self, rows: Rows) -> Iterator[Rows | None]:
        """Each fold's rows, counted by their shares, or None for a fold that has none."""
        for chosen, shares in self.members(rows):
            part = rows.take(chosen)
            counted = replace(part, count=shares * (1 if part.count is None else part.count))
            yield counted if len(chosen) else None

    def _members(self, rows: Rows) -> list[Members]:
        chosen = ((np.flatnonzero(shares), shares) for shares in self.shares_of(rows))
        return [Members(index, shares[index]) for index, shares in chosen]


class WholeFolds(Folds):
    """Every row is in one fold."""

    @abstractmethod
    def fold_of(self, rows: Rows) -> Array: ...

    def shares_of(self, rows: Rows) -> Iterator[Floats]:
        fold = self.fold_of(rows)
        return ((fold == each).astype(np.float64) for each in range(FOLDS))


@dataclass(frozen=True, eq=False)
class ClusterFolds(WholeFolds):
    clusters: Cuts
    fold: Array

    def fold_of(self, rows: Rows) -> Array:
        return self.fold.take(rows.cluster_index(self.clusters))


@dataclass(frozen=True)
class HashedFolds(WholeFolds):
    """For clusters that are too many to list."""

    seed: int

    def fold_of(self, rows: Rows) -> Array:
        assert rows.cluster is not None
        mixed = scramble(rows.cluster, self.seed + 1) >> np.uint64(32)
        return (mixed.view(np.int64) * FOLDS) >> 32


def deal_clusters(identities: Ints, has_events: Bools, seed: int) -> ClusterFolds:
    """Assign whole clusters at random, those with events first, so that every fold gets some."""
    order = np.random.default_rng(seed).permutation(len(identities))
    order = order[np.argsort(~has_events[order], kind="stable")]
    return ClusterFolds(Cuts(identities), (np.argsort(order) % FOLDS).astype(np.uint8))


@dataclass(frozen=True, eq=False)
class CellFolds(Folds):
    """Rows of one class and score cannot be told apart without their order, so each is split among
    the folds in the shares that a random assignment of them gave."""

    score: str
    starts: Cuts
    shares: Floats  # by fold, and by position in ``tally.sum_w.ravel()``

    def shares_of(self, rows: Rows) -> Iterator[Floats]:
        slot = rows.steps(self.score, self.starts) + rows.event * len(self.starts.values)
        return (of_fold.take(slot) for of_fold in self.shares)


def deal_cells(tally: Tally, seed: int) -> CellFolds:
    """Assign each cell's rows at random. Weighted rows count as Kish's effective number."""
    # Just off one half, so that rounding error in the sums cannot decide a count.
    dealt = np.maximum(np.floor(effective_counts(tally) + 0.5001), tally.sum_w > 0)
    shares = deal_rows(dealt, FOLDS, np.random.default_rng(seed))
    return CellFolds(tally.score, tally.starts, np.ascontiguousarray(shares).reshape(FOLDS, -1))


def deal_rows(counts: Floats, folds: int, rng: np.random.Generator) -> Floats:
    """The share of each count that falls in each fold when every row is dealt at random.

    Folds balanced by class and score would each mirror the rest, and so hide overfitting.
    """
    dealt = rng.multinomial(counts.astype(np.int64), np.full(folds, 1 / folds))
    shares: Floats = np.moveaxis(dealt, -1, 0) / np.maximum(counts, 1)
    return shares


def effective_counts(tally: Tally) -> Floats:
    """Kish's effective sample size, (Σw)² / Σw², by class and cell."""
    sum_w = tally.sum_w / tally.unit
    counts: Floats = sum_w * (sum_w / np.where(tally.square > 0, tally.square, np.inf))
    return counts


class Resampler(Protocol):
    """Both methods give sums of weights, shaped (draws or folds, 2, cells)."""

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        """Bootstrap draws. The classes are not stratified unless the prevalence was stated, so a
        draw may lack one."""

    def folds(self, folds: int, rng: np.random.Generator) -> Floats:
        """Random parts that add up to the whole. Clusters stay whole, so a fold may be empty."""


def measure_draws(
    measure: Callable[[Floats], Floats],
    resampler: Resampler,
    cells: int,
    draws: int,
    options: Options,
) -> Floats:
    """A measure of each draw, on threads. Each block of draws has a random stream of its own, so
    the number of threads changes nothing."""
    block = max(1, _CELLS_AT_ONCE // cells)
    sizes = [min(block, draws - start) for start in range(0, draws, block)]
    jobs = zip(sizes, np.random.default_rng(options.seed).spawn(len(sizes)), strict=True)
    parts = map_in_order(lambda job: measure(resampler.draw(*job)), jobs, options.thread_count)
    return np.concatenate(list(parts))


@dataclass(frozen=True)
class CellResampler:
    """For independent rows. Unequal weights within a cell act as its effective number of equal
    ones, which gives each cell the right mean and variance."""

    tally: Tally
    fixed_prevalence: bool

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        tally = self.tally
        used, effective = tally.sum_w > 0, effective_counts(tally)
        sizes = np.floor(effective.sum(axis=1) + 0.5001).astype(np.int64)
        if self.fixed_prevalence:
            drawn_sizes = np.tile(sizes, (draws, 1))
        else:
            drawn_sizes = rng.multinomial(sizes.sum(), sizes / sizes.sum(), size=draws)
        sums_w = np.zeros((draws, *tally.sum_w.shape))
        for side in np.flatnonzero(sizes):
            cells = np.flatnonzero(used[side])
            # Rounded, since the last digits of a sum depend on its order, and steer the sampler.
            chances = effective[side, cells].astype(np.float32).astype(np.float64)
            chances = effective[side, cells] if tally.whole else chances
            chances /= chances.sum()
            counts = _multinomial(drawn_sizes[:, side], chances, rng)
            each_row = tally.sum_w[side, cells] / (chances * sizes[side]) if tally.weighted else 1
            sums_w[:, side, cells] = counts * each_row
        return sums_w

    def folds(self, folds: int, rng: np.random.Generator) -> Floats:
        return deal_rows(self.tally.rows, folds, rng) * self.tally.sum_w


def _multinomial(sizes: Array, chances: Floats, rng: np.random.Generator) -> Array:
    if chances.min() < chances.max() or sizes.max() > 4 * len(chances):
        return rng.multinomial(sizes, chances)
    # Events mostly have a cell each, and picking among equals is several times faster.
    picks = (rng.integers(len(chances), size=size) for size in sizes)
    return np.stack([np.bincount(each, minlength=len(chances)) for each in picks])


@dataclass(frozen=True)
class ClusterResampler:
    """The cluster bootstrap. Where clusters are very many, random pools of them are redrawn."""

    table: ClusterTable
    fixed_prevalence: bool

    def draw(self, draws: int, rng: np.random.Generator) -> Floats:
        units = self.table.units
        sums_w = self.table.combine(
            _multinomial(np.full(draws, units), np.full(units, 1 / units), rng)
        )
        if self.fixed_prevalence:
            is_event = self.table.slot >= self.table.cells
            totals = sums_w.sum(axis=2, keepdims=True)
            wanted = np.bincount(is_event, self.table.sums[0], 2)[:, None]
            sums_w = sums_w * (wanted / np.where(totals > 0, totals, 1))
        return sums_w

    def folds(self, folds: int, rng: np.random.Generator) -> Floats:
        fold = rng.permutation(self.table.units) % folds
        return self.table.combine(fold == np.arange(folds)[:, None])
