"""Options for outcomes that take time to occur."""

import math
import re
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import (
    as_tuple,
    check_range,
)
from scorecheck.options.declared import Accepts, Column, Several, option, options_class

_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_UNITS = {"w": "week", "d": "day", "h": "hour", "min": "minute", "s": "second"}


def _checked_horizon(name: str, given: object) -> object:
    horizon = _spelt_out(given)
    check_range(name, _length(horizon), 0, math.inf)
    return horizon


@options_class
class HorizonOptions:
    """Has every row been followed long enough?"""

    follow_up: Column = option(
        "Column of the time until each row's event, or until it was last seen without one.",
        column="number",
        needs=("horizon",),
        changes=("outcomes",),
    )
    horizon: Accepts[Any, float | str | None] = option(
        "Judge the risk by this time, in the unit of --follow-up. For durations, name it: 365d.",
        check=_checked_horizon,
        needs=("follow_up",),
        changes=("outcomes",),
        flag=str,
        excludes={
            "prevalence": "the follow-up gives the risk. For a sample, give sampling weights",
            "as_of": "the follow-up already says which outcomes are known",
            "case": "the rows of a case have no one follow-up. Give one row for each id",
            "audit": "an audit has no follow-up of its own",
        },
    )
    competing: Several = option(
        "A label that ends the risk, such as death or prepayment. Repeatable.",
        (),
        check=lambda _, labels: tuple(dict.fromkeys(map(str, as_tuple(labels)))),
        needs=("follow_up",),
        changes=("outcomes",),
    )
    censoring: Literal["by-score", "pooled"] = option(
        "Estimate who was censored among rows of like scores, or with one curve for all, as R "
        "does.",
        "by-score",
        needs=("follow_up",),
        changes=("outcomes",),
        unrecorded="pooled",
    )

    @property
    def horizon_length(self) -> float | None:
        length: float | None = _length(self.horizon)
        return length

    @property
    def horizon_unit(self) -> timedelta | None:
        if not isinstance(self.horizon, str):
            return None
        return timedelta(seconds=_SECONDS[self.horizon.split()[1].removesuffix("s")])

    def check(self: Any) -> None:
        if self.horizon is not None and self.unlabeled == "negative":
            raise InputError(
                f"{spell_option('unlabeled', 'negative')} cannot be combined with "
                f"{spell_option('horizon')}: a row that has had no event yet takes the label of a "
                "non-event, and its follow-up says for how long that is known."
            )


def _length(horizon: Any) -> Any:
    return float(horizon.split()[0]) if isinstance(horizon, str) else horizon


def _spelt_out(horizon: object) -> object:
    """A number, or a length of time in the form "365 days"."""
    import numpy as np

    if isinstance(horizon, np.timedelta64):  # which calls itself a number, and prints its unit
        horizon = horizon.astype("m8[us]").item() if "ns" in horizon.dtype.name else str(horizon)
    if isinstance(horizon, timedelta):
        seconds = horizon.total_seconds()
        unit = next((e for e in ("day", "hour", "minute") if not seconds % _SECONDS[e]), "second")
        horizon = f"{seconds / _SECONDS[unit]:f} {unit}"
    if not isinstance(horizon, str):
        return horizon
    with suppress(ValueError):
        return float(horizon)
    found = re.fullmatch(r"(-?[0-9]*\.?[0-9]+) *([a-z]+?)s?", horizon.strip().lower())
    if not found or (unit := _UNITS.get(found[2], found[2])) not in _SECONDS:
        raise InputError(
            f"{spell_option('horizon')} is {horizon!r}. Give a number in the unit of the follow-up "
            "or, if that holds durations, a number of weeks, days, hours, minutes or seconds, such "
            "as 365d. Months and years have no one length."
        )
    length = np.format_float_positional(float(found[1]), trim="-")
    return f"{length} {unit}" if length == "1" else f"{length} {unit}s"
