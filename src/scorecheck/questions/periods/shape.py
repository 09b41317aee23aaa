"""The shapes of ``drift``, ``maturity`` and ``split``, and of what only a period has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.growth import Growth
from scorecheck.core.plain import INTERNAL
from scorecheck.core.result import Result
from scorecheck.questions.data.shape import Rows
from scorecheck.questions.policies.shape import Kind
from scorecheck.questions.recalibration.shape import Judgment
from scorecheck.questions.thresholds.shape import Confusion, Rule

PSI_THAT_MATTERS = 0.1  # the usual rule of thumb
RATIO_THAT_MATTERS = 0.1  # a change in observed over expected, or in a slope
LARGE_FALL = 0.05  # in AUC; a plain yes rules it out

Held: TypeAlias = Literal["held", "failed", "cannot_tell"]


@dataclass(frozen=True)
class Stability(Result):
    """``chance`` is the value that PSI stays below, at the confidence level, if nothing moved."""

    value: float = math.nan
    chance: float = math.nan
    p_value: float = math.nan
    reason: str | None = None


@dataclass(frozen=True)
class Change(Result):
    """The range of periods, ``first`` to ``last``, in which a measure differs most.

    ``inside`` is the measure there and ``outside`` in the other periods. A ``lasting`` range
    runs to the last period judged. A ``steady`` change is a straight line through all periods, from
    ``outside`` in the first to ``inside`` in the last.
    ``difference`` and ``p_value`` allow for the search.
    ``detectable`` is about the lasting fall, halfway through, that is found 9 times in 10.
    """

    verdict: Literal["fell", "rose"]
    difference: Estimate
    p_value: float
    first: str
    last: str
    lasting: bool
    inside: float
    outside: float
    detectable: float
    steady: bool


@dataclass(frozen=True)
class NoChange(Result):
    """The same keys where chance explains the most that was found, or nothing was searched."""

    verdict: Literal["no_change_found", "cannot_tell"]
    difference: Estimate
    p_value: float = math.nan
    first: str | None = None
    last: str | None = None
    lasting: bool | None = None
    inside: float = math.nan
    outside: float = math.nan
    detectable: float = math.nan
    steady: bool | None = None


@dataclass(frozen=True)
class Move(Result):
    verdict: Literal["moved", "no_change_found", "cannot_tell"]
    beyond_chance: Sequence[str]
    largest: str | None
    reference: Sequence[str]
    edges: Sequence[float]
    ties: Sequence[float]


@dataclass(frozen=True)
class ScoreDrift(Result):
    auc: Change | NoChange
    observed_over_expected: Change | NoChange | None
    psi: Move


@dataclass(frozen=True)
class Drift(Result):
    every: str
    unverified: bool
    event_rate: Change | NoChange
    scores: dict[str, ScoreDrift]


@dataclass(frozen=True)
class Maturity(Result):
    as_of: str
    method: Literal["delay", "counted", "estimated"]
    required: float
    history_too_short: bool
    immature: Sequence[str]
    rows_left_out: int
    events_left_out: int


@dataclass(frozen=True)
class SplitSide(Result):
    """The rows on one side of the date. ``confusion`` and the costs are under the first rule."""

    auc: Estimate
    observed_over_expected: Estimate
    confusion: Confusion | None = None
    verified_share: float | None = None
    cost: Estimate | None = None
    cost_per_row: Estimate | None = None


@dataclass(frozen=True)
class SplitPolicy(Result):
    """The policy that the report tests. ``threshold`` is set only where that is all of it."""

    rule: Rule
    kind: Kind
    threshold: float | None
    before: SplitSide
    after: SplitSide


@dataclass(frozen=True)
class Check(Result):
    """One measure under one rule: against its ``limit``, or else against the earlier rows.

    ``difference`` is after minus before, and ``worsened`` says that it is a loss beyond chance.
    ``p_value`` is that of the loss, and of the missed limit too, allowing for all the checks.
    """

    rule: Rule
    threshold: float | None
    measure: str
    limit: float | None
    before: Estimate
    after: Estimate
    difference: Estimate
    worsened: bool
    verdict: Held
    p_value: float
    # As a share of the limit, or else of the earlier value. A gain is negative.
    loss: float = field(default=math.nan, kw_only=True, metadata=INTERNAL)
    growth: Growth = field(default=Growth(), kw_only=True, metadata=INTERNAL)


@dataclass(frozen=True)
class Thresholds(Result):
    """``reason`` says why no threshold could be chosen on the earlier rows."""

    verdict: Held
    reason: str | None
    checks: Sequence[Check]


@dataclass(frozen=True)
class OutOfTime(Result):
    """A threshold and a calibrator from the earlier rows, and how they fare on the later.

    Attributes
    ----------
    rule, threshold, threshold_reason
        The threshold, where it came from, and why there is none.
    before, after
        Each holds ``auc``, ``observed_over_expected``, the ``confusion`` at that threshold and its
        ``cost_per_row``.
    auc_difference, auc_fell, auc_p_value
        After minus before, and whether that is a fall beyond chance.
    psi
        How far the scores moved.
    calibrator, calibrator_reason
        The logistic calibrator of the earlier rows, or why there is none.
    recalibration
        Its gain on the later rows. Here before and after mean without and with it.
    checks, threshold_verdict
        A check of every threshold, limit and budget that was asked for. The verdict is "failed" if
        any failed, "held" if all held, and otherwise "cannot_tell". Where there is a ``policy``,
        it leaves out the best threshold of the earlier rows.
    policy
        Both sides under the policy in force if that was given, or else under the one advised on
        the earlier rows. None where there is no aim, or that policy is of another score.
    auc_growth
        The ``factor`` by which the later rows, or ``both`` sides, must grow to show a fall in the
        AUC or rule out a large one. It is not in the JSON.
    """

    rule: Rule
    threshold: float | None
    threshold_reason: str | None
    before: SplitSide
    after: SplitSide
    auc_difference: Estimate
    auc_fell: bool  # beyond chance, allowing for the number of scores
    auc_p_value: float  # likewise
    psi: Stability
    calibrator: dict[str, object] | None
    calibrator_reason: str | None
    recalibration: Judgment | None
    threshold_verdict: Held
    checks: Sequence[Check]
    policy: SplitPolicy | None
    auc_growth: Growth = field(default=Growth(), kw_only=True, metadata=INTERNAL)


@dataclass(frozen=True)
class Split(Result):
    date: str
    before: Rows
    after: Rows
    unverified: bool
    scores: dict[str, OutOfTime]
