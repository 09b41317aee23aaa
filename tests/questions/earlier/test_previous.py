import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import scorecheck
from scorecheck import GateFailed, InputError

# What release 7a65cfb saved of sample(1, rows=1000) with threshold=0.2, cost_fp=1 and cost_fn=8.
RELEASED = Path(__file__).with_name("7a65cfb.json")


def evaluate(rows, score="s", **options):
    return scorecheck.evaluate("y", score, data=rows, **options)


def saved(rows, score="s", **options):
    return json.loads(json.dumps(evaluate(rows, score, **options).to_dict()))


def by_measure(summary):
    return {each["measure"]: each for each in summary["previous"]["changes"]}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weight": "w", "threshold": 0.2},
        {"count": "n", "recall_at_least": 0.7},
        {"prevalence": 0.01},
        {"top": 300, "cost_fp": 1, "cost_fn": 8},
        {"lower_is_positive": True, "method": "delong"},
    ],
    ids=str,
)
def test_a_saved_result_gives_what_its_rows_give(sample, options):
    before, now = sample(1), sample(2, auc=0.75, shift=0.1)
    if "lower_is_positive" in options:
        before, now = (each | {"s": -each["s"]} for each in (before, now))
    both = evaluate(now, reference=before, previous=saved(before, **options), **options)
    reference, previous = (
        each.drop("against") for each in both.changes().partition_by("against", maintain_order=True)
    )
    assert_frame_equal(previous, reference, rel_tol=1e-9)
    assert reference["difference"].null_count() == 1  # PSI's


def test_a_result_saved_by_the_first_release(sample):
    options = {"threshold": 0.2, "cost_fp": 1, "cost_fn": 8}
    before, now = sample(1, rows=1000), sample(2, auc=0.65)
    summary = evaluate(now, previous=RELEASED, reference=before, **options).to_dict()
    pairs = zip(summary["previous"]["changes"], summary["reference"]["changes"], strict=True)
    for previous, reference in pairs:
        for key in ("measure", "rule", "threshold", "before", "now", "verdict"):
            assert previous[key] == pytest.approx(reference[key])
    assert by_measure(summary)["auc"]["verdict"] == "worse"
    psi = summary["previous"]["psi"]["s"]
    assert psi["value"] is None
    assert "earlier release" in psi["reason"]
    assert summary["previous"]["unlike"] == []
    assert evaluate(before, previous=RELEASED).to_dict()["previous"]["same_rows"] == ["s"]


def test_new_and_resolved_findings(sample):
    healthy, broken = sample(1), sample(2, odds=3)
    second = saved(broken, previous=saved(healthy))
    assert {"miscalibrated", "worse-than-before"} <= set(second["previous"]["findings"]["new"])
    third = saved(sample(3), previous=second)["previous"]["findings"]
    assert third == {"new": [], "resolved": ["miscalibrated"]}


@pytest.mark.parametrize(
    ("option", "value", "barred", "kept"),
    [
        ("positive", 0, "auc", None),
        ("lower_is_positive", True, "auc", None),
        ("reverse", "s", "auc", None),
        ("weight", "w", "auc", None),
        ("cluster", "c", "auc", None),
        ("fold", "n", "auc", "brier"),
        ("prevalence", 0.01, "average_precision", "auc"),
        ("max_fpr", 0.3, "recall_at_fpr", "auc"),
        ("scale", "percent", "brier", "auc"),
    ],
)
def test_options_that_change_the_question_are_named(sample, option, value, barred, kept):
    evaluation = evaluate(sample(2), previous=saved(sample(1), **{option: value}))
    summary = evaluation.to_dict()
    changes, flag = by_measure(summary), "--" + option.replace("_", "-")
    assert [each["option"] for each in summary["previous"]["unlike"]] == [option]
    assert changes[barred]["verdict"] == "cannot_tell"
    assert changes[barred]["reason"].startswith(f"the option {flag[2:]} was")
    assert not kept or changes[kept]["difference"]["value"] is not None
    (finding,) = (each for each in evaluation.findings if each.code == "not-comparable")
    assert (finding.severity, flag in finding.message) == (
        "note" if kept == "auc" else "warning",
        True,
    )
    with pytest.raises(GateFailed, match="undefined"):
        evaluation.require(f"previous.{barred}.verdict != worse")


def test_another_spelling_of_the_same_question_is_no_difference(sample):
    before = saved(sample(1), positive="true", lower_is_positive=True, weight="n", seed=4)
    found = saved(sample(2), reverse="s", weight="w", previous=before)
    assert found["previous"]["unlike"] == []


def test_another_confidence_level_is_converted(sample):
    rough, exact = (
        evaluate(sample(2), previous=saved(sample(1), confidence_level=level)).changes().row(0)
        for level in (0.8, 0.95)
    )
    assert rough == pytest.approx(exact, abs=0.002)


def test_what_was_not_saved_has_a_reason(sample):
    options = {"threshold": 0.3, "recall_at_least": 0.6}
    found = saved(sample(2), previous=saved(sample(1), threshold=0.2), **options)
    assert "no figures at this threshold" in by_measure(found)["recall"]["reason"]
    thresholds = found["previous"]["thresholds"]["s"]
    # The threshold in force misses the limit today, whatever it did before.
    assert [each["verdict"] for each in thresholds["checks"]] == ["failed", "cannot_tell"]
    assert thresholds["reason"] == "the option recall-at-least was not given and is 0.6 now"
    found = saved(sample(2), previous=saved(sample(1, rows=2000), top=100), top=100)
    assert "another share" in by_measure(found)["recall"]["reason"]


def test_scores_are_matched_by_name(sample):
    now = sample(2) | {"t": sample(2)["s"] ** 2}
    changes = evaluate(now, ["s", "t"], previous=saved(sample(1))).changes("t")
    assert all("no score named 't'" in each for each in changes["reason"])
    renamed = saved(now, "t", previous=saved(sample(1)))
    assert by_measure(renamed)["auc"]["before"] is not None
    assert renamed["previous"]["unlike"][0]["reason"] == "the option score was 's' and is 't' now"
    with pytest.raises(InputError, match="matched by name"):
        evaluate(now, ["t", "w"], previous=saved(sample(1)))


def test_a_retrained_score_on_the_same_rows_is_not_the_same(sample):
    before = sample(1) | {"t": np.sqrt(sample(1)["s"])}
    now = before | {"t": before["t"] / before["w"]}
    found = saved(now, ["s", "t"], previous=saved(before, ["s", "t"]))
    assert found["previous"]["same_rows"] == ["s"]


def test_a_pipeline_fails_on_worse_than_last_week(sample, run):
    Path("review").mkdir()
    for name, rows in (("old", sample(1)), ("new", sample(2, auc=0.72))):
        pl.DataFrame(rows).write_csv(f"review/{name}.csv")
    columns = ("--label", "y", "--score", "s")
    assert run("report", "review/old.csv", *columns, "--json", "review/old.json")[0] == 0
    Path("review/a.toml").write_text('file = "new.csv"\nprevious = "old.json"')
    command = ("report", "--config", "review/a.toml", *columns)
    status, out, err = run(*command, "--require", "previous.auc.verdict != worse")
    assert (status, "verdict of s is worse" in err) == (1, True)
    assert "New findings: worse results than before" in " ".join(out.split())
    gates = ("previous.psi > 0.1", "s.previous.auc.difference.low > -0.2", "previous.data.rows > 1")
    assert run(*command, *(word for each in gates for word in ("--require", each)))[0] == 0
    assert run(*command, "--fail-on", "warning")[0] == 1
    status, _, err = run(*command, "--require", "reference.auc.verdict != worse")
    assert (status, "needs --reference" in err) == (2, True)
    before = Path("review/old.json").read_bytes()
    assert run(*command, "--json", "review/old.json")[0] == 2
    assert Path("review/old.json").read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_result_as_windows_saves_it(sample, tmp_path, encoding):
    (tmp_path / "a.json").write_text(RELEASED.read_text(), encoding, newline="\r\n")
    found, wanted = (evaluate(sample(2), previous=e) for e in (tmp_path / "a.json", RELEASED))
    assert found.changes().equals(wanted.changes())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is not a report"),
        ("y,s\n1,0.5\n", "use --reference"),
        ('{"schema": 1, "data": {', "not one whole JSON text"),
        ('{"schema": 1, "comparisons": []}', "lacks 'scores'"),
        ('{"schema": 2}', "later release"),
        (RELEASED.read_text().replace('"rows":1000', '"rows":"many"'), "wrong form"),
        (None, "There is no file"),
    ],
    ids=range(7),
)
def test_what_is_no_result_is_refused(sample, tmp_path, text, words):
    if text is not None:
        (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=words):
        evaluate(sample(2, rows=50), previous=tmp_path / "a.json")


def test_a_budget_that_ends_in_a_tie_is_measured_alike_on_both_sides(sample):
    before, now = (rows | {"s": (rows["s"] > 0.1) * 0.2 + 0.03} for rows in map(sample, (1, 2)))
    found = saved(now, reference=before, previous=saved(before, top=300), top=300)
    changes, wanted = by_measure(found), by_measure({"previous": found["reference"]})
    assert changes["recall"] == wanted["recall"]
    assert changes["precision"] == wanted["precision"]
    assert "ended in a tie" in changes["false_positive_rate"]["reason"]


def test_the_cost_of_a_queue_is_over_the_cases_that_were_not_removed(sample):
    day = np.datetime64("2025-01-01") + np.arange(4000) % 20
    before, now = (rows | {"day": day} for rows in map(sample, (1, 2)))
    options = {"case": "c", "time": "day", "top": 2, "per": "day", "remove_caught": True}
    options |= {"cost_fp": 1, "cost_fn": 8}
    found = saved(now, reference=before, previous=saved(before, **options), **options)
    ours, wanted = ([e["before"] for e in found[k]["changes"]] for k in ("previous", "reference"))
    assert ours == pytest.approx(wanted)
