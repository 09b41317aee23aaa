"""The verdict and the intervals, on simulated data whose truth is known."""

import numpy as np
import pytest
from scipy.special import expit, logit

from scorecheck import evaluate
from scorecheck.questions.calibration.survey import judge
from scorecheck.report.calibration.words import section
from scorecheck.report.document import Table

RATES = expit(np.linspace(-6, -2, 30))


def counted(rows, rates, scores, **options):
    """A table of counts in which each score has just its true rate."""
    each = rows // len(rates)
    events = np.round(each * rates).astype(int)
    labels = np.repeat([1, 0], len(rates))
    return evaluate(labels, np.tile(scores, 2), count=np.r_[events, each - events], **options)


def messages(evaluation, code):
    return [each["message"] for each in evaluation.to_dict()["findings"] if each["code"] == code]


def verdict(evaluation):
    return evaluation._answer(judge(evaluation._view, "score")).verdict


def test_a_trivial_error_in_a_huge_sample_is_calibrated():
    evaluation = counted(10**8, RATES, RATES / 1.03)
    found = evaluation.calibration()
    assert found["hosmer_lemeshow"]["p_value"] < 1e-10
    assert found["verdict"] == "calibrated"
    assert evaluation.calibration(tolerance=1.01)["verdict"] == "miscalibrated"


def test_a_small_sample_cannot_tell():
    found = counted(900, RATES, RATES).calibration()
    assert (found["verdict"], found["verdict_reason"]) == ("cannot_tell", "too_little_data")


@pytest.mark.parametrize("bands", [None, 1])
def test_errors_that_cancel_are_caught_whatever_the_bands(bands):
    scores = RATES**1.6 * RATES.sum() / (RATES**1.6).sum()
    evaluation = counted(60_000, RATES, scores, bands=bands)
    assert evaluation.observed_over_expected().value == pytest.approx(1, abs=0.01)
    (message,) = messages(evaluation, "miscalibrated")
    assert "too low for predictions up to" in message
    assert "too high for predictions above" in message


def test_errors_that_cancel_in_a_narrow_range_are_caught():
    scores = np.linspace(0.01001, 0.01009, 30)
    rates = np.repeat([0.005, 0.015], 15)
    assert verdict(counted(10**6, rates, scores)) == "miscalibrated"


def test_probabilities_near_one_are_judged_by_their_non_events():
    (message,) = messages(counted(10**6, 1 - RATES / 10, 1 - RATES / 30), "miscalibrated")
    assert "too high overall" in message
    assert "99.7% had the event against 99.9% predicted" in message


def test_default_bands_follow_small_probabilities():
    scores = expit(np.random.default_rng(0).normal(-8, 1, 300))
    table = counted(3 * 10**6, scores, scores).bands()
    assert 5 <= len(table) <= 10
    assert table["rows"].max() < 0.4 * 3e6
    assert table["expected"].min() >= 3


def population(rng, rows, clusters):
    """Calibrated over all, though each cluster has its own rate."""
    cluster = rng.integers(clusters, size=rows)
    scores = expit(rng.normal(-4, 0.8, rows) + rng.normal(0, 0.3, clusters)[cluster])
    return rng.random(rows) < scores * rng.gamma(2, 0.5, clusters)[cluster], scores, cluster


def test_weights_and_clusters_keep_the_promise():
    rng, covered, alarms, naive = np.random.default_rng(0), 0, 0, 0
    for _ in range(400):
        label, scores, cluster = population(rng, 10_000, 50)
        kept = label | (rng.random(len(label)) < 0.1)
        given = {
            "label": label[kept],
            "score": scores[kept],
            "weight": np.where(label, 1, 10)[kept],
        }
        evaluation = evaluate(**given, cluster=cluster[kept])
        ratio, unclustered = (e.observed_over_expected() for e in (evaluation, evaluate(**given)))
        covered += ratio.low <= 1 <= ratio.high
        naive += unclustered.low <= 1 <= unclustered.high
        alarms += verdict(evaluation) == "miscalibrated"
    assert covered / 400 >= 0.92 > naive / 400
    assert alarms / 400 <= 0.05


@pytest.mark.parametrize("design", ["by score", "at random"])
def test_heavy_events_that_the_sample_missed_raise_no_alarm(design):
    rng, alarms, covered = np.random.default_rng(0), 0, 0
    for _ in range(60):
        scores = expit(rng.normal(-5.3, 1.3, 20_000))
        label = rng.random(20_000) < scores
        weight = np.where(
            scores > 0.04 if design == "by score" else rng.random(20_000) < 0.2, 1, 100
        )
        kept = rng.random(20_000) < 1 / weight
        evaluation = evaluate(label[kept], scores[kept], weight=weight[kept])
        alarms += verdict(evaluation) == "miscalibrated"
        covered += evaluation.observed_over_expected().high >= 1
    assert alarms <= 3
    assert covered >= 55


def test_a_stated_prevalence_leaves_only_the_expected_events_uncertain():
    rng, values, errors = np.random.default_rng(0), [], []
    label = np.repeat([1, 0], 200)
    for _ in range(300):
        scores = expit(logit(0.02) + rng.normal(label - 0.5, 1))
        ratio = evaluate(label, scores, prevalence=0.02).observed_over_expected()
        values.append(ratio.value)
        errors.append(ratio.se)
    assert np.mean(errors) == pytest.approx(np.std(values), rel=0.15)


def test_the_consistency_band_holds_a_calibrated_curve():
    rng, inside = np.random.default_rng(0), []
    for _ in range(20):
        scores = rng.uniform(0.1, 0.9, 1000).round(2)
        found = evaluate(rng.random(1000) < scores, scores).calibration()["curves"]["isotonic"]
        low, seen, high = (np.array(found[k]) for k in ("chance_low", "observed", "chance_high"))
        inside.append(np.mean((low <= seen) & (seen <= high)))
    assert 0.9 < np.mean(inside) < 0.99


def test_a_sample_without_weights_looks_sampled():
    rng = np.random.default_rng(0)
    label, scores, _ = population(rng, 30_000, 30_000)
    kept = label | (rng.random(len(label)) < 0.1)
    (message,) = messages(evaluate(label[kept], scores[kept]), "looks-sampled")
    assert "1 in 10 " in message
    assert "--weight" in message
    assert not messages(evaluate(label[kept], scores[kept], prevalence=0.2), "looks-sampled")


def partly_verified(truth_factor, verified_from):
    rng = np.random.default_rng(0)
    scores = expit(rng.normal(-4, 1.2, 60_000))
    label = rng.random(len(scores)) < scores * truth_factor
    verified = (scores > verified_from) | (rng.random(len(scores)) < 0.05)
    recorded = np.where(verified, label, np.nan)
    return evaluate(recorded, scores, unlabeled="negative"), scores, verified


def test_unverified_bands_give_lower_bounds_and_no_verdict():
    evaluation, scores, verified = partly_verified(1.0, 0.1)
    found = evaluation.calibration()
    assert (found["verdict"], found["verdict_reason"]) == ("cannot_tell", "unverified")
    assert "lower bound" in found["observed_over_expected"]["reason"]
    for band in found["bands"]:
        share = verified[(scores > band["low"]) & (scores <= band["high"])].mean()
        assert band["verified_share"] == pytest.approx(share)
        assert band["lower_bound"] == (share < 0.5) == (band["p_value"] is None)
    told = section(evaluation._summary)
    assert "too high" not in str(told)
    assert "Multiplying" not in str(told)
    assert any("Verified" in block.header for block in told.blocks if isinstance(block, Table))


def test_a_minority_of_unverified_rows_does_not_make_the_probabilities_too_high():
    rng = np.random.default_rng(0)
    scores = expit(rng.normal(-3, 1, 60_000))
    label = np.where(rng.random(60_000) < 0.6, rng.random(60_000) < scores, np.nan)
    assert verdict(evaluate(label, scores, unlabeled="negative")) == "cannot_tell"


@pytest.mark.parametrize(("factor", "direction"), [(0.4, "too_high"), (2.0, "too_low")])
def test_verified_bands_still_give_a_verdict(factor, direction):
    (gap,) = partly_verified(factor, 0.1)[0].calibration()["gaps"]
    assert gap["direction"] == direction
    assert gap["low"] >= 0.05
