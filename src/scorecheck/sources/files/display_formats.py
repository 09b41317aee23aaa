"""SAS, Stata and SPSS store a date as a number, and only its display format says of what."""

import re
from datetime import date

import polars as pl

_DAY = 86_400_000_000  # in microseconds, as are all the units
_SECOND, _MILLISECOND = 1_000_000, 1_000
_ORIGINS = {"SAS": date(1960, 1, 1), "Stata": date(1960, 1, 1), "SPSS": date(1582, 10, 14)}
_SAS_TIMES = (
    r"DATETIME|DATEAMPM|MDYAMPM|NLDATM\w*|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|\w{3}DFDT"
    r"|(E|B|IS)8601(D[TNZX]|LX)"
)
_SAS_DATES = (
    r"DATE|DAY|DOWNAME|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|MONTH|MONNAME"
    r"|QTRR?|YEAR|JUL(IAN|DAY)|WEEK(DATE|DATX|DAY)|(YY)?WEEK[UVW]|WORDDAT[EX]|NLDATE\w*|MINGUO"
    r"|NENGO|\w{3}DF(D[DEN]|DWN|M[NY]|W[DK]X)|(E|B|IS)8601DA"
)
# The first that matches says what is shown, and what the number counts.
_FORMATS: dict[str, list[tuple[str, type[pl.DataType], int]]] = {
    "SAS": [
        (rf"(?i)({_SAS_TIMES})[\d.]*", pl.Datetime, _SECOND),
        (rf"(?i)({_SAS_DATES})[\d.]*", pl.Date, _DAY),
        (r"(?i)(TIME|TIMEAMPM|HHMM|TOD|(E|B|IS)8601TM)[\d.]*", pl.Time, _SECOND),
    ],
    "Stata": [
        (r"%-?tcHH:MM(:SS)?", pl.Time, _MILLISECOND),
        (r"%-?t[cC].*", pl.Datetime, _MILLISECOND),
        (r"%-?t?d.*", pl.Date, _DAY),
    ],
    "SPSS": [
        (r"(DATETIME|YMDHMS)[\d.]*", pl.Datetime, _SECOND),
        (r"([AEJS]?DATE|QYR|MOYR|WKYR)[\d.]*", pl.Date, _SECOND),
        (r"D?TIME[\d.]*", pl.Time, _SECOND),
    ],
}
_STATA_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}
# The months that began after a leap second, which Stata's %tC counts.
_LEAPS = {
    1: (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017),
    7: (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015),
}


def as_displayed(numbers: pl.Series, package: str, shown: str) -> pl.Series | None:
    """The dates or times that the format makes of the numbers, or the numbers if it makes none.

    None if they cannot be the dates that it claims, as where seconds have a format for days.
    """
    if package == "Stata" and (period := re.match(r"%-?t([wmqh])", shown)):
        return _period_starts(numbers, period[1])
    matches = (each for each in _FORMATS[package] if re.fullmatch(each[0], shown))
    if not (found := next(matches, None)):
        return numbers
    _, dtype, unit = found
    counts, origin = numbers.cast(pl.Float64), _ORIGINS[package]
    first, last = (_since(origin, day) / unit for day in (date.min, date.max))
    if dtype == pl.Time:
        if not counts.is_between(0, _DAY / unit, closed="left").all():
            return numbers  # a length of time, which a time of day would cut short
    elif not counts.is_between(first, last).all():
        return None
    # In two parts, since a float cannot hold the microseconds of centuries.
    micros = counts.floor().cast(pl.Int64) * unit + (counts % 1 * unit).round().cast(pl.Int64)
    if package == "Stata" and re.match("%-?tC", shown):
        micros -= _leap_seconds(micros) * _SECOND
    return (micros + _since(date(1970, 1, 1), origin)).cast(pl.Datetime("us")).cast(dtype)


def _since(origin: date, day: date) -> int:
    return (day - origin).days * _DAY


def _leap_seconds(micros: pl.Series) -> pl.Series:
    days = sorted(date(year, month, 1) for month, years in _LEAPS.items() for year in years)
    leaps = [_since(_ORIGINS["Stata"], day) + before * _SECOND for before, day in enumerate(days)]
    return pl.Series(leaps).search_sorted(micros, side="right").cast(pl.Int64)


def _period_starts(numbers: pl.Series, unit: str) -> pl.Series | None:
    """Stata counts weeks, months, quarters and half-years from 1960. Each becomes its first day."""
    counts, in_a_year = numbers.cast(pl.Float64).floor(), _STATA_PERIODS_A_YEAR[unit]
    years = 1960 + counts // in_a_year
    if not years.is_between(date.min.year, date.max.year).all():
        return None
    year, part = pl.lit(years).cast(pl.Int64), pl.lit(counts % in_a_year).cast(pl.Int64)
    if unit == "w":
        start = pl.date(year, 1, 1) + pl.duration(weeks=part)
    else:
        start = pl.date(year, 1 + part * (12 // in_a_year), 1)
    return pl.select(start.alias(numbers.name)).to_series()
