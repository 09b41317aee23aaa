"""Save Arrow's streams, and files that Polars cannot open, as temporary Parquet files."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any

import pyarrow as pa

from scorecheck.errors import InputError, first_line
from scorecheck.sources.arrow import coalesce_batches, for_polars
from scorecheck.sources.files.names import frame_names
from scorecheck.sources.files.paths import File
from scorecheck.sources.progress import track
from scorecheck.sources.scratch import Scratch

_GROUP_ROWS, _GROUP_BYTES = 1 << 17, 1 << 25

# How infinity and -infinity arrive, in days and in microseconds: from DuckDB, and from
# PostgreSQL's driver, which overflows when it moves them from the year 2000 to 1970.
_DAYS, _MICROS = 10_957, 10_957 * 86_400_000_000
_INFINITIES = {
    pa.date32(): ([2**31 - 1, _DAYS - 2**31 - 1], [1 - 2**31, _DAYS - 2**31]),
    pa.timestamp("us"): ([2**63 - 1, _MICROS - 2**63 - 1], [1 - 2**63, _MICROS - 2**63]),
}
_INFINITIES[pa.timestamp("us", "UTC")] = _INFINITIES[pa.timestamp("us")]


def saved_stream(stream: Any) -> File:
    """Anything with Arrow's stream interface, read once."""
    is_relation = "duckdb" in type(stream).__module__
    name = "a DuckDB relation" if is_relation else "an Arrow stream"
    try:
        return saved(pa.RecordBatchReader.from_stream(stream), name)
    except InputError:
        raise
    except Exception as error:  # whatever makes the stream raises what it likes
        raise InputError(f"Cannot read {name}: {first_line(error)}") from error


def saved_file(source: Path | BytesIO, kind: str, name: str) -> File | None:
    """A copy of a file that Polars cannot open, unless PyArrow cannot either."""
    from pyarrow import parquet

    stream = pa.BufferReader(source.getvalue()) if isinstance(source, BytesIO) else str(source)
    try:
        if kind == "Parquet":
            return saved(parquet.ParquetFile(stream).iter_batches(), name)
        if kind == "Arrow stream":
            return saved(pa.ipc.open_stream(stream), name)
        reader = pa.ipc.open_file(stream)
        return saved(map(reader.get_batch, range(reader.num_record_batches)), name)
    except (pa.ArrowException, OSError, ValueError):
        return None


def saved(batches: Iterable[Any], name: str, names: Sequence[str] | None = None) -> File:
    """The batches in a temporary Parquet file, which lasts as long as what is returned."""
    scratch = Scratch()
    file = File(scratch.path, name, scratch=scratch)
    try:
        tables = coalesce_batches(batches, _GROUP_ROWS, _GROUP_BYTES)
        if not _write((_storable(each, names) for each in track(tables, None)), file.path):
            raise InputError(f"There are no rows in {name}.")
    except BaseException:
        scratch.remove()
        raise
    return file


def _write(tables: Iterator[Any], path: Path) -> int:
    from pyarrow import parquet

    if (table := next(tables, None)) is None:
        return 0
    rows = 0
    with parquet.ParquetWriter(path, table.schema, use_dictionary=False) as writer:
        while table is not None:
            writer.write_table(table)
            rows, table = rows + len(table), next(tables, None)
    return rows


def _storable(table: Any, names: Sequence[str] | None) -> Any:
    columns = [_plain(for_polars(each)) for each in table.columns]
    return pa.table(columns, names=frame_names(names or table.column_names))


def _plain(column: Any) -> Any:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _plain(column.cast(kind.value_type))
    if pa.types.is_timestamp(kind) and kind.tz:
        column = column.cast(kind := pa.timestamp(kind.unit, "UTC"))
    if kind in _INFINITIES:
        return _finite(column)
    if pa.types.is_interval(kind):
        return pa.array(map(_length, column.to_pylist()), pa.duration("us"))
    if not _is_storable(kind):  # as text, so that it hinders no one who does not use it
        texts = (None if each is None else str(each) for each in column.to_pylist())
        return pa.array(texts, pa.string())
    return column


def _length(interval: Any) -> timedelta | None:
    """As SQL's EXTRACT(epoch) counts it: a year has 365.25 days, and a further month 30."""
    if interval is None:
        return None
    years = int(interval.months / 12)
    days = 365.25 * years + 30 * (interval.months - 12 * years) + interval.days
    return timedelta(days, microseconds=interval.nanoseconds // 1000)


def _is_storable(kind: Any) -> bool:
    """Whether Parquet holds the type and Polars reads it back."""
    if pa.types.is_decimal(kind):
        return not pa.types.is_decimal256(kind) and 0 <= kind.scale <= kind.precision
    if isinstance(kind, pa.StructType | pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        members = [kind.field(position) for position in range(kind.num_fields)]
        is_distinct = len({each.name for each in members}) == len(members) > 0
        return is_distinct and all(_is_storable(each.type) for each in members)
    return not kind.num_fields and not pa.types.is_interval(kind)


def _finite(column: Any) -> Any:
    """A date of infinity, as a row that is still valid often has, becomes the last of all."""
    from pyarrow import compute

    stored = column.cast(pa.int32() if column.type == pa.date32() else pa.int64())
    for codes, day in zip(_INFINITIES[column.type], (date.max, date.min), strict=True):
        is_infinite = compute.is_in(stored, pa.array(codes, stored.type))
        column = compute.if_else(is_infinite, pa.scalar(day).cast(column.type), column)
    return column
