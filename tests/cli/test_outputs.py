"""No output costs the user a file, or is other than its name says. No flag is idle."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import polars as pl
import pytest

from scorecheck import Calibrator, InputError, evaluate, evaluate_classes

ROWS = "id,y,s,t,v,k\n" + "".join(
    f"{i},{int(i % 4 == 0)},{(i * 7 % 40 + 1) / 50},{i / 50},{i},{'abb'[i % 3]}\n"
    for i in range(40)
)
NAMED = ("--label", "y", "--score", "s")
REPORT = ("report", "d.csv", *NAMED)


@pytest.fixture(autouse=True)
def rows(run):
    Path("d.csv").write_text(ROWS)


def files():
    return {each: each.read_bytes() for each in Path().rglob("*") if each.is_file()}


def refusal(run, *arguments):
    before = files()
    status, out, err = run(*arguments)
    assert (status, out, files()) == (2, "", before), err
    return err


@pytest.mark.parametrize("query", ["FROM 'd.csv'", "FROM read_csv('d' || '*.csv')", "FROM seen"])
def test_what_a_query_reads_is_an_input(run, query):
    with duckdb.connect("a.duckdb") as database:
        database.execute("CREATE VIEW seen AS FROM d.csv")
    Path("link.json").symlink_to("d.csv")
    Calibrator.for_downsampling(0.5).save("c.json")
    source = ("a.duckdb", "--query", query)
    for arguments in [
        ("report", *source, *NAMED, "--id", "id", "--errors", "d.csv"),
        (*REPORT[:1], *source, *NAMED, "--json", "link.json"),
        ("apply", "c.json", *source, "--score", "s", "--output", "d.csv"),
        (
            "worklist",
            *source,
            *NAMED,
            "--score",
            "t",
            "--top",
            5,
            "--budget",
            2,
            "--output",
            "d.csv",
        ),
        ("plan", *source, *NAMED, "--width", 0.1, "--json", "link.json"),
        ("recalibrate", *source, *NAMED, "--output", "link.json"),
    ]:
        assert "is an input" in refusal(run, *arguments)


def test_what_the_query_reads_for_the_reference_is_an_input(run):
    Path("old.csv").write_text(ROWS)
    for name in ("d", "old"):
        with duckdb.connect(f"{name}.duckdb") as database:
            database.execute(f"CREATE VIEW seen AS FROM '{name}.csv'")
    arguments = ("d.duckdb", *NAMED, "--query", "FROM seen", "--reference", "old.duckdb")
    assert "is an input" in refusal(run, "report", *arguments, "--id", "id", "--errors", "old.csv")


def test_python_writes_over_no_input(monkeypatch):
    pl.read_csv("d.csv").write_json("d.json")
    evaluation = evaluate("y", "s", data="d.json")
    fitted = [Calibrator.fit("y", "s", data="d.json"), evaluation.recalibrate().calibrator]
    Path("sub").mkdir()
    Path("sub/page.html").hardlink_to("d.json")
    monkeypatch.chdir("sub")
    for calibrator in fitted:
        with pytest.raises(InputError, match="is an input"):
            calibrator.save("../d.json")
    with pytest.raises(InputError, match="is an input"):
        evaluation.to_html("page.html")


def test_no_output_replaces_another_or_the_config(run):
    Path("T").mkdir()
    Path("link.csv").symlink_to("T/measures.csv")
    for errors in ("T/measures.csv", "link.csv"):
        said = refusal(run, *REPORT, "--id", "id", "--errors", errors, "--tables", "T")
        assert "--errors and --tables name the same file" in said
    assert "same file" in refusal(run, *REPORT, "--json", "out", "--figures", "out/charts")
    assert "same file" in refusal(run, "demo", "--data", "out", "--html", "out")
    Path("T/measures.csv").write_text("seed = 1")
    assert "is an input" in refusal(run, *REPORT, "--config", "T/measures.csv", "--tables", "T")
    assert run(*REPORT, "--id", "id", "--errors", "T/errors.csv", "--tables", "T")[0] == 0


def test_a_replaced_file_keeps_its_mode(run):
    for name, mode in (("a.json", 0o600), ("e.parquet", 0o640)):
        Path(name).touch(mode)
    assert run(*REPORT, "--json", "a.json", "--id", "id", "--errors", "e.parquet")[0] == 0
    assert [Path(each).stat().st_mode & 0o777 for each in ("a.json", "e.parquet")] == [0o600, 0o640]
    assert json.loads(Path("a.json").read_text())["data"]["rows"] == 40


def test_a_tilde_is_the_home_folder(run, monkeypatch):
    (home := Path("home").absolute()).mkdir()
    monkeypatch.setenv("HOME", str(home))
    Path("d.csv").rename(home / "d.csv")
    evaluation = evaluate("y", "s", data="~/d.csv")
    evaluation.save_tables("~/python")
    evaluation.recalibrate().calibrator.save("~/c.json")
    (home / "old.json").write_text(json.dumps(evaluation.to_dict()))
    keys = {"file": "d.csv", "previous": "old.json", "tables": "out", "json": "a.json"}
    (home / "r.toml").write_text("".join(f'{key} = "~/{name}"\n' for key, name in keys.items()))
    assert run("report", *NAMED, "--config", "~/r.toml")[0] == 0
    assert run("apply", "~/c.json", "~/d.csv", "--output", "~/o.csv")[0] == 0
    assert {"python", "out", "a.json", "o.csv"} < {each.name for each in home.iterdir()}
    assert not list(Path().rglob("~"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reopens a file without a name")
def test_a_terminated_program_leaves_no_rows():
    duckdb.connect("a.duckdb").close()
    Path("temporary").mkdir()
    program = """if True:
        import signal, scorecheck
        query = scorecheck.evaluate("y", "s", data="a.duckdb", query="FROM d.csv")
        piped = scorecheck.evaluate("y", "s", data="-")
        print(query.auc() == piped.auc(), flush=True)
        signal.raise_signal(signal.SIGTERM)"""
    environment = os.environ | {"TMPDIR": str(Path("temporary").absolute())}
    ended = subprocess.run(
        [sys.executable, "-c", program], input=ROWS, env=environment, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stdout) == (-signal.SIGTERM, "True\n")
    assert not [each for each in Path("temporary").rglob("*") if each.is_file()]


@pytest.mark.parametrize(
    "arguments",
    [
        (*REPORT, "--html", "x.pdf"),
        (*REPORT, "--html", "x.html.gz"),
        (*REPORT, "--json", "x.CSV"),
        (*REPORT, "--tables", "x.xls"),
        (*REPORT, "--docx", "x.doc"),
        (*REPORT, "--markdown", "x.html"),
        (*REPORT, "--figures", "x.png"),
        ("demo", "--data", "x.parquet"),
        ("recalibrate", "d.csv", *NAMED, "--output", "x.pkl"),
        ("plan", "d.csv", *NAMED, "--width", 0.1, "--json", "x.yaml"),
    ],
)
def test_an_ending_of_another_format_is_refused_before_the_rows_are_read(run, arguments):
    Path("d.csv").write_text("y,s\nno,numbers\n")
    assert f"{arguments[-1]!r} would be" in refusal(run, *arguments)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--docx", "x", "--markdown", "x"), "the same file"),
        (("--reference", "in.xlsx", "--tables", "in.xlsx"), "is an input"),
        (("--tables", "nowhere/x.xlsx"), "folder does not exist"),
        (("--docx", "-"), "needs a path"),
        (("--markdown", "-", "--json", "-"), "Only one of"),
        (("--markdown", "-", "--full"), "prints nothing else"),
    ],
)
def test_documents_are_checked_before_the_rows_are_read(run, flags, words):
    Path("d.csv").write_text("y,s\nno,numbers\n")
    Path("in.xlsx").write_text("rows")
    assert words in refusal(run, *REPORT, *flags)


@pytest.mark.usefixtures("unrendered_charts")
def test_a_failed_review_still_writes_its_documents(run):
    asked = ("--docx", "r.docx", "--tables", "r.XLSX", "--markdown", "-", "--require", "auc > 1")
    status, out, _ = run(*REPORT, *asked)
    assert (status, out[:2]) == (1, "# ")
    assert sorted(map(str, files())) == ["d.csv", "r.XLSX", "r.docx"]


def test_python_refuses_such_endings_too():
    with pytest.raises(InputError, match="print the page from a browser"):
        evaluate("y", "s", data="d.csv").to_html("x.pdf")


def test_a_list_of_errors_never_costs_the_report(run):
    asked = ("--id", "id", "--errors", "e.csv", "--json", "-")
    status, out, err = run(*REPORT, "--guarantee-recall", 0.99, *asked)
    assert (status, json.loads(out)["data"]["rows"], len(pl.read_csv("e.csv"))) == (0, 40, 0)
    assert "No errors are listed for 's'" in err
    status, _, err = run("report", "d.csv", "--label", "k", "--class=a=s", "--class=z=t", *asked)
    assert (status, set(pl.read_csv("e.csv")["class"])) == (0, {"a"})
    assert "In class 'z': No errors are listed" in err
    with pytest.warns(UserWarning, match="In class 'z'"):
        listed = evaluate_classes("k", {"a": "s", "z": "t"}, data="d.csv", id="id").errors()
    assert len(listed) == len(pl.read_csv("e.csv"))


@pytest.mark.parametrize(
    "arguments",
    [
        (*REPORT, "--value", "v"),
        (*REPORT, "--threshold", 0.5, "--value", "v"),
        (*REPORT, "--margin", 0.01),
        (*REPORT, "--max-groups", 5),
        ("report", "d.csv", "--label", "k", "--class=a=s", "--class=b=t", "--margin", 0.02),
        ("report", "d.csv", "--label", "y", "--score", "v", "--bands", 4),
        (*REPORT, "--lower-is-positive", "--tolerance", 2),
        ("recalibrate", "d.csv", *NAMED, "--nonevents-kept", 0.5, "--seed", 1),
        ("plan", "--prevalence", 0.1, "--ratio-within", 1.2, "--auc", 0.8),
    ],
)
def test_a_flag_that_can_change_nothing_is_refused(run, arguments):
    assert f"{arguments[-2]} changes nothing" in refusal(run, *arguments)


def test_a_config_with_an_idle_key_still_runs(run):
    Path("r.toml").write_text("margin = 0.02")
    status, _, err = run(*REPORT, "--config", "r.toml")
    assert (status, "The config's --margin changes nothing" in err) == (0, True)
    assert run(*REPORT, "--config", "r.toml", "--score", "t", "--top", 5, "--value", "v")[::2] == (
        0,
        "",
    )
