"""The AUC and average precision of one event, over the rows or within each row."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.kernels.pairs import count_half_pairs, suits_pairs
from scorecheck.kernels.placements import placement_values
from scorecheck.kernels.switch import if_at_hand
from scorecheck.metrics._quick import Sample


@dataclass(frozen=True)
class Area:
    """The area under the ROC curve, up to ``max_fpr`` if that is given."""

    max_fpr: float | None = None
    title = "The AUC"
    lack = "no event or no non-event"

    def of(self, sample: Sample) -> float:
        event, scores, weights, count, _ = sample
        if not 0 < count < len(scores):
            return math.nan
        if weights is None and self.max_fpr is None and suits_pairs(scores, count):
            with if_at_hand():
                return count_half_pairs(event, scores) / (2 * count * (len(scores) - count))
        events, above, reached, nonevents = placement_values(event, scores, weights)
        if self.max_fpr is None and weights is None and (pairs := count * nonevents) < 2**63:
            return (2 * pairs - int(events.dot(above)) - int(events.dot(reached))) / (2 * pairs)
        shares = self.shares(above, reached, nonevents, None)
        return float(self.scaled((events * shares).sum() / events.sum()))

    def shares(self, above: Array, reached: Array, nonevents: Any, caught: Any) -> Floats:
        """Each event is one rise of the curve, and adds the area from there to the limit."""
        if self.max_fpr is None:
            placements: Floats = 1 - (above + reached) / (2 * nonevents)
            return placements
        start, end = above / nonevents, reached / nonevents
        stop = np.minimum(end, self.max_fpr)
        inside = np.maximum(stop - start, 0)
        risen = np.divide(inside, end - start, out=np.zeros_like(inside), where=inside > 0)
        shares: Floats = (self.max_fpr - stop + inside * risen / 2) / self.max_fpr
        return shares

    def scaled(self, share: Any) -> Any:
        """A partial area goes on McClish's scale."""
        if self.max_fpr is None:
            return share
        chance = self.max_fpr / 2
        return (1 + (share - chance) / (1 - chance)) / 2


class Precision:
    """The mean over events of the precision at their scores."""

    title = "Average precision"
    lack = "no event"

    def of(self, sample: Sample) -> float:
        if not sample.events:
            return math.nan
        events, above, reached, total = placement_values(
            sample.event, sample.scores, sample.weights
        )
        precision = self.shares(above, reached, total, events[::-1].cumsum(dtype=np.float64)[::-1])
        precision *= events
        return float(precision.sum() / events.sum())

    def shares(self, above: Array, reached: Array, nonevents: Any, caught: Any) -> Floats:
        precision: Floats = caught / (caught + reached)
        return precision

    def scaled(self, share: Any) -> Any:
        return share


def within_rows(measure: Area | Precision, flags: Array, scores: Array) -> Floats:
    """The measure of each row, whose columns take the place of rows. NaN where it is undefined."""
    order = scores.argsort(axis=1)[:, ::-1]
    flags, scores = (np.take_along_axis(each, order, axis=1) for each in (flags, scores))
    starts = np.ones(scores.shape, np.bool_)  # of the runs of tied scores
    starts[:, 1:] = scores[:, 1:] != scores[:, :-1]
    ends = np.roll(starts, -1, axis=1)

    def at_end_of_run(rising: Array) -> Array:
        padded = np.where(ends, rising, scores.shape[1])
        return np.minimum.accumulate(padded[:, ::-1], axis=1)[:, ::-1]

    tp, fp = flags.cumsum(axis=1), (~flags).cumsum(axis=1)
    above = np.maximum.accumulate(np.where(starts, fp - ~flags, 0), axis=1)
    with np.errstate(invalid="ignore"):
        shares = measure.shares(above, at_end_of_run(fp), fp[:, -1:], at_end_of_run(tp))
        found: Floats = measure.scaled((shares * flags).sum(axis=1) / tp[:, -1])
    return found
