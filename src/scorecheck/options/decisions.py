"""Options for which rows to flag: thresholds, their choice, and alert budgets."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import as_tuple, check_choice, check_needs, check_range, check_whole


@dataclass(frozen=True, kw_only=True)
class DecisionOptions:
    """Where should the threshold be?"""

    threshold: Sequence[float] = ()
    """Flag rows whose score is at least this. Repeatable."""
    cost_fp: float | None = None
    """The cost of one false alarm."""
    cost_fn: float | None = None
    """The cost of one missed event."""
    cost_per_alert: float | None = None
    """The cost of investigating one alert, true or false."""
    loss_rate: float | None = None
    """The share of its --value that a missed event loses. Default with --cost-per-alert and
    without --cost-fn: 1."""
    recall_at_least: float | None = None
    """Choose a threshold that catches at least this share of the events in these rows."""
    precision_at_least: float | None = None
    """Choose a threshold at which at least this share of the alerts are events."""
    fpr_at_most: float | None = None
    """Choose a threshold that flags at most this share of the non-events."""
    alerts_at_most: int | None = None
    """Choose a threshold that flags at most this many rows in all."""
    guarantee_recall: float | None = None
    """Choose a threshold whose recall on new rows is at least this, at --confidence-level."""
    guarantee_precision: float | None = None
    """Choose a threshold whose precision on new rows is at least this, at --confidence-level."""
    decision_range: Sequence[float] | None = None
    """The lowest and highest probability of the decision curve, such as 0.05,0.3. Default: a
    range that suits the event rate."""

    @property
    def has_costs(self) -> bool:
        return self.cost_fp is not None or self.cost_per_alert is not None

    @property
    def value_lost(self) -> float:
        """The share of its value that a miss loses, with the default applied."""
        if self.loss_rate is None:
            return float(self.has_costs and self.cost_fn is None)
        return self.loss_rate

    def check(self) -> None:
        object.__setattr__(self, "threshold", as_tuple(self.threshold))
        given: Sequence[float | None] = self.threshold
        for each in given:
            check_range("threshold", math.nan if each is None else each, -math.inf, math.inf, "[]")
        for name in ("cost_fp", "cost_fn", "cost_per_alert", "loss_rate"):
            check_range(name, getattr(self, name), 0, 1e100, "[]")
        check_range("recall_at_least", self.recall_at_least, 0, 1, "(]")
        check_range("precision_at_least", self.precision_at_least, 0, 1, "(]")
        check_range("fpr_at_most", self.fpr_at_most, 0, 1, "[]")
        check_whole("alerts_at_most", self.alerts_at_most, 0)
        check_range("guarantee_recall", self.guarantee_recall, 0, 1)
        check_range("guarantee_precision", self.guarantee_precision, 0, 1)
        if self.decision_range is not None:
            object.__setattr__(self, "decision_range", _checked_range(self.decision_range))
        check_needs(self, "cost_fp", "cost_fn", "loss_rate")
        check_needs(self, "cost_fn", "cost_fp", "cost_per_alert")
        check_needs(self, "cost_per_alert", "cost_fn", "value")
        check_needs(self, "loss_rate", "value")
        check_needs(self, "loss_rate", "cost_per_alert", "cost_fp")
        if self.has_costs and not (
            self.cost_fp or self.cost_per_alert or self.cost_fn or self.value_lost
        ):
            raise InputError(
                "Every cost is 0, so no threshold is better than another. Give a false alarm "
                f"({spell_option('cost_fp')}) or a miss ({spell_option('cost_fn')}) a cost."
            )


def _checked_range(given: Any) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        low, high = map(float, given.split(",") if isinstance(given, str) else given)
        if 0 <= low < high < 1:
            return low, high
    raise InputError(
        f"{spell_option('decision_range')} is {given!r}; give two rising probabilities below 1, "
        "such as 0.05,0.3."
    )


@dataclass(frozen=True, kw_only=True)
class BudgetOptions:
    """What does a fixed number of alerts catch?"""

    top: int | None = None
    """The number of alerts that can be worked."""
    per: Literal["day", "week", "month"] | None = None
    """The period of --time in which --top alerts can be worked."""

    def check(self) -> None:
        check_whole("top", self.top, 1)
        check_choice("per", self.per, ("day", "week", "month"))
        check_needs(self, "per", "top")
        check_needs(self, "per", "time")
