"""Write frames to one file as they come, in the dialect of the file that they were read from."""

import codecs
import gzip
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import polars as pl
import polars.selectors as cs

from scorecheck.errors import InputError
from scorecheck.options import Options
from scorecheck.sources.files.formats import TEXT_FORMATS, format_by_name, format_of
from scorecheck.sources.files.header import SEPARATORS, find_header
from scorecheck.sources.files.names import header_name
from scorecheck.sources.files.objects import holds_objects, spliced
from scorecheck.sources.files.packing import inner_name, open_bytes
from scorecheck.sources.files.paths import Data, Location, find_files, input_paths
from scorecheck.sources.series import with_named_zone
from scorecheck.system.output import whole_file

_PART_BYTES = 1 << 25


@dataclass(frozen=True)
class _Dialect:
    separator: str = ","
    line_end: str = "\n"
    encoding: str = "utf-8"
    decimal_comma: bool = False


def write_frames(
    frames: Iterable[pl.DataFrame],
    path: Location,
    like: Data | None = None,
    options: Options | None = None,
) -> None:
    """Write at least one frame in the format that the extension names.

    ``like`` is the input: it lends its dialect to a CSV, and is never written over.
    """
    name = os.fspath(path)
    kind = format_to_write(name)
    with whole_file(path, () if like is None else input_paths(like)) as draft:
        aligned = _aligned(frames)
        first = next(aligned)
        parts: Iterable[pl.DataFrame] = chain([first], aligned)
        if kind not in TEXT_FORMATS:
            _write_columnar(parts, draft, kind)
            return
        dialect = _dialect(name, first, like, options or Options()) if kind == "CSV" else _Dialect()
        parts = (pl.DataFrame({e.name: with_named_zone(e) for e in frame}) for frame in parts)
        texts = _as_csv(parts, dialect) if kind == "CSV" else map(_as_json, parts)
        try:
            _write_text(texts, draft, dialect.encoding, gzipped=name.lower().endswith(".gz"))
        except (pl.exceptions.PolarsError, UnicodeError) as error:
            raise InputError(
                f"These rows cannot be written as {kind} ({str(error).splitlines()[0]}). "
                "Name a .parquet file instead."
            ) from error


def format_to_write(name: str) -> str:
    kind = format_by_name(name) if Path(name).suffix or name == "-" else "CSV"  # /dev/stdout
    if (
        kind is None
        or kind == "xlsx"
        or (name.lower().endswith(".gz") and kind not in TEXT_FORMATS)
    ):
        raise InputError(
            f"Cannot write {name!r}: end its name in .csv, .tsv or .jsonl (each also with .gz), "
            ".parquet or .arrow."
        )
    return kind


def _aligned(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The frames with their columns in the order of the first."""
    columns: list[str] = []
    for frame in frames:
        columns = columns or frame.columns
        if holds_objects(frame):  # each has its own keys
            yield frame
            continue
        if differing := set(columns) ^ set(frame.columns):
            raise InputError(
                f"Only some of the input files have the column {min(differing)!r}, so their rows "
                "cannot be written to one file. Give the files one at a time."
            )
        yield pl.DataFrame({each: frame.get_column(each) for each in columns})
    if not columns:
        raise InputError("There are no rows to write.")


def _write_columnar(frames: Iterable[pl.DataFrame], draft: Path, kind: str) -> None:
    """By way of parts on disk, since Polars streams into a file only from a query."""
    with tempfile.TemporaryDirectory(prefix=".scorecheck-", dir=draft.parent) as folder:
        scans = []
        for number, frame in enumerate(_coalesced(_same_types(frames))):
            frame.write_ipc(part := Path(folder, str(number)).absolute(), compression="lz4")
            scans.append(pl.scan_ipc(part, glob=False, hive_partitioning=False))
        rows = pl.concat(scans, how="vertical_relaxed", parallel=False)
        with draft.open("wb") as stream:
            (rows.sink_parquet if kind == "Parquet" else rows.sink_ipc)(stream)


def _same_types(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Polars would look for a common type, even one that rounds."""
    seen: dict[str, pl.DataType] = {}
    for frame in frames:
        for name, dtype in frame.schema.items():
            if dtype != pl.Null and seen.setdefault(name, dtype) != dtype:
                raise InputError(
                    f"The column {name!r} is {seen[name]} in one input file and {dtype} in "
                    "another. Give the files one at a time, or name a .csv or .jsonl file to write."
                )
        yield frame


def _coalesced(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting, size = [], 0.0
    for frame in frames:
        waiting.append(frame)
        if (size := size + frame.estimated_size() + 1000 * frame.width) > _PART_BYTES:
            yield pl.concat(waiting, how="vertical_relaxed", rechunk=True)
            waiting, size = [], 0.0
    if waiting:
        yield pl.concat(waiting, how="vertical_relaxed", rechunk=True)


def _dialect(name: str, first: pl.DataFrame, like: Data | None, options: Options) -> _Dialect:
    dialect, file = _Dialect(), None if like is None else find_files(like)[0]
    if file and format_of(file) == "CSV":
        header = find_header(file, options, first.columns)
        with open_bytes(file) as stream:
            encoding = "utf-8-sig" if stream.read(3) == codecs.BOM_UTF8 else options.encoding
        # What is written must be readable without an option, as a worklist that comes back.
        is_plain = options.separator is None or header.separator in SEPARATORS
        dialect = _Dialect(
            header.separator if is_plain else ",",
            header.line_end,
            encoding or "utf-8",
            header.decimal_comma,
        )
    if _suffix(name) in (".tsv", ".tab"):
        return replace(dialect, separator="\t")
    if (
        _suffix(name) == ".csv"
        and file
        and file.scan is None
        and _suffix(inner_name(file)) in (".tsv", ".tab")
    ):
        return replace(dialect, separator=",")
    return dialect


def _suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def _as_csv(frames: Iterable[pl.DataFrame], dialect: _Dialect) -> Iterator[str]:
    def text(frame: pl.DataFrame) -> str:
        return frame.with_columns(cs.duration().dt.to_string("iso")).write_csv(
            include_header=False,
            separator=dialect.separator,
            line_terminator=dialect.line_end,
            decimal_comma=dialect.decimal_comma,
        )

    for number, frame in enumerate(frames):
        if number == 0:
            names = [header_name(each) or None for each in frame.columns]
            yield text(pl.DataFrame([names], orient="row"))
        yield text(frame)


def _as_json(frame: pl.DataFrame) -> str:
    if holds_objects(frame):
        return spliced(frame)
    for column in frame:
        if what := _beyond_json(column):
            raise InputError(
                f"{column.name!r} holds {what}, which JSON cannot hold. "
                "Name a .parquet file instead."
            )
    return frame.write_ndjson()


def _beyond_json(values: pl.Series) -> str | None:
    """Polars panics on bytes, and writes an infinite number as null."""
    values = values.alias("").to_physical()  # a map as a list of pairs
    if values.dtype.is_nested():
        inner = values.struct.unnest() if values.dtype == pl.Struct else [values.explode()]
        return next(filter(None, map(_beyond_json, inner)), None)
    if values.dtype.is_float() and values.is_infinite().any():
        return "an infinite number"
    return "bytes" if values.dtype == pl.Binary else None


def _write_text(texts: Iterable[str], draft: Path, encoding: str, *, gzipped: bool) -> None:
    with (
        draft.open("wb") as plain,
        gzip.GzipFile("", "wb", 6, plain, 0) if gzipped else plain as stream,
    ):
        stream.writelines(codecs.iterencode(texts, encoding))
