"""A Polars series as a typed column."""

import json
import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl

from scorecheck.core.values import ZEROS_IN_FRONT
from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.reduce.batch import DAY_AND_TIME, Column, Field
from scorecheck.reduce.keys import Texts
from scorecheck.reduce.zones import zones_of
from scorecheck.sources.column_types import (
    PANDAS_SPANS,
    bytes_as_text,
    check_span,
    takes_durations,
    wrong_type,
)
from scorecheck.sources.text import in_zone, numbers_from_text, times_from_text
from scorecheck.system.forks import check_polars

# Without this, Polars panics on any table that has a column of times at an offset such as +05:30.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")

# As R, SQL, Python, SAS and Stata write a missing value.
GAP_WORDS = ("NA", "N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "\\N", ".")

_GLANCE = 2048  # rows

# A pandas period is stored as a count. For each frequency: its unit, its length, and period 0.
_PERIODS = {
    "D": ("d", 1, 0),
    "W-SUN": ("d", 7, -10),
    "M": ("mo", 1, 0),
    "Q-DEC": ("mo", 3, 0),
    "Y-DEC": ("mo", 12, 0),
    "A-DEC": ("mo", 12, 0),
}


def batches_of(query: pl.LazyFrame, rows: int) -> Iterator[pl.DataFrame]:
    """A query's rows in order, a few at a time. Polars marks the method as unstable."""
    yield from query.collect_batches(chunk_size=rows)


def column_from_series(
    series: pl.Series, field: Field, place: Callable[[int], str], options: Options
) -> Column:
    series, dtype = series.alias(""), series.dtype  # Polars takes a name such as ^s$ for a pattern
    if not _is_an_array_already(series, field):
        check_polars()
    if dtype == pl.Null or dtype in (pl.Categorical, pl.Enum, pl.Binary):
        series, dtype = as_text(series), pl.String()
    if field.kind == "time":
        return _times(series, field, place, options)
    if dtype.is_numeric() or dtype == pl.Boolean:
        return _numbers(series, field)
    if dtype == pl.Duration and takes_durations(field, options):
        return Column(series.dt.cast_time_unit("us").to_numpy())
    if field.kind == "feature" and dtype in (pl.String, pl.Date, pl.Datetime):
        return feature_from_text(as_text(series.dt.date() if dtype == pl.Datetime else series))
    if field.kind in ("label", "key") and (dtype == pl.String or dtype.is_temporal()):
        return coded_text(as_text(series))
    if dtype != pl.String:
        raise wrong_type(field, dtype)
    return numbers_from_text(series, field, place)


def _is_an_array_already(series: pl.Series, field: Field) -> bool:
    dtype = series.dtype
    if field.kind == "time":
        return dtype in (pl.Date, pl.Datetime) and not getattr(dtype, "time_zone", None)
    is_number = dtype.is_integer() or dtype.is_float() or dtype == pl.Boolean
    return is_number and not series.null_count()


def feature_from_text(texts: pl.Series, *, decimal_comma: bool = False) -> Column:
    """Text, unless it is all numbers. That changes no cell's meaning, and only spares work."""
    if decimal_comma:
        texts = texts.str.replace(r"^([-+]?\d*),(\d+([eE][-+]?\d+)?)$", "${1}.${2}")
    has_numbers = (glance := texts[:1000]).cast(pl.Float64, strict=False).count()
    if has_numbers and not texts.str.contains(ZEROS_IN_FRONT).any():
        numbers = texts.cast(pl.Float64, strict=False)
        if texts.filter(numbers.is_null()).drop_nulls().is_in(["", *GAP_WORDS]).all():
            return Column(numbers.to_numpy())
    if glance.str.contains(DAY_AND_TIME).any():
        texts = texts.str.replace(DAY_AND_TIME, "${1}")
    return coded_text(texts)


def coded_text(texts: pl.Series) -> Column:
    """Text as codes. A null, or nothing but spaces, is missing."""
    others = texts.ne_missing(texts[:1]) if len(texts) else texts.is_null()
    if 4 * others.sum() + 4 < len(texts) and (texts[0] or "").strip():
        # As in labels of rare events, most rows hold the first text, whose code is 0.
        rows = others.scatter(0, True).arg_true()
        few, at = _coded(texts.gather(rows)), rows.to_numpy()
        codes = np.zeros(len(texts), few.values.dtype)
        missing = None if few.missing is None else np.zeros(len(texts), bool)
        codes[at] = few.values
        if missing is not None:
            missing[at] = few.missing
        return Column(codes, missing, few.texts)
    return _coded(texts)


def _coded(texts: pl.Series) -> Column:
    glance = texts[:_GLANCE]
    # Where a column has few texts, its first rows usually hold them all.
    for seen in (glance, texts) if 16 * glance.n_unique() < len(glance) else (texts,):
        distinct = seen.drop_nulls().unique(maintain_order=True)
        distinct = distinct.filter(distinct.str.strip_chars() != "")
        codes = texts.cast(pl.Enum(distinct), strict=False).to_physical()
        if codes.null_count() == texts.null_count():
            break
    missing = codes.is_null().to_numpy() if codes.null_count() else None
    return Column(codes.fill_null(0).to_numpy(), missing, Texts(distinct.to_list() or [""]))


def as_text(series: pl.Series) -> pl.Series:
    if series.dtype == pl.Binary:
        distinct = series.drop_nulls().unique()
        texts = pl.Series([bytes_as_text(each) for each in distinct], dtype=pl.String)
        return series.replace_strict(distinct, texts, default=None, return_dtype=pl.String)
    if series.dtype == pl.Datetime:
        series = with_named_zone(series)
        # A day is named alike whether it was stored as a date or as a time at midnight.
        return series.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return series.cast(pl.String)


def with_named_zone(series: pl.Series) -> pl.Series:
    """Times at an offset such as +05:30 in UTC, since Polars cannot write them."""
    zone = getattr(series.dtype, "time_zone", None) or ""
    return series.dt.convert_time_zone("UTC") if zone.startswith(("+", "-")) else series


def _numbers(series: pl.Series, field: Field) -> Column:
    if series.dtype in (pl.Decimal, pl.Int128, pl.UInt128):
        whole = series.dtype != pl.Decimal or getattr(series.dtype, "scale", None) == 0
        narrow = series.cast(pl.Int64 if whole else pl.Float64, strict=False)
        if narrow.null_count() > series.null_count() or narrow.n_unique() < series.n_unique():
            raise InputError(
                f"{field.name!r} holds {series.dtype} values that no 64-bit number can hold "
                "apart. Round or rescale them first."
            )
        series = narrow
    if not series.null_count():
        return Column(series.to_numpy())
    filler = False if series.dtype == pl.Boolean else 0
    return Column(series.fill_null(filler).to_numpy(), series.is_null().to_numpy())


def _times(
    series: pl.Series, field: Field, place: Callable[[int], str], options: Options
) -> Column:
    if series.dtype == pl.String or series.dtype.is_numeric():
        return times_from_text(series, field, place, options)
    series = _period_starts(series, field, options)
    if series.dtype not in (pl.Date, pl.Datetime):
        raise wrong_type(field, series.dtype)
    times = in_zone(series, options.time_zone)
    return Column(times, zones=zones_of(times, getattr(series.dtype, "time_zone", None)))


def _period_starts(series: pl.Series, field: Field, options: Options) -> pl.Series:
    dtype: Any = series.dtype
    if not (hasattr(dtype, "ext_name") and dtype.ext_name() == "pandas.period"):
        return series
    if (frequency := json.loads(dtype.ext_metadata())["freq"]) not in _PERIODS:
        return series
    check_span(field, PANDAS_SPANS.get(frequency[0]), options)
    unit, length, first = _PERIODS[frequency]
    steps = pl.format("{}" + unit, pl.lit(series.ext.storage() * length + first))
    return pl.select(pl.date(1970, 1, 1).dt.offset_by(steps)).to_series()
