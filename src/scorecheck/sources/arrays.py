"""Lists, NumPy arrays and other libraries' series as typed columns.

Plain numbers never load Polars, whose threads do not survive a fork.
"""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import numpy as np

from scorecheck.core.arrays import Array, Bools, Ints
from scorecheck.core.values import name_of
from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.reduce.batch import Column, Field
from scorecheck.reduce.zones import Zone, zones_of
from scorecheck.sources.column_types import (
    PANDAS_SPANS,
    bytes_as_text,
    check_span,
    takes_durations,
    wrong_type,
)

if TYPE_CHECKING:
    import polars as pl


def is_pandas(value: Any, *kinds: str) -> bool:
    return any(
        each.__name__ in kinds and each.__module__.startswith("pandas")
        for each in type(value).__mro__
    )


def column_from_array(
    given: Any, field: Field, place: Callable[[int], str], options: Options
) -> Column:
    is_time = field.kind == "time"
    zone = ZoneInfo(options.time_zone) if is_time and options.time_zone else UTC
    if is_pandas(given, "Series", "Index", "ExtensionArray"):
        if is_time and given.dtype.name.startswith("period"):
            periods = getattr(given, "array", given)
            check_span(field, PANDAS_SPANS.get(periods.freqstr.lstrip("0123456789")[0]), options)
            given = periods.to_timestamp()
        values, missing = _from_pandas(given, zone)
    elif is_columnar(given):
        return _through_polars(given, field, place, options)
    else:
        values, missing = _from_sequence(given, field)
    if values.dtype.kind in "OUST":
        values, missing = _from_objects(values, missing, zone)
    if values.dtype.kind == "M" and is_time:
        values = values.astype("datetime64[us]", copy=False)
        return Column(values, missing, zones=_zones(given, values, missing))
    if values.dtype.kind == "m" and takes_durations(field, options):
        if np.datetime_data(values.dtype)[0] in ("Y", "M", "generic"):
            raise wrong_type(field, values.dtype)
        return Column(values.astype("timedelta64[us]", copy=False), missing)
    if values.dtype.kind in "biuf":
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        if not is_time:
            return Column(values, missing)
    elif values.dtype.kind == "M":
        values = values.astype("datetime64[us]")
    elif values.dtype.kind != "O":
        raise wrong_type(field, values.dtype)
    return _through_polars(values, field, place, options, missing)


def _zones(given: Any, times: Array, missing: Bools | None) -> frozenset[Zone]:
    """How the times were given. Python's may each have a zone of their own."""
    present = np.ones(len(times), bool) if missing is None else ~missing
    dtype: Any = getattr(given, "dtype", None)
    if getattr(dtype, "kind", None) == "M":
        return zones_of(times[present], getattr(dtype, "tz", None))
    names = np.array([str(getattr(each, "tzinfo", None) or "") for each in given])
    return frozenset().union(*(zones_of(times[present & (names == e)], e) for e in set(names)))


def _through_polars(
    values: Any,
    field: Field,
    place: Callable[[int], str],
    options: Options,
    missing: Bools | None = None,
) -> Column:
    from scorecheck.sources.series import column_from_series

    return column_from_series(_as_series(values, missing), field, place, options)


def series_from_array(given: Any, name: str) -> "pl.Series":
    """A column of any library as it is stored, with null for what is missing."""
    if is_pandas(given, "Series") and getattr(given.dtype, "storage", None) == "pyarrow":
        given = given.array.__arrow_array__()
    if is_columnar(given):
        return _as_series(given, None)
    if is_pandas(given, "Series", "Index", "ExtensionArray"):
        values, missing = _from_pandas(given)
    else:
        values, missing = _from_sequence(given, Field(name, "label"))
    if values.dtype.kind in "OUST":
        values, missing = _from_objects(values, missing)
    if values.dtype.kind == "M" and _zones(given, values, missing) & {"utc", "local"}:
        return _with_zone(given, values, missing)
    if values.dtype.kind in "Mm":
        values = values.astype(f"{values.dtype.kind}8[us]")
    return _as_series(values.astype(values.dtype.newbyteorder("="), copy=False), missing)


def _with_zone(given: Any, in_utc: Array, missing: Bools | None) -> "pl.Series":
    """In the one zone that the column names, and otherwise as text with each time's offset."""
    zone = getattr(getattr(given, "dtype", None), "tz", None)
    if name := "UTC" if zone == UTC else getattr(zone, "key", None) or getattr(zone, "zone", None):
        times = _as_series(in_utc.astype("datetime64[us]"), missing)
        return times.dt.replace_time_zone("UTC").dt.convert_time_zone(name)
    texts = [None if is_absent(each) else str(each) for each in given]
    return _as_series(np.array(texts, dtype=object), None)


def take(given: Any, rows: Ints) -> Any:
    """Some rows of a column, in the same library."""
    if isinstance(given, list | tuple):
        return [given[row] for row in rows.tolist()]
    if type(given).__module__.startswith("polars"):
        return given[rows]
    if is_columnar(given) or is_pandas(given, "Series", "Index", "ExtensionArray"):
        return given.take(rows)
    return np.asanyarray(given)[rows]


def is_columnar(given: Any) -> bool:
    library = type(given).__module__
    return library.startswith(("polars.series", "pyarrow")) and not hasattr(given, "columns")


def _as_series(values: Any, missing: Bools | None) -> "pl.Series":
    import polars as pl

    import scorecheck.sources.series  # noqa: F401 (lets Polars take any offset for a zone)

    if isinstance(values, np.ndarray) and values.dtype.kind == "O":
        values = pl.Series(values.tolist(), dtype=pl.String)
    elif type(values).__module__.startswith("pyarrow"):
        from scorecheck.sources.arrow import for_polars

        values = for_polars(values)
    series = pl.Series(values)
    return series if missing is None else series.scatter(np.flatnonzero(missing), None)


def _from_pandas(series: Any, zone: tzinfo = UTC) -> tuple[Array, Bools | None]:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind != "O":
        return series.to_numpy(), None
    missing = np.asarray(series.isna())
    array = getattr(series, "array", series)
    if hasattr(array, "categories") and len(array.categories):
        return _from_pandas(array.categories, zone)[0][array.codes], missing
    if getattr(array, "tz", None):
        return array.tz_convert(zone).tz_localize(None).to_numpy(), missing
    stored = getattr(series.dtype, "numpy_dtype", np.dtype(object))
    if stored.kind in "biuf":
        return series.to_numpy(dtype=stored, na_value=stored.type(0)), missing
    return series.to_numpy(dtype=object), missing


def _from_sequence(given: Any, field: Field) -> tuple[Array, Bools | None]:
    try:
        values = np.asanyarray(given)
    except ValueError:
        raise InputError(f"{field.name} must hold one value for each row.") from None
    if isinstance(given, list | tuple) and _may_have_been_coerced(values):
        values = np.array(given, dtype=object)
    if values.ndim == 2 and values.shape[1] == 1:
        values = np.ma.asarray(values).reshape(-1)
    if values.ndim != 1:
        advice = (
            " For the output of predict_proba, pass the positive class's column, usually [:, 1]."
            if values.ndim == 2 and field.kind != "label"
            else ""
        )
        found = f"has shape {values.shape}" if values.ndim else f"is a {type(given).__name__}"
        raise InputError(f"{field.name} {found}, but needs one value for each row.{advice}")
    masked = np.ma.getmaskarray(values) if hasattr(values, "mask") else None
    return np.asarray(values), masked


def _may_have_been_coerced(values: Array) -> bool:
    """NumPy turns a list's NaN into text beside text, and its integers into floats beside NaN."""
    if values.dtype.kind == "f":
        return bool((np.abs(values[np.isfinite(values)]) >= float(2**53)).any())
    return values.dtype.kind in "US"


def _from_objects(values: Array, missing: Bools | None, zone: tzinfo = UTC) -> tuple[Array, Bools]:
    """The one type that holds all the objects exactly: numbers, times, or else text."""
    objects = values.tolist()
    absent = np.fromiter(map(is_absent, objects), dtype=bool, count=len(objects))
    if missing is not None:
        absent |= missing
    present = [each for each, gone in zip(objects, absent.tolist(), strict=True) if not gone]
    kinds = set(map(type, present))
    typed: Array
    if kinds and all(issubclass(each, timedelta | np.timedelta64) for each in kinds):
        typed = np.array(present, dtype="timedelta64[us]")
    elif all(issubclass(each, Real | np.bool_ | Decimal) for each in kinds):
        typed = _exact_numbers(present, kinds)
    elif all(issubclass(each, date | np.datetime64) for each in kinds):
        typed = np.array([_in_zone(each, zone) for each in present], dtype="datetime64[us]")
    elif kinds == {str}:
        typed = np.array(present, dtype=object)
    else:
        texts = (
            bytes_as_text(each) if isinstance(each, bytes) else name_of(each) for each in present
        )
        typed = np.fromiter(texts, dtype=object, count=len(present))
    filled = np.full(len(objects), None) if typed.dtype.kind == "O" else None
    whole = np.zeros(len(objects), typed.dtype) if filled is None else filled
    whole[~absent] = typed
    return whole, absent


def is_absent(value: Any) -> bool:
    if value is None or type(value).__name__ in ("NAType", "MaskedConstant"):
        return True
    return isinstance(value, Real | Decimal | date | np.datetime64) and bool(value != value)


def _exact_numbers(numbers: list[Any], kinds: set[type]) -> Array:
    if all(issubclass(each, Integral) for each in kinds) and numbers:
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= min(numbers) and max(numbers) <= np.iinfo(dtype).max:
                return np.array(numbers, dtype=None if kinds == {bool} else dtype)
    if len(kinds) == 1 and issubclass(next(iter(kinds)), np.generic):
        return np.array(numbers)
    floats = np.array(numbers, dtype=np.float64)
    if kinds != {float} and len(np.unique(floats)) < len(set(numbers)):
        raise InputError(
            "Some of these numbers differ by less than a 64-bit type can hold, and would tie. "
            "Convert them to int64 or float64 first."
        )
    return floats


def _in_zone(moment: Any, zone: tzinfo) -> Any:
    if isinstance(moment, datetime) and moment.tzinfo is not None:
        return moment.astimezone(zone).replace(tzinfo=None)
    return moment
