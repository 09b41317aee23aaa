"""The shapes of a score's ``miscalibration_cost``, and of ``scorecheck recalibrate``'s result."""

from typing import Literal, TypeAlias, TypedDict

from scorecheck.core.shape import Estimate, Verdict

Loss: TypeAlias = Literal["brier", "log_loss"]


class Outcome(TypedDict):
    alerts: float
    false_alarms: float
    missed: float
    cost: Estimate


class LogisticLine(TypedDict):
    method: Literal["logistic"]
    intercept: float
    slope: float


class MiscalibrationCost(TypedDict):
    threshold: float
    equivalent_threshold: float | None
    as_given: Outcome
    recalibrated: Outcome
    saving: Estimate
    verdict: Verdict
    calibrator: LogisticLine
    folds: int


class Losses(TypedDict):
    brier: Estimate
    log_loss: Estimate


class Fit(Losses):
    observed_over_expected: Estimate


class Judgment(TypedDict):
    before: Fit
    after: Fit
    gain: Losses
    verdict: Verdict
    judged_by: Loss


class Parameters(TypedDict, total=False):
    """Each method has some of these."""

    intercept: float
    slope: float
    a: float
    b: float
    scores: list[float]
    probabilities: list[float]


class Calibrator(TypedDict):
    method: Literal["odds-shift", "logistic", "beta", "isotonic"]
    scale: str
    lower_is_positive: bool
    parameters: Parameters
    origin: dict[str, object]


class _Repair(TypedDict):
    schema: int
    calibrator: Calibrator
    judged_on: str | None
    folds: int | None
    notes: list[str]


class JudgedRepair(_Repair, Judgment):
    score: str


class UnjudgedRepair(_Repair):
    score: str | None
    before: None
    after: None
    gain: None
    verdict: None
    judged_by: None
