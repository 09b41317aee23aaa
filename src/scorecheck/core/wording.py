"""Numbers as a reader wants them. NaN and None are undefined."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

Number: TypeAlias = float | None

UNDEFINED = "undefined"
_TIME_UNITS = {"hour", "day", "week", "month", "quarter", "year"}


def _finite(write: Callable[[float], str], value: Number) -> str:
    if value is None or math.isnan(x := float(value)):
        return UNDEFINED
    return write(x) if math.isfinite(x) else f"{'-' if x < 0 else ''}infinite"


def number(value: Number, more_digits: int = 0) -> str:
    """Three significant digits: 0.00412, 1.25, 12,300."""

    def write(x: float) -> str:
        if x == 0:
            return "0"
        if not 1e-6 <= abs(x) < 1e15:
            return f"{x:.2e}"
        exponent = int(f"{x:.2e}".partition("e")[2])  # after rounding, so 0.9999 is 1.00
        return f"{x:,.{max(0, 2 + more_digits - exponent)}f}"

    return _finite(write, value)


def factor(value: Number, more_digits: int = 0) -> str:
    """Two significant digits, for so many times something: 0.87, 6.2."""
    return number(value, more_digits - 1)


def decimal(value: Number, more_digits: int = 0) -> str:
    """Three decimals, for an AUC; more where that would read as a perfect 1."""
    return _finite(lambda x: f"{x:.{_places(x, 1, 3 + more_digits)}f}", value)


def signed(value: Number) -> str:
    """A difference, with its sign."""
    return _finite(
        lambda x: ("+" if x > 0 else "") + (f"{x:.3f}" if 0.01 <= abs(x) < 1 else number(x)), value
    )


def percent(value: Number, more_digits: int = 0) -> str:
    """A share as a percentage that never rounds to 0% or 100% unless it is."""

    def write(x: float) -> str:
        if x in (0, 1):
            return f"{x:.0%}"
        if abs(x) < 1e-8:
            return f"{x * 100:.1e}%"
        least = max(1, 1 - math.floor(math.log10(abs(x) * 100) + 1e-9))
        return f"{x * 100:.{_places(x * 100, 100, least + more_digits)}f}%"

    return _finite(write, value)


def _places(value: float, top: float, least: int) -> int:
    return next((n for n in range(least, 12) if value >= top or round(value, n) < top), 12)


def count(value: Number) -> str:
    """Rows or events, which weights and expectations can make fractional."""

    def write(x: float) -> str:
        is_whole = abs(x) < 1e15 and math.isclose(x, round(x), rel_tol=1e-12)
        return f"{x:,.0f}" if is_whole else number(x)

    return _finite(write, value)


def about(value: float) -> str:
    """Two significant digits: 1.4, 25, 1,300."""
    return f"{float(f'{value:.2g}'):,.15g}"


def plural(value: Number, noun: str) -> str:
    """Such as "1 event" or "1,200 events"."""
    return f"{count(value)} {noun}{'' if count(value) == '1' else 's'}"


def listing(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def some(names: Sequence[str], most: int = 6) -> str:
    """The first few, and a count of the rest: "a, b and 3 more". One more is named, not counted."""
    if (more := len(names) - most) > 1:
        names = [*names[:most], f"{more:,} more"]
    return listing(names)


def with_commas(written: Sequence[str], most: int = 6) -> str:
    """Values to choose from or to copy, so with commas alone: "a, b" or "a, b and 3 more"."""
    more = len(written) - most
    return ", ".join(written[:most]) + (f" and {more:,} more" if more > 0 else "")


def brief(name: str) -> str:
    """A user's name for something, in at most three words, so that a headline stays short."""
    words = name.split()
    return name if len(words) <= 3 else f"{words[0]} {words[1]}…{words[-1]}"


def capital(words: str) -> str:
    """With a capital first, and the rest as it is."""
    return words[:1].upper() + words[1:]


def threshold(value: Number) -> str:
    """In full, because a rounded threshold would not give the same counts."""
    return "flag nobody" if value is None else str(value).removesuffix(".0")


def span(length: float | str) -> str:
    """Of time, as it was given: a plain number, or words that name the unit."""
    return length if isinstance(length, str) else f"{length:.10g}"


def by_time(length: float | str, column: str | None) -> str:
    """Such as "by 5 years", where the span or the name of the ``column`` gives the unit."""
    if isinstance(length, str):
        return f"by {length}"
    words = re.findall("[a-z]+", str(column).casefold())
    units = _TIME_UNITS.intersection(each.removesuffix("s") for each in words)
    if len(units) != 1:
        return f"by the time that {column} reaches {span(length)}"
    return f"by {span(length)} {min(units)}{'' if length == 1 else 's'}"


def p_value(value: Number) -> str:
    return _finite(lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}", value)


def p_is(value: Number) -> str:
    """In a sentence: "p = 0.012" or "p < 0.001"."""
    written = p_value(value)
    return f"p {written}" if written.startswith("<") else f"p = {written}"


class Writer(Protocol):
    def __call__(self, value: float, more_digits: int = 0) -> str: ...


def apart(first: float, second: float, write: Writer) -> tuple[str, str]:
    """With the digits that it takes for two different numbers to read as different."""
    more = next((n for n in range(7) if write(first, n) != write(second, n)), 0)
    return write(first, more), write(second, more)


def read_as_more(first: float, second: float, write: Callable[[float], str]) -> bool:
    """Whether the first is the greater, and still is once both are rounded."""
    read = (float(re.sub("[,%]|inite", "", write(each))) for each in (first, second))
    return first > second and next(read) > next(read)
