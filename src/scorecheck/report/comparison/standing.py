"""Which score the advice is about, and how it stands among the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import decimal, listing
from scorecheck.measures.shape import Comparison
from scorecheck.options import Options
from scorecheck.questions.shape import Score, Summary
from scorecheck.report.thresholds.rule import chosen, seeks_fewest_alerts


@dataclass(frozen=True)
class Standing:
    """``contenders`` are the score of highest AUC, and then those not shown to rank worse.

    ``advised`` best meets the stated aim on these rows. Without an aim it is the first contender.
    """

    advised: str
    contenders: Sequence[str]


def standing(summary: Summary) -> Standing:
    scores = summary.scores
    aucs = {name: each.ranking.auc.value for name, each in scores.items()}
    best, *others = ranked = sorted(scores, key=lambda name: -aucs[name])
    close = [each for each in others if not _beats(_by_auc(summary), best, each)]
    return Standing(
        min(ranked, key=lambda name: _loss(scores[name], summary.options)), [best, *close]
    )


def which_model(summary: Summary, found: Standing) -> str:
    """For two scores or more."""
    if reason := summary.data.undefined:
        return f"Cannot tell: {reason}."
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
        if found.advised == best:
            return f"Use {best}. It ranks events above non-events {lead}."
        return f"{best} ranks {lead}. {_exception(summary, found.advised)}"
    queues = [each for each in summary.comparisons if each.measure == "top"]
    rivals = [each for each in found.contenders if each != found.advised]
    if all(_beats(queues, found.advised, each) for each in rivals):
        return (
            f"Use {found.advised}. Within the alert budget it catches clearly more than "
            f"{_few(rivals)}, though their AUCs are not told apart."
        )
    said = [_undecided(summary, found.contenders)]
    if behind:
        said.append(
            f"{_few(behind)} rank{'s' if len(behind) == 1 else ''} clearly worse than {best}."
        )
    if found.advised == best:
        highest = f"the highest AUC, {with_interval(aucs[best], decimal)}"
        return " ".join([*said, f"The rest is about {best}, which has {highest}."])
    return " ".join([*said, _exception(summary, found.advised)])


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


def _exception(summary: Summary, advised: str) -> str:
    rule = summary.scores[advised].choice.rule
    does = {"cost": "is expected to cost least", "youden": "catches most within the alert budget"}
    return f"The rest is about {advised}, which {does.get(rule, 'best meets the stated limits')}."


def _by_auc(summary: Summary) -> list[Comparison]:
    paired = [each for each in summary.comparisons if each.measure == "auc"]
    return paired + [each.against_best for each in paired if each.against_best]


def _beats(comparisons: Sequence[Comparison], score: str, other: str) -> bool:
    wins = ((score, other, "better"), (other, score, "worse"))
    return any((each.score, each.baseline, each.verdict) in wins for each in comparisons)


def _loss(result: Score, options: Options) -> float:
    """How badly a score meets the stated aim. All are level where there is none."""
    choice = result.choice
    if choice.rule == "youden":
        return -result.budget.caught.value if result.budget else 0
    if choice.reason:
        return math.inf
    if costs := choice.costs:
        expected = choice.optimism and choice.optimism.corrected
        return expected.cost if expected else costs.least
    at = chosen(result)
    return at.tp + at.fp if seeks_fewest_alerts(options) else at.fn


def _few(names: Sequence[str]) -> str:
    return listing(names) if len(names) < 3 else f"the other {len(names)}"
