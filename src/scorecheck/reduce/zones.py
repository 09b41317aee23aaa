"""Whether times can be compared without guessing the zone of any of them."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, TypeAlias

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options

# Dates alone, times of day without a zone, times in UTC, and times in any other zone.
Zone: TypeAlias = Literal["day", "naive", "utc", "local"]
# What holds times, in words, beside each way in which it holds them.
Zones: TypeAlias = frozenset[tuple[str, Zone]]

UTC_NAMES = ("Z", "UTC", "GMT", "Etc/UTC", "+00:00")
# Beside times in UTC, a day is UTC's. Beside others, it could be theirs or UTC's.
_OPEN: tuple[tuple[Zone, Zone], ...] = (("naive", "local"), ("naive", "utc"), ("day", "local"))


def zones_of(times: Array, zone: object = None) -> frozenset[Zone]:
    """Of times that were stored in this zone, or without one."""
    if np.isnat(times).all():
        return frozenset()
    if zone:
        return frozenset(["utc" if str(zone) in UTC_NAMES else "local"])
    # A glance usually finds a time of day. NaT is greater than nothing.
    has_hours = any((each > each.astype("datetime64[D]")).any() for each in (times[:64], times))
    return frozenset(["naive" if has_hours else "day"])


def named_times(options: Options) -> Zones:
    """Those that options name. Without a zone they are on the data's own clocks, as a day is."""
    found: dict[str, Zone] = {}
    for name in ("split", "as_of"):
        if given := getattr(options, name):
            offset = datetime.fromisoformat(given).utcoffset()
            found[spell_option(name)] = "day" if offset is None else "local" if offset else "utc"
    return frozenset(found.items())


def held_by(what: str, zones: Collection[Zone]) -> Zones:
    return frozenset((what, each) for each in zones)


def check_comparable(zones: Zones, options: Options) -> None:
    first = {zone: what for what, zone in sorted(zones, reverse=True)}
    for without, zoned in () if options.time_zone else _OPEN:
        if without not in first or zoned not in first:
            continue
        found = f"There is a time zone in {first[zoned]} but none in {first[without]}"
        if first[zoned] == first[without]:
            found = f"Some times in {first[zoned]} have a zone and others have none"
        raise InputError(
            f"{found}, so they could be compared hours apart. Name the zone of the times that have "
            f"none, such as {spell_option('time_zone', 'Asia/Tokyo')} or "
            f"{spell_option('time_zone', 'UTC')}."
        )


def check_zone_is_used(zones: Zones, options: Options) -> None:
    """Whoever names a zone for times without one may expect them to be converted from UTC."""
    if options.time_zone and not any(zone in ("utc", "local") for _, zone in zones):
        found = f"The times in {min(zones)[0]} have no zone" if zones else "No times are compared"
        raise InputError(
            f"{found}, so {spell_option('time_zone')} has nothing to convert. If the times are "
            "local already, leave it out. If they are in UTC, mark them so: with a Z after each "
            "text, or as a column with a zone."
        )
