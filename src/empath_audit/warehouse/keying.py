"""Keeps a warehouse's case ids all clear or all keyed, since a case that was stored both ways would count twice."""

import json

from empath_audit import progress, sql
from empath_audit.errors import SettingsError
from empath_audit.ingest.keyed_ids import prefix_of, seal_cuts
from empath_audit.settings.model import Settings
from empath_audit.text import fold_name

#: The event in `deletions`, which stays there until the clear ids have left the file's bytes.
KEYING = "keying"
#: What a stored column starts with, if the rest of its name is that of a column of the log.
_COPIES = ("feature.", "numeric_feature.", "text.", "number.", "feature_", "numeric_feature_")


def refuse_clear_ids(settings: Settings) -> None:
    """Call it where the stored ids are known to be keyed."""
    if settings.columns.case_id and not settings.keyed_ids:
        raise SettingsError(
            "columns.case_id.keyed: the stored case ids are keyed, and cannot be turned back, so each case would "
            "count twice. Nothing has changed. Set `keyed: true` again. To store clear ids, move "
            f"{settings.paths.root} away and run `empath reconcile`, which needs every source. Then repeat any "
            "`empath erase` and `empath withdraw` before the next run."
        )


def key_stored_ids(con: sql.Connection, settings: Settings, secret: bytes) -> None:
    """Call it in a transaction. Loads follow the setting, so one id of a table speaks for all of them."""
    named = con.execute(
        "select table_name from duckdb_columns() semi join duckdb_tables() using (table_oid) "
        "where column_name = 'case_id' order by all"
    ).fetchall()
    keyed = {
        table: is_keyed
        for (table,) in named
        for (is_keyed,) in con.execute(
            f"select is_keyed(case_id) from {sql.quote_name(table)} where case_id is not null limit 1"
        ).fetchall()
    }
    cuts = dict(con.sql("select rowid, cut from cuts").fetchall())
    clear_cuts = {row: cut for row, cut in cuts.items() if not cut.startswith(prefix_of(secret))}
    if any(keyed.values()):
        refuse_clear_ids(settings)
    clear = [table for table, is_keyed in keyed.items() if not is_keyed]
    if not (settings.keyed_ids and (clear or clear_cuts)):
        return
    progress.say("Replacing the stored case ids with keyed ones")
    for table in clear:
        _drop_copies(con, settings, table)
        sql.execute(con, "warehouse/key_ids", table=table)
    for row, cut in zip(clear_cuts, seal_cuts(secret, clear_cuts.values()), strict=True):
        con.execute("update cuts set cut = ? where rowid = ?", [cut, row])
    [(load,)] = con.sql("select coalesce(max(load_id), 0) from loads").fetchall()
    facts = {"rows": sql.count(con, "decisions_versions"), "through_load": load}
    con.execute("insert into deletions values (?, ?, false, null)", [KEYING, json.dumps(facts)])


def _drop_copies(con: sql.Connection, settings: Settings, table: str) -> None:
    """Earlier settings may have had the id's column as a feature or a group too."""
    assert settings.columns.case_id
    copies = {fold_name(start + settings.columns.case_id.name) for start in _COPIES}
    if dropped := [name for name in con.table(table).columns if fold_name(name) in copies]:
        sql.execute(con, "warehouse/columns", table=table, added={}, dropped=dropped)
