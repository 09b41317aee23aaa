"""Findings about labels that nobody verified."""

import math
from collections.abc import Iterator, Sequence

from scorecheck.core.answer import NextStep
from scorecheck.core.estimate import with_interval
from scorecheck.core.terms import Terms
from scorecheck.core.wording import count, percent, plural, threshold
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import AtThreshold
from scorecheck.questions.verification import shape
from scorecheck.questions.verification.shape import LabelCheck
from scorecheck.report.budgets.words import workload
from scorecheck.report.finding import Finding
from scorecheck.report.thresholds.rule import short, shown_thresholds
from scorecheck.report.verification.words import rule_name
from scorecheck.report.verification.worklist import worklist_advice

# A threshold rediscovers the old cutoff if it flags between these multiples of the old alerts.
# It can overshoot further than it can fall short, since the old cutoff may have moved over time.
_NEAR = (0.75, 1.5)
# A difference in verified share that is named even in a queue too short to rule out chance.
_EVIDENT = 0.2


def findings(summary: Summary) -> Iterator[Finding]:
    if not (verification := summary.verification):
        return
    if departure := verification.audit_not_random:
        zones = NextStep("If it was drawn zone by zone, give their edges in --zones.")
        message, then = (
            _not_random(departure, summary.terms),
            None if departure.within_zone else zones,
        )
        yield Finding("audit-not-random", "warning", None, message, step=then)
    for check in verification.checks:
        apart = abs(check.verified_share - check.baseline_verified_share)
        evident = apart >= _EVIDENT and check.top == summary.options.top
        if check.selective or evident or _withheld(summary, check.score):
            yield _selective(check, verification.worklist)
    for score, found in summary.scores.items():
        if found.verification and (stop := found.verification.stopped_at):
            yield from _rediscovered(score, stop, _tuned(summary, score), summary.terms.rows)


def _withheld(summary: Summary, score: str) -> bool:
    """Whether unverified alerts set aside a difference that is beyond chance."""
    return any(
        each.measure == "top"
        and each.score == score
        and each.reason
        and each.p_value < 1 - (each.difference.level or 1)
        for each in summary.comparisons
    )


def _not_random(found: shape.Departure, terms: Terms) -> str:
    where = f"{'at or ' if found.inclusive else ''}{found.side} {threshold(found.threshold)}"
    return (
        f"The audit{' of a zone' if found.within_zone else ''} is no random sample: "
        f"{found.score} is {where} in "
        f"{percent(found.audited_share)} of its {terms.rows}, but in {percent(found.pool_share)} "
        f"of the {terms.rows} that it stands for. So the missed events and the true {terms.recall} "
        f"that it gives may be far off. Mark only the {terms.rows} that were drawn at random, each "
        "with the same chance."
    )


def _selective(check: LabelCheck, plan: shape.WorklistPlan | None) -> Finding:
    advice = "Other measures are still biased toward the model whose alerts were verified."
    if grave := check.tipping_point.plausible:
        advice = worklist_advice(plan) if plan else "To settle it, investigate a sample of them."
    top, theirs = f"Of the top {workload(check)}", percent(check.baseline_verified_share)
    ours, baseline = percent(check.verified_share), check.baseline
    could = "could overturn" if grave else "can hardly overturn"
    return Finding(
        "selective-labels",
        "critical" if grave else "warning",
        check.score,
        f"{top}, {ours} are verified for {check.score} and {theirs} for {baseline}. "
        f"{tipping_sentence(check.tipping_point)} {advice}",
        (
            f"{top}, {theirs} are verified for {baseline}, and events among unverified alerts "
            f"{could} its comparison with ",
            f". {advice}",
        ),
        f"{ours} verified",
    )


def tipping_sentence(point: shape.TippingPoint) -> str:
    leading, trailing, hit_rate = point.leading, point.trailing, point.hit_rate
    hidden = f"{plural(point.unverified, 'unverified alert')} that only {trailing} raises"
    if point.events == 0:
        return f"They tie on recorded events, so any among the {hidden} would put it ahead."
    ahead = f"On recorded labels {leading} leads by {plural(point.events, 'event')}"
    if not point.unverified:
        return f"{ahead}, and every alert that only {trailing} raises is verified."
    by_chance = "; but chance may have widened the gap, and then fewer would do"
    if hit_rate > 1:
        return f"{ahead}, more than the {hidden} could hold{by_chance if point.plausible else ''}."
    verified = point.verified_hit_rate
    too_high = hit_rate > verified.high
    seen = percent(verified.value)
    if hit_rate > verified.value:  # then the upper limit decides
        seen = with_interval(verified, percent)
    beside = f"beside {seen} in {leading}'s verified alerts"
    if math.isnan(verified.value):
        beside = f"for all that is known, as none of {leading}'s alerts is verified"
    if (audited := point.audited_hit_rate) and audited.high < hit_rate:
        too_high, beside = True, f"beside at most {percent(audited.high)} by the audit"
    return (
        f"{ahead}; {count(math.ceil(point.events - 1e-9))} among the {hidden} would erase "
        f"that. This hit rate of {percent(point.hit_rate)} is "
        f"{'not ' if too_high or not point.plausible else ''}plausible {beside}"
        f"{by_chance if too_high and point.plausible else ''}."
    )


def _tuned(summary: Summary, score: str) -> Sequence[AtThreshold]:
    """The thresholds that the events decided. A limit on alerts alone is no such tuning."""
    options, policy = summary.options, summary.policy
    floors = options.recall_at_least, options.precision_at_least
    promises = options.guarantee_recall, options.guarantee_precision
    rules = {"youden"}
    if policy and not policy.given and (options.has_costs or any(floors + promises)):
        rules.add("in_force")
    shown = shown_thresholds(summary, score)
    return [each for each in shown if each.rule in rules and each.threshold is not None]


def _rediscovered(
    score: str, stop: shape.Stop, thresholds: Sequence[AtThreshold], rows: str
) -> Iterator[Finding]:
    near = [
        f"{rule_name(each.rule) if each.rule == 'youden' else 'your aim'} ({short(each)})"
        for each in thresholds
        if _NEAR[0] <= (each.tp + each.fp) / stop.alerts <= _NEAR[1]
    ]
    if near:
        message = (
            f"The threshold tuned by {' and by '.join(near)} only rediscovers where "
            f"investigations stopped, near {threshold(stop.threshold)}: "
            f"{percent(stop.verified_above)} of the {rows} flagged there are verified, and "
            f"{percent(stop.verified_below)} of the rest. The labels cannot show what more "
            "alerts would catch; investigate a random sample beyond it."
        )
        asked = thresholds[0].rule != "youden"
        yield Finding("threshold-follows-labels", "warning" if asked else "note", score, message)
