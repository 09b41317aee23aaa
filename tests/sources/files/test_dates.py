"""One spelling of a date gives the same time, or the same advice, from every kind of source."""

import re
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scorecheck import InputError, evaluate
from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources import open_source

TIME = Field("t", "time")
LATE = datetime(2025, 1, 31, 23, 30)  # as written, or in UTC
EPOCH = 1738366200
NEW_YORK = {"time_zone": "America/New_York"}


def written(method):
    def write(values, path):
        getattr(pl.DataFrame({"n": 1, "t": values}), method)(path)
        return path

    return write


SOURCES = {
    "csv": written("write_csv"),
    "json lines": written("write_ndjson"),
    "parquet": written("write_parquet"),
    "list": lambda values, _: {"t": values},
    "pandas": lambda values, _: pd.DataFrame({"t": values}),
    "polars": lambda values, _: pl.DataFrame({"t": values}),
    "lazy": lambda values, _: pl.LazyFrame({"t": values}),
}


def times(data, **options):
    def of(batch):
        column = batch.columns[TIME]
        absent = False if column.missing is None else column.missing
        return np.where(absent, np.datetime64("NaT"), column.values).tolist()

    source = open_source(data, [TIME], Options(time="t", **options))
    return source.fold(of, lambda parts: [each for part in parts for each in part])


@pytest.fixture(params=SOURCES)
def read_one(request, tmp_path):
    """Read a value beside a gap, which turns pandas' integers into floats."""

    def read(value, **options):
        found, gap = times(SOURCES[request.param]([value, None], tmp_path / "data"), **options)
        assert gap is None
        return found

    return read


READ = [
    (20250131, datetime(2025, 1, 31)),
    (20250131.0, datetime(2025, 1, 31)),
    (Decimal(20250131), datetime(2025, 1, 31)),
    ("2025-W01", datetime(2024, 12, 30)),
    ("2020W53", datetime(2020, 12, 28)),
    ("2025-W05-5", datetime(2025, 1, 31)),
    ("2025Q2", datetime(2025, 4, 1)),
    ("2025-Q4", datetime(2025, 10, 1)),
    ("Q3 2025", datetime(2025, 7, 1)),
    ("2025-01-27/2025-02-02", datetime(2025, 1, 27)),
    ("2025-01-31 23:30:00,250", LATE + timedelta(milliseconds=250)),
    ("31/Jan/2025:18:30:00 -0500", LATE),
    ("2025-01-31 18:30:00 -0500 EST", LATE),
    ("2025-02-01 01:30 UTC+02:00", LATE),
    ("2025-02-01T00:30+01:00[Europe/Paris]", LATE),
    ("2025-01-31 18:30:00 America/New_York", LATE),
    ("2025-01-31 06:30 PM America/New_York", LATE),
]
OFFERED = [
    (EPOCH, "%s", LATE),
    (EPOCH + 0.25, "%s", LATE + timedelta(milliseconds=250)),
    (EPOCH * 10**3, "%s", LATE),
    (EPOCH * 10**6, "%s", LATE),
    (EPOCH * 10**9, "%s", LATE),
    (202502, "%Y%m", datetime(2025, 2, 1)),
    (2025, "%Y", datetime(2025, 1, 1)),
    (2025013123, "%Y%m%d%H", datetime(2025, 1, 31, 23)),
    (20250131233000, "%Y%m%d%H%M%S", LATE),
    ("2025q2", "%Yq%q", datetime(2025, 4, 1)),
    ("2025m2", "%Ym%m", datetime(2025, 2, 1)),
    ("20250131T233000Z", "%Y%m%dT%H%M%S%Z", LATE),
    ("Fri Jan 31 23:30:00 UTC 2025", "%a %b %d %H:%M:%S %Z %Y", LATE),
    ("01/02/2025", "%d/%m/%Y", datetime(2025, 2, 1)),
]


def test_what_is_read_unaided(read_one):
    assert [(value, read_one(value)) for value, _ in READ] == READ


def test_a_refusal_gives_the_format_that_reads_it(read_one):
    for value, form, expected in OFFERED:
        with pytest.raises(InputError, match=re.escape(f"--date-format '{form}'")):
            read_one(value)
        assert read_one(value, date_format=form) == expected


def test_what_a_format_would_misread_is_refused(read_one):
    for value, form in [
        (5 * 10**10, "%s"),  # as seconds the year 3554, and as thousandths 1971
        (1112025, "%d%m%Y"),  # without its zero
        ("2025Q5", "%YQ%q"),
        ("2025-W53", "%G-W%V"),
        ("2025-01-31 10:00", "%Y-%M-%d %H:%M"),
        ("2025-03-09 02:30 America/New_York", None),  # the clocks skipped it
        ("2025-01-31 10:00 Mars/Olympus", None),
        (2025111, "%Y%m%d"),
        (2025.5, None),
    ]:
        with pytest.raises(InputError, match="--date-format"):
            read_one(value, date_format=form)


@pytest.mark.parametrize("form", [None, "%Y-%m-%d %H:%M:%S %Z"])
def test_an_abbreviation_is_read_only_in_its_own_zone(form, read_one):
    text = "2025-01-31 23:30:00 EST"
    assert read_one(text, date_format=form, **NEW_YORK) == LATE
    assert read_one("2025-11-02 01:30:00 EST", date_format=form, **NEW_YORK).hour == 1
    for zone in ({}, {"time_zone": "Europe/London"}):
        with pytest.raises(InputError, match=r"zone EST.*--time-zone"):
            read_one(text, date_format=form, **zone)


def test_a_time_zone_gives_local_time(read_one):
    local = LATE - timedelta(hours=5)
    assert read_one("2025-01-31T23:30:00Z", **NEW_YORK) == local
    assert read_one("2025-01-31T23:30Z", date_format="%Y-%m-%dT%H:%MZ", **NEW_YORK) == local
    assert read_one("2025-07-01T05:30+02:00", **NEW_YORK) == datetime(2025, 6, 30, 23, 30)
    assert read_one(EPOCH, date_format="%s", **NEW_YORK) == local
    assert read_one(LATE.replace(tzinfo=UTC), **NEW_YORK) == local


def test_among_times_with_a_zone_one_without_stands_as_written(save, block_bytes):
    block_bytes(20)
    path = save("n,t\n" + "1,2025-01-31\n" * 5 + "1,2025-01-31 23:30Z\n")
    assert times(path, **NEW_YORK)[-2:] == [datetime(2025, 1, 31), datetime(2025, 1, 31, 18, 30)]


def test_the_description_says_that_a_period_stands_for_a_day(read, save):
    described = read(save("n,t\n1,2025Q1\n"), {"t": "time"})["description"]
    assert described == "data.csv (each period as its first day)"


def test_a_period_is_not_judged_by_a_shorter_one(read_one):
    for value, span, shorter in [
        ("2025-W05", "week", "day"),
        ("2025-01", "month", "week"),
        ("2025Q1", "quarter", "month"),
    ]:
        assert read_one(value, every=span) == read_one(value, every="year") == read_one(value)
        with pytest.raises(InputError, match=f"whole {span}s.*--every {span}"):
            read_one(value, every=shorter)
    assert read_one("2025-W05-5", every="day") == datetime(2025, 1, 31)


def test_a_column_at_a_fixed_offset(tmp_path):
    moment = LATE.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=5, minutes=30)))
    table = pa.table({"y": [1, 0], "s": [2, 1], "t": pa.array([moment] * 2)})
    pq.write_table(table, path := tmp_path / "a.parquet")
    assert evaluate("y", "s", data=path).auc().value == 1
    for data in (path, table, table.to_pandas(), {"t": [moment] * 2}):
        assert times(data) == [LATE] * 2
        assert times(data, time_zone="Asia/Kolkata")[0] == datetime(2025, 2, 1, 5)


@pytest.mark.parametrize("frequency", ["D", "W", "M", "Q", "Y"])
def test_a_pandas_period_is_its_first_day(frequency, tmp_path):
    frame = pd.DataFrame({"t": pd.PeriodIndex(["2025-08-14", None], freq=frequency)})
    expected = [frame["t"][0].start_time, None]
    assert times(frame) == times(frame, every="year") == expected
    if frequency != "D":
        with pytest.raises(InputError, match="do not tell a row's day"):
            times(frame, every="day")
    frame.to_parquet(path := tmp_path / "a.parquet")
    if pl.read_parquet_schema(path)["t"] != pl.Int64:  # older Polars hides what the numbers count
        assert times(path) == expected


def test_floats_that_have_lost_a_part_of_the_date_are_refused():
    with pytest.raises(InputError, match="rounds"):
        times({"t": np.array([20250131], np.float32)})
    with pytest.raises(InputError, match=r"'2025\.1'"):
        times({"t": [2025.10]}, date_format="%Y.%m")


def test_periods_and_the_split_are_local():
    stamps = [datetime(2025, 2, 1, hour, tzinfo=UTC) for hour in (1, 2, 9, 10)]
    options = {"time": stamps, "every": "month", "split": "2025-02-01T05:00Z", **NEW_YORK}
    found = evaluate([1, 0, 1, 0], [0.9, 0.2, 0.8, 0.1], **options).to_dict()
    assert list(found["periods"]) == ["2025-01", "2025-02"]
    assert (found["split"]["date"], found["options"]["time_zone"]) == (
        "2025-02-01",
        "America/New_York",
    )


@pytest.mark.parametrize("name", ["Berlin", "europe/berlin", "../Berlin", 1])
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(InputError, match=r"--time-zone.*Europe/Berlin"):
        Options(time="t", time_zone=name)
