import json
from datetime import date, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest

from scorecheck import InputError, evaluate
from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources import open_source

ROWS = pl.DataFrame(
    {
        "y": [1, 0, 1, 0, 1, 0],
        "s": [0, 1, 2, 3, 4, 5],
        "amount": [9.0, 10.0, 100.5, None, 2000.0, 30.0],
        "limit": [10, 9, 99, 5, 300, 200],
        "desk": ["rates", "fx", "rates", None, "it's", "fx"],
        "zip": ["007", "7", "02134", "10", "9", "007"],
        "day": [date(2025, month, 13 - month) for month in (1, 2, 7, 8, 11, 12)],
        "written": ["31/01/2025", "02/02/2025", "01/07/2025", None, "02/11/2024", "01/12/2025"],
        "open": [True, False, True, True, None, False],
    }
)
KEPT = {
    "amount > 10": [2, 4, 5],
    'amount > "limit"': [1, 2, 4],
    "amount IS NULL OR desk = 'it''s'": [3, 4],
    "desk <> 'rates'": [1, 4, 5],
    "zip = '007'": [0, 5],
    "zip LIKE '0%' AND s IN (0, 2, 3)": [0, 2],
    "day >= '2025-07-06'": [2, 3, 4, 5],
    "written BETWEEN '2025-02-01' AND '2025-07-01'": [1, 2],
    "EXTRACT(year FROM written) = 2024": [4],
    "(s > 1) = (y = 1) AND CASE WHEN s < 3 THEN s > 0 ELSE s >= 4 END -- <>": [1, 2, 4],
    "NOT open -- closed": [1, 5],
}


def kept(data, where, **options):
    field = Field("s", "number")
    source = open_source(data, [field], Options(where=where, batch_rows=2, **options))
    rows = source.fold(lambda batch: batch.columns[field].values.tolist(), lambda p: sum(p, []))  # noqa: RUF017
    return rows, source.filtered


def test_every_source_keeps_the_same_rows(stored):
    found = {where: kept(stored(ROWS), where) for where in KEPT}
    assert found == {where: (rows, 6 - len(rows)) for where, rows in KEPT.items()}


def test_what_is_left_out_need_not_be_readable_and_faults_keep_their_place(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("y;s;n\n1;pending;1,5\n1;0,9;2,5\n0;0,1;2,5\n0;oops;10\n")
    assert evaluate("y", "s", data=path, where="n BETWEEN 2 AND 3").auc().value == 1
    with pytest.raises(InputError, match="'oops' at line 5"):
        evaluate("y", "s", data=path, where="s <> 'pending'")
    with pytest.raises(InputError, match=r"reads 's' as numbers.*'pending' at line 2"):
        evaluate("y", "s", data=path, where="s > 0")
    with pytest.raises(InputError, match="position 3"):
        evaluate("y", "s", data=ROWS, where="s > 1", weight="amount")


@pytest.mark.parametrize("dtype", [pl.Int8, pl.UInt8, pl.UInt32, pl.UInt64])
def test_arithmetic_does_not_overflow_a_narrow_type(dtype):
    rows = pl.DataFrame({"s": [0, 1, 2], "age": pl.Series([2, 30, 100], dtype=dtype)})
    assert kept(rows, "age * 12 > 300")[0] == [1, 2]
    assert kept(rows, "age - 18 < 0 OR age IN (100)")[0] == [0, 2]


@pytest.mark.parametrize("name", ["^s$", "*"])
def test_a_name_is_never_a_pattern(stored, name):
    rows = stored(pl.DataFrame({"y": [1, 0, 1, 0], "s": [0, 9, 0, 9], name: [4, 3, 2, 1]}))
    found = evaluate("y", name, data=rows, where=f'"{name}" > 1')
    assert (found.auc().value, found.to_dict()["data"]["filtered"]) == (0.5, 1)


@pytest.mark.parametrize("city", ["Z\u00fcrich", "Zu\u0308rich"])
def test_text_is_the_same_however_its_accents_are_composed(city):
    rows = {"s": [0, 1, 2], "city": ["Z\u00fcrich", "Zu\u0308rich", "Zurich"]}
    assert kept(rows, f"city = '{city}'")[0] == [0, 1]


def test_padded_text_is_compared_without_its_spaces(stored):
    assert kept(stored(pl.DataFrame({"s": [0, 1], "c": ["fx  ", "rate"]})), "c <> 'fx'") == ([1], 1)


OPENED = datetime(2025, 1, 1)
WAITS = pl.DataFrame(
    {
        "s": range(6),
        "opened": OPENED,
        "closed": [OPENED + timedelta(days, hours=days % 24) for days in (1, 2, 10, 20, 40, 100)],
        "b": [True, False, None, True, False, None],
        "i": [1, 3, -7, 7, None, 10],
        "t": ["a", "B", "a.b", None, "10", "axb"],
    }
)


@pytest.mark.parametrize(
    "where",
    [
        "closed - opened > INTERVAL '30 days'",
        "(closed - opened) * 2 BETWEEN INTERVAL 9 DAY AND INTERVAL '100 days'",
        "closed > opened + INTERVAL '1 month'",
        "date_diff('day', opened, closed) > 30",
        "date_trunc('month', closed) = '2025-01-01'",
        "EXTRACT(hour FROM closed) * 60 > 500",
        "b IS NOT TRUE",
        "(i > 1) IS NOT FALSE",
        "i NOT IN (1, 3, NULL) OR i = 1",
        "i / 2 = 3.5 OR i % 2 = -1",
        "length(t) - 3 < 0",
        "CAST(i AS BIGINT) * 1000000000 > 0 /* max(i) */",
        "t LIKE 'a._'",
    ],
)
def test_it_keeps_the_rows_that_duckdb_keeps(where):
    with pytest.importorskip("duckdb").connect() as database:
        database.register("waits", WAITS.to_arrow())
        expected = database.sql(f"SELECT s FROM waits WHERE {where} ORDER BY s").fetchall()
    assert 0 < len(expected) < len(WAITS)
    assert kept(WAITS, where)[0] == [s for (s,) in expected]


def test_a_span_of_time_needs_its_unit(stored):
    assert kept(stored(WAITS), "closed - opened > INTERVAL '30 days'")[0] == [4, 5]
    with pytest.raises(InputError, match="closed - opened > INTERVAL '30 days'"):
        kept(stored(WAITS), "(closed - opened) > 30")


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("(closed - opened) / 86400 > 30", "needs its unit"),
        ("coalesce(closed, '2030-01-01') - opened > 30", "INTERVAL '30 days'"),
        ("closed - opened > '30 days'", "INTERVAL '30 days'"),
        ("closed > opened + 30", "INTERVAL '30 days'"),
        ("closed::date > 20250101", "Put a date in quotes"),
        ("closed < now()", "moves on"),
        ("row_number() < i", "beyond the row"),
        ("last_value(i) < i", "beyond the row"),
        ('i > "avg"(i)', "cannot use"),
        ("s > ANY(i)", "beyond the row"),
        ("round(i / 2) = 1", "ROUND"),
        ("log(2, i) > 1", "LOG2"),
        ("CAST(i / 2 AS INT) = 2", "FLOOR"),
        ("coalesce(i, '5') > '10'", "without quotes"),
        ("substr(t, -1) = 'b'", "RIGHT"),
    ],
)
def test_what_polars_would_answer_wrongly_is_refused(where, message):
    with pytest.raises(InputError, match=message):
        kept(WAITS, where)


@pytest.mark.parametrize("waits", [["9 days", "100 days"], ["P9D", "P100D"], ["9:30", "10:00"]])
def test_spans_are_not_put_in_order_as_text(waits):
    with pytest.raises(InputError, match="9 comes after 10"):
        kept({"s": [0, 1], "wait": waits}, f"wait > '{waits[0]}'")


def test_a_cast_does_not_overflow_and_a_code_stays_text():
    assert kept(WAITS, "CAST(i AS TINYINT) * 100 > 200")[0] == [1, 3, 5]
    for where in ("coalesce(zip, 'none') = '007'", "CAST(zip AS VARCHAR) || 'x' = '007x'"):
        assert kept(ROWS, where)[0] == [0, 5]


def test_nan_is_missing_and_dates_are_never_guessed():
    assert kept({"s": [0, 1], "x": pl.Series([float("nan"), 5.0])}, "x > 1") == ([1], 1)
    dates = {"s": [0, 1], "d": ["01/02/2025", "02/01/2025"]}
    with pytest.raises(InputError, match="--date-format"):
        kept(dates, "d >= '2025-02-01'")
    assert kept(dates, "d >= '2025-02-01'", date_format="%d/%m/%Y") == ([0], 1)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("amount >", "cannot use 'amount >'"),
        ("amount > 1 desk", "cannot use"),
        ("amount > 1; DROP TABLE x", "cannot use"),
        ("__import__('os').getcwd()", "cannot use"),
        ("desk = rates", "no column 'rates'.*single quotes"),
        ("amuont > 1", "Did you mean 'amount'"),
        ("amount", "true or false"),
        ("amount > avg(amount)", "AVG looks beyond the row"),
        ("row_number() OVER (ORDER BY s) < 3", "OVER looks beyond"),
        ("s IN (SELECT 1)", "SELECT looks beyond"),
        ("s > 1 & y > 0", "AND and OR"),
        ("1 < s < 4", "does not chain"),
        ("y = 1 OR NOT (1 <= abs(s) <= 4)", "does not chain"),
        ("day >= '2025-07-01 00:00:00-05:00'", "zone of .* ignored.*clocks of UTC"),
        ("day >= 2025-07-01", "Put a date in quotes"),
        ("written >= '01/07/2025'", "written like '2025-07-01'"),
        ("zip > '10'", "text with a number"),
        ("desk = 'Rates'", "None of the 6 rows"),
        (" ", "must be SQL"),
    ],
)
def test_a_condition_that_would_mislead_is_refused(where, message):
    with pytest.raises(InputError, match=message):
        evaluate("y", "s", data=ROWS, where=where)


@pytest.mark.usefixtures("unrendered_charts")
def test_the_report_is_that_of_the_rows_kept_and_says_so(run):
    ROWS.write_csv("a.csv")
    where = "desk <> '<b>'"
    status, out, _ = run(
        *("report", "a.csv", "--label", "y", "--score", "s", "--where", where),
        *("--json", "a.json", "--html", "a.html"),
    )
    found = json.loads(Path("a.json").read_text())
    expected = evaluate("y", "s", data=ROWS.drop_nulls("desk")).to_dict()
    assert (status, found["options"]["where"], found["data"]["filtered"]) == (0, where, 1)
    assert found["scores"]["s"]["ranking"]["auc"] == expected["scores"]["s"]["ranking"]["auc"]
    assert f"Only rows where {where} are used, which leaves out 1 row." in " ".join(out.split())
    assert "&lt;b&gt;&#39; are used, which leaves out 1 row" in Path("a.html").read_text()
