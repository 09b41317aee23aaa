"""Read times by one format, in which a time of day and a zone may follow a date unannounced."""

import re
from contextlib import suppress
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from scorecheck.core.arrays import Array
from scorecheck.errors import InputError, spell_option
from scorecheck.reduce.zones import UTC_NAMES, Zone, zones_of

_ZONE = r"[A-Z][A-Za-z]+/[\w/+-]+|(?![AP]M\b)[A-Z]{2,5}|Z"
CLOCK = re.compile(
    r"(?P<joint>T|,? +|:)\d\d?:\d\d(?P<seconds>:\d\d(\.\d+|,(?P<fraction>\d{3}|\d{6}))?)?"
    r"(?P<half> ?[AaPp][Mm])?(?P<gap> ?(UTC|GMT)?(?=[+-]))?(?P<offset>[+-]\d\d(:?\d\d)?)?"
    rf"(?P<name> ?[\[(]?(?P<zone>{_ZONE})[\])]?)?$"
)
_OFFSET = r"\d:\d\d.*[+-](0[1-9]|[1-9]\d|00:?[1-9])"  # other than that of UTC
_NO_TIME = np.datetime64("NaT", "us")
_EARLIEST = np.datetime64("1000-01-01", "us")  # %Y would take the 16 of 1/2/16 for a year
_DIGITS = {"Y": 4, "j": 3}  # other directives have two
_SPANS = {"day": "dejuwaAFDvxsc+", "week": "VWU", "month": "mbBh", "quarter": "q"}
# The week's first day, by the directive that numbers the weeks.
_FIRST_DAYS = {"%V": " 1", "%W": " 1", "%U": " 7"}


@dataclass(frozen=True)
class Read:
    times: Array
    reach: int  # the first row that does not fit the format, or else the number of rows
    zones: frozenset[Zone]


def read_times(given: pl.Series, date_format: str, time_zone: str | None) -> Read:
    """Times with a zone as the clocks of ``time_zone`` show them, and others as written."""
    times, zones = np.full(len(given), _NO_TIME), frozenset[Zone]()
    left = np.flatnonzero(given.is_not_null().to_numpy())
    while len(left):  # once for each way in which the time of day and the zone are written
        texts = given if len(left) == len(given) else given.gather(left)
        pattern, zone = _completed(date_format, texts[0])
        read = _unix_times(texts) if pattern.startswith("%s") else _strptime(texts, pattern)
        times[left] = in_zone(read, time_zone, zone)
        fits = times[left] >= _EARLIEST
        if not fits[0]:
            return Read(times, int(left[0]), zones)
        if getattr(read.dtype, "time_zone", None):
            zone = "an offset" if texts.filter(fits).str.contains(_OFFSET).any() else "UTC"
        left, zones = left[~fits], zones | zones_of(times[left[fits]], zone)
    return Read(times, len(given), zones)


def in_zone(times: pl.Series, time_zone: str | None, written_in: str | None = None) -> Array:
    """As the clocks of ``time_zone`` (default: UTC) show them. Naive times stay as they are."""
    target = time_zone or "UTC"
    if written_in and not getattr(times.dtype, "time_zone", None):
        times = _localized(times, written_in, target)
    if getattr(times.dtype, "time_zone", None):
        times = times.dt.convert_time_zone(target).dt.replace_time_zone(None)
    return times.to_numpy().astype("datetime64[us]", copy=False)


def span_of(date_format: str) -> str:
    """The shortest of day, week, month, quarter and year that the format tells apart."""
    found = (span for span, marks in _SPANS.items() if re.search(f"%-?[{marks}]", date_format))
    return next(found, "year")


def short_zone(text: str, date_format: str) -> str | None:
    """The abbreviation that stands for the zone of this time, if one does."""
    pattern, zone = _completed(date_format, text)
    is_short = zone and zone not in UTC_NAMES and "/" not in zone
    return zone if is_short and _strptime(pl.Series([text]), pattern)[0] else None


def _localized(times: pl.Series, zone: str, target: str) -> pl.Series:
    """A time that its zone does not have is null. In a repeated hour, it is the first."""
    if zone in UTC_NAMES:
        return times.dt.replace_time_zone("UTC")
    with suppress(KeyError, ValueError, OSError):
        # Many zones share CST or IST, so an abbreviation must be the one in force in the target.
        name = ZoneInfo(zone).key if "/" in zone else target
        first, last = (
            times.dt.replace_time_zone(name, ambiguous=each, non_existent="null")
            for each in ("earliest", "latest")
        )
        if "/" in zone:
            return first
        fitting = (pl.when(each.dt.to_string("%Z") == zone).then(each) for each in (first, last))
        return pl.select(pl.coalesce(fitting)).to_series()
    return times.clear(len(times))


def _completed(date_format: str, text: str) -> tuple[str, str | None]:
    """The format, followed by that of this text's time of day, and the name of the text's zone."""
    if "%Z" in date_format:  # which Polars would skip
        names = re.findall(rf"(?<![A-Za-z])({_ZONE})(?![A-Za-z])", text)
        if not names or re.search(r"[+-]\d\d:?\d\d$", text):
            return date_format.replace("%Z", "%#z"), None
        return date_format.replace("%Z", names[-1]), names[-1]
    clock = CLOCK.search(text)
    if clock is None or re.search("%-?[HIklRTXrcs+]", date_format):
        return date_format, "UTC" if re.search(r"Z$|UTC|GMT", date_format) else None
    seconds = ":%S%.f" if clock["seconds"] else ""
    pattern = [
        date_format + clock["joint"],
        "%I:%M" if clock["half"] else "%H:%M",
        f":%S,%{len(clock['fraction'])}f" if clock["fraction"] else seconds,
        clock["half"][:-2] + "%p" if clock["half"] else "",
        (clock["gap"] or "") + "%#z" if clock["offset"] else "",
        clock["name"] or "",
    ]
    return "".join(pattern), clock["zone"]


def _strptime(texts: pl.Series, given: str) -> pl.Series:
    # Python writes a fraction of a second as .%f, which Polars would take for nanoseconds.
    pattern = given.replace(".%f", "%.f")
    if re.fullmatch(r"(%[YymdjHMS])+", pattern):
        # Without marks between them, the parts can be told apart only by their places.
        width = sum(_DIGITS.get(each, 2) for each in pattern[1::2])
        texts = texts.set(texts.str.len_bytes() != width, None)
    if re.fullmatch("%Y[mM]%m", pattern):  # Stata's 2025m2
        texts = texts.str.replace(r"(\D)(\d)$", "${1}0${2}")
    if re.search("%[bB]", pattern):  # %B takes a month in full or in three letters
        texts, pattern = (
            texts.str.replace(r"(?i)sept([^e]|$)", "Sep${1}"),
            pattern.replace("%b", "%B"),
        )
    if pattern.endswith("%H"):
        pattern, texts = pattern + ":%M", texts + ":00"
    for week, first_day in _FIRST_DAYS.items():
        if week in pattern and not re.search("%[uwaA]", pattern):
            pattern, texts = pattern + " %u", texts + first_day
    if "%V" in pattern:
        pattern = pattern.replace("%Y", "%G")
    if found := re.search("([Qq])%q", pattern):
        quarters = [f"{found[1]}{number}" for number in "1234"]
        texts = texts.str.replace_many(quarters, ["<01>", "<04>", "<07>", "<10>"])
        pattern = pattern.replace(found[0], "<%m>")
    try:
        if "%q" in pattern or ("%d" in pattern and not re.search("%-?[mbBh]", pattern)):
            raise pl.exceptions.ComputeError("a day needs its month, %m, and a quarter is Q%q")
        return texts.str.to_datetime(pattern, time_unit="us", strict=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{spell_option('date_format', given)} cannot be used: {str(error).splitlines()[0]}"
        ) from error


def _unix_times(texts: pl.Series) -> pl.Series:
    """Seconds until 2286, or from 1973 on thousandths, millionths or billionths of a second.

    No number lies in two of those ranges, so each tells its own unit.
    """
    number, whole = (pl.lit(texts.cast(each, strict=False)) for each in (pl.Float64, pl.Int64))
    micros = (
        pl.when(number.abs() < 1e10)
        .then(pl.coalesce(whole * 10**6, (number * 1e6).round().cast(pl.Int64, strict=False)))
        .when(number.is_between(1e11, 1e13))
        .then((number * 1e3).round().cast(pl.Int64, strict=False))
        .when(number.is_between(1e14, 1e16))
        .then(pl.coalesce(whole, number.cast(pl.Int64, strict=False)))
        .when(number.is_between(1e17, 1e19))
        .then(pl.coalesce(whole, number.cast(pl.Int64, strict=False)) // 1000)
    )
    return pl.select(micros.cast(pl.Datetime("us", "UTC"))).to_series()
