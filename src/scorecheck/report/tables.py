"""The summary's tables as CSV: numbers in full, and text that a spreadsheet will not run."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from scorecheck.report.folders import file_names, folder_to_write, make_folder
from scorecheck.system.output import whole_file

if TYPE_CHECKING:
    import polars as pl

Row: TypeAlias = dict[str, object]

# How a formula starts. A spreadsheet shows a cell that starts with an apostrophe as text.
_FORMULA = "^(\\s*[-=+@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])"
_ESTIMATE = {"value", "low", "high", "se"}
# What a report on classes holds once for them all, adjusted for their number.
_SHARED = ("options", "schema", "version", "findings", "comparisons")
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


def save_tables(summary: Mapping[str, object], folder: Path, inputs: Iterable[Path]) -> list[Path]:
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


def summary_tables(summary: Mapping[str, object]) -> dict[str, list[Row]]:
    """Each list of objects is a table, and single results gather in ``measures``.

    Curves are left out, because the summary holds them thinned for drawing.
    """
    tables: dict[str, list[Row]] = defaultdict(list)

    def visit(node: object, path: tuple[str, ...], place: Row) -> None:
        name = ".".join(path)
        if isinstance(node, list):
            if node and all(isinstance(each, Mapping) for each in node):
                tables[name] += [place | _flat(each) for each in node]
        elif not isinstance(node, Mapping):
            tables["measures"].append(place | {"measure": name, "value": node})
        elif node.keys() >= _ESTIMATE:
            tables["measures"].append(place | {"measure": name} | _flat(node))
        elif path == ("classes",):
            for own, each in node.items():
                visit({key: e for key, e in each.items() if key not in _SHARED}, (), {"class": own})
        elif path in (("scores",), ("models",)):
            for score, each in node.items():
                visit(each, (), place | {"score": score})
        elif path == ("periods",) and place.keys() <= {"class"}:
            for period, each in node.items():
                visit(each, (), place | {"period": period})
        elif path == ("groups",) and place.keys() <= {"class"}:
            for by, groups in node.items():
                for group, each in groups.items():
                    visit(each, (), place | {"by": by, "group": group})
        else:
            for key, each in node.items():
                visit(each, (*path, key), place)

    # The average at the top is the first model's, which ``models`` gives with its name.
    visit({key: each for key, each in summary.items() if key not in ("options", "macro")}, (), {})
    return dict(tables)


def _flat(entry: Mapping[str, object], prefix: str = "") -> Row:
    """Nested objects as columns: ``recall``, ``recall.low`` and so on."""
    row: Row = {}
    for key, each in entry.items():
        if isinstance(each, Mapping):
            row |= _flat(each, f"{prefix}{key}.")
        elif not isinstance(each, list):
            row[prefix[:-1] if prefix and key == "value" else prefix + key] = each
    return row


def _write(path: Path, rows: list[Row]) -> None:
    found = dict.fromkeys(key for row in rows for key in row)
    header = [key for key in _PLACE if key in found] + [key for key in found if key not in _PLACE]
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, header))
        writer.writerows([_cell(row.get(key)) for key in header] for row in rows)


def _cell(value: object) -> object:
    return _as_text(value) if isinstance(value, str) and value != "-inf" else value


def _as_text(words: str) -> str:
    return "'" + words if re.match(_FORMULA, words) else words
