from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import polars as pl
import pytest

from scorecheck import InputError, evaluate

TOKYO = {"time_zone": "Asia/Tokyo"}
NAIVE = pl.datetime_range(datetime(2025, 1, 1), datetime(2025, 1, 4, 23), "1h", eager=True)
ZONED = NAIVE.dt.replace_time_zone("Asia/Tokyo")
OFFSETS = ZONED.dt.to_string("%Y-%m-%dT%H:%M:%S%:z")
EVENT = np.arange(len(NAIVE)) % 4 == 0
ROWS = pl.DataFrame({"y": EVENT * 1, "s": EVENT * 0.5 + 0.1})
SCORES, LABELS = ROWS.select("s"), ROWS.select("y")
AT_AN_OFFSET = [each.replace(tzinfo=timezone(timedelta(hours=9))) for each in NAIVE]
FORMS = {
    "polars": lambda rows: rows.with_columns(t=ZONED),
    "text": lambda rows: rows.with_columns(t=OFFSETS),
    "pandas": lambda rows: rows.with_columns(t=ZONED).to_pandas(),
    "pandas at an offset": lambda rows: rows.to_pandas().assign(t=AT_AN_OFFSET),
    "python": lambda rows: rows.to_dict() | {"t": AT_AN_OFFSET},
}


@pytest.fixture(params=FORMS)
def zoned(request):
    return FORMS[request.param]


def joined(scores, labels, **options):
    found = evaluate("y", "s", data=scores, join=labels, on="t", unlabeled="drop", **options)
    return found.auc().value, found._whole.dataset.rows


def test_a_key_with_a_zone_meets_one_without_only_in_a_named_zone(zoned):
    scores, labels = zoned(SCORES), LABELS.with_columns(t=NAIVE)
    assert joined(scores, labels, **TOKYO) == (1, 96)
    with pytest.raises(InputError, match=r"zone in 't' of the input but none in.*--time-zone"):
        joined(scores, labels)


def test_keys_in_two_zones_match_as_moments(zoned):
    in_utc = ZONED.dt.convert_time_zone("UTC").dt.to_string("%Y-%m-%d %H:%MZ")
    for times in (OFFSETS, in_utc, ZONED.dt.convert_time_zone("America/Lima")):
        assert joined(zoned(SCORES), LABELS.with_columns(t=times)) == (1, 96)


def test_an_hour_that_the_clocks_repeat_is_not_guessed():
    twice = [datetime(2025, 10, 26, hour, 30, tzinfo=UTC) for hour in (0, 1, 5)]
    scores, berlin = {"t": twice, "s": [3, 2, 1]}, {"time_zone": "Europe/Berlin"}
    assert joined(scores, {"t": twice, "y": [1, 0, 0]}, **berlin) == (1, 3)
    with pytest.raises(InputError, match="showed that time twice"):
        joined(scores, {"t": ["2025-10-26 02:30", "2025-10-26 06:30"], "y": [1, 0]}, **berlin)


def rows_kept(data, where, **options):
    return evaluate("y", "s", data=data, where=where, **options)._whole.dataset.rows


def test_a_date_in_a_condition_needs_the_zone_unless_the_times_are_in_utc(zoned):
    assert rows_kept(zoned(ROWS), "t < '2025-01-02'", **TOKYO) == 24
    assert rows_kept(zoned(ROWS), "t < '2025-01-02'", time_zone="UTC") == 33
    assert rows_kept(zoned(ROWS), "t < '2025-01-02T00:00:00Z'") == 33
    for where in ("t < '2025-01-02'", "EXTRACT(hour FROM t) < 9"):
        with pytest.raises(InputError, match="zone in 't' but none in --where"):
            rows_kept(zoned(ROWS), where)


def test_a_condition_compares_no_time_with_a_zone_to_one_without():
    rows = ROWS.with_columns(t=ZONED.dt.convert_time_zone("UTC"), u=NAIVE)
    assert rows_kept(rows, "t < '2025-01-02'") == 33
    assert rows_kept(rows, "t = u", **TOKYO) == 96
    for where in ("t <= u", "u < '2025-01-02T00:00:00Z'"):
        with pytest.raises(InputError, match="but none in 'u'"):
            rows_kept(rows, where)
    with pytest.raises(InputError, match="clocks of Asia/Tokyo"):
        rows_kept(rows, "t >= '2025-02-01T05:00:00Z'", **TOKYO)


def test_the_reference_is_filtered_on_the_same_clocks():
    rows, asked = ROWS.with_columns(t=ZONED), {"where": "t < '2025-01-02'", **TOKYO}
    found = evaluate("y", "s", data=rows, reference=rows, **asked).to_dict()
    assert found["reference"]["data"]["rows"] == 24


@pytest.mark.parametrize(
    ("times", "options", "without"),
    [
        (ZONED, {"split": "2025-01-02"}, "--split"),
        (ZONED, {"as_of": "2025-02-01", "label_delay": 3}, "--as-of"),
        (NAIVE, {"split": "2025-01-02T00:00+09:00"}, "'t'"),
        (ZONED.dt.convert_time_zone("UTC"), {"as_of": "2025-02-01", "closed": "c"}, "'c'"),
    ],
)
def test_other_times_are_not_compared_across_an_unknown_zone(times, options, without):
    rows = ROWS.with_columns(t=times, c=NAIVE + timedelta(days=1))
    with pytest.raises(InputError, match=f"but none in {without}"):
        evaluate("y", "s", data=rows, time="t", **options)


@pytest.mark.parametrize("options", [{"split": "2025-01-02", **TOKYO}, {"split": AT_AN_OFFSET[24]}])
def test_a_split_falls_on_the_moment_that_was_meant(options):
    found = evaluate("y", "s", data=ROWS.with_columns(t=ZONED), time="t", **options)
    assert found.to_dict()["split"]["before"]["rows"] == 24


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_files_of_which_only_some_have_a_zone(suffix, tmp_path):
    for name, times in (("a", ZONED), ("b", NAIVE)):
        getattr(ROWS.with_columns(t=times), f"write_{suffix}")(tmp_path / f"{name}.{suffix}")
    files = str(tmp_path / f"*.{suffix}")
    for asked in ({"time": "t", "every": "day"}, {"where": "t < '2025-01-02'"}):
        with pytest.raises(InputError, match="Some times in 't' have a zone and others have none"):
            evaluate("y", "s", data=files, **asked)
    assert rows_kept(files, "t < '2025-01-02'", **TOKYO) == 48


@pytest.mark.parametrize("asked", [{"time": "t"}, {"where": "t < '2025-01-02'"}])
def test_a_zone_that_converts_nothing_is_refused(stored, asked):
    with pytest.raises(InputError, match=r"no zone, so --time-zone"):
        evaluate("y", "s", data=stored(ROWS.with_columns(t=NAIVE)), **asked, **TOKYO)
