"""Find the estimates that lie apart from the others."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from scorecheck.core.arrays import Bools, Floats, Ints
from scorecheck.core.estimate import Estimate
from scorecheck.design.intervals import critical_value, two_sided_p


def outliers(
    for_blame: Sequence[Estimate],
    for_tests: Sequence[Estimate],
    sizes: Sequence[float],
    covariance: Floats | None,
    material: Callable[[Floats, Floats], Bools],
    badness: Callable[[Floats], Floats],
) -> Iterator[tuple[int, float, float]]:
    """Positions in the order of their blame, each with the weighted mean of the others and the
    p-value of the clearest gap that is left. Each is set aside in its turn, or one bad group would
    make every good one differ.

    The two sets of estimates differ only in their level. Limits are lopsided, so the level of the
    tests would change the order, and that is why the blame has its own.

    A gap has two sides. Where the clearest is the better side, and is half of what is left or one
    of two, the worse side is named instead.
    """
    tables = [
        np.array([(e.value, e.value - e.low, e.high - e.value) for e in each])
        for each in (for_blame, for_tests)
    ]

    def gaps(table: Floats, left: Ints, shares: Floats) -> tuple[Floats, Floats]:
        """The mean of the others, and the gap to it over the reach of their joint interval."""
        value, below, above = table[left].T
        rest = np.maximum(1 - shares, 1e-300)
        others = _without_each(shares * value) / rest
        their_below, their_above = (
            np.sqrt(_without_each(np.square(shares * half_width))) / rest
            for half_width in (below, above)
        )
        half_width = np.where(
            value > others, np.hypot(below, their_above), np.hypot(above, their_below)
        )
        if covariance is not None:
            half_width *= _tied_together(covariance[np.ix_(left, left)], shares, rest)
        return others, np.round(np.abs(value - others) / half_width, 9) * material(value, others)

    left, p_value = np.arange(len(for_blame)), 0.0
    while len(left) > 1:
        shares = np.take(sizes, left) / np.take(sizes, left).sum()
        (others, clarity), (_, tested) = (gaps(each, left, shares) for each in tables)
        if not clarity.max() > 0:
            return
        worse = badness(tables[0][left, 0]) > badness(others)
        clearest, of_worse = int(clarity.argmax()), clarity * worse
        one_of_two = len(left) == 2 and of_worse.any()
        if one_of_two or (of_worse.max() > 1 and shares[clearest] > 0.5 - 1e-9):
            clearest = int(of_worse.argmax())
        assert for_tests[0].level is not None
        p_value = max(p_value, two_sided_p(tested.max() * critical_value(for_tests[0].level)))
        yield int(left[clearest]), float(others[clearest]), p_value
        left = np.delete(left, clearest)


def _without_each(terms: Floats) -> Floats:
    sums: Floats = np.maximum(terms.sum() - terms, 0)
    return sums


def _tied_together(covariance: Floats, shares: Floats, rest: Floats) -> Floats:
    """Each gap's standard error, over what it would be if the estimates were independent."""
    contrasts = (np.eye(len(shares)) - shares) / rest[:, None]
    actual = ((contrasts @ covariance) * contrasts).sum(axis=1)
    independent = np.square(contrasts) @ covariance.diagonal()
    # With a floor, since a few clusters can make any two parts seem to move as one.
    factors: Floats = np.sqrt(np.maximum(actual / np.where(independent > 0, independent, 1), 0.1))
    return np.where(independent > 0, factors, 1.0)
