"""Reads the table at any URL that no other connector takes, and words its driver's errors."""

import errno
import re
import tempfile
from pathlib import Path

import duckdb

from empath_audit import sql
from empath_audit.errors import DataError
from empath_audit.ingest.connectors.batches import cut_into_batches
from empath_audit.ingest.connectors.databases.dialects import URL, parse_table, parse_url
from empath_audit.ingest.connectors.protocol import BatchedTable, DatabaseConnector, TableRequest, TransientError

# Each sign has MySQL's numbers or SQLSTATEs, and words for when there is no code.
_PERMANENT = {
    "^(1969|3024|57014)$|statement.* time ?out|query timeout": (
        "the server cancelled the read at its statement timeout. Raise the limit for this user (max_statement_time on "
        "MariaDB, max_execution_time on MySQL), or point `table` at a view of fewer rows"
    ),
    "^(1045|1698|28...)$|login failed|authentication failed|incorrect username|invalid username": (
        "the server refused the user or the password. Correct them in the environment; in a URL, write @ : / % ? # "
        "in a password as %40 %3A %2F %25 %3F %23"
    ),
    "^(1044|1049|3D000)$|cannot open database": (
        "there is no such database, or the user may not use it. Correct its name in the URL, or grant SELECT on it"
    ),
    "^(1046|1146|42S02|42P01)$|no such table|invalid object name|does not exist|not found: table": (
        "the database has no such table or view. Check `table`, and name its schema too"
    ),
    "^(1142|1143|42501)$|permission|access denied": (
        "access is denied, or there is no such table. Check `table`, and grant the user SELECT on all of it"
    ),
    "not a (valid duckdb )?database|malformed": "the file is damaged, or is not a database of the kind in the URL",
}
_TRANSIENT = {
    "^(1040|1203|1226)$|too many connections": "the server is out of connections",
    "^(1205|1213|1412|40001)$|is locked|deadlock|could not set lock": "the table is locked",
    "^(1053|1927|2002|2003|2006|2013|08...)$|connection (refused|reset|timed out)|login timeout|unreachable"
    "|unavailable": "the server does not answer",
}


class AnyDatabase(DatabaseConnector):
    scheme = "database"  # whatever the driver, so that a change of driver renames no batch

    def accepts(self, url: str) -> bool:
        return bool(URL.fullmatch(url))

    def list_batches(self, url: str, request: TableRequest) -> BatchedTable:
        from empath_audit.ingest.connectors.databases.copy import TableCopy
        from empath_audit.ingest.connectors.databases.drivers import open_session

        address, name = parse_url(url, request), parse_table(request)
        with (
            tempfile.TemporaryDirectory(dir=request.scratch) as folder,
            sql.connect(None, scratch=Path(folder), memory=request.memory) as con,
        ):
            with open_session(address, request.place) as session:
                copy = TableCopy(session, address.dialect, name, request, con, Path(folder) / "table.parquet")
            return cut_into_batches(self.scheme, copy, request)

    def explain(self, error: Exception, place: str) -> Exception | None:
        """Drivers share no base class, so every error is theirs but those of our own disk and memory."""
        full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if full or isinstance(error, duckdb.Error | MemoryError):
            return None
        original = getattr(error, "orig", None) or error  # SQLAlchemy's own text adds the statement
        code = _code(original)
        for evidence in filter(None, (code, str(original))):
            for sign, cause in (_PERMANENT | _TRANSIENT).items():
                if re.search(sign, evidence, re.I):
                    return TransientError(cause) if sign in _TRANSIENT else DataError(f"{place}: {cause}.")
        return DataError(
            f"{place}: the database could not be read ({' '.join(filter(None, [type(original).__name__, code]))}). "
            "The driver's message may quote a password or a row, so it is not shown. Check the URL's host, port and "
            "options, and select from the table with the database's own client."
        )


def _code(error: BaseException) -> str | None:
    given = (*error.args[:1], getattr(error, "vendor_code", None), getattr(error, "sqlstate", None))
    return next((str(code) for code in given if re.fullmatch(r"\d{4}|(\d[\dA-Z]|HY)[\dA-Z]{3}", str(code))), None)
