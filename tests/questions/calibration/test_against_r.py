"""Calibration against R's results on real data."""

import math

import polars as pl
import pytest
from reference import data_path, expected

from scorecheck import evaluate

CASES = [
    *(("flares_m1", score) for score in ("NOAA", "SIDC", "DAFFS", "CLIM120", "NICT")),
    *(("flares_c1", score) for score in ("NOAA", "SIDC", "ASSA", "MCSTAT")),
    *(("niamey", score) for score in ("Logistic", "EMOS", "ENS", "EPC")),
    ("adnex", "risk"),
    ("adnex", "risk_recalibrated"),
    ("dcurves_binary", "cancerpredmarker"),
]


def load(name, score, **options):
    known = expected(name)
    data = pl.read_csv(data_path(name), infer_schema_length=None)
    values = {key: entry["value"] for key, entry in known["scores"][score].items()}
    return evaluate(known["label"], score, data=data, **options), values


def same(ours, theirs, tolerance=1e-9):
    return float(ours) == pytest.approx(float(theirs), abs=tolerance)


@pytest.mark.parametrize(("name", "score"), CASES)
def test_losses_and_their_parts(name, score):
    evaluation, known = load(name, score)
    found = evaluation.calibration()
    for key in ("brier", "log_loss", "observed_over_expected"):
        assert same(found[key]["value"], known[key])
    for ours, theirs in (("decomposition", "corp_brier"), ("log_loss_decomposition", "corp_log")):
        for part, short in zip(found[ours].values(), ("mcb", "dsc", "unc"), strict=True):
            assert same(part, known[theirs][short])
    steps = evaluation.reliability_curve()
    for ours, theirs in (("rows", "n"), ("low", "p_min"), ("observed", "event_rate")):
        assert steps[ours].to_list() == pytest.approx(known["corp_bins"][theirs], abs=1e-9)


@pytest.mark.parametrize(("name", "score"), [case for case in CASES if case[1] != "NICT"])
def test_fits_and_tests(name, score):
    evaluation, known = load(name, score)
    found, slope = evaluation.calibration(), known["calibration_slope"]
    for key, value, se in (
        ("intercept", *(known["calibration_intercept"][each] for each in ("estimate", "se"))),
        ("slope", slope["estimate"], slope["se"]),
        ("joint_intercept", slope["joint_intercept"], slope["joint_intercept_se"]),
    ):
        assert same(found[key]["value"], value, 1e-6)
        assert same(found[key]["se"], se, 1e-6)
    assert expected(name)["n"] - found["left_out_of_fits"] == slope["n_used"]
    assert same(found["spiegelhalter"]["z"], known["spiegelhalter"]["z"])
    assert same(found["spiegelhalter"]["p_value"], known["spiegelhalter"]["p"])
    ours, theirs = found["hosmer_lemeshow"], known["hosmer_lemeshow"]
    assert ours["groups"] == len(theirs["group_sizes"])
    assert same(ours["statistic"], theirs["chi2"])
    assert same(ours["p_value"], theirs["p_df_groups"])
    assert same(ours["p_value_fitted"], theirs["p"])


@pytest.mark.parametrize(
    ("name", "score"), [case for case in CASES if "flares" in case[0] and case[1] != "NICT"]
)
def test_clustered_slope(name, score):
    evaluation, known = load(name, score, cluster="month")
    se = known["calibration_slope_se_clustered_by_month"]
    assert same(evaluation.calibration_slope().se, se, 1e-6)


def test_weighted_brier():
    evaluation, known = load("dcurves_binary", "cancerpredmarker", weight="weight")
    assert same(evaluation.brier().value, known["weighted_brier"]["estimate"])
    assert same(evaluation.brier().se, known["weighted_brier"]["se"])


def test_equal_count_bands_are_the_deciles():
    evaluation, known = load("adnex", "risk", binning="equal-count")
    assert evaluation.bands()["rows"].to_list() == known["hosmer_lemeshow"]["group_sizes"]
    assert same(evaluation.calibration()["ece"]["value"], known["hosmer_lemeshow"]["ece"])


def test_only_zeros_and_ones_have_no_slope():
    slope = load("flares_m1", "NICT")[0].calibration_slope()
    assert math.isnan(slope.value)
    assert "exactly 0 or 1" in slope.reason
