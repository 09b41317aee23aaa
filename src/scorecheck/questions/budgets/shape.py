"""The shape of a score's ``budget``."""

from dataclasses import dataclass, field

from scorecheck.core.arrays import Floats
from scorecheck.core.estimate import Estimate
from scorecheck.core.plain import optional
from scorecheck.core.result import Result
from scorecheck.measures.shape import Comparison, Verdict


@dataclass(frozen=True)
class Tie(Result):
    """Budgets that end among equal scores, and the events caught under any order of those rows."""

    rows: float
    places: float
    periods: int
    worst: float
    expected: float
    best: float


@dataclass(frozen=True)
class ByExpectedLoss(Result):
    caught: Estimate
    value_caught: Estimate
    verified_share: float | None
    extra_events: Estimate
    extra_value: Estimate
    overlap: float
    verdict: Verdict
    reason: str | None


@dataclass(frozen=True)
class CatchCurve(Result):
    top: Floats
    caught: Floats


@dataclass(frozen=True)
class Budget(Result, shown=("top", "per", "caught", "precision", "recall")):
    """What the ``top`` highest scores catch, overall or in each period.

    Attributes
    ----------
    top, per, periods
        The budget, the length of its period, and the number of those.
    threshold
        The lowest that flags at most ``top`` rows. None if none does, and with ``per``.
    alerts, events
        The rows in the queue, and the events among all rows.
    caught, precision, recall
        Estimates, which count a tie at the cutoff in proportion.
    value_at_stake, value_caught
        The value of all events, and of those caught. None without values.
    tie
        The rows that tie at the cutoff, with the catch at worst and at best.
    verified_share
        Of the alerts. None unless unlabeled rows count as non-events.
    removed
        With ``remove_caught``, the later ``cases`` of caught offenders and their ``events``, which
        are in no other figure here.
    """

    top: float
    per: str | None
    periods: int
    threshold: float | None
    alerts: float
    events: float
    caught: Estimate
    precision: Estimate
    recall: Estimate
    value_at_stake: float | None
    value_caught: Estimate | None
    tie: Tie | None
    verified_share: float | None
    removed: dict[str, float] | None = None


@dataclass(frozen=True, kw_only=True)
class BudgetWithAlternatives(Budget):
    """Beside the same budget ranked by expected loss, and beside other budgets."""

    by_expected_loss: ByExpectedLoss | None
    curve: CatchCurve | None = field(default=None, kw_only=True, metadata=optional())


@dataclass(frozen=True, kw_only=True)
class QueueComparison(Comparison):
    """A ``Comparison`` whose ``difference`` is in events caught.

    Attributes
    ----------
    overlap
        The share of alerts that are in both queues.
    value_difference, value_p_value, value_verdict
        The same comparison in value caught. None without values.
    """

    overlap: float
    value_difference: Estimate | None
    value_p_value: float | None
    value_verdict: Verdict | None
