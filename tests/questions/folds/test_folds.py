"""Out-of-fold scores, against scikit-learn fold by fold and the corrected t-test by hand."""

import pickle

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, brier_score_loss, f1_score, roc_auc_score
from trees import differences

from scorecheck import InputError, evaluate
from scorecheck.engine import dataset

ROWS, FOLDS, REPEATS = 300, 4, 3


def stacked(seed=0, repeats=REPEATS):
    """Simulated. Each fold's model has noise of its own."""
    rng = np.random.default_rng(seed)
    y, signal = np.arange(ROWS) % 5 == 0, rng.normal(size=(2, ROWS))
    fixed = {"y": y, "w": rng.uniform(1, 3, ROWS), "g": np.arange(ROWS) % 2}
    fixed |= {"user": np.arange(ROWS) // 3, "n": rng.integers(1, 4, ROWS)}
    frames = []
    for repeat in range(repeats):
        odds = np.exp(signal + np.outer([1, 1.6], y) + rng.normal(size=(2, ROWS)) / 2 - 2)
        old, new = odds / (1 + odds)
        fold = rng.permutation(ROWS) % FOLDS
        frames.append(pl.DataFrame(fixed | {"old": old, "new": new, "k": fold, "r": repeat}))
    return pl.concat(frames)


def judge(data, scores=("old", "new"), **options):
    return evaluate("y", scores, data=data, **{"fold": "k", "repeat": "r"} | options)


def by_fold(data, function, score, weight=None):
    return np.array(
        [
            function(each["y"], each[score], sample_weight=weight and each[weight])
            for each in data.sort("r", "k").partition_by("r", "k")
        ]
    )


@pytest.mark.parametrize("option", [{}, {"weight": "w"}, {"count": "n"}, {"cluster": "user"}])
def test_ranking_is_the_mean_over_folds_whatever_their_scales(option):
    data, weight = stacked(), option.get("weight") or option.get("count")
    e = judge(data.with_columns(pl.col("new") * 10.0 ** pl.col("k")), **option)
    unscaled = judge(data, **option)
    for ours, theirs in ((e.auc, roc_auc_score), (e.average_precision, average_precision_score)):
        assert ours("new").value == pytest.approx(by_fold(data, theirs, "new", weight).mean())
        assert ours("new").low == pytest.approx(getattr(unscaled, ours.__name__)("new").low)
    assert e.gini("new").low == pytest.approx(2 * e.auc("new").low - 1)


def test_the_standard_error_is_that_of_a_mean_of_delong_estimates():
    data = stacked(repeats=1)
    errors = [evaluate(each["y"], each["new"]).auc().se for each in data.partition_by("k")]
    assert judge(data).auc("new").se == pytest.approx(np.linalg.norm(errors) / FOLDS, rel=0.08)


def f1(y, p, sample_weight):
    return f1_score(y, p >= 0.3)


@pytest.mark.parametrize("repeats", [1, REPEATS])
@pytest.mark.parametrize(
    ("measure", "function"), [("auc", roc_auc_score), ("brier", brier_score_loss), ("f1", f1)]
)
def test_a_comparison_is_the_corrected_t_test_or_wider(measure, function, repeats):
    equal = 0
    for seed in range(4):
        data = stacked(seed, repeats)
        gaps = by_fold(data, function, "new") - by_fold(data, function, "old")
        se = np.sqrt((1 / len(gaps) + 1 / (FOLDS - 1)) * gaps.var(ddof=1))
        student = stats.t(len(gaps) - 1, gaps.mean(), se)
        threshold = 0.3 if measure == "f1" else None
        found = judge(data).compare("new", "old", measure=measure, threshold=threshold)
        assert found.difference.value == pytest.approx(gaps.mean())
        assert found.difference.low <= student.ppf(0.025) + 1e-12
        assert found.difference.high >= student.ppf(0.975) - 1e-12
        equal += found.p_value == pytest.approx(2 * min(student.cdf(0), student.sf(0)))
    assert equal >= 2


def test_folds_that_agree_only_because_they_share_clusters_prove_little():
    rows = stacked(repeats=1).head(60).with_row_index("id")
    copies = pl.concat([rows.with_columns(k=pl.lit(fold)) for fold in range(FOLDS)])
    found = judge(copies, cluster="id").compare("new", "old").difference
    alone = evaluate("y", ["old", "new"], data=rows).compare("new", "old").difference
    assert (found.value, found.se) == pytest.approx((alone.value, alone.se), rel=0.05)


def test_copies_of_a_repeat_are_no_more_rows_in_any_figure():
    once = stacked(repeats=1).with_columns(
        pl.when(pl.col("user") > 1).then("old"),
        w=pl.col("w") * (pl.col("user") != 5),
        day=pl.date(2025, 1 + pl.col("user") % 2, 1),
    )
    copies = pl.concat([once.with_columns(r=pl.lit(each)) for each in (10, 9, 11)])
    options = {"weight": "w", "missing": "drop", "cost_fp": 1, "cost_fn": 9, "top": 30}
    options |= {"by": "g", "time": "day", "every": "month", "prevalence": 0.05}
    found, wanted = judge(copies, **options).to_dict(), judge(once, **options).to_dict()
    assert (found["data"]["rows"], found["data"]["dropped"]) == (ROWS - 9, 6)
    of_repeats = ["comparisons", "folds", "fingerprint", "answers"]
    assert differences(found, wanted, ignore=of_repeats) == []
    # No number of repeats takes away the overlap, or goes below what the rows allow.
    plain = evaluate("y", ["old", "new"], data=once, **options).compare("new", "old")
    assert found["comparisons"][0]["difference"]["se"] > 0.9 * plain.difference.se


def test_the_table_the_groups_and_the_words():
    data = stacked()
    e = judge(data, by="g")
    folds = e.to_dict()["folds"]
    assert (folds["count"], folds["repeats"]) == (FOLDS, REPEATS)
    table = pl.DataFrame(folds["table"]).filter(score="new")
    assert table["auc"].to_numpy() == pytest.approx(by_fold(data, roc_auc_score, "new"))
    assert table["rows"].sum() == len(data)
    expected = by_fold(data.filter(g=1), roc_auc_score, "new").mean()
    assert e.groups()["1"].auc("new").value == pytest.approx(expected)
    text = " ".join(str(e).split())
    assert "for the models as they were fitted" in text
    assert "of the ways of fitting them" in text
    assert not [each for each in e.findings if "fold" in each.code or "repeat" in each.code]


def message(e, code):
    (found,) = [each.message for each in e.findings if each.code == code]
    return found


def test_a_fold_without_events_is_named_and_left_out():
    data = stacked(repeats=1).filter(~pl.col("y") | (pl.col("k") != 2))
    e = judge(data, repeat=None)
    wanted = by_fold(data.filter(pl.col("k") != 2), average_precision_score, "new")
    assert e.average_precision("new").value == pytest.approx(wanted.mean())
    assert "no events in fold 2," in message(e, "one-class-fold")
    assert [e["auc"] for e in e.to_dict()["folds"]["table"] if e["fold"] == "2"] == [None, None]


def test_folds_of_one_row_give_no_ranking_and_say_why():
    e = evaluate([1, 0, 1, 0], {"a": [4, 3, 2, 1], "b": [4, 1, 3, 2]}, fold=range(4))
    assert "no fold can be judged" in e.auc("a").reason
    assert e.compare("a", "b").verdict == "cannot_tell"
    assert "No fold can be judged" in " ".join(str(e).split())


def test_findings_of_scales_and_of_unequal_repeats():
    data = stacked().with_columns(pl.col("new") * 30.0 ** pl.col("k"))
    e = judge(data.filter((pl.col("r") != 1) | (pl.col("k") != 0)))
    assert "new (AUC" in message(e, "fold-scales-differ")
    assert "Repeat 1 holds 225 rows" in message(e, "repeats-differ")


def test_a_queue_allows_for_the_overlap():
    data = stacked(repeats=1)
    found, plain = (
        judge(data, fold=fold, repeat=None, top=60).compare_at_budget("new", "old").difference
        for fold in ("k", None)
    )
    assert found.value == plain.value
    assert found.se**2 - 1 == pytest.approx((plain.se**2 - 1) * (1 + FOLDS / (FOLDS - 1)))


def test_equivalence_takes_enough_events():
    rng = np.random.default_rng(0)
    for rows, verdict in ((100, "cannot_tell"), (20_000, "equivalent")):
        y = np.arange(rows) % 10 == 0
        old = rng.normal(size=rows) + 3 * y
        scores = {"old": old, "new": old + rng.normal(size=rows) / 50}
        found = evaluate(y, scores, fold=np.arange(rows) // 10 % 5).compare("new", "old")
        assert found.verdict == verdict


def test_a_shuffled_file_a_copy_and_gathered_clusters_give_the_same(tmp_path, monkeypatch):
    data = stacked().with_columns(r="run " + pl.col("r").cast(pl.String))
    data.sample(fraction=1, shuffle=True, seed=0).write_csv(path := tmp_path / "a.csv")
    wanted = (e := judge(data, cluster="user")).to_dict()
    assert differences(judge(path, cluster="user", batch_rows=400).to_dict(), wanted) == []
    assert pickle.loads(pickle.dumps(e)).auc("new") == e.auc("new")
    monkeypatch.setattr(dataset, "MOST_LISTED", 20)
    gathered = judge(data, cluster="user").compare("new", "old").difference
    assert gathered.se == pytest.approx(e.compare("new", "old").difference.se)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fold": None}, "needs --fold"),
        ({"fold": "r"}, "another column"),
        ({"by": "r"}, "no groups"),
        ({"method": "bootstrap"}, "leave the method out"),
        ({"where": "k = 1"}, "one fold"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        judge(stacked(), **options)
