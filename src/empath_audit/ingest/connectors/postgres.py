"""A PostgreSQL table as batches, each a range of its cursor column, which the pipeline treats as files.

No cursor value is ever safe: a transaction can commit after any delay, and an update need not move the cursor. So the
server checksums every batch, and only those that are new or have changed are sent.
"""

import hmac
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from empath_audit import progress, sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.protocol import BatchedTable, DatabaseConnector, Part, TableRequest, TransientError
from empath_audit.settings.model import digest
from empath_audit.text import fold_name

BATCH_ROWS = 100_000

_SCHEME = re.compile(r"postgres(ql)?(\+\w+)?://")
#: The URL's own parameters come later, and so win.
_DEFAULTS = "connect_timeout=20&keepalives_idle=60&keepalives_interval=10&application_name=empath-audit"

# A failure to connect has no SQLSTATE, so each sign has codes, and words for when there is no code.
_PERMANENT = {
    "^28|authentication failed|no password supplied|not permitted to log in|role .* does not exist": (
        "the server refused the user or the password. Correct them in the environment; in a URL, write @ : / % ? # "
        "in a password as %40 %3A %2F %25 %3F %23"
    ),
    r"pg_hba\.conf": "the server does not admit this user from this machine. Add a line to its pg_hba.conf",
    "^3D000|database .* does not exist": "there is no such database. Correct its name in the URL",
    "^42501|permission denied": (
        "access is denied. Grant the user CONNECT on the database, USAGE on the schema and SELECT on the table"
    ),
    "^42602|^42601|^0A000": "`table` is not a name. Write it as in SQL, with double quotes round capitals and spaces",
}
_TRANSIENT = {
    "^57P|starting up|shutting down|recovery mode|not yet accepting|terminating connection": "the server is restarting",
    "^53|too many clients|connection slots": "the server is out of connections or room",
    "^40|^55P03|^57014": "the server cancelled the read, or the table is locked",
    "^08|refused|timeout|timed out|closed|reset by|no route|unreachable|temporary failure|no connection|EOF detected"
    "|on socket|not (send|receive) data": "the server does not answer",
}
_TIMES = ("date", "timestamp without time zone", "timestamp with time zone")
_NUMBERS = ("smallint", "integer", "bigint", "numeric")
_FRACTIONS = {
    "numeric": "trim_scale({})",
    "money": "trim_scale({}::numeric)",
    "interval": "trim_scale(extract(epoch from {})::numeric)",
    "real": "{}",
    "double precision": "{}",
}


class Postgres(DatabaseConnector):
    scheme, title = "postgresql", "PostgreSQL"

    def accepts(self, url: str) -> bool:
        return bool(_SCHEME.match(url))

    def list_batches(self, url: str, request: TableRequest) -> BatchedTable:
        try:
            from adbc_driver_postgresql import dbapi
        except ImportError:
            raise SettingsError(
                f"{request.place}.url: this needs the `postgres` extra. Install empath-audit[postgres]."
            ) from None
        server, _, parameters = _SCHEME.sub("postgresql://", url, count=1).partition("?")
        address = f"{server}?{_DEFAULTS}&{parameters}".removesuffix("&")
        with dbapi.connect(address, autocommit=True) as connection, connection.cursor() as session:
            session.executescript(sql.render("ingest/postgres/session"))
            return _read(session, request)

    def explain(self, error: Exception, place: str) -> Exception | None:
        import pyarrow as pa
        from adbc_driver_postgresql import dbapi

        code, text = getattr(error, "sqlstate", None), str(error)
        if not ("libpq" in text if isinstance(error, OSError) else isinstance(error, dbapi.Error | pa.ArrowException)):
            return None
        for sign, cause in (_PERMANENT | _TRANSIENT).items():
            if re.search(sign, code or text, re.I):
                return TransientError(cause) if sign in _TRANSIENT else DataError(f"{place}: {cause}.")
        return DataError(
            f"{place}: PostgreSQL could not be read{f' (SQLSTATE {code})' if code else ''}. Its message may quote a "
            "password or a row, so it is not shown. Check the URL's host, port and SSL options, and select from the "
            "table with psql."
        )


def _read(session: Any, request: TableRequest) -> BatchedTable:
    def run(query: str, /, **shape: Any) -> Any:
        session.execute(sql.render(f"ingest/postgres/{query}", **shape))
        return session

    if not (columns := run("columns", table=request.source.table).fetchall()):
        raise SettingsError(
            f"{request.place}.table: the database has no table or view {request.source.table}. Name its schema too, "
            "and put double quotes round a name with capitals or spaces, as in 'audit.\"Loan Log\"'."
        )
    table, types = columns[0][0], {name: type_ for _, name, type_ in columns}
    cursor = _cursor(request, table, types)
    needed = set(map(fold_name, types if request.columns is None else [*request.columns, cursor]))
    kept = [name for name in types if fold_name(name) in needed]
    series = digest([table, cursor, types[cursor]])
    shape = {"table": table, "cursor": cursor, "type": types[cursor], "kept": kept}
    cuts = list(request.cuts.get(series, ()))
    cuts += [
        cut for (cut,) in run("cuts", **shape, cuts=cuts, size=BATCH_ROWS, timed=types[cursor] in _TIMES).fetchall()
    ]
    progress.say(f"Looking for changes in {table}")
    checksums = run("checksums", **shape, cuts=cuts).fetchall()
    # Other columns come blank, so that a message can still suggest one for a misspelt name.
    cells = {name: _text(name, types[name], request.source.decimal) if name in kept else "null::text" for name in types}
    batches, remaining = [], sum(rows for _, rows, _ in checksums)
    for number, rows, checksum in checksums:  # batch 0 holds the rows with no cursor value
        content = digest([series, [(name, types[name]) for name in kept], rows, checksum])
        stamp = hmac.digest(request.secret, content.encode(), "sha256").hex()
        label, path = f"postgresql:{table}#{number}", request.scratch / f"{uuid.uuid4().hex}.parquet"
        span = min(remaining, BATCH_ROWS)  # its rows and those after it
        batches.append(Part(label, stamp, path=path, is_copy=True, sha256=stamp, cursor=cursor, rows=rows, span=span))
        remaining -= rows
        if request.wanted(batches[-1]):
            progress.say(f"Fetching {label}")
            _write(run("batch", **shape, cuts=cuts, cells=cells, number=number).fetch_record_batch(), batches[-1], path)
    return BatchedTable(f"postgresql:{table}", list(types), series, cuts, batches)


def _cursor(request: TableRequest, table: str, types: Mapping[str, str]) -> str:
    given = (request.source.cursor or "").strip('"')
    fitting = [name for name, type_ in types.items() if type_ in (*_TIMES, *_NUMBERS)]
    named = [name for name in fitting if fold_name(name) == fold_name(given)]
    if not named:
        raise SettingsError(
            f"{request.place}.cursor: {table} has no column '{given}' that is a date, a timestamp, an integer or a "
            f"numeric. {'Choose from: ' + ', '.join(fitting) if fitting else 'Add one, or a view that has one'}."
        )
    return given if given in named else named[0]


def _text(name: str, type_: str, decimal: str | None) -> str:
    """The server spells every value, so no type is rounded or unknown on the way."""
    cell = f"t.{sql.quote_name(name)}"
    if type_ not in _FRACTIONS:
        return f"{cell}::text"
    return f"replace({_FRACTIONS[type_].format(cell)}::text, '.', '{decimal or '.'}')"


def _write(reader: Any, batch: Part, path: Path) -> None:
    import pyarrow.parquet as pq

    rows = 0
    with path.open("wb") as file, pq.ParquetWriter(file, reader.schema) as writer:
        for part in reader:
            writer.write_batch(part)
            rows += part.num_rows
    if rows != batch.rows:
        raise DataError(
            f"{batch.label}: the server counted {batch.rows:,} rows and sent {rows:,}. If it is a view, make sure that "
            "it gives the same rows each time."
        )
