"""The shape of a summary of several classes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scorecheck.core.answer import Answer
from scorecheck.core.estimate import Estimate
from scorecheck.core.gate import CheckedGate
from scorecheck.core.plain import INTERNAL
from scorecheck.core.result import Result
from scorecheck.measures.shape import Verdict
from scorecheck.options import Options
from scorecheck.questions.data.shape import Join
from scorecheck.questions.shape import StatedFinding, Summary, settings


@dataclass(frozen=True)
class Shared(Result):
    source: str
    label: str | None  # None where each class has a column of its own
    rows: int
    dropped: int
    unnamed: dict[str, int]  # the rows of each label that no class names
    filtered: int
    join: Join | None
    fingerprint: str


@dataclass(frozen=True)
class Average(Result):
    auc: Estimate
    average_precision: Estimate


@dataclass(frozen=True)
class ClassConfusion(Result):
    """A row for each true class, and a column for each highest score. ``no_class`` is one more row,
    if some are in no class. ``tied`` rows are shared equally among their highest scores."""

    classes: Sequence[str]
    counts: Sequence[Sequence[float]]
    no_class: Sequence[float] | None
    tied: float

    def cells(self) -> Iterator[tuple[str | None, str, float]]:
        """The true class, the one that scored highest, and the count."""
        for true, row in zip([*self.classes, None], [*self.counts, self.no_class], strict=True):
            yield from ((true, *each) for each in zip(self.classes, row or (), strict=False))


@dataclass(frozen=True)
class Mistake(Result):
    class_name: str | None = field(metadata={"key": "class"})  # None for the rows of no class
    taken_for: str
    rows: float
    flagged: float
    share: float


@dataclass(frozen=True)
class Model(Result):
    columns: dict[str, str]
    macro: Average
    micro: Average
    weighted: Average
    confusion: ClassConfusion | None
    confusion_reason: str | None
    rules: dict[str, str]  # of the threshold at which each class's mistakes were counted
    mistakes: Sequence[Mistake]


@dataclass(frozen=True)
class Compared(Result):
    class_name: str | None = field(metadata={"key": "class"})  # None for the mean over the classes
    score: str
    baseline: str
    measure: str
    difference: Estimate
    p_value: float
    p_value_unadjusted: float
    verdict: Verdict
    reason: str | None


@dataclass(frozen=True)
class ClassFinding(StatedFinding):
    class_name: str = field(metadata={"key": "class"})


@dataclass(frozen=True)
class ClassSummary(Result):
    schema: int
    version: str
    data: Shared
    macro: Average  # these four are the first model's
    micro: Average
    weighted: Average
    confusion: ClassConfusion | None
    models: dict[str, Model]
    comparisons: Sequence[Compared]
    findings: Sequence[ClassFinding]
    within_chance: Sequence[ClassFinding]
    options: Options = field(metadata={"write": settings})
    classes: dict[str, Summary]
    answers: Sequence[Answer] = ()
    # Each class's answers on the advised model, where any fault must stand among all the classes.
    judged: Mapping[str, Sequence[Answer]] = field(
        default_factory=dict, kw_only=True, metadata=INTERNAL
    )
    flags: Mapping[str, Any] | None = field(default=None, kw_only=True, metadata=INTERNAL)
    gates: Sequence[CheckedGate] = field(default=(), kw_only=True)
    passed: bool | None = field(default=None, kw_only=True)  # None where there is no gate
