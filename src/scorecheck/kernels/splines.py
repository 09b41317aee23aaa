"""The basis of a restricted cubic spline."""

import numpy as np

from scorecheck.core.arrays import Floats
from scorecheck.kernels.switch import frozen, if_at_hand, use_compiled

# The quantiles at which so many knots lie (Harrell 2015, section 2.4.6).
KNOTS = {5: (0.05, 0.275, 0.5, 0.725, 0.95), 4: (0.05, 0.35, 0.65, 0.95), 3: (0.1, 0.5, 0.9)}


def knot_count(events: float) -> int:
    return 5 if events >= 200 else 4 if events >= 50 else 3


def basis(values: Floats, knots: Floats) -> Floats:
    """Cubic between the outer knots, and linear beyond them. There are none, or at least three."""
    columns = np.empty((max(len(knots), 2), len(values)))
    columns[0], columns[1] = 1, values
    if len(knots):
        _fill_cubics(columns[1], knots, columns[2:])
    return columns.T


def _fill_cubics(values: Floats, knots: Floats, columns: Floats) -> None:
    if use_compiled(len(values), 20):
        from scorecheck.kernels.compiled import splines

        with if_at_hand():
            splines.fill_cubics(values, frozen(knots, np.float64), columns)
            return
    inside = np.minimum(values, knots[-1])
    beyond = 3 * (values - inside)

    def cubic(knot: float) -> Floats:
        past = np.maximum(inside - knot, 0)
        scaled: Floats = (past + beyond) * past * past / (knots[-1] - knot)
        return scaled

    last = cubic(knots[-2])
    for column, knot in zip(columns, knots, strict=False):
        np.subtract(cubic(knot), last, out=column)
