"""Figures at a horizon, against R and against Kaplan-Meier weights worked out row by row."""

import json

import numpy as np
import polars as pl
import pytest
from reference import FOLDER, need
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from trees import SOURCE, differences

import scorecheck
from scorecheck.design import design_of
from scorecheck.engine import dataset, view
from scorecheck.measures.catalogue import PRECISION, RECALL
from scorecheck.measures.measure import Subject
from scorecheck.report.grades import words as grades

POOLED = {"censoring": "pooled"}


def weights(frame, sum_w=None, horizon=12):
    """Each row's outcome, and its mass over the chance of being followed that long."""
    time, status = frame["months"].to_numpy(), frame["status"].to_numpy()
    sum_w = np.ones(len(time)) if sum_w is None else sum_w
    censored, found = (status == 0) & (time < horizon), sum_w.astype(float)
    for each in np.unique(time[censored]):
        found[time > each] *= 1 + sum_w[censored & (time == each)].sum() / sum_w[time > each].sum()
    return (status == 1) & (time <= horizon), found * ~censored


@pytest.mark.parametrize("name", ["gbsg", "mgus2"])
def test_against_r(name):
    need(FOLDER.is_dir(), f"the reference data is not at {FOLDER}")
    wanted = json.loads((FOLDER / "horizon" / f"{name}.json").read_text())
    options = {"follow_up": "time", "horizon": wanted["horizon"], "competing": 2, **POOLED}
    path = FOLDER / "horizon" / f"{name}.csv"
    found = scorecheck.evaluate("status", list(wanted["scores"]), data=path, **options).to_dict()
    data, gap = found["data"], wanted["auc_difference"]
    counts = "rows", "events_by_horizon", "censored_before_horizon"
    assert [data["rows"], data["events"], data["horizon"]["censored"]] == [
        wanted[e] for e in counts
    ]
    pairs = [
        (data["horizon"]["observed_risk"], wanted["observed_risk"], wanted["observed_risk_se"]),
        (found["comparisons"][0]["difference"], gap["value"], gap["se"]),
    ]
    for score, theirs in wanted["scores"].items():
        ours = found["scores"][score]["ranking"] | found["scores"][score]["calibration"]
        pairs += [(ours[key], theirs[key], theirs[f"{key}_se"]) for key in ("auc", "brier")]
        ratio = ours["observed_over_expected"]["value"]
        assert ratio == pytest.approx(theirs["observed_over_expected"], abs=1e-10)
    for ours, value, se in pairs:
        assert ours["value"] == pytest.approx(value, abs=1e-10)
        assert ours["se"] == pytest.approx(se, rel=0.01)
    assert found["findings"] == []


@pytest.mark.parametrize("design", [{}, {"weight": "w", "count": "n", "cluster": "branch"}])
def test_against_weights_by_hand(cohort, judge, design):
    frame = cohort()
    sum_w = (frame["w"] * frame["n"]).to_numpy() if design else np.ones(len(frame))
    (event, weight), score = weights(frame, sum_w), frame["new"].to_numpy()
    found, events, flagged = judge(frame, **design, **POOLED), weight @ event, score >= 0.25
    assert weight.sum() == pytest.approx(sum_w.sum())
    tp, alerts = weight @ (event & flagged), sum_w @ flagged
    at = found.at_threshold(0.25)
    odds = np.log(score / (1 - score))[:, None]
    line = LogisticRegression(C=1e12, tol=1e-12).fit(odds, event, sample_weight=weight)
    pairs = [
        (found.auc(), roc_auc_score(event, score, sample_weight=weight)),
        (found.average_precision(), average_precision_score(event, score, sample_weight=weight)),
        (found.brier(), np.average((score - event) ** 2, weights=weight)),
        (found.observed_over_expected(), events / (sum_w @ score)),
        (found.calibration_slope(), line.coef_[0, 0]),
        (at.tp, tp),
        (at.tp + at.fp, alerts),
        (at.recall, tp / events),
        (at.precision, tp / alerts),
        (at.alert_rate, alerts / sum_w.sum()),
        (found.measure("net_benefit", threshold=0.25), (tp - (alerts - tp) / 3) / sum_w.sum()),
    ]
    assert [float(each) for each, _ in pairs] == pytest.approx([e for _, e in pairs], rel=1e-6)
    for band in found.to_dict()["scores"]["new"]["calibration"]["bands"]:
        inside = (score > band["low"]) & (score <= band["high"])
        assert (band["rows"], band["expected"]) == pytest.approx(
            (sum_w @ inside, sum_w * score @ inside)
        )
        rate = np.average(event[inside], weights=weight[inside])
        assert band["observed"]["value"] == pytest.approx(rate)


def test_standard_errors_against_the_derivative_by_each_row(cohort, judge):
    """The total's allow for the estimated curve exactly. A threshold's may only be larger."""
    frame = cohort(400)
    score, found = frame["new"].to_numpy(), judge(frame, **POOLED)

    def figures(sum_w):
        event, weight = weights(frame, sum_w)
        events, flagged = weight @ event, score >= 0.2
        benefit = (1.25 * weight @ (event & flagged) - sum_w @ flagged / 4) / sum_w.sum()
        return np.array([events / sum_w.sum(), events / (sum_w @ score), benefit])

    slopes = [(figures(1 + e) - figures(1 - e)) / 2e-5 for e in 1e-5 * np.eye(len(frame))]
    risk, ratio, benefit = np.sqrt(np.square(slopes).sum(axis=0))
    assert found.to_dict()["data"]["horizon"]["observed_risk"]["se"] == pytest.approx(risk, 0.01)
    assert found.observed_over_expected().se == pytest.approx(ratio, 0.01)
    assert 0.99 < found.measure("net_benefit", threshold=0.2).se / benefit < 1.03


@pytest.mark.parametrize("dtype", [pl.Float64, pl.Float32])
def test_what_happens_exactly_at_the_horizon(judge, dtype):
    times = pl.Series([0.7, 0.7, 0.7, 0.8, 0.3, 0.3], dtype=dtype)
    frame = pl.DataFrame({"status": [1, 0, 2, 1, 0, 1], "months": times, "new": np.arange(6) / 9})
    data = judge(frame, horizon=0.7).to_dict()["data"]
    found = [data["events"], *(data["horizon"][e] for e in ("censored", "competing", "reached"))]
    assert found == [2, 1, 1, 4]
    assert data["event_rate"] == pytest.approx(1 / 6 + 5 / 6 / 4)


def test_without_censoring_the_outcomes_are_ordinary_labels(cohort, judge):
    frame = cohort().filter((pl.col("status") > 0) | (pl.col("months") >= 12))
    labeled = frame.with_columns(y=weights(frame)[0])
    plain = scorecheck.evaluate("y", "new", data=labeled, top=50).to_dict()
    assert judge(frame, top=50).to_dict()["scores"] == plain["scores"]


def test_every_way_to_a_threshold_counts_the_same(cohort, judge):
    frame = cohort()
    found = judge(frame, value="amount", cost_per_alert=1, loss_rate=3, **POOLED)
    table, (event, weight) = found.threshold_table(), weights(frame)
    assert (table["tp"] + table["fp"]).to_list() == list(range(len(frame) + 1))
    assert min(table[each].min() for each in ("tp", "fp", "fn", "tn")) >= 0
    assert found.gain_curve()["flagged_share"][60] == 0.1
    for goal in ({"alerts_at_most": 80}, {"precision_at_least": 0.5}, {"fpr_at_most": 0.1}):
        at = found.choose_threshold(**goal)
        row = table.filter(threshold=at.threshold).row(0, named=True)
        assert (at.tp, at.fp) == pytest.approx((row["tp"], row["fp"]))
    assert at.false_positive_rate.value <= 0.1
    assert at.tp == pytest.approx(table.filter(pl.col("false_positive_rate") <= 0.1)["tp"].max())
    top, lost = (
        frame["new"].rank(descending=True).to_numpy() <= 80,
        weight * event * frame["amount"].to_numpy(),
    )
    budget = found.at_budget(80)
    assert (budget.alerts, budget.caught.value) == pytest.approx((80, weight @ (event & top)))
    assert budget.value_caught.value == pytest.approx(lost @ top)
    assert found.cost(budget.threshold).value == pytest.approx(80 + 3 * lost @ ~top)


def test_a_side_holds_no_more_events_than_rows_that_could_be_one(judge):
    """The two late events each stand for two, but nothing near them was censored."""
    frame = pl.DataFrame(
        {
            "status": [1, 0, 1, 0, 0, 0, 0, 0],
            "months": [9, 12, 9, 1, 1, 1, 1, 12],
            "new": np.linspace(0.9, 0.2, 8),
        }
    )
    at, budget = judge(frame).at_threshold(0.65), judge(frame).at_budget(3)
    assert (at.tp, at.fp, at.fn, at.tn) == pytest.approx((2, 1, 2, 3))
    assert budget.caught.value == pytest.approx(2)


def test_a_number_of_alerts_is_as_certain_as_without_censoring(cohort, judge):
    frame = cohort()
    plain = scorecheck.evaluate(frame["status"] == 1, frame["new"]).at_threshold(0.3).alert_rate
    assert judge(frame).at_threshold(0.3).alert_rate == plain


def test_heavy_survivors_are_no_sign_of_heavy_events(judge):
    """All events came before anyone was censored, so recall is a plain proportion."""
    rng = np.random.default_rng(0)
    status, months = np.repeat([[1, 0, 0], [1, 11, 12]], [60, 900, 100], axis=1)
    frame = pl.DataFrame({"status": status, "months": months, "new": rng.normal(2 * status)})
    ours, plain = judge(frame, **POOLED), scorecheck.evaluate(status, frame["new"])
    assert ours.at_threshold(0).recall.low == pytest.approx(plain.at_threshold(0).recall.low, 0.02)
    known = frame.filter(pl.col("months") != 11)
    assert ours.auc().low == pytest.approx(
        scorecheck.evaluate(known["status"], known["new"]).auc().low
    )


def test_recalibration_repairs_the_risk_by_the_horizon(cohort, judge):
    frame = cohort(4000).with_columns(pl.col("new") / 2)
    found = judge(frame, cost_fp=1, cost_fn=3)
    repaired = found.recalibrate()
    after = repaired.after.observed_over_expected
    assert repaired.before.observed_over_expected.low > 1.7
    assert after.low < 1 < after.high
    assert repaired.calibrator.origin["rows"] == 4000
    priced = found.to_dict()["scores"]["new"]["miscalibration_cost"]
    old, new = priced["as_given"], priced["recalibrated"]
    assert old["alerts"] == (frame["new"] >= 0.25).sum()
    assert priced["saving"]["value"] == pytest.approx(old["cost"]["value"] - new["cost"]["value"])


@pytest.mark.parametrize("design", [{}, {"cluster": "branch"}])
def test_groups_and_periods_estimate_their_own_censoring(cohort, judge, design):
    frame, options = cohort(), {"threshold": 0.2, **design}
    whole = judge(frame, by="region", time="day", every="quarter", **options).to_dict()
    parts = [
        (whole["groups"]["region"]["north"], pl.col("region") == "north"),
        (whole["periods"]["2024-Q2"], pl.col("day").dt.quarter() == 2),
    ]
    for part, rows in parts:
        alone = judge(frame.filter(rows), **options).to_dict()
        for key in ("unreached", "evenness"):  # which only the whole has
            del alone["data"]["horizon"][key]
        assert differences(part["data"]["horizon"], alone["data"]["horizon"]) == []
        ours, theirs = (each["scores"]["new"] for each in (part, alone))
        assert differences(ours["ranking"]["auc"], theirs["ranking"]["auc"]) == []
        assert differences(ours["thresholds"], theirs["thresholds"]) == []


def test_psi_counts_the_censored_rows_too(cohort, judge):
    frame, earlier = cohort(), cohort(seed=1)
    options = {"time": "day", "every": "quarter", "split": "2024-07-01"}
    ours = judge(frame, reference=earlier, **options).to_dict()
    bare = judge(frame, reference=earlier.select("new")).to_dict()
    plain = scorecheck.evaluate(
        "status", "new", data=frame, others="negative", reference=earlier, **options
    ).to_dict()

    def psis(found):
        parts = found["periods"]["2024-Q3"], found["split"]
        return [found["reference"]["psi"], *(each["scores"]["new"]["psi"] for each in parts)]

    assert differences(psis(ours), psis(plain)) == []
    assert bare["reference"]["psi"] == ours["reference"]["psi"]
    assert ours["reference"]["changes"][0]["before"] == pytest.approx(judge(earlier).auc().value)


def test_another_horizon_is_another_question(cohort, judge):
    found = judge(cohort(), previous=judge(cohort(seed=1), horizon=6).to_dict()).to_dict()
    assert [each["option"] for each in found["previous"]["unlike"]] == ["horizon"]
    assert found["previous"]["changes"][0]["difference"]["value"] is None


def test_a_result_that_records_no_censoring_had_one_curve(cohort, judge):
    saved = judge(cohort(seed=1), **POOLED).to_dict()
    del saved["options"]["censoring"], saved["data"]["horizon"]["unmatched_share"]
    changed, same = (judge(cohort(), previous=saved, **e).to_dict() for e in ({}, POOLED))
    (named,) = changed["previous"]["unlike"]
    assert named["reason"] == "the option censoring was 'pooled' and is 'by-score' now"
    assert same["previous"]["unlike"] == []
    assert same["previous"]["changes"][0]["difference"]["value"] is not None


def test_the_same_report_however_the_rows_come(cohort, judge, tmp_path, monkeypatch):
    frame = cohort(300)
    options = {"weight": "w", "cluster": "branch", "by": "region", "top": 30, "value": "amount"}
    options |= {"score": ["old", "new"], "cost_fp": 1, "cost_fn": 4}
    wanted = judge(frame, count="n", **options).to_dict()
    frame.sample(fraction=1, shuffle=True, seed=0).write_csv(tmp_path / "a.csv")
    # Ten batches are merged in two tiers, and the last has three rows.
    found = judge(tmp_path / "a.csv", count="n", batch_rows=33, **options).to_dict()
    assert differences(found, wanted, ignore=SOURCE) == []
    repeated = judge(frame[np.repeat(np.arange(300), frame["n"])], **options).to_dict()
    assert differences(repeated["scores"], wanted["scores"]) == []
    monkeypatch.setattr(dataset, "MOST_LISTED", 20)
    gathered = judge(frame, count="n", **options)
    assert gathered._view.dataset.shuffles
    for each in ("data", "comparisons"):
        ours = gathered.to_dict()[each]
        assert (
            differences(
                ours, wanted[each], tolerance=0.02, ignore=["p_value", "p_value_unadjusted"]
            )
            == []
        )


@pytest.mark.parametrize("design", [{}, {"cluster": "row"}])
def test_covariances_of_several_measures(cohort, judge, design):
    found = judge(cohort().with_row_index("row"), **design)
    several = [
        found._answer(each.linearize(found._view, Subject("new", 0.2))).influence
        for each in (RECALL, PRECISION)
    ]
    design = design_of(found._view)
    products = found._answer(design.covariance([(found._view, several)]))
    variance = found._answer(design.variance(several[0] - several[1]))
    assert np.array([1, -1]) @ products @ [1, -1] == pytest.approx(variance.sum_of_squares)


@pytest.mark.parametrize(("censoring", "steps"), [("pooled", 256), ("by-score", 176)])
def test_very_many_times_are_taken_in_steps(cohort, judge, monkeypatch, censoring, steps):
    frame = cohort(3000)
    frame = frame.with_columns(pl.col("months") - np.random.default_rng(0).random(len(frame)))

    def north(**options):
        found = judge(frame, by="region", censoring=censoring, **options)
        return found.to_dict()["groups"]["region"]["north"]["data"]

    exact = north()
    monkeypatch.setattr(view, "MOST_TIMES_IN_A_PART", 256)
    first, second = (north(batch_rows=each) for each in (200, 3000))
    assert (exact["horizon"]["time_step"], first["horizon"]["time_step"]) == (None, 12 / steps)
    assert differences(first, second) == []
    assert first["event_rate"] == pytest.approx(exact["event_rate"], rel=0.003)


def test_grades_zones_folds_and_groups_count_the_censored_rows(cohort, judge):
    frame = cohort(3000).with_columns(
        grade=(pl.col("new").rank() // 800).cast(pl.Int64), fold=pl.col("branch") % 2
    )
    frame = frame.with_columns(branch=pl.col("branch") % 5)
    options = {"zones": [0.2], "fold": "fold", "by": "branch", "value": "amount", "top": 300}
    found = judge(frame, grade="grade", **options).to_dict()
    score = found["scores"]["new"]
    by_grade = frame.group_by("grade").agg(pl.len(), pl.sum("new", "amount")).sort("grade")
    table = [(e["rows"], e["expected"], e["value"]) for e in score["grades"]["table"]]
    np.testing.assert_allclose(table, by_grade.drop("grade").rows())
    assert score["zones"][1]["rows"] == (frame["new"] >= 0.2).sum()
    assert sum(each["rows"] for each in found["folds"]["table"]) == len(frame)
    groups = found["groups"]["branch"].values()
    assert sum(e["scores"]["new"]["alerts"][0]["alerts"] for e in groups) == pytest.approx(300)
    (pooled,) = (e["mean"] for e in found["pooled"] if e["measure"] == "observed_over_expected")
    assert pooled["low"] < score["calibration"]["observed_over_expected"]["value"] < pooled["high"]


def test_no_false_alarm_seen_does_not_blow_up_the_interval_of_net_benefit(judge):
    """The false alarms are alerts less estimated events, so their doubt is that of the events."""
    rng = np.random.default_rng(0)
    risk = np.repeat([0.99, 0.3], 200)
    event, left = (
        np.where(rng.random(400) < risk, rng.uniform(0, 12, 400), 99),
        rng.uniform(0, 16, 400),
    )
    rows = {"status": event < left, "months": np.minimum(event, left), "new": risk}
    found = judge(rows, competing=None).measure("net_benefit", threshold=0.9)
    assert found.low < (0.99 - 0.01 * 9) / 2 < found.high
    assert found.value - found.low < 4 * found.se


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "branch"}])
def test_a_grade_or_zone_of_young_rows_has_its_own_censoring(cohort, judge, design):
    frame = cohort(3000)
    place = np.digitize(frame["new"], [0.1, 0.3])
    age = np.random.default_rng(1).uniform(0, np.array([999, 14, 6])[place])
    frame = frame.with_columns(
        grade=np.array(["A", "B", "C"])[place],
        status=pl.col("status") * (pl.col("months") <= age),
        months=pl.min_horizontal("months", pl.Series(age)),
    )
    found = judge(frame, grade="grade", zones=[0.1, 0.3], value="amount", **design)
    score = found.to_dict()["scores"]["new"]
    *followed, (young, its_zone) = zip(score["grades"]["table"], score["zones"], strict=True)
    for grade, zone in followed:
        alone = judge(frame.filter(pl.col("grade") == grade["grade"]), **design)
        risk = alone.to_dict()["data"]["horizon"]["observed_risk"]["value"]
        assert (grade["observed"]["value"], zone["rate"]["value"]) == pytest.approx((risk, risk))
    assert (young["events"], young["light"], its_zone["event_value"]) == (None, None, None)
    said = "Grade C is not tested: no follow-up in it reaches the horizon"
    assert "Not tested: 1 grade." in " ".join(str(found).split())
    assert any(said in getattr(each, "text", "") for each in grades.section(found._summary).blocks)


def test_a_fold_that_does_not_reach_the_horizon_is_named(cohort, judge):
    frame = cohort().with_columns(
        fold=pl.when(pl.col("months") < 3).then(2).otherwise(pl.col("branch") % 2)
    )
    (finding,) = (e for e in judge(frame, fold="fold").findings if "fold = 2" in e.message)
    assert "other than the means over folds" in finding.message
