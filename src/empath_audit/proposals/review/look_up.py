"""Finds the log's own ids for keyed ones, by reading the source again under the key. No mapping is ever stored."""

from collections.abc import Sequence
from pathlib import Path

from empath_audit import sql
from empath_audit.errors import DataError, SettingsError
from empath_audit.ingest.connectors.registry import list_paths
from empath_audit.ingest.inputs import list_source
from empath_audit.ingest.keyed_ids import define_keyed_ids
from empath_audit.ingest.staging.parts import stage_once
from empath_audit.keys import pseudonym_key
from empath_audit.settings.model import Settings


def look_up(settings: Settings, keyed: Sequence[str], logs: Sequence[str]) -> dict[str, str]:
    """`logs` (relative to the working directory) replace the configured decisions. An id not found is left out."""
    if not (settings.columns.case_id and settings.keyed_ids):
        raise SettingsError("--look-up is for keyed case ids. These are stored as logged, so leave it out.")
    secret, column = pseudonym_key(settings), settings.columns.case_id.model_copy(update={"keyed": False})
    clear = settings.model_copy(update={"columns": settings.columns.model_copy(update={"case_id": column})})
    with sql.scratch_connection(settings.memory) as (con, scratch):
        if logs:
            listing = list_paths(logs, Path.cwd(), place="", each=True)
        else:
            listing = list_source(clear, "decisions", secret, scratch, {}, lambda _: True)[0]
        staged = stage_once(clear, "decisions", secret, scratch, listing.parts, None)
        if not (paths := {item.rows_path for item in staged if item.rows_path}):
            cause = next(
                (f"{item.source}: {item.message}" for item in staged if item.message), "No file with rows was found."
            )
            raise DataError(
                f"No id can be looked up in the log. {cause}\nName one that holds the cases: --look-up LOG."
            )
        define_keyed_ids(con, secret)
        return dict(sql.select(con, "proposals/clear_ids", {"wanted": list(keyed)}, rows=sql.parquet(*paths)).rows())
