"""Scorers inside scikit-learn's own searches, against its own scorers."""

import math
import pickle
import subprocess
import sys
from copy import copy

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_validate
from sklearn.svm import SVC, LinearSVC

from scorecheck import InputError, scorer
from scorecheck.questions.catalogue import MEASURES

X, Y = make_classification(400, 6, weights=[0.8], flip_y=0.1, random_state=0)
WEIGHT = np.random.default_rng(0).uniform(0.1, 5, len(Y))
TEXT = pd.Series(np.where(Y, "fraud", "legit"), index=np.arange(len(Y))[::-1])
KINDS = np.where(Y, np.where(X[:, 0] > 0, "spam", "abuse"), "fine")
MODEL = LogisticRegression().fit(X, Y)
THEIRS = {
    "auc": "roc_auc",
    "average_precision": "average_precision",
    "brier": "neg_brier_score",
    "log_loss": "neg_log_loss",
    "f1": "f1",
    "mcc": "matthews_corrcoef",
    "recall": "recall",
    "balanced_accuracy": "balanced_accuracy",
    "precision": "precision",
}
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])
@pytest.mark.parametrize("measure", THEIRS)
def test_it_equals_scikit_learns_scorer(measure, weight):
    wanted = metrics.get_scorer(THEIRS[measure])(MODEL, X, Y, sample_weight=weight)
    ours = pickle.loads(pickle.dumps(scorer(measure)))
    assert ours(MODEL, X, Y, sample_weight=weight) == pytest.approx(wanted)


class Fixed:
    classes_ = np.array([0, 1])

    def predict_proba(self, p):
        return np.column_stack([1 - p, p])


@pytest.mark.parametrize("measure", sorted({*MEASURES, "net_benefit"} - {"event_rate"}))
def test_true_probabilities_beat_bad_ones_on_every_measure(measure):
    rng = np.random.default_rng(0)
    true, bad = rng.beta(0.3, 1.5, 3000), rng.random(3000)
    y = rng.random(3000) < true
    at = {"threshold": 0.3} if getattr(MEASURES.get(measure), "needs_threshold", True) else {}
    if measure == "recall":  # which flagging more would raise
        bad = bad * 0.4
    score = scorer(measure, **at, **({"cost_fp": 1, "cost_fn": 2} if measure == "cost" else {}))
    assert score(Fixed(), true, y) > score(Fixed(), bad, y)


def test_a_search_over_forests_has_finite_losses_and_picks_the_best():
    grid, forest = {"n_estimators": [1, 10]}, RandomForestClassifier(random_state=0)
    ours, theirs = (
        GridSearchCV(forest, grid, scoring=each, cv=2).fit(X, TEXT)
        for each in (scorer("log_loss"), "neg_log_loss")
    )
    assert ours.best_params_ == {"n_estimators": 10}
    means = [each.cv_results_["mean_test_score"] for each in (ours, theirs)]
    assert means[0] == pytest.approx(means[1])


@pytest.mark.parametrize("kind", [LogisticRegression, LinearSVC])
def test_text_labels_use_the_estimators_classes(kind):
    model, coded = kind().fit(X, TEXT), kind().fit(X, Y)
    assert scorer("auc")(model, X, TEXT) == pytest.approx(scorer("auc")(coded, X, Y))
    for measure in ("average_precision", "f1"):
        found = scorer(measure, positive="fraud")(model, X, TEXT)
        assert found == pytest.approx(scorer(measure)(coded, X, Y))
        with pytest.raises(InputError, match="positive='fraud' or positive='legit'"):
            scorer(measure)(model, X, TEXT)
    assert scorer("mcc")(model, X, TEXT) == pytest.approx(scorer("mcc")(coded, X, Y))


def test_one_of_several_classes_is_named():
    model = LogisticRegression().fit(X, KINDS)
    wanted = metrics.roc_auc_score(KINDS == "abuse", model.predict_proba(X)[:, 0])
    assert scorer("auc", positive="abuse")(model, X, KINDS) == pytest.approx(wanted)
    with pytest.raises(InputError, match="a column for each"):
        scorer("auc")(SVC(decision_function_shape="ovo").fit(X, KINDS), X, KINDS)


OF_CLASSES = THEIRS | {"auc": "roc_auc_ovr", "accuracy": "accuracy"}
OF_CLASSES |= {each: f"{each}_macro" for each in ("f1", "recall", "precision")}


@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])
@pytest.mark.parametrize("measure", OF_CLASSES)
def test_three_classes_get_scikit_learns_value(measure, weight):
    model = LogisticRegression().fit(X, KINDS)
    wanted = metrics.get_scorer(OF_CLASSES[measure])(model, X, KINDS, sample_weight=weight)
    assert scorer(measure)(model, X, KINDS, sample_weight=weight) == pytest.approx(wanted)


def test_the_scaled_brier_score_of_three_classes_is_against_their_shares():
    model, constant = (each.fit(X, KINDS) for each in (LogisticRegression(), DummyClassifier()))
    wanted = 1 - scorer("brier")(model, X, KINDS) / scorer("brier")(constant, X, KINDS)
    assert scorer("scaled_brier")(model, X, KINDS) == pytest.approx(wanted)


def test_a_class_that_the_model_never_saw_counts_against_it_or_is_refused():
    model = LogisticRegression().fit(X[KINDS != "spam"], KINDS[KINDS != "spam"])
    for measure in ("accuracy", "balanced_accuracy", "mcc", "f1"):
        wanted = metrics.get_scorer(OF_CLASSES[measure])(model, X, KINDS)
        with pytest.warns(UserWarning, match=r"\['spam'\], which the estimator never saw"):
            assert scorer(measure)(model, X, KINDS) == pytest.approx(wanted)
    for measure in ("log_loss", "auc"):
        with pytest.raises(InputError, match="never saw"):
            scorer(measure)(model, X, KINDS)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    ("labels", "ours", "theirs"),
    [
        (Y, scorer("f1"), metrics.make_scorer(metrics.f1_score)),
        (Y, scorer("mcc"), metrics.make_scorer(metrics.matthews_corrcoef)),
        (
            TEXT,
            scorer("f1", positive="fraud"),
            metrics.make_scorer(metrics.f1_score, pos_label="fraud"),
        ),
    ],
)
def test_it_tunes_a_threshold_as_scikit_learns_scorer_does(labels, ours, theirs, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        model, given = LogisticRegression(), {"sample_weight": WEIGHT} if routing else {}
        if routing:
            model.set_fit_request(sample_weight=False)
            theirs = copy(theirs).set_score_request(sample_weight=True)
        found, wanted = (
            TunedThresholdClassifierCV(model, scoring=e, cv=2, thresholds=8).fit(X, labels, **given)
            for e in (ours, theirs)
        )
    assert found.best_threshold_ == wanted.best_threshold_
    assert found.best_score_ == pytest.approx(wanted.best_score_)


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_it_in_a_search(routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        model, theirs = LogisticRegression(), metrics.get_scorer("roc_auc")
        if routing:
            model.set_fit_request(sample_weight=True)
            theirs.set_score_request(sample_weight=True)
        scoring = {"ours": scorer("auc"), "theirs": theirs}
        search = GridSearchCV(model, {"C": [1]}, scoring=scoring, refit=False, cv=2)
        found = search.fit(X, Y, sample_weight=WEIGHT).cv_results_
        assert found["mean_test_ours"] == pytest.approx(found["mean_test_theirs"])
        if routing:
            scoring["plain"] = scorer("auc").set_score_request(sample_weight=False)
            found = cross_validate(model, X, Y, scoring=scoring, params={"sample_weight": WEIGHT})
            assert found["test_ours"] == pytest.approx(found["test_theirs"])
            assert found["test_plain"] != pytest.approx(found["test_theirs"])


def test_options_and_a_function_of_the_counts():
    p = MODEL.predict_proba(X)[:, 1]
    wanted = metrics.roc_auc_score(Y, p, max_fpr=0.05)
    assert scorer("partial_auc_standardized", max_fpr=0.05)(MODEL, X, Y) == pytest.approx(wanted)
    (_, fp), (fn, tp) = metrics.confusion_matrix(Y, p >= 0.1)
    assert scorer("cost", threshold=0.1, cost_fp=1, cost_fn=9)(MODEL, X, Y) == -(fp + 9 * fn)
    assert scorer(lambda tp, fp, fn, tn: 9 * tp - fp, threshold=0.1)(MODEL, X, Y) == 9 * tp - fp


def test_a_fold_without_events_is_nan_with_the_reason():
    with pytest.warns(UserWarning, match="no events"):
        assert math.isnan(scorer("average_precision")(MODEL, X[Y == 0], Y[Y == 0]))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: scorer("roc_auc"), "no measure"),
        (lambda: scorer("auc", threshold=0.5), "does not apply"),
        (lambda: scorer("recall_at_fpr", max_fpr=2), "max_fpr"),
        (lambda: scorer("cost"), "needs cost_fp"),
        (lambda: scorer("net_benefit"), "needs a threshold"),
        (lambda: scorer("auc", positive="fraud")(MODEL, X, Y), "the classes are"),
        (lambda: scorer("auc")(MODEL, X, TEXT), "none of the estimator's classes"),
        (lambda: scorer("brier")(LinearSVC().fit(X, Y), X, Y), "needs predict_proba"),
        (lambda: scorer("auc")(LinearRegression().fit(X, Y), X, Y), "needs a classifier"),
        (lambda: TunedThresholdClassifierCV(MODEL, scoring=scorer("auc")).fit(X, Y), "being tuned"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_scikit_learn_is_not_imported():
    code = "import sys, scorecheck; scorecheck.scorer('auc'); print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
