import numpy as np
import pytest

from scorecheck.design.intervals import critical_value, two_sided_p
from scorecheck.questions.earlier.levels import Series, _crossings

Z = critical_value(0.95)
NOISE = np.random.default_rng(1).normal(size=60)


def level(values, badness=np.negative):
    values = np.asarray(values, float)
    return Series(values[:, None] + [0, -Z, Z], np.ones(len(values)), badness).level(0.95)


def path(*stretches):
    values = np.repeat(stretches[::2], stretches[1::2])
    return values + NOISE[: len(values)]


@pytest.mark.parametrize("runs", [3, 12, 80])
def test_the_allowance_for_the_search_matches_a_brute_force(runs):
    rng = np.random.default_rng(runs)
    weights = rng.uniform(1, 3, runs)
    sums = (rng.normal(size=(40_000, runs)) * np.sqrt(weights)).cumsum(axis=1)
    before = weights.cumsum()[:-1]
    after = weights.sum() - before
    gaps = sums[:, :-1] / before - (sums[:, -1:] - sums[:, :-1]) / after
    passed = np.mean((gaps / np.sqrt(1 / before + 1 / after)).max(axis=1) > 2.6)
    assert two_sided_p(2.6) / 2 + _crossings(2.6, weights) == pytest.approx(passed, rel=0.25)


@pytest.mark.parametrize("runs", [3, 50])
def test_an_unchanged_measure_seldom_falls(runs):
    noise = np.random.default_rng(runs).normal(size=(500, runs))
    assert np.mean([level(each).fell for each in noise]) < 0.045


def test_a_lasting_fall_is_dated_and_set_against_all_the_good_runs():
    found = level(values := path(0, 10, -5, 40))
    assert (found.fell, found.good, found.since) == (True, list(range(10)), 10)
    assert found.difference.value == pytest.approx(values[10:].mean() - values[:10].mean())
    assert found.difference.se == pytest.approx(np.sqrt(1 / 10 + 1 / 40))


def test_a_slide_that_no_step_shows_is_found():
    values = NOISE[:24] / 2 - 0.2 * np.arange(24)
    assert np.diff(values).min() > -Z * np.sqrt(2)
    assert level(values).fell


def test_a_mended_fall_is_over_and_does_not_lower_the_good_level():
    assert not level(path(0, 10, -6, 5, 0, 1)).fell
    again = level(path(0, 10, -6, 20, 0, 5, -3, 4))
    assert (again.fell, again.since) == (True, 35)
    assert again.before.value == pytest.approx(0, abs=0.5)


def test_a_fall_that_is_half_mended_still_stands():
    found = level(path(0, 10, -12, 5, -5, 3))
    assert (found.fell, found.since, found.latest) == (True, 10, [15, 16, 17])


def test_a_clear_rise_is_the_new_good_level():
    found = level(path(0, 20, 8, 5, 3, 5))
    assert (found.fell, found.good[0]) == (True, 20)
    assert found.before.value == pytest.approx(8, abs=1)


def test_only_a_move_away_from_the_ideal_is_a_fall():
    moves = path(0, 5, 9, 5), path(0, 5, -9, 5), path(9, 5, 0, 5)
    assert [level(each, np.abs).fell for each in moves] == [True, True, False]


def test_runs_that_share_rows_are_not_pooled_as_independent():
    noise = np.random.default_rng(2).normal(size=(200, 47))
    windows = [np.convolve(each, np.full(8, 8**-0.5), "valid") for each in noise]
    assert np.mean([level(each).fell for each in windows]) < 0.06
