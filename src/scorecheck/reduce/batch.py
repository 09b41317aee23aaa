"""What a source hands over: batches of typed but unchecked columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias, TypeVar, runtime_checkable

from scorecheck.core.arrays import Array, Bools, Ints
from scorecheck.reduce.zones import Zone, Zones

T = TypeVar("T")

Kind: TypeAlias = Literal["label", "number", "percent", "key", "time", "feature"]
DAY_AND_TIME = r"^([0-9]{4}-[0-9]{2}-[0-9]{2})([T ][0-9]{2}:.*)?$"  # a feature's dates


class Field(NamedTuple):
    """A column, by the name that the user gave, and how it is to be read.

    - ``number``: booleans, integers or floats, in one dtype for all batches.
    - ``percent``: as ``number``, but text may end in a percent sign (``70%`` is 70).
    - ``label`` and ``key`` (a cluster or group): booleans, numbers or text.
    - ``feature``: as ``key``, but text that is all numbers is read so, and a time is its day.
    - ``time``: ``datetime64[us]``. Times with a zone are in ``time_zone``; others stand as written.
    """

    name: str
    kind: Kind


# Bit i is set where the i-th of today's rules holds. No column of a user has this name.
CURRENT = Field("\0current", "number")


@dataclass(frozen=True)
class Column:
    """One column of a batch.

    Text is held as integer codes into ``texts``, which may hold unused entries. Where ``missing``
    is true the value is arbitrary. A NaN or NaT counts as missing without being marked.
    """

    values: Array
    missing: Bools | None = None
    texts: Sequence[str] | None = None
    zones: frozenset[Zone] = frozenset()  # how times were stored
    file: str = ""  # which of several


# Says where a row of a batch is in the user's terms: "position 2", "line 7", "cell B3".
Place: TypeAlias = Callable[[int, Field], str]


@dataclass(frozen=True)
class Batch:
    """Equally long columns, and a way to point the user to one of their rows."""

    columns: Mapping[Field, Column]
    place: Place


class Source(Protocol):
    """Anything that can run a function over each of its batches and merge the results."""

    @property
    def description(self) -> str:
        """What was read, for the report: a file's name and dialect, or the kind of table."""

    def fold(self, function: Callable[[Batch], T], merge: Callable[[Sequence[T]], T]) -> T:
        """Read every row once. Parts reach ``merge`` in row order; no rows is an InputError."""


class JoinCounts(NamedTuple):
    """Of the rows that a filter kept, those with a partner and without; and partners left over."""

    matched: int
    unmatched: int
    unused: int
    unpaired: int  # those of the unused whose key no row has, kept or not
    unpaired_labels: Mapping[str, Mapping[str, int]]  # their labels, for each column of labels


@runtime_checkable
class Selected(Protocol):
    """What a source also tells if it filters or joins."""

    filtered: int  # rows left out
    join: JoinCounts | None
    zones: Zones  # of the times that it compared

    def positions(self, chosen: Ints) -> Ints:
        """From rising positions among the rows that were kept to positions among all."""
