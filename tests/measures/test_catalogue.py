"""Any measure: its value against a peer, its interval, its comparison and its refusals."""

import math

import numpy as np
import pytest
from promises.released import simulated
from sklearn import metrics
from statsmodels.stats.contingency_tables import Table2x2

from scorecheck import InputError, evaluate
from scorecheck.measures.catalogue import OF_COUNTS
from scorecheck.questions.catalogue import MEASURES
from scorecheck.summary.gates import parse_gate

DESIGNS = [{}, {"weight": "w", "cluster": "trader"}, {"count": "n"}]
PEERS = {
    "f1": metrics.f1_score,
    "mcc": metrics.matthews_corrcoef,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "positive_likelihood_ratio": lambda *a, **k: metrics.class_likelihood_ratios(*a, **k)[0],
    "negative_likelihood_ratio": lambda *a, **k: metrics.class_likelihood_ratios(*a, **k)[1],
    "alert_rate": lambda _, flagged, sample_weight: np.average(flagged, weights=sample_weight),
}


def evaluation(**options):
    return evaluate("event", ["old", "new"], data=simulated(), **options)


@pytest.mark.parametrize("design", DESIGNS)
def test_values_match_scikit_learn(design):
    rows, e = simulated(), evaluation(**design)
    y, p, w = rows["event"], rows["new"], rows.get(design.get("weight") or design.get("count"))
    for key, peer in PEERS.items():
        found = e.measure(key, "new", threshold=0.1)
        assert found.value == pytest.approx(peer(y, p >= 0.1, sample_weight=w), rel=1e-12)
        assert found.low < found.value < found.high
    rate = np.average(y, weights=w)
    scaled = 1 - metrics.brier_score_loss(y, p, sample_weight=w) / (rate * (1 - rate))
    assert e.measure("scaled_brier", "new").value == pytest.approx(scaled)


def test_a_likelihood_ratio_has_the_textbooks_limits_in_a_large_sample():
    at = evaluation().at_threshold(0.1, score="new")
    wanted = Table2x2([[at.tp, at.fn], [at.fp, at.tn]]).riskratio_confint()
    found = at.positive_likelihood_ratio
    assert (found.low, found.high) == pytest.approx(wanted, rel=0.01)


@pytest.mark.parametrize("key", ["scaled_brier", "mcc", "observed_over_expected"])
def test_the_standard_error_of_a_difference_is_the_jackknifes(key):
    rows = {name: column[:1500] for name, column in simulated().items()}
    given = {"measure": key, "threshold": 0.1 if key == "mcc" else None}

    def difference():
        e = evaluate("event", ["old", "new"], data=rows, weight="kept", cluster="trader")
        return e.compare("new", "old", **given).difference

    left_out = []
    for trader in range(-1, 80):
        rows["kept"] = (rows["trader"] != trader) * 1.0
        left_out.append(difference())
    values = np.array([each.value for each in left_out[1:]])
    assert left_out[0].se == pytest.approx(math.sqrt(79 * values.var()), rel=0.06)


@pytest.mark.parametrize("design", DESIGNS)
def test_every_key_gives_what_the_report_holds(design):
    e = evaluation(threshold=0.1, cost_fp=1, cost_fn=9, **design)
    result = e.to_dict()["scores"]["new"]
    held = result["ranking"] | result["calibration"] | result["thresholds"][0]
    held["net_benefit"] = next(e["model"] for e in result["net_benefit"] if e["threshold"] == 0.1)
    for key in {*MEASURES, "net_benefit"} - {"event_rate"}:
        found = e.measure(key, "new")
        assert [found.value, found.low] == pytest.approx([held[key]["value"], held[key]["low"]])
        compared = e.compare("new", "old", measure=key)
        if key not in ("ks", "ici"):
            gap = found.value - e.measure(key, "old").value
            assert compared.difference.low < gap < compared.difference.high
            assert compared.difference.value == pytest.approx(gap)


def test_a_measure_of_the_counts_reaches_groups_periods_and_gates():
    summary = evaluation(threshold=0.1, by="desk", time="day", every="quarter").to_dict()
    for part in (summary, summary["groups"]["desk"]["1"], summary["periods"]["2025-Q2"]):
        assert {each.key for each in OF_COUNTS} <= set(part["scores"]["new"]["thresholds"][0])
    assert parse_gate("mcc.low > 0.05").failures(summary) == []
    assert len(parse_gate("mcc.low > 0.9").failures(summary)) == 2


@pytest.mark.parametrize("design", DESIGNS)
def test_a_users_function_is_treated_as_the_catalogues_own(design):
    def own(tp, fp, fn, tn):
        return 2 * tp / (2 * tp + fp + fn)

    e, cuts = evaluation(**design), {"old": 0.1, "new": 0.2}
    found, wanted = (e.measure(each, "new", threshold=0.1) for each in (own, "f1"))
    assert (found.low, found.high, found.se) == pytest.approx((wanted.low, wanted.high, wanted.se))
    found, wanted = (e.compare("new", "old", measure=m, threshold=cuts) for m in (own, "f1"))
    assert found.difference.low == pytest.approx(wanted.difference.low)
    assert found.measure == "own"


def test_direction_decides_the_verdict():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 9, 20_000)
    e = evaluate(rng.random(len(p)) < p, {"true": p, "high": np.minimum(2 * p, 1), "low": p / 2})
    for other in ("high", "low"):
        assert e.compare("true", other, measure="observed_over_expected").verdict == "better"
        assert e.compare(other, "true", measure="scaled_brier").verdict == "worse"
    assert e.compare("high", "true", measure="recall", threshold=0.2).verdict == "better"
    assert (
        e.compare("high", "true", measure="false_positive_rate", threshold=0.2).verdict == "worse"
    )


def test_a_function_that_is_not_finite_is_undefined_with_its_reason():
    e = evaluate([1, 1, 0, 0], {"a": [0.9, 0.3, 0.2, 0.1], "b": [0.9, 0.3, 0.8, 0.1]})
    for function in (lambda tp, fp, fn, tn: tp / fp, lambda tp, fp, fn, tn: math.log(fp)):
        found = e.measure(function, "a", threshold=0.5)
        assert math.isnan(found.value)
        assert "not finite" in found.reason
        assert e.compare("a", "b", measure=function, threshold=0.5).verdict == "cannot_tell"
    near = e.measure(lambda tp, fp, fn, tn: math.sqrt(tp - 0.9), "a", threshold=0.5)
    assert math.isnan(near.low)
    assert "near these counts" in near.reason


@pytest.mark.parametrize(
    ("measure", "given", "words"),
    [
        (lambda tp, fp: tp, {"threshold": 0.1}, "four numbers"),
        (lambda tp, fp, fn, tn: {}["x"], {"threshold": 0.1}, "KeyError"),
        (lambda tp, fp, fn, tn: "much", {"threshold": 0.1}, "one number"),
        ("mmc", {}, "Did you mean 'mcc'"),
        ("f1", {}, "needs a threshold"),
        ("f1", {"threshold": {"new": 0.1}}, "threshold for 'old'"),
        ("auc", {"threshold": 0.1}, "does not apply"),
        ("cost", {"threshold": 0.1}, "needs costs"),
    ],
)
def test_refusals(measure, given, words):
    with pytest.raises(InputError, match=words):
        evaluation().compare("new", "old", measure=measure, **given)


def test_the_frame_holds_every_measure_at_every_threshold():
    e = evaluation(threshold=[0.05, 0.2])
    frame = e.measures()
    assert frame.columns[:6] == ["score", "measure", "threshold", "value", "low", "high"]
    row = frame.filter(score="new", measure="mcc", threshold=0.2).row(0, named=True)
    assert row["low"] == e.measure("mcc", "new", threshold=0.2).low
    assert set(frame["measure"]) == {*MEASURES, "net_benefit"} - {"cost"}
