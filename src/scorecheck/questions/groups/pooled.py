"""Groups as a sample of their kind, such as hospitals: their mean, and where a new one would fall.

A small group's own variance rises and falls with its estimate, and weights made of it bias the
mean. So each variance is c / size, where the size does not depend on the result, and c is shrunk
toward that of all groups. For large groups this is the usual two-stage meta-analysis.
"""

import math

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.design import Design, design_of
from scorecheck.engine.planner import gather, gather_all, given
from scorecheck.engine.view import View, shared
from scorecheck.measures.catalogue import AUC, OBSERVED_OVER_EXPECTED
from scorecheck.measures.measure import Linearization, Measure
from scorecheck.measures.parts import Across
from scorecheck.measures.random_effects import random_effects
from scorecheck.questions.groups.parts import across_groups, groups_of
from scorecheck.questions.groups.shape import PooledEstimate, PredictionInterval

LEAST_GROUPS = 5
_HALF_TRUSTED = 50  # the events at which a group's own c counts as much as that of all
_MOST_CORRELATION = 0.9


@shared
async def pooled(view: View) -> list[PooledEstimate]:
    """Ranges of a number and combinations are no sample of anything, and are not pooled."""
    found = await gather_all(
        _pooled(view, column, score, measure)
        for column in view.options.by
        for score in view.scores
        for measure in (AUC, OBSERVED_OVER_EXPECTED)
        if column not in view.options.edges
    )
    return [each for each in found if each]


async def _pooled(view: View, column: str, score: str, measure: Measure) -> PooledEstimate | None:
    if len(await groups_of(view, column)) < LEAST_GROUPS:
        return None
    found = await across_groups(view, column, measure, score)
    if len(found.views) < LEAST_GROUPS:
        return None
    design, views = design_of(view), list(found.views.values())
    variances, covariance, df = await gather(
        gather_all(_variance(*each, measure) for each in zip(views, found.linearized, strict=True)),
        found.covariance() if design.why_dependent else given(None),
        design.df(),
    )
    on_scale = await (_on_logit if measure is AUC else _on_log)(found, np.array(variances))
    if on_scale is None or df < 1:
        return None
    values, errors = on_scale
    correlation = 0.0 if covariance is None else _mean_correlation(covariance, errors)
    common = correlation * ((errors**-0.5).sum() / (1 / errors).sum()) ** 2
    fit = random_effects(values, (1 - correlation) * errors, view.level, common, df)

    def back(shift: float) -> float:
        odds = math.exp(min(fit.mean + shift, 700))
        return odds / (1 + odds) if measure is AUC else odds

    slope = back(0) * (1 - back(0) if measure is AUC else 1)
    method = f"random effects on the {'logit' if measure is AUC else 'log'}, Hartung-Knapp"
    mean = Estimate(
        back(0), back(-fit.half_width), back(fit.half_width), slope * fit.se, view.level, method
    )
    new = PredictionInterval(back(-fit.new_half_width), back(fit.new_half_width))
    return PooledEstimate(column, score, measure.key, len(values), mean, fit.spread, new)


async def _variance(group: View, linearized: Linearization, measure: Measure) -> float:
    """A group that is one cluster has that of its rows: what they share is the random effect."""
    by_row = Design(linearized.influence.over(group))
    designs = {type(each): each for each in (by_row, design_of(group))}.values()
    variances = await gather_all(each.variance(linearized.influence) for each in designs)
    found = [each.two_sample if measure is AUC else each.sandwich for each in variances]
    return float(np.fmax.reduce(found))


async def _on_logit(found: Across, variances: Floats) -> tuple[Floats, Floats] | None:
    all_totals = await gather_all(each.totals() for each in found.views.values())
    classes = np.array([(e.events.effective_rows, e.nonevents.effective_rows) for e in all_totals])
    sizes, aucs = 1 / (1 / classes).sum(axis=1), found.values
    # A perfect AUC has no logit, and leaving it out would bias the mean.
    aucs = np.where(np.abs(aucs - 0.5) < 0.5 - 1e-12, aucs, (sizes * aucs + 0.25) / (sizes + 0.5))
    errors = _steadied(variances / np.square(aucs * (1 - aucs)), sizes, sizes)
    if errors is None:
        return None
    # The logit's curvature lifts a noisy AUC by (AUC - 1/2) times its variance.
    logits = np.log(aucs / (1 - aucs))
    lift = np.minimum(np.abs(aucs - 0.5) * errors, np.abs(logits) / 2)
    return logits - np.sign(logits) * lift, errors


async def _on_log(found: Across, variances: Floats) -> tuple[Floats, Floats] | None:
    all_totals = await gather_all(each.totals() for each in found.views.values())
    observed, events = np.array([(e.events.sum_w, e.events.effective_rows) for e in all_totals]).T
    if not events.any():
        return None
    expected = np.array([each.size for each in found.linearized])
    with np.errstate(all="ignore"):
        weights = np.where(events > 0, observed / events, observed.sum() / events.sum())
        relative = variances / np.square(found.values)
    errors = _steadied(relative, events, expected * (observed.sum() / expected.sum()) / weights)
    # Half an event makes the log of a count nearly unbiased.
    return None if errors is None else (np.log((observed + weights / 2) / expected), errors)


def _steadied(variances: Floats, sizes: Floats, fair_sizes: Floats) -> Floats | None:
    """From each group's own variance and size. None if no group shows any variation."""
    trust = np.where(np.isfinite(variances) & (variances > 0), sizes, 0.0)
    if not trust.any():
        return None
    own = np.where(trust > 0, variances, 0.0) * sizes
    common = trust @ own / trust.sum()
    return np.asarray((trust * own + _HALF_TRUSTED * common) / (trust + _HALF_TRUSTED) / fair_sizes)


def _mean_correlation(covariance: Floats, errors: Floats) -> float:
    """Between the groups' errors, which clusters that span them tie together."""
    own = np.sqrt(covariance.diagonal())
    weights = np.where(own > 0, errors**-0.5, 0.0)
    scaled = weights / np.where(own > 0, own, 1.0)
    pairs = weights.sum() ** 2 - weights @ weights
    found = (scaled @ covariance @ scaled - weights @ weights) / pairs if pairs > 0 else 0.0
    return float(np.clip(found, 0.0, _MOST_CORRELATION))
