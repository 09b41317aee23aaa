"""Options for judging cases, such as cards or traders, in place of their rows."""

from datetime import datetime
from typing import Any

from scorecheck.errors import InputError, spell_option
from scorecheck.options.declared import Column, option, options_class

# The periods that consist of whole periods of a budget.
_MADE_OF = {
    "day": ("day", "week", "month", "quarter", "year"),
    "week": ("week",),
    "month": ("month", "quarter", "year"),
}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


@options_class
class CaseOptions:
    """What does a desk investigate?"""

    case: Column = option(
        "Column of ids, such as cards: judge each id's rows as one case, in each --per or --every.",
        column="key",
        changes=("all",),
        excludes={
            "count": "rows of one id are one case, however many they are. For a sample of ids, "
            f"use {spell_option('weight')}",
            "repeat": "an id's scores from several models are not one case. Keep one repeat, "
            f"with {spell_option('where')}",
        },
    )
    remove_caught: bool = option(
        "Drop an id from the later queues of --top and --per once it is caught.",
        False,
        needs=("case", "per"),
        changes=("budget",),
    )

    @property
    def case_period(self: Any) -> Any:
        """The period in which an id is one case; None if it is one for all time, or never."""
        return (self.per or self.every) if self.case else None

    def check(self: Any) -> None:
        if self.case is None:
            return
        case, period = spell_option("case"), self.case_period
        if self.per and self.every and self.every not in _MADE_OF[self.per]:
            raise InputError(
                f"With {case} and {spell_option('per', self.per)}, a case is one id in one "
                f"{self.per}, which {spell_option('every', self.every)} would cut in parts. "
                f"Use {spell_option('every', self.per)}."
            )
        for name in ("split", "as_of"):
            if getattr(self, name) and not period:
                raise InputError(
                    f"{spell_option(name)} divides time, but with {case} alone a case spans all "
                    f"of it. Add {spell_option('every')}, so that a case is one id in one period."
                )
        if self.split_time and not _starts(self.split_time, period):
            raise InputError(
                f"A case is one id in one {period}, which {spell_option('split', self.split)} "
                f"would cut in two. Split at the start of a {period}"
                f"{', a Monday' if period == 'week' else ''}."
            )
        if period and self.cluster is None:
            object.__setattr__(self, "cluster", self.case)


def _starts(moment: datetime, period: str) -> bool:
    if moment.time() != datetime.min.time():
        return False
    if period in _MONTHS_IN:
        return moment.day == 1 and (moment.month - 1) % _MONTHS_IN[period] == 0
    return period == "day" or moment.weekday() == 0
