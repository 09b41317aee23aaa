"""Each grade's observed rate, and the one-sided tests that its prediction is too low."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorecheck.core.error_rate import Share, holm
from scorecheck.core.estimate import undefined
from scorecheck.design.proportions import ONE_CLUSTER
from scorecheck.measures.band_range import UNREACHED, BandRange
from scorecheck.questions.calibration.bands import jeffreys
from scorecheck.questions.calibration.binomial import at_least
from scorecheck.questions.grades.shape import AMBER, RED, Grade
from scorecheck.questions.grades.tails import vasicek_p

_EMPTY = "this grade is empty"


def counted(
    name: str | None, band_range: BandRange, value: float, *, rows: float, reason: str | None
) -> Grade:
    amount, share = band_range.banded.design.amount, band_range.sum_w / rows
    observed = band_range.observed() if band_range.sum_w else undefined(_EMPTY)
    return Grade(
        name,
        amount(band_range.sum_w),
        share,
        value,
        amount(band_range.events),
        observed,
        reason=reason,
    )


def tested(
    grade: Grade, band_range: BandRange, parts: Sequence[BandRange], rho: float | None
) -> Grade:
    """``parts`` are the grades that the range is made of."""
    if not band_range.sum_w:
        return replace(grade, expected=0.0, reason=_EMPTY)
    grade = replace(grade, expected=band_range.expected, predicted=band_range.predicted)
    if math.isnan(band_range.rows):
        return replace(grade, reason=ONE_CLUSTER if band_range.known else UNREACHED)
    posterior = jeffreys(band_range)
    correlated = math.nan if rho is None else _tail(band_range, parts, rho)
    # Jeffreys' test rejects a tiny grade that has no event at all.
    deciding = 1.0 if not band_range.events else posterior if rho is None else correlated
    return replace(
        grade,
        jeffreys_p_value=posterior,
        binomial_p_value=_tail(band_range, parts, None),
        vasicek_p_value=correlated,
        light="red" if deciding < RED else "amber" if deciding < AMBER else "green",
    )


def adjusted(
    grades: Sequence[Grade], ranges: Sequence[BandRange], rho: float | None, scores: int
) -> list[Grade]:
    """Holm's rule over the grades, and Bonferroni's over the scores, on the exact test."""
    share, tests = (
        Share(ranges[0].banded.level).among(scores),
        sum(bool(e.light) for e in grades),
    )

    def p_value(grade: Grade, band_range: BandRange) -> float:
        if not grade.light:
            return math.nan
        if not band_range.banded.design.why_dependent:
            return grade.binomial_p_value if rho is None else grade.vasicek_p_value
        # Few clusters have heavier tails at this test's own level than at the report's.
        return _tail(band_range.at_level(share.among(tests).strict_level), [band_range], rho)

    found = holm(list(map(p_value, grades, ranges)))
    return [
        replace(grade, adjusted_p_value=share.adjusted(p), fails=share.rejects(p))
        for grade, p in zip(grades, found, strict=True)
    ]


def _tail(band_range: BandRange, parts: Sequence[BandRange], rho: float | None) -> float:
    if not rho:
        return at_least(band_range.count, band_range.rows, band_range.predicted)
    chances, shares = np.array(
        [(e.predicted, e.sum_w / band_range.sum_w) for e in parts if e.sum_w]
    ).T
    return vasicek_p(band_range.count, band_range.rows, chances, shares, rho)
