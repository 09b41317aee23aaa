"""The policies that the options state, and so are not chosen on the rows."""

from scorecheck.engine.view import View
from scorecheck.options.policy import LoadedPolicy
from scorecheck.questions.policies.policy import Policy
from scorecheck.questions.thresholds.choice import choose_rule


def at_threshold(view: View, score: str, threshold: float | None) -> Policy:
    return Policy("threshold", score, threshold, view.axis(score).reversed)


def todays_rules(view: View) -> Policy | None:
    rules = tuple(view.options.current)
    return Policy("current", current=rules) if rules else None


def given_policies(view: View) -> tuple[list[Policy], list[Policy]]:
    """Those of which the best is in force, and the rest."""
    stated, others = _from_flags(view)
    if not isinstance(saved := view.options.policy, LoadedPolicy):
        return stated, others
    return [saved.policy], others if saved.policy.kind == "budget" else [*stated, *others]


def _from_flags(view: View) -> tuple[list[Policy], list[Policy]]:
    options = view.options
    levels = list(dict.fromkeys(options.threshold))
    thresholds = [at_threshold(view, score, each) for each in levels for score in view.scores]
    if options.top is None and not levels and choose_rule(options) == "youden":
        rules = [each for each in view.scores if view.axis(each).is_rule]
        own = [at_threshold(view, each, view.axis(each).alert) for each in rules]
        return (own, []) if len(view.scores) == 1 and not options.current else ([], own)
    if options.top is None:
        return (thresholds, []) if len(levels) == 1 else ([], thresholds)
    budgets = [
        Policy(
            "budget",
            score,
            lower_is_positive=view.axis(score).reversed,
            top=options.top,
            per=options.per,
            time=options.time if options.per else None,
        )
        for score in view.scores
    ]
    return budgets, thresholds
