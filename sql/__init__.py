"""Every query, one file per table, with its grain in the header.

Values are bound as `$parameters`. Jinja only shapes a query: it picks clauses and lists columns, and any name
that comes from a user passes through the `name` filter. Views and the expressions that macros make cannot take
parameters, so their values pass through the filters `text` and `double`.
"""

import glob
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, cast

import duckdb
import jinja2
import polars as pl

Connection = duckdb.DuckDBPyConnection


def quote_name(name: str) -> str:
    """An identifier that stays an identifier, whatever it holds."""
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    """A string literal, for the few statements that take no parameters (views, `attach`, `copy`)."""
    return "'" + text.replace("'", "''") + "'"


def literal_path(path: Path) -> str:
    """The path as DuckDB must be given it, since it takes every path for a glob."""
    return glob.escape(str(path.absolute()))


def parquet(*paths: Path) -> str:
    """A table expression for our own Parquet files, whatever characters their folder's name holds."""
    listed = ", ".join(quote_text(glob.escape(str(path))) for path in paths)
    return f"read_parquet([{listed}], hive_partitioning = false)"


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(name=quote_name, text=quote_text, double=lambda value: f"'{float(value)!r}'::double")
_templates.filters["leading"] = lambda columns: "".join(f"{column}, " for column in columns)  # others follow them


def render(query: str, /, **shape: Any) -> str:
    """The text of `sql/<query>.sql`."""
    return _templates.get_template(f"{query}.sql").render(shape)


class Macros(Protocol):
    def __getattr__(self, name: str) -> Callable[..., str]: ...


def macros(file: str) -> Macros:
    """The macros of `sql/<file>.sql`, as functions that return an expression."""
    return cast(Macros, _templates.get_template(f"{file}.sql").module)


def execute(con: Connection, query: str, params: Mapping[str, Any] | None = None, /, **shape: Any) -> None:
    """Run a file that creates or changes a table."""
    con.execute(render(query, **shape), dict(params) if params else None)


def select(con: Connection, query: str, params: Mapping[str, Any] | None = None, /, **shape: Any) -> pl.DataFrame:
    """Run a file that returns rows."""
    rows: pl.DataFrame = con.sql(render(query, **shape), params=dict(params) if params else None).pl()
    return rows


def fetch(con: Connection, query: str, params: Mapping[str, Any] | None = None, /, **shape: Any) -> list[Any]:
    """Run a file for a few rows as tuples, or for the number of rows that it changes."""
    return con.execute(render(query, **shape), dict(params) if params else None).fetchall()


def records(con: Connection, query: str, params: Mapping[str, Any] | None = None, /) -> list[dict[str, Any]]:
    """A few rows, each by its columns' names. Like `fetch`, it has DuckDB bind the query once, and `select` twice."""
    rows = fetch(con, query, params)
    return [dict(zip((column[0] for column in con.description), row, strict=True)) for row in rows]


def count(con: Connection, relation: str) -> int:
    return int(con.execute(f"select count(*) from {quote_name(relation)}").fetchall()[0][0])


def store(con: Connection, table: str, rows: pl.DataFrame) -> None:
    """Create or replace a temporary table."""
    con.register("_stored", rows)
    con.execute(f"create or replace temp table {quote_name(table)} as from _stored")
    con.unregister("_stored")


def append(con: Connection, table: str, rows: pl.DataFrame) -> None:
    con.register("_appended", rows)
    con.execute(f"insert into {quote_name(table)} by name from _appended")
    con.unregister("_appended")


def connect(path: Path | None, *, scratch: Path, memory: str | None = None, read_only: bool = False) -> Connection:
    """A connection (in memory if `path` is None) that fetches nothing and spills to `scratch` past its memory."""
    con = duckdb.connect(
        str(path or ":memory:"),
        read_only=read_only,
        config={
            "autoinstall_known_extensions": False,
            "memory_limit": memory or "640MB",
            "storage_compatibility_version": "v1.4.0",
            "temp_directory": str(scratch / "spill"),
        },
    )
    con.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    return con


@contextmanager
def scratch_connection(memory: str | None = None) -> Iterator[tuple[Connection, Path]]:
    """A connection in memory, and a folder that goes with it."""
    with (
        tempfile.TemporaryDirectory(prefix="empath-") as folder,
        connect(None, scratch=Path(folder), memory=memory) as con,
    ):
        yield con, Path(folder)
