"""The out-of-time test: decide on the earlier rows, and judge on the later."""

import math
from dataclasses import replace

import numpy as np

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.design.inversion import at_any_level, inverted_p
from scorecheck.engine.planner import gather, gather_by, given
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.measures.catalogue import AUC, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Measure, Subject, estimate
from scorecheck.measures.parts import across
from scorecheck.questions.alerts import leading_rule, matrix_in, verified_in
from scorecheck.questions.budgets.rules import AlertRule, at_the_share, rows_per_budget
from scorecheck.questions.periods.checks import Compared, check_rules, demands, why_unmet
from scorecheck.questions.periods.score_drift import compare_scores
from scorecheck.questions.periods.shape import OutOfTime, SplitSide, Thresholds
from scorecheck.questions.recalibration import judging
from scorecheck.questions.recalibration.cross_fit import fit
from scorecheck.questions.recalibration.shape import Judgment
from scorecheck.questions.thresholds.choice import choose
from scorecheck.questions.thresholds.confusion import confusion, cost_per_row, total_cost
from scorecheck.reduce.partitions import ByMoment, ByPeriod, ListParts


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
    (earlier, later), calibrated, (_, moved), (*_, difference), checked = await gather(
        gather(_side(before, before, score), _side(before, after, score)),
        _recalibrate(before, after, score),
        compare_scores(before, {"after": after}, score),
        _compared(before, after, AUC, Subject(score)),
        threshold_checks(before, after, score),
    )
    choice, first = await choose(before, score), await _first_rule(before, score)
    chosen = *(first or AlertRule(choice.rule, choice.threshold)), checked.reason
    p_value = inverted_p(at_any_level(difference), view.level) if difference.level else 1.0
    share = Share(view.level).among(len(view.scores))
    change = difference, difference.high < 0 and share.rejects(p_value), share.adjusted(p_value)
    held = checked.verdict, checked.checks
    return OutOfTime(*chosen, earlier, later, *change, moved["after"], *calibrated, *held)


async def _first_rule(before: View, score: str) -> AlertRule | None:
    unmet = why_unmet(before.options, await choose(before, score))
    return None if unmet else await leading_rule(before, score)


async def _side(before: View, judged: View, score: str) -> SplitSide:
    area, ratio, rule = await gather(
        estimate(judged, AUC, Subject(score)),
        estimate(judged, OBSERVED_OVER_EXPECTED, Subject(score)),
        _first_rule(before, score),
    )
    if rule is None:
        return SplitSide(area, ratio)
    matrix, verified = await gather(
        matrix_in(judged, score, rule), verified_in(judged, score, rule)
    )
    priced = judged.options.has_costs
    flagged, cost, per_row = await gather(
        confusion(judged, matrix, rule.threshold, rule.name),
        total_cost(judged, matrix) if priced else given(None),
        cost_per_row(judged, matrix) if priced else given(None),
    )
    return SplitSide(area, ratio, flagged, verified, cost, per_row[0] if per_row else None)


async def threshold_checks(before: View, after: View, score: str) -> Thresholds:
    choice, earlier, later = await gather(choose(before, score), before.totals(), after.totals())

    async def one(rule: AlertRule, key: str) -> Compared:
        first = before
        if rule.name == "top" and await _share_a_budget(before, after):
            first = await at_the_share(before, await rows_per_budget(after))
        return await _compared(first, after, rule.measure(key), Subject(score, rule.threshold))

    found = await gather_by({e: one(*e) for e in demands(before.options, choice, earlier.sum_w)})
    unverified = earlier.unverified + later.unverified > 0
    return check_rules(after, choice, earlier.sum_w, found, unverified=unverified)


async def _compared(before: View, after: View, measure: Measure, subject: Subject) -> Compared:
    async def difference() -> Estimate | None:
        found = await across({"before": before, "after": after}, measure, subject)
        return (await found.estimated()).difference(after, 1, 0) if len(found.views) == 2 else None

    earlier, later, gap = await gather(
        estimate(before, measure, subject), estimate(after, measure, subject), difference()
    )
    lacking = earlier if math.isnan(earlier.value) else later
    return earlier, later, gap or undefined(str(lacking.reason))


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
