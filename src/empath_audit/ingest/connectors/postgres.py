"""A read-only session on PostgreSQL, whose faults are put in our own words."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.retries import TransientError
from empath_audit.settings.sources import POSTGRES_SCHEME, VARIABLE

#: The URL's own parameters come later, and so win.
_DEFAULTS = "connect_timeout=20&keepalives_idle=60&keepalives_interval=10&application_name=empath-audit"

# A failure to connect has no SQLSTATE, so each sign has codes, and words for when there is no code.
_LASTING = {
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
_PASSING = {
    "^57P|starting up|shutting down|recovery mode|not yet accepting|terminating connection": "the server is restarting",
    "^53|too many clients|connection slots": "the server is out of connections or room",
    "^40|^55P03|^57014": "the server cancelled the read, or the table is locked",
    "^08|refused|timeout|timed out|closed|reset by|no route|unreachable|temporary failure|no connection|EOF detected"
    "|on socket|not (send|receive) data": "the server does not answer",
}


class Session:
    """Every statement sees the database as it was at one moment."""

    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor

    def rows(self, query: str, /, **shape: Any) -> list[tuple[Any, ...]]:
        self._cursor.execute(sql.render(f"ingest/postgres/{query}", **shape))
        return list(self._cursor.fetchall())

    def stream(self, query: str, /, **shape: Any) -> Any:
        self._cursor.execute(sql.render(f"ingest/postgres/{query}", **shape))
        return self._cursor.fetch_record_batch()


@contextmanager
def session(url: str, place: str) -> Iterator[Session]:
    """`url` is as the settings give it, with its variables not yet filled in."""
    try:
        from adbc_driver_postgresql import dbapi
    except ImportError:
        raise SettingsError(f"{place}.url: this needs the `postgres` extra. Install empath-audit[postgres].") from None
    import pyarrow as pa

    address = _address(url, place)
    try:
        with dbapi.connect(address, autocommit=True) as connection, connection.cursor() as cursor:
            cursor.executescript(sql.render("ingest/postgres/session"))
            cursor.executescript("begin isolation level repeatable read read only")
            yield Session(cursor)
    except (dbapi.Error, pa.ArrowException, OSError) as error:
        if isinstance(error, OSError) and "libpq" not in str(error):  # of this machine's disk
            raise
        raise _worded(getattr(error, "sqlstate", None) or "", str(error), place) from None


def _address(url: str, place: str) -> str:
    if unset := [name for name in VARIABLE.findall(url) if not os.environ.get(name)]:
        raise SettingsError(f"{place}.url: {unset[0]} is not set. Set it in the environment that the audit runs in.")
    if whole := VARIABLE.fullmatch(url):
        address = os.environ[whole[1]].strip()
    else:
        address = VARIABLE.sub(lambda name: quote(os.environ[name[1]], safe=""), url)
    if not POSTGRES_SCHEME.match(address):
        raise SettingsError(f"{place}.url: {url} is not a PostgreSQL URL. Set it to postgresql://user@host/database.")
    server, _, parameters = POSTGRES_SCHEME.sub("postgresql://", address, count=1).partition("?")
    return f"{server}?{_DEFAULTS}&{parameters}".removesuffix("&")


def _worded(code: str, text: str, place: str) -> Exception:
    def cause_among(causes: dict[str, str]) -> str | None:
        return next((cause for sign, cause in causes.items() if re.search(sign, code or text, re.I)), None)

    if cause := cause_among(_LASTING):
        return DataError(f"{place}: {cause}.")
    if cause := cause_among(_PASSING):
        return TransientError(cause)
    return DataError(
        f"{place}: PostgreSQL could not be read{f' (SQLSTATE {code})' if code else ''}. Its message may quote a "
        "password or a row, so it is not shown. Check the URL's host, port and SSL options, and select from the table "
        "with psql."
    )
