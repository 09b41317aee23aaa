"""Where rows come from. Each kind of input loads its libraries only when it is used."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorecheck.errors import InputError, needs_extra, spell_option
from scorecheck.options import OPTIONS, Options
from scorecheck.options.selection import as_given
from scorecheck.reduce.batch import CURRENT, Batch, Field, Selected, Source
from scorecheck.sources.databases import database_kind, run_query
from scorecheck.sources.memory import tables_in_memory
from scorecheck.sources.tables import Tables, is_path
from scorecheck.system.forks import check_polars

if TYPE_CHECKING:
    import polars as pl

    from scorecheck.sources.selection import Selection

__all__ = ["fetched", "files_of", "first_column", "is_path", "open_source", "read_frames"]


def files_of(*inputs: Any) -> list[Path]:
    """The local files that these inputs are read from, if any."""
    if not (paths := [each for each in map(as_given, inputs) if is_path(each)]):
        return []
    from scorecheck.sources.files import input_paths

    return [path.absolute() for each in paths for path in input_paths(each)]


def fetched(data: Any, options: Options) -> Any:
    """The data in a form that gives the same rows at every reading: a query's result, saved."""
    if not is_path(data) and options.query is None:
        return data
    from scorecheck.sources.files.paths import File

    several = data if isinstance(data, list | tuple) else [data]
    if isinstance(only := several[0] if len(several) == 1 else None, File):
        return data
    if options.query is not None:
        return run_query(only, as_given(options.query))
    if kind := database_kind(only):
        raise InputError(
            f"The input is a {kind} database. Say which rows to read with "
            f"{spell_option('query', 'SELECT * FROM scores')}."
        )
    return data


def open_source(data: Any, fields: Sequence[Field], options: Options) -> Source:
    data = fetched(data, options)
    if _needs_selection(fields, options):
        return _selection(data, fields, options)
    return _open_tables(data, fields, options).source(fields, options)


def first_column(data: Any, options: Options) -> str:
    for name in _open_tables(data, [], options).names:
        return str(name)
    raise InputError("The table has no columns.")


def read_frames(
    data: Any, fields: Sequence[Field], options: Options, output: str = ""
) -> tuple[Iterator[tuple[Batch, "pl.DataFrame"]], Selected | None]:
    """Each typed batch of files beside the same rows with every column, and what was selected."""
    from scorecheck.sources import files
    from scorecheck.sources.files.source import FileSource

    if not _needs_selection(fields, options):
        return files.read_frames(data, fields, options, output), None
    selection = _selection(data, fields, options, whole=True)
    assert isinstance(selection.source, FileSource)
    return selection.with_joined(files.frames_of(selection.source, output)), selection


def _needs_selection(fields: Sequence[Field], options: Options) -> bool:
    return bool(options.where or options.join) or CURRENT in fields


def _selection(
    data: Any, fields: Sequence[Field], options: Options, *, whole: bool = False
) -> "Selection":
    from scorecheck.sources.selection import Selection
    from scorecheck.sources.selection.reading import share_reading_options

    check_polars()
    second, joined = None, as_given(options.join)
    if joined is not None:
        if kind := database_kind(joined):
            raise InputError(
                f"{spell_option('join')} takes a table, not a {kind} database. Join in "
                f"{spell_option('query')}, or save the table as a file."
            )
        options, theirs = share_reading_options(options, data, joined)
        second = _open_tables(joined, fields, theirs, "join")
    return Selection(_open_tables(data, fields, options), second, fields, options, whole=whole)


def _open_tables(
    data: Any, fields: Sequence[Field], options: Options, argument: str = "data"
) -> Tables:
    if not is_path(data):
        for option in options.changed():
            if OPTIONS[option].only_files:
                raise InputError(f"{spell_option(option)} applies only to files.")
        if tables := _open_frame(data, options):
            return tables
        if not hasattr(data, "__arrow_c_stream__"):
            raise InputError(
                f"{argument}= is a {type(data).__name__}. Pass a path, a mapping of names to "
                "arrays, an Arrow stream, or a pandas, Polars, Arrow, DuckDB, Dask or Spark table."
            )
        with needs_extra("sql", "Reading an Arrow stream"):
            from scorecheck.sources.files.copies import saved_stream
        data = saved_stream(data)
    from scorecheck.sources.files.stored import FileTables

    return FileTables(data, fields, options)


def _open_frame(data: Any, options: Options) -> Tables | None:
    library = type(data).__module__.partition(".")[0].strip("_")
    if library in ("dask", "dask_expr"):
        from scorecheck.sources.dask import DaskTables

        return DaskTables(data, options)
    if library == "pyspark":
        from scorecheck.sources.spark import SparkTables

        return SparkTables(data, options)
    # A relation looks like a frame, but would run its query again for each column.
    return None if library == "duckdb" else tables_in_memory(data, options)
