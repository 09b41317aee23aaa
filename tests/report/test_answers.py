"""Every answer keeps to the rules, however odd the report, and every kind of next step runs."""

import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from answer_rules import breaches, broken
from scipy.special import expit

from scorecheck import evaluate, evaluate_classes
from scorecheck.core.answer import Answer, NextStep
from scorecheck.report import steps

LONG = "the name of just six words"


@pytest.fixture(scope="module")
def data():
    rng, size = np.random.default_rng(0), 1200
    risk, day = expit(rng.normal(-2, 1.5, size)), rng.integers(365, size=size)
    event, site = rng.random(size) < risk, rng.choice(["a", "b", "c"], size, p=[0.6, 0.3, 0.1])
    blind = rng.permutation(risk)
    other = (1 - risk) * rng.random(size)
    return {
        "y": event.astype(int),
        "p": risk,
        "far off": np.where(risk > 0.7, 1, risk**0.3),
        "back wards": 1 - risk,
        "fades": np.where(day > 180, blind, risk),
        "blind at b": np.where(site == "b", blind, risk),
        "seen": np.where(blind > 0.1, event, np.nan),
        "old": blind,
        "is old": (rng.random(size) < blind).astype(int),
        "site": site,
        "day": (np.datetime64("2025-01-01") + day).astype(str),
        "w": rng.choice([1.0, 2.0], size),
        "amount": rng.lognormal(4, 1, size),
        "card": rng.integers(400, size=size),
        "kind": np.where(event, "a b", np.where(rng.random(size) < other, "c", "d")),
        "months": rng.exponential(np.where(event, 3, 2 / risk)),
        "g": np.where(np.arange(size) < 3, "few", np.where(rng.random(size) < risk**0.4, "a", "b")),
        "of c": other,
        "of d": 1 - risk - other,
    }


def renamed(data, *names):
    return data | {f"{LONG} {each}": data[each] for each in names}


EXTREMES = {
    "no events": lambda d: evaluate(
        "y", ["p", "old"], data=d | {"y": 0 * d["y"]}, by="site", slices="site", terms="clinical"
    ),
    "two events": lambda d: evaluate(
        np.arange(40) < 2, d["p"][:40], by=d["site"][:40], cost_fp=1, cost_fn=9, top=5
    ),
    "thirty scores": lambda d: evaluate(
        d["y"][:300], {f"s{n}": d["p"][:300] + n * d["old"][:300] / 30 for n in range(30)}
    ),
    "long names": lambda d: evaluate(
        "y",
        [f"{LONG} fades", f"{LONG} blind at b"],
        data=renamed(d, "fades", "blind at b")
        | {LONG: np.char.add(f"{LONG} ", d["site"]), "<&> 1": d["w"]},
        reference=renamed(d | {"fades": d["p"]}, "fades", "blind at b")
        | {LONG: d["site"], "<&> 1": d["w"]},
        by=[LONG, "<&> 1"],
        cross=True,
        grade=LONG,
        zones=[0.05, 0.1, 0.2, 0.5],
        time="day",
        split="2025-07-01",
        recall_at_least=0.8,
    ),
    "long names, unverified": lambda d: evaluate(
        "seen",
        [f"{LONG} old", f"{LONG} p"],
        data=renamed(d, "old", "p"),
        unlabeled="negative",
        top=20,
        per="month",
        time="day",
        case="card",
        remove_caught=True,
    ),
    "classes": lambda d: evaluate_classes(
        "kind", {"a b": "far off", "c": "of c", "d": "of d"}, data=d, by="site", threshold=0.3
    ),
}


@pytest.mark.parametrize("name", EXTREMES)
def test_an_extreme_report_keeps_to_the_rules(data, name):
    assert breaches(EXTREMES[name](data)._summary) == []


@pytest.mark.parametrize(
    ("state", "headline", "detail", "rule"),
    [
        ("yes", "Yes." + " Word" * 25, "", "a short headline"),
        ("yes", "Yes. Its AUC is high.", "", "no jargon"),
        ("yes", "Yes, with --top.", "", "no jargon"),
        ("yes", "Yes.", "1 (0 to 2), 3%, 4,000 and 0.5.", "few figures"),
        ("doubtful", "Possibly off.", "1 (0 to 2), 3 of 4 and 5% in 2025-Q4.", "a next step"),
        ("yes", "No.", "", "opens with its state"),
        ("roughly", "Use it.", "", "opens with its state"),
    ],
)
def test_each_rule_can_be_broken(state, headline, detail, rule):
    assert broken(Answer("model", "", state, headline, detail)) == [rule]


def test_no_model_is_advised_while_unverified_alerts_could_overturn_it():
    queues = {"old": range(400, 0, -1), "new": range(400)}
    labels = [1] * 80 + [0] * 120 + [1] * 70 + [0] * 10 + [None] * 120
    found = evaluate(labels, queues, unlabeled="negative", top=200)
    assert ("selective-labels", "critical") in [(e.code, e.severity) for e in found.findings]
    assert found.answers[0].state == "cannot_tell"
    assert "could put new ahead of old" in found.answers[0].headline


AWKWARD = "--config 'my settings.toml' --where \"site <> 'z'\" "
CLASSES = "--label kind --class 'a b=far off' --class 'c=of c' --class 'd=of d' "


@pytest.mark.parametrize(
    ("flags", "kinds"),
    [
        ("--score 'far off' --weight w", ["recalibrate score", "report clip"]),
        ("--score 'back wards' --case card", ["report lower_is_positive"]),
        ("--score 'back wards' --score p", ["report reverse"]),
        ("--score p --lower-is-positive", ["report lower_is_positive"]),
        ("--score 'back wards' --reverse 'back wards'", ["recalibrate reverse score"]),
        ("--score fades --time day --split 2025-07-01", ["report every"]),
        ("--score p --value amount --cost-fp 1 --cost-fn 9 --top 50", ["report loss_rate"]),
        ("--score p --follow-up months --horizon 6 --censoring pooled", ["report censoring"]),
        ("--score p --by g --baseline-group g=few --threshold 0.1", ["report baseline_group"]),
        ("--class y=p --class 'is old=old'", ["report youden"]),
        (CLASSES + "--weight w", ["report class others positive score"]),
    ],
)
def test_each_kind_of_step_runs_as_printed(data, run, monkeypatch, flags, kinds):
    """Those on policies, periods and worklists are followed in the tests of their topics."""
    made = {}

    def recorded(text, command, subcommand, options):
        names = sorted(e for e in options if options[e] is not None or subcommand == "report")
        made[" ".join([subcommand, *names])] = command
        return NextStep(text, command, subcommand, options)

    pl.DataFrame(data).write_csv("my rows.csv")
    Path("my settings.toml").write_text("confidence_level = 0.9\n")
    flags += "" if "--class" in flags else " --label y"
    with monkeypatch.context() as patch:
        patch.setattr(steps, "NextStep", recorded)
        status, _, err = run("report", "my rows.csv", *shlex.split(AWKWARD + flags), "--full")
    assert status == 0, err
    for kind in kinds:
        assert kind in made
        status, _, err = run(*shlex.split(made[kind])[1:])
        assert (status, "changes nothing" in err) == (0, False), (made[kind], err)
