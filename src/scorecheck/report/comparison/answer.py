"""The answer to "Which model should be used?", for two scores or more."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorecheck.core.answer import Answer, NextStep, State
from scorecheck.core.estimate import Estimate, rounded
from scorecheck.core.wording import apart, brief, capital, count, listing, percent
from scorecheck.measures.shape import Comparison
from scorecheck.questions.shape import Summary
from scorecheck.report.comparison.standing import beats, by_auc, standing
from scorecheck.report.data.words import rarer_outcome, too_little_evidence
from scorecheck.report.folds.words import folds_won
from scorecheck.report.periods.timeline import dated
from scorecheck.report.policies.naming import AGAINST, negated
from scorecheck.report.ranking import answer as ranking

QUESTION = "Which model should be used?"
MEASURES = ("auc", "average_precision", "recall_at_fpr", "brier", "log_loss")
_DOES_BETTER = {
    "cost": ("costs", "cost", "less", "more"),
    "alerts": ("needs", "need", "fewer alerts", "more alerts"),
    "fn": ("catches", "catch", "more events", "fewer events"),
}
_MOST_FOLDS = 0.8  # the share won that is worth a headline


def which_model(summary: Summary) -> Answer:
    if summary.data.undefined:
        return _answer(*ranking.one_outcome(summary))
    contenders = standing(summary).contenders
    best, auc = contenders[0], _auc(summary, contenders[0])
    if math.isnan(auc.low):
        own = ranking.answer(summary, best)
        return _answer(own.state, own.headline, own.detail, own.next_step)
    if too_little_evidence(summary.data):
        headline = (
            f"Too few {rarer_outcome(summary.data)[0]}s to say. So far {brief(best)} ranks best."
        )
        rival = max(_others(summary, best), key=lambda each: _auc(summary, each).value)
        found = _answer(
            "cannot_tell", headline, _pairs(summary, best), _settle(summary, best, rival)
        )
    elif not any(_auc(summary, each).low > 0.5 for each in summary.scores):
        headline = "None is shown to rank better than chance, not even the best."
        own = ranking.answer(summary, best)
        found = _answer(own.state, headline, _pairs(summary, best), own.next_step)
        if own.state == "cannot_tell":
            found = replace(found, headline=f"Cannot tell. {headline}")
    else:
        found = _in_the_aim(summary, contenders) or _by_ranking(summary, contenders)
        if found.state == "advice":
            found = _overturnable(summary) or found
    # A score that runs backwards may be the best of all once it is turned.
    backwards = min(summary.scores, key=lambda each: _auc(summary, each).value)
    if (turned := _auc(summary, backwards)).high < 0.5 and 1 - turned.low > auc.low:
        but = f"But {backwards} ranks the wrong way round, and could win if turned."
        detail = " ".join(filter(None, (found.detail, but)))
        return replace(found, detail=detail, next_step=ranking.turn_round(summary, backwards))
    return found


def _answer(state: State, headline: str, detail: str, step: NextStep | None = None) -> Answer:
    return Answer("model", QUESTION, state, headline, detail, step)


def _overturnable(summary: Summary) -> Answer | None:
    """Where events among another score's unverified alerts could erase the advised one's lead."""
    score = standing(summary).advised
    checks = summary.verification.checks if summary.verification else ()
    for point in (each.tipping_point for each in checks if each.top == summary.options.top):
        if point.plausible and point.leading == score:
            headline = (
                f"Cannot tell yet. Events among unverified alerts could put "
                f"{brief(point.trailing)} ahead of {brief(score)}."
            )
            detail = f"The other answers are about {score}, which does best on recorded labels."
            step = NextStep(f"Verify the {summary.terms.rows} on which the scores disagree.")
            return replace(_answer("cannot_tell", headline, detail, step), qualified=True)
    return None


def _auc(summary: Summary, score: str) -> Estimate:
    return summary.scores[score].ranking.auc


def _others(summary: Summary, score: str) -> list[str]:
    return [each for each in summary.scores if each != score]


def _pairs(summary: Summary, score: str) -> str:
    own = rounded(_auc(summary, score), share=True)
    return f"In {own} of pairs, {score} puts an event above a non-event. That is its AUC."


def _against(summary: Summary, score: str, rival: str) -> str:
    own, theirs = apart(_auc(summary, score).value, _auc(summary, rival).value, percent)
    said = f"In {own} of pairs, {score} puts an event above a non-event, against {theirs} for "
    said += f"{rival}."
    for test in _between(by_auc(summary), score, rival)[:1]:
        gap, sign = test.difference, 100 if test.score == score else -100
        if gap.low < gap.high:
            low, high = sorted((sign * gap.low, sign * gap.high))
            points = Estimate(sign * gap.value, low, high)
            said += f" That is the AUC, and the gap is {rounded(points)} points."
    return said


def _few(names: Sequence[str]) -> str:
    return listing(list(map(brief, names))) if len(names) < 3 else f"{len(names)} others"


def _either(best: str, close: Sequence[str]) -> str:
    if len(close) > 2:
        return f"{brief(best)} or one of {len(close)} others"
    return f"{', '.join(map(brief, [best, *close[:-1]]))} or {brief(close[-1])}"


def _by_ranking(summary: Summary, contenders: Sequence[str]) -> Answer:
    best, *close = contenders
    behind = [each for each in summary.scores if each not in contenders]
    if not close:
        rival = max(behind, key=lambda each: _auc(summary, each).value)
        others = brief(rival) if len(behind) == 1 else f"the other {len(behind)}"
        headline = f"Use {brief(best)}. It ranks clearly better than {others}."
        return _answer("advice", headline, _against(summary, best, rival))
    worse = " The rest rank clearly worse." if behind else ""
    if 0 < len(behind) < 3:
        worse = f" Rule out {_few(behind)}, which rank{'' if behind[1:] else 's'} clearly worse."
    tests = {each: _between(by_auc(summary), best, each) for each in close}
    open_ = [name for name, e in tests.items() if not (e and e[0].verdict == "equivalent")]
    rival = (open_ or close)[0]
    leader, facts = _other_evidence(summary, best, rival)
    advised = standing(summary).advised
    rest = f" The other answers are about {advised}."
    if not open_:
        headline = f"Use {_either(best, close)}. They rank equally well."
        margin = f"Their AUCs are within {tests[rival][0].margin:g} of each other."
        also = f" But {leader} {listing(facts)}." if facts else ""
        return _answer("advice", headline, f"{margin}{also}{worse}{rest}")
    detail = f"{_against(summary, best, rival)}{worse}"
    headline = f"Cannot tell {brief(best)} from {_few(close)}: the gap could be chance."
    if reason := next((each.reason for each in tests[rival] if each.reason), None):
        headline = f"Cannot tell {brief(best)} from {_few(close)}."
        detail = f"{capital(reason)}.{worse}"
    elif facts:
        headline = (
            f"Probably {brief(leader)}, though its ranking is not proven better. It {facts[0]}."
        )
        detail = f"It {facts[1]}. {_pairs(summary, best)}" if facts[1:] else detail
    if not facts or leader != advised:
        detail += rest
    return _answer("cannot_tell", headline, detail, _settle(summary, best, rival))


def _between(comparisons: Sequence[Comparison], score: str, other: str) -> list[Comparison]:
    return [each for each in comparisons if {each.score, each.baseline} == {score, other}]


def _other_evidence(summary: Summary, best: str, rival: str) -> tuple[str, list[str]]:
    """The one of the two that other measures or the folds favor, and in what."""
    tests = [e for e in _between(summary.comparisons, best, rival) if e.measure in MEASURES]

    def facts(score: str, other: str) -> Iterator[str]:
        won = sum(beats([each], score, other) for each in tests)
        if won > 1 and not beats(tests, other, score):
            yield f"is clearly better on {won} of {len(tests)} measures"
        won, folds = folds_won(summary, score, other)
        if folds and won >= _MOST_FOLDS * folds:
            yield f"ranks better in {won} of {folds} folds"

    ours, theirs = list(facts(best, rival)), list(facts(rival, best))
    return (best, [] if theirs else ours) if ours else (rival, theirs)


def _settle(summary: Summary, best: str, rival: str) -> NextStep:
    test = next(iter(_between(by_auc(summary), best, rival)), None)
    if test is None:
        return NextStep(f"Compare {best} and {rival} on their own.")
    return settle(summary, test)


def settle(summary: Summary, test: Comparison) -> NextStep:
    if test.reason and summary.data.unverified_share:
        return NextStep(f"Verify the {summary.terms.rows} on which the scores disagree.")
    if test.measure == "auc" and abs(test.difference.value) < test.margin:
        aim = f"Showing a gap of {100 * test.margin:g} point{'' if test.margin == 0.01 else 's'}"
        return ranking.events_to_show(summary, test.difference, test.margin, aim)
    return ranking.events_to_show(summary, test.difference, 0, "If the gap stays, showing it")


def _in_the_aim(summary: Summary, contenders: Sequence[str]) -> Answer | None:
    """By what the policy in force is for. None where nothing was asked of it."""
    if (policy := summary.policy) is None:
        return None
    if policy.score is None:
        if not policy.advised:
            return None
        none = "neither" if len(summary.scores) == 2 else "none of them"
        beyond = AGAINST.get(policy.kind, "a policy that uses no score")
        since = f" from {dated(policy.since)} on" if policy.since else ""
        headline = f"Use {none}. No score is shown to do better than {beyond}{since}."
        return _answer("advice", headline, _pairs(summary, contenders[0]))
    rivals = {str(each.score): each for each in summary.policies if each.against_best}
    others = _others(summary, policy.score)
    if rivals or not policy.given:
        if not policy.within_limits:
            headline = "None keeps to the limits under the policy you gave."
            step = NextStep("Change the policy, or ease the limits.")
            return _answer("no", headline, f"The nearest is {policy.score}.", step)
        unfit = [each for each in others if each not in rivals or not rivals[each].within_limits]
        tests = [rivals[each].against_best for each in others if each not in unfit]
        headline, *said = _tested(policy.score, [each for each in tests if each])
        if unfit:
            said.append(f"The limits are not met by {_few(unfit)}.")
    elif policy.kind == "budget":
        headline, *said = _within_the_budget(summary, policy.score, others)
    else:
        return None
    if not _auc(summary, policy.score).low > 0.5:
        said.append("It is not shown to rank better than chance.")
    if policy.score not in contenders:
        said.append(f"Over all thresholds {contenders[0]} ranks better, but your aim decides.")
    return _answer("advice", headline, " ".join(said))


def _tested(score: str, tests: Sequence[Comparison]) -> list[str]:
    """The headline and its detail. Each test is of another score against this one."""
    if not tests:
        return [f"Use {brief(score)}."]
    does, do, better, worse = _DOES_BETTER[tests[0].measure]
    close = [each for each in tests if each.verdict != "worse"]
    nearest = min(close or tests, key=lambda each: each.difference.value)
    gap, rivals = nearest.difference, _few([each.score for each in close or tests])
    by = f"{rounded(negated(gap))} {worse}" if gap.value < 0 else f"{rounded(gap)} {better}"
    whose = ", the next best" if (close or tests)[1:] else ""
    doubt = ", but that could be chance" if nearest.verdict == "cannot_tell" else ""
    lead = f"In all, it {does} {by} than {nearest.score}{whose}{doubt}."
    if not close:
        return [f"Use {brief(score)}. It {does} clearly {better} than {rivals}.", lead]
    headline = f"Use {brief(score)}, though it is not shown to {do} {better} than {rivals}."
    return [headline, f"{capital(nearest.reason)}." if nearest.reason else lead]


def _within_the_budget(summary: Summary, score: str, others: Sequence[str]) -> list[str]:
    queues = [each for each in summary.comparisons if each.measure == "top"]
    if close := [each for each in others if not beats(queues, score, each)]:
        return [
            f"Use {brief(score)}, though it is not shown to catch more events than {_few(close)}.",
            f"On these {summary.terms.rows}, no score catches more within the alert budget.",
        ]
    budgets = {name: e.budget for name, e in summary.scores.items() if e.budget}
    second = max(others, key=lambda each: budgets[each].caught.value)
    own, theirs = (count(budgets[each].caught.value) for each in (score, second))
    return [
        f"Use {brief(score)}. Within the alert budget it catches clearly more than {_few(others)}.",
        f"The events caught are {own}, against {theirs} for {second}.",
    ]
