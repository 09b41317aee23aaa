"""Periods on an axis of days, so that time is drawn to scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecheck.core.arrays import Floats

_LABELS_ACROSS = 4.4


@dataclass(frozen=True)
class Timeline:
    """Each period's name, its first day and the day after its last, in days since 1970."""

    names: Sequence[str]
    starts: Floats
    ends: Floats

    @staticmethod
    def of(names: Sequence[str]) -> "Timeline":
        starts, ends = np.array([_span(each) for each in names], "datetime64[D]").astype(float).T
        return Timeline(names, starts, ends)

    @property
    def middles(self) -> Floats:
        return (self.starts + self.ends) / 2

    @property
    def gaps(self) -> list[int]:
        """The periods that follow a stretch without rows."""
        return [int(each) + 1 for each in np.flatnonzero(self.starts[1:] > self.ends[:-1])]

    @property
    def length(self) -> float:
        return float(self.ends[-1] - self.starts[0])

    def broken(self, values: Floats) -> Floats:
        """With NaN at each gap, where a line must stop."""
        return np.insert(values, self.gaps, np.nan)

    def label(self, ax: Any) -> None:
        """Name a few periods that stand well apart; of many, those that open a month or a year."""
        every = range(len(self.names))
        opening = [i for i in every if self.names[i].endswith(("-01", "-Q1", "-W01"))]
        ticks: list[int] = []
        for i in opening if len(opening) > 3 else every:
            if not ticks or self.starts[i] - self.starts[ticks[-1]] >= self.length / _LABELS_ACROSS:
                ticks.append(i)
        ax.set_xticks(self.middles[ticks], [_monday(self.names[i]) or self.names[i] for i in ticks])
        ax.set_xlim(self.starts[0], self.ends[-1])


def dated(name: str) -> str:
    """A period in a sentence. Few know a week by its number."""
    return f"the week of {monday}" if (monday := _monday(name)) else name


def with_date(name: str) -> str:
    """A period in a table."""
    return f"{name} ({monday})" if (monday := _monday(name)) else name


def _monday(name: str) -> str | None:
    return str(_span(name)[0]) if "-W" in name else None


def _span(name: str) -> tuple[np.datetime64, np.datetime64]:
    """Of 2025-09-30, 2025-W40, 2025-09, 2025-Q3 or 2025."""
    year, _, part = name.rpartition("-")
    if part.startswith("W"):  # the first week is the one that holds 4 January
        monday = np.busday_offset(f"{year}-01-04", int(part[1:]) - 1, "backward", "Mon")
        return monday, monday + 7
    if part.startswith("Q"):
        month = np.datetime64(year, "M") + 3 * (int(part[1:]) - 1)
        return month, month + 3
    return np.datetime64(name), np.datetime64(name) + 1
