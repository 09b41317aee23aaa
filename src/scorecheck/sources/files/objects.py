"""Carry JSON objects to another file: as their own text, or as columns that change no value."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import polars as pl

from scorecheck.errors import InputError

_TEXT = "\0object"  # a column name that no key has


class RepeatedKey(ValueError):
    pass


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key may come again only with the same value."""
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if repr(value) != repr(members[key]):
                raise RepeatedKey(key)
    return members


def object_frame(texts: pl.Series, keys: Iterable[str]) -> pl.DataFrame:
    """Each object's text, after an empty column for each key to show which names are taken."""
    taken = pl.Series([None] * len(texts), dtype=pl.Null)
    return pl.DataFrame(dict.fromkeys(keys, taken) | {_TEXT: texts})


def holds_objects(frame: pl.DataFrame) -> bool:
    return _TEXT in frame.columns


def spliced(frame: pl.DataFrame) -> str:
    """The objects as JSON Lines, with the columns that were added to their frame as last keys."""
    added = pl.DataFrame(frame.get_columns()[frame.get_column_index(_TEXT) + 1 :])
    lines = []
    for text, members in zip(frame[_TEXT], added.write_ndjson().split("\n"), strict=False):
        opened = text.rstrip().removesuffix("}")
        lines.append(f"{opened}{'' if opened.strip() == '{' else ','}{members[1:]}\n")
    return "".join(lines)


def object_schema(frames: Iterable[pl.DataFrame]) -> pl.Schema:
    """Types that hold every key's values. Text serves where no other type does."""
    shape = _Shape()
    for frame in frames:
        for text in frame[_TEXT]:
            shape.see(EXACT.decode(text))
    return pl.Schema({key: member.dtype() for key, member in shape.members.items()})


def object_columns(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    rows = list(map(EXACT.decode, frame[_TEXT]))
    return pl.DataFrame(
        {key: _series(key, [row.get(key) for row in rows], dtype) for key, dtype in schema.items()}
    )


def exact_series(key: str, values: Sequence[Any]) -> pl.Series:
    """Values that ``EXACT`` decoded, in the one type that holds them all."""
    shape = _Shape()
    for value in values:
        shape.see(value)
    return _series(key, values, shape.dtype())


def _series(key: str, values: Sequence[Any], dtype: pl.DataType) -> pl.Series:
    try:
        return pl.Series([_fitted(value, dtype) for value in values], dtype=dtype)
    except (pl.exceptions.PolarsError, TypeError, UnicodeError) as error:
        raise InputError(
            f"The key {key!r} holds a value that no column can hold. Correct or remove it. "
            f"({str(error).splitlines()[0]})"
        ) from error


class _Shape:
    """The kinds of value that one place in the objects has held."""

    def __init__(self) -> None:
        self.kinds: set[str] = set()
        self.members: dict[str, _Shape] = defaultdict(_Shape)

    def see(self, value: Any) -> None:
        if isinstance(value, dict):
            for key, member in value.items():
                self.members[key].see(member)
        elif isinstance(value, list):
            for item in value:
                self.members[""].see(item)
        if value is not None:
            is_long = type(value) is int and abs(value) > 2**53  # a float would round it
            self.kinds.add("long" if is_long else type(value).__name__)

    def dtype(self) -> pl.DataType:
        if self.kinds == {"dict"} and self.members:
            return pl.Struct({key: member.dtype() for key, member in self.members.items()})
        if self.kinds == {"list"}:
            return pl.List(self.members[""].dtype())
        return next((dtype for kinds, dtype in _PLAIN if self.kinds <= kinds), pl.String())


_PLAIN: tuple[tuple[set[str], pl.DataType], ...] = (
    (set(), pl.Null()),
    ({"bool"}, pl.Boolean()),
    ({"int", "long"}, pl.Int64()),
    ({"int", "float"}, pl.Float64()),
)


def _fitted(value: Any, dtype: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(dtype, pl.Struct):
        return {each.name: _fitted(value.get(each.name), each.dtype) for each in dtype.fields}
    if isinstance(dtype, pl.List):
        return [_fitted(item, dtype.inner) for item in value]
    if isinstance(dtype, pl.String):
        return json.dumps(value, ensure_ascii=False)
    return float(value) if isinstance(dtype, pl.Float64) else value


def _integer(text: str) -> int | str:
    return int(text) if len(text) <= 20 and -(2**63) <= int(text) < 2**63 else text


def _fraction(text: str) -> float | str:
    """A float, if that gives back every digit that was written."""
    if repr(number := float(text)) == text:
        return number
    try:
        digits = len((written := Decimal(text)).as_tuple().digits)
    except InvalidOperation:  # an exponent beyond any range
        return text
    return number if written in map(Decimal, (repr(number), f"{number:.{digits - 1}e}")) else text


EXACT = json.JSONDecoder(
    object_pairs_hook=without_repeats, parse_int=_integer, parse_float=_fraction
)
