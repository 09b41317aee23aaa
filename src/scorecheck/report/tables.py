"""The summary's tables as CSV: numbers in full, and text that a spreadsheet will not run."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import dropwhile, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from scorecheck.core import long_table
from scorecheck.core.long_table import Step, figures
from scorecheck.questions.classes.shape import ClassSummary
from scorecheck.report.folders import file_names, folder_to_write, make_folder
from scorecheck.system.output import whole_file

if TYPE_CHECKING:
    import polars as pl

Row: TypeAlias = dict[str, object]

# How a formula starts. A spreadsheet shows a cell that starts with an apostrophe as text.
_FORMULA = "^(\\s*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])"
# What a report on classes holds once for them all, adjusted for their number.
_SHARED = ("options", "schema", "version", "findings", "comparisons")
# The keys that lead to a whole result, whose names become these columns.
_PARTS = ("classes", "groups", "periods", "scores", "models")
_PLACE = ("class", "by", "group", "period", "score")


def spreadsheet_safe(frame: "pl.DataFrame") -> "pl.DataFrame":
    """Put an apostrophe before each header and text cell that would be read as a formula."""
    import polars as pl

    columns: dict[str, pl.Series] = {}
    for given, column in frame.to_dict().items():
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            column = column.alias("").cast(pl.String).str.replace(_FORMULA, "'${1}")
        name = _as_text(given)
        while name != given and (name in frame.columns or name in columns):
            name = "'" + name
        columns[name] = column
    return pl.DataFrame(columns)


def save_tables(summary: object, folder: Path, inputs: Iterable[Path]) -> list[Path]:
    """Write each table of the summary to a file of its own."""
    folder, tables = folder_to_write(folder), summary_tables(summary)
    paths = table_paths(tables, folder)
    make_folder(folder, paths, inputs)
    for path, rows in zip(paths, tables.values(), strict=True):
        with whole_file(path, inputs) as draft:
            _write(draft, rows)
    return paths


def table_paths(names: Iterable[str], folder: Path) -> list[Path]:
    return [folder / f"{name}.csv" for name in file_names([each] for each in names)]


def summary_tables(summary: object) -> dict[str, list[Row]]:
    """Each list of objects is a table, and single results gather in ``measures``.

    Curves are left out, because the summary holds them thinned for drawing.
    """
    tables: dict[str, dict[long_table.Path, Row]] = defaultdict(dict)
    held = (each for each in figures(summary, _is_tabled) if each.fields)
    for parent, siblings in groupby(held, lambda each: each.path[:-1]):
        place, own = _placed(parent)
        at = next((at for at, step in enumerate(own) if step.kind == "row"), None)
        if at is None:
            start = "".join(f"{step.name}." for step in own)
            for path, fields in siblings:
                tables["measures"][path] = {**place, "measure": start + path[-1].name, **fields}
            continue
        table = tables[".".join(step.name for step in own[:at])]
        row = table.setdefault(parent[: len(parent) - len(own) + at + 1], place)
        # What names the row is in its cells. A name further on tells its columns apart.
        start = "".join(f"{e.name}." for e in dropwhile(lambda e: e.kind != "key", own[at:]))
        for path, fields in siblings:
            for key, each in fields.items():
                row[f"{start}{path[-1].name}.{key}".removesuffix(".value")] = each
    found = {name: list(rows.values()) for name, rows in tables.items()}
    if cells := _confusion_rows(summary):
        found["confusion"] = cells
    if (reference := getattr(summary, "reference", None)) and reference.migration:
        found["migration"] = list(reference.migration.cells())
    return found | {"gates": _gate_rows(summary)} if "gates" in found else found


def _confusion_rows(summary: object) -> list[Row]:
    models = summary.models if isinstance(summary, ClassSummary) else {}
    return [
        {"class": true, "score": name, "highest": highest, "count": count}
        for name, model in models.items()
        for true, highest, count in (model.confusion.cells() if model.confusion else ())
    ]


def _gate_rows(summary: Any) -> list[Row]:
    """One for each figure tested, and one for a gate that found none to test."""
    return [
        {"condition": gate["condition"], "level": gate["level"]} | result
        for gate in summary["gates"]
        for result in gate["results"] or [{"name": None, "value": None, "holds": gate["holds"]}]
    ]


def _is_tabled(path: long_table.Path) -> bool:
    step = path[-1]
    if step.kind == "key":
        is_shared = len(path) == 3 and path[0].name == "classes" and step.name in _SHARED
        return not is_shared and path != (Step("options"),)
    if step.kind == "row":
        return all(each.kind != "row" for each in path[:-1])  # a cell holds no list
    return step.kind != "item"


def _placed(path: long_table.Path) -> tuple[Row, long_table.Path]:
    """The columns that say whose result it is, and the path within that result."""
    place: Row = {}
    for at, (name, kind) in enumerate(path):
        if kind == "key" and name not in _PARTS:
            return place, path[at:]
        if kind != "key":
            place["by" if kind == "column" else kind] = name
    return place, ()


def columns_of(rows: list[Row]) -> list[str]:
    found = dict.fromkeys(key for row in rows for key in row)
    return [key for key in _PLACE if key in found] + [key for key in found if key not in _PLACE]


def _write(path: Path, rows: list[Row]) -> None:
    header = columns_of(rows)
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, header))
        writer.writerows([_cell(row.get(key)) for key in header] for row in rows)


def _cell(value: object) -> object:
    return _as_text(value) if isinstance(value, str) and value != "-inf" else value


def _as_text(words: str) -> str:
    return "'" + words if re.match(_FORMULA, words) else words
