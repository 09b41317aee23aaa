"""The out-of-time test: decide on the earlier rows, and judge on the later."""

import math
from dataclasses import replace

import numpy as np

from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate, undefined
from scorecheck.core.growth import growth_until
from scorecheck.design.inversion import at_any_level, inverted_p
from scorecheck.engine.planner import gather, gather_by, given
from scorecheck.engine.view import View
from scorecheck.errors import InputError, spell_option
from scorecheck.measures.catalogue import AUC, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Measure, Subject, estimate
from scorecheck.measures.parts import across
from scorecheck.questions.budgets.scaling import at_the_share, rows_per_budget
from scorecheck.questions.periods.checks import Compared, check_rules, demands, why_unmet
from scorecheck.questions.periods.score_drift import compare_scores
from scorecheck.questions.periods.shape import (
    LARGE_FALL,
    OutOfTime,
    SplitPolicy,
    SplitSide,
    Thresholds,
)
from scorecheck.questions.policies.counting import cost_of, matrix_of, verified_share
from scorecheck.questions.policies.followed import Followed, followed, leading
from scorecheck.questions.recalibration import judging
from scorecheck.questions.recalibration.cross_fit import fit
from scorecheck.questions.recalibration.shape import Judgment
from scorecheck.questions.thresholds.choice import choose
from scorecheck.questions.thresholds.confusion import confusion, cost_per_row
from scorecheck.questions.thresholds.shape import Rule, is_shown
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
    (chosen, both, tested), calibrated, (_, moved), (*_, difference), checked = await gather(
        _under_policies(before, after, score),
        _recalibrate(before, after, score),
        compare_scores(before, {"after": after}, score),
        _compared(before, after, AUC, Subject(score)),
        threshold_checks(before, after, score),
    )
    p_value = inverted_p(at_any_level(difference), view.level) if difference.level else 1.0
    share = Share(view.level).among(len(view.scores))
    change = difference, difference.high < 0 and share.rejects(p_value), share.adjusted(p_value)
    first, (earlier, later) = (*chosen, checked.reason), both
    held = checked.verdict, checked.checks, tested
    room = max(LARGE_FALL + difference.value, -difference.value)  # to rule a fall out, or show it
    doubt = (difference.high - difference.low) / 2
    growth = growth_until(doubt, room, view.level, earlier.auc.se, later.auc.se)
    return OutOfTime(
        *first, earlier, later, *change, moved["after"], *calibrated, *held, auc_growth=growth
    )


async def _under_policies(
    before: View, after: View, score: str
) -> tuple[tuple[Rule, float | None], tuple[SplitSide, SplitSide], SplitPolicy | None]:
    """The first rule with both sides under it, and the same for the one that the report tests."""
    choice, rules = await gather(choose(before, score), followed(before, score, earlier=True))
    first = None if why_unmet(choice, rules) else rules[0]
    tested = leading(before.options, [e for e in rules if is_shown(before.options, e.rule)])
    both = await gather_by(
        {
            each: gather(_side(before, score, each), _side(after, score, each))
            for each in dict.fromkeys([first, tested])
        }
    )
    named = first.name if first else (choice.rule, choice.threshold)
    if tested is None:
        return named, both[first], None
    policy = SplitPolicy(tested.rule, tested.policy.kind, tested.threshold, *both[tested])
    return named, both[first], policy


async def _side(judged: View, score: str, rule: Followed | None) -> SplitSide:
    area, ratio = await gather(
        estimate(judged, AUC, Subject(score)),
        estimate(judged, OBSERVED_OVER_EXPECTED, Subject(score)),
    )
    if rule is None:
        return SplitSide(area, ratio)
    matrix, verified = await gather(
        matrix_of(judged, rule.policy), verified_share(judged, rule.policy)
    )
    priced = judged.options.has_costs
    flagged, cost, per_row = await gather(
        confusion(judged, matrix, rule.threshold, rule.rule),
        cost_of(judged, rule.policy),
        cost_per_row(judged, matrix) if priced else given(None),
    )
    return SplitSide(area, ratio, flagged, verified, cost, per_row[0] if per_row else None)


async def threshold_checks(before: View, after: View, score: str) -> Thresholds:
    choice, rules, earlier, later = await gather(
        choose(before, score),
        followed(before, score, earlier=True),
        before.totals(),
        after.totals(),
    )

    async def one(rule: Followed, key: str) -> Compared:
        first, policy = before, rule.policy
        if policy.kind == "budget":
            old, new = (e.with_options(top=policy.top, per=policy.per) for e in (before, after))
            if await _share_a_budget(old, new):
                first = await at_the_share(old, await rows_per_budget(new))
        return await _compared(first, after, rule.measure(key), Subject(score, rule.threshold))

    found = await gather_by({e: one(*e) for e in demands(before.options, rules, earlier.sum_w)})
    unverified = earlier.unverified + later.unverified > 0
    reason = why_unmet(choice, rules)
    return check_rules(after, rules, reason, earlier.sum_w, found, unverified=unverified)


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
