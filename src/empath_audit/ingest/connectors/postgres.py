"""PostgreSQL. The server cuts and checksums the batches, so only those that are new or have changed are sent."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.batches import cut_into_batches, find_cursor, needed_columns, window_start
from empath_audit.ingest.connectors.protocol import BatchedTable, DatabaseConnector, TableRequest, TransientError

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
    "^57014|^25P04|(statement|transaction) timeout": (
        "the server cancelled the read, as it does at its statement timeout. Raise the limit for this user, as in "
        "`alter role ... set statement_timeout = '1h'`, or point `table` at a view of fewer rows"
    ),
}
_TRANSIENT = {
    "^57P|starting up|shutting down|recovery mode|not yet accepting|terminating connection": "the server is restarting",
    "^53|too many clients|connection slots": "the server is out of connections or room",
    "^40|^55P03|lock timeout": "the table is locked, or the read conflicts with other work",
    "^08|refused|timeout|timed out|closed|reset by|no route|unreachable|temporary failure|no connection|EOF detected"
    "|on socket|not (send|receive) data": "the server does not answer",
}
_TIMES = ("date", "timestamp without time zone", "timestamp with time zone")
_NUMBERS = ("smallint", "integer", "bigint", "numeric")


class Postgres(DatabaseConnector):
    scheme = "postgresql"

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
            return cut_into_batches(self.scheme, _Snapshot(session, request), request)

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


class _Snapshot:
    can_skip = True

    def __init__(self, session: Any, request: TableRequest) -> None:
        self._session, self._place = session, request.place
        self._shape: dict[str, Any] = {}
        if not (columns := self._run("columns", table=request.source.table).fetchall()):
            raise SettingsError(
                f"{request.place}.table: the database has no table or view {request.source.table}. Name its schema "
                "too, and put double quotes round a name with capitals or spaces, as in 'audit.\"Loan Log\"'."
            )
        types = {name: type_ for _, name, type_ in columns}
        self.name: str = columns[0][0]
        self.columns: Sequence[str] = list(types)
        self.cursor = _cursor(request, self.name, types)
        self.order: str = types[self.cursor]
        self.start = window_start(request, self.name, self.cursor, self.order)
        kept, decimal = needed_columns(request, types, self.cursor), request.source.decimal
        self.layout: Sequence[Any] = [(name, types[name]) for name in kept]
        self.warnings: list[str] = []
        as_text = sql.macros("ingest/postgres/text").as_text
        self._cells = {name: as_text(name, types[name], decimal) if name in kept else "null::text" for name in types}
        self._shape = {"table": self.name, "cursor": self.cursor, "type": self.order, "kept": kept, "start": self.start}

    def _run(self, query: str, /, **shape: Any) -> Any:
        self._session.execute(sql.render(f"ingest/postgres/{query}", **self._shape, **shape))
        return self._session

    def cuts_after(self, cuts: Sequence[str], size: int) -> list[str]:
        return [cut for (cut,) in self._run("cuts", cuts=cuts, size=size, timed=self.order in _TIMES).fetchall()]

    def checksums(self, cuts: Sequence[str]) -> list[tuple[int, int, str]]:
        self._session.executescript(sql.render("ingest/postgres/refuse_policies"))
        try:
            return list(self._run("checksums", cuts=cuts).fetchall())
        except Exception as error:
            if getattr(error, "sqlstate", None) != "42501" and "row-level security" not in str(error):
                raise
        self._session.executescript(sql.render("ingest/postgres/allow_policies"))
        checksums = list(self._run("checksums", cuts=cuts).fetchall())
        self.warnings.append(
            f"Row-level security applies to {self.name}, so the audit sees only the rows that its policies show this "
            f"user, and may be missing others. Set {self._place}.url to a role that has BYPASSRLS; for a view, its "
            "owner needs it too."
        )
        return checksums

    def rows(self, cuts: Sequence[str], number: int) -> Any:
        return self._run("batch", cuts=cuts, cells=self._cells, number=number).fetch_record_batch()


def _cursor(request: TableRequest, table: str, types: Mapping[str, str]) -> str:
    fitting = [name for name, type_ in types.items() if type_ in (*_TIMES, *_NUMBERS)]
    if (cursor := find_cursor(request, fitting)) is None:
        raise SettingsError(
            f"{request.place}.cursor: {table} has no column '{request.source.cursor}' that is a date, a timestamp, an "
            "integer or a numeric. "
            f"{'Choose from: ' + ', '.join(fitting) if fitting else 'Add one, or a view that has one'}."
        )
    return cursor
