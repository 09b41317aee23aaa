"""What to expect of the policy in force, in sentences of one figure each."""

import math
from collections.abc import Iterator
from typing import TypeAlias

from scorecheck.core.estimate import rounded
from scorecheck.core.wording import brief, count, plural, some
from scorecheck.questions.policies.shape import PricedPolicy
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import AtPolicy
from scorecheck.report.periods.timeline import dated
from scorecheck.report.policies.naming import AGAINST, negated, work
from scorecheck.report.policies.unverified import span
from scorecheck.report.thresholds.rule import at_policy, event_noun, seeks_fewest_alerts, share

_WORTH_SAYING = 0.01  # of recall, between these rows and new ones
_TOO_FEW = 10  # rows of a class, to show anything
_IN_THE_ANSWER = 3
# What a reader most needs comes first.
_URGENCY = ("catch", "breach", "why", "saving", "better", "limit", "today", "amount", "precision")

_Said: TypeAlias = Iterator[tuple[str, str]]  # what a sentence is about, and its words


def told(summary: Summary) -> tuple[str, str]:
    """The answer's detail, and the rest for its section."""
    policy, found = summary.policy, at_policy(summary)
    assert policy is not None and found is not None
    said = list(_sentences(summary, policy, found[1]))
    urgent = sorted((e for e in said if e[0] in _URGENCY), key=lambda e: _URGENCY.index(e[0]))
    kept = urgent[:_IN_THE_ANSWER]
    return (
        " ".join(each[1] for each in said if each in kept),
        " ".join([_counts(summary, policy, found[1]), *(e[1] for e in said if e not in kept)]),
    )


def todays(summary: Summary) -> PricedPolicy | None:
    """Today's rules, where another policy is in force."""
    return next((e for e in summary.policies if e.kind == "current" and not e.in_force), None)


def _sentences(summary: Summary, policy: PricedPolicy, at: AtPolicy) -> _Said:
    yield from _catch(summary, policy, at)
    if today := todays(summary):
        yield "today", f"Today's rules catch {share(today.recall.value)}."
    if policy.alerts and policy.kind != "everybody":
        yield "precision", _precision(summary, at)
    budget = summary.scores[str(policy.score)].budget if policy.kind == "budget" else None
    if budget and budget.value_caught and budget.value_at_stake and not policy.value:
        held, amounts = budget.value_caught.value / budget.value_at_stake, summary.options.value
        yield "amount", f"Those caught hold {share(held)} of the {amounts} at stake."
    yield from _doubts(summary, policy)
    if summary.options.has_costs:
        yield from _saving(summary, policy, at)
    elif policy.against == "current" and policy.kind != "current":
        yield from _gain(summary, policy)
    yield from _limits(summary, policy)
    yield from (("better", each) for each in better(summary))


def _counts(summary: Summary, policy: PricedPolicy, at: AtPolicy) -> str:
    days = summary.scores[policy.score or next(iter(summary.scores))].choice.days
    within = f" in {plural(days, 'day')}" if days else ""
    events = plural(at.tp + at.fn, event_noun(summary))
    said = (
        f"On these {summary.terms.rows} the policy raises {plural(at.tp + at.fp, 'alert')}"
        f"{within}, catching {count(at.tp)} of {events}."
    )
    if summary.data.horizon:
        said += f" Those events are estimated, as some {summary.terms.rows} were not followed up."
    if today := todays(summary):
        said += (
            f" That compares with {work(today.alerts, days)} and {count(today.caught)} caught "
            "under today's rules."
        )
    if policy.since:
        done = "priced" if policy.given else "chosen and priced"
        said += (
            f" Results changed over time, so it is {done} on the {summary.terms.rows} from "
            f"{dated(policy.since)} on."
        )
    return said


def _catch(summary: Summary, policy: PricedPolicy, at: AtPolicy) -> _Said:
    terms, events = summary.terms, f"{event_noun(summary)}s"
    if not policy.alerts or policy.kind == "everybody":
        yield "catch", f"That {'catches' if policy.alerts else 'misses'} all the {events}."
        return
    falls = at.recall.value - policy.recall.value >= _WORTH_SAYING
    if policy.since or falls:
        when = f"On new {terms.rows}"
        if policy.since:
            since = dated(policy.since)
            when = f"Results changed over time. Going by the {terms.rows} from {since} on"
        caught = rounded(policy.recall, share=True)
        expected = f"it to catch {caught} of the {events}"
        if terms.clinical and not summary.data.unverified_share:
            expected = f"a {terms.recall} of {caught}"
        yield "catch", f"{when}, expect {expected}."
    elif policy.kind == "budget" and not summary.options.policy:  # its headline has the share
        budget = summary.scores[str(policy.score)].budget
        assert budget is not None
        yield (
            "catch",
            f"On as many new {terms.rows}, expect {rounded(budget.caught)} {events} caught.",
        )
    elif terms.clinical and not summary.data.unverified_share:
        yield "catch", f"Its {terms.recall} is {rounded(at.recall, share=True)}."
    else:
        yield "catch", f"That catches {rounded(at.recall, share=True)} of the {events}."


def _precision(summary: Summary, at: AtPolicy) -> str:
    figure = rounded(at.precision, share=True)
    if summary.terms.clinical and not summary.data.unverified_share:
        return f"Its {summary.terms.precision} is {figure}."
    return f"Of the alerts, {figure} are {event_noun(summary)}s."


def _doubts(summary: Summary, policy: PricedPolicy) -> _Said:
    if summary.policy_reason:
        yield "why", "No threshold meets your limits, so nothing else can be advised."
        yield "reason", f"As to the limits, {summary.policy_reason}."
    if not policy.advised:
        return
    if policy.score is None and summary.dispute:
        yield "why", "The recorded labels favor the rules, whose alerts were investigated."
    elif policy.score is None:
        yield "why", _adds_nothing(summary, policy)
    elif policy.ranks is False and policy.saving.level:
        picked = f"{summary.terms.rows} picked at random"
        yield "why", f"But {brief(policy.score)} is not shown to do better than {picked}."


def _adds_nothing(summary: Summary, policy: PricedPolicy) -> str:
    names, rows = list(map(brief, summary.scores)), summary.terms.rows
    ranking = list(dict.fromkeys(brief(str(e.score)) for e in summary.policies if e.ranks))
    if min(summary.data.events, summary.data.rows - summary.data.events) < _TOO_FEW:
        return f"On these {rows}, no threshold does better."
    subject = f"Flagging by {names[0]} adds" if len(names) == 1 else "The scores add"
    changed = ""
    if policy.since:
        changed = (
            f"Results changed over time, so only the {rows} from {dated(policy.since)} on count. "
        )
    if not ranking:
        who = "it is not" if len(names) == 1 else "none is"
        there = " there" if policy.since else ""
        return f"{changed}{subject} nothing: {who} shown to rank events above the rest{there}."
    gain = "a saving at these costs" if summary.options.has_costs else "a gain within the limits"
    if policy.kind == "current":
        gain = "a gain on today's rules"
    who = "it ranks" if len(names) == 1 else f"{some(ranking, 2)} can rank"
    return f"{changed}{subject} nothing here: {who} events, but these {rows} do not show {gain}."


def _saving(summary: Summary, policy: PricedPolicy, at: AtPolicy) -> _Said:
    saving, against, rows = policy.saving, AGAINST[policy.against], summary.terms.rows
    if policy.kind == policy.against:
        recorded = ", going by the recorded labels" if summary.data.unverified_share else ""
        said = f"Expect a cost of {rounded(policy.cost)} on as many new {rows}{recorded}."
    elif math.isnan(saving.low):
        assert at.cost is not None
        other = next((e for e in summary.policies if e.kind == policy.against), None)
        beside = f", against {count(other.cost.value)} for {against}" if other else ""
        yield "cost", f"It costs {count(at.cost.value)} on these {rows}{beside}."
        said = f"It costs the same as {against}."
        if saving.value:
            yield "reason", f"Its saving has no range: {saving.reason}."
            said = f"What it would save on new {rows} is not known."
    elif policy.unverified:
        said = _open_saving(policy, f"its saving against {against} is {span(saving)}")
    elif policy.verdict == "better":
        said = f"Expect it to save {rounded(saving)} on as many new {rows}, against {against}."
    elif policy.verdict == "worse":
        extra = rounded(negated(saving))
        said = f"Expect it to cost {extra} more than {against}, on as many new {rows}."
    elif policy.advised and saving.value > 0:
        said = (
            f"It probably costs less than {against}, but these {rows} do not prove it: the saving "
            f"is {rounded(saving)}."
        )
    else:
        said = f"It is not shown to cost less than {against}: the saving is {rounded(saving)}."
    yield "saving", said


def _open_saving(policy: PricedPolicy, figure: str) -> str:
    verdict = {"better": "it is the better", "worse": "it is the worse"}.get(policy.verdict)
    ending = f"so {verdict} in any plausible case" if verdict else "so it may be better or worse"
    return f"Depending on alerts that nobody verified, {figure}, {ending}."


def _gain(summary: Summary, policy: PricedPolicy) -> _Said:
    """Against today's rules, where there are limits and no costs."""
    if math.isnan(policy.saving.low):
        return
    fewer = seeks_fewest_alerts(summary.options)
    gain, loss = ("fewer alerts", "more alerts") if fewer else ("more events", "fewer events")
    if policy.unverified:
        said = _open_saving(policy, f"it gains {span(policy.saving)} events on today's rules")
    elif policy.saving.value < 0:
        said = f"Expect {rounded(negated(policy.saving))} {loss} than with today's rules."
    else:
        said = f"Expect {rounded(policy.saving)} {gain} than with today's rules."
    yield "saving", said


def _limits(summary: Summary, policy: PricedPolicy) -> _Said:
    options, terms = summary.options, summary.terms
    names = {"fpr": "false alarms", "alerts": "alerts"}
    names |= {"recall": terms.recall, "precision": terms.precision}
    if not policy.within_limits:
        yield "breach", "It does not keep to your limits."
    for name, chance in sorted(policy.chances.items(), key=lambda each: each[1]):
        promised = getattr(options, f"guarantee_{name}", None)
        if policy.advised and promised and promised >= (getattr(options, f"{name}_at_least") or 0):
            level = f"{options.confidence_level * 100:g}%"
            said = f"With {level} confidence, it keeps to your guarantee on {names[name]}"
            yield "limit", f"{said} in the long run."
        elif not math.isnan(chance):
            said = f"It is {_chance(chance)} likely to keep to your limit on {names[name]}"
            yield "limit", f"{said} in the long run."


def _chance(chance: float) -> str:
    if 0.01 <= chance <= 0.99:
        return f"about {chance:.0%}"
    return "under 1%" if chance < 0.01 else "over 99%"


def better(summary: Summary) -> Iterator[str]:
    """A policy that was given stays in force, so another is named only if it is clearly better."""
    for each in summary.policies:
        if (test := each.against_given) and test.verdict == "better":
            other = "Another policy"
            if each.kind == "budget":
                other = "Ranking the same number of alerts by expected loss"
            gain = rounded(negated(test.difference))
            does = {
                "cost": f"cost {gain} less",
                "alerts": f"raise {gain} fewer alerts",
                "fn": f"catch {gain} more events",
            }
            yield f"{other} would {does[test.measure]}."
