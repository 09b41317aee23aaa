"""A score's ``ranking`` key."""

from typing import Any

from scorecheck.design import design_of
from scorecheck.engine.planner import Plan, gather_by, given
from scorecheck.engine.view import View
from scorecheck.measures.auc import count_pairs
from scorecheck.measures.catalogue import AUC, RANKING
from scorecheck.measures.curves import sweep, thin
from scorecheck.measures.measure import Subject, estimate
from scorecheck.measures.shape import Pairs
from scorecheck.questions.ranking import curves
from scorecheck.questions.ranking.shape import Curve, Ranking

CURVE_POINTS = 300


async def describe(view: View, score: str, *, drawn: bool) -> Ranking:
    both, subject = not await view.absent_class(), Subject(score)
    distinct = len((await view.totals()).extremes[score])
    plans: dict[str, Plan[Any]] = {
        **{each.key: estimate(view, each, subject) for each in RANKING},
        "ks": curves.ks(view, score),
        "pairs": _pairs(view, score) if both else given(None),
        "rounding_bound": AUC.slack(view, subject)
        if both and view.options.round_digits
        else given(None),
    }
    if drawn:
        plans["distribution"] = curves.distribution(view, score)
        of_both = {"gain": curves.gains, "roc_band": curves.roc_band, "ladder": curves.ladder}
        for key, plan in (of_both | {"curve": _curve}).items():
            plans[key] = plan(view, score) if both else given(None)
    few = distinct if distinct < 3 else None
    found, is_rule = await gather_by(plans), view.axis(score).is_rule
    return Ranking(**found, max_fpr=view.options.max_fpr, distinct_scores=few, is_rule=is_rule)


async def _pairs(view: View, score: str) -> Pairs:
    return count_pairs(await view.tally(score))


async def _curve(view: View, score: str) -> Curve:
    """Few enough points to draw, each exact for its threshold."""
    tally, axis = await design_of(view).counted(score), view.axis(score)
    curve = sweep(tally)
    rows = thin(curve, CURVE_POINTS).tolist()
    return Curve(
        threshold=[axis.shown(curve.thresholds[row - 1]) if row else None for row in rows],
        short_threshold=[
            axis.shortest(tally.lowest[-row], tally.below(len(tally) - row)) if row else None
            for row in rows
        ],
        tp=tally.amounts(curve.tp[rows]),
        fp=tally.amounts(curve.fp[rows]),
    )
