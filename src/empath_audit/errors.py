"""Failures that a user can put right. Each message gives the place, the cause and the remedy, and never a row."""

import errno


class EmpathError(Exception):
    """Base of every error that is shown as a message instead of a traceback."""

    exit_status = 1


class DataError(EmpathError):
    """The data was refused, or a check on it failed."""


class NotALogError(DataError):
    """The file holds no table of the expected kind. One that was merely found in a folder may be passed over."""


class SettingsError(EmpathError):
    """The command or the settings are wrong."""

    exit_status = 2


class AbsentColumnsError(SettingsError):
    """A file lacks columns that the settings name."""

    def __init__(self, message: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.names = names  # none where it is the query that names them


def is_disk_full(error: Exception) -> bool:
    """DuckDB and Polars say so only in words."""
    by_number = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return by_number or any(sign in str(error) for sign in ("No space left", "quota exceeded", "File too large"))
