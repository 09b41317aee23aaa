"""Text as R, a shell or a database client exports it."""

import json
import random

import polars as pl
import pytest

from scorecheck import Calibrator, InputError, evaluate
from scorecheck.cli import main

EXPECTED = (["1", "0", "1"], [0.9, 0.7, 0.6])
ROW_NAMES = '"y" "s" "note"\n"1" 1 0.9 "a  b"\n"2" 0 0.7 NA\n"x" 1 0.6 "c"\n'


@pytest.mark.parametrize(
    ("content", "separator"),
    [
        (ROW_NAMES, "space"),
        ('"y"\t"s"\n"1"\t1\t0.9\n"2"\t0\t0.7\n"3"\t1\t0.6\n', None),
        ('"y","s"\n"1",1,0.9\n"2",0,0.7\n"3",1,0.6\n', None),
        ("y\ts\n1\t1\t0.9\n4\t0\t0.7\n7\t1\t0.6\n", "tab"),
        ("   y    s\r\n   1  0.9 \r\n\r\n   0  0.7\r\n 1    0.6", " "),
        ("y:s\n1:0.9\n0:0.7\n1:0.6\n", ":"),
        ("id,y,s,id\na,1,0.9,a\nb,0,0.7,b\nc,1,0.6,c\n", None),
    ],
)
def test_forms_that_read_as_the_clean_file(content, separator, read, save):
    table = read(save(content), separator=separator)
    assert (table["y"], table["s"]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("y s\n1 0.9\n", "--separator space"),
        ("1,0.9\n0,0.7\n", "no header.*--no-header"),
        ("a7,1,0.9\nb2,0,0.7\n", "no header.*--no-header"),
        (",0,1\n0,1,0.9\n", "has no column 'y'"),
        ('"y","s"\n"1",0,9\n"2",0,7\n', "3 fields"),  # decimal commas, not row names
        ("y\ts\nb\t1\t0.9\na\t0\t0.7\n", "give that column a heading"),
        ("y,s\n1,tensor(0.9)\n", r"printed Python object \(tensor\)"),
        ("y,s\n1,np.float64(0.9)\n", r"printed Python object \(np.float64\)"),
        ("y,s\n1,[0.1 0.9]\n", "printed list"),
    ],
)
def test_the_way_out_is_named(content, message, read, save):
    with pytest.raises(InputError, match=message):
        read(save(content))


def test_a_gap_between_spaces_is_refused(read, save):
    with pytest.raises(InputError, match=r"line 3 .* 2 fields"):
        read(save("y s w\n1 0.9 2\n0  3\n"), separator=" ")


@pytest.mark.parametrize("content", ["1,0.9\n0,0.7\n1,0.6", "\ufeff\n1;0,9\r\n0;0,7\r\n1;0,6\r\n"])
def test_without_a_header_columns_are_numbered(content, read, save):
    table = read(save(content), {"1": "label", "2": "number"}, no_header=True)
    assert (table["1"], table["2"]) == EXPECTED
    assert "no header" in table["description"]


@pytest.mark.parametrize("names", [("1", "2"), ("1", "0.9")])
def test_a_row_of_values_is_not_taken_for_the_header(names, read, save):
    with pytest.raises(InputError, match="--no-header"):
        read(save("1,0.9\n0,7\n1,2\n0,3\n"), dict.fromkeys(names, "number"))


def test_pandas_numbers_its_columns(read, save):
    assert read(save(",0,1\n0,1,0.9\n"), {"1": "number"})["1"] == [0.9]


@pytest.mark.parametrize("size", [6, 1 << 20])
@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        ("NA 7 8", "key", [None, "7", "8"]),
        ("7 \\N NULL", "key", ["7", None, None]),
        ("NA 7 8 EU", "key", ["NA", "7", "8", "EU"]),
        ('NA "EU" "NA"', "key", [None, "EU", "NA"]),
        ("NA 1 0", "label", [None, "1", "0"]),
        ("TRUE NA", "label", ["TRUE", None]),
        ("NA yes no", "label", [None, "yes", "no"]),
        ("NA EU eu", "label", ["NA", "EU", "eu"]),
    ],
)
def test_na_is_missing_unless_it_may_be_a_value(
    cells, kind, expected, size, read, save, block_bytes
):
    block_bytes(size)
    path = save("n,c\n" + "".join(f"1,{cell}\n" for cell in cells.split()))
    assert read(path, {"c": kind})["c"] == expected


def test_na_may_be_the_event(read, save):
    assert read(save("y,s\nNA,1\n0,2\n"), positive="NA")["y"] == ["NA", "0"]


@pytest.mark.parametrize("text", ["0.5x", "0.5 1", "0x10", "1_0", "1e", "--1", "1d3"])
def test_a_late_fault_among_floats_is_named(text, read, save, block_bytes):
    block_bytes(30)
    with pytest.raises(InputError, match="line 22"):
        read(save("y,s\n" + "1,0.25\n" * 20 + f"0,{text}\n"))


def test_what_is_written_keeps_repeated_names_and_bare_gaps(save, tmp_path):
    Calibrator.for_downsampling(0.5).save(fix := tmp_path / "fix.json")
    data, out = save('a s a\n"x y" 0 NA\n', "in.txt"), tmp_path / "out.csv"
    command = ["apply", fix, data, "--score", "s", "--separator", "space", "--output", out]
    assert main(list(map(str, command))) == 0
    assert out.read_text() == "a,s,a,s_calibrated\nx y,0,NA,0.0\n"


def test_every_command_takes_several_files(save, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    for name in "ab":
        rows = (f"{rng.choice(['1', '0', '0'])},{rng.random()},{rng.random()}\n" for _ in range(60))
        save("y,s,r\n" + "".join(rows), f"{name}.csv")
    save('file = ["a.csv", "b.csv"]\nlabel = "y"\nscore = "s"', "review.toml")

    def run(line):
        assert main(line.split()) == 0
        return capsys.readouterr().out

    for line in ("report {} --label y --score s", "plan {} --label y --score s --width 0.1"):
        several, pattern = (run(line.format(e) + " --json -") for e in ("a.csv b.csv", "?.csv"))
        assert several == pattern.replace("'?.csv'", "a.csv b.csv")  # in a next step's command
    assert json.loads(run("report --config review.toml --json -"))["data"]["rows"] == 120
    line = "recalibrate {} --label y --score s --output fix.json --json -"
    several, pattern = (json.loads(run(line.format(each))) for each in ("a.csv b.csv", "?.csv"))
    assert several["calibrator"] == pattern["calibrator"]
    run("apply fix.json a.csv b.csv --output out.csv")
    assert len(pl.read_csv("out.csv")) == 120
    save("y,s,r\n,0.999,0\n", "c.csv")
    run("worklist a.csv c.csv --label y --score s --score r --top 5 --budget 9 --output work.csv")
    assert pl.read_csv("work.csv")["worklist_row"].to_list() == [60]
    assert (
        main(["report", "a.csv", "b.csv", "--label", "y", "--score", "s", "--json", "b.csv"]) == 2
    )


VALUES = ["1", "-0.50", "1E+3", "12345678901234567890123", "true", "null", "NaN", '""', '" a"']
VALUES += ['"null"', r'"\"c\": \\\u00e9\n\/"', '"é語"', r'"\ud83d\ude00"']
FAULTS = ["01", "1.", "+1", "tru", '"a', '"\t"', r'"\x"', r'"\u12"', "1,", "[1]", '1, "c": 2', "1}"]


def json_line(rng, value):
    other = rng.choice(["1", '[{"c": 1}, {"c": "x"}]', '{"c": [], "é": null}'])
    members = [f'"n": {other}', f'"c":{rng.choice(["", " "])}{value}']
    return "{" + ", ".join(members[:: rng.choice([1, 1, -1])]) + "}"


@pytest.fixture
def many_alike(monkeypatch):
    """Let a few lines be enough for a regular expression."""
    monkeypatch.setattr("scorecheck.sources.files.jsonlines._FEWEST_ALIKE", 1)


def test_json_lines_read_in_bulk_as_python_reads_them(many_alike, read, save):
    rng = random.Random(0)
    lines = [rng.choice([json_line(rng, rng.choice(VALUES))] * 9 + ["{}"]) for _ in range(300)]
    as_written = {"parse_float": str, "parse_int": str, "parse_constant": str}
    values = [json.loads(line, **as_written).get("c") for line in lines]
    table = read(save("\n\r\n".join(lines), "a.jsonl"), {"c": "key"})
    assert table["c"] == ["true" if each is True else each or None for each in values]
    assert table["places"] == [f"line {2 * row + 1}" for row in range(300)]


@pytest.mark.parametrize("fault", FAULTS)
def test_no_fault_hides_among_json_lines_that_are_alike(fault, many_alike, read, save):
    forms = ['{{"n": 1, "c": {}}}'] + ['{{"n": {{"c": {}}}, "c": 1}}'] * (fault != "[1]")
    for form in forms:
        lines = [form.format(each) for each in ("1", "2", fault, "3")]
        with pytest.raises(InputError, match="line 3"):
            read(save("\n".join(lines), "a.jsonl"), {"c": "key"})


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", None])
def test_spaces_that_cannot_be_seen_make_no_new_group_or_cluster(suffix, tmp_path):
    cities = ["New York", " New York ", "New\u00a0York", "New York", "Bern", "Bern "]
    data = pl.DataFrame({"y": [1, 0] * 3, "s": [0.9, 0.7, 0.6, 0.2, 0.5, 0.1], "city": cities})
    if suffix:
        write = getattr(data, f"write_{suffix.replace('jsonl', 'ndjson')}")
        write(data := tmp_path / f"rows.{suffix}")
    found = evaluate("y", "s", data=data, by="city", cluster="city").to_dict()
    rows = {name: each["data"]["rows"] for name, each in found["groups"]["city"].items()}
    assert rows == {"Bern": 2, "New York": 4}
    assert found["data"]["clusters"]["count"] == 2
