import json

import polars as pl
import pytest

from scorecheck import Calibrator, evaluate
from scorecheck.cli import main

FIT = "recalibrate a.csv --label y --score p"


@pytest.fixture(autouse=True)
def folder(rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(rows)[:800].write_csv("a.csv")
    pl.DataFrame(rows)[800:].write_parquet("b.parquet")
    Calibrator.for_downsampling(0.25).save("quarter.json")
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(command, status=0):
        found = main(command.split())
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed.out or printed.err

    return run


@pytest.mark.parametrize("method", ["odds-shift", "logistic", "beta", "isotonic"])
def test_recalibrate_then_apply(rows, run, method):
    printed = run(f"{FIT} --weight w --cluster c --method {method} --output c.json --json r.json")
    assert "Does it help?" in printed
    assert max(map(len, printed.splitlines())) <= 80
    wanted = evaluate("y", "p", data="a.csv", weight="w", cluster="c").recalibrate(method)
    assert Calibrator.load("c.json") == wanted.calibrator
    assert pl.read_json("r.json")["gain"][0]["brier"]["low"] == wanted.gain.brier.low
    run("apply c.json b.parquet --output out.parquet --batch-rows 100")
    written = pl.read_parquet("out.parquet")
    assert written.drop("p_calibrated").equals(pl.read_parquet("b.parquet"))
    assert written["p_calibrated"].to_list() == wanted.calibrator.predict(rows["p"][800:]).tolist()


def test_the_gain_on_a_second_file(rows, run):
    result = json.loads(run(f"{FIT} --test b.parquet --output c.json --json -"))
    after = Calibrator.fit(rows["y"][:800], rows["p"][:800]).predict(rows["p"][800:])
    assert result["after"]["brier"]["value"] == pytest.approx(
        ((after - rows["y"][800:]) ** 2).mean()
    )
    assert (result["folds"], result["judged_on"]) == (None, "b.parquet")
    again = run("recalibrate b.parquet --label y --score p --calibrator c.json --json -")
    assert json.loads(again)["gain"] == result["gain"]


def test_known_corrections_need_no_file(run):
    assert "odds by 0.250" in run("recalibrate --nonevents-kept 0.25 --output c.json")
    assert Calibrator.load("c.json") == Calibrator.load("quarter.json")
    assert "odds by 0.111" in run("recalibrate --old-prevalence 0.5 --new-prevalence 0.1")
    assert "makes things worse" in run(f"{FIT} --nonevents-kept 0.1")


def test_apply_keeps_every_row_and_cell_as_written(run, folder):
    lines = ["id;note;p", "007;=1+1;0,5", '008;"a;b";', "009;1.50;1"]
    (folder / "in.csv").write_text("\n".join(lines) + "\n")
    said = run("apply quarter.json in.csv --score p --column new --output out.csv")
    assert "3 rows" in said
    assert "empty in 1 row" in said
    written = [each.rsplit(";", 1) for each in (folder / "out.csv").read_text().splitlines()]
    assert [each[0] for each in written] == lines
    assert [each[1] for each in written[::2]] == ["new", ""]
    assert [float(each[1].replace(",", ".")) for each in written[1::2]] == pytest.approx([0.2, 1])


@pytest.mark.parametrize("size", [2, 1 << 20])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_apply_keeps_the_blank_rows_of_a_lone_column(run, folder, monkeypatch, end, size):
    monkeypatch.setattr("scorecheck.sources.files.lines.BLOCK_BYTES", size)
    (folder / "in.csv").write_bytes(end.join(["p", "", "1", '""', " ", "0", "", "", ""]).encode())
    assert "empty in 5 rows" in run("apply quarter.json in.csv --score p --output out.parquet")
    written = pl.read_parquet("out.parquet")["p_calibrated"]
    assert written.to_list() == [None, 1, None, None, 0, None, None]


def test_apply_adds_one_key_to_each_json_object(run, folder):
    (folder / "in.jsonl").write_text('{"p": 1}\n{ }\n{"id": 7}\n')
    run("apply quarter.json in.jsonl --score p --column q --output out.jsonl")
    written = (folder / "out.jsonl").read_text()
    assert written == '{"p": 1,"q":1.0}\n{ "q":null}\n{"id": 7,"q":null}\n'
    taken = run("apply quarter.json in.jsonl --score p --column id --output out.jsonl", status=2)
    assert "already a column 'id'" in taken


def test_apply_reads_percent_signs(run, folder):
    (folder / "in.csv").write_text("id,risk\n1,50%\n")
    advice = run("apply quarter.json in.csv --score risk --output out.csv", status=2)
    assert "the calibrator with --scale percent" in advice
    run("recalibrate --nonevents-kept 0.25 --scale percent --output c.json")
    run("apply c.json in.csv --score risk --output out.csv")
    assert pl.read_csv("out.csv").row(0) == (1, "50%", pytest.approx(0.2))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("recalibrate", "Give a file"),
        (f"{FIT} --score w", "one --score"),
        (f"{FIT} --output a.csv", "is an input"),
        (f"{FIT} --output c.json --json c.json", "same file"),
        (f"{FIT} --test a.csv --output c.json", "was fitted to"),
        (f"{FIT} --nonevents-kept 0.1 --method beta", "needs neither"),
        ("recalibrate --nonevents-kept 0.1 --weight w", "Give a file"),
        ("recalibrate --calibrator quarter.json --scale percent", "Give a file"),
        ("recalibrate --old-prevalence 0.1", "together"),
        ("apply a.csv quarter.json --output o.csv", "not a calibrator"),
        ("apply quarter.json a.csv --output o.csv", "--score"),
        ("apply quarter.json a.csv --score p --output a.csv", "is an input"),
        ("apply quarter.json a.csv --score p --output quarter.json", "is an input"),
        ("apply quarter.json a.csv --score p --column w --output o.csv", "already a column"),
        ("apply quarter.json a.csv --score w --output o.csv", "from 0 to 1"),
    ],
)
def test_a_refusal_changes_no_file(run, folder, command, message):
    before = {each: each.read_bytes() for each in folder.iterdir()}
    assert message in run(command, status=2)
    assert {each: each.read_bytes() for each in folder.iterdir()} == before


def test_a_clip_keeps_a_saved_isotonic_calibrator_from_certainty(run):
    assert "exactly 0" in " ".join(run(f"{FIT} --method isotonic").split())
    run(f"{FIT} --method isotonic --clip 0.001 --output c.json")
    assert Calibrator.load("c.json").predict([0.0])[0] == 0.001


@pytest.mark.parametrize("scale", ["percent", "logit"])
def test_apply_questions_probabilities_given_for_another_scale(run, scale):
    Calibrator.for_downsampling(0.25, scale=scale).save("other.json")
    pl.DataFrame({"p": [0.5, 30.0]}).write_csv("wide.csv")
    for file, doubted in (("a.csv", True), ("wide.csv", False)):
        printed = run(f"apply other.json {file} --score p --output o.csv")
        assert ("Check the scale" in printed) == doubted
