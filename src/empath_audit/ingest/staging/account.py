"""Counts where a gated file's rows went, and blocks it if too many are bad."""

from dataclasses import replace

import polars as pl

from empath_audit import sql
from empath_audit.expectations import gate
from empath_audit.ingest.accounting import Rows
from empath_audit.ingest.fields import stored_types
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.staging import checks, multipliers, query
from empath_audit.ingest.staging.checklist import Checklist
from empath_audit.ingest.staging.reader import SourceReader
from empath_audit.ingest.staging.reasons import blocked_message
from empath_audit.ingest.staging.staged import Staged
from empath_audit.settings.sections.multipliers import MULTIPLIERS


def rows_set_aside(reader: SourceReader) -> pl.DataFrame:
    identifying = ("case_id", "reviewer", "construct", "decided_at", *MULTIPLIERS)
    kept = [field for field in reader.fields if field.place.startswith("groups.") or field.stored in identifying]
    return sql.select(reader.con, "ingest/staging/set_aside", columns=stored_types(kept))


def account(
    reader: SourceReader,
    con: sql.Connection,
    staged: Staged,
    aside: pl.DataFrame,
    table: SourceTable,
    result: query.Result,
    span: int,
    found: Checklist,
) -> Staged:
    """Writes `aside` to the file's `set_aside_path`, with their lines. On `con`, `_rows` are this file's."""
    bad_rows = aside.filter(fate="quarantined")["_row"].drop_nulls().to_list()
    lines = table.lines(bad_rows) if bad_rows else {}
    aside = aside.with_columns(line=pl.col("_row").replace_strict(lines, default=None, return_dtype=pl.Int64))
    malformed = pl.DataFrame(table.malformed, {"line": pl.Int64, "reason": pl.String}, orient="row")
    aside = pl.concat([aside, malformed.with_columns(fate=pl.lit("quarantined"))], how="diagonal")
    assert staged.set_aside_path
    aside.write_parquet(staged.set_aside_path)
    bad, total = aside.filter(fate="quarantined"), result.rows - staged.tombstoned + malformed.height
    rows = Rows(staged.rows.read, result.added, result.filtered + staged.tombstoned, quarantined=total)
    share = bad.height and bad.height / (total + staged.tombstoned) / max(1, span / staged.rows.read)
    stood_for, standing = multipliers.bad_share(con, reader.fields, malformed.height) if share else (0, "")
    conflicts = bad.filter(reason=checks.CONFLICT).height
    if compared := total - bad.height + conflicts:
        found.count("no_conflicts", compared, conflicts)
    limit = reader.settings.max_bad_share
    found.share = gate.judge_share(max(share, stood_for / max(1, span / staged.rows.read)), limit)
    if not found.share.success:
        causes = [f"Also, {doubt}" for doubt in staged.warnings if doubt.startswith(f"{staged.source}: ")]
        message = "\n".join([blocked_message(bad, total, limit, standing * (share <= limit)), *causes])
        return replace(staged, status="blocked", rows=rows, message=message)
    rows = replace(rows, accepted=total - aside.height, duplicate=aside.height - bad.height, quarantined=bad.height)
    return replace(staged, status="loaded", rows=rows)
