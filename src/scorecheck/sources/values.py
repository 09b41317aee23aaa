"""The names of a whole column's values at once."""

import polars as pl

from scorecheck.core.values import RESPELLED, WHOLE_FLOAT, name_of
from scorecheck.sources.series import as_text


def names_in(series: pl.Series) -> pl.Series:
    """``name_of`` for each row, and null where the value is missing or blank."""
    if series.dtype.is_integer():
        return series.cast(pl.String)
    if series.dtype.is_float():
        series = series.fill_nan(None)
    texts = as_text(series).str.strip_chars()
    if series.dtype == pl.Decimal:
        texts = texts.str.replace(r"(\.[0-9]*[1-9])0+$|\.0+$", "${1}")
    texts = texts.str.replace(WHOLE_FLOAT, "${1}")  # the common case, without a loop in Python
    if len(odd := texts.filter(texts.str.contains(f"[^ -~]|{RESPELLED}")).unique()):
        texts = texts.replace(odd, pl.Series([name_of(each) for each in odd]))
    return texts.set((texts == "").fill_null(False), None)
