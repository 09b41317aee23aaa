"""The keys of a join, by the names that equal values share: 7, 7.0 and "7" are the same key."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from scorecheck.errors import InputError
from scorecheck.reduce.zones import Zone
from scorecheck.sources.series import with_named_zone
from scorecheck.sources.text.date_formats import read_times
from scorecheck.sources.values import names_in

_BETWEEN = "\x1f"  # the parts of a key of several columns
_DAY = r"^\d{4}-\d\d-\d\d"
_CLOCK = rf"{_DAY}[T ]\d\d:\d\d"
_ZONED = rf"{_CLOCK}[\d:.]* ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)$"
_UUID = r"\{?([0-9a-f]{8})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{4})-([0-9a-f]{12})\}?"
_TWICE = " at offset "  # marks a time that the clocks showed twice


@dataclass(frozen=True)
class Key:
    """One table's columns of the key. Times with a zone are read on the clocks of ``time_zone``."""

    names: Sequence[str]
    time_zone: str | None

    def of(self, cells: pl.DataFrame) -> pl.Series:
        """Each row's key as text. It is null, and matches nothing, where any part is missing."""
        first, *others = (self._text(cells[name].alias(""), name) for name in self.names)
        for other in others:
            first = first + _BETWEEN + other.str.replace_all(_BETWEEN, 2 * _BETWEEN, literal=True)
        return first.alias("key")

    def zones(self, cells: pl.DataFrame) -> frozenset[tuple[int, Zone]]:
        """How each column, by its place in the key, holds times."""
        columns = enumerate(cells[name].alias("") for name in self.names)
        return frozenset((at, zone) for at, each in columns for zone in _zones(each))

    def shown(self, key: str) -> str:
        parts = zip(self.names, key.split(_BETWEEN), strict=False)
        return " and ".join(f"{name} = {part!r}" for name, part in parts)

    def _text(self, series: pl.Series, name: str) -> pl.Series:
        if series.dtype.is_integer():
            return names_in(series)
        _check_digits(series, name)
        texts = _written(series)
        if texts.str.contains(_CLOCK).any():
            texts = texts.str.replace(rf"({_CLOCK})($|[^:])", "${1}:00${2}")
            if len(rows := texts.str.contains(_ZONED).arg_true()):
                texts = texts.scatter(rows, _on_clocks(texts.gather(rows), self.time_zone))
            texts = names_in(texts)
        return texts


def loosely(keys: pl.Series) -> pl.Series:
    """Without what is lost or changed on a key's way through other programs."""
    if keys.str.contains(f"[^0-9a-z{_BETWEEN}]").any():
        keys = keys.str.replace_all(rf"{_TWICE}.{{5}}|[\s\p{{Cf}}]|^'", "").str.to_lowercase()
        keys = keys.str.replace_all(_UUID, "${1}${2}${3}${4}${5}")
        keys = keys.str.replace_all(r"[,']([0-9]{3})\b", "${1}")
        keys = keys.str.replace_all(rf"(?:([.,][0-9]*[1-9])0+|[.,]0+)($|{_BETWEEN})", "${1}${2}")
        keys = keys.str.replace_all(r"([0-9]),([0-9])", "${1}.${2}")
    return keys.str.replace_all(rf"(^|{_BETWEEN})[+0]+([0-9])", "${1}${2}")


def difference(ours: str, theirs: str) -> str:
    """What tells apart two keys that are loosely the same, and what to do about it."""
    if _TWICE in ours + theirs:
        return "The clocks showed that time twice. Write the offset after the times in both."
    if ours.casefold() == theirs.casefold():
        cause = "They differ only in letter case."
    elif _seen(ours) == _seen(theirs):
        cause = "They differ only in spaces, hyphens or unseen characters."
    else:
        cause = "One was stored as a number, which loses leading zeros and other marks."
    return (
        f"{cause} Write the key in the same way in both or, if these are different keys, remove "
        "that row from the joined table."
    )


def _seen(key: str) -> str:
    return "".join(each for each in key.casefold() if each.isprintable() and each not in " -{}")


def _written(series: pl.Series) -> pl.Series:
    if getattr(series.dtype, "time_zone", None):
        return with_named_zone(series).dt.to_string("%Y-%m-%d %H:%M:%S%.f%:z")
    return names_in(series)


def _zones(series: pl.Series) -> list[Zone]:
    if series.dtype.is_numeric():
        return []
    texts = _written(series)
    texts = texts.filter(texts.str.contains(_DAY))
    is_zoned, is_utc = texts.str.contains(_ZONED), texts.str.contains(r"([A-Z]|[+-]00(:?00)?)$")
    found: dict[Zone, pl.Series] = {
        "day": texts.str.contains(f"{_DAY}$"),
        "naive": texts.str.contains(rf"{_CLOCK}[\d:.]*$"),
        "utc": is_zoned & is_utc,
        "local": is_zoned & ~is_utc,
    }
    return [zone for zone, rows in found.items() if rows.any()]


def _on_clocks(texts: pl.Series, time_zone: str | None) -> pl.Series:
    """Times with a zone as those without one are written. Fractions of a second keep each digit."""
    zone, fractions = time_zone or "UTC", texts.str.extract(r"(\.\d*[1-9])").fill_null("")
    moments = pl.Series(read_times(texts.str.replace(r"\.\d+", ""), "%Y-%m-%d", None).times)
    local = moments.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    written = local.dt.to_string("%Y-%m-%d %H:%M:%S") + fractions
    again = local.dt.replace_time_zone(None).dt.replace_time_zone(zone, ambiguous="null")
    written = written.zip_with(again.is_not_null(), written + _TWICE + local.dt.to_string("%z"))
    return written.zip_with(written.is_not_null(), texts)


def _check_digits(series: pl.Series, name: str) -> None:
    """pandas makes floats of integers beside a gap, and a spreadsheet writes 1.23457E+11."""
    dtype = series.dtype
    if dtype.is_nested() or dtype in (pl.Object, pl.Duration):
        raise InputError(f"The key {name!r} holds {dtype}, but must hold numbers or text.")
    last_exact = 2**53 if dtype == pl.Float64 else 2**24
    if dtype.is_float() and (series.fill_nan(None).abs() >= last_exact).any():
        raise InputError(
            f"The key {name!r} is stored as floats too large to hold every digit, so rows "
            "could be matched wrongly. Read it from its source as text or as integers."
        )
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        short = r"^\s*[0-9]([.,][0-9]+E\+[0-9]+|(\.[0-9]+)?[eE]\+(1[5-9]|[2-9][0-9]))\s*$"
        if len(rounded := series.filter(series.cast(pl.String).str.contains(short))):
            raise InputError(
                f"The key {name!r} holds {rounded[0]!r}, a number that has lost digits, so "
                "rows could be matched wrongly. Export it from its source again, as text."
            )
