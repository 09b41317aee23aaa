"""Filters, joins and today's rules, the same for every source. The join comes first, so that a
condition can name the columns of both tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
import polars as pl

from scorecheck.core.arrays import Ints
from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.reduce.batch import CURRENT, Batch, Field, JoinCounts, Source
from scorecheck.reduce.shuffle import Buckets, Exchanges, Pieces, Shuffle
from scorecheck.reduce.zones import Zones, check_comparable
from scorecheck.sources.selection.cells import Reader, frame_of, samples_of, with_empty_row
from scorecheck.sources.selection.condition import Condition
from scorecheck.sources.selection.join import (
    Join,
    Matches,
    Partners,
    joined_names,
    keys_in,
    load_join,
    unpaired_labels,
)
from scorecheck.sources.selection.rule import Rule
from scorecheck.sources.tables import PARTNER, Locate, Tables, among, stored_names
from scorecheck.system.forks import check_polars

T = TypeVar("T")


@dataclass(frozen=True)
class _Test:
    """A condition, with the way to its columns."""

    condition: Condition
    own: Sequence[str]  # its columns in the input
    reader: Reader
    joined: pl.DataFrame | None  # those in the joined table, then a row of nulls
    zones: Zones  # of those, and of the times that the condition names

    def __call__(self, cells: pl.DataFrame, partners: Ints, locate: Locate) -> tuple[Ints, Zones]:
        """The rows that meet it, and how its times are stored."""
        columns, zones = self.reader.columns(cells, locate)
        if self.joined is not None:
            columns += self.joined[partners % len(self.joined)].get_columns()
        return self.condition.rows_that_meet(pl.DataFrame(columns)), zones | self.zones


@dataclass(frozen=True)
class _Chooser:
    """All that a worker needs to choose rows, and to flag them by today's rules."""

    join: Join | None
    where: _Test | None
    rules: Sequence[_Test]

    @property
    def names(self) -> list[str]:
        tested = (name for test in (self.where, *self.rules) if test for name in test.own)
        return list(dict.fromkeys([*(self.join.ours.names if self.join else ()), *tested]))

    def __call__(self, table: Any, locate: Locate) -> tuple[Ints, dict[str, Ints]]:
        cells = frame_of(table, self.names)
        kept, partners, _ = self.choose(cells, locate)
        flags, _ = self.flag(cells, kept, partners, locate)
        return kept, {PARTNER.name: partners[kept], CURRENT.name: flags}

    def choose(self, cells: pl.DataFrame, locate: Locate) -> tuple[Ints, Ints, Zones]:
        """The rows that stay, the partners of all, and how the condition's times are stored."""
        partners = self.join.partners(cells) if self.join else np.full(len(cells), -1)
        if not self.where:
            return np.arange(len(cells)), partners, frozenset()
        kept, zones = self.where(cells, partners, locate)
        return kept, partners, zones

    def flag(
        self, cells: pl.DataFrame, kept: Ints, partners: Ints, locate: Locate
    ) -> tuple[Ints, Zones]:
        """The bits of the rows that stay."""
        flags = np.zeros(len(kept), np.int64)
        zones: Zones = frozenset()
        if self.rules and self.where:
            cells, partners, locate = cells[kept], partners[kept], among(kept, locate)
        for bit, rule in enumerate(self.rules):
            met, own = rule(cells, partners, locate)
            flags[met] |= 1 << bit
            zones |= own
        return flags, zones


@dataclass(frozen=True)
class _Counts:
    read: int
    kept: int
    matches: Matches | None
    zones: Zones

    @staticmethod
    def of(chooser: _Chooser, table: Any, locate: Locate) -> "_Counts":
        cells = frame_of(table, chooser.names)
        kept, partners, zones = chooser.choose(cells, locate)
        zones |= chooser.flag(cells, kept, partners, locate)[1]
        matches = chooser.join.matches(cells, partners, kept) if chooser.join else None
        return _Counts(len(cells), len(kept), matches, zones)

    @staticmethod
    def merge(parts: Sequence["_Counts"]) -> "_Counts":
        matches = [part.matches for part in parts if part.matches]
        return _Counts(
            sum(part.read for part in parts),
            sum(part.kept for part in parts),
            Matches.merge(matches) if matches else None,
            frozenset().union(*(part.zones for part in parts)),
        )


class Selection:
    """A source of the rows that meet the condition, with the columns of their partners.

    Making one reads the keys and the condition's columns once, to count rows and refuse faults.
    With ``whole``, every column of the joined table is kept, for ``frames``.
    """

    def __init__(
        self,
        tables: Tables,
        second: Tables | None,
        fields: Sequence[Field],
        options: Options,
        *,
        whole: bool = False,
    ) -> None:
        condition = Condition(options.where, options.time_zone) if options.where else None
        rules = [Rule(each, options.time_zone) for each in options.current if CURRENT in fields]
        tested = [name for each in (condition, *rules) if each for name in each.names]
        join, theirs = None, list[str]()
        if second:
            keys, wanted = keys_in(tables, second, options), [*stored_names(fields, None), *tested]
            theirs = joined_names(tables, second, wanted, keys[0])
            join = load_join(tables, second, keys, theirs, options, whole=whole)
        self._tables, self._options = tables, options
        test = partial(_test, tables, join, theirs, options)
        self._chooser = _Chooser(join, test(condition) if condition else None, [*map(test, rules)])
        count = partial(_Counts.of, self._chooser)
        counts = tables.fold(self._chooser.names, count, _Counts.merge)
        self.filtered = counts.read - counts.kept
        self.join: JoinCounts | None = None
        self._partners: Partners | None = None
        self.zones = counts.zones
        if join and counts.matches and counts.read:
            join.check(counts.matches, options)
            self.zones = self.zones.union(*join.compared_times(counts.matches))
        check_comparable(counts.zones, options)
        if counts.read and not counts.kept:
            raise InputError(
                f"None of the {counts.read:,} rows meets the condition {options.where!r}. Check "
                "its values; text must match in letter case too."
            )
        own = [field for field in fields if field.name not in theirs]
        if second and join and (matches := counts.matches):
            added = [field for field in fields if field.name in theirs]
            labels = [field.name for field in added if field.kind == "label"]
            self.join = JoinCounts(
                matched=matches.kept,
                unmatched=counts.kept - matches.kept,
                unused=join.rows - len(matches.used),
                unpaired=join.rows - len(matches.met),
                unpaired_labels={e: unpaired_labels(join, second, e, matches.met) for e in labels},
            )
            self._partners = join.typed(added, matches.used, options)
            own.append(PARTNER)
        self.source: Source = tables.source(own, options, self._chooser)  # without the joined
        self._join, self.description = join, self.source.description

    def fold(self, function: Callable[[Batch], T], merge: Callable[[Sequence[T]], T]) -> T:
        check_polars()
        if self._partners:
            function = partial(_with_partners, function, self._partners)
        return self.source.fold(function, merge)

    def exchange(self, split: Callable[[Batch], Pieces], shuffle: Shuffle) -> Buckets | None:
        if self._partners:
            split = partial(_with_partners, split, self._partners)
        source = self.source
        return source.exchange(split, shuffle) if isinstance(source, Exchanges) else None

    def positions(self, chosen: Ints) -> Ints:
        """Where rows, given by their positions among the chosen, are among all."""
        if not self.filtered:
            return chosen
        marks = partial(_marks, self._chooser)
        found, start, before = [], 0, 0
        for rows, bits in self._tables.fold(self._chooser.names, marks, _chained):
            kept = np.flatnonzero(np.unpackbits(bits, count=rows))
            here = chosen[(chosen >= before) & (chosen < before + len(kept))]
            found.append(start + kept[here - before])
            start, before = start + rows, before + len(kept)
        return np.concatenate(found)

    def with_joined(
        self, frames: Iterator[tuple[Batch, pl.DataFrame]]
    ) -> Iterator[tuple[Batch, pl.DataFrame]]:
        """Add every joined column to the frames of ``source``."""
        for batch, frame in frames:
            if self._join and self._partners:
                added = self._join.whole_rows(batch.columns[PARTNER].values)
                taken = filter(self._tables.holds, added.columns)
                frame = frame.hstack(added.rename({name: f"{name}_joined" for name in taken}))
                batch = self._partners.add_to(batch)
            yield batch, frame


def _test(
    tables: Tables, join: Join | None, theirs: Sequence[str], options: Options, condition: Condition
) -> _Test:
    own = [name for name in condition.names if name not in theirs]
    joined, option = [name for name in condition.names if name in theirs], condition.option
    try:
        tables.check(own)
    except InputError as error:
        hint = f"In {spell_option(option)}, text goes in single quotes: desk = 'rates'."
        raise InputError(f"{error} {hint}") from error
    samples = samples_of(own, tables.leading(own)) if own else {}
    if join and joined:
        samples |= samples_of(joined, join.leading(joined))
    kinds = condition.kinds(samples)
    reader = Reader({name: kinds[name] for name in own}, samples, tables, options, option)
    added, zones = None, condition.zones
    if join and joined:
        their_reader = Reader({e: kinds[e] for e in joined}, samples, join, options, option)
        columns, their_zones = their_reader.columns(*next(join.leading(joined)))
        added, zones = with_empty_row(pl.DataFrame(columns)), zones | their_zones
    return _Test(condition, own, reader, added, zones)


def _with_partners(function: Callable[[Batch], T], partners: Partners, batch: Batch) -> T:
    return function(partners.add_to(batch))


def _marks(chooser: _Chooser, table: Any, locate: Locate) -> list[tuple[int, Any]]:
    cells = frame_of(table, chooser.names)
    marks = np.zeros(len(cells), dtype=bool)
    marks[chooser.choose(cells, locate)[0]] = True
    return [(len(cells), np.packbits(marks))]


def _chained(parts: Sequence[list[T]]) -> list[T]:
    return [each for part in parts for each in part]
