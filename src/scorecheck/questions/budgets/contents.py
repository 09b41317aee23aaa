"""What a queue holds, alone and beside another, and its confusion matrix."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.design import design_of
from scorecheck.design.completed import on_cells
from scorecheck.design.counts import Matrix
from scorecheck.design.influence import Influence, TimesValue
from scorecheck.design.unseen import Part
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View, shared
from scorecheck.errors import InputError, spell_option
from scorecheck.kernels.sums import sum_by
from scorecheck.questions.budgets.queue import AT_CUTOFF, ZONES, Heads, ListHeads, Queue, QueueRule
from scorecheck.questions.budgets.removal import removal
from scorecheck.questions.budgets.shape import Tie
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, Tally

IS_EVENT = np.array([[0.0], [1.0]])


@dataclass(frozen=True)
class SumFlagged(Pass[Floats]):
    """The tables of ``Contents``, stacked."""

    flags: Flags

    def run(self, rows: Rows) -> Floats:
        size = len(self.flags.chances)
        index = self.flags.cells(rows) + rows.event * size

        def total(amounts: Array | None) -> Floats:
            return sum_by(index, amounts, 2 * size).astype(np.float64).reshape(2, size)

        def weighed(column: Array | None) -> Floats:
            if column is None:
                return np.zeros((2, size))
            return total(rows.weighed(column.astype(np.float64, copy=False)))

        sum_w = total(rows.sum_w)
        design = [sum_w, sum_w] if rows.weight is None else [total(rows.square), total(rows.count)]
        squared = None if rows.value is None else np.square(rows.value)
        columns = (rows.value, squared, rows.unverified, completed_audits(rows))
        return np.stack([sum_w, *design, *map(weighed, columns)])


def completed_audits(rows: Rows) -> Array | None:
    if rows.audited is None or rows.unverified is None:
        return rows.audited
    return rows.audited & ~rows.unverified


@dataclass(frozen=True, eq=False)
class Contents:
    """Sums by class and by a queue's cell, each shaped (2, cells), non-events first."""

    queue: Queue
    heads: Heads
    tally: Tally  # whose cells are the queue's
    value: Floats
    squared_value: Floats
    unverified: Floats
    audited: Floats
    removed: Floats  # the weight of each class that is gone, and in none of these

    def inside(self, table: Floats) -> float:
        """The part of a table, or of one class's row, that is expected in the queue."""
        return float((table * self.queue.chances).sum())

    @property
    def alerts(self) -> float:
        if self.queue.full.all():
            return float(self.queue.rule.top * len(self.queue.periods))
        return self.inside(self.sum_w)

    @property
    def caught(self) -> float:
        return self.inside(self.sum_w[EVENT])

    @property
    def events(self) -> float:
        return float(self.sum_w[EVENT].sum())

    @property
    def sum_w(self) -> Floats:
        return self.tally.sum_w

    @property
    def typical_event(self) -> float:
        """The weight of the row that a typical event of the population is in."""
        events = Part(self.events / self.tally.unit, float(self.tally.square[EVENT].sum()))
        return events.typical * self.tally.unit or 1.0

    @property
    def typical_value(self) -> float:
        """The weighted value of the event that a typical unit of value is in."""
        total = self.value[EVENT].sum()
        return float(self.squared_value[EVENT].sum() / total * self.typical_event) if total else 0.0

    @property
    def verified_share(self) -> float:
        return self.inside(self.sum_w - self.unverified) / (self.inside(self.sum_w) or np.nan)

    @cached_property
    def displacement(self) -> tuple[Floats, Floats, Floats]:
        """The alerts, events and value that one more row of each cell pushes out of the queue."""
        alerts = self.queue.chances * np.resize(
            np.repeat(self.queue.full, ZONES), len(self.queue.chances)
        )
        events, value = self.queue.marginal_yield(self.heads)
        return alerts, alerts * events, alerts * value

    @property
    def influences(self) -> tuple[Influence, Influence]:
        """On the events caught and on the value caught."""
        _, events, value = self.displacement
        found, cells = IS_EVENT * self.queue.chances, partial(on_cells, self.tally)
        return cells(found - events), TimesValue(cells(found)) - cells(np.tile(value, (2, 1)))

    async def matrix(self, view: View, flagged: Floats) -> Matrix:
        """With cutoffs that were themselves estimated from these rows."""
        alerts, events, _ = self.displacement
        matrix = await design_of(view).matrix(self.tally, flagged)
        return replace(matrix, displaced=(events, alerts - events), counted=self.queue.counted)

    def tie(self) -> Tie | None:
        shares, at_cutoff = self.queue.shares, slice(AT_CUTOFF, None, ZONES)
        # A lone row that stands for many can straddle the cutoff too, but that is no tie.
        split = (shares < 1) & (self.tally.rows[:, at_cutoff].sum(axis=0) > 1)
        if not split.any():
            return None
        nonevents, events = self.sum_w[:, at_cutoff][:, split]
        places = shares[split] * (nonevents + events)
        sure = self.caught - (shares[split] * events).sum()
        sure = sure if sure > 1e-12 * self.caught else 0.0  # less is a trace of rounding
        amounts = (
            (nonevents + events).sum(),
            places.sum(),
            sure + np.maximum(places - nonevents, 0).sum(),
            sure + np.minimum(places, events).sum(),
        )
        rows, taken, worst, best = (self.tally.amount(each) for each in amounts)
        return Tie(rows, taken, int(split.sum()), worst, self.caught, best)


class OwnAlerts(NamedTuple):
    """The alerts that one queue holds and another does not. Squares are of the rows' weights."""

    sum_w: float
    unverified: float
    unverified_square: float
    audited: float
    audited_square: float
    audited_events: float


@dataclass(frozen=True)
class SumOwnAlerts(Pass[Floats]):
    """The ``OwnAlerts`` of the first queue, and of the second."""

    first: Queue
    second: Queue

    def run(self, rows: Rows) -> Floats:
        lead = self.first.membership(rows) - self.second.membership(rows)
        differing = np.flatnonzero(lead)
        rows, own = rows.take(differing), np.maximum(np.outer([1, -1], lead[differing]), 0)
        sum_w, weight = rows.weighed(own), 1 if rows.weight is None else rows.weight
        unverified, audited = (
            sum_w * (0 if marks is None else marks)
            for marks in (rows.unverified, completed_audits(rows))
        )
        amounts = (unverified, unverified * weight, audited, audited * weight, audited * rows.event)
        return np.stack([each.sum(axis=1) for each in (sum_w, *amounts)], axis=1)


def budget_rule(view: View, score: str) -> QueueRule:
    """The queue that the options ask for."""
    if view.options.top is None:
        raise InputError(f"Give the number of alerts that can be worked: {spell_option('top')}.")
    return QueueRule(score, int(view.options.top), view.options.per)


@shared
async def contents(view: View, rule: QueueRule) -> Contents:
    rule = rule.on(view.axis(rule.score))
    if view.options.remove_caught and rule.per:
        rule = replace(rule, gone=(await removal(view, rule)).gone)
    outcome = await design_of(view).outcome()
    heads = await view.everyone.run(ListHeads(rule, view.options.max_items, outcome))
    return await share_of_queue(view, Queue.of(rule, heads), heads)


async def share_of_queue(view: View, queue: Queue, heads: Heads) -> Contents:
    """What these rows hold of a queue, which may be that of more rows than they are."""
    tally, sums, removed = await tally_of(view, queue, queue.rule.score)
    value, squared_value, unverified, audited = sums
    return Contents(queue, heads, tally, value, squared_value, unverified, audited, removed)


async def tally_of(view: View, flags: Flags, score: str) -> tuple[Tally, Floats, Floats]:
    """On the cells of the flags; with the further tables of ``Contents``, and what is removed."""
    sums = await view.everyone.run_unshared(SumFlagged(flags))
    gone = ~flags.counted
    removed, sums[..., gone] = sums[0][:, gone].sum(axis=1), 0
    (sum_w, square, rows), weighted = sums[:3], not design_of(view.everyone).unweighted
    cells = np.arange(len(flags.chances))
    tally = Tally(score, cells, sum_w, square, rows, view.unit, weighted, divided_by=flags)
    if view.censored:
        order = flags.chances.argsort(kind="stable")
        tally, sums = await gather(
            design_of(view).completed(tally, order), view.run_unshared(SumFlagged(flags))
        )
    return tally, sums[3:], removed
