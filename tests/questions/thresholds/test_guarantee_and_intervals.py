"""The guarantee, the correction for tuning, and the intervals of net benefit and cost."""

import numpy as np
import pytest
from scipy.special import expit, logit, ndtr
from scipy.stats import binom

from scorecheck import InputError, evaluate


def sample(seed, events, nonevents, shift=1.5):
    y = np.arange(events + nonevents) < events
    return y, np.random.default_rng(seed).normal(y * shift)


@pytest.mark.parametrize(("events", "recall"), [(29, 0.9), (60, 0.9), (100, 0.8), (5, 0.5)])
def test_guarantee_is_the_order_statistic(events, recall):
    y, s = sample(0, events, 200)
    needed = next(k for k in range(1, events + 1) if binom.cdf(k - 1, events, recall) >= 0.95)
    for design in ({}, {"weight": np.where(y, 3.0, 20.0)}, {"prevalence": 0.01}):
        chosen = evaluate(y, s, **design).choose_threshold(guarantee_recall=recall)
        assert chosen.threshold == np.sort(s[y])[-needed]


def test_guarantee_names_the_events_it_would_take():
    with pytest.raises(InputError, match="at least 29 events, and there are 28"):
        evaluate(*sample(0, 28, 100)).choose_threshold(guarantee_recall=0.9)


def test_copies_of_a_cluster_earn_no_guarantee():
    y, s = (np.tile(each, 10) for each in sample(0, 20, 50))
    assert evaluate(y, s).choose_threshold(guarantee_recall=0.9).recall.value < 1
    with pytest.raises(InputError, match="29 independent events"):
        evaluate(y, s, cluster=np.tile(np.arange(70), 10)).choose_threshold(guarantee_recall=0.9)


def test_a_handful_of_clusters_count_as_one_event_each():
    evaluation = evaluate(*sample(0, 500, 500), cluster=np.arange(1000) % 5)
    with pytest.raises(InputError, match="these rows are worth 5"):
        evaluation.choose_threshold(guarantee_recall=0.8)


@pytest.mark.parametrize("events", [20, 100])
def test_correction_removes_at_least_half_of_the_optimism(events):
    def true_j(threshold):
        return ndtr(1.5 - threshold) - ndtr(-threshold)

    errors = []
    for seed in range(150):
        y, s = sample(seed, events, 1000)
        chosen = evaluate(y, s).choose_threshold()
        # The error at the truly best threshold has mean zero; removing it cuts the noise.
        luck = (s[y] >= 0.75).mean() - (s[~y] >= 0.75).mean() - true_j(0.75)
        claimed = np.array([chosen.optimism.apparent.youden, chosen.optimism.corrected.youden])
        errors.append(claimed - true_j(chosen.threshold) - luck)
    before, after = np.mean(errors, axis=0)
    assert abs(after) < before / 2


def test_noise_is_not_tuned_on_and_many_events_raise_no_doubt():
    def flagged(*rows):
        findings = evaluate(*rows, cost_fp=1, cost_fn=20).to_dict()["findings"]
        return "optimistic-threshold" in [each["code"] for each in findings]

    noise = evaluate(*sample(0, 15, 300, shift=0.3), cost_fp=1, cost_fn=20)
    assert noise.policy().score is None
    assert "score adds nothing" in " ".join(str(noise).split())
    assert not flagged(*sample(0, 6000, 60_000))


def test_a_large_tally_is_corrected_like_a_small_one():
    optimism = evaluate(*sample(1, 20_000, 60_000)).choose_threshold().optimism
    assert 0 <= optimism.apparent.youden - optimism.corrected.youden < 0.003


def test_folds_keep_clusters_whole():
    y, s = (np.tile(each, 20) for each in sample(2, 15, 150))
    by_row = evaluate(y, s).choose_threshold().optimism
    by_cluster = evaluate(y, s, cluster=np.tile(np.arange(165), 20)).choose_threshold().optimism
    assert by_row.apparent.youden - by_row.corrected.youden < 0.01
    assert by_cluster.apparent.youden - by_cluster.corrected.youden > 0.03


def test_one_event_cannot_be_held_out():
    optimism = evaluate(*sample(0, 1, 20)).choose_threshold().optimism
    assert optimism.corrected is None
    assert "2 events" in optimism.reason


@pytest.mark.parametrize("clustered", [False, True])
def test_net_benefit_and_cost_match_the_survey_formulas(clustered):
    rng = np.random.default_rng(4)
    y, s = sample(4, 80, 400)
    p, w, v = expit(s - 2), rng.uniform(1, 5, 480), rng.gamma(2, 50, 480)
    unit = rng.permutation(480) % 60 if clustered else np.arange(480)
    evaluation = evaluate(
        y,
        p,
        weight=w,
        value=v,
        cluster=unit if clustered else None,
        threshold=0.2,
        cost_per_alert=7,
    )

    def standard_error(terms):
        sums = np.bincount(unit, terms)
        return sums.std(ddof=1) * np.sqrt(len(sums))

    flagged = p >= 0.2
    gain = flagged * np.where(y, 1, -0.25)
    curve = evaluation.to_dict()["scores"]["score"]["net_benefit"]
    point = next(each for each in curve if each["threshold"] == 0.2)
    for key, top, bottom in (
        ("model", gain, 1),
        ("standardized", gain, y),
        ("investigations_avoided", (gain - np.where(y, 1, -0.25)) / 0.25, 1),
    ):
        total = (w * bottom).sum()
        value = (w * top).sum() / total
        se = standard_error(w * (top - value * bottom) / total)
        assert (point[key]["value"], point[key]["se"]) == pytest.approx((value, se))
        assert point[key]["high"] - point[key]["low"] == pytest.approx(2 * 1.96 * se, rel=0.2)
    costs, found = w * (7 * flagged + v * (y & ~flagged)), evaluation.cost(0.2)
    # Rows drawn one by one are random in number, and only the population's size is fixed.
    squares = costs @ costs - costs.sum() ** 2 / (w.sum() / w.min())
    se = standard_error(costs) if clustered else np.sqrt(squares * len(w) / (len(w) - 1))
    assert (found.value, found.se) == pytest.approx((costs.sum(), se))


def test_a_count_of_zero_is_not_certain():
    evaluation = evaluate([1, 1, 0, 0], [0.6, 0.5, 0.2, 0.1], cost_fp=1, cost_fn=10)
    row = evaluation.net_benefit(0.9).row(0, named=True)
    assert row["model_low"] < row["model"] == 0 < row["model_high"]
    assert evaluation.cost(0.5).value == 0
    assert evaluation.cost(0.5).high > 10


def test_net_benefit_is_the_same_on_every_scale():
    y, s = sample(5, 30, 3000)
    p = expit(s - 5)
    plain = evaluate(y, p).net_benefit().drop("threshold")
    assert plain["probability"].min() < y.mean() / 5
    assert plain["probability"].max() > y.mean() * 10
    for scale, scores in (("percent", p * 100), ("logit", logit(p))):
        found = evaluate(y, scores, scale=scale).net_benefit().drop("threshold")
        assert found.to_numpy() == pytest.approx(plain.to_numpy())


def test_prevalence_reweights_net_benefit():
    y, s = sample(6, 100, 100)
    flagged = expit(s - 3) >= 0.1
    found = evaluate(y, expit(s - 3), prevalence=0.02).net_benefit(0.1)["model"][0]
    assert found == pytest.approx(0.02 * flagged[y].mean() - 0.98 * flagged[~y].mean() / 9)


def test_the_cost_interval_allows_for_missing_events_as_large_as_those_caught():
    labels, scores = [1] * 10 + [0] * 90, [0.9] * 8 + [0.1] * 92
    value = [10_000] * 8 + [10] * 92
    cost = evaluate(labels, scores, value=value, cost_per_alert=1).cost(0.5)
    assert cost.value == 28
    assert cost.high > 3 * 10_000


def test_equal_values_give_the_interval_of_a_flat_cost():
    labels, scores = [1] * 10 + [0] * 90, [0.9] * 7 + [0.1] * 88 + [0.9] * 5
    flat = evaluate(labels, scores, cost_per_alert=1, cost_fn=50).cost(0.5)
    valued = evaluate(labels, scores, cost_per_alert=1, value=[50] * 100).cost(0.5)
    assert (valued.low, valued.high) == pytest.approx((flat.low, flat.high))
