"""Removes stored behaviour that the settings, or a newer version of its row, no longer permit."""

from empath_audit import sql
from empath_audit.governance import deletion
from empath_audit.ingest.fields import key_of
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.tone import STORED, scores_tone
from empath_audit.warehouse.window.judgements import find_repeated, select_current


def enforce_consent(warehouse: Warehouse) -> None:
    """Call it after loading."""
    settings, con = warehouse.settings, warehouse.con
    stored = deletion.stored_behaviour(warehouse)
    permitted = [*settings.columns.mapped(), *(STORED if scores_tone(settings) else ())]
    unmapped = [role for role in stored if role not in permitted]
    if not settings.needs_consent and "consent" in con.table("decisions_versions").columns:
        unmapped.append("consent")
    if unmapped:
        with warehouse.transaction():
            warehouse.drop_columns("decisions_versions", unmapped)
            deletion.enter(warehouse, "withdrawal", {"roles": unmapped})
    if settings.needs_consent and (kept := [role for role in stored if role not in unmapped]):
        select_current(warehouse, "decisions", None, repeats=find_repeated(warehouse, "decisions"))
        with warehouse.transaction():
            [(rows,)] = sql.fetch(con, "governance/withdraw", behaviour=kept, key=key_of(settings, "decisions"))
            if rows:
                deletion.enter(warehouse, "withdrawal", {"rows": rows})
    deletion.finish_pending(warehouse)
