"""A reversed score beside a probability gives what each gives alone."""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from promises import released

from scorecheck import Calibrator, InputError, evaluate
from scorecheck.report.advice import advise


@pytest.fixture(scope="module")
def loans():
    rows = pl.DataFrame(released.simulated())[:1500]
    points = (500 - 40 * np.log(rows["old"].to_numpy() + 1e-4)).astype(np.int64)
    return rows.with_columns(points=points, percent=pl.col("new") * 100)


def both(loans, **options):
    return evaluate("event", ["points", "percent"], data=loans, reverse="points", **options)


def test_each_score_is_judged_as_it_would_be_alone(loans):
    asked = {"weight": "w", "threshold": [10, 600], "top": 40, "cost_fp": 1, "cost_fn": 20}
    found = both(loans, scale="percent", **asked).to_dict()
    for score, own in (("points", {"lower_is_positive": True}), ("percent", {"scale": "percent"})):
        alone = evaluate("event", score, data=loans, **own, **asked).to_dict()
        of_all = {"in_force": None}  # one policy serves all the scores
        assert found["scores"][score] | of_all == alone["scores"][score] | of_all
    negated = evaluate(loans["event"], {"a": -loans["points"], "b": loans["percent"]})
    assert both(loans).compare("percent", "points").p_value == negated.compare("b", "a").p_value


@pytest.mark.usefixtures("unrendered_charts")
def test_the_words_and_the_explorer_follow_each_score(loans):
    page = both(loans, threshold=[10, 600], top=40).to_html()
    explorer = json.loads(re.search(r'id="explorer-data"[^>]*>(.*?)</script>', page, re.S)[1])
    assert [each["sign"] for each in explorer["scores"]] == ["≤", "≥"]
    words = " ".join(re.sub("<[^>]*>", "", page).split())
    for said in (
        "At or below 600, it ",
        "At or above 10, it ",
        "at least the threshold, or for points at most the threshold",
    ):
        assert said in words
    alone = evaluate(loans["event"], {"safety": -loans["new"]}, reverse="safety", top=40)
    assert "where safety is lowest" in advise(alone._summary).policy.headline


def test_a_score_that_runs_the_wrong_way_is_told_its_own_option(loans):
    for options, advice in (
        ({}, "Add: --reverse points"),
        ({"reverse": "new"}, "from new means an event, do not turn it round. Leave out: --reverse"),
    ):
        findings = evaluate("event", ["points", "new"], data=loans, **options).to_dict()["findings"]
        assert any(advice in each["message"] for each in findings)


def test_a_calibrator_and_a_worklist_follow(loans, run):
    rows = loans.with_columns(seen=pl.when(pl.col("new") > 0.1).then("event"), up=-pl.col("points"))
    rows.write_parquet("a.parquet")
    named = ("a.parquet", "--label", "event", "--score", "points", "--reverse", "points")
    assert run("recalibrate", *named, "--output", "fix.json")[0] == 0
    assert run("apply", "fix.json", "a.parquet", "--output", "b.parquet")[0] == 0
    expected = Calibrator.fit("event", "up", data=rows).predict(rows["up"])
    assert pl.read_parquet("b.parquet")["points_calibrated"].to_numpy() == pytest.approx(expected)
    drawing = ("worklist", "a.parquet", "--label", "seen", "--top", 400, "--budget", 9999)
    for score, turned in (("points", ("--reverse", "points")), ("up", ())):
        scores = ("--score", "new", "--score", score, *turned)
        assert run(*drawing, *scores, "--output", f"{score}.csv")[0] == 0
    drawn = [
        pl.read_csv(Path(f"{each}.csv"))["worklist_row"].to_list() for each in ("points", "up")
    ]
    assert drawn[0] == drawn[1] != []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reverse": "point"}, "Did you mean 'points'"),
        ({"reverse": True}, "a score's name"),
        ({"reverse": "points", "lower_is_positive": True}, "Give one of them"),
        ({"reverse": "points", "scale": "logit"}, "every score is in --reverse"),
    ],
)
def test_refusals(loans, options, message):
    with pytest.raises(InputError, match=message):
        evaluate("event", "points", data=loans, **options)
