"""A chosen threshold's apparent performance, beside what to expect on new rows."""

import math
from dataclasses import replace

import numpy as np

from scorecheck.core.arrays import Floats, Ints
from scorecheck.design import design_of
from scorecheck.design.folds import Resampler
from scorecheck.engine.view import View
from scorecheck.questions.thresholds.choice import Search, confusion_of
from scorecheck.questions.thresholds.goal import Goal, Outcomes, nearest_best
from scorecheck.questions.thresholds.shape import Optimism, Performance
from scorecheck.reduce.tally import EVENT

FOLDS = 10
_MOST_CELLS = 8192


def cells_to_keep(events: Floats, chosen: int) -> Ints:
    """Cells at which a fold may put its threshold. A large tally keeps every cell near the
    chosen one, where nearly all folds land, and an even spread of the others."""
    if len(events) <= _MOST_CELLS:
        return np.arange(len(events))
    near = np.arange(max(chosen - _MOST_CELLS // 4, 0), min(chosen + _MOST_CELLS // 4, len(events)))
    holding = np.flatnonzero(events)
    kept: Ints = np.unique(np.concatenate([[0], near, holding[:: len(holding) // 4096 + 1]]))
    return kept


def apparent(outcomes: Outcomes, goal: Goal, position: int) -> Performance:
    columns = (outcomes.tp, outcomes.fp, outcomes.fn, outcomes.missed_value)
    return _performance(outcomes, goal, np.array([each[position] for each in columns]))


def cross_validated(
    outcomes: Outcomes, goal: Goal, resampler: Resampler, repeats: int, seed: int
) -> Performance:
    """Choose again without each fold, apply the choice to that fold, and add up the folds."""
    rng = np.random.default_rng(seed)
    held = np.stack([resampler.folds(FOLDS, rng) for _ in range(repeats)])
    # A cell that lies wholly in the fold must come out empty, not as a trace of rounding.
    rest = outcomes.sum_w - held
    rest[np.abs(rest) < 1e-9 * np.abs(outcomes.sum_w)] = 0
    if goal.alerts is not None:
        # Scaled up to the size of the whole, so that the same number of alerts applies.
        share = rest.sum(axis=(-2, -1), keepdims=True) / outcomes.sum_w.sum()
        rest /= np.where(share > 0, share, 1)
    positions = nearest_best(_part(outcomes, rest), goal)
    flagged = np.arange(held.shape[-1]) >= positions[..., None]
    (fp, tp), (_, fn) = (np.einsum("rfkc,rfc->kc", held, e * 1.0) for e in (flagged, ~flagged))
    counts = np.array([tp.sum(), fp.sum(), fn.sum(), fn @ _mean_values(outcomes)])
    # Under censoring, false alarms are alerts less an estimate.
    return _performance(outcomes, goal, counts.clip(0) / repeats)


def is_material(outcomes: Outcomes, goal: Goal, seen: Performance, expected: Performance) -> bool:
    """Cost: a rise of a tenth of itself, or of what it saves on flagging nobody or everybody.
    Youden's J or recall: a fall of 0.05. Precision: a fall of a tenth of itself. Beside costs,
    recall and precision count only if they have a floor."""
    recall_falls = seen.recall - expected.recall >= 0.05
    precision_falls = expected.precision <= 0.9 * seen.precision > 0
    if goal.costs:
        saving = abs(outcomes.cost(goal.costs)[[0, -1]].min() - seen.cost)
        rise = expected.cost - seen.cost
        return bool(
            (saving > 1e-9 * seen.cost and rise > 0.1 * min(saving, seen.cost))
            or (goal.recall and recall_falls and expected.recall < goal.recall)
            or (goal.precision and precision_falls and expected.precision < goal.precision)
        )
    if not goal.limits:
        return seen.youden > 0 and seen.youden - expected.youden >= 0.05
    return recall_falls or precision_falls


def _part(whole: Outcomes, sum_w: Floats) -> Outcomes:
    """Some of the rows. Events that share a cell are given its mean value."""
    if whole.event_value is None:
        return Outcomes(sum_w)
    return Outcomes(sum_w, sum_w[..., EVENT, :] * _mean_values(whole))


def _mean_values(whole: Outcomes) -> Floats:
    value = 0.0 if whole.event_value is None else whole.event_value
    return value / np.where(whole.events > 0, whole.events, 1)


def _performance(whole: Outcomes, goal: Goal, counts: Floats) -> Performance:
    tp, fp, fn, _ = counts.tolist()
    recall, fpr = tp / (tp + fn), min(fp / float(whole.fp[0]), 1.0)
    precision = tp / (tp + fp) if tp + fp else math.nan
    found = Performance(tp, fp, fn, recall, fpr, precision, recall - fpr, math.nan)
    return replace(found, cost=float(goal.costs.total(*counts))) if goal.costs else found


async def optimism_of(view: View, found: Search) -> Optimism:
    assert found.position is not None
    seen = apparent(found.outcomes, found.goal, found.position)
    if found.goal.fills_capacity:
        at = await confusion_of(view, found)
        halves = Outcomes(np.array([[at.tn, at.fp], [at.fn, at.tp]], dtype=np.float64))
        reason = "a number of alerts sets the threshold without looking at the labels"
        return Optimism(apparent(halves, found.goal, 1), reason=reason)
    design = design_of(view)
    if (await design.units())[1] < 2:
        units = "clusters with events" if design.why_dependent else "events"
        return Optimism(seen, reason=f"holding events out needs at least 2 {units}")
    kept = cells_to_keep(found.tally.events, found.position)
    tally, value = found.tally.merged(kept), found.outcomes.event_value
    outcomes = Outcomes(tally.sum_w, None if value is None else np.add.reduceat(value, kept))
    # Many events need few repeats: their optimism is small, and so is its noise.
    repeats = min(max(8000 // len(tally), 2), 20)
    # The folds keep to the precision that a guarantee took on these rows.
    goal = replace(found.goal, proven=None)
    expected = cross_validated(
        outcomes, goal, await design.resampler(tally, draws=False), repeats, view.options.seed
    )
    # A guarantee has allowed for the fall already.
    options = view.options
    asked = replace(goal, recall=options.recall_at_least, precision=options.precision_at_least)
    material = found.choice.rule != "guarantee" and is_material(outcomes, asked, seen, expected)
    units = " by cluster" if design.why_dependent else ""
    method = f"{FOLDS}-fold cross-validation{units}, repeated {repeats} times"
    return Optimism(seen, expected, material, method)
