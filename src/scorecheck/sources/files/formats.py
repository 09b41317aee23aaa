"""Tell a file's format from its first bytes, and open it with the reader for that format."""

import re
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile

from scorecheck.errors import InputError, spell_option
from scorecheck.options import Options
from scorecheck.reduce.batch import Field
from scorecheck.sources.files import loaded
from scorecheck.sources.files.arff import open_arff
from scorecheck.sources.files.columnar import Columnar
from scorecheck.sources.files.delimited import Delimited
from scorecheck.sources.files.documents import open_document
from scorecheck.sources.files.jsonlines import JsonLines
from scorecheck.sources.files.nested import reaching
from scorecheck.sources.files.packing import (
    DAMAGE,
    ZIP,
    container_kind,
    inner_name,
    open_bytes,
    seekable,
)
from scorecheck.sources.files.paths import File
from scorecheck.sources.files.statistical import PACKAGES, open_statistical
from scorecheck.sources.files.table import Table

_TEXT_START = rb"(\xef\xbb\xbf)?\s*"
_SIGNATURES = {
    rb"PAR1": "Parquet",
    rb"ARROW1": "Arrow",
    rb"\xff\xff\xff\xff": "Arrow stream",
    rb"\xd0\xcf\x11\xe0": "xls",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01": "Stata",
    rb"\$FL[23]": "SPSS",
    rb"\0{12}\xc2\xea\x81\x60": "SAS",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
    _TEXT_START + rb"(%.*\n\s*)*(?i:@relation)\s": "ARFF",
    _TEXT_START + rb'\{\s*["}]': "JSON Lines",
    _TEXT_START + rb"\[\s*([{\[]|\]\s*\Z)": "JSON",
}
_SAVE = "Save the table as CSV or Parquet"
_UNREAD = {
    rb"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it",
    rb"BZh\d1AY": "compressed with bzip2. Unpack it",
    rb"\xfd7zXZ": "compressed with xz. Unpack it",
    rb"\x04\x22\x4d\x18": "compressed with LZ4. Unpack it",
    rb"\x1f\x8b": "packed twice. Unpack it",
    rb"7z\xbc\xaf": "a 7z archive. Unpack it",
    rb"Rar!\x1a": "a RAR archive. Unpack it",
    rb"(?s).{256}\0ustar": "a tar archive. Unpack it",
    rb"\x80[\x02-\x05]": f"a Python pickle, which could run any code if it were opened. {_SAVE}",
    rb"\x93NUMPY": "one NumPy array (.npy). Save named arrays with numpy.savez(path, y=..., s=...)",
    rb"(RD[XAB][23]\n)?[XB]\n\0\0\0": f"R's own format (.rds or .RData). {_SAVE}",
    rb"\x89HDF": f"an HDF5 file. {_SAVE}",
    rb"MATLAB \d\.\d MAT": f"a MATLAB file. {_SAVE}",
    rb"ORC[\0-\x08\n\x0e-\x1f]": f"an ORC file. {_SAVE}",
    rb"Obj\x01": f"an Avro file. {_SAVE}",
    rb"FEA1": f"a Feather file of version 1. {_SAVE}",
    rb"\*\*COMPRESSED\*\*": "a SAS CPORT file. Save the table as sas7bdat or xpt",
    rb"(?s).{40}ASCII SPSS PORT": "a portable SPSS file. Save the table as sav",
    rb"\0\x01\0\0Standard (Jet|ACE)": f"an Access database. {_SAVE}",
    rb"SQLite format 3\0|(?s:.{8})DUCK.{0,3}\0": "a database. Name it alone, with --query",
    rb"%PDF-": f"a PDF document. {_SAVE}",
    _TEXT_START + rb"(?i:<(\?xml|!doctype|html|table))": f"XML or a web page. {_SAVE}",
}
_BY_SUFFIX = {
    ".parquet": "Parquet",
    ".pq": "Parquet",
    ".arrow": "Arrow",
    ".feather": "Arrow",
    ".ipc": "Arrow",
    ".xlsx": "xlsx",
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
}
TEXT_FORMATS = ("CSV", "JSON Lines")
_WORKBOOKS = ("xlsx", "xls")
CELLS_OF_TEXT = (*TEXT_FORMATS, "JSON", "ARFF", *_WORKBOOKS)
# The formats that each option is for.
FORMATS_OF_OPTION = {
    "sheet": _WORKBOOKS,
    "encoding": (*TEXT_FORMATS, "JSON", "ARFF", *PACKAGES),
    "separator": ("CSV",),
    "no_header": ("CSV", *_WORKBOOKS),
}


def format_by_name(name: str) -> str | None:
    plain = name.lower().removesuffix(".gz")
    if plain.endswith((".csv", ".tsv", ".tab", ".txt")):
        return "CSV"
    return next((kind for suffix, kind in _BY_SUFFIX.items() if plain.endswith(suffix)), None)


def format_of(file: File) -> str:
    if file.scan is not None:
        return "Parquet"
    if file.path.stat().st_size == 0:
        raise InputError(f"{file.name} is empty. It needs a header and at least one row.")
    with open_bytes(file) as stream:
        start = stream.read(512)
    if start.startswith(ZIP):
        return _container(file)
    for signature, what in _UNREAD.items():
        if re.match(signature, start):
            raise InputError(f"{file.name} is {what}.")
    signed = (kind for signature, kind in _SIGNATURES.items() if re.match(signature, start))
    name = inner_name(file)
    only_read = {".json": "JSON", ".arff": "ARFF"}.get(Path(name).suffix, "CSV")
    return next(signed, format_by_name(name) or only_read)


def _container(file: File) -> str:
    try:
        with ZipFile(seekable(file)) as archive:
            kind = container_kind(archive)
    except DAMAGE:
        kind = None
    if kind is None:
        raise InputError(f"{file.name} holds another zip archive. Unpack it.")
    if kind not in ("xlsx", "npz"):
        raise InputError(f"{file.name} is in the {kind} format. Save the table as CSV or xlsx.")
    return kind


def check_one_format(files: Sequence[File]) -> None:
    """A folder often holds the same rows in two formats, which must not count twice."""
    kinds = {format_of(file): file.name for file in files}
    if len(kinds) > 1:
        (kind, name), (other_kind, other), *_ = kinds.items()
        raise InputError(
            f"{name} is {kind}, but {other} is read as {other_kind}. "
            "Name files of one format, with a pattern such as 'folder/**/*.parquet'."
        )
    paths = {file.path for file in files}
    for file in files:
        if file.path.suffix.lower() in (".zip", ".gz"):
            copies = {file.path.with_suffix(""), file.path.with_name(Path(inner_name(file)).name)}
            if twins := (copies - {file.path}) & paths:
                raise InputError(
                    f"{file.name} looks like a packed copy of {twins.pop().name}, so its rows "
                    "would count twice. Name one of them."
                )


def open_table(file: File, fields: Sequence[Field], options: Options) -> Table:
    return reaching(lambda stored: _open(file, stored, options), fields)


def _open(file: File, fields: Sequence[Field], options: Options) -> Table:
    kind = format_of(file)
    for option, kinds in FORMATS_OF_OPTION.items():
        if getattr(options, option) not in (None, False) and kind not in kinds:
            raise InputError(
                f"{spell_option(option)} is for {', '.join(kinds)} files, but {file.name} is "
                f"{kind}. Leave it out."
            )
    names = list(dict.fromkeys(field.name for field in fields))
    if kind == "CSV":
        return Delimited(file, names, options)
    if kind in ("JSON", "JSON Lines"):
        return open_document(file, names, options, kind) or JsonLines(file, names, options)
    if kind in _WORKBOOKS:
        from scorecheck.sources.files.workbook import Workbook

        return Workbook(file, fields, options, kind)
    if kind in PACKAGES:
        return open_statistical(file, names, options, kind)
    if kind == "npz":
        return loaded.open_arrays(file, names)
    if kind == "ARFF":
        return open_arff(file, names, options)
    return Columnar(file, names, options, kind)
