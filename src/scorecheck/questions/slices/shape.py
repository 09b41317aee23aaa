"""The shapes of slices, and of the search for them."""

from typing import Literal, TypedDict

from scorecheck.core.shape import Estimate, Number
from scorecheck.questions.thresholds.shape import Rule


class Slice(TypedDict):
    conditions: dict[str, str]
    score: str
    measure: Literal["recall", "false_positive_rate", "observed_over_expected", "relative_rate"]
    rule: Rule | None
    threshold: Number
    rows: int
    events: int
    value: Estimate
    rest: Number
    cause: Literal["poor_ranking", "scores_too_low", "scores_too_high", "base_rate"]
    relative_rate: Number
    p_value: float


class Searched(TypedDict):
    """``left_out`` counts the rarest categories, which were not searched."""

    column: str
    kind: Literal["categories", "numbers", "dates"]
    levels: int
    left_out: int
    left_out_of_pairs: int


class Search(TypedDict):
    """``explained`` has slices whose alerts differ with no fault of the model shown. ``reason``
    says why nothing could be searched."""

    columns: list[Searched]
    slices: int
    explained: list[Slice]
    complete: bool
    reason: str | None
