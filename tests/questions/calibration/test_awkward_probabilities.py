"""Small inputs on which calibration tools have gone wrong."""

import math
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from scorecheck import InputError, evaluate
from scorecheck.report.calibration.words import section

INF = math.inf


def exactly(value):
    return pytest.approx(value, abs=1e-12)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
def test_probabilities_on_the_edges(dtype):
    p = np.array([0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0], dtype)
    found = evaluate([0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1], p, bands=10).calibration()
    assert [band["rows"] for band in found["bands"]] == [2] + [1] * 9
    assert found["ece"]["value"] == pytest.approx(31 / 110, abs=float(np.finfo(dtype).eps))


def test_whole_percentages_on_the_edges():
    evaluation = evaluate([0, 1, 0, 1], np.array([7, 8, 29, 30]), scale="percent")
    assert evaluation.bands(bands=[0.07, 0.075, 0.295])["rows"].to_list() == [1, 0, 2, 1]


def test_edges_that_the_dtype_cannot_tell_apart():
    evaluation = evaluate([0, 1, 1], np.float16([0.25, 0.5, 0.75]))
    assert evaluation.bands(bands=[0.5, 0.50001, 0.6])["rows"].to_list() == [2, 0, 0, 1]


def test_empty_bands_are_kept():
    found = evaluate([0, 1, 1, 1], [0.05, 0.15, 0.85, 0.95], bands=5).calibration()
    assert [band["rows"] for band in found["bands"]] == [2, 0, 0, 0, 2]
    assert found["bands"][1]["observed"]["value"] is None
    assert found["bands"][1]["observed"]["reason"]
    assert found["ece"]["value"] == exactly(1 / 4)


def test_the_error_is_that_of_the_event_class():
    ece = evaluate([0, 0, 0, 0, 1, 1, 0, 0], [0.25] * 4 + [0.75] * 4, bands=10).calibration()["ece"]
    assert (ece["value"], ece["bands"], ece["binning"]) == (exactly(1 / 4), 10, "equal-width")


@pytest.mark.parametrize(
    ("scores", "scale"),
    [
        (np.array([0.0, 0.1, 0.7]), None),
        (np.float32([0.1, 0.3, 0.7]), None),
        (np.array([0.7, 1.1, 57.3]), "percent"),
        (np.array([-50.0, -0.3, 2.1]), "logit"),
    ],
)
def test_equal_count_bands_never_split_a_tie(scores, scale):
    evaluation = evaluate([0, 1] * 10, np.repeat(scores, [12, 4, 4]), scale=scale)
    assert evaluation.bands(bands=10, binning="equal-count")["rows"].to_list() == [12, 4, 4]


def test_certain_and_wrong():
    y, p = [1, 0, 1, 0], [0.0, 0.0, 1.0, 0.5]
    evaluation = evaluate(y, p)
    assert evaluation.log_loss().value == INF
    assert "1 row " in evaluation.log_loss().reason
    assert "position 0" in evaluation.log_loss().reason
    assert evaluation.brier().value == exactly(5 / 16)
    assert "3 rows" in evaluation.calibration_slope().reason
    assert evaluate(y[1:], p[1:]).log_loss().value == exactly(math.log(2) / 3)
    clipped = evaluate(y, p, clip=0.01).calibration()
    assert clipped["log_loss"]["value"] == exactly(-math.log(0.01 * 0.99 * 0.99 * 0.5) / 4)
    assert (clipped["clip"], clipped["left_out_of_fits"]) == (0.01, 0)
    assert clipped["brier"]["value"] == exactly(5 / 16)


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ([85.0, 40.0, 30.0, 5.0], "5 to 85.*percent"),
        ([2.0, -0.5, -1.0, -3.0], "-3 to 2.*logit"),
        ([INF, 0.5, 0.2, -INF], "inf"),
    ],
)
def test_other_scales_are_never_guessed(scores, words):
    evaluation = evaluate([1, 0, 1, 0], scores)
    assert re.search(words, evaluation.brier().reason)
    for question in (evaluation.calibration, evaluation.bands, evaluation.plot_calibration):
        with pytest.raises(InputError, match=words):
            question()
    summary = evaluation.to_dict()
    assert summary["scores"]["score"]["calibration"] is None
    assert "not-probabilities" in [finding["code"] for finding in summary["findings"]]


def test_declared_scales():
    y = [1, 0, 1, 0]
    assert evaluate(y, [85.0, 40.0, 30.0, 5.0], scale="percent").brier().value == exactly(27 / 160)
    # As probabilities these would all round to 1.
    assert evaluate(y, [50.0, 60.0, 70.0, 80.0], scale="logit").log_loss().value == exactly(35)


def test_one_class():
    found = evaluate([0, 0, 0], [0.1, 0.2, 0.6]).calibration()
    assert found["brier"]["value"] == exactly(41 / 300)
    assert found["log_loss"]["value"] == exactly(0.414931599615)
    assert found["observed_over_expected"]["high"] > 1
    assert "no events" in found["intercept"]["reason"]
    assert evaluate([1, 1, 1], [0.1, 0.2, 0.6]).brier().value == exactly(161 / 300)


@pytest.mark.parametrize(
    "scores", [[0.1, 0.2, 0.7, 0.8], [0.1, 0.4, 0.4, 0.8], [0.8, 0.7, 0.2, 0.1]]
)
def test_separation_has_an_intercept_but_no_slope(scores):
    evaluation = evaluate([0, 0, 1, 1], scores)
    assert math.isnan(evaluation.calibration_slope().value)
    assert "separates" in evaluation.calibration_slope().reason
    assert math.isfinite(evaluation.calibration_intercept().value)


def test_equal_losses_give_no_interval():
    brier = evaluate([0, 1] * 5, [0.3, 0.7] * 5).brier()
    assert math.isnan(brier.low)
    assert brier.reason


@pytest.mark.parametrize(
    "options",
    [
        {"bands": 0},
        {"bands": True},
        {"bands": [0, 0.5, 0.2, 1]},
        {"bands": [0, 5, 100]},
        {"bands": []},
        {"bands": "low,high"},
        {"bands": [0, 0.5, 1], "binning": "equal-count"},
        {"binning": "quantile"},
        {"tolerance": 1},
        {"clip": 0.5},
    ],
)
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        evaluate([0, 1], [0.2, 0.7], **options)


AWKWARD = [
    ([1], [0.3], None),
    ([0, 0], [0.0, 0.0], None),
    ([1, 0], [0.0, 0.0], None),
    ([1, 0, 1], [1.0, 1.0, 1.0], None),
    ([1, 0, 1, 0], [True, False, False, False], None),
    ([0, 1, 0, 0], [0.3] * 4, None),
    ([0, 1, 0, 1], [0.0, 5e-324, 1e-15, 2e-15], None),
    ([0, 1, 0, 1], [5e-324, 1e-323, 2e-323, 4e-323], None),
    ([0, 1, 0, 1], [0.3, 0.30000000000000004, 0.3, 0.3], None),
    ([0, 1, 1, 0, 1, 0], [-INF, -1e308, -800, 40, 1e308, 0], "logit"),
    ([0, 1, 1, 0], [-INF, INF, INF, -INF], "logit"),
    ([0, 1, 1, 0], [50, 60, 70, 80], "logit"),
]


@pytest.mark.parametrize(("labels", "scores", "scale"), AWKWARD)
def test_every_design_gives_a_report(labels, scores, scale):
    rows = np.arange(len(labels))
    designs = [{}, {"cluster": rows % 2, "weight": rows + 1.0}, {"cluster": rows * 0}]
    designs += [{"binning": "equal-count", "clip": 1e-9}]
    designs += [{"prevalence": 0.01}] * (len(set(labels)) == 2)
    for design in designs:
        found = evaluate(labels, scores, scale=scale, **design).calibration()
        assert sum(band["sampled_rows"] for band in found["bands"]) == len(labels)
        for key in ("observed_over_expected", "brier", "log_loss", "intercept", "slope"):
            assert found[key]["low"] is not None or found[key]["reason"]
        for key in ("spiegelhalter", "hosmer_lemeshow", "jeffreys"):
            assert found[key]["p_value"] is not None or found[key]["reason"]
    evaluation = evaluate(labels, scores, scale=scale)
    assert section(evaluation._summary).answers
    left, right = Figure().subplots(1, 2)
    assert evaluation.plot_calibration(ax=left).lines
    assert evaluation.plot_reliability(ax=right).lines
