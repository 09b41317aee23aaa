"""Weka's ARFF, in which OpenML gives its tables: a line for each column's name, then the rows."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from scorecheck.core.wording import plural
from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.sources.files.lines import blocks
from scorecheck.sources.files.loaded import Loaded
from scorecheck.sources.files.paths import File

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*,")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def open_arff(file: File, names: Sequence[str], options: Options) -> Loaded:
    header, start = [], 0
    for start, text in _lines(file, options.encoding):  # noqa: B007 (the rows follow it)
        if text.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(text):
            header.append(_unquoted(found[1]))

    def read(named: list[str], whole: bool) -> pl.DataFrame:
        kept = header if whole or not named else named
        positions = [header.index(name) for name in kept]
        rows = []
        for line, text in _lines(file, options.encoding):
            if line > start:
                values = _values(text, len(header), f"line {line:,} of {file.name}")
                rows.append([None if values[e] == "?" else _unquoted(values[e]) for e in positions])
        return pl.DataFrame(rows, dict.fromkeys(kept, pl.String), orient="row")

    if len(set(header)) < len(header):
        raise InputError(f"Two attributes of {file.name} have the same name. Rename one.")
    return Loaded(file, names, header, read)


def _lines(file: File, encoding: str | None) -> Iterator[tuple[int, str]]:
    for first, block in blocks(file, encoding):
        for line, content in enumerate(block.splitlines(), first):
            if (text := content.decode().strip()) and not text.startswith("%"):
                yield line, text


def _values(text: str, width: int, where: str) -> list[str]:
    if text.startswith("{"):
        raise InputError(f"The row at {where} is sparse ARFF. Save the table with every value.")
    if len(values := _VALUE.findall(f"{text},")) != width:
        raise InputError(
            f"The row at {where} has {plural(len(values), 'value')} between commas, for "
            f"{plural(width, 'attribute')}. Correct or remove it."
        )
    return values


def _unquoted(text: str) -> str:
    if not re.fullmatch(_QUOTED, text):
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])
