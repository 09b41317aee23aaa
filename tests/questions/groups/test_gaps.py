"""Groups under one rule, and their gaps, against counting by hand and against peers."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import fisher_exact, norm
from sklearn.metrics import confusion_matrix
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep
from trees import differences

from scorecheck import GateFailed, InputError, evaluate
from scorecheck.design.two_by_two import fisher_z
from scorecheck.report.findings import worries
from scorecheck.report.groups.words import section


@pytest.fixture(scope="module")
def rows():
    """The model sees little of the events in group "b"."""
    rng, size = np.random.default_rng(0), 3000
    group = rng.choice(list("abc"), size, p=[0.5, 0.3, 0.2])
    event = rng.random(size) < 0.1
    signal = rng.normal(size=size) + event * np.where(group == "b", 0.3, 2.2)
    return pl.DataFrame(
        {
            "y": event,
            "p": (1 / (1 + np.exp(3 - 1.5 * signal))).round(2),
            "g": group,
            "sex": rng.choice(["f", "m"], size, p=[0.4, 0.6]),
            "age": rng.integers(5, 120, size),
            "w": rng.choice([1.0, 4.0], size),
            "n": rng.integers(1, 3, size),
            "c": rng.integers(60, size=size),
            "day": np.datetime64("2025-01-01") + rng.integers(90, size=size),
        }
    )


def judged(rows, **options):
    return evaluate("y", "p", data=rows, **({"by": "g"} | options))


def rates(rows, weight=None):
    counts = confusion_matrix(rows["y"], rows["p"] >= 0.2, sample_weight=weight and rows[weight])
    tn, fp, fn, tp = counts.ravel()
    return {
        "alert_rate": (tp + fp, counts.sum()),
        "pass_rate": (tn + fn, counts.sum()),
        "recall": (tp, tp + fn),
        "false_positive_rate": (fp, fp + tn),
        "precision": (tp, tp + fp),
    }


@pytest.mark.parametrize("weight", [None, "w"])
def test_values_are_those_of_each_groups_confusion_matrix(rows, weight):
    gaps = judged(rows, threshold=0.2, weight=weight).gaps()
    assert len(gaps) == 10
    for gap in gaps.rows(named=True):
        own, base = (
            np.divide(*rates(rows.filter(g=each), weight)[gap["measure"]])
            for each in (gap["group"], "a")
        )
        assert (gap["difference"], gap["ratio"]) == pytest.approx((own - base, own / base))


def test_limits_are_newcombes_and_p_values_fishers_after_holm(rows):
    gaps = judged(rows, threshold=0.2).to_dict()["gaps"]
    cautious = []
    for gap in gaps:
        (a, n), (c, m) = (rates(rows.filter(g=e))[gap["measure"]] for e in (gap["group"], "a"))
        limits = [gap[key][end] for key in ("difference", "ratio") for end in ("low", "high")]
        assert limits[:2] == pytest.approx(confint_proportions_2indep(a, n, c, m, "newcomb"))
        variance = a * (n - a) / n**3 + c * (m - c) / m**3
        assert gap["difference"]["se"] == pytest.approx(variance**0.5)
        score = confint_proportions_2indep(a, n, c, m, "score", "ratio", correction=False)
        assert limits[2:] == pytest.approx(score, rel=0.01)
        sides = (fisher_exact([[a, n - a], [c, m - c]], e).pvalue for e in ("less", "greater"))
        if (alone := gap["p_value_unadjusted"]) > 1e-9:
            touching = confint_proportions_2indep(a, n, c, m, "newcomb", alpha=alone)
            assert min(map(abs, touching)) < 1e-7
        if gap["measure"] != "pass_rate":
            cautious.append(max(alone, min(2 * min(sides), 1)))
    adjusted = [each["p_value"] for each in gaps if each["measure"] != "pass_rate"]
    assert adjusted == pytest.approx(multipletests(cautious, method="holm")[1], rel=0.02)


@pytest.mark.parametrize("table", [(1, 19, 10, 9990), (0, 75, 600, 200), (12, 0, 40, 900)])
def test_the_test_holds_for_tiny_counts_and_far_tails(table):
    score = float(fisher_z(*table))
    exact = fisher_exact(np.reshape(table, (2, 2)), "greater" if score > 0 else "less").pvalue
    assert norm.sf(abs(score)) == pytest.approx(exact, rel=0.3)


def test_the_gaps_of_several_columns_and_scores_are_said_once(rows):
    rows = rows.with_columns(q=pl.col("p") / 2, blind=pl.col("g") == "b")
    result = evaluate("y", ["p", "q"], data=rows, by=["g", "sex", "blind"], threshold=0.2)
    said = [each.text for each in worries(result._summary)]
    for code, start in {
        "group-gap": "p: At the threshold 0.2, it treats ",
        "group-differs": "p: How well it ranks differs by ",
    }.items():
        assert sum(each.code == code for each in result.findings) >= 4
        (words,) = (each for each in said if each.startswith(start))
        assert all(each in words.rpartition(" for ")[2] for each in ("q (", "by g", "by blind"))
        assert len(words) < 500


def test_a_wide_gap_is_a_finding_and_a_narrow_one_is_not(rows):
    (finding,) = (e for e in judged(rows, threshold=0.2).findings if e.code == "group-gap")
    is_b = pl.col("g") == "b"
    caught = (np.divide(*rates(rows.filter(e))["recall"]) for e in (is_b, ~is_b))
    assert "g 'b' differently from the other groups" in finding.message
    assert "(recall) is {:.1%} against {:.1%}".format(*caught) in finding.message
    narrow = {"y": [1, 1, 0, 0] * 2, "p": [0.9, 0.1] * 4, "g": list("aaaabbbb")}
    narrow["n"] = [8000, 2000, 9000, 90000, 7000, 3000, 9000, 90000]
    gaps = judged(narrow, threshold=0.5, count="n").gaps().filter(measure="recall")
    assert gaps["p_value"][0] < 1e-9
    assert not gaps["found"][0]


def test_groups_share_the_threshold_chosen_on_all_rows_and_keep_their_own(rows):
    report = judged(rows, recall_at_least=0.6).to_dict()
    common, in_force = report["scores"]["p"]["choice"]["threshold"], report["policy"]["threshold"]
    for name, group in report["groups"]["g"].items():
        both = zip(group["scores"]["p"]["alerts"], (common, in_force), strict=True)
        for at, threshold in both:
            flagged = rows.filter(pl.col("p") >= threshold, g=name)
            assert (at["threshold"], at["alerts"]) == (threshold, len(flagged))
    assert report["groups"]["g"]["b"]["scores"]["p"]["choice"]["threshold"] < common


@pytest.mark.parametrize("per", [None, "month"])
def test_groups_divide_one_queue_with_ties_in_proportion(rows, per):
    report = judged(rows, top=100, per=per, time="day", cluster="c").to_dict()
    queue = pl.col("day").dt.month() if per else pl.col("day").is_null()
    ahead = pl.col("p").rank("min", descending=True).over(queue) - 1
    chance = ((100 - ahead.cast(int)) / pl.len().over(queue, "p")).clip(0, 1)
    for name, group in report["groups"]["g"].items():
        own = rows.with_columns(chance=chance).filter(g=name)
        (at,) = group["scores"]["p"]["alerts"]
        assert at["alerts"] == pytest.approx(own["chance"].sum())
        assert at["recall"]["value"] == pytest.approx(own.filter("y")["chance"].mean())
        assert group["scores"]["p"]["budget"]["alerts"] == (300 if per else 100)


@pytest.mark.parametrize("groups", [2, 150])
def test_clusters_that_span_groups_enter_the_covariance(groups):
    """Each branch flags at its own rate, in every group. The oracle is the sandwich, by hand."""
    rng, size = np.random.default_rng(1), 20_000
    branch = rng.integers(200, size=size)
    group = np.where(rng.random(size) < 0.8, rng.integers(2, size=size), np.arange(size) % groups)
    rate = rng.beta(1, 3, 200)[branch] * np.where(group, 1, rng.uniform(0.4, 1, 200)[branch])
    flagged = rng.random(size) < rate
    data = {"y": rng.random(size) < 0.1, "p": flagged * 0.5, "g": group, "c": branch}
    gaps = judged(data, threshold=0.5, cluster="c", baseline_group={"g": 0}).gaps()
    gap = gaps.filter(group="1", measure="alert_rate").row(0, named=True)
    own, base = (
        np.bincount(branch, (flagged - flagged[mine].mean()) * mine / mine.sum())
        for mine in (group == 1, group == 0)
    )
    error = np.linalg.norm(own - base)
    assert error < 0.6 * np.hypot(np.linalg.norm(own), np.linalg.norm(base))
    assert gap["difference_high"] - gap["difference_low"] == pytest.approx(3.92 * error, rel=0.05)


def test_cuts_and_crosses_are_the_groups_made_by_hand(rows):
    report = judged(rows, by="sex", cut="age=9,50", cross=True, threshold=0.2).to_dict()
    names = ["under 9", "9 to under 50", "50 and over"]
    assert list(report["groups"]["age"]) == names
    made = rows.with_columns(
        both=pl.col("sex") + " & " + pl.Series(np.take(names, np.digitize(rows["age"], [9, 50])))
    )
    wanted = judged(made, by="both", threshold=0.2).to_dict()["groups"]["both"]
    assert differences(report["groups"]["sex & age"], wanted) == []


def test_a_float32_on_an_edge_is_in_the_range_above():
    age = np.array([0.7, 0.7, 0.1, 0.1], np.float32)
    groups = evaluate([1, 0, 1, 0], [4, 3, 2, 1], by={"x": age}, cut={"x": 0.7}).groups()
    assert list(groups) == ["under 0.7", "0.7 and over"]


def test_no_two_combinations_share_a_name():
    by = {"a": ["R & D", "R", "R &", "R"], "b": ["x", "D & x", "x", "& x"]}
    assert len(evaluate([1, 0, 1, 0], [4, 3, 2, 1], by=by, cross=True).groups("a & b")) == 4


def test_the_baseline_is_the_largest_or_the_one_named(rows):
    def baselines(**options):
        gaps = judged(rows, by=["g", "sex"], cross=True, threshold=0.2, **options).gaps()
        return dict(gaps.select("column", "baseline").rows())

    assert baselines() == {"g": "a", "sex": "m", "g & sex": "a & m"}
    assert baselines(baseline_group="g=c") == {"g": "c", "sex": "m", "g & sex": "c & m"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"baseline_group": "g=z"}, "no group of 'g'"),
        ({"baseline_group": "sex=f"}, "COLUMN=VALUE"),
        ({"baseline_group": ["g=a", "g=b"]}, "twice"),
        ({"by": None, "baseline_group": "g=a"}, "needs --by"),
        ({"cross": True}, "two or more"),
        ({"cut": "age=50,30"}, "rising order"),
        ({"cut": "age"}, "rising order"),
        ({"cut": "age=30", "grade": "age"}, "Cut a copy"),
        ({"cut": "sex=1"}, "'sex'"),
    ],
)
def test_bad_options_are_refused(rows, options, words):
    with pytest.raises(InputError, match=words):
        judged(rows, **options).gaps()


def test_a_rate_of_zero_or_without_rows_is_stated_as_such():
    by = {"g": list("aaaabbcc")}
    scores = [0.9, 0.1, 0.1, 0.1, 0.9, 0.9, 0.1, 0.1]
    evaluation = evaluate([1, 1, 0, 0, 1, 0, 0, 0], scores, by=by, threshold=0.5)
    gaps = {(each["group"], each["measure"]): each for each in evaluation.to_dict()["gaps"]}
    ratio = gaps["b", "false_positive_rate"]["ratio"]
    assert (ratio["value"], ratio["high"]) == ("inf", "inf")
    assert 0 < ratio["low"] < 1
    assert gaps["c", "recall"]["ratio"]["reason"] == "in the group, there are no events"
    assert "each is too small to judge" in " ".join(str(evaluation).split())
    tables = section(evaluation._summary).blocks
    assert tables[1].rows[2][0] == "c (too small)"


def test_counts_order_and_batches_change_no_gap(rows):
    options = {"by": ["g", "sex"], "cross": True, "top": 300, "cluster": "c", "weight": "w"}
    repeated = rows[np.repeat(np.arange(len(rows)), rows["n"])].reverse()
    found = judged(rows, count="n", batch_rows=1100, **options).gaps().to_dicts()
    wanted = judged(repeated, **options).gaps().to_dicts()
    assert len(found) == 40
    assert differences(found, wanted, tolerance=1e-6) == []


def test_the_forest_plot_of_any_measure_has_the_worst_first(rows):
    from matplotlib.figure import Figure

    evaluation = judged(rows, threshold=0.2)
    for measure in ("recall", "mcc", "average_precision"):
        ax = evaluation.plot_groups(ax=Figure().add_subplot(), measure=measure)
        at = {} if measure == "average_precision" else {"threshold": 0.2}
        values = [each.measure(measure, **at).value for each in evaluation.groups().values()]
        assert list(ax.lines[0].get_xdata()) == pytest.approx(sorted(values))
        assert ax.get_yticklabels()[0].get_text().startswith("g: b")


@pytest.mark.parametrize(
    ("gate", "failing"),
    [
        ("groups.g.*.auc.low >= 0.8", ["g b"]),
        ("groups.*.*.p.recall >= 0.5", ["g b"]),
        ("groups.g.*.scores.p.ranking.auc >= 0.8", ["g b"]),
        ("groups.g.*.scores.p.alerts.given.recall >= 0.5", ["g b"]),
        ("groups.g.*.rows > 1000", ["g b", "g c"]),
        ("gaps.*.recall.ratio >= 0.8", ["g b"]),
        ("gaps.g.*.p.given.recall.difference.high > 1", ["g b", "g c"]),
        ("gaps.g.c.recall.ratio > 9", ["g c"]),
    ],
)
def test_a_wildcard_gate_names_each_group_that_fails(rows, gate, failing):
    with pytest.raises(GateFailed) as raised:
        judged(rows, threshold=0.2).require(gate)
    found = raised.value.failures
    assert [name in each for name, each in zip(failing, found, strict=True)] == [True] * len(found)


def test_a_wildcard_that_fits_nothing_is_an_error_and_a_score_without_gaps_fails(rows):
    with pytest.raises(InputError, match=r"Did you mean 'gaps\.g\.\*\.recall\.ratio'"):
        judged(rows).require("gaps.g.*.recal.ratio > 0")
    both = rows.with_columns(flat=pl.lit(0.1))
    evaluation = evaluate("y", ["p", "flat"], data=both, by="g", precision_at_least=0.3)
    for gate in ("gaps.*.recall.ratio >= 0", "groups.g.*.recall >= 0"):
        with pytest.raises(GateFailed, match=r"flat.* is undefined"):
            evaluation.require(gate)
    evaluation.require("gaps.p.recall.ratio >= 0")
