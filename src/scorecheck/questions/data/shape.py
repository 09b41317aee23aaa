"""The shape of ``data``."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from scorecheck.core.plain import INTERNAL
from scorecheck.core.result import Result
from scorecheck.design.shape import Concentration
from scorecheck.questions.horizons.shape import Horizon


@dataclass(frozen=True)
class Population(Result):
    rows: float
    events: float
    effective_events: float
    effective_nonevents: float


@dataclass(frozen=True)
class Rows(Result):
    """Of the whole, a group, a period or one side of a split."""

    rows: int
    events: int
    dropped: int
    event_rate: float
    unverified_share: float
    population: Population | None
    clusters: Concentration | None
    horizon: Horizon | None
    undefined: str | None
    days: Sequence[str] = field(default=(), kw_only=True, metadata=INTERNAL)  # the first and last


@dataclass(frozen=True)
class Join(Result):
    matched: int
    unmatched: int
    unused: int
    unpaired: int
    unpaired_events: int | None  # None unless the label is in the joined table


@dataclass(frozen=True)
class ThirdLabels(Result):
    labels: Sequence[str]
    rows: int
    nonevent: str | None  # None where all these labels are non-events


@dataclass(frozen=True)
class Selection(Result):
    filtered: int
    join: Join | None
    others: ThirdLabels | None


@dataclass(frozen=True)
class Cases(Result):
    column: str
    rows: int  # that they were made from
    period: str | None


@dataclass(frozen=True)
class _Input(Rows):
    cases: Cases | None
    source: str
    label: str
    positive: str
    dropped_events: int
    dropped_unlabeled: int
    zero_weight: int
    fingerprint: str


@dataclass(frozen=True)
class Data(Selection, _Input):
    """The judged rows, and the input that they came from."""
