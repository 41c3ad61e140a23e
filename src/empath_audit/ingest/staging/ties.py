"""Ranks the versions of a key within a table's batch by the cursor, as they would rank in separate batches."""

from collections.abc import Sequence
from pathlib import Path

from empath_audit import sql
from empath_audit.ingest.fields import Field, outcomes_in
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.staging import checks, query
from empath_audit.ingest.staging.repeated import note_repeated
from empath_audit.settings.columns import Column


def rank_by_cursor(
    con: sql.Connection,
    log: SourceTable,
    cursor: str,
    rows_path: Path,
    fields: Sequence[Field],
    meanings: checks.Meanings,
    key: Sequence[str],
) -> None:
    """Check the repeats again: rows contradict each other only at one cursor value; otherwise the last wins."""
    sql.execute(con, "ingest/staging/reset_repeats", {"reason": checks.CONFLICT})
    sql.execute(
        con, "ingest/staging/ties", rows=sql.parquet(rows_path), log=log.name, cursor=query.as_is(log).find(cursor)
    )
    tie = Field("_tie", "cursor", "id", Column(name=cursor))
    note_repeated(con, "_repeated", "_rows", [*key, tie.stored])
    checks.set_aside_repeats(con, [*fields, tie], meanings, [*key, tie.stored])
    stored, outcomes = [field.stored for field in fields], outcomes_in(fields)
    sql.execute(con, "ingest/staging/outranked", key=key, stored=stored, outcomes=outcomes)
    if outcomes:
        filled = rows_path.with_suffix(".filled")
        sql.execute(con, "ingest/staging/known_outcomes", path=str(filled), outcomes=outcomes)
        filled.replace(rows_path)
