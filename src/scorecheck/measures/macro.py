"""A measure as its mean over classes. They share rows, so their influences add row by row."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate, rescaled, undefined
from scorecheck.core.wording import listing
from scorecheck.design import design_of
from scorecheck.design.influence import Influence, IsEvent
from scorecheck.design.intervals import mover, wald, welch_df
from scorecheck.design.inversion import Intervals, at_any_level
from scorecheck.design.pseudo_event import PSEUDO_WEIGHT, pseudo_event_limits
from scorecheck.design.unseen import unseen_share
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.measures.folds import corrected_variance, over_folds, ranked_apart
from scorecheck.measures.measure import Linearization, Measure, Subject, within
from scorecheck.measures.paired import NO_GAP, TOO_FEW_FOLDS, as_identical, identical, tested, wider
from scorecheck.measures.ranking import AveragePrecision, RankingMeasure
from scorecheck.measures.shape import Comparison
from scorecheck.reduce.classes import OneClass
from scorecheck.reduce.partitions import Segment
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, NONEVENT

_MOST_NAMED = 8


@dataclass(frozen=True)
class Classes:
    """``whole`` has the rows that all share, and ``models`` the names of each class's scores in
    their order. A class's view may leave out periods whose labels are not complete."""

    whole: View
    views: Mapping[OneClass, View]
    models: Sequence[str]

    def subject(self, own: OneClass, model: str, threshold: float | None = None) -> Subject:
        return Subject(own.scores[self.models.index(model)][0], threshold)

    def why_incomparable(self, model: str) -> str | None:
        """Why one class's score cannot be set against another's, or None if it can."""
        place = self.models.index(model)
        axes = [self.whole.axis(each.scores[place][1]) for each in self.views]
        # A whole number is reversed within the range of its dtype.
        kinds = {
            (e.rating, e.reversed, e.reversed and e.dtype.kind != "f" and e.dtype) for e in axes
        }
        return "the classes' scores are not on one scale" if len(kinds) > 1 else None


class Term(NamedTuple):
    own: OneClass
    view: View
    measure: Measure
    subject: Subject
    linearized: Linearization
    event_units: int  # the independent units that hold its events

    def influence(self, mean: float) -> Influence:
        """The influence times √(m / (m - 1)), for the m units that hold events: the degree of
        freedom that each class loses adds up over many small ones. One event shows no variation, so
        it is centered on the mean of the classes."""
        if self.event_units < 2:
            return self.linearized.about(mean)
        return self.linearized.influence * math.sqrt(self.event_units / (self.event_units - 1))


@dataclass(frozen=True, eq=False)
class _MeanInfluence(Influence):
    parts: Sequence[tuple[OneClass, Segment, Influence]]

    @property
    def of_all(self) -> bool:
        return any(each.of_all for _, _, each in self.parts)

    def of(self, rows: Rows) -> Floats:
        total = np.zeros(len(rows))
        for own, segment, influence in self.parts:
            values = influence.of(own.seen(rows))
            for partition, name in segment:
                inside = np.zeros(len(rows), bool)
                inside[partition.members(rows).get(name, [])] = True
                values = np.where(inside, values, 0.0)
            total += values
        return total / len(self.parts)


async def defined_terms(
    classes: Classes, measure: Measure, model: str, threshold: float | None
) -> list[Term]:
    """Of the classes that have events and in which the measure is defined."""

    async def term(own: OneClass, view: View) -> Term | None:
        subject = classes.subject(own, model, threshold)
        if await view.absent_class():
            return None
        linearized, units = await gather(measure.linearize(view, subject), design_of(view).units())
        return (
            None
            if isinstance(linearized, str)
            else Term(own, view, measure, subject, linearized, units[1])
        )

    return [each for each in await gather_all(term(*e) for e in classes.views.items()) if each]


async def _joint(classes: Classes, terms: Sequence[Term], parts: Sequence[Influence]) -> Variance:
    placed = [(e.own, e.view.segment, part) for e, part in zip(terms, parts, strict=True)]
    return await summed_variance(classes, placed)


async def summed_variance(
    classes: Classes, parts: Sequence[tuple[OneClass, Segment, Influence]]
) -> Variance:
    """Of the mean of influences, each on one class's rows."""
    return await design_of(classes.whole).variance(_MeanInfluence(parts))


def _noted(found: Estimate, classes: Classes, terms: Sequence[Term]) -> Estimate:
    kept = {each.own for each in terms}
    if not (names := [each.name for each in classes.views if each not in kept]):
        return found
    named = listing(names) if len(names) <= _MOST_NAMED else f"{len(names):,} classes"
    said = f"it leaves out {named}, for lack of events or of a value"
    return replace(found, reason="; ".join(filter(None, (found.reason, said))))


async def macro(
    classes: Classes,
    measure: Measure,
    model: str,
    threshold: float | None = None,
    *,
    weighted: bool = False,
) -> Estimate:
    """The plain mean or, if ``weighted``, the mean by each class's events."""
    unscaled = (
        replace(measure, scale=RankingMeasure.scale)
        if isinstance(measure, RankingMeasure)
        else None
    )
    if not (terms := await defined_terms(classes, unscaled or measure, model, threshold)):
        return undefined("in no class are there both events and a value")
    events = np.array([(await each.view.totals()).events.sum_w for each in terms])
    weights = events / events.mean() if weighted else np.ones(len(terms))
    value = fmean([each.linearized.value for each in terms], weights.tolist())
    is_ranking = isinstance(measure, RankingMeasure)
    parts = [e.influence(value) if is_ranking else e.linearized.influence for e in terms]
    if weighted:  # one more event also adds to the weight of its class
        parts = [
            part * weight + IsEvent() * ((term.linearized.value - value) / events.mean())
            for term, part, weight in zip(terms, parts, weights, strict=True)
        ]
    if isinstance(measure, RankingMeasure):
        joint, bias = await gather(_joint(classes, terms, parts), _bias(measure, terms, weights))
        found = await of_placements(classes, measure, terms, weights, value, joint, bias)
        found = rescaled(found, *measure.scale(classes.whole.options.max_fpr))
    else:
        found = await _of_others(classes, measure, terms, weights, value, parts)
    slacks = await gather_all(measure.slack(e.view, e.subject) for e in terms)
    return _noted(within(found, measure.bounds, fmean(slacks, weights.tolist())), classes, terms)


async def _variance(term: Term) -> Variance:
    """Of one class's own value. The three averages share it."""
    view, influence = term.view, term.linearized.influence
    key = _variance, term.measure.key, term.subject, view.options
    return await view.once(key, lambda: design_of(view).variance(influence))


async def _bias(measure: RankingMeasure, terms: Sequence[Term], weights: Floats) -> float:
    variances = await gather_all(map(_variance, terms))
    if not isinstance(measure, AveragePrecision):
        return 0.0

    async def of(term: Term, variance: Variance) -> float:
        return await _own_part(term, (await design_of(term.view).sizes_for(variance))[EVENT])

    return fmean(await gather_all(map(of, terms, variances)), weights.tolist())


async def of_placements(
    classes: Classes,
    measure: RankingMeasure,
    terms: Sequence[Term],
    weights: Floats,
    value: float,
    joint: Variance,
    bias: float = 0.0,
) -> Estimate:
    """The mean is one over all events, and the pseudo-event is of the class whose events weigh the
    most in it: in a plain mean, the rarest. The classes' ``weights`` average 1."""
    if max(each.event_units for each in terms) < 2:
        return Estimate(
            value, reason="an interval needs a class with at least 2 independent events"
        )

    async def sizes_of(term: Term) -> Sequence[Sequence[float]]:
        return await measure.sizes(term.view, term.subject.score, [await _variance(term)])

    sizes = np.array(await gather_all(map(sizes_of, terms)))
    least = len(terms) * (sizes / weights[:, None, None]).min(axis=0)
    below, above = (tuple(each) for each in least.tolist())
    pooled, level = (
        replace(joint, squares=(0.0, joint.sum_of_squares), cross=0.0),
        classes.whole.level,
    )
    low, high = pseudo_event_limits(value - bias, pooled, below, above, joint.df, level)
    se = math.sqrt(joint.sum_of_squares)
    return Estimate(value, low, max(high, value), se, level, "pseudo-event, over classes")


async def _own_part(term: Term, events: float) -> float:
    """How much an average precision gains because each event counts itself among its alerts.
    That is small beside one class's error, but a mean over classes shrinks only the error."""
    folds, gains = await ranked_apart(term.view), []
    weight = (await term.view.totals()).events.sum_w / events
    for tally in await gather_all(each.tally(term.subject.score) for each in folds):
        used = tally.events > 0
        hits, false = (tally.flagged[side, :-1][used] for side in (EVENT, NONEVENT))
        others = np.maximum(hits - weight, 0)
        without = np.divide(others, others + false, out=np.ones(len(hits)), where=false > 0)
        gains.append(np.average(hits / (hits + false) - without, weights=tally.events[used]))
    return fmean(gains)


async def _of_others(
    classes: Classes,
    measure: Measure,
    terms: list[Term],
    weights: Floats,
    value: float,
    parts: Sequence[Influence],
) -> Estimate:
    """MOVER of the classes' own intervals, scaled by what sharing rows does to the variance."""
    joint, variances, own = await gather(
        _joint(classes, terms, parts),
        gather_all(design_of(e.view).variance(e.linearized.influence) for e in terms),
        gather_all(measure.interval(e.view, e.subject) for e in terms),
    )
    for term, each in zip(terms, own, strict=True):
        if each.level is None:
            return Estimate(value, reason=f"in {term.own.name}, {each.reason}")
    apart = float(weights**2 @ [each.sandwich for each in variances])
    factor = math.sqrt(joint.sandwich / apart) if apart > 0 else 1 / len(terms)
    below = (factor * weights * [each.value - each.low for each in own]).tolist()
    above = (factor * weights * [each.high - each.value for each in own]).tolist()
    low, high = mover(value, [*below, 0.0], [*above, 0.0])
    level, se = classes.whole.level, math.sqrt(joint.sandwich)
    return Estimate(value, low, high, se, level, "MOVER, over classes")


async def macro_paired(classes: Classes, measure: Measure, model: str, baseline: str) -> Comparison:
    """One model's mean minus the baseline's, by a measure of ranking."""
    view, names = classes.whole, (model, baseline)
    first, second = await gather(*(defined_terms(classes, measure, each, None) for each in names))
    shared = {each.own for each in first} & {each.own for each in second}
    if not shared:
        return tested(view, measure, names, undefined("in no class is it defined for both"))
    first, second = ([each for each in side if each.own in shared] for side in (first, second))
    pairs = list(zip(first, second, strict=True))
    ours, theirs = (fmean(each.linearized.value for each in side) for side in (first, second))
    sides = Estimate(ours), Estimate(theirs)
    if ours == theirs and all(
        await gather_all(identical(a.view, a.subject.score, b.subject.score) for a, b in pairs)
    ):
        return as_identical(tested(view, measure, names, NO_GAP, sides=sides), view.level)

    async def events(a: Term, b: Term) -> float:
        design = design_of(a.view)
        if view.options.cluster is None:
            return min(await design.sizes())
        variance = await design.variance(a.linearized.influence - b.linearized.influence)
        return min(await design.sizes_for(variance))

    joint, sizes, slack = await gather(
        _joint(classes, first, [a.influence(ours) - b.influence(theirs) for a, b in pairs]),
        gather_all(events(*each) for each in pairs),
        gather_all(measure.slack(e.view, e.subject) for e in (*first, *second)),
    )
    df = welch_df((1 / n, max(n - 1, 1)) for n in sizes)  # variances fall with a class's events
    df, method = min(df, joint.df), "influence, over classes"
    found: Intervals = partial(wald, ours - theirs, joint.sum_of_squares, df=df, method=method)
    if view.options.fold is not None:
        found = await _of_learners(pairs, measure, found)
    span = measure.bounds[1] - measure.bounds[0]

    def at(level: float) -> Estimate:
        gap = found(level)
        if gap.se == 0 and not gap.value:  # alike in every class: only unseen events are in doubt
            gap = replace(NO_GAP, level=level, method=method)
        if gap.level:
            gap = _with_unseen(gap, span, len(sizes) ** 2 / sum(1 / n for n in sizes), level)
            gap = within(gap, (-span, span), sum(slack) / len(pairs))
        return _noted(gap, classes, first)

    return tested(view, measure, names, at, df, sides)


def _with_unseen(gap: Estimate, span: float, events: float, level: float) -> Estimate:
    """Two models that treat these events alike may still differ on some that the sample lacks.
    Against a clear winner only a pseudo-event is counted, as in the study "classes"."""
    below = above = span / 2 * unseen_share(events, level)
    least = span * PSEUDO_WEIGHT / events
    below, above = least if gap.low > 0 else below, least if gap.high < 0 else above
    return replace(gap, low=min(gap.low, gap.value - below), high=max(gap.high, gap.value + above))


async def _of_learners(
    pairs: Sequence[tuple[Term, Term]], measure: Measure, by_rows: Intervals
) -> Intervals:
    """Nadeau and Bengio's test of the folds' means, unless the rows themselves allow less."""
    gaps = []
    for pair in pairs:
        a, b = [(await over_folds(e.view, measure, e.subject)).values for e in pair]
        gaps.append({fold: a[fold] - b[fold] for fold in a if fold in b})
    folds = list(dict.fromkeys(fold for each in gaps for fold in each))
    departures = np.zeros(len(folds))
    for each in gaps:  # a class weighs more in each fold that has it, the fewer those are
        mean = fmean(each.values())
        departures += [(each.get(fold, mean) - mean) * len(folds) / len(each) for fold in folds]
    repeats = len({each.repeat for each in folds})
    variance = corrected_variance((departures / len(gaps)).tolist(), repeats)
    value = by_rows(pairs[0][0].view.level).value
    if math.isnan(variance):
        return at_any_level(Estimate(value, reason=TOO_FEW_FOLDS))
    found = wider(partial(wald, value, variance, df=len(folds) - 1), by_rows)
    method = "mean over classes and folds, corrected for overlapping training sets"

    def named(level: float) -> Estimate:
        gap = found(level)
        return replace(gap, method=gap.method and method)

    return named
