"""What chance does to a binomial count. Effective counts need not be whole numbers."""

import math
from collections.abc import Callable

from scorecheck.measures.odds import whole_if_near

# Beyond this variance the distribution is normal for any purpose here, and log-gamma loses digits.
_NEARLY_NORMAL = 1e6


def at_least(count: float, rows: float, chance: float) -> float:
    from scipy.special import betainc

    if count <= 0 or count >= rows + 1:
        return float(count <= 0)
    return float(betainc(count, rows - count + 1, chance))


def at_most(count: float, rows: float, chance: float) -> float:
    from scipy.special import betaincc

    if count >= rows or count <= -1:
        return float(count >= rows)
    return float(betaincc(count + 1, rows - count, chance))


def two_sided_p(count: float, rows: float, chance: float) -> float:
    """The chance of a count that is no more likely than this one, as in R's ``binom.test``."""
    mean = whole_if_near(rows * chance)
    if math.isclose(count, mean, rel_tol=1e-9):
        return 1.0
    if chance in (0, 1):
        return 0.0
    if mean * (1 - chance) > _NEARLY_NORMAL:
        return min(1.0, 2 * min(at_least(count, rows, chance), at_most(count, rows, chance)))
    limit = _log_density(count, rows, chance) + 1e-7

    def as_rare(other: int) -> bool:
        return _log_density(other, rows, chance) <= limit

    if count < mean:
        start = first_whole(as_rare, math.ceil(mean), math.floor(rows) + 1)
        tail = at_least(start, rows, chance) if start <= rows else 0.0
        return min(1.0, at_most(count, rows, chance) + tail)
    end = first_whole(lambda other: not as_rare(other), 0, math.floor(mean) + 1) - 1
    return min(1.0, at_least(count, rows, chance) + at_most(end, rows, chance))


def central_range(rows: float, chance: float, level: float) -> tuple[float, float]:
    """The counts left when at most (1 - level) / 2 is cut from each tail."""
    tail, top = (1 - level) / 2, math.ceil(rows)
    low = first_whole(lambda count: at_most(count, rows, chance) > tail, 0, top)
    high = first_whole(lambda count: at_most(count, rows, chance) >= 1 - tail, low, top)
    return min(low, rows), min(high, rows)


def mean_absolute_gap(rows: float, chance: float) -> float:
    """The expected distance between the observed rate and the chance (de Moivre)."""
    variance = rows * chance * (1 - chance)
    if variance > _NEARLY_NORMAL or variance == 0:
        return math.sqrt(2 * variance / math.pi) / rows
    count = math.floor(rows * chance) + 1
    return 2 * count * (1 - chance) * math.exp(_log_density(count, rows, chance)) / rows


def jeffreys_p(count: float, rows: float, chance: float) -> float:
    """The Jeffreys posterior's weight on rates below the prediction: small if that is too low."""
    from scipy.special import betainc

    return float(betainc(count + 0.5, rows - count + 0.5, chance))


def _log_density(count: float, rows: float, chance: float) -> float:
    from scipy.special import betaln

    ways = -math.log1p(rows) - float(betaln(count + 1, rows - count + 1))
    return ways + count * math.log(chance) + (rows - count) * math.log1p(-chance)


def first_whole(holds: Callable[[int], bool], low: int, high: int) -> int:
    """The first whole number from ``low`` for which a rising condition holds, or else ``high``."""
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle + 1, high)
    return low
