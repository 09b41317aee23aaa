"""A source that has been checked, and is read again for each round of passes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from scorecheck.engine.buckets import CHANGED, shuffle_rows
from scorecheck.engine.cases import disagreeing
from scorecheck.engine.held_groups import HeldGroups
from scorecheck.engine.opening import (
    any_censored,
    axis_of,
    need_a_probability,
    only_0_and_1,
    opening_passes,
    weighed,
)
from scorecheck.engine.planner import Planner
from scorecheck.engine.repeats import check_folds
from scorecheck.engine.scans import packed, scan_joined
from scorecheck.errors import InputError, spell_option
from scorecheck.reduce.batch import Field, Selected, Source
from scorecheck.reduce.cases import CaseShuffle, FindDisagreement, as_weighed
from scorecheck.reduce.checking import check_intake
from scorecheck.reduce.held import hold
from scorecheck.reduce.labels import event_label
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.partitions import (
    ByColumn,
    ListParts,
    Partition,
    Segment,
)
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.scan import Job, Scan, Scanned
from scorecheck.reduce.shuffle import Buckets, CountKeys, Held, KeyCounts, Shuffle
from scorecheck.reduce.third_labels import find_nonevent
from scorecheck.reduce.totals import ClassTotals, SumClassTotals
from scorecheck.reduce.zones import check_zone_is_used

# A table lists up to this many clusters. Past it, rows are shuffled and only the largest listed.
MOST_LISTED = 5000
FEWEST_TO_JOIN = 300_000  # rows; with fewer, joining passes costs more than it saves
_FEW_ROWS = 500_000
_SHARE_FOR_RESULTS = 0.75  # of the memory limit; batches and shuffled rows have the rest


class Dataset:
    """Making one reads the data once, to refuse bad input and to learn what later passes need.

    Of a repeated cross-validation it holds the first repeat, so that no figure can count a row
    twice. Only a segment that starts by naming one of ``repeats`` reaches the others.
    """

    def __init__(self, source: Source, layout: Layout, *, stacked: bool = False) -> None:
        self._asked = layout
        self._open: Callable[[Sequence[Field]], Source] | None = None
        self._regrouped: dict[str, Dataset] = {}
        self._held: dict[str, HeldGroups] = {}  # by the key of the shuffle
        self.stack: Dataset | None = None
        self.repeats: list[str] = []
        if layout.options.repeat is not None and not stacked:
            self.stack = Dataset(source, layout, stacked=True)
            self.repeats = self.stack._names_in(layout.options.repeat)
            layout = replace(self._asked, nonevent=self.stack.layout.nonevent)
            layout = replace(layout, only_repeat=self.repeats[0])
        elif layout.options.others == "drop" and not layout.classes:
            layout = replace(layout, nonevent=find_nonevent(source, layout))
        self.source = source
        self.layout: Layout = layout
        self.planner = Planner(self._read_repeats if self.stack else self._read)
        # Once glibc has freed a block this large, it keeps each batch's arrays for the next batch,
        # and does not ask the system for fresh pages every time. The block is never touched.
        np.empty(31 << 20, np.uint8)
        jobs: list[Job] = [((), each) for each in opening_passes(layout)]
        for own in layout.classes:
            passes = opening_passes(layout.of_class(own))
            jobs += [(((own, own.name),), e) for e in passes if not isinstance(e, CountKeys)]
        if layout.options.case:  # what is known of the rows' scores says nothing of the cases'
            jobs = [jobs[0], *(job for job in jobs if isinstance(job[1], ListParts | CountKeys))]
        scan = Scan(layout, jobs, first=True)
        scanned = source.fold(scan, scan.merge)
        assert scanned.intake is not None
        self.intake, self.fingerprint = scanned.intake, scanned.fingerprint
        totals: ClassTotals | None = scanned.results.get(0)
        check_intake(self.intake, layout, totals is not None and only_0_and_1(totals))
        if totals is None:
            counts = self.intake.counts
            raise InputError(
                f"There are no rows to judge: of {counts['read']:,} read, {counts['dropped']:,} "
                f"lack a value and {counts['weightless']:,} have a weight or count of 0."
            )
        self.axes = {name: axis_of(layout, totals, name) for name in layout.scores}
        for position, job in list(enumerate(jobs))[1:]:
            self.planner.remember(job, scanned.results[position])
        self._shuffled: dict[str, tuple[Shuffle, Buckets]] = {}
        self.rows = totals.rows
        self.has_few_rows = self.intake.counts["read"] <= _FEW_ROWS
        self.planner.rests_collector = self.has_few_rows
        if layout.options.case:
            totals = self._count_cases()
            for name, axis in self.axes.items():
                of_cases = axis_of(layout, totals, name)  # unless the rows are no probability
                self.axes[name] = (
                    axis if axis.not_probability and not of_cases.not_probability else of_cases
                )
        self.layout = weighed(layout, totals)
        if not layout.options.prevalence:
            self.planner.remember(((), SumClassTotals()), totals)
        self.censored = any_censored(self.planner, layout.options)
        if stack := self.stack:
            stack.layout = replace(self.layout, only_repeat=None)
            self.axes = stack.axes
        if layout.options.default_correlation is not None:
            need_a_probability("default_correlation", self.axes)
        if layout.options.fold is not None and not stacked:
            check_folds(self._names_in(layout.options.fold), layout.options)

    @classmethod
    def opened(cls, open_source: Callable[[Sequence[Field]], Source], layout: Layout) -> "Dataset":
        """One that can open its source again, for other columns."""
        dataset = cls(open_source(layout.fields), layout)
        dataset._open = open_source
        return dataset

    def with_groups(self, column: str) -> "Dataset":
        """The same rows, read again with one more column to group by."""
        if self._open is None:
            raise InputError(
                f"A copy of an evaluation holds only the columns in use. Give {column!r} to "
                f"evaluate in {spell_option('by')}."
            )
        if column not in self._regrouped:
            options = self._asked.options
            options = replace(options, by=(*options.by, column), cross=False, baseline_group=())
            layout = replace(self._asked, options=options)
            try:
                self._check_same_rows(source := self._open(layout.fields))
            except InputError as error:  # such as from bare arrays, or a stream that is used up
                raise InputError(
                    f"The data could not be read again with {column!r}. {error} Or give the "
                    "groups to evaluate, in by=."
                ) from error
            self._regrouped[column] = Dataset(source, layout)
        return self._regrouped[column]

    def expect_in_turn(self, within: Segment, partition: Partition) -> None:
        """These parts may be read one by one. They are held, in place of any others, if they fit in
        a quarter of the memory limit."""
        self._held.clear()
        if self._gigabytes <= self.layout.options.memory_limit / 4:
            self._held[self._key_for(SumClassTotals())] = HeldGroups(within, partition)

    @property
    def _gigabytes(self) -> float:
        return 8e-9 * self.intake.counts["read"] * len(self.layout.fields)

    def _check_same_rows(self, source: Source) -> None:
        scan = Scan(self.layout, [])
        if source.fold(scan, scan.merge).fingerprint != self.fingerprint:
            raise InputError("The rows changed after they were evaluated; evaluate them again.")

    def check_time_zone(self) -> None:
        """Not asked of a reference, which may hold none of the times that the zone is for."""
        compared = self.source.zones if isinstance(self.source, Selected) else frozenset()
        check_zone_is_used(self.intake.zones | compared, self.layout.options)

    def _names_in(self, column: str) -> list[str]:
        listing = ListParts(ByColumn(column), self.layout.options.max_groups)
        return sorted(self.planner.known(((), listing)), key=lambda name: (len(name), name))

    @cached_property
    def most_listed(self) -> int:
        """The most clusters that a table lists one by one."""
        return MOST_LISTED if self.shuffles else min(MOST_LISTED, 2 * self._keys.fewest_keys + 8)

    @cached_property
    def shuffles(self) -> bool:
        """Whether the clusters are so many that each one's rows are brought together."""
        return bool(self.layout.options.cluster) and self._keys.fewest_keys > 0.9 * MOST_LISTED

    @property
    def as_read(self) -> tuple[Layout, Segment]:
        """What turns a batch of the source into these rows."""
        return self.layout, ()

    @property
    def _keys(self) -> KeyCounts:
        counts: KeyCounts = (self.stack or self).planner.known(((), CountKeys("cluster")))
        return counts

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy takes its rows along, since a file, a query or a session may not outlive this."""
        options, rows = self.layout.options, self.intake.counts["read"]
        if (size := self._gigabytes) > options.memory_limit / 2:
            raise InputError(
                f"A copy of this evaluation would hold its rows, about {size:.2g} GB. Copy what "
                f"to_dict() gives, or raise {spell_option('memory_limit')} to {2.1 * size:.2g}."
            )
        held = hold(self.source, rows, options.thread_count)
        self._check_same_rows(held)
        return Dataset, (held, self._asked)

    def label_spelling(self, *, event: bool) -> str:
        """A class's label as the data spells it."""
        wanted = event_label(self.layout.options.positive)
        if not event and self.layout.nonevent is not None:
            return self.intake.labels[self.layout.nonevent].spelling
        seen = (each for key, each in self.intake.labels.items() if (key == wanted) == event)
        return next((each.spelling for each in seen), str(wanted) if event else "empty")

    def _read_repeats(self, jobs: Sequence[Job]) -> list[Any]:
        assert self.stack is not None
        partition = ByColumn(str(self.layout.options.repeat))
        named = [any(each == partition for each, _ in segment) for segment, _ in jobs]
        results = {}
        for side, dataset in ((False, self), (True, self.stack)):
            own = [job for job, each in zip(jobs, named, strict=True) if each == side]
            results[side] = iter(dataset._read(own))
        return [next(results[each]) for each in named]

    def _read(self, jobs: Sequence[Job]) -> list[Any]:
        if self.intake.counts["read"] < FEWEST_TO_JOIN:
            return self._scan(jobs)
        return scan_joined(jobs, self._scan)

    def _scan(self, jobs: Sequence[Job]) -> list[Any]:
        results: list[Any] = [None] * len(jobs)
        keys = [self._key_for(each) for _, each in jobs]
        limit, read = self.layout.options.max_items * _SHARE_FOR_RESULTS, self.intake.counts["read"]
        for key in sorted(set(keys)):
            chosen = [position for position, each in enumerate(keys) if each == key]
            for positions in packed(jobs, chosen, limit, read, self.planner):
                scanned = self._fold([jobs[position] for position in positions], key)
                for index, position in enumerate(positions):
                    results[position] = scanned.results[index]
        return results

    def _key_for(self, work: Pass[Any]) -> str:
        """The key by which a pass's rows are shuffled; empty if it reads the source."""
        options = self.layout.options
        if not options.case:
            return "cluster" if self.shuffles and not work.in_order else ""
        if work.before_cases:
            return ""
        return "cluster" if self.shuffles and options.cluster != options.case else "case"

    def _fold(self, jobs: Sequence[Job], key: str) -> Scanned:
        scan, held = Scan(self.layout, jobs), self._held.get(key)
        if held and (scanned := held.serve(scan, partial(self._fold, key=key))):
            return scanned
        if key:
            shuffle, buckets = self._shuffle(key)
            scanned = buckets.fold(partial(_scan_bucket, scan, shuffle), scan.merge)
        else:
            scanned = self.source.fold(scan, scan.merge)
        if scanned.fingerprint != self.fingerprint:
            self._shuffled.clear()
            raise InputError(CHANGED)
        return scanned

    def _count_cases(self) -> ClassTotals:
        """Also refuses cases whose rows disagree."""
        checking = FindDisagreement(self.layout.options.case_period)
        results = self._fold([((), SumClassTotals()), ((), checking)], "case").results
        if self._key_for(checking) != "case":
            self._shuffled.clear()
        if results[1]:
            raise disagreeing(results[1], self.source, self.layout)
        totals: ClassTotals = results[0]
        return totals

    def _shuffle(self, key: str) -> tuple[Shuffle, Buckets]:
        if key not in self._shuffled:
            options, known = self.layout.options, self.planner.known
            groups = {name: self._names_in(name) for name in self.layout.dividers}
            if options.case:
                of_clusters = self.shuffles and getattr(options, key) == options.cluster
                shuffle: Shuffle = CaseShuffle(
                    self.layout, key, known(((), CountKeys(key))), groups, of_clusters=of_clusters
                )
            else:
                shuffle = Shuffle(self.layout, key, self._keys, groups)
            self._shuffled[key] = shuffle, shuffle_rows(self.source, shuffle, options)
        return self._shuffled[key]


def _scan_bucket(scan: Scan, shuffle: Shuffle, bucket: int, settled: Held) -> Scanned:
    rows, checksum = shuffle.rows(bucket, settled)
    return scan.of_shuffled(rows if rows.case is None else as_weighed(rows, scan.layout), checksum)
