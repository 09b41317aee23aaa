"""What one queue gains over another, by the labels as they are recorded."""

import math
from dataclasses import dataclass, replace
from functools import partial

from scorecheck.core.estimate import Estimate
from scorecheck.design import design_of
from scorecheck.design.intervals import wald
from scorecheck.design.inversion import inverted_p
from scorecheck.engine.planner import gather, given
from scorecheck.engine.view import View, shared
from scorecheck.measures.folds import overlap_factor
from scorecheck.measures.shape import Comparison
from scorecheck.measures.verdict import judge
from scorecheck.questions.budgets.contents import Contents, OwnAlerts, SumOwnAlerts, contents
from scorecheck.questions.budgets.queue import QueueRule
from scorecheck.questions.budgets.shape import QueueComparison
from scorecheck.reduce.tally import EVENT


@dataclass(frozen=True)
class Gain:
    """One queue's catch minus another's."""

    difference: Estimate
    p_value: float
    df: float = math.inf


def gain(difference: float, variance: float, typical: float, level: float, df: float) -> Gain:
    """A paired difference, with half a typical event added to each queue's own alerts.

    Without it, four events against none would count as proof, and none against none as certainty.
    """
    if typical == 0:
        return Gain(Estimate(difference, reason="no event has a value"), math.nan)
    intervals = partial(wald, difference, variance + typical**2, df=df, method="paired influence")
    return Gain(intervals(level), inverted_p(intervals, level, df), df)


@dataclass(frozen=True)
class Contrast:
    """One queue against another of the same length."""

    held: tuple[Contents, Contents]
    events: Gain
    value: Gain | None
    own: tuple[OwnAlerts, OwnAlerts]

    @property
    def overlap(self) -> float:
        """The share of each queue's alerts that the other holds too."""
        share = 1 - self.own[0].sum_w / (self.held[0].alerts or math.inf)
        return share if share > 1e-12 else 0.0  # less is a trace of rounding


@shared
async def contrast(view: View, rule: QueueRule, baseline: QueueRule) -> Contrast:
    first, second = await gather(contents(view, rule), contents(view, baseline))
    ours, theirs = first.influences, second.influences
    of_events, of_value, own = await gather(
        design_of(view).variance(ours[0] - theirs[0]),
        design_of(view).variance(ours[1] - theirs[1]) if view.options.value else given(None),
        view.everyone.run_unshared(SumOwnAlerts(first.queue, second.queue)),
    )
    extra, wider = first.caught - second.caught, await overlap_factor(view)
    events = gain(extra, of_events.sandwich * wider, first.typical_event, view.level, of_events.df)
    value = None
    if of_value:
        extra = first.inside(first.value[EVENT]) - second.inside(second.value[EVENT])
        value = gain(extra, of_value.sandwich * wider, first.typical_value, view.level, of_value.df)
    ours_alone, theirs_alone = (OwnAlerts(*each) for each in own.tolist())
    return Contrast((first, second), events, value, (ours_alone, theirs_alone))


def margin_share(view: View, events: float, alerts: float) -> float:
    """The share of all events within which queues are equivalent. Neither recall nor precision
    may differ by the margin: else any two queues far shorter than the events would pass."""
    return view.options.margin * (alerts / events if alerts < events else 1.0)


def judged(score: str, baseline: str, measure: str, gain: Gain, margin: float) -> Comparison:
    difference = gain.difference
    return Comparison(
        score,
        baseline,
        measure,
        difference,
        gain.p_value,
        judge(difference, margin),
        margin,
        difference.value / difference.se,
        gain.p_value,
        difference.reason,
    )


async def gain_from_loss(view: View, by_loss: QueueRule) -> QueueComparison:
    """Ranking by expected loss against ranking by the score alone."""
    found = await contrast(view, by_loss, replace(by_loss, by_loss=False))
    compared = as_recorded(view, found, by_loss.score, by_loss.score)
    if any(each.unverified > 0.05 * each.sum_w for each in found.own):
        reason = "the two rankings differ in alerts that nobody verified"
        return replace(compared, verdict="cannot_tell", value_verdict="cannot_tell", reason=reason)
    return compared


def as_recorded(view: View, found: Contrast, score: str, baseline: str) -> QueueComparison:
    held = found.held[0]
    margin = margin_share(view, held.events, held.alerts)
    events = judged(score, baseline, "top", found.events, margin * held.events)
    value, at_stake = found.value, float(held.value[EVENT].sum())
    return QueueComparison(
        **vars(events),
        overlap=found.overlap,
        value_difference=value.difference if value else None,
        value_p_value=value.p_value if value else None,
        value_verdict=judge(value.difference, margin * at_stake) if value else None,
    )
