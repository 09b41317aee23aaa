"""The report as words, tables and charts, before it is laid out for a terminal or a page.

All text here is plain text. Whoever lays it out escapes it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from scorecheck.core.answer import Answer, NextStep
from scorecheck.core.estimate import Ranged

Tone: TypeAlias = Literal["good", "doubtful", "bad"]

_GAP = "..."


class Toned(str):
    """A cell that holds a verdict or a light, which each layout sets apart from the rest."""

    tone: Tone

    def __new__(cls, text: str, tone: Tone = "doubtful") -> "Toned":
        cell = str.__new__(_TonedRange if isinstance(text, Ranged) else cls, text)
        vars(cell).update(getattr(text, "__dict__", {}), tone=tone)
        return cell


class _TonedRange(Toned, Ranged):
    """A value with its interval, which is also a verdict."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    detail: bool = False  # shown on the page, left out of the terminal
    score: str | None = None  # the one that it is about, if only one
    step: NextStep | None = None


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
    score: str | None = None  # the one that it is about, if only one
    qualified: bool = False  # whether its own words allow for unverified labels
    folded: bool = False  # a page shows only its title, until it is opened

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
    qualified: bool = False


Block: TypeAlias = Paragraph | Table | Chart


@dataclass(frozen=True)
class Section:
    """The evidence on one ``question``. Its ``answers`` may be one for each score.

    ``asked`` is false for evidence that no option asked for, which a page folds away.
    """

    title: str
    blocks: Sequence[Block]
    question: str = ""
    answers: Sequence[Answer] = ()
    asked: bool = True
