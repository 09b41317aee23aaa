"""The shape of ``reference`` and ``previous``, and of a score's ``score_bands``."""

from typing import NotRequired, TypedDict

from scorecheck.core.shape import Estimate, Number, Verdict
from scorecheck.questions.periods.shape import Check, Held, Stability
from scorecheck.questions.thresholds.shape import Rule


class ScoreBands(TypedDict):
    edges: list[Number]
    ties: list[Number]
    shares: list[float]
    effective_rows: list[float]
    grades: NotRequired[list[str]]
    by_grade: NotRequired["ScoreBands | None"]


class Change(TypedDict):
    score: str
    measure: str
    rule: Rule | None
    threshold: Number
    before: Number
    now: Number
    difference: Estimate
    p_value: float | None
    verdict: Verdict
    margin: Number
    worsened: bool
    worsened_p_value: float
    reason: str | None


class Band(TypedDict):
    low: Number
    high: Number
    before: float
    now: float
    grade: str | None


class Moved(Stability):
    bands: list[Band]


class FixedTest(TypedDict):
    statistic: float | None
    p_value: float | None
    reason: str | None


class Thresholds(TypedDict):
    verdict: Held
    reason: str | None
    checks: list[Check]


class Unlike(TypedDict):
    option: str
    before: object
    now: object
    figures: list[str]
    scores: list[str]
    reason: str


class Sample(TypedDict):
    """It holds the keys of ``data``. Without labels, those that need them are null."""

    rows: int
    events: int | None
    event_rate: float | None
    unverified_share: float | None


class Turnover(TypedDict):
    new: list[str]
    resolved: list[str]


class Earlier(TypedDict):
    source: str
    data: Sample
    changes: list[Change]
    psi: dict[str, Moved]
    fixed_auc_test: dict[str, FixedTest]
    thresholds: dict[str, Thresholds]
    same_rows: list[str]
    unlike: list[Unlike]
    findings: NotRequired[Turnover]
