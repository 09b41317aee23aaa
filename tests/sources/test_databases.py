import gc
import json
import os
import select
import socket
import socketserver
import sqlite3
import sys
import tempfile
import threading
import traceback
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote

import duckdb
import polars as pl
import pyarrow as pa
import pytest
from reference import need

from scorecheck import Calibrator, InputError, evaluate
from scorecheck.sources.databases import run_query

SETUP = [
    "DROP TABLE IF EXISTS scores",
    "CREATE TABLE scores (id integer, y integer, s numeric(5, 3), day date)",
    "INSERT INTO scores VALUES (1, 1, 0.9, '2025-01-31'), (2, 0, 0.7, '2025-02-01'), "
    "(3, 1, 0.6, '2025-02-02'), (4, 0, 0.2, '2025-02-03'), (5, 1, 0.1, '2025-03-01')",
]
NAMED = ("--label", "y", "--score", "s")


@pytest.fixture
def postgresql():
    """The server's address, with its password as a user would type it."""
    address = os.environ.get("SCORECHECK_POSTGRESQL")
    need(address, "there is no PostgreSQL server; run the tests under .ci/with-postgresql")
    return address


def password_of(address):
    return address.split(":", 2)[2].rpartition("@")[0]


def execute(database, *statements):
    if database.startswith("postgresql"):
        from adbc_driver_postgresql.dbapi import connect

        password = password_of(database)
        database = database.replace(password, quote(password, safe=""))
    else:
        connect = sqlite3.connect if database.endswith(".sqlite") else duckdb.connect
    with closing(connect(database)) as connection:
        with closing(connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
        connection.commit()


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def database(request, tmp_path):
    is_server = request.param == "postgresql"
    found = (
        request.getfixturevalue("postgresql") if is_server else f"{tmp_path}/a #1.{request.param}"
    )
    execute(found, *SETUP)
    return found


def held_in(folder):
    """The files without a name that this process holds there, which no signal can leave behind."""
    held = (os.path.realpath(each) for each in Path("/proc/self/fd").iterdir())
    return [each for each in held if each.startswith(str(folder)) and each.endswith("(deleted)")]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reopens a file without a name")
@pytest.mark.filterwarnings("error::UserWarning")
def test_a_query_runs_once_and_its_copy_goes_with_the_evaluation(database, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    query = "SELECT * FROM scores -- all"
    asked = {"where": "day < '2025-03-01'", "time": "day", "every": "month"}
    evaluation = evaluate("y", "s", data=database, query=query, **asked)
    execute(database, "DELETE FROM scores")
    assert evaluation.auc().value == 0.75
    assert evaluation.periods()["rows"].to_list() == [1, 3]
    assert (len(held_in(tmp_path)), list(tmp_path.glob("scorecheck-*"))) == (1, [])
    del evaluation
    gc.collect()
    assert not held_in(tmp_path)


def test_a_query_cannot_write_and_a_bad_one_is_one_line(database, run):
    for query in (
        "DELETE FROM scores RETURNING *",
        "WITH gone AS (DELETE FROM scores RETURNING *) SELECT * FROM gone",
        "COMMIT; DELETE FROM scores",
        "COPY scores TO 'copy.csv'",
        "COPY (PIVOT scores ON y USING sum(s)) TO 'copy.csv'",
        "WITH a AS (COPY scores TO 'copy.csv') SELECT * FROM scores",
        "SELECT 1; COPY scores TO 'copy.csv'; SELECT * FROM scores",
        "SELEC 1",
        "SELECT * FROM nowhere",
        "SELECT * FROM scores WHERE id < 0",
        "SELECT a.y, a.s, b.s FROM scores a JOIN scores b ON a.id = b.id + 1",
    ):
        status, out, err = run("report", database, *NAMED, "--query", query, "--json", "a.json")
        assert (status, out, err.count("\n")) == (2, "", 1), query
    assert not {"a.json", "copy.csv"} & {each.name for each in Path().iterdir()}
    assert evaluate("y", "s", data=database, query="SELECT * FROM scores;").auc().value == 0.5
    assert "--query 'SELECT * FROM scores'" in run("report", database, *NAMED)[2]


@pytest.mark.parametrize("end", ["; -- that's all;", " /* a */ ;\n/* b\n*/", " WHERE '; --' > ''"])
def test_a_query_may_end_in_a_comment_and_repeat_a_column(database, end):
    query = f"SELECT * FROM scores a JOIN scores b ON a.id = b.id{end}"
    assert evaluate("y", "s", data=database, query=query).auc().value == 0.5


@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
def test_a_pivot_is_a_query(database):
    query = "PIVOT (SELECT *, 'new' AS model FROM scores) ON model USING first(s) GROUP BY id, y"
    assert evaluate("y", "new", data=database, query=query).auc().value == 0.5


@pytest.mark.parametrize("database", ["duckdb", "postgresql"], indirect=True)
def test_a_real_keeps_its_width_and_an_interval_its_length(database, run):
    query = "SELECT y, s::real AS s, interval '14 months 2 days 3 hours' AS took FROM scores"
    found = evaluate("y", "s", data=database, query=query)
    assert found.measure("alert_rate", threshold=0.7).value == 2 / 5
    Calibrator.for_downsampling(0.25).save("fix.json")
    run("apply", "fix.json", database, "--score", "s", "--query", query, "--output", "out.csv")
    assert set(pl.read_csv("out.csv")["took"]) == {"P427DT9H"}


def test_postgresql_gives_values_as_its_users_see_them(postgresql):
    seen = {
        "1234.50::money": "1234.5",
        "ARRAY[1.5::money]": ["1.50"],
        "0.50::numeric": "0.5",
        "B'1'": "1",
        "'10.0.0.1'::inet": "10.0.0.1",
        "NULL::inet": None,
        "4000000000::oid": 4_000_000_000,
        "'10:00+02'::timetz": "10:00:00+02",
        "int4range(1, 3)": "[1,3)",
        "row(1, 2)": "(1,2)",
        "'61616161616161616161616161616161'::uuid": "61616161-6161-6161-6161-616161616161",
        "'ab'::bytea": b"ab",
    }
    file = run_query(postgresql, f"SELECT {', '.join(seen)}")
    assert pl.read_parquet(file.path).row(0) == tuple(seen.values())


def test_apply_reads_a_query(database, run):
    Calibrator.for_downsampling(0.25).save("fix.json")
    asked = ("--score", "s", "--query", "SELECT id, s FROM scores ORDER BY id", "--where", "id > 3")
    assert run("apply", "fix.json", database, *asked, "--output", "out.csv")[0] == 0
    assert pl.read_csv("out.csv")["s_calibrated"].to_list() == pytest.approx([1 / 17, 1 / 37])


def test_sqlite_columns_whose_type_shows_late(tmp_path):
    many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 70000)"
    execute(
        database := f"{tmp_path}/a.sqlite",
        f"CREATE TABLE t AS {many} SELECT NULL AS y, 0 AS s FROM n",
        "INSERT INTO t VALUES ('yes', 0.30000000000000004), ('no', 0.3), ('no', '')",
    )
    asked = {"positive": "yes", "unlabeled": "drop", "missing": "drop"}
    assert evaluate("y", "s", data=database, query="SELECT * FROM t", **asked).auc().value == 1


def test_postgresql_types(postgresql):
    execute(postgresql, *SETUP, "DROP TYPE IF EXISTS v", "CREATE TYPE v AS ENUM ('good', 'bad')")
    query = """SELECT (ARRAY['good', 'bad']::v[])[y + 1] AS y, s, md5(id::text)::uuid AS id,
        day::timestamptz AS t, interval '1 day' AS i, '{}'::jsonb AS j, ARRAY[1] AS a FROM scores"""
    ids = ["c4ca4238-a0b9-2382-0dcc-509a6f75849b", "c81e728d-9d4c-2f63-6f06-7f89cc14862c"]
    asked = {"join": {"id": ids, "w": [1, 2]}, "on": "id", "where": "w > 0", "time": "t"}
    assert (
        evaluate("y", "s", data=postgresql, query=query, positive="bad", **asked).auc().value == 1
    )


@pytest.mark.parametrize("database", ["duckdb", "postgresql"], indirect=True)
@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
def test_infinity_is_later_than_any_date(database, kind):
    ends = "CASE WHEN id < 3 THEN 'infinity' WHEN id = 3 THEN '-infinity' END"
    query = f"SELECT y, s, CAST({ends} AS {kind}) AS ends FROM scores"
    for where, left_out in (("ends > '2030-01-01'", 3), ("ends < '2020-01-01'", 4)):
        found = evaluate("y", "s", data=database, query=query, where=where).to_dict()
        assert found["data"]["filtered"] == left_out


def test_a_connection_that_is_lost_midway_gives_no_report(postgresql, run):
    query = """SELECT i % 2 AS y, i AS s, repeat('x', 200) AS padding,
        CASE WHEN i = 150000 THEN pg_terminate_backend(pg_backend_pid()) END AS ended
        FROM generate_series(1, 200000) i"""
    status, out, err = run("report", postgresql, *NAMED, "--query", query)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "The query on 127.0.0.1" in err


def test_a_network_that_breaks_midway_gives_no_report(postgresql, run):
    port = int(postgresql.rpartition(":")[2].partition("/")[0])

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                other, passed = {server: self.request, self.request: server}, 0
                while passed < 2_000_000:
                    ready = select.select(list(other), [], [])[0][0]
                    if not (data := ready.recv(1 << 16)):
                        return
                    other[ready].sendall(data)
                    passed += len(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        address = postgresql.replace(f":{port}/", f":{relay.server_address[1]}/")
        query = "SELECT i % 2 AS y, i AS s FROM generate_series(1, {}) i"
        whole, cut = [run("report", address, *NAMED, "--query", query.format(n)) for n in (9, 3e5)]
        relay.shutdown()
    assert (whole[0], cut[0], cut[1], cut[2].count("\n")) == (0, 2, "", 1)
    assert "connection" in cut[2]


def test_no_output_holds_the_password(postgresql, run, monkeypatch):
    execute(postgresql, *SETUP)
    arguments = ["report", postgresql, *NAMED, "--query", "SELECT * FROM scores"]
    arguments += ["--html", "a.html", "--json", "a.json"]
    monkeypatch.setattr(sys, "argv", ["scorecheck", *arguments])
    status, *said = run(*arguments)
    assert (status, json.loads(Path("a.json").read_text())["data"]["rows"]) == (0, 5)
    assert "tester:***@127.0.0.1" in Path("a.html").read_text()
    said += [Path("a.html").read_text(), Path("a.json").read_text()]
    said += run("recalibrate", *arguments[1:8], "--json", "-", "--method", "odds-shift")[1:]
    said += run("plan", postgresql, postgresql, "--width", "0.1")[1:]
    password = password_of(postgresql)
    refused = run("report", postgresql.replace(password, f"{password}2"), *arguments[2:8])
    assert (refused[0], "authentication failed" in refused[2]) == (2, True)
    for text in (*said, refused[2]):
        assert not [each for each in (password[:7], password[-9:]) if each in text]


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:s3c@r/et%zz@127.0.0.1:{}/db",
        "postgres://127.0.0.1:{}/db?user=me@work&password=s3cret",
    ],
)
def test_a_server_that_is_down(address):
    with socket.socket() as closed, pytest.raises(InputError, match="refused") as caught:
        closed.bind(("127.0.0.1", 0))
        evaluate("y", "s", data=address.format(closed.getsockname()[1]), query="SELECT 1")
    assert "s3c" not in "".join(traceback.format_exception(caught.value))


def test_a_query_needs_a_database(tmp_path):
    for data in (tmp_path / "none.sqlite", {"y": [1], "s": [1]}):
        with pytest.raises(InputError, match=r"needs an existing SQLite.*--where"):
            evaluate("y", "s", data=data, query="SELECT 1")
    assert not list(tmp_path.iterdir())


def test_a_duckdb_relation_is_run_once():
    relation = duckdb.sql("SELECT range % 2 AS y, range % 2 + random() AS s FROM range(50)")
    found = evaluate("y", "s", data=relation).to_dict()
    assert found["scores"]["s"]["ranking"]["auc"]["value"] == 1
    assert found["data"]["source"] == "a DuckDB relation"


def test_a_stream_that_breaks_is_refused():
    batch = pa.RecordBatch.from_pydict({"y": [1, 0], "s": [2, 1]})

    def batches():
        yield batch
        raise ConnectionError("gone")

    with pytest.raises(InputError, match=r"Cannot read an Arrow stream.*gone"):
        evaluate("y", "s", data=pa.RecordBatchReader.from_batches(batch.schema, batches()))


@pytest.mark.parametrize("digits", [20, 60])
@pytest.mark.parametrize("form", [lambda t: t, pa.Table.to_reader, pa.Table.to_pandas])
def test_wide_decimals_and_binary_ids(digits, form):
    scores = pa.array(map(Decimal, ["0.9", "0.7", "0.6", "0.2"]), pa.decimal256(digits, 5))
    table = pa.table({"y": [1, 0, 1, 0], "s": scores, "c": [b"\xff", b" ", b"\xfe", b"\xff"]})
    found = evaluate("y", "s", data=form(table), cluster="c").auc()
    assert found == evaluate([1, 0, 1, 0], [9, 7, 6, 2], cluster=[0, 1, 2, 0]).auc()
