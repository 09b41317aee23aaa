"""What the reader of every format provides."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import polars as pl


@dataclass(frozen=True)
class Piece:
    """Consecutive rows of one file, as stored."""

    cells: pl.DataFrame  # the named columns, under the names that the user gave
    place: Callable[[int, str], str]  # a row and such a name, to "line 7" or "cell B3"
    whole: pl.DataFrame | None = None  # every column, if that was asked for
    file: str = ""  # which of several

    def column(self, name: str) -> pl.Series:
        """Without its name, since Polars takes one such as ^s$ for a pattern."""
        return self.cells.get_column(name).alias("")


# Parsing is put off until a worker thread calls this.
Load: TypeAlias = Callable[[], Piece]


class Table(Protocol):
    """One open file, in which the named columns have been found."""

    @property
    def details(self) -> Sequence[str]:
        """What a reader of the report should know about how the file was understood."""

    @property
    def piece_count(self) -> int | None:
        """About how many pieces there are, if that is known."""

    @property
    def dtypes(self) -> Mapping[str, pl.DataType]:
        """How each named column is stored."""

    def pieces(self, *, whole: bool) -> Iterator[Load]: ...
