"""Options for outcomes that take time to occur."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import as_tuple, check_choice, check_needs, check_range

_REFUSED = {
    "prevalence": "the follow-up gives the risk. For a sample of the rows, give sampling weights",
    "as_of": "the follow-up already says which outcomes are known",
    "case": "the rows of a case have no one follow-up. Give one row for each id",
    "audit": "an audit has no follow-up of its own",
}


@dataclass(frozen=True, kw_only=True)
class HorizonOptions:
    """Has every row been followed long enough?"""

    follow_up: str | None = None
    """Column of the time until each row's event, or until it was last seen without one."""
    horizon: float | None = None
    """Judge the risk of an event by this time, in the unit of --follow-up."""
    competing: Sequence[str] = ()
    """A label that ends the risk, such as death or prepayment. Repeatable."""
    censoring: Literal["by-score", "pooled"] = "by-score"
    """Estimate who was censored among rows of like scores, or with one curve for all, as R does."""

    @property
    def horizon_length(self) -> float | None:
        return self.horizon

    def check(self) -> None:
        competing = tuple(dict.fromkeys(map(str, as_tuple(self.competing))))
        object.__setattr__(self, "competing", competing)
        check_range("horizon", self.horizon, 0, math.inf)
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
