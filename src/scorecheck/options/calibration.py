"""Options for calibration."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from typing import Literal

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import (
    as_tuple,
    between,
    check_range,
    check_whole,
)
from scorecheck.options.declared import Idle, option, options_class

_MOST_BANDS = 200
NEEDS_PROBABILITY = Idle(
    "probabilities", "a score that is a probability; --scale declares percents or log-odds"
)

# What the command ``recalibrate`` takes, beside the options that select, read and label rows.
OF_RECALIBRATE = (
    *("weight", "count", "cluster", "prevalence", "clip", "confidence_level", "seed"),
    *("memory_limit", "round_digits"),
)


def unwaived(ratio: float, tolerate: str | None) -> float:
    """Observed over expected events, or 1 if that lies on the side which is tolerated."""
    return 1.0 if tolerate == ("too-high" if ratio < 1 else "too-low") else ratio


def _checked_bands(_: str, bands: object) -> int | tuple[float, ...]:
    """A number of bands, or edges that run from 0 to 1."""
    given = _parsed(bands) if isinstance(bands, str) else as_tuple(bands)
    if len(given) == 1 and (isinstance(given[0], Integral) or _is_whole_above_one(given[0])):
        number = int(given[0]) if isinstance(given[0], float) else given[0]
        check_whole("bands", number, 1, _MOST_BANDS)
        return int(number)
    for edge in given:
        check_range("bands", math.nan if edge is None else edge, 0, 1, "[]")
    if not 0 < len(given) <= _MOST_BANDS + 1 or any(a >= b for a, b in pairwise(given)):
        raise InputError(
            f"{spell_option('bands')} must be a number of bands, or up to {_MOST_BANDS + 1} edges "
            "in rising order, such as 0,0.02,0.05,1."
        )
    return (0.0, *(float(edge) for edge in given if 0 < edge < 1), 1.0)


@options_class
class CalibrationOptions:
    """Can the probabilities be believed?"""

    bands: int | Sequence[float] | None = option(
        "A number of bands, or their edges as probabilities, such as 0,0.02,0.05,1. Default: "
        "round edges that follow the probabilities, however small they are.",
        check=_checked_bands,
        commas=True,
        idle=NEEDS_PROBABILITY,
    )
    binning: Literal["equal-width", "equal-count"] | None = option(
        "How a number of bands (default: 10) is laid out. Default: equal-width.",
        idle=NEEDS_PROBABILITY,
    )
    tolerance: float = option(
        "The factor by which observed and predicted rates may differ and count as calibrated.",
        1.25,
        check=between(1, math.inf),
        idle=replace(NEEDS_PROBABILITY, unless="probabilities by cut slices"),
    )
    tolerate: Literal["too-high", "too-low"] | None = option(
        "Accept probabilities that err in this direction by any amount, as cautious ones do.",
        idle=NEEDS_PROBABILITY,
    )
    clip: float | None = option(
        "Keep probabilities this far from 0 and 1 in the log loss and in fits on the log-odds.",
        check=between(0, 0.5),
        changes=("slope", "log_loss"),
        idle=NEEDS_PROBABILITY,
    )

    def check(self) -> None:
        if self.binning and isinstance(self.bands, tuple):
            raise InputError(
                f"{spell_option('binning')} lays out a number of bands, but "
                f"{spell_option('bands')} gives their edges. Leave one out."
            )


def _is_whole_above_one(value: object) -> bool:
    return isinstance(value, float) and value > 1 and value.is_integer()


def _parsed(text: str) -> tuple[float, ...]:
    try:
        return tuple(int(e) if e.strip().isdigit() else float(e) for e in text.split(","))
    except ValueError:
        raise InputError(
            f"{spell_option('bands')} is {text!r}; give a number of bands, or edges such as "
            "0,0.02,0.05,1."
        ) from None
