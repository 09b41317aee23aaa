"""A score's keys about calibration."""

from typing import Any

import numpy as np

from scorecheck.core.plain import joined
from scorecheck.design import design_of
from scorecheck.design.proportions import ONE_CLUSTER
from scorecheck.engine.planner import gather, gather_all, gather_by
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import BRIER, LOG_LOSS, SCALED_BRIER
from scorecheck.measures.measure import Subject, estimate
from scorecheck.questions.calibration import fits
from scorecheck.questions.calibration.bands import band_table, calibration_error, jeffreys
from scorecheck.questions.calibration.smooth import SmoothGap, smooth_gap
from scorecheck.questions.calibration.smooth_band import risk_histogram, smooth_curve
from scorecheck.questions.calibration.survey import (
    binning,
    judge,
    ranges_shown,
    reliability,
    survey,
)
from scorecheck.questions.calibration.verdict import one_kept_in


async def describe(view: View, score: str, *, drawn: bool) -> dict[str, Any]:
    if reason := view.axis(score).not_probability:
        return {"calibration": None, "not_probability": reason}
    parts = [_totals, _losses, _fits, _bands, _tests, *([_curves] if drawn else [])]
    described = joined(await gather_all(part(view, score) for part in parts))
    evidence = (described[key] for key in ("observed_over_expected", "intercept", "slope", "gaps"))
    rule = described["verdict_reason"] == "rule"
    described["as_if_one_kept_in"] = None if rule else one_kept_in(*evidence)
    return {"calibration": described, "not_probability": None}


async def _totals(view: View, score: str) -> dict[str, Any]:
    found, judgment = await gather(survey(view, score), judge(view, score))
    whole = found.banded.whole
    return {
        "verdict": judgment.verdict,
        "verdict_reason": judgment.reason,
        "tolerance": view.options.tolerance,
        "tolerate": view.options.tolerate,
        "shown_within": judgment.shown_within,
        "gaps": judgment.gaps,
        "departures": judgment.departures,
        "top_of_queue": judgment.top_of_queue,
        "expected": whole.expected,
        "observed": whole.sums.tally().amount(whole.events),
        "observed_over_expected": whole.ratio(),
        "verified_share": whole.verified_share,
    }


async def _losses(view: View, score: str) -> dict[str, Any]:
    losses = (BRIER, SCALED_BRIER, LOG_LOSS)
    found, brier_parts, log_parts, (sums, _) = await gather(
        gather_by({each.key: estimate(view, each, Subject(score)) for each in losses}),
        fits.decomposition(view, score, BRIER),
        fits.decomposition(view, score, LOG_LOSS),
        LOG_LOSS.sums(view, score),
    )
    return {
        **found,
        "base_rate_brier": brier_parts.uncertainty,
        "decomposition": brier_parts,
        "base_rate_log_loss": log_parts.uncertainty,
        "log_loss_decomposition": log_parts,
        "certain_and_wrong": sums.infinite_rows,
        "clip": view.options.clip,
    }


async def _fits(view: View, score: str) -> dict[str, Any]:
    line, spline, grid = await gather(
        gather_by({each.key: each.interval(view, Subject(score)) for each in fits.COEFFICIENTS}),
        fits.spline(view, score),
        fits.clipped_grid(view, score),
    )
    smooth = (
        SmoothGap(reason=spline) if isinstance(spline, str) else smooth_gap(grid.points, spline)
    )
    certain = float(grid.certain.sum())
    return {
        **line,
        "left_out_of_fits": design_of(view).amount(certain),
        "smooth": smooth,
    }


async def _bands(view: View, score: str) -> dict[str, Any]:
    ranges = await ranges_shown(view, score)
    return {
        "bands": band_table(ranges),
        "ece": calibration_error(ranges, binning(view)),
    }


async def _tests(view: View, score: str) -> dict[str, Any]:
    spiegelhalter, hosmer_lemeshow, found = await gather(
        fits.spiegelhalter(view, score),
        fits.hosmer_lemeshow(view, score),
        survey(view, score),
    )
    p_value = jeffreys(found.banded.whole)
    return {
        "spiegelhalter": spiegelhalter,
        "hosmer_lemeshow": hosmer_lemeshow,
        "jeffreys": {"p_value": p_value, "reason": ONE_CLUSTER if np.isnan(p_value) else None},
    }


async def _curves(view: View, score: str) -> dict[str, Any]:
    isotonic, smooth, grid = await gather(
        reliability(view, score),
        smooth_curve(view, score),
        fits.clipped_grid(view, score),
    )
    return {"curves": {"isotonic": isotonic, "smooth": smooth, "risks": risk_histogram(grid)}}
