"""What a question answers, in words that every layout shows as they are."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from scorecheck.core.plain import INTERNAL
from scorecheck.core.result import Result

State: TypeAlias = Literal["yes", "roughly", "cannot_tell", "doubtful", "no", "advice"]
# How a headline opens, with the gravest first.
VERDICTS: dict[State, str] = {
    "no": "No",
    "doubtful": "Possibly not",
    "cannot_tell": "Cannot tell",
    "roughly": "Roughly",
    "yes": "Yes",
}


@dataclass(frozen=True)
class NextStep(Result, shown=("text", "command")):
    """What to do about an answer.

    Attributes
    ----------
    text
        The step, in words that need no flag.
    command
        The whole command that takes it. None if no command does, or can name the data.
    subcommand, options
        The command's name, and what it adds to the report's options. None takes an option away.
    """

    text: str
    command: str | None = None
    subcommand: str = field(default="report", metadata=INTERNAL)
    options: Mapping[str, Any] = field(default_factory=dict, metadata=INTERNAL)


@dataclass(frozen=True)
class Answer(Result, shown=("topic", "state", "headline")):
    """One question's answer.

    Attributes
    ----------
    topic, question
        A stable name, such as "calibration", and the question in words.
    state
        "yes", "roughly", "cannot_tell", "doubtful", "no" or "advice".
    headline, detail
        The verdict in at most 25 words, and the figures behind it.
    next_step
        What would settle or mend it, or None.
    score
        The one that it is about, or None if it is about all or none.
    """

    topic: str
    question: str
    state: State
    headline: str
    detail: str = ""
    next_step: NextStep | None = None
    score: str | None = field(default=None, kw_only=True, metadata=INTERNAL)
    # False for a question that nobody asked, or that another answer covers.
    first_screen: bool = field(default=True, kw_only=True, metadata=INTERNAL)
    # Whether its own words allow for unverified labels.
    qualified: bool = field(default=False, kw_only=True, metadata=INTERNAL)

    def __str__(self) -> str:
        step = self.next_step.text if self.next_step else ""
        return " ".join(filter(None, (self.headline, self.detail, step)))
