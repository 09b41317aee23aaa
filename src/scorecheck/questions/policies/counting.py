"""What a policy flags in a part of the rows: a group, a period, or one side of a date.

A budget applies to a part in full, as it does to a period, unless the part shares the queue of a
``whole``, as a group does. Ties at the end of a queue count in proportion.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from scorecheck.core.arrays import Bools, Floats, Ints
from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.design.counts import Matrix
from scorecheck.engine.view import View
from scorecheck.measures.counts import matrix_at
from scorecheck.questions.budgets.contents import contents, tally_of
from scorecheck.questions.policies.flagging import flags_of, queue_rule
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.thresholds.confusion import total_cost
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import Tally


async def matrix_of(part: View, policy: Policy, whole: View | None = None) -> Matrix:
    """Intervals take the cutoffs of a shared queue as fixed, as they do a threshold."""
    if policy.kind == "threshold":  # the tallies of all thresholds share one counting
        assert policy.score is not None
        return await matrix_at(part, policy.score, policy.threshold)
    if policy.kind == "budget" and whole is None:
        held = await contents(part, queue_rule(part, policy))
        return await held.matrix(part, held.queue.chances)
    flags, tally, _ = await _tallied(part, policy, whole)
    return replace(await design_of(part).matrix(tally, flags.chances), counted=flags.counted)


async def alerts_and_caught(part: View, policy: Policy) -> tuple[float, float]:
    if policy.kind == "budget":
        held = await contents(part, queue_rule(part, policy))
        return held.alerts, held.caught
    matrix = await matrix_of(part, policy)
    tp, fp = (matrix.tally.amount(each.sum_w * part.unit) for each in matrix.parts[:2])
    return tp + fp, tp


async def cost_of(part: View, policy: Policy) -> Estimate | None:
    """At the costs of the options; None without any."""
    if not part.options.has_costs:
        return None
    return await total_cost(part, await matrix_of(part, policy))


async def verified_share(part: View, policy: Policy, whole: View | None = None) -> float | None:
    """Of the alerts; None if there are none, or if no label can be unverified."""
    if part.options.unlabeled != "negative":
        return None
    flags, tally, (_, _, unverified, _) = await _tallied(part, policy, whole)
    alerts, unknown = (
        float(each.sum(axis=0) @ flags.chances) for each in (tally.sum_w, unverified)
    )
    return max(1 - unknown / alerts, 0.0) if alerts else None


async def merged_flags(view: View, policy: Policy) -> Flags:
    """With one cell for each chance of an alert."""
    flags = await flags_of(view, policy)
    return _ByChance(flags) if policy.kind == "budget" else flags


async def _tallied(part: View, policy: Policy, whole: View | None) -> tuple[Flags, Tally, Floats]:
    flags = await merged_flags(whole or part, policy)
    score = policy.score or min(part.scores)
    tally, sums, _ = await part.once(
        (tally_of, flags, score), partial(tally_of, part, flags, score)
    )
    return flags, tally, sums


@dataclass(frozen=True)
class _ByChance(Flags):
    """A queue's cells, of which each day can have three, merged by the chance of being in it."""

    queue: Flags

    @cached_property
    def _merging(self) -> tuple[Floats, Ints]:
        """Rows that were removed stay apart, at -1."""
        return np.unique(np.where(self.queue.counted, self.queue.chances, -1), return_inverse=True)

    @property
    def chances(self) -> Floats:
        return self._merging[0].clip(0)

    @property
    def counted(self) -> Bools:
        return self._merging[0] >= 0

    def cells(self, rows: Rows) -> Ints:
        return self._merging[1].take(self.queue.cells(rows))
