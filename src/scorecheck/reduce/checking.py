"""Turn a batch into checked rows, and keep a record of what was wrong or left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.core.values import Label, counterparts
from scorecheck.errors import InputError, spell_option
from scorecheck.reduce import labels
from scorecheck.reduce.axis import reverse
from scorecheck.reduce.batch import CURRENT, Batch, Column, Field
from scorecheck.reduce.censoring import HAD_EVENT, at_horizon, in_horizons_unit
from scorecheck.reduce.classes import marks, share_a_label
from scorecheck.reduce.keys import Coded, group_codes, identities
from scorecheck.reduce.labels import Sighting, merge_sightings
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.ranges import in_ranges
from scorecheck.reduce.rows import Rows
from scorecheck.reduce.twin_codes import Numeral, check_twins, numerals_in
from scorecheck.reduce.zones import Zones, check_comparable, named_times


@dataclass(frozen=True)
class Intake:
    """What checking found. Faults that need a count of all rows are judged after the scan."""

    labels: Mapping[Label, Sighting]
    missing: Mapping[Label, Sighting]  # by column
    counts: Counter[str]  # read; events; dropped and weightless, each also with _events
    dtypes: frozenset[tuple[str, np.dtype[Any]]]
    # Classes that share a column leave in ``labels`` those that none names. Others have their own.
    of_columns: Mapping[str, Mapping[Label, Sighting]]
    zones: Zones
    numerals: frozenset[Numeral]  # among the labels and the groups

    @staticmethod
    def merge(parts: Sequence["Intake"]) -> "Intake":
        return Intake(
            merge_sightings(part.labels for part in parts),
            merge_sightings(part.missing for part in parts),
            sum((part.counts for part in parts), Counter()),
            frozenset().union(*(part.dtypes for part in parts)),
            {
                name: merge_sightings(part.of_columns[name] for part in parts)
                for name in parts[0].of_columns
            },
            frozenset().union(*(part.zones for part in parts)),
            frozenset().union(*(part.numerals for part in parts)),
        )


class CheckedBatch:
    """One batch under a layout: its usable ``rows``, and on request its ``intake``."""

    def __init__(self, batch: Batch, layout: Layout) -> None:
        self.batch, self.layout, options = batch, layout, layout.options
        self.absent = {
            field: absent_in(column)
            for field, column in batch.columns.items()
            if field.kind != "feature"
        }
        self.unlabeled = _any([self.absent[field] for field in layout.labels])
        marked = partial(labels.mark, batch.columns[layout.label_field])
        self.members = {
            each: _without(
                labels.mark(batch.columns[each.field], each.label), self.absent[each.field]
            )
            for each in layout.classes
        }
        self.event = (
            reduce(np.logical_or, self.members.values())
            if self.members
            else _without(marked(labels.event_label(options.positive)), self.unlabeled)
        )
        self.competing = _any(list(map(marked, layout.competing)))
        self.third = None  # the rows that are left out for a third label
        if layout.nonevent is not None:
            expected = _any([self.unlabeled, self.competing])
            self.third = _without(~(self.event | marked(layout.nonevent)), expected)
        elif self.members and options.others == "drop":
            self.third = _without(~self.event, self.unlabeled)
        self.amounts = {name: self._amounts(name) for name in ("weight", "count", "value")}
        sizes = (self.amounts["weight"], self.amounts["count"])
        self.repeated = self._other_repeats()
        zeros = [_without(each == 0, self.repeated) for each in sizes if each is not None]
        self.weightless = _any(zeros)
        lacking = [self.absent[field] for field in layout.required]
        if options.unlabeled != "negative":
            lacking.append(self.unlabeled)
        self.left_out = _any([*lacking, self.weightless, self.third, self.repeated])

    def rows(self) -> Rows | None:
        """The usable rows, or None if there are none."""
        if len(self.event) == 0 or (self.left_out is not None and self.left_out.all()):
            return None
        layout, options = self.layout, self.layout.options
        kept = None if self.left_out is None else np.flatnonzero(~self.left_out)
        place = self.batch.place

        def keep(values: Any) -> Any:
            return values if kept is None or values is None else values[kept]

        def column(field: Field) -> Column:
            whole = self.batch.columns[field]
            return Column(keep(whole.values), texts=whole.texts)

        cluster, time = layout.field("cluster"), layout.field("time")
        groups = {
            name: self._grouped(name, column(layout.group_field(name))) for name in layout.dividers
        }
        ordered = layout.grade_columns if options.grade_order else ()
        numbers = {name: self._numbered(name, groups[name], kept) for name in ordered}
        follow_up, ending = map(keep, self._at_horizon())
        return Rows(
            event=keep(self.event) if ending is None else ending == HAD_EVENT,
            scores={
                name: numbers[name]
                if name in numbers
                else self._inner(name, column(layout.score_field(name)))
                for name in layout.scores
            }
            | {e.key: keep(marks(own, self.absent[e.field])) for e, own in self.members.items()},
            groups=groups,
            count=keep(self.amounts["count"]),
            weight=keep(self._weights()),
            cluster=identities(column(cluster)) if cluster else None,
            time=column(time).values if time else None,
            value=keep(self.amounts["value"]),
            unverified=keep(self._unverified()),
            closed=keep(self._closing_times()),
            audited=keep(self._audited()),
            scale=options.scale,
            unit=layout.unit,
            place=lambda row, score: place(row, layout.score_field(score)),
            case=identities(column(case)) if (case := layout.field("case")) else None,
            origin=kept,
            follow_up=follow_up,
            ending=ending,
            current=column(CURRENT).values if options.current else None,
            extras={field: self.batch.columns[field] for field in layout.extras},
        )

    def intake(self) -> Intake:
        layout, place = self.layout, self.batch.place
        missing: dict[Label, Sighting] = {}
        unwanted = _any([self.weightless, self.third, self.repeated])
        for field in (*layout.labels, *layout.required):
            absent = self.absent[field]
            if absent is not None and (absent := _without(absent, unwanted)).any():
                missing[field.name] = Sighting(
                    int(absent.sum()), place(int(absent.argmax()), field)
                )
        counts = Counter(read=len(self.event), events=int(np.count_nonzero(self.event)))
        dropped = None if self.left_out is None else _without(self.left_out, unwanted)
        for name, mask in (("dropped", dropped), ("weightless", self.weightless)):
            if mask is not None:
                counts.update(
                    {name: int(mask.sum()), f"{name}_events": int(self.event[mask].sum())}
                )
        for each, own in self.members.items():
            counts["events" + each.key] = int(np.count_nonzero(own))
            for name, mask in (("dropped_events", dropped), ("weightless_events", self.weightless)):
                counts[name + each.key] = 0 if mask is None else int(own[mask].sum())
        if dropped is not None and self.unlabeled is not None:
            counts["dropped_unlabeled"] = int((dropped & self.unlabeled).sum())
        found, of_columns = {}, {}
        if self.members and not share_a_label(layout.classes):
            of_columns = {e.name: self._sighted(e, self.absent[e]) for e in layout.labels}
        else:
            named = self.event if self.members else None
            found = self._sighted(layout.label_field, _any([self.unlabeled, named]))
        dtypes = frozenset(
            (name, self.batch.columns[field].values.dtype)
            for name in layout.scores
            if any_present(self.absent[field := layout.score_field(name)], len(self.event))
            and not layout.is_rating(name)
        )
        columns = self.batch.columns.items()
        zones = frozenset((repr(field.name), zone) for field, e in columns for zone in e.zones)
        named_parts = (*layout.labels, *map(layout.group_field, layout.dividers))
        numerals = frozenset(n for e in named_parts for n in numerals_in(e, self.batch.columns[e]))
        return Intake(found, missing, counts, dtypes, of_columns, zones, numerals)

    def _sighted(self, field: Field, skipped: Bools | None) -> dict[Label, Sighting]:
        column = self.batch.columns[field]
        return labels.sight_labels(column, skipped, lambda row: self.batch.place(row, field))

    def _other_repeats(self) -> Bools | None:
        if (kept := self.layout.only_repeat) is None:
            return None
        field = Field(str(self.layout.options.repeat), "key")
        coded = group_codes(self.batch.columns[field])
        others = np.array([*(each != kept for each in coded.names), False])
        return _without(others.take(coded.codes, mode="clip"), self.absent[field])

    def _inner(self, name: str, column: Column) -> Array:
        scores = column.values.view(np.uint8) if column.values.dtype.kind == "b" else column.values
        return reverse(scores) if self.layout.is_reversed(name) else scores

    def _grouped(self, name: str, column: Column) -> Coded:
        edges = self.layout.options.edges.get(name)
        if edges:
            return in_ranges(column.values, edges)
        coded, order = group_codes(column), self.layout.options.grade_order
        if column.texts is None and name in self.layout.grade_columns:  # 0.50 names the number 0.5
            named = counterparts(coded.names, order)
            return Coded(coded.codes, [named.get(each, each) for each in coded.names])
        return coded

    def _numbered(self, name: str, grades: Coded, kept: Ints | None) -> Ints:
        """Each row's place in the order of grades, from 1."""
        options = self.layout.options
        places = {grade: place for place, grade in enumerate(options.grade_order, 1)}
        numbers = np.array([places.get(each, 0) for each in grades.names]).take(grades.codes)
        if not numbers.all():
            row = int(numbers.argmin())
            where = self.batch.place(row if kept is None else int(kept[row]), Field(name, "key"))
            advice = f" If another column holds the grades, name it in {spell_option('grade')}."
            grade = grades.names[grades.codes[row]]
            raise InputError(
                f"{name!r} holds {grade!r} at {where}, which is not in "
                f"{spell_option('grade_order', ','.join(options.grade_order))}. Correct the order "
                f"or add the grade to it, or leave such rows out with "
                f"{spell_option('where')}.{advice * (options.grade is None)}"
            )
        return numbers

    def _amounts(self, option: str) -> Floats | None:
        """A column of weights, counts or values as float64, NaN where missing."""
        field = self.layout.field(option)
        if field is None:
            return None
        amounts = self.batch.columns[field].values.astype(np.float64, copy=False)
        if (absent := self.absent[field]) is not None:
            amounts = np.where(absent, np.nan, amounts)
        rule = f"a {option.replace('_', '-')} must be finite and not negative"
        self._refuse(field, (amounts < 0) | np.isinf(amounts), rule)
        if option == "count":
            advice = f"a count must be whole; for sampling weights use {spell_option('weight')}"
            self._refuse(field, np.floor(amounts) < amounts, advice)
        return amounts

    def _refuse(self, field: Field, bad: Bools, rule: str) -> None:
        if bad.any():
            row, column = int(bad.argmax()), self.batch.columns[field]
            value = (
                column.values[row]
                if column.texts is None
                else repr(column.texts[column.values[row]])
            )
            raise InputError(
                f"{field.name!r} holds {value} at {self.batch.place(row, field)}, but {rule}."
            )

    def _weights(self) -> Floats | None:
        weight, factor = self.amounts["weight"], self.layout.nonevent_factor
        if factor is None:
            return weight
        factors = np.where(self.event, 1.0, factor)
        return factors if weight is None else factors * weight

    def _at_horizon(self) -> tuple[Array | None, Array | None]:
        field, horizon = self.layout.field("follow_up"), self.layout.options.horizon_length
        if field is None or horizon is None:
            return None, None
        self._amounts("follow_up")
        competing = np.zeros_like(self.event) if self.competing is None else self.competing
        times = in_horizons_unit(self.batch.columns[field].values, field.name, self.layout.options)
        return at_horizon(times, horizon, self.event, competing)

    def _unverified(self) -> Bools | None:
        if self.layout.options.unlabeled != "negative":
            return None
        return np.zeros_like(self.event) if self.unlabeled is None else self.unlabeled

    def _closing_times(self) -> Array | None:
        field = self.layout.field("closed")
        if field is None:
            return None
        times, absent = self.batch.columns[field].values, self.absent[field]
        return times if absent is None else np.where(absent, np.datetime64("NaT", "us"), times)

    def _audited(self) -> Bools | None:
        field = self.layout.field("audit")
        if field is None:
            return None
        marked = partial(labels.mark, self.batch.columns[field])
        audited, absent = marked(1) | marked("yes"), self.absent[field]
        other = ~(audited | marked(0) | marked("no"))
        self._refuse(field, _without(other, absent), "an audit mark must be 1, 0 or empty")
        return _without(audited, absent)


def check_intake(intake: Intake, layout: Layout, scores_are_binary: bool) -> None:
    """Refuse the data for any fault that the whole scan has found."""
    options, read = layout.options, intake.counts["read"]
    check_twins(intake.numerals)
    labels.check_competing(layout.label, intake.labels, options, layout.familiar)
    if not layout.classes:
        labels.check_labels(
            layout.label, intake.labels, options, intake.counts["events"], scores_are_binary
        )
    for each in layout.classes if intake.of_columns else ():
        own, events = intake.of_columns[each.column], intake.counts["events" + each.key]
        labels.check_labels(each.column, own, options, events, scores_are_binary)
    check_comparable(intake.zones | named_times(options), options)
    of_labels = [each.name for each in layout.labels]
    for name, seen in intake.missing.items():
        found = (
            f"{name!r} has {seen.rows:,} missing (empty or NaN) of {read:,}, first at {seen.first}."
        )
        if name in of_labels and options.unlabeled == "error" and options.horizon:
            raise InputError(
                f"{found} Give a row that has had no event yet the label of a non-event, or leave "
                f"it out with {spell_option('unlabeled', 'drop')}."
            )
        if name in of_labels and options.unlabeled == "error":
            raise InputError(
                f"{found} Say what a row without a label means: "
                f"{spell_option('unlabeled', 'drop')} leaves it out, and "
                f"{spell_option('unlabeled', 'negative')} counts it as an unverified non-event. "
                "If its outcome is still to come, label it as a non-event and give "
                f"{spell_option('follow_up')} and {spell_option('horizon')}."
            )
        if name not in of_labels and options.missing == "error":
            raise InputError(
                f"{found} Fill them in, or leave such rows out with "
                f"{spell_option('missing', 'drop')}."
            )
    for name in layout.scores:
        if len(dtypes := sorted(str(dtype) for each, dtype in intake.dtypes if each == name)) > 1:
            raise InputError(
                f"{name!r} is stored as {' and as '.join(dtypes)} in different parts of the data, "
                "which cannot be ranked together exactly. Store it as one type."
            )


def absent_in(column: Column) -> Bools | None:
    values, kind = column.values, column.values.dtype.kind
    return _any([column.missing, np.isnan(values) if kind in "fMm" else None])


def _any(masks: Sequence[Bools | None]) -> Bools | None:
    """The union of the masks, or None if it is empty."""
    given = [mask for mask in masks if mask is not None and mask.any()]
    return reduce(np.logical_or, given) if given else None


def _without(mask: Bools, other: Bools | None) -> Bools:
    return mask if other is None else mask & ~other


def any_present(absent: Bools | None, rows: int) -> bool:
    return rows > 0 and (absent is None or not absent.all())
