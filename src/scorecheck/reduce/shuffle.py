"""A shuffle brings each key's rows together: they are packed and dealt into buckets by a hash.

A bucket is about one batch. Keys that would not fit in one are dealt over the last, open buckets.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np

from scorecheck.core.arrays import Array, Ints
from scorecheck.errors import InputError
from scorecheck.kernels.hashing import scramble
from scorecheck.kernels.order import order_of
from scorecheck.kernels.sums import order_by
from scorecheck.reduce.batch import Batch
from scorecheck.reduce.checking import CheckedBatch
from scorecheck.reduce.keys import Coded
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.passes import Bins, Pass
from scorecheck.reduce.rows import PER_ROW, Rows
from scorecheck.reduce.scan import fingerprint

T = TypeVar("T")

# Rows column by column, after eight bytes of checksum.
Piece: TypeAlias = bytes
Pieces: TypeAlias = list[tuple[int, Piece]]  # each with its bucket
Held: TypeAlias = Piece | memoryview  # a piece where it was read, without a copy
Columns: TypeAlias = dict[str, Array]

_SLOT_BITS = 16
_CHECKSUM_BYTES = 8
LEAST_BUCKET_ROWS = 1 << 14


class Buckets(Protocol):
    """Shuffled rows, wherever they lie."""

    def fold(self, function: Callable[[int, Held], T], merge: Callable[[Sequence[T]], T]) -> T:
        """As ``Source.fold``, over the number and the settled piece of each bucket with rows."""


@runtime_checkable
class Exchanges(Protocol):
    """A source whose rows may lie on other machines."""

    def exchange(self, split: Callable[[Batch], Pieces], shuffle: "Shuffle") -> Buckets | None:
        """Shuffle the pieces of each batch and settle each bucket; None if the rows are here."""


@dataclass(frozen=True)
class KeyCounts:
    """The rows in each slot of a key's hash, and the type of each column."""

    rows: Bins
    dtypes: Mapping[str, np.dtype[Any]]

    @property
    def fewest_keys(self) -> int:
        """Within a few percent of the number of keys, up to some thousands."""
        return int(np.count_nonzero(self.rows.dense()))


@dataclass(frozen=True)
class CountKeys(Pass[KeyCounts]):
    key: str  # a column of ``Rows`` that holds identities

    def run(self, rows: Rows) -> KeyCounts:
        counts = Bins.of(slots_of(getattr(rows, self.key)), None, 1 << _SLOT_BITS)
        return KeyCounts(counts, {name: each.dtype for name, each in _plain(rows).items()})

    def merge(self, parts: Sequence[KeyCounts]) -> KeyCounts:
        return KeyCounts(Bins.merge([each.rows for each in parts]), parts[0].dtypes)


class Shuffle:
    """How rows become pieces, pieces a bucket, and a bucket rows again. Workers get it by pickle.

    ``groups`` gives every name in each group column. Unless ``divisible``, no key is ever dealt
    over several buckets.
    """

    def __init__(
        self,
        layout: Layout,
        key: str,
        counts: KeyCounts,
        groups: Mapping[str, Sequence[str]],
        *,
        divisible: bool = True,
    ) -> None:
        self._layout, self._key, self._groups = layout, key, groups
        codes = {f"group {name}": np.min_scalar_type(len(each)) for name, each in groups.items()}
        # A stated prevalence brings weights after the keys were counted.
        weights = {"weight": np.dtype(np.float64)} if layout.nonevent_factor else {}
        # The widest first, so that every column of a piece is aligned.
        widths = sorted(
            {**counts.dtypes, **codes, **weights}.items(), key=lambda each: -each[1].itemsize
        )
        self._dtypes = {name: each.newbyteorder("=") for name, each in widths}
        self._row_bytes = sum(each.itemsize for each in self._dtypes.values())
        rows = counts.rows.dense()
        size = max(layout.options.rows_at_once, LEAST_BUCKET_ROWS, 8 * rows.mean())
        crowded = (rows > size / 2) & divisible
        ends = np.cumsum(rows * ~crowded)
        self._whole = math.ceil(ends[-1] / size)
        self.count = self._whole + math.ceil(rows[crowded].sum() / size)
        self.bytes = int(rows.sum()) * self._row_bytes
        buckets = (ends - 1).clip(0) * self._whole // max(ends[-1], 1)
        self._bucket = np.where(crowded, self._whole, buckets).astype(
            np.min_scalar_type(self.count)
        )

    def split(self, batch: Batch) -> Pieces:
        """A piece for each bucket that gets rows. The first carries the batch's checksum."""
        try:
            rows = (checked := CheckedBatch(batch, self._layout)).rows()
        except InputError:  # the rows have changed since they were checked, as the checksum shows
            return []
        if rows is None:
            return []
        checksum, columns = fingerprint(rows, checked), self._columns(rows)
        bucket = self._bucket[slots_of(columns[self._key])]
        if (shared := self.count - self._whole) > 1:
            crowded = np.flatnonzero(bucket == self._whole)
            bucket[crowded] = self._whole + self._scattered(columns, crowded, checksum) % shared
        order, ends = order_by(bucket, self.count)
        dealt = [columns[n].take(order).astype(e, copy=False) for n, e in self._dtypes.items()]
        pieces = []
        for number, (start, stop) in enumerate(pairwise([0, *ends.tolist()])):
            if start < stop:
                pieces.append((number, _piece(checksum, [each[start:stop] for each in dealt])))
                checksum = 0
        return pieces

    def settle(self, pieces: Sequence[Held]) -> Piece:
        """One bucket's pieces as one, in order of the key. It is no longer than they are
        together."""
        parts = list(map(self._unpacked, pieces))
        joined = {name: np.concatenate([each[name] for each in parts]) for name in self._dtypes}
        return _piece(sum(map(_checksum, pieces)), list(self._in_order(joined).values()))

    def rows(self, bucket: int, settled: Held) -> tuple[Rows, int]:
        """A bucket's rows, and its part in the checksum."""
        columns = self._unpacked(settled)
        plain: dict[str, Any] = {name: columns.get(name) for name in PER_ROW}
        rows = Rows(
            event=columns["event"],
            scores={name: columns[f"score {name}"] for name in self._layout.held},
            groups={n: Coded(columns[f"group {n}"], each) for n, each in self._groups.items()},
            scale=self._layout.options.scale,
            unit=self._layout.unit,
            place=None,
            in_cluster_order=True,
            whole=bucket < self._whole,
            **plain,
        )
        return rows, _checksum(settled)

    def _columns(self, rows: Rows) -> Columns:
        columns = _plain(rows)
        for name, coded in rows.groups.items():
            known = {each: code for code, each in enumerate(self._groups[name])}
            codes = np.array([known.get(e, 0) for e in coded.names], self._dtypes[f"group {name}"])
            columns[f"group {name}"] = codes[coded.codes]
        return columns

    def _scattered(self, columns: Columns, crowded: Ints, checksum: int) -> Ints:
        """Numbers that spread the rows of crowded keys evenly."""
        first = checksum % self.count
        return np.arange(first, first + len(crowded))

    def _in_order(self, columns: Columns) -> Columns:
        order = order_of(columns[self._key])
        return {name: each.take(order) for name, each in columns.items()}

    def _unpacked(self, piece: Held) -> Columns:
        """Without a copy."""
        count = (len(piece) - _CHECKSUM_BYTES) // self._row_bytes
        start, columns = _CHECKSUM_BYTES, {}
        for name, dtype in self._dtypes.items():
            columns[name] = np.frombuffer(piece, dtype, count, start)
            start += count * dtype.itemsize
        return columns


def slots_of(identities: Ints) -> Ints:
    mixed = scramble(identities)
    mixed >>= np.uint64(64 - _SLOT_BITS)
    return mixed.view(np.int64)


def _plain(rows: Rows) -> Columns:
    """All but the groups."""
    given = {name: each for name in PER_ROW if (each := getattr(rows, name)) is not None}
    return {"event": rows.event, **{f"score {n}": e for n, e in rows.scores.items()}, **given}


def _piece(checksum: int, arrays: Sequence[Array]) -> Piece:
    head = (checksum % 2**64).to_bytes(_CHECKSUM_BYTES)
    return b"".join([head, *(each.view(np.uint8).data for each in arrays)])


def _checksum(piece: Held) -> int:
    return int.from_bytes(piece[:_CHECKSUM_BYTES])
