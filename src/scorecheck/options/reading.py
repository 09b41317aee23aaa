"""Options that say how the input is read, and within what memory."""

import math
import os
import re

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import (
    between,
    text,
    whole,
)
from scorecheck.options.declared import Idle, option, options_class

# What one distinct score costs while the parts of a pass wait to be merged.
BYTES_PER_ITEM = 400
_BYTES_PER_ROW = 400  # of a batch, with all that the passes of a full review derive from it
_LEAST_BATCH_ROWS = 1 << 15
# The date format of data that is seen only in parts: any whose shape shows the day and the month.
UNAMBIGUOUS = "unambiguous"
_SEPARATORS = {"space": " ", "tab": "\t", "\\t": "\t"}


def _checked_separator(name: str, given: object) -> str:
    mark = _SEPARATORS.get(str(given), given)
    if not (isinstance(mark, str) and re.fullmatch(r'(?![\w"])[ -~\t\x01\x1f]', mark)):
        raise InputError(
            f"{spell_option(name)} is {given!r}; give tab, space or one ASCII sign other than a "
            "quote."
        )
    return mark


@options_class
class ReadingOptions:
    """How is the input read?"""

    sheet: str | None = option("The sheet of a workbook.", only_files=True, changes=("all",))
    encoding: str | None = option(
        "The encoding of a text file, if it is not UTF-8.", check=text, only_files=True
    )
    separator: str | None = option(
        "What separates a text file's columns: a character, tab or space. Default: , ; | or tab.",
        check=_checked_separator,
        only_files=True,
    )
    no_header: bool = option(
        "The first row holds values. The columns are then named 1, 2 and so on.",
        False,
        only_files=True,
    )
    date_format: str | None = option(
        "How dates are written, such as %d/%m/%Y, or %s for Unix times.",
        check=text,
        needs_one_of=("time", "where", "current"),
    )
    batch_rows: int = option(
        "Rows held in memory by each thread at a time.", 1 << 19, check=whole(1)
    )
    threads: int | None = option(
        "Threads to use. Default: SCORECHECK_THREADS, or the cores that the memory limit allows.",
        check=whole(1),
    )


def default_threads(most: int = 1 << 16) -> int:
    """The thread count that the environment sets, or else up to ``most`` available cores."""
    setting = os.environ.get("SCORECHECK_THREADS")
    if setting:
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"SCORECHECK_THREADS is {setting!r}; set it to 1 or more.")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), most)
    return min(os.cpu_count() or 1, most)


@options_class
class LimitOptions:
    """How large may the work be?"""

    memory_limit: float = option(
        "Gigabytes for all that a reading holds, and for the results of groups and periods. Each "
        "allows 2.5 million distinct event scores.",
        4.0,
        check=between(0, math.inf),
    )
    round_digits: int | None = option(
        "Rank to about this many significant digits, and report the bound on the AUC's error.",
        check=whole(1, 15),
    )
    max_groups: int = option(
        "The most groups of one column. Periods may number 4,000, unless this is lowered.",
        1000,
        check=whole(1),
        idle=Idle(
            "by cut slices time grade grade_order fold",
            "groups, such as those of --by",
        ),
    )

    @property
    def max_items(self) -> int:
        return int(self.memory_limit * 1e9 / BYTES_PER_ITEM)

    @property
    def most_periods(self) -> int:
        """By default, enough for ten years of days."""
        is_lowered = self.max_groups < LimitOptions.max_groups
        return self.max_groups if is_lowered else max(self.max_groups, 4000)

    @property
    def most_batch_rows(self) -> int:
        """A batch takes up to a sixteenth of the limit."""
        return max(int(self.memory_limit * 1e9 / 16 / _BYTES_PER_ROW), _LEAST_BATCH_ROWS)

    def most_threads(self, batch_rows: int) -> int:
        """Their batches together take up to half of the limit."""
        return max(int(self.memory_limit * 1e9 / 2 / _BYTES_PER_ROW / batch_rows), 2)

    @property
    def shuffle_bytes(self) -> float:
        """Shuffled rows beyond this go to a temporary file."""
        return self.memory_limit * 1e9 / 32
