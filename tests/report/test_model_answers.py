"""The answers on the model and its probabilities, and the commands that they advise."""

import json
import re
import shlex

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from scorecheck import evaluate, plan
from scorecheck.core.wording import by_time


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    z = rng.normal(-2.5, 1.2, 6000)
    scores = {
        "right": expit(z),
        "weighted": expit(z + 2),
        "shifted": expit(z - 0.6),
        "overfit": expit(2 * z + 1.6),
        "points": 600 - 20 * z,
        "noise": rng.random(len(z)),
        "noisy": expit(z + rng.normal(0, 0.4, len(z))),
    }
    return pl.DataFrame({"y": rng.random(len(z)) < expit(z), "k": np.arange(len(z)) % 10} | scores)


def model(rows, scores, **options):
    return evaluate("y", scores, data=rows, **options).answers[0]


@pytest.mark.parametrize(
    ("score", "cause"),
    [
        ("weighted", "class weights"),
        ("shifted", "shift in the event rate"),
        ("overfit", "overfitting"),
    ],
)
def test_a_no_names_its_cause_and_a_remedy_that_runs(rows, run, score, cause):
    rows.write_csv("a.csv")
    others = {"cost_fp": 1, "cost_fn": 9, "tolerance": 1.2, "where": "k < 9"}
    found = evaluate("y", score, data="a.csv", **others).answers[1]
    assert (found.state, cause in found.detail) == ("no", True), found.detail
    assert "--where" in found.next_step.command
    status, out, err = run(*shlex.split(found.next_step.command)[1:])
    assert (status, "Yes." in out) == (0, True), err


@pytest.mark.parametrize(
    ("scores", "options"),
    [
        (["points"], {}),
        (["points", "noisy"], {}),
        (["right", "noisy"], {"lower_is_positive": True}),
        (["right"], {"lower_is_positive": True}),
        (["right", "points"], {"lower_is_positive": True}),
        (["right", "points"], {"reverse": ["right", "points"]}),
    ],
)
def test_a_reversed_score_is_turned_by_its_step(rows, run, scores, options):
    rows.head(1500).write_csv("a.csv")
    command = model("a.csv", scores, **options).next_step.command
    status, out, err = run(*shlex.split(command)[1:], "--json", "-")
    assert status == 0, err
    assert all(e["ranking"]["auc"]["low"] > 0.5 for e in json.loads(out)["scores"].values())


def test_no_yes_stands_under_the_banner_of_too_little_evidence():
    evaluation = evaluate([1] * 8 + [0] * 12, [*range(20, 13, -1), 11, 13, 12, *range(10)])
    assert evaluation.auc().low > 0.5
    assert "too little evidence" in evaluation.findings[0].message
    assert evaluation.answers[0].headline.startswith("Too few events to say")


def test_the_best_of_several_is_said_not_to_rank(rows):
    found = model(rows, ["noise", "k"], top=50)
    assert "None is shown to rank better than chance" in found.headline


def test_other_measures_speak_where_the_auc_cannot(rows):
    found = model(rows.head(600), ["weighted", "noisy"])
    assert re.match(r"Probably noisy, .* clearly better on 2 of 5 measures", found.headline), found


def test_the_folds_won_are_counted(rows):
    evaluation = evaluate("y", ["noisy", "right"], data=rows.head(3500), fold="k")
    table = pl.DataFrame(evaluation.to_dict()["folds"]["table"]).pivot(
        "score", index="fold", values="auc"
    )
    won = (table["right"] > table["noisy"]).sum()
    assert f"ranks better in {won} of 10 folds" in str(evaluation.answers[0])


def test_the_events_that_it_would_take_are_near_those_of_a_plan(rows):
    pilot = evaluate("y", ["noisy", "right"], data=rows.head(1200))
    step = pilot.answers[0].next_step.text
    needed = float(re.search(r"about ([\d,]+) events", step)[1].replace(",", ""))
    gain = max(abs(pilot.compare("right", "noisy").difference.value), 0.01)
    assert needed == pytest.approx(plan(pilot, gain=gain)["gain"].events, rel=0.3)


@pytest.mark.parametrize(
    ("length", "column", "said"),
    [
        (5, "years", "by 5 years"),
        (1, "follow_up_Days", "by 1 day"),
        ("90 days", "ended", "by 90 days"),
        (365, "futime", "by the time that futime reaches 365"),
    ],
)
def test_a_horizon_is_said_in_its_unit(length, column, said):
    assert by_time(length, column) == said


def test_the_first_lines_give_the_estimate_that_calibration_counts(rows):
    years = np.random.default_rng(1).uniform(0, 12, len(rows))
    evaluation = evaluate(
        "y", "right", data=rows.with_columns(years=years), follow_up="years", horizon=5
    )
    estimated = f"an estimated {evaluation.calibration().observed:.0f}"
    text = " ".join(str(evaluation).split())
    assert f"{estimated} by 5 years" in text
    assert f"{estimated} events against" in text
