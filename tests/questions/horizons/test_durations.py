"""A follow-up that is stored as a duration, and a horizon that names its unit."""

from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import scorecheck
from scorecheck import InputError


@pytest.fixture
def timed(cohort):
    """Each month of the cohort as a week."""
    frame = cohort(200).select("status", "new", "months")
    return frame.with_columns(pl.duration(weeks=pl.col("months").cast(int)).alias("months"))


def _file(frame):
    frame.write_parquet("timed.parquet")
    return "timed.parquet"


def _intervals(frame):
    import duckdb

    return duckdb.from_arrow(frame.to_arrow())


FORMS = {
    "polars": lambda frame: frame,
    "lazy, in nanoseconds": lambda frame: frame.lazy().cast({"months": pl.Duration("ns")}),
    "pandas": lambda frame: frame.to_pandas(),
    "pandas on arrow": lambda frame: frame.to_arrow().to_pandas(types_mapper=pd.ArrowDtype),
    "arrow": lambda frame: frame.to_arrow(),
    "arrow in seconds": lambda e: e.to_dict() | {"months": pa.array(e["months"], pa.duration("s"))},
    "numpy in days": lambda e: e.to_dict() | {"months": e["months"].to_numpy().astype("m8[D]")},
    "lists": lambda frame: frame.to_dict(as_series=False),
    "parquet": _file,
    "duckdb": _intervals,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_durations_from_every_kind_of_table(cohort, judge, timed, form, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert judge(form(timed), horizon="84d").auc() == judge(cohort(200)).auc()


@pytest.mark.parametrize(
    ("horizon", "shown"),
    [
        ("12w", "12 weeks"),
        ("2016 Hours", "2016 hours"),
        (timedelta(weeks=12), "84 days"),
        (pd.Timedelta(days=84), "84 days"),
        (np.timedelta64(12, "W"), "12 weeks"),
        (np.timedelta64(84, "D").astype("m8[ns]"), "84 days"),
    ],
)
def test_ways_to_name_the_unit(cohort, judge, timed, horizon, shown):
    found = scorecheck.evaluate(
        timed["status"], timed["new"], follow_up=timed["months"], horizon=horizon, competing=2
    )
    assert found.brier() == judge(cohort(200)).brier()
    assert found._view.options.horizon == shown


def test_the_command_says_the_unit(timed, run):
    given = ["report", _file(timed), "--label", "status", "--score", "new", "--competing", "2"]
    status, out, err = run(*given, "--follow-up", "months", "--horizon", "12w", "--json", "a.json")
    assert (status, "by 12 weeks" in " ".join(out.split())) == (0, True), err


def test_no_unit_is_guessed(cohort, judge, timed):
    with pytest.raises(InputError, match=r"holds durations, so --horizon 12 .* needs a unit"):
        judge(timed)
    with pytest.raises(InputError, match="holds plain numbers, whose unit is not known"):
        judge(cohort(), horizon="12d")
    for unclear in ("12m", "1 year", "3 months", np.timedelta64(1, "Y")):
        with pytest.raises(InputError, match="Months and years have no one length"):
            judge(timed, horizon=unclear)


@pytest.mark.parametrize(
    ("value", "words"),
    [(None, "has 1 missing"), (timedelta(-1), "must be finite and not negative")],
)
def test_durations_that_are_refused(judge, timed, value, words):
    timed[3, "months"] = value
    for data in (timed, timed.to_pandas(), timed.to_dict(as_series=False)):
        with pytest.raises(InputError, match=words):
            judge(data, horizon="12w")
