"""The types that all parts of the summary share, as ``plain`` writes them.

A shape holds only types. NaN is None here, and an infinity is a word.
"""

from typing import Literal, TypeAlias, TypedDict

Number: TypeAlias = float | Literal["inf", "-inf"] | None
Verdict: TypeAlias = Literal["better", "worse", "equivalent", "cannot_tell"]


class Estimate(TypedDict):
    value: Number
    low: Number
    high: Number
    se: Number
    level: float | None
    method: str | None
    reason: str | None
