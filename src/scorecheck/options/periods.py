"""Options for performance over time, and late labels."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import (
    between,
    check_whole,
)
from scorecheck.options.declared import Accepts, Column, option, options_class


def _checked_zone(_: str, name: object) -> str:
    try:
        return ZoneInfo(str(name)).key
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"{spell_option('time_zone')} is {name!r}; it must be a zone's name, such as "
            "Europe/Berlin or America/New_York."
        ) from None


def _checked_days(_: str, delay: object) -> object:
    if isinstance(delay, timedelta) and not delay % timedelta(days=1):
        delay = delay.days
    elif isinstance(delay, str):
        found = re.fullmatch(r"([0-9]{1,9}) *(d|days?|w|weeks?)?", delay.strip().lower())
        if not found:
            raise InputError(
                f"{spell_option('label_delay')} is {delay!r}; give whole days or weeks, such as "
                "30, 30d or 6w."
            )
        delay = int(found[1]) * (7 if (found[2] or "d").startswith("w") else 1)
    check_whole("label_delay", delay, 0, 100_000)
    return delay


@options_class
class PeriodOptions:
    """Does it hold over time?"""

    every: Literal["day", "week", "month", "quarter", "year"] | None = option(
        "Judge each such period of --time, and look for drift.", needs=("time",), in_reference=False
    )
    time_zone: str | None = option(
        "The zone whose days count, such as Europe/Berlin, and that of times without a zone.",
        check=_checked_zone,
        needs_one_of=("time", "where", "join", "current"),
        in_reference=False,
    )
    split: Accepts[str | date | None, str | None] = option(
        "Test the threshold, limits or budget, and a calibrator, from this date on (2025-07-01).",
        needs=("time",),
        in_reference=False,
    )
    as_of: Accepts[str | date | None, str | None] = option(
        "The last day on which labels came in. Periods still waiting for labels are left out.",
        needs=("time",),
        needs_one_of=("label_delay", "closed"),
        in_reference=False,
    )
    label_delay: Accepts[int | str | timedelta | None, int | None] = option(
        "The days that a label takes to become final: 30, 30d or 6w.",
        check=_checked_days,
        needs=("as_of",),
        flag=str,
        in_reference=False,
    )
    closed: Column = option(
        "Column of the dates on which cases were closed; empty while a case is open.",
        column="time",
        role="optional",
        needs=("as_of",),
        in_reference=False,
    )
    min_completeness: float | None = option(
        "The share of its labels that a period needs. Default: 0.95 with --closed, otherwise 1.",
        check=between(0, 1, "(]"),
        needs=("as_of",),
        in_reference=False,
    )

    def check(self) -> None:
        zone = ZoneInfo(self.time_zone) if self.time_zone else None
        if split := _moment("split", self.split, zone):
            is_a_day = split.time() == time() and not split.tzinfo
            object.__setattr__(self, "split", (split.date() if is_a_day else split).isoformat())
        if as_of := _moment("as_of", self.as_of, zone):
            if as_of.tzinfo and as_of.astimezone(UTC).date() != as_of.date():
                raise InputError(
                    f"{spell_option('as_of')} is {as_of.isoformat()}, which is another day in UTC. "
                    f"Give the day alone, or add {spell_option('time_zone')}."
                )
            object.__setattr__(self, "as_of", as_of.date().isoformat())
        if self.label_delay is not None and self.closed is not None:
            raise InputError(
                f"Give either {spell_option('label_delay')} or {spell_option('closed')}, not both."
            )

    @property
    def split_time(self) -> datetime | None:
        """On the clocks on which the rows' times are read."""
        moment = datetime.fromisoformat(self.split) if self.split else None
        return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment


def _moment(name: str, value: object, zone: ZoneInfo | None) -> datetime | None:
    """From text or any kind of date. With a zone of its own, on the clocks of this one, if any."""
    if value is None:
        return None
    moment = None
    if re.match(r"\d{4}-\d\d-\d\d", str(value)):
        with suppress(ValueError, OverflowError):
            given = datetime.fromisoformat(str(value))
            moment = given.astimezone(zone).replace(tzinfo=None) if zone and given.tzinfo else given
    if moment is None:
        raise InputError(
            f"{spell_option(name)} is {value!r}; it must be a date such as 2025-07-01, or a time "
            "such as 2025-07-01T09:30+02:00."
        )
    return moment
