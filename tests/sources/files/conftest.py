import numpy as np
import pytest

from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources import open_source


def values_of(column):
    values = column.values.tolist()
    if column.texts is not None:
        values = [column.texts[code] for code in values]
    missing = np.zeros(len(values), bool) if column.missing is None else column.missing
    return [None if absent else value for value, absent in zip(values, missing, strict=True)]


@pytest.fixture
def read():
    """Read columns (by default a label y and a score s) as lists, with each row's place."""

    def read(data, kinds=None, **options):
        fields = [Field(*each) for each in (kinds or {"y": "label", "s": "number"}).items()]

        def as_rows(batch):
            assert len(batch.columns[fields[0]].values) <= options.get("batch_rows", np.inf)
            columns = [values_of(batch.columns[field]) for field in fields]
            places = [batch.place(row, fields[-1]) for row in range(len(columns[0]))]
            return list(zip(*columns, places, strict=True))

        def merge(parts):
            return [row for part in parts for row in part]

        time = next((field.name for field in fields if field.kind == "time"), None)
        source = open_source(data, fields, Options(time=time, **options))
        rows = source.fold(as_rows, merge)
        assert repr(source.fold(as_rows, merge)) == repr(rows)
        names = [*(field.name for field in fields), "places"]
        table = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
        return table | {"description": source.description}

    return read


@pytest.fixture
def save(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def block_bytes(monkeypatch):
    """Cut text files into blocks of a few bytes, as large files are cut into megabytes."""
    monkeypatch.setattr("scorecheck.sources.files.lines.BLOCKS_PER_PIECE", 2)
    return lambda size: monkeypatch.setattr("scorecheck.sources.files.lines.BLOCK_BYTES", size)
