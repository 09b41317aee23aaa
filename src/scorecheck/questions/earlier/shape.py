"""The shape of ``reference`` and ``previous``, and of a score's ``score_bands``."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import optional
from scorecheck.core.result import Result
from scorecheck.measures.shape import Verdict
from scorecheck.questions.periods.shape import Stability, Thresholds
from scorecheck.questions.thresholds.shape import Rule


@dataclass(frozen=True)
class Bands(Result):
    edges: Sequence[float]
    ties: Sequence[float]
    grades: Sequence[str] = field(default=(), kw_only=True, metadata=optional())
    shares: Floats
    effective_rows: Floats


@dataclass(frozen=True)
class ScoreBands(Bands):
    by_grade: Bands | None


@dataclass(frozen=True)
class SampleChange(Result):
    """``difference`` is now minus before. ``verdict`` and ``p_value`` are for this measure alone;
    ``worsened`` is a loss of the model's own, allowing for the measures and scores watched, as
    ``worsened_p_value`` does."""

    score: str
    measure: str
    rule: Rule | None
    threshold: float | None
    before: float
    now: float
    difference: Estimate
    p_value: float
    verdict: Verdict
    margin: float
    worsened: bool
    worsened_p_value: float
    reason: str | None


@dataclass(frozen=True)
class Band(Result):
    """``low`` and ``high`` are equal for one value, and None at an open end or for a grade."""

    low: float | None
    high: float | None
    before: float
    now: float
    grade: str | None = None


@dataclass(frozen=True)
class Moved(Stability):
    bands: Sequence[Band] = ()


@dataclass(frozen=True)
class FixedTest(Result):
    """The ECB's test that the AUC has fallen, which takes the earlier one as known."""

    statistic: float = math.nan
    p_value: float = math.nan
    reason: str | None = None


@dataclass(frozen=True)
class Unlike(Result):
    """An option that differs, and the figures of ``scores`` that it keeps from being compared."""

    option: str
    before: object
    now: object
    figures: Sequence[str]
    scores: Sequence[str]
    reason: str


@dataclass(frozen=True)
class Turnover(Result):
    new: Sequence[str]
    resolved: Sequence[str]


@dataclass(frozen=True)
class Earlier(Result):
    source: str
    data: Mapping[str, Any]  # the JSON's ``data``, as some release saved it
    changes: Sequence[SampleChange]
    psi: dict[str, Moved]
    fixed_auc_test: dict[str, FixedTest]
    thresholds: dict[str, Thresholds]
    same_rows: Sequence[str]
    unlike: Sequence[Unlike]
    findings: Turnover | None = field(default=None, kw_only=True, metadata=optional())
