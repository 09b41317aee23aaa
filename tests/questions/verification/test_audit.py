import math

import numpy as np
import pytest
from scipy.stats import binom

from scorecheck import InputError, evaluate
from scorecheck.questions.verification.audit import binomial_size_limits
from scorecheck.simulation import surveillance


def audited(confirmed, rows=100, unverified=4900, **options):
    """Forty events found in 60 investigations, and an audit of the other rows."""
    labels = [1] * 40 + [0] * 20 + [1] * confirmed + [0] * (rows - confirmed) + [None] * unverified
    marks = [0] * 60 + [1] * rows + [0] * unverified
    scores = range(len(labels), 0, -1)
    return evaluate(labels, scores, **{"audit": marks, "unlabeled": "negative", **options})


@pytest.mark.parametrize("seen", [0, 1, 4, 30])
@pytest.mark.parametrize("chance", [0.02, 0.3, 0.99])
def test_the_limits_hold_every_total_that_the_binomial_test_accepts(seen, chance):
    sizes = np.arange(seen, 5000)
    accepted = sizes[
        (binom.cdf(seen, sizes, chance) > 0.025) & (binom.sf(seen - 1, sizes, chance) > 0.025)
    ]
    assert binomial_size_limits(seen, chance, 0.95, whole=True) == (accepted[0], accepted[-1])


def test_missed_events_and_true_recall():
    found = audited(3).missed_events()
    assert (found.rate, found.confirmed, found.detected) == (0.02, 3, 40)
    assert found.missed.value == pytest.approx(150)
    assert found.true_recall.value == pytest.approx(40 / 190)
    assert found.true_recall.low == 40 / (40 + found.missed.high)
    assert found.true_recall.high == 40 / (40 + found.missed.low)


def test_an_audit_that_finds_nothing_still_leaves_room_for_missed_events():
    missed = audited(0).missed_events().missed
    assert (missed.value, missed.low) == (0, 0)
    assert missed.high == math.floor(math.log(0.025) / math.log(0.98))


def test_limits_stay_between_the_confirmed_count_and_the_rows_that_could_hide_events():
    missed = audited(5, rows=6, unverified=2).missed_events().missed
    assert (missed.low, missed.high) == (5, 7)
    complete = audited(5, unverified=0).missed_events().missed
    assert (complete.low, complete.value, complete.high) == (5, 5, 5)


def test_a_stated_rate_is_lowered_by_audited_rows_that_are_still_open():
    marks = [0] * 60 + [1] * 200 + [0] * 4800
    found = audited(3, audit=marks, audit_rate=0.04).missed_events()
    assert (found.rows, found.open, found.rate) == (100, 100, 0.02)


def test_weights_scale_the_estimate_but_add_no_certainty():
    plain = audited(3).missed_events().missed
    weighted = audited(3, weight=np.full(5060, 10)).missed_events().missed
    assert weighted.value == pytest.approx(10 * plain.value)
    assert weighted.low < 10 * plain.low
    assert weighted.high > 10 * plain.high


def test_events_in_one_cluster_count_as_one_find():
    apart = audited(8, cluster=np.arange(5060)).missed_events().missed
    together = audited(8, cluster=np.arange(5060) // 20).missed_events().missed
    assert apart == audited(8).missed_events().missed
    assert together.value == apart.value
    assert 8 <= together.low < apart.low / 4


def test_the_true_recall_of_a_queue_counts_audited_events_inside_and_outside():
    report = audited(3, top=61).to_dict()
    recall = report["scores"]["score"]["verification"]["true_recall"]
    # The one audited event in the queue stands for no more, as the queue has no unverified row.
    assert recall["value"] == pytest.approx(41 / (41 + 100))


def test_the_estimate_is_unbiased_on_the_simulated_desk():
    errors = []
    for seed in range(60):
        trades = surveillance(5000, seed=seed, event_rate=0.05, investigations=20, audit_rate=0.1)
        found = evaluate(
            "recorded", "champion", data=trades, unlabeled="negative", audit="audited"
        ).missed_events()
        errors.append(found.detected + found.missed.value - trades["abuse"].sum())
    assert abs(np.mean(errors)) < 3 * np.std(errors) / math.sqrt(len(errors))


def test_an_empty_audit_gives_a_reason():
    found = audited(0, rows=0).missed_events()
    assert math.isnan(found.missed.value)
    assert "nothing that was audited" in found.missed.reason


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"audit": None, "audit_rate": 0.1}, "--audit "),
        ({"audit": None}, "--audit "),
        ({"audit_rate": 0}, "--audit-rate"),
        ({"unlabeled": "drop"}, "--unlabeled negative"),
        ({"unlabeled": "error"}, "--audit-rate"),
        ({"prevalence": 0.1}, "--prevalence"),
    ],
)
def test_an_audit_that_cannot_be_used_is_refused(options, named):
    with pytest.raises(InputError, match=named):
        audited(3, **options).missed_events()


def test_the_upper_limit_allows_for_heavy_events_that_the_audit_missed():
    weight = np.ones(5060)
    weight[110:160] = weight[2610:] = 10
    missed = audited(15, weight=weight).missed_events().missed
    # Light and heavy rows are equally many, so one heavy event would be no surprise.
    with_one = np.where(np.arange(5060) == 60, 10, weight)
    assert missed.high > 1.5 * audited(15, weight=with_one).missed_events().missed.value


def test_a_rate_estimated_from_few_heavy_rows_widens_the_limits():
    weight = np.where(np.arange(5060) < 150, 1, 100)
    estimated = audited(90, weight=weight).missed_events()
    stated = audited(90, weight=weight, audit_rate=estimated.rate).missed_events().missed
    assert estimated.missed.value == pytest.approx(stated.value)
    assert estimated.missed.low < 0.8 * stated.low
    assert estimated.missed.high > 1.2 * stated.high
