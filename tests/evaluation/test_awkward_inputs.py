"""Small inputs on which evaluation tools have gone wrong."""

import json
import math
from decimal import Decimal
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from scorecheck import InputError, evaluate

inf, nan = math.inf, math.nan
FIVE = [0.9, 0.7, 0.6, 0.3, 0.2]


def close(value):
    return pytest.approx(value, abs=1e-12)


def codes(evaluation):
    return {each["code"] for each in evaluation.to_dict()["findings"]}


def refused(*words, call):
    with pytest.raises(InputError) as error:
        call()
    for word in words:
        assert word in str(error.value)


N2 = [3001, 1000, 1001, 70001]
AUCS = {
    "T1 ties": ([1, 0, 0, 1, 0, 1, 0], [0.4, 0.7, 0.4, 0.7, 0.1, 0.2, 0.4], 13 / 24),
    "T2 constant": ([0, 0, 1, 0, 0], [0.3] * 5, 1 / 2),
    "T3 tiny": ([0, 1] * 3, [0.0, 5e-324, 1e-15, 2e-15, 0.3, 0.30000000000000004], 2 / 3),
    "T6 logits": ([0, 1, 0, 1, 1, 0], [0.95, 1.5, 41.0, 42.0, 44.0, 43.0], 2 / 3),
    "T7 rare": ([0, 0, 0, 1, 0, 1], [0.0002, 0.0005, 0.0009, 0.0014, 0.0021, 0.0033], 7 / 8),
    "M1 infinite": ([1, 0] * 3, [inf, inf, 2.0, 1.0, -inf, -inf], 5 / 9),
    "I6 text": ([1, 1, 0, 0], ["10", "9.5", "2", "1e-3"], 1),
    "signed zeros": ([1, 0], [-0.0, 0.0], 1 / 2),
    "big integers": ([0, 1, 0, 1], [2**60 + n for n in range(4)], 3 / 4),
    "unsigned": ([0, 1, 0, 1], np.uint64([0, 1, 2**64 - 2, 2**64 - 1]), 3 / 4),
    "booleans": ([1, 1, 0, 0], [True, False, False, False], 3 / 4),
    "decimals": ([0, 1, 0, 1], [Decimal(n) / 10 for n in range(4)], 3 / 4),
    "big-endian": ([0, 1, 0, 1], np.arange(4, dtype=">f4"), 3 / 4),
}


@pytest.mark.parametrize("batch_rows", [1, 1000])
@pytest.mark.parametrize(("y", "s", "auc"), AUCS.values(), ids=AUCS)
def test_auc_in_both_directions_and_a_strict_report(y, s, auc, batch_rows):
    for reverse, wanted in ((False, auc), (True, 1 - auc)):
        evaluation = evaluate(y, s, batch_rows=batch_rows, lower_is_positive=reverse)
        report = json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))
        assert report["scores"]["score"]["ranking"]["auc"]["value"] == close(wanted)
        assert evaluation.score_distribution()["events"].sum() == sum(y)


def test_t1_is_bit_identical_in_any_order():
    y, s, _ = AUCS["T1 ties"]
    orders = [np.random.default_rng(seed).permutation(7) for seed in range(10)]
    found = [evaluate(np.take(y, order), np.take(s, order)) for order in orders]
    ((auc, precision),) = {(each.auc().value, each.average_precision().value) for each in found}
    assert (auc, precision) == close((13 / 24, 7 / 15))


def test_t2_and_p1_a_constant_score_has_the_prevalence_as_average_precision():
    evaluation = evaluate([1] + [0] * 19, [0.5] * 20)
    assert evaluation.average_precision().value == close(1 / 20)
    assert "constant-score" in codes(evaluation)


def test_t3_keeps_every_threshold():
    assert evaluate(*AUCS["T3 tiny"][:2]).roc_curve()["threshold"].drop_nulls().n_unique() == 6


def test_n1_float32_weights():
    weight = np.float32([2**24, 1, 1, 1, 1])
    evaluation = evaluate([1, 1, 1, 0, 0], [0.9, 0.5, 0.3, 0.7, 0.1], weight=weight)
    assert evaluation.auc().value == close(16777217 / 16777218)
    assert evaluation.at_threshold(0.3).tp == 16777218


def test_n2_float16_scores():
    y, s = np.repeat([1, 0, 1, 0], N2), np.repeat(np.float16([0.75, 0.75, 0.25, 0.25]), N2)
    report = evaluate(y, s, threshold=0.75).to_dict()["scores"]["score"]
    assert report["ranking"]["auc"]["value"] == close(7148087 / 8236116)
    assert (report["thresholds"][0]["tp"], report["thresholds"][0]["fp"]) == (3001, 1000)


def test_n3_more_rows_than_float32_can_count():
    sizes = [3, 2**24 + 1, 2, 2**23]
    scores = np.repeat(np.float32([0.75, 0.5, 0.25, 0.125]), sizes)
    evaluation = evaluate(np.repeat(np.int8([1, 0, 1, 0]), sizes), scores)
    assert evaluation.auc().value == close(92274691 / 125829125)
    assert evaluation.at_threshold(0.125).fp == 25165825


@pytest.mark.parametrize("scale", [10**10, 1e200, 1e-200])
def test_n5_weights_of_any_scale(scale):
    y, s, weight = [1, 0, 1, 0], [0.8, 0.6, 0.4, 0.2], np.array([3, 1, 2, 4])
    report = evaluate(y, s, weight=weight * scale).to_dict()
    auc, plain = report["scores"]["score"]["ranking"]["auc"], evaluate(y, s, weight=weight).auc()
    assert (auc["value"], auc["low"], auc["se"]) == close((23 / 25, plain.low, plain.se))


@pytest.mark.parametrize("weight", [None, [0.1, 0.7, 0.3] * 6])
def test_n6_a_perfect_ranking_is_exactly_one(weight):
    evaluation = evaluate([1] * 9 + [0] * 9, range(18, 0, -1), weight=weight)
    assert evaluation.auc().value == evaluation.average_precision().value == 1


def test_m2_nan_score():
    y, s = [1, 0, 1, 0, 1], [0.9, 0.6, nan, 0.2, 0.4]
    refused("'score'", "1 missing", "of 5", "position 2", "drop", call=lambda: evaluate(y, s))
    report = evaluate(y, s, missing="drop").to_dict()
    assert report["scores"]["score"]["ranking"]["auc"]["value"] == 3 / 4
    assert (report["data"]["dropped"], report["data"]["dropped_events"]) == (1, 1)


def test_m3_missing_label_and_masked_value():
    y, s = pd.Series([1, 0, None, 0, 1], dtype="Int64"), [0.9, 0.6, 0.1, 0.2, 0.4]
    masked = np.ma.array(s, mask=[0, 0, 1, 0, 0])
    refused("position 2", "unlabeled", call=lambda: evaluate(y, s, missing="drop"))
    refused("position 2", call=lambda: evaluate([1, 0, 1, 0, 1], masked))
    assert evaluate(y, s, unlabeled="drop").auc().value == 3 / 4
    assert evaluate([1, 0, 1, 0, 1], masked, missing="drop").auc().value == 3 / 4


@pytest.mark.parametrize("gap", [None, nan, pd.NA])
def test_a_gap_does_not_turn_big_integers_into_floats(gap):
    y, s = [0, 1, 0, 1, 0], [2**60 + 1, 2**60 + 2, 2**60 + 3, 2**60 + 4]
    nullable = [pd.array([*s, None], dtype="Int64"), pa.array([*s, None]), pl.Series([*s, None])]
    for scores in ([*s, gap], *nullable):
        assert evaluate(y, scores, missing="drop").auc().value == 3 / 4


def test_nan_among_text_labels_is_missing():
    y = ["yes", "no", nan, "no", "yes"]
    refused("position 2", "unlabeled", call=lambda: evaluate(y, FIVE, positive="yes"))


def test_m4_one_class():
    evaluation = evaluate([0, 0, 0], [0.1, 0.2, 0.6])
    for estimate in (evaluation.auc(), evaluation.average_precision(), evaluation.ks()):
        assert math.isnan(estimate.value)
        assert "no events: all 3 are" in estimate.reason
    assert evaluation.to_dict()["scores"]["score"]["calibration"]["brier"]["value"] == close(
        41 / 300
    )


def test_m5_empty_and_unequal():
    refused("label has 3", "score has 1", call=lambda: evaluate([1, 0, 1], [0.5]))
    refused("no rows", call=lambda: evaluate([], []))


ONES = [1, 0, 1, 0, 0]
PANDAS = ("Int64", "boolean", "int8[pyarrow]", pd.CategoricalDtype([1, 0, 9]), object)


@pytest.mark.parametrize(
    "y",
    [ONES, [1, -1, 1, -1, -1], [bool(each) for each in ONES], np.float32(ONES)]
    + [pd.Series(ONES, dtype=each) for each in PANDAS]
    + [
        pl.Series(ONES).cast(pl.String).cast(pl.Categorical),
        pa.chunked_array([ONES[:2], ONES[2:]]),
    ],
)
def test_l1_and_i1_unambiguous_labels(y):
    evaluation = evaluate(y, FIVE)
    assert (evaluation.auc().value, evaluation.average_precision().value) == close((5 / 6, 5 / 6))
    assert evaluation.to_dict()["data"]["positive"] in ("1", "true")


def test_l2_and_l3_other_labels_need_the_positive_one():
    y, words = [2, 1, 2, 1, 1], ["fraud", "legit", "fraud", "legit", "legit"]
    refused("'2' (2 rows)", "'1' (3 rows)", call=lambda: evaluate(y, FIVE))
    refused("--positive fraud", "'legit'", call=lambda: evaluate(words, FIVE))
    refused("'crime' is not in", call=lambda: evaluate(words, FIVE, positive="crime"))
    assert evaluate(words, FIVE, positive="fraud").auc().value == close(5 / 6)
    assert evaluate(y, FIVE, positive=1).average_precision().value == close(8 / 15)


def test_l5_a_third_label():
    y = [1, 0, -1, 1, 0]
    refused("3 distinct", "'-1' (1 row)", "position 2", call=lambda: evaluate(y, FIVE, positive=1))


def test_l6_direction_is_never_guessed():
    s = [0.1, 0.2, 0.6, 0.4, 0.7, 0.8]
    evaluation = evaluate([1, 1, 1, 0, 0, 0], s)
    assert evaluation.auc().value == close(1 / 9)
    assert "reversed-score" in codes(evaluation)
    every = [evaluate(np.isin(range(6), each), s).auc().value for each in combinations(range(6), 3)]
    assert np.mean(every) == close(1 / 2)


def test_i3_shapes():
    p = np.array(FIVE)
    refused("(5, 2)", "[:, 1]", call=lambda: evaluate(ONES, np.c_[1 - p, p]))
    report = evaluate(ONES, p[:, None]).to_dict()
    assert report["scores"]["score"]["calibration"]["brier"]["value"] == close(79 / 500)


def test_i4_swapped_arguments():
    refused("5 distinct", "swapped", call=lambda: evaluate(FIVE, ONES))


def test_i5_hard_predictions():
    evaluation = evaluate([1, 1, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0, 0])
    assert evaluation.auc().value == close(2 / 3)
    (found,) = [each for each in evaluation.to_dict()["findings"] if "hard" in each["code"]]
    assert "judged as a rule" in found["message"]
    assert "pass the scores behind them" in found["message"]


def test_pandas_indexes_must_agree():
    y, s = pd.Series(ONES), pd.Series(FIVE, index=[4, 3, 2, 1, 0])
    refused("indexes", call=lambda: evaluate(y, s))


def test_a_mistyped_or_doubled_column():
    frame = pd.DataFrame([[1, 0.2, 0.3]], columns=["y", "risk", "risk"])
    refused("Did you mean 'risk'", call=lambda: evaluate("y", "riks", data=frame))
    refused("2 and 3", call=lambda: evaluate("y", "risk", data=frame))


@pytest.mark.parametrize("bad", [-1, nan, inf])
def test_w2_bad_weights(bad):
    weight = [3, 1, bad, 1]
    refused("'weight'", "position 2", call=lambda: evaluate(ONES[:4], FIVE[:4], weight=weight))


def test_w3_a_class_of_zero_weight():
    auc = evaluate([1, 0, 1, 0], FIVE[:4], weight=[0, 1, 0, 1]).auc()
    assert math.isnan(auc.value)
    assert "2 positive rows have total weight 0" in auc.reason


def test_w4_counts_are_not_sampling_weights():
    y, s = [1, 0] * 3, [0.9, 0.7, 0.6, 0.4, 0.3, 0.1]
    assert evaluate(y, s, count=[10] * 6).auc().se ** 2 == close(4 / 783)
    assert evaluate(y, s, weight=[10] * 6).auc().se ** 2 == close(2 / 27)


def test_p2_partial_auc():
    evaluation = evaluate([1, 0, 1, 0, 1, 0, 0], [0.9, 0.7, 0.7, 0.5, 0.4, 0.3, 0.1], max_fpr=0.2)
    assert evaluation.partial_auc().value == close(7 / 75)
    assert evaluation.partial_auc(standardized=True).value == close(19 / 27)


def test_u1_delong_with_ties():
    scores = {"a": [9, 7, 5, 5, 5, 4, 7, 2, 1], "b": [6, 3, 8, 2, 3, 7, 5, 2, 4]}
    evaluation = evaluate([1] * 4 + [0] * 5, scores)
    assert evaluation.auc("a").se ** 2 == close(33 / 1600)
    assert evaluation.auc("b").se ** 2 == close(523 / 9600)
    for method in ("pseudo-event", "delong", "bootstrap"):
        found = evaluation.compare("a", "b", method=method)
        assert (found.difference.value, found.difference.se**2) == close((11 / 40, 223 / 3200))
        assert evaluation.auc("a", method=method).high <= 1
    assert evaluation.compare("a", "b", method="delong").p_value == pytest.approx(
        0.297537, abs=5e-7
    )


def test_u2_perfect_separation():
    evaluation = evaluate([1, 1, 1, 0, 0, 0], [0.9, 0.8, 0.7, 0.3, 0.2, 0.1])
    assert evaluation.auc().low < 0.5 < evaluation.auc().high == 1
    for method in ("delong", "bootstrap"):
        auc = evaluation.auc(method=method)
        assert math.isnan(auc.low)
        assert "perfect separation of 3 + 3 scores" in auc.reason


def test_u3_zero_variance_of_a_difference():
    y, a = [1, 0] * 3, np.array([0.9, 0.7, 0.6, 0.4, 0.3, 0.1])
    evaluation = evaluate(y, {"a": a, "b": a * a, "c": y, "d": [0.5] * 6})
    same, apart = evaluation.compare("a", "b"), evaluation.compare("c", "d")
    assert (same.difference.value, same.difference.se, same.p_value) == (0, 0, 1)
    assert "identical" in same.reason
    assert (apart.difference.value, apart.difference.se) == (0.5, 0)
    assert apart.p_value > 0.05  # three events prove little
    classical = evaluation.compare("c", "d", method="delong")
    assert math.isnan(classical.p_value)
    assert "undefined" in classical.reason


@pytest.mark.parametrize("method", ["pseudo-event", "delong", "bootstrap"])
def test_u4_one_positive(method):
    auc = evaluate([0, 0, 1, 0, 0], [0.1, 0.3, 0.6, 0.8, 0.2]).auc(method=method)
    assert auc.value == 3 / 4
    assert math.isnan(auc.low)
    assert "1 positive" in auc.reason
    assert "at least 2" in auc.reason


def test_u5_draws_without_a_positive_are_counted():
    evaluation = evaluate([1, 1] + [0] * 18, [18.5, 10.5, *range(1, 19)], method="bootstrap")
    auc = evaluation.auc()
    assert auc.value == close(7 / 9)
    assert "seed 0" in auc.method
    assert abs(int(auc.reason.split()[0]) - 121.6) < 4 * 10.3  # its binomial mean and spread
    assert "few-events" in codes(evaluation)


def test_u6_repeated_rows():
    y, s = [1, 0] * 15, [0.9, 0.7, 0.6, 0.4, 0.3, 0.1] * 5
    assert evaluate(y, s).auc().se ** 2 == close(2 / 189)
    assert evaluate(y, s, cluster=list(range(6)) * 5).auc().se ** 2 == close(2 / 27)


def test_u7_models_share_their_rows():
    y = [1, 1, 1, 0, 0, 0]
    scores = {"a": [0.9, 0.8, nan, 0.5, 0.3, 0.1], "b": [0.9, 0.8, 0.05, 0.5, 0.3, nan]}
    refused("missing", call=lambda: evaluate(y, scores))
    assert evaluate(y, scores, missing="drop").compare("a", "b").difference.value == 0


def test_u8_no_matrix_of_pairs():
    scores = np.arange(200_000)
    auc = evaluate(scores % 2, scores).auc()
    assert auc.value == close(100001 / 200000)
    assert auc.se**2 == pytest.approx(100001 / 60000000000, rel=1e-9)
