"""Two queues compared once a worklist's outcomes are in.

The difference is the recorded one plus the Horvitz-Thompson total of the worklist's events. Its
variance is that of complete labels, with each of those events in its place and counted for all the
rows that it stands for. So it covers both the draw and the chance in the data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.design import design_of
from scorecheck.design.influence import CellInfluence, Influence
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.questions.budgets.contents import Contents
from scorecheck.questions.budgets.gain import Gain, gain, margin_share
from scorecheck.questions.comparison.dispute import as_recorded, quoted_saving, rivals
from scorecheck.questions.comparison.worklist import (
    MARGIN,
    Disputed,
    contenders,
    disputed_rows,
    every_queue,
    is_disputed,
    sampling_costs,
    selection_probabilities,
)
from scorecheck.questions.policies.lead import IN_EVENTS, Lead, Saved, foreseen, stakes
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.questions.thresholds.goal import Costs
from scorecheck.reduce.rows import Rows

# A spreadsheet may round a probability; another budget or other data would move it by more.
_ROUNDED = 1e-3


class Returned(NamedTuple):
    position: Floats
    probability: Floats
    outcome: Floats


async def settled(view: View, returned: Returned, score: str, baseline: str) -> tuple[Gain, float]:
    """The extra events that a score's queue holds, and the margin of equivalence in events."""
    disputed, held = await gather(disputed_rows(view), every_queue(view))
    rows, probabilities = _matched(disputed, returned, IN_EVENTS)
    ours, theirs = (view.scores.index(each) for each in (score, baseline))
    stands_for = rows.sum_w / probabilities
    events = stands_for * returned.outcome
    (first, first_in_rows), (second, second_in_rows) = (
        _recorded_influence(held[each], rows.displacing[each], events @ rows.marginal[each])
        for each in (ours, theirs)
    )
    lead = rows.membership[ours] - rows.membership[theirs]
    found, design = lead * events, design_of(view)
    if design.related(rows.cluster) is None:
        variance = await design.variance(first - second)
        added = float(found @ (found + 2 * rows.sum_w * (first_in_rows - second_in_rows)))
    else:
        queues = [each.queue for each in held]
        new = _InItsCluster.holding(found, rows.cluster, disputed, queues)
        variance, added = await design.variance(first - second + new), 0.0
    sizes = np.abs(lead * stands_for)
    typical = max(float(sizes @ sizes / (sizes.sum() or 1)), held[ours].typical_event)
    difference = held[ours].caught - held[theirs].caught + float(found.sum())
    compared = gain(
        difference, max(variance.sandwich + added, 0.0), typical, view.level, variance.df
    )
    total = held[ours].events + float(events.sum())
    return compared, margin_share(view, total, held[ours].alerts) * total


async def settled_saving(
    view: View, returned: Returned, ours: int, theirs: int, costs: Costs
) -> Gain:
    """Of one of the ``contenders`` against another, with their cutoffs taken as fixed."""
    disputed = await disputed_rows(view)
    flags, drawn_by, hidden = await gather(
        contenders(view), sampling_costs(view), foreseen(view, costs)
    )
    rows, probabilities = _matched(disputed, returned, drawn_by)
    lead, design = Lead(flags[ours], flags[theirs]), design_of(view)
    recorded, variance, typical = await as_recorded(view, lead, costs)
    if view.options.current and (
        quoted := await quoted_saving(view, (await rivals(view))[0], costs)
    ):
        recorded = quoted.value
    ahead = (rows.membership[ours] - rows.membership[theirs]) * rows.sum_w
    possible = ahead * stakes(hidden, rows) / probabilities
    found = possible * returned.outcome
    if design.related(rows.cluster) is None:
        added = float(found @ (found - 2 * ahead * (costs.alert + costs.false_alarm)))
    else:
        new = _InItsCluster.holding(found, rows.cluster, disputed, flags)
        variance, added = await design.variance(Saved(lead, costs) + new), 0.0
    typical = max(float(possible @ possible / (np.abs(possible).sum() or 1)), typical)
    total = recorded + float(found.sum())
    return gain(total, max(variance.sandwich + added, 0.0), typical, view.level, variance.df)


def _recorded_influence(
    held: Contents, displacing: Floats, new_in_margin: float
) -> tuple[Influence, Floats]:
    """On a queue's catch, with the hit rate at its cutoff raised by the new events there; and its
    value in the worklist's rows."""
    queue, (alerts, _, _) = held.queue, held.displacement
    raised = new_in_margin / (MARGIN * queue.rule.top * queue.full.sum() or 1)
    recorded = queue.marginal_yield(held.heads)[0]
    rate = min(recorded + raised, 1.0)
    more = CellInfluence(held.tally, np.tile(alerts * (rate - recorded), (2, 1)))
    return held.influences[0] - more, -rate * displacing


@dataclass(frozen=True, eq=False)
class _InItsCluster(Influence):
    """Amounts shared out over each cluster's disputed rows. A pass cannot tell which of them were
    drawn, and only a cluster's total counts."""

    queues: Sequence[Flags]
    clusters: Ints
    per_weight: Floats

    @staticmethod
    def holding(
        amounts: Floats, clusters: Ints, disputed: Disputed, queues: Sequence[Flags]
    ) -> "_InItsCluster":
        known, index = np.unique(disputed.cluster, return_inverse=True)
        totals = np.bincount(known.searchsorted(clusters), amounts, len(known))
        return _InItsCluster(queues, known, totals / np.bincount(index, disputed.sum_w))

    def of(self, rows: Rows) -> Floats:
        assert rows.cluster is not None
        values, disputed = np.zeros(len(rows)), is_disputed(rows, self.queues)
        values[disputed] = self.per_weight[self.clusters.searchsorted(rows.cluster[disputed])]
        return values


def _matched(disputed: Disputed, returned: Returned, costs: Costs) -> tuple[Disputed, Floats]:
    """The returned rows, once it is clear that they are a whole worklist of these data."""
    index = np.minimum(np.searchsorted(disputed.position, returned.position), len(disputed) - 1)
    probabilities = selection_probabilities(disputed, len(index), costs)[index]
    if (
        (disputed.position[index] != returned.position).any()
        or len(np.unique(index)) < len(index)
        or not np.allclose(returned.probability, probabilities, rtol=_ROUNDED, atol=0)
    ):
        raise InputError(
            "This worklist does not match the data. Return every row once, with its row number "
            "and probability as they were, and give the same data, scores and options, such as "
            f"{spell_option('top')}, as when it was drawn, without the new labels."
        )
    return disputed.take(index), probabilities
