"""Options for outcomes that take time to occur."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import numpy as np

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import as_tuple, check_choice, check_needs, check_range

_REFUSED = {
    "prevalence": "the follow-up gives the risk. For a sample of the rows, give sampling weights",
    "as_of": "the follow-up already says which outcomes are known",
    "case": "the rows of a case have no one follow-up. Give one row for each id",
    "audit": "an audit has no follow-up of its own",
}
_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_UNITS = {"w": "week", "d": "day", "h": "hour", "min": "minute", "s": "second"}


@dataclass(frozen=True, kw_only=True)
class HorizonOptions:
    """Has every row been followed long enough?"""

    follow_up: str | None = None
    """Column of the time until each row's event, or until it was last seen without one."""
    horizon: float | str | None = None
    """Judge the risk by this time, in the unit of --follow-up. For durations, name it: 365d."""
    competing: Sequence[str] = ()
    """A label that ends the risk, such as death or prepayment. Repeatable."""
    censoring: Literal["by-score", "pooled"] = "by-score"
    """Estimate who was censored among rows of like scores, or with one curve for all, as R does."""

    @property
    def horizon_length(self) -> float | None:
        return float(self.horizon.split()[0]) if isinstance(self.horizon, str) else self.horizon

    @property
    def horizon_unit(self) -> np.timedelta64 | None:
        if not isinstance(self.horizon, str):
            return None
        return np.timedelta64(_SECONDS[self.horizon.split()[1].removesuffix("s")], "s")

    def check(self) -> None:
        competing = tuple(dict.fromkeys(map(str, as_tuple(self.competing))))
        object.__setattr__(self, "competing", competing)
        object.__setattr__(self, "horizon", _spelt_out(self.horizon))
        check_range("horizon", self.horizon_length, 0, math.inf)
        check_needs(self, "follow_up", "horizon")
        for name in ("horizon", "competing"):
            check_needs(self, name, "follow_up")
        check_choice("censoring", self.censoring, ("by-score", "pooled"))
        if self.censoring == "pooled":
            check_needs(self, "censoring", "follow_up")
        if self.horizon is None:
            return
        refused = {spell_option(e): why for e, why in _REFUSED.items() if getattr(self, e, None)}
        if getattr(self, "unlabeled", None) == "negative":
            refused[spell_option("unlabeled", "negative")] = (
                "a row that has had no event yet takes the label of a non-event, and its follow-up "
                "says for how long that is known"
            )
        for option, why in refused.items():
            raise InputError(f"{option} cannot be combined with {spell_option('horizon')}: {why}.")


def _spelt_out(horizon: object) -> object:
    """A number, or a length of time in the form "365 days"."""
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
