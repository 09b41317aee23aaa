"""Agreement with brute force and scikit-learn, on both paths and any number of threads."""

from functools import cache

import numpy as np
import polars as pl
import pytest
import sklearn.metrics
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from scorecheck import metrics
from scorecheck.kernels import threads

pytestmark = [
    pytest.mark.usefixtures("either_path"),
    pytest.mark.filterwarnings("ignore:y_score holds only two"),
]

SHAPES = {
    "even": lambda rng, n: rng.random(n),
    "signed": lambda rng, n: rng.normal(size=n),
    "float32": lambda rng, n: rng.normal(size=n).astype(np.float32),
    "ties": lambda rng, n: rng.integers(0, 7, n) / 8,
    "integers": lambda rng, n: rng.integers(-50, 50, n).astype(np.int8),
    "sorted": lambda rng, n: np.sort(rng.random(n)),
    "crowded": lambda rng, n: rng.random(n) ** 40,
    "clumps": lambda rng, n: rng.integers(0, 2, n) * 0.8 + 0.1 + rng.random(n) * 1e-13,
    "strided": lambda rng, n: rng.random((n, 2))[::-1, 1],
}


def samples(shape, sizes):
    rng = np.random.default_rng(list(SHAPES).index(shape))
    for rows in sizes:
        for rate in (0.03, 0.5, 0.95):
            y = rng.random(rows) < rate
            y[:2] = True, False
            weights = rng.integers(0, 5, rows) / 4  # sums are exact, so both drop the same points
            weights[:2] = 1
            for chosen in (None, weights, weights + 0.25):
                yield y.astype(int), SHAPES[shape](rng, rows), chosen


@pytest.fixture(autouse=True)
def three_threads_for_small_inputs(monkeypatch):
    monkeypatch.setattr(threads, "ROWS_PER_THREAD", 500)
    monkeypatch.setenv("SCORECHECK_THREADS", "3")


@pytest.mark.parametrize("shape", SHAPES)
def test_areas_match_brute_force(shape):
    for y, s, weights in samples(shape, (2, 9, 60, 400)):
        w, event = np.ones(len(y)) if weights is None else weights, y == 1
        own, others = s[event, None], s[~event]
        wins = w[event] @ ((own > others) + (own == others) / 2) @ w[~event]
        auc = wins / (w[event].sum() * w[~event].sum())
        assert metrics.roc_auc_score(y, s, sample_weight=weights) == pytest.approx(auc, abs=1e-12)
        flagged = s >= s[event & (w > 0), None]
        mean = np.average(flagged @ (w * y) / (flagged @ w), weights=w[event & (w > 0)])
        found = metrics.average_precision_score(y, s, sample_weight=weights)
        assert found == pytest.approx(mean, abs=1e-12)


@cache
def by_scikit_learn(shape, name, **arguments):
    function = getattr(sklearn.metrics, name)
    return [function(y, s, sample_weight=w, **arguments) for y, s, w in samples(shape, (2003,))]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("roc_auc_score", {}),
        ("roc_auc_score", {"max_fpr": 0.13}),
        ("average_precision_score", {}),
        ("roc_curve", {}),
        ("roc_curve", {"drop_intermediate": False}),
        ("precision_recall_curve", {}),
        ("precision_recall_curve", {"drop_intermediate": True}),
    ],
)
def test_ranking_matches_scikit_learn(shape, name, arguments):
    expected = by_scikit_learn(shape, name, **arguments)
    for (y, s, weights), theirs in zip(samples(shape, (2003,)), expected, strict=True):
        ours = getattr(metrics, name)(y, s, sample_weight=weights, **arguments)
        if name.endswith("score"):
            assert type(ours) is float
            assert ours == pytest.approx(theirs, abs=1e-12)
        else:
            assert_allclose(ours[:2], theirs[:2], rtol=0, atol=1e-12, strict=True)
            assert_array_equal(ours[2], theirs[2], strict=True)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("brier_score_loss", {}),
        ("brier_score_loss", {"scale_by_half": False}),
        ("log_loss", {}),
        ("log_loss", {"normalize": False}),
    ],
)
def test_losses_match_scikit_learn(name, arguments):
    for y, p, weights in samples("even", (300,)):
        ours, theirs = (
            getattr(library, name)(y, p, sample_weight=weights, **arguments)
            for library in (metrics, sklearn.metrics)
        )
        assert ours == pytest.approx(theirs, rel=1e-12)


@pytest.mark.parametrize("function", [metrics.roc_auc_score, metrics.average_precision_score])
def test_row_order_and_rising_transforms_change_no_bit(function):
    for y, s, _ in samples("signed", (3000,)):
        order, ranks = np.random.default_rng(0).permutation(len(y)), s.argsort().argsort()
        assert function(y, s) == function(y[order], s[order]) == function(y, ranks)


def test_inputs_are_left_as_they_were():
    for y, s, weights in samples("even", (3000,)):
        for each in (y, s, weights):
            if each is not None:
                each.flags.writeable = False
        for name in metrics.__all__:
            ours = getattr(metrics, name)
            np.testing.assert_equal(
                ours(y, s, sample_weight=weights),
                ours(pl.Series(y), s.tolist(), sample_weight=weights),
            )


@pytest.mark.parametrize(
    "name", ["roc_auc_score", "average_precision_score", "brier_score_loss", "log_loss"]
)
def test_works_with_make_scorer(name):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 2))
    y = (x[:, 0] + rng.normal(size=200) > 1).astype(int)

    def scores(library, labels, **arguments):
        function = getattr(library, name)
        scorer = sklearn.metrics.make_scorer(function, response_method="predict_proba", **arguments)
        return cross_val_score(LogisticRegression(), x, labels, scoring=scorer, cv=2)

    expected = scores(sklearn.metrics, y)
    assert_allclose(scores(metrics, y), expected, rtol=1e-12)
    named = scores(metrics, np.where(y, "fraud", "legit"), pos_label="fraud")
    assert_allclose(named, expected, rtol=1e-9)
