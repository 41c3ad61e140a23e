"""Runs the user's `query` over one file and the side tables, and accounts for the rows that it adds and drops."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse

import duckdb

from empath_audit import sql
from empath_audit.errors import AbsentColumnsError, SettingsError
from empath_audit.ingest.formats.header import among
from empath_audit.ingest.formats.nested import Paths
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.values import text_sql
from empath_audit.text import fold_name

_WORD = re.compile(r'"((?:[^"]|"")+)"|(\w+)')
_ALIAS = re.compile(r'\bas\s+"([^"]+)"', re.IGNORECASE)
_HELP = (
    "Every column of `log` and the side tables is text: cast one to compare it as a number, as in age::int >= 18. "
    'Put a dotted path in double quotes, as in "response.label".'
)


@dataclass(frozen=True)
class Result:
    """The rows to audit. `_row` is the row of the file that each came from, or null if that is not known."""

    relation: str
    position: str  # the column that tells these rows apart
    columns: Mapping[str, str]
    header: Sequence[str]
    ambiguous: Collection[str]
    rows: int
    added: int = 0
    filtered: int = 0
    traced: bool = True  # false where the query drops `_row`, so that only the net change in rows is known
    queried: bool = False

    def find(self, name: str) -> str | None:
        """The column that a name in the settings stands for."""
        if fold_name(name) in map(fold_name, self.ambiguous):
            raise SettingsError(
                f"there is more than one column named '{name}', with different values. Rename one of them."
            )
        return next((column for column in self.columns if fold_name(column) == fold_name(name)), None)


def as_is(table: SourceTable) -> Result:
    return Result(table.name, "_row", table.columns, table.header, table.ambiguous, table.rows)


def words_in(query: str) -> set[str]:
    """Whatever could be a column's name."""
    return {quoted.replace('""', '"') or bare for quoted, bare in _WORD.findall(query)}


def paths_defined(query: str) -> set[str]:
    """Dotted names that the query only gives to columns of its own, so `log` must not bring them too."""
    used = among(words_in(_ALIAS.sub("", query)))
    return {name for name in _ALIAS.findall(query) if "." in name and not used(name)}


def expose(con: sql.Connection, name: str, tables: Sequence[SourceTable]) -> None:
    """Show files to the query as one all-text table, united by column name, in file order."""
    sql.execute(con, "ingest/query/exposed", name=name, tables=tables, as_text=text_sql)


def check_query(query: str, place: str) -> str:
    try:
        statements = duckdb.extract_statements(query)
    except duckdb.Error as error:
        raise SettingsError(f"{place}: this is not valid SQL. {error}") from None
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise SettingsError(f"{place}: give exactly one select statement, such as: select * from log where ...")
    return str(statements[0].query)


def run_query(con: sql.Connection, query: str, log: SourceTable, label: str, wanted: Collection[str]) -> Result:
    """Keep the result's `wanted` columns."""
    expose(con, "log", [log])
    try:
        whole = _with_paths(con, query, label, wanted)
        relation = con.sql(whole)
        names, types = relation.columns, [str(type_) for type_ in relation.types]
        places: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            if fold_name(name) in {*map(fold_name, wanted), "_file", "_row"}:
                places.setdefault(fold_name(name), []).append(index)
        sql.execute(con, "ingest/query/view", query=whole, width=len(names))
        sql.execute(con, "ingest/query/answer", kept=[index for indexes in places.values() for index in indexes])
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        repeated = f" Left out because they repeat: {', '.join(sorted(log.ambiguous))}." if log.ambiguous else ""
        raise AbsentColumnsError(f"the query does not fit this file. {error}\n{_HELP}{repeated}") from None
    except (duckdb.DataError, duckdb.InvalidInputException) as error:  # its text would quote a cell
        raise SettingsError(
            f"the query failed on a value ({type(error).__name__}). Where a column has blanks or words such as NA, "
            "use try_cast(column as type) in place of a cast."
        ) from None
    _refuse_uneven_positions(con, query, places.get("_row", []))
    origin = _origin(con, places.pop("_file", []), places.pop("_row", []), label)
    ambiguous = {
        names[first] for first, *others in places.values() if any(_any_row(con, "differs", first, i) for i in others)
    }
    kept = {first: names[first] for first, *_ in places.values()}
    [(rows, surviving)] = sql.select(con, "ingest/query/result", kept=kept, origin=origin).rows()
    surviving = min(surviving if origin else rows, log.rows)
    columns = {names[first]: types[first] for first, *_ in places.values()}
    header = [name for name in names if name not in ("_file", "_row")]
    added, filtered = rows - surviving, log.rows - surviving
    return Result("_result", "_position", columns, header, ambiguous, rows, added, filtered, bool(origin), queried=True)


def _with_paths(con: sql.Connection, query: str, label: str, wanted: Collection[str]) -> str:
    """The query, with a further column for each mapped path into a column of its result."""
    dotted = [name for name in sorted(wanted) if "." in name]
    if not (names := dotted and [*filterfalse(among(con.sql(query).columns), dotted)]):
        return query
    sql.execute(con, "ingest/query/unflattened", query=query)
    paths = Paths(con, "_unflattened", label)
    found = {name: values for name in names if (values := paths.find(name, paths.columns))}
    return sql.render("ingest/query/with_paths", paths=found) if found else query


def _refuse_uneven_positions(con: sql.Connection, query: str, rows: list[int]) -> None:
    """DuckDB pads the shorter side of a positional join, and one lost line pairs all later rows wrongly."""
    joins = re.findall(r"(\w+)\s+join\b", query.lower())
    if set(joins) == {"positional"} and any(_any_row(con, "blank", index) for index in rows):
        raise SettingsError(
            "the tables of the positional join differ in length, so their rows may not line up. Check each for lost "
            "or blank lines, or join on an id."
        )


def _origin(con: sql.Connection, files: list[int], rows: list[int], label: str) -> str | None:
    """The result's column that holds `log._row`: each joined table brings a `_row` of its own."""
    if len(files) != len(rows):
        return f"c{rows[0]}" if len(rows) == 1 else None
    for file, row in zip(files, rows, strict=True):
        if not _any_row(con, "foreign", file, params={"label": label}):
            return f"c{row}"
    return None


def _any_row(con: sql.Connection, test: str, *columns: int, params: Mapping[str, str] | None = None) -> bool:
    return not sql.select(con, "ingest/query/any_row", params, test=test, columns=columns).is_empty()
