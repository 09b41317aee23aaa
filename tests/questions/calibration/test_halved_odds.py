"""Two scores with the same ranking, of which one has half the odds."""

import numpy as np
import pytest
from scipy.special import expit

from scorecheck import evaluate

BANDS = {
    "original": {
        "rows": [719, 2297, 2889, 2594, 1266, 235],
        "predicted": [1.37, 3.50, 7.28, 14.16, 27.10, 48.86],
        "observed": [2.23, 3.70, 7.62, 14.80, 27.88, 48.51],
        "ratio": [1.62, 1.06, 1.05, 1.05, 1.03, 0.99],
    },
    "halved": {
        "rows": [2218, 3475, 2506, 1355, 409, 37],
        "predicted": [1.25, 3.35, 7.09, 13.63, 25.91, 48.01],
        "observed": [2.52, 7.22, 13.17, 25.31, 40.10, 75.68],
        "ratio": [2.01, 2.16, 1.86, 1.86, 1.55, 1.58],
    },
}


@pytest.fixture(scope="module")
def evaluation():
    rng = np.random.default_rng(11)
    x1, x2, u = (rng.standard_normal(30_000) for _ in range(3))
    x3 = 0.8 * x1 + 0.6 * u
    label = rng.random(30_000) < expit(-2.4 + 1.1 * x1 + 0.7 * x2 - 0.5 * x3)
    p = expit(-2.42604712 + 1.07738808 * x1 + 0.69549098 * x2 - 0.50245935 * x3)[20_000:]
    scores = {"original": p, "halved": p / (2 - p)}
    return evaluate(label[20_000:], scores, bands=[0, 0.02, 0.05, 0.1, 0.2, 0.4, 1])


@pytest.mark.parametrize(
    ("score", "events", "intercept"), [("original", 1126, 0.0508), ("halved", 630, 0.7440)]
)
def test_figures(evaluation, score, events, intercept):
    found = evaluation.calibration(score)
    assert (found["observed"], round(found["expected"])) == (1172, events)
    assert round(evaluation.calibration_intercept(score).value, 4) == intercept
    assert round(evaluation.calibration_slope(score).value, 4) == 0.9903
    table = evaluation.bands(score)
    for column, values in BANDS[score].items():
        scale = 100 if column in ("predicted", "observed") else 1
        assert (table[column] * scale).round(2).to_list() == values


def test_the_first_band_is_within_chance(evaluation):
    band = evaluation.calibration("original")["bands"][0]
    assert (band["events"], round(band["expected"], 2)) == (16, 9.86)
    assert round(band["p_value"], 3) == 0.054
    assert band["adjusted_p_value"] == pytest.approx(6 * band["p_value"])
    assert band["chance_low"] <= 16 <= band["chance_high"]


def test_only_halved_is_miscalibrated(evaluation):
    summary = evaluation.to_dict()
    verdicts = {name: each["calibration"]["verdict"] for name, each in summary["scores"].items()}
    assert verdicts == {"original": "calibrated", "halved": "miscalibrated"}
    (finding,) = (f for f in summary["findings"] if f["code"] in ("miscalibrated", "looks-sampled"))
    assert finding["score"] == "halved"
    assert "too low overall: 1,172 events against 630 predicted, 1.86 times" in finding["message"]
