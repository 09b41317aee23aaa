"""Grades, rules, trees and a mass at zero."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import chi2

from scorecheck import Calibrator, evaluate
from scorecheck.report.calibration.words import section

GRADES = np.array([0.005, 0.011, 0.019, 0.04, 0.15])
ROWS, EVENTS = np.array([8000, 2000, 2000, 8000, 6000]), np.array([40, 44, 16, 320, 900])


def book(values, rows, events, **options):
    labels, counts = np.repeat([1, 0], len(values)), np.r_[events, np.subtract(rows, events)]
    return evaluate(labels, np.tile(values, 2), count=counts, **options)


def with_zeros(missed=0, rows=100_000, **options):
    rng = np.random.default_rng(0)
    scores = np.where(np.arange(rows) < 0.95 * rows, 0, expit(rng.normal(-1, 1, rows)))
    label = (rng.random(rows) < scores) | (np.arange(rows) < missed)
    return evaluate(label, scores, **options)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (GRADES, {}),
        (GRADES, {"batch_rows": 3}),
        (GRADES.astype(np.float32), {}),
        (GRADES * 100, {"scale": "percent"}),
        (logit(GRADES), {"scale": "logit"}),
    ],
)
def test_one_grade_at_twice_its_rate_is_named(values, options):
    result = book(values, ROWS, EVENTS, **options)._summary
    found = result["scores"]["score"]["calibration"]
    assert found["verdict"] == "miscalibrated"
    assert [band["events"] for band in found["bands"]] == EVENTS.tolist()
    assert [(gap["events"], gap["one_value"]) for gap in found["gaps"]] == [(44, True), (16, True)]
    assert found["shown_within"]["everywhere"] > 2
    assert "at 1.1%, events are 2 times those predicted" in section(result).answers[0].headline


def test_the_chi_square_the_ece_and_both_curves_go_by_grade():
    found, expected = book(GRADES, ROWS, EVENTS).calibration(), ROWS * GRADES
    statistic = ((EVENTS - expected) ** 2 / (expected * (1 - GRADES))).sum()
    assert round(statistic, 1) == 35.2
    test = found["hosmer_lemeshow"]
    assert (test["statistic"], test["p_value"]) == pytest.approx((statistic, chi2.sf(statistic, 5)))
    gap = np.abs(EVENTS - expected).sum() / ROWS.sum()
    assert (found["ece"]["value"], found["smooth"]["ici"]) == pytest.approx((gap, gap), rel=1e-4)
    assert found["curves"]["isotonic"]["predicted"] == pytest.approx(GRADES)


def test_values_that_agree_to_two_digits_are_told_apart():
    found = book([0.01, 0.101, 0.104, 0.5], [5000] * 4, [50, 250, 775, 2500]).calibration()
    assert [gap["events"] for gap in found["gaps"]] == [250, 775]


def test_each_leaf_of_a_tree_is_tested_though_the_table_joins_them():
    values = np.linspace(0.01, 0.03, 50)
    events = np.round(5000 * values).astype(int)
    events[[20, 21]] += [70, -70]
    found = book(values, [5000] * 50, events).calibration()
    assert len(found["bands"]) <= 10
    assert [gap["events"] for gap in found["gaps"]] == events[[20, 21]].tolist()


def test_a_rare_value_that_a_glance_misses_has_its_band():
    scores = np.full(100_000, 0.1)
    scores[50_001] = 0.102
    assert evaluate(np.arange(100_000) % 10 == 0, scores).bands()["rows"].to_list() == [99_999, 1]


def test_a_grade_that_expects_no_event_joins_a_neighbor_in_the_chi_square():
    test = book([1e-5, 0.01, 0.1], [1000] * 3, [1, 10, 100]).calibration()["hosmer_lemeshow"]
    assert test["groups"] == 2
    assert test["p_value"] > 0.5


def test_equal_count_bands_keep_grades_apart():
    table = book(GRADES, ROWS, EVENTS).bands(bands=10, binning="equal-count")
    assert table["rows"].to_list() == ROWS.tolist()


def test_a_mass_at_zero_does_not_use_up_the_bands():
    evaluation = with_zeros()
    found = evaluation.calibration()
    assert found["verdict"] == "calibrated"
    assert (found["bands"][0]["rows"], found["bands"][0]["predicted"]) == (95_000, 0)
    assert found["hosmer_lemeshow"]["groups"] == 10
    rows = evaluation.bands(bands=6, binning="equal-count")["rows"].to_list()
    assert rows == [95_000, 1000, 1000, 1000, 1000, 1000]


def test_events_among_the_zeros_count_once_they_matter():
    assert with_zeros(missed=1).calibration()["verdict"] == "calibrated"
    (gap,) = with_zeros(missed=100).calibration()["gaps"]
    assert (gap["direction"], gap["low"]) == ("too_low", 0)


def test_a_value_of_zero_without_events_does_not_bar_a_yes():
    assert book([0, 0.45], [95_000, 5000], [0, 2250]).calibration()["verdict"] == "calibrated"


def test_a_floor_on_the_probabilities_gets_a_band_and_a_spline():
    rng = np.random.default_rng(0)
    truth = expit(rng.normal(-6, 1.5, 200_000))
    found = evaluate(rng.random(len(truth)) < truth, np.maximum(truth, 0.02)).calibration()
    (gap,) = found["gaps"]
    assert (gap["one_value"], gap["rows"]) == (True, (truth <= 0.02).sum())
    assert "5 knots" in found["smooth"]["smoother"]


@pytest.mark.parametrize("dtype", [bool, int, float])
def test_a_rule_gets_no_advice_on_its_probabilities(dtype):
    evaluation = book(np.array([0, 1], dtype=dtype), [9000, 1000], [300, 100], cost_fp=1, cost_fn=9)
    result = evaluation._summary
    found = result["scores"]["score"]["calibration"]
    assert (found["verdict"], found["verdict_reason"], found["gaps"]) == ("cannot_tell", "rule", [])
    assert evaluation.brier().value == pytest.approx(0.12)
    why = result["scores"]["score"]["miscalibration_cost_reason"]
    told = f"{section(result)} {result['findings']} {why}".lower()
    assert "is a rule" in told
    assert not any(each in told for each in ("recalibrate", "too low", "clip", "sampled"))


def test_a_group_of_certainties_does_not_make_a_model_a_rule():
    result = book([0, 1, 0.5], [100] * 3, [30, 70, 50], by=np.tile(["a", "a", "b"], 2)).to_dict()
    (groups,) = result["groups"].values()
    assert groups["a"]["scores"]["score"]["calibration"]["verdict"] == "miscalibrated"


def test_points_with_a_mass_at_zero_are_scaled_shared_out_and_counted():
    values, rows, events = np.array([0, 5000, 9000]), [96_000, 3000, 1000], [96, 150, 400]
    evaluation = book(values, rows, events)
    labels, counts = np.repeat([1, 0], 3), np.r_[events, np.subtract(rows, events)]
    fitted = Calibrator.fit(labels, np.tile(values, 2), count=counts, method="logistic")
    residuals = events - rows * np.asarray(fitted.predict(values))
    assert (residuals.sum(), residuals @ values / 9000) == pytest.approx((0, 0), abs=1e-3)
    ranking = evaluation.to_dict()["scores"]["score"]["ranking"]
    caught = {each["share"]: each["recall"]["value"] * 646 for each in ranking["gain"]}
    assert [caught[each] for each in (0.001, 0.01, 0.1)] == pytest.approx([40, 400, 556])
