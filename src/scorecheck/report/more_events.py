"""How many more events would settle a difference whose range holds zero."""

from scorecheck.core.estimate import Estimate

_MOST_GROWTH = 100
_LEAST_GROWTH = 1.2


def more_events(difference: Estimate, events: float) -> str:
    """A range shrinks with the square root of the events."""
    value = difference.value
    doubt = value - difference.low if value > 0 else difference.high - value
    if not doubt > 0:
        return "Run it again on more events."
    if doubt**2 > _MOST_GROWTH * value**2:
        return "The difference is too small for more data to settle, so decide on other grounds."
    growth = max((doubt / value) ** 2, _LEAST_GROWTH)
    more = float(f"{max(events * (growth - 1), 10):.1g}")
    return f"About {more:,.0f} more events would settle it, if the figures stay as they are."
