"""The shape of a score's ``ranking``."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import INTERNAL, optional
from scorecheck.core.result import Result
from scorecheck.measures.shape import Distribution, Pairs


@dataclass(frozen=True)
class Gain(Result):
    """What the top share of the rows holds. A tie is shared out evenly."""

    share: float
    recall: Estimate
    lift: Estimate


@dataclass(frozen=True)
class RocBand(Result):
    false_positive_rate: Floats
    recall: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Curve(Result):
    threshold: Sequence[float | None]
    short_threshold: Sequence[float | None]
    tp: Sequence[float]
    fp: Sequence[float]


@dataclass(frozen=True)
class Ladder:
    """What round thresholds flag, and how the score is stored. Between events a curve has no
    points, and a reader who picks a threshold needs them."""

    threshold: Sequence[float]
    tp: Sequence[float]
    fp: Sequence[float]
    float32: bool
    whole: bool


@dataclass(frozen=True)
class Ranking(Result):
    auc: Estimate
    gini: Estimate
    average_precision: Estimate
    partial_auc: Estimate
    partial_auc_standardized: Estimate
    recall_at_fpr: Estimate
    ks: Estimate
    max_fpr: float
    pairs: Pairs | None
    rounding_bound: float | None
    distinct_scores: int | None
    is_rule: bool
    distribution: Distribution | None = field(
        default=None, kw_only=True, metadata=optional("drawn")
    )
    gain: Sequence[Gain] | None = field(default=None, kw_only=True, metadata=optional("drawn"))
    roc_band: RocBand | None = field(default=None, kw_only=True, metadata=optional("drawn"))
    curve: Curve | None = field(default=None, kw_only=True, metadata=optional("drawn"))
    ladder: Ladder | None = field(default=None, kw_only=True, metadata=INTERNAL)
