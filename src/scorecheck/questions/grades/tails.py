"""Vasicek's test of a grade. Effective counts need not be whole numbers."""

import math

import numpy as np

from scorecheck.core.arrays import Floats

_FARTHEST = 38  # standard deviations, beyond which the normal density is 0 in a float
_STEPS = np.array([-16.0, -8, -4, -2, -1, 0, 1, 2, 4, 8, 16])
_NODES = 12


def vasicek_p(count: float, rows: float, chances: Floats, shares: Floats, rho: float) -> float:
    """The chance of at least so many events if one normal factor, with asset correlation ``rho``,
    moves every row. ``shares`` of the rows have each of ``chances`` in the long run.

    It is the binomial tail averaged over the factor. The usual limit for endless rows leaves out
    the binomial scatter, and so rejects small grades too often.
    """
    from scipy.special import betainc, ndtr, ndtri

    if count <= 0:
        return 1.0

    def chance_at(factor: Floats) -> Floats:
        moved = (ndtri(chances) + math.sqrt(rho) * factor[..., None]) / math.sqrt(1 - rho)
        return np.asarray(ndtr(moved) @ shares).clip(0, 1)

    # The tail climbs from 0 to 1 where the chance passes the observed rate, so panels crowd there.
    whole, fine = np.arange(-_FARTHEST, _FARTHEST + 1.0), np.linspace(-_FARTHEST, _FARTHEST, 4001)
    rate = count / (rows + 1)
    near = rate + _STEPS * math.sqrt(rate * (1 - rate) / (rows + 2))
    ends = np.union1d(whole, np.interp(near, chance_at(fine), fine))
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    half = np.diff(ends)[:, None] / 2
    factor = ends[:-1, None] + half * (nodes + 1)
    tails = betainc(count, rows - count + 1, chance_at(factor))
    total = (half * weights * np.exp(-(factor**2) / 2) * tails).sum() / math.sqrt(2 * math.pi)
    return min(float(total), 1.0)
