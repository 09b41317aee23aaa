import gc
from datetime import date

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import logit
from sklearn.metrics import roc_auc_score, roc_curve

import scorecheck
from scorecheck import InputError
from scorecheck.simulation import surveillance

JULY = date(2025, 7, 1)
TRADES = surveillance(6000, event_rate=0.1, traders=100, drift_months=range(7, 13), auc_drop=0.15)
BEFORE, AFTER = TRADES.filter(pl.col("date") < JULY), TRADES.filter(pl.col("date") >= JULY)


def evaluate(data=TRADES, label="abuse", **options):
    options = {"split": JULY, "time": "date"} | options
    return scorecheck.evaluate(label, "champion", data=data, **options)


def test_the_threshold_is_chosen_before_the_date_and_judged_from_it_on():
    fpr, tpr, thresholds = roc_curve(BEFORE["abuse"], BEFORE["champion"])
    test = evaluate().out_of_time()
    assert test.threshold == thresholds[np.argmax(tpr - fpr)]
    flagged = AFTER.filter(pl.col("champion") >= test.threshold)["abuse"]
    assert (test.after.confusion.tp, test.after.confusion.fp) == (
        flagged.sum(),
        (1 - flagged).sum(),
    )
    areas = [roc_auc_score(each["abuse"], each["champion"]) for each in (BEFORE, AFTER)]
    assert test.auc_difference.value == pytest.approx(areas[1] - areas[0])
    assert test.auc_difference.low < -0.15 < test.auc_difference.high < 0


def test_the_calibrator_is_fitted_before_the_date_and_judged_from_it_on():
    earlier, later = (
        sm.add_constant(logit(each["champion"].to_numpy())) for each in (BEFORE, AFTER)
    )
    predicted = sm.Logit(BEFORE["abuse"].to_numpy(), earlier).fit(disp=0).predict(later)
    judged, outcome = evaluate().out_of_time().recalibration.after, AFTER["abuse"].to_numpy()
    assert judged.brier.value == pytest.approx(np.mean((predicted - outcome) ** 2))
    assert judged.observed_over_expected.value == pytest.approx(outcome.sum() / predicted.sum())


def test_later_labels_change_neither_the_threshold_nor_the_calibrator():
    flipped = pl.concat([BEFORE, AFTER.with_columns(abuse=1 - pl.col("abuse")).cast(BEFORE.schema)])
    first, second = (
        evaluate(each, cost_fp=1, cost_fn=8).out_of_time() for each in (TRADES, flipped)
    )
    assert (first.rule, first.threshold) == ("cost", second.threshold)
    assert first.calibrator == second.calibrator
    assert first.after.cost.value == pytest.approx(
        first.after.confusion.fp + 8 * first.after.confusion.fn
    )


def test_clusters_on_both_sides_are_paired():
    nudged = pl.col("champion") * (1 - pl.int_range(pl.len()) % 3 / 10)
    again = BEFORE.with_columns(nudged, date=pl.lit(JULY))
    test = evaluate(pl.concat([BEFORE, again]), cluster="trader").out_of_time()
    assert test.auc_difference.se < test.after.auc.se / 5


def test_a_fall_after_the_split_is_drift():
    (finding,) = (each for each in evaluate().to_dict()["findings"] if each["code"] == "drift")
    assert "from 2025-07-01 on" in finding["message"]


def test_immature_periods_are_not_judged():
    split = evaluate(as_of="2025-12-31", label_delay=20).to_dict()["split"]
    assert split["after"]["rows"] == len(AFTER.filter(pl.col("date") < date(2025, 12, 1)))


def test_without_earlier_events_nothing_is_fitted():
    data = TRADES.with_columns(pl.col("abuse") * (pl.col("date") >= JULY))
    found = evaluate(data).to_dict()["split"]["scores"]["champion"]
    assert "no events" in found["threshold_reason"]
    assert found["calibrator_reason"]
    assert found["after"]["confusion"] is found["auc_difference"]["value"] is None
    assert found["after"]["auc"]["value"] > 0.5


def test_unverified_labels_give_no_verdict_on_the_calibrator():
    data = surveillance(6000, event_rate=0.1, investigations=20)
    test = evaluate(data, "recorded", unlabeled="negative").out_of_time()
    assert test.recalibration.gain.log_loss.low > 0
    assert test.recalibration.verdict == "cannot_tell"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "2024-01-01"}, "no rows before it: the rows run from 2025-01-01 to 2025-12-31"),
        ({"split": "2025-12-05", "as_of": "2025-12-31", "label_delay": 9}, "complete labels"),
        ({"split": "July"}, "must be a date"),
        ({"split": "2025-02-30"}, "must be a date"),
        ({"split": None}, "needs a date"),
        ({"time": None}, "needs --time"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(**options).out_of_time()


@pytest.mark.parametrize("every", ["year", "quarter"])
def test_a_fall_is_named_once_whether_or_not_the_periods_could_show_it(every):
    findings = evaluate(every=every).to_dict()["findings"]
    assert sum("(AUC) fell" in each["message"] for each in findings if each["code"] == "drift") == 1


def test_a_refused_split_leaves_no_stray_warning(recwarn):
    days = np.datetime64("2025-01-01") + np.arange(90)
    with pytest.raises(InputError, match="leaves no rows"):
        scorecheck.evaluate(
            np.arange(90) % 2, np.arange(90), time=days, every="month", split="2025-07-01"
        ).to_dict()
    gc.collect()
    assert not recwarn.list
