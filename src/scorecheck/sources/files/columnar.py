"""Parquet and Arrow IPC, streamed by Polars."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from scorecheck.errors import InputError
from scorecheck.kernels.switch import foresee
from scorecheck.options import Options
from scorecheck.sources.files.lakes import unreachable
from scorecheck.sources.files.names import agreed_columns, find_copies, header_name
from scorecheck.sources.files.packing import damaged, seekable
from scorecheck.sources.files.paths import File
from scorecheck.sources.files.table import Load, Piece
from scorecheck.sources.series import batches_of

_END_OF_STREAM = b"\xff" * 4 + b"\0" * 4
_LEAST_PIECE_ROWS = 1 << 14
_MOST_WHOLE_CELLS = 1 << 23  # in one piece, when every column is read


class Columnar:
    details: Sequence[str] = ()

    def __init__(self, file: File, names: Sequence[str], options: Options, kind: str) -> None:
        self.file, self.kind = file, kind
        self.piece_rows = max(options.batch_rows, _LEAST_PIECE_ROWS)
        with self._refusing_damage():
            frame = self._scan()
            held = frame.collect_schema()
            self.rows = frame.select(pl.len()).collect().item()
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

    def _scan(self) -> pl.LazyFrame:
        if self.file.scan is not None:
            return self.file.scan
        path = seekable(self.file)
        path = path.absolute() if isinstance(path, Path) else path
        if self.kind == "Parquet":
            return pl.scan_parquet(path, glob=False, hive_partitioning=False)
        if self.kind == "Arrow":
            return pl.scan_ipc(path, glob=False, hive_partitioning=False)
        with path.open("rb") if isinstance(path, Path) else path as stream:
            stream.seek(-len(_END_OF_STREAM), os.SEEK_END)
            if stream.read() != _END_OF_STREAM:  # Polars would read the rows that are left
                raise OSError("it lacks the closing mark")
            stream.seek(0)
            return pl.read_ipc_stream(stream).lazy()

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except pl.exceptions.DuplicateError as error:
            raise InputError(
                f"{self.file.name} has a column name more than once. Rename or remove all but one. "
                f"({str(error).splitlines()[0]})"
            ) from error
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            if self.file.scan is not None:
                raise unreachable(self.file.name, error) from error
            raise damaged(self.file, self.kind, error) from error
