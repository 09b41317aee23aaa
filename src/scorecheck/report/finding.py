"""One thing that a reviewer should know."""

from dataclasses import dataclass, field
from typing import Literal

SEVERITIES = ("note", "warning", "critical")


@dataclass(frozen=True)
class Finding:
    """``score`` is None where the finding concerns the data rather than one score.

    Findings of several scores that have the same ``gist`` are shown as that one sentence. Its
    ``{}`` stands for their names, each followed by its ``figure``. One that a search found
    has a ``p_value``, which allows for that search alone.
    """

    code: str
    severity: Literal["note", "warning", "critical"]
    score: str | None
    message: str
    gist: str = field(default="", repr=False)
    figure: str = field(default="", repr=False)
    waived: bool = False
    class_name: str | None = field(default=None, repr=False)  # in a report on several classes
    p_value: float | None = field(default=None, repr=False, compare=False)
