"""Several classes and labels, and the conventions for the event, against scikit-learn."""

import math
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics
from numpy.testing import assert_allclose
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from scorecheck import InputError, metrics
from scorecheck.kernels.switch import forced
from scorecheck.metrics import average_precision_score, log_loss, roc_auc_score

pytestmark = pytest.mark.filterwarnings("error")

S = np.array([0.9, 0.7, 0.6, 0.3, 0.2])
Y = [0, 1, 2, 1]
P = np.array([[0.5, 0.3, 0.2], [0.1, 0.7, 0.2], [0.3, 0.4, 0.3], [0.2, 0.4, 0.4]])
FLAGS = np.eye(3, dtype=int)[Y]


def draw(ties, rows=60, classes=4):
    rng = np.random.default_rng(ties)
    odds = rng.integers(1, 4, (rows, classes)) if ties else rng.random((rows, classes))
    y, flags = np.arange(rows) ** 2 % 11 % classes, rng.random((rows, classes)) < 0.4
    y[:classes] = range(classes)
    flags[np.arange(rows), y], flags[np.arange(rows), (y + 1) % classes] = True, False
    return y, flags, odds / odds.sum(axis=1, keepdims=True), rng.integers(0, 4, rows) / 2


def assert_agrees(name, *given, **arguments):
    """On both paths."""
    theirs = getattr(sklearn.metrics, name)(*given, **arguments)
    for compiled in (False, True):
        with forced(compiled=compiled):
            ours = getattr(metrics, name)(*given, **arguments)
        assert type(ours) is (np.ndarray if np.ndim(theirs) else float)
        assert_allclose(ours, theirs, rtol=1e-12)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("average", ["macro", "weighted", "micro", "samples", None])
def test_averages(average, ties):
    y, flags, p, weights = draw(ties)
    for chosen in (None, weights):
        shared = {"average": average, "sample_weight": chosen}
        assert_agrees("average_precision_score", y * 10, p, **shared)
        assert_agrees("average_precision_score", flags, p * 9, **shared)
        assert_agrees("roc_auc_score", flags, p * 9, **shared)
        assert_agrees("roc_auc_score", flags, p, max_fpr=0.4, **shared)
        if average != "samples":
            assert_agrees(
                "roc_auc_score", np.array(list("dbca"))[y], p, multi_class="ovr", **shared
            )
    if average in ("macro", "weighted"):
        assert_agrees("roc_auc_score", y, p, average=average, multi_class="ovo")
        assert_agrees(
            "roc_auc_score", y % 3, p, average=average, multi_class="ovo", labels=range(4)
        )


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("log_loss", {}),
        ("log_loss", {"normalize": False}),
        ("brier_score_loss", {}),
        ("brier_score_loss", {"scale_by_half": True}),
        ("brier_score_loss", {"scale_by_half": False}),
    ],
)
def test_losses(name, arguments):
    y, flags, p, weights = draw(False)
    both = np.c_[1 - p[:, 0], p[:, 0]]
    for chosen in (None, weights):
        shared = arguments | {"sample_weight": chosen}
        assert_agrees(name, y, p, **shared)
        assert_agrees(name, flags, p, **shared)
        assert_agrees(name, y % 2 * 3, p, labels=[0, 1, 2, 3], **shared)
        assert_agrees(name, np.where(y, "legit", "fraud"), both, **shared)
        assert_agrees(name, np.zeros(len(y)), both, labels=[0, 1], **shared)


@pytest.mark.parametrize(
    ("series", "frame"),
    [
        (list, np.ndarray.tolist),
        (pd.Series, pd.DataFrame),
        (pd.Categorical, np.asfortranarray),
        (pl.Series, pl.DataFrame),
        (lambda each: np.array(each)[:, None], lambda each: each.astype(np.float32)),
    ],
)
def test_containers(series, frame):
    found = roc_auc_score(series(list("abcb")), frame(P), multi_class="ovr", average=None)
    assert found.tolist() == [1, 7 / 8, 2 / 3]
    assert roc_auc_score(frame(FLAGS), frame(P), average=None).tolist() == found.tolist()


@pytest.mark.parametrize("name", metrics.__all__)
@pytest.mark.parametrize(
    "pair", [(2, 1), (1, 2), (0, 5), (7.0, 3.0), ("fraud", "legit"), ("9", "10")]
)
def test_the_event_is_the_one_that_scikit_learn_takes_and_is_named(name, pair):
    y, ours = [pair[each] for each in (0, 1, 0, 1, 1)], getattr(metrics, name)
    try:
        expected = getattr(sklearn.metrics, name)(y, S)
    except ValueError:
        with pytest.raises(InputError, match="add pos_label="):
            ours(y, S)
        return
    event = 1 if name == "average_precision_score" else max(pair)
    with pytest.warns(UserWarning, match=f"^{event!r} is taken as the event") as caught:
        assert ours(y, S) == pytest.approx(expected, rel=1e-12)
    assert [each.filename for each in caught] == [__file__]
    assert ours(y, S, pos_label=event) == pytest.approx(expected, rel=1e-12)


def test_labels_supplies_the_class_that_a_fold_lacks():
    with pytest.warns(UserWarning, match="^2 is taken"):
        assert_agrees("log_loss", [1, 1], [0.2, 0.4], labels=[1, 2])


@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve"])
def test_a_curve_of_one_class_among_several(name):
    y = list("abcab")
    with pytest.warns(UserWarning, match="'a', 'c' all count as non-events"):
        found = getattr(metrics, name)(y, S, pos_label="b")
    assert_allclose(
        np.hstack(found), np.hstack(getattr(sklearn.metrics, name)(y, S, pos_label="b"))
    )


@pytest.mark.parametrize("name", [each for each in metrics.__all__ if "loss" not in each])
def test_two_columns_are_refused_where_scikit_learn_refuses_them(name):
    with pytest.raises(InputError, match=r"shape \(5, 2\).*\[:, 1\]"):
        getattr(metrics, name)([1, 0, 1, 0, 0], np.c_[1 - S, S])


@pytest.mark.parametrize(
    ("name", "classes", "arguments"),
    [
        ("roc_auc_score", ["fraud", "legit"], {}),
        ("log_loss", ["fraud", "legit"], {}),
        ("brier_score_loss", [1, 2], {}),
        ("average_precision_score", [1, 2], {}),
        ("roc_auc_score", ["c", "a", "b"], {"multi_class": "ovo"}),
        ("average_precision_score", [0, 1, 2], {}),
        ("log_loss", ["c", "a", "b"], {}),
    ],
)
def test_a_scorer_is_given_the_column_of_the_event_that_is_taken(name, classes, arguments):
    rng = np.random.default_rng(0)
    y = np.arange(90) % len(classes)
    x = rng.normal(size=(90, 2)) + y[:, None]

    def scores(library):
        function = getattr(library, name)
        scorer = sklearn.metrics.make_scorer(function, response_method="predict_proba", **arguments)
        scorer = pickle.loads(pickle.dumps(scorer))
        return cross_val_score(LogisticRegression(), x, np.array(classes)[y], scoring=scorer, cv=2)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is taken as the event")
        assert_allclose(scores(metrics), scores(sklearn.metrics), rtol=1e-9)


def test_a_class_without_rows_is_named_and_never_averaged_as_zero():
    y, arguments = [0, 1, 1, 0], {"multi_class": "ovr", "labels": [0, 1, 2]}
    with pytest.warns(UndefinedMetricWarning, match="undefined for class 2"):
        assert math.isnan(roc_auc_score(y, P, **arguments))
        assert roc_auc_score(y, P, average="weighted", **arguments) == (3 / 4 + 7 / 8) / 2
    with pytest.warns(UndefinedMetricWarning, match="undefined for column 2"):
        assert math.isnan(average_precision_score(np.eye(3)[y], P))
    with pytest.warns(UndefinedMetricWarning, match="in 1 of the rows"):
        assert math.isnan(average_precision_score(FLAGS * [1, 1, 0], P, average="samples"))


def test_doubtful_probabilities():
    with pytest.warns(UserWarning, match="position 2"):
        assert log_loss(Y, [*P[:2], [0.5, 0.5, 0], P[3]], sample_weight=[0, 1, 1, 1]) == math.inf
    with pytest.warns(UserWarning, match="sums to 0.5"):
        log_loss(Y, P / 2)
    with pytest.warns(UserWarning, match="sorted order: 0, 1, 2"):
        assert log_loss(Y, P, labels=[2, 1, 0]) == log_loss(Y, P)


@pytest.mark.parametrize(
    ("y", "p", "arguments", "message"),
    [
        (Y, P, {"multi_class": "raise"}, "choose from 'ovr', 'ovo'"),
        (Y, P, {"max_fpr": 0.5}, "max_fpr"),
        (Y, P, {"average": "samples"}, "average is 'samples'"),
        (Y, P, {"multi_class": "ovo", "average": None}, "average is None"),
        (Y, P, {"multi_class": "ovo", "sample_weight": [1] * 4}, "sample_weight"),
        (Y, P, {"pos_label": 2}, "pos_label is 2"),
        (Y, P * 2, {}, "sums to 2"),
        (Y, P[:, 0], {"pos_label": 1}, "3 distinct labels.*a column of scores for each"),
        (Y, P[:3], {}, "y_true has 4, y_score has 3"),
        (Y, np.where(P == 0.7, np.nan, P), {}, "missing value at position 1"),
        (Y, np.ma.masked_equal(P, 0.7), {}, "masked"),
        (Y, [*P[:3].tolist(), [1]], {}, "as many in each row"),
        ([0, 1, 1, 0], P, {}, "3 columns.*number 2.*labels="),
        ([0, 1, None, 2], P, {}, "none missing"),
        ([0, 1, 0.5, 1], P, {}, "look like scores"),
        (Y, P, {"labels": [0, 1, 3]}, "holds 2, which labels"),
        (Y, P, {"labels": [0, 2, 1]}, "not in order"),
        (Y, P, {"labels": [0, 1, 1]}, "each class once"),
        (Y, P, {"sample_weight": [1, -1, 1, 1]}, "-1 at position 1"),
        (Y, P, {"sample_weight": [0] * 4}, "no rows"),
        (pd.Series(Y), pd.DataFrame(P)[::-1], {}, "indexes"),
        (FLAGS * 2, P, {}, "holds 2 at position 0, column 0"),
        (FLAGS[:, :2], P, {}, "shapes differ"),
        (FLAGS, P[:, 0], {}, "a column for each label"),
    ],
)
def test_refusals(y, p, arguments, message):
    with pytest.raises(InputError, match=message):
        roc_auc_score(y, p, **{"multi_class": "ovr", **arguments})
