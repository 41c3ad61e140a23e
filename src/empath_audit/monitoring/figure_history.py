"""`history.parquet`: the figures of every period's latest revision, in one table. It is made from the folders alone."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from empath_audit import progress
from empath_audit.errors import DataError
from empath_audit.metrics.results import FIGURES
from empath_audit.monitoring.published import RevisionFolder, latest_revisions
from empath_audit.settings.model import digest
from empath_audit.storage import write_atomically
from empath_audit.workspace import HISTORY

COLUMNS = pl.Schema([*((name, pl.String()) for name in ("system", "period", "revision")), *FIGURES.items()])
_MARK = "empath-audit"  # in the file's metadata: a digest of what it was made from, if it is to be reused


def gather(system: str, folders: Iterable[RevisionFolder]) -> tuple[pl.DataFrame, list[str]]:
    """The rows, and a sentence for each folder that had to be left out. A column that a revision lacks is null."""
    tables, faults = [COLUMNS.to_frame()], []
    for folder in folders:
        try:
            place = {"system": system, "period": folder.period, "revision": folder.revision}
            tables.append(folder.figures().with_columns(**{name: pl.lit(text) for name, text in place.items()}))
        except DataError as error:
            faults.append(str(error))
    return pl.concat(tables, how="diagonal_relaxed"), faults


def renew_history(output: Path, system: str) -> pl.DataFrame:
    """Writes the file unless it is up to date, and returns its rows."""
    path, folders = output / HISTORY, latest_revisions(output)
    made_from = _fingerprint(system, folders)
    with suppress(OSError, pl.exceptions.PolarsError):
        if _mark(path) == made_from:
            return pl.read_parquet(path.read_bytes())
    rows, faults = gather(system, folders)
    for fault in faults:
        progress.warn_once(f"{fault} Its period is left out of {HISTORY}. Put the file back from a backup.")
    if is_foreign(path):
        progress.warn_once(f"{path} was not written by Empath Audit, so it is left alone. Move it to get the history.")
    elif folders or path.exists():
        write_history(path, rows, "" if faults else made_from)
    return rows


def write_history(path: Path, rows: pl.DataFrame, made_from: str = "") -> None:
    buffer = io.BytesIO()
    rows.rechunk().write_parquet(buffer, metadata={_MARK: made_from})
    write_atomically(path, buffer.getvalue())


def is_foreign(path: Path) -> bool:
    """Whether it is someone else's table, which must not be overwritten."""
    try:
        return _mark(path) is None
    except (OSError, pl.exceptions.PolarsError):
        return False


def _mark(path: Path) -> str | None:
    return pl.read_parquet_metadata(io.BytesIO(path.read_bytes())).get(_MARK)


def _fingerprint(system: str, folders: Sequence[RevisionFolder]) -> str:
    def content(folder: RevisionFolder) -> str | None:
        try:
            return hashlib.sha256((folder.path / "metrics.parquet").read_bytes()).hexdigest()
        except OSError:
            return None

    return digest([system, COLUMNS.names(), [(folder.name, content(folder)) for folder in folders]])
