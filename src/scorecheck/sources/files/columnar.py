"""Parquet and Arrow IPC, streamed by Polars."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl

from scorecheck.errors import InputError, first_line
from scorecheck.kernels.switch import foresee
from scorecheck.options import Options
from scorecheck.sources.files.lakes import unreachable
from scorecheck.sources.files.names import agreed_columns, find_copies, folded, header_name
from scorecheck.sources.files.packing import damaged, seekable
from scorecheck.sources.files.paths import File
from scorecheck.sources.files.table import Load, Piece
from scorecheck.sources.series import batches_of

_FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
_END_OF_STREAM = b"\xff" * 4 + b"\0" * 4
_LEAST_PIECE_ROWS = 1 << 14
_MOST_WHOLE_CELLS = 1 << 23  # in one piece, when every column is read


class Columnar:
    details: Sequence[str] = ()

    def __init__(self, file: File, names: Sequence[str], options: Options, kind: str) -> None:
        self.file, self.kind, self._wanted = file, kind, set(map(folded, names))
        self.piece_rows = max(options.batch_rows, _LEAST_PIECE_ROWS)
        with self._refusing_damage():
            frame, self.rows = self._scan() if file.scan is None else _counted(file.scan)
            held = frame.collect_schema()
        self.frame = frame.with_columns(
            pl.lit(value, pl.String).alias(key)
            for key, value in file.partitions.items()
            if key not in held and (key in names or not file.is_alone)
        )
        self.schema = self.frame.collect_schema()
        self.header = self.schema.names()
        given = [each if each in names else header_name(each) or each for each in self.header]
        self.copies = find_copies(given, names, file.name)
        self.piece_count = max(1, -(-self.rows // self.piece_rows))
        self.dtypes = {name: self.schema[self.header[at[0]]] for name, at in self.copies.items()}

    def pieces(self, *, whole: bool) -> Iterator[Load]:
        frame, size, start = self.frame, self.piece_rows, 0
        foresee(self.rows)
        if whole:
            size = min(size, _MOST_WHOLE_CELLS // len(self.schema))
        else:
            # By position, since Polars would take a name such as * or ^a$ for a pattern.
            frame = frame.select(pl.nth(sorted(set(chain(*self.copies.values())))))
        if self.rows <= size:  # so that the threads share out a folder of small files
            yield partial(self._all_rows, frame, whole)
            return
        with self._refusing_damage():
            for part in batches_of(frame, size):
                yield partial(self._piece, part, start, whole)
                start += len(part)
            if start != self.rows:
                raise OSError(f"{start:,} of its {self.rows:,} rows were read")

    def _all_rows(self, frame: pl.LazyFrame, whole: bool) -> Piece:
        with self._refusing_damage():
            return self._piece(frame.collect(), 0, whole)

    def _piece(self, part: pl.DataFrame, start: int, whole: bool) -> Piece:
        return Piece(
            agreed_columns(
                self.copies, lambda at: part.get_column(self.header[at]), self.file.name
            ),
            lambda row, _: f"row {start + row + 1:,}",
            part if whole else None,
        )

    def _scan(self) -> tuple[pl.LazyFrame, int]:
        source = seekable(self.file)
        if self.kind == "Arrow stream":
            _check_end(source)
        try:
            frame, rows = _counted(_scanned(source, self.kind))
            schema = frame.collect_schema()
        except _FAULTS as error:
            return _counted(self._by_pyarrow(source, error))
        wide = (each for each in schema if _is_too_wide(schema[each]))
        if name := next((each for each in wide if folded(each) in self._wanted), None):
            frame = self._by_pyarrow(source, OSError(f"{name!r} holds {schema[name]}"))
        return frame, rows

    def _by_pyarrow(self, source: Path | BytesIO, error: BaseException) -> pl.LazyFrame:
        """One repeated name or rare type keeps Polars from a whole file."""
        if not find_spec("pyarrow"):
            raise InputError(
                f"{self.file.name} is a damaged {self.kind} file, or has a repeated name or a rare "
                "type of column. To read those, install scorecheck with its extra [sql]. "
                f"({first_line(error)})"
            ) from error
        from scorecheck.sources.files.copies import saved_file

        self._copy = saved_file(source, self.kind, self.file.name)
        if self._copy is None:
            raise error
        return _scanned(self._copy.path, "Parquet")

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            if self.file.scan is not None:
                raise unreachable(self.file.name, error) from error
            raise damaged(self.file, self.kind, error) from error


def _scanned(source: Path | BytesIO, kind: str) -> pl.LazyFrame:
    source = source.absolute() if isinstance(source, Path) else source
    if kind == "Parquet":
        return pl.scan_parquet(source, glob=False, hive_partitioning=False)
    if kind == "Arrow":
        return pl.scan_ipc(source, glob=False, hive_partitioning=False)
    with _opened(source) as stream:
        return pl.read_ipc_stream(stream).lazy()


def _counted(frame: pl.LazyFrame) -> tuple[pl.LazyFrame, int]:
    return frame, frame.select(pl.len()).collect().item()


def _check_end(source: Path | BytesIO) -> None:
    with _opened(source) as stream:
        stream.seek(-len(_END_OF_STREAM), os.SEEK_END)
        if stream.read() != _END_OF_STREAM:  # the rows that are left would be read as all
            raise OSError("it lacks the closing mark")


def _opened(source: Path | BytesIO) -> IO[bytes]:
    return source.open("rb") if isinstance(source, Path) else BytesIO(source.getvalue())


def _is_too_wide(dtype: pl.DataType) -> bool:
    """Polars names such a type, as BigQuery's BIGNUMERIC is, but fails on its values."""
    return isinstance(dtype, pl.Decimal) and (dtype.precision or 0) > 38
