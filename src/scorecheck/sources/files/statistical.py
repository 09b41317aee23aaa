"""The files of SAS, Stata and SPSS, through ReadStat. Every missing code becomes null."""

import re
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import polars as pl

from scorecheck.errors import InputError, needs_extra, spell_option
from scorecheck.options import Options
from scorecheck.sources.files.display_formats import as_displayed
from scorecheck.sources.files.loaded import Loaded, refusing_damage
from scorecheck.sources.files.packing import seekable
from scorecheck.sources.files.paths import File

PACKAGES = {
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
    "Stata": "read_dta",
    "SPSS": "read_sav",
}


def open_statistical(file: File, names: Sequence[str], options: Options, kind: str) -> Loaded:
    with needs_extra("stats", f"Reading a {kind} file"):
        import pyreadstat
    source, package = seekable(file), kind.split()[0]

    def call(**arguments: Any) -> tuple[pl.DataFrame, Any]:
        given = BytesIO(source.getvalue()) if isinstance(source, BytesIO) else source
        errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError, ValueError)
        with refusing_damage(file, kind, *errors):
            try:
                frame, meta = getattr(pyreadstat, PACKAGES[kind])(
                    given,
                    output_format="polars",
                    encoding=options.encoding,
                    disable_datetime_conversion=True,  # it knows few formats, and DTDATE wrongly
                    **arguments,
                )
            except errors as error:
                if not re.search("encoding|character set|codec", str(error)):
                    raise
                raise InputError(
                    f"The text in {file.name} cannot be decoded ({error}). Name its encoding, "
                    f"such as {spell_option('encoding', 'cp1252')}."
                ) from error
        return frame, meta

    _, described = call(metadataonly=True)

    def restored(column: pl.Series, is_named: bool) -> pl.Series:
        stored = described.readstat_variable_types[column.name]
        if stored == "string":
            return column
        if stored == "float":  # which pyreadstat widens, so that 0.7 would lie below 0.7
            column = column.cast(pl.Float32)
        shown = described.original_variable_types[column.name] or ""
        if (displayed := as_displayed(column, package, shown)) is not None:
            return displayed
        if is_named:
            raise InputError(
                f"{column.name!r} in {file.name} has the date format {shown}, which puts some of "
                f"its numbers outside the years 1 to 9999. Correct them or the format in {package}."
            )
        return column

    def read(named: list[str], whole: bool) -> pl.DataFrame:
        frame, _ = call(usecols=None if whole or not named else named)
        size = len(source.getvalue()) if isinstance(source, BytesIO) else source.stat().st_size
        # A transport file does not count its rows, but it is made of records of 80 bytes.
        if (described.number_rows or 0) > len(frame) or (kind == "SAS transport" and size % 80):
            raise InputError(f"{file.name} is a truncated {kind} file. Copy or export it again.")
        return pl.DataFrame([restored(each, each.name in named) for each in frame])

    return Loaded(file, names, described.column_names, read)
