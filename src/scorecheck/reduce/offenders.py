"""The ids that have events. Like the tally, this grows with the events and not with the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.errors import InputError, spell_option
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows


class EventRows(NamedTuple):
    case: Ints
    time: Array
    cluster: Ints
    weight: Floats
    value: Floats


@dataclass(frozen=True)
class ListEvents(Pass[EventRows]):
    limit: int

    before_cases = True

    def run(self, rows: Rows) -> EventRows:
        events = rows.events
        assert events.case is not None
        assert events.time is not None
        cluster = events.case if events.cluster is None else events.cluster
        value = np.zeros(len(events)) if events.value is None else events.value
        return EventRows(
            events.case, events.time, cluster, events.weighed(np.ones(len(events))), value
        )

    def merge(self, parts: Sequence[EventRows]) -> EventRows:
        if sum(len(each.case) for each in parts) > self.limit:
            raise InputError(
                f"Following offenders in time lists their events, and the memory limit allows "
                f"{self.limit:,}. Raise {spell_option('memory_limit')}."
            )
        return EventRows(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Offenders:
    """``first`` has each one's first event, in order of ``ids``, and ``owner`` each event's
    place among them."""

    ids: Cuts
    first: EventRows
    events: EventRows
    owner: Ints

    @staticmethod
    def of(events: EventRows) -> "Offenders":
        order = np.lexsort(events[::-1])  # by every column, so that row order decides nothing
        events = EventRows._make(each[order] for each in events)
        ids, first, owner = np.unique(events.case, return_index=True, return_inverse=True)
        return Offenders(Cuts(ids), EventRows._make(each[first] for each in events), events, owner)


def rows_among(rows: Rows, ids: Cuts) -> tuple[Ints, Ints]:
    """The rows that have one of these ids, and its place among them."""
    assert rows.case is not None
    if not len(ids.values):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    cells = ids.locator.cells(rows.case)
    chosen = np.flatnonzero(cells & 1)
    return chosen, cells[chosen] >> 1
