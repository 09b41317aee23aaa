"""A score's ``calibration``."""

import numpy as np

from scorecheck.design import design_of
from scorecheck.design.proportions import ONE_CLUSTER
from scorecheck.engine.planner import gather, gather_all, gather_by, given
from scorecheck.engine.view import View
from scorecheck.measures.catalogue import BRIER, LOG_LOSS, SCALED_BRIER
from scorecheck.measures.measure import Subject, estimate
from scorecheck.questions.calibration import fits
from scorecheck.questions.calibration.bands import band_table, calibration_error, jeffreys
from scorecheck.questions.calibration.ici import ici
from scorecheck.questions.calibration.plain_verdict import plain_verdict
from scorecheck.questions.calibration.shape import Calibration, Curves, Significance, SmoothGap
from scorecheck.questions.calibration.smooth import smooth_gap
from scorecheck.questions.calibration.smooth_band import risk_histogram, smooth_curve
from scorecheck.questions.calibration.survey import (
    binning,
    judge,
    ranges_shown,
    reliability,
    survey,
    tolerance_of,
)
from scorecheck.questions.calibration.verdict import one_kept_in


async def describe(view: View, score: str, *, drawn: bool) -> Calibration:
    """For a score that is a probability."""
    subject, options = Subject(score), view.options
    (found, judgment, ranges), losses, fitted, tests, pictured = await gather(
        gather(survey(view, score), judge(view, score), ranges_shown(view, score)),
        gather(
            gather_all(estimate(view, each, subject) for each in (BRIER, SCALED_BRIER, LOG_LOSS)),
            gather_all(fits.decomposition(view, score, each) for each in (BRIER, LOG_LOSS)),
            LOG_LOSS.sums(view, score),
        ),
        gather(
            gather_by({each.key: each.interval(view, subject) for each in fits.COEFFICIENTS}),
            fits.spline(view, score),
            fits.clipped_grid(view, score),
        ),
        gather(fits.spiegelhalter(view, score), fits.hosmer_lemeshow(view, score)),
        gather(_curves(view, score), ici(view, score)) if drawn else given(None),
    )
    (brier, scaled_brier, log_loss), (brier_parts, log_parts), (sums, _) = losses
    (line, spline, grid), whole = fitted, found.banded.whole
    curves, mean_gap = pictured or (None, None)
    ratio, p_value = whole.ratio(), jeffreys(whole)
    kept = None
    if judgment.reason != "rule":
        kept = one_kept_in(ratio, line["intercept"], line["slope"], judgment.gaps)
    return Calibration(
        verdict=judgment.verdict,
        verdict_reason=judgment.reason,
        tolerance=options.tolerance,
        tolerate=options.tolerate,
        shown_within=judgment.shown_within,
        gaps=judgment.gaps,
        departures=judgment.departures,
        top_of_queue=judgment.top_of_queue,
        expected=whole.expected,
        observed=whole.sums.tally().amount(whole.events),
        observed_over_expected=ratio,
        verified_share=whole.verified_share,
        brier=brier,
        scaled_brier=scaled_brier,
        log_loss=log_loss,
        base_rate_brier=brier_parts.uncertainty,
        decomposition=brier_parts,
        base_rate_log_loss=log_parts.uncertainty,
        log_loss_decomposition=log_parts,
        certain_and_wrong=sums.infinite_rows,
        clip=options.clip,
        intercept=line["intercept"],
        slope=line["slope"],
        joint_intercept=line["joint_intercept"],
        left_out_of_fits=design_of(view).amount(float(grid.certain.sum())),
        smooth=SmoothGap(reason=spline)
        if isinstance(spline, str)
        else smooth_gap(grid.points, spline),
        bands=band_table(ranges),
        ece=calibration_error(ranges, binning(view)),
        spiegelhalter=tests[0],
        hosmer_lemeshow=tests[1],
        jeffreys=Significance(p_value, ONE_CLUSTER if np.isnan(p_value) else None),
        curves=curves,
        ici=mean_gap,
        as_if_one_kept_in=kept,
        plain_verdict=plain_verdict(judgment, found.banded, found.spans, tolerance_of(view)),
    )


async def _curves(view: View, score: str) -> Curves:
    isotonic, smooth, grid = await gather(
        reliability(view, score),
        smooth_curve(view, score),
        fits.clipped_grid(view, score),
    )
    return Curves(isotonic, smooth, risk_histogram(grid))
