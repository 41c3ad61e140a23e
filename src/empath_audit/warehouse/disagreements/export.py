"""The data set as a Parquet file."""

import tempfile
from pathlib import Path

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.periods import Window
from empath_audit.settings.model import Settings
from empath_audit.warehouse.disagreements.table import define
from empath_audit.warehouse.store import Warehouse


def write_parquet(warehouse: Warehouse, window: Window | None, path: Path) -> int:
    """Returns the number of rows. The file appears whole or not at all, and only its owner can read it."""
    define(warehouse)  # the scope may have narrowed since the last run
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as beside:
        partial = Path(beside).absolute() / "rows.parquet"
        shape = {"window": window, "settings": warehouse.settings, "path": str(partial)}
        [(rows,)] = sql.fetch(warehouse.con, "warehouse/disagreements/export", **shape)
        partial.chmod(0o600)
        partial.replace(path)
    return int(rows)


def check_target(settings: Settings, path: Path, *reports: Path, suffix: str = ".parquet") -> None:
    """`reports` are folders that will hold one, besides the settings' output."""
    target = path.resolve()
    if path.suffix != suffix or path.is_dir():
        raise SettingsError(f"{path} cannot hold the cases. Name a file that ends in {suffix}.")
    published = any(target.is_relative_to(own.resolve()) for own in (settings.resolve(settings.output), *reports))
    if published or any((parent / "manifest.sig").exists() for parent in target.parents):
        raise SettingsError(f"{path} would lie among reports, which must hold no case. Name a file elsewhere.")
    if target.is_relative_to(settings.paths.root.resolve()) and not within_reach(settings, path):
        raise SettingsError(f"{path} is in the workspace, where erasure reaches only {settings.paths.cases}. Use that.")


def within_reach(settings: Settings, path: Path) -> bool:
    """Whether an erasure would delete this file."""
    return path.resolve().is_relative_to(settings.paths.cases.resolve())
