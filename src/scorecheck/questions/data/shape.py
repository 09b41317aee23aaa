"""The shape of ``data``."""

from typing import TypedDict

from scorecheck.questions.horizons.shape import Horizon


class Population(TypedDict):
    rows: float
    events: float
    effective_events: float
    effective_nonevents: float


class Clusters(TypedDict):
    count: int
    with_events: int
    effective_with_events: float
    largest_event_shares: list[float]


class Rows(TypedDict):
    """Of the whole, a group, a period or one side of a split."""

    rows: int
    events: int
    dropped: int
    event_rate: float
    unverified_share: float
    population: Population | None
    clusters: Clusters | None
    horizon: Horizon | None
    undefined: str | None


class Join(TypedDict):
    matched: int
    unmatched: int
    unused: int
    unpaired: int
    unpaired_events: int | None  # None unless the label is in the joined table


class ThirdLabels(TypedDict):
    labels: list[str]
    rows: int
    nonevent: str | None  # None where all these labels are non-events


class Selection(TypedDict):
    filtered: int
    join: Join | None
    others: ThirdLabels | None


class Cases(TypedDict):
    column: str
    rows: int  # that they were made from
    period: str | None


class Data(Rows, Selection):
    cases: Cases | None
    source: str
    label: str
    positive: str
    dropped_events: int
    dropped_unlabeled: int
    zero_weight: int
    fingerprint: str
