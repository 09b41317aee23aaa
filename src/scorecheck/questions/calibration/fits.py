"""The fitted measures of calibration, the split of the losses, and the classical tests."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from scorecheck.core.estimate import Estimate, undefined
from scorecheck.core.wording import count
from scorecheck.design import design_of
from scorecheck.design.influence import Summed
from scorecheck.design.intervals import TOO_FEW_UNITS, two_sided_p, wald
from scorecheck.design.inversion import Intervals, at_any_level
from scorecheck.design.unseen import with_unseen_rows
from scorecheck.design.variance import Variance
from scorecheck.engine.planner import gather
from scorecheck.engine.view import View, shared
from scorecheck.measures.losses import decompose
from scorecheck.measures.measure import Linearization, Measure, Subject
from scorecheck.measures.odds import without_rounding
from scorecheck.measures.probabilities import MeanLoss, not_probability
from scorecheck.measures.shape import Decomposition
from scorecheck.questions.calibration import significance
from scorecheck.questions.calibration.edges import edges_expecting, edges_of_cells
from scorecheck.questions.calibration.grid import Grid, log_odds_grid
from scorecheck.questions.calibration.isotonic import Isotonic, fit_isotonic
from scorecheck.questions.calibration.line import Coefficient, fit_intercept, fit_line, no_slope
from scorecheck.questions.calibration.shape import HosmerLemeshow, Spiegelhalter
from scorecheck.questions.calibration.smooth import Spline, fit_spline
from scorecheck.questions.calibration.survey import fine_sums
from scorecheck.questions.calibration.values import few_values
from scorecheck.reduce.axis import to_probability

# Exact deciles need every distinct score at once. Beyond this, they are rounded to two digits.
_MOST_ROWS_FOR_DECILES = 250_000


async def clipped_grid(view: View, score: str) -> Grid:
    return await log_odds_grid(view, score, view.options.clip)


@shared
async def _line(view: View, score: str) -> dict[str, Coefficient | str]:
    """Text is the reason why there is no fit."""
    grid, absent = await gather(clipped_grid(view, score), view.absent_class())
    joint = absent or fit_line(grid.points, score, view.options.clip)
    joint_intercept, slope = (joint, joint) if isinstance(joint, str) else joint
    intercept = absent or fit_intercept(grid.points, score, view.options.clip)
    return {"intercept": intercept, "slope": slope, "joint_intercept": joint_intercept}


class _Fitted(Measure):
    pairing = "fits"

    async def linearize(self, view: View, subject: Subject) -> Linearization | str:
        fitted = (
            not_probability(view, subject.score) or (await _line(view, subject.score))[self.key]
        )
        if isinstance(fitted, str):
            return fitted
        return Linearization(fitted.value, lambda _: fitted, 1 / fitted.variance)

    async def interval(self, view: View, subject: Subject) -> Estimate:
        return (await self.intervals(view, subject))(view.level)

    async def intervals(
        self, view: View, subject: Subject, joint: Variance | None = None
    ) -> Intervals:
        """``se`` is the plain sandwich. The interval also allows for unseen heavy rows."""
        if reason := not_probability(view, subject.score):
            return at_any_level(undefined(reason))
        grid, line = await gather(clipped_grid(view, subject.score), _line(view, subject.score))
        design, fitted, left_out = design_of(view), line[self.key], None
        if (certain := float(grid.certain.sum())) and not await view.absent_class():
            noun = "row" if design.unweighted else "weighted row"
            rows = f"{count(certain)} {noun}{'s' if certain != 1 else ''}"
            left_out = (
                f"leaves out {rows} with a probability of 0 or 1, whose log-odds are infinite"
            )
        if isinstance(fitted, str):
            return at_any_level(undefined(f"{fitted}; the fit {left_out}" if left_out else fitted))
        robust = await design.sandwich(Summed(fitted, partial(fitted.sums_on, grid, view.unit)))
        raised = partial(fitted.with_unseen_rows, grid, view.unit)
        variance = await design.against_model(robust, fitted.variance, raised)
        if robust is None:
            found = wald(fitted.value, variance, view.level, method="Wald")
        else:
            found = wald(fitted.value, variance, view.level, df=robust.df, method="Wald, sandwich")
            plain = math.sqrt(robust.sandwich) * (robust.sandwich > 1e-16)
            found = replace(found, se=plain) if variance else found
        found = replace(found, reason="; ".join(filter(None, (found.reason, left_out))) or None)
        return at_any_level(found, robust.df if robust else math.inf)


_ANY = (-math.inf, math.inf)
COEFFICIENTS = INTERCEPT, SLOPE, _ = (
    _Fitted("intercept", "Calibration intercept", bounds=_ANY, best=0.0),
    _Fitted("slope", "Calibration slope", bounds=_ANY, best=1.0),
    _Fitted("joint_intercept", "Intercept fitted with the slope", bounds=_ANY, best=0.0),
)


@shared
async def spline(view: View, score: str) -> Spline | str:
    """Text is the reason why there is none."""
    grid, totals, absent = await gather(
        clipped_grid(view, score), view.totals(), view.absent_class()
    )
    if reason := absent or no_slope(grid.points):
        return reason
    rarer = round(min(totals.events.effective_rows, totals.nonevents.effective_rows) + 1e-9)
    return fit_spline(grid.points, rarer) or "the score all but separates the classes"


@shared
async def isotonic(view: View, score: str) -> Isotonic:
    return fit_isotonic((await view.tally(score)).sum_w)


async def decomposition(view: View, score: str, loss: MeanLoss) -> Decomposition:
    (_, mean), fit = await gather(loss.sums(view, score), isotonic(view, score))
    return decompose(mean, fit.sum_w, loss.key)


async def spiegelhalter(view: View, score: str) -> Spiegelhalter:
    design = design_of(view)
    (total, per_weight), weights, robust = await gather(
        view.run(significance.SumSpiegelhalter(score)),
        design.weights(),
        design.sandwich(significance.SpiegelhalterTerm(score)),
    )

    def raised(robust: float, nonevent: float, event: float) -> float:
        """A sample with few events, or without its heavy ones, shows too small a sandwich."""
        least = per_weight * min(weights.lightest) * bool(event)
        return max(with_unseen_rows(robust, per_weight * event, event), float(least))

    variance = await design.against_model(robust, per_weight, raised)
    if math.isnan(variance):
        return Spiegelhalter(reason=TOO_FEW_UNITS)
    if variance <= 0:
        return Spiegelhalter(reason="it cannot vary, as when every probability is 0, 0.5 or 1")
    z = without_rounding(float(total / math.sqrt(variance)), 1)
    return Spiegelhalter(z, two_sided_p(z, robust.df if robust else math.inf))


async def hosmer_lemeshow(view: View, score: str) -> HosmerLemeshow:
    design = design_of(view)
    if design.why_dependent:
        return HosmerLemeshow(reason=design.why_dependent)
    values, weights = await gather(few_values(view, score), design.weights())
    by_value = values is not None and len(values) <= significance.GROUPS
    listed = view.dataset.intake.counts["read"] <= min(
        _MOST_ROWS_FOR_DECILES, view.options.max_items
    )
    if listed and not by_value:
        tally = await view.full_tally(score)
        expected = tally.sum_w.sum(axis=0) * to_probability(tally.lowest, view.axis(score).scale)
    else:
        fine = await fine_sums(view, score)
        least = significance.LEAST_EXPECTED * fine.sum_w.sum() / fine.rows.sum()
        held = fine.merged(edges_expecting(fine, least) if by_value else edges_of_cells(fine))
        tally, expected = held.tally(), held.expected.sum(axis=0)
    starts = np.arange(len(tally)) if by_value else significance.decile_starts(tally)
    exact = listed or values is not None
    return significance.hosmer_lemeshow(tally, expected, starts, weights, exact_deciles=exact)
