"""A second table, held in memory, whose rows are looked up by key. No row is lost or repeated."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from scorecheck.core.arrays import Array, Ints
from scorecheck.errors import InputError, first_line, spell_option, suggest
from scorecheck.options import Options
from scorecheck.reduce.batch import Batch, Column, Field
from scorecheck.reduce.zones import Zone, Zones, check_comparable
from scorecheck.sources.files.gaps import Gaps
from scorecheck.sources.files.spelling import holds_text
from scorecheck.sources.files.table import Piece
from scorecheck.sources.memory import NO_ROWS
from scorecheck.sources.selection.cells import frame_of, spelling_of, with_empty_row, with_gaps
from scorecheck.sources.selection.keys import Key, difference, loosely
from scorecheck.sources.tables import PARTNER, Locate, MissingColumn, Tables
from scorecheck.sources.values import names_in

HELD_WHOLE = 1_000_000  # rows of a second table that are held without asking which is smaller
_MOST_NEAR_MISSES = 1000

KeyZones: TypeAlias = frozenset[tuple[int, Zone]]


def keys_in(tables: Tables, second: Tables, options: Options) -> tuple[Key, Key]:
    """The input's key and the joined table's. ``id=case_id`` is two names, unless it is one."""
    pairs = [each.partition("=") for each in options.on]
    ours = [name.strip() if mark else name for name, mark, _ in pairs]
    theirs = [other.strip() if mark else name for name, mark, other in pairs]
    readings = dict.fromkeys([(tuple(ours), tuple(theirs)), (tuple(options.on),) * 2])
    refusals = []
    for own, joined in readings:
        role = "the input"
        try:
            tables.check(own)
            role = "the joined table"
            second.check(joined)
        except MissingColumn as error:
            refusals.append((role, error))
        else:
            return Key(own, options.time_zone), Key(joined, options.time_zone)
    role, cause = refusals[0]
    raise InputError(
        f"The key of a join must be in {role} too. {cause} Where its names differ, give the "
        f"input's first: {spell_option('on', 'id=case_id')}."
    ) from cause


def joined_names(tables: Tables, second: Tables, wanted: Sequence[str], key: Key) -> list[str]:
    """Those of the wanted columns that come from the second table."""
    theirs = []
    for name in dict.fromkeys(wanted):
        in_ours, in_theirs = tables.holds(name), second.holds(name)
        if not (in_ours or in_theirs):
            in_ours, in_theirs = (each.stored([name]) != [name] for each in (tables, second))
        if name in key.names or not in_theirs:
            continue
        if in_ours:
            raise InputError(
                f"Both tables have a column {name!r}. Rename or remove the one that is not meant, "
                f"or add it to the key with {spell_option('on')}."
            )
        theirs.append(name)
    second.check(theirs)
    for name in wanted:
        advice = suggest(name, map(str, second.names))
        if (
            name not in theirs
            and not tables.holds(*tables.stored([name]))
            and advice.startswith("Did")
        ):
            known = map(str, [*tables.names, *second.names])
            raise InputError(f"Neither table has a column {name!r}. {suggest(name, known)}")
    return theirs


def load_join(
    tables: Tables,
    second: Tables,
    keys: tuple[Key, Key],
    names: Sequence[str],
    options: Options,
    *,
    whole: bool,
) -> "Join":
    """Of a large second table, only the rows whose keys the input has, if that is smaller."""
    ours, key = keys
    name = str(options.join) if options.join != "a table" else "the joined table"
    rows = smaller = _count(second, key.names[0])
    if not rows:
        raise InputError(f"There are no rows in {name}, so no row would have a partner.")
    if rows > min(HELD_WHOLE, options.max_items):
        smaller = min(rows, _count(tables, ours.names[0]))
    if smaller > options.max_items:
        raise InputError(
            f"A join holds the smaller table in memory, and that has {smaller:,} rows. Raise "
            f"{spell_option('memory_limit')}, or join the tables where they are stored."
        )
    wanted = None
    if smaller < rows:
        wanted = tables.fold(ours.names, partial(_distinct_keys, ours), _distinct)
    carried = [each for each in second.names if whole and isinstance(each, str)]
    carried = [each for each in carried if each and not _is_key(each, key.names)]
    read = list(dict.fromkeys([*key.names, *names, *carried]))
    cells, zones = second.fold(read, partial(_wanted_rows, read, key, wanted), _stacked)
    held = key.of(pl.DataFrame([with_gaps(cells[each]) for each in dict.fromkeys(key.names)]))
    if len(repeated := held.filter(held.is_duplicated() & held.is_not_null())):
        raise InputError(
            f"{key.shown(repeated[0])} is in {(repeated == repeated[0]).sum():,} rows of {name}, "
            f"so a join would count a row more than once. Keep one row for each key "
            f"({repeated.n_unique():,} repeated), or add a column to it with {spell_option('on')}."
        )
    columns = pl.DataFrame([cells[each] for each in dict.fromkeys([*names, *carried])])
    return Join(
        name, ours, key, rows, held, zones, columns, carried, second.expect_comma, second.is_text
    )


def unpaired_labels(join: "Join", second: Tables, label: str, met: Ints) -> Counter[str]:
    """The labels of the joined rows whose keys no row of the input has."""
    count = partial(_labels, label)
    every = second.fold([label], count, _added) if len(join.keys) < join.rows else None
    return (every or count(join.columns)) - count(join.columns[met])


def _labels(label: str, table: Any, _: Locate | None = None) -> Counter[str]:
    names = names_in(frame_of(table, [label]).to_series().alias("")).drop_nulls()
    return Counter(dict(names.alias("label").value_counts().iter_rows()))


def _added(parts: Sequence[Counter[str]]) -> Counter[str]:
    return sum(parts, Counter())


def _is_key(name: str, on: Sequence[str]) -> bool:
    return name.strip().casefold() in (each.strip().casefold() for each in on)


def _count(tables: Tables, name: str) -> int:
    try:
        return tables.fold([name], lambda table, _: len(frame_of(table, [name])), _total)
    except InputError as error:
        if str(error) == NO_ROWS:
            return 0
        raise


def _total(parts: Sequence[int]) -> int:
    return sum(parts)


def _distinct_keys(key: Key, table: Any, _: Locate) -> pl.Series:
    return loosely(key.of(frame_of(table, key.names))).unique()


def _distinct(parts: Sequence[pl.Series]) -> pl.Series:
    return pl.concat(parts).unique()


def _wanted_rows(
    names: Sequence[str], key: Key, wanted: pl.Series | None, table: Any, _: Locate
) -> tuple[pl.DataFrame, KeyZones]:
    cells = frame_of(table, names)
    zones = key.zones(cells)
    if wanted is not None:
        kept = cells.filter(pl.Series(_find(loosely(key.of(cells)), wanted) >= 0))
        # Through a list, since filtered text would keep the whole batch's bytes alive.
        cells = pl.DataFrame([pl.Series(each.name, each.to_list(), each.dtype) for each in kept])
    return cells, zones


def _stacked(parts: Sequence[tuple[pl.DataFrame, KeyZones]]) -> tuple[pl.DataFrame, KeyZones]:
    frames, zones = zip(*parts, strict=True)
    try:
        return pl.concat(frames, how="vertical_relaxed", rechunk=True), frozenset().union(*zones)
    except pl.exceptions.SchemaError as error:
        raise InputError(
            "The parts of the joined table store a column in different ways, such as times with "
            f"a zone and without. Store it alike in all. ({first_line(error)})"
        ) from error


def _find(keys: pl.Series, among: pl.Series) -> Ints:
    """Each key's position among the others, or -1."""
    asked = keys.to_frame("key").with_row_index("row")
    pairs = asked.join(among.to_frame("key").with_row_index("position"), on="key")
    found = np.full(len(keys), -1)
    found[pairs["row"].to_numpy()] = pairs["position"].to_numpy()
    return found


@dataclass(frozen=True)
class Matches:
    """What the rows of the input found. ``kept`` and ``used`` count only those that stay."""

    kept: int
    used: Ints
    met: Ints  # the partners of all rows
    example: str | None  # of the input's keys
    near_misses: Mapping[int, str]  # a partner, and a key that is its own, written otherwise
    zones: KeyZones

    @staticmethod
    def merge(parts: Sequence["Matches"]) -> "Matches":
        near = [each for part in parts for each in part.near_misses.items()]
        return Matches(
            sum(part.kept for part in parts),
            _union([part.used for part in parts]),
            _union([part.met for part in parts]),
            next((part.example for part in parts if part.example), None),
            dict(near[:_MOST_NEAR_MISSES][::-1]),
            frozenset().union(*(part.zones for part in parts)),
        )


def _union(parts: Sequence[Ints]) -> Ints:
    return pl.Series(np.concatenate(parts)).unique().to_numpy()


@dataclass(frozen=True)
class Join:
    name: str
    ours: Key
    key: Key
    rows: int  # of the whole table, of which ``keys`` and ``columns`` may hold only some
    keys: pl.Series
    zones: KeyZones
    columns: pl.DataFrame
    carried: Sequence[str]  # to a file that is written
    expect_comma: bool
    is_text: bool

    def partners(self, cells: pl.DataFrame) -> Ints:
        return _find(self.ours.of(cells), self.keys)

    def matches(self, cells: pl.DataFrame, partners: Ints, kept: Ints) -> Matches:
        alone = self.ours.of(cells.filter(pl.Series(partners < 0))).drop_nulls()
        near = _find(loosely(alone), self._loose_keys)
        misses = np.flatnonzero(near >= 0)[:_MOST_NEAR_MISSES]
        used = partners[kept][partners[kept] >= 0]
        return Matches(
            len(used),
            _union([used]),
            _union([partners[partners >= 0]]),
            alone[0] if len(alone) else None,
            dict(zip(near[misses].tolist(), alone.gather(misses), strict=True)),
            self.ours.zones(cells),
        )

    def compared_times(self, matches: Matches) -> list[Zones]:
        """For each column of the key, how the two tables hold it."""
        sides = (self.ours, "the input", matches.zones), (self.key, self.name, self.zones)
        return [
            frozenset(
                (f"{key.names[at]!r} of {table}", zone)
                for key, table, zones in sides
                for at, zone in zones
                if at == place
            )
            for place in range(len(self.key.names))
        ]

    def check(self, matches: Matches, options: Options) -> None:
        """Refuse keys that are written in two ways, which would pass for rows without a partner."""
        for zones in self.compared_times(matches):
            check_comparable(zones, options)
        near = np.array(list(matches.near_misses), dtype=np.int64)
        for partner in np.setdiff1d(near, matches.met).tolist():
            ours, theirs = matches.near_misses[partner], self.keys[partner]
            raise InputError(
                f"The input has {self.ours.shown(ours)} where {self.name} has "
                f"{self.key.shown(theirs)}. {difference(ours, theirs)}"
            )
        if not len(matches.met):
            examples = (
                f"{who} has {key.shown(str(example)) if example else 'no keys'}"
                for who, key, example in (
                    ("the input", self.ours, matches.example),
                    ("that", self.key, self.keys.drop_nulls().first()),
                )
            )
            raise InputError(
                f"No row has a partner in {self.name}: {', '.join(examples)}. "
                f"Check {spell_option('on')}, and that both tables write the key in the same way."
            )

    def leading(self, names: Sequence[str]) -> Iterator[tuple[Any, Locate]]:
        yield self.columns, self._locate

    def typed(self, fields: Sequence[Field], used: Ints, options: Options) -> "Partners":
        """Only the rows in use are typed, so what the others hold does not matter."""
        used = np.sort(used)
        names = list(dict.fromkeys(field.name for field in fields))
        chosen = pl.DataFrame({name: self.columns[name].alias("").gather(used) for name in names})
        part = replace(self, keys=self.keys.gather(used), columns=chosen)
        texts = [field for field in fields if holds_text(chosen[field.name].dtype, field)]
        spelling = spelling_of(texts, part, options)
        piece = Piece(with_empty_row(chosen), part._locate)
        slots = np.full(len(self.keys) + 1, len(used))
        slots[used] = np.arange(len(used))
        columns = {field: spelling.column(piece, field) for field in fields}
        if self.is_text:
            gaps = Gaps(lambda: [piece], options.positive)
            columns = {field: gaps.marked(each, field) for field, each in columns.items()}
        return Partners(self.name, Field(self.ours.names[0], "key"), slots, columns)

    def whole_rows(self, partners: Array) -> pl.DataFrame:
        index = pl.Series(partners).set(pl.Series(partners < 0), None)
        return pl.DataFrame({e: self.columns[e].alias("").gather(index) for e in self.carried})

    @cached_property
    def _loose_keys(self) -> pl.Series:
        return loosely(self.keys)

    def _locate(self, row: int, name: str) -> str:
        return f"{self.key.shown(self.keys[row] or '')} in {self.name}"


@dataclass(frozen=True)
class Partners:
    """The joined columns, typed. Their last row is empty, for the rows without a partner."""

    name: str
    key: Field
    slots: Ints  # from a partner to its row in the columns
    columns: Mapping[Field, Column]

    def add_to(self, batch: Batch) -> Batch:
        partners, place = batch.columns[PARTNER].values, batch.place
        rows = self.slots[partners]
        columns = {field: each for field, each in batch.columns.items() if field != PARTNER}
        for field, each in self.columns.items():
            missing = None if each.missing is None else each.missing[rows]
            columns[field] = replace(each, values=each.values[rows], missing=missing)

        def joined_place(row: int, field: Field) -> str:
            if field not in self.columns:
                return place(row, field)
            how = "which has no partner in" if partners[row] < 0 else "by its partner in"
            return f"{place(row, self.key)}, {how} {self.name}"

        return Batch(columns, joined_place)
