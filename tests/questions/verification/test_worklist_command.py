import json
import re
import shlex
from pathlib import Path

import polars as pl
import pytest

from scorecheck import evaluate
from scorecheck.cli import main
from scorecheck.simulation import surveillance

COMMAND = "worklist trades.csv --label recorded --score champion --score challenger --top 100"
DRAW = f"{COMMAND} --budget 30 --output work.csv"


@pytest.fixture
def trades(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = surveillance(2000, months=1, event_rate=0.05, investigations=100)
    frame = frame.with_columns(note=pl.lit("=1+1"), profit=-pl.col("amount"), name=pl.lit("Zoë"))
    frame.write_csv("trades.csv")
    return frame


def test_the_worklist_holds_the_whole_rows_and_its_text_stays_text(trades):
    assert main(f"{DRAW} --batch-rows 300".split()) == 0
    work = pl.read_csv("work.csv")
    assert len(work) == 30
    assert work["profit"].to_list() == trades["profit"].gather(work["worklist_row"]).to_list()
    assert set(work["note"]) == {"'=1+1"}
    assert work["recorded"].null_count() == work["worklist_outcome"].null_count() == 30


def test_parquet_keeps_text_as_it_is(trades):
    assert main(f"{COMMAND} --budget 5 --output work.parquet".split()) == 0
    assert set(pl.read_parquet("work.parquet")["note"]) == {"=1+1"}


def test_outcomes_come_back_as_a_comparison(trades, capsys):
    main(DRAW.split())
    work = pl.read_csv("work.csv").with_columns(worklist_outcome="abuse")
    work.write_csv("work.csv")
    assert main(f"{COMMAND} --outcomes work.csv --json out.json".split()) == 0
    assert "than champion" in capsys.readouterr().out
    scores = ["champion", "challenger"]
    evaluation = evaluate("recorded", scores, data=trades, unlabeled="negative", top=100)
    recorded = evaluation.compare_at_budget("challenger", "champion").difference.value
    sign = pl.when(pl.col("worklist_queues") == "challenger").then(1).otherwise(-1)
    added = work.select((sign * pl.col("abuse") / pl.col("worklist_probability")).sum()).item()
    (compared,) = json.loads(Path("out.json").read_text())["comparisons"]
    assert compared["difference"]["value"] == pytest.approx(recorded + added)


@pytest.mark.usefixtures("unrendered_charts")
def test_the_command_that_the_demo_prints_gives_the_verdict_of_complete_labels(run):
    printed = run("demo", "--records", "--data", "the trades.csv", "--json", "demo.json")[1]
    command = shlex.split(re.search(r"scorecheck (worklist .*)", printed)[1])
    status, _, told = run(*command)
    assert status == 0
    work = pl.read_csv("worklist.csv", infer_schema_length=None)
    assert (
        len(work) == json.loads(Path("demo.json").read_text())["verification"]["worklist"]["size"]
    )
    assert work["date"].max() < "2025-12"
    work.with_columns(worklist_outcome="abuse").write_csv("worklist.csv")
    judge = shlex.split(re.search(r"scorecheck (worklist .*)", told)[1])
    said = " ".join(run(*judge)[1].split())
    assert re.search(r"Yes. challenger catches more than champion. It catches \d+ more", said)
    assert "larger worklist" not in said


def test_a_reports_config_serves_the_worklist_and_its_outputs_are_left_alone(trades, run):
    Path("review.toml").write_text(
        'file = "trades.csv"\nlabel = "recorded"\nscore = ["champion", "challenger"]\n'
        'unlabeled = "negative"\njson = "review.json"\nrequire = ["events > 1"]\nby = "desk"\n'
    )
    Path("worklist.csv").write_text("earlier work")
    flags = [
        "--top",
        "100",
        "--where",
        "desk <> 'rates'",
        "--threshold=-1",
        "--no-lower-is-positive",
    ]
    printed = run("report", "--config", "review.toml", *flags)[1]
    result = Path("review.json").read_text()
    command = shlex.split(re.search(r"scorecheck (worklist .*)", printed)[1])
    assert run(*command)[0] == 0
    work = pl.read_csv("worklist-2.csv")
    assert len(work) == json.loads(result)["verification"]["worklist"]["size"]
    assert "rates" not in work["desk"]
    work.with_columns(worklist_outcome="abuse").write_csv("worklist-2.csv")
    assert run(*command[:-4], "--outcomes", "worklist-2.csv")[0] == 0
    assert Path("review.json").read_text() == result
    assert Path("worklist.csv").read_text() == "earlier work"


@pytest.mark.parametrize("name", ["work.csv", "work.parquet"])
def test_a_worklist_is_drawn_again_only_until_an_outcome_is_filled_in(trades, run, name):
    draw = f"{COMMAND} --budget 5 --output {name}".split()
    assert run(*draw)[0] == run(*draw)[0] == 0
    kind = name.partition(".")[2]
    work = getattr(pl, f"read_{kind}")(name)
    work = work.with_columns(worklist_outcome=pl.Series([None, 1, None, None, None]))
    getattr(work, f"write_{kind}")(name)
    begun = Path(name).read_bytes()
    status, _, err = run(*draw)
    assert (status, Path(name).read_bytes()) == (2, begun)
    assert "already holds outcomes" in err


def test_a_european_csv_makes_the_round_trip(trades, tmp_path):
    text = trades.write_csv(separator=";", decimal_comma=True)
    (tmp_path / "trades.csv").write_text(text, encoding="cp1252")
    assert main(f"{DRAW} --encoding cp1252".split()) == 0
    work = tmp_path / "work.csv"
    work.write_bytes(work.read_bytes().replace(b"challenger;;", b"challenger;0;"))
    work.write_bytes(work.read_bytes().replace(b"champion;;", b"champion;0;"))
    assert main(f"{COMMAND} --encoding cp1252 --outcomes work.csv".split()) == 0


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--budget 5", "--output"),
        ("--budget 5 --output work.csv --outcomes work.csv", "--outcomes"),
        ("--budget 5 --output trades.csv", "is an input"),
        ("--budget 0 --output work.csv", "--budget"),
        ("--outcomes trades.csv", "worklist_row"),
    ],
)
def test_bad_usage_is_refused(trades, capsys, flags, named):
    assert main(f"{COMMAND} {flags}".split()) == 2
    assert named in capsys.readouterr().err
