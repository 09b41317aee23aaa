"""Tables that a library reads whole: the common part, and NumPy's npz."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
import polars as pl

from scorecheck.errors import InputError
from scorecheck.sources.files.names import find_columns
from scorecheck.sources.files.packing import DAMAGE, damaged, seekable
from scorecheck.sources.files.paths import File
from scorecheck.sources.files.sheets import check_size
from scorecheck.sources.files.table import Load, Piece

_PIECE_ROWS = 1 << 19


class Loaded:
    """``read`` is given the named columns as they are stored, and whether to add all others.

    Where no column is named, it gives all that it can.
    """

    details: Sequence[str] = ()

    def __init__(
        self,
        file: File,
        names: Sequence[str],
        header: Sequence[str],
        read: Callable[[list[str], bool], pl.DataFrame],
    ) -> None:
        stored = {name: header[at] for name, at in find_columns(header, names, file.name).items()}
        self._read = partial(read, list(dict.fromkeys(stored.values())))
        frame = self._read(False)
        self._cells = pl.DataFrame({name: frame.get_column(held) for name, held in stored.items()})
        self.dtypes = self._cells.schema
        self._rows = len(frame)
        self.piece_count = self._rows // _PIECE_ROWS + 1

    def pieces(self, *, whole: bool) -> Iterator[Load]:
        frame = self._read(True) if whole else None
        for start in range(0, self._rows, _PIECE_ROWS):
            yield partial(self._piece, start, frame)

    def _piece(self, start: int, frame: pl.DataFrame | None) -> Piece:
        return Piece(
            self._cells.slice(start, _PIECE_ROWS),
            lambda row, _: f"row {start + row + 1:,}",
            None if frame is None else frame.slice(start, _PIECE_ROWS),
        )


def common_length(columns: Mapping[str, Sized], named: Sequence[str], file: File) -> int:
    """The length of the named columns, or if none is named, of the longest."""
    lengths = {name: len(columns[name]) for name in named}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name!r} has {length:,}" for name, length in lengths.items())
        raise InputError(
            f"The lengths in {file.name} differ: {listed}. Each needs one value for each row."
        )
    return max(lengths.values() or map(len, columns.values()), default=0)


@contextmanager
def refusing_damage(file: File, kind: str, *errors: type[BaseException]) -> Iterator[None]:
    errors += (*DAMAGE, pl.exceptions.PolarsError, pl.exceptions.PanicException)
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise damaged(file, kind, error) from error


def open_arrays(file: File, names: Sequence[str]) -> Loaded:
    """The other columns of an npz file are those arrays that have a value for each row."""
    source = seekable(file)

    @contextmanager
    def opened() -> Iterator[Any]:
        if isinstance(source, BytesIO):
            source.seek(0)
        errors = (OSError, RuntimeError, UnicodeDecodeError)  # of zipfile, on a garbled header
        with refusing_damage(file, "npz", *errors), np.load(source, allow_pickle=False) as arrays:
            check_size(arrays.zip, file.name)
            yield arrays

    def read(named: list[str], whole: bool) -> pl.DataFrame:
        with opened() as arrays:
            kept = header if whole or not named else named
            columns = {key: _series(arrays, key, file) for key in kept}
        rows = common_length(columns, named, file)
        return pl.DataFrame({key: each for key, each in columns.items() if len(each) == rows})

    with opened() as arrays:
        header = list(arrays)
    return Loaded(file, names, header, read)


def _series(arrays: Any, key: str, file: File) -> pl.Series:
    try:
        values = np.atleast_1d(arrays[key])
        values = values[:, 0] if values.shape[1:] == (1,) else values
        plain = {"M": "M8[us]", "S": "U"}.get(values.dtype.kind, values.dtype.newbyteorder("="))
        return pl.Series(values.astype(plain, copy=False))
    except (ValueError, TypeError, MemoryError) as error:
        raise InputError(
            f"{key!r} in {file.name} is not a plain array. Python objects need pickle, which could "
            f"run any code; save text with .astype(str). ({error})"
        ) from error
