"""The isotonic (CORP) reliability curve, and where that of a calibrated model would lie."""

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.measures.band_sums import BandSums
from scorecheck.measures.quantiles import quantile_of_sorted
from scorecheck.questions.calibration.edges import with_ties_apart
from scorecheck.questions.calibration.isotonic import block_starts, fit_isotonic
from scorecheck.questions.calibration.shape import Isotonic

_MOST_POINTS = 200
_DRAWS = 400


def thinned(fine: BandSums) -> BandSums:
    """Few enough bands to draw, none of them empty, and large ties apart."""
    held = np.flatnonzero(fine.sum_w.sum(axis=0))
    starts = held[:: -(-len(held) // _MOST_POINTS)]
    return fine.merged(with_ties_apart(fine, [0.0, *fine.edges[starts[1:]], 1.0]))


def reliability_curve(bands: BandSums, rows: Floats, level: float, seed: int) -> Isotonic:
    """Redraw each band's effective ``rows`` from its own prediction, and fit again."""
    sum_w = bands.sum_w.sum(axis=0)
    predicted = np.minimum(bands.expected.sum(axis=0) / sum_w, 1.0)
    rates = _draw_rates(_steady(predicted), _steady(rows), np.random.default_rng(seed))
    # Lifting each draw above the one before keeps them apart, so that one fit serves all.
    weights = np.tile(sum_w / sum_w.sum(), _DRAWS)
    lifted = (rates / (rates.max() or 1) + 2 * np.arange(_DRAWS)[:, None]).ravel()
    starts = block_starts(lifted * weights, weights)
    pooled = np.add.reduceat(rates.ravel() * weights, starts) / np.add.reduceat(weights, starts)
    fits = np.repeat(pooled, np.diff(starts, append=len(weights))).reshape(rates.shape)
    ordered = np.sort(fits.T.copy())
    low, high = (quantile_of_sorted(ordered, (1 + e) / 2).clip(0, 1) for e in (-level, level))
    return Isotonic(predicted, fit_isotonic(bands.sum_w).fitted, low, high)


def _draw_rates(predicted: Floats, rows: Floats, rng: np.random.Generator) -> Floats:
    """A fraction of a row is a whole one whose rarer outcome is that much less likely."""
    whole, rarer = np.ceil(rows), np.minimum(predicted, 1 - predicted)
    counts = rng.binomial(whole.astype(np.int64), rarer * (rows / whole), (_DRAWS, len(rows)))
    return np.where(predicted <= 0.5, counts / rows, 1 - counts / rows)


def _steady(values: Floats) -> Floats:
    """Without the last digits, which depend on the order of the rows and would sway the draws."""
    return values.astype(np.float32).astype(np.float64)
