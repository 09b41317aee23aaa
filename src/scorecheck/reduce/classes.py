"""Several classes in one reading. The rows hold all their scores, and a mark for each class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorecheck.core.arrays import Array, Bools
from scorecheck.core.values import Label
from scorecheck.reduce.batch import Field
from scorecheck.reduce.censoring import COMPETED, HAD_EVENT
from scorecheck.reduce.keys import Coded
from scorecheck.reduce.partitions import Partition
from scorecheck.reduce.rows import Rows

# Marks travel among the scores, so a case takes the highest mark of its rows.
_UNVERIFIED, _MEMBER = 1, 2


@dataclass(frozen=True)
class OneClass(Partition):
    """The rows that hold ``label`` in ``column``. Its one part is all rows, as the two-class case
    sees them: this class is the event, and ``scores`` pairs each score's name with its column."""

    name: str
    column: str
    label: Label
    scores: tuple[tuple[str, str], ...]

    @property
    def field(self) -> Field:
        return Field(self.column, "label")

    @property
    def key(self) -> str:
        """Of its marks among the scores, and of its counts in the intake."""
        return f"\x1f{self.name}"

    def assign(self, rows: Rows) -> Coded:
        return Coded(np.zeros(len(rows), np.uint8), (self.name,))

    def divided(self, rows: Rows) -> dict[str, Rows]:
        return {self.name: self.seen(rows)}

    def holds(self, rows: Rows) -> Bools:
        return np.asarray((rows.scores[self.key] == _MEMBER) & rows.event)

    def seen(self, rows: Rows) -> Rows:
        event, ending = self.holds(rows), rows.ending
        if ending is not None:  # another class's event ends the risk of this one's
            ending = np.where((ending == HAD_EVENT) & ~event, np.uint8(COMPETED), ending)
        place, columns = rows.place, dict(self.scores)
        return replace(
            rows,
            event=event,
            scores={name: rows.scores[column] for name, column in self.scores},
            unverified=None if rows.unverified is None else rows.scores[self.key] == _UNVERIFIED,
            ending=ending,
            place=place and (lambda row, score: place(row, columns[score])),
        )


def marks(members: Bools, unlabeled: Bools | None) -> Array:
    marked = members.astype(np.uint8) * np.uint8(_MEMBER)
    return marked if unlabeled is None else np.where(unlabeled, np.uint8(_UNVERIFIED), marked)


def share_a_label(classes: Sequence[OneClass]) -> bool:
    """Otherwise each has a column of its own, and a row may be in several."""
    return len({each.column for each in classes}) == 1
