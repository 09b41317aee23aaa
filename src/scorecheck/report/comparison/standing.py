"""Which score the advice is about, and how it stands among the others."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.measures.shape import Comparison
from scorecheck.questions.shape import Summary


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
    close = [each for each in others if not beats(by_auc(summary), best, each)]
    used = summary.policy.score if summary.policy else None
    return Standing(used or best, [best, *close])


def by_auc(summary: Summary) -> list[Comparison]:
    paired = [each for each in summary.comparisons if each.measure == "auc"]
    return paired + [each.against_best for each in paired if each.against_best]


def beats(comparisons: Sequence[Comparison], score: str, other: str) -> bool:
    wins = ((score, other, "better"), (other, score, "worse"))
    return any((each.score, each.baseline, each.verdict) in wins for each in comparisons)
