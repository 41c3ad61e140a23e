"""Words faults of the machine and the database as messages. DuckDB's own text can quote a cell, so it is dropped."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from empath_audit.errors import DataError

_FULL = "The disk is full. Nothing stored or published is lost: free some space and run again."


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or _says_full(error):
            raise DataError(_FULL) from None
        place = f"{error.filename}: " if error.filename else ""
        raise DataError(f"{place}{error.strerror or error}. Check the path and its permissions.") from None
    except MemoryError:
        raise DataError("The process ran out of memory. Free some, or raise its limit, and run again.") from None
    except duckdb.OutOfMemoryException:
        raise DataError("DuckDB ran out of memory or of disk to spill to. Free some, or split the file.") from None
    except duckdb.Error as error:
        if _says_full(error):
            raise DataError(_FULL) from None
        if not isinstance(error, duckdb.DataError | duckdb.InvalidInputException | duckdb.OperationalError):
            raise
        raise DataError(
            f"DuckDB could not process the data ({type(error).__name__}). Check that the files are whole and that "
            "nothing changed them during the run."
        ) from None


def _says_full(error: Exception) -> bool:
    return any(sign in str(error) for sign in ("No space left", "quota exceeded", "File too large"))
