"""Archives, JSON documents, npz, xls, and the files of statistical packages."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import sys
import tarfile
import zipfile
from datetime import date, datetime, time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlwt

from scorecheck import Calibrator, InputError, evaluate
from scorecheck.cli import main
from scorecheck.options import Options
from scorecheck.sources.files import first_rows

COLUMNS = {"y": [1, 0, 1, 0], "s": [0.1 + 0.2, 0.3, 0.125, 1e-20]}
FRAME = pl.DataFrame(COLUMNS)


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def write_xls(path, rows=None):
    book = xlwt.Workbook()
    book.add_sheet("notes").write(0, 0, "Read me")
    sheet = book.add_sheet("data")
    for row, cells in enumerate(rows or [["Title"], FRAME.columns, *FRAME.rows()]):
        for column, cell in enumerate(cells):
            style = xlwt.easyxf(num_format_str="M/D/YY" if isinstance(cell, date) else "General")
            sheet.write(row, column, cell, style)
    book.save(path)


def as_json(document):
    return lambda path: path.write_text(json.dumps(document, indent=1))


WRITERS = {
    "csv": FRAME.write_csv,
    "parquet": FRAME.write_parquet,
    "lines.json": FRAME.write_ndjson,
    "array.json": FRAME.write_json,
    "columns.json": lambda path: path.write_text(json.dumps({"model": "a", "k": [1]} | COLUMNS)),
    "indented.json": as_json(COLUMNS),
    "pandas.json": as_json(
        {"y": dict(enumerate(COLUMNS["y"])), "s": dict(reversed([*enumerate(COLUMNS["s"])]))}
    ),
    "split.json": as_json({"columns": FRAME.columns, "data": FRAME.rows()}),
    "table.json": as_json({"schema": {}, "data": FRAME.to_dicts()}),
    "npz": lambda path: np.savez(path, y=COLUMNS["y"], s=np.c_[COLUMNS["s"]], classes=[0, 1]),
    "xls": write_xls,
    "arff": lambda path: path.write_text(
        "@relation r\n@attribute y {0,1}\n@attribute s real\n@data\n"
        + FRAME.write_csv(include_header=False)
    ),
    "dta": lambda path: FRAME.to_pandas().to_stata(path, write_index=False),
    "new.dta": lambda path: pyreadstat.write_dta(FRAME.to_pandas(), path),
    "sav": lambda path: pyreadstat.write_sav(FRAME.to_pandas(), path),
    "zsav": lambda path: pyreadstat.write_sav(FRAME.to_pandas(), path, compress=True),
    "xpt": lambda path: pyreadstat.write_xport(FRAME.to_pandas(), path),
}
PACKINGS = {
    "": lambda name, content: content,
    ".gz": lambda name, content: gzip.compress(content),
    ".zip": lambda name, content: zipped(**{f"in/{name}": content, "__MACOSX/._a": "x"}),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_plain_and_packed(suffix, read, save, tmp_path):
    WRITERS[suffix](path := tmp_path / f"data.{suffix}")
    content = path.read_bytes()
    for ending, pack in PACKINGS.items():
        table = read(save(pack(path.name, content), path.name + ending), batch_rows=3)
        assert {name: list(map(float, table[name])) for name in COLUMNS} == COLUMNS


@pytest.mark.parametrize("suffix", WRITERS)
def test_apply_carries_the_rows_of_every_format(suffix, tmp_path):
    WRITERS[suffix](path := tmp_path / f"data.{suffix}")
    Calibrator.for_downsampling(0.5).save(fix := tmp_path / "fix.json")
    out = tmp_path / "out.csv"
    assert main(["apply", str(fix), str(path), "--score", "s", "--output", str(out)]) == 0
    assert pl.read_csv(out).drop("s_calibrated").to_dict(as_series=False) == COLUMNS


@pytest.mark.parametrize("suffix", [*list(WRITERS)[3:]])
def test_a_truncated_file_is_refused(suffix, read, save, tmp_path):
    WRITERS[suffix](path := tmp_path / f"data.{suffix}")
    content = path.read_bytes()
    cut = {"xls": 3000, "new.dta": 50, "zsav": 60, "xpt": 35, "arff": 7}.get(suffix, 12)
    with pytest.raises(InputError, match=r"truncated|cut short|1 value"):
        read(save(content[:-cut], path.name))


def tarred():
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return stream.getvalue()


def saved(write, *arguments, **named):
    write(stream := io.BytesIO(), *arguments, **named)
    return stream.getvalue()


REFUSED = {
    "pickle": pickle.dumps(COLUMNS),
    "bzip2": bz2.compress(b"y,s"),
    "xz": lzma.compress(b"y,s"),
    "tar archive": gzip.compress(tarred()),
    "one NumPy array": saved(np.save, np.zeros(3)),
    "R's own format": gzip.compress(b"X\n\0\0\0\x03\0\x04"),
    "HDF5": b"\x89HDF\r\n\x1a\n",
    "web page": b"<!DOCTYPE html><table>",
    "OpenDocument": zipped(**{"mimetype": "", "content.xml": ""}),
    "PyTorch": zipped(**{"model/data.pkl": ""}),
    "2 files .'a.csv', 'b.csv'": zipped(**{"a.csv": "y,s", "b.csv": "y,s"}),
    "truncated zip": zipped(**{"a.csv": "y,s\n1,2"})[:-30],
    "need pickle": saved(np.savez, y=[1], s=np.array([{}])),
    "'y' has 1, 's' has 2": saved(np.savez, y=[1], s=[1, 2]),
    "'s' holds Array": saved(np.savez, y=[1], s=[[0.1, 0.9]]),
    "no table with names": b"[[1, 0.9]]",
    "'s' more than once": b'[{"y": 1, "s": 1, "s": 2}]',
    "'y' has 2, 's' has 1": b'{"y": [1, 0], "s": [1]}',
    "other rows": b'{"y": {"0": 1}, "s": {"1": 1}}',
    "'high' at row 2": b'[{"y": 1, "s": 1}, {"y": 1, "s": "high"}]',
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_not_read_is_named(message, read, save):
    with pytest.raises(InputError, match=message):
        read(save(REFUSED[message], "data.json"))


def test_a_packed_copy_does_not_count_twice(read, save, tmp_path):
    save(content := "y,s\n1,2\n", "in/a.csv")
    save(zipped(**{"a.csv": content}), "in/backup.zip")
    with pytest.raises(InputError, match=r"packed copy of a\.csv"):
        read(tmp_path / "in")


def test_json_lines_of_one_row_among_others(read, save):
    parts = [save('{"v": [1], "y": 1, "s": 2}\n' * rows, f"{rows}.json") for rows in (1, 2)]
    assert read(parts)["s"] == [2, 2, 2]


def test_too_large_a_document_is_refused(read, save, monkeypatch):
    monkeypatch.setattr("scorecheck.sources.files.documents.MAX_BYTES", 20)
    with pytest.raises(InputError, match=r"limit of .* JSON Lines"):
        read(save(FRAME.write_json(), "a.json"))


def test_an_old_workbook_without_a_header(read, tmp_path):
    write_xls(path := tmp_path / "a.xls", [[date(2025, 1, 31), 0.5], [date(2025, 2, 1), 2]])
    table = read(path, {"1": "time", "2": "number"}, no_header=True)
    assert table["1"] == [datetime(2025, 1, 31), datetime(2025, 2, 1)]
    assert (table["2"], table["places"]) == ([0.5, 2], ["cell B1", "cell B2"])


def test_missing_codes_are_missing(read, tmp_path):
    frame = pd.DataFrame({"s": [0.5, -99, 998], "c": ["a", "?", ""]})
    ranges = {"s": [-99, {"lo": 990, "hi": 999}], "c": ["?"]}
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", missing_ranges=ranges)
    table = read(path, {"s": "number", "c": "key"})
    assert (table["s"], table["c"]) == ([0.5, None, None], ["a", None, None])
    frame = pd.DataFrame({"s": [0.5, "a", None]})
    pyreadstat.write_dta(frame, path := tmp_path / "a.dta", missing_user_values={"s": ["a"]})
    assert read(path, {"s": "number"})["s"] == [0.5, None, None]


def test_stata_dates_of_every_unit(read, tmp_path):
    starts = {
        "tc": (8, 14, 9),
        "td": (8, 14),
        "tw": (8, 13),
        "tm": (8, 1),
        "tq": (7, 1),
        "th": (7, 1),
    }
    frame = pd.DataFrame({unit: pd.to_datetime(["2025-08-14 09:00", None]) for unit in starts})
    frame.to_stata(path := tmp_path / "a.dta", convert_dates={unit: unit for unit in starts})
    table = read(path, dict.fromkeys(starts, "time"))
    for unit, start in starts.items():
        assert table[unit] == [datetime(2025, *start), None]


@pytest.mark.parametrize(
    ("write", "shown", "number"),
    [
        (pyreadstat.write_xport, "MONYY7.", 23772),
        (pyreadstat.write_xport, "E8601DT19.", 23772 * 86400),
        *(
            (pyreadstat.write_xport, shown, 23772 * 86400)
            for shown in ("DTDATE9.", "DTMONYY7.", "NLDATMDT.", "EURDFDT20.", "datetime20.")
        ),
        (pyreadstat.write_xport, "DEUDFDE9.", 23772),
        (pyreadstat.write_dta, "%tC", (23772 * 86400 + 27) * 1000),  # after 27 leap seconds
        (pyreadstat.write_dta, "%tcDDmonCCYY", 23772 * 86400 * 1000),
        (pyreadstat.write_dta, "%tdDD/NN/CCYY", 23772),
        (pyreadstat.write_sav, "MOYR8", (date(2025, 1, 31) - date(1582, 10, 14)).days * 86400),
    ],
)
def test_a_date_is_known_by_its_display_format(write, shown, number, read, tmp_path):
    write(pd.DataFrame({"t": [float(number)]}), tmp_path / "a", variable_format={"t": shown})
    assert read(tmp_path / "a", {"t": "time"})["t"] == [datetime(2025, 1, 31)]


def test_seconds_with_a_format_for_days_are_refused_only_if_used(read, tmp_path):
    frame = pd.DataFrame({"y": [1], "s": [0.5], "t": [23772.0 * 86400]})
    pyreadstat.write_xport(frame, path := tmp_path / "a.xpt", variable_format={"t": "DATE9."})
    assert first_rows(path, Options()).row(0) == (1, 0.5, 23772 * 86400)
    with pytest.raises(InputError, match=r"'t' .* format DATE9.* outside the years"):
        read(path, {"t": "time"})


def test_a_length_of_time_is_not_cut_to_a_time_of_day(tmp_path):
    frame = pd.DataFrame({"at": [3600.5, None], "took": [3600, 30 * 3600]})
    formats = dict.fromkeys(frame, "TIME8")
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_format=formats)
    assert first_rows(path, Options()).rows() == [(time(1, 0, 0, 500_000), 3600), (None, 108_000)]


def test_a_stata_float_is_at_the_threshold_that_it_prints_as(tmp_path):
    frame = pd.DataFrame({"y": [0, 1] * 3, "p": np.float32([0.1, 0.7, 0.7, 0.9, 0.9, 0.7])})
    frame.to_stata(path := tmp_path / "a.dta", write_index=False)
    assert evaluate("y", "p", data=path).measure("alert_rate", threshold=0.7).value == 5 / 6


@pytest.mark.parametrize("suffix", [each for each in WRITERS if each != "xls"])
def test_every_format_shows_its_columns_before_any_is_named(suffix, tmp_path):
    WRITERS[suffix](path := tmp_path / f"data.{suffix}")
    assert first_rows(path, Options()).shape == (4, 2)


@pytest.mark.parametrize("named", [[], ["--label", "y", "--score", "s"]])
def test_a_saved_result_is_no_table(named, run):
    Path("a.json").write_text(json.dumps(evaluate("y", "s", data=FRAME).to_dict()))
    status, _, err = run("report", "a.json", *named)
    assert (status, "is a saved result" in err, "--previous" in err) == (2, True, True)


@pytest.mark.parametrize("method", ["STORED", "DEFLATED", "BZIP2", "LZMA"])
def test_a_zip_with_a_damaged_byte_is_refused_or_read_whole(method, read, save):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", getattr(zipfile, f"ZIP_{method}")) as archive:
        archive.writestr("é.csv", "y,s\n1,2\n")
    for position in range(4, len(stream.getvalue()), 9):
        content = bytearray(stream.getvalue())
        content[position] ^= 255
        try:
            assert read(save(bytes(content), "a.zip"))["s"] == [2]
        except InputError as error:
            assert "a.zip" in str(error)


ARFF = """% Cases
@RELATION 'some cases'
@ATTRIBUTE 'the class' {'a, b',c}
@attribute s NUMERIC
@attribute\tnote string

@DATA
'a, b', 0.5, 'it\\'s'
% between rows
c,?,"?"
"""


def test_arff_with_quotes_comments_and_gaps(read, save):
    table = read(save(ARFF, "a"), {"the class": "label", "s": "number", "note": "key"})
    assert (table["the class"], table["s"]) == (["a, b", "c"], [0.5, None])
    assert table["note"] == ["it's", "?"]
    for row, message in (("{1 0.5}", "line 11 .* sparse"), ("c,1,x,{3}", "line 11 .* 4 values")):
        with pytest.raises(InputError, match=message):
            read(save(ARFF + row, "a"), {"s": "number"})


def test_the_extra_is_named(read, tmp_path, monkeypatch):
    WRITERS["dta"](path := tmp_path / "a.dta")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"Stata.*\[stats\]"):
        read(path)


@pytest.mark.parametrize("option", [{"separator": ";"}, {"no_header": True}])
def test_options_for_text_are_refused_elsewhere(option, read, tmp_path):
    FRAME.write_parquet(path := tmp_path / "a.parquet")
    for data in (path, FRAME):
        with pytest.raises(InputError, match=r"--(separator|no-header)"):
            evaluate("y", "s", data=data, **option)
