"""Names, values and thresholds in SQL that databases read alike."""

import math
import re
from collections.abc import Sequence

import numpy as np

from scorecheck.core.values import label_of

# DuckDB reads a longer number as a decimal, and may then round it to a neighboring float.
_LONGEST_PLAIN = 15


def quoted(name: str) -> str:
    """A column's name."""
    return '"' + name.replace('"', '""') + '"'


def literal(number: float) -> str:
    if isinstance(number, int):
        return str(number)
    if math.isinf(number):
        return f"CAST('{number}' AS DOUBLE PRECISION)"
    text = repr(float(number)).removesuffix(".0")
    return text if "e" in text or len(text) <= _LONGEST_PLAIN else f"{text}e0"


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def equal_to(column: str, names: list[str]) -> list[str]:
    """Whether the column holds each of these values, in the type that they all look like."""
    if all(each in ("true", "false") for each in names):
        return [f"{quoted(column)} = {each.upper()}" for each in names]
    if all(not isinstance(e := label_of(each), str) and str(e) == each for each in names):
        return [f"{quoted(column)} = {each}" for each in names]
    are_days = all(re.fullmatch(r"\d{4}-\d\d-\d\d( [\d:.]+)?", each) for each in names)
    held = quoted(column) if are_days else f"TRIM({quoted(column)})"
    return [f"{held} = {_text(each)}" for each in names]


def as_score(column: str, grade_order: Sequence[str]) -> str:
    """The column, or where it holds grades, each one's place in their order."""
    if not grade_order:
        return quoted(column)
    tests = enumerate(equal_to(column, list(grade_order)), 1)
    return f"CASE {' '.join(f'WHEN {test} THEN {place}' for place, test in tests)} END"


def reaching(threshold: float, *, downward: bool, float32: bool) -> str:
    """What follows the score in a condition, such as ">= 0.4"."""
    sign, looser = ("<=", max) if downward else (">=", min)
    if threshold == looser(-math.inf, math.inf):
        return "IS NOT NULL"
    written = literal(threshold)
    if float32:
        # A score that prints as the threshold is flagged, even by a database that first widens it.
        with np.errstate(over="ignore"):
            written = literal(looser(threshold, float(np.float32(threshold))))
        if not re.fullmatch(r"-?[\d.]{1,8}|.*e.*|CAST.*", written):
            written += "e0"
    return f"{sign} {written}"
