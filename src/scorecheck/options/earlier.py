"""Options that name an earlier sample to compare with."""

import os
from typing import Any

from scorecheck.errors import InputError, spell_option
from scorecheck.options.declared import Table, option, options_class
from scorecheck.options.selection import Recorded, recorded_table
from scorecheck.system.output import local_path


def _checked_sample(name: str, given: Any, kind: str = "a table") -> Recorded:
    recorded = recorded_table(name, given, kind)
    if isinstance(recorded.given, str) and recorded.given.strip() in "-":
        raise InputError(f"{spell_option(name)} needs the path of a file.")
    return recorded


def _checked_result(name: str, given: Any) -> Recorded:
    if isinstance(given, list | tuple) and len(given) < 2:
        if not given:
            raise InputError(f"{spell_option(name)} is an empty list. Name a result, or none.")
        given = given[0]
    kind = "saved results" if isinstance(given, list | tuple) else "a saved result"
    recorded = _checked_sample(name, given, kind)
    if isinstance(recorded.given, str | os.PathLike):
        recorded.given = local_path(recorded.given)
    return recorded


@options_class
class EarlierOptions:
    """Has it changed since an earlier sample?"""

    reference: Table = option(
        "An earlier sample with the same columns, such as the development sample.",
        check=_checked_sample,
        is_input=True,
        in_reference=False,
    )
    previous: Table = option(
        "An earlier result, as --json saved it, whose history this run continues. A quoted "
        "pattern, or several results from the oldest on, start a history.",
        check=_checked_result,
        is_input=True,
        in_reference=False,
        flag=list[str],
    )
    afresh: bool = option(
        "Accept the present level: later runs are judged from this one on. The history is kept.",
        False,
        needs=("previous",),
        in_reference=False,
    )
