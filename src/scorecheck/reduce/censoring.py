"""Rows whose follow-up ends before the horizon, and the weights that make up for them.

A row with a known outcome weighs 1 / G, where G is the Kaplan-Meier chance of not yet being
censored just before its follow-up ends. At a tied time, events come before censorings. Each
stratum has a G of its own until few of its rows are left, and from then on shares a neighbor's
hazard. That rule looks only at the past, as Kaplan and Meier's product needs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.errors import InputError, spell_option
from scorecheck.kernels.sums import sum_by
from scorecheck.options import Options
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.keys import Coded
from scorecheck.reduce.partitions import Partition
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.score_strata import POOLED, ScoreStrata
from scorecheck.reduce.tally import from_the_top

# The values of ``Rows.ending``. The first is a non-event that reached the horizon.
SURVIVED, HAD_EVENT, COMPETED, CENSORED = range(4)
# Past so many distinct times, the horizon is cut into that many steps. Parts can be numerous.
MOST_TIMES, MOST_TIMES_IN_A_PART = 1 << 17, 1 << 13
_FEWEST_LEFT = 10  # rows still followed, for a stratum to go on alone


def in_horizons_unit(times: Array, name: str, options: Options) -> Array:
    """A column of numbers has no known unit, and one of durations none that the user chose."""
    unit, given = options.horizon_unit, spell_option("horizon", options.horizon)
    if times.dtype.kind == "m":
        if unit is None:
            example = spell_option("horizon", f"{options.horizon_length:g}d")
            raise InputError(f"{name!r} holds durations, so {given} needs a unit, as in {example}.")
        return np.asarray(times / np.timedelta64(unit))
    if unit is not None:
        raise InputError(
            f"{name!r} holds plain numbers, whose unit is not known, so {given} cannot be used. "
            "Give a plain number in the unit of that column."
        )
    return times


def at_horizon(times: Array, horizon: float, event: Bools, competing: Bools) -> tuple[Array, Array]:
    """``Rows.follow_up`` and ``Rows.ending``. The horizon meets the times in their own type."""
    with np.errstate(over="ignore"):
        end = times.dtype.type(horizon) if times.dtype.kind == "f" else horizon
    short, within = times < end, times <= end
    ending = np.select([event & within, competing & within, short], [HAD_EVENT, COMPETED, CENSORED])
    return np.where(short, times.astype(np.float64) + 0.0, np.inf), ending.astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Endings:
    """By stratum, at each of the rising ``times``, which count in ``step`` unless that is 0: the
    Σw of each kind of ending, and then the observations. ``rows`` has the observations of each
    kind, and then all that reach the horizon."""

    times: Floats
    table: Floats
    rows: Ints
    step: float = 0.0

    @property
    def unreached(self) -> bool:
        """Whether nothing shows what would have become of the last rows that were censored."""
        return bool(self.rows[CENSORED] and not self.rows[-1])


@dataclass(frozen=True)
class ListEndings(Pass[Endings]):
    horizon: float
    most: int = MOST_TIMES
    strata: ScoreStrata = POOLED

    @property
    def size(self) -> int:
        return self.most

    @property
    def least_size(self) -> int:
        return self.most * (len(self.strata) - 1)

    def run(self, rows: Rows) -> Endings:
        assert rows.follow_up is not None and rows.ending is not None
        times, index, step = self._listed(rows.follow_up, 0.0)
        index, size = index + self.strata.cells(rows) * len(times), len(self.strata) * len(times)
        sum_w = sum_by(index + rows.ending.astype(np.int64) * size, rows.sum_w, 4 * size)
        table = np.append(sum_w, sum_by(index, rows.count, size)).astype(np.float64)
        reached = np.isinf(rows.follow_up) * (1 if rows.count is None else rows.count)
        counts = np.append(np.bincount(rows.ending, rows.count, 4), reached.sum())
        return Endings(times, table.reshape(5, -1, len(times)), counts.astype(np.int64), step)

    def merge(self, parts: Sequence[Endings]) -> Endings:
        step = max(each.step for each in parts)
        keys = [each.times if each.step else _in_steps(each.times, step) for each in parts]
        times, index, step = self._listed(np.concatenate(keys), step)
        lines = np.concatenate([each.table for each in parts], axis=2).reshape(-1, len(index))
        table = np.array([sum_by(index, each, len(times)) for each in lines])
        rows = np.sum([each.rows for each in parts], axis=0)
        return Endings(times, table.reshape(5, -1, len(times)), rows, step)

    def _listed(self, times: Floats, step: float) -> tuple[Floats, Ints, float]:
        """The distinct times, each one's place among them, and the step in which they count."""
        distinct, index = np.unique(times, return_inverse=True)
        if step or len(distinct) <= self.most:
            return distinct, index, step
        step = self.horizon / self.most
        distinct, coarse = np.unique(_in_steps(distinct, step), return_inverse=True)
        return distinct, coarse[index], step


def _in_steps(times: Floats, step: float) -> Floats:
    return np.floor(times / step) if step else times


@dataclass(frozen=True, eq=False)
class Spell:
    """Some consecutive times of censoring, during which the strata form the same blocks. ``first``
    has the first stratum of each block."""

    times: slice
    first: Ints

    def in_block(self, amounts: Floats) -> Floats:
        """For each stratum, the sum over its block."""
        sizes = np.diff(self.first, append=len(amounts))
        return np.add.reduceat(amounts, self.first).repeat(sizes, axis=0)


def _spells(left: Floats) -> Iterator[Spell]:
    """From the rows that each stratum has left after each time. A block with too few joins the
    smaller of its neighbors."""
    first, start = np.arange(len(left)), 0
    while start < left.shape[1]:
        held = np.add.reduceat(left[:, start:], first)
        enough = (held.min(axis=0) >= _FEWEST_LEFT) | (len(first) == 1)
        if length := int(enough.sum()):
            yield Spell(slice(start, start + length), first)
            start += length
        else:
            thin = int(held[:, 0].argmin())
            below, _, above = np.pad(held[:, 0], 1, constant_values=np.inf)[thin : thin + 3]
            first = np.delete(first, thin if below <= above else thin + 1)


@dataclass(frozen=True, eq=False)
class Censoring(Partition):
    """The curves of some rows. Its one part, "known", is those with an outcome, reweighted.

    By stratum, ``inverse`` is 1 / G after 0, 1, 2 ... of the ``times`` of censoring, and ``events``
    is their weight by the same. ``later`` is the weight of the rows that stand for one censored at
    each time, over its own.

    ``typical`` is the weight of a non-event and of an event, and ``at_horizon`` that of a row that
    reaches it. ``unmatched`` is the share of the rows for which other strata stand, because no row
    of their own does.
    """

    strata: ScoreStrata
    times: Cuts
    step: float
    spells: Sequence[Spell]
    inverse: Floats
    later: Floats
    events: Floats
    typical: tuple[float, float]
    at_horizon: float
    unmatched: float

    @staticmethod
    def of(endings: Endings, strata: ScoreStrata = POOLED) -> "Censoring":
        total = endings.table[:4].sum()
        sum_w = endings.table[:4] / total
        ended, at = sum_w.sum(axis=0), np.flatnonzero(sum_w[CENSORED].any(axis=0))
        gone, later = sum_w[CENSORED][:, at], from_the_top(ended)[:, at + 1]
        spells = list(_spells(from_the_top(endings.table[4])[:, at + 1]))
        inverse = np.ones((len(strata), len(at) + 1))
        for spell in spells:
            start, stop = spell.times.start, spell.times.stop
            so_far = inverse[:, [start]]
            lost, kept = (spell.in_block(each[:, spell.times] * so_far) for each in (gone, later))
            inverse[:, start + 1 : stop + 1] = so_far * np.cumprod(1 + lost / kept, axis=1)
            later[:, spell.times] = kept / so_far
        passed = at.searchsorted(np.arange(len(endings.times)))
        weight = inverse[:, passed]
        events, nonevents = sum_w[HAD_EVENT] * weight, (sum_w[SURVIVED] + sum_w[COMPETED]) * weight
        reached = ended[:, -1] * np.isinf(endings.times[-1])
        last = float(reached @ inverse[:, -1] / reached.sum()) if reached.any() else 1.0
        # Half a row at the horizon stands for the late, heavy ones that a sample may lack.
        half = last / endings.rows[:4].sum() / 2
        first, second = (
            float((np.vdot(e, weight) + half * last) / (e.sum() + half))
            for e in (nonevents, events)
        )
        lacking = (ended - events - nonevents).sum(axis=1)[reached == 0]
        return Censoring(
            strata,
            Cuts(endings.times[at]),
            endings.step,
            spells,
            inverse,
            later * total,
            np.array([sum_by(passed, each * total, len(at) + 1) for each in events]),
            (first, second),
            last,
            float(lacking[lacking > 1e-12].sum()),
        )

    @property
    def among_events(self) -> float:
        """The weight of a row that reaches the horizon, at the scores of the events."""
        events = self.events.sum(axis=1)
        return float(events / events.sum() @ self.inverse[:, -1]) if events.any() else 1.0

    def assign(self, rows: Rows) -> Coded:
        return Coded(np.asarray(rows.ending == CENSORED), ("known", "censored"))

    def divided(self, rows: Rows) -> dict[str, Rows]:
        if not len(index := np.flatnonzero(rows.ending != CENSORED)):
            return {}
        known = replace(rows, follow_up=None, ending=None).take(index)
        weight = self.inverse.take(self.place(rows).take(index))
        weight *= 1 if known.weight is None else known.weight
        return {"known": replace(known, weight=weight)}

    def weight(self, rows: Rows) -> Floats:
        """The rows that each one stands for: 1 / G, or 0 if it was censored."""
        return np.asarray(self.inverse.take(self.place(rows)) * (rows.ending != CENSORED))

    def outcome(self, rows: Rows) -> Floats:
        """The inverse-probability-weighted outcome: 1 / G for an event, and otherwise 0."""
        return rows.once((self, "outcome"), lambda: self.weight(rows) * rows.event)

    def exposure(self, rows: Rows) -> Floats:
        """The cumulative hazard of censoring at the end of each row's follow-up."""
        return np.log(self.inverse).take(self.place(rows) + (rows.ending == CENSORED))

    def moves(self, sums: Floats) -> Floats:
        """The martingale term: a row's influence on a weighted sum over the uncensored rows,
        through the estimate of G. ``sums`` is that sum by ``place``. A censored row hands its
        weight to the later rows of its block, and every row takes some from those censored before
        it."""
        ahead, after = np.zeros_like(self.inverse), from_the_top(sums)[:, 1:-1]
        for spell in self.spells:
            ahead[:, spell.times] = spell.in_block(after[:, spell.times])
        ahead[:, :-1] /= self.later
        owed = np.zeros_like(ahead)
        taken = ahead[:, :-1] * (1 - self.inverse[:, :-1] / self.inverse[:, 1:])
        np.cumsum(taken, axis=1, out=owed[:, 1:])
        return np.stack([-owed, ahead - np.roll(owed, -1, axis=1)])

    def moved(self, rows: Rows, moves: Floats) -> Floats:
        """Each row's entry in ``moves``. These sum to 0."""
        return moves.take(self.place(rows) + (rows.ending == CENSORED) * self.inverse.size)

    def through_curve(self, rows: Rows) -> Floats:
        """Each row's influence on the estimated total of events, through the estimate of G."""
        return rows.once((self, "moved"), lambda: self.moved(rows, self._moves_of_events))

    @cached_property
    def _moves_of_events(self) -> Floats:
        return self.moves(self.events)

    def place(self, rows: Rows) -> Array:
        """In ``inverse``, flattened: by a row's stratum and the times of censoring before it."""

        def find() -> Array:
            assert rows.follow_up is not None
            passed = self.times.locator.cells(_in_steps(rows.follow_up, self.step)) >> 1
            return np.asarray(self.strata.cells(rows) * self.inverse.shape[1] + passed)

        return rows.once((self, "place"), find)
