"""Only the harmless parts of an address are shown. Every secret here holds ZQ, and is made up."""

import json
import socket
import sqlite3
import traceback
from contextlib import closing
from pathlib import Path

import pytest

from scorecheck import InputError, evaluate
from scorecheck.core.address import shown, shown_sql

NAMED = ("--label", "y", "--score", "s")
SHOWN = {
    "postgresql://me:ZQ;a'ZQ ZQ@/ZQ@127.0.0.1:9/db": "postgresql://me:***@127.0.0.1:9/db",
    "postgresql://127.0.0.1:9/db?sslpassword=ZQ&sslmode=require&oauth_client_secret=ZQ": (
        "postgresql://127.0.0.1:9/db?***&sslmode=require"
    ),
    "postgresql://127.0.0.1:9/db?password=ZQ&ZQ=ZQ": "postgresql://127.0.0.1:9/db?***",
    "postgresql://127.0.0.1:9/db?sslpassword=ZQ@ZQ": "postgresql://127.0.0.1:9/db?***",
    'postgresql://127.0.0.1:9/db?password=a"ZQ%zz': "postgresql://127.0.0.1:9/db?***",
    "postgresql://127.0.0.1:9/db password=ZQ": "postgresql://127.0.0.1:9/***",
    "postgresql://me:12/ZQ?ZQ=ZQ@127.0.0.1:9/db": "postgresql://***?***",
    "postgresql://me:ZQ/db": "postgresql://***",
    "postgresql:/me:ZQ@127.0.0.1:9/db": "postgresql:/***:***@127.0.0.1:9/***",
    "postgresql//me:ZQ@127.0.0.1": "postgresql//***:***@127.0.0.1",
    "jdbc:sqlserver://127.0.0.1;user=me;password=ZQ": "jdbc:sqlserver://***",
    "me:ZQ@127.0.0.1/db": "***",
    "'postgresql://me:ZQ@127.0.0.1/db'": "***",
    "postgresql;//me:ZQ@127.0.0.1/a.csv": "***",
    "127.0.0.1/a.csv?token=ZQ": "***",
    "password=ZQ host=/tmp/": "***",
    "me/ZQ@127.0.0.1": "***",
    "host=127.0.0.1 password = 'ZQ host=ZQ' user=me": "host=127.0.0.1 ***",
    "password = ZQ": "***",
    "password=ZQ/ZQ": "***",
    "Server=127.0.0.1;Pwd={ZQ}": "***",
    "https://ZQ@127.0.0.1/ZQ/a.csv?sig=ZQ#ZQ": "https://***@127.0.0.1/***?***",
    "s3://ZQ:ZQ/ZQ@bucket/a.parquet": "s3://***:***@bucket/***",
    "s3://bucket/a.parquet?X-Amz-Signature=ZQ": "s3://bucket/***?***",
}


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("id,y,s\n1,1,0.9\n2,0,0.7\n3,1,0.6\n4,0,0.2\n")


@pytest.fixture
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f":{closed.getsockname()[1]}/"


def test_what_is_shown():
    assert {each: shown(each) for each in SHOWN} == SHOWN


@pytest.mark.parametrize(
    "harmless",
    [
        *("a.csv", "year=2025/part-*.parquet", "year=2025/", "me@work/a.csv", r"C:\me@work\a.csv"),
        *("model=a/b c.csv", "s3://bucket/day=1/a@b-?.parquet", "postgresql://me@[::1]:5432/db"),
    ],
)
def test_what_holds_no_secret_is_shown_whole(harmless):
    assert shown(harmless) == harmless


@pytest.mark.parametrize("address", list(SHOWN)[2::5])
def test_no_command_quotes_a_secret(address, closed_port, run):
    address = address.replace(":9/", closed_port)
    report = ("report", "d.csv", *NAMED)
    for arguments in [
        ("report", address),
        ("report", address, *NAMED),
        ("report", address, *NAMED, "--query", "SELECT 1"),
        (*report, address),
        (*report, "--on", "id", "--join", address),
        *((*report, flag, address) for flag in ("--reference", "--previous", "--top", "--config")),
        (*report, f"--databse={address}"),
        (address,),
        ("demo", address),
        ("apply", address, "d.csv", "--output", "o.csv"),
        ("recalibrate", "d.csv", *NAMED, "--test", address),
    ]:
        status, out, err = run(*arguments)
        assert (status, "ZQ" in out + err) == (2, False), (arguments, err)


@pytest.mark.parametrize("address", SHOWN)
def test_no_traceback_holds_a_secret(address, closed_port):
    address = address.replace(":9/", closed_port)
    for options in [
        {"data": address, "query": "SELECT 1"},
        {"data": "d.csv", "previous": address},
        {"data": "d.csv", "reference": [address]},
    ]:
        with pytest.raises(InputError) as caught:
            evaluate("y", "s", **options)
        assert "ZQ" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM dblink('host=h password=ZQ', 'SELECT 1') AS t(a int)",
        "SELECT * FROM dblink('host=h password=' || 'ZQ', 'SELECT 1')",
        "SELECT * FROM dblink($x$user=me password='ZQ ZQ'$x$)",
        "SELECT * FROM postgres_scan('postgresql://me:ZQ''ZQ@h/db', 'public', 't')",
        "FROM 'https://h/a.csv?token=ZQ'",
        'FROM "https://h/a.csv?token=ZQ"',
        "SELECT pgp_sym_decrypt(s, 'ZQ') FROM t",
        "SELECT * FROM f(password => 'ZQ') -- the password is ZQ\n/* key=ZQ */",
        "SELECT * FROM query('FROM read_csv(''https://me:ZQ@h/a.csv'')')",
    ],
)
def test_credentials_in_a_query_are_hidden(query):
    assert "ZQ" not in shown_sql(query)


def test_an_ordinary_query_is_shown_whole():
    query = """SELECT "a=b", strftime(day, '%Y-%m') -- don't count tests
    FROM read_parquet('year=2025/*.parquet') WHERE tag IN ('env=prod', 'it''s') AND at >= '09:30'
    AND mail LIKE '%@example.org' AND page = 'https://example.org/a'"""
    assert shown_sql(query) == query


@pytest.mark.usefixtures("charts_as_words")
def test_no_output_holds_the_secrets_of_a_query(run):
    with closing(sqlite3.connect("d.sqlite")) as database:
        database.executescript("CREATE TABLE t (y, s); INSERT INTO t VALUES (1, 0.9), (0, 0.2)")
    query = "SELECT * FROM t WHERE length('host=h password=ZQ') > 0"
    arguments = ("d.sqlite", *NAMED, "--query", query)
    status, *said = run("report", *arguments, "--html", "a.html", "--json", "a.json")
    assert (status, json.loads(Path("a.json").read_text())["data"]["rows"]) == (0, 2)
    said += run("recalibrate", *arguments, "--method", "odds-shift", "--output", "c.json")[1:]
    said += run("report", *arguments[:-1], "SELECT f(1 'host=h password=ZQ')")[1:]
    assert "syntax error" in said[-1]
    saved = json.loads(Path("a.json").read_text())
    saved["options"]["query"] = query
    said.append(json.dumps(evaluate("y", "s", data="d.csv", previous=saved).to_dict()))
    said += [Path(each).read_text() for each in ("a.html", "a.json", "c.json")]
    assert "ZQ" not in "".join(said)
