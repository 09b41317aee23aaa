"""Designs in which the sample tends to lack the very rows that would show its uncertainty."""

import math

import numpy as np
import pytest
from scipy.special import expit, logit, ndtr, ndtri

from scorecheck import evaluate, plan
from scorecheck.questions.ranking.curves import gains

DRAWS = 100
# Over three standard errors below 95%.
FLOOR = 0.88


def binormal(rng, events, nonevents, gap):
    y = np.repeat([1, 0], [events, nonevents])
    return y, rng.standard_normal(len(y)) + gap * y


def coverage(draw, truth):
    rng = np.random.default_rng(0)
    found = [draw(rng) for _ in range(DRAWS)]
    return np.mean([each.low <= truth <= each.high for each in found])


def test_recall_at_a_vertical_step_ignores_the_scale_of_the_weights():
    y, s = binormal(np.random.default_rng(0), 200, 100, 1)
    scores = {"a": s, "b": np.zeros(300)}
    plain = evaluate(y, scores)
    want = plain.compare("a", "b", measure="recall_at_fpr").difference
    for weight in (0.1, 0.3, 0.7, 1.1):
        scaled = evaluate(y, scores, weight=np.full(300, weight))
        found = scaled.compare("a", "b", measure="recall_at_fpr").difference
        assert (found.value, found.low) == pytest.approx((want.value, want.low))
        assert scaled.roc_band("a").to_numpy() == pytest.approx(plain.roc_band("a").to_numpy())


def test_the_roc_band_holds_at_its_lowest_rates():
    rng, covered = np.random.default_rng(0), []
    for _ in range(DRAWS):
        rate, _, low, high = evaluate(*binormal(rng, 300, 30, 1.5)).roc_band().to_numpy().T
        truth = ndtr(1.5 + ndtri(rate))
        covered.append((low <= truth) & (truth <= high))
    assert np.mean(covered, axis=0).min() >= FLOOR


def test_gain_holds_in_a_case_control_sample():
    def draw(rng):
        evaluation = evaluate(*binormal(rng, 200, 200, 2), prevalence=0.005)
        found = evaluation._answer(gains(evaluation._view, evaluation._score(None)))
        return next(each.recall for each in found if each.share == 0.01)

    cuts = np.linspace(4, 1, 3000)
    recall = ndtr(2 - cuts)
    assert coverage(draw, np.interp(0.01, 0.005 * recall + 0.995 * ndtr(-cuts), recall)) >= FLOOR


def test_partial_auc_holds_below_the_rate_of_one_nonevent():
    def draw(rng):
        return evaluate(*binormal(rng, 200, 100, 2)).partial_auc(max_fpr=0.001)

    rates = (np.arange(1000) + 0.5) / 1e6
    assert coverage(draw, ndtr(2 + ndtri(rates)).mean() * 0.001) >= FLOOR


def test_recall_holds_when_some_events_are_heavy():
    def draw(rng):
        y, s = binormal(rng, 100, 100, 0)
        weight = np.where(rng.random(200) < 0.2, 10.0, 1.0)
        return evaluate(y, s, weight=weight).at_threshold(ndtri(0.05)).recall

    assert coverage(draw, 0.95) >= FLOOR


def alerts_and_a_sample_of_the_rest(rng):
    y, s = binormal(rng, 300, 10_000, 2.5)
    weight = np.where(s > 1, 1.0, 20.0)
    kept = rng.random(len(y)) < 1 / weight
    return evaluate(y[kept], s[kept], weight=weight[kept])


def test_intervals_allow_for_events_among_thinly_sampled_low_scores():
    draw = alerts_and_a_sample_of_the_rest
    assert coverage(lambda rng: draw(rng).auc(), ndtr(2.5 / math.sqrt(2))) >= FLOOR
    assert coverage(lambda rng: draw(rng).at_threshold(1.5).recall, ndtr(1)) >= FLOOR


def test_a_budgets_recall_allows_for_events_among_thinly_sampled_low_scores():
    def draw(rng):
        y, s = binormal(rng, 100, 10_000, 1.5)
        weight = np.where(s > 1.5, 1.0, 100.0)
        kept = rng.random(len(y)) < 1 / weight
        # About as many rows as score above 1.5, which half of the events do.
        return evaluate(y[kept], s[kept], weight=weight[kept]).at_budget(top=718).recall

    assert coverage(draw, 0.5) >= FLOOR


def test_keeping_every_alert_keeps_the_false_positive_rate_precise():
    found = alerts_and_a_sample_of_the_rest(np.random.default_rng(0)).at_threshold(2)
    # From the count of false alarms, and from the estimated total of non-events.
    relative_se = math.hypot(1 / math.sqrt(found.fp), math.sqrt(20 / found.tn))
    rate = found.false_positive_rate
    assert rate.se / rate.value == pytest.approx(relative_se, rel=0.1)


def test_one_more_miss_does_not_raise_the_lower_limit_of_clustered_recall():
    y = np.repeat([1, 0], 160)
    lows = [
        evaluate(y, y * (np.arange(320) >= misses), cluster=np.arange(320) // 8)
        .at_threshold(1)
        .recall.low
        for misses in (0, 1)
    ]
    assert lows[1] <= lows[0] + 1e-12


def test_matched_pairs_get_an_informative_auc_interval():
    rng = np.random.default_rng(0)
    for _ in range(DRAWS):
        y, own = binormal(rng, 50, 50, 1)
        s = np.tile(rng.standard_normal(50), 2) + own / 10
        found = evaluate(y, s, cluster=np.tile(np.arange(50), 2)).auc()
        assert found.high - found.low < 0.2


@pytest.mark.parametrize("measure", ["recall_at_fpr", "average_precision"])
def test_agreement_on_few_events_is_not_equivalence(measure):
    rng = np.random.default_rng(0)
    for gap in np.linspace(1, 2.5, 8):
        y, s = binormal(rng, 40, 1000, gap)
        found = evaluate(y, {"a": s, "b": 2 * s}).compare("a", "b", measure=measure, margin=0.05)
        assert found.verdict == "cannot_tell"


@pytest.mark.parametrize("measure", ["brier", "log_loss"])
def test_lower_probabilities_do_not_win_for_want_of_events(measure):
    p = np.linspace(0.001, 0.01, 300)
    found = evaluate(np.zeros(300), {"a": p, "b": p / 2}).compare("b", "a", measure=measure)
    assert found.verdict == "cannot_tell"
    assert "each class" in found.reason


@pytest.mark.parametrize("method", ["pseudo-event", "delong"])
def test_a_difference_allows_for_rounding(method):
    y, s = binormal(np.random.default_rng(0), 2000, 18_000, 1)
    scores = {"a": s + 30, "b": s + 300, "c": 300 - s}
    exact, rounded = evaluate(y, scores), evaluate(y, scores, round_digits=2, method=method)
    for other in "bc":
        found = rounded.compare("a", other).difference
        assert found.low <= exact.compare("a", other).difference.value <= found.high


def test_no_variation_under_a_prevalence_is_not_a_tiny_p_value():
    for events in range(2, 12):
        y = np.repeat([1, 0], [events, 7])
        evaluation = evaluate(y, {"a": y, "b": np.zeros(len(y))}, prevalence=0.01)
        assert evaluation.compare("a", "b", measure="average_precision").p_value > 0.001


def similar_scores(rng, events):
    y, old = binormal(rng, events, 5 * events, 2)
    new = 0.98 * (old - 2 * y) + 0.2 * rng.standard_normal(len(y)) + 2.1 * y
    return y, {"old": old, "new": new}


def test_a_stated_gain_is_sized_by_the_variance_that_the_test_uses():
    rng = np.random.default_rng(0)
    pilot = evaluate(*similar_scores(rng, 20_000))
    events = round(plan(pilot, gain=pilot.compare("new", "old").difference.value)["gain"].events)
    found = [evaluate(*similar_scores(rng, events)).compare("new", "old") for _ in range(DRAWS)]
    assert np.mean([each.p_value < 0.05 for each in found]) == pytest.approx(0.8, abs=0.12)


def test_a_pilot_whose_challenger_is_worse_shows_no_gain():
    y, scores = similar_scores(np.random.default_rng(0), 2000)
    pilot = evaluate(y, dict(reversed(scores.items())))
    assert "AUC loss" in plan(pilot, power=0.8)["gain"].goal


def test_clustered_events_is_about_clusters_and_critical_when_they_are_very_few():
    y, s = binormal(np.random.default_rng(0), 60, 200, 1)

    def severities(**design):
        findings = evaluate(y, s, **design).to_dict()["findings"]
        return [each["severity"] for each in findings if each["code"] == "clustered-events"]

    assert severities(cluster=np.arange(260) // 20) == ["critical"]
    assert severities(cluster=np.arange(260) // 4) == ["warning"]
    assert not severities(cluster=np.arange(260), weight=np.where(np.arange(260) % 10, 1, 30))


def heavy_rows(rng, rows):
    """True probabilities, and 3% of the rows weigh 50."""
    y = rng.random(rows) < 0.1
    p = expit(logit(0.1) + 1.5 * (1.5 * y + rng.standard_normal(rows) - 0.75))
    return y, p, np.where(rng.random(rows) < 0.03, 50.0, 1.0)


def test_the_slope_covers_under_heavy_weights():
    rng = np.random.default_rng(0)
    samples = (heavy_rows(rng, 2500) for _ in range(300))
    found = [evaluate(y, p, weight=w).calibration_slope() for y, p, w in samples]
    assert np.mean([each.low <= 1 <= each.high for each in found]) >= 0.93


def test_average_precision_covers_when_no_heavy_event_was_drawn():
    truth = evaluate(*heavy_rows(np.random.default_rng(1), 200_000)[:2]).average_precision().value

    def draw(rng):
        y, p, w = heavy_rows(rng, 1000)
        return evaluate(y, p, weight=np.where(y, 1, w)).average_precision()

    assert coverage(draw, truth) >= FLOOR


def test_one_heavy_miss_leaves_room_for_a_high_recall():
    y, s = np.repeat([1, 1, 0, 0], [100, 1, 600, 260]), np.repeat([1, 0, 1, 0], [100, 1, 600, 260])
    recall = evaluate(y, s, weight=np.where(s, 1, 100)).at_threshold(1).recall
    # A Poisson count of 1 has the lower limit -ln(0.975).
    assert recall.high == pytest.approx(100 / (100 - 100 * math.log(0.975)))


def test_the_cost_of_sampled_non_events_has_the_variance_of_their_sampling():
    rng = np.random.default_rng(0)
    found = []
    for _ in range(400):
        y, s = binormal(rng, events := rng.binomial(200, 0.1), 200 - events, 1.5)
        kept = (y == 1) | (rng.random(200) < 0.2)
        sample = evaluate(y[kept], s[kept], weight=5 - 4 * y[kept], cost_fp=1, cost_fn=4)
        found.append(sample.cost(1))
    truth = 180 * ndtr(-1) + 4 * 20 * ndtr(-0.5)
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.93
    spread = np.std([each.value for each in found])
    assert math.sqrt(np.mean([each.se**2 for each in found])) == pytest.approx(spread, rel=0.1)


def test_the_cost_covers_very_skewed_values():
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        y, s = binormal(rng, rng.poisson(100), 200, 0.4)
        found = evaluate(y, s, value=rng.lognormal(-2, 2, len(y)), cost_per_alert=1e-9).cost(0)
        covered.append(found.low <= 100 * ndtr(-0.4) <= found.high)
    assert np.mean(covered) >= 0.93


def test_a_difference_of_slopes_allows_for_the_heavy_rows_that_each_slope_does():
    rng = np.random.default_rng(0)
    y, p, weight = heavy_rows(rng, 1000)
    scores = {"a": p, "b": expit(logit(p) + rng.standard_normal(1000))}
    evaluation = evaluate(y, scores, weight=np.where(y, 1.0, weight))
    a, b = (evaluation.measure("slope", each) for each in scores)
    found = evaluation.compare("a", "b", measure="slope").difference
    correlation = (a.se**2 + b.se**2 - found.se**2) / (2 * a.se * b.se)
    first, second = a.high - a.value, b.high - b.value
    joined = math.sqrt(first**2 + second**2 - 2 * correlation * first * second)
    assert found.high - found.value == pytest.approx(joined)
    assert joined > 2.2 * found.se
