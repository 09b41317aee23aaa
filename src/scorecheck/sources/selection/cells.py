"""Stored columns of any source as Polars columns, and text among them as numbers or dates."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Protocol, TypeAlias

import polars as pl

from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.reduce.zones import Zones, held_by
from scorecheck.sources.arrays import series_from_array
from scorecheck.sources.files.spelling import Spelling, holds_text
from scorecheck.sources.files.table import Piece
from scorecheck.sources.nested import column_in
from scorecheck.sources.series import as_text
from scorecheck.sources.tables import Locate

# How a condition sees a column.
Kind: TypeAlias = Literal["stored", "number", "time"]

_SAMPLE_ROWS = 1000
_NO_VALUE = r"(?i)^\s*(|na|n/a|nan|nat|null|none|<na>|\\n|\.)\s*$"


class Leading(Protocol):
    @property
    def expect_comma(self) -> bool: ...

    def leading(self, names: Sequence[str]) -> Iterator[tuple[Any, Locate]]: ...


def frame_of(table: Any, names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame({name: series_from_array(column_in(table, name), name) for name in names})


def with_empty_row(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({e.name: e.alias("").append(e.alias("").clear(1)).rechunk() for e in frame})


def samples_of(names: Sequence[str], tables: Iterable[tuple[Any, Locate]]) -> dict[str, pl.Series]:
    """Each column's first values that are not missing. One without any counts as text."""
    found: dict[str, pl.Series] = {}
    for table, _ in tables:
        for series in frame_of(table, [name for name in names if name not in found]):
            given = _tidy(series.alias("")).drop_nulls()
            if given.dtype == pl.String:
                given = given.filter(~given.str.contains(_NO_VALUE))
            if len(given):
                found[series.name] = given.head(_SAMPLE_ROWS)
        if len(found) == len(names):
            break
    return {name: found.get(name, pl.Series([], dtype=pl.String)) for name in names}


def with_gaps(series: pl.Series) -> pl.Series:
    """Among numbers, NA and its kin are missing. Among words they may be Namibia."""
    if series.dtype != pl.String:
        return series
    name, series = series.name, series.alias("")
    is_gap = series.str.contains(_NO_VALUE).fill_null(True)
    numbers = series.filter(~is_gap).str.strip_chars().cast(pl.Float64, strict=False)
    are_words = numbers.has_nulls() or not len(numbers)
    return (series if are_words else series.set(is_gap, None)).alias(name)


def spelling_of(fields: Sequence[Field], tables: Leading, options: Options) -> Spelling:
    names = list(dict.fromkeys(field.name for field in fields))
    pieces = (Piece(frame_of(table, names), locate) for table, locate in tables.leading(names))
    return Spelling(fields, pieces, options, expect_comma=tables.expect_comma)


class Reader:
    """Gives a condition its columns, typed alike in every batch. What is missing is null."""

    def __init__(
        self,
        kinds: Mapping[str, Kind],
        samples: Mapping[str, pl.Series],
        tables: Leading,
        options: Options,
        option: str,
    ) -> None:
        self._option = option
        self._dtypes = {name: samples[name].dtype for name in kinds}
        numbers = [Field(name, "number") for name, kind in kinds.items() if kind == "number"]
        self._spellings = dict.fromkeys(numbers, spelling_of(numbers, tables, options))
        for field in (Field(name, "time") for name, kind in kinds.items() if kind == "time"):
            sample = samples[field.name]
            self._spellings[field] = _date_spelling(field, sample, tables, options)

    def columns(self, cells: pl.DataFrame, locate: Locate) -> tuple[list[pl.Series], Zones]:
        """With how those that hold times were stored."""
        zones: Zones = frozenset()
        columns = {name: self._stored(cells[name].alias(""), name) for name in self._dtypes}
        piece = Piece(pl.DataFrame(columns), locate)
        for field, spelling in self._spellings.items():
            try:
                column = spelling.column(piece, field)
            except InputError as error:
                what = "dates" if field.kind == "time" else "numbers"
                raise InputError(
                    f"{spell_option(self._option)} reads {field.name!r} as {what}. {error}"
                ) from error
            series = pl.Series(column.values, nan_to_null=True)
            if column.missing is not None:
                series = series.set(pl.Series(column.missing), None)
            columns[field.name] = series
            zones |= held_by(repr(field.name), column.zones)
        return [each.alias(name) for name, each in columns.items()], zones

    def _stored(self, series: pl.Series, name: str) -> pl.Series:
        series, dtype = _tidy(series), self._dtypes[name]
        if series.null_count() == len(series):  # a part with no value shows no type
            return pl.Series([], dtype=dtype).clear(len(series))
        return series.cast(pl.String) if dtype == pl.String else series


def _date_spelling(field: Field, sample: pl.Series, tables: Leading, options: Options) -> Spelling:
    """A date format that was given for another column is used only where it fits."""
    fields = [field] if holds_text(sample.dtype, field) else []
    if options.date_format and field.name != options.time:
        try:
            piece = Piece(sample.to_frame(field.name), lambda row, _: "")
            spelling_of(fields, tables, options).column(piece, field)
        except InputError:
            options = replace(options, date_format=None)
    return spelling_of(fields, tables, options)


def _tidy(series: pl.Series) -> pl.Series:
    if series.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Binary):
        series = as_text(series).str.strip_chars()  # as in a CSV; databases pad a CHAR(n)
        series = series.str.replace_all("\N{NO-BREAK SPACE}", " ").str.normalize("NFC")
        return series.set((series == "").fill_null(False), None)
    return series.fill_nan(None) if series.dtype.is_float() else series
