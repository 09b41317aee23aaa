"""The whole report is the same from every source and at every batch size."""

import gzip
from functools import cache

import numpy as np
import polars as pl
import pytest
from openpyxl import Workbook
from trees import SOURCE, differences

from scorecheck import evaluate
from scorecheck.simulation import surveillance

SCORES = ("champion", "challenger")
DESIGN = {"weight": "weight", "count": "count", "cluster": "trader"}
REPORTS = {
    "plain": ("abuse", {"threshold": 0.2}),
    "decisions": (
        "abuse",
        DESIGN
        | {"by": "desk", "value": "amount", "time": "date", "top": 30, "per": "month"}
        | {"cost_fp": 1, "cost_fn": 9, "binning": "equal-count", "method": "bootstrap"}
        | {"resamples": 100},
    ),
    "records": (
        "recorded",
        {"unlabeled": "negative", "audit": "audited", "cluster": "trader", "time": "date"}
        | {"every": "month", "split": "2025-02-01", "as_of": "2025-04-05", "label_delay": 20}
        | {"top": 20, "current": ["audited", "amount > 1000 AND date < '2025-03-01'"]},
    ),
}


@cache
def trades():
    rng = np.random.default_rng(0)
    frame = surveillance(
        150, months=3, traders=12, event_rate=0.2, investigations=20, audit_rate=0.2
    )
    return frame.with_columns(
        pl.col("champion").round(2).clip(0.01, 0.99),
        desk=pl.col("desk").str.contains("r").cast(pl.String),
        weight=rng.choice([1.0, 2.5], len(frame)),
        count=rng.integers(0, 4, len(frame)),
    )


def written(name, write):
    def source(frame, folder):
        write(frame, folder / name)
        return folder / name

    return source


def write_workbook(frame, path):
    book = Workbook()
    for row in (frame.columns, *frame.rows()):
        book.active.append(row)
    book.save(path)


def write_parts(frame, folder):
    folder.mkdir()
    for number, part in enumerate(frame.iter_slices(40)):
        part.write_parquet(folder / f"{number}.parquet")


SOURCES = {
    "lists": lambda frame, _: frame.to_dict(as_series=False),
    "numpy": lambda frame, _: {each.name: each.to_numpy() for each in frame},
    "pandas": lambda frame, _: frame.to_pandas(),
    "pandas on arrow": lambda frame, _: frame.to_pandas(use_pyarrow_extension_array=True),
    "polars": lambda frame, _: frame,
    "shuffled": lambda frame, _: frame.sample(fraction=1, shuffle=True, seed=0),
    "lazy": lambda frame, _: frame.lazy(),
    "arrow": lambda frame, _: frame.to_arrow(),
    "csv": written("a.csv", pl.DataFrame.write_csv),
    "tsv.gz": written(
        "a.tsv.gz",
        lambda frame, path: path.write_bytes(
            gzip.compress(frame.write_csv(separator="\t").encode())
        ),
    ),
    "parquet": written("a.parquet", pl.DataFrame.write_parquet),
    "parquet folder": written("parts", write_parts),
    "ipc": written("a.arrow", pl.DataFrame.write_ipc),
    "json lines": written("a.jsonl", pl.DataFrame.write_ndjson),
    "xlsx": written("a.xlsx", write_workbook),
}
CASES = [(name, 37) for name in SOURCES] + [(name, 1) for name in ("polars", "csv", "parquet")]


def report(kind, scores, data, **reading):
    label, options = REPORTS[kind]
    return evaluate(label, list(scores), data=data, **options, **reading).to_dict()


@cache
def in_one_batch(kind, scores, step):
    return report(kind, scores, trades()[::step])


@pytest.mark.parametrize(("source", "batch_rows"), CASES)
@pytest.mark.parametrize("kind", REPORTS)
def test_the_whole_report(kind, source, batch_rows, tmp_path):
    step = 2 if batch_rows == 1 else 1  # 75 batches are still merged in three tiers
    # A second score doubles the work. Every source reads it once, and every report merges it.
    scores = SCORES if kind == "plain" or source in ("polars", "shuffled") else SCORES[:1]
    found = report(kind, scores, SOURCES[source](trades()[::step], tmp_path), batch_rows=batch_rows)
    assert differences(found, in_one_batch(kind, scores, step), ignore=SOURCE) == []


def test_data_that_changes_between_readings_is_refused():
    scores = np.linspace(0, 1, 10)
    evaluation = evaluate([0, 1] * 5, scores)
    scores[3] = 0.99
    with pytest.raises(ValueError, match="different rows"):
        evaluation.auc()
