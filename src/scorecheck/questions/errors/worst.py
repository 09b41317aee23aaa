"""The events with the lowest scores that were missed, and the false alarms with the highest."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scorecheck.core.arrays import Ints
from scorecheck.core.values import name_of
from scorecheck.engine.planner import gather_by
from scorecheck.engine.view import View
from scorecheck.questions.policies.flagging import flags_of
from scorecheck.questions.policies.followed import leading_policy
from scorecheck.questions.thresholds.flags import Flags
from scorecheck.reduce.axis import reverse
from scorecheck.reduce.batch import Field
from scorecheck.reduce.checking import absent_in
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

SHOWN = ("time", "value", "count")  # where they were given


class Wrong(NamedTuple):
    """The least is the worst, and ties go by the id, so row order never decides. A case has the
    identity of its id, and a row without an id has an empty one."""

    badness: Any
    id: Any
    score: Any
    shown: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class _ListWorst(Pass[list[Wrong]]):
    score: str
    flags: Flags
    of_events: bool
    id: str
    most: int

    in_order = True

    @property
    def size(self) -> int:
        return self.most

    def run(self, rows: Rows) -> list[Wrong]:
        chance = self.flags(rows)
        wrong = rows.event & (chance < 1) if self.of_events else ~rows.event & (chance > 0)
        if rows.unverified is not None:  # nobody knows that these are false
            wrong &= ~rows.unverified
        wrong &= self.flags.counted.take(self.flags.cells(rows))
        scores = rows.scores[self.score][index := np.flatnonzero(wrong)]
        badness = scores if self.of_events else reverse(scores)
        near = np.arange(len(index))
        if len(index) > self.most:
            near = near[badness <= np.partition(badness, self.most - 1)[self.most - 1]]
        shown = [
            each[index[near]].tolist() for n in SHOWN if (each := getattr(rows, n)) is not None
        ]
        ids = self._ids(rows, index[near])
        found = zip(badness[near].tolist(), ids, scores[near].tolist(), *shown, strict=True)
        return [Wrong(e[0], e[1], e[2], e[3:]) for e in heapq.nsmallest(self.most, found)]

    def merge(self, parts: Sequence[list[Wrong]]) -> list[Wrong]:
        return heapq.nsmallest(self.most, heapq.merge(*parts))

    def _ids(self, rows: Rows, index: Ints) -> list[Any]:
        if rows.case is not None:
            return list(rows.case[index].tolist())
        column = rows.take(index).extra(Field(self.id, "key"))
        if (absent := absent_in(column)) is None:
            absent = np.zeros(len(index), bool)
        write = name_of if column.texts is None else column.texts.__getitem__
        return ["" if gone else write(e) for e, gone in zip(column.values, absent, strict=True)]


async def worst(view: View, score: str, most: int) -> dict[str, list[Wrong]]:
    """Under the leading policy, if any. Censored rows have no outcome, and are in neither list."""
    if (under := await leading_policy(view, score)) is None:
        return {}
    flags, column = await flags_of(view, under.policy), str(view.options.id)
    kinds = {"miss": True, "false_alarm": False}.items()
    return await gather_by(
        {
            kind: view.run_unshared(_ListWorst(score, flags, each, column, most))
            for kind, each in kinds
        }
    )
