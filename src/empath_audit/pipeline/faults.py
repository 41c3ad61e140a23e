"""Words faults of the machine and the database as messages. DuckDB's own text can quote a cell, so it is dropped."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from empath_audit.errors import DataError, is_disk_full
from empath_audit.warehouse.health import damage_met

_FULL = "The disk is full. Nothing stored or published is lost: free some space and run again."


class MachineError(DataError):
    """A fault of the machine or the database. Its text is ours or the operating system's, and so holds no cell."""


class LibraryError(DataError):
    """A fault of a file, in a library's own words."""


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (OSError, MemoryError, duckdb.Error) as error:
        if fault := machine_fault(error):
            raise fault from None
        raise


def machine_fault(error: BaseException) -> DataError | None:
    if isinstance(error, OSError):
        if is_disk_full(error):
            return MachineError(_FULL)
        place = f"{error.filename}: " if error.filename else ""
        if error.errno and error.strerror == os.strerror(error.errno):
            return MachineError(f"{place}{error.strerror}. Check the path and its permissions.")
        return LibraryError(f"{place}{error.strerror or error}. Check the path and its permissions.")
    if isinstance(error, MemoryError):
        return MachineError("The process ran out of memory. Free some, or raise its limit, and run again.")
    if isinstance(error, duckdb.OutOfMemoryException):
        return MachineError("DuckDB ran out of memory or of disk to spill to. Raise `memory`, or free some disk.")
    if isinstance(error, duckdb.Error) and is_disk_full(error):
        return MachineError(_FULL)
    if isinstance(error, duckdb.Error) and (damage := damage_met(error)):
        return MachineError(damage)
    if isinstance(error, duckdb.DataError | duckdb.InvalidInputException | duckdb.OperationalError):
        return MachineError(
            f"DuckDB could not process the data ({type(error).__name__}). Check that the files are whole and that "
            "nothing changed them during the run."
        )
    return None
