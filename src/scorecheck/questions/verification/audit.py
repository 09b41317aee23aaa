"""The events that nobody detected, and true recall: from a random audit, or else assumed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate, rescaled, undefined
from scorecheck.design import design_of
from scorecheck.design.influence import Influence
from scorecheck.design.intervals import critical_value, crossing, mover
from scorecheck.design.proportions import exact_limits
from scorecheck.design.unseen import Weights
from scorecheck.engine.planner import gather, gather_by
from scorecheck.engine.view import View, shared
from scorecheck.errors import InputError, spell_option
from scorecheck.measures.odds import without_rounding
from scorecheck.questions.budgets.contents import budget_rule, contents
from scorecheck.questions.verification.shape import Assumption, Audit, ZoneAudit
from scorecheck.reduce.partitions import ByZone
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT
from scorecheck.reduce.totals import ClassTotal, class_total, merge_totals

DETECTION_RATES = (1.0, 0.75, 0.5, 0.25, 0.1)
_NO_AUDIT = "nothing that was audited has a label"
_NOT_SAMPLED = "not sampled"


@dataclass(frozen=True)
class AuditedEvents(Influence):
    def of(self, rows: Rows) -> Floats:
        assert rows.audited is not None
        return (rows.audited & rows.event).astype(np.float64)


@dataclass(frozen=True)
class Sampling:
    """How an audit saw events: each with the chance ``rate``, in clusters of this size."""

    rate: float
    weight: float = 1.0  # the population that one audited event stands for
    design_effect: float = 1.0  # the audited events that share a cluster
    exact: bool = True
    heavier: float = 1.0  # how many times that weight the events that it lacks may have
    rate_error: float = 0.0  # relative, where the rate is estimated from weighted rows

    def total(self, confirmed: float, unverified: float, level: float) -> Estimate:
        """The events in a pool of rows, of which the audit confirmed some.

        If the pool holds M events, the audit finds Binomial(M, rate) of them. The limits are the
        least and the greatest M under which its find is not in a tail.
        """
        value = confirmed / self.rate
        low = self._limits(confirmed, self.weight, level)[0]
        high = self._limits(confirmed, self.weight * self.heavier, level)[1]
        if confirmed and self.rate_error:
            blur = critical_value(level) * self.rate_error
            low = value / math.exp(math.hypot(math.log(value / low), blur))
            high = value * math.exp(math.hypot(math.log(high / value), blur))
        variance = confirmed * self.weight * self.design_effect * (1 - self._chance(self.weight))
        se = math.hypot(math.sqrt(variance) / self.rate, value * self.rate_error)
        value, low, high = (
            min(max(each, confirmed), confirmed + unverified) for each in (value, low, high)
        )
        method = "exact binomial" if self.exact else "binomial, effective sample size"
        return Estimate(value, min(low, value), max(high, value), se, level, method)

    def _chance(self, weight: float) -> float:
        return self.rate / max(weight, 1.0)

    def _limits(self, confirmed: float, weight: float, level: float) -> tuple[float, float]:
        effective_weight, chance = weight * self.design_effect, self._chance(weight)
        low, high = binomial_size_limits(
            confirmed / effective_weight, chance, level, whole=self.exact
        )
        return low * effective_weight * (chance / self.rate), high * effective_weight * (
            chance / self.rate
        )


def binomial_size_limits(
    seen: float, chance: float, level: float, *, whole: bool
) -> tuple[float, float]:
    """Confidence limits for the number of trials behind ``seen`` successes."""
    from scipy.special import betainc

    if chance >= 1:
        return seen, seen
    tail = (1 - level) / 2
    low = seen
    if seen > 0:
        low = _crossing(lambda size: betainc(seen, size - seen + 1, chance) > tail, seen)
    high = _crossing(lambda size: betainc(seen + 1, size - seen, chance) >= 1 - tail, seen + 1e-9)
    return (math.ceil(low), math.floor(high)) if whole else (low, high)


def _crossing(holds: Callable[[float], bool], least: float) -> float:
    """The least number from which a condition holds."""
    if holds(least):
        return least
    low, high = least, 2 * least + 1
    while not holds(high):
        low, high = high, 2 * high
    return crossing(holds, low, high)


def true_recall(caught: Estimate, missed: Estimate) -> Estimate:
    """caught / (caught + missed), with the limits of both set against each other."""
    if caught.value + missed.value == 0:
        return undefined("there are no events")

    def share(hits: float, misses: float) -> float:
        return hits / (hits + misses) if misses else 1.0

    low = share(caught.low, missed.high)
    high = share(caught.high, missed.low)
    value = share(caught.value, missed.value)
    return Estimate(value, low, high, level=missed.level, method=missed.method)


def assumptions(recorded: float, unverified: float) -> list[Assumption]:
    """Rates that would need more events than there are unverified rows are left out."""
    totals = {rate: recorded / rate for rate in DETECTION_RATES}
    return [
        Assumption(
            detection_rate=rate,
            events=total,
            missed=total - recorded,
            unverified_hit_rate=(total - recorded) / unverified,
        )
        for rate, total in totals.items()
        if recorded and total - recorded <= unverified
    ]


@shared
async def audit(view: View) -> Audit:
    if view.options.audit is None:
        raise InputError(
            f"Missed events can be estimated only from a random audit: {spell_option('audit')}."
        )
    audited, totals, sampling = await gather(view.run(_SumAudit()), view.totals(), _sampling(view))
    cleared, confirmed, still_open = (design_of(view).amount(each.sum_w) for each in audited)
    rows = cleared + confirmed
    detected = design_of(view).amount(max(totals.events.sum_w - confirmed, 0))
    if sampling is None:
        unknown = undefined(_NO_AUDIT)
        return Audit(rows, still_open, math.nan, confirmed, detected, unknown, unknown)
    missed = sampling.total(confirmed, _room(view, totals.unverified, totals.sum_w), view.level)
    if await is_stratified(view):
        missed = _missed_in_all(await strata(view))
    recall = (
        missed if missed.reason else true_recall(Estimate(detected, detected, detected), missed)
    )
    return Audit(rows, still_open, sampling.rate, confirmed, detected, missed, recall)


def by_zone(view: View, score: str) -> ByZone:
    return ByZone(score, tuple(view.options.zones), view.axis(score))


async def audited_zones(view: View) -> dict[str, View]:
    """The zones of the first score that hold rows, each as an audit of its own."""
    return await view.with_options(zones=()).parts(by_zone(view, view.scores[0]))


@shared
async def strata(view: View) -> list[ZoneAudit]:
    found = await gather_by({name: _stratum(e) for name, e in (await audited_zones(view)).items()})
    empty = ZoneAudit("verified", 0, 0, 0, 0, undefined("this zone is empty"))
    return [found.get(name, empty) for name in by_zone(view, view.scores[0]).names]


async def is_stratified(view: View) -> bool:
    """Whether the chance of being audited may differ between zones. A stated rate says not."""
    options = view.options
    if not (options.audit and options.zones) or options.audit_rate:
        return False
    return sum(each.status != "verified" for each in await strata(view)) > 1


async def _stratum(view: View) -> ZoneAudit:
    found, sampling, totals = await gather(audit(view), _sampling(view), view.totals())
    marked, amount = view.options.unlabeled == "negative", design_of(view).amount
    pool = amount(found.rows + totals.unverified) if marked else math.nan
    counts = pool, found.rows, found.open, found.confirmed
    if sampling is None:
        if pool == 0:
            return ZoneAudit("verified", *counts, undefined("everything is verified"))
        return ZoneAudit("not_sampled", *counts, undefined(_NOT_SAMPLED))
    rate = found.confirmed / found.rows
    rows = found.rows / (sampling.weight * sampling.heavier * sampling.design_effect)
    limit = exact_limits(rate, rows, 2 * view.level - 1)[1]
    if marked:  # a zone that was nearly all audited has little room left
        limit = min(limit, (found.confirmed + totals.unverified) / pool)
    return ZoneAudit("sampled", *counts, found.missed, rate, max(limit, rate))


def _missed_in_all(zones: Sequence[ZoneAudit]) -> Estimate:
    if any(each.status == "not_sampled" for each in zones):
        return undefined(f"a zone with unverified outcomes was {_NOT_SAMPLED}")
    parts = [each.missed for each in zones if each.status == "sampled"]
    value = sum(each.value for each in parts)
    limits = mover(value, [e.value - e.low for e in parts], [e.high - e.value for e in parts])
    se = math.hypot(*(each.se for each in parts))
    return Estimate(value, *limits, se, parts[0].level, "MOVER over the zones")


async def audited_recall(view: View, score: str) -> Estimate:
    """The share of all events, undetected ones included, that the budget's queue holds."""
    held, sampling = await gather(contents(view, budget_rule(view, score)), _sampling(view))
    if sampling is None:
        return undefined(_NO_AUDIT)
    if await is_stratified(view):
        return undefined("the audit was drawn by zone, and the queue cuts across the zones")

    def events(part: np.ndarray) -> Estimate:
        confirmed, recorded = (float(each[EVENT] @ part) for each in (held.audited, held.sum_w))
        unverified, sum_w = (float((each @ part).sum()) for each in (held.unverified, held.sum_w))
        pool = sampling.total(confirmed, _room(view, unverified, sum_w - recorded), view.level)
        return rescaled(pool, 1.0, recorded - confirmed)

    return true_recall(events(held.queue.chances), events(1 - held.queue.chances))


async def audited_sum_w(view: View) -> float:
    return sum(e.sum_w for e in (await view.run(_SumAudit()))[:2]) if view.options.audit else 0.0


def _room(view: View, unverified: float, sum_w: float) -> float:
    """The most events that could be hidden. Where unverified rows were recorded as 0, any may."""
    return unverified if view.options.unlabeled == "negative" else sum_w


@shared
async def _sampling(view: View) -> Sampling | None:
    design = design_of(view)
    (*classes, still_open), totals, design_effect = await gather(
        view.run(_SumAudit()), view.totals(), design.design_effect(AuditedEvents())
    )
    audited = Weights.of(classes, 1.0, design.unweighted, False)
    rows, square, _ = np.sum(audited.classes, axis=0).tolist()
    if not rows:
        return None
    stated = view.options.audit_rate
    rate = rows / (rows + totals.unverified)
    if stated is not None:
        rate = stated * rows / (rows + still_open.sum_w)
    weight = audited.classes[EVENT].typical or square / rows
    sampling = Sampling(rate, weight, design_effect, exact=design.unweighted and design_effect == 1)
    if audited.unweighted:
        return sampling
    # Allow for heavy events that the audit happened to miss, and for a rate that is estimated.
    if confirmed := audited.classes[EVENT].square:
        raised = audited.across_classes(audited.classes)[EVENT].square
        sampling = replace(sampling, heavier=raised / confirmed)
    if stated is None:
        excess = max(without_rounding(square - rows * min(audited.lightest), square), 0)
        sampling = replace(sampling, rate_error=math.sqrt(excess) / rows * (1 - rate))
    return sampling


@dataclass(frozen=True)
class _SumAudit(Pass[list[ClassTotal]]):
    """The audited rows: labeled as non-events, labeled as events, and without a label."""

    def run(self, rows: Rows) -> list[ClassTotal]:
        assert rows.audited is not None
        rows = rows.take(np.flatnonzero(rows.audited))
        is_open = np.zeros(len(rows), bool) if rows.unverified is None else rows.unverified
        return [class_total(rows, each) for each in (~(rows.event | is_open), rows.event, is_open)]

    def merge(self, parts: Sequence[list[ClassTotal]]) -> list[ClassTotal]:
        return [merge_totals(each) for each in zip(*parts, strict=True)]
