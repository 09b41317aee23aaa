"""Calibrated probabilities must not look wrong, or uncertain, because of how rows were drawn."""

import numpy as np
import pytest
from scipy.special import expit, logit, ndtri

from scorecheck import evaluate
from scorecheck.questions.calibration.survey import judge
from scorecheck.report.calibration.words import section
from scorecheck.report.document import Paragraph

QUANTILES = ndtri((np.arange(20_000) + 0.5) / 20_000)
STRONG = expit(-8.3 + 3 * QUANTILES)  # about 1% events, and an AUC of 0.97


def case_control(rng, events, others, p=STRONG):
    classes = ((p, events), (1 - p, others))
    scores = np.concatenate([rng.choice(p, size, p=each / each.sum()) for each, size in classes])
    return np.arange(events + others) < events, scores


def verdict(evaluation):
    return evaluation._answer(judge(evaluation._view, "score")).verdict


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def said(evaluation):
    blocks = section(evaluation._summary).blocks
    return " ".join(block.text for block in blocks if isinstance(block, Paragraph))


def messages(evaluation):
    return {each["code"]: each["message"] for each in evaluation.to_dict()["findings"]}


def test_few_sampled_nonevents_raise_no_false_alarm():
    rng = np.random.default_rng(0)
    found = [evaluate(*case_control(rng, 100, 100), prevalence=STRONG.mean()) for _ in range(60)]
    assert sum(verdict(each) == "miscalibrated" for each in found) <= 3
    assert sum(covers(each.observed_over_expected(), 1) for each in found) >= 54
    assert sum(covers(each.calibration_slope(), 1) for each in found) >= 54


def test_a_stated_prevalence_leaves_the_expected_events_uncertain():
    label, scores = case_control(np.random.default_rng(0), 500, 500)
    found = evaluate(label, scores, prevalence=0.01).calibration()
    ratio, p_value = found["observed_over_expected"], found["jeffreys"]["p_value"]
    assert ndtri(1 - p_value) == pytest.approx(np.log(ratio["value"]) / ratio["se"], abs=0.5)


def test_a_band_with_a_few_heavy_nonevents_too_many_is_no_proof():
    # 30 events at 23% imply 100 non-events, so 1 in the sample. Chance gives 5 once in 270.
    found = evaluate([1, 0], [0.23, 0.23], count=[30, 5], weight=[1, 100]).bands(bands=1)
    assert 1 / 270 < found["p_value"][0] < 0.2


def test_clusters_that_differ_as_predicted_can_be_called_calibrated():
    rng = np.random.default_rng(0)
    cluster = np.repeat(np.arange(40), 500)
    p = expit(rng.normal(-2, 1.2, 40)[cluster] + rng.normal(0, 0.4, len(cluster)))
    assert verdict(evaluate(rng.random(len(p)) < p, p, cluster=cluster)) == "calibrated"


@pytest.mark.parametrize(("rows", "thinning"), [(300, 1), (10_000, 100)])
def test_loss_intervals_allow_for_errors_that_the_sample_lacks(rows, thinning):
    rng, covered = np.random.default_rng(0), []
    entropy = -STRONG * np.log(STRONG) - (1 - STRONG) * np.log1p(-STRONG)
    for _ in range(100):
        p = rng.choice(STRONG, rows)
        weight = np.where(p > 0.04, 1, thinning)
        kept = rng.random(rows) < 1 / weight
        found = evaluate((rng.random(rows) < p)[kept], p[kept], weight=weight[kept])
        brier = covers(found.brier(), np.mean(STRONG * (1 - STRONG)))
        covered.append([brier, covers(found.log_loss(), entropy.mean())])
    assert np.mean(covered, axis=0).min() >= 0.92


def test_a_large_sample_has_the_normal_limits_for_a_loss():
    found = evaluate([1, 0, 1, 0], [0.7, 0.7, 0.1, 0.1], count=[7e6, 3e6, 1e6, 9e6]).log_loss()
    assert found.high - found.value == pytest.approx(1.96 * found.se, rel=0.01)
    assert found.value - found.low == pytest.approx(1.96 * found.se, rel=0.01)


def test_the_report_says_when_hosmer_lemeshow_is_unreliable_or_undefined():
    label, p = np.arange(200) % 50 == 0, np.linspace(0.001, 0.04, 200)
    assert "unreliable, because a group expects only" in said(evaluate(label, p))
    clustered = said(evaluate(label, p, cluster=np.arange(200) % 7))
    assert "undefined (the test assumes independence" in clustered
    ample = evaluate(label, p, count=np.full(200, 100)).calibration()
    assert ample["hosmer_lemeshow"]["reason"] is None


def test_a_sample_is_suspected_even_where_the_total_hardly_shows_it():
    p = expit(-14 + 5 * QUANTILES)
    sample = evaluate(*case_control(np.random.default_rng(0), 1000, round(200 / p.mean()), p))
    assert sample.observed_over_expected().value < 2
    found = messages(sample)
    assert "1 in 5 non-events" in found["looks-sampled"]
    assert "Unless the rows were sampled, recalibrate" in found["miscalibrated"]


def test_probabilities_that_are_only_too_extreme_do_not_look_sampled():
    label, p = case_control(np.random.default_rng(0), 500, round(500 / STRONG.mean()))
    overconfident = evaluate(label, expit(3 * logit(p)))
    assert overconfident.calibration_intercept().low > np.log(3)
    found = messages(overconfident)
    assert "looks-sampled" not in found
    assert ". Recalibrate before" in found["miscalibrated"]


@pytest.mark.parametrize("fit", ["calibration_intercept", "calibration_slope"])
def test_one_cluster_with_all_the_evidence_does_not_pin_a_fit(fit):
    y = [0, 0, 0, 1, 0, 0, 1, 1, 1]
    p = [0.004, 0.008, 0.17, 0.59, 0.6, 0.63, 0.66, 0.74, 0.99]
    plain, clustered = (
        getattr(evaluate(y, p, cluster=cluster), fit)() for cluster in (None, [0, 0] + [1] * 7)
    )
    assert clustered.low <= plain.low < plain.high <= clustered.high
