"""Delta tables, and Parquet on S3. A table's files are never read without its log."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from scorecheck.errors import InputError, first_line, needs_extra

# What shows that a folder is a table whose files also hold deleted and replaced rows.
_MARKS = {
    "Delta": "_delta_log/*.json",
    "Hudi": ".hoodie/hoodie.properties*",
    "Iceberg": "metadata/*.metadata.json",
}
_FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def lake_kind(folder: Path) -> str | None:
    if (folder / "_delta_log").is_dir():
        return "Delta"
    if (folder / ".hoodie").is_dir():
        return "Hudi"
    listed = (any(folder.glob(each)) for each in (_MARKS["Iceberg"], "metadata/*.avro"))
    return "Iceberg" if any(listed) else None


def refuse_parts_of_tables(paths: Iterable[Path]) -> None:
    stored = {path.parent for path in paths if path.suffix.lower() in (".parquet", ".orc", ".avro")}
    inner = {folder.resolve() for folder in stored}
    for folder in sorted(inner.union(*(each.parents for each in inner))):
        if kind := lake_kind(folder):
            raise part_of_table(folder.name, kind)


def part_of_table(name: str, kind: str) -> InputError:
    advice = "Read it with Polars or Spark and pass the data frame, or export it as Parquet."
    if kind == "Delta":
        advice = "Name the table's own folder, without a pattern, to read its present rows."
    article = "an" if kind == "Iceberg" else "a"
    return InputError(
        f"{name!r} is {article} {kind} table, whose files may hold deleted rows. {advice}"
    )


def scan_delta(location: str) -> tuple[pl.LazyFrame, int]:
    """The latest version and its number. Every reading sees that one, whatever is written since.

    Polars' own reader knows no column mapping, and loses deletion vectors under some paths.
    """
    with needs_extra("delta", "Reading a Delta table"):
        from deltalake import DeltaTable, QueryBuilder
        from deltalake.exceptions import DeltaError
    try:
        table = DeltaTable(location)
        # With one partition the rows come in the same order at every reading.
        engine = QueryBuilder({"datafusion.execution.target_partitions": "1"}).register("t", table)
        schema = pl.DataFrame(engine.execute("SELECT * FROM t LIMIT 0")).schema
    except (DeltaError, *_FAULTS) as error:
        raise InputError(
            f"Cannot read the log of the Delta table {location!r}, which tells its deleted rows "
            f"from the rest: {first_line(error)}"
        ) from error

    def frames(
        names: list[str] | None, condition: pl.Expr | None, limit: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        quoted = ['"' + each.replace('"', '""') + '"' for each in names or schema]
        query = f"SELECT {', '.join(quoted)} FROM t LIMIT {'ALL' if limit is None else limit}"
        try:
            for frame in map(pl.DataFrame, engine.execute(query)):
                yield frame if condition is None else frame.filter(condition)
        except Exception as error:  # the stream raises no class of its own
            raise OSError(first_line(error)) from error

    return register_io_source(frames, schema=schema), table.version()


def scan_s3(address: str) -> tuple[pl.LazyFrame, int | None]:
    """One object, a pattern, all Parquet under a prefix, or a Delta table with its version."""
    is_one = bool(re.search(r"\.(parquet|pq)$", address, re.IGNORECASE))
    if pattern := re.search(r"[^/]*[*?\[]", address):
        base, objects = address[: pattern.start()], address
    elif re.search(r"\.(csv|tsv|txt|gz|zip|jsonl?|xlsx?|arrow|feather)$", address, re.IGNORECASE):
        raise InputError(f"Only Parquet and Delta tables are read from S3. Download {address!r}.")
    else:
        base = address.rstrip("/") + "/"
        objects = f"{base}**/*.parquet"
    with _reaching(address):
        # Spark writes a folder under a name such as scores.parquet, so one object is only tried.
        if is_one and not pattern and not _exists(objects) and not _marked(base, "Delta"):
            scan = pl.scan_parquet(address, glob=False, hive_partitioning=False)
        elif not pattern and _marked(base, "Delta"):
            return scan_delta(base)
        elif not _exists(objects):
            raise InputError(f"No Parquet file is at {address!r}. Check the address.")
        else:
            _refuse_tables_around(base)
            scan = _without_hidden(objects, base)
        scan.collect_schema()
    return scan, None


def _refuse_tables_around(base: str) -> None:
    parts = base.rstrip("/").split("/")
    above = ["/".join(parts[:end]) + "/" for end in range(3, len(parts))]
    for kind in _MARKS:
        for folder in (f"{base}**/", *above):
            try:
                is_table = _marked(folder, kind)
            except _FAULTS:
                if folder not in above:  # a user is often allowed only one prefix
                    raise
                continue
            if is_table:
                raise part_of_table(folder.removesuffix("**/"), kind)


def _marked(folder: str, kind: str) -> bool:
    return _exists(folder + _MARKS[kind])


def _exists(pattern: str) -> bool:
    """Polars lists objects only on the way to reading them."""
    listed = pl.scan_csv(pattern, has_header=False, schema={"line": pl.String})
    return bool(re.search(r"SCAN \[[^\]]", listed.explain(optimized=False)))


def _without_hidden(objects: str, base: str) -> pl.LazyFrame:
    """As in a local folder, what lies under a name such as _temporary is left out."""
    path = "\0path"
    scan = pl.scan_parquet(
        objects,
        hive_partitioning=True,
        try_parse_hive_dates=False,
        hidden_file_prefix=("_", "."),
        include_file_paths=path,
    )
    below = pl.col(path).str.slice(len(base) - 1)
    return scan.filter(~below.str.contains("/[_.][^/=]*/")).drop(path)


@contextmanager
def _reaching(address: str) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise unreachable(address, error) from error


def unreachable(name: str, error: BaseException) -> InputError:
    return InputError(f"Cannot read {name}: {first_line(error)}")
