"""One thing that a reviewer should know."""

from dataclasses import dataclass, field
from typing import Literal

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
        Findings of several scores that have the same gist are shown as that one sentence. Its
        ``{}`` stands for their names, each followed by its figure.
    waived
        Whether ``ignore`` names its code.
    class_name
        Its class, in a report on several.
    p_value
        Of one that a search found, allowing for that search alone.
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
