"""The threshold that the options ask for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from scorecheck.core import wording
from scorecheck.core.arrays import Array, Floats
from scorecheck.core.terms import Terms, terms_of
from scorecheck.design import design_of
from scorecheck.engine.view import View, shared
from scorecheck.errors import InputError, spell_option
from scorecheck.measures.counts import matrix_from
from scorecheck.options import Options
from scorecheck.questions.thresholds import confusion
from scorecheck.questions.thresholds.confusion import short_threshold_at, threshold_at
from scorecheck.questions.thresholds.goal import ROUNDING, Goal, Outcomes, best_reachable, optima
from scorecheck.questions.thresholds.guarantee import guarantee_for
from scorecheck.questions.thresholds.precision import proven_precision
from scorecheck.questions.thresholds.shape import (
    Choice,
    Confusion,
    Guarantee,
    PrecisionGuarantee,
    Reachable,
    Rule,
    TieAtLimit,
)
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.tally import EVENT, Tally

MOST_TIES_LISTED = 100

# Distinct inner scores from the highest down, and the weight at each.
Ranked: TypeAlias = tuple[Array, Floats]


@dataclass(frozen=True, eq=False)
class Search:
    """A choice with its workings. ``position`` is None where there is no threshold."""

    choice: Choice
    goal: Goal
    tally: Tally
    outcomes: Outcomes
    position: int | None = None


async def choose(view: View, score: str) -> Choice:
    """The threshold that the options ask for, or Youden's where they ask for none."""
    return (await search(view, score)).choice


@shared
async def search(view: View, score: str) -> Search:
    if (rule := choose_rule(view.options)) == "youden":
        return await youden(view, score)
    return await _search(view, score, Goal.of(view.options), rule)


def choose_rule(options: Options) -> Rule:
    goal = Goal.of(options)
    guaranteed = options.guarantee_recall or options.guarantee_precision
    if not (goal.costs or goal.limits or guaranteed):
        return "youden"
    return "cost" if goal.costs else "guarantee" if guaranteed else "constraint"


@shared
async def youden(view: View, score: str) -> Search:
    return await _search(view, score, Goal(), "youden")


async def confusion_of(view: View, found: Search) -> Confusion:
    """The confusion matrix at the threshold that a search found."""
    choice, tally = found.choice, found.tally
    assert found.position is not None
    if choice.threshold == threshold_at(view, tally, found.position):
        matrix = await matrix_from(view, tally.merged([found.position]), min(found.position, 1))
        return await confusion.confusion(view, matrix, choice.threshold, choice.rule)
    return await confusion.at_threshold(view, tally.score, choice.threshold, choice.rule)


async def _search(view: View, score: str, goal: Goal, rule: Rule) -> Search:
    tally = await design_of(view).counted(score)
    by_value = goal.costs and goal.costs.value_lost
    value = (await view.cell_sums(tally, "value"))[EVENT] if by_value else None
    outcomes, choice, terms = Outcomes(tally.sum_w, value), Choice(rule), _terms(view)
    if reason := await view.absent_class():
        return Search(replace(choice, reason=reason), goal, tally, outcomes)
    if rule != "youden" and view.options.guarantee_recall:
        if (await view.totals()).unverified:
            return Search(replace(choice, reason=_no_guarantee(terms)), goal, tally, outcomes)
        promise = await guarantee_for(view, tally)
        choice = replace(choice, guarantee=promise)
        if math.isnan(promise.required_recall):
            return Search(
                replace(choice, reason=_too_few_events(promise, terms)), goal, tally, outcomes
            )
        goal = replace(goal, recall=max(goal.recall or 0, promise.required_recall))
    if rule != "youden" and view.options.guarantee_precision:
        shown, proven = await proven_precision(view, tally)
        choice = replace(choice, precision_guarantee=shown)
        if not proven.any():
            return Search(replace(choice, reason=_not_proven(shown, terms)), goal, tally, outcomes)
        floor = max(goal.precision or 0, shown.required_precision)
        goal = replace(goal, precision=floor, proven=proven)
    found = Search(replace(choice, approximate=_approximate(tally, goal)), goal, tally, outcomes)
    best = optima(outcomes, goal, whole=tally.whole)
    if not len(best):
        return replace(found, choice=_unreachable(view, found))
    listed = tuple(threshold_at(view, tally, each) for each in best[:MOST_TIES_LISTED])
    short = short_threshold_at(view, tally, best[0])
    choice = replace(found.choice, threshold=listed[0], short_threshold=short)
    if len(best) > 1:
        choice = replace(choice, tied=listed, tied_count=len(best))
    found = replace(found, choice=choice, position=int(best[0]))
    return await _fill_capacity(view, found) if goal.fills_capacity else found


async def _fill_capacity(view: View, found: Search) -> Search:
    """A number of alerts, given alone, is a capacity to fill: go on past the last event caught,
    down to the lowest threshold that fits."""
    tally, alerts = found.tally, found.outcomes.alerts
    assert found.goal.alerts is not None
    limit = found.goal.alerts * (1 if tally.whole else 1 + ROUNDING)
    fits = int(np.count_nonzero(alerts > limit))
    threshold, tie = threshold_at(view, tally, fits), None
    short = short_threshold_at(view, tally, fits)
    if fits:
        above = tally.lowest[fits] if fits < len(tally) else None
        room = float(limit - alerts[fits])
        scores, sum_w = await view.everyone.run_unshared(
            FillRoom(tally.score, tally.lowest[fits - 1], above, room, view.options.max_items)
        )
        axis = view.axis(tally.score)
        if len(scores) > 1:
            threshold, short = axis.shown(scores[-2]), axis.shortest(scores[-2], scores[-1])
        if room - sum_w[:-1].sum() >= 1:
            tie = TieAtLimit(axis.shown(scores[-1]), tally.amount(sum_w[-1]))
    choice = replace(
        found.choice, threshold=threshold, short_threshold=short, tie_at_limit=tie, approximate=None
    )
    if threshold != found.choice.threshold and tally.apart == "events":
        choice = replace(choice, tied=(found.choice.threshold, threshold), tied_count=2)
    return replace(found, choice=replace(choice, tie_break="the most alerts that fit"))


def _approximate(tally: Tally, goal: Goal) -> str | None:
    if tally.apart == "none":
        return "scores were rounded, so only thresholds at the rounded scores were tried"
    # Among events with no non-event between them, only these goals can stop part of the way.
    stops_early = goal.recall or goal.alerts or (goal.costs and goal.costs.alert)
    if tally.apart == "nonevents" and (stops_early or (goal.costs and not goal.costs.miss)):
        return (
            "there are too many events to keep apart within the memory limit, so thresholds "
            "were tried only next to the non-events' scores"
        )
    return None


def _terms(view: View) -> Terms:
    return terms_of(view.options.terms, cases=bool(view.options.case))


def _no_guarantee(terms: Terms) -> str:
    return (
        f"{terms.recall} cannot be guaranteed, since unverified {terms.rows} could hide events "
        "that score lower. Set a plain limit for the recorded events, or drop what has no label if "
        "labels are missing at random"
    )


def _too_few_events(promise: Guarantee, terms: Terms) -> str:
    kind = "events" if promise.exact else "independent events"
    held = f"there {'is' if promise.effective_events == 1 else 'are'} {promise.effective_events:,}"
    if not promise.exact:
        worth, _ = wording.apart(promise.effective_events, promise.events_needed, wording.number)
        held = f"these {terms.rows} are worth {worth}"
    return (
        f"a {terms.recall} of {promise.recall * 100:g}% with {promise.level * 100:g}% confidence "
        f"takes at least {promise.events_needed:,} {kind}, and {held}"
    )


def _not_proven(shown: PrecisionGuarantee, terms: Terms) -> str:
    said = f"no threshold is shown to have {_promised(shown, terms)}"
    best = (
        f"{wording.percent(shown.best_precision)} in {wording.plural(shown.best_alerts, 'alert')}"
    )
    if shown.best_precision <= shown.precision:
        return f"{said}; the highest on these {terms.rows} is {best}"
    said += f"; the best evidence is {best}"
    if shown.best_alerts < shown.alerts_needed:
        return f"{said}, and it takes at least {shown.alerts_needed:,} even if none is false"
    allowed = "is" if shown.exact else "and the weights or clusters are"
    return f"{said}, which could be chance once the search over thresholds {allowed} allowed for"


def _promised(shown: PrecisionGuarantee, terms: Terms) -> str:
    level = f"{shown.level * 100:g}% confidence"
    return f"a {terms.precision} of {shown.precision * 100:g}% with {level}"


def _unreachable(view: View, found: Search) -> Choice:
    goal, tally, terms = found.goal, found.tally, _terms(view)
    if shown := found.choice.precision_guarantee:
        # The guarantee is at fault only if the other limits can be met without it.
        goal = replace(goal, precision=view.options.precision_at_least, proven=None)
        if len(optima(found.outcomes, goal, whole=tally.whole)):
            promised = _promised(shown, terms)
            reason = f"no threshold within the other limits is shown to have {promised}"
            return replace(found.choice, reason=reason)
    name, position = best_reachable(found.outcomes, goal, whole=tally.whole)
    reached = float(found.outcomes.limited(name)[position])
    threshold = threshold_at(view, tally, position)
    within = " within the other limits" if len(goal.limits) > 1 else ""
    share, limit = wording.apart(reached, goal.limits[name], wording.percent)
    best = "no event can be caught"
    if threshold is not None:
        short = short_threshold_at(view, tally, position)
        best = f"the best is {share}, at {wording.threshold(short)}"
    wanted = f"a {getattr(terms, name)} of {limit}"
    promise = found.choice.guarantee
    if name == "recall" and promise and promise.required_recall == goal.recall:
        wanted = f"the {terms.recall} of {limit} that the guarantee takes"
    return replace(
        found.choice,
        reason=f"no threshold reaches {wanted}{within}; {best}",
        best_reachable=Reachable(name, reached, threshold),
    )


@dataclass(frozen=True)
class FillRoom(Pass[Ranked]):
    """The highest scores in [low, high) that fit in ``room``, and the first that does not."""

    score: str
    low: Any
    high: Any  # None for the top cell
    room: float
    limit: int

    def run(self, rows: Rows) -> Ranked:
        scores = rows.scores[self.score]
        inside = scores >= self.low
        if self.high is not None:
            inside &= scores < self.high
        return self._fill(scores[inside], None if rows.sum_w is None else rows.sum_w[inside])

    def merge(self, parts: Sequence[Ranked]) -> Ranked:
        return self._fill(*map(np.concatenate, zip(*parts, strict=True)))

    def _fill(self, scores: Array, sum_w: Floats | None) -> Ranked:
        found, index = np.unique(scores, return_inverse=True)
        sums = np.bincount(index, sum_w)[::-1].astype(np.float64)
        kept = min(int(np.count_nonzero(np.cumsum(sums) <= self.room)) + 1, len(found))
        if kept > self.limit:
            raise InputError(
                f"{spell_option('alerts_at_most')} needs more than {self.limit:,} scores of "
                f"{self.score!r} in memory. Raise {spell_option('memory_limit')}."
            )
        return found[::-1][:kept] + found.dtype.type(0), sums[:kept].copy()
