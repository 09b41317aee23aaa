"""Named parts of the rows, such as grades or zones, with the intervals and tests of a band."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.design import design_of
from scorecheck.design.influence import Influence, Probability
from scorecheck.engine.planner import gather, gather_by, given
from scorecheck.engine.view import View
from scorecheck.measures.band_range import BandRange, BandsUnderDesign
from scorecheck.measures.band_sums import BandSums, sum_bands, table_of
from scorecheck.measures.expected import all_rows
from scorecheck.reduce.partitions import Cells, Partition
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, Tally


@dataclass(frozen=True)
class Strata(Cells):
    """A cell for each of ``names``, which hold every part that has rows."""

    partition: Partition
    names: tuple[str, ...]

    def cells(self, rows: Rows) -> Ints:
        def locate() -> Ints:
            coded = self.partition.assign(rows)
            places = {name: place for place, name in enumerate(self.names)}
            return np.array([places.get(each, 0) for each in coded.names]).take(coded.codes)

        return rows.once(self, locate)

    async def ranges(
        self, view: View, probability: str | None
    ) -> tuple[BandRange, list[BandRange]]:
        """All rows, and each part. Without the name of a ``probability``, nothing is predicted."""
        chance = _Nothing() if probability is None else Probability(probability)
        if not view.censored:
            banded = await self._banded(view, chance)
            return banded.whole, [BandRange(banded, at, at + 1) for at in range(len(self.names))]
        # One grade's loans can all be young, so each part has its own curve, as a group has.
        parts = await view.parts(self.partition)
        banded, own = await gather(
            self._banded(view, chance),
            gather_by({n: replace(self, names=(n,))._banded(e, chance) for n, e in parts.items()}),
        )
        unknown = replace(banded, sums=replace(banded.sums, table=0 * banded.sums.table))
        return banded.whole, [
            own[name].whole if name in own else BandRange(unknown, at, at + 1)
            for at, name in enumerate(self.names)
        ]

    async def _banded(self, view: View, chance: Influence) -> BandsUnderDesign:
        size = len(self.names)
        sums, residuals, everyone = await gather(
            self._sums(view, chance),
            design_of(view).residuals((None, chance), self, size),
            all_rows(view, chance, self, size) if view.censored else given(None),
        )
        return BandsUnderDesign(design_of(view), residuals, everyone, sums)

    async def tally(self, view: View) -> Tally:
        return replace((await self._sums(view, _Nothing())).tally(), divided_by=self)

    async def totals(self, view: View, amount: Influence) -> Floats:
        """Σw·amount, by class and part."""
        return _by_class((await view.run(_SumAmount(self, amount))).dense())

    async def exposure(self, view: View) -> Floats:
        """The value of each part's rows. NaN without values, and for cases, which keep only that
        of their events."""
        if view.options.value is None or view.options.case:
            return np.full(len(self.names), np.nan)
        return np.asarray((await self.totals(view.everyone, _Value())).sum(axis=0))

    async def event_values(self, view: View) -> Floats:
        if view.options.value is None:
            return np.full(len(self.names), np.nan)
        if not view.censored:
            return np.asarray((await self.totals(view, _Value()))[EVENT])
        parts, held = await gather(view.parts(self.partition), view.everyone.parts(self.partition))
        own = await gather_by({name: self.totals(e, _Value()) for name, e in parts.items()})
        known = dict.fromkeys(held, np.nan) | {name: e[EVENT].sum() for name, e in own.items()}
        return np.array([known.get(name, 0.0) for name in self.names])

    async def _sums(self, view: View, chance: Influence) -> BandSums:
        table, weighted = table_of(await view.run(_SumStrata(self, chance)))
        edges = np.arange(len(self.names) + 1.0)
        return BandSums(edges, _by_class(table), view.unit, weighted)


def shares_of(amounts: Sequence[float] | Floats) -> list[float]:
    """NaN where they add up to nothing."""
    total = sum(amounts) or np.nan
    return [float(each / total) for each in amounts]


def _by_class(sums: Floats) -> Floats:
    return sums.reshape(*sums.shape[:-1], -1, 2).swapaxes(-1, -2)


@dataclass(frozen=True)
class _Nothing(Influence):
    def of(self, rows: Rows) -> Floats:
        return np.zeros(len(rows))


@dataclass(frozen=True)
class _Value(Influence):
    def of(self, rows: Rows) -> Floats:
        assert rows.value is not None
        return rows.value


@dataclass(frozen=True)
class _SumStrata(Pass[tuple[Bins | None, ...]]):
    strata: Strata
    chance: Influence

    def run(self, rows: Rows) -> tuple[Bins | None, ...]:
        index = 2 * self.strata.cells(rows) + rows.event
        return sum_bands(rows, index, 2 * len(self.strata.names), self.chance.of(rows))


@dataclass(frozen=True)
class _SumAmount(Pass[Bins]):
    strata: Strata
    amount: Influence

    def run(self, rows: Rows) -> Bins:
        index = 2 * self.strata.cells(rows) + rows.event
        return Bins.of(index, rows.weighed(self.amount.of(rows)), 2 * len(self.strata.names))
