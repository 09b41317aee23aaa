"""The queue: the rows that a fixed number of alerts reaches, overall or in each period."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.design.influence import Influence
from scorecheck.errors import InputError, spell_option
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.offenders import rows_among
from scorecheck.reduce.partitions import Period, period_numbers
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

BELOW, AT_CUTOFF, ABOVE = range(3)
ZONES = 3
# Rows are listed to this multiple of the budget, to show what a larger one would catch.
DEPTH = 2
# Weights added in another order differ in their last digits, which must not move a cutoff.
_ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Gone:
    """Ids that are in no queue after a period of their own."""

    ids: Cuts
    after: Ints
    per: Period

    def marks(self, rows: Rows) -> Bools:
        def mark() -> Bools:
            chosen, who = rows_among(rows, self.ids)
            marks = np.zeros(len(rows), bool)
            marks[chosen] = _period_numbers(rows, self.per)[chosen] > self.after[who]
            return marks

        return rows.once(self, mark)


class Loss(Protocol):
    def gains(self, rows: Rows) -> Floats: ...


@dataclass(frozen=True)
class QueueRule:
    """Take the ``top`` rows of each period by a score, or ``by_loss``: by what the ``loss`` expects
    an alert to gain, or without one by probability times value."""

    score: str
    top: float
    per: Period | None = None
    by_loss: bool = False
    gone: Gone | None = None
    loss: Loss | None = None
    floor: Any = None  # an inner score, below which no row is taken

    def on(self, axis: Axis) -> "QueueRule":
        """A score that is a rule has only its own alerts to offer."""
        return replace(self, floor=axis.cut(axis.alert)) if axis.is_rule else self

    def available(self, rows: Rows) -> Floats | None:
        """Each row's weight, or 0 where it cannot be taken."""
        if self.gone is None and self.floor is None:
            return rows.sum_w
        barred = self.gone.marks(rows) if self.gone else False
        if self.floor is not None:
            barred = barred | (rows.scores[self.score] < self.floor)
        return rows.weighed(1.0 - np.asarray(barred))

    def priority(self, rows: Rows) -> Array:
        if self.floor is None:
            return self._priority(rows)
        flagged = rows.scores[self.score] >= self.floor
        return np.where(flagged, self._priority(rows) if self.by_loss else 1.0, -np.inf)

    def _priority(self, rows: Rows) -> Array:
        if not self.by_loss:
            return rows.scores[self.score]
        if self.loss:
            return self.loss.gains(rows)
        value = rows.value
        assert value is not None
        return rows.once(("loss", self.score), lambda: rows.probability(self.score) * value)


@dataclass(frozen=True)
class Head:
    """One period's highest distinct priorities, from the top down.

    ``sums`` has a row each for their weight, event weight and event value.
    """

    priorities: Array
    sums: Floats

    @cached_property
    def running(self) -> Floats:
        """The sums of the first 0, 1, 2 ... priorities."""
        return np.pad(np.cumsum(self.sums, axis=1), ((0, 0), (1, 0)))

    def within(self, budgets: Array) -> Floats:
        """The expected sums under each budget: a tie counts in proportion."""
        return np.stack([np.interp(budgets, self.running[0], each) for each in self.running])


Heads: TypeAlias = dict[int, Head]  # by period number


@dataclass(frozen=True)
class ListHeads(Pass[Heads]):
    rule: QueueRule
    limit: int
    outcome: Influence

    def run(self, rows: Rows) -> Heads:
        priority, heads = self.rule.priority(rows), {}
        every = self.rule.available(rows)
        outcome = self.outcome.of(rows) if self.outcome.of_all else rows.event
        for period, members in _periods(rows, self.rule.per):
            sum_w = None if every is None else every[members]
            chosen = _highest(priority[members], sum_w, DEPTH * self.rule.top)
            chosen = chosen if isinstance(members, slice) else members[chosen]
            sums = np.zeros((3, len(chosen)))
            sums[0] = 1 if every is None else every[chosen]
            sums[1] = sums[0] * outcome[chosen]
            if rows.value is not None:
                sums[2] = sums[1] * rows.value[chosen]
            heads[period] = self._head(priority[chosen], sums)
        return heads

    def merge(self, parts: Sequence[Heads]) -> Heads:
        by_period = defaultdict(list)
        for part in parts:
            for period, head in part.items():
                by_period[period].append(head)
        heads = {period: self._joined(each) for period, each in by_period.items()}
        if sum(len(head.priorities) for head in heads.values()) > self.limit:
            raise InputError(
                f"The alert budget reaches more than {self.limit // DEPTH:,} distinct scores, "
                f"which is all that the memory limit allows. Lower {spell_option('top')}, or "
                f"raise {spell_option('memory_limit')}."
            )
        return heads

    def _joined(self, heads: Sequence[Head]) -> Head:
        if len(heads) == 1:
            return heads[0]
        priorities = np.concatenate([each.priorities for each in heads])
        return self._head(priorities, np.concatenate([each.sums for each in heads], axis=1))

    def _head(self, priorities: Array, sums: Floats) -> Head:
        order = np.argsort(priorities)[::-1]
        ordered = priorities[order]
        starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
        sums = np.add.reduceat(sums[:, order], starts, axis=1)
        kept = np.searchsorted(np.cumsum(sums[0]), DEPTH * self.rule.top) + 1
        return Head(ordered[starts[:kept]] + ordered.dtype.type(0), sums[:, :kept].copy())


def _period_numbers(rows: Rows, per: Period) -> Ints:
    time = rows.time
    assert time is not None
    return rows.once(("period numbers", per), lambda: period_numbers(time, per))


def _periods(rows: Rows, per: Period | None) -> Iterator[tuple[int, Ints | slice]]:
    if per is None:
        yield 0, slice(None)
        return
    numbers = _period_numbers(rows, per)
    offsets = numbers - numbers.min()
    order = rows.once(
        ("period order", per),
        lambda: np.argsort(offsets.astype(np.min_scalar_type(offsets.max())), kind="stable"),
    )
    sizes = np.bincount(offsets)
    for members in np.split(order, np.cumsum(sizes[sizes > 0])[:-1]):
        yield int(numbers[members[0]]), members


def _highest(priority: Array, sum_w: Floats | None, depth: float) -> Ints:
    """Enough of the highest rows, with all their ties, to hold this weight. Nothing is sorted."""
    if sum_w is not None and sum_w.sum() <= depth:
        return np.arange(len(priority))
    rows = math.ceil(min(depth if sum_w is None else 2 * depth / sum_w.mean(), len(priority)))
    while rows < len(priority):
        chosen = np.flatnonzero(priority >= np.partition(priority, -rows)[-rows])
        if sum_w is None or sum_w[chosen].sum() >= depth:
            return chosen
        rows *= 8
    return np.arange(len(priority))


@dataclass(frozen=True, eq=False)
class Queue(Flags):
    """Where the budget ends in each period.

    Rows above a period's cutoff are in, and those at it are in with the chance ``shares``, so row
    order never decides. A period's rows fall into the cells ``ZONES * period + zone``, and
    those that are gone into one more.
    """

    rule: QueueRule
    periods: Ints
    cutoffs: Array
    shares: Floats
    full: Array  # whether the period has more rows than the budget

    @staticmethod
    def of(rule: QueueRule, heads: Heads) -> "Queue":
        periods = sorted(heads)
        ends = zip(*(_end(heads[each], rule.top) for each in periods), strict=True)
        cutoffs, shares, full = map(np.array, ends)
        if rule.floor is not None:  # spare places stay empty
            cutoffs = np.maximum(cutoffs, np.finfo(cutoffs.dtype).min)
        return Queue(rule, np.array(periods), cutoffs, shares, full)

    def cells(self, rows: Rows) -> Ints:
        return rows.once(self, lambda: self._cells(rows))

    @cached_property
    def chances(self) -> Floats:
        """The chance that a row of each cell is in the queue."""
        zones = np.stack([0 * self.shares, self.shares, np.ones_like(self.shares)], axis=1)
        return np.append(zones, [0.0] if self.rule.gone else [])

    @property
    def counted(self) -> Bools:
        """The cells whose rows are not gone."""
        return np.arange(len(self.chances)) < ZONES * len(self.periods)

    def membership(self, rows: Rows) -> Floats:
        return self(rows)

    def marginal_yield(self, heads: Heads) -> tuple[float, float]:
        """The events and value per alert near the cutoff: what one more high score displaces."""
        full = {int(each): heads[int(each)] for each in self.periods[self.full]}
        if not full:
            return 0.0, 0.0
        half_width = max(self.rule.top / 4, 1)
        ends = expected_sums(
            full, np.array([self.rule.top - half_width, self.rule.top + half_width])
        )
        alerts, events, value = ends[:, 1] - ends[:, 0]
        return float(events / alerts), float(value / alerts)

    def _cells(self, rows: Rows) -> Ints:
        period: Ints | int = 0
        if self.rule.per:
            position = np.zeros(self.periods[-1] - self.periods[0] + 1, np.int64)
            position[self.periods - self.periods[0]] = np.arange(len(self.periods))
            period = position.take(_period_numbers(rows, self.rule.per) - self.periods[0])
        priority, cutoff = self.rule.priority(rows), self.cutoffs[period]
        cells: Ints = (priority >= cutoff).astype(np.int64)
        cells += priority > cutoff
        cells += ZONES * period
        if self.rule.gone:
            cells[self.rule.gone.marks(rows)] = ZONES * len(self.periods)
        return cells


def _end(head: Head, top: float) -> tuple[np.generic, float, bool]:
    """The priority at which the budget runs out, the share of it taken, and if rows are left."""
    running = head.running[0]
    last = min(int(np.searchsorted(running, top * (1 - _ROUNDING))), len(head.priorities))
    fits = running[last] <= top * (1 + _ROUNDING)
    share = 1.0 if fits else (top - running[last - 1]) / head.sums[0, last - 1]
    return head.priorities[last - 1], share, running[-1] > top * (1 + _ROUNDING)


def expected_sums(heads: Heads, budgets: Array) -> Floats:
    """Alerts, events and value in all periods together, under each budget."""
    sums: Floats = np.sum([heads[each].within(budgets) for each in sorted(heads)], axis=0)
    return sums
