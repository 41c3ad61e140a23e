"""What differs between databases, and how a URL and a table's name are taken apart."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from empath_audit.errors import SettingsError
from empath_audit.ingest.connectors.protocol import TableRequest

URL = re.compile(r"([a-z]\w*)(?:\+(\w+))?://(.*)", re.IGNORECASE | re.DOTALL)

_PART = re.compile(r'"((?:[^"]|"")+)"|`((?:[^`]|``)+)`|\[([^\]]+)\]|([\w$-]+)')
_NAME = re.compile(rf"(?:{_PART.pattern})(?:\.(?:{_PART.pattern}))*")


@dataclass(frozen=True)
class Dialect:
    install: str  # what gives it a driver
    drivers: tuple[str, ...] = ()  # SQLAlchemy's, to try in this order if the URL names none
    session: str | None = None  # the file of statements that start a read-only session
    options: Mapping[str, str] = field(default_factory=dict)  # of the URL, whatever it says
    quote: str = '"'
    day: str = "'{}'"  # an ISO date, as it is compared with a column of times
    in_file: bool = False
    #: By the type code in a DB-API description, how to select a column that the driver would round or garble.
    exact: Mapping[int, str] = field(default_factory=dict)
    single: int | None = None  # the type code of four-byte floats


_MYSQL = Dialect(
    "empath-audit[mysql]",
    ("pymysql", "mysqldb"),
    "mysql_session",
    {"charset": "utf8mb4"},
    quote="`",
    # FLOAT is sent with six digits, TIMESTAMP without its zone, TIME as a duration and BIT as bytes.
    exact={4: "{} + 0e0", 7: "concat({}, '+00')", 11: "concat({})", 16: "{} + 0"},
    single=4,
)
_DIALECTS = {
    "bigquery": Dialect("sqlalchemy-bigquery", quote="`"),
    "databricks": Dialect("databricks-sqlalchemy", quote="`"),
    "duckdb": Dialect("empath-audit[adbc]", in_file=True),
    "mariadb": _MYSQL,
    "mssql": Dialect("pymssql", ("pyodbc", "pymssql")),
    "mysql": _MYSQL,
    "oracle": Dialect("oracledb", ("oracledb", "cx_oracle"), "oracle_session", day="date '{}'"),
    "snowflake": Dialect("snowflake-sqlalchemy"),
    "sqlite": Dialect("adbc-driver-sqlite", in_file=True),
}


@dataclass(frozen=True)
class Address:
    database: str  # its kind, such as mysql
    driver: str | None
    dialect: Dialect
    rest: str = field(repr=False)  # what follows ://, which may hold a password
    file: Path | None = None


def parse_url(url: str, request: TableRequest) -> Address:
    match = URL.fullmatch(url)
    assert match
    database, driver, rest = match[1].lower(), match[2], match[3]
    dialect = _DIALECTS.get(database) or Dialect(f"a SQLAlchemy dialect or an ADBC driver for {database}")
    if not dialect.in_file:
        if re.match(r"[^@]*:[^@]*@[^?]*@", rest):  # the password's end would be looked up as a host
            raise SettingsError(f"{request.place}.url: write an @ in the user or the password as %40.")
        return Address(database, driver, dialect, rest)
    if not rest.startswith("/"):
        raise SettingsError(
            f"{request.place}.url: write {database}:///relative/path.db, or {database}:////absolute/path.db."
        )
    file = (request.base / unquote(rest[1:].partition("?")[0]).removeprefix("file:")).absolute()
    if not file.is_file():
        raise SettingsError(
            f"{request.place}.url: there is no file {file}. A relative path follows three slashes and starts at the "
            "settings file; an absolute one makes four."
        )
    return Address(database, driver, dialect, rest, file)


def parse_table(request: TableRequest) -> list[tuple[str, bool]]:
    """Each part of the name, and whether it must be quoted."""
    name = request.source.table or ""
    if not _NAME.fullmatch(name):
        raise SettingsError(
            f"{request.place}.table: this is not a name. Write it as in SQL, with double quotes round a part that has "
            "spaces or signs, as in 'audit.\"Loan Log\"'."
        )
    return [
        (bare or bracketed or double.replace('""', '"') or back.replace("``", "`"), not bare.isidentifier())
        for double, back, bracketed, bare in _PART.findall(name)
    ]
