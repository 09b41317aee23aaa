"""Which score the advice is about, and how it stands among the others."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core.estimate import rounded, with_interval
from scorecheck.core.wording import decimal, listing
from scorecheck.measures.shape import Comparison
from scorecheck.questions.shape import Summary

_DOES_BETTER = {
    "cost": ("costs clearly less", "cost less"),
    "alerts": ("needs clearly fewer alerts", "need fewer alerts"),
    "fn": ("catches clearly more events", "catch more events"),
}


@dataclass(frozen=True)
class Standing:
    """``contenders`` are the score of highest AUC, and then those not shown to rank worse.

    ``advised`` is the score of the policy in force, or else the first contender.
    """

    advised: str
    contenders: Sequence[str]


def standing(summary: Summary) -> Standing:
    scores = summary.scores
    aucs = {name: each.ranking.auc.value for name, each in scores.items()}
    best, *others = sorted(scores, key=lambda name: -aucs[name])
    close = [each for each in others if not _beats(_by_auc(summary), best, each)]
    used = summary.policy.score if summary.policy else None
    return Standing(used or best, [best, *close])


def which_model(summary: Summary, found: Standing) -> str:
    """For two scores or more."""
    if reason := summary.data.undefined:
        return f"Cannot tell: {reason}."
    if said_first := in_the_aim(summary):
        return said_first
    aucs = {name: each.ranking.auc for name, each in summary.scores.items()}
    best, *close = found.contenders
    figure = f"AUC {with_interval(aucs[best], decimal)}"
    if not any(each.low > 0.5 for each in aucs.values()):
        return f"None is shown to rank better than chance. The highest is {best}, with {figure}."
    behind = [each for each in aucs if each not in found.contenders]
    if not close:
        against = " against " + decimal(max(aucs[each].value for each in behind))
        lead = f"clearly better than {_few(behind)}, with {figure}{against}"
        if len(behind) > 1:
            lead += " for the next"
        return f"Use {best}. It ranks events above non-events {lead}."
    said = [_undecided(summary, found.contenders)]
    if behind:
        said.append(
            f"{_few(behind)} rank{'s' if len(behind) == 1 else ''} clearly worse than {best}."
        )
    highest = f"the highest AUC, {with_interval(aucs[best], decimal)}"
    return " ".join([*said, f"The rest is about {best}, which has {highest}."])


def in_the_aim(summary: Summary) -> str | None:
    """By what the policy in force is for. None where nothing was asked of it."""
    policy, found = summary.policy, standing(summary)
    if policy is None or summary.data.undefined or len(summary.scores) < 2:
        return None
    if policy.score is None:
        if not policy.advised:
            return None
        none = "neither" if len(summary.scores) == 2 else "none of them"
        beyond = "today's rules" if policy.kind == "current" else "a policy that uses no score"
        return f"Use {none}. No score is shown to do better than {beyond}."
    rivals = {str(each.score): each for each in summary.policies if each.against_best}
    others = [each for each in summary.scores if each != policy.score]
    if rivals or not policy.given:
        unfit = [each for each in others if each not in rivals or not rivals[each].within_limits]
        if not policy.within_limits:
            return f"None keeps to the limits under the policy you gave. {policy.score} is nearest."
        tests = [rivals[each].against_best for each in others if each not in unfit]
        said = _tested(policy.score, [each for each in tests if each])
        if unfit:
            said.append(f"The limits are not met by {_few(unfit)}.")
    elif policy.kind == "budget":
        said = _within_the_budget(summary, policy.score, others)
    else:
        return None
    if (best := found.contenders[0]) != policy.score and policy.score not in found.contenders:
        said.append(
            f"{best} has the higher AUC, but that measures the whole ranking, not your aim."
        )
    return " ".join(said)


def _tested(score: str, tests: Sequence[Comparison]) -> list[str]:
    """Each test is of another score against this one."""
    if not tests:
        return [f"Use {score}."]
    does, do = _DOES_BETTER[tests[0].measure]
    close = [each for each in tests if each.verdict != "worse"]
    nearest = min(close or tests, key=lambda each: each.difference.value)
    gap = rounded(nearest.difference)
    if not close:
        whose = "" if len(tests) == 1 else f" against {nearest.score}, the next best"
        return [f"Use {score}. It {does} than {_few([e.score for e in tests])}, by {gap}{whose}."]
    said = f"Use {score}, though it is not shown to {do} than {_few([e.score for e in close])}"
    if nearest.reason:
        return [f"{said}: {nearest.reason}."]
    whose = "" if len(close) == 1 else f" over {nearest.score}, the next best,"
    return [f"{said}.", f"Its lead{whose} is {gap}."]


def _within_the_budget(summary: Summary, score: str, others: Sequence[str]) -> list[str]:
    queues = [each for each in summary.comparisons if each.measure == "top"]
    close = [each for each in others if not _beats(queues, score, each)]
    if not close:
        return [
            f"Use {score}. Within the alert budget it catches clearly more than {_few(others)}."
        ]
    return [
        f"Use {score}. It catches most within the alert budget, though it is not shown to catch "
        f"more than {_few(close)}."
    ]


def _undecided(summary: Summary, contenders: Sequence[str]) -> str:
    pairs = [{contenders[0], each} for each in contenders[1:]]
    among = [each for each in _by_auc(summary) if {each.score, each.baseline} in pairs]
    names = listing(contenders)
    if among and all(each.verdict == "equivalent" for each in among):
        return f"{names} rank equally well, within {among[0].margin:g} of AUC."
    # What makes one pair equivalent is no reason for the others.
    reasons = (each.reason for each in among if each.verdict != "equivalent")
    reason = next(filter(None, reasons), None)
    why = f": {reason.rstrip('.')}" if reason else " on these rows; that takes more events"
    return f"{names} cannot be told apart{why}."


def _by_auc(summary: Summary) -> list[Comparison]:
    paired = [each for each in summary.comparisons if each.measure == "auc"]
    return paired + [each.against_best for each in paired if each.against_best]


def _beats(comparisons: Sequence[Comparison], score: str, other: str) -> bool:
    wins = ((score, other, "better"), (other, score, "worse"))
    return any((each.score, each.baseline, each.verdict) in wins for each in comparisons)


def _few(names: Sequence[str]) -> str:
    return listing(names) if len(names) < 3 else f"the other {len(names)}"
