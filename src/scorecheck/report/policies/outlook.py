"""The policy in force in a few sentences: what to flag, and what to expect of it."""

import math
from collections.abc import Iterator

from scorecheck.core.estimate import rounded, with_interval
from scorecheck.core.wording import count, listing, percent, plural
from scorecheck.questions.policies.shape import PricedPolicy
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import AtPolicy
from scorecheck.report.budgets.words import rule_sentence
from scorecheck.report.policies.naming import AGAINST, instruction, negated
from scorecheck.report.policies.unverified import span
from scorecheck.report.thresholds.rule import (
    at_policy,
    event_noun,
    price,
    prices,
    seeks_fewest_alerts,
)

_WORTH_SAYING = 0.01  # of recall, between these rows and new ones
_TOO_FEW = 10  # rows of a class, to show anything


def sentences(summary: Summary) -> Iterator[str]:
    policy, found = summary.policy, at_policy(summary)
    assert policy is not None and found is not None
    if summary.policy_reason:
        yield f"No other policy can be advised: {summary.policy_reason}."
    yield _action(summary, policy, found[1])
    if "precision" in policy.chances and policy.alerts:
        yield f"That gives precision {with_interval(found[1].precision, percent)}."
    yield from _today(summary, policy)
    if summary.options.policy:
        yield "This is the saved policy, and no other is advised."
    elif policy.given and policy.kind == "threshold" and summary.options.threshold:
        yield "You gave this threshold."
    if policy.advised and policy.score is None and summary.dispute:
        yield "That is on recorded labels, which favor the rules whose alerts were investigated."
    elif policy.advised and policy.score is None:
        yield _adds_nothing(summary, policy)
    elif policy.advised and policy.ranks is False and policy.saving.level:
        yield f"But {policy.score} is not shown to do better than rows picked at random."
    if policy.since:
        done = "priced" if policy.given else "chosen and priced"
        yield f"Results changed over time, so it is {done} on the rows from {policy.since} on."
    falls = found[1].recall.value - policy.recall.value >= _WORTH_SAYING
    if policy.since or (falls and not summary.options.has_costs):
        yield from _catch(policy)
    if summary.options.has_costs:
        yield from _saving(summary, policy, found[1])
        yield f"Here {prices(summary.options)}."
    elif policy.against == "current" and policy.kind != "current":
        yield from _gain(summary, policy)
    yield from _limits(summary, policy)
    yield from _better(summary)


def _action(summary: Summary, policy: PricedPolicy, at: AtPolicy) -> str:
    result = summary.scores[policy.score or next(iter(summary.scores))]
    if at.rule == "top" and policy.score and result.budget:
        return rule_sentence(summary, policy.score, result.budget)
    days, alerts = result.choice.days, at.tp + at.fp
    events = plural(at.tp + at.fn, event_noun(summary))
    within = f" in {plural(days, 'day')}" if days else ""
    if policy.kind == "nobody":
        return f"Flag nobody, which misses {events}{within}."
    share = "" if policy.kind == "everybody" else f", or {with_interval(at.recall, percent)}"
    caught = f"catching {count(at.tp)} of {events}{within}{share}"
    return f"{instruction(summary, policy)}: {_work(alerts, days)}, {caught}."


def _work(alerts: float, days: int | None) -> str:
    if not (days and alerts):
        return plural(alerts, "alert")
    daily = round(alerts / days) if alerts >= 10 * days else float(f"{alerts / days:.2g}")
    return f"about {price(daily)} alert{'s' if daily != 1 else ''} a day"


def _today(summary: Summary, policy: PricedPolicy) -> Iterator[str]:
    days = summary.scores[policy.score or next(iter(summary.scores))].choice.days
    for each in summary.policies:
        if each.kind == "current" != policy.kind:
            work, caught = _work(each.alerts, days), count(each.caught)
            yield f"That compares with {work} and {caught} caught under today's rules."


def _adds_nothing(summary: Summary, policy: PricedPolicy) -> str:
    names = list(summary.scores)
    ranking = list(dict.fromkeys(str(e.score) for e in summary.policies if e.ranks))
    if min(summary.data.events, summary.data.rows - summary.data.events) < _TOO_FEW:
        return f"On these rows, no threshold on {listing(names)} does better."
    subject = f"{names[0]} adds" if len(names) == 1 else "The scores add"
    if not ranking:
        who = "it is not" if len(names) == 1 else "none is"
        return f"{subject} nothing: {who} shown to rank events above the rest."
    gain = "a saving at these costs" if summary.options.has_costs else "a gain within the limits"
    if policy.kind == "current":
        gain = "a gain on today's rules"
    who = "it ranks" if len(names) == 1 else f"{listing(ranking)} can rank"
    return f"{subject} nothing here: {who} events, but these rows do not show {gain}."


def _catch(policy: PricedPolicy) -> Iterator[str]:
    if policy.kind not in ("nobody", "everybody") and not math.isnan(policy.precision.value):
        yield (
            f"On new rows, expect it to catch {with_interval(policy.recall, percent)} of the "
            f"events, with events in {percent(policy.precision.value)} of the alerts."
        )


def _saving(summary: Summary, policy: PricedPolicy, at: AtPolicy) -> Iterator[str]:
    saving, against = policy.saving, AGAINST[policy.against]
    if policy.kind == policy.against:
        yield f"Expect a cost of {rounded(policy.cost)} on as many new rows."
    elif math.isnan(saving.low):
        assert at.cost is not None
        other = next((e for e in summary.policies if e.kind == policy.against), None)
        beside = f", against {count(other.cost.value)} for {against}" if other else ""
        yield f"It costs {count(at.cost.value)} on these rows{beside}."
        if saving.value:
            yield f"What it would save on new rows is not known: {saving.reason}."
    elif policy.unverified:
        yield _open_saving(policy, f"its saving against {against} is {span(saving)}")
    elif policy.verdict == "better":
        yield f"Expect it to save {rounded(saving)} on as many new rows, against {against}."
    elif policy.verdict == "worse":
        extra = rounded(negated(saving))
        yield f"Expect it to cost {extra} more than {against}, on as many new rows."
    elif policy.advised and saving.value > 0:
        yield (
            f"It probably costs less than {against}, but these rows do not prove it: the saving "
            f"is {rounded(saving)}."
        )
    else:
        yield f"It is not shown to cost less than {against}: the saving is {rounded(saving)}."


def _open_saving(policy: PricedPolicy, figure: str) -> str:
    verdict = {"better": "it is the better", "worse": "it is the worse"}.get(policy.verdict)
    ending = f"so {verdict} in any plausible case" if verdict else "so it may be better or worse"
    return f"Depending on alerts that nobody verified, {figure}, {ending}."


def _gain(summary: Summary, policy: PricedPolicy) -> Iterator[str]:
    """Against today's rules, where there are limits and no costs."""
    if math.isnan(policy.saving.low):
        return
    if policy.unverified:
        yield _open_saving(policy, f"it gains {span(policy.saving)} events on today's rules")
        return
    fewer = seeks_fewest_alerts(summary.options)
    better, worse = ("fewer alerts", "more alerts") if fewer else ("more events", "fewer events")
    if policy.saving.value < 0:
        yield f"Expect {rounded(negated(policy.saving))} {worse} than with today's rules."
    else:
        yield f"Expect {rounded(policy.saving)} {better} than with today's rules."


def _limits(summary: Summary, policy: PricedPolicy) -> Iterator[str]:
    options = summary.options
    recall = max(options.recall_at_least or 0, options.guarantee_recall or 0)
    precision = max(options.precision_at_least or 0, options.guarantee_precision or 0)
    holds = {
        "recall": f"recall is at least {recall * 100:g}%",
        "precision": f"precision is at least {precision * 100:g}%",
        "fpr": f"the false positive rate is at most {(options.fpr_at_most or 0) * 100:g}%",
        "alerts": f"as many rows raise at most {plural(options.alerts_at_most, 'alert')}",
    }
    promised = {"recall": options.guarantee_recall, "precision": options.guarantee_precision}
    floors = {"recall": recall, "precision": precision}
    if not policy.within_limits:
        yield "It does not keep to the limits."
    for name, chance in policy.chances.items():
        if policy.advised and name in floors and promised[name] == floors[name]:
            level = f"{options.confidence_level * 100:g}%"
            yield f"With {level} confidence, {holds[name]} in the long run."
        elif not math.isnan(chance):
            yield f"It is {_chance(chance)} likely that {holds[name]} in the long run."


def _chance(chance: float) -> str:
    if 0.01 <= chance <= 0.99:
        return f"about {chance:.0%}"
    return "under 1%" if chance < 0.01 else "over 99%"


def _better(summary: Summary) -> Iterator[str]:
    """A policy that was given stays in force, so another is named only if it is clearly better."""
    for each in summary.policies:
        if (test := each.against_given) and test.verdict == "better":
            other = "The best of the other policies"
            if each.kind == "budget":
                other = "Ranking the same number of alerts by expected loss"
            gain = rounded(negated(test.difference))
            does = {
                "cost": f"cost {gain} less",
                "alerts": f"raise {gain} fewer alerts",
                "fn": f"catch {gain} more events",
            }
            yield f"{other} would {does[test.measure]}."
