"""A p-value is below 1 - level exactly when the interval beside it excludes no difference."""

import math
from functools import partial

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from scorecheck import evaluate
from scorecheck.design.intervals import wald
from scorecheck.design.inversion import inverted_p

DESIGNS = [
    {},
    {"weight": "w"},
    {"cluster": "c"},
    {"weight": "w", "cluster": "c", "prevalence": 0.05},
    {"fold": "k"},
    {"method": "delong"},
    {"method": "bootstrap", "resamples": 200},
    {"round_digits": 2},
]


def table(seed, rows=240, gain=0.7):
    rng = np.random.default_rng(seed)
    y, common = rng.random(rows) < 0.15, rng.normal(size=rows)
    a, b = (expit(-2 + e * y + common + 0.6 * rng.normal(size=rows)) for e in (1, 1 + gain))
    return {
        "y": y,
        "a": a,
        "b": b,
        "w": rng.choice([1.0, 4.0], rows),
        "c": rng.integers(12, size=rows),
        "k": np.arange(rows) % 4,
        "g": rng.integers(2, size=rows),
        "v": rng.integers(1, 50, rows),
    }


def beside(node):
    """Each p-value of a result, with whether its interval excludes no difference."""
    if isinstance(node, dict) and "limit" not in node:  # a threshold's check allows for all checks
        pairs = [
            ("difference", "p_value_unadjusted" if "p_value_unadjusted" in node else "p_value")
        ]
        pairs += [("value_difference", "value_p_value")]
        pairs += [("ratio", "p_value")] if "adjusted_p_value" in node else []
        for interval, test in pairs:
            found = node.get(interval)
            if isinstance(found, dict) and found["level"] and node.get(test) is not None:
                yield node[test], not found["low"] <= (interval == "ratio") <= found["high"]
        node = list(node.values())
    for each in node if isinstance(node, list) else ():
        yield from beside(each)


@pytest.mark.parametrize("df", [1, 4, 60, math.inf])
@pytest.mark.parametrize("statistic", [1e-4, -0.3, 1.96, 5, -30])
def test_students_interval_gives_students_p_value(statistic, df):
    found = inverted_p(partial(wald, statistic, 1.0, df=df), 0.95, df)
    assert found == pytest.approx(2 * stats.t.sf(abs(statistic), df), rel=1e-6, abs=0)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    "measure", ["auc", "average_precision", "recall_at_fpr", "brier", "slope", "recall", "f1"]
)
def test_the_interval_reaches_zero_at_the_level_of_the_p_value(design, measure):
    def compared(level):
        both = evaluate("y", ["a", "b"], data=table(0), confidence_level=level, **design)
        threshold = 0.3 if measure in ("recall", "f1") else None
        return both.compare("b", "a", measure=measure, threshold=threshold)

    p_value = compared(0.95).p_value
    for alpha in (min(p_value * 1.001, 0.49), min(p_value * 0.999, 0.49)):
        found = compared(1 - alpha)
        assert found.p_value == pytest.approx(p_value, rel=1e-5)
        assert (p_value < alpha) == (not found.difference.low <= 0 <= found.difference.high)


@pytest.mark.parametrize("design", [*DESIGNS[:3], DESIGNS[5]])
def test_so_does_that_of_two_samples(design):
    def compared(level):
        first, second = (
            evaluate("y", "b", data=table(seed, gain=seed), confidence_level=level, **design)
            for seed in (1, 0)
        )
        return first.compare_samples(second)

    assert compared(1 - compared(0.95).p_value).difference.low == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize(("seed", "design"), list(enumerate(DESIGNS)))
def test_every_p_value_of_a_report_agrees_with_its_interval(seed, design):
    level = (0.6, 0.8, 0.95)[seed % 3]
    options = {"by": "g", "threshold": 0.3, "top": 20, "value": "v", "confidence_level": level}
    result = evaluate("y", ["a", "b"], data=table(seed), reference=table(99), **options, **design)
    found = list(beside(result.to_dict()))
    assert {excludes for _, excludes in found} == {True, False}
    assert [(p, excludes) for p, excludes in found if (p < 1 - level) != excludes] == []


def test_a_band_keeps_the_exact_test_and_its_intervals_agree():
    moved = 0
    for events in range(22):
        y = np.arange(400) < events
        (band,) = evaluate(y, np.full(400, 0.0246)).to_dict()["scores"]["score"]["calibration"][
            "bands"
        ]
        exact = stats.binomtest(events, 400, 0.0246).pvalue
        assert band["p_value"] == pytest.approx(exact)
        for key, null in (("observed", 0.0246), ("ratio", 1)):
            assert (exact >= 0.05) == (band[key]["low"] <= null <= band[key]["high"])
        moved += "exact" in band["ratio"]["method"]
    assert moved


@pytest.mark.parametrize(("events", "heavy"), [(8, 0.0), (60, 0.03)])
def test_two_equal_models_are_seldom_told_apart(events, heavy):
    rng, y, rejected = np.random.default_rng(0), np.arange(400) < events, []
    for _ in range(200):
        scores = {name: 1.5 * y + rng.normal(size=400) for name in "ab"}
        weight = np.where(rng.random(400) < heavy, 50, 1)
        rejected.append(evaluate(y, scores, weight=weight).compare("a", "b").p_value < 0.05)
    assert np.mean(rejected) <= 0.06
