"""A sample of the distinct scores that does not depend on the order of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array
from scorecheck.kernels.hashing import scramble
from scorecheck.reduce.cuts import distinct
from scorecheck.reduce.passes import Pass
from scorecheck.reduce.rows import Rows

_LANDMARKS = 2048
_CHUNK = 1 << 16  # small enough to stay in the processor's cache


@dataclass(frozen=True)
class SampleScores(Pass[Array]):
    """Distinct scores to place band edges on: those that hash lowest.

    ``within`` keeps to some ranges, each from a score up to another, or to the end for None.
    """

    score: str
    within: tuple[tuple[Any, Any], ...] = ()

    def run(self, rows: Rows) -> Array:
        scores = rows.scores[self.score]
        inside = [
            scores[(scores >= low) & (high is None or scores < high)] for low, high in self.within
        ]
        return _lowest(np.concatenate(inside) if inside else scores)

    def merge(self, parts: Sequence[Array]) -> Array:
        return _lowest(np.concatenate(parts))


def _hashes(scores: Array) -> Array:
    return scramble(np.add(scores, 0.0, dtype=np.float64))


def _lowest(scores: Array) -> Array:
    found = scores[:0]
    if (thinning := len(scores) // (2 * _LANDMARKS)) > 1:
        # Only a few rows can be among the lowest, unless the scores are heavily tied.
        most = np.uint64((2**64 - 1) // thinning)
        chunks = (scores[start : start + _CHUNK] for start in range(0, len(scores), _CHUNK))
        found = distinct(np.concatenate([each[_hashes(each) <= most] for each in chunks]))
    if len(found) < _LANDMARKS:
        found = distinct(scores)
    if len(found) <= _LANDMARKS:
        return found
    hashes = _hashes(found)
    found = found[hashes <= np.partition(hashes, _LANDMARKS - 1)[_LANDMARKS - 1]]
    return distinct(found[np.argsort(_hashes(found), kind="stable")[:_LANDMARKS]])
