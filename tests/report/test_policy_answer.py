"""The answers on what to flag: the menu, their next steps, and where net benefit leads."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from answer_rules import broken
from scipy.special import expit

from scorecheck import evaluate
from scorecheck.report.advice import advise
from scorecheck.report.document import Paragraph, Table
from scorecheck.report.sections import all_sections

COSTS = {"cost_fp": 1, "cost_fn": 20}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    p = expit(-3 + 1.5 * rng.standard_normal(1500))
    return {
        "y": (rng.random(1500) < p) * 1,
        "p": p,
        "few": np.round(p, 1),
        "safety": -p,
        "rule": (p > 0.2) * 1,
        "low": p / 300,
        "w": rng.choice([1, 2.5], 1500),
        "amount": rng.lognormal(5, 1, 1500),
        "day": np.datetime64("2025-01-01") + np.arange(1500) % 10,
        "card": np.arange(1500) // 3,
    }


def advice(data, score="p", **options):
    return advise(evaluate("y", score, data=data, **options)._summary)


def of_topic(answers, topic):
    (found,) = (each for each in answers if each.topic == topic)
    return found


def number(cell):
    return float(re.sub("[,%]", "", cell))


@pytest.mark.parametrize(
    ("score", "options"),
    [
        ("p", {}),
        ("few", {"time": "day"}),
        ("safety", {"lower_is_positive": True, "weight": "w"}),
        ("p", {"threshold": [0.05, 0.1, 0.2, 0.3]}),
    ],
)
def test_each_line_of_the_menu_is_what_its_threshold_flags(data, score, options):
    found, weights = advice(data, score, **options), data["w"] if "weight" in options else 1
    assert len({row[0] for row in found.menu.rows}) == 4
    for cut, alerts, caught, hits in found.menu.rows:
        sign, threshold = cut.split()
        side = 1 if sign == "≥" else -1
        flagged = weights * (side * data[score] >= side * float(threshold))
        days = 10 if "time" in options else 1
        assert number(alerts) == pytest.approx(flagged.sum() / days, abs=0.51)
        events = flagged @ data["y"]
        assert number(caught) == pytest.approx(100 * events / (weights * data["y"]).sum(), abs=0.51)
        assert number(hits) == pytest.approx(100 * events / flagged.sum(), abs=0.51)
    assert found.policy.headline.startswith("Choose a workload")
    assert found.menu.rows[-1][2] in found.policy.headline
    assert "thresholds" not in [each.topic for each in found.further]


def test_there_is_no_menu_where_no_threshold_helps_or_a_policy_is_in_force(data):
    for score in ("safety", "flat"):
        found = advice(data | {"flat": np.full(1500, 0.5)}, score)
        assert (found.menu, found.policy.state) == (None, "no")
    assert advice(data, **COSTS).menu is None


def test_nothing_is_advised_on_evidence_that_the_report_calls_too_little():
    labels, scores = [1] * 4 + [0] * 16, range(20, 0, -1)
    summary = evaluate(labels, scores, **COSTS)._summary
    found = advise(summary)
    assert (found.policy.state, found.at) == ("cannot_tell", None)
    assert "26 more events" in found.policy.next_step.text
    waived = evaluate(labels, scores, ignore="few-events", **COSTS)._summary
    assert advise(waived).policy.headline.startswith("Flag rows where")


def test_a_headline_stays_short_whatever_the_names(data):
    names = {
        "the score of the newest model": data["low"],
        "the sum of all the amounts": data["amount"],
    }
    score, value = names
    options = {"value": value, "cost_per_alert": 20, "cost_fn": 5, "loss_rate": 0.5}
    found = advice(data | names, score, time="day", current="rule", **options)
    assert "0.5 x the sum…amounts" in found.policy.headline
    assert broken(found.policy) == []


@pytest.mark.parametrize(
    ("flags", "topic", "then"),
    [
        ("", "policy", "advice"),
        ("--recall-at-least 0.8", "policy", "advice"),
        ("--recall-at-least 0.9 --precision-at-least 0.6", "policy", "advice"),
        ("--guarantee-recall 0.999", "policy", "advice"),
        ("--threshold 0.6 --cost-fp 1 --cost-fn 20", "policy", "advice"),
        ("--current rule --current p>0.3", "rules", "yes"),
        ("--case card --time day", "first_catch", "advice"),
    ],
)
def test_a_next_step_runs_and_leads_on(data, run, flags, topic, then):
    def answer(*command):
        status, out, err = run(*command, "--json", "-")
        assert status == 0, err
        answers = json.loads(out)["answers"]
        return next((each for each in answers if each["topic"] == topic), None)

    pl.DataFrame(data).write_csv("rows.csv")
    first = answer(*f"report rows.csv --label y --score p {flags}".split())
    second = answer(*shlex.split(first["next_step"]["command"])[1:])
    if topic == "rules":  # the idle rule is gone, and one rule alone needs no second answer
        assert (first["state"], second) == ("no", None)
    else:
        assert second["state"] == then
        assert second["headline"] != first["headline"]


def all_words(summary):
    for section in all_sections(summary):
        yield from map(str, section.answers)
        for block in section.blocks:
            if isinstance(block, Table):
                yield from (block.title, block.note, *block.header, *map(" ".join, block.rows))
            else:
                yield block.text if isinstance(block, Paragraph) else block.caption


def test_a_saved_policy_is_never_called_advised(data, tmp_path):
    path = Path(tmp_path, "policy.json")
    evaluate("y", "p", data=data, **COSTS).policy().save(path)
    summary = evaluate("y", "p", data=data, policy=path)._summary
    assert advise(summary).policy.question == "What does the saved policy catch?"
    assert [each for each in all_words(summary) if "advis" in each] == []


def test_clinical_terms_give_both_predictive_values_and_net_benefit(data):
    summary = evaluate("y", "p", data=data, terms="clinical", fpr_at_most=0.2, top=50)._summary
    said = " ".join(all_words(summary))
    for name in ("Sensitivity", "Specificity", "Positive predictive", "Negative predictive"):
        assert name in said
    assert "specificity at least 80%" in said
    assert of_topic(summary.answers, "net_benefit").state == "yes"
    assert "net_benefit" not in [each.topic for each in advice(data).answers]


@pytest.mark.parametrize(("score", "design"), [("p", {}), ("few", {"cluster": "card"})])
def test_where_net_benefit_leads_agrees_with_exact_limits_between_the_grid(data, score, design):
    found = evaluate("y", score, data=data, **design)
    curve = found._summary.scores[score].net_benefit
    steps, judged = zip(*(step for each in curve for step in each.finer.items()), strict=True)
    assert len(steps) > 8 * len(curve)
    exact = found.net_benefit(thresholds=steps)
    clear = (exact["model_low"] > 0) & (exact["investigations_avoided_low"] > 0)
    assert 0.2 < clear.mean() < 0.9
    assert (clear.to_numpy() != judged).mean() < 0.02


def test_no_net_benefit_beside_a_policy_that_saves_says_why(data):
    found = advice(data, "low", decision_range=(0.05, 0.3), **COSTS)
    assert "Expect it to save" in found.policy.detail
    benefit = of_topic(found.further, "net_benefit")
    assert benefit.state == "no"
    assert "takes the probabilities at face value" in benefit.detail
