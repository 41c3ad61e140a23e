"""Deletes the rows that are past retention."""

from collections.abc import Iterable
from datetime import date

from empath_audit import sql
from empath_audit.governance import deletion
from empath_audit.ingest.fields import key_of
from empath_audit.ingest.tombstones import read_tombstones, write_tombstones
from empath_audit.periods import DAY, Window
from empath_audit.settings.model import Settings
from empath_audit.warehouse.publications import Due
from empath_audit.warehouse.store import Warehouse
from empath_audit.warehouse.window.judgements import find_repeated, select_current

#: Rows go every night, but a rewrite costs as much as the warehouse is large, so their bytes go this often.
DAYS_BETWEEN_REWRITES = 7

_EARLIEST = date(1, 1, 3)  # a window looks two days beyond its ends


def unfrozen(settings: Settings, due: Iterable[Due]) -> list[Due]:
    """A period that has lost rows to retention is frozen: counting it again would restate it as partial or empty."""
    before = read_tombstones(settings).before or date.min
    return [item for item in due if item.period.start >= before]


def expire(warehouse: Warehouse, night: date) -> None:
    """Call it after the night's publishing, so that no period loses rows before it has been counted."""
    con, retention = warehouse.con, warehouse.settings.retention
    if retention:
        _delete(warehouse, night, retention.first_kept(night))
    waiting = sql.count(con, "deletions")
    [(last,)] = con.sql("select arg_max(night, rowid) from rewrites").fetchall()
    if waiting and (last is None or abs((night - last).days) >= DAYS_BETWEEN_REWRITES):
        deletion.purge(warehouse)
        warehouse.insert("rewrites", {"night": night})


def _delete(warehouse: Warehouse, night: date, first_kept: date) -> None:
    settings, con, window = warehouse.settings, warehouse.con, Window(_EARLIEST, first_kept)
    select_current(warehouse, "decisions", window, repeats=find_repeated(warehouse, "decisions"))
    sql.execute(con, "governance/expiring", window=window, key=key_of(settings, "decisions"))
    [(rows, newest)] = sql.fetch(con, "governance/expiring_extent", {"first_kept": first_kept})
    if rows:  # the tombstone comes first, so that no kill leaves a period with fewer rows and not frozen
        write_tombstones(settings, read_tombstones(settings).entries | {("before", str(newest + DAY))})
    with warehouse.transaction():
        if rows:
            sql.execute(con, "governance/expire", late_outcomes=settings.sources.outcomes is not None)
            con.execute("delete from barred where kind = 'before'")
            warehouse.insert("barred", {"kind": "before", "value": str(read_tombstones(settings).before)})
        [(aside,)] = sql.fetch(con, "governance/expire_set_aside", {"first_kept": first_kept})
        if rows or aside:
            deletion.enter(warehouse, "retention", {"before": str(first_kept), "rows": rows + aside}, night)
    deletion.finish_pending(warehouse)
