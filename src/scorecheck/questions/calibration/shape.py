"""The shape of a score's ``calibration``."""

from typing import Literal, NotRequired, TypedDict

from scorecheck.core.shape import Estimate, Number

A_RULE = "it is only ever 0 or 1, so it is a rule and states no chances"


class Stretch(TypedDict):
    low: float
    high: float
    one_value: bool
    rows: float
    events: float
    expected: float
    ratio: Estimate
    p_value: float | None


class Gap(Stretch):
    direction: Literal["too_low", "too_high"]


class Band(Stretch):
    predicted: float | None
    observed: Estimate
    sampled_rows: int
    verified_share: float | None
    lower_bound: bool
    chance_low: float | None
    chance_high: float | None
    adjusted_p_value: float | None
    jeffreys_p_value: float | None
    reason: str | None


class Shown(TypedDict):
    total: float | None
    everywhere: float | None


class Decomposition(TypedDict):
    miscalibration: Number
    discrimination: float
    uncertainty: float


class SmoothGap(TypedDict):
    smoother: str | None
    ici: float | None
    e50: float | None
    e90: float | None
    reason: str | None


class CalibrationError(TypedDict):
    value: float
    by_chance: float | None
    bands: int
    binning: str


class Significance(TypedDict):
    p_value: float | None
    reason: str | None


class Spiegelhalter(Significance):
    z: Number


class HosmerLemeshow(Significance):
    statistic: Number
    groups: int
    p_value_fitted: float | None
    exact_deciles: bool


class Reliability(TypedDict):
    predicted: list[float]
    observed: list[float]


class Isotonic(Reliability):
    chance_low: list[float | None]
    chance_high: list[float | None]


class Smooth(Reliability):
    low: list[float | None]
    high: list[float | None]


class Risks(TypedDict):
    edges: list[float]
    events: list[float]
    nonevents: list[float]
    logarithmic: bool


class Curves(TypedDict):
    isotonic: Isotonic
    smooth: Smooth | None
    risks: Risks


class Calibration(TypedDict):
    verdict: Literal["calibrated", "miscalibrated", "cannot_tell"]
    verdict_reason: str | None
    tolerance: float
    tolerate: Literal["too-high", "too-low"] | None
    shown_within: Shown
    gaps: list[Gap]
    departures: list[Gap]
    top_of_queue: Gap | None
    expected: float
    observed: float
    observed_over_expected: Estimate
    verified_share: float
    brier: Estimate
    scaled_brier: Estimate
    base_rate_brier: float
    decomposition: Decomposition
    log_loss: Estimate
    base_rate_log_loss: float
    log_loss_decomposition: Decomposition
    certain_and_wrong: int
    clip: float | None
    intercept: Estimate
    slope: Estimate
    joint_intercept: Estimate
    left_out_of_fits: float
    smooth: SmoothGap
    bands: list[Band]
    ece: CalibrationError
    spiegelhalter: Spiegelhalter
    hosmer_lemeshow: HosmerLemeshow
    jeffreys: Significance
    as_if_one_kept_in: float | None
    curves: NotRequired[Curves]
