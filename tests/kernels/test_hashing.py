import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scorecheck.kernels.hashing import checksum, hash_below, scramble
from scorecheck.kernels.sparse import Runs, gram, power_sums, sift
from scorecheck.kernels.splines import basis
from scorecheck.kernels.switch import forced


@pytest.fixture(params=[False, True], ids=["numpy", "compiled"])
def either_path(request):
    with forced(compiled=request.param):
        yield


def test_scramble_is_splitmix64(either_path):
    # The generator's first outputs from a state of 0.
    first = [scramble(np.zeros(1, np.int64), seed)[0] for seed in range(3)]
    assert first == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


@pytest.mark.parametrize("rows", [1, 7, 70_000])
def test_a_reading_may_change_to_compiled_loops_midway(rows):
    rng = np.random.default_rng(rows)
    event, scores = rng.random(rows) < 0.3, rng.normal(size=2 * rows)[::2]
    columns = [scores, rng.integers(-(2**63), 2**63 - 1, rows).astype("datetime64[us]")]
    with forced(compiled=False):
        expected = checksum(event, columns), scramble(scores, 5)
    with forced(compiled=True):
        assert checksum(event, columns) == expected[0] != checksum(~event, columns)
        assert_array_equal(scramble(scores, 5), expected[1], strict=True)


@pytest.mark.parametrize("sizes", [[1], [3], [1, 1, 1], [2, 1, 4, 1], [1, 3]])
def test_runs_number_the_rows_and_start_the_units(sizes, either_path):
    unit = np.repeat(np.arange(len(sizes)), sizes)
    runs = Runs(7 * unit - 9)
    assert runs.unit.tolist() == unit.tolist() and len(runs) == len(sizes)
    assert runs.starts.tolist() == [0, *np.cumsum(sizes)]


@pytest.mark.parametrize("copies", [1, 64, 175])
def test_power_sums_leave_out_what_is_only_rounding(copies, either_path):
    # The four units' sums by class are (1, 2), (2, -2), (1e-12, 0) and (-3, 1).
    sizes, values = [3, 2, 1, 2] * copies, [0.5, 2, 0.5, -2, 2, 1e-12, -3, 1] * copies
    event = np.array([0, 1, 0, 1, 0, 0, 0, 1] * copies, bool)
    runs = Runs(np.repeat(np.arange(len(sizes)), sizes))
    found = power_sums(runs, event, np.array(values), 1e-9)
    assert_allclose(found / copies, [4, 14, 9, -5, 1, 19, 97, 2])


def test_a_hash_below_a_count_is_the_remainder():
    bits = np.arange(-50, 50)
    assert hash_below(bits, 7).tolist() == [each % 7 for each in scramble(bits).tolist()]


@pytest.mark.parametrize("slots", [5, 300])
def test_entries_in_any_order_give_the_gram_matrix_of_their_table(slots, either_path):
    rng, table = np.random.default_rng(0), np.zeros((40, slots))
    unit, slot, amount = rng.integers(35, size=150), rng.integers(5, size=150), rng.normal(size=150)
    np.add.at(table, (unit, slot), amount)
    assert_allclose(gram(unit, 40, slot, amount, slots), table.T @ table)


def test_a_spline_has_the_same_basis_in_compiled_loops():
    values, knots = np.linspace(-9, 9, 101), np.array([-4.0, -1.0, 0.5, 3.0])
    with forced(compiled=False):
        expected = basis(values, knots)
    with forced(compiled=True):
        assert_array_equal(basis(values, knots), expected)


@pytest.mark.parametrize("slots", [2, 4, 40])
def test_sifting_keeps_the_largest_units_and_the_products_of_the_others(slots):
    rng, table = np.random.default_rng(slots), np.zeros((700, 2, slots))
    sizes = rng.integers(1, 6, 700)
    unit = np.repeat(np.arange(700), sizes)
    slot, amounts = rng.integers(slots, size=len(unit)), rng.random((2, len(unit)))
    amounts[1] -= 0.5
    np.add.at(table, (unit, slice(None), slot), amounts.T)
    by_class = table.reshape(700, 4, -1).sum(axis=2)
    largest = np.unique(np.abs(np.hstack([table[:, 0], by_class])).argsort(axis=0)[-3:])
    with forced(compiled=True):
        found = sift(Runs(unit), np.arange(700), slot, slots, list(amounts), 3)
    rest = np.delete(table, largest, axis=0)
    assert_array_equal(found.kept, largest)
    (place, slot, sums), listed = found.entries, np.zeros_like(table[largest])
    listed[place, :, slot] = sums.T
    assert_allclose(listed, table[largest])
    assert (np.diff(place) >= 0).all() and len(place) == np.count_nonzero(listed[:, 0])
    assert_allclose(found.products[0], [np.count_nonzero(rest[:, 0], axis=0), *rest.sum(axis=0)])
    rest = rest.reshape(len(rest), -1)
    assert_allclose(found.products[1], rest.T @ rest, atol=1e-12)
