import gzip
from datetime import date

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scorecheck import InputError
from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources.files import read_frames, write_frames

SCORE = Field("s", "number")


def add_half(data, path, **given):
    options = Options(batch_rows=1, **given)
    frames = (
        frame.with_columns(half=batch.columns[SCORE].values / 2)
        for batch, frame in read_frames(data, [SCORE], options, str(path))
    )
    write_frames(frames, path, like=data, options=options)
    return path


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            ',id,S \n0,007,0.50\n1," a,""b""\r\n",1e0\n2,,3\n3,"",4\n',
            ',id,S ,half\n0,007,0.50,0.25\n1," a,""b""\r\n",1e0,0.5\n2,,3,1.5\n3,"",4,2.0\n',
        ),
        ("\ufeffid;s\r\né;0,5\r\n", "\ufeffid;s;half\r\né;0,5;0,25\r\n"),
        ("id;s\na;1\nb;0,5\n", "id;s;half\na;1;0,5\nb;0,5;0,25\n"),
        ("Title\nid\ts\r a \t1\r", "id\ts\thalf\r a \t1\t0.5\r"),
    ],
)
def test_a_csv_keeps_its_text_and_its_dialect(given, expected, save, tmp_path):
    assert add_half(save(given), tmp_path / "out.csv").read_bytes() == expected.encode()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encoding_is_kept(encoding, save, tmp_path):
    data = save("id,s\né,1\nü,2\n".encode(encoding))
    written = add_half(data, tmp_path / "out.tsv.gz", encoding=encoding).read_bytes()
    assert gzip.decompress(written).decode(encoding) == "id\ts\thalf\né\t1\t0.5\nü\t2\t1.0\n"


@pytest.mark.parametrize(("suffix", "load"), [("parquet", pl.read_parquet), ("arrow", pl.read_ipc)])
def test_typed_columns_stay_as_stored(suffix, load, tmp_path):
    frame = pl.DataFrame({"s": [1.0, 3.0], "d": [date(2024, 1, 2), None], "l": [[1], [2, 3]]})
    frame.write_parquet(data := tmp_path / "in.parquet")
    written = load(add_half(data, tmp_path / f"out.{suffix}"))
    assert written.equals(frame.with_columns(half=pl.col("s") / 2))
    with pytest.raises(InputError, match=r"\.parquet"):
        add_half(data, tmp_path / "out.csv")
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("size", [8, 1 << 20])
def test_json_lines_keep_their_text(size, save, tmp_path, block_bytes):
    block_bytes(size)
    given = ['{"s": 1, "id": 1, "n": 9007199254740993', ' {"id":"A7}","n":1.50,"s":3,"*":{"é":[]} ']
    data = save("".join(each + "} \r\n\n" for each in given), "in.jsonl")
    written = add_half(data, tmp_path / "out.jsonl").read_bytes().decode()
    assert written == f'{given[0]},"half":0.5}}\n{given[1]},"half":1.5}}\n'


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (("1", "9007199254740993"), [1, 9007199254740993]),
        (("1", "0.10000000000000001"), [1.0, 0.1]),
        (("null", "true"), [None, True]),
        (("1", "true"), ["1", "true"]),
        (("1", '"A7"'), ["1", "A7"]),
        (("1", "1" * 41), ["1", "1" * 41]),
        (("1.5", "9007199254740993"), ["1.5", "9007199254740993"]),
        (("1e999", "12345678901234567.89"), ["1e999", "12345678901234567.89"]),
        (("1", "1e" + "9" * 30), ["1", "1e" + "9" * 30]),
        (("1", '{"a": "é"}'), ["1", '{"a": "é"}']),
        (("{}", "{}"), ["{}", "{}"]),
        (("[]", "[[1], [0.5, null]]"), [[], [[1.0], [0.5, None]]]),
        (("null", '[{"a": 1}, null, {"a": [2]}]'), [None, [{"a": "1"}, None, {"a": "[2]"}]]),
        (('{"a": 1}', '{"b": [true]}'), [{"a": 1, "b": None}, {"a": None, "b": [True]}]),
    ],
)
def test_json_values_become_text_where_no_type_holds_them(given, expected, apart, save, tmp_path):
    lines = ['{"s": 1}\n', *(f'{{"s": 1, "v": {each}}}\n' for each in given)]
    texts = lines if apart else ["".join(lines)]
    data = [save(text, f"{number}.jsonl") for number, text in enumerate(texts)]
    written = pl.read_parquet(add_half(data, tmp_path / "out.parquet"))
    assert repr(written["v"].to_list()) == repr([None, *expected])


@pytest.mark.parametrize("value", [r'"\ud83d"', r'["\ud83d"]', r'{"a": "\ud83d"}'])
def test_half_a_character_is_refused_by_its_key(value, save, tmp_path):
    with pytest.raises(InputError, match="The key 'v'"):
        add_half(save(f'{{"s": 1, "v": {value}}}', "in.jsonl"), tmp_path / "out.parquet")


@pytest.mark.parametrize("value", [float("inf"), [{"a": -float("inf")}], b"id", [b"id"]])
def test_what_json_cannot_hold_is_refused_by_its_column(value, tmp_path):
    pl.DataFrame({"s": [1.0], "v": [value]}).write_parquet(data := tmp_path / "in.parquet")
    with pytest.raises(InputError, match=r"'v' holds (an infinite number|bytes)"):
        add_half(data, tmp_path / "out.jsonl")


def test_a_map_and_a_column_without_a_name_reach_json(tmp_path):
    pairs = pa.array([[("a", 1.5)]], pa.map_(pa.string(), pa.float64()))
    pq.write_table(pa.table({"s": [1.0], "": [7], "v": pairs}), data := tmp_path / "in.parquet")
    written = add_half(data, tmp_path / "out.jsonl").read_text()
    assert written == '{"s":1.0,"":7,"v":{"a":1.5},"half":0.5}\n'


def test_files_whose_types_differ_are_not_rounded_into_one(tmp_path):
    paths = [tmp_path / f"{name}.parquet" for name in "abc"]
    for path, value in zip(paths, [None, 2**53 + 1, 1.5], strict=True):
        pl.DataFrame({"s": [1.0], "v": [value]}).write_parquet(path)
    out = tmp_path / "out.parquet"
    assert pl.read_parquet(add_half(paths[:2], out))["v"].to_list() == [None, 2**53 + 1]
    with pytest.raises(InputError, match="'v' is Int64 in one input file and Float64"):
        add_half(paths, out)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_late_fault_leaves_the_old_file_and_nothing_else(name, save, tmp_path, block_bytes):
    block_bytes(8)
    data, old = save("id,s\n" + "a,0.5\n" * 9 + "b,high\n"), save("old", name)
    with pytest.raises(InputError, match="line 11"):
        add_half(data, old)
    assert old.read_text() == "old"
    assert set(tmp_path.iterdir()) == {data, old}


def test_what_is_not_written(save, tmp_path):
    data = save("id,s\na,1\n")
    with pytest.raises(InputError, match="is an input"):
        add_half(f"{tmp_path}/*.csv", data)
    with pytest.raises(InputError, match="end its name in"):
        add_half(data, tmp_path / "out.xlsx")
    with pytest.raises(InputError, match="Only some of the input files have the column 'id'"):
        add_half([data, save("s\n1\n", "other.csv")], tmp_path / "out.csv")
