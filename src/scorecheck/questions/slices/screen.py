"""Every slice at once, from sums by level and pair of levels, to find the few worth a test."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats
from scorecheck.core.error_rate import Share
from scorecheck.kernels.sums import sum_by
from scorecheck.options.reading import BYTES_PER_ITEM
from scorecheck.questions.slices.amounts import (
    AMOUNTS,
    CAUGHT,
    EVENTS,
    EXPECTED,
    FALSE_ALARMS,
    HIGH_EVENTS,
    HIGH_EXPECTED,
    NONEVENTS,
    PREDICTED,
    TESTS,
    Scoring,
    is_material,
    table,
)
from scorecheck.questions.slices.levels import Condition, Levels
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_KEPT_OF_A_TEST = 12
_KEPT_OF_A_SET = 12
_MOST_EXPLAINED = 0.3  # it takes about 0.5 to halve an AUC's height above chance
_TESTED_AT_ONCE = 1 << 14  # slices, whose sums stay in the processor's cache
_NEAR = 0.49  # just under the half that ``_deviances`` asks of Pearson's statistic
_ON_THE_SAME_ROWS = (
    [NONEVENTS, EXPECTED, PREDICTED],
    [FALSE_ALARMS, HIGH_EXPECTED],
    [EVENTS, CAUGHT, HIGH_EVENTS],
)


class Candidate(NamedTuple):
    """``among`` is the number of tests by which its p-values are multiplied. ``sets_score`` says
    that its columns largely decide the score, so that no slice of them can rank well inside."""

    conditions: tuple[tuple[Levels, Condition], ...]
    among: float
    sets_score: bool

    def holds(self, rows: Rows) -> Bools:
        marks: Bools = np.logical_and.reduce([e.holds(rows, each) for e, each in self.conditions])
        return marks


@dataclass(frozen=True, eq=False)
class Space:
    """What is searched: each column, and each pair. Half of the error rate goes to each kind, and
    is shared equally among its sets of columns, and then among their slices and tests."""

    columns: Sequence[Levels]

    @cached_property
    def sets(self) -> list[tuple[int, ...]]:
        every = range(len(self.columns))
        return [*combinations(every, 1), *combinations(every, 2)]

    def shape(self, chosen: tuple[int, ...]) -> list[int]:
        columns = [self.columns[each] for each in chosen]
        return [each.paired_size if chosen[1:] else each.size for each in columns]

    def conditions(self, chosen: tuple[int, ...]) -> list[tuple[Condition, ...]]:
        return [self._conditions[len(chosen) - 1][each] for each in chosen]

    def slices(self, chosen: tuple[int, ...]) -> int:
        return math.prod(map(len, self.conditions(chosen)))

    def among(self, chosen: tuple[int, ...]) -> int:
        sets = math.comb(len(self.columns), len(chosen)) * min(len(self.columns), 2)
        return sets * self.slices(chosen) * len(TESTS)

    def by_slice(self, chosen: tuple[int, ...], by_level: Floats) -> Floats:
        """From a set's sums by amount and level, those by amount and slice."""
        first, last = chosen[0], chosen[-1]
        if not chosen[1:]:
            return by_level @ _membership(self._conditions[0][first], by_level.shape[1]).T
        sums = self._memberships[first] @ by_level
        by_pair: Floats = sums.reshape(-1, sums.shape[2]).dot(self._memberships[last].T)
        return by_pair.reshape(AMOUNTS, -1)

    @cached_property
    def _memberships(self) -> list[Floats]:
        return list(map(_membership, self._conditions[1], (e.paired_size for e in self.columns)))

    @cached_property
    def _conditions(self) -> list[list[tuple[Condition, ...]]]:
        alone = [each.conditions(each.size) for each in self.columns]
        return [alone, [each.conditions(each.paired_size) for each in self.columns]]


@dataclass(frozen=True, eq=False)
class SumByLevels(Pass[tuple[Floats, ...]]):
    """For each set of columns, a table by amount and level."""

    space: Space
    scoring: Scoring

    in_order = True

    @property
    def least_size(self) -> int:
        cells = sum(math.prod(self.space.shape(each)) for each in self.space.sets)
        return 3 * 8 * AMOUNTS * cells // BYTES_PER_ITEM

    def run(self, rows: Rows) -> tuple[Floats, ...]:
        columns, amounts = self.space.columns, self.scoring.amounts(rows)
        codes, sizes = [e.codes(rows) for e in columns], [e.paired_size for e in columns]
        found = [np.zeros((AMOUNTS, *self.space.shape(each))) for each in self.space.sets]
        tables = dict(zip(self.space.sets, found, strict=True))
        for family in _ON_THE_SAME_ROWS:
            used = np.logical_or.reduce([amounts[each] != 0 for each in family])
            chosen = slice(None) if used.mean() > 0.5 else np.flatnonzero(used)
            sums_w = [rows.weighed(amounts[each])[chosen] / rows.unit for each in family]
            own = [each[chosen] for each in codes]
            for column, each in enumerate(own):
                tables[column,][family] = _sums(each, sums_w, [columns[column].size])
                if columns[column].size > sizes[column]:
                    own[column] = each.clip(0, sizes[column] - 1)
            for pair, sums in _in_pairs(own, sizes, sums_w).items():
                tables[pair][family] = sums
        return tuple(found)


def _sums(index: Array, sums_w: list[Floats], shape: list[int]) -> Floats:
    index = index.astype(np.intp)
    return np.array([sum_by(index, each, math.prod(shape)) for each in sums_w]).reshape(-1, *shape)


def _in_pairs(
    codes: list[Array], sizes: list[int], sums_w: list[Floats]
) -> dict[tuple[int, ...], Floats]:
    """With many rows, columns are bundled, so that one sweep serves several pairs."""
    most, bundles = min(math.sqrt(len(sums_w[0])), 256), [[0]]
    for column in range(1, len(codes)):
        # An empty column has one level, and still takes one of an array's few axes.
        if math.prod(max(sizes[each], 2) for each in (*bundles[-1], column)) > most:
            bundles.append([])
        bundles[-1].append(column)
    joint = [np.zeros(len(sums_w[0]), np.uint16) for _ in bundles]
    for each, bundle in zip(joint, bundles, strict=True):
        for column in bundle:
            each *= sizes[column]
            each += codes[column]
    found: dict[tuple[int, ...], Floats] = {}
    every = range(len(bundles))
    for first, second in (*combinations(every, 2), (0, 0)):
        held, index = bundles[first], joint[first]
        if second != first:
            held = held + bundles[second]
            index = index * math.prod(sizes[each] for each in bundles[second]) + joint[second]
        if wanted := [each for each in combinations(held, 2) if each not in found]:
            sums = _sums(index, sums_w, [sizes[each] for each in held])
            axes = list(range(sums.ndim))
            for pair in wanted:
                # Faster than ``sum``, over axes that are short and not last.
                kept = [0, *(1 + held.index(e) for e in pair)]
                found[pair] = np.einsum(sums, axes, kept)  # type: ignore[arg-type]
    return found


def candidates(
    space: Space, tables: Sequence[Floats], scoring: Scoring, rate: Share, tolerance: float
) -> list[Candidate]:
    """The best of each test. A slice's merit is its deviance less a charge for the search, and a
    pair must have more than either of its conditions alone."""
    found: dict[str, list[tuple[float, Candidate]]] = {test: [] for test in TESTS}
    alone: dict[tuple[str, int, Condition], float] = {}
    for number, test, at, deviance in _passing(space, tables, scoring, rate, tolerance):
        chosen, by_level = space.sets[number], tables[number]
        conditions, among = space.conditions(chosen), space.among(chosen)
        merits = np.round(deviance - 2 * math.log(among), 6)
        places = np.unravel_index(at, list(map(len, conditions)))
        if not chosen[1:]:
            for place, merit in zip(places[0], merits, strict=True):
                alone[test, chosen[0], conditions[0][place]] = merit
        for column, each, place in zip(chosen, conditions, places, strict=True):
            if chosen[1:]:
                parents = np.array([alone.get((test, column, e), -np.inf) for e in each])
                merits[merits <= parents[place]] = -np.inf
        columns = [space.columns[each] for each in chosen]
        for merit, picked in _apart(merits, places, conditions):
            named = tuple(zip(columns, picked, strict=True))
            found[test].append((-merit, Candidate(named, among, _sets_score(by_level, picked))))
    best = (sorted(each, key=lambda e: e[0])[:_KEPT_OF_A_TEST] for each in found.values())
    return list(dict.fromkeys(candidate for each in best for _, candidate in each))


def _passing(
    space: Space, tables: Sequence[Floats], scoring: Scoring, rate: Share, tolerance: float
) -> Iterator[tuple[int, str, Array, Floats]]:
    """A set's number, a test, and the positions and deviances of the slices that pass it. For
    each test the sets come in order. Many are tested at once, since one has few slices."""
    total = tables[0].sum(axis=1)
    contrasts = _contrasts(total, scoring)
    sizes = np.array([space.slices(each) for each in space.sets])
    # Where weights differ, a slice of light rows holds more evidence than it seems to.
    bars = np.array([NormalDist().inv_cdf(rate.among(space.among(e)).alpha) for e in space.sets])
    bars = bars**2 * (0.8 if scoring.unweighted else 0.4)
    starts = sizes.cumsum() - sizes
    for _, run in groupby(range(len(sizes)), lambda each: starts[each] // _TESTED_AT_ONCE):
        numbers = list(run)
        inside = np.hstack([space.by_slice(space.sets[e], tables[e]) for e in numbers])
        least, owner = bars[numbers].repeat(sizes[numbers]), np.repeat(numbers, sizes[numbers])
        near = np.flatnonzero(_may_pass(inside, contrasts, scoring, least))
        if not len(near):
            continue
        inside, least, owner = inside[:, near], least[near], owner[near]
        rest, places = np.maximum(total[:, None] - inside, 0), near + starts[numbers[0]]
        for test in TESTS:
            at, deviance = _deviances(test, table(test, inside, rest), scoring, least, tolerance)
            for number in dict.fromkeys(owner[at].tolist()):
                own = owner[at] == number
                yield number, test, places[at[own]] - starts[number], deviance[own]


def _may_pass(inside: Floats, contrasts: Floats, scoring: Scoring, least: Floats) -> Bools:
    """A quick look that keeps every slice which ``_deviances`` would, in any test, and few more."""
    bar = _NEAR * least
    events, high, expected, high_expected = (
        inside[e] * (1 / scoring.steps[e]) for e in (EVENTS, HIGH_EVENTS, EXPECTED, HIGH_EXPECTED)
    )
    cross, both, above = (
        events * high_expected - high * expected,
        events + expected,
        high + high_expected,
    )
    kept: Bools = cross * np.abs(cross) * both > bar * events * expected * above * (both - above)
    for contrast in contrasts:
        gap, share = contrast @ inside
        kept |= gap * gap > bar * share * (1 - share)
    return kept


def _contrasts(total: Floats, scoring: Scoring) -> Floats:
    """What turns a slice's amounts into a gap and a share, for each way to set it against the
    rest. Pearson's statistic is then gap² / (share * (1 - share)), which is quick to find."""
    unit = np.eye(AMOUNTS) / scoring.steps[:, None]
    pairs = [
        (unit[EVENTS], unit[EXPECTED]),
        (unit[EVENTS], unit[PREDICTED]),
        (unit[CAUGHT], unit[EVENTS] - unit[CAUGHT]),
        (unit[FALSE_ALARMS], unit[NONEVENTS] - unit[FALSE_ALARMS]),
    ]
    found = np.zeros((len(pairs), 2, AMOUNTS))
    for at, (first, second) in enumerate(pairs):
        if (a := first @ total) > 0 and (b := second @ total) > 0:
            gap = (first / a - second / b) * math.sqrt(a * b / (a + b))
            found[at] = gap, (first + second) / (a + b)
    return found


def _sets_score(by_level: Floats, picked: Sequence[Condition]) -> bool:
    """From the share of the variance of "high" that the levels explain, outside the slice."""
    outside = by_level[EXPECTED] > 0
    outside[tuple(slice(*each) for each in picked)] = False
    every, high = by_level[EXPECTED][outside], by_level[HIGH_EXPECTED][outside]
    within, total = (high * (1 - high / every)).sum(), high.sum() * (every - high).sum()
    return bool(within * every.sum() <= (1 - _MOST_EXPLAINED) * total)


def _membership(conditions: tuple[Condition, ...], size: int) -> Floats:
    ends, levels = np.array(conditions), np.arange(size)
    return np.asarray((ends[:, :1] <= levels) & (levels < ends[:, 1:]), np.float64)


def _deviances(
    test: str, cells: tuple[Array, ...], scoring: Scoring, least: Floats, tolerance: float
) -> tuple[Array, Floats]:
    """The positions of the tables that matter and pass ``least``, and their deviances."""
    from scipy.special import xlogy

    a, b, c, d = (each / scoring.steps_in(test)[at // 2] for at, each in enumerate(cells))
    own, other, cross = a + b, c + d, a * d - b * c
    # Pearson's statistic costs no logarithm, and is at least about half of the deviance.
    near = cross * np.abs(cross) * (own + other) > least / 2 * own * other * (a + c) * (b + d)
    if not len(at := np.flatnonzero(near)):
        return at, np.zeros(0)
    at = at[is_material(test, tuple(each[at] for each in cells), tolerance)]
    counts = np.array([[a[at], b[at]], [c[at], d[at]]])
    expected = counts.sum(axis=1)[:, None] * counts.sum(axis=0) / counts.sum(axis=(0, 1))
    deviance = 2 * xlogy(counts, counts / expected).sum(axis=(0, 1))
    passes = deviance > least[at]
    return at[passes], deviance[passes]


def _apart(
    merits: Floats, places: Sequence[Array], conditions: Sequence[Sequence[Condition]]
) -> Iterator[tuple[float, list[Condition]]]:
    """The best slices of one set of columns that share no row."""
    for _ in range(_KEPT_OF_A_SET):
        if not np.isfinite(merits).any():
            return
        best = int(merits.argmax())
        picked = [each[place[best]] for each, place in zip(conditions, places, strict=True)]
        yield float(merits[best]), picked
        meet = [
            np.array([e.first < own.end and own.first < e.end for e in each])[place]
            for each, own, place in zip(conditions, picked, places, strict=True)
        ]
        merits = np.where(np.logical_and.reduce(meet), -np.inf, merits)
