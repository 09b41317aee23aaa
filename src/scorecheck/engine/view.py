"""Some or all of the rows, and the passes that every question starts from."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import lru_cache, wraps
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

from scorecheck.core.arrays import Floats
from scorecheck.core.error_rate import Share
from scorecheck.engine.censoring import estimate_censoring
from scorecheck.engine.dataset import Dataset
from scorecheck.engine.planner import Plan, gather_all
from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.reduce.axis import Axis
from scorecheck.reduce.censoring import (
    MOST_TIMES,
    MOST_TIMES_IN_A_PART,
    Censoring,
    Endings,
    ListEndings,
)
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.partitions import ListParts, Partition, Segment
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.tally import CountCells, SumInCells, Tally, TallyEveryScore
from scorecheck.reduce.totals import ClassTotals, ListScores, SumClassTotals

T = TypeVar("T")
P = ParamSpec("P")


def shared(
    plan: Callable[Concatenate["View", P], Plan[T]],
) -> Callable[Concatenate["View", P], Plan[T]]:
    """Keep a plan's result for each view and (hashable) arguments."""

    @wraps(plan)
    def run_once(view: "View", /, *args: P.args, **kwargs: P.kwargs) -> Plan[T]:
        asked = (view.options, view.promised, view.budget_factor, args, tuple(kwargs.items()))
        key = (plan, view.segment, view.censored, asked)
        return view.dataset.planner.once(key, lambda: plan(view, *args, **kwargs))

    return run_once


@dataclass(frozen=True, eq=False)
class View:
    """The rows of one segment, which is never empty, under a set of options.

    Where rows are ``censored``, passes see only those with a known outcome, weighted to stand for
    all. What needs no outcome, such as a number of alerts, is asked of ``everyone``.
    """

    dataset: Dataset
    options: Options
    segment: Segment = ()
    all_rows: bool = False
    promised: float | None = None  # the level of a guarantee, where ``level`` allows for many tests
    budget_factor: float = 1.0  # times ``top``, to give these rows the share that other rows get
    # What nearly every figure asks for, at less cost than ``once``.
    kept: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def censored(self) -> bool:
        return self.dataset.censored and not self.all_rows

    @property
    def everyone(self) -> "View":
        """The same with the censored rows, which look like non-events, and nothing reweighted."""
        return replace(self, all_rows=True) if self.censored else self

    @property
    def scores(self) -> list[str]:
        return list(self.dataset.layout.scores)

    @property
    def level(self) -> float:
        return self.options.confidence_level

    @property
    def unit(self) -> float:
        return self.dataset.layout.unit

    def axis(self, score: str) -> Axis:
        return self.dataset.axes[score]

    def with_options(self, **changes: Any) -> "View":
        """The same rows under other report options. None leaves an option as it is."""
        given = {name: value for name, value in changes.items() if value is not None}
        options = replace(self.options, **given) if given else self.options
        if options.case_period != (period := self.options.case_period):
            made = f"one id in one {period}" if period else "one id over all its time"
            raise InputError(
                f"A case here is {made}. For cases by {options.case_period}, evaluate again with "
                f"{spell_option('per' if 'per' in given else 'every', options.case_period)}."
            )
        return replace(self, options=options) if given else self

    def among(self, tests: int) -> "View":
        """The same rows and thresholds, at Bonferroni's level for so many tests."""
        strict = self.with_options(confidence_level=Share(self.level).among(tests).strict_level)
        return replace(strict, promised=self.promised or self.level)

    def with_interval(self, method: str | None, resamples: int | None) -> "View":
        """The same rows with another interval for the AUC."""
        if method in (None, "bootstrap"):
            return self.with_options(method=method, resamples=resamples)
        changes: dict[str, Any] = {"method": method, "resamples": resamples}
        return replace(self, options=replace(self.options, **changes))

    async def run(self, work: Pass[T]) -> T:
        """Run a pass over these rows, or return what an equal pass gave."""
        return await self.once(work, lambda: self.run_unshared(work))

    async def run_unshared(self, work: Pass[T]) -> T:
        """Run a pass whose result is too large, or too particular, to keep."""
        result: T = await self.dataset.planner.run_pass((await self.selection(), work))
        return result

    async def selection(self) -> Segment:
        """What gives a pass these rows."""
        return (*self.segment, (await self.censoring(), "known")) if self.censored else self.segment

    async def endings(self) -> Endings:
        return await self.everyone.run(self._listing)

    @property
    def _listing(self) -> ListEndings:
        assert self.options.horizon_length is not None
        most = MOST_TIMES_IN_A_PART if self.segment else MOST_TIMES
        return ListEndings(self.options.horizon_length, most)

    async def censoring(self) -> Censoring:
        """Each group and period has curves of its own."""

        async def estimate() -> Censoring:
            if (found := await self.endings()).unreached:
                part = ", ".join(repr(name) for _, name in self.segment)
                horizon = spell_option("horizon", self.options.horizon)
                raise InputError(f"No row in {part} reaches {horizon}, so it cannot be judged.")
            return await estimate_censoring(self.everyone, self._listing, found)

        return await self.everyone.once(Censoring, estimate)

    def part(self, partition: Partition, name: str) -> "View":
        """One that is known to hold rows."""
        segment = (*self.segment, (partition, name))
        return View(
            self.dataset, self.options, segment, self.all_rows, self.promised, self.budget_factor
        )

    async def within(self, segment: Segment) -> "View | None":
        """The rows that are in this segment too, if there are any."""
        if not segment:
            return self
        partition, name = segment[0]
        part = (await self.parts(partition)).get(name)
        return await part.within(segment[1:]) if part else None

    async def parts(self, partition: Partition) -> dict[str, "View"]:
        """A view of each part that holds rows, in natural order of their names. A part in which no
        row reaches the horizon is only among those of ``everyone``."""
        return dict(await _parts(self, partition))

    async def _list_parts(self, partition: Partition) -> dict[str, "View"]:
        most = self.options.most_periods if partition.of_time else self.options.max_groups
        listing = ListParts(partition, most)
        # The first reading lists the periods with no limit, since nothing may ask for them.
        unchecked = ListParts(partition) if partition.of_time else listing
        names = listing.merge([await self.everyone.run(unchecked)])
        parts = {name: self.part(partition, name) for name in sorted(names, key=natural_order)}
        if not self.censored:
            return parts
        endings = zip(parts, await gather_all(e.endings() for e in parts.values()), strict=True)
        return {name: parts[name] for name, each in endings if not each.unreached}

    async def totals(self) -> ClassTotals:
        if (found := self.kept.get(ClassTotals)) is None:
            found = self.kept[ClassTotals] = await self.run(SumClassTotals())
        return found

    async def absent_class(self) -> str | None:
        """Why a measure that needs both classes is undefined, or None if both are here."""
        totals = await self.totals()
        if totals.events.rows and totals.nonevents.rows:
            return None
        present, absent = (
            ("events", "non-events") if totals.events.rows else ("non-events", "events")
        )
        label = self.dataset.label_spelling(event=bool(totals.events.rows))
        reason = f"there are no {absent}: all {totals.rows:,} are {present} (label {label})"
        if self.options.horizon:
            reason = f"there are no {absent} by the horizon among those with a known outcome"
        counts = self.dataset.intake.counts
        weightless = counts["weightless_events"]
        if totals.events.rows:
            weightless = counts["weightless"] - weightless
        if weightless and not self.segment:
            kind = "negative" if totals.events.rows else "positive"
            reason += f", and {weightless:,} {kind} rows have total weight 0"
        return reason

    async def tally(self, score: str) -> Tally:
        """The tally that ranks exactly, in memory that grows only with the events."""
        return await self.once(("tally", score), lambda: self._ranking_tally(score))

    async def full_tally(self, score: str) -> Tally:
        """A cell for every distinct score: as large as the data."""
        return await self.run_unshared(TallyEveryScore(score, self.options.max_items))

    async def tally_at(self, score: str, cuts: Cuts) -> Tally:
        """A tally whose cells are divided on both sides of each cut."""
        return await self.once((score, cuts), lambda: self._count(score, cuts))

    async def cell_sums(
        self, tally: Tally, quantity: Literal["value", "unverified", "audited", "probability"]
    ) -> Floats:
        """Σw times a quantity, shaped like ``tally.sum_w``."""
        sums = await self.run(SumInCells(tally.score, tally.starts, quantity))
        return sums.dense().reshape(2, -1)

    async def _ranking_tally(self, score: str) -> Tally:
        listing = ListScores(score, self.options.max_items, self.options.round_digits)
        scores = (await self.run(listing)).values
        apart: Literal["events", "nonevents", "none"] = "events"
        if scores is None:
            scores, apart = (await self.run(replace(listing, of_events=False))).values, "nonevents"
        assert scores is not None
        tally = await self._count(score, Cuts(scores), with_highest=True)
        return replace(tally, apart="none" if self.options.round_digits else apart)

    async def _count(self, score: str, cuts: Cuts, *, with_highest: bool = False) -> Tally:
        counting = CountCells(score, cuts, with_highest)
        return counting.tally(await self.run_unshared(counting), self.unit)

    def once(self, key: Hashable, start: Callable[[], Plan[T]]) -> Plan[T]:
        """Keep a plan's result for these rows, under any options."""
        return self.dataset.planner.once(
            (self.segment, (Censoring, key) if self.censored else key), start
        )


_parts = shared(View._list_parts)


@lru_cache(1 << 14)
def natural_order(name: str) -> tuple[list[tuple[int, str]], str]:
    """Sort "desk 2" before "desk 10"."""
    pieces = re.split(r"([0-9]+)", name)
    digits = [piece.lstrip("0") for piece in pieces]
    return [
        (len(digits[i]), digits[i]) if i % 2 else (0, each) for i, each in enumerate(pieces)
    ], name
