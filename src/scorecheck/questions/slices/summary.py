"""Search for slices, confirm them, and keep those that do not say the same."""

import math
from dataclasses import replace
from typing import Any, NamedTuple, cast

from scorecheck.core.error_rate import LEVEL_OF_BLAME, Share
from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.design.intervals import critical_value, gamma_interval
from scorecheck.design.proportions import independent_rows
from scorecheck.design.unseen import Count
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View, shared
from scorecheck.options.calibration import unwaived
from scorecheck.questions.slices import amounts
from scorecheck.questions.slices.amounts import (
    EVENTS,
    EXPECTED,
    NONEVENTS,
    PREDICTED,
    TESTS,
    Scoring,
)
from scorecheck.questions.slices.evidence import (
    Sums,
    SumSlices,
    design_effect,
    outcome,
    rough_auc,
)
from scorecheck.questions.slices.levels import MOST_ALONE, MOST_IN_PAIRS, Levels, SurveyColumn
from scorecheck.questions.slices.screen import Candidate, Space, SumByLevels, candidates
from scorecheck.questions.slices.shape import Cause, Search, Searched, Slice, SliceMeasure

_MOST_WEAK, _MOST_EXPLAINED = 10, 3
_BASE_RATE = "base_rate"
# A slice that a rate has picked out needs less to show its cause: it is one of few.
_AMONG_PICKED = 100
_CAUSE_OF = {"recall": "scores_too_low", "false_positive_rate": "scores_too_high"}


class _Verdict(NamedTuple):
    """The least comes first: faults, and then those whose own probabilities are off."""

    explained: bool
    right_itself: bool
    demerit: float
    cause: str
    p_value: float
    strongest: str


@shared
async def describe_overall(view: View) -> tuple[list[Slice], Search | None]:
    if not view.options.slices:
        return [], None
    surveys = {name: view.run_unshared(SurveyColumn(name)) for name in view.options.slices}
    # The tally is asked for now, so that it shares the reading.
    surveyed, _ = await gather(gather_by(surveys), gather_all(map(view.tally, view.scores)))
    columns = [Levels.of(*each) for each in surveyed.items()]
    space, reason = Space(columns), await view.absent_class()
    found = await gather_all(_search(view, space, each) for each in view.scores if not reason)
    share = Share(view.level).among(len(view.scores))
    every = [
        replace(each, p_value=share.adjusted(each.p_value))
        for several, _ in found
        for each in several
        if share.rejects(each.p_value)
    ]
    search = Search(
        list(map(_described, columns)),
        sum(map(space.slices, space.sets)),
        [each for each in every if each.cause == _BASE_RATE],
        all(complete for _, complete in found),
        reason,
    )
    return [each for each in every if each.cause != _BASE_RATE], search


def _error_rate(view: View) -> Share:
    """That of the search. A stricter level only strikes slices off, and never names others."""
    return Share(min(view.level, LEVEL_OF_BLAME))


def _described(levels: Levels) -> Searched:
    return Searched(
        column=levels.name,
        kind="dates" if levels.dated else "numbers" if levels.stops[1:] else "categories",
        levels=levels.stops[-1] - 1 + levels.categories_seen,
        left_out=max(levels.categories_seen - MOST_ALONE, 0),
        left_out_of_pairs=max(levels.categories_seen - MOST_IN_PAIRS, 0),
    )


async def _search(view: View, space: Space, score: str) -> tuple[list[Slice], bool]:
    """The best slice is set aside, and the others must hold again in the rows that are left.
    Also says whether every weak one that was confirmed is listed."""
    scoring = await Scoring.of(view, score)
    tables = await view.run_unshared(SumByLevels(space, scoring))
    left = candidates(space, tables, scoring, _error_rate(view), view.options.tolerance)
    taken: dict[Candidate, Slice] = {}
    first: dict[Candidate, Slice] = {}
    while left:
        sums = await view.run_unshared(SumSlices(left, list(taken), scoring))
        whole, *parts = (Sums(*each) for each in zip(*sums, strict=True))
        verdicts = {}
        for each, inside in zip(left, parts, strict=True):
            rest = whole.without(inside)
            if verdict := _verdict(view, scoring, inside, rest, each):
                if not taken:
                    first[each] = _stated(view, scoring, each, verdict, inside, rest)
                if verdict.explained == (first[each].cause == _BASE_RATE):
                    verdicts[each] = verdict
        if not (left := sorted(verdicts, key=lambda each: verdicts[each][:3])):
            break
        alike = sum((e.cause == _BASE_RATE) == verdicts[left[0]].explained for e in taken.values())
        if alike == (_MOST_EXPLAINED if verdicts[left[0]].explained else _MOST_WEAK):
            return list(taken.values()), verdicts[left[0]].explained
        best = left.pop(0)
        taken[best] = first[best]
    return list(taken.values()), True


def _verdict(
    view: View, scoring: Scoring, inside: Sums, rest: Sums, candidate: Candidate
) -> _Verdict | None:
    options, rate = view.options, _error_rate(view)
    share, picked = rate.among(candidate.among), rate.among(_AMONG_PICKED)
    found = {
        test: outcome(test, inside, rest, scoring)
        for test in TESTS
        if amounts.is_material(
            test, amounts.table(test, inside.sum_w, rest.sum_w), options.tolerance
        )
        and not test.startswith(f"scores_{options.tolerate}".replace("-", "_"))
    }
    found = dict(sorted(found.items(), key=lambda each: -round(each[1].z, 6)))
    if not (shown := [test for test, each in found.items() if share.rejects(each.p_value)]):
        return None
    causes = [(test, found[test].z) for test in shown if test not in _CAUSE_OF]
    for test in (each for each in shown if each in _CAUSE_OF):
        if (cause := _CAUSE_OF[test]) in found and picked.rejects(found[cause].p_value):
            causes.append((cause, found[cause].z))
        elif not candidate.sets_score and _is_blind(view, inside, rest):
            causes.append(("poor_ranking", found[test].z))
    # A rate finds a slice's edges best, but it is the cause that makes it a fault.
    cause, z = next(iter(causes), (_BASE_RATE, found[shown[0]].z))
    cause, clarity = cause.removesuffix(" as given"), z * found[shown[0]].z

    def shows_it(test: str) -> bool:
        if cause in _CAUSE_OF.values():
            return _CAUSE_OF.get(test, test).startswith(cause)
        return test in _CAUSE_OF and rate.among(len(TESTS)).rejects(found[test].p_value)

    own = inside.sum_w[EVENTS] / inside.sum_w[PREDICTED] if inside.sum_w[PREDICTED] else 0.0
    is_right = 1 / options.tolerance <= unwaived(own, options.tolerate) <= options.tolerance
    return _Verdict(
        cause == _BASE_RATE,
        is_right and cause != "poor_ranking",
        round(2 * math.log(candidate.among) - clarity, 5),
        cause,
        share.adjusted(min(found[each].p_value for each in shown)),
        next(filter(shows_it, found), cause),
    )


def _is_blind(view: View, inside: Sums, rest: Sums) -> bool:
    """Whether events are about as frequent as elsewhere, and the AUC is surely not half as far
    above chance. The scores can then be right, and still tell nothing."""
    own, other = (e.sum_w[EVENTS] / (e.sum_w[EVENTS] + e.sum_w[NONEVENTS]) for e in (inside, rest))
    if not (other / 2 < own < other * 2 and own < 1):
        return False
    variance = sum(inside.squares[e] / inside.sum_w[e] ** 2 for e in (NONEVENTS, EVENTS)) / 12
    highest = rough_auc(inside) + critical_value(_error_rate(view).level) * math.sqrt(variance)
    return bool(highest - 0.5 < (rough_auc(rest) - 0.5) / 2)


def _stated(
    view: View, scoring: Scoring, found: Candidate, verdict: _Verdict, inside: Sums, rest: Sums
) -> Slice:
    """In the measure that shows it most clearly."""
    own, other, measure, rule = inside.sum_w, rest.sum_w, verdict.strongest, None
    same_scores = other[EVENTS] / other[EXPECTED] if other[EXPECTED] else math.nan
    if measure == "false_positive_rate":
        rule, counted = scoring.rule, (NONEVENTS, amounts.FALSE_ALARMS)
    elif measure == "recall":
        rule, counted = scoring.rule, (EVENTS, amounts.CAUGHT)
    elif verdict.cause == "poor_ranking":  # which the rule in force does not show
        measure, rule, counted = "recall", scoring.youden, (EVENTS, amounts.HIGH_EVENTS)
    if rule:
        value, elsewhere = _share(view, scoring, inside, *counted), _over(other, *counted[::-1])
    elif own[PREDICTED] and other[PREDICTED]:
        measure, elsewhere = "observed_over_expected", _over(other, EVENTS, PREDICTED)
        value = _ratio(view, scoring, inside, PREDICTED, 1.0)
    else:
        measure, elsewhere = "relative_rate", 1.0
        value = _ratio(view, scoring, inside, EXPECTED, same_scores)
    return Slice(
        {levels.name: levels.words(each) for levels, each in found.conditions},
        scoring.score,
        cast(SliceMeasure, measure),
        rule.rule if rule else None,
        rule.threshold if rule else None,
        round(inside.rows.sum()),
        round(inside.rows[1]),
        value,
        elsewhere,
        cast(Cause, verdict.cause),
        _over(own, EVENTS, EXPECTED) / same_scores if same_scores else math.inf,
        verdict.p_value,
    )


def _over(sum_w: Any, top: int, bottom: int) -> float:
    return float(sum_w[top] / sum_w[bottom]) if sum_w[bottom] else math.nan


def _share(view: View, scoring: Scoring, sums: Sums, whole: int, part: int) -> Estimate:
    share, sum_w, squares = _over(sums.sum_w, part, whole), sums.sum_w, sums.squares
    hits = Count(sum_w[part], squares[part], scoring.steps[whole])
    misses = Count(sum_w[whole] - hits.sum_w, squares[whole] - hits.square, hits.step)
    of_rows = (1 - share) ** 2 * hits.square + share**2 * misses.square
    residuals = sums.pools[part] - share * sums.pools[whole]
    effect = design_effect(residuals, of_rows, sums.pools[whole], view.level)
    return design_of(view).share_estimate(share, float(independent_rows(hits, misses)) / effect)


def _ratio(view: View, scoring: Scoring, sums: Sums, base: int, factor: float) -> Estimate:
    """The events over ``factor`` times another amount."""
    ratio, expected = _over(sums.sum_w, EVENTS, base), float(sums.sum_w[base]) * factor
    if not expected > 0:
        return Estimate(math.inf, reason="the rest hold no events")
    of_rows = sums.squares[EVENTS] + (not scoring.unweighted) * ratio**2 * sums.squares[base]
    residuals = sums.pools[EVENTS] - ratio * sums.pools[base]
    effect = design_effect(residuals, of_rows, sums.pools[base], view.level)
    variance, unseen = of_rows * effect / expected**2, scoring.steps[EVENTS] * effect / expected
    return gamma_interval(ratio / factor, float(variance), math.inf, view.level, float(unseen))
