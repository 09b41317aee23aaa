"""How large a worklist must be to settle the comparisons that unverified alerts leave open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.error_rate import Share
from scorecheck.design.intervals import critical_value
from scorecheck.engine.planner import gather, gather_all
from scorecheck.engine.view import View
from scorecheck.questions.budgets.contents import OwnAlerts
from scorecheck.questions.budgets.gain import Contrast, contrast
from scorecheck.questions.budgets.queue import Queue
from scorecheck.questions.comparison.worklist import every_queue, is_disputed, worklist_rule
from scorecheck.questions.verification.randomness import is_random
from scorecheck.questions.verification.selective import check_labels
from scorecheck.questions.verification.shape import PROBABLY, LabelCheck, WorklistPlan
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_STEPS = (np.arange(40) + 0.5) / 40
_FEWEST_ROWS = 20


async def plan_worklist(view: View) -> WorklistPlan | None:
    """None if no worklist is needed, or none can be drawn."""
    baseline, *challengers = view.scores
    if not challengers or view.options.case or view.options.count or view.options.prevalence:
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
        [_chances(*each, sizes / rows, sum_w / rows, critical, audited=random) for each in pairs],
        axis=0,
    )
    enough = np.flatnonzero(chances >= PROBABLY).min(initial=len(sizes) - 1)
    return WorklistPlan(disputed=rows, size=int(sizes[enough]), chance=float(chances[enough]))


def _round_sizes(rows: int) -> Floats:
    tried = {float(f"{each:.2g}") for each in np.geomspace(_FEWEST_ROWS, rows + 1, 60)}
    return np.array([*sorted(each for each in tried if _FEWEST_ROWS <= each < rows), rows])


def _chances(
    check: LabelCheck,
    found: Contrast,
    shares: Floats,
    weight: float,
    critical: float,
    *,
    audited: bool,
) -> Floats:
    """The chance of a verdict of better or worse, for each share of the disputed rows drawn."""
    from scipy.special import ndtr

    most = float(np.nan_to_num(check.tipping_point.verified_hit_rate.high, nan=1.0))
    (ours, our_odds), (theirs, their_odds) = (_hidden(each, most, audited) for each in found.own)
    recorded = found.events.difference
    gap = np.abs(recorded.value + np.subtract.outer(ours, theirs)).ravel()
    squares, drawn = weight * np.add.outer(ours, theirs).ravel(), shares[:, None]
    error = np.sqrt(np.nan_to_num(recorded.se) ** 2 + squares / drawn + (weight / drawn) ** 2)
    luck = np.sqrt(squares * (1 / drawn - 1)) + 1e-9 * weight
    chances: Floats = ndtr((gap - critical * error) / luck) @ np.outer(our_odds, their_odds).ravel()
    return chances


def _hidden(own: OwnAlerts, most: float, audited: bool) -> tuple[Floats, Floats]:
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
    queues: Sequence[Queue]

    def run(self, rows: Rows) -> tuple[int, float]:
        disputed = is_disputed(rows, self.queues)
        return int(disputed.sum()), float(rows.weighed(disputed).sum())
