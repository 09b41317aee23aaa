"""The shape of a score's ``first_catch``."""

from collections.abc import Sequence
from dataclasses import dataclass

from scorecheck.core.arrays import Array
from scorecheck.core.estimate import Estimate
from scorecheck.core.result import Result


@dataclass(frozen=True)
class FirstCatch(Result, shown=("threshold", "offenders", "caught", "median_days")):
    """How soon offenders get an alert at or after their first event.

    Attributes
    ----------
    rule, threshold
        What is flagged.
    offenders, caught
        The number of ids with an event, and the share of them that get an alert.
    median_days
        Until the alert, among those caught.
    events, events_before, events_uncaught
        All event rows; those before their offender's alert; and the part of these whose offender
        never had one.
    value, value_before, value_uncaught
        The same in amounts, or None without values.
    curve
        The share caught by each day after the first event, allowing for records that end first.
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
