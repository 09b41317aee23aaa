"""One thing that a reviewer should know."""

from dataclasses import dataclass, field
from typing import Literal

from scorecheck.core.answer import NextStep

SEVERITIES = ("note", "warning", "critical")


@dataclass(frozen=True)
class Finding:
    """One thing that a reviewer should know.

    Attributes
    ----------
    code, severity, message
        Its stable name; "note", "warning" or "critical"; and its words.
    score
        None where it concerns the data rather than one score.
    gist, figure
        Findings of several scores that have the same gist are shown as one sentence: the gist's
        two parts, and between them the scores' names, each followed by its figure. A message that
        has a gist names its own score, and one that has none is shown after the score's name.
    waived
        Whether ``ignore`` names its code.
    class_name
        Its class, in a report on several.
    p_value
        Of one that a search found, allowing for that search alone.
    step
        What to do about it. ``message`` ends with this in a result.
    """

    code: str
    severity: Literal["note", "warning", "critical"]
    score: str | None
    message: str
    gist: tuple[str, str] | None = field(default=None, repr=False)
    figure: str = field(default="", repr=False)
    waived: bool = False
    class_name: str | None = field(default=None, repr=False)  # in a report on several classes
    p_value: float | None = field(default=None, repr=False, compare=False)
    step: NextStep | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Worry:
    """Findings of one kind, said once for all the scores that they concern."""

    severity: Literal["note", "warning", "critical"]
    text: str
    step: NextStep | None = None
