"""The rows that a policy flags.

A budget applies in full to the view that it is asked of. Every other kind flags a row whatever the
other rows are.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.engine.view import View
from scorecheck.errors import InputError
from scorecheck.questions.budgets.contents import contents
from scorecheck.questions.budgets.queue import QueueRule
from scorecheck.questions.policies.expected_loss import expected_gain, least_gain, risks
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.recalibration.maps import Map
from scorecheck.questions.thresholds.flags import Flags, Sure
from scorecheck.questions.thresholds.goal import Costs
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.partitions import Partition, by_columns
from scorecheck.reduce.rows import Rows


async def flags_of(view: View, policy: Policy) -> Flags:
    if policy.kind == "budget":
        return (await contents(view, queue_rule(view, policy))).queue
    return sure_flags(view, policy)


def sure_flags(view: View, policy: Policy) -> Sure:
    """For any kind but a budget."""
    if policy.kind in ("nobody", "everybody"):
        return _Blanket(policy.kind == "everybody")
    if policy.kind == "current":
        return _Current()
    if policy.kind == "expected_loss":
        return _expected_loss(view, policy)
    assert policy.score is not None and policy.kind != "budget"
    axis = view.axis(policy.score)
    if policy.kind == "by_group":
        assert policy.by is not None
        groups = by_columns(view.options.groupings[policy.by])
        cuts = tuple((name, axis.cut(each)) for name, each in policy.thresholds)
        return _ByGroup(policy.score, groups, cuts)
    cut = axis.cut(policy.threshold)
    above = _Blanket(flagged=False) if cut is None else _FromScore(policy.score, cut)
    return above if policy.kind == "threshold" else _Either(_Current(), above)


def queue_rule(view: View, budget: Policy) -> QueueRule:
    """With ``value`` it ranks by expected gain, or without costs by probability times value."""
    assert budget.score is not None and budget.top is not None
    loss = _expected_loss(view, budget) if budget.value and budget.costs else None
    top = round(budget.top * view.budget_factor, 9)
    floor = view.axis(budget.score).cut(budget.threshold)
    return QueueRule(budget.score, top, budget.per, bool(budget.value), loss=loss, floor=floor)


@dataclass(frozen=True)
class _Blanket(Sure):
    flagged: bool

    def __call__(self, rows: Rows) -> Bools:
        return np.full(len(rows), self.flagged)


@dataclass(frozen=True)
class _Current(Sure):
    def __call__(self, rows: Rows) -> Bools:
        assert rows.current is not None
        flagged: Bools = rows.current != 0
        return flagged


@dataclass(frozen=True)
class _FromScore(Sure):
    score: str
    cut: Any  # an inner score

    def __call__(self, rows: Rows) -> Bools:
        flagged: Bools = rows.scores[self.score] >= self.cut
        return flagged


@dataclass(frozen=True)
class _Either(Sure):
    first: Sure
    second: Sure

    def __call__(self, rows: Rows) -> Bools:
        return self.first(rows) | self.second(rows)


@dataclass(frozen=True)
class _ByGroup(Sure):
    score: str
    groups: Partition
    cuts: tuple[tuple[str, Any], ...]

    def __call__(self, rows: Rows) -> Bools:
        flagged, cuts = np.zeros(len(rows), bool), dict(self.cuts)
        for name, members in self.groups.members(rows).items():
            if name not in cuts:
                raise InputError(
                    f"The policy has no threshold for {name!r}, one of the {self.groups}."
                )
            if cuts[name] is not None:
                flagged[members] = rows.scores[self.score][members] >= cuts[name]
        return flagged


@dataclass(frozen=True)
class ExpectedLoss(Sure):
    """Flags the rows that are expected to repay their alert."""

    costs: Costs
    risk: Map | float
    score: str | None = None
    axis: Axis | None = None

    def __call__(self, rows: Rows) -> Bools:
        return self.gains(rows) >= least_gain(self.costs)

    def gains(self, rows: Rows) -> Floats:
        def compute() -> Floats:
            assert rows.value is not None
            if isinstance(self.risk, float):
                return expected_gain(self.costs, self.risk, rows.value)
            assert self.score is not None and self.axis is not None
            risk = risks(self.risk, self.axis.user_scores(rows.scores[self.score]))
            return expected_gain(self.costs, risk, rows.value)

        return rows.once(self, compute)


def _expected_loss(view: View, policy: Policy) -> ExpectedLoss:
    assert policy.costs is not None and policy.risk is not None
    axis = None if policy.score is None else view.axis(policy.score)
    return ExpectedLoss(policy.costs, policy.risk, policy.score, axis)
