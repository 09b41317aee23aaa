"""The shape of a score's ``calibration``."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from scorecheck.core.answer import State
from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import INTERNAL, optional
from scorecheck.core.result import Result
from scorecheck.measures.shape import Decomposition, Distribution

A_RULE = "it is only ever 0 or 1, so it is a rule and states no chances"


@dataclass(frozen=True)
class MiscalibratedRange(Result):
    """A range whose probabilities are too low or too high."""

    direction: Literal["too_low", "too_high"]
    low: float
    high: float
    one_value: bool
    rows: float
    events: float
    expected: float
    ratio: Estimate
    p_value: float


@dataclass(frozen=True)
class Band(Result):
    """``rows``, ``events`` and the chance range are weighted; ``sampled_rows`` is not."""

    low: float
    high: float
    one_value: bool
    rows: float
    events: float
    expected: float
    predicted: float
    observed: Estimate
    ratio: Estimate
    sampled_rows: int
    verified_share: float
    lower_bound: bool
    chance_low: float = math.nan
    chance_high: float = math.nan
    p_value: float = math.nan
    adjusted_p_value: float = math.nan
    jeffreys_p_value: float = math.nan
    reason: str | None = None  # why a p-value is missing


@dataclass(frozen=True)
class Shown(Result):
    """The least tolerances that the data supports. NaN where it supports none."""

    total: float = math.nan
    everywhere: float = math.nan


@dataclass(frozen=True)
class Level(Result):
    """The low, middle or high probabilities. Each limit of the ``rate`` is one-sided."""

    predicted: float
    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class PlainVerdict(Result):
    """The total and all ``levels`` are shown to be ``within`` a factor, which "roughly" needs to be
    at most ``rough``. That would take ``growth`` times the data, if the probabilities are right.
    ``doubt`` is the range that is possibly off."""

    state: State = "cannot_tell"
    levels: Sequence[Level] = ()
    within: float = math.nan
    rough: float = math.nan
    doubt: MiscalibratedRange | None = None
    growth: float = math.nan


@dataclass(frozen=True)
class SmoothGap(Result):
    """The mean, median and 90th percentile over rows of the distance to the smooth curve."""

    smoother: str | None = None
    ici: float = math.nan
    e50: float = math.nan
    e90: float = math.nan
    reason: str | None = None


@dataclass(frozen=True)
class CalibrationError(Result):
    """The row-weighted mean gap over the bands, and its mean for a calibrated model."""

    value: float
    by_chance: float
    bands: int
    binning: str


@dataclass(frozen=True)
class Significance(Result):
    p_value: float
    reason: str | None


@dataclass(frozen=True)
class Spiegelhalter(Result):
    z: float = math.nan
    p_value: float = math.nan
    reason: str | None = None


@dataclass(frozen=True)
class HosmerLemeshow(Result):
    """``p_value`` has as many degrees of freedom as groups, which is right for fresh rows.
    ``p_value_fitted`` has two fewer, for the rows that a logistic model was fitted to."""

    statistic: float = math.nan
    groups: int = 0
    p_value: float = math.nan
    p_value_fitted: float = math.nan
    exact_deciles: bool = True
    reason: str | None = None
    # The part of ``reason`` that is about ``p_value`` is this too.
    unreliable: str | None = field(default=None, metadata=INTERNAL)

    @property
    def caveat(self) -> str | None:
        return self.reason if math.isnan(self.p_value) else self.unreliable


@dataclass(frozen=True)
class Isotonic(Result):
    """``chance_low`` and ``chance_high`` are a pointwise consistency band."""

    predicted: Floats
    observed: Floats
    chance_low: Floats
    chance_high: Floats


@dataclass(frozen=True)
class Smooth(Result):
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Curves(Result):
    isotonic: Isotonic
    smooth: Smooth | None
    risks: Distribution


@dataclass(frozen=True)
class Calibration(Result, shown=("verdict", "observed_over_expected", "slope", "brier")):
    """Whether the probabilities can be believed: the verdict, measures, bands and tests.

    Attributes
    ----------
    verdict, verdict_reason
        "calibrated", "miscalibrated" or "cannot_tell", and why.
    tolerance, tolerate, clip
        The options that it was judged with.
    shown_within
        The smallest tolerances that the data supports, in total and everywhere.
    gaps
        The clearest range in each direction that is off by more than ``tolerance``.
    departures, top_of_queue
        The clearest ranges that are off beyond chance, and the top if it is off when tested alone.
    expected, observed, observed_over_expected
        The sum of the probabilities, the events, and their ratio.
    verified_share
        The share of rows whose label was verified.
    brier, scaled_brier, log_loss
        Estimates of the losses.
    base_rate_brier, base_rate_log_loss
        The losses of giving every row the event rate.
    decomposition, log_loss_decomposition
        Each loss as miscalibration - discrimination + uncertainty.
    certain_and_wrong
        The rows that gave a probability of 0 to what happened.
    intercept, slope, joint_intercept
        The intercept with the slope held at 1, the slope, and the intercept fitted with it.
    left_out_of_fits
        The rows with a probability of 0 or 1.
    smooth, ece
        The distance to a smooth curve, and the mean gap over the bands.
    ici
        The mean distance to that curve, with its interval. For all rows only.
    bands, curves
        Predicted against observed rates, as a table and for drawing.
    spiegelhalter, hosmer_lemeshow, jeffreys
        The classical tests.
    as_if_one_kept_in
        If the odds look like those of training on one non-event in so many, that number.
    plain_verdict
        The verdict in the five states of the report's answer, and what they rest on.
    """

    verdict: Literal["calibrated", "miscalibrated", "cannot_tell"]
    verdict_reason: str | None
    tolerance: float
    tolerate: Literal["too-high", "too-low"] | None
    shown_within: Shown
    gaps: Sequence[MiscalibratedRange]
    departures: Sequence[MiscalibratedRange]
    top_of_queue: MiscalibratedRange | None
    expected: float
    observed: float
    observed_over_expected: Estimate
    verified_share: float
    brier: Estimate
    scaled_brier: Estimate
    log_loss: Estimate
    base_rate_brier: float
    decomposition: Decomposition
    base_rate_log_loss: float
    log_loss_decomposition: Decomposition
    certain_and_wrong: int
    clip: float | None
    intercept: Estimate
    slope: Estimate
    joint_intercept: Estimate
    left_out_of_fits: float
    smooth: SmoothGap
    ici: Estimate | None = field(default=None, kw_only=True, metadata=optional())
    bands: Sequence[Band]
    ece: CalibrationError
    spiegelhalter: Spiegelhalter
    hosmer_lemeshow: HosmerLemeshow
    jeffreys: Significance
    curves: Curves | None = field(default=None, kw_only=True, metadata=optional())
    as_if_one_kept_in: float | None
    plain_verdict: PlainVerdict = field(kw_only=True, repr=False, compare=False, metadata=INTERNAL)
