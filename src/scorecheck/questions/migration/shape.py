"""The shape of ``reference.migration``."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scorecheck.core.result import Result


@dataclass(frozen=True)
class Move(Result):
    """The ECB's test that no more borrowers of ``grade`` moved ``to`` a grade than to the one
    ``nearer`` their own. Only ``adjusted_p_value`` and ``fails`` allow for the number of tests."""

    grade: str
    to: str
    nearer: str
    borrowers: float
    statistic: float
    p_value: float
    adjusted_p_value: float
    fails: bool


@dataclass(frozen=True)
class Migration(Result):
    """``counts`` has a row for each grade in the reference and a column for each today, safest
    first. ``left`` goes by the grade in the reference, and ``joined`` by today's."""

    column: str
    id: str
    grades: Sequence[str]
    counts: Sequence[Sequence[float]]
    left: Sequence[float]
    joined: Sequence[float]
    without_id: int  # rows of either sample, which are in no count
    upper_bandwidth: float
    lower_bandwidth: float
    stability: Sequence[Move]

    def cells(self) -> Iterator[dict[str, object]]:
        """The matrix in long form. None stands for outside the sample."""
        grades = [*self.grades, None]
        rows = [[*row, left] for row, left in zip(self.counts, self.left, strict=True)]
        for before, row in zip(grades, [*rows, self.joined], strict=True):
            for now, borrowers in zip(grades, row, strict=False):
                yield {"before": before, "now": now, "borrowers": borrowers}
