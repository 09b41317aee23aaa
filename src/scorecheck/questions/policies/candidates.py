"""From rows to the candidates for a goal. One reading follows those that make the tallies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.design import design_of
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.questions.policies.expected_loss import risk_of
from scorecheck.questions.policies.flagging import ExpectedLoss
from scorecheck.questions.policies.grid import round_cuts
from scorecheck.questions.policies.pooling import CountBuckets, Flags, Pools, SumInPools
from scorecheck.questions.policies.sample import FEWEST_TO_SMOOTH, Candidate, Sample
from scorecheck.questions.policies.shape import Kind
from scorecheck.questions.recalibration.maps import Map
from scorecheck.questions.thresholds.goal import Costs, Goal, Outcomes, optima
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.partitions import Partition, by_columns
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import Tally, from_the_top

_STEPS_IN_A_GROUP = 30
_ENOUGH_TO_TEST = 10_000  # events, with which a gain worth having shows in the costs themselves


@dataclass(frozen=True)
class Given:
    """A policy to price as it stands, such as a budget or the user's threshold. ``cells`` numbers
    the rows, and ``chances`` gives each number's chance of an alert."""

    kind: Kind
    score: str | None
    cells: Callable[[Rows], Array]
    chances: tuple[float, ...] = (0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Entry:
    """A candidate, and what it takes to run it: the ``cuts`` between its cells, the ``groups`` of
    ``by``, or the ``risk`` of a rule of expected loss, a number where it uses no score."""

    candidate: Candidate
    cuts: Cuts | None = None
    groups: Sequence[str] = ()
    risk: Map | float | None = None
    by: str | None = None

    def threshold(self, axis: Axis, position: int) -> float | None:
        """A position in the user's terms. It is infinite for every row, and None for none."""
        assert self.cuts is not None
        if position == 0:
            return np.inf if axis.reversed else -np.inf
        inner = self.cuts.values[position - 1 : position]
        return axis.shown(inner[0]) if len(inner) else None


async def candidates_for(
    view: View,
    goal: Goal,
    *,
    current: Flags | None = None,
    groups: Mapping[str, Sequence[str]] | None = None,
    given: Sequence[Given] = (),
) -> tuple[Sample, list[Entry]]:
    """For rows of both classes. ``groups`` names the parts of each of the options' groupings."""
    counting = CountBuckets(tuple(view.scores), current, view.options.seed)
    design, costs = design_of(view), goal.costs
    advises = not view.options.policy  # a saved one is only set against the baselines
    counted, tallies, classes, has_amounts = await gather(
        view.run_unshared(counting),
        gather_by({each: view.tally(each) for each in view.scores}),
        view.totals(),
        amounts_are_known(view, costs if advises else None),
    )
    pools = Pools.of(counting, counted, clustered=bool(design.why_dependent))
    reader = _Reader(view, pools)
    cuts = {score: _cuts(each, view.axis(score), goal) for score, each in tallies.items()}
    plans = [reader.thresholds(score, each, current) for score, each in cuts.items()]
    if costs and has_amounts:
        plans += [reader.amounts_alone(costs, classes.event_rate)]
        graded = [each for each in tallies if not view.axis(each).is_rule]
        plans += [reader.expected_loss(costs, tallies[each], cuts[each]) for each in graded]
    for by, names in groups.items() if groups and advises else ():
        plans += [reader.by_group(each, by, names) for each in tallies.values()]
    plans += [reader.given(each) for each in given]
    found = [entry for entries in await gather_all(plans) for entry in entries]

    first = found[0].candidate
    assert first.cells is not None
    totals = first.cells.sum(axis=(1, 3))
    plain = [Candidate("nobody", None, 0 * totals), Candidate("everybody", None, totals)]
    if current:
        plain.append(Candidate("current", None, found[1].candidate.fixed))
    row_weights = np.array(
        [each.sum_w / each.effective_rows for each in (classes.nonevents, classes.events)]
    )
    return Sample(totals, row_weights, pools.clustered, design.fixed), [*map(Entry, plain), *found]


async def amounts_are_known(view: View, costs: Costs | None) -> bool:
    """Whether amounts matter, and are there before the outcome is. A column of losses, which only
    events have, would give the label away to a rule that reads it."""
    if view.options.case or not (costs and costs.value_lost):
        return False
    (nonevents, events), classes = await gather(view.run(_SumWithAmounts()), view.totals())
    return bool(nonevents / classes.nonevents.sum_w > events / classes.events.sum_w / 2)


@dataclass(frozen=True)
class _SumWithAmounts(Pass[Floats]):
    """The weight of each class that has an amount above 0."""

    def run(self, rows: Rows) -> Floats:
        assert rows.value is not None
        weights = rows.weighed(rows.value > 0)
        events = weights[rows.event_index].sum()
        total = np.count_nonzero(weights) if rows.sum_w is None else weights.sum()
        return np.array([total - events, events], np.float64)


def _cuts(tally: Tally, axis: Axis, goal: Goal) -> Cuts:
    """With the best thresholds on these rows among them, where the tally alone can tell."""
    holding = np.flatnonzero(tally.events)
    exact = holding.tolist() if len(holding) < 2 * FEWEST_TO_SMOOTH else []
    goals = [replace(goal, costs=None)] if goal.limits else []
    goals += [goal] if goal.costs and not goal.costs.value_lost else []
    for each in goals:
        exact += optima(Outcomes(tally.sum_w), each, whole=tally.whole)[:1].tolist()
    return round_cuts(tally, axis, exact)


@dataclass(frozen=True)
class _Cells:
    """A row's cell of a score, after all the cells of the parts before its own."""

    score: str
    cuts: Cuts
    part: Callable[[Rows], Array] | None = None

    def __call__(self, rows: Rows) -> Array:
        cells = rows.steps(self.score, self.cuts) + 1
        if self.part:
            cells += self.part(rows) * np.int64(len(self.cuts.values) + 1)
        return cells


@dataclass(frozen=True)
class _GroupNumber:
    partition: Partition
    names: tuple[str, ...]

    def __call__(self, rows: Rows) -> Array:
        coded, numbers = self.partition.assign(rows), {e: i for i, e in enumerate(self.names)}
        # A name that is not listed is one that no row uses.
        return np.array([numbers.get(each, 0) for each in coded.names])[coded.codes]


@dataclass(frozen=True)
class _Foresee(Pass[tuple[float, Bins]]):
    """The expected gain of a rule of expected loss, and of flagging each cell of its score."""

    rule: ExpectedLoss
    cells: _Cells

    def run(self, rows: Rows) -> tuple[float, Bins]:
        gains, size = rows.weighed(self.rule.gains(rows)), len(self.cells.cuts.values) + 1
        return float(np.maximum(gains, 0).sum()), Bins.of(self.cells(rows), gains, size)


@dataclass(frozen=True)
class _Reader:
    view: View
    pools: Pools

    async def sums(self, cells: Callable[[Rows], Array], parts: int, size: int) -> Floats:
        """Shaped (pools, parts, 3, size)."""
        summing = SumInPools(self.pools, cells, parts * size)
        found = summing.by_pool(await self.view.run_unshared(summing), self.view.unit)
        return np.ascontiguousarray(found.reshape(len(found), 3, parts, size).swapaxes(1, 2))

    async def flagged(self, flags: Flags) -> Floats:
        return (await self.sums(flags, 1, 2))[:, 0, :, 1]

    async def thresholds(self, score: str, cuts: Cuts, current: Flags | None) -> list[Entry]:
        parts = 2 if current else 1
        cells = await self.sums(_Cells(score, cuts, current), parts, len(cuts.values) + 1)
        nothing = np.zeros((len(cells), 3))
        found = [Candidate("threshold", score, nothing, cells.sum(axis=1, keepdims=True))]
        if current:
            today = cells[:, 1].sum(axis=-1)
            found.append(Candidate("current_or_threshold", score, today, cells[:, :1]))
        return [Entry(each, cuts) for each in found]

    async def amounts_alone(self, costs: Costs, event_rate: float) -> list[Entry]:
        risk = float(f"{event_rate:.4g}")
        flagged = await self.flagged(ExpectedLoss(costs, risk))
        return [Entry(Candidate("expected_loss", None, flagged), risk=risk)]

    async def expected_loss(self, costs: Costs, tally: Tally, cuts: Cuts) -> list[Entry]:
        score, axis = tally.score, self.view.axis(tally.score)
        rule = ExpectedLoss(costs, risk_of(tally, axis), score, axis)
        flagged, foreseen = await gather(
            self.flagged(rule), self._foreseen(rule, _Cells(score, cuts))
        )
        return [
            Entry(Candidate("expected_loss", score, flagged, foreseen=foreseen), risk=rule.risk)
        ]

    async def _foreseen(self, rule: ExpectedLoss, cells: _Cells) -> float:
        if (await self.view.totals()).events.effective_rows > _ENOUGH_TO_TEST:
            return 0.0
        gain, by_cell = await self.view.run_unshared(_Foresee(rule, cells))
        return gain - float(from_the_top(by_cell.dense()).max())

    async def by_group(self, tally: Tally, by: str, names: Sequence[str]) -> list[Entry]:
        cuts = round_cuts(tally, self.view.axis(tally.score), steps=_STEPS_IN_A_GROUP)
        numbers = _GroupNumber(by_columns(self.view.options.groupings[by]), tuple(names))
        division = _Cells(tally.score, cuts, numbers)
        cells = await self.sums(division, len(names), len(cuts.values) + 1)
        nothing = np.zeros((len(cells), 3))
        return [
            Entry(Candidate("by_group", tally.score, nothing, cells), cuts, tuple(names), by=by)
        ]

    async def given(self, policy: Given) -> list[Entry]:
        sums = await self.sums(policy.cells, 1, len(policy.chances))
        flagged = sums[:, 0] @ np.array(policy.chances)
        return [Entry(Candidate(policy.kind, policy.score, flagged, given=True))]
