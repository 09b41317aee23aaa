"""Read dates and times from text or numbers, and never guess which number is the day."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.options.reading import UNAMBIGUOUS
from scorecheck.reduce.batch import Column, Field
from scorecheck.sources.column_types import check_span, wrong_type
from scorecheck.sources.text.date_formats import CLOCK, read_times, short_zone, span_of

_MISSING = ("", "na", "n/a", "nan", "nat", "null", "none", "<na>", "\\n", ".")

# The formats that a date of each shape may have. A ~ stands for the mark between its parts.
_SHAPES = {
    r"\d{4}~\d\d?~\d\d?": ("%Y~%m~%d",),
    r"\d\d?~\d\d?~\d{4}": ("%d~%m~%Y", "%m~%d~%Y"),
    r"\d\d?\.\d\d?\.\d\d": ("%d.%m.%y", "%m.%d.%y"),
    r"\d\d?~\d\d?~\d\d": ("%d~%m~%y", "%m~%d~%y", "%y~%m~%d"),
    r"\d{8}": ("%Y%m%d",),
    r"\d{4}[-/]\d\d": ("%Y~%m",),
    r"\d{4}~?(?-i:W)\d\d": ("%G~W%V",),
    r"\d{4}-(?-i:W)\d\d-\d": ("%G-W%V-%u",),
    r"\d{4}~?(?-i:Q)\d": ("%Y~Q%q",),
    r"(?-i:Q)\d~\d{4}": ("Q%q~%Y",),
    r"\d\d?~?[a-z]+~?\d{4}": ("%d~%B~%Y",),
    r"\d\d?~?[a-z]{3,}~?\d\d": ("%d~%B~%y",),
    r"[a-z]+ \d\d?,? \d{4}": ("%B %d, %Y", "%B %d %Y"),
    r"[a-z]+, [a-z]+ \d\d?, \d{4}": ("%A, %B %d, %Y",),
    r"[a-z]+, \d\d? [a-z]+ \d{4}": ("%A, %d %B %Y",),
    r"[a-z]+~\d{4}": ("%B~%Y",),
}
_MARK = "[-/. ]"
# Formats that are never assumed, but that a refusal offers where they fit.
_OFFERED = (
    *("%s", "%Y", "%Y%m", "%y%m%d", "%Y%j", "%d%m%Y", "%m%d%Y", "%Y%m%d%H", "%Y%m%d%H%M"),
    *("%Y%m%d%H%M%S", "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%S%Z", "%Y-%m-%d %H", "%Y-%j", "%Yq%q", "%Ym%m"),
    *("%YM%m", "%m/%Y", "%m-%Y", "%b-%y", "%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %Z %Y"),
)
_LIKELY_TIMES = np.array(["1971", "2100"], "datetime64[us]")


class DateSurvey:
    """Learns a column's date format: of those that fit its first date, the last to fail.

    What it learns holds for the whole column, so it cannot depend on where batches are cut.
    """

    def __init__(self, field: Field, options: Options) -> None:
        self._field, self._zone = field, options.time_zone
        self._is_a_part = options.date_format == UNAMBIGUOUS
        self._formats = [] if self._is_a_part else list(filter(None, [options.date_format]))
        self._doubt: str | None = None

    @property
    def settled(self) -> bool:
        return len(self._formats) == 1

    def see(self, values: pl.Series, place: Callable[[int], str]) -> None:
        if self.settled:
            return
        if not len(rows := (given := _tidy(values, self._field)).is_not_null().arg_true()):
            return
        self._formats = self._formats or _formats_like(given[rows[0]])
        if self._is_a_part and sum("%m" in each for each in self._formats) > 1:
            raise InputError(
                f"{self._field.name!r} holds {given[rows[0]]!r} at {place(rows[0])}. These rows "
                "are read in parts, none of which can tell alone which number is the day. "
                f"Add {_choices(self._formats)}."
            )
        if self.settled:
            return
        read = {each: read_times(given, each, self._zone) for each in self._formats}
        reach = max(each.reach for each in read.values())
        self._formats = [each for each in self._formats if read[each].reach == reach]
        if reach < len(given):
            del self._formats[1:]  # none fits, which reading the column will report
        first, *others = (read[each].times.view(np.int64) for each in self._formats)
        if self._doubt is None and others and (differs := (first != others).any(axis=0)).any():
            row = int(differs.argmax())
            self._doubt = f"{given[row]!r} at {place(row)}"

    def date_format(self) -> str:
        if self._doubt and len(self._formats) > 1:
            raise InputError(
                f"{self._field.name!r} holds {self._doubt}, and no date in the column shows "
                f"which number is the day and which the month. Add {_choices(self._formats)}."
            )
        return self._formats[0] if self._formats else "%Y-%m-%d"


def times_from_text(
    values: pl.Series,
    field: Field,
    place: Callable[[int], str],
    options: Options,
    date_format: str | None = None,
) -> Column:
    """Read dates, each with or without a time. Without a format, these values alone decide it."""
    if date_format is None:
        survey = DateSurvey(field, options)
        survey.see(values, place)
        date_format = survey.date_format()
    given = _tidy(values, field)
    read = read_times(given, date_format, options.time_zone)
    row = read.reach
    if values.dtype.is_numeric() and not date_format.startswith("%s"):
        # October as 2025.10 has become 2025.1, which is January.
        row = min([row, *given.str.contains(".", literal=True).arg_true()[:1]])
    if row < len(given):
        why = _why_not(given[row], date_format, options.time_zone)
        raise InputError(f"{field.name!r} holds {given[row][:60]!r} at {place(row)}, {why}")
    check_span(field, span_of(date_format), options)
    return Column(read.times, zones=read.zones)


def _why_not(text: str, date_format: str, time_zone: str | None) -> str:
    if zone := short_zone(text, date_format):
        known = f"the clocks of {time_zone} did not show" if time_zone else "several zones may use"
        return (
            f"with the zone {zone}, which {known}. Name the zone of these times, such as "
            f"{spell_option('time_zone', 'America/New_York')}, or write offsets such as -05:00."
        )
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return (
            "which looks like a count of days, as a spreadsheet, SAS or Stata keeps it. Format the "
            "column as dates and save it again."
        )
    what = f"which is not a date of the form {date_format}"
    if re.fullmatch(r"[-+.\deE]+", text) and not re.search(r"\d-", text) and date_format != "%s":
        what = "but must hold dates or times"
    fitting = [each for each in (*_formats_like(text), *_OFFERED) if _is_likely(text, each)]
    if fitting := [each for each in fitting if each != date_format]:
        return f"{what}. If all the dates are written that way, add {_choices(fitting)}."
    return (
        f"{what}. Correct or remove that row, or say how all the dates are written with "
        f"{spell_option('date_format')}."
    )


def _is_likely(text: str, date_format: str) -> bool:
    read = read_times(pl.Series([text]), date_format, None)
    is_short = short_zone(text, date_format) is not None
    return is_short or bool(_LIKELY_TIMES[0] <= read.times[0] < _LIKELY_TIMES[1])


def _choices(formats: list[str]) -> str:
    return " or ".join(spell_option("date_format", each) for each in formats)


def _tidy(values: pl.Series, field: Field) -> pl.Series:
    """Text without surrounding spaces, and null where the date is missing."""
    if values.dtype.is_float() and values.dtype != pl.Float64:
        raise wrong_type(field, f"{values.dtype}, which rounds a date's last digits")
    texts = values.cast(pl.String).str.strip_chars()
    # Beside a gap, pandas writes 20250131 as 20250131.0. It writes a week as first day/last day.
    spare = r"^(?:(\d{4,})\.0+|(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d)$"
    if texts.str.contains(spare).any():
        texts = texts.str.replace(spare, "${1}${2}")
    if (texts.str.len_bytes() > max(map(len, _MISSING))).all():
        return texts
    return texts.set(texts.str.to_lowercase().is_in(_MISSING), None)


def _formats_like(text: str) -> list[str]:
    day = CLOCK.sub("", text)
    mark = found[0] if (found := re.search(_MARK, day)) else ""
    for shape, formats in _SHAPES.items():
        if re.fullmatch(shape.replace("~", _MARK), day, re.IGNORECASE):
            return [each.replace("~", mark) for each in formats]
    return ["%Y-%m-%d"]
