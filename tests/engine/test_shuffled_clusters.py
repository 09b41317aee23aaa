"""Past a number of clusters, rows are gathered and only the largest clusters stay listed."""

import errno
import gc
import os
import pickle
import tempfile
from contextlib import nullcontext

import numpy as np
import polars as pl
import pytest
from design.test_invariances import compare, draw, report
from trees import differences

from scorecheck import InputError, evaluate
from scorecheck.design import clustered
from scorecheck.design.folds import FOLDS, HashedFolds
from scorecheck.engine import buckets, dataset
from scorecheck.kernels.switch import forced
from scorecheck.reduce import rows as batches
from scorecheck.reduce.scan import Scan
from scorecheck.reduce.tally import CountCells

REVIEW = {"by": "g", "time": "day", "every": "month", "cost_fp": 1, "cost_fn": 20, "top": 300}


def customers(rows=12_000, clusters=3000, giant=0.0, seed=0):
    """Risk and the model's error are shared within a customer. A share of rows goes to one."""
    rng = np.random.default_rng(seed)
    cluster = np.where(rng.random(rows) < giant, 0, rng.integers(clusters, size=rows))
    risk = rng.normal(-3.2, 1, rows) + rng.normal(size=clusters)[cluster]
    error = 0.5 * rng.normal(size=clusters)[cluster]
    return pl.DataFrame(
        {
            "y": rng.random(rows) < 1 / (1 + np.exp(-risk)),
            "a": 1 / (1 + np.exp(-risk - error)),
            "c": cluster * 7919 - 5,
            "g": rng.choice(["east", "west"], rows),
            "w": rng.choice([0.5, 1.0, 4.0], rows),
            "day": np.datetime64("2025-01-01") + rng.integers(59, size=rows),
        }
    )


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(each, f"{path}/{key}")


@pytest.mark.parametrize("seed", range(3, 9))
def test_gathering_alone_changes_nothing(seed, listing, monkeypatch):
    """Buckets of 16 rows hold some clusters whole, and others in parts."""
    _, frame, options = draw(seed + 5000)
    options |= {"cluster": "c", "by": "g"} | ({"count": "n"} if seed % 2 else {})
    if "audit" in options:
        options.pop("prevalence", None)  # the two together are refused before any row is read
    wanted = report(frame, options)
    assert isinstance(wanted, dict)
    monkeypatch.setattr(dataset.Dataset, "shuffles", True)
    with forced(compiled=True) if seed % 3 == 0 else nullcontext():
        assert compare(report(frame, options, batch_rows=16), wanted) == []


@pytest.mark.parametrize(
    ("giant", "design"), [(0, {}), (0.3, {"weight": "w"}), (0.05, {"prevalence": 0.01})]
)
def test_errors_are_within_a_hundredth_of_those_from_the_whole_table(giant, design, listing):
    frame, asked = customers(giant=giant), {"cluster": "c", **REVIEW, **design}
    exact = dict(leaves(evaluate("y", "a", data=frame, **asked).to_dict()))
    listing(200)
    found = dict(leaves(evaluate("y", "a", data=frame, batch_rows=2000, **asked).to_dict()))
    kinds = {"value": 1e-9, "se": 0.01, "count": 0, "with_events": 0, "effective_with_events": 1e-9}
    checked = [(path, kinds[end]) for path in exact if (end := path.split("/")[-1]) in kinds]
    assert len(checked) > 800
    for path, tolerance in checked:
        if "/auc/" in path or "/brier/" in path or "/slope/" in path or "/cost/" in path:
            tolerance = 1e-9
        assert differences(found[path], exact[path], tolerance=tolerance, path=path) == []
    assert any(found[path] != exact[path] for path, _ in checked)


def test_the_error_of_a_mean_is_the_sandwich(listing):
    listing(200)
    frame = customers(giant=0.2)
    found = evaluate("y", "a", data=frame, cluster="c", batch_rows=1500).measure("brier")
    loss = (pl.col("a") - pl.col("y").cast(float)) ** 2
    gaps = frame.with_columns(gap=loss - loss.mean()).group_by("c").agg(pl.sum("gap"))["gap"]
    variance = (gaps**2).sum() * len(gaps) / (len(gaps) - 1)
    assert found.se == pytest.approx(variance**0.5 / len(frame), rel=1e-10)


def test_order_batches_threads_spilling_and_compiling_change_nothing(listing, monkeypatch):
    listing(200)
    monkeypatch.setattr(clustered, "_MOST_DEALT", 500)
    frame = customers(6000, 2000, giant=0.2)
    options = {"label": "y", "score": "a", "cluster": "c", "weight": "w", **REVIEW}
    wanted = report(frame, options | {"memory_limit": 0.003}, threads=1)
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1)
    with forced(compiled=True):
        found = report(shuffled, options, batch_rows=900, threads=2)
    assert differences(found, wanted, ignore=("source", "memory_limit")) == []


def test_a_reading_holds_no_more_for_more_clusters(listing, monkeypatch):
    listing(200)
    monkeypatch.setattr(clustered, "_MOST_DEALT", 500)
    merge, sizes = Scan.merge, []

    def measured(scan, parts):
        sizes.append(len(pickle.dumps(merged := merge(scan, parts))))
        return merged

    monkeypatch.setattr(Scan, "merge", measured)
    largest = []
    for clusters in (10_000, 100_000):
        frame = customers(2 * clusters, clusters).with_columns(pl.col("a").round(1).clip(0.01, 0.2))
        sizes.clear()
        evaluate("y", "a", data=frame, cluster="c", by="g", batch_rows=10_000).to_dict()
        largest.append(max(sizes[1:]))
    assert largest[1] < 1.5 * largest[0]


def test_the_influence_of_the_ici_keeps_no_rows(monkeypatch):
    merge, sizes = Scan.merge, []

    def measured(scan, parts):
        sizes.append(len(pickle.dumps(scan.jobs)))
        return merge(scan, parts)

    monkeypatch.setattr(Scan, "merge", measured)
    frame = customers(60_000, 100).with_columns(pl.col("a").round(2).clip(0.01, 0.5))
    assert evaluate("y", "a", data=frame, cluster="c", batch_rows=20_000).measure("ici").high > 0
    assert max(sizes) < 100_000


def test_few_derived_columns_are_kept_and_no_result_depends_on_which(listing, monkeypatch):
    listing(200)
    frame, options = customers(3000, 1000), {"label": "y", "score": "a", "cluster": "c", "by": "g"}
    wanted, kept, once = report(frame, options), [], batches.Rows.once

    def counted(self, key, compute):
        kept.append(len(self._memo))
        return once(self, key, compute)

    monkeypatch.setattr(batches.Rows, "once", counted)
    monkeypatch.setattr(batches, "_MOST_DERIVED", 2)
    assert differences(report(frame, options), wanted) == []
    assert max(kept) == 2


def test_hashed_folds_keep_clusters_whole_and_even():
    rows = type("Rows", (), {"cluster": np.arange(50_000).repeat(2)})
    first, second = (HashedFolds(seed).fold_of(rows) for seed in (0, 1))
    assert (first[::2] == first[1::2]).all()
    assert np.bincount(first) / len(first) == pytest.approx([1 / FOLDS] * FOLDS, abs=0.01)
    assert np.mean(first == second) == pytest.approx(1 / FOLDS, abs=0.01)


def test_an_infinite_loss_is_still_placed(listing):
    listing(200)
    frame = customers().with_row_index()
    wrong = frame.filter("y")["index"][[3, 40]].to_list()
    frame = frame.with_columns(a=pl.when(pl.col("index").is_in(wrong)).then(0).otherwise("a"))
    found = evaluate("y", "a", data=frame, cluster="c", batch_rows=2000).measure("log_loss")
    assert found.reason.endswith(f"the first at position {wrong[0]}")


@pytest.mark.parametrize("spoiled", [0.123, np.nan])
def test_rows_that_change_before_they_are_gathered_are_refused(spoiled, listing):
    listing(200)
    columns = {name: each.to_numpy().copy() for name, each in customers().to_dict().items()}
    evaluation = evaluate("y", "a", data=columns, cluster="c")
    columns["a"][17] = spoiled
    with pytest.raises(InputError, match="different rows"):
        evaluation.auc()


@pytest.fixture
def spilled(listing, monkeypatch, tmp_path):
    """An evaluation whose rows go to a file, and the files that were opened for them."""
    listing(200)
    opened, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **k: opened.append(make(**k)) or opened[-1]
    )
    return lambda: evaluate("y", "a", data=customers(), cluster="c", memory_limit=0.003), opened


def test_the_file_has_no_name_and_closes_with_the_evaluation(spilled, tmp_path):
    make, opened = spilled
    evaluation = make()
    evaluation.auc()
    assert [each.closed for each in opened] == [False]
    assert os.name == "nt" or list(tmp_path.iterdir()) == []
    del evaluation
    gc.collect()
    assert opened[0].closed


def test_a_full_disk_is_named_and_can_be_tried_again(spilled, monkeypatch):
    make, opened = spilled
    evaluation = make()

    def put(spill, *_):
        with spill._refusing_failure():
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(buckets._SpillFile, "put", put)
        with pytest.raises(InputError, match=r"No space left on device\. Set TMPDIR"):
            evaluation.auc()
    assert opened[0].closed
    assert evaluation.auc().value == make().auc().value


@pytest.mark.parametrize("design", [{}, {"weight": "w"}])
def test_tallies_of_one_score_are_the_same_from_one_pass(design, monkeypatch):
    options = {"label": "y", "score": "a", "threshold": [0.05, 0.2], "by": "g", **design}
    wanted = report(frame := customers(3000), options)
    monkeypatch.setattr(dataset, "FEWEST_TO_JOIN", 0)
    joins, join = [], CountCells.joined
    monkeypatch.setattr(CountCells, "joined", lambda *given: joins.append(1) or join(*given))
    with forced(compiled=not design):
        assert compare(report(frame, options), wanted) == []
    assert joins
