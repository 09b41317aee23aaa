"""What the summary holds of a design."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core.result import Result


@dataclass(frozen=True)
class Concentration(Result):
    """How the events are shared among the clusters."""

    count: int
    with_events: int
    effective_with_events: float
    largest_event_shares: Sequence[float]
