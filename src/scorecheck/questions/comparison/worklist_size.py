"""How large a worklist must be to settle the comparisons that unverified alerts leave open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.error_rate import Share
from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.questions.budgets.contents import OwnAlerts
from scorecheck.questions.budgets.gain import Contrast, contrast
from scorecheck.questions.comparison.dispute import recorded_saving, rivals
from scorecheck.questions.comparison.shape import Dispute
from scorecheck.questions.comparison.worklist import (
    REFUSED,
    contenders,
    every_queue,
    is_disputed,
    worklist_rule,
)
from scorecheck.questions.policies.in_force import in_force
from scorecheck.questions.policies.lead import money_or_events
from scorecheck.questions.policies.shape import Hidden
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.questions.verification.hidden import lead_of, unverified_in, whole_range
from scorecheck.questions.verification.randomness import is_random
from scorecheck.questions.verification.selective import check_labels, has_unverified
from scorecheck.questions.verification.shape import PROBABLY, LabelCheck, WorklistPlan
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_STEPS = (np.arange(40) + 0.5) / 40
_FEWEST_ROWS = 20

_Spread: TypeAlias = tuple[
    Floats, Floats
]  # what unverified alerts may hide, and the chance of each


async def plan_worklist(view: View) -> WorklistPlan | None:
    """None if no worklist is needed, or none can be drawn."""
    baseline, *challengers = view.scores
    if not challengers or view.options.current or not _can_be_drawn(view):
        return None
    rule, held = await gather(worklist_rule(view, baseline), every_queue(view))
    rules = [replace(rule, score=each) for each in challengers]
    (rows, sum_w), checks, contrasts, random = await gather(
        view.run_unshared(_CountDisputed([each.queue for each in held])),
        gather_all(check_labels(view, each, baseline) for each in rules),
        gather_all(contrast(view, each, rule) for each in rules),
        is_random(view),
    )
    pairs = [
        each for each in zip(checks, contrasts, strict=True) if each[0].tipping_point.plausible
    ]
    if not (rows and pairs):
        return None
    sizes = _round_sizes(rows)
    # The report tests every challenger, and Holm's first test is the strictest.
    critical = critical_value(Share(view.level).among(len(challengers)).strict_level)
    chances = np.min(
        [_of_queues(*each, sizes / rows, sum_w / rows, critical, audited=random) for each in pairs],
        axis=0,
    )
    return _least_that_will_do(rows, sizes, chances)


async def describe_dispute(view: View) -> Dispute | None:
    """None without today's rules, or if every alert that sets them apart is verified."""
    if not (view.options.current and await has_unverified(view)):
        return None
    (policy, today), costs = await rivals(view), money_or_events(view)
    lead = await lead_of(view, policy, today)
    found = await unverified_in(view, lead, costs, await recorded_saving(view, policy, lead, costs))
    if found is None:
        return None
    (saving, verdict), plan = whole_range(found), None
    if verdict == "cannot_tell" and _can_be_drawn(view):
        rows, _ = await view.run_unshared(_CountDisputed(await contenders(view)))
        sizes, mean = _round_sizes(rows), (found.ours.stake + found.theirs.stake) / rows
        ours, theirs = map(_evenly, (found.ours, found.theirs))
        chances = _chances(
            found.recorded, ours, theirs, sizes / rows, mean, critical_value(view.level)
        )
        plan = _least_that_will_do(rows, sizes, chances)
    top = None if policy == await in_force(view) else policy.top
    return Dispute(str(policy.score), top, saving, verdict, found, plan)


def _evenly(own: Hidden) -> _Spread:
    return own.stake * (own.least + (own.most - own.least) * _STEPS), np.full(
        _STEPS.shape, 1 / len(_STEPS)
    )


def _can_be_drawn(view: View) -> bool:
    return not any(getattr(view.options, name) for name in REFUSED)


def _least_that_will_do(rows: int, sizes: Floats, chances: Floats) -> WorklistPlan:
    enough = np.flatnonzero(chances >= PROBABLY).min(initial=len(sizes) - 1)
    return WorklistPlan(disputed=rows, size=int(sizes[enough]), chance=float(chances[enough]))


def _round_sizes(rows: int) -> Floats:
    tried = {float(f"{each:.2g}") for each in np.geomspace(_FEWEST_ROWS, rows + 1, 60)}
    return np.array([*sorted(each for each in tried if _FEWEST_ROWS <= each < rows), rows])


def _of_queues(
    check: LabelCheck,
    found: Contrast,
    shares: Floats,
    weight: float,
    critical: float,
    *,
    audited: bool,
) -> Floats:
    most = float(np.nan_to_num(check.tipping_point.verified_hit_rate.high, nan=1.0))
    ours, theirs = (_hidden(each, most, audited) for each in found.own)
    return _chances(found.events.difference, ours, theirs, shares, weight, critical)


def _chances(
    recorded: Estimate,
    first: _Spread,
    second: _Spread,
    shares: Floats,
    weight: float,
    critical: float,
) -> Floats:
    """The chance of a verdict of better or worse, for each share of the disputed rows drawn."""
    from scipy.special import ndtr

    (ours, our_odds), (theirs, their_odds) = first, second
    gap = np.abs(recorded.value + np.subtract.outer(ours, theirs)).ravel()
    squares, drawn = weight * np.add.outer(ours, theirs).ravel(), shares[:, None]
    error = np.sqrt(np.nan_to_num(recorded.se) ** 2 + squares / drawn + (weight / drawn) ** 2)
    luck = np.sqrt(squares * (1 / drawn - 1)) + 1e-9 * weight
    chances: Floats = ndtr((gap - critical * error) / luck) @ np.outer(our_odds, their_odds).ravel()
    return chances


def _hidden(own: OwnAlerts, most: float, audited: bool) -> _Spread:
    """The events that a queue's own unverified alerts may hold, and the chance of each number.
    Any hit rate up to the most that is plausible is as likely, until an audit says otherwise."""
    rates, evidence = most * _STEPS, np.zeros(len(_STEPS))
    if audited and own.audited:
        cleared = own.audited - own.audited_events
        evidence = own.audited_events * np.log(rates) + cleared * np.log1p(-rates)
        evidence *= own.audited / own.audited_square
    odds = np.exp(evidence - evidence.max())
    return own.unverified * rates, odds / odds.sum()


@dataclass(frozen=True, eq=False)
class _CountDisputed(Pass[tuple[int, float]]):
    queues: Sequence[Flags]

    def run(self, rows: Rows) -> tuple[int, float]:
        disputed = is_disputed(rows, self.queues)
        return int(disputed.sum()), float(rows.weighed(disputed).sum())
