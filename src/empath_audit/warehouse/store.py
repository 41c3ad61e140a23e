"""Opens the workspace: its lock, its secret and its versioned DuckDB file."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import filelock
import polars as pl

from empath_audit import progress, sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.keyed_ids import define_keyed_ids
from empath_audit.ingest.tombstones import define_mark
from empath_audit.keys import checked_key, key_check, note_check, noted_check, read_or_make
from empath_audit.settings.model import Settings
from empath_audit.warehouse import health
from empath_audit.warehouse.keying import key_stored_ids, refuse_clear_ids
from empath_audit.warehouse.migrations import FORMAT, migrate
from empath_audit.warehouse.swap import finish_swap


class Warehouse:
    """One connection to the stored loads. Not a dataclass, so that Prefect passes it on without looking inside."""

    def __init__(self, con: sql.Connection, settings: Settings, secret: bytes, scratch: Path) -> None:
        self.con, self.settings, self.secret, self.scratch = con, settings, secret, scratch
        self.run = self.last_load() + 1  # the first load that this process will record
        self._define()

    def _define(self) -> None:
        sql.execute(self.con, "ingest/macros", zone=self.settings.timezone)
        define_mark(self.con, self.secret)
        define_keyed_ids(self.con, self.secret)
        sql.execute(self.con, "warehouse/views")

    def copy_to(self, target: Path) -> None:
        """It reads every block through the connection: to open the file itself would drop DuckDB's lock on it."""
        sql.execute(self.con, "warehouse/rewrite", database=self.settings.paths.warehouse.stem, path=str(target))

    def rewrite(self) -> None:
        """Put a fresh copy in the file's place, since DuckDB leaves deleted values in it. Temporary tables are lost."""
        path = self.settings.paths.warehouse
        fresh = self.scratch / path.name
        self.copy_to(fresh)
        self.con.close()
        shutil.copymode(path, fresh)
        fresh.replace(path)
        self.con = _connect(self.settings)
        self._define()

    def transaction(self) -> AbstractContextManager[None]:
        return _transaction(self.con)

    def add_columns(self, table: str, types: dict[str, str]) -> None:
        present = set(self.con.table(table).columns)
        if added := {name: type_ for name, type_ in types.items() if name not in present}:
            sql.execute(self.con, "warehouse/columns", table=table, added=added, dropped=())

    def drop_columns(self, table: str, names: Sequence[str]) -> None:
        if names:
            sql.execute(self.con, "warehouse/columns", table=table, added={}, dropped=names)

    def insert(self, table: str, row: dict[str, Any]) -> None:
        sql.execute(self.con, "warehouse/insert", row, table=table, columns=row)

    def insert_all(self, table: str, rows: Sequence[dict[str, Any]]) -> None:
        if len(rows) == 1:
            self.insert(table, rows[0])
        elif rows:
            sql.append(self.con, table, pl.DataFrame(rows, infer_schema_length=None))

    def last_load(self) -> int:
        return int(self.con.sql("select coalesce(max(load_id), 0) from loads").fetchall()[0][0])


@contextmanager
def temporary_warehouse(settings: Settings) -> Iterator[Warehouse]:
    """For a one-off audit: in memory, under a secret that is thrown away."""
    with sql.scratch_connection(settings.memory) as (con, scratch):
        _create(con, settings)
        yield Warehouse(con, settings, secrets.token_bytes(32), scratch)


@contextmanager
def open_for_writing(settings: Settings) -> Iterator[Warehouse]:
    """The workspace's one writer. It waits for any other, and clears what a killed one left behind.

    It may still hold rows whose erasure is pending, so commands use `governance.deletion.open_warehouse`.
    """
    with hold_workspace(settings), open_held(settings) as warehouse:
        yield warehouse


@contextmanager
def hold_workspace(settings: Settings) -> Iterator[None]:
    """Its lock and an empty scratch folder, whatever state the warehouse is in."""
    paths = settings.paths
    paths.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _locked(paths.lock):
        if paths.keyed.exists():
            refuse_clear_ids(settings)
        finish_swap(paths)
        shutil.rmtree(paths.scratch, ignore_errors=True)
        paths.scratch.mkdir()
        try:
            yield
        finally:
            shutil.rmtree(paths.scratch, ignore_errors=True)


@contextmanager
def open_held(settings: Settings, *, rebuild: bool = False) -> Iterator[Warehouse]:
    """Call it within `hold_workspace`. A deleted warehouse is made anew only with `rebuild`."""
    paths = settings.paths
    if health.was_deleted(paths) and not rebuild:
        raise DataError(health.deleted(paths.warehouse))
    if not paths.warehouse.exists():
        _make(settings)
    try:
        with _connect(settings) as con:
            if fault := health.fault_in(con, paths.warehouse):
                raise DataError(fault)
            warehouse = Warehouse(con, settings, _check_and_migrate(con, settings), paths.scratch)
            try:
                with warehouse.transaction():
                    key_stored_ids(con, settings, warehouse.secret)
                yield warehouse
            finally:
                warehouse.con.close()  # a rewrite replaces the connection
    except duckdb.Error as error:
        if fault := health.damage_met(error):
            raise DataError(fault) from None
        raise


def system_of(settings: Settings) -> str | None:
    """Whose the warehouse is, if it can tell. Call it within `hold_workspace`."""
    if settings.paths.warehouse.exists():
        try:
            with sql.connect(settings.paths.warehouse, scratch=settings.paths.scratch, read_only=True) as con:
                return next((str(system) for (system,) in con.sql("select system from format").fetchall()), None)
        except duckdb.Error as error:
            if not health.refuses_as_damaged(error):
                raise _not_opened(settings.paths.warehouse, error) from None
    return None


def _make(settings: Settings) -> None:
    paths = settings.paths
    if not (paths.key_check.exists() or paths.tombstones.exists() or paths.trail.exists()):
        read_or_make(paths.pseudonym_key)
    checked_key(paths, noted_check(paths))
    fresh = paths.scratch / paths.warehouse.name
    with sql.connect(fresh, scratch=paths.scratch) as con:
        _create(con, settings)
    Path(f"{paths.warehouse}.wal").unlink(missing_ok=True)  # of the deleted one
    fresh.rename(paths.warehouse)


@contextmanager
def _transaction(con: sql.Connection) -> Iterator[None]:
    con.begin()
    try:
        yield
    except BaseException:
        con.rollback()
        raise
    con.commit()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    lock = filelock.FileLock(path)
    try:
        lock.acquire(timeout=1)  # `status` holds it for a moment, which is worth no message
    except filelock.Timeout:
        progress.say("Waiting for another run to finish")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _connect(settings: Settings) -> sql.Connection:
    path = settings.paths.warehouse
    try:
        return sql.connect(path, scratch=settings.paths.scratch, memory=settings.memory)
    except duckdb.Error as error:
        if health.refuses_as_damaged(error):
            raise DataError(health.damaged(path)) from None
        if not isinstance(error, duckdb.IOException):
            raise
        raise _not_opened(path, error) from None


def _not_opened(path: Path, error: duckdb.Error) -> DataError:
    return DataError(
        f"{path} cannot be opened: {error}\nClose any program that has it open, and check its permissions."
    )


def _create(con: sql.Connection, settings: Settings) -> None:
    sql.execute(con, "warehouse/schema")
    sql.execute(con, "warehouse/schema_monitoring")
    sql.execute(con, "warehouse/schema_governance")
    con.execute(
        "insert into format (version, system) values ($version, $system)",
        {"version": FORMAT, "system": settings.system},
    )


def _check_and_migrate(con: sql.Connection, settings: Settings) -> bytes:
    """Returns the pseudonym key, which is tied to the warehouse from then on."""
    paths, path = settings.paths, settings.paths.warehouse
    described = con.sql("from format").pl().row(0, named=True)
    version, system, check = described["version"], described["system"], described.get("key_check")
    if version > FORMAT:
        raise DataError(f"{path} has format {version}, from a newer Empath Audit. Upgrade to open it.")
    if system != settings.system:
        raise SettingsError(
            f"{path} holds the decisions of system '{system}', and two systems' rows must not mix. "
            f"Give '{settings.system}' its own `workspace` and `output`, or set `system: {system}`."
        )
    secret = checked_key(paths, check)
    if version < FORMAT or not check:
        with _transaction(con):
            migrate(con, version)
            con.execute("update format set key_check = $check", {"check": key_check(secret)})
    note_check(paths, secret)
    return secret
