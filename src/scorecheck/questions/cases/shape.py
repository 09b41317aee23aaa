"""The shape of a score's ``first_catch``."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core.arrays import Array
from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result


@dataclass(frozen=True)
class FirstCatch(Result, shown=("threshold", "offenders", "caught", "median_days")):
    """How soon the ``offenders``, the ids with an event, get an alert at or after their first.

    ``median_days`` is among those caught. Of all the event rows, ``events_before`` came before
    their offender's alert, including the ``events_uncaught`` of those who never had one. The value
    figures are the same in amounts, or None without values. ``curve`` is the share caught by each
    day after the first event, allowing for records that end first.
    """

    rule: str
    threshold: float | None
    offenders: int
    caught: Estimate
    median_days: float
    events: float
    events_before: float
    events_uncaught: float
    value: float | None
    value_before: float | None
    value_uncaught: float | None
    curve: dict[str, Array]


@dataclass(frozen=True)
class FirstCatches(FirstCatch):
    """Under the report's first rule, with the ``others``."""

    others: Sequence[FirstCatch]
