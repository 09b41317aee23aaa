"""The area under the ROC curve, as the share of event and non-event pairs in the right order."""

import numpy as np

from scorecheck.core.arrays import Array, Floats
from scorecheck.design.influence import CellInfluence
from scorecheck.measures.shape import Pairs
from scorecheck.reduce.tally import EVENT, NONEVENT, Tally, from_the_top


def count_pairs(tally: Tally) -> Pairs:
    if tally.weighted:
        with np.errstate(over="ignore"):
            return Pairs(*(float(each) for each in _pairs(tally.events, tally.nonevents)))
    whole: Array = tally.sum_w.astype(np.int64)
    if tally.events.sum() * tally.nonevents.sum() >= 2**62:
        whole = whole.astype(object)
    return Pairs(*(int(each) for each in _pairs(whole[EVENT], whole[NONEVENT])))


def _pairs(events: Array, nonevents: Array) -> tuple[float, float, float]:
    below = np.cumsum(nonevents)[:-1]
    above = np.cumsum(nonevents[::-1])[::-1][1:]
    return (events[1:] * below).sum(), (events * nonevents).sum(), (events[:-1] * above).sum()


def pair_shares(tally: Tally) -> Pairs:
    """The pairs as shares of all pairs, at any scale of the weights. Needs both classes."""
    shares = _pairs(tally.events / tally.events.sum(), tally.nonevents / tally.nonevents.sum())
    return Pairs(*(float(each / sum(shares)) for each in shares))


def area(tally: Tally) -> float:
    """(correct + tied / 2) / all pairs. Needs both classes."""
    pairs = pair_shares(tally) if tally.weighted else count_pairs(tally)
    return (2 * pairs.correct + pairs.tied) / (2 * (pairs.correct + pairs.tied + pairs.wrong))


def placements(tally: Tally) -> Floats:
    """For a non-event in each cell, the share of events above it; for an event, the share of
    non-events below it. Ties count one half, and either row averages to the AUC."""
    shares = tally.sum_w / tally.sum_w.sum(axis=1, keepdims=True)
    events_above = from_the_top(shares[EVENT])[1:] + shares[EVENT] / 2
    nonevents_below = np.cumsum(shares[NONEVENT]) - shares[NONEVENT] / 2
    both: Floats = np.stack([events_above, nonevents_below])
    return both.clip(0, 1)


def area_influence(tally: Tally, auc: float) -> CellInfluence:
    centered = placements(tally) - auc
    centered[np.abs(centered) < 1e-14] = 0  # so that no variation gives a variance of exactly 0
    return CellInfluence(tally, centered / tally.sum_w.sum(axis=1, keepdims=True))


def areas(sums_w: Floats) -> Floats:
    """The AUC of each bootstrap draw that holds both classes, from Σw shaped (draws, 2, cells)."""
    events, nonevents = sums_w[:, EVENT], sums_w[:, NONEVENT]
    below = np.cumsum(nonevents, axis=1)
    totals = events.sum(axis=1), below[:, -1].copy()
    usable = (totals[0] > 0) & (totals[1] > 0)
    below -= nonevents / 2
    below /= np.where(usable, totals[1], 1)[:, None]
    found: Floats = np.einsum("ij,ij->i", events, below)[usable] / totals[0][usable]
    return found.clip(0, 1)
