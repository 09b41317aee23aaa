"""The answer to "Does it rank?"."""

import math
from dataclasses import replace

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import Estimate, rescaled, rounded
from scorecheck.core.growth import growth_to_show
from scorecheck.core.wording import about, capital, some
from scorecheck.questions.ranking.shape import Ranking
from scorecheck.questions.shape import Summary
from scorecheck.report.data.words import FEW, rarer_outcome, too_little_evidence
from scorecheck.report.steps import step
from scorecheck.report.thresholds.rule import runs_downward

QUESTION = "Does it rank?"
_WEAK, USELESS = 0.6, 0.55  # AUCs
# A perfect order is no surprise among a handful of rows.
_MANY_ORDERS = 10_000
_ROUNDING_TIES = 0.002  # the share of pairs that rounding the scores after a cut may have tied


def answer(summary: Summary, score: str) -> Answer:
    """It is the answer on the model where there is only one."""
    found = Answer("model", QUESTION, *_verdict(summary, score), score=score)
    if summary.data.unverified_share and not summary.data.undefined:
        caveat = "That is on recorded labels, which flatter a model that chose the investigations."
        found = replace(found, detail=f"{found.detail} {caveat}", qualified=True)
    if len(summary.scores) > 1:
        return replace(found, topic="ranking", first_screen=False)
    return found


def _verdict(summary: Summary, score: str) -> tuple[State, str, str, NextStep | None]:
    ranking = summary.scores[score].ranking
    auc = ranking.auc
    if summary.data.undefined:
        return one_outcome(summary)
    if math.isnan(auc.low):
        headline = "Cannot tell, because chance cannot be measured on this data."
        more = events_to_show(summary, auc, 0, "Showing it")
        return "cannot_tell", headline, f"{capital(auc.reason)}." if auc.reason else "", more
    if ranking.distinct_scores == 1:
        headline = f"No. It gives every {summary.terms.row} the same score."
        return "no", headline, "", NextStep("Check that this is the column that you meant.")
    detail = (
        f"It puts an event above a non-event in {rounded(auc, share=True)} of pairs"
        f"{', counting a tie as half' if _has_ties(ranking) else ''}. That is the AUC, and chance "
        "gives 50%."
    )
    if auc.high < 0.5:
        headline = "No. It ranks the wrong way round, with non-events above events."
        return "no", headline, detail, turn_round(summary, score)
    if too_little_evidence(summary.data):
        looks = ", though it looks better than chance" if auc.low > 0.5 else ""
        headline = f"Too few {rarer_outcome(summary.data)[0]}s to say{looks}."
        return "cannot_tell", headline, detail, more_than_chance(summary, auc)
    if is_cut(summary, ranking):
        headline = "Too well to believe. One threshold separates the events from the rest."
        return (
            "doubtful",
            headline,
            detail,
            NextStep("Check that the outcome did not leak into it."),
        )
    if auc.low > 0.5:
        if auc.value < _WEAK:
            return "roughly", "Only weakly. It ranks a little better than chance.", detail, None
        return "yes", "Yes. It ranks events clearly above non-events.", detail, None
    if auc.high < USELESS:
        return "no", "No. It ranks about as well as chance.", detail, None
    headline = "Cannot tell it from chance, because the evidence is too thin."
    return "cannot_tell", headline, detail, more_than_chance(summary, auc)


def one_outcome(summary: Summary) -> tuple[State, str, str, NextStep]:
    why = f"{capital(str(summary.data.undefined))}."
    headline = "Cannot tell without both events and non-events."
    return "cannot_tell", headline, why, both_outcomes(summary)


def both_outcomes(summary: Summary) -> NextStep:
    return NextStep(
        f"Add {summary.terms.rows} until there are at least {FEW} of each outcome, and check "
        f"that {summary.data.positive} is the label of an event."
    )


def more_than_chance(summary: Summary, auc: Estimate) -> NextStep:
    lead = rescaled(auc, 1, -0.5)
    if auc.value < USELESS:
        return events_to_show(summary, lead, USELESS - 0.5, "Showing even a weak ranking")
    return events_to_show(summary, lead, 0, "If it stays this good, showing it")


def events_to_show(summary: Summary, lead: Estimate, least: float, aim: str) -> NextStep:
    """What it takes to show a lead of this size, or of the ``least`` that matters."""
    noun, held = rarer_outcome(summary.data)
    growth = growth_to_show(lead, least)
    if not growth > 0:
        return NextStep(f"Gather at least {max(FEW, 2 * held):,} {noun}s.")
    spread = ", from new clusters" if summary.data.clusters else ""
    needed = about(max(growth * held, 2 * held, FEW))
    return NextStep(f"{aim} would take about {needed} {noun}s{spread}. You have {held:,}.")


def turn_round(summary: Summary, score: str) -> NextStep:
    """One step also turns every other score that is wrong in the same way."""
    options, is_turned = summary.options, runs_downward(summary, score)
    wrong = [
        name
        for name, each in summary.scores.items()
        if runs_downward(summary, name) == is_turned
        and (name == score or each.ranking.auc.high < 0.5)
    ]
    name = f"score from {some(wrong, 3)}" if len(summary.scores) > 1 else "score"
    check = f"Check that the positive label is {summary.data.positive}."
    if not is_turned:
        text = f"{check} If a lower {name} means an event, turn it round."
        if len(summary.scores) == 1:
            return step(summary, text, lower_is_positive=True)
        return step(summary, text, reverse=[*options.reverse, *wrong])
    others = [e for e in summary.scores if e not in wrong and runs_downward(summary, e)]
    remedy = f"turn only {some(others, 3)} round" if others else "do not turn it round"
    text = f"{check} If a higher {name} means an event, {remedy}."
    dropped = {"lower_is_positive" if options.lower_is_positive else "reverse": None}
    return step(summary, text, **(dropped | {"reverse": others} if others else dropped))


def pair_counts(ranking: Ranking) -> list[float]:
    pairs = ranking.pairs
    return [pairs.correct, pairs.tied, pairs.wrong] if pairs else [0, 0, 0]


def _has_ties(ranking: Ranking) -> bool:
    """Enough to show in a percentage."""
    return pair_counts(ranking)[1] > 0.001 * sum(pair_counts(ranking))


def is_cut(summary: Summary, ranking: Ranking) -> bool:
    """Whether one threshold, in either direction, gives back the labels."""
    correct, tied, wrong = pair_counts(ranking)
    if not correct + wrong or min(correct, wrong) or tied > _ROUNDING_TIES * (correct + wrong):
        return False
    rows, events = summary.data.rows, summary.data.events
    orders = math.lgamma(rows + 1) - math.lgamma(events + 1) - math.lgamma(rows - events + 1)
    return orders >= math.log(_MANY_ORDERS)
