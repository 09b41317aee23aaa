"""Each class of a dataset as a two-class dataset, whose passes join the others' in one reading."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from scorecheck.core.values import Label
from scorecheck.engine.dataset import Dataset
from scorecheck.engine.planner import Plan, Planner
from scorecheck.reduce.checking import Intake
from scorecheck.reduce.classes import OneClass, share_a_label
from scorecheck.reduce.labels import Sighting
from scorecheck.reduce.layout import Layout
from scorecheck.reduce.partitions import Partition, Segment
from scorecheck.reduce.scan import Job
from scorecheck.reduce.shuffle import KeyCounts

T = TypeVar("T")

_REST = "\x1fthe rest"


class ClassDataset(Dataset):
    """Making one reads nothing. All classes have the same rows."""

    def __init__(self, whole: Dataset, own: OneClass) -> None:
        vars(self).update(vars(whole))
        self.whole, self.own = whole, own
        self.planner = _Branch(whole.planner, ((own, own.name),))
        self.axes = {name: whole.axes[column] for name, column in own.scores}
        self.layout = whole.layout.of_class(own)
        self.intake = _intake(whole, own)
        if whole.layout.options.others == "drop":
            self.layout = replace(self.layout, nonevent=_REST)

    @property
    def as_read(self) -> tuple[Layout, Segment]:
        return self.whole.layout, ((self.own, self.own.name),)

    @property
    def _keys(self) -> KeyCounts:
        return self.whole._keys

    def expect_in_turn(self, within: Segment, partition: Partition) -> None:
        self.whole.expect_in_turn((*self.as_read[1], *within), partition)

    def with_groups(self, column: str) -> "ClassDataset":
        return ClassDataset(self.whole.with_groups(column), self.own)

    def __reduce__(self) -> tuple[Any, ...]:
        return ClassDataset, (self.whole, self.own)


def _intake(whole: Dataset, own: OneClass) -> Intake:
    counts = Counter(whole.intake.counts)
    for name in ("events", "dropped_events", "weightless_events"):
        counts[name] = counts[name + own.key]
    if not share_a_label(whole.layout.classes):
        return replace(whole.intake, labels=whole.intake.of_columns[own.column], counts=counts)
    labels: dict[Label, Sighting] = {
        own.label: Sighting(counts["events"], "", own.name),
        _REST: Sighting(counts["read"] - counts["events"], "", f"not {own.name}"),
    }
    labels |= whole.intake.labels if whole.layout.options.others == "drop" else {}
    return replace(whole.intake, labels=labels, counts=counts)


class _Branch(Planner):
    """Its passes see the rows through a segment, and its results are kept apart."""

    def __init__(self, trunk: Planner, segment: Segment) -> None:
        self._trunk, self._segment = trunk, segment

    async def run_pass(self, job: Job) -> Any:
        return await self._trunk.run_pass(((*self._segment, *job[0]), job[1]))

    async def once(self, key: Hashable, start: Callable[[], Plan[T]]) -> T:
        return await self._trunk.once(self._own(key), start)

    def known(self, key: Hashable) -> Any:
        return self._trunk.known(self._own(key))

    def answer(self, plan: Plan[T], *, forget: bool = False) -> T:
        return self._trunk.answer(plan, forget=forget)

    def _own(self, key: Hashable) -> Hashable:
        """What concerns all of the class's rows is kept as the trunk keeps a segment's."""
        if isinstance(key, tuple) and len(key) == 2 and isinstance(key[0], tuple):
            return (*self._segment, *key[0]), key[1]
        return self._segment, (_Branch, key)
