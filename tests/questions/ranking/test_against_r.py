"""Ranking, comparison and planning against R's results on real data."""

import polars as pl
import pytest
from reference import DATA_SETS, data_path, expected

from scorecheck import evaluate, plan


def close(value):
    return pytest.approx(value, abs=1e-9)


def opened(name, **options):
    known = expected(name)
    return known, evaluate(known["label"], list(known["scores"]), data=data_path(name), **options)


@pytest.mark.parametrize("name", DATA_SETS)
def test_measures(name):
    known, evaluation = opened(name)
    for score, entries in known["scores"].items():
        want = {key: entry["value"] for key, entry in entries.items()}
        auc = evaluation.auc(score, method="delong")
        assert (auc.value, auc.se**2) == close((want["auc"], want["auc_delong_variance"]))
        assert [auc.low, auc.high] == close(want["auc_delong_ci95"])
        assert evaluation.auc(score).se == auc.se
        assert evaluation.gini(score).value == close(2 * want["auc"] - 1)
        assert evaluation.average_precision(score).value == close(want["average_precision"])
        assert evaluation.ks(score).value == close(want["ks"]["two_sided"])
        for limit in (0.1, 0.2):
            for key, standardized in (("raw", False), ("mcclish", True)):
                found = evaluation.partial_auc(score, max_fpr=limit, standardized=standardized)
                assert found.value == close(want[f"partial_auc_fpr_0_to_{limit}"][key])


@pytest.mark.parametrize("name", [each for each in DATA_SETS if each != "hanley_mcneil"])
def test_paired_delong(name):
    known, evaluation = opened(name)
    for pair, entries in known["pairs"].items():
        want = entries["paired_delong"]["value"]
        found = evaluation.compare(*pair.split(" vs "), method="delong")
        assert found.difference.value == close(want["difference"])
        assert (found.statistic, found.p_value) == close((want["z"], want["p"]))
        if want["z"]:
            assert [found.difference.low, found.difference.high] == close(want["ci95"])


@pytest.mark.parametrize(
    ("name", "cluster"),
    [("mitosis", "region"), ("mitosis", "slide"), ("flares_m1", "month"), ("flares_c1", "month")],
)
def test_clusters(name, cluster):
    known, evaluation = opened(name, cluster=cluster)
    for score, entries in known["scores"].items():
        want = entries[f"clustered_auc_by_{cluster}"]["value"]
        assert evaluation.auc(score).se ** 2 == close(want["variance"])
        assert evaluation.auc(score, method="delong").low == close(want["ci95"][0])
    for pair, entries in known["pairs"].items():
        want = entries[f"clustered_by_{cluster}"]["value"]
        found = evaluation.compare(*pair.split(" vs "), method="delong")
        assert (found.difference.se**2, found.p_value) == close((want["variance"], want["p"]))


def test_weights():
    known, evaluation = opened("dcurves_binary", weight="weight")
    for score, entries in known["scores"].items():
        assert evaluation.auc(score).value == close(entries["weighted_auc"]["value"])
        wanted = entries["weighted_average_precision"]["value"]
        assert evaluation.average_precision(score).value == close(wanted)


def test_a_table_of_counts_equals_its_rows():
    counted = evaluate("abnormal", "rating", data=data_path("hanley_mcneil_counts"), count="count")
    assert counted.auc() == opened("hanley_mcneil")[1].auc()


@pytest.mark.parametrize("name", ["asah", "flares_m1", "dcurves_binary"])
def test_unpaired(name):
    known, evaluation = opened(name, by=expected(name)["group"], method="delong")
    groups = evaluation.groups()
    tests = {s: e["unpaired_delong"] for s, e in known["scores"].items() if "unpaired_delong" in e}
    assert tests
    for score, entry in tests.items():
        want = entry["value"]
        first, second = (groups[str(each)] for each in want["groups"])
        found = first.compare_samples(second, score)
        assert (found.statistic, found.p_value) == close((want["statistic"], want["p"]))


def test_sample_size_against_chance():
    known = expected("sample_size")
    for want in known["one_auc_against_0.5_sample_size"]["value"]:
        found = plan(auc=want["auc"], prevalence=1 / (1 + want["kappa"]), power=want["power"])
        assert found["gain"].events == close(want["ncases"])
        assert found["gain"].nonevents == close(want["ncontrols"])
    for want in known["one_auc_against_0.5_power"]["value"]:
        rate = want["ncases"] / (want["ncases"] + want["ncontrols"])
        found = plan(auc=want["auc"], prevalence=rate, events=want["ncases"])
        assert found["gain"].power == close(want["power"])


def test_sample_size_from_a_pilot():
    known, data = expected("asah"), pl.read_csv(data_path("asah"))
    pairs = {k: v for k, v in known["pairs"].items() if "sample_size_power_0.9" in v}
    assert pairs
    for pair, entries in pairs.items():
        want = entries["sample_size_power_0.9"]["value"]
        pilot = evaluate(known["label"], pair.split(" vs "), data=data, method="delong")
        found = plan(pilot, power=0.9)["gain"]
        assert (found.events, found.nonevents) == close((want["ncases"], want["ncontrols"]))
