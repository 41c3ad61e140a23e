"""Tells a log from the manifests, codebooks and copies that lie beside it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from empath_audit.errors import AbsentColumnsError, EmpathError, NotALogError
from empath_audit.ingest.formats.header import among
from empath_audit.ingest.formats.registry import format_of
from empath_audit.ingest.formats.table import SourceTable
from empath_audit.ingest.staging.staged import Staged
from empath_audit.prose import listed

_FEWEST_TO_MATCH = 20  # smaller files often have as many rows by chance


def may_be_stray(label: str, *, named: bool) -> bool:
    return not named and format_of(Path(label)).incidental


def explained(blocked: Staged, error: EmpathError, table: SourceTable | None, *, doubtful: bool) -> Staged:
    """A file that failed, with what its reading showed; or, if it is `doubtful` and seems no log, passed over."""
    if isinstance(error, AbsentColumnsError):
        table = table or SourceTable("", {}, 0)
        hints = [table.hint] if table.hint else []
        also = [f"Also, {doubt}" for doubt in table.warnings]
        blocked = replace(blocked, message="\n".join([str(blocked.message), *hints, *also]))
        names = listed([repr(name) for name in error.names]) if error.names else "the columns that the query reads"
        if doubtful:
            return passed_over(blocked, " ".join([f"it lacks {names}.", *hints]), document=table.is_document)
    if isinstance(error, NotALogError) and doubtful:
        return passed_over(blocked, "it cannot be read as a table. Name it in `path` to see why.", document=True)
    return blocked


def if_one_object(gated: Staged, table: SourceTable, *, doubtful: bool) -> Staged:
    """One JSON object with the log's names for keys and no valid row is a codebook, or a table saved by column."""
    if gated.status != "blocked" or not table.is_document:
        return gated
    if doubtful:
        return passed_over(gated, "it is a single object, whose values do not fit.", document=True)
    hint = "It is a single object, and so one row. A log is a list of objects, as pandas' `orient='records'` gives."
    return replace(gated, message=f"{gated.message}\n{hint}")


def warning(label: str, cause: str) -> str:
    return f"{label}: not read, because {cause} If it is no part of the log, move it, or narrow `path` with a glob."


def passed_over(staged: Staged, cause: str, *, document: bool) -> Staged:
    """It blocks nothing. But if no other file loads either, a list of records that fits no setting is a mistake."""
    blank = Staged(staged.kind, staged.source, staged.sha256, "empty", warnings=(warning(staged.source, cause),))
    return blank if document else replace(blank, message=staged.message, settings_at_fault=True)


def fits_side_table(table: SourceTable, expected: Collection[str]) -> bool:
    """It takes a column to join on and one to bring."""
    return not table.rows or (not table.is_document and sum(map(among(expected), table.columns)) > 1)


def counted_twice(files: Iterable[tuple[str, int]]) -> Iterator[str]:
    """Of files with their numbers of rows, those that seem one table in two formats. Without a key, both count."""
    by_size: dict[int, dict[str, str]] = defaultdict(dict)
    for label, rows in files:
        by_size[rows].setdefault(format_of(Path(label)).title, label)
    for rows, labels in by_size.items():
        if rows >= _FEWEST_TO_MATCH and len(labels) > 1:
            yield (
                f"{listed(list(labels.values()))} differ in format and have {rows:,} rows each. If they are copies, "
                "their cases count more than once. Keep one, or map `case_id`."
            )
