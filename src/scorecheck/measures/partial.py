"""The start of the ROC curve: the area up to a false positive rate, and the recall there."""

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.design.completed import on_cells
from scorecheck.design.influence import CellInfluence
from scorecheck.measures.curves import Sweep, sweep
from scorecheck.reduce.tally import Tally, from_the_top

# Sums of weights are rounded, which must not decide whether a rate has reached a vertical step.
_SLACK = 1 + 1e-12


def row_at(along: Floats, positions: Array | float) -> Array:
    """The last row of a curve at or before each position."""
    rows: Array = np.searchsorted(along, np.multiply(positions, _SLACK), side="right") - 1
    return rows


def height_at(along: Floats, heights: Floats, positions: Array | float) -> Floats:
    """A curve's height at positions, straight across a tie and at the top of a vertical step."""
    before = row_at(along, positions)
    after = np.minimum(before + 1, len(along) - 1)
    run = along[after] - along[before]
    share = np.maximum(positions - along[before], 0) / np.where(run > 0, run, 1)
    found: Floats = heights[before] + share * (heights[after] - heights[before])
    return found


def recall_at(curve: Sweep, fpr: float) -> float:
    return float(height_at(curve.least_false_positive_rate, curve.recall, fpr))


def _within_limit(tally: Tally, max_fpr: float) -> tuple[Floats, Floats, Floats]:
    """For each cell: the false positive rate above it, its own, and the share of it that is
    flagged before the rate reaches ``max_fpr``."""
    rates = sweep(tally).least_false_positive_rate[::-1]
    above, own = rates[1:], rates[:-1] - rates[1:]
    room = np.clip(max_fpr - above, 0, own)
    reached = above <= max_fpr * _SLACK
    return above, own, np.where(own > 0, room / np.where(own > 0, own, 1), reached)


def mean_recall(tally: Tally, max_fpr: float) -> tuple[float, CellInfluence]:
    """The partial area divided by its width, and its influence. Needs both classes."""
    above, own, inside = _within_limit(tally, max_fpr)
    # What an event in each cell adds to the area, as a share of the most that it can.
    terms = np.clip(inside * (max_fpr - above - inside * own / 2) / max_fpr, 0, 1)
    counted = tally.events / tally.events.sum() * inside
    events_above = from_the_top(counted)[1:] + counted / 2
    value = float((tally.events * terms).sum() / tally.events.sum())
    return value, _centered(tally, events_above / max_fpr, terms)


def recall_influence(tally: Tally, fpr: float) -> CellInfluence:
    """A non-event above the threshold raises it, which costs recall by the curve's slope."""
    curve, inside, step = sweep(tally), _within_limit(tally, fpr)[2], min(fpr, 1 - fpr) / 2
    rise = recall_at(curve, fpr + step) - recall_at(curve, fpr - step)
    return _centered(tally, -inside * (rise / (2 * step) if step else 0), inside)


def _centered(tally: Tally, of_nonevent: Floats, of_event: Floats) -> CellInfluence:
    table = np.stack([of_nonevent, of_event])
    totals = tally.sum_w.sum(axis=1, keepdims=True)
    table -= (table * (tally.sum_w / totals)).sum(axis=1, keepdims=True)
    table[np.abs(table) < 1e-14] = 0
    return on_cells(tally, table / totals)


def standard_scale(max_fpr: float) -> tuple[float, float]:
    """The factor and shift from a mean recall to McClish's scale: chance is 1/2, and perfect 1."""
    chance = max_fpr**2 / 2
    shift = (1 - chance / (max_fpr - chance)) / 2
    return 1 - shift, shift
