"""A measure of ranking over all classes at once: each row counts once for each class, with that
class's score, and is an event for its own. That is scikit-learn's micro average."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.measures.auc import pair_shares
from scorecheck.measures.macro import Classes, defined_terms, of_placements, summed_variance
from scorecheck.measures.measure import within
from scorecheck.measures.ranking import RankingMeasure
from scorecheck.reduce.classes import OneClass
from scorecheck.reduce.cuts import Cuts, distinct
from scorecheck.reduce.partitions import Segment, select
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import CountCells, Tally
from scorecheck.reduce.totals import ListScores

_POOLED = "pooled"


@dataclass(frozen=True)
class _Alike(OneClass):
    """A class whose one score has the name and the dtype that all classes share."""

    def seen(self, rows: Rows) -> Rows:
        own = super().seen(rows)
        (scores,) = own.scores.values()
        return replace(own, scores={_POOLED: scores.astype(np.float64, copy=False)})


@dataclass(frozen=True, eq=False)
class _CountAll(Pass[tuple[Bins, ...] | None]):
    """Counts each class's rows as if they were one more batch."""

    counting: CountCells
    parts: Sequence[tuple[OneClass, Segment, str]]  # each with the name of its score

    def run(self, rows: Rows) -> tuple[Bins, ...] | None:
        total = None
        for own, segment, score in self.parts:
            if (part := select(own.seen(rows), segment)) is not None:
                scores = part.scores[score].astype(np.float64, copy=False)
                counted = self.counting.run(replace(part, scores={_POOLED: scores}))
                total = self.merge([total, counted])
        return total

    def merge(self, parts: Sequence[tuple[Bins, ...] | None]) -> tuple[Bins, ...] | None:
        found = [each for each in parts if each is not None]
        return self.counting.merge(found) if found else None

    @property
    def size(self) -> int:
        return self.counting.size


async def micro(classes: Classes, measure: RankingMeasure, model: str) -> Estimate:
    if reason := classes.why_incomparable(model):
        return undefined(reason)
    place, whole = classes.models.index(model), classes.whole
    alike = {e: _Alike(e.name, e.column, e.label, (e.scores[place],)) for e in classes.views}

    async def pooled() -> Tally:
        return await whole.once((_POOLED, model), lambda: _pooled(classes, model))

    terms, tally = await gather(defined_terms(classes, measure, model, None), pooled())
    if not terms:
        return undefined("in no class are there both events and non-events")
    value, influence = measure.of(tally, whole.options.max_fpr)
    parts = [
        (alike[own], view.segment, influence * len(alike)) for own, view in classes.views.items()
    ]
    joint, totals = await gather(
        summed_variance(classes, parts), gather_all(each.view.totals() for each in terms)
    )
    events = np.array([each.events.sum_w for each in totals])
    found = await of_placements(classes, measure, terms, events / events.mean(), value, joint)
    slack = pair_shares(tally).tied / 2 if tally.apart == "none" else 0.0
    return within(found, measure.bounds, slack)


async def _pooled(classes: Classes, model: str) -> Tally:
    """It is cut wherever a class's own tally is, and so takes the memory of those."""
    whole, options = classes.whole, classes.whole.options

    async def cuts_of(own: OneClass, view: View) -> tuple[Array, bool]:
        score = classes.subject(own, model).score
        listed = await view.run(ListScores(score, options.max_items, options.round_digits))
        if listed.values is None:  # too many events
            return (await view.tally(score)).lowest, False
        return listed.values, not options.round_digits

    found, selections = await gather(
        gather_all(cuts_of(*each) for each in classes.views.items()),
        gather_all(view.selection() for view in classes.views.values()),
    )
    cuts, exact = [each for each, _ in found], all(each for _, each in found)
    counting = CountCells(_POOLED, Cuts(distinct(np.concatenate(cuts).astype(np.float64))))
    parts = [
        (own, each, classes.subject(own, model).score)
        for own, each in zip(classes.views, selections, strict=True)
    ]
    everyone = View(whole.dataset, whole.options, all_rows=True)
    counted = await everyone.run_unshared(_CountAll(counting, parts))
    assert counted is not None
    return replace(counting.tally(counted, whole.unit), apart="events" if exact else "none")
