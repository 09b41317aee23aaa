"""A searched column as a few levels, and the conditions that can be made of them.

A cell is missing, a number, a day or a category, whatever the source and whatever stands beside it.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.core.values import ZEROS_IN_FRONT, name_of
from scorecheck.errors import InputError, spell_option
from scorecheck.reduce.batch import DAY_AND_TIME, Field
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.ranges import range_codes, range_name
from scorecheck.reduce.rows import Rows

MOST_ALONE, MOST_IN_PAIRS = 1000, 40  # the most frequent categories
_MOST_COUNTED = 100_000
_FEW_NUMBERS = 32  # up to so many distinct numbers, each is a level
_QUANTILES = np.array([5, *range(10, 100, 10), 95]) / 100
_BINS = 4096
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)", re.I | re.A)
_EPOCH = date(1970, 1, 1)


class _Cells(NamedTuple):
    """Either a number for each row, or a code for each row into ``texts``. NaN and None are
    missing. ``kinds`` says what the numbers are: "days", "numbers" or "float32"."""

    values: Array
    texts: list[str | float | None] | None
    kinds: set[str]


def _cells(rows: Rows, name: str) -> _Cells:
    column = rows.extra(Field(name, "feature"))
    values, texts = column.values, column.texts
    if texts is None and values.dtype.kind != "b":
        if column.missing is not None:
            values = np.where(column.missing, np.nan, values)
        return _Cells(values, None, {"float32" if values.dtype == np.float32 else "numbers"})
    texts, codes = texts or ("false", "true"), values.astype(np.int64)
    if column.missing is not None:
        codes[column.missing] = len(texts)
    read: list[str | float | None] = [None] * (len(texts) + 1)
    kinds: set[str] = set()
    for code in np.flatnonzero(np.bincount(codes)[: len(texts)]).tolist():
        read[code] = _meaning(texts[code], kinds)
    return _Cells(codes, read, kinds)


def _meaning(text: str, kinds: set[str]) -> str | float:
    if _NUMBER.fullmatch(text.strip()) and not re.match(ZEROS_IN_FRONT, text):
        kinds.add("numbers")
        return float(text)
    with suppress(ValueError):
        if (found := re.match(DAY_AND_TIME, text)) and (day := date.fromisoformat(found[1])):
            kinds.add("days")
            return float((day - _EPOCH).days)
    return text.lower() if text.lower() in ("true", "false") else name_of(text)


def _numbers_among(texts: Sequence[str | float | None]) -> Floats:
    return np.array([each if isinstance(each, float) else math.nan for each in texts])


def _ordered_bits(bits: Ints) -> Ints:
    """Between a float's bits and an integer that sorts as the float does, in either direction."""
    return bits ^ ((bits >> 63) & (2**63 - 1))


class Survey(NamedTuple):
    """The rows of each category, and of each number without its last ``shift`` bits. The shift is
    the least that leaves few bins, so it does not depend on how the rows came."""

    categories: Counter[str]
    keys: Ints
    rows: Floats
    shift: int
    kinds: set[str]


def _binned(keys: Ints, rows: Array | None, shift: int) -> tuple[Ints, Floats, int]:
    if rows is None:
        keys = np.sort(keys)
    else:
        keys, rows = keys[order := keys.argsort()], rows[order]
    # Two neighbors share a bin once the shift passes the highest bit in which they differ.
    steps, more = (keys[1:] ^ keys[:-1]).view(np.uint64), 0
    if np.count_nonzero(steps) >= _BINS:
        more = int(np.partition(steps, -_BINS)[-_BINS]).bit_length()
    starts = np.append(0, np.flatnonzero(steps >= 1 << more) + 1)[: len(keys)]
    sums = np.diff(starts, append=len(keys)) if rows is None else np.add.reduceat(rows, starts)
    return keys[starts] >> more, sums.astype(np.float64), shift + more


@dataclass(frozen=True)
class SurveyColumn(Pass[Survey]):
    name: str

    in_order = True

    def run(self, rows: Rows) -> Survey:
        values, texts, kinds = _cells(rows, self.name)
        counts: Any = rows.count
        categories = Counter[str]()
        if texts is not None:
            counts = np.bincount(values, counts, len(texts))
            for text, each in zip(texts, counts.tolist(), strict=True):
                if isinstance(text, str):
                    categories[text] += each
            values = _numbers_among(texts)
        values = np.add(values, 0.0, dtype=np.float64)
        if (absent := np.isnan(values)).any():
            values, counts = values[~absent], None if counts is None else counts[~absent]
        binned = _binned(_ordered_bits(values.view(np.int64)), counts, 0)
        return self.merge([Survey(categories, *binned, kinds if len(values) else set())])

    def merge(self, parts: Sequence[Survey]) -> Survey:
        categories = sum((each.categories for each in parts), Counter[str]())
        kinds = set[str]().union(*(each.kinds for each in parts))
        if len(categories) > _MOST_COUNTED or ("days" in kinds and len(kinds) > 1):
            held = f"over {_MOST_COUNTED:,} different texts, as ids do"
            raise InputError(
                f"{self.name!r} holds {held if len(kinds) < 2 else 'both dates and numbers'}. "
                f"Leave it out of {spell_option('slices')}."
            )
        shift = max(each.shift for each in parts)
        keys = np.concatenate([each.keys >> (shift - each.shift) for each in parts])
        rows = np.concatenate([each.rows for each in parts])
        return Survey(categories, *_binned(keys, rows, shift), kinds)


class Condition(NamedTuple):
    """The levels from ``first`` to before ``end``."""

    first: int
    end: int


@dataclass(frozen=True, eq=False)
class Levels:
    """Level 0 is missing. Then come the numbers, divided at ``edges``; then the ``categories``,
    the most frequent first; and last all others. Where each level is one number, ``values`` has
    them. Ranges begin and end at the levels in ``stops``."""

    name: str
    edges: Sequence[float]
    values: Sequence[float]
    stops: Sequence[int]
    categories: Sequence[str]
    categories_seen: int
    dated: bool

    @staticmethod
    def of(name: str, survey: Survey) -> "Levels":
        found, starts = survey.categories, _ordered_bits(survey.keys << survey.shift)
        numbers = np.nan_to_num(starts.view(np.float64), nan=-np.inf, posinf=np.inf, neginf=-np.inf)
        shares = np.cumsum(survey.rows) / (survey.rows.sum() or 1)
        few, dated = len(numbers) <= _FEW_NUMBERS, "days" in survey.kinds
        if "float32" in survey.kinds:
            numbers = numbers.astype(np.float32).astype(str).astype(np.float64)
        if few:
            edges = numbers[1:].tolist()
            inner = {*(shares.searchsorted(_QUANTILES) + 2).tolist()}
            stops = sorted({1, len(numbers) + 1} | {e for e in inner if e <= len(numbers)})
        else:
            near = (shares.searchsorted(_QUANTILES + each) + 1 for each in (-0.01, 0, 0.01))
            bounds = zip(*(numbers[at[at < len(numbers)]].tolist() for at in near), strict=False)
            edges = sorted({e[1] if dated else _roundest(*e) for e in bounds} - {math.inf})
            stops = list(range(1, len(edges) + 3))
        categories = sorted(found, key=lambda each: (-found[each], each))[:MOST_ALONE]
        values = numbers.tolist() if few else []
        return Levels(name, edges, values, stops, categories, len(found), dated)

    @property
    def size(self) -> int:
        return self.stops[-1] + len(self.categories) + bool(self.categories)

    @cached_property
    def paired_size(self) -> int:
        """In a pair, the last level stands for all later ones."""
        return min(self.size, self.stops[-1] + MOST_IN_PAIRS + 1)

    def conditions(self, size: int) -> tuple[Condition, ...]:
        singles = [Condition(each, each + 1) for each in range(size - bool(self.categories))]
        ranges = (Condition(*each) for each in combinations(self.stops, 2))
        return (*singles, *(e for e in ranges if 1 < e.end - e.first < self.stops[-1] - 1))

    def codes(self, rows: Rows) -> Array:
        def find() -> Array:
            values, texts, _ = _cells(rows, self.name)
            if texts is None:
                return self._of_numbers(values)
            levels = self._of_numbers(_numbers_among(texts)).astype(np.min_scalar_type(self.size))
            for code, text in enumerate(texts):
                if isinstance(text, str):
                    levels[code] = self._places.get(text, self.size - 1)
            return levels.take(values)

        return rows.once(self, find)

    def holds(self, rows: Rows, condition: Condition) -> Bools:
        codes = self.codes(rows)
        return (codes >= condition.first) & (codes < condition.end)

    def words(self, condition: Condition) -> str:
        first, end = condition
        if not first:
            return "missing"
        if first >= self.stops[-1]:
            text = self.categories[first - self.stops[-1]]
            return '"missing"' if text == "missing" else name_of(text)
        write = _day if self.dated else name_of
        if self.values:
            return " to ".join(dict.fromkeys(write(self.values[e]) for e in (first - 1, end - 2)))
        low, high = ([-math.inf, *self.edges, math.inf][each - 1] for each in condition)
        if not self.edges:
            return "not missing"
        if not self.dated:
            return range_name(low, high)
        if first == 1:
            return f"before {_day(high)}"
        return _day(low) + (" or later" if end == self.stops[-1] else f" to {_day(high - 1)}")

    @cached_property
    def _places(self) -> dict[str, int]:
        return {text: level for level, text in enumerate(self.categories, self.stops[-1])}

    def _of_numbers(self, values: Array) -> Array:
        codes: Array = (range_codes(values, self.edges) + 1) * (values == values)
        return codes


def _roundest(low: float, middle: float, high: float) -> float:
    """The number of fewest digits between two that are both near a quantile."""
    tried = (0.0, *(float(f"{middle:.{digits}e}") for digits in range(16)))
    return next((each for each in tried if low <= each <= high), middle)


def _day(number: float) -> str:
    return str(_EPOCH + timedelta(number))
