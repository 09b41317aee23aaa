"""The shapes of slices, and of the search for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.questions.thresholds.shape import Rule

SliceMeasure: TypeAlias = Literal[
    "recall", "false_positive_rate", "observed_over_expected", "relative_rate"
]
Cause: TypeAlias = Literal["poor_ranking", "scores_too_low", "scores_too_high", "base_rate"]


@dataclass(frozen=True)
class Slice(Result):
    """``value`` is the ``measure`` in the slice, and ``rest`` in all other rows. ``relative_rate``
    is its events over those of the same scores elsewhere. ``p_value`` allows for the search."""

    conditions: dict[str, str]
    score: str
    measure: SliceMeasure
    rule: Rule | None
    threshold: float | None
    rows: int
    events: int
    value: Estimate
    rest: float
    cause: Cause
    relative_rate: float
    p_value: float


@dataclass(frozen=True)
class Searched(Result):
    """``left_out`` counts the rarest categories, which were not searched."""

    column: str
    kind: Literal["categories", "numbers", "dates"]
    levels: int
    left_out: int
    left_out_of_pairs: int


@dataclass(frozen=True)
class Search(Result):
    """``explained`` has slices whose alerts differ with no fault of the model shown. ``reason``
    says why nothing could be searched."""

    columns: Sequence[Searched]
    slices: int
    explained: Sequence[Slice]
    complete: bool
    reason: str | None
