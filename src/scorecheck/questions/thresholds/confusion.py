"""What happens at one threshold, and what that costs. Intervals take the threshold as fixed."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate, rescaled
from scorecheck.design import design_of
from scorecheck.design.counts import FN, Matrix, interval_of_counts
from scorecheck.design.influence import Influence, SumByClass, TimesValue
from scorecheck.design.intervals import gamma_interval
from scorecheck.design.unseen import Count, Part, unseen_value
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import OF_COUNTS
from scorecheck.measures.counts import matrix_at
from scorecheck.measures.measure import Linearization, Measure, Subject, within
from scorecheck.questions.thresholds.goal import Costs, costs_of
from scorecheck.questions.thresholds.shape import Confusion, Rule
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, Tally


def counts_of(matrix: Matrix) -> list[float]:
    """TP, FP, FN and TN: whole numbers, but for sampling weights and a tie that is shared."""
    sums = [each.sum_w * matrix.tally.unit for each in matrix.parts]
    return sums if (matrix.flagged % 1).any() else list(map(matrix.tally.amount, sums))


async def confusion(view: View, matrix: Matrix, threshold: float | None, rule: Rule) -> Confusion:
    found = await gather_all(each.of(view, matrix) for each in OF_COUNTS)
    (tp, fp, fn, tn), (nonevents, events) = counts_of(matrix), matrix.weights.classes
    nobody = nonevents.sum_w / (nonevents.sum_w + events.sum_w)
    measured: dict[str, Any] = dict(zip((each.key for each in OF_COUNTS), found, strict=True))
    return Confusion(rule, threshold, tp, fp, tn, fn, accuracy_flagging_nobody=nobody, **measured)


async def at_threshold(
    view: View, score: str, threshold: float | None, rule: Rule = "given"
) -> Confusion:
    """At a threshold in the user's terms; None flags nobody."""
    return await confusion(view, await matrix_at(view, score, threshold), threshold, rule)


def threshold_at(view: View, tally: Tally, first: int) -> float | None:
    """The threshold, in the user's terms, that flags a cell and all above it."""
    return view.axis(tally.score).shown(tally.lowest[first]) if first < len(tally) else None


def short_threshold_at(view: View, tally: Tally, first: int) -> float | None:
    """The threshold of fewest digits that flags the same rows as ``threshold_at``."""
    if first == len(tally):
        return None
    return view.axis(tally.score).shortest(tally.lowest[first], tally.below(first))


class _Cost(Measure):
    needs_threshold = True

    async def linearize(self, view: View, subject: Subject) -> Linearization:
        matrix = await matrix_at(view, *subject)
        influence = _priced(view, matrix, _slopes(view)) * view.unit
        return Linearization((await total_cost(view, matrix)).value, lambda _: influence, 1.0)

    async def interval(self, view: View, subject: Subject) -> Estimate:
        return await total_cost(view, await matrix_at(view, *subject))


COST = _Cost("cost", "Total cost", bounds=(0, math.inf), best="lowest", relative=True)


async def cost_at(view: View, score: str, threshold: float | None) -> Estimate | None:
    """None without costs."""
    return await COST.interval(view, Subject(score, threshold)) if view.options.has_costs else None


def _costs(view: View) -> Costs:
    return costs_of(view.options) or Costs()


def _slopes(view: View) -> list[float]:
    costs = _costs(view)
    return [costs.alert, costs.false_alarm + costs.alert, costs.miss, 0.0]


def _priced(view: View, matrix: Matrix, slopes: list[float]) -> Influence:
    """Each row's cost in units of a typical weight, whose square could otherwise overflow."""
    fixed, lost = matrix.influence(slopes), _costs(view).value_lost
    return fixed + TimesValue(matrix.influence([0, 0, lost, 0])) if lost else fixed


async def total_cost(view: View, matrix: Matrix, priced: Influence | None = None) -> Estimate:
    """``priced`` is each row's cost in units, where the matrix's cells cannot give it."""
    matrix, slopes = replace(matrix, displaced=None), _slopes(view)
    estimating = design_of(view).variance(priced or _priced(view, matrix, slopes))
    if _costs(view).value_lost:
        variance, matrix = await gather(estimating, _with_priced_misses(view, matrix))
        slopes[FN] = 1.0
    else:
        variance = await estimating
    total = sum(slope * part.sum_w for slope, part in zip(slopes, matrix.parts, strict=True))
    found = interval_of_counts(
        total, lambda i, step: slopes[i] * step, slopes, matrix, variance, view.level
    )
    if found.level and total > 0 and matrix.weights.thinned:
        # A few heavy rows make a sum as skewed as a gamma, whose lower limit is the lower.
        gamma = gamma_interval(total, variance.sandwich, variance.df, view.level, 0.0)
        found = replace(found, low=min(found.low, gamma.low))
    return rescaled(within(found, COST.bounds), view.unit)


async def cost_per_row(view: View, matrix: Matrix) -> tuple[Estimate, Influence]:
    """With its influence. Under sampling weights, a row is one of the population."""
    matrix, rows = replace(matrix, displaced=None), float(matrix.tally.sum_w.sum())
    mean = (await total_cost(view, matrix)).value / rows
    centered = _priced(view, matrix, [each - mean for each in _slopes(view)])
    found = rescaled(await total_cost(view, matrix, centered), 1 / rows)
    return found, centered * (view.unit / rows)


class _SumEvents(SumByClass):
    """For an influence that is 0 on the non-events, which are most of the rows."""

    def run(self, rows: Rows) -> Floats:
        return super().run(rows.events if len(rows.event_index) else rows)


async def _with_priced_misses(view: View, matrix: Matrix) -> Matrix:
    """The misses counted in money. A sample seldom holds the large ones that drive the mean, so
    the upper limit allows for more, going by the values of all events, caught or not."""
    nobody = replace(matrix, flagged=np.zeros_like(matrix.flagged))
    of_misses = [0, 0, _costs(view).miss, 0]
    sums = await gather(
        *(view.run_unshared(_SumEvents(_priced(view, e, of_misses))) for e in (matrix, nobody))
    )
    missed, every = (Part(float(each[0, EVENT]), float(each[2, EVENT])) for each in sums)
    parts, counts = list(matrix.parts), list(matrix.counts)
    events = matrix.weights.classes[EVENT]
    unevenness = every.typical / events.typical * events.sum_w / every.sum_w if every.sum_w else 1.0
    heaviest = unseen_value(every.typical, unevenness)
    parts[FN], counts[FN] = missed, Count(missed.sum_w, missed.square, missed.typical, heaviest)
    return replace(matrix, parts=parts, counts=counts)
