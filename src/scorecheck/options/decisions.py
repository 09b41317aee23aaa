"""Options for which rows to flag: thresholds, their choice, and alert budgets."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from scorecheck.errors import InputError, spell_option
from scorecheck.options.calibration import NEEDS_PROBABILITY
from scorecheck.options.checks import (
    as_tuple,
    between,
    check_range,
    parsed_score,
    sql,
    whole,
)
from scorecheck.options.declared import Accepts, Several, Table, option, options_class
from scorecheck.options.selection import recorded_table

_MOST_RULES = 63  # each is a bit of one integer


def _checked_thresholds(name: str, given: Any) -> tuple[float, ...]:
    for each in (thresholds := as_tuple(given)):
        check_range(name, math.nan if each is None else each, -math.inf, math.inf, "[]")
    return thresholds


def _checked_rules(name: str, given: Any) -> tuple[str, ...]:
    rules = tuple(dict.fromkeys(sql(name, each) for each in as_tuple(given)))
    if len(rules) > _MOST_RULES:
        raise InputError(
            f"{spell_option(name)} takes at most {_MOST_RULES} rules, not {len(rules)}. Join some "
            "with OR."
        )
    return rules


def _checked_range(_: str, given: Any) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        low, high = map(float, given.split(",") if isinstance(given, str) else given)
        if 0 <= low < high < 1:
            return low, high
    raise InputError(
        f"{spell_option('decision_range')} is {given!r}; give two rising probabilities below 1, "
        "such as 0.05,0.3."
    )


@options_class
class DecisionOptions:
    """Where should the threshold be?"""

    threshold: Accepts[float | Sequence[float], tuple[float, ...]] = option(
        "Flag rows whose score is at least this. Repeatable.",
        (),
        check=_checked_thresholds,
        from_flag=lambda words: list(map(parsed_score, words)),
    )
    current: Several = option(
        'What is flagged today: a column of 0 and 1, or a SQL condition such as "amount > 5000". '
        "Repeatable, and a row is flagged if any holds.",
        (),
        check=_checked_rules,
    )
    policy: Table = option(
        "A policy that --save-policy saved, to be judged in place of any advice. It brings its "
        "own score, rules and costs.",
        check=partial(recorded_table, kind="a saved policy"),
        is_input=True,
    )
    cost_fp: float | None = option(
        "The cost of one false alarm.",
        check=between(0, 1e100, "[]"),
        changes=("cost_per_row", "choice"),
        needs_one_of=("cost_fn", "loss_rate"),
    )
    cost_fn: float | None = option(
        "The cost of one missed event.",
        check=between(0, 1e100, "[]"),
        changes=("cost_per_row", "choice"),
        needs_one_of=("cost_fp", "cost_per_alert"),
    )
    cost_per_alert: float | None = option(
        "The cost of investigating one alert, true or false.",
        check=between(0, 1e100, "[]"),
        changes=("cost_per_row", "choice"),
        needs_one_of=("cost_fn", "value"),
    )
    loss_rate: float | None = option(
        "The share of its --value that a missed event loses. Default with --cost-per-alert and "
        "without --cost-fn: 1.",
        check=between(0, 1e100, "[]"),
        changes=("cost_per_row", "choice"),
        needs=("value",),
        needs_one_of=("cost_per_alert", "cost_fp"),
    )
    recall_at_least: float | None = option(
        "Choose a threshold that catches at least this share of the events in these rows.",
        check=between(0, 1, "(]"),
        changes=("choice",),
    )
    precision_at_least: float | None = option(
        "Choose a threshold at which at least this share of the alerts are events.",
        check=between(0, 1, "(]"),
        changes=("choice",),
    )
    fpr_at_most: float | None = option(
        "Choose a threshold that flags at most this share of the non-events.",
        check=between(0, 1, "[]"),
        changes=("choice",),
    )
    alerts_at_most: int | None = option(
        "Choose a threshold that flags at most this many rows in all.",
        check=whole(0),
        changes=("choice",),
    )
    guarantee_recall: float | None = option(
        "Choose a threshold whose recall on new rows is at least this, at --confidence-level.",
        check=between(0, 1),
        changes=("choice",),
    )
    guarantee_precision: float | None = option(
        "Choose a threshold whose precision on new rows is at least this, at --confidence-level.",
        check=between(0, 1),
        changes=("choice",),
    )
    youden: bool = option(
        "Show Youden's threshold, where recall most exceeds the false positive rate.", False
    )
    decision_range: Sequence[float] | None = option(
        "The lowest and highest probability of the decision curve, such as 0.05,0.3. Default: a "
        "range that suits the event rate.",
        check=_checked_range,
        commas=True,
        idle=NEEDS_PROBABILITY,
    )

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
        if self.has_costs and not (
            self.cost_fp or self.cost_per_alert or self.cost_fn or self.value_lost
        ):
            raise InputError(
                "Every cost is 0, so no threshold is better than another. Give a false alarm "
                f"({spell_option('cost_fp')}) or a miss ({spell_option('cost_fn')}) a cost."
            )


@options_class
class BudgetOptions:
    """What does a fixed number of alerts catch?"""

    top: int | None = option(
        "The number of alerts that can be worked.", check=whole(1), changes=("budget",)
    )
    per: Literal["day", "week", "month"] | None = option(
        "The period of --time in which --top alerts can be worked.",
        needs=("top", "time"),
        changes=("budget",),
    )
