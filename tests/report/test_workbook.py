"""The workbook holds the CSV tables, with numbers as numbers and text as text."""

import csv
import math

import filed
import openpyxl
import pytest

from scorecheck import InputError, evaluate
from scorecheck.report import workbook
from scorecheck.report.text import printable


@pytest.fixture
def written(tmp_path):
    return lambda review: openpyxl.load_workbook(*review.save_tables(tmp_path / "t.xlsx"))


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("review", [filed.failed, filed.of_classes])
def test_each_sheet_is_a_csv_table(written, review, tmp_path):
    book, paths = written(review()), review().save_tables(tmp_path / "csv")
    assert book.sheetnames[:2] == ["Cover", "Contents"]
    assert [each["Sheet"] for each in rows_of(book["Contents"])[: len(paths)]] == book.sheetnames[
        2:
    ]
    for path, sheet in zip(paths, book.worksheets[2:], strict=True):
        with path.open(newline="", encoding="utf-8") as file:
            texts = [cell for row in csv.reader(file) for cell in row]
        for text, cell in zip(texts, (cell for row in sheet for cell in row), strict=True):
            assert cell.data_type != "f"
            assert cell.hyperlink is None
            if isinstance(cell.value, str):
                assert cell.value in (printable(text), printable(text[1:]))
            elif cell.value is None or isinstance(cell.value, bool):
                assert text == ("" if cell.value is None else str(cell.value))
            else:
                assert math.isclose(cell.value, float(text), rel_tol=1e-15)


def test_the_cover_and_the_gates(written):
    book = written(filed.failed())
    said = {cell for row in book["Cover"].values for cell in row}
    assert {"Credit Risk", "red", "amber", *map(printable, filed.NAMES)} <= said
    assert any(str(each).startswith("The review failed") for each in said)
    assert all(cell.data_type != "f" for row in book["Cover"] for cell in row)
    wanted = {"condition": "events > 900", "level": "warn", "name": "data.events", "value": 52}
    assert rows_of(book["gates"])[-1] == wanted | {"holds": False}


def test_what_excel_cannot_hold_as_a_number_is_text_or_empty(written):
    found = rows_of(written(evaluate([1, 0, 1, 0], [0.0, 0.2, 0.9, 0.1]))["measures"])
    values = {each["measure"]: each["value"] for each in found}
    assert (values["calibration.log_loss"], values["data.horizon"]) == ("inf", None)
    large = evaluate([1, 0], [2**60 + 1, 2**60])
    assert rows_of(written(large)["thresholds"])[0]["threshold"] == str(2**60 + 1)


def test_long_tables_are_split_and_sheets_have_names_that_excel_takes(written, monkeypatch):
    long = "a/b:[c]'" + "x" * 40
    tables = {"history": [{"n": n} for n in range(5)], long: [{"n": 0}], f"{long}y": [{"n": 0}]}
    monkeypatch.setattr(workbook, "summary_tables", lambda _: tables)
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    book = written(filed.failed())
    assert book.sheetnames[2:5] == ["history-2", "history-3", "history-4"]
    assert [e["n"] for sheet in book.worksheets[2:5] for e in rows_of(sheet)] == [0, 1, 2, 3, 4]
    assert len({each for each in book.sheetnames if len(each) <= 31}) == 7


def test_a_cell_that_is_too_long_is_refused_by_name(written, tmp_path):
    with pytest.raises(InputError, match=r"'measures' has 40,000 letters in a cell of 'score'"):
        written(evaluate([1, 0], {"s" * 40_000: [2, 1]}))
    assert not list(tmp_path.iterdir())
