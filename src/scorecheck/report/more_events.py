"""How many more events would settle a difference whose range holds zero."""

import math

from scorecheck.core.answer import NextStep, State
from scorecheck.core.estimate import Estimate
from scorecheck.core.growth import growth_to_show
from scorecheck.questions.shape import Summary
from scorecheck.report.data.words import FEW, rarer_outcome

MOST_GROWTH = 100
WOULD_SETTLE = "would settle it, if the figures stay as they are."


def too_few(summary: Summary) -> tuple[State, str, str, NextStep]:
    """In place of a yes, beside the critical finding that there is too little evidence."""
    noun = rarer_outcome(summary.data)[0]
    step = NextStep(f"Gather at least {FEW} {noun}s.")
    return "cannot_tell", f"Too few {noun}s to say.", "What looks good here may be luck.", step


def more_events(difference: Estimate, events: float) -> str:
    growth = growth_to_show(difference)
    is_slight = growth > MOST_GROWTH or difference.low < difference.value == 0
    if is_slight and events >= FEW:  # on fewer, a large difference can look like none
        return "The difference is too small for more data to settle, so decide on other grounds."
    if is_slight or math.isnan(growth):
        return "Run it again on more events."
    return f"{about_more(events, growth)} {WOULD_SETTLE}"


def about_more(events: float, growth: float) -> str:
    """Such as "About 300 more events"."""
    return f"About {float(f'{max(events * (growth - 1), 10):.1g}'):,.0f} more events"
