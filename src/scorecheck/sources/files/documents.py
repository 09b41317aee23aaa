"""A table as one JSON value: an array of objects, an object of columns, or as pandas writes it."""

import json
from collections.abc import Sequence
from typing import Any

import polars as pl

from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.sources.files.loaded import Loaded, common_length
from scorecheck.sources.files.names import folded
from scorecheck.sources.files.objects import EXACT, RepeatedKey, exact_series
from scorecheck.sources.files.packing import inner_name, open_bytes, whole_bytes
from scorecheck.sources.files.paths import File

MAX_BYTES = 1 << 27  # Python's objects take about ten times as much
_ADVICE = "Save it as JSON Lines, CSV or Parquet, which may be of any size."


def open_document(file: File, names: Sequence[str], options: Options, kind: str) -> Loaded | None:
    """None for JSON Lines, which Spark and others also name .json."""
    if kind == "JSON Lines" and not (inner_name(file).endswith(".json") and _is_one_value(file)):
        return None
    document = _parse(file, options.encoding)
    if isinstance(document, dict):
        if isinstance(document.get("schema"), int) and isinstance(document.get("data"), dict):
            raise InputError(
                f"{file.name} is a saved result, which holds no rows. Name the table of labels and "
                f"scores, and compare it with this result by {spell_option('previous', file.name)}."
            )
        wanted = set(map(folded, names))
        named = [value for key, value in document.items() if folded(key) in wanted]
        if named and not any(isinstance(value, list | dict) for value in named):
            return None  # a single row
    columns = _columns(document, file)

    def read(named: list[str], whole: bool) -> pl.DataFrame:
        rows = common_length(columns, named, file)
        full = [key for key in columns if len(columns[key]) == rows]
        kept = full if whole or not named else named
        first = next((columns[key] for key in full), None)
        return pl.DataFrame(
            {key: exact_series(key, _in_order(columns[key], first, key, file)) for key in kept}
        )

    return Loaded(file, names, list(columns), read)


def _is_one_value(file: File) -> bool:
    with open_bytes(file) as stream:
        lines = (line.strip() for line in iter(lambda: stream.readline(MAX_BYTES), b""))
        filled = filter(None, lines)
        return not (next(filled, b"").endswith(b"}") and next(filled, b"").startswith(b"{"))


def _parse(file: File, encoding: str | None) -> Any:
    content = whole_bytes(file, MAX_BYTES, _ADVICE)
    try:
        return EXACT.decode(content.decode(encoding or "utf-8").removeprefix("\ufeff"))
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{file.name} is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its "
            f"encoding, such as {spell_option('encoding', 'cp1252')} or utf-16."
        ) from error
    except RepeatedKey as error:
        raise InputError(
            f"An object in {file.name} has the key {error.args[0]!r} more than once. "
            "Rename or remove all but one."
        ) from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(
            f"{file.name} is not valid JSON ({error}). If it was cut short, export it again."
        ) from error


def _columns(document: Any, file: File) -> dict[str, Any]:
    """Each column as a list, or as an object from pandas' index to the values."""
    if isinstance(document, dict):
        header, rows = document.get("columns"), document.get("data")
        if isinstance(header, list) and isinstance(rows, list):
            return _from_lists(list(map(str, header)), rows, file)
        if not ("schema" in document and isinstance(rows, list)):
            return {key: each for key, each in document.items() if isinstance(each, list | dict)}
        document = rows
    if not (isinstance(document, list) and document and all(type(e) is dict for e in document)):
        raise InputError(
            f'{file.name} is JSON, but no table with names. Save rows as [{{"y": 1, "s": 0.9}}, '
            '...], or columns as {"y": [1, ...], "s": [0.9, ...]}.'
        )
    keys = dict.fromkeys(key for row in document for key in row)
    return {key: _Cells(document, key) for key in keys}


class _Cells:
    """One key's values, gathered only if the column is read."""

    def __init__(self, rows: list[dict[str, Any]], key: str) -> None:
        self._rows, self._key = rows, key

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: int) -> Any:
        return self._rows[row].get(self._key)


def _from_lists(header: list[str], rows: list[Any], file: File) -> dict[str, Any]:
    is_regular = all(isinstance(row, list) and len(row) == len(header) for row in rows)
    if not is_regular or len(set(header)) < len(header):
        raise InputError(
            f"In {file.name}, 'columns' must hold distinct names, and each row of 'data' one "
            "value for each."
        )
    return {name: [row[at] for row in rows] for at, name in enumerate(header)}


def _in_order(column: Any, first: Any, key: str, file: File) -> list[Any]:
    """Columns that are objects are matched by their keys, whatever the order."""
    if not isinstance(column, dict) and not isinstance(first, dict):
        return list(column)
    if not (isinstance(column, dict) and isinstance(first, dict) and column.keys() == first.keys()):
        raise InputError(f"In {file.name}, {key!r} has other rows than the columns beside it.")
    return [column[index] for index in first]
