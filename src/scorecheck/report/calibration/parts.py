"""The groups and periods in which observed over expected is not what it is elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass

from scorecheck.core.wording import apart, factor
from scorecheck.options.calibration import unwaived
from scorecheck.questions.shape import Summary
from scorecheck.report.periods.findings import changed, when

_CHANGE_THAT_MATTERS = 1.1  # large data makes any change between periods significant


@dataclass(frozen=True)
class Disagreement:
    """``factor`` is the larger error of the two sides, and ``is_beyond`` the tolerance or not."""

    kind: str
    place: str
    ratio: float
    elsewhere: str
    other_ratio: float
    factor: float
    is_beyond: bool

    def __str__(self) -> str:
        own, other = apart(self.ratio, self.other_ratio, factor)
        return (
            f"Events are {own} times those predicted {self.place}, against {other} times "
            f"{self.elsewhere}."
        )


def disagreements(summary: Summary, score: str) -> Iterator[Disagreement]:
    """The largest first."""
    found = []
    for kind, place, ratio, elsewhere, other in _sides(summary, score):
        counted = [unwaived(each, summary.options.tolerate) for each in (ratio, other)]
        if max(counted) > _CHANGE_THAT_MATTERS * min(counted):
            error = max(max(counted), 1 / min(counted) if min(counted) else float("inf"))
            is_beyond = error > summary.options.tolerance
            found.append(Disagreement(kind, place, ratio, elsewhere, other, error, is_beyond))
    yield from sorted(found, key=lambda each: -each.factor)


def _sides(summary: Summary, score: str) -> Iterator[tuple[str, str, float, str, float]]:
    for each in summary.group_differences:
        if (each.score, each.measure) == (score, "observed_over_expected"):
            place = f"where {each.column} is {each.group}"
            yield "in some groups", place, each.value, "elsewhere", each.others
    drift, split = summary.drift, summary.split
    change = drift.scores[score].observed_over_expected if drift else None
    if changed(change):
        yield "in some periods", when(change), change.inside, "at other times", change.outside
    if split:
        sides = split.scores[score]
        before, after = sides.before.observed_over_expected, sides.after.observed_over_expected
        if before.high < after.low or after.high < before.low:
            yield "in some periods", f"from {split.date} on", after.value, "before", before.value
