"""Options for performance over time, and late labels."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import check_choice, check_needs, check_range, check_whole


@dataclass(frozen=True, kw_only=True)
class PeriodOptions:
    """Does it hold over time?"""

    every: Literal["day", "week", "month", "quarter", "year"] | None = None
    """Judge each such period of --time, and look for drift."""
    time_zone: str | None = None
    """The zone whose days count, such as Europe/Berlin, and that of times without a zone."""
    split: str | None = None
    """Test the threshold, limits or budget, and a calibrator, from this date on (2025-07-01)."""
    as_of: str | None = None
    """The last day on which labels came in. Periods still waiting for labels are left out."""
    label_delay: int | str | None = None
    """The days that a label takes to become final: 30, 30d or 6w."""
    closed: str | None = None
    """Column of the dates on which cases were closed; empty while a case is open."""
    min_completeness: float | None = None
    """The share of its labels that a period needs. Default: 0.95 with --closed, otherwise 1."""

    def check(self) -> None:
        check_choice("every", self.every, ("day", "week", "month", "quarter", "year"))
        zone = _zone(self.time_zone)
        object.__setattr__(self, "time_zone", zone and zone.key)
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
        object.__setattr__(self, "label_delay", _days(self.label_delay))
        check_range("min_completeness", self.min_completeness, 0, 1, "(]")
        check_needs(self, "time_zone", "time", "where", "join")
        for name in ("every", "split", "as_of"):
            check_needs(self, name, "time")
        for name in ("label_delay", "closed", "min_completeness"):
            check_needs(self, name, "as_of")
        check_needs(self, "as_of", "label_delay", "closed")
        if self.label_delay is not None and self.closed is not None:
            raise InputError(
                f"Give either {spell_option('label_delay')} or {spell_option('closed')}, not both."
            )

    @property
    def split_time(self) -> datetime | None:
        """On the clocks on which the rows' times are read."""
        moment = datetime.fromisoformat(self.split) if self.split else None
        return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment


def _zone(name: object) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        raise InputError(
            f"{spell_option('time_zone')} is {name!r}; it must be a zone's name, such as "
            "Europe/Berlin or America/New_York."
        ) from None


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


def _days(delay: object) -> object:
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
