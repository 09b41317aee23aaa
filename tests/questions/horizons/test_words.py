"""What the report says at a horizon, and what it refuses."""

import numpy as np
import polars as pl
import pytest

import scorecheck
from scorecheck import InputError


def test_the_command_states_the_assumption(cohort, run):
    names = pl.col("status").replace_strict({0: "open", 1: "default", 2: "Prepaid"})
    cohort().with_columns(names).write_csv("loans.csv")
    status, out, err = run(
        *("report", "loans.csv", "--label", "status", "--positive", "default", "--score", "new"),
        *("--follow-up", "months", "--horizon", "12", "--competing", "prepaid"),
    )
    assert status == 0, err
    assert "if censoring is unrelated to risk" in " ".join(out.split()[:60])


def test_arrays(cohort, judge):
    frame = cohort()
    found = scorecheck.evaluate(
        frame["status"], frame["new"], follow_up=frame["months"], horizon=12, competing=[2.0]
    )
    assert found.auc() == judge(frame).auc()


@pytest.mark.parametrize(
    ("horizon", "severity"), [(12, []), (26, []), (30, ["warning"]), (45, ["critical"])]
)
def test_heavy_censoring(cohort, judge, horizon, severity):
    found = judge(cohort(), horizon=horizon).findings
    assert [each.severity for each in found if each.code == "heavy-censoring"] == severity


def test_a_part_that_no_row_follows_to_the_horizon_is_named(cohort, judge):
    late = pl.col("day").dt.quarter() == 4
    frame = cohort().filter(~late | (pl.col("months") < 6)).with_columns(late=late)
    found = judge(frame, time="day", every="quarter", by="late")
    described = found._summary
    assert list(described.periods) == ["2024-Q1", "2024-Q2", "2024-Q3"]
    assert described["data"]["rows"] == len(frame)
    unreached = [(e["column"], e["rows"]) for e in described["data"]["horizon"]["unreached"]]
    assert unreached == [("late", frame["late"].sum()), (None, frame["late"].sum())]
    assert "2024-Q4" in next(e.message for e in found.findings if e.code == "heavy-censoring")
    with pytest.raises(InputError, match=r"No row after --split .* reaches --horizon 12"):
        found.out_of_time(split="2024-10-01")
    with pytest.raises(InputError, match="No row of 'true' reaches the horizon"):
        judge(frame, by="late", baseline_group="late=true").to_dict()


@pytest.mark.usefixtures("charts_as_words")
def test_a_band_of_censored_rows_has_no_rate(cohort, judge):
    censored = (pl.col("status") == 0) & (pl.col("months") == 1)
    frame = cohort().with_columns(new=pl.when(censored).then(0.99).otherwise(pl.col("new") / 2))
    found = judge(frame, bands=[0, 0.9, 1])
    band = found.to_dict()["scores"]["new"]["calibration"]["bands"][1]
    assert band["rows"] == len(frame.filter(censored))
    assert (band["events"], band["reason"]) == (None, "no follow-up in it reaches the horizon")
    assert "nan" not in found.to_html().split("<body")[1].lower().split()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"horizon": None, "competing": None}, "--follow-up .* needs --horizon"),
        ({"follow_up": None}, "--horizon .* needs --follow-up"),
        ({"follow_up": None, "horizon": None}, "--competing .* needs --follow-up"),
        ({"censoring": "cox"}, "choose from by-score, pooled"),
        (
            {"follow_up": None, "horizon": None, "competing": None, "censoring": "pooled"},
            "--censoring .* needs --follow-up",
        ),
        ({"horizon": 0}, "--horizon .* is 0"),
        ({"horizon": 365}, "No row reaches --horizon 365 .* the longest follow-up in 'months' is"),
        ({"competing": "1.0"}, "the label of the event itself"),
        ({"competing": 3, "others": "negative"}, "label '3' is not in 'status'"),
        ({"competing": None}, "give it as --competing .* with --follow-up"),
        ({"prevalence": 0.1}, "--horizon .* with --prevalence"),
        ({"unlabeled": "negative"}, "cannot be combined with --horizon"),
        ({"audit": "n", "audit_rate": 0.1}, "--horizon .* with --audit"),
        (
            {"time": "day", "as_of": "2025-06-01", "label_delay": 9},
            "--horizon .* cannot be combined with --as-of",
        ),
    ],
)
def test_options_that_are_refused(cohort, judge, options, words):
    with pytest.raises(InputError, match=words):
        judge(cohort(), **options)


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("months", -1, "'months' holds -1.0 at .*a follow-up must be finite and not negative"),
        ("months", None, "'months' has 1 missing"),
        ("status", None, "Give a row that has had no event yet the label of a non-event"),
    ],
)
def test_rows_that_are_refused(cohort, judge, column, value, words):
    frame = cohort()
    frame[3, column] = value
    with pytest.raises(InputError, match=words):
        judge(frame)
    with pytest.raises(InputError, match="In the reference"):
        judge(cohort(), reference=frame)


def test_a_reference_with_labels_needs_its_follow_up(cohort, judge):
    with pytest.raises(InputError, match=r"In the reference.*months"):
        judge(cohort(), reference=cohort().drop("months"))


def test_a_worklist_is_refused(cohort, judge):
    with pytest.raises(InputError, match="cannot be combined with --horizon"):
        judge(cohort(), ["old", "new"], top=10).worklist(5)


def test_a_missing_label_is_told_of_the_way_out():
    with pytest.raises(InputError, match=r"give --follow-up .* and --horizon"):
        scorecheck.evaluate([1, 0, None], [0.3, 0.2, 0.1])


def test_a_competing_label_is_no_third_label(cohort, judge):
    frame = cohort()
    extra = frame.head(5).with_columns(status=pl.lit(9, pl.Int64))
    found = judge(pl.concat([frame, extra]), others="drop")
    assert found.auc() == judge(frame).auc()
    assert found.to_dict()["data"]["others"]["labels"] == ["9"]


@pytest.mark.parametrize("seed", range(12))
def test_a_few_rows_give_a_whole_report(cohort, judge, seed):
    frame = cohort(int(np.random.default_rng(seed).integers(3, 30)), seed)
    frame[0, "months"] = 12
    options = {"top": 2, "threshold": 0.2, "cost_fp": 1, "cost_fn": 3, "value": "amount"}
    options |= [{"by": "region"}, {"cluster": "branch"}, {"weight": "w"}][seed % 3]
    found = judge(frame, ["old", "new"], time="day", every="year", **options)
    assert str(found)
    for at in (at for each in found.to_dict()["scores"].values() for at in each["thresholds"]):
        assert min(at[each] for each in ("tp", "fp", "fn", "tn")) >= 0
        for each in (at[key] for key in ("recall", "precision", "specificity")):
            assert each["low"] is None or 0 <= each["low"] <= each["value"] <= each["high"] <= 1


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "branch"}, {"reverse": "new"}])
def test_censoring_that_follows_the_score_is_a_finding_on_one_curve(cohort, judge, design):
    frame = cohort(3000)
    age = np.random.default_rng(0).uniform(0, np.where(frame["new"] > 0.25, 13, 999))
    young = frame.with_columns(
        status=pl.col("status") * (pl.col("months") <= age),
        months=pl.min_horizontal("months", pl.Series(age)),
    )
    for rows, raised in ((frame, False), (young, True)):
        rows = rows.with_columns(pl.col("new") * (-1 if "reverse" in design else 1))
        findings = judge(rows, censoring="pooled", **design).findings
        said = [each.message for each in findings if each.code == "uneven-censoring"]
        assert ["censored sooner" in each for each in said] == [True] * raised


def test_a_group_that_does_not_reach_the_horizon_fails_a_gate_on_all_groups(cohort, judge):
    young = (pl.col("months") < 6) & (pl.col("branch") < 10)
    frame = cohort().with_columns(region=pl.when(young).then(pl.lit("new")).otherwise("region"))
    found = judge(frame, by=["region", "w"], cross=True)
    for gate in ("groups.region.*.auc >= 0", "gaps.region.recall.ratio >= 0"):
        with pytest.raises(scorecheck.GateFailed, match=r"region new: .* is undefined"):
            found.require(gate)
    found.require("groups.w.*.auc >= 0", "gaps.w.recall.ratio >= 0", "groups.*.north.auc >= 0")
    unreached = found.to_dict()["data"]["horizon"]["unreached"]
    assert [each["column"] for each in unreached] == ["region", "region & w", "region & w"]
