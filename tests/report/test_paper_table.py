import numpy as np
import pytest
from scipy.special import expit

from scorecheck import evaluate
from scorecheck.core.estimate import with_interval
from scorecheck.core.wording import decimal

KEYS = ["auc", "observed_over_expected", "intercept", "slope", "ici", "brier"]


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    z = rng.normal(-2, 1, 1500)
    return rng.random(1500) < expit(z), {"old": expit(z + 0.7), "new": expit(z)}


def test_each_model_has_a_column_of_the_same_figures_as_measure_gives(rows):
    found = evaluate(*rows, threshold=[0.2, 0.1], cluster=np.arange(1500) % 60)
    table = found.paper_table()
    assert table["measure"][-2:].to_list() == ["Net benefit at 0.1", "Net benefit at 0.2"]
    for score in ("old", "new"):
        estimates = [found.measure(key, score=score) for key in KEYS]
        estimates += [found.measure("net_benefit", score=score, threshold=t) for t in (0.1, 0.2)]
        assert all(each.low < each.high for each in estimates)
        expected = [with_interval(estimates[0], decimal), *map(with_interval, estimates[1:])]
        assert table[score].to_list() == expected
    assert {"ici", "net_benefit"} <= set(found.measures()["measure"])


def test_a_score_that_is_no_probability_says_so_and_may_be_named_like_the_first_column(rows):
    table = evaluate(rows[0], {"measure": 100 * rows[1]["new"]}, threshold=10).paper_table()
    assert table.columns == ["measure_", "measure"]
    assert set(table["measure"][1:]) == {"not a probability"}


def test_without_thresholds_the_ends_of_the_decision_range_are_used(rows):
    table = evaluate(*rows, decision_range=(0.05, 0.3)).paper_table()
    assert table["measure"][-2:].to_list() == ["Net benefit at 0.05", "Net benefit at 0.3"]
