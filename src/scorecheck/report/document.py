"""The report as words, tables and charts, before it is laid out for a terminal or a page.

All text here is plain text. Whoever lays it out escapes it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

_GAP = "..."


@dataclass(frozen=True)
class Paragraph:
    text: str
    detail: bool = False  # shown on the page, left out of the terminal


@dataclass(frozen=True)
class Table:
    """Cells are already worded. The first ``text_columns`` align left, and the others right.

    ``urgency`` has a number for each row. Where a table must be cut, the rows with the least stay,
    and ``urgent`` says which those are. Without it the first rows stay.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1
    detail: bool = False
    urgency: Sequence[float] = ()
    urgent: str = "the first"
    as_prose: str = ""  # if given, a terminal prints these words and then the cells, as a paragraph

    def cut(self, most: int) -> "Table":
        """At most so many rows, with a mark at each gap and a note that says what was kept."""
        if sum(row[0] != _GAP for row in self.rows) <= most:
            return self
        every = range(len(self.rows))
        kept = set(sorted(every, key=(self.urgency or every).__getitem__)[:most])
        gap = [_GAP, *[""] * (len(self.header) - 1)]
        rows = [self.rows[i] if i in kept else gap for i in every if {i, i - 1} & kept or not i]
        said = (
            f"Of {len(self.rows):,} rows, {most} are shown: {self.urgent}. The JSON and the CSV "
            "tables hold them all."
        )
        return replace(self, rows=rows, note=f"{said} {self.note}".strip(), urgency=())


@dataclass(frozen=True)
class Chart:
    """Names a question's chart, so that a terminal report never loads Matplotlib.

    ``"ranking.roc"`` is ``roc(ax, summary, scores)`` in ``report/ranking/charts.py``.
    """

    drawing: str
    title: str
    caption: str
    scores: Sequence[str]
    wide: bool = False


Block: TypeAlias = Paragraph | Table | Chart


@dataclass(frozen=True)
class Section:
    """``answers`` are the plain sentences under ``question``.

    A section that has answers gets one line on the first screen: its ``headline`` or, without one,
    its answers about the advised score. So give None for a question that nobody asked.
    """

    title: str
    blocks: Sequence[Block]
    question: str = ""
    answers: Sequence[str] = ()
    headline: str = ""
