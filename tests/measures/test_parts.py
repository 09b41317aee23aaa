import numpy as np
import pytest
from scipy.stats import norm

import scorecheck
from scorecheck.design.intervals import wald
from scorecheck.design.inversion import p_beyond
from scorecheck.measures.catalogue import OBSERVED_OVER_EXPECTED
from scorecheck.measures.parts import Parts, design_effects
from scorecheck.reduce.cuts import Cuts
from scorecheck.reduce.tally import ScoreCells

VALUES = np.array([0.8, 1.1, 1.5])
COVARIANCE = np.array([[4, 2, -1], [2, 9, 1], [-1, 1, 2]]) / 1000
ESTIMATES = [wald(*each, 0.95) for each in zip(VALUES, COVARIANCE.diagonal(), strict=True)]
Z = norm.ppf(0.975)


@pytest.fixture(scope="module")
def evaluation():
    return scorecheck.evaluate([0, 1, 0, 1, 1], [0.1, 0.2, 0.6, 0.7, 0.9])


@pytest.mark.parametrize("tied", [False, True])
def test_contrasts_of_symmetric_intervals_are_walds(evaluation, tied):
    covariance = COVARIANCE if tied else np.diag(COVARIANCE.diagonal())
    parts = Parts(OBSERVED_OVER_EXPECTED, ESTIMATES, 7 * covariance if tied else None)

    def half_width(weights):
        return Z * np.sqrt(weights @ covariance @ weights)

    found = parts.take([2, 0]).difference(evaluation._view)
    reach = half_width(np.array([-1, 0, 1]))
    assert (found.low, found.high) == pytest.approx((0.7 - reach, 0.7 + reach))
    contrasts = np.array([[1, -0.6, -0.4], [-5 / 7, 1, -2 / 7], [-0.625, -0.375, 1]])
    others, gaps = parts.against_rest(np.array([0.5, 0.3, 0.2]))
    assert VALUES - others == pytest.approx(contrasts @ VALUES)
    assert gaps == pytest.approx([abs(each @ VALUES) / half_width(each) for each in contrasts])


def test_parts_that_move_as_one_keep_the_least_variance():
    effects = design_effects(np.array([[1.0, -1], [1, 1]]), np.ones((2, 2)), np.full(2, 0.25))
    assert effects == pytest.approx([0.25, 2])


@pytest.mark.parametrize("errors", [0.5, 2, 6, 20])
def test_the_p_value_past_a_mark_is_the_normal_one(errors):
    found = wald(1 + errors / 10, 0.01, 0.95)
    assert p_beyond(found, 1, 1) == pytest.approx(2 * norm.sf(errors), rel=1e-5, abs=0)
    assert p_beyond(found, 1, -1) == 1


def test_the_cells_of_a_tally_are_parts_like_any_other(evaluation):
    view = evaluation._view
    parts = evaluation._answer(view.parts(ScoreCells(view.scores[0], Cuts(np.array([0, 0.5])))))
    assert {n: evaluation._answer(e.totals()).rows for n, e in parts.items()} == {"0": 2, "1": 3}
