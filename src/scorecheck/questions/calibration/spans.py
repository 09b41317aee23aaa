"""The ranges that the verdict looks at. They depend on the probabilities alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from scorecheck.measures.band_sums import BandSums
from scorecheck.questions.calibration.edges import crowded, edges_at_shares, edges_of_cells

Span: TypeAlias = tuple[float, float]

WHOLE = (0.0, 1.0)
_TAIL_SHARES = (0.02, 0.1, 1 / 3, 2 / 3, 0.9, 0.95, 0.98)
# Set by the study `calibration` in benchmarks/evidence. The parts of the allowed error that go to
# the whole, to the tails and thirds, and to the bands and single values:
_PARTS = (0.5, 0.2, 0.3)
# The top of the queue is also tested alone: above these shares, with this much of the error.
_TOPS = {0.95: 1.0, 0.98: 0.5}


@dataclass(frozen=True)
class Spans:
    """``searched`` starts with the whole. It and ``tops`` give each span's part of the error."""

    thirds: tuple[Span, ...]
    searched: Mapping[Span, float]
    tops: Mapping[Span, float]

    @property
    def edges(self) -> tuple[float, ...]:
        return tuple(sorted({edge for span in self.searched for edge in span}))


def choose_spans(fine: BandSums, band_edges: Sequence[float], *, few_valued: bool) -> Spans:
    """The whole; the thirds and everything below or above seven cuts; the default bands, and each
    value of a few-valued score or else each value on which rows crowd."""
    cuts = dict(zip(_TAIL_SHARES, edges_at_shares(fine, np.array(_TAIL_SHARES)), strict=False))
    middle = (cut for share, cut in cuts.items() if share in (1 / 3, 2 / 3))
    thirds = tuple(pairwise(sorted({0.0, *middle, 1.0})))
    runs = {*thirds, *(span for cut in cuts.values() for span in ((0.0, cut), (cut, 1.0)))}
    pieces = set(pairwise(band_edges))
    if few_valued:
        pieces |= set(pairwise(edges_of_cells(fine)))
    else:
        pieces |= {(float(fine.edges[i]), float(fine.edges[i + 1])) for i in crowded(fine)}
        # One event among rounded zeros is beyond any factor. The tail around them weighs it fairly.
        pieces = {span for span in pieces if _information(fine, span)}
    parts: dict[Span, float] = defaultdict(float)
    for family, part in zip(({WHOLE}, runs, pieces), _PARTS, strict=True):
        for span in sorted(family) or [WHOLE]:
            parts[span] += part / (len(family) or 1)
    tops = {(cuts[share], 1.0): part for share, part in reversed(_TOPS.items()) if cuts}
    return Spans(thirds, dict(parts), tops)


def _information(fine: BandSums, span: Span) -> float:
    return float(fine.information[slice(*np.searchsorted(fine.edges, span))].sum())
