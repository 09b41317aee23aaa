"""The class totals of some rows, and their distinct scores."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.errors import InputError, spell_option
from scorecheck.reduce.cuts import distinct
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_MOST_VALUES = 64  # the leaves of a tree of depth 6
_GLANCES = (256, 8192)


@dataclass(frozen=True)
class ClassTotal:
    """Of one class: the number of observations, Σw, √Σw², and the least weight."""

    rows: int
    sum_w: float
    norm: float
    lightest: float = 1.0

    @property
    def effective_rows(self) -> float:
        """Kish's effective sample size, (Σw)² / Σw²: under equal weights exactly the rows."""
        size = (self.sum_w / self.norm) ** 2 if self.rows else 0.0
        return float(self.rows) if math.isclose(size, self.rows, rel_tol=1e-12) else size


@dataclass(frozen=True)
class ClassTotals:
    events: ClassTotal
    nonevents: ClassTotal
    # For each score: its least and greatest inner value, and one between them if there is one.
    extremes: Mapping[str, Array]
    unverified: float  # their sum of weights
    first_time: np.datetime64 | None
    last_time: np.datetime64 | None

    @property
    def rows(self) -> int:
        return self.events.rows + self.nonevents.rows

    @property
    def sum_w(self) -> float:
        return self.events.sum_w + self.nonevents.sum_w

    @property
    def event_rate(self) -> float:
        return self.events.sum_w / self.sum_w


@dataclass(frozen=True)
class SumClassTotals(Pass[ClassTotals]):
    def run(self, rows: Rows) -> ClassTotals:
        if rows.sum_w is None:
            events = int(np.count_nonzero(rows.event))
            classes = [ClassTotal(n, float(n), math.sqrt(n)) for n in (events, len(rows) - events)]
        else:
            classes = [class_total(rows, chosen) for chosen in (rows.event, ~rows.event)]
        return ClassTotals(
            classes[0],
            classes[1],
            {name: _extremes(scores) for name, scores in rows.scores.items()},
            0.0 if rows.unverified is None else float(rows.weighed(rows.unverified).sum()),
            None if rows.time is None else (rows.time if rows.began is None else rows.began).min(),
            None if rows.time is None else rows.time.max(),
        )

    def merge(self, parts: Sequence[ClassTotals]) -> ClassTotals:
        times: list[Any] = [
            time for part in parts for time in (part.first_time, part.last_time) if time is not None
        ]
        return ClassTotals(
            merge_totals([part.events for part in parts]),
            merge_totals([part.nonevents for part in parts]),
            {
                name: _extremes(np.concatenate([part.extremes[name] for part in parts]))
                for name in parts[0].extremes
            },
            sum(part.unverified for part in parts),
            min(times, default=None),
            max(times, default=None),
        )


def class_total(rows: Rows, chosen: Array) -> ClassTotal:
    observations = int(
        np.count_nonzero(chosen) if rows.count is None else (rows.count * chosen).sum()
    )
    if rows.weight is None or not observations:
        return ClassTotal(observations, float(observations), math.sqrt(observations))
    weight, sum_w = rows.weight * chosen, rows.weighed(chosen)
    largest = weight.max()  # scaled first, since a square can overflow where a sum does not
    norm = largest * math.sqrt((weight / largest * (sum_w / largest)).sum())
    lightest = rows.weight.min(where=chosen, initial=np.inf)
    return ClassTotal(observations, float(sum_w.sum()), float(norm), float(lightest))


def merge_totals(parts: Sequence[ClassTotal]) -> ClassTotal:
    return ClassTotal(
        sum(part.rows for part in parts),
        sum(part.sum_w for part in parts),
        math.hypot(*(part.norm for part in parts)),
        min((part.lightest for part in parts if part.rows), default=1.0),
    )


def _extremes(scores: Array) -> Array:
    least, most = scores.min(), scores.max()
    for looked_at in (scores[:64], scores):
        between = looked_at[(looked_at > least) & (looked_at < most)][:1]
        if len(between):
            break
    return distinct(np.array([least, *between, most], dtype=scores.dtype))


@dataclass(frozen=True)
class ClassScores:
    """The distinct scores of one class, or None if they passed the limit."""

    values: Array | None
    other_rows: int


@dataclass(frozen=True)
class ListScores(Pass[ClassScores]):
    """Collect the cuts for the tally: the distinct scores of the events, or of the non-events."""

    score: str
    limit: int
    round_digits: int | None
    of_events: bool = True

    def run(self, rows: Rows) -> ClassScores:
        scores = rows.scores[self.score][rows.event if self.of_events else ~rows.event]
        cuts = scores if self.round_digits is None else _bracket(scores, self.round_digits)
        return self._within_limit(distinct(cuts), len(rows) - len(scores))

    def merge(self, parts: Sequence[ClassScores]) -> ClassScores:
        lists = [part.values for part in parts if part.values is not None]
        values = distinct(np.concatenate(lists)) if len(lists) == len(parts) else None
        return self._within_limit(values, sum(part.other_rows for part in parts))

    def _within_limit(self, values: Array | None, other_rows: int) -> ClassScores:
        if values is not None and len(values) <= self.limit:
            return ClassScores(values, other_rows)
        if other_rows > self.limit:
            digits = 4 if self.round_digits is None else max(self.round_digits - 1, 1)
            raise InputError(
                f"Both classes hold more than {self.limit:,} scores in {self.score!r}, which is "
                f"all that the memory limit allows. Add {spell_option('round_digits', digits)}, "
                f"which reports its bound on the AUC's error, or raise "
                f"{spell_option('memory_limit')}."
            )
        return ClassScores(None, other_rows)


def _bracket(scores: Array, digits: int) -> Array:
    """The round numbers on either side of each score. Rounding only the cuts, never the scores,
    leaves every threshold and every sum exact."""
    bits = math.ceil(digits * math.log2(10))
    fraction, exponent = np.frexp(scores.astype(np.float64))
    below = np.floor(np.ldexp(fraction, bits))
    with np.errstate(over="ignore"):
        ends = np.concatenate([np.ldexp(each, exponent - bits) for each in (below, below + 1)])
        if scores.dtype.kind != "f":
            limits = np.iinfo(scores.dtype)
            ends = np.clip(ends, limits.min, np.nextafter(float(limits.max), 0))
        return ends.astype(scores.dtype)


@dataclass(frozen=True)
class ListFewValues(Pass[Array | None]):
    """The distinct scores, or None if they are many. A glance at a few rows usually shows that."""

    score: str

    def run(self, rows: Rows) -> Array | None:
        scores = rows.scores[self.score]
        for glance in _GLANCES:
            seen = distinct(scores[:: max(len(scores) // glance, 1)])
            if len(seen) > _MOST_VALUES:
                return None
        unseen = scores != seen.take(seen.searchsorted(scores), mode="clip")
        return self.merge([seen, scores[unseen]])

    def merge(self, parts: Sequence[Array | None]) -> Array | None:
        lists = [each for each in parts if each is not None]
        if len(lists) < len(parts):
            return None
        found = distinct(np.concatenate(lists))
        return found if len(found) <= _MOST_VALUES else None
