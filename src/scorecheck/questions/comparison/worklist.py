"""Sample the unverified alerts on which queues disagree, or a score and today's rules."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TypeAlias

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.engine.planner import gather_all
from scorecheck.engine.view import View, shared
from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import check_whole
from scorecheck.questions.budgets.contents import Contents, budget_rule, contents
from scorecheck.questions.budgets.queue import ZONES, Queue, QueueRule
from scorecheck.questions.comparison.dispute import rivals
from scorecheck.questions.policies.counting import merged_flags
from scorecheck.questions.policies.lead import IN_EVENTS, foreseen, money_or_events, stakes
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.questions.thresholds.goal import Costs
from scorecheck.questions.verification.selective import past_workload
from scorecheck.reduce.batch import Batch, Selected
from scorecheck.reduce.checking import CheckedBatch
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.partitions import Segment, select
from scorecheck.reduce.rows import Rows

_ONE_ROW_EACH = "it names single cases. Give one row for each, with sampling weights if need be"
# The options under which there is no worklist, and why.
REFUSED = {
    "horizon": "no investigation gives the outcome of a censored row",
    "case": "it names single rows. Give one row for each case",
    "count": _ONE_ROW_EACH,
    "prevalence": _ONE_ROW_EACH,
}
MARGIN = 0.25  # the last share of a queue, which shows the hit rate at its cutoff
_LEAST_STAKE = 0.1  # of the mean: events of little value must be drawn too, to be counted

_Listed: TypeAlias = "tuple[int, Disputed | None]"  # the rows read, and the disputed among them


@dataclass(frozen=True)
class Disputed:
    """Unverified rows that are not equally in all queues. Every array's last axis is the rows."""

    position: Ints  # in the data as read
    membership: Floats  # for each queue
    displacing: Floats  # the same where the queue is full, so that the row keeps another out
    marginal: Floats  # the same for the last alerts of a full queue
    sum_w: Floats
    value: Floats
    cluster: Ints
    content: Floats  # puts the rows in an order that does not depend on their position

    def __len__(self) -> int:
        return len(self.position)

    @staticmethod
    def among(rows: Rows, queues: Sequence[Flags], shorter: Sequence[Queue]) -> "Disputed":
        """Without ``shorter`` queues, the cutoffs are taken as fixed."""
        rows = rows.take(np.flatnonzero(is_disputed(rows, queues)))
        membership = _memberships(rows, queues)
        inner, full = membership, np.zeros(membership.shape, bool)
        if shorter:
            inner = _memberships(rows, shorter)
            full = np.stack(
                [q.full[q.cells(rows) // ZONES] for q in queues if isinstance(q, Queue)]
            )
        places = membership, membership * full, (membership - inner) * full
        assert rows.origin is not None
        sum_w = rows.weighed(np.ones(len(rows)))
        cluster = np.zeros(len(rows), np.int64) if rows.cluster is None else rows.cluster
        columns = (sum_w, cluster, rows.time, rows.value, *rows.scores.values())
        content = np.stack([each.astype(np.float64) for each in columns if each is not None])
        value = np.zeros(len(rows)) if rows.value is None else rows.value
        return Disputed(rows.origin, *places, sum_w, value, cluster, content)

    @staticmethod
    def joined(parts: Sequence["Disputed"]) -> "Disputed":
        columns = ([getattr(part, each.name) for part in parts] for each in fields(Disputed))
        return Disputed(*(np.concatenate(each, axis=-1) for each in columns))

    def take(self, index: Array) -> "Disputed":
        return Disputed(*(getattr(self, each.name)[..., index] for each in fields(self)))


def _memberships(rows: Rows, queues: Sequence[Flags]) -> Floats:
    return np.stack([each(rows) for each in queues], dtype=np.float64)


def is_disputed(rows: Rows, queues: Sequence[Flags]) -> Bools:
    assert rows.unverified is not None
    disputed: Bools = rows.unverified & (np.ptp(_memberships(rows, queues), axis=0) > 0)
    return disputed


def selection_probabilities(disputed: Disputed, budget: int, costs: Costs = IN_EVENTS) -> Floats:
    """In proportion to how far a row's outcome could move a comparison, and adding up to the
    budget. Rows that would pass 1 are certain."""
    stake = stakes(costs, disputed)
    stake = np.maximum(stake, stake.mean() * _LEAST_STAKE or 1.0)
    sizes = disputed.sum_w * np.ptp(disputed.membership, axis=0) * stake
    if budget >= len(sizes):
        return np.ones(len(sizes))
    descending = np.sort(sizes)[::-1]
    remaining = np.cumsum(descending[::-1])[::-1][:budget]
    scales = (budget - np.arange(budget)) / remaining
    certain = int(np.argmax(scales * descending[:budget] <= 1))
    probabilities: Floats = np.minimum(sizes * scales[certain], 1.0)
    return probabilities


def draw(disputed: Disputed, probabilities: Floats, seed: int) -> Ints:
    """Systematic sampling from a shuffled list (Madow, 1949): exactly the budget, each row with
    its stated probability. The result is in random order."""
    rng = np.random.default_rng(seed)
    order = np.lexsort(disputed.content)[rng.permutation(len(disputed))]
    ends = np.cumsum(probabilities[order])
    points = rng.random() + np.arange(round(ends[-1]))
    drawn: Ints = order[np.unique(np.minimum(np.searchsorted(ends, points), len(ends) - 1))]
    return drawn


@dataclass(frozen=True)
class _ListDisputed:
    """Not a pass, since it must count the rows that passes never see, to know positions."""

    layout: Layout
    segment: Segment
    queues: Sequence[Flags]
    shorter: Sequence[Queue]

    def __call__(self, batch: Batch) -> _Listed:
        checked = CheckedBatch(batch, self.layout)
        rows = checked.rows()
        rows = rows and select(rows, self.segment)
        if not (rows and is_disputed(rows, self.queues).any()):
            return len(checked.event), None
        return len(checked.event), Disputed.among(rows, self.queues, self.shorter)

    def merge(self, parts: Sequence[_Listed]) -> _Listed:
        read, found = 0, []
        for rows, disputed in parts:
            if disputed:
                found.append(replace(disputed, position=disputed.position + read))
            read += rows
        if sum(map(len, found)) > (limit := self.layout.options.max_items):
            raise InputError(
                f"The queues disagree on more than {limit:,} unverified rows, which is all that "
                f"the memory limit allows. Raise {spell_option('memory_limit')}."
            )
        return read, Disputed.joined(found) if found else None


async def worklist_rule(view: View, score: str) -> QueueRule:
    return budget_rule(view, score) if view.options.top else await past_workload(view, score)


async def every_queue(view: View) -> list[Contents]:
    rule = await worklist_rule(view, view.scores[0])
    return await gather_all(contents(view, replace(rule, score=each)) for each in view.scores)


async def contenders(view: View) -> list[Flags]:
    """A challenger and today's rules; or without those, each score's queue."""
    if view.options.current:
        return await gather_all(merged_flags(view, each) for each in await rivals(view))
    return [each.queue for each in await every_queue(view)]


async def sampling_costs(view: View) -> Costs:
    """Against today's rules, rows are drawn by the money at stake."""
    return await foreseen(view, money_or_events(view)) if view.options.current else IN_EVENTS


@shared
async def disputed_rows(view: View) -> Disputed:
    _check(view)
    queues, held = await contenders(view), [] if view.options.current else await every_queue(view)
    shorter = [
        Queue.of(replace(each.queue.rule, top=each.queue.rule.top * (1 - MARGIN)), each.heads)
        for each in held
    ]
    layout, start = view.dataset.as_read
    listing = _ListDisputed(layout, (*start, *view.segment), queues, shorter)
    _, disputed = view.dataset.source.fold(listing, listing.merge)
    if not disputed:
        who = "the score and today's rules" if view.options.current else "the scores"
        raise InputError(
            f"Every alert on which {who} disagree has a label, so there is nothing to put on "
            "a worklist: the report's comparison of their queues already stands."
        )
    if isinstance(source := view.dataset.source, Selected):
        return replace(disputed, position=source.positions(disputed.position))
    return disputed


def _check(view: View) -> None:
    if len(view.scores) < 2 and not view.options.current:
        raise InputError(
            "A worklist holds the rows on which scores disagree; give at least two, or today's "
            f"rules in {spell_option('current')}."
        )
    for name, why in REFUSED.items():
        if getattr(view.options, name):
            raise InputError(f"A worklist cannot be combined with {spell_option(name)}: {why}.")
    if view.options.unlabeled != "negative":
        raise InputError(
            f"A worklist is drawn from the rows without a label, which needs "
            f"{spell_option('unlabeled', 'negative')}."
        )


async def worklist(view: View, budget: int) -> tuple[Disputed, Floats]:
    """The rows drawn, in the order of the data, and the probability with which each was."""
    check_whole("budget", budget, 1)
    disputed = await disputed_rows(view)
    probabilities = selection_probabilities(disputed, budget, await sampling_costs(view))
    drawn = np.sort(draw(disputed, probabilities, view.options.seed))
    return disputed.take(drawn), probabilities[drawn]
