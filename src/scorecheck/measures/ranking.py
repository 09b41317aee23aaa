"""Measures of ranking, which are means of placement values: the AUC, partial areas and others."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate, rescaled, undefined
from scorecheck.design import design_of
from scorecheck.design.folds import measure_draws
from scorecheck.design.influence import CellInfluence
from scorecheck.design.intervals import wald
from scorecheck.design.inversion import Intervals, at_any_level
from scorecheck.design.pseudo_event import Sizes, crowding, pseudo_event_limits, with_odd_clusters
from scorecheck.design.unseen import Part, Weights
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View, shared
from scorecheck.errors import spell_option
from scorecheck.measures import partial
from scorecheck.measures.auc import area, area_influence, areas, pair_shares
from scorecheck.measures.curves import sweep
from scorecheck.measures.folds import by_folds, folds_of, over_folds, ranked_apart
from scorecheck.measures.measure import Linearization, Measure, Subject, within
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally

DEFAULT_RESAMPLES = 1000


@dataclass(frozen=True)
class RankingMeasure(Measure):
    """A number from 0 to 1, which ``scale(max_fpr)`` may then multiply and shift."""

    scale: Callable[[float], tuple[float, float]] = lambda max_fpr: (1.0, 0.0)

    pairing = "placements"

    @abstractmethod
    def of(self, tally: Tally, max_fpr: float) -> tuple[float, CellInfluence]:
        """The value before any scaling, and its influence."""

    async def tally(self, view: View, score: str) -> Tally:
        return await view.tally(score)

    def at_stake(self, value: float) -> float:
        """How far the value could move if all events were scored otherwise."""
        return 1.0

    def telling(self, tally: Tally, nonevents: float, max_fpr: float) -> float:
        """The effective number of non-events for the lower limit: those at the top of the
        ranking."""
        return nonevents * max_fpr

    def unseen_hit(self, tallies: Sequence[Tally], weights: Weights) -> float:
        """The plausible weight of an unsampled event at the top, where that matters."""
        return 0.0

    async def why_undefined(self, view: View, score: str) -> str | None:
        return await view.absent_class()

    async def linearize(self, view: View, subject: Subject) -> Linearization | str:
        if by_folds(view):
            return await view.absent_class() or (await over_folds(view, self, subject)).mean
        reason, tally = await gather(
            self.why_undefined(view, subject.score), self.tally(view, subject.score)
        )
        if reason:
            return reason
        value, influence = self.of(tally, view.options.max_fpr)
        factor, shift = self.scale(view.options.max_fpr)
        scaled = replace(influence, table=influence.table * factor)
        found = Linearization.of_both_classes(factor * value + shift, scaled, await view.totals())
        return replace(found, at_stake=(0.0, factor * self.at_stake(value)))

    async def interval(self, view: View, subject: Subject) -> Estimate:
        return (await self.intervals(view, subject))(view.level)

    async def intervals(
        self, view: View, subject: Subject, joint: Variance | None = None
    ) -> Intervals:
        found = await self._unscaled(view, subject.score, joint)
        scale = self.scale(view.options.max_fpr)
        return found if scale == (1, 0) else lambda level: rescaled(found(level), *scale)

    async def _unscaled(self, view: View, score: str, joint: Variance | None) -> Intervals:
        if joint:
            return await self._pseudo_event(view, score, joint)
        key = ("intervals", type(self), score, view.options.max_fpr)  # searches ask at other levels
        return await view.once(key, lambda: self._pseudo_event(view, score, None))

    async def _pseudo_event(self, view: View, score: str, joint: Variance | None) -> Intervals:
        if reason := await self.why_undefined(view, score):
            return at_any_level(undefined(reason))
        key = (type(self), score, view.options.max_fpr)
        if isinstance(sums := await view.once(key, lambda: self._sums(view, score)), str):
            return at_any_level(undefined(sums))
        value, variance = sums
        if math.isnan(two_sample := variance.two_sample):
            side = "positive" if variance.class_units[EVENT] < 2 else "negative"
            one = f"there is 1 {side} {design_of(view).unit_name}"
            reason = f"{one}, and an interval needs at least 2 of each class"
            return at_any_level(Estimate(value, reason=reason))
        sizes = await self.sizes(view, score, [variance, joint or variance])
        # A difference in which no cluster has influence says nothing of the degrees of freedom.
        df = (joint if joint and joint.active else variance).df
        se = math.sqrt(two_sample)
        method = "pseudo-event, within folds" if by_folds(view) else "pseudo-event"
        crowded = 0.0 if joint else crowding((await view.totals()).events, variance)

        def at(level: float) -> Estimate:
            limits = pseudo_event_limits(value, variance, *sizes, df, level)
            found = Estimate(value, *limits, se, level, method)
            return within(with_odd_clusters(found, variance, crowded), (0, 1))

        return at

    async def _sums(self, view: View, score: str) -> tuple[float, Variance] | str:
        if by_folds(view):
            mean = await replace(self, scale=RankingMeasure.scale).linearize(view, Subject(score))
            if isinstance(mean, str):
                return mean
            return mean.value, await design_of(view).variance(mean.influence)
        value, influence = self.of(await self.tally(view, score), view.options.max_fpr)
        return value, await design_of(view).variance(influence)

    async def sizes(self, view: View, score: str, variances: list[Variance]) -> tuple[Sizes, Sizes]:
        """The classes' effective sample sizes, for the lower limit and for the upper. A cluster
        effect that two scores share cancels in their difference, whose variance may give larger
        sizes."""
        design, parts = design_of(view), await ranked_apart(view)
        found = [await design.sizes_for(each) for each in dict.fromkeys(variances)]
        nonevents, events = map(max, zip(*found, strict=True))
        tallies, share = await gather_all(e.tally(score) for e in parts), nonevents / len(parts)
        unseen = fmean(await gather_all(design_of(e).unseen_event(score) for e in parts))
        sum_w = sum(each.events.sum() for each in tallies) / view.unit
        fewest = min(events, sum_w / unseen) if unseen else events
        telling = sum(self.telling(each, share, view.options.max_fpr) for each in tallies)
        heavy = self.unseen_hit(tallies, await design.weights())
        upper = nonevents, min(events, sum_w / heavy) if heavy else events
        return (telling, float(fewest)), upper


class PartialArea(RankingMeasure):
    def of(self, tally: Tally, max_fpr: float) -> tuple[float, CellInfluence]:
        return partial.mean_recall(tally, max_fpr)


class RecallAtRate(RankingMeasure):
    async def tally(self, view: View, score: str) -> Tally:
        """It is a point of the ROC curve, which is that of the thresholds."""
        return await design_of(view).counted(score)

    def of(self, tally: Tally, max_fpr: float) -> tuple[float, CellInfluence]:
        return partial.recall_at(sweep(tally), max_fpr), partial.recall_influence(tally, max_fpr)


class AveragePrecision(RankingMeasure):
    """The mean, over events, of the precision at their scores: step-wise, never interpolated."""

    def of(self, tally: Tally, max_fpr: float) -> tuple[float, CellInfluence]:
        precision, alerts = _precisions(tally)
        value = float((tally.events * precision).sum() / tally.events.sum())
        # A row changes the precision of every event at or below it.
        per_alert = tally.events / alerts
        of_event = precision - value + np.cumsum(per_alert * (1 - precision))
        of_nonevent = -np.cumsum(per_alert * precision)
        return value, CellInfluence(tally, np.stack([of_nonevent, of_event]) / tally.events.sum())

    def at_stake(self, value: float) -> float:
        return value

    def telling(self, tally: Tally, nonevents: float, max_fpr: float) -> float:
        """About how many typical non-events at the top would halve it: far fewer than all."""
        typical = tally.square[NONEVENT].sum() / (tally.nonevents.sum() / tally.unit) * tally.unit
        precision, alerts = _precisions(tally)
        terms = tally.events / tally.events.sum() * precision
        return min(float(terms.sum() / (terms * (typical / alerts)).sum()), nonevents)

    def unseen_hit(self, tallies: Sequence[Tally], weights: Weights) -> float:
        """Heavy false alarms without the heavy events beside them make it seem low, and sure."""
        if weights.unweighted or weights.fixed:
            return 0.0
        sum_w = square = 0.0
        for tally in tallies:
            harm = -self.of(tally, 1.0)[1].table[NONEVENT] * tally.unit
            sum_w += float(harm @ tally.nonevents) / tally.unit
            square += float(harm @ tally.square[NONEVENT])
        heavy = weights.possible(EVENT, (Part(sum_w, square), weights.classes[EVENT]))
        # Its excess weight counts twice: it also raises the precision of every event below it.
        return 2 * heavy - weights.lightest[EVENT]

    async def why_undefined(self, view: View, score: str) -> str | None:
        absent, tally = await gather(view.absent_class(), view.tally(score))
        if absent or tally.apart != "nonevents":
            return absent
        return f"the events have too many distinct scores; raise {spell_option('memory_limit')}"


def _precisions(tally: Tally) -> tuple[Floats, Floats]:
    """The precision and the alerts when each cell and all above it are flagged."""
    alerts = tally.flagged[:, :-1].sum(axis=0)
    return tally.flagged[EVENT, :-1] / alerts, alerts


class Area(RankingMeasure):
    def of(self, tally: Tally, max_fpr: float) -> tuple[float, CellInfluence]:
        return (value := area(tally)), area_influence(tally, value)

    def at_stake(self, value: float) -> float:
        return 0.0  # the skew of its own intervals already leaves that room

    def telling(self, tally: Tally, nonevents: float, max_fpr: float) -> float:
        return nonevents

    def classical(self, view: View) -> str | None:
        return design_of(view).auc_test if view.options.method == "delong" else None

    async def slack(self, view: View, subject: Subject) -> float:
        if not view.options.round_digits or await view.absent_class():
            return 0.0
        if by_folds(view):
            folds = (await folds_of(view)).values()
            return max(await gather_all(self.slack(each, subject) for each in folds))
        return pair_shares(await view.tally(subject.score)).tied / 2 * self.scale(1.0)[0]

    async def _unscaled(self, view: View, score: str, joint: Variance | None) -> Intervals:
        default = await super()._unscaled(view, score, joint)
        if view.options.method == "pseudo-event" or (found := default(view.level)).level is None:
            return default
        if found.se == 0:
            totals = await view.totals()
            cause = "perfect separation" if found.value in (0, 1) else "no variation in ranking"
            reason = (
                f"{cause} of {totals.events.rows:,} + {totals.nonevents.rows:,} scores gives this "
                "method no interval; the default method has one"
            )
            return at_any_level(Estimate(found.value, se=0.0, reason=reason))
        if name := self.classical(view):
            return lambda level: wald(found.value, found.se**2, level, bounds=(0, 1), method=name)
        return await _bootstrap(view, score, found)


@shared
async def _bootstrap(view: View, score: str, found: Estimate) -> Intervals:
    design, tally = design_of(view), await view.tally(score)
    wanted, seed = view.options.resamples or DEFAULT_RESAMPLES, view.options.seed
    drawn = measure_draws(areas, await design.resampler(tally), len(tally), wanted, view.options)
    if len(drawn) < 2 or np.ptp(drawn) < 1e-12:
        return at_any_level(
            Estimate(found.value, se=found.se, reason="the bootstrap draws do not vary")
        )
    kind = f"{design.unit_name} bootstrap".removeprefix("row ")
    lacking = wanted - len(drawn)
    named = replace(
        found,
        method=f"{kind} percentile, {wanted} draws, seed {seed}",
        reason=f"{lacking:,} draws lacked a class and were left out" if lacking else None,
    )

    def at(level: float) -> Estimate:
        seen = min(level, max(1 - 2 / len(drawn), 0.5))  # the draws show no farther tail
        low, high = np.quantile(drawn, [(1 - seen) / 2, (1 + seen) / 2]).tolist()
        return within(at_any_level(replace(named, low=low, high=high, level=seen))(level), (0, 1))

    return at
