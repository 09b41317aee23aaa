"""Limits are part of the result, and the verdict agrees with the exit status."""

import json
from datetime import datetime
from pathlib import Path

import filed
import polars as pl
import pytest
from scipy.stats import beta

from scorecheck import GateFailed, InputError, evaluate
from scorecheck.report.contents import contents
from scorecheck.report.document import Table

REPORT = ("report", "d.csv", "--label", "default", "--score", "pd")
JEFFREYS = "grades.*.jeffreys_p_value"


@pytest.fixture
def report(run):
    pl.DataFrame({k: filed.loans()[k] for k in ("default", "pd", "grade")}).write_csv("d.csv")
    return lambda *arguments: run(*REPORT, *arguments)


def lights(review):
    return [each["light"] for each in review.to_dict()["scores"]["pd"]["grades"]["table"]]


def test_a_failed_limit_is_recorded_and_only_the_method_raises():
    result = filed.failed().to_dict()
    assert [(e["condition"], e["level"], e["holds"]) for e in result["gates"]] == [
        ("auc >= 0.6", "require", True),
        (f"{JEFFREYS} >= 0.01", "require", False),
        ("events > 900", "warn", False),
    ]
    assert result["passed"] is False
    assert result["gates"][2]["results"] == [{"name": "data.events", "value": 52, "holds": False}]
    wanted = beta.cdf([0.01, 0.03, 0.06], [4.5, 12.5, 36.5], [396.5, 288.5, 164.5])
    assert [e["value"] for e in result["gates"][1]["results"]] == pytest.approx(wanted)
    with pytest.raises(GateFailed):
        filed.failed().require("events > 900")


@pytest.mark.parametrize(
    ("flags", "status", "verdict"),
    [
        (("--require", "auc > 0.6"), 0, "The review passed: its limit is met."),
        (("--warn", "auc > 0.9"), 0, "The review passed, but its warning limit is not met."),
        (("--require", "auc > 0.6", "--fail-on", "warning"), 1, "The review failed: 1 of 2"),
    ],
)
def test_the_verdict_is_the_exit_status(report, flags, status, verdict):
    assert report(*flags, "--json", "r.json", "--markdown", "r.md")[0] == status
    assert json.loads(Path("r.json").read_text())["passed"] is (status == 0)
    assert verdict in Path("r.md").read_text(encoding="utf-8")


def test_a_review_without_limits_neither_passes_nor_fails():
    review = filed.review()
    assert (review.to_dict()["gates"], review.to_dict()["passed"]) == ([], None)
    assert contents(review._summary).gates is None


def test_an_undefined_figure_is_red_and_said_to_be_undefined():
    table = contents(evaluate([0, 0, 0], [1, 2, 3], require="auc >= 0")._summary).gates.table
    assert table.rows == [("auc >= 0", "Required", "undefined", "red")]


def test_a_value_has_the_digits_that_show_which_side_of_its_limit_it_is_on():
    review = evaluate([1, 0, 0], [2, 1, 3], require="event_rate >= 0.33334")
    assert contents(review._summary).gates.table.rows[0][2] == "0.33333"


@pytest.mark.parametrize(
    ("limits", "wanted", "note"),
    [
        ({}, ["green", "green", "red"], "amber below 5% and red below 1%"),
        (
            {"require": f"{JEFFREYS} >= 1e-12", "warn": f"{JEFFREYS} >= 0.2"},
            ["green", "amber", "amber"],
            f"red unless {JEFFREYS} >= 1e-12, and amber unless {JEFFREYS} >= 0.2. For all grades",
        ),
        (
            {"require": "grades.B.1 *.jeffreys_p_value >= 0.2"},
            ["green", "red", "red"],
            "For grade A, grade C and all grades together, the light is amber below 5%",
        ),
        ({"warn": "grades.*.rows <= 350"}, ["amber", "green", "red"], "A light is also amber"),
    ],
)
def test_the_grades_lights_follow_the_limits(limits, wanted, note):
    review = filed.review(grade="grade", **limits)
    assert lights(review) == wanted
    blocks = [each for section in contents(review._summary).sections for each in section.blocks]
    assert any(note in each.note for each in blocks if isinstance(each, Table))


def test_a_gate_on_the_lights_sees_those_that_are_shown():
    review = filed.review(grade="grade", require="grades.*.light != red", warn=f"{JEFFREYS} > 0.01")
    assert (lights(review)[-1], review.to_dict()["passed"]) == ("amber", True)


def test_limits_belong_to_the_whole_and_not_to_a_class_or_a_group():
    result = filed.of_classes().to_dict()
    assert [(e["holds"], len(e["results"])) for e in result["gates"]] == [(True, 1), (False, 3)]
    assert result["passed"] is True
    values = contents(filed.of_classes()._summary).gates.table.rows[1][2]
    assert values.startswith(f"class {filed.NAMES[0]}: 0.")
    assert [each["gates"] for each in result["classes"].values()] == [[], [], []]
    groups = filed.review(by="grade", require="groups.grade.*.rows > 1").groups()
    assert groups["A"].to_dict()["passed"] is None


def test_limits_a_cover_and_terms_leave_a_previous_result_comparable():
    before = filed.review(warn="auc > 0.9", about={"title": "Week 1"}).to_dict()
    now = filed.review(previous=before, require="auc > 0", fail_on="critical", terms="clinical")
    assert "not-comparable" not in [each.code for each in now.findings]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"warn": "auc is high"}, "--warn 'auc is high' is not a name"),
        ({"require": [0.7]}, "--require 0.7 is not a name"),
        ({"about": "owner"}, "a key and its value"),
        ({"about": ["Owner=a", "owner=b"]}, "twice"),
    ],
)
def test_a_malformed_limit_or_line_is_refused_at_once(options, words):
    with pytest.raises(InputError, match=words):
        filed.review(**options)


def test_the_cover():
    report = contents(filed.failed()._summary)
    lines = dict(report.cover.rows)
    assert report.title.startswith("PD review")
    assert (lines["Date"], lines["Owner"]) == ("1 May 2025", "Credit Risk")
    assert lines["Period"] == "2025-01-05 to 2025-02-23"
    assert lines["Fingerprint of the input"] == filed.failed().to_dict()["data"]["fingerprint"]


def test_the_days_date_is_on_the_cover_and_not_in_the_result():
    review = filed.review()
    lines = dict(contents(review._summary).cover.rows)
    assert (datetime.now() - datetime.fromisoformat(lines["Date"])).days in (0, 1)
    assert "Period" not in lines
    assert lines["Date"] not in json.dumps(review.to_dict())


def test_a_flag_overrides_its_own_line_of_a_configs_cover(report):
    Path("r.toml").write_text('warn = "auc > 0.9"\n[about]\ntitle = "Old"\ndate = 2025-05-01\n')
    status, out, err = report("--config", "r.toml", "--about", "Title=a=b", "--markdown", "-")
    assert (status, out.splitlines()[0]) == (0, "# a=b")
    assert "- Date: 2025-05-01" in out
    assert err.startswith("Warning: auc > 0.9")


def test_a_limit_on_every_grade_passes_over_an_empty_one():
    scale = {"grade": "grade", "grade_order": ["AA", *dict.fromkeys(filed.loans()["grade"])]}
    review = filed.review(**scale, require=[f"{JEFFREYS} >= 0", "grades.*.light != red"])
    assert (lights(review), review.to_dict()["passed"]) == ([None, *["green"] * 3], True)
    for condition in ("grades.AA.jeffreys_p_value >= 0", "grades.*.rows >= 1"):
        with pytest.raises(GateFailed, match="AA"):
            review.require(condition)


def test_an_upper_limit_on_a_p_value_leaves_a_failing_grade_red():
    usual = lights(filed.review(grade="grade"))
    assert usual[-1] == "red"
    assert lights(filed.review(grade="grade", warn=f"{JEFFREYS} <= 0.99")) == usual
