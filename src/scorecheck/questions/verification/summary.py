"""The ``verification`` keys: what rows without a verified label could hide."""

from collections.abc import Callable

from scorecheck.design import design_of
from scorecheck.engine.planner import Plan, gather, gather_all, given
from scorecheck.engine.view import View
from scorecheck.questions.policies.counting import verified_share
from scorecheck.questions.policies.given import at_threshold
from scorecheck.questions.thresholds.choice import choose, youden
from scorecheck.questions.thresholds.shape import Rule
from scorecheck.questions.verification import selective
from scorecheck.questions.verification.audit import assumptions, audit, audited_recall
from scorecheck.questions.verification.randomness import departure
from scorecheck.questions.verification.shape import (
    ScoreVerification,
    Verification,
    VerifiedAlerts,
    WorklistPlan,
)


async def describe(view: View, score: str, *, drawn: bool) -> ScoreVerification | None:
    options, unverified = view.options, await selective.has_unverified(view)
    if not (unverified or options.audit):
        return None
    stop, recall, queues = await gather(
        selective.stop(view, score) if unverified and drawn else given(None),
        audited_recall(view, score) if options.audit and options.top else given(None),
        _thresholds(view, score) if unverified else given([]),
    )
    return ScoreVerification(stop, recall, queues)


async def _thresholds(view: View, score: str) -> list[VerifiedAlerts]:
    """The verified share of the alerts at each given or tuned threshold."""
    chosen, by_youden = await gather(choose(view, score), youden(view, score))
    tuned = [(each.rule, each.threshold) for each in (chosen, by_youden.choice) if not each.reason]
    asked: list[tuple[Rule, float | None]] = [("given", each) for each in view.options.threshold]
    rules = list(dict.fromkeys([*asked, *tuned]))
    shares = await gather_all(verified_share(view, at_threshold(view, score, e)) for _, e in rules)
    return [VerifiedAlerts(*rule, share) for rule, share in zip(rules, shares, strict=True)]


async def describe_overall(
    view: View, plan_worklist: Callable[[View], Plan[WorklistPlan | None]]
) -> Verification | None:
    unverified = await selective.has_unverified(view)
    if not (unverified or view.options.audit):
        return None
    baseline, *challengers = view.scores
    totals, audited, not_random, plan, checks = await gather(
        view.totals(),
        audit(view) if view.options.audit else given(None),
        departure(view),
        plan_worklist(view) if unverified else given(None),
        gather_all(selective.gravest_check(view, each, baseline) for each in challengers),
    )
    assumed = unverified and (not_random or not (audited and audited.rows))
    return Verification(
        unverified=design_of(view).amount(totals.unverified),
        verified_share=1 - totals.unverified / totals.sum_w if unverified else None,
        checks=[each for each in checks if each],
        worklist=plan,
        audit=audited,
        audit_not_random=not_random,
        assumptions=assumptions(totals.events.sum_w, totals.unverified) if assumed else [],
    )
