"""The summary's ``policy`` and ``policies``."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.measures.shape import Comparison, Verdict

Kind: TypeAlias = Literal[
    "nobody",
    "everybody",
    "current",
    "threshold",
    "expected_loss",
    "budget",
    "by_group",
    "current_or_threshold",
]


@dataclass(frozen=True)
class Stakes(Result):
    """A row repays its alert where its risk times (``fixed`` + ``share`` times its value) is at
    least ``alert``. ``risk`` is set where no score is used, and all rows have the same."""

    fixed: float
    share: float
    alert: float
    risk: float | None


@dataclass(frozen=True)
class Hidden(Result):
    """Unverified ``alerts`` that only one of two policies raises, and the ``stake`` that they would
    save if all were events. The share of it that is in events is from ``least`` to ``most``."""

    alerts: float
    stake: float
    least: float
    most: float
    audited: float | None  # that share in a random audit
    audited_stake: float = 0.0


@dataclass(frozen=True)
class Unverified(Result):
    """What makes a range of a saving, which on the ``recorded`` labels has only chance in it."""

    recorded: Estimate
    ours: Hidden
    theirs: Hidden


@dataclass(frozen=True)
class PricedPolicy(Result, shown=("kind", "score", "threshold", "alerts", "recall", "saving")):
    """``alerts`` and ``caught`` are counted on these rows. The estimates are what to expect on as
    many new ones, and ``saving`` and ``verdict`` are against the policy of kind ``against``."""

    kind: Kind
    score: str | None
    threshold: float | None
    alerts: float
    caught: float
    recall: Estimate
    precision: Estimate
    cost: Estimate
    against: Kind
    saving: Estimate
    verdict: Verdict
    given: bool  # by the user, and so not chosen on these rows
    within_limits: bool  # on these rows
    chances: Mapping[str, float]  # that each limit holds on new rows
    since: str | None = None  # the period from which the outlook's rows run, after a change
    in_force: bool = False
    advised: bool = False  # the best of those that were not given
    ranks: bool | None = None  # whether its score is shown to put events above the rest
    against_best: Comparison | None = None  # the leading score's policy of this kind, in the aim
    against_given: Comparison | None = None  # the best that could replace it, in the aim
    value: str | None = None  # the amounts that it weighs
    stakes: Stakes | None = None
    unverified: Unverified | None = None
    recalibrated: bool = False
    top: int | None = None
    per: str | None = None
    by: str | None = None
    thresholds: Mapping[str, float | None] = field(default_factory=dict)  # of each group
