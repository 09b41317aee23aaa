"""Options for a review that is filed: its limits and its cover. They change no figure."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Literal

from scorecheck.errors import InputError, spell_option
from scorecheck.options.checks import as_tuple
from scorecheck.options.declared import Several, option, options_class

_CONDITION = re.compile(r"(?P<name>.*[^<>=!])(?P<operator>[<>=!]=|[<>])(?P<bound>[^<>=]+)", re.S)
_VERDICTS = (
    *("calibrated", "miscalibrated", "better", "worse", "equivalent", "cannot_tell"),
    *("held", "failed", "fell", "rose", "moved", "no_change_found", "green", "amber", "red"),
)


def read_condition(level: str, text: object) -> tuple[str, str, float | str]:
    """A gate's name, operator and bound. It is parsed, never run as code."""
    if isinstance(text, str) and (found := _CONDITION.fullmatch(text.strip())):
        name, operator = found["name"].strip(), found["operator"]
        bound = found["bound"].strip().strip("'\"")
        bound = {"true": "1", "false": "0"}.get(bound.lower(), bound)
        if bound in _VERDICTS and operator in ("==", "!="):
            return name, operator, bound
        if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", bound):
            return name, operator, float(bound)
    raise InputError(
        f"--{level} {text!r} is not a name, a comparison and a number or verdict, such as "
        '"auc.low >= 0.75" or "verdict == calibrated".'
    )


def _checked_conditions(level: str, given: Any) -> tuple[str, ...]:
    for each in (conditions := as_tuple(given)):
        read_condition(level, each)
    return tuple(dict.fromkeys(conditions))


def _checked_entries(name: str, given: Any) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        if odd := [key for key in given if "=" in str(key)]:
            raise InputError(f"The key {odd[0]!r} of {spell_option(name)} must not hold '='.")
        given = [
            f"{key}={', '.join(map(str, each)) if isinstance(each, list | tuple) else each}"
            for key, each in given.items()
            if each is not None
        ]
    entries: dict[str, str] = {}
    for text in as_tuple(given):
        key, equals, value = map(str.strip, str(text).partition("="))
        if not (key and equals):
            raise InputError(
                f"{spell_option(name)} is {text!r}; give a key and its value, as owner=Credit Risk."
            )
        if key.casefold() in entries:
            raise InputError(f"{spell_option(name)} gives {key!r} twice. Join the two values.")
        entries[key.casefold()] = f"{key}={value}"
    return tuple(entries.values())


@options_class
class GateOptions:
    """What must hold for the review to pass?"""

    require: Several = option(
        'A limit, such as "auc.low >= 0.75". Unless it holds, its light is red, the review fails '
        "and the command exits with 1. Repeatable.",
        (),
        check=_checked_conditions,
    )
    warn: Several = option(
        "A limit whose light is amber unless it holds, and which fails nothing. Repeatable.",
        (),
        check=_checked_conditions,
    )
    fail_on: Literal["warning", "critical"] | None = option(
        "Fail the review, and exit with 1, on a finding at least this grave."
    )


@options_class
class CoverOptions:
    """What should the cover say?"""

    about: Several = option(
        "A line of the cover, as KEY=VALUE or in Python a dict. The keys title, date and period "
        "replace the report's own. Repeatable.",
        (),
        check=_checked_entries,
    )


FILING = [each.name for topic in (GateOptions, CoverOptions) for each in fields(topic)]
