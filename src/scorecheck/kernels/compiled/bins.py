"""Sums and minima by bin. Numba checks no index, so these loops do."""

import numpy as np

from scorecheck.core.arrays import Array, Bools, Floats, Ints
from scorecheck.kernels.compiled import kernel, prefetch, summing_kernel

_AHEAD = 24  # rows


@kernel
def add(index: Ints, weights: Floats | None, sums: Array) -> None:
    if weights is not None and len(weights) != len(index):
        raise ValueError("There must be one weight for each index.")
    for row in range(len(index)):
        at = np.uint64(index[row])
        if at >= np.uint64(len(sums)):
            raise ValueError("An index is outside the bins.")
        if weights is None:
            sums[at] += 1
        else:
            sums[at] += weights[row]


@kernel
def deal(index: Ints, places: Ints, order: Ints) -> None:
    """Write each row at its bin's next place. The index was checked when the bins were counted."""
    for row in range(len(index)):
        at = np.uint64(index[row])
        order[np.uint64(places[at])] = row
        places[at] += 1


@kernel
def lower(index: Ints, values: Array, least: Array) -> None:
    if len(values) != len(index):
        raise ValueError("There must be one value for each index.")
    for row in range(len(index)):
        at = np.uint64(index[row])
        if at >= np.uint64(len(least)):
            raise ValueError("An index is outside the bins.")
        if values[row] < least[at]:
            least[at] = values[row]


@kernel
def add_moments(index: Ints, values: Floats, weights: Floats | None, sums: Floats) -> None:
    """``sums`` has a line for each bin: the weight, times the value to the powers 0, 1 and 2."""
    if len(values) != len(index) or (weights is not None and len(weights) != len(index)):
        raise ValueError("There must be one value and weight for each index.")
    for row in range(len(index)):
        at = np.uint64(index[row])
        if at >= np.uint64(len(sums)):
            raise ValueError("An index is outside the bins.")
        weight = 1.0 if weights is None else weights[row]
        first = values[row] * weight
        sums[at, 0] += weight
        sums[at, 1] += first
        sums[at, 2] += first * values[row]


@kernel
def add_on_grid(
    values: Floats, low: float, scale: float, event: Bools, weights: Floats | None, sums: Floats
) -> bool:
    """As ``add_moments``, with the bins 2 * cell + event. Gives up at a value outside the cells."""
    if len(event) != len(values) or (weights is not None and len(weights) != len(values)):
        raise ValueError("There must be one class and weight for each value.")
    cells = len(sums) // 2
    for row in range(len(values)):
        position = (values[row] - low) * scale
        if not 0 <= position < cells:
            return False
        cell = np.int64(position)
        at, within = np.uint64(2 * cell + event[row]), position - cell
        weight = 1.0 if weights is None else weights[row]
        sums[at, 0] += weight
        sums[at, 1] += within * weight
        sums[at, 2] += within * weight * within
    return True


@summing_kernel
def spiegelhalter(probability: Floats, event: Bools, weights: Floats | None) -> tuple[float, float]:
    if len(event) != len(probability) or (weights is not None and len(weights) != len(event)):
        raise ValueError("There must be one class and weight for each probability.")
    total = variance = 0.0
    for row in range(len(probability)):
        chance = probability[row]
        lean = (1 - 2 * chance) * (1.0 if weights is None else weights[row])
        total += (event[row] - chance) * lean
        variance += chance * (1 - chance) * (1 - 2 * chance) * lean
    return total, variance


@kernel
def count_and_bound(
    index: Ints, event: Bools, values: Array, lines: Floats, counts: Floats, ends: Array
) -> None:
    """Fill ``counts`` by bin and class, and ``ends`` with the least value and least negated value.
    They are kept together in ``lines`` meanwhile, so that a row costs one miss of the cache."""
    if len(values) != len(index) or len(event) != len(index):
        raise ValueError("There must be one value and class for each index.")
    for line in lines:
        line[0], line[1], line[2], line[3] = 0.0, 0.0, np.inf, -np.inf
    flat, half = lines.ravel(), (len(lines) + 1) // 2
    for row in range(len(index)):
        if np.uint64(index[row]) >= np.uint64(len(lines)):
            raise ValueError("An index is outside the bins.")
        at, value = _line(index[row], half), np.float64(values[row])
        prefetch(flat, np.int64(_line(index[min(row + _AHEAD, len(index) - 1)], half)) * 4)
        lines[at, np.uint64(event[row])] += 1
        lines[at, 2] = min(lines[at, 2], value)
        lines[at, 3] = max(lines[at, 3], value)
    for place in range(len(lines)):
        at = _line(place, half)
        counts[2 * place], counts[2 * place + 1] = lines[at, 0], lines[at, 1]
        ends[0, place], ends[1, place] = lines[at, 2], 0.0 - lines[at, 3]


@kernel
def _line(place: int, half: int) -> np.uint64:
    """The even bins lie together, since few rows equal a cut."""
    return np.uint64((place >> 1) + (place & 1) * half)
