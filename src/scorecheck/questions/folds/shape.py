"""The shape of ``folds``."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core.result import Result


@dataclass(frozen=True)
class FoldRow(Result):
    fold: str
    repeat: str | None
    score: str
    rows: int
    events: int
    auc: float | None
    average_precision: float | None


@dataclass(frozen=True)
class Folds(Result):
    """``count`` is the most folds in a repeat. The first repeat of ``table`` is the one that all
    figures but ranking and comparisons describe."""

    count: int
    repeats: int
    table: Sequence[FoldRow]
