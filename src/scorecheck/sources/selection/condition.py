"""A SQL condition. Polars parses it; the checks here only refuse what it would misread."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice, product
from typing import Any

import polars as pl

from scorecheck.core.arrays import Ints
from scorecheck.core.sql import quoted
from scorecheck.errors import InputError, first_line, spell_option
from scorecheck.reduce.zones import Zones
from scorecheck.sources.selection.cells import Kind, with_empty_row
from scorecheck.sources.selection.parsed import FAULTS, reads_many_rows, silent_conversions

_TEXT, _NAME, _COMMENT = r"'[^']*'", r'"[^"]*"|`[^`]*`', r"--.*|/\*(?s:.*?)\*/"
_PARTS = re.compile(
    rf"(?P<text>{_TEXT})|(?P<name>{_NAME})|(?P<comment>{_COMMENT})"
    r"|(?P<path>\b[^\W\d]\w*(?:\.\w+)+)"
    r"|(?P<narrow>(?:\bas\s+|::\s*)(?:tiny|small)?int(?:eger|[24])?\b)",
    re.IGNORECASE,
)
_WORDS = re.compile(rf"{_TEXT}|{_NAME}|\s+|(?i:\bextract\s*\(\s*\w+)|\b\w+\b(?!\s*\()")
_PATTERN = re.compile(r"\*|\^.*\$")  # names by which Polars would select other columns
# Each batch is filtered alone, and at every reading.
_BEYOND_THE_ROW = re.compile(
    r"\b(select\b|over\s*(?=\()|(avg|sum|min|max|count|median|first|last|corr|total|random|columns"
    r"|(stdd?ev|var|covar|quantile|approx)\w*|\w+_(agg|value))\s*(?=\())",
    re.IGNORECASE,
)
# What Polars accepts, and answers otherwise than databases do.
_MISREAD = {
    r"&|(?<!\|)\|(?!\|)": "& and | work on bits. Write AND and OR.",
    r"\b(now\s*\(|(current_|local)time(stamp)?\b)": "the time of day moves on. Write it out.",
    r"\bround\s*\(": "ROUND sends 2.5 to 2. Write FLOOR(x + 0.5), or x >= 2.5 AND x < 3.5.",
    r"\blog\s*\(": "databases disagree on the base of LOG. Write LN, LOG2 or LOG10.",
    r"\bsubstr(ing)?\s*\([^,]*(,|\bfrom)\s*-": "SUBSTR counts from the start. Write RIGHT(x, 1).",
    r"\b(any|all|some)\s*\((?!\s*(array\s*)?\[)": "ANY and ALL look beyond the row. Write IN.",
    r"(?<!\barray)[\w')]\[": 'an item of a list goes in double quotes, and counts from 0: "p[0]".',
}
_READS_A_CLOCK = re.compile(
    r"'\d{4}-\d\d-\d\d([ T][\d:.]+)?'|(\bas\s+|::\s*)(date|time)\b|\bcurrent_date\b"
    r"|\b(extract|date\w*|strftime|year|quarter|month|week\w*|day\w*|hour|minute)\s*\(",
    re.IGNORECASE,
)
_LIKE_A_NUMBER = (
    r"(?i)^\s*([-+\u2212]?[0-9.,' \u00a0]*[0-9]\.?(e[-+]?[0-9]+)?|-?inf|true|false)\s*$"
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_LIKE_A_DATE = (
    r"(?i)^\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    rf"|\d\d?[- ]?{_MONTH}[- ]?\d\d(\d\d)?|([a-z]+, )?{_MONTH} \d\d?,? \d\d\d\d)($|[ T,:])"
)
_LIKE_A_SPAN = (
    r"(?i)^-?([\d.]+ ?(sec|min|hour|day|week|mon|year)|pt?[\d.]+[dhms]|(\d|\d{3,}):\d\d|monthday)"
)
_ZONED = re.compile(
    r"'\d{4}-\d\d-\d\d[ T]\d[\d:.]* ?(?:(?P<utc>Z|UTC|[-+]00(:?00)?)|[-+]\d[\d:]*|[A-Z][\w/]+)'"
)
_BRACKETS = re.compile(r"\([^()]*\)")
_BETWEEN_TESTS = re.compile(r"\b(?:and|x?or|when|then|else|end)\b|,", re.IGNORECASE)
_NARROW = (pl.Int8, pl.Int16, pl.Int32, pl.UInt8, pl.UInt16, pl.UInt32)
_WIDENED: dict[Any, Any] = dict.fromkeys(_NARROW, pl.Int64) | {pl.UInt64: pl.Int128}
_TRUNCATED = re.compile(rf"\bdate_trunc\s*\(\s*{_TEXT}\s*,", re.IGNORECASE)
_GUARD = "\x1f"  # before a name that would be a pattern
_MOST_TRIES = 256


class Condition:
    option = "where"  # that it was given in

    def __init__(self, sql: str, time_zone: str | None) -> None:
        self.sql, self._query = sql, _PARTS.sub(_for_polars, sql)
        bare = re.sub(f"{_TEXT}|{_NAME}", "''", self._query)
        if found := _BEYOND_THE_ROW.search(bare):
            raise self._beyond_the_row(found[0].strip().upper())
        for pattern, cause in _MISREAD.items():
            if re.search(pattern, bare, re.IGNORECASE):
                raise self._refusal(cause)
        try:
            self._parsed = _parse(sql)
        except FAULTS as error:
            raise self._refusal(first_line(error)) from error
        roots = dict.fromkeys(self._parsed.meta.root_names())
        self.names = [each.removeprefix(_GUARD) for each in roots]
        if reads_many_rows(self._parsed):
            raise self._beyond_the_row("a part of it")
        if _is_chained(bare):
            raise self._refusal("SQL does not chain comparisons. Write 1 < x AND x < 5.")
        for time in _ZONED.finditer(sql):
            if not time["utc"] or time_zone not in (None, "UTC"):
                raise self._refusal(
                    f"the zone of {time[0]} would be ignored. Write the time without one, as the "
                    f"clocks of {time_zone or 'UTC'} show it."
                )
        if not self.names:
            raise self._refusal("it names no column.")
        zones: dict[Any, Any] = {"day": _READS_A_CLOCK, "utc": _ZONED}
        self.zones: Zones = frozenset(
            (spell_option(self.option), zone)
            for zone, by in zones.items()
            if by.search(self._query)
        )

    def kinds(self, samples: Mapping[str, pl.Series]) -> dict[str, Kind]:
        """How to read each column: as its values look, unless the condition has no meaning then."""
        choices = [self._choices(name, sample) for name, sample in samples.items()]
        refusals = []
        for kinds in islice(product(*choices), _MOST_TRIES):
            chosen = dict(zip(samples, kinds, strict=True))
            schema = {name: _dtype(samples[name], kind) for name, kind in chosen.items()}
            try:
                empty = with_empty_row(with_empty_row(pl.DataFrame(schema=schema)))
                if cause := next(silent_conversions(self._parsed, _guarded(empty)), None):
                    raise self._refusal(cause)
                self.rows_that_meet(empty)
            except InputError as error:
                refusals.append(error)
            else:
                return chosen
        raise refusals[0]

    def rows_that_meet(self, columns: pl.DataFrame) -> Ints:
        """As in SQL, a row for which the condition is null does not meet it."""
        columns = _guarded(columns).cast(_WIDENED)  # or age * 12 would overflow a byte, unseen
        try:
            verdicts = columns.sql(f"SELECT (\n{self._query}\n) AS verdict FROM self").to_series()
        except FAULTS as error:
            raise self._refusal(first_line(error)) from error
        verdicts = self._as_verdicts(verdicts)
        if verdicts.dtype != pl.Boolean or len(verdicts) != len(columns):
            raise self._refusal("it must be true or false for each row, as amount > 100 is.")
        return verdicts.arg_true().cast(pl.Int64).to_numpy()

    @property
    def portable(self) -> str:
        """On one line, without comments, and with every column's name in double quotes."""
        sql = _PARTS.sub(_in_standard_sql, self.sql).strip()
        for word in reversed(list(_WORDS.finditer(sql))):
            tried = f"{sql[: word.start()]}{quoted(word[0])}{sql[word.end() :]}"
            with suppress(*FAULTS):  # a column may share its name with a type, or a part of a date
                if word[0] in self.names and _parse(tried).meta.eq(self._parsed):
                    sql = tried
        return _WORDS.sub(lambda word: " " if word[0].isspace() else word[0], sql)

    def _as_verdicts(self, found: pl.Series) -> pl.Series:
        return found

    def _choices(self, name: str, sample: pl.Series) -> list[Kind]:
        """Numbers and dates are never put in order as text, where 9 comes after 10."""
        is_ordered = self._beside(name, r"<(?!>)|>|(not\s+)?between\b", r"<=?|(?<!<)>=?|between")
        if sample.dtype in (pl.Date, pl.Datetime) or _share(sample, _LIKE_A_DATE) > 0.5:
            return ["time"] if is_ordered or sample.dtype != pl.String else ["time", "stored"]
        if sample.dtype != pl.String:
            return ["stored"]
        if is_ordered and _share(sample, _LIKE_A_SPAN):
            raise self._refusal(
                f"{name!r} holds spans or times of day as text, where 9 comes after 10. Store "
                "them as numbers, or compare dates: closed - opened > INTERVAL '30 days'."
            )
        numeric = _share(sample, _LIKE_A_NUMBER)
        if is_ordered and numeric > 0.5:
            return ["number"]
        return ["number", "stored"] if numeric == 1 else ["stored", "number", "time"]

    def _beside(self, name: str, after: str, before: str) -> bool:
        """Whether the column stands directly before the one pattern, or after the other."""
        column = rf'(?<!\w)["`]?{re.escape(name)}["`]?(?!\w)'
        bare = re.sub(_TEXT, "''", self.sql)
        return bool(re.search(rf"{column}\s*({after})|({before})\s*{column}", bare, re.IGNORECASE))

    def _beyond_the_row(self, what: str) -> InputError:
        return self._refusal(f"{what} looks beyond the row itself. Write out the value.")

    def _refusal(self, cause: str) -> InputError:
        if "cannot compare" in cause and "date" in cause:
            cause = "a date is written like '2025-07-01', or '2025-07-01 09:30:00'."
        elif re.search("(?i)duration|interval", cause) and "INTERVAL '" not in cause:
            cause = (
                f"{cause}. Write a span in whole units, like closed - opened > INTERVAL '30 days', "
                "or closed > opened + INTERVAL '1 month'."
            )
        elif "cannot compare string with numeric" in cause:
            cause = "it compares text with a number. Text goes in single quotes; numbers do not."
        return InputError(f"{spell_option(self.option)} cannot use {self.sql!r}: {cause}")


def _parse(sql: str) -> pl.Expr:
    """DATE_TRUNC is not parsed without the columns' types, so another stands in for it."""
    return pl.sql_expr(_TRUNCATED.sub("coalesce(", _PARTS.sub(_for_polars, sql)))


def _in_standard_sql(part: re.Match[str]) -> str:
    if part[0].startswith("`"):
        return quoted(part[0][1:-1])
    return {"comment": " ", "path": quoted(part[0])}.get(str(part.lastgroup), part[0])


def _for_polars(part: re.Match[str]) -> str:
    """``out.p`` is one name, as in any option. Integers are wide, so that no product overflows."""
    if part["name"] and _PATTERN.fullmatch(name := part["name"][1:-1]):
        return f'"{_GUARD}{name}"'
    if text := part["text"]:  # as the cells are written
        return unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " "))
    instead = {"comment": " ", "path": f'"{part[0]}"'}
    instead["narrow"] = "::BIGINT" if part[0].startswith(":") else "AS BIGINT"
    return instead.get(str(part.lastgroup), part[0])


def _guarded(columns: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        [e.alias(_GUARD + e.name) if _PATTERN.fullmatch(e.name) else e for e in columns]
    )


def _is_chained(bare: str) -> bool:
    """Whether it has the like of 1 < x < 5, which would compare true or false with 5."""
    levels = []
    while inner := _BRACKETS.findall(bare):
        levels += inner
        bare = _BRACKETS.sub(" ", bare)
    tests = (test for level in (*levels, bare) for test in _BETWEEN_TESTS.split(level))
    return any(len(re.findall("[<>=]+", test)) > 1 for test in tests)


def _share(sample: pl.Series, pattern: str) -> float:
    if sample.dtype != pl.String or not len(sample):
        return 0.0
    return int(sample.str.contains(pattern).sum()) / len(sample)


def _dtype(sample: pl.Series, kind: Kind) -> pl.DataType:
    if kind == "number":
        return pl.Boolean() if _share(sample, r"(?i)^\s*(true|false)\s*$") == 1 else pl.Float64()
    return pl.Datetime("us") if kind == "time" else sample.dtype
