"""Every option, grouped by the question that it serves.

A field here is at once an argument of ``evaluate``, a flag and a key of the config file.
``declared.py`` lists what can be said of one.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from scorecheck.errors import InputError, suggest
from scorecheck.options.calibration import CalibrationOptions
from scorecheck.options.cases import CaseOptions
from scorecheck.options.data import DesignOptions, MeaningOptions
from scorecheck.options.decisions import BudgetOptions, DecisionOptions
from scorecheck.options.declared import Option, declared, options_class
from scorecheck.options.earlier import EarlierOptions
from scorecheck.options.filing import CoverOptions, GateOptions
from scorecheck.options.findings import FindingOptions
from scorecheck.options.folds import FoldOptions
from scorecheck.options.grades import GradeOptions
from scorecheck.options.groups import GroupOptions
from scorecheck.options.horizons import HorizonOptions
from scorecheck.options.periods import PeriodOptions
from scorecheck.options.ranking import IntervalOptions, RankingOptions
from scorecheck.options.reading import LimitOptions, ReadingOptions, default_threads
from scorecheck.options.selection import SelectionOptions
from scorecheck.options.verification import VerificationOptions
from scorecheck.options.wording import WordingOptions


@options_class
class Options(
    MeaningOptions,
    SelectionOptions,
    DesignOptions,
    FoldOptions,
    HorizonOptions,
    RankingOptions,
    CalibrationOptions,
    GradeOptions,
    DecisionOptions,
    BudgetOptions,
    GroupOptions,
    PeriodOptions,
    EarlierOptions,
    CaseOptions,
    VerificationOptions,
    GateOptions,
    FindingOptions,
    CoverOptions,
    WordingOptions,
    IntervalOptions,
    ReadingOptions,
    LimitOptions,
):
    """All options, checked."""

    def __post_init__(self) -> None:
        for name, value in self.changed().items():
            object.__setattr__(self, name, OPTIONS[name].checked(value))
        for name in (given := self.changed()):
            OPTIONS[name].check_beside(given)
        for topic in TOPICS:
            if "check" in vars(topic):
                topic.check(self)

    @property
    def rows_at_once(self) -> int:
        """The rows of a batch: as given, or else what the memory limit allows."""
        is_given = self.batch_rows != ReadingOptions.batch_rows
        return self.batch_rows if is_given else min(self.batch_rows, self.most_batch_rows)

    @property
    def thread_count(self) -> int:
        return self.threads or default_threads(self.most_threads(self.rows_at_once))

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = vars(self)
        return {
            name: value
            for name, default in _DEFAULTS.items()
            if (value := values[name]) is not default
            and not (type(value) is type(default) and value == default)
        }


# Each has a question for its docstring, and may have a ``check`` of how its options go together.
TOPICS: dict[Any, list[Option]] = {
    topic: list(map(declared, fields(topic))) for topic in Options.__bases__
}
OPTIONS = {each.name: each for listed in TOPICS.values() for each in listed}
INPUTS = [name for name, each in OPTIONS.items() if each.is_input]
# What a threshold is chosen by, and of those the costs.
AIMS = [each.name for each in TOPICS[DecisionOptions] if "choice" in each.changes]
COSTS = [name for name in AIMS if "cost_per_row" in OPTIONS[name].changes]
# How to read the rows to which a policy is applied. The policy settles all else.
FOR_NEW_ROWS = [each.name for topic in (SelectionOptions, ReadingOptions) for each in TOPICS[topic]]
FOR_NEW_ROWS += ["missing", "time_zone", "memory_limit"]
_DEFAULTS = {name: each.default for name, each in OPTIONS.items()}


def make_options(given: Mapping[str, Any]) -> Options:
    """Check a user's options. None stands for the default."""
    for name in given:
        if name not in OPTIONS:
            raise InputError(f"There is no option {name!r}. {suggest(name, OPTIONS)}")
    return Options(**{name: value for name, value in given.items() if value is not None})
