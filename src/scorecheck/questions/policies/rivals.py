"""Paired tests between policies, in the user's aim. Results are keyed by place in the running."""

from collections.abc import Sequence
from dataclasses import replace

from scorecheck.core.estimate import rescaled
from scorecheck.engine.view import View
from scorecheck.measures.shape import Comparison
from scorecheck.measures.verdict import adjust
from scorecheck.questions.policies.in_force import Decision
from scorecheck.questions.policies.pricing import compare
from scorecheck.questions.policies.running import Running
from scorecheck.questions.policies.shape import Kind

_UNVERIFIED = "unverified outcomes could hide events that would change it"


async def against_best(view: View, decision: Decision) -> dict[int, Comparison]:
    """Each other score's policy against the one in force, where they are of one kind."""
    running = decision.running
    if running is None or (lead := running.in_force) is None:
        return {}
    ours = running.policies[lead]
    if ours.score is None:
        return {}
    among = running.stated or _chosen(running, ours.kind)
    rivals = [each for each in among if running.policies[each].score != ours.score]
    return await _tests(view, decision, rivals, lead)


async def against_given(view: View, decision: Decision) -> dict[int, Comparison]:
    """The best that could replace a given policy. For a budget, that is another order."""
    running = decision.running
    if running is None or not running.stated or (lead := running.in_force) is None:
        return {}
    is_budget = running.policies[lead].kind == "budget"
    best = running.best(_chosen(running, "budget")) if is_budget else running.advised
    return await _tests(view, decision, [] if best is None else [best], lead)


def _chosen(running: Running, kind: Kind) -> list[int]:
    """Those on a score that the user did not give."""
    listed = ((index, running.policies[index]) for index in running.listed)
    return [i for i, each in listed if each.kind == kind and each.score and i not in running.given]


async def _tests(
    view: View, decision: Decision, rivals: Sequence[int], lead: int
) -> dict[int, Comparison]:
    assert decision.running is not None
    factor = decision.since.factor if decision.since else 1.0
    tests = adjust([compare(decision.running.choice, each, lead, view.level) for each in rivals])
    tests = [replace(each, difference=rescaled(each.difference, factor)) for each in tests]
    if (await view.totals()).unverified:
        tests = [replace(each, verdict="cannot_tell", reason=_UNVERIFIED) for each in tests]
    return dict(zip(rivals, tests, strict=True))
