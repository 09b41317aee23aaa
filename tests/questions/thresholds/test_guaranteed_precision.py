import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binom

from scorecheck import InputError, evaluate
from scorecheck.questions.thresholds.choice import choose


def drawn(rng, rows=4000, rate=0.05, shift=2.5):
    label = rng.random(rows) < rate
    return label, rng.normal(size=rows) + shift * label


def true_precision(threshold, rate=0.05, shift=2.5):
    caught, false = rate * ndtr(shift - threshold), (1 - rate) * ndtr(-threshold)
    return caught / (caught + false)


def row_by_row(label, score, floor):
    """The events caught by the fallback procedure, with a binomial test at every row."""
    hits = np.cumsum(label[np.argsort(-score)])
    sizes = [hits[-1] / 2**power for power in range(10)]
    while len(sizes) > 1 and floor ** np.floor(sizes[-1]) > 0.05 / len(sizes):
        sizes.pop()
    starts, held, caught = np.ceil(sizes), 0.0, 0
    for alerts, events in enumerate(hits, 1):
        held += 0.05 / len(starts) * np.count_nonzero(starts == alerts)
        if held and binom.sf(events - 1, alerts, floor) <= held:
            caught = events
        else:
            held = 0
    return caught


@pytest.mark.parametrize("seed", range(6))
def test_it_catches_what_a_test_at_every_row_does(seed):
    label, score = drawn(np.random.default_rng(seed))
    chosen = evaluate(label, score).choose_threshold(guarantee_precision=0.7)
    assert (chosen.rule, chosen.tp) == ("guarantee", row_by_row(label, score, 0.7))


def test_it_holds_on_new_rows_where_a_plain_floor_does_not():
    rng, held = np.random.default_rng(0), []
    for _ in range(150):
        rows = drawn(rng, 3000, 0.1, 3.0)
        both = evaluate(*rows, guarantee_precision=0.8), evaluate(*rows, precision_at_least=0.8)
        choice = [each._answer(choose(each._view, "score")) for each in both]
        held.append([true_precision(each.threshold, 0.1, 3.0) >= 0.8 for each in choice])
    guaranteed, plain = np.mean(held, axis=0)
    assert guaranteed >= 0.94
    assert plain < 0.7


def test_it_takes_29_true_alerts_for_90_percent():
    def chosen(events):
        label = np.arange(200) < events
        return evaluate(label, -np.arange(200)).choose_threshold(guarantee_precision=0.9)

    assert (chosen(29).tp, chosen(29).fp) == (29, 0)
    with pytest.raises(InputError, match=r"100% in 28 alerts.*at least 29 even"):
        chosen(28)


def test_false_alarms_at_the_very_top_do_not_end_the_search():
    label = np.r_[np.zeros(15), np.ones(400), np.zeros(2000)]
    evaluation = evaluate(label, -np.arange(len(label)))
    assert evaluation.choose_threshold(guarantee_precision=0.9).tp == 400
    with pytest.raises(InputError, match="within the other limits is shown"):
        evaluation.choose_threshold(guarantee_precision=0.9, alerts_at_most=50)


def test_counts_and_equal_weights_give_the_threshold_of_the_rows():
    label, score = drawn(np.random.default_rng(1))
    pairs, count = np.unique(np.c_[label, score.round(1)], axis=0, return_counts=True)
    found = [
        each.choose_threshold(guarantee_precision=0.7).threshold
        for each in (
            evaluate(label, score.round(1)),
            evaluate(*pairs.T, count=count),
            evaluate(label, score.round(1), weight=np.full(len(label), 0.01)),
            evaluate(label, score.round(1), weight=np.full(len(label), 300)),
        )
    ]
    assert len(set(found)) == 1


def test_copies_within_a_cluster_are_no_further_evidence():
    label, score = drawn(np.random.default_rng(2))
    copied = label.repeat(10), score.repeat(10)
    once, clustered, ignored = (
        each.choose_threshold(guarantee_precision=0.7).recall.value
        for each in (
            evaluate(label, score),
            evaluate(*copied, cluster=np.arange(len(label)).repeat(10)),
            evaluate(*copied),
        )
    )
    assert clustered == pytest.approx(once, abs=0.02)
    assert ignored > once + 0.02


def test_costs_choose_among_the_thresholds_that_passed():
    evaluation = evaluate(
        *drawn(np.random.default_rng(3)), guarantee_precision=0.7, cost_fp=1, cost_fn=100
    )
    choice = evaluation.to_dict()["scores"]["score"]["choice"]
    assert choice["threshold"] == evaluation.choose_threshold(guarantee_precision=0.7).threshold
    assert choice["costs"]["without_limits"]["cost"] < choice["costs"]["least"]
    assert choice["precision_guarantee"]["required_precision"] > 0.7


def test_a_plain_floor_comes_with_its_precision_and_a_word_of_caution():
    small = evaluate(
        [1] * 9 + [0] * 11, range(20, 0, -1), precision_at_least=0.9, ignore="few-events"
    )
    said = " ".join(str(small).split())
    assert "Of the alerts, 100% (70% to 100%) are events" in said
    assert "100%, not 100%" not in said
    large = evaluate(*drawn(np.random.default_rng(0), 10_000), precision_at_least=0.9)
    (found,) = (each for each in large.findings if each.code == "optimistic-threshold")
    assert "--guarantee-precision 0.9" in found.message
