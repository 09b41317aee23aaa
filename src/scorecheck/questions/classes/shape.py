"""The shape of a summary of several classes."""

from typing import TypedDict

from scorecheck.core.shape import Estimate, Verdict
from scorecheck.questions.data.shape import Join
from scorecheck.questions.shape import Settings, StatedFinding, Summary


class Shared(TypedDict):
    source: str
    label: str | None  # None where each class has a column of its own
    rows: int
    dropped: int
    unnamed: dict[str, int]  # the rows of each label that no class names
    filtered: int
    join: Join | None
    fingerprint: str


class Macro(TypedDict):
    auc: Estimate
    average_precision: Estimate


# A class of None is the rows of no class.
Mistake = TypedDict(
    "Mistake",
    {"class": str | None, "taken_for": str, "rows": float, "flagged": float, "share": float},
)


class Model(TypedDict):
    columns: dict[str, str]
    macro: Macro
    rules: dict[str, str]  # of the threshold at which each class's mistakes were counted
    mistakes: list[Mistake]


# A class of None is the mean over the classes.
Compared = TypedDict(
    "Compared",
    {
        "class": str | None,
        "score": str,
        "baseline": str,
        "measure": str,
        "difference": Estimate,
        "p_value": float | None,
        "p_value_unadjusted": float | None,
        "verdict": Verdict,
        "reason": str | None,
    },
)

_OfClass = TypedDict("_OfClass", {"class": str})


class ClassFinding(StatedFinding, _OfClass):
    pass


class ClassSummary(TypedDict):
    schema: int
    version: str
    data: Shared
    macro: Macro
    models: dict[str, Model]
    comparisons: list[Compared]
    findings: list[ClassFinding]
    within_chance: list[ClassFinding]
    options: Settings
    classes: dict[str, Summary]
