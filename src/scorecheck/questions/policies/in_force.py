"""The one policy that a report is about: the one given, or else the one advised."""

from dataclasses import dataclass, replace

from scorecheck.engine.planner import gather_all, gather_by
from scorecheck.engine.view import View, shared
from scorecheck.measures.catalogue import AUC
from scorecheck.measures.measure import Subject, estimate
from scorecheck.questions.policies.counting import alerts_and_caught
from scorecheck.questions.policies.given import given_policies, todays_rules
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.policies.running import Running, run
from scorecheck.questions.policies.since import Since, since_a_change
from scorecheck.questions.thresholds.choice import choose_rule


@dataclass(frozen=True, eq=False)
class Decision:
    """``running`` is None without costs or limits. It is of the rows ``since`` a change, if any."""

    policy: Policy | None
    reason: str | None = None  # why there is none, though there is an aim
    running: Running | None = None
    since: Since | None = None


async def in_force(view: View) -> Policy | None:
    return (await decide(view)).policy


@shared
async def decide(view: View) -> Decision:
    reason = await view.absent_class()
    if reason or choose_rule(view.options) == "youden":
        return Decision(await _best_given(view), reason)
    running = await run(view)
    found = _decision(running)
    score = found.policy.score if found.policy else None
    if since := await since_a_change(view, score or await _best_ranking(view, view.scores)):
        found = replace(_decision(await run(view, since)), since=since)
    is_advice = found.policy and not (running.stated or todays_rules(view))
    if is_advice and not running.choice.ranking and await _all_rank_backwards(view):
        return replace(found, policy=None, reason=_backwards(view))
    return found


def _decision(running: Running) -> Decision:
    if (index := running.in_force) is None:
        today = next((each for each in running.policies if each.kind == "current"), None)
        return Decision(today, running.reason, running)
    return Decision(running.policies[index], None, running)


async def _best_given(view: View) -> Policy | None:
    """A budget on the score that catches most, or a threshold on the one that ranks best."""
    stated, _ = given_policies(view)
    if len(stated) < 2:
        return stated[0] if stated else todays_rules(view)
    if stated[0].kind == "budget":
        caught = [e for _, e in await gather_all(alerts_and_caught(view, e) for e in stated)]
        stated = [each for each, own in zip(stated, caught, strict=True) if own == max(caught)]
    by_score = {str(each.score): each for each in stated}
    return by_score[await _best_ranking(view, list(by_score))]


async def _best_ranking(view: View, scores: list[str]) -> str:
    if len(scores) == 1:
        return scores[0]
    aucs = await gather_by({each: estimate(view, AUC, Subject(each)) for each in scores})
    return max(scores, key=lambda each: aucs[each].value)


async def _all_rank_backwards(view: View) -> bool:
    aucs = await gather_all(estimate(view, AUC, Subject(each)) for each in view.scores)
    return all(each.high < 0.5 for each in aucs)


def _backwards(view: View) -> str:
    subject = f"{view.scores[0]} ranks" if len(view.scores) == 1 else "every score ranks"
    return f"{subject} backwards, with events below non-events"
