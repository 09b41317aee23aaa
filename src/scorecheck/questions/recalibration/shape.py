"""The shapes of a score's ``miscalibration_cost``, and of ``scorecheck recalibrate``'s result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.measures.shape import Verdict

Loss: TypeAlias = Literal["brier", "log_loss"]


@dataclass(frozen=True)
class Outcome(Result):
    """What one way of applying the rule comes to, over all the rows."""

    alerts: float
    false_alarms: float
    missed: float
    cost: Estimate


@dataclass(frozen=True)
class LogisticLine(Result):
    method: Literal["logistic"]
    intercept: float
    slope: float


@dataclass(frozen=True)
class MiscalibrationCost(Result):
    threshold: float
    equivalent_threshold: float
    as_given: Outcome
    recalibrated: Outcome
    saving: Estimate
    verdict: Verdict
    calibrator: LogisticLine
    folds: int


@dataclass(frozen=True)
class Losses(Result):
    brier: Estimate
    log_loss: Estimate


@dataclass(frozen=True)
class Fit(Result):
    observed_over_expected: Estimate
    brier: Estimate
    log_loss: Estimate


@dataclass(frozen=True)
class Judgment(Result):
    """``verdict`` is read from the interval of the gain that ``judged_by`` names."""

    before: Fit
    after: Fit
    gain: Losses
    verdict: Verdict
    judged_by: Loss


@dataclass(frozen=True)
class Calibrator(Result):
    method: Literal["odds-shift", "logistic", "beta", "isotonic"]
    scale: str
    lower_is_positive: bool
    parameters: Mapping[str, Any]  # as a calibrator's file holds them
    origin: dict[str, object]


@dataclass(frozen=True)
class Repair(Result):
    """The fields from ``before`` to ``folds`` are None unless rows were given to judge it on."""

    schema: int
    score: str | None
    calibrator: Calibrator
    judged_on: str | None
    before: Fit | None = None
    after: Fit | None = None
    gain: Losses | None = None
    verdict: Verdict | None = None
    judged_by: Loss | None = None
    folds: int | None = None
    notes: Sequence[str] = ()

    @property
    def judgment(self) -> Judgment | None:
        if self.before and self.after and self.gain and self.verdict and self.judged_by:
            return Judgment(self.before, self.after, self.gain, self.verdict, self.judged_by)
        return None
