"""Run a query once, read-only, through the database's own Arrow driver."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from scorecheck.core.address import HIDDEN, Address, shown, without_sql_secrets
from scorecheck.errors import InputError, first_line, needs_extra, spell_option

if TYPE_CHECKING:
    from scorecheck.sources.files.paths import File

_CONNECT_SECONDS = 15  # without it, a host that never answers is waited for without end
# A network that goes silent midway is noticed after two minutes, and not the usual two hours.
_KEEPALIVES = ("keepalives_idle=60", "keepalives_interval=10", "keepalives_count=6")
_BATCH_ROWS = 1 << 16
_TOKEN = re.compile(
    r"(?P<ending>;|--[^\n]*|/\*.*?\*/)"
    r"""|[eE]'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|(?P<tag>\$\w*\$).*?(?P=tag)|\w+|\S""",
    re.DOTALL,
)
_DRIVER_TALK = re.compile(
    r"^[A-Z_]+: |\[(libpq|SQLite)\] |Failed to prepare query: |Execution error \[\w+\]: |ERROR:  "
)


def database_kind(location: Any) -> str | None:
    """Which database an address or a file's first bytes show, if any."""
    if not isinstance(location, str | os.PathLike):
        return None
    if address := Address.parse(location):
        return "PostgreSQL" if address.is_postgresql else None
    if not os.path.isfile(path := os.path.expanduser(location)):  # noqa: PTH111, PTH113 (never raise)
        return None
    try:
        with Path(path).open("rb") as file:
            start = file.read(16)
    except OSError:
        return None
    if start == b"SQLite format 3\0":
        return "SQLite"
    return "DuckDB" if start[8:12] == b"DUCK" and b"\0" in start[12:] else None


def run_query(location: Any, query: str) -> "File":
    """The result in a temporary file, so that no later reading sees other rows."""
    kind = database_kind(location)
    if kind is None:
        is_text = isinstance(location, str | os.PathLike)
        name = repr(shown(location)) if is_text else "the input"
        raise InputError(
            f"{spell_option('query')} needs an existing SQLite or DuckDB file, or a postgresql:// "
            f"address, and {name} is none. To filter other data, use {spell_option('where')}."
        )
    module, run = _DRIVERS[kind]
    with needs_extra("sql", f"Reading {kind}"):
        driver, _ = import_module(module), import_module("pyarrow")
    if address := Address.parse(location):
        target, name = _for_libpq(address), address.shown_place or "the default server"
    else:
        path = Path(location).expanduser().absolute()
        target, name = str(path), path.name
    try:
        return run(driver, target, _without_semicolon(query), f"the query's result from {name}")
    except InputError:
        raise
    except (driver.Error, OSError, ValueError, NotImplementedError) as error:
        said = without_sql_secrets(
            address.without_hidden(str(error)) if address else str(error), query
        )
        cause = _DRIVER_TALK.sub("", first_line(ValueError(said)))
    if "syntax error" in cause:
        cause += f". {spell_option('query')} is one SELECT, such as SELECT * FROM scores."
    # Raised out here, so that it does not carry the driver's own error, which may quote a password.
    raise InputError(f"The query on {name} failed: {cause}")


def _without_semicolon(query: str) -> str:
    """A query is put in brackets, where no semicolon may end it, even before a comment."""
    words = [each for each in _TOKEN.finditer(query) if not each["ending"]]
    end = words[-1].end() if words else 0
    return query[:end] + query[end:].replace(";", "")


def _for_libpq(address: Address) -> str:
    """A password's bare @ or / would make libpq look up the rest of it as a host."""
    if address.shown_place == HIDDEN:
        raise InputError(
            f"Cannot tell the host from the password in {address!r}. Write it as "
            "postgresql://user@host:port/database, and keep the password in PGPASSWORD."
        )
    settings = list(address.settings)
    if "connect_timeout=" not in "".join(settings) and "PGCONNECT_TIMEOUT" not in os.environ:
        settings.append(f"connect_timeout={_CONNECT_SECONDS}")
    if "keepalives" not in "".join(settings):
        settings += _KEEPALIVES
    login = _escaped(address.user)
    if address.password:
        login += f":{_escaped(address.password)}"
    return f"postgresql://{login and f'{login}@'}{address.place}?{'&'.join(settings)}"


def _escaped(text: str) -> str:
    return quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", text), safe="%")


def _from_postgresql(driver: Any, address: str, query: str, name: str) -> "File":
    from scorecheck.sources.files.copies import saved
    from scorecheck.sources.postgresql import with_plain_types

    with closing(driver.connect(address)) as connection, connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION READ ONLY")
        query = with_plain_types(query, cursor.adbc_execute_schema(query))
        cursor.execute(f"{query}\n/* the driver puts a bracket here, which a comment would hide */")
        return saved(cursor.fetch_record_batch(), name)


def _from_duckdb(driver: Any, path: str, query: str, name: str) -> "File":
    from scorecheck.sources.files.copies import saved

    # Even a read-only database lets COPY write files.
    if not _only_selects(driver, query):
        raise InputError(f"{spell_option('query')} must be one SELECT, since it may only read.")
    with driver.connect(path, read_only=True) as connection:
        connection.execute("SET enable_progress_bar = false")  # it would go to standard output
        connection.execute("CALL enable_logging('FileSystem')")
        file = saved(connection.sql(query).to_arrow_reader(_BATCH_ROWS), name)
        opened = connection.sql("SELECT DISTINCT path FROM duckdb_logs_parsed('FileSystem')")
        return replace(file, origins=tuple(Path(each).absolute() for (each,) in opened.fetchall()))


def _only_selects(driver: Any, query: str) -> bool:
    """A PIVOT counts as several statements. But only a query can also stand in brackets."""
    words = " ".join(each[0] for each in _TOKEN.finditer(query) if not each["ending"])
    if re.search(r"(?i)\b(AS|MATERIALIZED) \( COPY\b", words):  # as a part of WITH
        return False
    driver.extract_statements(query)
    try:
        driver.extract_statements(f"SELECT * FROM (\n{query}\n)")
    except driver.ParserException:
        return False
    return True


def _from_sqlite(driver: Any, path: str, query: str, name: str) -> "File":
    """SQLite types each value and not each column, while the driver goes by the first rows. So
    the result is put in a temporary table, from which each column is cast to what holds it all."""
    from scorecheck.sources.files.copies import saved

    address = f"{Path(path).as_uri()}?mode=ro"
    with driver.connect(address, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMP TABLE scorecheck AS SELECT * FROM (\n{query}\n)")
        cursor.execute("SELECT name FROM temp.pragma_table_info('scorecheck')")
        names = [each for (each,) in cursor.fetchall()]
        columns = ['"' + each.replace('"', '""') + '"' for each in names]
        held = ", ".join(f"coalesce(group_concat(DISTINCT typeof({each})), '')" for each in columns)
        cursor.execute(f"SELECT {held} FROM temp.scorecheck")
        kinds = [
            next((k for k in _WIDEST_FIRST if k in each), "text") for each in cursor.fetchone()
        ]
        example = ", ".join(f"CAST(0 AS {kind})" for kind in kinds)
        values = ", ".join(map(_cast, columns, kinds))
        cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": str(_BATCH_ROWS)})
        cursor.execute(f"SELECT {example} UNION ALL SELECT {values} FROM temp.scorecheck")
        # SQLite calls the second column of one name id:1.
        given = [base if (base := re.sub(r":\d+$", "", each)) in names else each for each in names]
        return saved(_without_example(cursor.fetch_record_batch()), name, given)


def _cast(column: str, kind: str) -> str:
    if kind == "text":  # a cast may round a float to 15 digits, which quote never does
        column = f"CASE typeof({column}) WHEN 'real' THEN quote({column}) ELSE {column} END"
    return f"CAST({column} AS {kind})"


def _without_example(batches: Any) -> Iterator[Any]:
    for number, batch in enumerate(batches):
        yield batch if number else batch.slice(1)


_WIDEST_FIRST = ("blob", "text", "real", "integer")
_DRIVERS = {
    "PostgreSQL": ("adbc_driver_postgresql.dbapi", _from_postgresql),
    "SQLite": ("adbc_driver_sqlite.dbapi", _from_sqlite),
    "DuckDB": ("duckdb", _from_duckdb),
}
