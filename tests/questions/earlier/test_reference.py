import pickle

import numpy as np
import polars as pl
import pytest
from scipy import stats

import scorecheck
from scorecheck import InputError


def evaluate(now, before, **options):
    return scorecheck.evaluate("y", "s", data=now, reference=before, **options)


def compared(now, before, **options):
    summary = evaluate(now, before, **options).to_dict()
    changes = {each["measure"]: each for each in summary["reference"]["changes"]}
    return summary["reference"], changes, {e["code"]: e["severity"] for e in summary["findings"]}


def delong(rows):
    events, others = (rows["s"][rows["y"] == side] for side in (1, 0))
    wins = (events[:, None] > others) + (events[:, None] == others) / 2
    parts = [wins.mean(axis=axis) for axis in (0, 1)]
    return wins.mean(), sum(each.var(ddof=1) / len(each) for each in parts)


def test_a_fall_in_auc_against_delong_and_the_ecbs_test(sample):
    before, now = sample(1), sample(2, auc=0.76)
    found, changes, codes = compared(now, before)
    (old, old_variance), (new, variance) = delong(before), delong(now)
    auc = changes["auc"]
    assert (auc["before"], auc["now"]) == pytest.approx((old, new))
    assert auc["difference"]["value"] == pytest.approx(new - old)
    assert auc["difference"]["se"] == pytest.approx(np.sqrt(old_variance + variance))
    z = (new - old) / np.sqrt(old_variance + variance)
    classical = compared(now, before, method="delong")[1]["auc"]
    assert classical["p_value"] == pytest.approx(2 * stats.norm.cdf(z), rel=0.02)
    assert (auc["verdict"], changes["gini"]["verdict"]) == ("worse", "worse")
    assert codes["worse-than-before"] == "warning"
    statistic = (old - new) / np.sqrt(variance)
    assert found["fixed_auc_test"]["s"]["statistic"] == pytest.approx(statistic)
    assert found["fixed_auc_test"]["s"]["p_value"] == pytest.approx(stats.norm.sf(statistic))
    found, changes, codes = compared(before, now)
    assert changes["auc"]["verdict"] == "better"
    assert found["fixed_auc_test"]["s"]["p_value"] > 0.99
    assert "worse-than-before" not in codes


def test_large_samples_of_one_model_are_equivalent(sample):
    changes = compared(*(sample(seed, rows=150_000, rate=0.2) for seed in (1, 2)))[1]
    assert {changes[e]["verdict"] for e in ("auc", "observed_over_expected")} == {"equivalent"}


def test_the_headline_figures_stay_those_of_the_current_rows(sample):
    options = {"cost_fp": 1, "cost_fn": 8}
    alone = scorecheck.evaluate("y", "s", data=sample(2), **options).to_dict()
    summary = evaluate(sample(2), sample(1), **options).to_dict()
    assert (summary["data"], summary["scores"]) == (alone["data"], alone["scores"])


def test_a_threshold_is_chosen_there_and_judged_here(sample):
    before, now, options = sample(1), sample(2, odds=0.2), {"cost_fp": 1, "cost_fn": 8}
    there = scorecheck.evaluate("y", "s", data=before, **options)
    best, chosen = there.choose_threshold().threshold, there.policy().threshold
    found, changes, codes = compared(now, before, **options)
    recalls = [(e["rule"], e["threshold"]) for e in found["changes"] if e["measure"] == "recall"]
    assert recalls == [("cost", best), ("advised", chosen)]
    flagged, event = now["s"] >= chosen, now["y"] == 1
    assert changes["recall"]["now"] == pytest.approx(flagged[event].mean())
    cost = (flagged & ~event) + 8 * (~flagged & event)
    assert changes["cost_per_row"]["now"] == pytest.approx(cost.mean())
    assert found["thresholds"]["s"]["verdict"] == "failed"
    assert codes["threshold-failed"] == "warning"


def test_a_budget_is_the_same_share_of_both_samples(sample):
    before = sample(1, rows=8000)
    changes = compared(sample(2), before, top=200)[1]
    caught = before["y"][np.argsort(-before["s"])[:400]].sum()
    assert changes["recall"]["before"] == pytest.approx(caught / before["y"].sum())
    assert changes["precision"]["before"] == pytest.approx(caught / 400)


def test_a_lower_event_rate_is_no_fault_of_the_model(sample):
    _, changes, codes = compared(sample(2, rate=0.03, rows=20_000), sample(1, rows=20_000))
    assert changes["average_precision"]["verdict"] == "worse"
    assert "event rate" in changes["average_precision"]["reason"]
    assert "worse-than-before" not in codes


@pytest.mark.parametrize(("tolerate", "raised"), [(None, True), ("too-high", False)])
def test_probabilities_that_rose_are_worse_unless_that_is_tolerated(sample, tolerate, raised):
    _, changes, codes = compared(sample(2, odds=2.5), sample(1), tolerate=tolerate)
    assert changes["observed_over_expected"]["verdict"] == "worse"
    assert ("worse-than-before" in codes) == raised


def psi_of(before, now):
    p, q = (each / each.sum() for each in (before, now))
    return ((q - p) * np.log(q / p)).sum()


@pytest.mark.parametrize("lower", [False, True])
def test_psi_is_counted_in_the_references_tenths(sample, lower):
    before, now = sample(1, rows=2000), sample(2, shift=0.3)
    edges = np.sort(before["s"])[200::200]
    counts = [np.bincount(edges.searchsorted(each["s"], "right")) for each in (before, now)]
    if lower:
        before, now = (each | {"s": -each["s"]} for each in (before, now))
    psi = compared(now, before, lower_is_positive=lower)[0]["psi"]["s"]
    assert psi["value"] == pytest.approx(psi_of(*counts))
    assert psi["chance"] == pytest.approx((1 / 2000 + 1 / 4000) * stats.chi2.ppf(0.95, 9), rel=1e-3)
    shares = [each["now"] for each in psi["bands"]]
    assert shares == pytest.approx(counts[1][:: -1 if lower else 1] / 4000)
    assert all(each["low"] < each["high"] for each in psi["bands"][1:-1])


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (np.float32([0.1, 0.3, 0.7]), np.float64([0.1, 0.3, 0.7])),
        (np.float32([0.1, 0.3, 0.7]), np.float32([0.1, 0.3, 0.7]).astype(float)),
        (np.float64([1, 2, 4]) / 7, np.float32([1, 2, 4]) / 7),
        (np.uint8([1, 2, 200]), np.float64([1, 2, 200])),
        (np.float64([1, 2, 200]), np.int64([1, 2, 200])),
    ],
)
@pytest.mark.parametrize("lower", [False, True])
def test_grades_are_the_same_in_any_type(before, now, lower):
    counts = np.array([600, 300, 100]), np.array([400, 350, 250])
    rows = [
        {"s": np.repeat(values, count), "y": np.arange(1000) % 9 == 0}
        for values, count in zip((before, now), counts, strict=True)
    ]
    psi = compared(*rows[::-1], lower_is_positive=lower)[0]["psi"]["s"]
    assert psi["value"] == pytest.approx(psi_of(*counts))


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"count": "n"}, {"cluster": "c"}])
def test_two_files_give_what_a_split_of_one_gives(sample, design):
    """The clusters recur, and differ in their scores and in the model's skill."""
    rng = np.random.default_rng(0)
    level, skill = rng.normal(size=(2, 40))
    before, now = (
        e | {"s": e["s"] * np.exp((level[e["c"]] + skill[e["c"]] * e["y"]) / 2) / 10}
        for e in (sample(1), sample(2, auc=0.78))
    )
    glued = {name: np.concatenate([before[name], now[name]]) for name in before}
    glued["t"] = np.repeat(np.array(["2024-01-01", "2025-01-01"], "datetime64[D]"), 4000)
    options = design | {"threshold": 0.02}
    split = scorecheck.evaluate("y", "s", data=glued, time="t", **options)
    wanted = split.out_of_time(split="2025-01-01")
    found, changes, _ = compared(now, before, **options)
    for key, gap in (("auc", wanted.auc_difference), ("recall", wanted.checks[0].difference)):
        for end in ("value", "low", "high"):
            assert changes[key]["difference"][end] == pytest.approx(getattr(gap, end))
    for key in ("value", "chance", "p_value"):
        assert found["psi"]["s"][key] == pytest.approx(getattr(wanted.psi, key))


def test_very_many_clusters_that_recur_still_cancel(sample):
    before = sample(1, rows=12_000) | {"c": np.arange(12_000)}
    now = before | {"s": before["s"] * np.exp(np.random.default_rng(0).normal(0, 0.6, 12_000))}
    both = scorecheck.evaluate(before["y"], {"old": before["s"], "new": now["s"]})
    changes = evaluate(now, before, cluster="c").changes().row(0, named=True)
    paired = both.compare("new", "old").difference
    assert changes["high"] - changes["low"] == pytest.approx(paired.high - paired.low, rel=0.2)


@pytest.mark.parametrize("options", [{}, {"unlabeled": "drop"}, {"unlabeled": "negative"}])
@pytest.mark.parametrize("column", [False, True])
def test_a_reference_without_labels_gives_psi_alone(sample, tmp_path, options, column):
    before, now = pl.DataFrame(sample(1)), sample(2, shift=0.4)
    bare = before.with_columns(y=None) if column else before.drop("y")
    bare.write_csv(tmp_path / "bare.csv")
    found = compared(now, tmp_path / "bare.csv", positive=1, **options)[0]
    assert (found["changes"], found["data"]["rows"], found["data"]["events"]) == ([], 4000, None)
    assert found["psi"] == compared(now, before)[0]["psi"]
    assert found["fixed_auc_test"]["s"]["reason"] == "it has no labels"


def test_a_fault_in_the_reference_is_named_as_its_own(sample):
    before = sample(1)
    with pytest.raises(InputError, match=r"In the reference.*no column 's'"):
        evaluate(sample(2), {"y": before["y"], "other": before["s"]})
    with pytest.raises(InputError, match=r"In the reference.*missing"):
        evaluate(sample(2), before | {"y": np.where(before["c"] == 0, np.nan, before["y"])})


def test_the_reference_needs_no_column_that_only_divides_the_rows(sample, tmp_path):
    now = pl.DataFrame(sample(2)).with_columns(
        t=pl.format("0{}/01/2025", pl.col("n")), g=pl.col("c") % 2
    )
    now.write_csv(tmp_path / "now.csv", separator="|")
    pl.DataFrame(sample(1)).write_parquet(tmp_path / "before.parquet")
    options = {"time": "t", "date_format": "%d/%m/%Y", "by": "g", "separator": "|"}
    evaluation = evaluate(tmp_path / "now.csv", tmp_path / "before.parquet", **options)
    assert evaluation.changes().equals(evaluate(sample(2), sample(1)).changes())
    with pytest.raises(InputError, match="not of a group"):
        evaluation.groups()["0"].changes()


def test_a_filter_applies_to_both(sample):
    found = compared(sample(2), sample(1), where="c < 20")[0]
    assert found["data"]["rows"] == (sample(1)["c"] < 20).sum()


@pytest.mark.parametrize("options", [{}, {"by": "n"}])
def test_the_same_rows_are_recognized(sample, options):
    rows = pl.DataFrame(sample(1))
    found, changes, codes = compared(rows, rows.reverse(), **options)
    assert (found["same_rows"], codes["same-rows"]) == (["s"], "note")
    assert {each["verdict"] for each in changes.values()} == {"equivalent"}


def test_a_reference_without_events_has_reasons(sample):
    evaluation = evaluate(sample(2), sample(1) | {"y": np.zeros(4000, int)}, recall_at_least=0.8)
    auc = evaluation.changes().row(0, named=True)
    assert (auc["verdict"], auc["before"]) == ("cannot_tell", None)
    assert "there are no events" in auc["reason"]
    assert "cannot be compared, as in the earlier sample" in " ".join(str(evaluation).split())


def test_a_copy_takes_the_reference_along(sample):
    evaluation = evaluate(sample(2), {"s": sample(1)["s"]})
    assert pickle.loads(pickle.dumps(evaluation)).changes().equals(evaluation.changes())
