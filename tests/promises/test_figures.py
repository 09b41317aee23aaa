"""No figure, limit, p-value or verdict moves by accident."""

from copy import deepcopy

import pytest
from promises import figures

RECORDED = figures.recorded()


def moved(summary, feature):
    found, wanted = figures.digest(summary), RECORDED[feature]
    changed = (e for e in found.keys() & wanted if found[e] != pytest.approx(wanted[e], 1e-9, 1e-6))
    return sorted([*(found.keys() ^ wanted.keys()), *changed])


@pytest.mark.parametrize("feature", figures.FEATURES)
def test_every_figure_is_as_recorded(feature):
    assert moved(figures.result(feature), feature) == []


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
