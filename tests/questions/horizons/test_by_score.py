"""Censoring that follows the scores, on simulated loans whose true outcomes are known."""

import numpy as np
import polars as pl
import pytest
from reference import FOLDER, need
from sklearn.metrics import roc_auc_score

import scorecheck


def loans(rows, seed=0, hazard=0.005, grades=None):
    """Censoring grows 1.65 times with each standard deviation of ``true``, the true risk."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=rows) if grades is None else rng.choice(grades, rows)
    event = rng.exponential(1 / (hazard * np.exp(signal)))
    left = rng.exponential(1 / (0.05 * np.exp(0.5 * signal)))
    return pl.DataFrame(
        {
            "status": (event <= left) * 1,
            "months": np.minimum(event, left),
            "true": -np.expm1(-12 * hazard * np.exp(signal)),
            "weak": signal + 2 * rng.normal(size=rows),
            "noise": rng.random(rows),
            "in_the_end": event <= 12,
        }
    )


def evaluate(frame, score="true", **options):
    options = {"follow_up": "months", "horizon": 12} | options
    return scorecheck.evaluate("status", score, data=frame, **options)


def handed_on(frame, sum_w, blocks_at):
    """Efron's redistribution: each censored row hands its weight to the later rows of its block."""
    time, weight = frame["months"].to_numpy(), sum_w.astype(float)
    censored = (frame["status"].to_numpy() == 0) & (time < 12)
    for row in np.flatnonzero(censored)[np.argsort(time[censored])]:
        block = blocks_at(time[row])
        later = (time > time[row]) & (block == block[row])
        weight[later] *= 1 + weight[row] / weight[later].sum()
        weight[row] = 0
    return (frame["status"].to_numpy() == 1) & (time <= 12), weight


def test_true_risks_are_not_called_too_high_where_riskier_loans_are_newer():
    frame = loans(20_000)
    found, pooled = evaluate(frame), evaluate(frame, censoring="pooled")
    ratio, auc = found.observed_over_expected(), found.auc()
    assert pooled.observed_over_expected().high < ratio.low + 0.02 < 1 < ratio.high
    assert auc.low < roc_auc_score(frame["in_the_end"], frame["true"]) < auc.high
    assert found.findings == []
    assert "uneven-censoring" in [each.code for each in pooled.findings]


def test_values_and_standard_errors_against_weights_by_hand_within_grades():
    frame = loans(240, hazard=0.02, grades=[-1, 0, 0.7])
    score, found = frame["true"].to_numpy(), evaluate(frame)
    odds, flagged = (score[:, None] > score) + (score[:, None] == score) / 2, score > 0.3

    def figures(sum_w):
        event, weight = handed_on(frame, sum_w, lambda _: score)
        events, others = weight * event, weight * ~event
        auc = events @ odds @ others / events.sum() / others.sum()
        brier = np.average((score - event) ** 2, weights=weight)
        benefit = (events @ flagged - (sum_w - events) @ flagged * 3 / 7) / sum_w.sum()
        return np.array([auc, brier, events.sum() / (sum_w @ score), benefit])

    ours = found.auc(), found.brier(), found.observed_over_expected()
    ours += (found.measure("net_benefit", threshold=0.3),)
    values = figures(np.ones(len(frame)))
    slopes = [(figures(1 + each) - values) / 1e-6 for each in 1e-6 * np.eye(len(frame))]
    assert [each.value for each in ours] == pytest.approx(values)
    assert [each.se for each in ours] == pytest.approx(np.linalg.norm(slopes, axis=0), rel=0.03)


def test_scores_at_which_nobody_reaches_the_horizon_borrow_from_the_nearest_and_are_named():
    frame = loans(1500, hazard=0.01, grades=[-1, 0, 1])
    grade = frame["true"].rank("dense").to_numpy()
    age = pl.Series(np.where(grade == 3, np.random.default_rng(0).uniform(0, 6, 1500), 99))
    frame = frame.with_columns(
        status=pl.col("status") * (pl.col("months") <= age), months=pl.min_horizontal("months", age)
    )
    tenth_last = np.sort(frame["months"].to_numpy()[grade == 3])[-10]
    event, weight = handed_on(
        frame, np.ones(1500), lambda time: grade if time < tenth_last else grade > 1
    )
    found = evaluate(frame)
    assert found.to_dict()["data"]["event_rate"] == pytest.approx(weight @ event / 1500)
    (said,) = (each for each in found.findings if each.code == "heavy-censoring")
    assert (said.severity, said.message[:29]) == ("warning", "At some scores no row reached")


def test_a_weak_score_is_judged_with_what_a_better_one_knows_of_censoring():
    frame = loans(60_000, hazard=0.02)
    found = evaluate(frame, ["noise", "weak", "true"])
    truth = {each: roc_auc_score(frame["in_the_end"], frame[each]) for each in ("weak", "true")}
    gap, ratio = found.compare("true", "weak").difference, found.observed_over_expected("true")
    assert all(found.auc(each).low < truth[each] < found.auc(each).high for each in truth)
    assert gap.low < truth["true"] - truth["weak"] < gap.high
    alone = evaluate(frame).observed_over_expected()
    assert ratio.value == pytest.approx(alone.value, abs=alone.se / 2)


def test_the_order_names_and_scales_of_the_scores_change_nothing():
    frame = loans(2000, hazard=0.02).with_columns(another=-pl.col("weak").exp())
    first = evaluate(frame, ["true", "weak"])
    second = evaluate(frame, ["another", "true"], reverse="another", batch_rows=99)
    for ours, theirs in (("true", "true"), ("weak", "another")):
        assert vars(first.auc(ours)) == pytest.approx(vars(second.auc(theirs)))


def test_a_score_that_is_the_same_for_all_rows_gives_one_curve():
    frame = loans(500).with_columns(true=0.1, weak=0.2)
    wanted = evaluate(frame, censoring="pooled").observed_over_expected()
    assert evaluate(frame).observed_over_expected() == wanted
    assert evaluate(frame, ["true", "weak"]).observed_over_expected("true") == wanted


@pytest.mark.parametrize("censoring", ["by-score", "pooled"])
@pytest.mark.parametrize("real", [True, False])
def test_curves_and_thresholds_share_one_estimator(censoring, real):
    frame = loans(700, hazard=0.05).with_columns(pl.col("weak").round())
    options = {"score": ["true", "weak"], "censoring": censoring}
    if real:
        need(FOLDER.is_dir(), f"the reference data is not at {FOLDER}")
        frame = pl.read_csv(FOLDER / "horizon" / "gbsg.csv")
        scores = frame.drop("time", "status").columns
        options |= {"score": scores, "follow_up": "time", "horizon": 1826}
    found = evaluate(frame, **options)
    for score in options["score"]:
        table, youden = found.threshold_table(score), found.choose_threshold(score)
        for curve in (found.roc_curve(score), found.precision_recall_curve(score)):
            assert curve.equals(table.select(curve.columns))
        gaps = table["recall"] - table["false_positive_rate"]
        best = youden.recall.value - youden.false_positive_rate.value
        assert (found.ks(score).value, gaps.max()) == pytest.approx((best, best))
        ranking = found.to_dict()["scores"][score]["ranking"]
        middle = len(ranking["curve"]["tp"]) // 2
        threshold, *drawn = (ranking["curve"][each][middle] for each in ("threshold", "tp", "fp"))
        at = found.at_threshold(threshold, score=score)
        assert drawn == pytest.approx([at.tp, at.fp])
        if table.height > 100:  # with ties, the curve runs on across the last one
            limited = found.choose_threshold(score, fpr_at_most=0.1).recall.value
            assert ranking["recall_at_fpr"]["value"] == pytest.approx(limited, abs=0.005)


def test_the_slope_allows_for_an_unseen_survivor_only_where_survivors_are_few():
    """There its sandwich is about a sixth too small: docs/evidence has the coverage."""
    frame = loans(500, hazard=0.035)  # by 36 months the risk is 65%, and half are censored
    frame = frame.with_columns(true=1 - (1 - pl.col("true")) ** 3).filter(pl.col("true") < 1)
    common = evaluate(frame, horizon=36).calibration_slope()
    rare = evaluate(loans(5000)).calibration_slope()
    beyond = [(each.high - each.value) / (1.96 * each.se) for each in (common, rare)]
    assert beyond[0] > 1.1
    assert 1 <= beyond[1] < 1.03
