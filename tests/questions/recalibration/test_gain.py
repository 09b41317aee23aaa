import math
from dataclasses import astuple

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from scorecheck import Calibrator, InputError, evaluate
from scorecheck.design.folds import FOLDS, ClusterFolds
from scorecheck.questions.recalibration.cross_fit import _folds
from scorecheck.questions.recalibration.summary import miscalibration_cost
from scorecheck.report.recalibration.words import section

METHODS = ["odds-shift", "logistic", "beta", "isotonic"]


def fold_of_each_row(evaluation, rows):
    folds = evaluation._answer(_folds(evaluation._view, "p"))
    if isinstance(folds, ClusterFolds):
        return folds.fold[np.searchsorted(folds.clusters.values, rows["c"])]
    slot = np.searchsorted(folds.starts.values, rows["p"]) + rows["y"] * len(folds.starts.values)
    assert (folds.shares[:, slot].max(axis=0) == 1).all()
    return folds.shares[:, slot].argmax(axis=0)


def cross_fitted_by_scikit_learn(rows, fold, method):
    y, p, w, after = rows["y"], rows["p"], rows["w"], np.zeros(len(fold))
    z = logit(p)[:, None]
    for held in (fold == each for each in range(FOLDS)):
        if method == "isotonic":
            peer = IsotonicRegression(out_of_bounds="clip").fit(p[~held], y[~held], w[~held])
            after[held] = peer.predict(p[held])
        else:
            peer = LogisticRegression(C=1e15, solver="newton-cholesky", tol=1e-12)
            after[held] = peer.fit(z[~held], y[~held], w[~held]).predict_proba(z[held])[:, 1]
    return after


def survey_mean(values, weight, unit):
    mean = np.average(values, weights=weight)
    totals = np.bincount(unit, weight * (values - mean)) / weight.sum()
    return mean, math.sqrt(len(totals) * totals.var(ddof=1))


def numbers(found):
    estimates = (*astuple(found.before), *astuple(found.after), *astuple(found.gain))
    return [each for estimate in estimates for each in estimate[:4]]


@pytest.mark.parametrize("cluster", [None, "c"])
@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_the_gain_is_that_of_refitting_without_each_fold(rows, method, cluster):
    evaluation = evaluate("y", "p", data=rows, weight="w", cluster=cluster)
    found = evaluation.recalibrate(method)
    after = cross_fitted_by_scikit_learn(rows, fold_of_each_row(evaluation, rows), method)
    y, p, w, unit = rows["y"], rows["p"], rows["w"], rows["c"] if cluster else np.arange(len(after))
    assert found.after.observed_over_expected.value == pytest.approx(w @ y / (w @ after), 1e-6)
    losses = {"brier": lambda q: (q - y) ** 2, "log_loss": lambda q: -np.log(np.where(y, q, 1 - q))}
    for measure in list(losses)[: 2 if method == "logistic" else 1]:
        old, new, apparent = map(losses[measure], (p, after, found.calibrator.predict(p)))
        loss, gain = getattr(found.after, measure), getattr(found.gain, measure)
        assert (loss.value, loss.se) == pytest.approx(survey_mean(new, w, unit), 1e-6)
        fall, paired = survey_mean(old - new, w, unit)
        between_folds = (FOLDS - 1) * survey_mean(new - apparent, w, unit)[1] ** 2
        assert (gain.value, gain.se**2) == pytest.approx((fall, paired**2 + between_folds), 1e-6)


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"cluster": "c", "prevalence": 0.02}])
@pytest.mark.parametrize("method", METHODS)
def test_row_order_batches_counts_and_source_change_nothing(rows, method, design):
    table = pl.DataFrame(rows).with_columns(pl.col("p").round(2).clip(0.005))
    wanted = evaluate("y", "p", data=table.to_dict(), count="n", **design).recalibrate(method)
    repeated = table[np.repeat(np.arange(len(table)), rows["n"])].sample(
        fraction=1, shuffle=True, seed=0
    )
    found = evaluate("y", "p", data=repeated, batch_rows=700, **design).recalibrate(method)
    assert numbers(found) == pytest.approx(numbers(wanted), rel=1e-7, nan_ok=True)
    assert found.calibrator.origin["fingerprint"] == wanted.calibrator.origin["fingerprint"]


def test_counted_rows_are_spread_over_the_folds():
    evaluation = evaluate([1, 0, 1, 0], [0.4, 0.4, 0.1, 0.1], count=[800, 3200, 200, 5800])
    shares = evaluation._answer(_folds(evaluation._view, "score")).shares
    assert shares == pytest.approx(np.full((FOLDS, 4), 1 / FOLDS), abs=0.1)
    assert evaluation.recalibrate("logistic").verdict == "better"


@pytest.mark.parametrize("rows_apart", [0, 10_000])
def test_overfitting_is_not_taken_for_gain(monkeypatch, rows_apart):
    monkeypatch.setattr("scorecheck.design.independent._MOST_ROWS_APART", rows_apart)
    rng, apparent, measured = np.random.default_rng(2), [], []
    for _ in range(20):
        p = expit(rng.normal(-2, 1, 500))
        y = rng.random(500) < p
        found = evaluate(y, p).recalibrate("isotonic")
        apparent.append(np.mean((p - y) ** 2 - (found.calibrator.predict(p) - y) ** 2))
        measured.append(found.gain.brier.value)
    assert min(apparent) > 0 > np.mean(measured) + 3 * np.std(measured) / math.sqrt(20)


def test_events_in_one_cluster_give_a_calibrator_but_no_gain(rows):
    found = evaluate(rows["y"], rows["p"], cluster=rows["c"] * ~rows["y"]).recalibrate()
    assert found.calibrator == Calibrator.fit(rows["y"], rows["p"])
    assert math.isnan(found.gain.brier.value)
    assert "too few to cross-fit" in found.after.brier.reason
    assert found.before.brier.value > 0


def test_a_calibrator_is_judged_only_on_other_rows_of_the_same_scale(rows):
    y, p = rows["y"], rows["p"]
    calibrator = Calibrator.fit(y[:700], p[:700])
    found = evaluate(y[700:], p[700:]).recalibrate(calibrator)
    applied = evaluate(y[700:], calibrator.predict(p[700:])).recalibrate().before
    for ours, wanted in zip(astuple(found.after), astuple(applied), strict=True):
        assert ours[:4] == pytest.approx(wanted[:4])
    assert found.folds is None
    with pytest.raises(InputError, match="rows that the calibrator was fitted to"):
        evaluate(y[:700][::-1], p[:700][::-1]).recalibrate(calibrator)
    with pytest.raises(InputError, match="--scale probability"):
        evaluate(y, p * 100, scale="percent").recalibrate(calibrator)
    with pytest.raises(InputError, match="without --lower-is-positive"):
        evaluate(y, p, lower_is_positive=True).recalibrate(calibrator)


def test_a_raw_score_has_an_after_but_no_before(rows):
    found = evaluate(rows["y"], logit(rows["p"]) * 50).recalibrate()
    assert "not a probability" in found.before.brier.reason
    wanted = evaluate(rows["y"], rows["p"]).recalibrate().after.brier.value
    assert found.after.brier.value == pytest.approx(wanted)


@pytest.mark.parametrize("cluster", [None, "c"])
@pytest.mark.parametrize("costs", [{"cost_fp": 2}, {"cost_fp": 1, "cost_per_alert": 3}])
def test_the_cost_of_miscalibration_matches_a_brute_force(rows, costs, cluster):
    evaluation = evaluate("y", "p", data=rows, weight="w", cluster=cluster, cost_fn=30, **costs)
    summary = evaluation._summary
    found, y, w = summary["scores"]["p"]["miscalibration_cost"], rows["y"], rows["w"]
    after = cross_fitted_by_scikit_learn(rows, fold_of_each_row(evaluation, rows), "logistic")
    false_alarm, alert = costs["cost_fp"], costs.get("cost_per_alert", 0)
    totals = []
    for key, p in (("as_given", rows["p"]), ("recalibrated", after)):
        flagged = alert + (1 - p) * false_alarm <= p * 30
        totals.append(w @ np.where(flagged, alert + ~y * false_alarm, y * 30))
        assert found[key]["cost"]["value"] == pytest.approx(totals[-1])
        assert found[key]["alerts"] == pytest.approx(w @ flagged)
        assert found[key]["missed"] == pytest.approx(w @ (y & ~flagged))
    assert found["saving"]["value"] == pytest.approx(totals[0] - totals[1])
    calibrator = Calibrator.fit(y, rows["p"], weight=w)
    assert calibrator.predict(found["equivalent_threshold"]) == pytest.approx(found["threshold"])
    assert section(summary).answers[0].score == "p"


def test_a_saving_that_no_event_has_tested_is_not_certain():
    # Recalibration stops 8 false alarms; one event among such rows would cost 10.
    y, p = [1, 0, 1, 0, 0], [0.9, 0.9, 0.05, 0.05, 0.1]
    evaluation = evaluate(y, p, count=[500, 500, 50, 9950, 8], cost_fp=1, cost_fn=10)
    found = evaluation.to_dict()["scores"]["score"]["miscalibration_cost"]
    assert found["saving"]["value"] == pytest.approx(8)
    assert found["verdict"] == "cannot_tell"


@pytest.mark.parametrize(
    ("score", "options", "reason"),
    [
        ("w", {"cost_fp": 1, "cost_fn": 9}, "not a probability"),
        ("p", {"cost_fp": 0, "cost_fn": 9}, "flag everybody"),
        ("p", {"cost_per_alert": 10, "cost_fn": 9}, "flag nobody"),
        ("p", {"cost_per_alert": 1, "value": "w"}, "depends on its value"),
    ],
)
def test_where_there_is_no_cost_rule_the_report_says_why(rows, score, options, reason):
    evaluation = evaluate("y", score, data=rows, **options)
    summary = evaluation._summary
    assert summary["scores"][score]["miscalibration_cost"] is None
    assert reason in section(summary).blocks[0].text
    with pytest.raises(InputError, match=reason):
        evaluation.plot_miscalibration_cost()


def test_without_costs_the_report_has_nothing_on_them(rows):
    summary = evaluate("y", "p", data=rows)._summary
    assert "miscalibration_cost" not in summary["scores"]["p"]
    assert section(summary) is None


def test_the_chart_marks_the_equivalent_threshold(rows):
    from matplotlib.figure import Figure

    evaluation = evaluate("y", "p", data=rows, cost_fp=1, cost_fn=9)
    found = evaluation.to_dict()["scores"]["p"]["miscalibration_cost"]
    curve, dot = evaluation.plot_miscalibration_cost(ax=Figure().subplots()).lines[:2]
    assert dot.get_xydata().tolist() == [[found["equivalent_threshold"], 0.1]]
    given, drawn = curve.get_data()
    assert drawn == pytest.approx(Calibrator.fit(rows["y"], rows["p"]).predict(given))


def test_unverified_rows_are_not_taken_for_a_saving(rows):
    label = np.where(rows["p"] > 0.05, rows["y"], np.nan)
    evaluation = evaluate(label, rows["p"], unlabeled="negative", cost_fp=1, cost_fn=30)
    assert "never verified" in evaluation.to_dict()["scores"]["score"]["miscalibration_cost_reason"]
    assert any("never verified" in each for each in evaluation.recalibrate().notes)


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_the_saving_scales_with_the_weights(rows, factor):
    def saving(weight):
        view = evaluate(rows["y"], rows["p"], weight=weight, cost_fp=1, cost_fn=30)._view
        return astuple(view.dataset.planner.answer(miscalibration_cost(view, "score")).saving)[:4]

    assert np.divide(saving(rows["w"] * factor), factor) == pytest.approx(saving(rows["w"]))
