"""The summary's ``policy`` and ``policies``."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result
from scorecheck.measures.shape import Verdict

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
