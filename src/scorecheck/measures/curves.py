"""The counts at every threshold of a tally, from which each curve is a ratio."""

from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Array, Floats, Ints
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally


class Rates:
    """Of counts whose last axis runs between flagging nobody and flagging everybody."""

    tp: Floats
    fp: Floats

    @property
    def alerts(self) -> Floats:
        return self.tp + self.fp

    @property
    def recall(self) -> Floats:
        return ratio(self.tp, _of_everybody(self.tp))

    @property
    def false_positive_rate(self) -> Floats:
        return ratio(self.fp, _of_everybody(self.fp))

    @property
    def precision(self) -> Floats:
        return ratio(self.tp, self.alerts)


def _of_everybody(counts: Floats) -> Floats:
    return np.maximum(counts[..., :1], counts[..., -1:])


@dataclass(frozen=True)
class Sweep(Rates):
    """Row 0 flags nobody; row i flags from the inner score ``thresholds[i - 1]`` upwards."""

    thresholds: Array
    tp: Floats
    fp: Floats

    @property
    def flagged_share(self) -> Floats:
        return ratio(self.tp + self.fp, self.tp[-1] + self.fp[-1])

    @property
    def least_false_positive_rate(self) -> Floats:
        """At which each row's recall can be had. Under censoring the rate itself can step back,
        where an event stands for some of the alerts above it."""
        return np.minimum.accumulate(self.false_positive_rate[::-1])[::-1]

    @property
    def lift(self) -> Floats:
        return ratio(self.recall, self.flagged_share)


def sweep(tally: Tally) -> Sweep:
    return Sweep(tally.lowest[::-1], tally.flagged[EVENT, ::-1], tally.flagged[NONEVENT, ::-1])


def ratio(part: Array, whole: Array | float) -> Floats:
    """NaN where the whole is zero."""
    shares: Floats = part / np.where(np.equal(whole, 0), np.nan, whole)
    return shares


def hull_corners(curve: Sweep) -> Ints:
    """The rows at the corners of the ROC curve's convex hull: the cheapest at some cost ratio."""
    fp, tp = curve.fp / (curve.fp[-1] or 1), curve.tp / (curve.tp[-1] or 1)
    corners, segments = [0, len(fp) - 1], [(0, np.arange(1, len(fp) - 1), len(fp) - 1)]
    while segments:
        first, between, last = segments.pop()
        heights = (tp[between] - tp[first]) * (fp[last] - fp[first])
        heights -= (fp[between] - fp[first]) * (tp[last] - tp[first])
        if len(outside := between[heights > 1e-16]):
            top = int(between[heights.argmax()])
            corners.append(top)
            segments += [(first, outside[outside < top], top), (top, outside[outside > top], last)]
    return np.unique(corners)


def thin(curve: Sweep, points: int) -> Ints:
    """About this many rows at most that draw every curve well, on plain and logarithmic axes."""
    if len(curve.tp) <= points:
        return np.arange(len(curve.tp))
    fpr = curve.least_false_positive_rate
    log_fpr = np.log(np.maximum(fpr, fpr[fpr > 0].min()))
    path = np.cumsum(np.diff(fpr + curve.recall + log_fpr / max(-log_fpr[0], 1), prepend=-1))
    spaced = np.searchsorted(path, np.linspace(path[0], path[-1], points * 2 // 3))
    corners = hull_corners(curve)
    corners = corners[np.linspace(0, len(corners) - 1, points // 3).round().astype(np.int64)]
    return np.unique(np.concatenate([np.minimum(spaced, len(path) - 1), corners]))
