"""The shape of a summary of several classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scorecheck.core.answer import Answer
from scorecheck.core.estimate import Estimate
from scorecheck.core.gate import CheckedGate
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
class Macro(Result):
    auc: Estimate
    average_precision: Estimate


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
    macro: Macro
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
    macro: Macro
    models: dict[str, Model]
    comparisons: Sequence[Compared]
    findings: Sequence[ClassFinding]
    within_chance: Sequence[ClassFinding]
    options: Options = field(metadata={"write": settings})
    classes: dict[str, Summary]
    answers: Sequence[Answer] = ()
    gates: Sequence[CheckedGate] = field(default=(), kw_only=True)
    passed: bool | None = field(default=None, kw_only=True)  # None where there is no gate
