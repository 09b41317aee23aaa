"""All methods treat names, several scores, their arguments and undefined values alike."""

import inspect
import math
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from scorecheck import Evaluation, InputError, evaluate, evaluate_classes, scorer

NUMBERS = ("auc", "gini", "partial_auc", "average_precision", "ks")
OF_CHANCES = ("observed_over_expected", "brier", "log_loss")
OF_CHANCES += ("calibration_intercept", "calibration_slope")
CURVES = ("roc_curve", "precision_recall_curve", "gain_curve", "roc_band", "threshold_table")
TABLES = (*CURVES, "score_distribution", "bands", "reliability_curve", "net_benefit", "zones")
TABLES += ("grades", "periods", "drift", "gaps", "errors", "changes", "history")


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(3)
    old = rng.beta(1, 4, 400)
    return {
        "y": rng.random(400) < old,
        "old": old,
        "new": np.clip(old + rng.normal(0, 0.05, 400), 0.01, 0.99),
        "points": np.round(600 * old).astype(int),
        "desk": rng.choice(["a", "b"], 400),
        "day": np.datetime64("2025-01-01") + rng.integers(90, size=400),
        "row": np.arange(400),
    }


def with_every_table(rows):
    options = {"by": "desk", "grade": "desk", "time": "day", "every": "month", "id": "row"}
    options |= {"reference": {name: each[:300] for name, each in rows.items()}}
    return evaluate("y", ["old", "new"], data=rows, threshold=0.3, zones=[0.2, 2], **options)


@pytest.fixture(scope="module")
def both(rows):
    return with_every_table(rows)


@pytest.mark.parametrize("name", [*TABLES, "measures", "policies"])
def test_a_column_whose_name_has_two_senses_is_explained(both, name):
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    method = getattr(both, name)
    for column in {"low", "value", "p_value"}.intersection(method().columns):
        assert f"``{column}``" in method.__doc__
        senses = re.search(rf"^\| `{column}`.*\n.*", manual, re.MULTILINE)[0]
        assert senses.count(f"`{name}`") == 1


@pytest.mark.parametrize("name", [*TABLES, "measures", "policies", "migration"])
def test_a_tables_help_names_each_of_its_columns(both, name):
    method = getattr(both, name)
    words = set(re.findall(r"\w+", method.__doc__))
    lacking = (each for each in method().columns if each not in words)
    assert {re.sub("_(low|high)$", "", each) for each in lacking} <= words


@pytest.mark.parametrize("name", NUMBERS + OF_CHANCES)
def test_a_measure_answers_to_its_methods_name(both, name):
    old, new = (getattr(both, name)(score) for score in ("old", "new"))
    assert both.measure(name, "new") == new
    assert both.measures(name)["value"].to_list() == [old.value, new.value]
    if name != "ks":
        found = both.compare("new", "old", measure=name).difference.value
        assert found == pytest.approx(new - old)


def test_means_over_classes_and_scorers_know_the_same_names(rows):
    scores = {"a": "old", "b": "new"}
    classes = evaluate_classes("desk", scores, data=rows)
    slopes = [each.calibration_slope().value for each in classes.values()]
    assert classes.macro("calibration_slope").value == pytest.approx(np.mean(slopes))
    assert classes.measures("calibration_slope")["value"].to_list() == slopes
    assert scorer("calibration_slope").measure == "slope"
    assert "no mean" in classes.macro("ks").reason
    with pytest.raises(InputError, match="Did you mean 'calibration_slope'"):
        classes.macro("calibration_slop")


@pytest.mark.parametrize("name", OF_CHANCES)
def test_what_needs_probabilities_is_undefined_for_points_however_it_is_asked(rows, name):
    points = evaluate("y", "points", data=rows, threshold=0.5)
    for found in (getattr(points, name)(), points.measure(name), points.measure("net_benefit")):
        assert math.isnan(found.value)
        assert "outside 0 to 1" in found.reason


@pytest.mark.parametrize("name", TABLES)
def test_a_table_covers_every_score_unless_one_is_named(both, name):
    whole = getattr(both, name)()
    assert whole["score"].unique(maintain_order=True).to_list() == ["old", "new"]
    one = getattr(both, name)(score="new")
    assert_frame_equal(whole.filter(score="new").select(one.columns), one)


@pytest.mark.parametrize("name", TABLES)
def test_a_table_has_null_for_what_is_undefined(rows, name):
    table = getattr(with_every_table(rows | {"y": np.zeros(400, bool)}), name)(score="new")
    assert not any(column.is_nan().any() for column in table.select(pl.col(pl.Float64)))


def test_a_history_names_its_rules_as_the_other_tables_do(rows):
    options = {"threshold": 0.3, "top": 40, "current": "points > 200"}
    runs = evaluate("y", "old", data=rows, **options).history().filter(measure="recall")
    assert runs.select("rule", "threshold").rows() == [("given", 0.3), ("top", None)]
    today = evaluate("y", "old", data=rows, current="points > 200")
    digest = today.to_dict()["scores"]["old"]["in_force"]["digest"]
    runs = today.history().filter(measure="recall")
    assert runs.select("rule", "threshold", "digest").rows() == [("in_force", None, digest)]


def test_ranges_of_scores_run_from_low_to_high_without_a_gap(both):
    for table in (both.bands("new"), both.zones("new"), both.score_distribution("new")):
        assert table["low"][1:].to_list() == table["high"][:-1].to_list()


def test_the_score_may_follow_what_is_asked():
    for name, method in inspect.getmembers(Evaluation, inspect.isfunction):
        if name[0] != "_" and (score := inspect.signature(method).parameters.get("score")):
            assert score.kind == score.POSITIONAL_OR_KEYWORD, name


def test_results_can_be_subscripted(both):
    calibration, later = both.calibration("new"), both.out_of_time("new", split="2025-02-15")
    assert calibration["slope"]["low"] == calibration.slope.low
    assert later["after"]["auc"]["value"] == later.after.auc.value


def test_a_report_on_classes_counts_the_rows_that_its_reference_lost(rows):
    earlier = rows | {"old": np.where(rows["row"] < 7, np.nan, rows["old"])}
    options = {"reference": earlier, "missing": "drop", "where": "row < 390"}
    classes = evaluate_classes("desk", {"a": "old", "b": "new"}, data=rows, **options)
    said = "Left out of the reference: 17 rows."
    assert said in " ".join(str(evaluate("y", "old", data=rows, **options)).split())
    assert said in " ".join(str(classes).split())
