"""The shape of ``reference``, ``previous`` and ``history``, and of a score's ``score_bands``."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import INTERNAL, optional
from scorecheck.core.result import Result
from scorecheck.measures.shape import Verdict
from scorecheck.questions.migration.shape import Migration
from scorecheck.questions.periods.shape import Stability, Thresholds
from scorecheck.questions.thresholds.shape import Rule

RECORDED_LEVEL = 0.95  # of every interval in a history


@dataclass(frozen=True)
class Bands(Result):
    edges: Sequence[float]
    ties: Sequence[float]
    grades: Sequence[str] = field(default=(), kw_only=True, metadata=optional())
    shares: Floats
    effective_rows: Floats


@dataclass(frozen=True)
class ScoreBands(Bands):
    by_grade: Bands | None


@dataclass(frozen=True)
class SampleChange(Result):
    """``difference`` is now minus before. ``verdict`` and ``p_value`` are for this measure alone;
    ``worsened`` is a loss of the model's own, allowing for the measures and scores watched, as
    ``worsened_p_value`` does."""

    score: str
    measure: str
    rule: Rule | None
    threshold: float | None
    before: float
    now: float
    difference: Estimate
    p_value: float
    verdict: Verdict
    margin: float
    worsened: bool
    worsened_p_value: float
    reason: str | None
    # Its verdict is that of the last good level, and not of this difference.
    stays_worse: bool = field(default=False, kw_only=True, metadata=INTERNAL)


@dataclass(frozen=True)
class LevelChange(SampleChange):
    """``before`` pools the good runs from ``first_good`` to ``last_good``. It has been worse from
    run ``since`` on, and ``now`` pools its latest level; or else they are of this run alone."""

    first_good: int
    last_good: int
    since: int
    figure: str = field(metadata=INTERNAL)  # its name in a history


@dataclass(frozen=True)
class GoodLevel(Result):
    changes: Sequence[LevelChange]
    thresholds: dict[str, Thresholds]


@dataclass(frozen=True)
class Reading(Result):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Run(Result):
    """``options`` has those that bear on what a figure means, unless they are the last run's.
    ``scores`` has the figures that are defined, under names such as "auc" and "recall@0.05"."""

    source: str
    data: Mapping[str, Any]
    scores: Mapping[str, Mapping[str, Reading]]
    options: Mapping[str, Any] | None = field(default=None, metadata=optional())
    last_day: str | None = field(default=None, kw_only=True, metadata=optional())
    rows_per_budget: float | None = field(default=None, metadata=optional())
    afresh: bool = field(default=False, metadata=optional())


def matched(runs: Sequence[Run], scores: Sequence[str]) -> list[tuple[int, Run, dict[str, str]]]:
    """Each run with its number, and the names in it of today's scores. A score that has been the
    only one ever since may have been renamed."""
    found, alone = [], len(scores) == 1
    for number, run in reversed(list(enumerate(runs, 1))):
        alone = alone and len(run.scores) == 1
        names = dict(zip(scores, run.scores, strict=True)) if alone else {}
        found.append((number, run, names or {e: e for e in scores if e in run.scores}))
    return found[::-1]


@dataclass(frozen=True)
class Band(Result):
    """``low`` and ``high`` are equal for one value, and None at an open end or for a grade."""

    low: float | None
    high: float | None
    before: float
    now: float
    grade: str | None = None


@dataclass(frozen=True)
class Moved(Stability):
    bands: Sequence[Band] = ()


@dataclass(frozen=True)
class FixedTest(Result):
    """The ECB's test that the AUC has fallen, which takes the earlier one as known."""

    statistic: float = math.nan
    p_value: float = math.nan
    reason: str | None = None


@dataclass(frozen=True)
class Unlike(Result):
    """An option that differs, and the figures of ``scores`` that it keeps from being compared."""

    option: str
    before: object
    now: object
    figures: Sequence[str]
    scores: Sequence[str]
    reason: str


@dataclass(frozen=True)
class Turnover(Result):
    new: Sequence[str]
    resolved: Sequence[str]


@dataclass(frozen=True)
class Earlier(Result):
    source: str
    data: Mapping[str, Any]  # the JSON's ``data``, as some release saved it
    changes: Sequence[SampleChange]
    psi: dict[str, Moved]
    fixed_auc_test: dict[str, FixedTest]
    thresholds: dict[str, Thresholds]
    same_rows: Sequence[str]
    unlike: Sequence[Unlike]
    migration: Migration | None = field(default=None, kw_only=True, metadata=optional("ids"))
    migration_reason: str | None = field(default=None, kw_only=True, metadata=optional("ids"))
    findings: Turnover | None = field(default=None, kw_only=True, metadata=optional("saved"))
    good_level: GoodLevel | None = field(default=None, kw_only=True, metadata=optional("saved"))
