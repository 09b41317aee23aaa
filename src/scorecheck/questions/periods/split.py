"""The out-of-time test: decide on the earlier rows, and judge on the later."""

from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design.inversion import at_any_level, inverted_p
from scorecheck.engine.planner import gather, gather_all, given
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.measures.across import across
from scorecheck.measures.catalogue import AUC, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Measure, Subject, estimate
from scorecheck.questions.budgets.catch import budget
from scorecheck.questions.budgets.rules import AlertRule, at_the_share, rows_per_budget, rules_of
from scorecheck.questions.periods.checks import Check, Held, check, demands, overall
from scorecheck.questions.periods.score_drift import compare_scores
from scorecheck.questions.periods.stability import Stability
from scorecheck.questions.recalibration import judging
from scorecheck.questions.recalibration.cross_fit import fit
from scorecheck.questions.recalibration.shape import Judgment
from scorecheck.questions.thresholds.choice import choose
from scorecheck.questions.thresholds.confusion import confusion, cost_per_row, total_cost
from scorecheck.questions.thresholds.shape import Confusion
from scorecheck.questions.verification.selective import verified_share_at
from scorecheck.reduce.partitions import ByMoment, ByPeriod, ListParts


@dataclass(frozen=True)
class SplitSide:
    """The rows on one side of the date. ``confusion`` and the costs are under the first rule."""

    auc: Estimate
    observed_over_expected: Estimate
    confusion: Confusion | None = None
    verified_share: float | None = None
    cost: Estimate | None = None
    cost_per_row: Estimate | None = None


@dataclass(frozen=True)
class OutOfTime:
    """A threshold and a calibrator from the earlier rows, and how they fare on the later.

    Where either could not be had, its ``_reason`` says why. ``auc_difference`` is after minus
    before. Within ``recalibration``, before and after mean without and with the calibrator.
    ``checks`` cover every threshold, limit and budget that was asked for. ``threshold_verdict`` is
    "failed" if any of them failed, "held" if all held, and otherwise "cannot_tell".
    """

    rule: str
    threshold: float | None
    threshold_reason: str | None
    before: SplitSide
    after: SplitSide
    auc_difference: Estimate
    auc_fell: bool  # beyond chance, allowing for the number of scores
    auc_p_value: float  # likewise
    psi: Stability
    calibrator: dict[str, object] | None
    calibrator_reason: str | None
    recalibration: Judgment | None
    threshold_verdict: Held
    checks: list[Check]


async def sides(view: View) -> tuple[View, View]:
    split = view.options.split
    if split is None:
        raise InputError(f"An out-of-time test needs a date: {spell_option('split')}.")
    moment, everyone = ByMoment(np.datetime64(view.options.split_time, "us")), view.everyone
    parts, held, totals = await gather(
        view.parts(moment), everyone.parts(moment), everyone.totals()
    )
    for side in held.keys() - parts.keys():
        raise InputError(
            f"No row {side} {spell_option('split', split)} reaches "
            f"{spell_option('horizon', view.options.horizon)}. Move the date or the horizon."
        )
    if len(parts) < 2:
        first, last = (str(each)[:10] for each in (totals.first_time, totals.last_time))
        side = "before" if "after" in parts else "after"
        rows = "rows with complete labels" if view.segment else "rows"
        raise InputError(
            f"{spell_option('split', split)} leaves no rows {side} it: the {rows} run from "
            f"{first} to {last}. Choose a date between them."
        )
    return parts["before"], parts["after"]


async def out_of_time(view: View, score: str) -> OutOfTime:
    before, after = await sides(view)
    (earlier, later), calibrated, (_, moved), difference, checks = await gather(
        gather(_side(before, before, score), _side(before, after, score)),
        _recalibrate(before, after, score),
        compare_scores(before, {"after": after}, score),
        _difference(before, after, AUC, Subject(score)),
        threshold_checks(before, after, score),
    )
    choice, first = await choose(before, score), await _first_rule(before, score)
    rule, threshold = first or AlertRule(choice.rule, choice.threshold)
    chosen = (rule, threshold, None if first else choice.reason)
    p_value = inverted_p(at_any_level(difference), view.level) if difference.level else 1.0
    share = Share(view.level).among(len(view.scores))
    change = difference, difference.high < 0 and share.rejects(p_value), share.adjusted(p_value)
    verdict = overall(checks)
    if verdict == "held" and first is None:
        verdict = "cannot_tell"
    psi = moved["after"]
    return OutOfTime(*chosen, earlier, later, *change, psi, *calibrated, verdict, checks)


async def _first_rule(before: View, score: str) -> AlertRule | None:
    """None where no threshold meets the demands: another rule must not stand in for it."""
    choice = await choose(before, score)
    unmet = choice.reason and choice.rule != "youden"
    return None if unmet else next(iter(rules_of(before.options, choice)), None)


async def _side(before: View, judged: View, score: str) -> SplitSide:
    area, ratio, rule = await gather(
        estimate(judged, AUC, Subject(score)),
        estimate(judged, OBSERVED_OVER_EXPECTED, Subject(score)),
        _first_rule(before, score),
    )
    if rule is None:
        return SplitSide(area, ratio)
    matrix, verified = await gather(rule.matrix(judged, score), _verified(judged, score, rule))
    priced = judged.options.has_costs
    flagged, cost, per_row = await gather(
        confusion(judged, matrix, rule.threshold, rule.name),
        total_cost(judged, matrix) if priced else given(None),
        cost_per_row(judged, matrix) if priced else given(None),
    )
    return SplitSide(area, ratio, flagged, verified, cost, per_row[0] if per_row else None)


async def _verified(view: View, score: str, rule: AlertRule) -> float | None:
    if rule.name == "top":
        return (await budget(view, score)).verified_share
    return await verified_share_at(view, score, rule.threshold)


async def threshold_checks(before: View, after: View, score: str) -> list[Check]:
    choice, earlier, later = await gather(choose(before, score), before.totals(), after.totals())
    asked = [
        (rule, *demand)
        for rule in rules_of(before.options, choice)
        for demand in demands(before.options, rule.name, earlier.sum_w).items()
    ]

    async def one(rule: AlertRule, key: str, limit: float | None) -> Check:
        first = before
        if rule.name == "top" and await _share_a_budget(before, after):
            first = await at_the_share(before, await rows_per_budget(after))
        measure, subject = rule.measure(key), Subject(score, rule.threshold)
        found = await gather(
            estimate(first, measure, subject),
            estimate(after, measure, subject),
            _difference(first, after, measure, subject),
        )
        share = Share(after.level).among(len(after.scores), len(asked))
        unverified = earlier.unverified + later.unverified > 0
        return check(*rule, key, limit, found, share, unverified=unverified)

    return await gather_all(one(*each) for each in asked)


async def _share_a_budget(before: View, after: View) -> bool:
    """Whether the split lies inside a budget's period, whose two pieces would each get it whole."""
    if not (per := before.options.per):
        return True
    periods = ListParts(ByPeriod(per), before.options.most_periods)
    earlier, later = await gather(before.everyone.run(periods), after.everyone.run(periods))
    return not earlier.isdisjoint(later)


async def _recalibrate(
    before: View, after: View, score: str
) -> tuple[dict[str, object] | None, str | None, Judgment | None]:
    fitted = await fit(before, score)
    if isinstance(fitted, str):
        return None, fitted, None
    judged = await judging.judge(after, score, fitted)
    if any(each.unverified for each in await gather(before.totals(), after.totals())):
        judged = replace(judged, verdict="cannot_tell")  # it may only have learned who was checked
    return {"method": fitted.method, **fitted.parameters}, None, judged


async def _difference(before: View, after: View, measure: Measure, subject: Subject) -> Estimate:
    found = await across({"before": before, "after": after}, measure, subject)
    if len(found.parts) < 2:
        lacking = after if "before" in found.parts else before
        return undefined(str((await estimate(lacking, measure, subject)).reason))
    return (await found.differences("before"))["after"]
