"""The population stability index (PSI), and the value that chance alone would give it."""

import math
from dataclasses import dataclass

import numpy as np

from scorecheck.core.arrays import Bools, Floats
from scorecheck.questions.periods.score_bands import BANDS
from scorecheck.questions.periods.shape import Stability
from scorecheck.reduce.tally import Tally

_LEAST_ROWS_PER_BAND = 5


@dataclass(frozen=True)
class BandWeights:
    """Rows in score bands: each band's weight and squared weights, in units of a typical weight."""

    sum_w: Floats
    square: Floats

    @staticmethod
    def of(tally: Tally, members: Bools) -> "BandWeights":
        sum_w, square = tally.sum_w.sum(axis=0) / tally.unit, tally.square.sum(axis=0)
        return BandWeights(members @ sum_w, members @ square)

    @property
    def uneven(self) -> bool:
        return bool((self.sum_w != self.square).any())

    @property
    def shares(self) -> Floats:
        return self.sum_w / float(self.sum_w.sum())

    @property
    def effective_rows(self) -> float:
        return float(self.sum_w.sum() ** 2 / self.square.sum())


def stability(
    reference: BandWeights,
    later: BandWeights,
    level: float,
    covariance: Floats | None = None,
    df: float = math.inf,
) -> Stability:
    """PSI = sum of (q - p) ln(q / p) over bands. A band that is empty on one side counts as half a
    row there, or as the other side's share if that is less. One that is empty on both is left out.

    ``covariance`` is that of q - p under the design, on ``df`` degrees of freedom, for Rao and
    Scott's second-order correction.
    """
    used = reference.sum_w + later.sum_w > 0
    reference, later = sides = [
        BandWeights(e.sum_w[used], e.square[used]) for e in (reference, later)
    ]
    if (bands := int(used.sum())) < 2:
        return Stability(reason="both sides have one and the same score, so there are no bands")
    least = _LEAST_ROWS_PER_BAND * min(bands, BANDS)
    if min(each.effective_rows for each in sides) < least:
        return Stability(reason=f"PSI over {bands} bands needs {least} scores on each side")
    p, q = (
        np.where(own.sum_w > 0, own.shares, np.minimum(0.5 / own.effective_rows, other.shares))
        for own, other in (sides, sides[::-1])
    )
    value = float(((q - p) * np.log(q / p)).sum())
    if df < 1:
        return Stability(value, reason="a chance value needs at least 2 clusters on each side")
    # Independent rows give (1/n + 1/m) chi-square; the design may only raise that.
    nulls = [_NullDistribution(sum(1 / each.effective_rows for each in sides), bands - 1.0)]
    if covariance is not None:
        scaled = covariance[np.ix_(used, used)] / np.sqrt(np.outer(p + q, p + q) / 4)
        if (mean := float(np.trace(scaled))) > 1e-9 * nulls[0].scale:
            half_variance = float(np.square(scaled).sum())
            nulls.append(_NullDistribution(half_variance / mean, mean**2 / half_variance, df))
    tested = min(value, _likelihood_ratio(reference, later))
    return Stability(
        value, max(null.quantile(level) for null in nulls), max(null.tail(tested) for null in nulls)
    )


@dataclass(frozen=True)
class _NullDistribution:
    """A scaled chi-square, or an F where a few clusters gave the scale (Thomas and Rao)."""

    scale: float
    df: float
    scale_df: float = math.inf

    def quantile(self, level: float) -> float:
        from scipy.special import chdtri, fdtri

        if math.isinf(self.scale_df):
            return self.scale * float(chdtri(self.df, 1 - level))
        return self.scale * self.df * float(fdtri(self.df, self.df * self.scale_df, level))

    def tail(self, value: float) -> float:
        from scipy.special import chdtrc, fdtrc

        if math.isinf(self.scale_df):
            return float(chdtrc(self.df, value / self.scale))
        return float(fdtrc(self.df, self.df * self.scale_df, value / self.scale / self.df))


def _likelihood_ratio(reference: BandWeights, later: BandWeights) -> float:
    """The G statistic with Williams's correction, on PSI's scale.

    The two agree in large samples, but a nearly empty band gives PSI a far heavier tail than the
    chi-square's, and a verdict over many periods lies in that tail.
    """
    from scipy.special import rel_entr

    sizes = np.array([reference.effective_rows, later.effective_rows])
    shares = np.array([reference.shares, later.shares])
    pooled, scale = sizes @ shares / sizes.sum(), (1 / sizes).sum()
    statistic = 2 * sizes @ rel_entr(shares, pooled).sum(axis=1)
    # A band of tiny weights would otherwise pass for a band that expects no rows.
    rarity = (1 / np.maximum(pooled, 1 / sizes.sum())).sum() - 1
    correction = 1 + (scale - 1 / sizes.sum()) * rarity / (6 * (len(pooled) - 1))
    return max(float(scale * statistic / correction), 0.0)
