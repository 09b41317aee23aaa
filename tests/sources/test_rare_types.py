"""A column that is not used hinders nothing, whatever it holds."""

import gzip
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from pyarrow import parquet

from scorecheck import InputError, evaluate

TABLE = pa.table({"y": [1, 0, 1, 0], "s": [0.9, 0.7, 0.6, 0.2]})
WIDE = pa.array(map(Decimal, ["0.9", "0.7", "0.6", "0.2"]), pa.decimal256(76, 38))
RARE = {
    "wide decimal": WIDE,
    "intervals": pa.array([[pa.MonthDayNano([1, 2, 3])]] * 4),
    "runs": pa.RunEndEncodedArray.from_arrays([4], [1]),
    "empty struct": pa.array([{}] * 4, pa.struct([])),
}


def auc(data):
    return evaluate("y", "s", data=data).auc().value


@pytest.mark.parametrize("kind", RARE)
def test_in_arrow(kind, tmp_path):
    table = TABLE.append_column("x", RARE[kind])
    assert auc(table) == auc(table.to_reader()) == 0.75
    for open_writer in (pa.ipc.new_file, pa.ipc.new_stream):
        with open_writer(path := tmp_path / "a", table.schema) as writer:
            writer.write(table)
        assert auc(path) == 0.75


@pytest.mark.parametrize(
    "table",
    [
        TABLE.append_column("x", WIDE),
        TABLE.set_column(1, "s", WIDE),
        TABLE.append_column("s", TABLE["s"]),
    ],
)
def test_in_parquet(table, tmp_path):
    parquet.write_table(table, path := tmp_path / "a.parquet")
    (packed := tmp_path / "b.parquet.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert auc(path) == auc(packed) == 0.75


@pytest.mark.parametrize("value", ["INTERVAL 3 DAY", "1::VARIANT"])
def test_in_parquet_from_duckdb(value, tmp_path, monkeypatch):
    if "VARIANT" in value:
        pytest.importorskip("pyarrow", minversion="27")
    duckdb.sql(f'SELECT *, {value} AS x FROM "TABLE"').write_parquet(path := f"{tmp_path}/a")
    assert auc(path) == 0.75
    monkeypatch.setattr("scorecheck.sources.files.columnar.find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"rare type of column.*\[sql\]"):
        auc(path)
