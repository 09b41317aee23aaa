"""JSON Lines: one object a line. Numbers are kept as written, so none is rounded on the way.

Python's parser judges a line, and words every fault. The lines that have the same keys in the same
order then match one regular expression, which is several times as fast and no less strict.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.sources.column_types import one_part
from scorecheck.sources.files import lines
from scorecheck.sources.files.names import find_columns, folded
from scorecheck.sources.files.objects import RepeatedKey, object_frame, without_repeats
from scorecheck.sources.files.paths import File
from scorecheck.sources.files.table import Load, Piece
from scorecheck.sources.nested import Steps, leaves, step_into

_AS_WRITTEN = json.JSONDecoder(
    object_pairs_hook=without_repeats, parse_float=str, parse_int=str, parse_constant=str
)

_GAP = r"[ \t]*"
# No two alternatives begin alike, which lets the engine capture in one pass.
_BARE = r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|Infinity)|true|false|null|NaN"
# Halves of characters (\ud800 to \udfff) are left to Python.
_ESCAPE = r'\\(?:["\\/bfnrt]|u(?:[0-9a-cefA-CEF][[:xdigit:]]|[dD][0-7])[[:xdigit:]]{2})'
_TEXT = rf'"(?:[^"\\\x00-\x1f]|{_ESCAPE})*"'
_SCALAR = f"(?:{_BARE}|{_TEXT})"
# Compiling an expression costs about as much as Python takes for this many lines.
_FEWEST_ALIKE = 500
_LINE, _OBJECT = "\0line", "\0text"  # column names that no key has


class JsonLines:
    details: Sequence[str] = ()

    def __init__(self, file: File, names: Sequence[str], options: Options) -> None:
        self.file, self.encoding = file, options.encoding
        self.dtypes = dict.fromkeys(names, pl.String())
        self.piece_count = lines.piece_count(file)
        found = self._keys_until(names)
        positions, paths = find_columns(list(found), names, file.name), list(found.values())
        self.keys = {name: paths[position] for name, position in positions.items()}

    def pieces(self, *, whole: bool) -> Iterator[Load]:
        for group in lines.grouped(lines.blocks(self.file, self.encoding)):
            yield partial(self._load, group, whole)

    def _keys_until(self, names: Sequence[str]) -> dict[str, Steps]:
        """The names in the leading objects, as far as it takes to meet every wanted one."""
        keys: dict[str, Steps] = {}
        wanted = set(map(folded, names))
        entered = {each[: cut.start()] for each in wanted for cut in re.finditer(r"[.\[]", each)}
        for first_line, block in lines.blocks(self.file, self.encoding):
            for line, text in _numbered(first_line, block).iter_rows():
                row, known = self._parse(line, text), len(keys)
                if not entered and row.keys() <= keys.keys():
                    continue
                for key, value in row.items():
                    if isinstance(value, dict | list) and folded(key) in entered - wanted:
                        keys = dict(leaves(key, value, (key,))) | keys
                    elif value is not None or folded(key) not in entered - wanted:
                        keys[key] = (key,)
                if len(keys) > known and wanted <= set(map(folded, keys)):
                    return keys
        if not keys:
            raise InputError(f"{self.file.name} is empty. It needs one JSON object a line.")
        return keys

    def _load(self, group: list[tuple[int, bytes]], whole: bool) -> Piece:
        left = numbered = _numbered(group[0][0], *(block for _, block in group))
        parts, met = [], dict[str, Any]()
        while len(left) >= _FEWEST_ALIKE:
            met |= (example := self._parse(*left.row(0)))
            alike, left = self._like(example, left)
            parts.append(alike)
            if len(alike) < max(_FEWEST_ALIKE, len(left) // 20):
                break
        parts.append(self._one_by_one(left, met))
        rows = pl.concat(parts).sort(_LINE)
        line_of = rows.get_column(_LINE)
        objects = object_frame(numbered.get_column(_OBJECT), met) if whole else None
        cells = pl.DataFrame(rows.get_columns()[1:])
        return Piece(cells, lambda row, _: f"line {line_of[row]:,}", objects)

    def _like(self, row: dict[str, Any], left: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The cells of the lines that are shaped like this row, and the other lines."""
        groups = {key: f"g{at}" for at, key in enumerate(self.keys.values())}
        try:
            pattern = f"^{_GAP}(?P<start>){_shape(row, groups)}{_GAP}$"
            found = left.get_column(_OBJECT).str.extract_groups(pattern).struct.unnest()
        except (pl.exceptions.ComputeError, RecursionError):  # too large an expression
            return self._one_by_one(left.clear(), {}), left
        is_alike = found["start"].is_not_null()
        found, line_of = found.filter(is_alike), left.get_column(_LINE).filter(is_alike)
        absent = pl.Series(dtype=pl.String).extend_constant(None, len(found))
        cells = {
            name: _as_written(found[groups[key]]) if groups[key] in found else absent
            for name, key in self.keys.items()
        }
        return pl.DataFrame({_LINE: line_of} | cells), left.filter(~is_alike)

    def _one_by_one(self, numbered: pl.DataFrame, met: dict[str, Any]) -> pl.DataFrame:
        cells: dict[str, list[str | None]] = {name: [] for name in self.keys}
        for line, text in numbered.iter_rows():
            met |= (row := self._parse(line, text))
            for name, key in self.keys.items():
                value = step_into(row, key)
                if value is not None and not isinstance(value, str):
                    value = self._boolean(value, name, line)
                cells[name].append(value)
        line_of = numbered.get_column(_LINE)
        try:
            return pl.DataFrame({_LINE: line_of} | cells, schema_overrides=self.dtypes)
        except UnicodeError as error:
            raise InputError(
                f"From line {line_of[0]:,} of {self.file.name} on, a text holds half of a Unicode "
                "character. Export the file again."
            ) from error

    def _boolean(self, value: object, key: str, line: int) -> str:
        if not isinstance(value, bool):
            raise InputError(
                f"{key!r} holds a list or an object at line {line:,} of {self.file.name}. "
                f"{one_part(key)} A file of whole columns needs a name in .json."
            )
        return "true" if value else "false"

    def _parse(self, line: int, text: str) -> dict[str, Any]:
        try:
            row = _AS_WRITTEN.decode(text)
        except RepeatedKey as error:
            raise InputError(
                f"The object at line {line:,} of {self.file.name} has the key "
                f"{error.args[0]!r} more than once. Rename or remove all but one."
            ) from error
        except (ValueError, RecursionError) as error:
            raise self._not_an_object(line, getattr(error, "msg", str(error))) from error
        if not isinstance(row, dict):
            raise self._not_an_object(line, "Expecting '{'")
        return row

    def _not_an_object(self, line: int, cause: str) -> InputError:
        return InputError(
            f"The text at line {line:,} of {self.file.name} is not one whole JSON object "
            f"({cause}). Write one object a line; if the file was cut short, export it again."
        )


def _numbered(first_line: int, *blocks: bytes) -> pl.DataFrame:
    """The lines that are not blank, with their numbers."""
    # As a CSV of one column. JSON allows a control character nowhere, so one may replace another.
    block = b"".join([b"line\n", *blocks]).replace(b"\x1f", b"\x1e")
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    column = pl.read_csv(block, separator="\x1f", quote_char=None, infer_schema=False)
    texts = column.to_series().alias(_OBJECT)
    numbers = pl.int_range(first_line, first_line + len(texts), eager=True).alias(_LINE)
    return pl.DataFrame([numbers, texts]).filter(texts.str.contains(r"[^ \t\x0b\x0c]"))


def _shape(value: Any, groups: dict[Steps, str], at: Steps = ()) -> str:
    """An expression for values with the same keys, which captures those that have a group."""
    if at in groups:
        return f"(?P<{groups[at]}>{_SCALAR})"
    comma = f"{_GAP},{_GAP}"
    if isinstance(value, dict):
        members = (
            f"{_key(key)}{_GAP}:{_GAP}{_shape(member, groups, (*at, key))}"
            for key, member in value.items()
        )
        return rf"\{{{_GAP}{comma.join(members)}{_GAP}\}}"
    if isinstance(value, list) and any(each[: len(at)] == at for each in groups):
        items = (_shape(item, groups, (*at, place)) for place, item in enumerate(value))
        return rf"\[{_GAP}{comma.join(items)}{_GAP}\]"
    if isinstance(value, list):
        item = _shape(value[0] if value else None, {})
        return rf"\[{_GAP}(?:{item}{_GAP}(?:,{_GAP}{item}{_GAP})*)?\]"
    return _SCALAR


def _key(key: str) -> str:
    spellings = {json.dumps(key), json.dumps(key, ensure_ascii=False)}
    whole = (each.encode(errors="backslashreplace").decode() for each in spellings)
    return f"(?:{'|'.join(sorted(map(pl.escape_regex, whole)))})"


def _as_written(values: pl.Series) -> pl.Series:
    """JSON's single values as text: without quotes or escapes, and null for null."""
    if (is_text := values.str.starts_with('"')).any():
        texts = values.set(~is_text, None).str.json_decode(pl.String)
        return texts.zip_with(is_text, values.set(values == "null", None))
    return values.set(values == "null", None)
