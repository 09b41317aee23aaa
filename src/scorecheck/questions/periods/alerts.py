"""The periods of the data, and those of them that can be judged."""

from dataclasses import dataclass

from scorecheck.core.estimate import Estimate
from scorecheck.design.counts import Matrix
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import EVENT_RATE, PRECISION, RECALL
from scorecheck.measures.measure import Subject
from scorecheck.questions.budgets.catch import budget
from scorecheck.questions.budgets.rules import AlertRule, rules_of
from scorecheck.questions.periods.maturity import maturity, period_length
from scorecheck.questions.thresholds.choice import choose
from scorecheck.questions.verification.selective import verified_share_at
from scorecheck.reduce.partitions import ByPeriod


@dataclass(frozen=True)
class Alerts:
    """What one rule flags in a period. A budget has no single ``threshold``."""

    rule: str
    threshold: float | None
    alerts: float
    caught: float
    precision: Estimate
    recall: Estimate
    verified_share: float | None


async def all_periods(whole: View) -> dict[str, View]:
    """Each period that holds rows, in time order; none unless periods were asked for."""
    period = period_length(whole.options)
    return await whole.parts(ByPeriod(period)) if period else {}


async def mature_periods(whole: View) -> dict[str, View]:
    parts, found = await gather(all_periods(whole), maturity(whole))
    return {name: each for name, each in parts.items() if not found or found.periods[name].mature}


async def event_rate(view: View) -> Estimate:
    return await EVENT_RATE.interval(view, Subject(view.scores[0]))


async def rules_in_force(judged: View, score: str) -> list[AlertRule]:
    """The budget, each given threshold, and the one chosen on all judged rows.

    A threshold chosen afresh in each period or group would hide how they differ, so none is.
    """
    rules = rules_of(judged.options, await choose(judged, score))
    return sorted(rules, key=lambda each: each.name not in ("top", "given"))


async def leading_rule(judged: View, score: str) -> AlertRule | None:
    """The one to use where only one can be: the chosen threshold, or the first that was given."""
    return next(iter(rules_of(judged.options, await choose(judged, score))), None)


async def alerts(judged: View, period: View, score: str) -> list[Alerts]:
    rules = await rules_in_force(judged, score)
    return await gather_all(alerts_under(period, score, each) for each in rules)


async def alerts_under(part: View, score: str, rule: AlertRule) -> Alerts:
    """A budget applies to the part in full."""
    if rule.name == "top":
        found = await budget(part, score)
        shares = (found.precision, found.recall, found.verified_share)
        return Alerts("top", None, found.alerts, found.caught.value, *shares)
    matrix, verified = await gather(
        rule.matrix(part, score), verified_share_at(part, score, rule.threshold)
    )
    return await alerts_in(part, matrix, rule, verified)


async def alerts_in(part: View, matrix: Matrix, rule: AlertRule, verified: float | None) -> Alerts:
    tp, fp = (each.sum_w * part.unit for each in matrix.parts[:2])
    if rule.name != "top":  # whose ties count in proportion
        tp, fp = map(matrix.tally.amount, (tp, fp))
    shares = await gather(PRECISION.of(part, matrix), RECALL.of(part, matrix))
    return Alerts(*rule, tp + fp, tp, *shares, verified)
