"""The one answer on what to flag: the policy in force, a menu, or why there is neither."""

import math
from dataclasses import replace

from scorecheck.core import wording
from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import rescaled
from scorecheck.core.wording import brief, capital, count, percent, plural
from scorecheck.questions.policies.shape import PricedPolicy
from scorecheck.questions.shape import Summary
from scorecheck.questions.thresholds.shape import Choice
from scorecheck.report.budgets import words as budgets
from scorecheck.report.comparison.standing import standing
from scorecheck.report.data.words import FEW
from scorecheck.report.more_events import more_events
from scorecheck.report.policies import outlook
from scorecheck.report.policies.menu import Workload, workloads
from scorecheck.report.policies.naming import instruction, whom, work
from scorecheck.report.policies.withheld import is_chosen, is_scant, is_withheld
from scorecheck.report.steps import step
from scorecheck.report.thresholds.findings import guarantee_step
from scorecheck.report.thresholds.rule import event_noun, flagged_from, has_aim, price_step, share

_NAME_WORDS = 3  # what the longest headline leaves for the user's names, beside today's alerts
_LIKELY = 0.9  # that a limit holds; below this a guarantee is offered


def question(summary: Summary) -> str:
    policy = summary.policy
    if policy is None or is_chosen(policy):
        return "What should be flagged?"
    if summary.options.policy:
        return "What does the saved policy catch?"
    if policy.kind == "current":
        return "What do today's rules catch?"
    if policy.kind == "budget" and (budget := summary.scores[str(policy.score)].budget):
        return budgets.question(budget)
    if summary.options.threshold:
        return "What happens at the threshold?"
    return "What does the rule catch?"


def answer(summary: Summary) -> Answer:
    if reason := summary.data.undefined:
        said = "Cannot tell without both events and non-events."
        return _said(summary, "cannot_tell", said, f"{capital(reason)}.", _collect(summary))
    if summary.policy and not is_withheld(summary):
        return _in_force(summary, summary.policy)
    if has_aim(summary.options):
        return _too_few(summary) if summary.policy else _unmet(summary)
    return _from_menu(summary)


def _said(
    summary: Summary, state: State, headline: str, detail: str, then: NextStep | None = None
) -> Answer:
    return Answer("policy", question(summary), state, headline, detail, then, qualified=True)


def _in_force(summary: Summary, policy: PricedPolicy) -> Answer:
    detail, _ = outlook.told(summary)
    return _said(summary, "advice", _headline(summary, policy), detail, _next(summary, policy))


def _headline(summary: Summary, policy: PricedPolicy) -> str:
    days = summary.scores[policy.score or next(iter(summary.scores))].choice.days
    alerts, flagged = work(policy.alerts, days), whom(summary, policy)
    if is_chosen(policy):
        if policy.kind == "nobody":
            return "Flag nobody."
        said = f"{instruction(summary, policy)}: {alerts}"
    elif summary.options.policy or (policy.kind == "threshold" and summary.options.threshold):
        said = f"It flags {flagged}: {alerts}"
    elif policy.kind == "current":
        said = f"They raise {alerts}"
    elif policy.kind == "budget":
        return budgets.headline(summary, str(policy.score))
    else:
        said = f"{brief(str(policy.score))} raises {alerts}"
    if (today := outlook.todays(summary)) and _has_room(policy):
        said += f", against {work(today.alerts, days, bare=True)} today"
    return f"{said}."


def _has_room(policy: PricedPolicy) -> bool:
    names = filter(None, (policy.score, policy.value))
    return sum(len(brief(each).split()) for each in names) <= _NAME_WORDS


def _next(summary: Summary, policy: PricedPolicy) -> NextStep | None:
    options = summary.options
    if options.policy:
        return None
    if policy.kind == "threshold" and any(outlook.better(summary)):
        return step(summary, "See the policy that does better than yours.", threshold=None)
    if policy.kind == "current" and not has_aim(options):
        return price_step(summary, "to see whether a score would do better")
    doubted = [name for name, chance in policy.chances.items() if chance < _LIKELY]
    return guarantee_step(summary, doubted) if is_chosen(policy) else None


def _rarer(summary: Summary) -> tuple[str, float, float]:
    """The scarcer class, its rows, and how many they count as under weights."""
    data, sums = summary.data, summary.data.population
    rows = data.events, data.rows - data.events
    worths = (sums.effective_events, sums.effective_nonevents) if sums else rows
    classes = zip((event_noun(summary), "non-event"), rows, worths, strict=True)
    return min(classes, key=lambda each: each[2] if each[1] else 0)


def _collect(summary: Summary) -> NextStep:
    noun, rows, worth = _rarer(summary)
    more = max(math.ceil(rows * (FEW / worth - 1)), 1) if rows and worth > 0 else FEW
    return NextStep(f"Collect at least {plural(more, f'more {noun}')} for a first rough answer.")


def _too_few(summary: Summary, choices: str = "") -> Answer:
    noun = _rarer(summary)[0]
    detail = f"A threshold that does well on these {summary.terms.rows} may owe that to luck"
    detail += f". {choices}" if choices else ", so none is advised."
    return _said(summary, "cannot_tell", f"Too few {noun}s to say.", detail, _collect(summary))


def _backwards(summary: Summary, score: str) -> Answer:
    return _said(
        summary,
        "no",
        f"No threshold helps, since {brief(score)} ranks backwards.",
        "It would flag the safest first.",
        NextStep("Turn the score round, and then choose."),
    )


def _from_menu(summary: Summary) -> Answer:
    score = standing(summary).advised
    result, rows = summary.scores[score], summary.terms.rows
    if not (found := workloads(summary, score)):
        if result.ranking.auc.high < 0.5:
            return _backwards(summary, score)
        why = f"Short of flagging all {rows}, no threshold of {brief(score)} catches an event."
        return _said(summary, "no", "No threshold helps.", why)
    days, events = result.choice.days, f"{event_noun(summary)}s"
    first, last = found[0], found[-1]
    if len(found) > 2 and not summary.options.threshold:
        first = min(found[:-1], key=lambda each: abs(each.recall - 0.5))

    def catches(each: Workload, of: str = "") -> str:
        alerts = work(each.alerts, days)
        if days and 0 < 2 * each.alerts <= days:
            alerts = f"an alert every {wording.about(days / each.alerts)} days"
        return f"{alerts} would catch {share(each.recall)}{of}"

    offer = catches(first, f" of the {events}")
    if is_scant(summary):
        return _too_few(summary, f"Here {offer}.")
    if result.ranking.auc.low <= 0.5:
        said = f"Cannot tell whether any threshold beats {rows} picked at random."
        then = NextStep(more_events(rescaled(result.ranking.auc, 1, -0.5), summary.data.events))
        return _said(summary, "cannot_tell", said, f"Here {offer}, which may be chance.", then)
    where = f"{rows} where {brief(score)} is {flagged_from(summary, score, first.threshold)}"
    if first is last:
        headline, detail = f"Only one workload is possible: {offer}.", f"It flags {where}."
    else:
        headline = f"Choose a workload: {offer}, and {catches(last)}."
        detail = (
            f"The first flags {where}, and the second from {wording.threshold(last.threshold)}."
        )
        detail += " The best choice depends on what a false alarm and a miss cost you."
    return _said(summary, "advice", headline, detail, price_step(summary))


def _unmet(summary: Summary) -> Answer:
    """Of the score that comes closest."""
    score = standing(summary).advised
    unmet = {name: e.choice for name, e in summary.scores.items() if e.choice.reason}
    if all(each.ranking.auc.high < 0.5 for each in summary.scores.values()):
        return _backwards(summary, score)
    if not unmet:
        why = f"{capital(str(summary.policy_reason))}."
        return _said(summary, "no", "No threshold meets your limits.", why, NextStep("Ease one."))
    score = max(unmet, key=lambda e: best.value if (best := unmet[e].best_reachable) else 0)
    if unmet[score].best_reachable:
        return _out_of_reach(summary, score, unmet[score])
    return _unproven(summary, unmet[score])


def _out_of_reach(summary: Summary, score: str, choice: Choice) -> Answer:
    best = choice.best_reachable
    assert best is not None
    found = _said(summary, "no", "No threshold meets your limits.", "")
    if best.threshold is None or not (eased := math.floor(best.value * 100) / 100):
        why = "Within them, hardly any event can be caught."
        return replace(found, detail=why, next_step=NextStep("Allow more alerts or false alarms."))
    name = getattr(summary.terms, best.measure)
    detail = f"The nearest is a {name} of {percent(best.value)}, with {brief(score)}."
    options = {f"{best.measure}_at_least": eased} | {
        each: None for each in [f"guarantee_{best.measure}"] if getattr(summary.options, each)
    }
    then = step(summary, f"Ease your limit on {name} to {eased:.0%}.", "report", **options)
    return replace(found, detail=detail, next_step=then, qualified=False)


def _unproven(summary: Summary, choice: Choice) -> Answer:
    options, rows = summary.options, summary.terms.rows
    name, plain = "recall", f"ask for the limit on these {rows} alone"
    headline, first = "Too few events to give your guarantee.", "Collect more events"
    if shown := choice.precision_guarantee:
        name, headline = "precision", "Cannot tell whether any threshold meets your guarantee."
        detail = (
            f"The best evidence is a {summary.terms.precision} of {percent(shown.best_precision)} "
            f"in {plural(shown.best_alerts, 'alert')}, which does not prove it."
        )
    elif promise := choice.guarantee:
        held = math.floor(promise.effective_events)
        detail = f"It takes at least {promise.events_needed:,} events, and these {rows} "
        detail += f"{'hold' if promise.exact else 'count as'} {count(held)}."
        growth = promise.events_needed / max(promise.effective_events, 1) - 1
        more = max(math.ceil(summary.data.events * growth - 1e-9), 1)
        first = f"Collect at least {plural(more, 'more event')}"
    else:
        headline, first = "Cannot give your guarantee.", "Verify every label"
        detail = f"Unverified {rows} could hide events that no threshold would catch."
    floor = max(getattr(options, f"guarantee_{name}"), getattr(options, f"{name}_at_least") or 0)
    changes = {f"guarantee_{name}": None, f"{name}_at_least": floor}
    then = step(summary, f"{first}, or {plain}.", "report", **changes)
    return _said(summary, "cannot_tell", headline, detail, then)
