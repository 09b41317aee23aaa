import numpy as np
import polars as pl
import pytest

from scorecheck import evaluate


@pytest.fixture
def weeks(sample, tmp_path):
    """The comparison of a sound week with one in which the labels say nothing of the scores."""

    def result(week, rows, join, **options):
        rows = pl.DataFrame(rows).with_columns(id=np.arange(4000), other=np.arange(4000)[::-1])
        rows = rows.with_columns(week=pl.col("n"), day=pl.date(2025, 1, "n"))
        rows.drop("y").write_parquet(scores := tmp_path / f"scores{week}.parquet")
        rows["id", "other", "y"].write_parquet(tmp_path / join)
        asked = {"on": "id", "join": tmp_path / join} | options
        return evaluate("y", "s", data=scores, **asked).to_dict()

    def weeks(before, now, week=2):
        saved = result(1, sample(1), **{"join": "labels.parquet"} | before)
        broken = sample(week) | {"y": sample(3)["y"]}
        found = result(week, broken, previous=saved, **{"join": "labels.parquet"} | now)
        codes = {each["code"] for each in found["findings"]}
        named = [each["option"] for each in found["previous"]["unlike"]]
        return named, codes & {"worse-than-before", "not-comparable"}

    return weeks


@pytest.mark.parametrize(
    ("option", "before", "now"),
    [
        ("join", "labels.parquet", "audited.parquet"),
        ("join", "labels_v1.parquet", "labels_v2.parquet"),
        ("on", "id", "id=other"),
        ("where", "c < 20", "c < 30"),
        ("where", None, "c < 30"),
        ("count", None, "n"),
    ],
)
def test_other_rows_are_named_and_not_called_worse(weeks, option, before, now):
    assert weeks({option: before}, {option: now}) == ([option], {"not-comparable"})


@pytest.mark.parametrize(
    ("option", "before", "now"),
    [
        ("join", "labels_2025-01-06.parquet", "labels_2025-01-13.parquet"),
        ("join", "Labels week9 Jan.parquet", "Labels week10 February.parquet"),
        ("where", "day = '2025-01-01' AND c < 30", "day = '2025-01-02' AND c < 30"),
        ("where", "week = 1", "week = 2"),
        ("missing", "error", "drop"),
    ],
)
def test_the_next_weeks_rows_are_named_and_compared(weeks, option, before, now):
    assert weeks({option: before}, {option: now}) == ([option], {"worse-than-before"})


def test_other_labels_for_the_same_scores_are_not_the_next_weeks(weeks):
    found = weeks({"join": "labels1.parquet"}, {"join": "labels2.parquet"}, week=1)
    assert found == (["join"], {"not-comparable"})
