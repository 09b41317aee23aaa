"""The worst misses and false alarms."""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from scorecheck import InputError, evaluate, evaluate_classes

rng = np.random.default_rng(0)
ROWS = pl.DataFrame(
    {
        "y": rng.random(2000) < 0.2,
        "p": rng.random(2000).round(2),
        "key": 2**62 + rng.permutation(2000),
        "card": [f"card {each}" for each in rng.integers(500, size=2000)],
        "days": rng.integers(1, 20, 2000),
    }
)


def errors(data=ROWS, rows=25, **options):
    return evaluate("y", "p", data=data, **{"id": "key", "threshold": 0.5} | options).errors(
        rows=rows
    )


def by_sorting(rows, key="key"):
    rows = rows.with_columns(pl.col(key).cast(pl.String))
    misses = rows.filter("y", pl.col("p") < 0.5).sort("p", key)
    alarms = rows.filter(~pl.col("y"), pl.col("p") >= 0.5).sort(-pl.col("p"), key)
    return pl.concat([misses[:25], alarms[:25]]).select(key, "p").rows()


@pytest.mark.parametrize("source", ["frame", "reversed", "csv", "parquet"])
def test_they_are_those_of_a_full_sort_with_exact_ids(source, tmp_path):
    data = {"frame": ROWS, "reversed": ROWS.reverse()}.get(source, tmp_path / f"a.{source}")
    if isinstance(data, Path):
        getattr(ROWS, f"write_{source}")(data)
    found = errors(data, batch_rows=300)
    assert found.select("id", "scored").rows() == by_sorting(ROWS)
    assert found.select("kind", "rank").rows() == [
        (kind, rank) for kind in ("miss", "false_alarm") for rank in range(1, 26)
    ]


def test_a_lower_score_can_mean_an_event():
    points = ROWS.with_columns(p=(100 - 100 * pl.col("p")).round().cast(pl.UInt8))
    found = errors(points, lower_is_positive=True, threshold=50)
    assert found.select("id", "scored").rows() == [
        (key, round(100 - 100 * p)) for key, p in by_sorting(ROWS)
    ]


def test_a_queue_of_each_day_decides_what_is_flagged():
    days = [date(2025, 1, 1)] * 2 + [date(2025, 1, 2)] * 2
    review = evaluate(
        [0, 1, 0, 1],
        [0.9, 0.8, 0.2, 0.3],
        id=[1, 2, 3, None],
        time=days,
        top=1,
        per="day",
        value=[5] * 4,
    )
    assert review.errors().select("kind", "id", "value").rows() == [
        ("miss", "2", 5),
        ("false_alarm", "1", 5),
    ]


def test_rows_without_a_known_outcome_are_no_false_alarms():
    known = pl.col("y") | (pl.col("days") >= 10)
    unverified = ROWS.with_columns(y=pl.when(known).then("y"))
    wanted = by_sorting(ROWS.filter(known))
    assert errors(unverified, unlabeled="negative").select("id", "scored").rows() == wanted
    by_then = ROWS.filter(known).with_columns(y=pl.col("y") & (pl.col("days") <= 10))
    assert errors(follow_up="days", horizon=10).select("id", "scored").rows() == by_sorting(by_then)


def test_cases_are_named_by_their_ids():
    cases = ROWS.group_by("card").agg(pl.col("y").any(), pl.col("p").max())
    found = errors(case="card", id="card", rows=1000)
    wrong = cases.filter(pl.col("y") != (pl.col("p") >= 0.5))
    assert sorted(found.select("id", "scored").rows()) == sorted(wrong.select("card", "p").rows())
    with pytest.raises(InputError, match="only 'card' can name"):
        errors(case="card")


def test_many_clusters_and_repeats_change_nothing(monkeypatch):
    monkeypatch.setattr("scorecheck.engine.dataset.MOST_LISTED", 100)
    stacked = pl.concat([ROWS.with_columns(run=each) for each in (1, 2)])
    assert errors(stacked, cluster="card", fold="days", repeat="run").equals(errors())


@pytest.mark.usefixtures("charts_as_words")
def test_the_ids_go_to_their_file_and_nowhere_else(run):
    ids = ["007", "=cmd()", "-5", None, "secret-id"]
    pl.DataFrame({"y": [1, 1, 0, 0, 0], "p": [0.1, 0.2, 0.9, 0.8, 0.7], "k": ids}).write_csv(
        "a.csv"
    )
    base = ("report", "a.csv", "--label=y", "--score=p", "--threshold=0.5", "--id=k")
    status, out, _ = run(*base, "--errors=e.csv", "--html=r.html", "--json=r.json")
    assert status == 0
    assert pl.read_csv("e.csv", infer_schema=False)["id"].to_list() == ["007", "'=cmd()", *ids[2:]]
    assert "secret-id" not in out + Path("r.html").read_text() + Path("r.json").read_text()
    run(*base, "--errors=e.parquet")
    assert pl.read_parquet("e.parquet")["id"].to_list() == ids
    for flags, words in (
        ((), "needs --errors FILE"),
        (("--errors=a.csv",), "is an input"),
        (("--errors=e.doc",), "end its name"),
        (("--errors=e.csv", "--json=e.csv"), "same file"),
    ):
        status, _, err = run(*base, *flags)
        assert (status, words in err) == (2, True)


def test_no_errors_is_an_empty_table_and_no_id_a_refusal():
    assert evaluate([1, 0], [0.9, 0.1], id=["a", "b"]).errors().shape == (0, 5)
    with pytest.raises(InputError, match="needs --id"):
        evaluate([1, 0], [0.9, 0.1]).errors()


def test_each_class_has_its_own():
    scores = {"a": [0.9, 0.1, 0.2], "b": [0.7, 0.2, 0.8]}
    classes = evaluate_classes(list("aab"), scores, id=[1, 2, 3], threshold=0.5)
    assert classes.errors().select("class", "kind", "id").rows() == [
        ("a", "miss", "2"),
        ("b", "false_alarm", "1"),
    ]
