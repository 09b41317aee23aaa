"""No figure, limit, p-value or verdict moves by accident."""

import re
from copy import deepcopy
from pathlib import Path

import pytest
from answer_rules import breaches
from promises import figures, reference

import scorecheck

RECORDED = figures.recorded()


def moved(summary, feature):
    found, wanted = figures.digest(summary), RECORDED[feature]
    changed = (e for e in found.keys() & wanted if found[e] != pytest.approx(wanted[e], 1e-9, 1e-6))
    return sorted([*(found.keys() ^ wanted.keys()), *changed])


@pytest.mark.parametrize("feature", figures.FEATURES)
def test_every_figure_is_as_recorded(feature):
    assert moved(figures.result(feature), feature) == []


@pytest.mark.parametrize("feature", figures.FEATURES)
def test_every_answer_keeps_to_the_rules(feature):
    assert breaches(figures.reported(feature)[0]) == []


def test_a_limit_a_p_value_and_a_verdict_are_each_watched():
    summary = deepcopy(figures.result("default"))
    summary["scores"]["new"]["ranking"]["auc"]["low"] += 1e-5
    summary["comparisons"][0]["p_value"] += 1e-5
    summary["scores"]["old"]["calibration"]["verdict"] = "calibrated"
    assert moved(summary, "default") == [
        "comparisons.*",
        "scores.*.calibration",
        "scores.*.ranking.auc",
    ]


def test_the_reference_has_every_json_key_once_and_invents_none():
    results = [figures.result(each) for each in figures.FEATURES]
    keys = set(reference.keys_of(results, "Report"))
    assert len(keys) > 600
    assert sorted(each for each in keys if each[2] != 1) == []

    # A key that no feature happens to give must at least be a field of some result.
    shapes = Path(scorecheck.__file__).parent.rglob("shape.py")
    fields = re.findall(r"^    (\w+): ", "".join(each.read_text() for each in shapes), re.M)
    assert reference.listed_keys() <= {key for _, key, _ in keys} | set(fields)
