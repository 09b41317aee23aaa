"""A shuffle on this machine: in memory if the rows are few, and otherwise in a spill file."""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from scorecheck.core.arrays import Ints
from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.reduce.batch import Batch, Source
from scorecheck.reduce.shuffle import Buckets, Exchanges, Held, Shuffle
from scorecheck.reduce.threads import map_in_order, merge_in_tiers
from scorecheck.sources.progress import track

T = TypeVar("T")

CHANGED = (
    "The data gave different rows when it was read again, so no result can be trusted. Persist, "
    "cache or save a lazy frame first, and do not change a file or array while it is being "
    "evaluated."
)


def shuffle_rows(source: Source, shuffle: Shuffle, options: Options) -> Buckets:
    """Bring each key's rows together, on the machines where the rows are."""
    remote = source.exchange(shuffle.split, shuffle) if isinstance(source, Exchanges) else None
    return remote or _LocalBuckets(source, shuffle, options)


class _LocalBuckets:
    """Making one reads the source once, and then puts each bucket in order where it lies."""

    def __init__(self, source: Source, shuffle: Shuffle, options: Options) -> None:
        self._threads = options.thread_count
        self._spill = spill = _SpillFile(shuffle.bytes, options.shuffle_bytes)

        def store(batch: Batch) -> Ints:
            """The bucket, start and size of each piece."""
            pieces = [(n, spill.put(each), len(each)) for n, each in shuffle.split(batch)]
            return np.array(pieces, np.int64).reshape(-1, 3)

        def settle(places: Ints) -> Ints:
            pieces = [spill.get(each[None]) for each in places[:, 1:]]
            settled = memoryview(shuffle.settle(pieces))
            for place in places:
                part, settled = settled[: place[2]], settled[place[2] :]
                spill.put(part, int(place[1]))
                place[2] = len(part)
            return places

        try:
            places = source.fold(store, np.concatenate)
            if not len(places):
                raise InputError(CHANGED)
            # In row order within a bucket, so that threads cannot change the rounding of a sum.
            places = places[np.argsort(places[:, 0], kind="stable")]
            by_bucket = np.split(places, np.flatnonzero(np.diff(places[:, 0])) + 1)
            self._places = list(
                track(map_in_order(settle, by_bucket, self._threads), len(by_bucket))
            )
        except BaseException:
            spill.close()  # now, and not when a notebook forgets the traceback
            raise

    def fold(self, function: Callable[[int, Held], T], merge: Callable[[Sequence[T]], T]) -> T:
        def run(places: Ints) -> T:
            return function(int(places[0, 0]), self._spill.get(places[:, 1:]))

        parts = map_in_order(run, self._places, self._threads)
        merged = merge_in_tiers(track(parts, len(self._places)), merge)
        assert merged is not None
        return merged


class _SpillFile:
    """Bytes that threads share. The file has no name, so it goes however the process ends."""

    def __init__(self, size: int, most_in_memory: float) -> None:
        self._size, self._on_disk, self._lock = size, size > most_in_memory, threading.Lock()
        with self._refusing_failure():
            self._file: io.BytesIO | io.FileIO = io.BytesIO()
            if self._on_disk:
                self._file = tempfile.TemporaryFile(prefix="scorecheck-", buffering=0)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)

    def put(self, data: bytes | memoryview, start: int | None = None) -> int:
        """Write at a position, or else at the end, and return the position."""
        with self._lock, self._refusing_failure():
            start = self._file.seek(0, os.SEEK_END) if start is None else self._file.seek(start)
            left = memoryview(data)
            while left:
                left = left[self._file.write(left) :]
        return start

    def get(self, spans: Ints) -> memoryview:
        """The bytes at each start and size, joined."""
        left = joined = np.empty(spans[:, 1].sum(), np.uint8).data
        with self._refusing_failure():
            for start, size in spans.tolist():
                if self._read_into(left[:size], start) < size:
                    raise OSError("a read fell short")
                left = left[size:]
        return joined.toreadonly()

    def _read_into(self, room: memoryview, start: int) -> int:
        if self._on_disk and hasattr(os, "preadv"):  # forked processes share a file's position
            return os.preadv(self._file.fileno(), [room], start)
        with self._lock:
            self._file.seek(start)
            return self._file.readinto(room)

    @contextmanager
    def _refusing_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Gathering clusters or cases needs {self._size / 1e6:,.0f} MB in the "
                f"temporary folder, which failed: {error.strerror or error}. Set TMPDIR to a "
                f"folder with room, or raise {spell_option('memory_limit')} to keep them in memory."
            ) from error
