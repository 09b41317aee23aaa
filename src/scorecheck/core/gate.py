"""A limit that the user set, and how the result stands against it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scorecheck.core.long_table import Path
from scorecheck.core.plain import INTERNAL
from scorecheck.core.result import Result

Level: TypeAlias = Literal["require", "warn"]


@dataclass(frozen=True)
class Outcome(Result, shown=("name", "value", "holds")):
    """One figure that a gate tested. ``name`` is its full name, which a gate may use, and ``words``
    says whose it is to a reader. A value of None is undefined, and never holds."""

    name: str
    value: float | str | None
    holds: bool
    words: str = field(metadata=INTERNAL)
    path: Path = field(default=(), metadata=INTERNAL)


@dataclass(frozen=True)
class CheckedGate(Result, shown=("condition", "level", "holds")):
    """``bound`` is None for ``--fail-on``, whose results are the findings that fail it."""

    condition: str
    level: Level
    holds: bool
    results: Sequence[Outcome]
    bound: float | str | None = field(default=None, metadata=INTERNAL)

    @property
    def failures(self) -> list[str]:
        failed = (each for each in self.results if not each.holds)
        if self.bound is None:
            return [f"{self.condition}: {each.name}" for each in failed]
        return [
            f"{self.condition}: {each.words} is {'undefined' if each.value is None else each.value}"
            for each in failed
        ]
