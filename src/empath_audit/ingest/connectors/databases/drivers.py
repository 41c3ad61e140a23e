"""Opens a database for reading, through SQLAlchemy or ADBC. Nothing is ever committed."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Protocol

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.ingest.connectors.databases.dialects import Address
from empath_audit.ingest.connectors.databases.spelling import from_literal, single_precision

_FETCH_ROWS = 10_000

#: A column and the least value of it that is wanted, both as SQL. Rows where it is null come too.
Since = tuple[str, str] | None


class Session(Protocol):
    def quote(self, name: str, always: bool = True) -> str:
        """A name as SQL. Unless `always`, it keeps the case-blindness of a bare name where it can."""

    def execute(self, statement: str) -> None: ...

    def columns(self, table: str) -> list[str]: ...

    def read(self, table: str, columns: Sequence[str], since: Since) -> Iterator[Sequence[Sequence[Any]]]:
        """Some rows at a time, as the values of each column."""


@contextmanager
def open_session(address: Address, place: str) -> Iterator[Session]:
    with _connect(address, place) as session:
        if script := address.dialect.session:
            for statement in _statement(script).split(";"):
                session.execute(statement)
        yield session


def _statement(file: str, /, **shape: Any) -> str:
    """Without its opening comments, since drivers tell a statement's kind by its first word."""
    text = sql.render(f"ingest/database/{file}", **shape)
    while text.startswith("--"):
        text = text.partition("\n")[2]
    return text


def _connect(address: Address, place: str) -> AbstractContextManager[Session]:
    if address.driver != "adbc" and address.database != "duckdb" and (engine := _engine(address)):
        return _through_sqlalchemy(engine, address)
    package = f"adbc_driver_{address.database}"
    if find_spec("adbc_driver_manager") and (address.driver == "adbc" or find_spec(package)):
        return _through_adbc(package, address, place)
    raise _no_driver(address, place)


def _no_driver(address: Address, place: str) -> SettingsError:
    install = address.dialect.install
    if address.driver == "adbc":
        install = f"empath-audit[adbc] and the ADBC driver for {address.database}"
        install += f" (the package adbc-driver-{address.database}, or its maker's driver manifest)"
    elif address.driver:
        install = f"{address.driver}, which the URL names, or else {install} and take +{address.driver} out of the URL"
    return SettingsError(f"{place}.url: no driver for {address.database} can be loaded. Install {install}.")


def _engine(address: Address) -> Any:
    """None if SQLAlchemy lacks the dialect or its driver."""
    import sqlalchemy as sa

    dialect = address.dialect
    if address.file:
        url = sa.URL.create("sqlite", database=address.file.as_uri(), query={"mode": "ro", "uri": "true"})
    else:
        url = sa.make_url(f"{address.database}://{address.rest}").update_query_dict(dialect.options)
    pool: dict[str, Any] = {"poolclass": sa.NullPool, "pool_logging_name": "empath_audit"}
    usual = [f"{address.database}+{driver}" for driver in dialect.drivers] or [address.database]
    with suppress(ImportError, sa.exc.NoSuchModuleError):
        # An application's URL may name a driver that works only under asyncio.
        if address.driver and not url.set(drivername=f"{address.database}+{address.driver}").get_dialect().is_async:
            return sa.create_engine(url.set(drivername=f"{address.database}+{address.driver}"), **pool)
        for name in usual:
            with suppress(ImportError):
                return sa.create_engine(url.set(drivername=name), **pool)
    return None


@contextmanager
def _through_sqlalchemy(engine: Any, address: Address) -> Iterator[Session]:
    engine.pool.logger.disabled = True  # it would log a server's own words
    with engine.connect() as connection:
        yield _SqlAlchemy(connection, address)


class _SqlAlchemy:
    """Statements go to the driver as they are, so that no type of SQLAlchemy's converts a value."""

    def __init__(self, connection: Any, address: Address) -> None:
        self._connection, self._dialect = connection, address.dialect
        self._types: dict[str, Any] = {}

    def quote(self, name: str, always: bool = True) -> str:
        preparer = self._connection.dialect.identifier_preparer
        if always:
            return str(preparer.quote_identifier(name))
        if name.lower() not in preparer.reserved_words:
            return name
        folds_up = self._connection.dialect.requires_name_normalize
        return str(preparer.quote_identifier(name.upper() if folds_up else name))

    def execute(self, statement: str) -> None:
        self._connection.exec_driver_sql(statement)

    def columns(self, table: str) -> list[str]:
        with self._connection.exec_driver_sql(_statement("header", table=table)) as result:
            self._types = {column[0]: column[1] for column in result.cursor.description}
        return list(self._types)

    def read(self, table: str, columns: Sequence[str], since: Since) -> Iterator[Sequence[Sequence[Any]]]:
        codes = [code if isinstance(code := self._types[name], int) else -1 for name in columns]
        cells = [
            self._dialect.exact.get(code, "{}").format(f"t.{self.quote(name)}")
            for name, code in zip(columns, codes, strict=True)
        ]
        streaming = self._connection.execution_options(stream_results=True)
        with streaming.exec_driver_sql(_statement("table", table=table, cells=cells, since=since)) as result:
            for rows in result.partitions(_FETCH_ROWS):
                yield [
                    single_precision(values) if code == self._dialect.single else values
                    for code, values in zip(codes, zip(*rows, strict=True), strict=True)
                ]


@contextmanager
def _through_adbc(package: str, address: Address, place: str) -> Iterator[Session]:
    from adbc_driver_manager import AdbcStatusCode, dbapi

    driver, options = address.database, {"uri": f"{address.database}://{address.rest}"}
    if find_spec(package):  # otherwise the manager looks for a manifest of that name
        module = import_module(package)
        driver = (getattr(module, "driver_path", None) or module._driver_path)()
    if address.database == "duckdb":
        options = {"entrypoint": "duckdb_adbc_init", "path": str(address.file), "access_mode": "read_only"}
        options["autoinstall_known_extensions"] = "false"
    elif address.file:
        options = {"uri": f"{address.file.as_uri()}?mode=ro"}
    try:
        connection = dbapi.connect(driver, db_kwargs=options, autocommit=True)
    except dbapi.Error as error:
        if error.status_code == AdbcStatusCode.NOT_FOUND and "[Driver Manager]" in str(error):
            raise _no_driver(address, place) from None
        raise
    with connection, closing(connection.cursor()) as cursor:
        with suppress(dbapi.Error):  # not every driver has this option
            connection.adbc_connection.set_options(**{"adbc.connection.readonly": "true"})
        yield _Adbc(cursor, address)


class _Adbc:
    def __init__(self, cursor: Any, address: Address) -> None:
        self._cursor, self._address = cursor, address

    def quote(self, name: str, always: bool = True) -> str:
        mark = self._address.dialect.quote
        # In a file's database, quotes do not make case matter, and they let a table be called `order`.
        return f"{mark}{name.replace(mark, 2 * mark)}{mark}" if always or self._address.file else name

    def execute(self, statement: str) -> None:
        self._cursor.executescript(statement)

    def columns(self, table: str) -> list[str]:
        self._cursor.execute(_statement("header", table=table))
        return list(self._cursor.fetch_arrow_table().column_names)

    def read(self, table: str, columns: Sequence[str], since: Since) -> Iterator[Sequence[Sequence[Any]]]:
        # SQLite types each value, and its driver would force all of a column to the type of the first ones.
        as_literals = self._address.database == "sqlite"
        cells = [("quote(t.{})" if as_literals else "t.{}").format(self.quote(name)) for name in columns]
        self._cursor.execute(_statement("table", table=table, cells=cells, since=since))
        for batch in self._cursor.fetch_record_batch():
            for start in range(0, batch.num_rows, _FETCH_ROWS):
                values = [_values(array) for array in batch.slice(start, _FETCH_ROWS).columns]
                yield [list(map(from_literal, column)) for column in values] if as_literals else values


def _values(array: Any) -> Sequence[Any]:
    values: list[Any] = array.to_pylist()
    return single_precision(values) if array.type == "float32" else values
