"""Measures of probabilities: observed over expected, and the mean losses."""

import math
from dataclasses import dataclass, replace

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.core.wording import plural
from scorecheck.design import design_of
from scorecheck.design.influence import Influence, Probability, Total
from scorecheck.design.intervals import NO_VARIATION, critical_value, gamma_interval
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View, shared
from scorecheck.measures.band_range import BandRange, BandsUnderDesign, under_design
from scorecheck.measures.band_sums import Banding, BandSums, SumBands
from scorecheck.measures.losses import LossInfluence, LossSums, SumLosses
from scorecheck.measures.measure import Linearization, Measure, Subject
from scorecheck.reduce.axis import to_probability
from scorecheck.reduce.rows import Rows

_PSEUDO_ERRORS = 0.5  # as in a mid-p limit for a count


async def banded(view: View, score: str, edges: tuple[float, ...]) -> BandsUnderDesign:
    summing = SumBands(Banding(score, edges, view.axis(score)))

    async def summed() -> BandSums:
        return summing.sums(await view.run_unshared(summing), view.unit)

    async def kept() -> BandSums:
        return await view.once((BandSums, summing), summed)

    sums, finish = await gather(kept(), under_design(view, summing.banding))
    return finish(sums)


@shared
async def in_total(view: View, score: str) -> BandRange:
    return (await banded(view, score, (0.0, 1.0))).whole


def not_probability(view: View, score: str) -> str | None:
    reason = view.axis(score).not_probability
    return reason and f"{score!r} is not a probability: {reason}"


@dataclass(frozen=True)
class _RatioInfluence(Influence):
    score: str
    ratio: float
    expected: float
    outcome: Influence

    @property
    def of_all(self) -> bool:
        return self.outcome.of_all

    def of(self, rows: Rows) -> Floats:
        predicted = self.ratio * rows.probability(self.score)
        residuals: Floats = (self.outcome.of(rows) - predicted) / self.expected
        return residuals


class ObservedOverExpected(Measure):
    """O / E = Σwy / Σwp, with influence (y - p O/E) / Σwp."""

    async def linearize(self, view: View, subject: Subject) -> Linearization | str:
        if reason := not_probability(view, score := subject.score):
            return reason
        totals, expected, outcome = await gather(
            view.totals(),
            view.everyone.run(Total(Probability(score))),
            design_of(view).outcome(through_curve=True),
        )
        if not totals.events.sum_w < 1e100 * expected:
            return "next to no event is expected"
        value = totals.events.sum_w / expected
        return Linearization(
            value, lambda mean: _RatioInfluence(score, mean, expected, outcome), expected
        )

    async def interval(self, view: View, subject: Subject) -> Estimate:
        if reason := view.axis(subject.score).not_probability:
            return undefined(reason)
        return (await in_total(view, subject.score)).ratio()


class MeanLoss(Measure):
    def summing(self, view: View, score: str) -> SumLosses:
        return SumLosses(score, self.key, view.options.clip if self.key == "log_loss" else None)

    async def sums(self, view: View, score: str) -> tuple[LossSums, float]:
        """The sums of the losses, and their mean."""
        sums, totals = await gather(view.run(self.summing(view, score)), view.totals())
        return sums, sums.mean(totals.sum_w)

    async def linearize(self, view: View, subject: Subject) -> Linearization | str:
        if reason := not_probability(view, subject.score):
            return reason
        sums, value = await self.sums(view, subject.score)
        if math.isinf(value):
            return "a log loss is infinite: an outcome was predicted with false certainty"
        sum_w, weights = (await view.totals()).sum_w, await design_of(view).weights()

        def about(mean: float) -> Influence:
            influence = LossInfluence(self.summing(view, subject.score), (mean, mean), 1 / sum_w)
            return influence.summed(sums, weights, view.unit)

        return Linearization(value, about, sum_w)

    async def interval(self, view: View, subject: Subject) -> Estimate:
        if not isinstance(found := await self.linearize(view, subject), str):
            key = MeanLoss, self.summing(view, subject.score)  # a comparison asks again
            variance = await view.once(key, lambda: design_of(view).variance(found.influence))
            return await self.around(view, found.value, variance)
        if not_probability(view, subject.score):
            return undefined(found)
        sums, mean = await self.sums(view, subject.score)
        if sums.first_infinite is None and not view.options.case:
            sums = await view.run(replace(self.summing(view, subject.score), placed=True))
        wrong = f"{plural(sums.infinite_rows, 'row')} had a probability of 0 for what happened"
        place = f", the first at {sums.first_infinite}" if sums.first_infinite else ""
        return Estimate(mean, reason=wrong + place)

    async def around(self, view: View, mean: float, found: Variance) -> Estimate:
        """A gamma interval for a mean loss. A sample may hold none of the costly errors, so the
        upper limit allows for half a row of the rarer class whose probability was about 1 /
        rows."""
        if found.sandwich <= (1e-13 * mean) ** 2 or mean <= 0:
            return Estimate(mean, se=math.sqrt(found.sandwich), reason=NO_VARIATION)
        share, displaced = (await design_of(view).weights()).one_rare_row()
        worst = self.bounds[1] if self.bounds[1] < math.inf else math.log1p(1 / share)
        error = max(worst * share - mean * displaced, 0.0)
        limits = gamma_interval(mean, found.sandwich, found.df, view.level, error, _PSEUDO_ERRORS)
        method = limits.method and "gamma, with half a pseudo-error"
        return replace(limits, high=min(limits.high, self.bounds[1]), method=method)


class ScaledBrier(Measure):
    """1 - Brier / (r (1 - r)), where r is the event rate: the share of the base rate's Brier score
    that the probabilities remove."""

    async def linearize(self, view: View, subject: Subject) -> Linearization | str:
        if reason := not_probability(view, subject.score):
            return reason
        summing = SumLosses(subject.score, "brier", None)
        sums, totals, absent = await gather(view.run(summing), view.totals(), view.absent_class())
        if absent:
            return absent
        rates = totals.nonevents.sum_w / totals.sum_w, totals.event_rate
        base, weights = rates[0] * rates[1], await design_of(view).weights()

        def about(mean: float) -> Influence:
            # A row's own part in r (1 - r) is its squared distance from r.
            centers = (1 - mean) * rates[1] ** 2, (1 - mean) * rates[0] ** 2
            influence = LossInfluence(summing, centers, -1 / (base * totals.sum_w))
            return influence.summed(sums, weights, view.unit)

        return Linearization(1 - sums.mean(totals.sum_w) / base, about, base * totals.sum_w)

    async def interval(self, view: View, subject: Subject) -> Estimate:
        """Student's, moved out by half a row of the rarer class at the worst and best score."""
        design, axis = design_of(view), view.axis(subject.score)
        if isinstance(found := await self.linearize(view, subject), str):
            return undefined(found)
        variance = await design.variance(found.influence)
        if min(variance.class_units) < 2:
            reason = f"an interval needs at least 2 {design.unit_name}s of each class"
            return Estimate(found.value, reason=reason)
        totals, (share, _) = await view.totals(), (await design.weights()).one_rare_row()
        outcome, rate = totals.event_rate <= 0.5 + 1e-9, totals.event_rate
        chances = to_probability(totals.extremes[subject.score][[0, -1]], axis.scale)
        gains = (1 - found.value) * (outcome - rate) ** 2 - (outcome - chances) ** 2
        steps = gains * share / (rate * (1 - rate))
        student, limits = critical_value(view.level, variance.df), []
        for sign, step in ((-1, min(*steps, 0.0)), (1, max(*steps, 0.0))):
            half_width = student * math.sqrt(variance.sandwich + _PSEUDO_ERRORS * step**2)
            limits.append(float(found.value + _PSEUDO_ERRORS * step + sign * half_width))
        se, method = math.sqrt(variance.sandwich), "influence, with half a pseudo-event"
        return Estimate(found.value, limits[0], limits[1], se, view.level, method)
