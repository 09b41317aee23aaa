"""The loop of ``kernels/splines.py``, which gives the very same bits."""

from functools import partial

from scorecheck.core.arrays import Floats
from scorecheck.kernels.compiled import kernel

_dividing_kernel = partial(kernel, error_model="numpy")  # a test for zero would forbid vectors


@_dividing_kernel
def _cubic(value: float, knot: float, end: float) -> float:
    inside = min(value, end)
    past = max(inside - knot, 0.0)
    return (past + 3 * (value - inside)) * past * past / (end - knot)


@_dividing_kernel
def fill_cubics(values: Floats, knots: Floats, columns: Floats) -> None:
    last, end = knots[-2], knots[-1]
    for at in range(len(columns)):
        column, knot = columns[at], knots[at]
        for row in range(len(values)):
            column[row] = _cubic(values[row], knot, end) - _cubic(values[row], last, end)
