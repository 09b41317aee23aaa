"""Texts such as 250 and 250.0. In two files they are one value, but in one they may be two."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scorecheck.core.values import name_of
from scorecheck.errors import InputError
from scorecheck.reduce.batch import Column, Field

_is_whole = re.compile(r"-?[0-9]+(\.0)?$").match
_OUTCOMES = ("0", "1", "-1")  # as labels these are numbers, however they are written


class Numeral(NamedTuple):
    """A text that writes a whole number."""

    column: str
    file: str
    text: str


def numerals_in(field: Field, column: Column) -> Iterator[Numeral]:
    if not column.texts:
        return
    codes = column.values if column.missing is None else column.values[~column.missing]
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        text = column.texts[code].strip()
        if _is_whole(text) and not (field.kind == "label" and name_of(text) in _OUTCOMES):
            yield Numeral(field.name, column.file, text)


def check_twins(numerals: frozenset[Numeral]) -> None:
    twins = [e for e in numerals if e.text != name_of(e.text) and _plain(e) in numerals]
    if twins:
        twin = min(twins)
        where = f" in {twin.file}" if twin.file else ""
        raise InputError(
            f"{twin.column!r} holds both {_plain(twin).text!r} and {twin.text!r}{where}, which "
            "could be one number or two codes. If they are one, write them alike. If they are "
            f"two, put a letter before every code, as in 'c{twin.text}'."
        )


def _plain(numeral: Numeral) -> Numeral:
    return numeral._replace(text=name_of(numeral.text))
