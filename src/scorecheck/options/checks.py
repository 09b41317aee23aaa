"""Checks that options share."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, TypeAlias

from scorecheck.errors import InputError, spell_option

# From an option's name and the value given, to the value that its field keeps.
Check: TypeAlias = Callable[[str, Any], Any]


def as_tuple(value: Any) -> tuple[Any, ...]:
    """A repeatable option as a tuple, whether it was given as nothing, one value or several."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value is not None and (not isinstance(value, str) or value not in choices):
        raise InputError(f"{spell_option(name)} is {value!r}; choose from {', '.join(choices)}.")


def check_range(name: str, value: Any, low: float, high: float, ends: str = "()") -> None:
    """Refuse anything but None or a number in range. ``ends`` marks a closed end with [ or ]."""
    if value is None:
        return
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (
        is_number
        and (value >= low if ends[0] == "[" else value > low)
        and (value <= high if ends[1] == "]" else value < high)
    ):
        raise InputError(
            f"{spell_option(name)} is {value!r}; it must be a number in "
            f"{ends[0]}{low:g}, {high:g}{ends[1]}."
        )


def check_whole(name: str, value: Any, least: int, most: float = math.inf) -> None:
    if value is None:
        return
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        limits = f"{least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{spell_option(name)} is {value!r}; it must be a whole number, {limits}.")


def between(low: float, high: float, ends: str = "()") -> Check:
    def check(name: str, value: Any) -> Any:
        check_range(name, value, low, high, ends)
        return value

    return check


def whole(least: int, most: float = math.inf) -> Check:
    def check(name: str, value: Any) -> Any:
        check_whole(name, value, least, most)
        return value

    return check


def names(what: str) -> Check:
    """One text or several, as a tuple without repeats."""

    def check(name: str, value: Any) -> tuple[str, ...]:
        if not all(isinstance(each, str) for each in as_tuple(value)):
            raise InputError(f"{spell_option(name)} is {what}, or several names.")
        return tuple(dict.fromkeys(as_tuple(value)))

    return check


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text in quotes.")
    return value


def sql(name: str, value: Any) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise InputError(f"{spell_option(name)} must be SQL, given as text.")
    return value


def names_a_column(rule: str) -> bool:
    """Whether a rule is a bare name, such as ``high-value``, with no sign of a condition."""
    return not re.search(r"(?i)[<>=~(\"'`]|(^|\s)(and|x?or|not|is|then)(\s|$)", rule)


def parsed_score(given: Any) -> Any:
    """Text as a number, if it is one. A whole number stays whole, since a float cannot hold every
    64-bit score."""
    for parse in (int, float) if isinstance(given, str) else ():
        with suppress(ValueError):
            return parse(given)
    return given
