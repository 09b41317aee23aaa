"""``measures``: the figures of the report, for the measures and parts that are asked for."""

import copy

import numpy as np
import polars as pl
import pytest
from promises import figures

import scorecheck
from scorecheck import InputError, evaluate
from scorecheck.engine.dataset import Dataset
from scorecheck.evaluation import measure_table

KEYS = ["auc", "observed_over_expected", "calibration_slope", "recall", "precision"]
LIMITS = ("value", "low", "high")


def judged(**options):
    return evaluate("event", ["old", "new"], data=figures.simulated(), **options)


def stated(part, row):
    """The row's estimate in the JSON of a group or period."""
    score = part["scores"][row["score"]]
    if row["threshold"] is None:
        found = (score["ranking"] | score["calibration"])[row["measure"]]
    else:
        at = next(each for each in score["alerts"] if each["threshold"] == row["threshold"])
        found = at[row["measure"]]
    return pytest.approx([found[key] for key in LIMITS], rel=1e-9)


@pytest.mark.parametrize(
    ("feature", "by"), [("groups", "amount"), ("crossed", "desk & n"), ("horizon", "desk")]
)
def test_groups_have_the_figures_of_the_report(feature, by):
    groups = figures.result(feature)["groups"][by]
    table = figures.evaluation(feature).measures(KEYS, by=by)
    assert table.columns == [by, "score", "measure", "threshold", *LIMITS, "reason"]
    assert table[by].to_list() == list(np.repeat(list(groups), len(KEYS)))
    for row in table.rows(named=True):
        assert [row[key] for key in LIMITS] == stated(groups[row[by]], row)


@pytest.mark.parametrize("feature", ["drift", "maturity"])
def test_periods_have_the_figures_of_the_report(feature):
    result = figures.result(feature)
    table = figures.evaluation(feature).measures(KEYS, every=result["drift"]["every"])
    assert table["period"].unique(maintain_order=True).to_list() == list(result["periods"])
    for row in table.rows(named=True):
        period = result["periods"][row["period"]]
        assert [row[key] for key in LIMITS] == stated(period, row)
        assert period["mature"] or row["reason"]


def test_each_row_is_what_measure_gives():
    e = judged(threshold=[0.05, 0.2], cluster="trader", cost_fp=1, cost_fn=9)
    rows = pl.concat([e.measures(), e.measures("net_benefit")]).rows(named=True)
    assert {"cost", "net_benefit", "ks"} <= {row["measure"] for row in rows}
    for row in rows:
        found = e.measure(row["measure"], row["score"], threshold=row["threshold"])
        assert [row[key] for key in LIMITS] == [found.value, found.low, found.high]


@pytest.mark.parametrize(
    "options", [{}, {"cluster": "trader", "weight": "w", "where": "amount > 8"}, {"case": "trader"}]
)
def test_any_column_gives_what_it_would_as_an_option(options):
    asked = judged(**options).measures(KEYS, by="site")
    assert asked.equals(judged(by="site", **options).measures(KEYS, by="site"))
    assert asked.filter(measure="recall", score="new")["threshold"].n_unique() == 1


def test_groups_and_periods_together(tmp_path):
    rows = pl.DataFrame(figures.simulated())
    rows.write_parquet(path := tmp_path / "rows.parquet")
    table = evaluate("event", "new", data=path, time="day").measures("auc", "site", "quarter")
    own = rows.filter(pl.col("site") == "b", pl.col("day").dt.quarter() == 2)
    found = table.filter(site="b", period="2025-Q2")["value"].item()
    assert found == pytest.approx(evaluate("event", "new", data=own).auc().value)


def test_only_what_is_asked_is_computed_in_shared_readings(monkeypatch):
    e, keys, readings = judged(by="trader"), set(), []
    estimate, fold = measure_table.estimate, Dataset._fold
    monkeypatch.setattr(measure_table, "choose", None)
    monkeypatch.setattr(
        measure_table, "estimate", lambda v, m, s: keys.add(m.key) or estimate(v, m, s)
    )
    monkeypatch.setattr(Dataset, "_fold", lambda *given: readings.append(1) or fold(*given))
    assert len(e.measures("auc", by="trader")) > 100
    assert (keys, "_summary" in vars(e)) == ({"auc"}, False)
    assert len(readings) <= 3


def test_a_target_that_no_threshold_meets_has_a_row_that_says_so():
    table = judged(precision_at_least=0.99, recall_at_least=0.9).measures("recall")
    assert table["value"].to_list() == [None, None]
    assert table["reason"].null_count() == 0


def test_a_group_that_does_not_reach_the_horizon_has_a_row_that_says_so():
    rows = figures.simulated() | {"short": figures.simulated()["months"] < 0.5}
    rows["short"] &= ~rows["event"].astype(bool)
    table = evaluate("event", "new", data=rows, **figures.HORIZON).measures("auc", by="short")
    assert table.select("short", "reason").row(1) == ("true", "no row reaches the horizon")


def test_a_column_named_like_one_of_the_tables():
    e = evaluate("y", "p", data={"y": [0, 1], "p": [0.1, 0.2], "value": ["a", "a"]})
    assert e.measures("auc", by="value").select("by_value", "value").row(0) == ("a", 1.0)


def test_refusals_give_the_way_out():
    rows = {name: each.copy() for name, each in figures.simulated().items()}
    e = evaluate("event", "new", data=rows)
    for asked, words in (
        ({"keys": "acu"}, "Did you mean 'auc'"),
        ({"keys": []}, "at least one"),
        ({"keys": "cost"}, "needs costs"),
        ({"by": "dsk"}, "Did you mean 'desk'"),
        ({"by": rows["desk"]}, "Give an array to evaluate"),
        ({"every": "month"}, "need --time"),
    ):
        with pytest.raises(scorecheck.InputError, match=words):
            e.measures(**asked)
    with pytest.raises(InputError, match="give the groups to evaluate"):
        evaluate(rows["event"], rows["new"]).measures(by="desk")
    with pytest.raises(InputError, match="only the columns in use"):
        copy.deepcopy(e).measures(by="desk")
    rows["new"] = rows["old"]
    with pytest.raises(InputError, match="rows changed"):
        e.measures(by="desk")


def test_classes_have_the_same_table():
    classes = figures.result("classes by desk")["classes"]
    e = figures.evaluation("classes by desk")
    table = e.measures(KEYS, by="desk")
    assert table.columns[:3] == ["class", "desk", "score"]
    assert len(table) == 3 * len(classes["big"]["groups"]["desk"]) * 2 * len(KEYS)
    for row in table.rows(named=True):
        group = classes[row["class"]]["groups"]["desk"][row["desk"]]
        assert [row[key] for key in LIMITS] == stated(group, row)
    by_site = e.measures("auc", by="site").filter(pl.col("class") == "big").drop("class")
    assert by_site.equals(e["big"].measures("auc", by="site"))
    own = {
        name: each[figures.simulated()["site"] == "a"] for name, each in figures.simulated().items()
    }
    assert by_site["value"][0] == pytest.approx(
        evaluate(own["kind"] == "big", own["old_big"]).auc().value
    )
