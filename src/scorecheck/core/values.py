"""When two values are the same: labels, groups, ids, keys, and those that options name.

A value has one name, whatever stored it. Text is a number only where it is written as programs
write numbers, so 7, 7.0, "7" and "7.0" are one value, while "007", "1.10" and "7.00" are codes.
"""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Label: TypeAlias = int | float | str

WHOLE_FLOAT = r"^(0|-?[1-9][0-9]*)\.0$"
ZEROS_IN_FRONT = r"^\s*0[0-9]"  # a code, even in a column of amounts
_EXPONENT = r"^-0\.0$|^-?[0-9](\.[0-9]+)?e[+-][0-9]{1,2}$"  # as R writes 100000; 1e5 may be a code
_BOOLEAN = r"^(True|TRUE|False|FALSE)$"
_MOMENT = r"^([0-9]{4}-[0-9]{2}-[0-9]{2})[T ]([0-9]{2}:[0-9]{2}:[0-9]{2})(\.[0-9]+)?$"
# Printable ASCII text without spaces around it is its own name, unless it matches this.
RESPELLED = "|".join([WHOLE_FLOAT, _EXPONENT, _BOOLEAN, _MOMENT])

_is_respelled = re.compile(RESPELLED).match
_is_number = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-][0-9]{1,2})?$").match


def name_of(value: Any) -> str:
    """The name that equal values share. A name is its own name."""
    if isinstance(value, Decimal) and value.is_finite():
        text = f"{value:f}"
        return name_of(text.rstrip("0").rstrip(".") if "." in text else text) if value else "0"
    if not isinstance(value, str | int) and getattr(value, "is_integer", bool)():
        return str(int(value))
    text = str(value).strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " "))
    if not _is_respelled(text):
        return text
    if re.match(_EXPONENT, text):
        number = float(text)
        return str(int(number) if number.is_integer() else number)
    if moment := re.match(_MOMENT, text):
        day, time, fraction = moment.groups("")
        return f"{day} {time}{fraction.rstrip('0').rstrip('.')}".removesuffix(" 00:00:00")
    return text.lower().removesuffix(".0")


def label_of(value: object) -> Label:
    """An outcome's name in any letter case, with true as 1. 0, 1 and -1 may be padded, as 1.00."""
    name = name_of(value).casefold()
    number = _number_in(name)
    if number is not None and (number in (0, 1, -1) or str(int(number)) == name):
        return int(number)
    return float(name) if number is not None and name_of(float(name)) == name else name


class ByName(dict[str, T]):
    """Keyed by names, and answers to the values that they stand for."""

    def __missing__(self, value: str) -> T:
        if (name := name_of(value)) not in self:
            raise KeyError(value)
        return self[name]


def counterparts(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each name from an option or another table, the known name of the same value, if any.

    Seen together, names tell more than one by one: 0.50 and 1.00 are 0.5 and 1 written to two
    decimals, whereas 1.10 beside 1.2 is a code.
    """
    given, held = {each: name_of(each) for each in names}, {name_of(each): each for each in known}
    ours, theirs = _as_numbers(given.values()), _as_numbers(held)
    by_number = {number: held[name] for name, number in theirs.items()}
    return {
        each: held[name] if name in held else by_number[ours[name]]
        for each, name in given.items()
        if name in held or (name in ours and ours[name] in by_number)
    }


def lookalikes(names: Iterable[str]) -> list[list[str]]:
    """The sets of names that differ only in letter case, or in zeros at the end of a decimal."""
    alike: dict[object, list[str]] = {}
    for each in names:
        number = _number_in(each) if each[-1:].isdigit() else None
        alike.setdefault(each.casefold() if number is None else number, []).append(each)
    return [each for each in alike.values() if len(each) > 1]


def _as_numbers(names: Iterable[str]) -> dict[str, Decimal]:
    """The numbers among the names, unless anything shows that they are codes."""
    numbers = {each: found for each in names if (found := _number_in(each)) is not None}
    decimals = {len(each.partition(".")[2]) for each in numbers if "." in each}
    is_padded = any("." in each and each.endswith("0") for each in numbers)
    are_codes = len(set(numbers.values())) < len(numbers) or (is_padded and len(decimals) > 1)
    return {} if are_codes else numbers


def _number_in(name: str) -> Decimal | None:
    if name in ("true", "false"):
        return Decimal(name == "true")
    return Decimal(name) if _is_number(name) else None
